/* A back end's fill_grid and trace, called directly on rectangles cut from the reference's matrices. */
#include "dtw/series.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"

typedef struct board {
    wm_warp_rules rules;
    reference_series a, b;
    reference_matrix matrix;
    wm_band band;
} board;

static board random_board(trial *t, wm_warp_rules rules, int32_t rows, int32_t columns) {
    const texture kind = random_texture(t);
    rules.radius = random_radius(t, wm_min(rows, columns));
    board it = {.rules = rules, .band = wm_band_of(rules.radius, rows, columns)};
    it.a = (reference_series){random_values(t, rules, kind, rows), rows};
    double *b = random_values(t, rules, kind, columns);
    if (rarely(t, 3)) imitate(t, rules, it.a, b, columns);
    if (!rules.wide && rarely(t, 12)) b[between(t, 0, columns - 1) * rules.channels] = 0x1p127;
    it.a = as_rows(t, rules, it.a);
    it.b = (reference_series){b, columns};
    it.matrix = reference_fill(rules, it.a, it.b);
    keep(t, it.matrix.cells);
    tell(t, ", a matrix of %d x %d", rows, columns);
    return it;
}

/* Where a patch lies on its board. */
typedef struct cutting {
    const board *board;
    int32_t top, left, rows, columns;
} cutting;

static double cell_at(cutting c, int64_t i, int64_t j) {
    return *reference_cell(c.board->matrix, c.top + i, c.left + j);
}

static cutting whole(const board *b) {
    return (cutting){b, 0, 0, (int32_t)b->a.length, (int32_t)b->b.length};
}

/* It ends in the band, and at most `margin` from each side of the board. */
static cutting inner(trial *t, const board *b, int64_t margin) {
    const int64_t last_row = between(t, wm_max(b->a.length - 1 - margin, 0), b->a.length - 1);
    const int64_t least = wm_max(last_row + b->band.lowest, 0);
    const int64_t most = wm_min(last_row + b->band.highest, b->b.length - 1);
    const int64_t last_column = between(t, wm_max(least, most - margin), most);
    cutting c = {.board = b};
    c.top = rarely(t, 4) ? 0 : (int32_t)between(t, 0, wm_min(margin, last_row));
    c.left = rarely(t, 4) ? 0 : (int32_t)between(t, 0, wm_min(margin, last_column));
    c.rows = (int32_t)last_row + 1 - c.top;
    c.columns = (int32_t)last_column + 1 - c.left;
    return c;
}

/* The `count` cells from (i, j) on, downward or across. */
static const void *place_edge(trial *t, cutting c, int64_t i, int64_t j, int64_t count, bool downward) {
    double *cells = scrap(t, count, sizeof *cells);
    for (int64_t k = 0; k < count; k++) cells[k] = downward ? cell_at(c, i + k, j) : cell_at(c, i, j + k);
    return place_cells(t, c.board->rules, cells, count);
}

static wm_patch place_patch(trial *t, cutting c) {
    const board *b = c.board;
    const int64_t channels = b->rules.channels, row_values = reference_row_values(b->rules);
    const int32_t shift = c.left - c.top;
    wm_patch p = {
        .rows = c.rows, .columns = c.columns, .band = {b->band.lowest - shift, b->band.highest - shift}};
    p.a = place_cells(t, b->rules, b->a.values + c.top * row_values, c.rows * row_values);
    p.b = place_cells(t, b->rules, b->b.values + c.left * channels, c.columns * channels);
    if (c.top > 0) p.top = place_edge(t, c, -1, 0, c.columns, false);
    if (c.left > 0) p.left = place_edge(t, c, 0, -1, c.rows, true);
    if (c.top > 0 || c.left > 0) p.corner = place_edge(t, c, -1, -1, 1, false);
    return p;
}

static void tell_cutting(trial *t, cutting c) {
    tell(t, ", a patch of %d x %d at (%d, %d)", c.rows, c.columns, c.top, c.left);
}

/* ---- fill_grid ---- */

typedef struct filling {
    const wm_warp_rules *rules;
    wm_patch patch;
    wm_grid grid;
} filling;

static wm_status run_fill_grid(void *user, wm_worker *worker) {
    const filling *it = user;
    return wm_dtw_backend_of(worker)->fill_grid(worker, it->rules, &it->patch, &it->grid);
}

/* Just past a line of the grid, or well past. */
static int32_t grid_side(trial *t, int64_t most_units) {
    const int64_t beyond = rarely(t, 2) ? between(t, 1, 3) : edgy_length(t, by_size(t, 100, 1024, 1024));
    return (int32_t)(WM_GRID_UNIT * between(t, 1, most_units) + beyond);
}

static void *place_lines(trial *t, wm_warp_rules rules, int64_t cells) {
    return cells ? place(&t->store, t->device, NULL, cells * wm_cell_bytes(&rules)) : NULL;
}

static void check_grid(trial *t) {
    wm_warp_rules rules = random_row_rules(t);
    const bool square = rarely(t, by_size(t, 6, 2, 2)) && rules.channels < 5, tall = rarely(t, 2);
    const int32_t side = grid_side(t, square ? by_size(t, 1, 1, 2) : by_size(t, 2, 4, 9));
    int32_t other = square ? grid_side(t, by_size(t, 1, 2, 2)) : edgy_length(t, by_size(t, 70, 600, 600));
    if (square && rarely(t, 2)) other = side;
    const board b = random_board(t, rules, tall ? side : other, tall ? other : side);
    const cutting c = rarely(t, 2) ? whole(&b) : inner(t, &b, any_magnitude(t, by_size(t, 40, 400, 400)));
    tell_cutting(t, c);

    filling it = {
        &b.rules, place_patch(t, c), {.spacing = WM_GRID_UNIT * (side > 2048 && rarely(t, 3) ? 2 : 1)}};
    const int64_t spacing = it.grid.spacing;
    const int64_t across = (c.rows - 1) / spacing * c.columns, down = (c.columns - 1) / spacing * c.rows;
    it.grid.across = place_lines(t, rules, across);
    it.grid.down = place_lines(t, rules, down);
    tell(t, ", spacing %" PRId64, spacing);

    on_worker(t, run_fill_grid, &it);
    const double *cells = across ? fetch_cells(t, rules, it.grid.across, across) : NULL;
    for (int64_t k = 0; k < across; k++)
        check_same(t, "across", k, cells[k], cell_at(c, (k / c.columns + 1) * spacing - 1, k % c.columns));
    cells = down ? fetch_cells(t, rules, it.grid.down, down) : NULL;
    for (int64_t k = 0; k < down; k++)
        check_same(t, "down", k, cells[k], cell_at(c, k % c.rows, (k / c.rows + 1) * spacing - 1));
}

void fill_grid_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_grid); }

/* ---- trace ---- */

typedef struct tracing {
    const wm_warp_rules *rules;
    wm_patch *patches;
    wm_trail *trails;
    int64_t count, traceable;
} tracing;

static wm_status ask_traceable(void *user, wm_worker *worker) {
    tracing *it = user;
    it->traceable = wm_dtw_backend_of(worker)->traceable(worker, it->rules);
    return WM_OK;
}

static wm_status run_trace(void *user, wm_worker *worker) {
    const tracing *it = user;
    return wm_dtw_backend_of(worker)->trace(worker, it->rules, it->patches, it->count, it->trails);
}

static void check_trail(trial *t, cutting c, wm_trail trail) {
    const double sum = cell_at(c, c.rows - 1, c.columns - 1);
    int32_t count = 0;
    bool same = trail.sum == sum;
    for (int64_t i = c.rows - 1, j = c.columns - 1; same && isfinite(sum) && i >= 0 && j >= 0; count++) {
        const wm_move move = reference_move(c.board->matrix, c.top + i, c.left + j);
        same = count < trail.count && trail.moves[count] == move;
        i -= move != WM_BACK_IN_B;
        j -= move != WM_BACK_IN_A;
    }
    if (same && count == trail.count) return;
    tell_cutting(t, c);
    TRIAL_FAIL(t, "a trail of %d moves with sum %.17g, for %.17g, goes wrong by move %d", trail.count,
               trail.sum, sum, count);
}

static board traceable_board(trial *t, wm_warp_rules rules, int64_t cells, int64_t traceable) {
    int32_t rows = edgy_length(t, rarely(t, 6) ? wm_min(cells / 8, 2100) : (int64_t)sqrt((double)cells));
    int32_t columns = edgy_length(t, wm_min(cells / rows, 2100));
    if (rarely(t, 3) && (int64_t)rows * rows <= cells) columns = rows;
    if ((int64_t)rows * columns > traceable) {
        rows = (int32_t)wm_min(rows, WM_GRID_UNIT);
        columns = (int32_t)wm_min(columns, WM_GRID_UNIT);
    }
    return random_board(t, rules, rows, columns);
}

static void check_trace(trial *t) {
    const wm_warp_rules rules = random_row_rules(t);
    tracing it = {.rules = &rules};
    on_worker(t, ask_traceable, &it);
    const int64_t cells = wm_min(cell_allowance(t, rules), 4000000), board_count = any_magnitude(t, 6);
    board *boards = scrap(t, board_count, sizeof *boards);
    for (int64_t k = 0; k < board_count; k++)
        boards[k] = traceable_board(t, rules, cells / board_count, it.traceable);

    /* Only the first few have samples and edges of their own. */
    const int64_t distinct = board_count + any_magnitude(t, by_size(t, 3, 12, 24)) - 1;
    it.count = distinct * (rarely(t, 4) ? any_magnitude(t, by_size(t, 1, 4, 100)) : 1);
    cutting *cuttings = scrap(t, distinct, sizeof *cuttings);
    it.patches = scrap(t, it.count, sizeof *it.patches);
    it.trails = scrap(t, it.count, sizeof *it.trails);
    for (int64_t k = 0; k < it.count; k++) {
        const board *b = &boards[k % board_count];
        if (k < distinct) cuttings[k] = k < board_count ? whole(b) : inner(t, b, any_magnitude(t, 1000));
        it.patches[k] = k < distinct ? place_patch(t, cuttings[k]) : it.patches[k % distinct];
        it.trails[k] = (wm_trail){scrap(t, it.patches[k].rows + it.patches[k].columns, 1), NAN, -1};
    }
    tell(t, ", %" PRId64 " patches", it.count);

    on_worker(t, run_trace, &it);
    for (int64_t k = 0; k < it.count; k++) check_trail(t, cuttings[k % distinct], it.trails[k]);
}

void trace_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_trace); }
