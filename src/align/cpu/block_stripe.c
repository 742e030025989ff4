/* A stripe goes from left to right, a tile at a time, and passes over the columns in which nothing is alive:
 *
 *                 begin          end
 *     above   ......###############............
 *                   | tile | tile  | tile |        it goes on until its own column is dead too
 *     below   ............###############......
 */
#include "align/cpu/block_stripe.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/waiting.h"

/* Entering and leaving a tile costs about as much as 30 columns. */
enum { LEAST_SHARED_COLUMNS = 128, LEAST_PROBE_COLUMNS = 32 };

enum { TILES_BETWEEN_POLLS = 64 };

static const int64_t FINISHED = INT64_MAX;

typedef struct stripe {
    wm_cascade *cascade;
    int32_t index, first_row, rows; /* it has the rows after `first_row` */
    const wm_handoff *above;
    wm_handoff *below;
    wm_stripe_profile *profile;

    /* As last read. */
    int64_t top_done;
    int32_t top_begin, top_end, goal;

    int32_t at;                   /* the latest column */
    int32_t start;                /* where the present run of tiles began */
    int32_t corner, corner_label; /* above the latest column */
    wm_edge_cell column[WM_STRIPE];
    wm_edge_labels column_labels[WM_STRIPE];
    bool alive; /* the corner or some cell of the column is; otherwise neither is kept up */

    int32_t peak;
    wm_cell best;
} stripe;

/* ---- What is alive ---- */

/* The highest score that is dead in all of the rows from i0 to i1 and the columns from j0 to j1. */
static int64_t dead_score(const stripe *s, int64_t i0, int64_t i1, int64_t j0, int64_t j1) {
    const wm_block *block = s->cascade->block;
    int64_t prospect = wm_prospect(block->outlook, i0, i1, j0, j1);
    if (block->ceilings) prospect = wm_min(prospect, block->ceilings[s->index]);
    return wm_clamp(s->goal - prospect - 1, s->cascade->floor, INT32_MAX);
}

static bool is_alive(const stripe *s, int32_t h, int64_t i, int64_t j) {
    return h > s->cascade->floor && wm_on_diagonals(s->cascade->diagonals, i, j) &&
           h > dead_score(s, i, i, j, j);
}

typedef struct span {
    int32_t begin, end;
} span;

/* Drops the dead entries from both ends of a stretch of the stripe's last row. */
static span trim_row(const stripe *s, span live) {
    const wm_edge_cell *row = s->cascade->row;
    const int64_t i = s->first_row + s->rows;
    while (live.end > live.begin && !is_alive(s, row[live.end - 1].h, i, live.end)) live.end--;
    while (live.begin < live.end && !is_alive(s, row[live.begin].h, i, live.begin + 1)) live.begin++;
    return live;
}

/* The number of the column's entries down to the last live one. */
static int32_t live_rows(const stripe *s) {
    const int64_t dead = dead_score(s, s->first_row, s->first_row + s->rows, s->at, s->at);
    int32_t rows = s->rows;
    for (; rows > 0; rows--) {
        const int32_t h = s->column[rows - 1].h;
        if (h > dead && is_alive(s, h, s->first_row + rows, s->at)) break;
    }
    return rows;
}

static void note_whether_alive(stripe *s) {
    s->alive = is_alive(s, s->corner, s->first_row, s->at) || live_rows(s) > 0;
}

/* The columns that have a cell on the diagonals. */
static span band_of(const stripe *s) {
    const wm_diagonals diagonals = s->cascade->diagonals;
    const int64_t i = s->first_row, columns = s->cascade->block->columns;
    return (span){(int32_t)wm_clamp(i + diagonals.lowest, 0, columns),
                  (int32_t)wm_clamp(i + s->rows + diagonals.highest, 0, columns)};
}

/* The first column from which a tile would meet something alive; the block's width if none is known. */
static int32_t next_start(const stripe *s) {
    const wm_block *block = s->cascade->block;
    const span band = band_of(s);
    int32_t start = (int32_t)wm_max(s->at, band.begin);
    if (!block->local || start >= band.end ||
        dead_score(s, s->first_row, s->first_row + s->rows, start, band.end) >= 0)
        start = block->columns;
    const int64_t end = wm_min(wm_min(s->top_end, s->top_done), start);
    for (int32_t k = (int32_t)wm_max(s->at, s->top_begin); k < end; k++)
        if (is_alive(s, s->cascade->row[k].h, s->first_row, k + 1)) return k;
    return start;
}

/* ---- Edges ---- */

static wm_edge_cell absent_cell(const wm_cascade *c) {
    return (wm_edge_cell){c->block->local ? 0 : c->floor, c->floor};
}

static void clear_entries(const wm_cascade *c, wm_edge_cell *cells, wm_edge_labels *labels, int64_t begin,
                          int64_t end) {
    const wm_edge_cell absent = absent_cell(c);
    for (int64_t k = begin; k < end; k++) cells[k] = absent;
    if (c->block->labelled && begin < end) memset(labels + begin, 0, (size_t)(end - begin) * sizeof *labels);
}

static void copy_entries(const wm_cascade *c, wm_edge to, int64_t to_first, wm_edge from, int64_t from_first,
                         int64_t count) {
    if (count <= 0) return;
    memcpy(to.cells + to_first, from.cells + from_first, (size_t)count * sizeof *to.cells);
    if (c->row_labels)
        memcpy(to.labels + to_first, from.labels + from_first, (size_t)count * sizeof *to.labels);
}

static wm_edge row_of(const wm_cascade *c) { return (wm_edge){.cells = c->row, .labels = c->row_labels}; }
static wm_edge column_of(stripe *s) { return (wm_edge){.cells = s->column, .labels = s->column_labels}; }

/* Gives the floor to all of `count` entries but those from `begin` to `end`. */
static void keep_only(wm_edge_cell *cells, int32_t count, int64_t begin, int64_t end, int32_t floor) {
    const wm_edge_cell off = {floor, floor};
    for (int64_t k = 0; k < wm_min(begin, count); k++) cells[k] = off;
    for (int64_t k = wm_max(end, 0); k < count; k++) cells[k] = off;
}

/* The tile's edges are its row i and its column j. */
static void cut_to_band(const wm_tile *t, int64_t i, int64_t j) {
    keep_only(t->row, t->columns, i + t->diagonals.lowest - 1, i + t->diagonals.highest, t->floor);
    keep_only(t->column, t->rows, j - t->diagonals.highest - 1, j - t->diagonals.lowest, t->floor);
}

/* ---- Neighbours ---- */

static wm_handoff *handoff_to(const wm_cascade *c, int32_t index) {
    return &c->handoffs[index % (c->threads + 1)];
}

static void offer_next_stripe(const stripe *s) {
    if (s->index + 1 < wm_stripes_of(s->cascade->block)) s->cascade->ticket = s->index + 1;
}

static wm_status wait_for_top(stripe *s, int64_t entries) {
    wm_status status = WM_OK;
    for (int64_t rounds = 0; status == WM_OK && (s->top_done = s->above->done) < entries; rounds++)
        status = wm_back_off(s->cascade->ctx, rounds);
    s->top_end = s->above->end;
    s->top_begin = s->above->begin;
    s->goal = s->cascade->goal;
    return status;
}

/* Moves on to column `end`, and hands down the entries up to there, of which those in `live` matter. */
static void advance(stripe *s, int32_t end, span live) {
    const bool first = live.begin < live.end && s->below->end == 0;
    if (first) s->below->begin = live.begin;
    if (live.begin < live.end) atomic_store_explicit(&s->below->end, live.end, memory_order_release);
    atomic_store_explicit(&s->below->done, s->at = end, memory_order_release);
    if (first) offer_next_stripe(s);
}

static void raise_goal(wm_cascade *c, int32_t score) {
    int32_t goal = c->goal;
    while (goal < score && !atomic_compare_exchange_weak(&c->goal, &goal, score)) continue;
}

/* ---- Tiles ---- */

/* The stripes below cannot come nearer than a tile each, so tiles widen only as the window proves wide. Past
 * the place where a path from the top's last entry would leave, they feel their way. */
static int32_t tile_end(const stripe *s) {
    const int threads = s->cascade->threads;
    const int64_t shared = threads == 1 ? WM_TILE_COLUMNS : (s->at - s->start) / threads;
    int64_t end = s->at + wm_clamp(shared, LEAST_SHARED_COLUMNS, WM_TILE_COLUMNS);
    if (s->top_done == FINISHED) {
        const int64_t exit = wm_max(s->top_end, s->start) + s->rows;
        end = wm_min(end, wm_max(exit, 2 * (int64_t)s->at - exit) + LEAST_PROBE_COLUMNS);
    }
    return (int32_t)wm_min(wm_min(end, s->top_done), wm_max(band_of(s).end, s->at + 1));
}

static wm_tile tile_to(stripe *s, int32_t end) {
    const wm_cascade *c = s->cascade;
    const wm_block *block = c->block;
    const int64_t shift = (int64_t)s->at - s->first_row;
    /* Any cell that has the goal ranks before this one. */
    const wm_cell wanted = {block->ends_anywhere ? s->goal : INT32_MAX, INT32_MAX, INT32_MAX};
    return (wm_tile){.scoring = c->scoring,
                     .profile = s->profile,
                     .row_codes = block->row_codes + s->first_row,
                     .column_codes = block->column_codes + s->at,
                     .rows = s->rows,
                     .columns = end - s->at,
                     .transposed = block->transposed,
                     .local = block->local,
                     .diagonals = wm_diagonals_within(c->diagonals.lowest - shift,
                                                      c->diagonals.highest - shift, s->rows, end - s->at),
                     .floor = c->floor,
                     .dead = (int32_t)dead_score(s, s->first_row, s->first_row + s->rows, s->at, end),
                     .corner = s->corner,
                     .corner_label = s->corner_label,
                     .row = c->row + s->at,
                     .column = s->column,
                     .row_labels = block->labelled ? c->row_labels + s->at : NULL,
                     .column_labels = block->labelled ? s->column_labels : NULL,
                     .peak = s->peak,
                     .best = wanted};
}

static void note_best(stripe *s, const wm_tile *tile) {
    s->peak = tile->peak;
    if (tile->best.row == INT32_MAX) return;
    const wm_cell best = {tile->best.score, s->first_row + tile->best.row, s->at + tile->best.column};
    if (wm_cell_ranks_before(best, s->best, tile->transposed)) s->best = best;
    raise_goal(s->cascade, best.score);
}

static void fill_tile(stripe *s) {
    const wm_cascade *c = s->cascade;
    const int32_t end = tile_end(s);
    clear_entries(c, c->row, c->row_labels, s->at, wm_min(s->top_begin, end));
    clear_entries(c, c->row, c->row_labels, wm_max(s->top_end, s->at), end);
    wm_tile tile = tile_to(s, end);
    const bool cut = wm_tile_is_cut(&tile);
    if (cut) cut_to_band(&tile, 0, 0);
    s->corner = c->row[end - 1].h;
    if (tile.row_labels) s->corner_label = c->row_labels[end - 1].h;

    c->kernel->fill_tile(&tile);
    if (cut) cut_to_band(&tile, tile.rows, tile.columns);
    note_best(s, &tile);
    advance(s, end, trim_row(s, (span){s->at, end}));
    note_whether_alive(s);
}

/* Passes over dead columns, as far as the top is settled. */
static void seek(stripe *s) {
    const wm_cascade *c = s->cascade;
    const int32_t start = next_start(s), end = (int32_t)wm_min(start, s->top_done);
    if (start == s->at) {
        s->alive = true;
        s->corner = absent_cell(c).h;
        clear_entries(c, s->column, s->column_labels, 0, s->rows);
        return;
    }
    if (s->below->end > 0 && end < c->block->columns) clear_entries(c, c->row, c->row_labels, s->at, end);
    advance(s, end, (span){0, 0});
    s->start = end;
}

/* ---- Both ends of a stripe ---- */

static void read_left_edge(stripe *s) {
    const wm_cascade *c = s->cascade;
    const int64_t begin = wm_max(c->left.begin, s->first_row),
                  end = wm_min(c->left.end, s->first_row + s->rows);
    clear_entries(c, s->column, s->column_labels, 0, s->rows);
    copy_entries(c, column_of(s), begin - s->first_row, c->left, begin, end - begin);
    s->corner = s->above->corner;
    s->corner_label = s->above->corner_label;
    s->goal = c->goal;
    note_whether_alive(s);

    s->below->corner = s->column[s->rows - 1].h;
    s->below->corner_label = c->block->labelled ? s->column_labels[s->rows - 1].h : 0;
    s->below->done = 0;
    s->below->begin = 0;
    s->below->end = 0;
}

/* The stripes above have finished, so they have no more use for a left edge in the same place. */
static void write_right_edge(stripe *s) {
    wm_edge *right = &s->cascade->block->right;
    const int32_t rows = right->cells && s->alive ? live_rows(s) : 0;
    if (rows == 0) return;
    int32_t skipped = 0;
    if (right->end == 0) {
        while (!is_alive(s, s->column[skipped].h, s->first_row + skipped + 1, s->at)) skipped++;
        right->begin = right->end = s->first_row + skipped;
    }
    clear_entries(s->cascade, right->cells, right->labels, right->end, s->first_row);
    copy_entries(s->cascade, *right, s->first_row + skipped, column_of(s), skipped, rows - skipped);
    right->end = s->first_row + rows;
}

static void write_results(stripe *s) {
    const wm_cascade *c = s->cascade;
    wm_block *block = c->block;
    write_right_edge(s);
    if (block->peaks) block->peaks[s->index] = s->peak;
    if (wm_cell_ranks_before(s->best, block->best, block->transposed)) block->best = s->best;
    if (s->index + 1 == wm_stripes_of(block) && block->bottom.cells) {
        const int32_t begin = block->bottom.begin = s->below->begin, end = block->bottom.end = s->below->end;
        copy_entries(c, block->bottom, begin, row_of(c), begin, end - begin);
    }
}

wm_status wm_fill_stripe(wm_cascade *cascade, int32_t index, wm_stripe_profile *profile) {
    const wm_block *block = cascade->block;
    stripe s = {.cascade = cascade,
                .index = index,
                .first_row = index * WM_STRIPE,
                .rows = (int32_t)wm_min(block->rows - index * WM_STRIPE, WM_STRIPE),
                .above = handoff_to(cascade, index),
                .below = handoff_to(cascade, index + 1),
                .profile = profile,
                .peak = block->peaks ? block->peaks[index] : INT32_MAX,
                .best = {INT32_MIN, 0, 0}};
    memset(profile->letters, 0, sizeof profile->letters);
    read_left_edge(&s);

    wm_status status = WM_OK;
    for (int64_t steps = 0; status == WM_OK && s.at < block->columns; steps++) {
        status = wait_for_top(&s, s.at + 1);
        if (status == WM_OK && steps % TILES_BETWEEN_POLLS == 0) status = wm_progress_add(cascade->ctx, 0);
        if (status == WM_OK) (s.alive ? fill_tile : seek)(&s);
    }
    if (status == WM_OK) status = wait_for_top(&s, FINISHED);
    if (status != WM_OK) return status;

    write_results(&s);
    /* Once this stripe has finished, the block may be gone unless it still has a stripe to offer. */
    const bool must_offer = s.below->end == 0 && index + 1 < wm_stripes_of(block);
    s.below->done = FINISHED;
    if (must_offer) offer_next_stripe(&s);
    return WM_OK;
}

wm_status wm_cascade_start(wm_cascade *c) {
    wm_block *block = c->block;
    const int64_t ring_bytes = (c->threads + 1) * (int64_t)sizeof *c->handoffs;
    const wm_status status = wm_alloc(c->ctx, ring_bytes + wm_row_bytes(block), 1, &c->handoffs);
    if (status != WM_OK) return status;
    c->row = (wm_edge_cell *)(c->handoffs + c->threads + 1);
    c->row_labels = block->labelled ? (wm_edge_labels *)(c->row + block->columns) : NULL;
    c->left = block->left;
    c->diagonals = block->banded ? block->diagonals : (wm_diagonals){-block->rows, block->columns};
    c->goal = block->goal;

    const wm_edge top = block->top;
    copy_entries(c, row_of(c), top.begin, top, top.begin, top.end - top.begin);
    *c->handoffs = (wm_handoff){FINISHED, top.begin, top.end, block->corner, block->corner_label};
    block->bottom.begin = block->bottom.end = block->right.begin = block->right.end = 0;
    block->best = (wm_cell){INT32_MIN, 0, 0};
    c->ticket = 0;
    return WM_OK;
}
