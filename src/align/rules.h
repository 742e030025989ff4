/* What all the pairs of a job share, and the geometry of one pair's matrix. Kernels include this too.
 *
 * Cell (i, j) has taken i letters down the rows and j along the columns, and lies on diagonal j - i. */
#ifndef WM_ALIGN_RULES_H
#define WM_ALIGN_RULES_H

#include <warpmatch/align.h>

#include "runtime/anywhere.h"

typedef struct wm_rules {
    const wm_scoring *scoring;
    wm_align_mode mode;
    wm_detail detail;
    bool both_strands;
    int64_t band; /* 0 or more, or WM_NO_BAND */
} wm_rules;

/* The diagonals that a path may use, both ends included. They apply to the borders as to any other cell. */
typedef struct wm_diagonals {
    int32_t lowest, highest;
} wm_diagonals;

/* A matrix has no diagonals beyond -rows and columns. */
WM_ANYWHERE wm_diagonals wm_diagonals_within(int64_t lowest, int64_t highest, int64_t rows, int64_t columns) {
    const wm_diagonals result = {(int32_t)(lowest < -rows ? -rows : lowest),
                                 (int32_t)(highest > columns ? columns : highest)};
    return result;
}

/* Those between the two corners, and `band` more on each side. */
WM_ANYWHERE wm_diagonals wm_diagonals_of_band(int64_t band, int64_t rows, int64_t columns) {
    const int64_t corner = columns - rows, radius = band < INT32_MAX ? band : INT32_MAX;
    return wm_diagonals_within((corner < 0 ? corner : 0) - radius, (corner > 0 ? corner : 0) + radius, rows,
                               columns);
}

#endif
