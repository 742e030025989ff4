/* The stripes of one block, which run side by side, each a little behind the one above. */
#ifndef WM_ALIGN_CPU_BLOCK_STRIPE_H
#define WM_ALIGN_CPU_BLOCK_STRIPE_H

#include "align/cpu/block_kernel.h"

/* What a stripe tells the one below about its last row. */
typedef struct wm_handoff {
    _Alignas(
        64) _Atomic int64_t done; /* the entries before this are settled; INT64_MAX once it has finished */
    _Atomic int32_t begin, end;   /* the live ones among them; both 0 while there are none */
    int32_t corner, corner_label; /* of column 0 */
} wm_handoff;

/* A block in progress. */
typedef struct wm_cascade {
    wm_context *ctx;
    const wm_block_kernel *kernel;
    const wm_scoring *scoring;
    int32_t floor;
    int threads;

    wm_block *block;
    wm_edge left;           /* as it was given */
    wm_diagonals diagonals; /* all of them if there is no band */
    _Atomic int32_t goal;

    /* The next stripe, once it has something to start on, and otherwise -1. A thread takes it by exchanging
     * it for -1. So no thread holds a stripe before it can run, and one that sleeps holds nobody up. */
    _Atomic int32_t ticket;

    /* One allocation. Stripes finish in order, so a ring of threads + 1 handoffs serves them all. In each
     * column the row holds the entry of the last stripe to have passed. */
    wm_handoff *handoffs;
    wm_edge_cell *row;
    wm_edge_labels *row_labels;
} wm_cascade;

static inline int32_t wm_stripes_of(const wm_block *block) { return (block->rows - 1) / WM_STRIPE + 1; }

static inline int64_t wm_row_bytes(const wm_block *block) {
    return block->columns * (int64_t)(sizeof(wm_edge_cell) + (block->labelled ? sizeof(wm_edge_labels) : 0));
}

/* Given the fields down to `block`, sets the rest and offers stripe 0. The caller frees `handoffs`. */
WM_MUST_CHECK wm_status wm_cascade_start(wm_cascade *cascade);

/* Fills the stripe whose ticket the thread took. The last stripe completes the block's results. */
WM_MUST_CHECK wm_status wm_fill_stripe(wm_cascade *cascade, int32_t stripe, wm_stripe_profile *profile);

#endif
