/* What one query keeps of the candidates that it has met. They come a round at a time, in any order, and each
 * round's begin after the last's. */
#ifndef WM_DTW_SHORTLIST_H
#define WM_DTW_SHORTLIST_H

#include "dtw/picks.h"

typedef struct wm_goal {
    int64_t k;
    int32_t span; /* the rows that a candidate covers */
    bool apart;   /* matches may not overlap */
} wm_goal;

/* Zeros make an empty one. */
typedef struct wm_shortlist {
    wm_match_list list;
    wm_picks picks; /* of matches that lie apart, from the rounds that have ended */
} wm_shortlist;

/* Leaves it empty. */
void wm_shortlist_free(wm_shortlist *shortlist);

WM_MUST_CHECK wm_status wm_shortlist_offer(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist,
                                           wm_match match);

/* Ends a round, after which only candidates that begin at `frontier` or later remain. Sets *to_beat to a sum
 * that they must be below to matter, which may be infinite. */
WM_MUST_CHECK wm_status wm_shortlist_review(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist,
                                            int64_t frontier, double *to_beat);

/* Ends the last round, and leaves the query's ranked matches in the list. */
WM_MUST_CHECK wm_status wm_shortlist_close(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist);

#endif
