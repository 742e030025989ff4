/* wm_align with its choices forced, for tests. */
#ifndef WM_ALIGN_PAIRS_PAIRS_H
#define WM_ALIGN_PAIRS_PAIRS_H

#include "align/long/long.h"

/* Each is 0 to let the library choose. None changes a result. */
typedef struct wm_align_tuning {
    int64_t small_cells; /* a pair with more cells is long; below 0, every pair is */
    int64_t batch_pairs; /* the most small pairs in a batch */
    int64_t group_pairs; /* the most long pairs in a group */
    wm_long_tuning long_pairs;
} wm_align_tuning;

/* `tuning` may be NULL. */
WM_MUST_CHECK wm_status wm_align_tuned(wm_context *ctx, const wm_strings *queries, const wm_strings *targets,
                                       const wm_scoring *scoring, const wm_align_options *options,
                                       const wm_align_tuning *tuning, wm_hits **out);

#endif
