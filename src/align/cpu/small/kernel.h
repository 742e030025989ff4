/* The loops that are compiled for each instruction set. A *group* of grids is filled side by side, one in
 * each lane. A grid that suits no group is filled *solo*, with its rows spread over the lanes. */
#ifndef WM_ALIGN_CPU_SMALL_KERNEL_H
#define WM_ALIGN_CPU_SMALL_KERNEL_H

#include "align/cpu/small/grid.h"

enum { WM_LARGEST_GROUP = 32 };

/* What lanes hold. Their sums wrap around, so there is room below the floor and above the ceiling for all
 * that one step can do. */
typedef struct wm_range {
    int32_t zero;    /* for a score of 0 */
    int32_t floor;   /* for a cell off the diagonals; with local paths it is `zero` */
    int32_t ceiling; /* a score: once a lane has passed it, the lane may wrap */
} wm_range;

/* Where a group gets its substitution scores from. */
typedef enum wm_lookup {
    WM_LOOKUP_SHARED,  /* all have one query */
    WM_LOOKUP_COMPARE, /* the scoring is plain */
    WM_LOOKUP_PROFILES
} wm_lookup;

/* Grids with no empty side, in lanes of 16 bits. All of them want peaks, or none. */
typedef struct wm_group {
    wm_grid *const *grids;
    int count;
    wm_modes modes;
    wm_grid hull; /* has all their rows, columns and diagonals, and the first one's query */
    int32_t least_rows;
    bool banded; /* one of them is */
    wm_lookup lookup;
    wm_range range;

    /* Its memory, for a number of rows that is rounded up to a multiple of a vector's bytes. */
    void *row_ends;    /* two vectors for each row */
    void *last_column; /* one for each row and for row 0, if paths may end there */
    void *caps;        /* if banded, one for each diagonal and for WM_STRIP more on each side */
    void *queries;     /* for each row: one to compare, or half of one for each code up to WM_CODE_PAD */
} wm_group;

/* One column of a solo grid, in lanes of 16 or 32 bits. Each array starts at the first of its `count` rows.
 * Whole vectors are read and written, up to the one that has entry `count`. That entry of `next_e` is dead.
 */
typedef struct wm_column {
    int32_t gap_open, gap_extend;
    wm_range range;
    const void *ramp; /* a vector that has k * extend in lane k */
    int64_t count;
    int32_t above;         /* H of the cell above the first, as a lane holds it */
    const int16_t *scores; /* s(i, j) */
    const void *diagonal;  /* H[i-1][j-1] */
    const void *e;
    void *h, *next_e;
} wm_column;

struct wm_solo;

typedef struct wm_small_kernel {
    int vector_bytes;

    /* Whether a stretch of codes has one outside the alphabet. */
    bool (*is_strange)(const wm_tables *tables, const uint8_t *codes, int64_t length);

    /* Sets each grid's best cell and peaks. For local paths with unscaled scores it sets only the best score.
     * A score above the ceiling means nothing. */
    wm_status (*search_group)(wm_bench *bench, const wm_group *group);

    /* The score of each row against a letter of the target. Whole vectors are written. */
    void (*score_rows)(const wm_tables *tables, const wm_grid *grid, int letter, int16_t *scores);

    /* Each gives the column's highest H, as a lane holds it. */
    int32_t (*fill_16)(const wm_column *column);
    int32_t (*fill_32)(const wm_column *column);

    /* For wm_solo_glide. */
    int64_t (*glide_16)(struct wm_solo *solo, int64_t j, int64_t to, int64_t slot, int64_t slots);
    int64_t (*glide_32)(struct wm_solo *solo, int64_t j, int64_t to, int64_t slot, int64_t slots);
} wm_small_kernel;

#endif
