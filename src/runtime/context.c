#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/threads.h"

const char *wm_version(void) { return WM_VERSION; }

wm_status wm_context_create(wm_context **out) {
    wm_context *ctx = calloc(1, sizeof *ctx);
    if (ctx && pthread_mutex_init(&ctx->lock, NULL) != 0) {
        free(ctx);
        ctx = NULL;
    }
    *out = ctx;
    if (!ctx) return WM_ENOMEM;
    ctx->pool_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ctx->threads = wm_available_cores();
    ctx->budget = INT64_MAX;
    ctx->allocations_before_failure = -1;
    ctx->cpu_worker.ctx = ctx;
    return WM_OK;
}

void wm_context_free(wm_context *ctx) {
    if (!ctx) return;
    wm_dismiss_workers(ctx);
    wm_survey_free(&ctx->survey);
    pthread_mutex_destroy(&ctx->lock);
    pthread_mutex_destroy(&ctx->pool_lock);
    free(ctx);
}

wm_status wm_context_set_threads(wm_context *ctx, int32_t threads) {
    if (threads < 0 || threads > WM_MAX_THREADS)
        return wm_fail(ctx, WM_EINVAL, "cannot use %" PRId32 " threads; give 1 to %d, or 0 for every core",
                       threads, WM_MAX_THREADS);
    ctx->threads = threads ? threads : wm_available_cores();
    return WM_OK;
}

wm_status wm_context_set_memory(wm_context *ctx, int64_t bytes) {
    if (bytes < 0)
        return wm_fail(ctx, WM_EINVAL, "the memory budget of %" PRId64 " bytes is negative; 0 means no cap",
                       bytes);
    ctx->budget = bytes ? bytes : INT64_MAX;
    wm_dismiss_workers(ctx); /* their buffers were sized for the old budget */
    return WM_OK;
}

void wm_context_set_progress(wm_context *ctx, wm_progress_hook hook, void *user) {
    ctx->progress.hook = hook;
    ctx->progress.user = user;
}

void wm_context_set_warning(wm_context *ctx, wm_warning_hook hook, void *user) {
    ctx->warning_hook = hook;
    ctx->warning_user = user;
}
