/* Exact scores in any mode: of one matrix, a band of rows at a time with the rows spread over the lanes, or
 * of a group of matrices that share their rows, one in each lane. */
#ifndef WM_ALIGN_CPU_PAIR_KERNEL_H
#define WM_ALIGN_CPU_PAIR_KERNEL_H

#include "align/scoring.h"

/* A band's H and E fit the first cache at any width. Every band but the last has this many rows. */
enum { WM_BAND_ROWS = 2048 };

/* The kernels add up to this many rows or columns of padding. */
enum { WM_MOST_PADDING = 64 };

enum { WM_MOST_IN_GROUP = 32 };

typedef enum wm_width { WM_8_BITS, WM_16_BITS, WM_32_BITS, WM_WIDTHS } wm_width;

/* What a band hands to the one below, for each column: H of its last row, and F of the next. */
typedef struct wm_border {
    int32_t h, f;
} wm_border;

typedef struct wm_pair_matrix {
    const wm_scoring *scoring;
    wm_seq rows, columns;
    bool transposed; /* the rows are the target's */
    bool local;
    bool free_top;  /* an alignment may begin anywhere in the first row, and end anywhere in the last */
    bool free_left; /* likewise in the first and last columns */

    wm_width width;
    int32_t zero;  /* what a lane holds for a score of 0 */
    int32_t limit; /* in local mode: the kernel may assume that no score is higher until it has found one */
    wm_border *border; /* one for each column, if there are several bands */
} wm_pair_matrix;

/* The scores of a band's rows against each letter, made as the letters turn up. */
typedef struct wm_profile {
    wm_seq rows;
    bool transposed;
    wm_width width;
    uint32_t letters; /* bit c is set once code c has its scores */
} wm_profile;

/* A band in progress. Its memory, and the profile there, may serve one band after another. */
typedef struct wm_band {
    const wm_pair_matrix *matrix;
    int64_t first_row;
    int32_t corner; /* H above the band, in the latest column */
    int32_t best;   /* of the cells so far in which an alignment may end; INT32_MIN if none */
    wm_profile profile;
    void *memory;
} wm_band;

/* Enough for a group's H and E, or for a band's with its codes and profile at the greatest width. */
static inline int64_t wm_kernel_bytes(int64_t rows) {
    return (rows / WM_MOST_PADDING + 1) * WM_MOST_PADDING * 2 * WM_MOST_IN_GROUP * (int64_t)sizeof(int16_t);
}

/* H on an edge of the matrix, `length` letters from the origin. */
static inline int64_t wm_edge_score(const wm_scoring *scoring, bool is_free, int64_t length) {
    return is_free || length == 0 ? 0 : -(scoring->gap_open + (length - 1) * scoring->gap_extend);
}

typedef struct wm_pair_kernel {
    /* Fills the band's columns from `begin` to `end`: first from 0, then on from where it stopped. The band
     * above must have come as far. */
    void (*advance[WM_WIDTHS])(wm_band *band, int64_t begin, int64_t end);

    /* Scores `group_size` targets, of which some may be empty and their scores meaningless. The matrix is
     * that of the longest, in 16 bits that are sure to hold them all. */
    int group_size;
    void (*score_group)(const wm_pair_matrix *matrix, const wm_seq *targets, void *memory, int32_t *scores);
} wm_pair_kernel;

#endif
