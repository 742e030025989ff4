/* Finding the trails of many pairs, all in one type, on all the workers. */
#ifndef WM_DTW_PATHS_ROUND_H
#define WM_DTW_PATHS_ROUND_H

#include "dtw/call.h"

/* What is known of each pair, on the host. */
typedef struct wm_trails {
    const wm_set *a, *b;
    uint8_t *moves;  /* from the last cell back, in room for the pair's two lengths */
    int64_t *counts; /* of its moves */
    double *sums;
} wm_trails;

/* The bytes of `moves` before a pair's own. */
static inline int64_t wm_moves_before(const wm_set *a, const wm_set *b, int64_t pair) {
    return (a->count == 1 ? pair * a->longest : wm_set_offset(a, pair)) +
           (b->count == 1 ? pair * b->longest : wm_set_offset(b, pair));
}

/* The unit of progress is a cell. `pairs` picks pairs here, not series. */
double wm_cells_of_pairs(const wm_set *a, const wm_set *b, int64_t radius, wm_pick pairs);

WM_MUST_CHECK wm_status wm_find_trails(wm_crew crew, const wm_warp_rules *rules, wm_scaling scaling,
                                       wm_pick pairs, const wm_trails *trails);

#endif
