/* Matches on their way to the caller: ranking one query's candidates, and gathering those of all queries. */
#ifndef WM_DTW_MATCHES_H
#define WM_DTW_MATCHES_H

#include <pthread.h>

#include "dtw/rules.h"

/* The rows of a signal from `begin` to `end`. A whole series is its number, and that plus 1. */
typedef struct wm_match {
    double sum;
    int64_t begin, end;
} wm_match;

static inline bool wm_ranks_before(wm_match a, wm_match b) {
    return a.sum != b.sum ? a.sum < b.sum : a.end < b.end;
}

/* Fails unless it is 1 or more. */
WM_MUST_CHECK wm_status wm_check_k(wm_context *ctx, int64_t k);

/* The largest sum whose distance is at most `max_distance`. It is infinite for WM_ANY_DISTANCE. */
double wm_cutoff_of(const wm_warp_rules *rules, double max_distance);

/* ---- One query's candidates ---- */

/* Zeros make an empty one. Its owner frees `items`. */
typedef struct wm_match_list {
    wm_match *items;
    int64_t count, capacity;
} wm_match_list;

WM_MUST_CHECK wm_status wm_match_list_add(wm_context *ctx, wm_match_list *list, wm_match match);

/* Puts the best first. */
void wm_match_list_rank(wm_match_list *list);

/* ---- The matches of all queries ---- */

typedef struct wm_column {
    void *words;
    int64_t capacity;
} wm_column;

/* It keeps columns, so that the caller's table can take their place one at a time. */
typedef struct wm_harvest {
    wm_context *ctx;
    pthread_mutex_t lock; /* over the rest */
    wm_column sums, begins, ends;
    int64_t count;
    struct wm_sheaf *sheaves; /* where each query's are */
    int64_t queries;
} wm_harvest;

/* Close it, even after a failure. */
WM_MUST_CHECK wm_status wm_harvest_open(wm_context *ctx, int64_t queries, wm_harvest *out);
void wm_harvest_close(wm_harvest *harvest);

/* Copies a query's ranked matches. Any thread may call it, for the queries in any order, each at most once.
 */
WM_MUST_CHECK wm_status wm_harvest_add(wm_harvest *harvest, int64_t query, const wm_match *matches,
                                       int64_t count);

/* Makes the caller's table, which uses the harvest up. `signal` is NULL when the matches are whole series. */
WM_MUST_CHECK wm_status wm_harvest_finish(wm_harvest *harvest, const wm_warp_rules *rules,
                                          const wm_signal *signal, wm_matches **out);

#endif
