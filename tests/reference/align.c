/* Gotoh's recurrence. Row i has taken i letters of the query, and column j has taken j of the target:
 *
 *     E[i][j] = max(H[i][j-1] - open, E[i][j-1] - extend)    ends in D, a target letter against a gap
 *     F[i][j] = max(H[i-1][j] - open, F[i-1][j] - extend)    ends in I, a query letter against a gap
 *     H[i][j] = max(H[i-1][j-1] + s(i, j), E[i][j], F[i][j], and 0 where an alignment may begin)
 *
 * The modes differ only in where an alignment may begin and end. A band makes every state of the cells
 * outside it impossible. */
#include "reference/align.h"

#include <stdlib.h>
#include <string.h>

#define IMPOSSIBLE (INT64_MIN / 2)

typedef struct cell {
    int64_t h, e, f;
} cell;

typedef struct place {
    int64_t i, j, score;
} place;

typedef struct question {
    const wm_scoring *scoring;
    wm_align_mode mode;
    wm_seq query, target;
    int64_t lowest, highest; /* the values of j - i that a path may use */
    uint8_t begin_gap;       /* as in wm_piece */
} question;

/* Holds the latest `columns` columns: two are enough to fill it, and a traceback needs them all. */
typedef struct matrix {
    question q;
    int64_t columns;
    cell *cells;
} matrix;

static void *allocate(int64_t count, size_t item_size) {
    void *block = calloc((size_t)count + 1, item_size);
    if (!block) abort();
    return block;
}

static int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

static bool may_begin(wm_align_mode mode, int64_t i, int64_t j) {
    switch (mode) {
    case WM_GLOBAL: return i == 0 && j == 0;
    case WM_FIT: return i == 0;
    case WM_OVERLAP: return i == 0 || j == 0;
    default: return true;
    }
}

static bool may_end(const question *q, int64_t i, int64_t j) {
    return may_begin(q->mode, q->query.length - i, q->target.length - j);
}

/* ---- Filling ---- */

static matrix new_matrix(question q, int64_t columns) {
    return (matrix){q, columns, allocate(columns * (q.query.length + 1), sizeof(cell))};
}

static cell *column(const matrix *m, int64_t j) {
    return m->cells + j % m->columns * (m->q.query.length + 1);
}

static int64_t substitution(const question *q, int64_t i, int64_t j) {
    return q->scoring->substitution[q->query.codes[i - 1]][q->target.codes[j - 1]];
}

static const cell *fill_column(const matrix *m, int64_t j) {
    const question q = m->q;
    const int64_t open = q.scoring->gap_open, extend = q.scoring->gap_extend;
    const cell *left = j > 0 ? column(m, j - 1) : NULL;
    cell *here = column(m, j);
    for (int64_t i = 0; i <= q.query.length; i++) {
        const int64_t e = j > 0 ? max(left[i].h - open, left[i].e - extend) : IMPOSSIBLE;
        const int64_t f = i > 0 ? max(here[i - 1].h - open, here[i - 1].f - extend) : IMPOSSIBLE;
        const int64_t diagonal = i > 0 && j > 0 ? left[i - 1].h + substitution(&q, i, j) : IMPOSSIBLE;
        const int64_t fresh = may_begin(q.mode, i, j) ? 0 : IMPOSSIBLE;
        here[i] = (cell){max(max(diagonal, fresh), max(e, f)), e, f};
        if (j - i < q.lowest || j - i > q.highest) here[i] = (cell){IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE};
        if (i == 0 && j == 0 && q.begin_gap == WM_CIGAR_DELETION) here[i].e = 0;
        if (i == 0 && j == 0 && q.begin_gap == WM_CIGAR_INSERTION) here[i].f = 0;
    }
    return here;
}

/* ---- The two ends ---- */

/* The best end; among equals, that with the smallest j, then the smallest i. */
static place find_end(question q) {
    const matrix m = new_matrix(q, 2);
    place best = {0, 0, IMPOSSIBLE};
    for (int64_t j = 0; j <= q.target.length; j++) {
        const cell *here = fill_column(&m, j);
        for (int64_t i = 0; i <= q.query.length; i++)
            if (here[i].h > best.score && may_end(&q, i, j)) best = (place){i, j, here[i].h};
    }
    free(m.cells);
    return best;
}

static uint8_t *reversed(const uint8_t *codes, int64_t length) {
    uint8_t *copy = allocate(length, 1);
    for (int64_t k = 0; k < length; k++) copy[k] = codes[length - 1 - k];
    return copy;
}

/* The best begin for a given end; among equals, that with the largest j, then the largest i. The global
 * matrix of the reversed prefixes has the score from every begin to that end. */
static place find_begin(question q, place end) {
    uint8_t *query = reversed(q.query.codes, end.i), *target = reversed(q.target.codes, end.j);
    const int64_t diagonal = end.j - end.i;
    const question backwards = {
        q.scoring, WM_GLOBAL, {query, end.i}, {target, end.j}, diagonal - q.highest, diagonal - q.lowest, 0};
    const matrix m = new_matrix(backwards, 2);
    place best = {0, 0, IMPOSSIBLE};
    for (int64_t j = end.j; j >= 0; j--) {
        const cell *here = fill_column(&m, end.j - j);
        for (int64_t i = end.i; i >= 0; i--) {
            const int64_t score = here[end.i - i].h;
            if (score > best.score && may_begin(q.mode, i, j)) best = (place){i, j, score};
        }
    }
    free(m.cells);
    free(query);
    free(target);
    return best;
}

/* ---- The path between them ---- */

/* Writes one operation for each column of the alignment, last to first, and gives their number. `gap` is the
 * kind of gap that the path is in, or 0. */
static int64_t trace_back(const matrix *m, uint8_t gap, uint8_t *ops) {
    const question *q = &m->q;
    const int64_t open = q->scoring->gap_open;
    int64_t i = q->query.length, j = q->target.length, count = 0;
    while (i > 0 || j > 0) {
        const cell here = column(m, j)[i];
        if (gap == WM_CIGAR_DELETION) {
            ops[count++] = gap;
            if (here.e == column(m, --j)[i].h - open) gap = 0;
        } else if (gap == WM_CIGAR_INSERTION) {
            ops[count++] = gap;
            if (here.f == column(m, j)[--i].h - open) gap = 0;
        } else if (i > 0 && j > 0 && here.h == column(m, j - 1)[i - 1].h + substitution(q, i, j)) {
            const bool same = q->scoring->identical[q->query.codes[--i]] >> q->target.codes[--j] & 1U;
            ops[count++] = same ? WM_CIGAR_MATCH : WM_CIGAR_MISMATCH;
        } else {
            gap = here.h == here.e ? WM_CIGAR_DELETION : WM_CIGAR_INSERTION;
        }
    }
    return count;
}

static void add_operation(reference_alignment *out, uint32_t op) {
    const bool gap = op == WM_CIGAR_INSERTION || op == WM_CIGAR_DELETION;
    if (out->cigar_runs == 0 || WM_CIGAR_OP(out->cigar[out->cigar_runs - 1]) != op) {
        out->cigar[out->cigar_runs++] = op;
        out->gap_opens += gap;
    }
    out->cigar[out->cigar_runs - 1] += 1U << 4;
    out->matches += op == WM_CIGAR_MATCH;
    out->mismatches += op == WM_CIGAR_MISMATCH;
    out->gap_letters += gap;
}

/* Aligns globally, and fills in the score, the CIGAR and its counts. */
static void find_cigar(question q, uint8_t end_gap, reference_alignment *out) {
    const matrix m = new_matrix(q, q.target.length + 1);
    for (int64_t j = 0; j <= q.target.length; j++) fill_column(&m, j);
    const cell last = column(&m, q.target.length)[q.query.length];
    const int64_t score = end_gap == 0 ? last.h : end_gap == WM_CIGAR_DELETION ? last.e : last.f;
    out->score = score > IMPOSSIBLE / 2 ? score : REFERENCE_NO_PATH;
    uint8_t *ops = allocate(q.query.length + q.target.length, 1);
    int64_t count = out->score == REFERENCE_NO_PATH ? 0 : trace_back(&m, end_gap, ops);
    out->cigar = allocate(count, sizeof *out->cigar);
    while (count > 0) add_operation(out, ops[--count]);
    free(ops);
    free(m.cells);
}

/* ---- One strand, and the better of two ---- */

static question banded(const wm_scoring *scoring, wm_align_mode mode, int64_t band, wm_seq query,
                       wm_seq target) {
    const int64_t corner = target.length - query.length, radius = min(band, query.length + target.length);
    return (question){scoring, mode, query, target, min(0, corner) - radius, max(0, corner) + radius, 0};
}

static reference_alignment align_strand(question q, place end, wm_detail detail) {
    const place begin = find_begin(q, end);
    reference_alignment out = {.score = end.score,
                               .strand = +1,
                               .query_begin = begin.i,
                               .query_end = end.i,
                               .target_begin = begin.j,
                               .target_end = end.j};
    const question between = {.scoring = q.scoring,
                              .mode = WM_GLOBAL,
                              .query = {q.query.codes + begin.i, end.i - begin.i},
                              .target = {q.target.codes + begin.j, end.j - begin.j},
                              .lowest = q.lowest - (begin.j - begin.i),
                              .highest = q.highest - (begin.j - begin.i)};
    if (detail == WM_DETAIL_CIGAR) find_cigar(between, 0, &out);
    return out;
}

static uint8_t *reverse_complement(wm_seq seq) {
    static const char letters[] = "ACGTURYKMBVDH", partners[] = "TGCAAYRMKVBHD";
    uint8_t *codes = reversed(seq.codes, seq.length);
    for (int64_t k = 0; k < seq.length; k++) {
        const char *found = strchr(letters, wm_code_letter(codes[k]));
        if (found) codes[k] = (uint8_t)wm_letter_code(partners[found - letters]);
    }
    return codes;
}

/* ---- The interface ---- */

int64_t reference_score(const wm_scoring *scoring, wm_align_mode mode, wm_seq query, wm_seq target) {
    return find_end(banded(scoring, mode, WM_NO_BAND, query, target)).score;
}

reference_alignment reference_align(const wm_scoring *scoring, wm_align_mode mode, wm_seq query,
                                    wm_seq target) {
    return reference_pair((wm_rules){scoring, mode, WM_DETAIL_CIGAR, false, WM_NO_BAND}, query, target);
}

reference_alignment reference_pair(wm_rules rules, wm_seq query, wm_seq target) {
    const question plus = banded(rules.scoring, rules.mode, rules.band, query, target);
    const place plus_end = find_end(plus);
    if (!rules.both_strands) return align_strand(plus, plus_end, rules.detail);

    uint8_t *codes = reverse_complement(query);
    question minus = plus;
    minus.query.codes = codes;
    const place minus_end = find_end(minus);
    const bool better = minus_end.score > plus_end.score;
    reference_alignment out =
        align_strand(better ? minus : plus, better ? minus_end : plus_end, rules.detail);
    if (better) {
        const int64_t begin = query.length - out.query_end;
        out.query_end = query.length - out.query_begin;
        out.query_begin = begin;
        out.strand = -1;
    }
    free(codes);
    return out;
}

reference_alignment reference_piece(const wm_scoring *scoring, wm_seq query, wm_seq target, wm_piece piece) {
    const question q = {
        scoring, WM_GLOBAL, query, target, piece.diagonals.lowest, piece.diagonals.highest, piece.begin_gap};
    reference_alignment out = {.strand = +1, .query_end = query.length, .target_end = target.length};
    find_cigar(q, piece.end_gap, &out);
    return out;
}
