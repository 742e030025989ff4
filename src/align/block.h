/* A block of a large matrix. A back end fills it from its top and left edges, with all its cores on it.
 *
 *     E[i][j] = max(H[i][j-1] - open, E[i][j-1] - extend)    a gap along a row
 *     F[i][j] = max(H[i-1][j] - open, F[i-1][j] - extend)    a gap down a column
 *     H[i][j] = max(H[i-1][j-1] + s(i, j), E[i][j], F[i][j], and 0 in a local block)
 *
 * Coordinates here count from the block's corner, cell (0, 0). Row 0 and column 0 are given.
 *
 * A cell is *dead* if it is off the diagonals, or its H plus wm_prospect is below the goal. A back end may
 * leave out what it can reach only through dead cells. So a state on a path that attains the goal comes out
 * exact, and any other comes out no higher than exact, or than what a path from the floor could reach. */
#ifndef WM_ALIGN_BLOCK_H
#define WM_ALIGN_BLOCK_H

#include "align/rules.h"

/* Peaks and ceilings are kept for each stripe of this many rows. Stripe s has the rows from s * WM_STRIPE + 1
 * to (s + 1) * WM_STRIPE. */
enum { WM_STRIPE = 256 };

/* The floor lies this many worst steps above INT32_MIN, and no score comes as near to INT32_MAX. */
enum { WM_MARGIN_STEPS = 1024 };

/* A cell of an edge: its H, and the gap state of the next cell across the edge. That is F of the cell below
 * for a top or bottom edge, and E of the cell to the right for a left or right edge. Neither is below the
 * floor. */
typedef struct wm_edge_cell {
    int32_t h, gap;
} wm_edge_cell;

/* Each state takes its label from the state that the traceback would go to next. So a label tells where the
 * traceback from a state leaves the block, or whatever the caller attached to that place. */
typedef struct wm_edge_labels {
    int32_t h, gap;
} wm_edge_labels;

/* Entry k is for column k + 1 of a row, or row k + 1 of a column. Only the entries from `begin` to `end` are
 * read or written. The others stand for the floor, or for an H of 0 in a local block. */
typedef struct wm_edge {
    wm_edge_cell *cells;
    wm_edge_labels *labels; /* only in a labelled block */
    int32_t begin, end;
} wm_edge;

/* What is known of the rest of a path. */
typedef struct wm_outlook {
    int32_t rows, columns;         /* from the block's corner to the far corner of the whole matrix */
    int32_t gain;                  /* the most that two letters add: 0 or more */
    int32_t row_cost, column_cost; /* of each row or column left over: gap_extend, or 0 at a free end */
} wm_outlook;

/* The most that a path can still add from any cell (i, j) with i0 <= i <= i1 and j0 <= j <= j1. */
WM_ANYWHERE int64_t wm_prospect(wm_outlook outlook, int64_t i0, int64_t i1, int64_t j0, int64_t j1) {
    const int64_t rows = outlook.rows - i0, columns = outlook.columns - j0;
    const int64_t spare_rows = outlook.rows - i1 - columns, spare_columns = outlook.columns - j1 - rows;
    return (rows < columns ? rows : columns) * outlook.gain -
           (spare_rows > 0 ? spare_rows * outlook.row_cost : 0) -
           (spare_columns > 0 ? spare_columns * outlook.column_cost : 0);
}

typedef struct wm_cell {
    int32_t score, row, column;
} wm_cell;

/* Whether one end is preferred to another: by score, then fewer target letters, then fewer query letters. */
WM_ANYWHERE bool wm_cell_ranks_before(wm_cell a, wm_cell b, bool transposed) {
    if (a.score != b.score) return a.score > b.score;
    const bool by_row = transposed ? a.row != b.row : a.column == b.column;
    return by_row ? a.row < b.row : a.column < b.column;
}

typedef struct wm_block {
    const uint8_t *row_codes, *column_codes;
    int32_t rows, columns; /* 1 or more */
    bool transposed;       /* the rows are the target's letters, so F is a deletion and is preferred to E */
    bool local;            /* a path may begin anywhere; never with labels */
    bool ends_anywhere;    /* and so `best` is wanted; never with labels */
    bool labelled;
    bool banded;            /* some cell of the block is off the diagonals, and has the floor for its H */
    wm_diagonals diagonals; /* only if banded; they may miss the block's corner */

    int32_t goal; /* above all that a path from the floor can reach, and above 0 in a local block */
    wm_outlook outlook;
    /* NULL, or for each stripe a second bound on what a path can add from its rows or the row above them. */
    const int32_t *ceilings;

    int32_t corner, corner_label; /* of H[0][0] */
    wm_edge top, left;

    /* Results. An edge without cells is not wanted. The arrays have room for a whole edge, and may be those
     * of `top` and `left`. `begin` and `end` are set, and take in every entry that is not dead. */
    wm_edge bottom, right;
    int32_t *peaks; /* NULL, or for each stripe a number to raise to its highest H */

    /* The highest H if that reaches the goal, and otherwise a score of INT32_MIN. Among equals it has the
     * fewest target letters, then the fewest query letters. With `ends_anywhere` a back end may raise the
     * goal to a score that it has seen in this block. */
    wm_cell best;
} wm_block;

/* Blocks that do not depend on each other. No two write to the same place. */
typedef struct wm_blocks {
    const wm_scoring *scoring;
    int32_t floor;
    wm_block *items;
    int64_t count;
} wm_blocks;

/* A card's worker takes any number of blocks, if each weighs no more than its allowance, in bytes. */
static inline int64_t wm_block_weight(int64_t rows, int64_t columns, bool labelled) {
    return 8192 + (rows + columns) * (labelled ? 64 : 32);
}

#endif
