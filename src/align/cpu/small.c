/* One pair at a time, one cell at a time. */
#include "align/cpu/small.h"

#include <string.h>

#include "align/scoring.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

enum { NEVER = INT32_MIN / 2, DIAGONAL = 1, FROM_E = 2, E_OPENS = 4, F_OPENS = 8 };

typedef struct place {
    int32_t score, i, j;
} place;

typedef struct matrix {
    const wm_scoring *scoring;
    const uint8_t *query, *target;
    int32_t step, rows, columns;
    wm_diagonals diagonals;
    wm_mode begins, ends;
    uint8_t begin_gap;
    int32_t *h, *e;
    uint8_t *moves;
} matrix;

static bool is_free(wm_mode mode, int32_t i, int32_t j) {
    return mode == WM_LOCAL || (mode == WM_GLOBAL ? !i && !j : !i || (mode == WM_OVERLAP && !j));
}

static uint8_t *move_at(const matrix *m, int64_t i, int64_t j) {
    return &m->moves[j * (m->diagonals.highest - m->diagonals.lowest + 1) + j - i - m->diagonals.lowest];
}

static place fill(const matrix *m) {
    const int32_t open = m->scoring->gap_open, extend = m->scoring->gap_extend;
    place best = {NEVER, 0, 0};
    for (int32_t i = 0; i <= m->rows; i++) m->h[i] = m->e[i] = NEVER;
    if (m->begin_gap == WM_CIGAR_DELETION) m->e[0] = extend;
    for (int32_t j = 0; j <= m->columns; j++) {
        const int32_t first = (int32_t)wm_max(j - m->diagonals.highest, 0);
        int32_t diagonal = first ? m->h[first - 1] : NEVER, above = NEVER;
        int32_t f = !j && m->begin_gap == WM_CIGAR_INSERTION ? extend : NEVER;
        for (int32_t i = first; i <= wm_min(j - m->diagonals.lowest, m->rows); i++) {
            const int32_t left = m->h[i], e = (int32_t)wm_max(left - open, m->e[i] - extend);
            int32_t d = NEVER;
            if (i && j)
                d = diagonal +
                    m->scoring->substitution[m->query[(i - 1) * m->step]][m->target[(j - 1) * m->step]];
            f = (int32_t)wm_max(above - open, f - extend);
            const int32_t h = (int32_t)wm_max(wm_max(d, is_free(m->begins, i, j) ? 0 : NEVER), wm_max(e, f));
            if (m->moves)
                *move_at(m, i, j) = (uint8_t)((h == d) * DIAGONAL | (h == e) * FROM_E |
                                              (e == left - open) * E_OPENS | (f == above - open) * F_OPENS);
            if (h > best.score && is_free(m->ends, m->rows - i, m->columns - j)) best = (place){h, i, j};
            diagonal = left;
            m->h[i] = above = h;
            m->e[i] = e;
        }
    }
    return best;
}

static int64_t trace(const matrix *m, uint32_t gap, uint8_t *ops) {
    int64_t count = 0;
    for (int32_t i = m->rows, j = m->columns; i || j;) {
        const uint8_t move = *move_at(m, i, j);
        if (!i || !j) gap = i ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION;
        if (!gap && !(move & DIAGONAL)) gap = move & FROM_E ? WM_CIGAR_DELETION : WM_CIGAR_INSERTION;
        i -= gap != WM_CIGAR_DELETION;
        j -= gap != WM_CIGAR_INSERTION;
        if (gap)
            ops[count++] = (uint8_t)gap;
        else
            ops[count++] =
                m->scoring->identical[m->query[i]] >> m->target[j] & 1U ? WM_CIGAR_MATCH : WM_CIGAR_MISMATCH;
        if (move & (gap == WM_CIGAR_DELETION ? E_OPENS : F_OPENS)) gap = 0;
    }
    return count;
}

#define PUT(column, value)                                                                                   \
    if (batch->columns.column) batch->columns.column[row] = (value)

static wm_status add_cigar(wm_context *ctx, const wm_small_batch *batch, int64_t row, matrix *m,
                           wm_small_outcome *outcome) {
    const int64_t cells = (m->columns + 1LL) * (m->diagonals.highest - m->diagonals.lowest + 1);
    wm_status status = wm_alloc(ctx, cells + m->rows + m->columns, 1, &m->moves);
    if (status == WM_OK)
        status = wm_resize(ctx, outcome->run_count + m->rows + m->columns, 4, &outcome->runs);
    if (status != WM_OK) return status;
    fill(m);
    uint8_t *ops = m->moves + cells;
    int64_t letters[16] = {0}, opens = 0;
    for (int64_t k = trace(m, batch->pieces ? batch->pieces[row].end_gap : 0, ops), last = 0; k--;
         last = ops[k]) {
        if (ops[k] != last) outcome->runs[outcome->run_count++] = ops[k];
        opens += ops[k] != last && ops[k] <= WM_CIGAR_DELETION;
        outcome->runs[outcome->run_count - 1] += 16;
        letters[ops[k]]++;
    }
    PUT(matches, letters[WM_CIGAR_MATCH]);
    PUT(mismatches, letters[WM_CIGAR_MISMATCH]);
    PUT(gap_opens, opens);
    PUT(gap_letters, letters[WM_CIGAR_INSERTION] + letters[WM_CIGAR_DELETION]);
    PUT(cigar_ends, outcome->run_count);
    return WM_OK;
}

/* Narrows the matrix to the best alignment's box. */
static void locate(const wm_small_batch *batch, int64_t row, matrix *m, const uint8_t *minus) {
    const wm_rules *rules = &batch->rules;
    const int32_t length = m->rows;
    m->diagonals = wm_diagonals_of_band(rules->band, m->rows, m->columns);
    m->begins = m->ends = rules->mode;
    matrix other = *m;
    other.query = minus;
    place end = fill(m);
    const place other_end = rules->both_strands ? fill(&other) : end;
    const bool is_minus = other_end.score > end.score;
    if (is_minus) *m = other, end = other_end;
    PUT(score, end.score);
    PUT(strand, is_minus ? -1 : 1);
    if (rules->detail == WM_DETAIL_SCORE) return;

    const wm_diagonals band = m->diagonals;
    const int32_t last = end.j - end.i;
    m->query += end.i - 1, m->target += end.j - 1, m->step = -1, m->rows = end.i, m->columns = end.j;
    m->diagonals = wm_diagonals_within(last - band.highest, last - band.lowest, end.i, end.j);
    m->begins = WM_GLOBAL;
    const place span = fill(m);
    const int32_t i = end.i - span.i, j = end.j - span.j;
    PUT(query_begin, is_minus ? length - end.i : i);
    PUT(query_end, is_minus ? length - i : end.i);
    PUT(target_begin, j);
    PUT(target_end, end.j);
    m->query += 1 - span.i, m->target += 1 - span.j, m->step = 1, m->rows = span.i, m->columns = span.j;
    m->diagonals = wm_diagonals_within(band.lowest - (j - i), band.highest - (j - i), span.i, span.j);
}

static bool take_letters(const wm_scoring *scoring, wm_holding holding, const uint8_t *from, int32_t length,
                         uint8_t *to) {
    bool strange = false;
    for (int32_t k = 0; k < length; k++) {
        const int code = holding.text ? wm_letter_code((char)from[k]) : from[k];
        strange |= code < 0 || !(wm_alphabet_letters(scoring->alphabet) >> code & 1U);
        to[k] = (uint8_t)wm_max(code, 0);
    }
    return strange;
}

static wm_status align_pair(wm_context *ctx, const wm_small_batch *batch, int64_t row,
                            wm_small_outcome *outcome) {
    const wm_small_pair pair = batch->pairs[row];
    const wm_scoring *scoring = batch->rules.scoring;
    const int32_t rows = pair.query_length, columns = pair.target_length;
    int32_t *memory = NULL;
    wm_status status = wm_alloc(ctx, 3 * rows + columns + 4, sizeof *memory, &memory);
    if (status != WM_OK) return status;
    uint8_t *query = (uint8_t *)(memory + 2 * rows + 3), *minus = query + rows, *target = minus + rows;
    outcome->strange_letters |= take_letters(scoring, batch->queries, pair.query, rows, query);
    outcome->strange_letters |= take_letters(scoring, batch->targets, pair.target, columns, target);
    wm_reverse_complement((wm_seq){query, rows}, minus);
    matrix m = {scoring, query, target, 1, rows, columns, .h = memory, .e = memory + rows + 1};
    if (batch->pieces) {
        const wm_piece piece = batch->pieces[row];
        m.diagonals = wm_diagonals_within(piece.diagonals.lowest, piece.diagonals.highest, rows, columns);
        m.begin_gap = piece.begin_gap;
    } else {
        locate(batch, row, &m, minus);
    }
    m.begins = m.ends = WM_GLOBAL;
    if (batch->pieces || batch->rules.detail == WM_DETAIL_CIGAR)
        status = add_cigar(ctx, batch, row, &m, outcome);
    wm_free(m.moves);
    wm_free(memory);
    return status == WM_OK ? wm_progress_add(ctx, 0) : status;
}

wm_status wm_cpu_align_small(wm_context *ctx, const wm_small_batch *batch, wm_small_outcome *outcome) {
    *outcome = (wm_small_outcome){0};
    wm_status status = WM_OK;
    for (int64_t row = 0; row < batch->count && status == WM_OK; row++)
        status = align_pair(ctx, batch, row, outcome);
    return status;
}
