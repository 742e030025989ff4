/* The CPU's operations that fill one matrix at a time, a vector of an anti-diagonal at once. */
#ifndef WM_DTW_CPU_PATHS_PATHS_H
#define WM_DTW_CPU_PATHS_PATHS_H

#include "dtw/backend.h"

/* Gives the sum of one pair, which is infinite if it overflows or a value is infinite. It takes as many of
 * `threads` as repay starting, so a task of wm_parallel_for may call it with 1. It needs under 100 KB for
 * each, and a cell for each sample of one series. It polls for cancellation and counts no progress. */
WM_MUST_CHECK wm_status wm_cpu_sum_pair(wm_context *ctx, const wm_warp_rules *rules, const void *a,
                                        int32_t a_length, const void *b, int32_t b_length, int threads,
                                        double *sum);

/* As backend.h says. */
WM_MUST_CHECK wm_status wm_cpu_fill_grid(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *patch,
                                         const wm_grid *grid);
WM_MUST_CHECK wm_status wm_cpu_trace(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *patches,
                                     int64_t count, wm_trail *trails);
int64_t wm_cpu_traceable(const wm_worker *worker, const wm_warp_rules *rules);

#endif
