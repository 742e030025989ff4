/* Filling a tile: some columns of one stripe of a block. */
#ifndef WM_ALIGN_CPU_BLOCK_KERNEL_H
#define WM_ALIGN_CPU_BLOCK_KERNEL_H

#include "align/block.h"
#include "align/scoring.h"

enum { WM_TILE_COLUMNS = 512 }; /* at most */

/* The scores of a stripe's rows against each letter, in lanes of 1, 2 and 4 bytes. They are made as the
 * letters turn up. */
typedef struct wm_stripe_profile {
    _Alignas(64) uint8_t scores[1 + 2 + 4][WM_LETTERS * WM_STRIPE];
    uint32_t letters[3]; /* bit c is set once code c has its scores; a new stripe clears them */
} wm_stripe_profile;

/* Coordinates count from the tile's corner. */
typedef struct wm_tile {
    const wm_scoring *scoring;
    wm_stripe_profile *profile;
    const uint8_t *row_codes, *column_codes;
    int32_t rows, columns;
    bool transposed, local;
    wm_diagonals diagonals;
    int32_t floor;
    int32_t dead; /* a state with no more is dead anywhere in the tile or on its edges; at least the floor */

    /* The top and left edges, which become the bottom and right ones. The labels may be NULL. */
    int32_t corner, corner_label;
    wm_edge_cell *row, *column;
    wm_edge_labels *row_labels, *column_labels;

    int32_t peak; /* raised to the highest H; INT32_MAX if that is not wanted */
    wm_cell best; /* replaced by any cell that ranks before it */
} wm_tile;

static inline bool wm_on_diagonals(wm_diagonals diagonals, int64_t i, int64_t j) {
    return diagonals.lowest <= j - i && j - i <= diagonals.highest;
}

/* Whether some of the tile or its edges is off the diagonals. */
static inline bool wm_tile_is_cut(const wm_tile *tile) {
    return tile->diagonals.lowest > -tile->rows || tile->diagonals.highest < tile->columns;
}

typedef struct wm_block_kernel {
    /* Entries that are off the diagonals must come in as the floor. What they go out as means nothing. */
    void (*fill_tile)(wm_tile *tile);
} wm_block_kernel;

#endif
