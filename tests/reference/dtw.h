/* Dynamic time warping as the textbook has it: every cell, every window, no pruning. This is the
 * specification.
 *
 * All values are held as doubles. Under rules that are not wide, each is a float and each step rounds to one.
 * The caller frees every array that it is given, with free. */
#ifndef WM_TESTS_REFERENCE_DTW_H
#define WM_TESTS_REFERENCE_DTW_H

#include "dtw/backend.h"

typedef struct reference_series {
    const double *values; /* a sample's channels lie side by side */
    int64_t length;
} reference_series;

/* The values in a sample of a, or of a signal. Under weighted rules the second is the weight. */
static inline int64_t reference_row_values(wm_warp_rules rules) {
    return rules.weighted ? 2 : rules.channels;
}

typedef struct reference_set {
    const reference_series *series;
    int64_t count;
    bool wide; /* its type is computed in doubles */
} reference_set;

/* ---- Matrices ---- */

/* It has a border: row -1 and column -1. */
typedef struct reference_matrix {
    double *cells;
    int64_t rows, columns;
} reference_matrix;

static inline double *reference_cell(reference_matrix m, int64_t i, int64_t j) {
    return &m.cells[(i + 1) * (m.columns + 1) + j + 1];
}

reference_matrix reference_fill(wm_warp_rules rules, reference_series a, reference_series b);

/* The last cell of that matrix, in memory linear in the lengths. */
double reference_sum(wm_warp_rules rules, reference_series a, reference_series b);

/* The move that a path takes back from a cell. */
wm_move reference_move(reference_matrix m, int64_t i, int64_t j);

/* Subsequence DTW: an ending for each sample of the signal. `top` is the border above the first, 0 or
 * infinite. */
wm_ending *reference_endings(wm_warp_rules rules, reference_series signal, reference_series query,
                             double top);

/* The lows of a profile with fixed tiles: one for each bin of the signal. */
wm_low *reference_tiled_lows(wm_warp_rules rules, reference_series signal, reference_series query,
                             int64_t bin, int64_t tile, int64_t run_up);

/* ---- Scaling ---- */

double *reference_normalize(wm_warp_rules rules, reference_series x);

/* The sum of a query, as it stands, and a window, which may hold gaps. */
double reference_window_sum(wm_warp_rules rules, reference_series query, reference_series window,
                            bool normalize);

/* ---- The public calls ---- */

typedef struct reference_path {
    double distance;
    int64_t count, *steps;
} reference_path;

typedef struct reference_match {
    int64_t index, begin, end;
    double sum, distance;
} reference_match;

typedef struct reference_matches {
    reference_match *items;
    int64_t count;
} reference_matches;

/* What a call is asked, besides its series. */
typedef struct reference_terms {
    wm_dtw_options options;
    int32_t channels;
    int64_t k;
} reference_terms;

/* These two are of series i of `a` and series j of `b`. */
double reference_distance(reference_terms terms, reference_set a, int64_t i, reference_set b, int64_t j);
reference_path reference_warp(reference_terms terms, reference_set a, int64_t i, reference_set b, int64_t j);

/* A NULL `series` stands for the other queries. */
reference_matches reference_nearest(reference_terms terms, reference_set queries, int64_t query,
                                    const reference_set *series);

typedef struct reference_statistics {
    double mean, deviation, minimum, maximum;
    int64_t gaps;
} reference_statistics;

reference_statistics reference_measure(reference_set subjects, int32_t channels, int32_t channel);

/* The query as reference_locate compares it. */
double *reference_scale(reference_terms terms, reference_set subjects, reference_set queries, int64_t query);

reference_matches reference_scan(reference_terms terms, reference_set subjects, reference_set queries,
                                 int64_t query);
reference_matches reference_locate(reference_terms terms, reference_set subjects, reference_set queries,
                                   int64_t query);

#endif
