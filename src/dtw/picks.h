/* The greedy choice of matches that do not overlap, in one pass over the candidates.
 *
 * They come in the order of their ends, which must be that of their begins too. Windows of one length are so,
 * and so are located stretches, whose traces never cross. The best candidate since the latest pick is then
 * sure once another begins after it. Only those that were the best before it can be picked between the two,
 * and they wait in a *chain*. */
#ifndef WM_DTW_PICKS_H
#define WM_DTW_PICKS_H

#include "dtw/matches.h"

/* Zeros make an empty one. Its owner frees `list.items`. */
typedef struct wm_picks {
    wm_match_list list; /* the sure ones, and then the chain, in which each is better than the one before */
    int64_t sure;
    int64_t trimmed; /* how many were sure after the latest trim */
} wm_picks;

static inline int64_t wm_chain_length(const wm_picks *picks) { return picks->list.count - picks->sure; }

WM_MUST_CHECK wm_status wm_picks_offer(wm_context *ctx, wm_picks *picks, wm_match candidate);

/* Tells that no candidate to come begins before `row`. */
void wm_picks_reach(wm_picks *picks, int64_t row);

/* Keeps only the best k of the sure ones, if enough have come to repay ranking them. Gives the sum of the
 * k-th if it did, and otherwise infinity. */
double wm_picks_trim(wm_picks *picks, int64_t k);

/* Drops the worst `count` of the chain. Whatever is picked is then right only if it ranks before those. */
void wm_picks_cut_chain(wm_picks *picks, int64_t count);

/* Leaves the best k in the list, ranked. Empty the list before the next offer. */
void wm_picks_close(wm_picks *picks, int64_t k);

#endif
