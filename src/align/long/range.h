/* What the lengths alone tell of a pair's scores. */
#ifndef WM_ALIGN_LONG_RANGE_H
#define WM_ALIGN_LONG_RANGE_H

#include "align/long/area.h"

/* The most that two letters add. */
static inline int32_t wm_gain(const wm_scoring *scoring) { return (int32_t)wm_max(scoring->highest, 0); }

static inline int32_t wm_worst_step(const wm_scoring *scoring) {
    return scoring->gap_open + (int32_t)wm_max(scoring->highest, -scoring->lowest);
}

/* What stands for a state that no path reaches. */
static inline int32_t wm_floor(const wm_scoring *scoring) {
    return INT32_MIN + WM_MARGIN_STEPS * wm_worst_step(scoring);
}

static inline int64_t wm_gap_cost(const wm_scoring *scoring, int64_t length) {
    return length == 0 ? 0 : scoring->gap_open + (length - 1) * scoring->gap_extend;
}

/* No pair of these lengths scores less. */
int64_t wm_least_score(wm_rules rules, int64_t query_length, int64_t target_length);

/* The most letters of one sequence that an alignment with this score and `others` of the other can take. */
int64_t wm_longest_span(const wm_scoring *scoring, int64_t others, int64_t score);

#endif
