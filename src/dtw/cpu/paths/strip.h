/* A *strip* is as many rows of a patch as four vectors hold. It is filled by anti-diagonals, whose cells do
 * not depend on each other; cell (i, j) lies on anti-diagonal i + j. A *leg* is a short run of
 * anti-diagonals, and all that it passes to the next is its last two, the *front*.
 *
 *          leg    leg    leg
 *        ____________________       the row above
 *       /      /      /      /
 *      /______/______/______/       the row below
 *
 * A strip may fill a leg once the strip above has got as far. */
#ifndef WM_DTW_CPU_PATHS_STRIP_H
#define WM_DTW_CPU_PATHS_STRIP_H

#include "dtw/backend.h"
#include "runtime/arithmetic.h"

enum { WM_LEG = 128, WM_LEAST_STRIP_HEIGHT = 8, WM_MOST_FRONT_BYTES = 640 };

/* It does not hold its end. */
typedef struct wm_range {
    int64_t begin, end;
} wm_range;

/* The columns of row i that are in the band. If there are none, both numbers are 0. */
static inline wm_range wm_columns_in_band(const wm_patch *patch, int64_t i) {
    return (wm_range){wm_max(i + patch->band.lowest, 0),
                      wm_clamp(i + patch->band.highest + 1, 0, patch->columns)};
}

/* The anti-diagonals on which the rows from `first` to `last` meet the band: always some. */
static inline wm_range wm_course_of(const wm_patch *patch, int64_t first, int64_t last) {
    return (wm_range){first + wm_columns_in_band(patch, first).begin,
                      last + wm_max(wm_columns_in_band(patch, last).end, 1)};
}

typedef struct wm_strip {
    const wm_warp_rules *rules;
    const wm_patch *patch;
    int32_t first, last; /* rows */
    wm_range course;

    /* The cells in the band of the row before `first`, and of `last`. They may share one row of memory. A
     * NULL `above` is infinite. `below` is NULL if it is not wanted, as in the last strip. */
    const void *above;
    void *below;
} wm_strip;

/* Its `above` is the top edge if it is the first strip. */
static inline wm_strip wm_strip_at(const wm_warp_rules *rules, const wm_patch *patch, int32_t first,
                                   int32_t height) {
    const int32_t last = (int32_t)wm_min(first + height, patch->rows) - 1;
    wm_strip strip = {rules, patch, first, last, wm_course_of(patch, first, last), NULL, NULL};
    if (first == 0 && patch->top)
        strip.above = (const char *)patch->top + wm_columns_in_band(patch, -1).begin * wm_cell_bytes(rules);
    return strip;
}

/* A place on the way back, and where the next move goes. */
typedef struct wm_cursor {
    int32_t i, j;
    uint8_t *move;
} wm_cursor;

/* A *bench* is a thread's scratch memory. Benches and fronts are aligned as vectors. */
typedef struct wm_strip_kernel {
    int32_t height, front_bytes, bench_bytes;
    double seconds_per_cell; /* roughly, for each channel */

    /* Fills the next 1 to WM_LEG anti-diagonals of the course, and gives the newest cell of the last row. The
     * first leg makes the front. `keep` leaves all the cells on the bench, for the two operations below. */
    double (*fill)(const wm_strip *strip, wm_range leg, bool keep, void *front, void *bench);

    /* Copies the leg's cells of column j to their rows in `column`. */
    void (*copy_column)(const wm_strip *strip, wm_range leg, const void *bench, int64_t j, void *column);

    /* Goes back from a finite cell of the leg, up to and with the move that leaves the leg or the patch. */
    void (*walk)(const wm_strip *strip, wm_range leg, const void *bench, wm_cursor *cursor);
} wm_strip_kernel;

/* The kernel for the context's instruction set. */
WM_MUST_CHECK wm_status wm_strip_kernel_choose(wm_context *ctx, const wm_warp_rules *rules,
                                               const wm_strip_kernel **kernel);

#endif
