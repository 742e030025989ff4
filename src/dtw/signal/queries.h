/* The queries of a signal: the type in which each is compared, and an order that suits batches. */
#ifndef WM_DTW_SIGNAL_QUERIES_H
#define WM_DTW_SIGNAL_QUERIES_H

#include "dtw/sets/load.h"
#include "dtw/signal/copies.h"

/* Those compared in float come first and then those in double, each from the shortest. */
typedef struct wm_queries {
    wm_signal *signal;
    wm_dtw_options options;
    wm_set set;
    int64_t *order; /* for each place, the number of its query in the set */
    int64_t narrow; /* how many are compared in float */
} wm_queries;

/* Checks the signal, which may be NULL, and the series, and orders them. The options have been checked, and
 * their scaling is not WM_SCALING_AUTO. It is not for a batch. Free *out after a failure too. */
WM_MUST_CHECK wm_status wm_queries_prepare(wm_context *ctx, wm_signal *signal, const wm_series *series,
                                           const wm_dtw_options *options, wm_queries *out);
void wm_queries_free(wm_queries *queries);

/* For locating: warns if the queries are z-normalised and the signal is far from that. */
void wm_queries_warn_of_scale(const wm_queries *queries);

/* Takes the workers of the card that the queries or the subjects were given on, or else those that suit
 * `core_seconds` of work. If the host will need a copy of the signal it gets that now, before the memory that
 * is left is shared out. */
WM_MUST_CHECK wm_status wm_queries_crew(const wm_queries *queries, double core_seconds, wm_crew *crew);

/* Whether any is compared in double. */
static inline bool wm_has_wide_queries(const wm_queries *queries) {
    return queries->narrow < queries->set.count;
}

static inline int32_t wm_query_length(const wm_queries *queries, int64_t place) {
    return wm_set_length(&queries->set, queries->order[place]);
}

static inline wm_warp_rules wm_query_rules(const wm_queries *queries, int64_t place) {
    return (wm_warp_rules){.radius = queries->options.radius,
                           .channels = (int32_t)queries->signal->info.channels,
                           .wide = place >= queries->narrow,
                           .absolute = queries->options.cost == WM_ABSOLUTE};
}

/* How many from `place` on have one type and can be loaded within `bytes`: from 1 to `most`. */
int32_t wm_queries_fit(const wm_queries *queries, int64_t place, int32_t most, int64_t bytes);

/* As wm_set_load, for `count` queries of one type from `place` on, scaled as the options say. In the rack,
 * query i has both the place and the number i. */
WM_MUST_CHECK wm_status wm_queries_load(wm_worker *worker, const wm_queries *queries, int64_t place,
                                        int32_t count, wm_load *load);

#endif
