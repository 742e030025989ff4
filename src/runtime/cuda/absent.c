/* Stand-ins for a build without CUDA. The census finds no card, so nothing should reach the other calls. */
#include <unistd.h>

#include "runtime/array_walk.h"
#include "runtime/error.h"
#include "runtime/gpu.h"

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the header sets the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define WHY "this warpmatch was built without CUDA; install nvcc and rebuild it"

void wm_gpu_take_census(wm_gpu_census *census) {
    *census = (wm_gpu_census){.present = access("/dev/nvidiactl", F_OK) == 0, .why_none = WHY};
}

void wm_gpu_describe(int card, wm_gpu_properties *properties) {
    *properties = (wm_gpu_properties){.unusable = WHY};
}
bool wm_gpu_lost_to_fork(void) { return false; }

static wm_status refuse(wm_context *ctx) { return wm_fail(ctx, WM_EDEVICE, WHY); }

wm_status wm_gpu_select(wm_context *ctx, int card, wm_gpu_state *previous) { return refuse(ctx); }
wm_status wm_gpu_check(wm_context *ctx, int error, const char *doing) { return refuse(ctx); }
wm_status wm_gpu_alloc(wm_context *ctx, int64_t bytes, void **out) { return refuse(ctx); }
wm_status wm_gpu_alloc_pinned(wm_context *ctx, int64_t bytes, void **out) { return refuse(ctx); }
wm_status wm_gpu_free_bytes(wm_context *ctx, int64_t *bytes) { return refuse(ctx); }
wm_status wm_pool_create(wm_context *ctx, int card, wm_pool *out) { return refuse(ctx); }
wm_status wm_pool_keep(wm_context *ctx, wm_pool pool, int64_t bytes) { return refuse(ctx); }
wm_status wm_pool_alloc(wm_context *ctx, wm_pool pool, wm_stream stream, int64_t bytes, void **out) {
    return refuse(ctx);
}
wm_status wm_stream_create(wm_context *ctx, wm_stream *out) { return refuse(ctx); }
wm_status wm_stream_copy(wm_context *ctx, wm_stream stream, void *to, const void *from, int64_t bytes) {
    return refuse(ctx);
}
wm_status wm_stream_copy_across(wm_context *ctx, wm_stream stream, void *to, int to_card, const void *from,
                                int from_card, int64_t bytes) {
    return refuse(ctx);
}
wm_status wm_stream_zero(wm_context *ctx, wm_stream stream, void *to, int64_t bytes) { return refuse(ctx); }
wm_status wm_stream_wait(wm_context *ctx, wm_stream stream) { return refuse(ctx); }
wm_status wm_stream_is_captured(wm_context *ctx, wm_stream stream, bool *captured) { return refuse(ctx); }
wm_status wm_event_create(wm_context *ctx, wm_event *out) { return refuse(ctx); }
wm_status wm_event_record(wm_context *ctx, wm_event event, wm_stream stream) { return refuse(ctx); }
wm_status wm_event_wait(wm_context *ctx, wm_event event) { return refuse(ctx); }
int wm_walk_launch(const wm_walk *walk, bool in_order, wm_stream stream) { return -1; }
wm_gpu_state wm_gpu_visit(int card) { return (wm_gpu_state){0}; }

void wm_gpu_restore(wm_gpu_state previous) {}
void wm_gpu_drain(void) {}
void wm_pool_put_back(wm_stream stream, void *block) {}
void wm_pool_free(wm_pool pool) {}
void wm_gpu_free(void *block) {}
void wm_gpu_free_pinned(void *block) {}
void wm_stream_drain(wm_stream stream) {}
void wm_stream_free(wm_stream stream) {}
void wm_event_free(wm_event event) {}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
