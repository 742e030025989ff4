#include "align/cpu/small/grid.h"

#include "runtime/arithmetic.h"

/* Keeps only these diagonals, and drops the rows and columns that none of them reaches. */
static void confine(wm_grid *grid, int64_t lowest, int64_t highest) {
    lowest = wm_max(lowest, grid->diagonals.lowest);
    highest = wm_min(highest, grid->diagonals.highest);
    grid->rows = (int32_t)wm_min(grid->rows, grid->columns - lowest);
    grid->columns = (int32_t)wm_min(grid->columns, grid->rows + highest);
    grid->diagonals = wm_diagonals_within(lowest, highest, grid->rows, grid->columns);
}

/* A path scores at most `total` by one sequence, and at least `least` less for each letter of it in a gap. */
typedef struct gains {
    int64_t total, least;
} gains;

static gains gains_of(const wm_tables *tables, const int16_t *gain, const uint8_t *codes, int64_t length) {
    if (tables->plain) return (gains){length * tables->highest, tables->highest};
    gains result = {0, tables->highest};
    for (int64_t k = 0; k < length; k++) {
        result.total += gain[codes[k]];
        result.least = wm_min(result.least, gain[codes[k]]);
    }
    return result;
}

/* How many steps a budget pays for. */
static int64_t steps(int64_t budget, int64_t cost) {
    if (budget < 0) return 0;
    return cost > 0 ? budget / cost : INT32_MAX;
}

/* A path that strays k diagonals has a gap, with k letters of one sequence in gaps. */
void wm_grid_confine_to_goal(const wm_tables *tables, wm_grid *grid) {
    const int64_t extend = tables->scoring->gap_extend;
    const int64_t needed = grid->goal + tables->scoring->gap_open - extend;
    const gains query = gains_of(tables, tables->query_gain, grid->query, grid->rows);
    const gains target = gains_of(tables, tables->target_gain, grid->target, grid->columns);
    confine(grid,
            -wm_min(steps(query.total - needed, query.least + extend), steps(target.total - needed, extend)),
            wm_min(steps(target.total - needed, target.least + extend), steps(query.total - needed, extend)));
}

/* A path that strays k diagonals beyond those of the corners has two gaps, with k more letters of each
 * sequence in gaps. */
void wm_grid_confine_to_corner(const wm_tables *tables, wm_grid *grid, bool already_open) {
    const int64_t extend = tables->scoring->gap_extend, surcharge = tables->scoring->gap_open - extend;
    const int64_t inserted = wm_max(grid->rows - grid->columns, 0),
                  deleted = wm_max(grid->columns - grid->rows, 0);
    const int64_t needed = grid->goal + (already_open ? 1 : 2) * surcharge + (inserted + deleted) * extend;
    const gains query = gains_of(tables, tables->query_gain, grid->query, grid->rows);
    const gains target = gains_of(tables, tables->target_gain, grid->target, grid->columns);
    const int64_t k =
        wm_min(steps(query.total - inserted * query.least - needed, query.least + 2 * extend),
               steps(target.total - deleted * target.least - needed, target.least + 2 * extend));
    confine(grid, -inserted - k, deleted + k);
}

/* Any cell can be reached by a gap to its diagonal and then along that, and without a band by two gaps. */
int64_t wm_grid_depth(const wm_tables *tables, const wm_grid *grid, wm_align_mode begins, bool banded) {
    const int64_t open = tables->scoring->gap_open, extend = tables->scoring->gap_extend;
    if (banded) return open + wm_max(grid->rows, grid->columns) * wm_max(extend, -tables->lowest);
    return 2 * open + (grid->rows + (wm_columns_are_free(begins) ? 0 : grid->columns)) * extend;
}

int64_t wm_grid_peak(const wm_tables *tables, const wm_grid *grid) {
    return grid->capped ? grid->goal : wm_min(grid->rows, grid->columns) * tables->highest;
}
