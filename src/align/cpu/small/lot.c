/* The ends of all a lot's pairs are found first, and then their begins and paths.
 *
 * The begin is the end of the reversed prefixes, sought only as far as the known score and only on the
 * diagonals that can attain it. A local search need not be anchored for that: the end is the first cell with
 * its score, so no other path within the prefixes scores as much. */
#include "align/cpu/small/lot.h"

#include <string.h>

#include "align/cpu/small/kernel.h"
#include "align/cpu/small/search.h"
#include "align/cpu/small/solo.h"
#include "runtime/arithmetic.h"
#include "sort/cpu/words.h"

/* With more diagonals to search for a local begin, it is quicker to follow the forward peaks solo. */
enum { MOST_GROUPED_DIAGONALS = 96 };

typedef struct member {
    wm_grid forward, other; /* the other is the minus strand's, and later that of the reversed prefixes */
    bool minus;
} member;

typedef struct lot {
    wm_lot_worker *worker;
    const wm_small_batch *batch;
    const int32_t *rows;
    int64_t count;
    member *members;
    wm_grid **grids;
    uint64_t *keys;
    int32_t *free_peaks;
    uint8_t *free_letters;
} lot;

/* ---- Letters ---- */

static bool finds_begins(const wm_small_batch *batch) {
    const wm_rules *rules = &batch->rules;
    return !batch->pieces && rules->mode != WM_GLOBAL &&
           rules->detail >= (rules->both_strands ? WM_DETAIL_END : WM_DETAIL_SPAN);
}

/* For each strand. */
static int64_t peaks_of(const wm_small_batch *batch, const wm_small_pair *pair) {
    return batch->rules.mode == WM_LOCAL && finds_begins(batch) ? wm_divide_up(pair->target_length, WM_STRIP)
                                                                : 0;
}

static wm_status take_memory(lot *l) {
    wm_lot_worker *worker = l->worker;
    const int copies = 1 + finds_begins(l->batch), strands = 1 + l->batch->rules.both_strands;
    int64_t peaks = 0;
    int64_t bytes = l->count * (int64_t)(sizeof(member) + sizeof(wm_grid *) + sizeof(uint64_t)) + WM_SLACK;
    for (int64_t k = 0; k < l->count; k++) {
        const wm_small_pair *pair = &l->batch->pairs[l->rows[k]];
        bytes += (copies + strands - 1) * pair->query_length + copies * pair->target_length;
        peaks += strands * peaks_of(l->batch, pair);
    }
    bytes += peaks * (int64_t)sizeof(int32_t);
    const wm_status status = wm_reserve(worker->bench.ctx, bytes, 1, &worker->memory, &worker->memory_bytes);
    if (status != WM_OK) return status;
    l->members = (member *)worker->memory;
    l->grids = (wm_grid **)(l->members + l->count);
    l->keys = (uint64_t *)(l->grids + l->count);
    l->free_peaks = (int32_t *)(l->keys + l->count);
    l->free_letters = (uint8_t *)(l->free_peaks + peaks);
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

/* Sorting has scattered a lot's letters over the batch. */
static void prefetch_pair(const wm_small_pair *pair) {
    for (int32_t at = 0; at < pair->query_length; at += WM_ALIGNMENT) __builtin_prefetch(pair->query + at);
    for (int32_t at = 0; at < pair->target_length; at += WM_ALIGNMENT) __builtin_prefetch(pair->target + at);
}

/* Neighbours that share a query share its codes too, which is how a group knows. */
static void take_pair(lot *l, int64_t k) {
    const wm_small_batch *batch = l->batch;
    const wm_small_pair *pair = &batch->pairs[l->rows[k]], *before = &batch->pairs[l->rows[k - (k > 0)]];
    const int32_t rows = pair->query_length, columns = pair->target_length;
    member *m = &l->members[k];
    if (k + 1 < l->count) prefetch_pair(&batch->pairs[l->rows[k + 1]]);
    m->forward = (wm_grid){.target = take_codes(l, batch->targets, pair->target, columns),
                           .rows = rows,
                           .columns = columns,
                           .diagonals = wm_diagonals_of_band(batch->rules.band, rows, columns),
                           .goal = WM_NO_GOAL};
    m->other = m->forward;
    m->minus = false;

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
    const wm_align_mode mode = l->batch->rules.mode;
    for (int64_t k = 0; k < l->count; k++) {
        const int64_t peaks = peaks_of(l->batch, &l->batch->pairs[l->rows[k]]);
        l->grids[k] = minus ? &l->members[k].other : &l->members[k].forward;
        l->grids[k]->peaks = peaks > 0 ? l->free_peaks : NULL;
        l->free_peaks += peaks;
    }
    return wm_search_grids(&l->worker->bench, (wm_modes){mode, mode}, l->grids, l->count);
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

/* The diagonals of a grid as they are numbered backward from its cell (i, j). */
static wm_diagonals turned(wm_diagonals diagonals, int32_t i, int32_t j) {
    return wm_diagonals_within(j - i - diagonals.highest, j - i - diagonals.lowest, i, j);
}

static wm_grid reversed_prefixes(lot *l, const wm_grid *forward) {
    const wm_cell end = forward->best;
    wm_grid grid = {forward->query,
                    forward->target,
                    end.row,
                    end.column,
                    turned(forward->diagonals, end.row, end.column),
                    end.score,
                    .capped = l->batch->rules.mode == WM_LOCAL};
    wm_grid_confine_to_goal(l->worker->bench.tables, &grid);
    grid.query = take_reversed(l, forward->query + end.row, grid.rows);
    grid.target = take_reversed(l, forward->target + end.column, grid.columns);
    return grid;
}

static bool needs_begin(const lot *l, const member *m) {
    return finds_begins(l->batch) && (m->minus || l->batch->rules.detail >= WM_DETAIL_SPAN) &&
           m->forward.best.row > 0;
}

/* The part of the forward grid from the begin to the end. Where the begin was not sought, a global alignment
 * begins at the corner, and any other is empty or its begin is not wanted. */
static wm_grid box_of(const lot *l, const member *m) {
    const wm_cell end = m->forward.best;
    wm_grid box = m->forward;
    box.goal = end.score;
    if (l->batch->rules.mode == WM_GLOBAL) return box;
    const bool sought = needs_begin(l, m);
    box.rows = sought ? m->other.best.row : 0;
    box.columns = sought ? m->other.best.column : 0;
    box.query += end.row - box.rows;
    box.target += end.column - box.columns;
    box.diagonals = sought ? turned(m->other.diagonals, box.rows, box.columns) : (wm_diagonals){0, 0};
    box.capped = l->batch->rules.mode == WM_LOCAL;
    return box;
}

/* ---- Results ---- */

static void report(const wm_columns *columns, int64_t row, const member *m, const wm_grid *box) {
    const wm_cell end = m->forward.best;
    const int32_t query_end = m->minus ? m->forward.rows - end.row + box->rows : end.row;
    if (columns->score) columns->score[row] = end.score;
    if (columns->strand) columns->strand[row] = m->minus ? -1 : 1;
    if (columns->query_end) columns->query_end[row] = query_end;
    if (columns->target_end) columns->target_end[row] = end.column;
    if (columns->query_begin) columns->query_begin[row] = query_end - box->rows;
    if (columns->target_begin) columns->target_begin[row] = end.column - box->columns;
}

/* Notes that a row's CIGAR is what the worker's list has from `begin` on. */
static void place_cigar(wm_lot_worker *worker, int64_t row, int64_t begin) {
    worker->cigar_places[row] =
        (wm_cigar_place){begin, (int32_t)(worker->cigars.count - begin), worker->thread};
}

/* `back` is the search that has just found the begin, or NULL. */
static wm_status finish_pair(const lot *l, int64_t k, const wm_solo *back) {
    wm_lot_worker *worker = l->worker;
    const wm_grid box = box_of(l, &l->members[k]);
    report(&l->batch->columns, l->rows[k], &l->members[k], &box);
    if (!worker->cigar_places) return WM_OK;
    const int64_t begin = worker->cigars.count;
    const wm_status status = back ? wm_trace_after(back, box, &worker->cigars)
                                  : wm_trace_grid(&worker->bench, box, 0, 0, &worker->cigars);
    place_cigar(worker, l->rows[k], begin);
    return status;
}

static wm_status finish_piece(const lot *l, int64_t k) {
    wm_lot_worker *worker = l->worker;
    const wm_piece *piece = &l->batch->pieces[l->rows[k]];
    wm_grid box = l->members[k].forward;
    box.goal = piece->score;
    box.diagonals =
        wm_diagonals_within(piece->diagonals.lowest, piece->diagonals.highest, box.rows, box.columns);
    const int64_t begin = worker->cigars.count;
    const wm_status status =
        wm_trace_grid(&worker->bench, box, piece->begin_gap, piece->end_gap, &worker->cigars);
    place_cigar(worker, l->rows[k], begin);
    return status;
}

/* ---- From the ends on ---- */

static wm_status finish_solo(const lot *l, int64_t k) {
    member *m = &l->members[k];
    wm_solo back;
    const wm_status status = wm_solo_search_back(&back, &l->worker->bench, &m->forward, &m->other,
                                                 l->worker->cigar_places != NULL);
    return status == WM_OK ? finish_pair(l, k, &back) : status;
}

/* Finishes a pair, unless its begin is for a group to find. Then it gets a key, by which like scores go
 * together, and so like lengths and like diagonals. */
static wm_status finish_or_queue(lot *l, int64_t k, int64_t *queued) {
    member *m = &l->members[k];
    if (!needs_begin(l, m)) return finish_pair(l, k, NULL);
    m->other = reversed_prefixes(l, &m->forward);
    if (m->forward.peaks && m->other.diagonals.highest - m->other.diagonals.lowest >= MOST_GROUPED_DIAGONALS)
        return finish_solo(l, k);
    l->keys[(*queued)++] = (uint64_t)(WM_SMALL_SCORE_RANGE - m->other.goal) * WM_LOT_PAIRS + (uint64_t)k;
    return WM_OK;
}

static wm_status finish_queued(const lot *l, int64_t count) {
    wm_sort_words(l->worker->isa, l->keys, count);
    for (int64_t k = 0; k < count; k++) l->grids[k] = &l->members[l->keys[k] % WM_LOT_PAIRS].other;
    const wm_align_mode mode = l->batch->rules.mode;
    const wm_modes modes = {mode == WM_LOCAL ? WM_LOCAL : WM_GLOBAL, mode};
    wm_status status = wm_search_grids(&l->worker->bench, modes, l->grids, count);
    for (int64_t k = 0; k < count && status == WM_OK; k++)
        status = finish_pair(l, (int64_t)(l->keys[k] % WM_LOT_PAIRS), NULL);
    return status;
}

wm_status wm_align_lot(wm_lot_worker *worker, const int32_t *rows, int64_t count) {
    const wm_small_batch *batch = worker->batch;
    lot l = {.worker = worker, .batch = batch, .rows = rows, .count = count};
    wm_status status = take_memory(&l);
    for (int64_t k = 0; k < count && status == WM_OK; k++) take_pair(&l, k);
    if (status == WM_OK && !batch->pieces) status = find_ends(&l);
    int64_t queued = 0;
    for (int64_t k = 0; k < count && status == WM_OK; k++)
        status = batch->pieces ? finish_piece(&l, k) : finish_or_queue(&l, k, &queued);
    return status == WM_OK && queued > 0 ? finish_queued(&l, queued) : status;
}
