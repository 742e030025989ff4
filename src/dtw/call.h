/* What the public calls share: their options, the pairing of two sets, and the measure of work. */
#ifndef WM_DTW_CALL_H
#define WM_DTW_CALL_H

#include "dtw/rules.h"
#include "dtw/sets/load.h"

/* The options that only some calls can honour. */
enum { WM_TAKES_RADIUS = 1, WM_TAKES_MAX_DISTANCE = 2, WM_TAKES_OVERLAP = 4, WM_TAKES_RESCALING = 8 };

/* Checks the options, which may be NULL, of the function named `call`. `takes` is a sum of the flags above.
 * WM_SCALING_AUTO becomes `usual`. */
WM_MUST_CHECK wm_status wm_dtw_read_options(wm_context *ctx, const wm_dtw_options *given, const char *call,
                                            int takes, wm_scaling usual, wm_dtw_options *options);

static inline wm_warp_rules wm_rules_of(const wm_dtw_options *options, int32_t channels, bool wide) {
    return (wm_warp_rules){.radius = options->radius,
                           .channels = channels,
                           .wide = wide,
                           .absolute = options->cost == WM_ABSOLUTE};
}

/* Counts the pairs of two described sets: a[i] meets b[i], or a set's only series meets each of the other's.
 */
WM_MUST_CHECK wm_status wm_count_pairs(const wm_set *a, const wm_set *b, int64_t *pairs);

/* The series that a set gives to a pair. */
static inline int64_t wm_paired(const wm_set *set, int64_t pair) { return set->count == 1 ? 0 : pair; }

/* The cells within the band. */
static inline int64_t wm_band_cells(int64_t radius, int32_t rows, int32_t columns) {
    const int64_t shorter = rows < columns ? rows : columns;
    const int64_t cut = radius < shorter ? shorter - 1 - radius : 0; /* diagonals, from each of two corners */
    return (int64_t)rows * columns - cut * (cut + 1);
}

/* Roughly how long one CPU core takes over so many cells. */
static inline double wm_core_seconds(const wm_warp_rules *rules, double cells) {
    return cells * (double)wm_sample_bytes(rules) * 5e-11;
}

#endif
