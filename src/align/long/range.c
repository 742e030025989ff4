#include "align/long/range.h"

#include <inttypes.h>

#include "align/long/long.h"
#include "runtime/error.h"

/* The better of two paths: a diagonal of the worst substitutions, and nothing but gaps. Every band holds the
 * first. */
int64_t wm_least_score(wm_rules rules, int64_t query_length, int64_t target_length) {
    if (rules.mode == WM_LOCAL) return 0;
    const wm_scoring *scoring = rules.scoring;
    const bool query_whole = rules.mode != WM_OVERLAP, target_whole = rules.mode == WM_GLOBAL;
    const int64_t paired = wm_min(query_length, target_length);
    const int64_t diagonal = paired * wm_min(scoring->lowest, 0) -
                             (query_whole ? wm_gap_cost(scoring, query_length - paired) : 0) -
                             (target_whole ? wm_gap_cost(scoring, target_length - paired) : 0);
    if (rules.band < paired) return diagonal;
    return wm_max(diagonal, -(query_whole ? wm_gap_cost(scoring, query_length) : 0) -
                                (target_whole ? wm_gap_cost(scoring, target_length) : 0));
}

/* Its substitutions pay for its gaps. */
int64_t wm_longest_span(const wm_scoring *scoring, int64_t others, int64_t score) {
    if (scoring->gap_extend == 0) return INT32_MAX;
    return wm_min(others + wm_max(others * wm_gain(scoring) - score, 0) / scoring->gap_extend, INT32_MAX);
}

/* A perfect match must not lift a path from the floor to the least score. A piece of an alignment may lose a
 * gap's opening at each end. */
wm_status wm_check_score_range(wm_context *ctx, wm_rules rules, int64_t query_length, int64_t target_length) {
    const wm_scoring *scoring = rules.scoring;
    const int64_t most = wm_min(query_length, target_length) * wm_gain(scoring);
    const int64_t margin = (int64_t)(WM_MARGIN_STEPS + 2) * wm_worst_step(scoring);
    if (most - wm_least_score(rules, query_length, target_length) + margin < INT32_MAX) return WM_OK;
    return wm_fail(ctx, WM_ELIMIT,
                   "scores could pass 32 bits: a query has %" PRId64 " letters, a target %" PRId64
                   ", and the scoring is %s; use smaller scores or shorter sequences",
                   query_length, target_length, scoring->description);
}
