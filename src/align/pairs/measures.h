/* How a source's integers are checked and its pairs are measured, on the host and on a card alike. */
#ifndef WM_ALIGN_PAIRS_MEASURES_H
#define WM_ALIGN_PAIRS_MEASURES_H

#include "align/pairs/source.h"

/* Integers that must lie from 0 to `most`, as must the steps between them if they are offsets. */
typedef struct wm_bounded_list {
    wm_integers integers;
    int64_t count, most;
    bool offsets;
} wm_bounded_list;

enum { WM_BOUNDED_LISTS = 2 * WM_SIDES }; /* each side's offsets, then each side's listed numbers */

/* The first integer counts as its own `previous`. */
WM_ANYWHERE bool wm_is_out_of_bounds(const wm_bounded_list *list, int64_t previous, int64_t value) {
    return value < 0 || value > list->most ||
           (list->offsets &&
            (value < previous || (uint64_t)value - (uint64_t)previous > WM_MAX_SEQUENCE_LENGTH));
}

/* The measures of consecutive rows. */
typedef struct wm_chunk {
    double cells;              /* of its matrices, which is how progress is counted */
    double work;               /* the cells within the band; once planned, only those of small pairs */
    int64_t most_work;         /* of one pair */
    int64_t longest[WM_SIDES]; /* sequences */
    double letters;            /* of both sides */
    int64_t lopsided;          /* the pairs with letters on one side only */
} wm_chunk;

/* Its work is the cells within the band, or a little more. */
WM_ANYWHERE wm_chunk wm_measure_pair(int64_t band, int64_t m, int64_t n) {
    const int64_t shorter = m < n ? m : n, longer = m < n ? n : m;
    const int64_t work = shorter * (band < shorter / 2 ? longer - shorter + 2 * band + 1 : longer);
    const wm_chunk pair = {(double)(m * n), (double)work,    work,
                           {m, n},          (double)(m + n), (m == 0) != (n == 0)};
    return pair;
}

WM_ANYWHERE void wm_add_chunk(wm_chunk *sum, wm_chunk part) {
    sum->cells += part.cells;
    sum->work += part.work;
    sum->most_work = part.most_work > sum->most_work ? part.most_work : sum->most_work;
    for (int side = 0; side < WM_SIDES; side++)
        sum->longest[side] =
            part.longest[side] > sum->longest[side] ? part.longest[side] : sum->longest[side];
    sum->letters += part.letters;
    sum->lopsided += part.lopsided;
}

#endif
