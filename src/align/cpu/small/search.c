#include "align/cpu/small/search.h"

#include "align/cpu/small/solo.h"

/* The time of a column, in vector operations: so many for each vector, and a fixed part. */
enum { GROUP_PER_VECTOR = 13, PROFILES_PER_VECTOR = 17, GROUP_PER_COLUMN = 80 };
enum { SOLO_PER_VECTOR = 26, SOLO_PER_COLUMN = 150 };

/* Lanes tell rows, columns and diagonals apart by their low 16 bits. */
enum { MOST_DIAGONALS = UINT16_MAX - 2 * WM_STRIP };

/* Grids without goals come in series of falling width, and the end of one should not be padded to the start
 * of the next. */
static bool may_join(const wm_grid *grid, const wm_grid *hull) {
    return grid->rows > 0 && grid->columns > 0 &&
           (grid->goal != WM_NO_GOAL || 2 * grid->columns <= 3 * hull->columns);
}

/* Takes as many of the grids as there are lanes, up to the first that may not join. */
static wm_group gather(const wm_bench *bench, wm_modes modes, wm_grid *const *grids, int64_t count) {
    wm_group group = {.grids = grids, .modes = modes, .hull = *grids[0], .least_rows = grids[0]->rows};
    wm_grid *hull = &group.hull;
    bool shared = true;
    count = wm_min(count, bench->kernel->vector_bytes / 2);
    for (; group.count < count && may_join(grids[group.count], hull); group.count++) {
        const wm_grid *grid = grids[group.count];
        shared &= grid->query == hull->query && grid->rows == hull->rows;
        group.banded |= wm_grid_is_banded(grid);
        group.least_rows = (int32_t)wm_min(group.least_rows, grid->rows);
        hull->rows = (int32_t)wm_max(hull->rows, grid->rows);
        hull->columns = (int32_t)wm_max(hull->columns, grid->columns);
        hull->diagonals.lowest = (int32_t)wm_min(hull->diagonals.lowest, grid->diagonals.lowest);
        hull->diagonals.highest = (int32_t)wm_max(hull->diagonals.highest, grid->diagonals.highest);
    }
    group.lookup = bench->tables->plain ? WM_LOOKUP_COMPARE : WM_LOOKUP_PROFILES;
    if (shared) group.lookup = WM_LOOKUP_SHARED;
    return group;
}

static bool pays(const wm_bench *bench, const wm_group *group) {
    const int lanes = bench->kernel->vector_bytes / 2;
    int64_t solo = 0;
    for (int k = 0; k < group->count; k++) {
        const wm_grid *grid = group->grids[k];
        solo += grid->columns * (int64_t)(wm_grid_height(grid) * SOLO_PER_VECTOR / lanes + SOLO_PER_COLUMN);
    }
    const int64_t per_vector = group->lookup == WM_LOOKUP_PROFILES ? PROFILES_PER_VECTOR : GROUP_PER_VECTOR;
    return group->hull.columns * (wm_grid_height(&group->hull) * per_vector + GROUP_PER_COLUMN) < solo;
}

/* Sets the group's range, and tells whether that is enough. A local score of unknown size takes the risk. */
static bool fits_lanes(const wm_bench *bench, wm_group *group) {
    const wm_tables *tables = bench->tables;
    const int64_t open = tables->scoring->gap_open, extend = tables->scoring->gap_extend;
    int64_t depth = 0, undertow = 0, peak = 0, headroom = tables->highest + 1;
    if (group->modes.ends == WM_LOCAL) {
        for (int k = 0; k < group->count; k++)
            if (group->grids[k]->capped) peak = wm_max(peak, group->grids[k]->goal);
        /* A lift spans a chunk of rows and one of columns. The strip that passes the ceiling must not wrap.
         */
        if (tables->lifts) {
            undertow = 2 * extend * bench->kernel->vector_bytes;
            headroom = undertow + WM_STRIP * headroom;
        }
    } else {
        /* The hull is padded to a whole strip. Cells off the diagonals sink below the floor by their gaps. */
        wm_grid padded = group->hull;
        padded.columns += WM_STRIP;
        depth = wm_grid_depth(tables, &padded, group->modes.begins, group->banded) + open + 1;
        undertow = group->banded ? open + (padded.rows + padded.columns) * extend : 0;
        peak = wm_grid_peak(tables, &padded);
    }
    const int64_t floor = INT16_MIN + (open + extend - tables->lowest + undertow) * tables->scale;
    const int64_t zero = floor + depth, ceiling = (INT16_MAX - zero) / tables->scale - headroom;
    if (peak > ceiling) return false;
    group->range = (wm_range){(int32_t)zero, (int32_t)floor, (int32_t)ceiling};
    return !group->banded || group->hull.diagonals.highest - group->hull.diagonals.lowest < MOST_DIAGONALS;
}

/* The sizes of the parts of a group's memory, in bytes. */
typedef struct parts {
    int64_t row_ends, last_column, caps, queries, all;
} parts;

static parts parts_of(const wm_bench *bench, const wm_group *group) {
    static const int per_row[] = {[WM_LOOKUP_COMPARE] = 1, [WM_LOOKUP_PROFILES] = (WM_CODE_PAD + 1) / 2};
    const int64_t vector = bench->kernel->vector_bytes,
                  column = wm_round_up(group->hull.rows, vector) * vector;
    const int64_t diagonals = group->hull.diagonals.highest - group->hull.diagonals.lowest + 1;
    parts sizes = {.row_ends = 2 * column,
                   .last_column = group->modes.ends == WM_OVERLAP ? column + vector : 0,
                   .caps = group->banded ? (diagonals + 2 * WM_STRIP) * vector : 0,
                   .queries = per_row[group->lookup] * column};
    sizes.all = sizes.row_ends + sizes.last_column + sizes.caps + sizes.queries;
    return sizes;
}

static wm_status search_group(wm_bench *bench, wm_group *group) {
    const parts sizes = parts_of(bench, group);
    wm_status status = wm_bench_scratch(bench, sizes.all);
    if (status != WM_OK) return status;
    group->row_ends = bench->scratch;
    group->last_column = (char *)group->row_ends + sizes.row_ends;
    group->caps = (char *)group->last_column + sizes.last_column;
    group->queries = (char *)group->caps + sizes.caps;
    status = bench->kernel->search_group(bench, group);
    for (int k = 0; k < group->count && status == WM_OK; k++)
        if (group->grids[k]->best.score > group->range.ceiling)
            status = wm_solo_search(bench, group->modes, group->grids[k]);
    return status;
}

wm_status wm_search_grids(wm_bench *bench, wm_modes modes, wm_grid *const *grids, int64_t count) {
    wm_status status = WM_OK;
    for (int64_t done = 0; done < count && status == WM_OK;) {
        wm_group group = gather(bench, modes, grids + done, count - done);
        if (bench->tables->fits_bytes && pays(bench, &group) && fits_lanes(bench, &group) &&
            parts_of(bench, &group).all <= bench->allowance) {
            status = search_group(bench, &group);
            done += group.count;
        } else {
            status = wm_solo_search(bench, modes, grids[done++]);
        }
    }
    return status;
}
