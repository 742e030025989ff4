/* What the operations of backend.h take and give. Kernels include this too. Pointers are into the worker's
 * memory unless they are said to be on the host. */
#ifndef WM_DTW_OPERATIONS_H
#define WM_DTW_OPERATIONS_H

#include "dtw/rules.h"

/* ---- Distances ---- */

typedef enum wm_meeting {
    WM_ZIPPED,  /* a[i] with b[i]; the racks have the same count and the same numbers */
    WM_CROSSED, /* each of a with each of b */
    WM_TRIANGLE /* a[i] with b[j] for i <= j; the racks are the same */
} wm_meeting;

/* The result for the series numbered x and y goes to out[x * pitch + y] and, if there is a mirror, to
 * mirror[y * pitch + x]. Zipped pairs have a pitch of 0 and no mirror. Values are finite, except that scaling
 * in floats may have made some infinite; the sum of such a pair is infinite. */
typedef struct wm_comparison {
    wm_rack a, b;
    double *out, *mirror;
    int64_t pitch;
    wm_meeting meeting;
    bool sums;          /* write sums, not distances */
    bool only_infinite; /* leave alone the pairs whose `out` is finite */
} wm_comparison;

/* ---- Series or windows near queries ---- */

typedef struct wm_find {
    double sum;
    int32_t query, candidate; /* their numbers */
} wm_find;

/* A list on the host that grows by wm_reserve. Its owner frees `items`. */
typedef struct wm_finds {
    wm_find *items;
    int64_t count, capacity;
} wm_finds;

/* Each query meets each candidate, in at most 2^24 pairs. No sum overflows, but candidates may hold gaps:
 * samples that are +infinity in every channel. */
typedef struct wm_sieve {
    wm_rack queries, candidates;
    const double *cutoffs; /* on the host: a sum for each query's number, possibly infinite */
    bool normalize;        /* each candidate, as moments.h says. They then have no spans and a stride of 1 */
} wm_sieve;

/* ---- Subsequences ----
 *
 * A signal runs down the rows and a query along the columns. There is no band, and the left border, D(i, -1),
 * is 0. Gaps are as above, and no sum overflows. A trace prefers the diagonal, and then a step in the query.
 */

enum { WM_BIN_UNIT = 32 };

/* The first row of a bin at which its bounds are least. `row` means nothing when `bound` is infinite. */
typedef struct wm_low {
    double bound;
    int64_t row;
} wm_low;

WM_ANYWHERE bool wm_is_lower(wm_low a, wm_low b) {
    return a.bound != b.bound ? a.bound < b.bound : a.row < b.row;
}

/* What lets a query go on later: the last column of each tile, run-up included, at a pitch of tile + run_up
 * cells. It is only for floats with one channel and the squared cost. */
typedef struct wm_memo {
    void *column; /* NULL if it is not to be kept */
    int32_t done; /* the columns that it holds the last of, which are not filled again; below the query's
                     length */
} wm_memo;

/* Gives every row from `begin` to `end` a bound that is no more than its last cell. A back end may cut the
 * rows into stretches, and run up to each from a top border of zeros; the bound is then nearly always the
 * cell. */
typedef struct wm_profile {
    wm_rack queries;
    const void *signal; /* row 0, above which the border is infinite */
    int64_t begin, end; /* at most 2^30 rows */
    int32_t bin;        /* rows in each bin but the last: a multiple of WM_BIN_UNIT */
    wm_low *lows;       /* on the host: for each query's number, its bins */
    int64_t run_up;     /* 0, or how many rows to run up if the back end would take fewer */

    /* Unless 0, the back end has no choice: `begin` is 0, stretches have `tile` rows, and each but the first
     * runs up `run_up` rows from an infinite border. The lows are then the least cells of those stretches. A
     * tile is a multiple of the bin, and the run-up a multiple of WM_BIN_UNIT and no more than a tile. */
    int32_t tile;
    const wm_memo *memos; /* NULL, or with tiles and on the host: one for each query's number */
} wm_profile;

enum { WM_BEGUN_ABOVE = -1 };

typedef struct wm_ending {
    double sum;
    int64_t
        begin; /* the row at which its trace reaches column 0, or WM_BEGUN_ABOVE; unset if sum is infinite */
} wm_ending;

/* The top border is infinite if `fresh`, and otherwise zeros that cost a trace its begin. Any ending that
 * keeps its begin is that of the whole matrix, and the sum of any other is a lower bound. */
typedef struct wm_stretch {
    int64_t first;   /* row of the signal */
    int32_t rows;    /* up to 2^30 */
    int32_t endings; /* how many of the last rows to report: 1 to `rows` */
    int32_t query;   /* its place in the rack */
    bool fresh;
} wm_stretch;

/* The first of a stretch's least endings. */
typedef struct wm_best_ending {
    wm_ending ending;
    int64_t row; /* of the signal */
} wm_best_ending;

/* The results go to the host, and one of the two places for them is NULL. */
typedef struct wm_stretches {
    wm_rack queries;
    const void *signal;
    const wm_stretch *list; /* on the host */
    int64_t count;
    wm_ending *endings;    /* those of each stretch in turn */
    wm_best_ending *bests; /* one for each stretch */
} wm_stretches;

/* ---- Paths ---- */

/* A rectangle of a matrix, with the cells around it. A NULL edge is infinite, and a NULL corner is 0. Each
 * entry of an edge that is outside the band is infinite. The band holds the last cell and counts diagonals
 * from the first, which it need not hold. */
typedef struct wm_patch {
    const void *a, *b; /* the samples of its first row and column */
    const void *top, *left, *corner;
    int32_t rows, columns;
    wm_band band;
} wm_patch;

enum { WM_GRID_UNIT = 1024 };

/* The rows and the columns that end each `spacing` of a patch, but for its last. Either may be none. */
typedef struct wm_grid {
    int32_t spacing; /* a multiple of WM_GRID_UNIT */
    void *across;    /* across[k * columns + j] is D((k + 1) * spacing - 1, j) */
    void *down;      /* down[k * rows + i] is D(i, (k + 1) * spacing - 1) */
    double worth;    /* units of progress, which filling counts as it goes: a grid may take minutes */
} wm_grid;

typedef enum wm_move { WM_BACK_IN_BOTH, WM_BACK_IN_A, WM_BACK_IN_B } wm_move; /* in order of preference */

/* The way back from a patch's last cell, up to and with the move that leaves the patch. */
typedef struct wm_trail {
    uint8_t *moves; /* on the host, with room for rows + columns */
    double sum;     /* the last cell. If it is infinite there are no moves */
    int32_t count;
} wm_trail;

#endif
