/* The matrix of one pair, and bounds on what is in it. The query gives the rows and the target the columns:
 *
 *     E[i][j] = max(H[i][j-1] - open, E[i][j-1] - extend)    ends in D
 *     F[i][j] = max(H[i-1][j] - open, F[i-1][j] - extend)    ends in I
 *     H[i][j] = max(H[i-1][j-1] + s(i, j), E[i][j], F[i][j], and 0 where a path may begin) */
#ifndef WM_ALIGN_CPU_SMALL_GRID_H
#define WM_ALIGN_CPU_SMALL_GRID_H

#include "align/block.h"
#include "align/cpu/small/bench.h"

enum { WM_NO_GOAL = INT32_MAX };

/* A strip is this many columns: strip 0 begins with column 1. */
enum { WM_STRIP = 4 };

typedef struct wm_grid {
    const uint8_t *query, *target; /* codes, followed by WM_SLACK bytes */
    int32_t rows, columns;
    wm_diagonals diagonals; /* they include diagonal 0, and reach every row and column */
    int32_t goal;           /* the best score, if that is known */
    bool capped;            /* the goal is known, and no cell at all is higher */
    wm_cell best;           /* of the cells where a path may end: the first by column, then by row */
    int32_t *peaks; /* NULL, or for each strip a bound on its H, which a search for a local end sets */
} wm_grid;

/* Where paths may begin and end. Either both are WM_LOCAL or neither. */
typedef struct wm_modes {
    wm_align_mode begins, ends;
} wm_modes;

static inline bool wm_rows_are_free(wm_align_mode mode) { return mode == WM_LOCAL || mode == WM_OVERLAP; }
static inline bool wm_columns_are_free(wm_align_mode mode) { return mode != WM_GLOBAL; }

static inline bool wm_grid_is_banded(const wm_grid *grid) {
    return grid->diagonals.lowest > -grid->rows || grid->diagonals.highest < grid->columns;
}

/* The most cells that a column has below row 0. */
static inline int32_t wm_grid_height(const wm_grid *grid) {
    const int32_t width = grid->diagonals.highest - grid->diagonals.lowest + 1;
    return width < grid->rows ? width : grid->rows;
}

/* Confines a grid to the paths from its first corner that can attain the goal, wherever they end. */
void wm_grid_confine_to_goal(const wm_tables *tables, wm_grid *grid);

/* Likewise for paths from corner to corner, of which one gap may be `already_open`. */
void wm_grid_confine_to_corner(const wm_tables *tables, wm_grid *grid, bool already_open);

/* No H is further below 0 than the depth, unless it is off the diagonals, and none is higher than the peak.
 */
int64_t wm_grid_depth(const wm_tables *tables, const wm_grid *grid, wm_align_mode begins, bool banded);
int64_t wm_grid_peak(const wm_tables *tables, const wm_grid *grid);

#endif
