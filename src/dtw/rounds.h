/* Finding the best candidates of many queries by sifting, for wm_dtw_nearest and wm_signal_scan.
 *
 * The queries are cut into *groups*. A group meets the candidates in order, in *rounds* that grow, and what
 * it has found in one round tightens its cutoffs for the next. A round is cut into *slices*, each for one
 * worker. */
#ifndef WM_DTW_ROUNDS_H
#define WM_DTW_ROUNDS_H

#include "dtw/backend.h"
#include "dtw/shortlist.h"
#include "runtime/scheduler.h"

enum { WM_MOST_SIFTED_PAIRS = 1 << 24 }; /* in one call of a back end */

/* Who works, and on how much at once. */
typedef struct wm_staff {
    wm_crew crew;
    wm_worker *alone;    /* the worker whose batch the group is, or NULL if the crew shares each round */
    int64_t slice_pairs; /* the most in a slice */
    double slice_cells;  /* likewise */
    int64_t opening_pairs;
    int32_t group_queries; /* the most in a group */
} wm_staff;

/* `pair_bytes` is the most host memory that a pair may take, beside its find, until its round ends. */
wm_staff wm_staff_of(wm_crew crew, int64_t queries, int64_t pair_bytes);

/* The most queries for a group whose pairs have about `cells` each, over all channels, and whose shortlists
 * each carry up to `carried` candidates into the next round. */
int32_t wm_group_limit(const wm_staff *staff, double cells, int64_t carried);

typedef struct wm_grouping {
    void *user;
    int64_t queries;
    int32_t (*measure)(void *user, int64_t first, const wm_staff *staff); /* the group that starts there */
    wm_status (*search)(void *user, int64_t first, int32_t count, const wm_staff *staff);
} wm_grouping;

/* Searches every group: each on one worker if there are enough to go round, and otherwise one after another.
 */
WM_MUST_CHECK wm_status wm_search_groups(const wm_grouping *grouping, const wm_staff *staff);

/* Some candidates, and the cutoffs of all of a group's queries. */
typedef struct wm_slice {
    int64_t first;
    int32_t count;
    const double *cutoffs;
} wm_slice;

/* One group's search. Candidate i covers the rows from i on. */
typedef struct wm_contest {
    wm_context *ctx;
    wm_goal goal;
    int32_t queries;
    int64_t candidates;
    double cells; /* of a typical pair, over all channels */

    /* As a back end's sift, with the candidates numbered from the slice's first. */
    wm_status (*meet)(const void *user, wm_worker *worker, wm_slice slice, wm_finds *finds);
    const void *user;

    /* These two are for each query, and wm_contest_open makes them. */
    double *cutoffs;
    wm_shortlist *shortlists;
} wm_contest;

/* Gives every query the same cutoff, which the caller may then lower. Close it, even after a failure. */
WM_MUST_CHECK wm_status wm_contest_open(wm_contest *contest, double cutoff);
void wm_contest_close(wm_contest *contest);

/* Leaves each query's ranked matches in its shortlist. Every pair counts as a unit of progress. */
WM_MUST_CHECK wm_status wm_contest_hold(const wm_contest *contest, const wm_staff *staff);

/* Then moves them to the harvest. Query q has the number first + q, or order[first + q] if there is an order.
 */
WM_MUST_CHECK wm_status wm_contest_reap(const wm_contest *contest, int64_t first, const int64_t *order,
                                        wm_harvest *harvest);

#endif
