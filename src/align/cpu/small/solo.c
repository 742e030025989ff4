#include "align/cpu/small/solo.h"

#include <string.h>

#include "align/small.h"

/* A column costs at least as much as this many cells. */
enum { CELLS_PER_COLUMN = 64 };

/* In columns, between polls. */
enum { LONGEST_GLIDE = 256 };

static void put_lane(const wm_solo *solo, void *lane, int64_t value) {
    if (solo->lane_bytes == 2)
        *(int16_t *)lane = (int16_t)value;
    else
        *(int32_t *)lane = (int32_t)value;
}

static int64_t slot_bytes_for(const wm_solo *solo, int64_t height) {
    const int64_t vector_bytes = solo->bench->kernel->vector_bytes;
    return wm_round_up((height + 1) * solo->lane_bytes, vector_bytes) + vector_bytes;
}

void wm_solo_plan(wm_solo *solo, wm_bench *bench, const wm_grid *grid, wm_align_mode begins, int64_t peak) {
    const wm_tables *tables = bench->tables;
    const wm_scoring *scoring = tables->scoring;
    const int64_t vector_bytes = bench->kernel->vector_bytes, ramp = vector_bytes / 2 * scoring->gap_extend;
    const int64_t depth = begins == WM_LOCAL ? 0
                                             : wm_grid_depth(tables, grid, begins, wm_grid_is_banded(grid)) +
                                                   scoring->gap_open + 1;
    const int64_t floor = INT16_MIN + scoring->gap_open + ramp - tables->lowest, zero = floor + depth;
    const int64_t ceiling = INT16_MAX - ramp - tables->highest - zero;
    const bool narrow = peak <= ceiling;
    *solo = (wm_solo){.bench = bench, .grid = *grid, .begins = begins, .lane_bytes = narrow ? 2 : 4};
    solo->slot_bytes = slot_bytes_for(solo, wm_grid_height(grid));
    solo->column = (wm_column){.gap_open = scoring->gap_open,
                               .gap_extend = scoring->gap_extend,
                               .range = {0, (int32_t)-depth, INT32_MAX},
                               .ramp = solo->ramp};
    if (narrow) solo->column.range = (wm_range){(int32_t)zero, (int32_t)floor, (int32_t)ceiling};
    for (int64_t k = 0; k * solo->lane_bytes < vector_bytes; k++)
        put_lane(solo, solo->ramp + k * solo->lane_bytes, k * scoring->gap_extend);
}

/* H of a cell in row 0 or column 0, as a lane holds it. */
static int32_t border(const wm_solo *solo, int64_t i, int64_t j) {
    const wm_scoring *scoring = solo->bench->tables->scoring;
    const wm_range range = solo->column.range;
    if (!wm_solo_has(solo, i, j)) return range.floor;
    if (i + j == 0 || (i ? wm_rows_are_free(solo->begins) : wm_columns_are_free(solo->begins)))
        return range.zero;
    const bool is_open = solo->begin_gap == (i ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION);
    return (int32_t)(range.zero - (is_open ? scoring->gap_extend : scoring->gap_open) -
                     (i + j - 1) * scoring->gap_extend);
}

static int64_t last_row(const wm_solo *solo, int64_t j) {
    return wm_min(j - solo->grid.diagonals.lowest, solo->grid.rows);
}

/* The profile comes last, and so a vector may be read past the end of any slot. */
wm_status wm_solo_begin(wm_solo *solo, int64_t slots, uint8_t begin_gap) {
    solo->begin_gap = begin_gap;
    solo->profile_stride = wm_round_up(solo->grid.rows, WM_LARGEST_GROUP) + WM_LARGEST_GROUP;
    const int64_t profile_bytes = WM_LETTERS * solo->profile_stride * (int64_t)sizeof(int16_t);
    const wm_status status = wm_bench_scratch(solo->bench, (slots + 2) * solo->slot_bytes + profile_bytes);
    if (status != WM_OK) return status;
    solo->e = solo->bench->scratch;
    solo->old_e = solo->e + solo->slot_bytes;
    solo->slots = solo->old_e + solo->slot_bytes;
    solo->profile = (int16_t *)wm_solo_slot(solo, slots);

    const int64_t last = last_row(solo, 0);
    for (int64_t i = 0; i <= last; i++) {
        const int32_t h = border(solo, i, 0);
        put_lane(solo, solo->slots + wm_solo_offset(solo, i - 1), h);
        put_lane(solo, solo->e + wm_solo_offset(solo, i - 1), h - solo->column.gap_open);
    }
    put_lane(solo, solo->e + wm_solo_offset(solo, last), solo->column.range.floor);
    return WM_OK;
}

static void swap_e(wm_solo *solo) {
    char *e = solo->e;
    solo->e = solo->old_e;
    solo->old_e = e;
}

int32_t wm_solo_fill(wm_solo *solo, int64_t j, const char *before, char *slot) {
    const wm_small_kernel *kernel = solo->bench->kernel;
    const int letter = solo->grid.target[j - 1];
    int16_t *scores = solo->profile + letter * solo->profile_stride;
    if (!(solo->profiled_letters >> letter & 1U)) {
        kernel->score_rows(solo->bench->tables, &solo->grid, letter, scores);
        solo->profiled_letters |= 1U << letter;
    }

    const int64_t first = wm_solo_first_row(solo, j), shift = first > 1;
    wm_column *column = &solo->column;
    column->count = last_row(solo, j) - first + 1;
    column->above = border(solo, 0, j);
    column->scores = scores + first - 1;
    column->diagonal = before + wm_solo_offset(solo, shift - 1);
    swap_e(solo);
    column->e = solo->old_e + wm_solo_offset(solo, shift);
    column->h = slot + wm_solo_offset(solo, 0);
    column->next_e = solo->e + wm_solo_offset(solo, 0);
    put_lane(solo, slot + wm_solo_offset(solo, -1), column->above);
    return (solo->lane_bytes == 2 ? kernel->fill_16(column) : kernel->fill_32(column)) - column->range.zero;
}

wm_status wm_solo_glide(wm_solo *solo, int64_t *j, int64_t to, int64_t *slot, int64_t slots) {
    const wm_small_kernel *kernel = solo->bench->kernel;
    const int64_t from = *j;
    if (from <= solo->grid.diagonals.highest) return WM_OK;
    to = wm_min(to, from + LONGEST_GLIDE);
    *j = (solo->lane_bytes == 2 ? kernel->glide_16 : kernel->glide_32)(solo, from, to, *slot, slots);
    *slot = (*slot + *j - from) % slots;
    return wm_bench_poll(solo->bench, (*j - from) * (wm_grid_height(&solo->grid) + CELLS_PER_COLUMN));
}

/* ---- Searching ---- */

/* Lets the cells of column j, from row `from` down, challenge the best. */
static void challenge(const wm_solo *solo, const char *slot, int64_t from, int64_t j, wm_cell *best) {
    for (int64_t i = wm_max(from, j - solo->grid.diagonals.highest); i <= last_row(solo, j); i++) {
        const int32_t score = wm_solo_score(solo, slot, i, j);
        if (score > best->score) *best = (wm_cell){score, (int32_t)i, (int32_t)j};
    }
}

static void note_peak(int32_t *peaks, int64_t j, int32_t score) {
    int32_t *peak = &peaks[(j - 1) / WM_STRIP];
    if ((j - 1) % WM_STRIP == 0 || score > *peak) *peak = score;
}

/* Three slots serve in turn, so that the best column stays until its row is wanted. */
static wm_status search_anywhere(wm_solo *solo, wm_cell *best) {
    const wm_grid *grid = &solo->grid;
    const int64_t enough = wm_min(grid->goal, solo->column.range.ceiling + INT64_C(1));
    int64_t latest = 0, kept = 0, best_column = 0, best_score = 0;
    wm_status status = WM_OK;
    for (int64_t j = 1; j <= grid->columns && best_score < enough && status == WM_OK; j++) {
        const int64_t spare = latest == kept ? (latest + 1) % 3 : 3 - latest - kept;
        const int32_t score = wm_solo_fill(solo, j, wm_solo_slot(solo, latest), wm_solo_slot(solo, spare));
        latest = spare;
        if (grid->peaks) note_peak(grid->peaks, j, score);
        if (score > best_score) best_score = score, best_column = j, kept = latest;
        status = wm_bench_poll(solo->bench, solo->column.count + CELLS_PER_COLUMN);
    }
    challenge(solo, wm_solo_slot(solo, kept), 0, best_column, best);
    return status;
}

static wm_status search_borders(wm_solo *solo, wm_align_mode ends, wm_cell *best) {
    const wm_grid *grid = &solo->grid;
    for (int64_t j = 0; j < grid->columns; j++) {
        const char *slot = wm_solo_slot(solo, j % 2);
        if (wm_columns_are_free(ends)) challenge(solo, slot, grid->rows, j, best);
        if (best->score >= grid->goal) return WM_OK;
        wm_solo_fill(solo, j + 1, slot, wm_solo_slot(solo, (j + 1) % 2));
        const wm_status status = wm_bench_poll(solo->bench, solo->column.count + CELLS_PER_COLUMN);
        if (status != WM_OK) return status;
    }
    challenge(solo, wm_solo_slot(solo, grid->columns % 2), wm_rows_are_free(ends) ? 0 : grid->rows,
              grid->columns, best);
    return WM_OK;
}

static wm_status search(wm_solo *solo, wm_align_mode ends, wm_cell *best) {
    *best = (wm_cell){INT32_MIN, 0, 0};
    const wm_status status = wm_solo_begin(solo, 3, 0);
    if (status != WM_OK) return status;
    return ends == WM_LOCAL ? search_anywhere(solo, best) : search_borders(solo, ends, best);
}

/* A local score shows when it outgrows narrow lanes, which is rare enough to take the risk. */
wm_status wm_solo_search(wm_bench *bench, wm_modes modes, wm_grid *grid) {
    const int64_t peak = wm_grid_peak(bench->tables, grid);
    wm_solo solo;
    wm_solo_plan(&solo, bench, grid, modes.begins, modes.ends == WM_LOCAL && !grid->capped ? 0 : peak);
    const wm_status status = search(&solo, modes.ends, &grid->best);
    if (status != WM_OK || grid->best.score <= solo.column.range.ceiling) return status;
    wm_solo_plan(&solo, bench, grid, modes.begins, peak);
    return search(&solo, modes.ends, &grid->best);
}

/* ---- Searching back ----
 *
 * A cell of a best path scores at least the goal less the forward peak of its column, and more than 0. So the
 * search starts with a few diagonals, and takes more only when a cell on the outermost one is that high. */

enum { WIDENING = 8 };

/* Kept columns lie close together, for the cache. Few alignments need more diagonals. */
enum { MOST_KEPT_DIAGONALS = 159 };

/* Lays column j out for more diagonals. Their cells get the floor. */
static void widen_slot(const wm_solo *solo, char *slot, int64_t j, wm_diagonals wider) {
    const int64_t first = wm_solo_first_row(solo, j), count = last_row(solo, j) - first + 1;
    const int64_t added = first - wm_max(j - wider.highest, 1);
    const int64_t end = wm_min(j - wider.lowest, solo->grid.rows) - first + 1 + added;
    memmove(slot + wm_solo_offset(solo, added), slot + wm_solo_offset(solo, 0),
            (size_t)(count * solo->lane_bytes));
    for (int64_t k = added > 0 ? -1 : 0; k < added; k++)
        put_lane(solo, slot + wm_solo_offset(solo, k), solo->column.range.floor);
    for (int64_t k = added + count; k <= end; k++)
        put_lane(solo, slot + wm_solo_offset(solo, k), solo->column.range.floor);
}

static bool reaches(const wm_solo *solo, const char *slot, int64_t i, int64_t j, int64_t least) {
    return i > 0 && i <= solo->grid.rows && wm_solo_score(solo, slot, i, j) >= wm_max(least, 1);
}

/* The diagonals that column j turns out to need, within `limits`. A gap along a row that has been cut at the
 * column has paid to open on both sides. */
static wm_diagonals needed(const wm_solo *solo, const char *slot, int64_t j, int64_t least,
                           wm_diagonals limits) {
    const int64_t surcharge = solo->column.gap_open - solo->column.gap_extend;
    wm_diagonals d = solo->grid.diagonals;
    if (reaches(solo, slot, j - d.lowest, j, least))
        d.lowest = (int32_t)wm_max(d.lowest - WIDENING, limits.lowest);
    if (reaches(solo, slot, j - d.highest, j, least - surcharge))
        d.highest = (int32_t)wm_min(d.highest + WIDENING, limits.highest);
    return d;
}

static bool are_same(wm_diagonals a, wm_diagonals b) {
    return a.lowest == b.lowest && a.highest == b.highest;
}

/* Takes *slots slots for the columns. Where all are kept, their bands take the room of some more. */
static wm_status begin_back(wm_solo *solo, bool keep, int64_t *slots) {
    const int64_t all = solo->grid.columns + 1;
    const int64_t slot_bytes = wm_min(solo->slot_bytes, slot_bytes_for(solo, MOST_KEPT_DIAGONALS));
    const int64_t with_bands = all + wm_divide_up(all * (int64_t)sizeof *solo->bands, slot_bytes);
    *slots = 2;
    if (!keep || solo->lane_bytes != 2 || with_bands * slot_bytes > solo->bench->allowance / 2)
        return wm_solo_begin(solo, *slots, 0);
    *slots = all;
    solo->slot_bytes = slot_bytes;
    const wm_status status = wm_solo_begin(solo, with_bands, 0);
    if (status == WM_OK) solo->bands = (wm_diagonals *)wm_solo_slot(solo, all);
    return status;
}

static void note_bands(const wm_solo *solo, int64_t from, int64_t to) {
    for (int64_t j = from; j <= to && solo->bands; j++) solo->bands[j] = solo->grid.diagonals;
}

/* It stops short of the goal if the columns that it was to keep outgrow their slots. */
static wm_status search_back(wm_solo *solo, wm_bench *bench, const wm_grid *forward, wm_grid *grid,
                             bool keep) {
    wm_solo_plan(solo, bench, grid, WM_GLOBAL, grid->goal);
    solo->forward = forward;
    wm_diagonals *own = &solo->grid.diagonals;
    *own = (wm_diagonals){(int32_t)wm_max(own->lowest, 1 - WIDENING),
                          (int32_t)wm_min(own->highest, WIDENING - 1)};
    grid->best.score = INT32_MIN;
    int64_t slots = 0, widened_from = 0;
    wm_status status = begin_back(solo, keep, &slots);
    for (int64_t j = 1, latest = 0; status == WM_OK;) {
        const int64_t next = latest + 1 < slots ? latest + 1 : 0;
        char *before = wm_solo_slot(solo, latest), *slot = wm_solo_slot(solo, next);
        const int32_t score = wm_solo_fill(solo, j, before, slot);
        const wm_diagonals wider = needed(solo, slot, j, wm_solo_least(solo, j), grid->diagonals);
        if (!are_same(wider, *own)) {
            if (solo->bands && wider.highest - wider.lowest >= MOST_KEPT_DIAGONALS) break;
            note_bands(solo, widened_from, j - 2);
            widened_from = j - 1;
            swap_e(solo);
            widen_slot(solo, before, j - 1, wider);
            widen_slot(solo, solo->e, j - 1, wider);
            *own = wider;
        } else if (score == grid->goal) {
            note_bands(solo, widened_from, j);
            grid->diagonals = *own;
            challenge(solo, slot, 0, j, &grid->best);
            break;
        } else {
            latest = next;
            status = wm_solo_glide(solo, &j, grid->columns, &latest, slots);
            j++;
        }
        if (status == WM_OK) status = wm_bench_poll(bench, solo->column.count + CELLS_PER_COLUMN);
    }
    return status;
}

wm_status wm_solo_search_back(wm_solo *solo, wm_bench *bench, const wm_grid *forward, wm_grid *grid,
                              bool for_path) {
    const wm_status status = search_back(solo, bench, forward, grid, for_path);
    if (status != WM_OK || grid->best.score == grid->goal) return status;
    return search_back(solo, bench, forward, grid, false);
}
