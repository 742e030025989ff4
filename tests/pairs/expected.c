#include "pairs/expected.h"

#include "runtime/arithmetic.h"

/* ---- Asking the reference ---- */

typedef struct coded_pair {
    wm_seq query, target;
} coded_pair;

static coded_pair encode_row(const problem *p, int64_t i, bool minus) {
    const char *query = p->queries.items[p->pairs[i].query], *target = p->targets.items[p->pairs[i].target];
    return (coded_pair){encode(minus ? reverse_complement(query) : strdup(query)), encode(strdup(target))};
}

static void free_coded(coded_pair pair) {
    free((void *)pair.query.codes);
    free((void *)pair.target.codes);
}

expected expect(const problem *p) {
    const expected e = {p, allocate(p->period, sizeof *e.rows), NULL};
    for (int64_t i = 0; i < p->period; i++) {
        const coded_pair pair = encode_row(p, i, false);
        e.rows[i] = reference_pair(rules_of(p), pair.query, pair.target);
        free_coded(pair);
    }
    return e;
}

static wm_piece random_piece(uint64_t *random, int64_t rows, int64_t columns) {
    static const uint8_t gaps[] = {0, 0, WM_CIGAR_INSERTION, WM_CIGAR_DELETION};
    static const int64_t margins[] = {0, 1, 2, 5, 20, WM_SMALL_LENGTH, WM_SMALL_LENGTH, WM_SMALL_LENGTH};
    const int64_t lowest = wm_min(0, columns - rows) - PICK(random, margins);
    const int64_t highest = wm_max(0, columns - rows) + PICK(random, margins);
    wm_piece piece = {.diagonals = wm_diagonals_within(lowest, highest, rows, columns)};
    piece.begin_gap = PICK(random, gaps);
    piece.end_gap = PICK(random, gaps);
    return piece;
}

expected expect_pieces(const problem *p, uint64_t *random) {
    const expected e = {p, allocate(p->period, sizeof *e.rows), allocate(p->count, sizeof *e.pieces)};
    for (int64_t i = 0; i < p->period; i++) {
        const coded_pair pair = encode_row(p, i, false);
        do {
            free(e.rows[i].cigar);
            e.pieces[i] = random_piece(random, pair.query.length, pair.target.length);
            e.rows[i] = reference_piece(p->scoring, pair.query, pair.target, e.pieces[i]);
        } while (e.rows[i].score == REFERENCE_NO_PATH);
        e.pieces[i].score = (int32_t)e.rows[i].score;
        free_coded(pair);
    }
    for (int64_t i = p->period; i < p->count; i++) e.pieces[i] = e.pieces[i - p->period];
    return e;
}

void free_expected(expected *e) {
    for (int64_t i = 0; i < e->problem->period; i++) free(e->rows[i].cigar);
    free(e->rows);
    free(e->pieces);
}

/* ---- Describing ---- */

/* Row i, with the numbers of `absent` for the columns that are NULL. It borrows the CIGAR. */
static reference_alignment row_of(const wm_hits *hits, int64_t i, reference_alignment absent) {
    reference_alignment a = absent;
    if (hits->score) a.score = hits->score[i];
    if (hits->strand) a.strand = (int)hits->strand[i];
    if (hits->query_end) a.query_end = hits->query_end[i], a.target_end = hits->target_end[i];
    if (hits->query_begin) a.query_begin = hits->query_begin[i], a.target_begin = hits->target_begin[i];
    if (hits->matches) a.matches = hits->matches[i], a.mismatches = hits->mismatches[i];
    if (hits->gap_opens) a.gap_opens = hits->gap_opens[i], a.gap_letters = hits->gap_letters[i];
    if (!hits->cigar_offsets) return a;
    const int64_t begin = hits->cigar_offsets[i], end = hits->cigar_offsets[i + 1];
    if (begin < 0 || end < begin || end > hits->cigar_runs)
        FAIL("row %" PRId64 " has runs %" PRId64 " to %" PRId64 " of %" PRId64, i, begin, end,
             hits->cigar_runs);
    a.cigar = (uint32_t *)hits->cigar + begin;
    a.cigar_runs = end - begin;
    return a;
}

static void describe_alignment(const char *name, reference_alignment a) {
    enum { SHOWN = 60 };
    fprintf(stderr,
            "%s: score %" PRId64 ", strand %+d, query %" PRId64 "-%" PRId64 ", target %" PRId64 "-%" PRId64
            ", %" PRId64 " =, %" PRId64 " X, %" PRId64 " gaps of %" PRId64 "\n  ",
            name, a.score, a.strand, a.query_begin, a.query_end, a.target_begin, a.target_end, a.matches,
            a.mismatches, a.gap_opens, a.gap_letters);
    for (int64_t k = 0; k < a.cigar_runs && k < SHOWN; k++)
        fprintf(stderr, "%u%c", WM_CIGAR_LENGTH(a.cigar[k]), ".ID....=X......."[WM_CIGAR_OP(a.cigar[k])]);
    fputs(a.cigar_runs > SHOWN ? "...\n" : "\n", stderr);
}

static void describe_row(const problem *p, int64_t i) {
    const char *query = p->queries.items[p->pairs[i].query], *target = p->targets.items[p->pairs[i].target];
    describe_problem(p);
    fprintf(stderr, "  query %" PRId64 ", %zu letters: %.330s\n", p->pairs[i].query, strlen(query), query);
    fprintf(stderr, "  target %" PRId64 ", %zu letters: %.330s\n", p->pairs[i].target, strlen(target),
            target);
}

/* ---- Comparing ---- */

/* What differs first, or NULL. */
static const char *difference(reference_alignment a, reference_alignment b) {
    if (a.score != b.score) return "score";
    if (a.strand != b.strand) return "strand";
    if (a.query_end != b.query_end || a.target_end != b.target_end) return "end";
    if (a.query_begin != b.query_begin || a.target_begin != b.target_begin) return "begin";
    if (a.cigar_runs != b.cigar_runs) return "CIGAR";
    for (int64_t k = 0; k < a.cigar_runs; k++)
        if (a.cigar[k] != b.cigar[k]) return "CIGAR";
    if (a.matches != b.matches || a.mismatches != b.mismatches) return "count of letters";
    return a.gap_opens != b.gap_opens || a.gap_letters != b.gap_letters ? "count of gaps" : NULL;
}

void check_row(const expected *e, const wm_hits *hits, int64_t i) {
    const reference_alignment right = e->rows[i % e->problem->period], found = row_of(hits, i, right);
    const char *fault = difference(found, right);
    if (!fault) return;
    describe_row(e->problem, i);
    if (e->pieces)
        fprintf(stderr, "  a piece on diagonals %d to %d, with begin_gap %d and end_gap %d\n",
                e->pieces[i].diagonals.lowest, e->pieces[i].diagonals.highest, e->pieces[i].begin_gap,
                e->pieces[i].end_gap);
    describe_alignment("expected", right);
    describe_alignment("found (or expected, where not asked for)", found);
    FAIL("row %" PRId64 " has the wrong %s", i, fault);
}

/* ---- Following a CIGAR ---- */

static bool is_within_band(const problem *p, coded_pair pair, int64_t i, int64_t j) {
    const int64_t corner = pair.target.length - pair.query.length;
    return i <= pair.query.length && j <= pair.target.length &&
           wm_max(wm_min(0, corner) - (j - i), (j - i) - wm_max(0, corner)) <= p->options.band;
}

/* Whether a path may stop this many letters from a corner. */
static bool may_stop(int32_t mode, int64_t query_letters, int64_t target_letters) {
    const int whole = (query_letters == 0) + (target_letters == 0);
    if (mode == WM_FIT) return query_letters == 0;
    return mode == WM_LOCAL || whole >= (mode == WM_GLOBAL ? 2 : 1);
}

/* Moves the end of `path` on by a run, and gives whether the run was true to the letters and the band. */
static bool follow_run(const problem *p, coded_pair pair, uint32_t run, reference_alignment *path) {
    const uint32_t op = WM_CIGAR_OP(run), length = WM_CIGAR_LENGTH(run);
    const bool gap = op == WM_CIGAR_INSERTION || op == WM_CIGAR_DELETION;
    path->query_end += op == WM_CIGAR_DELETION ? 0 : length;
    path->target_end += op == WM_CIGAR_INSERTION ? 0 : length;
    if (length == 0 || !is_within_band(p, pair, path->query_end, path->target_end)) return false;
    if (gap) {
        path->score -= p->scoring->gap_open + (int64_t)(length - 1) * p->scoring->gap_extend;
        path->gap_opens++;
        path->gap_letters += length;
        return true;
    }
    for (int64_t back = length; back > 0; back--) {
        const uint8_t q = pair.query.codes[path->query_end - back],
                      t = pair.target.codes[path->target_end - back];
        if (op != (p->scoring->identical[q] >> t & 1U ? WM_CIGAR_MATCH : WM_CIGAR_MISMATCH)) return false;
        path->score += p->scoring->substitution[q][t];
    }
    *(op == WM_CIGAR_MATCH ? &path->matches : &path->mismatches) += length;
    return true;
}

/* What is wrong with an alignment whose coordinates are those of its own strand, or NULL. */
static const char *flaw(const problem *p, coded_pair pair, reference_alignment a) {
    const int64_t i = a.query_begin, j = a.target_begin;
    if (i < 0 || j < 0 || !is_within_band(p, pair, i, j) || !may_stop(p->options.mode, i, j)) return "begin";
    if (!may_stop(p->options.mode, pair.query.length - a.query_end, pair.target.length - a.target_end))
        return "end";
    reference_alignment path = {0, a.strand, i, i, j, j, .cigar_runs = a.cigar_runs, .cigar = a.cigar};
    for (int64_t k = 0; k < a.cigar_runs; k++) {
        if (k > 0 && WM_CIGAR_OP(a.cigar[k]) == WM_CIGAR_OP(a.cigar[k - 1])) return "division into runs";
        if (!follow_run(p, pair, a.cigar[k], &path)) return "letters or band";
    }
    return difference(a, path);
}

void check_cigar(const problem *p, const wm_hits *hits, int64_t i) {
    const reference_alignment found = row_of(hits, i, (reference_alignment){.strand = +1});
    const coded_pair pair = encode_row(p, i, found.strand < 0);
    reference_alignment on_strand = found;
    if (found.strand < 0) {
        on_strand.query_begin = pair.query.length - found.query_end;
        on_strand.query_end = pair.query.length - found.query_begin;
    }
    const char *fault = flaw(p, pair, on_strand);
    free_coded(pair);
    if (!fault) return;
    describe_row(p, i);
    describe_alignment("found", found);
    FAIL("the CIGAR of row %" PRId64 " does not suit its %s", i, fault);
}
