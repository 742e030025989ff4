/* All that the library asks of the CUDA runtime. cuda/ provides it, and cuda/absent.c stands in for a
 * build without CUDA. Calls that take no card act on the thread's current one. */
#ifndef WM_RUNTIME_GPU_H
#define WM_RUNTIME_GPU_H

#include <warpmatch/runtime.h>

enum { WM_TEXT_SIZE = 256 };

typedef struct CUstream_st *wm_stream;
typedef struct CUevent_st *wm_event;
typedef struct CUmemPoolHandle_st *wm_pool;

typedef struct wm_gpu_census {
    int count;
    bool present; /* there is NVIDIA hardware, even if `count` is 0 */
    char why_none[WM_TEXT_SIZE];
} wm_gpu_census;

typedef struct wm_gpu_properties {
    char model[WM_TEXT_SIZE];
    char unusable[WM_TEXT_SIZE]; /* empty for a card that we can use */
    int major, minor;
    int multiprocessors;
    int64_t memory;
    int64_t shared_per_block; /* the most shared memory that a block can ask for */
    bool has_pools;
} wm_gpu_properties;

void wm_gpu_take_census(wm_gpu_census *census);
void wm_gpu_describe(int card, wm_gpu_properties *properties);

/* True in a child that was forked after CUDA started. No other call may be made there. */
bool wm_gpu_lost_to_fork(void);

/* What a thread had before it came to a card. */
typedef struct wm_gpu_state {
    bool saved;
    void *context; /* CUDA's, or NULL for none */
    int capture_mode;
} wm_gpu_state;

/* Makes `card` current. While any stream is captured for a graph, CUDA refuses in every thread the calls that
 * it could not record, and this lifts that ban too. *previous, if asked for, is what undoes both. */
WM_MUST_CHECK wm_status wm_gpu_select(wm_context *ctx, int card, wm_gpu_state *previous);
void wm_gpu_restore(wm_gpu_state previous);

/* The same for cleaning up, which has nobody to report a failure to. Freeing needs a current card, or else
 * CUDA would start on card 0. */
wm_gpu_state wm_gpu_visit(int card);

/* Waits for all the work on the current card, likewise. */
void wm_gpu_drain(void);

/* Turns a cudaError_t into a status. `doing` completes "failed while ...". */
WM_MUST_CHECK wm_status wm_gpu_check(wm_context *ctx, int error, const char *doing);

/* These know nothing of the budget; see card.h. */
WM_MUST_CHECK wm_status wm_gpu_alloc(wm_context *ctx, int64_t bytes, void **out);
WM_MUST_CHECK wm_status wm_gpu_alloc_pinned(wm_context *ctx, int64_t bytes, void **out);
WM_MUST_CHECK wm_status wm_gpu_free_bytes(wm_context *ctx, int64_t *bytes);
void wm_gpu_free(void *block);
void wm_gpu_free_pinned(void *block);

/* Whenever the host waits for the card, a pool hands back what it holds idle beyond the bytes that it keeps.
 */
WM_MUST_CHECK wm_status wm_pool_create(wm_context *ctx, int card, wm_pool *out);
WM_MUST_CHECK wm_status wm_pool_keep(wm_context *ctx, wm_pool pool, int64_t bytes);
WM_MUST_CHECK wm_status wm_pool_alloc(wm_context *ctx, wm_pool pool, wm_stream stream, int64_t bytes,
                                      void **out);
void wm_pool_put_back(wm_stream stream, void *block);
void wm_pool_free(wm_pool pool); /* queued work may still be using its blocks */

WM_MUST_CHECK wm_status wm_stream_create(wm_context *ctx, wm_stream *out);
WM_MUST_CHECK wm_status wm_stream_copy(wm_context *ctx, wm_stream stream, void *to, const void *from,
                                       int64_t bytes);
/* For two cards. The plain copy refuses memory from a pool that the other card has no access to. */
WM_MUST_CHECK wm_status wm_stream_copy_across(wm_context *ctx, wm_stream stream, void *to, int to_card,
                                              const void *from, int from_card, int64_t bytes);
WM_MUST_CHECK wm_status wm_stream_zero(wm_context *ctx, wm_stream stream, void *to, int64_t bytes);
WM_MUST_CHECK wm_status wm_stream_wait(wm_context *ctx, wm_stream stream);
WM_MUST_CHECK wm_status wm_stream_is_captured(wm_context *ctx, wm_stream stream, bool *captured);
void wm_stream_drain(wm_stream stream); /* waits after a failure, which it leaves as the one reported */
void wm_stream_free(wm_stream stream);

WM_MUST_CHECK wm_status wm_event_create(wm_context *ctx, wm_event *out);
WM_MUST_CHECK wm_status wm_event_record(wm_context *ctx, wm_event event, wm_stream stream);
WM_MUST_CHECK wm_status wm_event_wait(wm_context *ctx, wm_event event);
void wm_event_free(wm_event event);

#endif
