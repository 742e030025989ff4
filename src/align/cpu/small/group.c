/* One grid in each 16-bit lane, after Rognes, BMC Bioinformatics 12:221 (2011). As in a sweep, a strip of
 * columns is filled from top to bottom in registers, only its last column goes to memory, and raising the
 * gaps of every other column to 0 keeps a local H from going below it.
 *
 * Grids are padded to the size of the hull. No cell of a grid depends on its padding. A local H there is no
 * higher than some H of the grid that comes earlier, so it is never the best.
 *
 * To find a local end, scores are scaled by WM_STRIP, and their low bits favour a strip's earlier columns.
 * One maximum for each row then settles both the score and the column. Each cell there is also *lifted* by
 * gap_extend for every row and column before it in its chunks of them, so that a gap extends by staying as it
 * is.
 *
 * With bands, a strip takes only the rows that meet the hull's diagonals. Each diagonal has a *cap* on H,
 * which is the floor in the lanes that may not use it. */
#include "align/cpu/small/group.h"

#include "align/cpu/small/group_scores.h"

/* What a row hands to the next strip. */
typedef struct row_end {
    vi16 h, e;
} row_end;

typedef enum kind { LOCAL_SCORES, LOCAL_ENDS, BORDER_ENDS, KINDS } kind;

typedef struct filling {
    score_source source;
    vi16 zero, floor, open, extend;
    vi16 rows, columns; /* of each grid, modulo 2^16 */
    vi16 best, best_row, best_column;

    /* Between two rows of a strip: H[i-1][j-1] and F[i][j]. */
    vi16 diagonal[WM_STRIP], f[WM_STRIP];

    /* For BORDER_ENDS. `unfinished` is the highest value in the lanes whose last column is yet to come. */
    vi16 last_row[WM_STRIP], corner, unfinished;
    int32_t first_noted_row;
    bool notes_last_column;

    vi16 zeros[2 * CHUNK]; /* for LOCAL_ENDS: 0, lifted by so many steps */

    const wm_tables *tables;
    const wm_group *group;
    const vi16 *caps; /* by diagonal, from the lowest less WM_STRIP */
    int32_t column;   /* the one before the strip */
} filling;

WM_INLINE vi16 spread(int64_t x) { return vi16_splat((int16_t)x); }

WM_INLINE const vi16 *cap_of(const filling *w, int64_t diagonal) {
    return &w->caps[diagonal - w->group->hull.diagonals.lowest + WM_STRIP];
}

WM_INLINE vi16 lift(const filling *w, int64_t steps) { return (vi16)((vu16)w->extend * (uint16_t)steps); }

/* What a row's end is lifted by, as the strip receives it. */
WM_INLINE vi16 lift_of_end(const filling *w, int64_t i) {
    return lift(w, (i - 1) % CHUNK + w->column % CHUNK - 1);
}

/* ---- The rows of a strip ---- */

/* Keeps the cells of row i that lie in a grid's last row or last column. */
WM_INLINE void note_borders(filling *w, int64_t i, const vi16 *cells) {
    const vi16_mask is_last_row = vi16_equal(w->rows, spread(i));
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
        w->last_row[j] = vi16_select(is_last_row, cells[j], w->last_row[j]);
    }
    if (!w->notes_last_column) return;
    vi16 *kept = (vi16 *)w->group->last_column + i;
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
        *kept = vi16_select(vi16_equal(w->columns, spread(w->column + j + 1)), cells[j], *kept);
    }
}

/* Fills `count` rows from row `first`. Each has the scores that its entry of `choices` names. */
WM_INLINE void fill_rows(filling *w, int64_t first, int64_t count, const uint8_t *choices, kind wanted,
                         bool banded) {
    const vi16 zero = w->zero, open = w->open, extend = w->extend;
    vi16 best = w->best, diagonal[WM_STRIP], f[WM_STRIP];
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) diagonal[j] = w->diagonal[j], f[j] = w->f[j];
    const vi16 *caps = banded ? cap_of(w, w->column + 1 - first) : NULL;
    row_end *const rows = (row_end *)w->group->row_ends + first - 1;

    for (int64_t k = 0; k < count; k++) {
        const strip_row *scores = &w->source.scores[choices[k]];
        vi16 h = rows[k].h, e = rows[k].e, cells[WM_STRIP];
        WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
            const vi16 d = vi16_add(diagonal[j], vi16_load_i8(scores->column[j]));
            diagonal[j] = h;
            h = vi16_max(vi16_max(d, f[j]), e);
            if (banded) h = vi16_min(h, caps[j - k]);
            cells[j] = h;
            if (wanted == LOCAL_SCORES) best = vi16_max(best, h);
            vi16 opened = vi16_sub(h, open);
            if (wanted == LOCAL_SCORES && j % 2 == 0) opened = vi16_max(opened, zero);
            e = vi16_max(vi16_sub(e, extend), opened);
            f[j] = vi16_max(vi16_sub(f[j], extend), opened);
        }
        rows[k] = (row_end){h, e};
        if (wanted == BORDER_ENDS && first + k >= w->first_noted_row) note_borders(w, first + k, cells);
    }
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) w->diagonal[j] = diagonal[j], w->f[j] = f[j];
    w->best = best;
}

/* The same for LOCAL_ENDS, within one chunk of rows. Of what it leaves, only the rows' ends stay lifted. */
WM_INLINE void fill_lifted_rows(filling *w, int64_t first, int64_t count, const uint8_t *choices,
                                bool banded) {
    const vi16 one = vi16_splat(1), extend = w->extend, surcharge = vi16_sub(w->open, extend);
    const vi16 tag_step = vi16_add(extend, one), drop = lift(w, CHUNK);
    const bool ends_chunk = (w->column + WM_STRIP) % CHUNK == 0;
    const int64_t steps = (first - 1) % CHUNK + w->column % CHUNK;
    const vi16 *zeros = w->zeros + steps, *caps = banded ? cap_of(w, w->column + 1 - first) : NULL;
    row_end *const rows = (row_end *)w->group->row_ends + first - 1;
    vi16 best = vi16_add(w->best, lift(w, steps + WM_STRIP - 2)), best_row = w->best_row,
         number = spread(first);
    vi16 diagonal[WM_STRIP], f[WM_STRIP];
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
        diagonal[j] = vi16_add(w->diagonal[j], lift(w, steps + j - 2));
        f[j] = vi16_add(w->f[j], lift(w, steps + j));
    }

    for (int64_t k = 0; k < count; k++) {
        const strip_row *scores = &w->source.scores[choices[k]];
        vi16 h = rows[k].h, e = rows[k].e, tagged = h;
        WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
            const vi16 d = vi16_add(diagonal[j], vi16_load_i8(scores->column[j]));
            diagonal[j] = h;
            const vi16 from_above = vi16_max(d, f[j]);
            h = vi16_max(from_above, e);
            if (banded) h = vi16_min(h, caps[j - k]);
            tagged = j == 0 ? h : vi16_max(vi16_add(tagged, tag_step), h);
            /* Without a band, an I after a D could as well come before it. So no gap need wait for E. */
            vi16 opened = vi16_sub(banded ? h : from_above, surcharge);
            if (j % 2 == 0) opened = vi16_max(opened, zeros[k + j + 1]);
            e = vi16_max(e, opened);
            f[j] = vi16_max(f[j], opened);
        }
        rows[k] = ends_chunk ? (row_end){vi16_sub(h, drop), vi16_sub(e, drop)} : (row_end){h, e};
        const vi16 before = vi16_add(best, extend);
        best = vi16_max(tagged, before);
        best_row = vi16_select(vi16_equal(best, before), best_row, number);
        number = vi16_add(number, one);
    }
    WM_UNROLL for (int j = 0; j < WM_STRIP; j++) {
        w->diagonal[j] = vi16_sub(diagonal[j], lift(w, steps + count + j - 2));
        w->f[j] = vi16_sub(f[j], lift(w, steps + count + j));
    }
    w->best = vi16_sub(best, lift(w, steps + count + WM_STRIP - 2));
    w->best_row = best_row;
}

typedef void (*row_filler)(filling *w, int64_t first, int64_t count, const uint8_t *choices);

#define ROW_FILLER(name, wanted, banded)                                                                     \
    static void name(filling *w, int64_t first, int64_t count, const uint8_t *choices) {                     \
        if ((wanted) == LOCAL_ENDS)                                                                          \
            fill_lifted_rows(w, first, count, choices, banded);                                              \
        else                                                                                                 \
            fill_rows(w, first, count, choices, wanted, banded);                                             \
    }

ROW_FILLER(fill_scores, LOCAL_SCORES, false)
ROW_FILLER(fill_banded_scores, LOCAL_SCORES, true)
ROW_FILLER(fill_ends, LOCAL_ENDS, false)
ROW_FILLER(fill_banded_ends, LOCAL_ENDS, true)
ROW_FILLER(fill_borders, BORDER_ENDS, false)
ROW_FILLER(fill_banded_borders, BORDER_ENDS, true)

/* ---- Strips ---- */

/* H of a cell in row 0 or column 0. */
static vi16 border(const filling *w, int64_t i, int64_t j) {
    const wm_group *group = w->group;
    const wm_scoring *scoring = w->tables->scoring;
    if (j - i < group->hull.diagonals.lowest || j - i > group->hull.diagonals.highest) return w->floor;
    const bool is_free = i ? wm_rows_are_free(group->modes.begins) : wm_columns_are_free(group->modes.begins);
    const int64_t cost = is_free || i + j == 0 ? 0 : scoring->gap_open + (i + j - 1) * scoring->gap_extend;
    const vi16 h = vi16_sub(w->zero, spread(cost));
    return group->banded ? vi16_min(h, *cap_of(w, j - i)) : h;
}

/* Sets what lies above row `first`. */
static void begin_strip(filling *w, int64_t first) {
    const row_end *row_ends = w->group->row_ends;
    vi16 above = first > 1 ? row_ends[first - 2].h : border(w, 0, w->column);
    if (first > 1 && w->tables->lifts) above = vi16_sub(above, lift_of_end(w, first - 1));
    for (int j = 0; j < WM_STRIP; j++) {
        w->diagonal[j] = above;
        above = border(w, 0, w->column + j + 1);
        w->f[j] = vi16_max(vi16_sub(above, w->open), w->floor);
    }
}

static void fill_strip(filling *w, row_filler fill) {
    const wm_group *group = w->group;
    const int64_t first = wm_max(w->column + 1 - group->hull.diagonals.highest, 1);
    const int64_t end = wm_min(w->column + WM_STRIP - group->hull.diagonals.lowest, group->hull.rows);
    const strip_row *codes = &w->source.targets[w->column % CHUNK / WM_STRIP];
    begin_strip(w, first);
    if (group->lookup == WM_LOOKUP_SHARED) look_up_letters(w->tables, codes, &w->source);

    int32_t picks[WM_STRIP * LANES];
    for (int j = 0; j < WM_STRIP && group->lookup == WM_LOOKUP_PROFILES; j++)
        for (int lane = 0; lane < LANES; lane++)
            picks[j * LANES + lane] = (lane * PROFILE_LINES + codes->column[j][lane]) * CHUNK;
    const vu8 *queries = group->queries;
    for (int64_t done = first - 1, count = 0; done < end; done += count) {
        const int64_t skipped = done % CHUNK;
        count = wm_min(end - done, CHUNK - skipped);
        if (group->lookup == WM_LOOKUP_PROFILES)
            pick_from_profiles(queries + done / CHUNK * LANES * PROFILE_LINES, picks, w->source.scores);
        if (group->lookup == WM_LOOKUP_COMPARE)
            compare_keys(w->tables, codes, queries + done, count, w->source.scores + skipped);
        fill(w, done + 1, count,
             group->lookup == WM_LOOKUP_SHARED ? group->hull.query + done : w->source.counting + skipped);
    }
}

static void note_peaks(const filling *w) {
    const vu16 peaks = (vu16)vi16_sub(w->best, w->zero) / WM_STRIP;
    wm_grid *const *grids = w->group->grids;
    const int32_t column = w->column, count = w->group->count;
    for (int lane = 0; lane < count; lane++)
        if (column < grids[lane]->columns) grids[lane]->peaks[column / WM_STRIP] = peaks[lane];
}

/* Between strips, the low bits of the best are all set, so that only a higher score replaces it. */
static void search_local_ends(filling *w, row_filler fill) {
    const vi16 before = w->best, row_before = w->best_row, tags = vi16_splat(WM_STRIP - 1);
    w->best = w->zero;
    fill_strip(w, fill);
    if (w->group->hull.peaks) note_peaks(w);
    const vi16 column = vi16_sub(spread(w->column + WM_STRIP), w->best & tags);
    w->best = vi16_max(w->best | tags, before);
    const vi16_mask is_old = vi16_equal(w->best, before);
    w->best_row = vi16_select(is_old, row_before, w->best_row);
    w->best_column = vi16_select(is_old, w->best_column, column);
}

/* Where `cells` are higher than the best, they replace it, and `place` replaces *best_place. */
WM_INLINE void challenge(filling *w, vi16 cells, vi16 place, vi16 *best_place) {
    const vi16 best = vi16_max(w->best, cells);
    *best_place = vi16_select(vi16_equal(best, w->best), *best_place, place);
    w->best = best;
}

/* The best is that of the last row short of the corner. */
static void search_borders(filling *w, row_filler fill) {
    const wm_group *group = w->group;
    w->notes_last_column = false;
    for (int lane = 0; lane < group->count && wm_rows_are_free(group->modes.ends); lane++)
        w->notes_last_column |= (group->grids[lane]->columns - 1) / WM_STRIP == w->column / WM_STRIP;
    w->first_noted_row = w->notes_last_column ? 0 : group->least_rows;
    for (int j = 0; j < WM_STRIP; j++) w->last_row[j] = w->floor;
    fill_strip(w, fill);

    vi16 *top = group->last_column;
    for (int j = 0; j < WM_STRIP; j++) {
        const vi16 column = spread(w->column + j + 1);
        const vi16_mask is_corner = vi16_equal(w->columns, column);
        w->corner = vi16_select(is_corner, w->last_row[j], w->corner);
        w->unfinished = vi16_select(is_corner, w->floor, w->unfinished);
        if (w->notes_last_column) *top = vi16_select(is_corner, border(w, 0, w->column + j + 1), *top);
        if (wm_columns_are_free(group->modes.ends))
            challenge(w, vi16_min(w->last_row[j], w->unfinished), column, &w->best_column);
    }
}

static void search_last_column(filling *w) {
    const vi16 before = w->best, *cells = w->group->last_column;
    vi16 unfinished = vi16_splat(INT16_MAX);
    w->best_row = w->rows;
    for (int64_t i = 0; i < w->group->hull.rows && wm_rows_are_free(w->group->modes.ends); i++) {
        unfinished = vi16_select(vi16_equal(w->rows, spread(i)), w->floor, unfinished);
        challenge(w, vi16_min(cells[i], unfinished), spread(i), &w->best_row);
    }
    challenge(w, w->corner, w->rows, &w->best_row);
    w->best_column = vi16_select(vi16_equal(w->best, before), w->best_column, w->columns);
}

/* ---- The whole group ---- */

static void set_caps(const filling *w) {
    const wm_group *group = w->group;
    vi16 lowest = w->zero, highest = w->zero, cap = w->floor, *out = group->caps;
    for (int lane = 0; lane < LANES; lane++) {
        lowest[lane] = (int16_t)grid_in(group, lane)->diagonals.lowest;
        highest[lane] = (int16_t)grid_in(group, lane)->diagonals.highest;
    }
    const wm_diagonals all = group->hull.diagonals;
    for (int64_t diagonal = all.lowest - WM_STRIP; diagonal <= all.highest + WM_STRIP; diagonal++) {
        cap = vi16_select(vi16_equal(lowest, spread(diagonal)), vi16_splat(INT16_MAX), cap);
        *out++ = cap;
        cap = vi16_select(vi16_equal(highest, spread(diagonal)), w->floor, cap);
    }
}

static void begin_group(filling *w) {
    const wm_group *group = w->group;
    const wm_tables *tables = w->tables;
    w->zero = spread(group->range.zero);
    w->floor = w->corner = spread(group->range.floor);
    w->open = spread(tables->scoring->gap_open * tables->scale);
    w->extend = spread(tables->scoring->gap_extend * tables->scale);
    w->best = spread(group->range.floor + tables->scale - 1);
    w->rows = w->columns = w->best_row = w->best_column = vi16_splat(0);
    w->unfinished = vi16_splat(INT16_MAX);
    for (int lane = 0; lane < LANES; lane++) {
        w->rows[lane] = (int16_t)grid_in(group, lane)->rows;
        w->columns[lane] = (int16_t)grid_in(group, lane)->columns;
    }
    for (int k = 0; k < 2 * CHUNK && tables->lifts; k++) w->zeros[k] = vi16_add(w->zero, lift(w, k));
    if (group->banded) set_caps(w);
    prepare_scores(tables, group, &w->source);
}

static void fill_first_column(filling *w) {
    const wm_group *group = w->group;
    const wm_align_mode ends = group->modes.ends;
    row_end *row_ends = group->row_ends;
    for (int64_t i = 1; i <= group->hull.rows; i++) {
        const vi16 h = border(w, i, 0), e = vi16_sub(h, w->open);
        row_ends[i - 1] = (row_end){h, e};
        if (w->tables->lifts)
            row_ends[i - 1] =
                (row_end){vi16_add(h, lift_of_end(w, i)), vi16_add(e, lift(w, (i - 1) % CHUNK))};
        if (ends == WM_FIT || ends == WM_OVERLAP)
            w->best = vi16_select(vi16_equal(w->rows, spread(i)), h, w->best);
    }
    for (int64_t i = 0; i <= group->hull.rows && ends == WM_OVERLAP; i++)
        ((vi16 *)group->last_column)[i] = w->floor;
}

static int32_t best_score(const filling *w, int lane) {
    const int32_t scaled = w->best[lane] - w->group->range.zero;
    return w->tables->scale == 1 ? scaled : scaled / WM_STRIP;
}

/* Whether the columns to come cannot change a lane's result. */
static bool is_settled(const filling *w, int lane) {
    const wm_grid *grid = w->group->grids[lane];
    const int32_t score = best_score(w, lane);
    return w->column >= grid->columns || score >= grid->goal || score > w->group->range.ceiling;
}

wm_status WM_SIMD_NAME(wm_search_group)(wm_bench *bench, const wm_group *group) {
    static const row_filler fillers[KINDS][2] = {[LOCAL_SCORES] = {fill_scores, fill_banded_scores},
                                                 [LOCAL_ENDS] = {fill_ends, fill_banded_ends},
                                                 [BORDER_ENDS] = {fill_borders, fill_banded_borders}};
    static void (*const searches[KINDS])(filling *, row_filler) = {
        [LOCAL_SCORES] = fill_strip, [LOCAL_ENDS] = search_local_ends, [BORDER_ENDS] = search_borders};
    const kind local = bench->tables->lifts ? LOCAL_ENDS : LOCAL_SCORES;
    const kind wanted = group->modes.ends == WM_LOCAL ? local : BORDER_ENDS;
    filling w;
    w.tables = bench->tables;
    w.group = group;
    w.caps = group->caps;
    w.column = 0;
    begin_group(&w);
    fill_first_column(&w);

    for (int settled = 0; settled < group->count;) {
        if (w.column % CHUNK == 0) gather_chunk(group, false, w.column, (int8_t *)w.source.targets);
        searches[wanted](&w, fillers[wanted][group->banded]);
        w.column += WM_STRIP;
        while (settled < group->count && is_settled(&w, settled)) settled++;
        const wm_status status = wm_bench_poll(bench, wm_grid_height(&group->hull) * WM_STRIP * LANES);
        if (status != WM_OK) return status;
    }
    if (wanted == BORDER_ENDS) search_last_column(&w);
    for (int lane = 0; lane < group->count; lane++)
        group->grids[lane]->best =
            (wm_cell){best_score(&w, lane), (uint16_t)w.best_row[lane], (uint16_t)w.best_column[lane]};
    return WM_OK;
}
