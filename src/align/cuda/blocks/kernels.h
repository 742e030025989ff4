/* What the host hands to the kernels for blocks. fill.cu has the picture. */
#ifndef WM_ALIGN_CUDA_BLOCKS_KERNELS_H
#define WM_ALIGN_CUDA_BLOCKS_KERNELS_H

#include "align/block.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A warp crosses a strip of rows. Tall strips do the most cells a second, and low ones get through a narrow
 * corridor sooner. */
enum { WM_TALL_STRIP = WM_STRIPE, WM_LOW_STRIP = WM_STRIPE / 2 };

enum {
    WM_MOST_STRIPS = 0xffff, /* of a block: each has a tag of its own */
    WM_BLOCK_TABLE_SIDE = 32,
    WM_PAST_BOTTOM = 31 /* the code of the rows that fill up a strip, where no score can rise */
};

/* The words of a column in a block's relay. */
WM_ANYWHERE int wm_relay_words(bool labelled) { return labelled ? 3 : 1; }

typedef struct wm_strip_report {
    unsigned long long window; /* of its bottom edge: see relay.cuh */
    int32_t peak;
    wm_cell best;
} wm_strip_report;

typedef struct wm_block_report {
    uint32_t seen; /* the highest score so far, less INT32_MIN */
    int32_t right_end,
        right_from_end; /* the live entries of the right edge: their end, and rows less begin */
    int32_t bottom_begin, bottom_end;
    int64_t gathered_at; /* in `gathered`: the bottom's cells, its labels, and then those of the right */
} wm_block_report;

typedef struct wm_staged_block {
    /* On the card. The arrays of `top` and `left` start at their windows. `bottom` has none, and `right` has
     * them if it is wanted. */
    wm_block block;
    unsigned long long *relay;
    int32_t first_strip, strips; /* in `strip_reports` */
    bool wants_bottom;
} wm_staged_block;

typedef struct wm_strip_ticket {
    int32_t block, number;
} wm_strip_ticket;

typedef struct wm_block_tally {
    unsigned long long gathered;
    uint32_t tickets;
} wm_block_tally;

typedef struct wm_block_work {
    const int16_t *tables; /* by column code and then row code: first plain, then transposed */
    const wm_staged_block *blocks;
    const wm_strip_ticket *tickets; /* each strip comes after the one above it */
    int32_t block_count, strip_count;
    int32_t strip_rows, multiprocessors;
    bool labelled; /* all the blocks, which then have low strips, or none */
    uint32_t alphabet;
    int32_t gap_open, gap_extend, floor;

    /* These start as zeros, as do the relays. */
    wm_block_tally *tally;
    wm_block_report *block_reports;
    wm_strip_report *strip_reports;

    wm_edge_cell *gathered;
} wm_block_work;

/* Each gives a cudaError_t. */
int wm_launch_fill(const wm_block_work *work, wm_stream stream);
int wm_launch_gather(const wm_block_work *work, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
