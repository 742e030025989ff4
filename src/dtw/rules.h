/* What all the matrices of a job share, and how series lie in a device's memory. Kernels include this too.
 *
 * With series a down the rows and b along the columns, and d = a[i] - b[j],
 *
 *   D(i, j) = fma(d, d, least)  or  |d| + least,   least = min(D(i-1, j-1), D(i-1, j), D(i, j-1))
 *
 * in float or double. With several channels the same step, starting from 0, runs over the channels in order,
 * and its result is added to `least`. D(-1, -1) is 0, and the rest of the border is infinite, as is every
 * cell outside the band. The last cell is the *sum*. Cell (i, j) lies on diagonal j - i.
 *
 * Rounding is monotonic. So adding up, by the same step and in a path's order, one term for each row or each
 * column that is no more than its cheapest cell gives a lower bound with no error to allow for. A bound that
 * is added in any other order must be deflated. */
#ifndef WM_DTW_RULES_H
#define WM_DTW_RULES_H

#include <math.h>
#include <warpmatch/dtw.h>

#include "runtime/anywhere.h"

typedef struct wm_warp_rules {
    int64_t radius; /* 0 or more, or WM_NO_RADIUS */
    int32_t channels;
    bool wide;     /* values and cells are doubles, not floats */
    bool absolute; /* the cost */

    /* Each sample of a is a value and a weight above 0, and d = (value - b[j]) * weight. It is only for
     * floats with one channel and the squared cost, and not for `compare` or `sift`. */
    bool weighted;
} wm_warp_rules;

/* Between series whose values stay within this, no sum overflows a float: 4 * 2^78 * 2^16 * 2^31 < 2^128. */
#define WM_SAFE_MAGNITUDE 0x1p39

WM_ANYWHERE int64_t wm_cell_bytes(const wm_warp_rules *rules) { return rules->wide ? 8 : 4; }
WM_ANYWHERE int64_t wm_sample_bytes(const wm_warp_rules *rules) {
    return rules->channels * wm_cell_bytes(rules);
}
/* Those of a sample of a. */
WM_ANYWHERE int64_t wm_row_bytes(const wm_warp_rules *rules) {
    return wm_sample_bytes(rules) * (rules->weighted ? 2 : 1);
}
WM_ANYWHERE double wm_distance_of(const wm_warp_rules *rules, double sum) {
    return rules->absolute ? sum : sqrt(sum);
}

/* The diagonals that a path may use, both ends included. */
typedef struct wm_band {
    int32_t lowest, highest;
} wm_band;

/* It has no diagonal that the matrix lacks. */
WM_ANYWHERE wm_band wm_band_of(int64_t radius, int32_t rows, int32_t columns) {
    const int32_t shorter = rows < columns ? rows : columns, corner = columns - rows;
    const int32_t reach = radius < shorter ? (int32_t)radius : shorter - 1;
    const wm_band band = {(corner < 0 ? corner : 0) - reach, (corner > 0 ? corner : 0) + reach};
    return band;
}

typedef struct wm_span {
    int64_t start;  /* in samples */
    int32_t length; /* 1 or more */
    int32_t number; /* under which its results are reported; 0 to count-1, each once in a rack */
} wm_span;

/* Series ready for kernels: in the type that the rules name, with a sample's channels side by side, and in
 * the memory of the worker that takes them. Nothing outside a series may be read. */
typedef struct wm_rack {
    const void *samples;
    const wm_span
        *spans;     /* best ordered by length. NULL when series i starts at i * stride and has number i */
    int64_t stride; /* 0 or more: series may overlap, or all be the same */
    int32_t count;  /* 1 or more */
    int32_t shortest, longest; /* equal when there are no spans */
} wm_rack;

WM_ANYWHERE wm_span wm_rack_span(const wm_rack *rack, int32_t i) {
    if (rack->spans) return rack->spans[i];
    const wm_span span = {i * rack->stride, rack->longest, i};
    return span;
}

#endif
