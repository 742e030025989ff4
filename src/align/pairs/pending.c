/* Keeps the library linking until src/align/long is part of it, whose definitions replace these. */
#include "align/long/long.h"
#include "runtime/error.h"

__attribute__((weak)) wm_status wm_check_score_range(wm_context *ctx, const wm_scoring *scoring, wm_mode mode,
                                                     int64_t query_length, int64_t target_length) {
    (void)scoring, (void)mode, (void)query_length, (void)target_length;
    return wm_fail(ctx, WM_ELIMIT, "this build cannot align long pairs");
}

__attribute__((weak)) wm_status wm_align_long(const wm_long_job *job, wm_long_result *results) {
    (void)results;
    return wm_fail(job->crew.workers[0].ctx, WM_ELIMIT, "this build cannot align long pairs");
}
