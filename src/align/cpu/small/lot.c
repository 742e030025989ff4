/* Each stage is done for all the pairs of a lot before the next.
 *
 * The begin is the end of the reversed prefixes, sought only as far as the known score and only on the
 * diagonals that can attain it. A local search need not be anchored for that: the end is the first cell with
 * its score, so no other path within the prefixes scores as much. */
#include "align/cpu/small/lot.h"

#include <string.h>

#include "align/cpu/small/kernel.h"
#include "align/cpu/small/search.h"
#include "runtime/arithmetic.h"
#include "sort/cpu/words.h"

typedef struct member {
    wm_grid forward, other; /* the other is the minus strand's, and later that of the reversed prefixes */
    bool minus;
    wm_cell begin;
} member;

typedef struct lot {
    wm_lot_worker *worker;
    const wm_small_batch *batch;
    const int32_t *rows;
    int64_t count;
    member *members;
    wm_grid **grids;
    uint64_t *keys;
    uint8_t *free_letters;
} lot;

/* ---- Letters ---- */

static bool finds_begins(const wm_small_batch *batch) {
    const wm_rules *rules = &batch->rules;
    return !batch->pieces && rules->mode != WM_GLOBAL &&
           rules->detail >= (rules->both_strands ? WM_DETAIL_END : WM_DETAIL_SPAN);
}

static wm_status take_memory(lot *l) {
    wm_lot_worker *worker = l->worker;
    const int copies = 1 + finds_begins(l->batch);
    int64_t bytes = l->count * (int64_t)(sizeof(member) + sizeof(wm_grid *) + sizeof(uint64_t)) + WM_SLACK;
    for (int64_t k = 0; k < l->count; k++) {
        const wm_small_pair *pair = &l->batch->pairs[l->rows[k]];
        bytes += (copies + l->batch->rules.both_strands) * pair->query_length + copies * pair->target_length;
    }
    const wm_status status = wm_reserve(worker->bench.ctx, bytes, 1, &worker->memory, &worker->memory_bytes);
    if (status != WM_OK) return status;
    l->members = (member *)worker->memory;
    l->grids = (wm_grid **)(l->members + l->count);
    l->keys = (uint64_t *)(l->grids + l->count);
    l->free_letters = (uint8_t *)(l->keys + l->count);
    return WM_OK;
}

static uint8_t *take_room(lot *l, int64_t length) {
    l->free_letters += length;
    return l->free_letters - length;
}

static const uint8_t *take_codes(lot *l, wm_holding holding, const uint8_t *letters, int64_t length) {
    const wm_bench *bench = &l->worker->bench;
    uint8_t *codes = take_room(l, length);
    if (!holding.text) {
        if (length > 0) memcpy(codes, letters, (size_t)length);
    } else if (wm_encode((const char *)letters, length, codes) < length ||
               bench->kernel->is_strange(bench->tables, codes, length)) {
        l->worker->strange_letters = true;
        memset(codes, 0, (size_t)length);
    }
    return codes;
}

/* Neighbours that share a query share its codes too, which is how a group knows. */
static void take_pair(lot *l, int64_t k) {
    const wm_small_batch *batch = l->batch;
    const wm_small_pair *pair = &batch->pairs[l->rows[k]], *before = &batch->pairs[l->rows[k - (k > 0)]];
    const int32_t rows = pair->query_length, columns = pair->target_length;
    member *m = &l->members[k];
    m->forward = (wm_grid){
        .target = take_codes(l, batch->targets, pair->target, columns),
        .rows = rows,
        .columns = columns,
        .diagonals = wm_diagonals_of_band(batch->pieces ? WM_NO_BAND : batch->rules.band, rows, columns),
        .goal = WM_NO_GOAL};
    m->other = m->forward;
    m->minus = false;
    m->begin = (wm_cell){0};
    if (k > 0 && pair->query == before->query && rows == before->query_length) {
        m->forward.query = m[-1].forward.query;
        m->other.query = m[-1].other.query;
        return;
    }
    m->forward.query = take_codes(l, batch->queries, pair->query, rows);
    if (!batch->rules.both_strands) return;
    uint8_t *minus = take_room(l, rows);
    wm_reverse_complement((wm_seq){m->forward.query, rows}, minus);
    m->other.query = minus;
}

static const uint8_t *take_reversed(lot *l, const uint8_t *end, int64_t length) {
    uint8_t *codes = take_room(l, length);
    int64_t k = 0;
    for (uint64_t word = 0; k + 8 <= length; k += 8) {
        memcpy(&word, end - k - 8, sizeof word);
        word = __builtin_bswap64(word);
        memcpy(codes + k, &word, sizeof word);
    }
    for (; k < length; k++) codes[k] = end[-k - 1];
    return codes;
}

/* ---- Ends ---- */

static wm_status search_strand(lot *l, bool minus) {
    const wm_mode mode = l->batch->rules.mode;
    for (int64_t k = 0; k < l->count; k++)
        l->grids[k] = minus ? &l->members[k].other : &l->members[k].forward;
    return wm_search_grids(&l->worker->bench, (wm_freedom){mode, mode}, l->grids, l->count);
}

static wm_status find_ends(lot *l) {
    wm_status status = search_strand(l, false);
    if (status != WM_OK || !l->batch->rules.both_strands) return status;
    status = search_strand(l, true);
    for (member *m = l->members; m < l->members + l->count && status == WM_OK; m++) {
        m->minus = m->other.best.score > m->forward.best.score;
        if (m->minus) m->forward = m->other;
    }
    return status;
}

/* ---- Begins ---- */

/* The part of the forward grid between two cells, with a path that attains its best score. */
static wm_grid box_of(const lot *l, const wm_grid *forward, wm_cell begin) {
    const int32_t rows = forward->best.row - begin.row, columns = forward->best.column - begin.column;
    const int64_t shift = begin.column - begin.row;
    return (wm_grid){forward->query + begin.row,
                     forward->target + begin.column,
                     rows,
                     columns,
                     wm_diagonals_within(forward->diagonals.lowest - shift,
                                         forward->diagonals.highest - shift, rows, columns),
                     forward->best.score,
                     .capped = l->batch->rules.mode == WM_LOCAL};
}

static wm_grid reversed_prefixes(lot *l, const wm_grid *forward) {
    wm_grid grid = box_of(l, forward, (wm_cell){0});
    const int32_t corner = grid.columns - grid.rows;
    grid.diagonals = (wm_diagonals){corner - grid.diagonals.highest, corner - grid.diagonals.lowest};
    wm_grid_confine_to_goal(l->worker->bench.tables, &grid);
    grid.query = take_reversed(l, forward->query + forward->best.row, grid.rows);
    grid.target = take_reversed(l, forward->target + forward->best.column, grid.columns);
    return grid;
}

static bool needs_begin(const lot *l, const member *m) {
    return (m->minus || l->batch->rules.detail >= WM_DETAIL_SPAN) && m->forward.best.row > 0;
}

/* Like scores go with like lengths and like diagonals. */
static wm_status find_begins(lot *l) {
    int64_t count = 0;
    for (int64_t k = 0; k < l->count; k++) {
        member *m = &l->members[k];
        m->other.best = (wm_cell){0};
        if (!needs_begin(l, m)) continue;
        m->other = reversed_prefixes(l, &m->forward);
        l->keys[count++] = (uint64_t)(WM_SMALL_SCORE_RANGE - m->other.goal) * WM_LOT_PAIRS + (uint64_t)k;
    }
    wm_sort_words(l->worker->isa, l->keys, count);
    for (int64_t k = 0; k < count; k++) l->grids[k] = &l->members[l->keys[k] % WM_LOT_PAIRS].other;

    const wm_mode mode = l->batch->rules.mode;
    const wm_freedom freedom = {mode == WM_LOCAL ? WM_LOCAL : WM_GLOBAL, mode};
    const wm_status status = wm_search_grids(&l->worker->bench, freedom, l->grids, count);
    for (member *m = l->members; m < l->members + l->count; m++)
        m->begin = (wm_cell){0, m->forward.best.row - m->other.best.row,
                             m->forward.best.column - m->other.best.column};
    return status;
}

/* ---- Results ---- */

static void report(const wm_columns *columns, int64_t row, const member *m) {
    const wm_cell begin = m->begin, end = m->forward.best;
    if (columns->score) columns->score[row] = end.score;
    if (columns->strand) columns->strand[row] = m->minus ? -1 : 1;
    if (columns->query_end) columns->query_end[row] = m->minus ? m->forward.rows - begin.row : end.row;
    if (columns->target_end) columns->target_end[row] = end.column;
    if (columns->query_begin) columns->query_begin[row] = m->minus ? m->forward.rows - end.row : begin.row;
    if (columns->target_begin) columns->target_begin[row] = begin.column;
}

static wm_status trace(const lot *l, int64_t row, const member *m) {
    wm_lot_worker *worker = l->worker;
    const wm_piece piece = l->batch->pieces ? l->batch->pieces[row] : (wm_piece){0};
    wm_grid box = m->forward;
    if (l->batch->pieces) {
        box.goal = piece.score;
        wm_grid_confine(&box, piece.diagonals.lowest, piece.diagonals.highest);
    } else {
        box = box_of(l, &m->forward, m->begin);
    }
    const int64_t begin = worker->cigars.count;
    const wm_status status =
        wm_trace_grid(&worker->bench, box, piece.begin_gap, piece.end_gap, &worker->cigars);
    worker->cigar_places[row] =
        (wm_cigar_place){begin, (int32_t)(worker->cigars.count - begin), worker->thread};
    return status;
}

wm_status wm_align_lot(wm_lot_worker *worker, const int32_t *rows, int64_t count) {
    const wm_small_batch *batch = worker->batch;
    lot l = {.worker = worker, .batch = batch, .rows = rows, .count = count};
    wm_status status = take_memory(&l);
    for (int64_t k = 0; k < count && status == WM_OK; k++) take_pair(&l, k);
    if (status == WM_OK && !batch->pieces) status = find_ends(&l);
    if (status == WM_OK && finds_begins(batch)) status = find_begins(&l);
    for (int64_t k = 0; k < count && status == WM_OK; k++) {
        if (!batch->pieces) report(&batch->columns, rows[k], &l.members[k]);
        if (worker->cigar_places) status = trace(&l, rows[k], &l.members[k]);
    }
    return status;
}
