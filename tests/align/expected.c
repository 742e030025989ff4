#include "align/expected.h"

#include <math.h>

#include "align/statistics.h"

/* ---- Searching ---- */

static wm_seq copy_strand(const wm_sequences *set, int64_t i, bool minus) {
    const int64_t length = wm_sequences_length(set, i);
    char *text = allocate(length + 1, 1);
    (minus ? wm_sequences_reverse_complement : wm_sequences_letters)(set, i, 0, length, text);
    return encode(text);
}

static void score_all_pairs(expected *e) {
    const problem *p = e->problem;
    const int64_t targets = p->targets->count;
    e->row_count = p->queries->count * e->strands;
    e->rows = allocate(e->row_count, sizeof *e->rows);
    e->scores = allocate(e->row_count * targets, sizeof *e->scores);
    for (int64_t row = 0; row < e->row_count; row++) {
        e->rows[row] = copy_strand(p->queries, row / e->strands, row % e->strands);
        for (int64_t t = 0; t < targets; t++)
            e->scores[row * targets + t] = reference_score(p->scoring, (wm_align_mode)p->options.mode,
                                                           e->rows[row], wm_sequences_at(p->targets, t));
    }
}

static expected_hit better_strand(const expected *e, int64_t query, int64_t target) {
    const int64_t targets = e->problem->targets->count;
    const int64_t plus = e->scores[query * e->strands * targets + target];
    const int64_t minus = e->scores[((query + 1) * e->strands - 1) * targets + target];
    return (expected_hit){query, target, minus > plus ? -1 : +1,
                          NAN,   NAN,    {.score = minus > plus ? minus : plus}};
}

/* Fills in the statistics, and tells whether the pair is a hit at all. */
static bool judge(const problem *p, expected_hit *hit) {
    wm_karlin karlin;
    const int32_t score = (int32_t)hit->alignment.score;
    if (p->options.mode != WM_LOCAL) return true;
    if (score == 0) return false;
    if (!wm_karlin_find(p->scoring, &karlin)) return true;
    const double space = wm_search_space(&karlin, wm_sequences_length(p->queries, hit->query),
                                         wm_sequences_total_length(p->targets), p->targets->count);
    hit->evalue = wm_evalue(&karlin, space, score);
    hit->bit_score = wm_bit_score(&karlin, score);
    return hit->evalue <= (p->options.evalue == WM_DEFAULT_EVALUE ? 10 : p->options.evalue);
}

static int by_rank(const void *left, const void *right) {
    const expected_hit *a = left, *b = right;
    if (a->alignment.score != b->alignment.score) return a->alignment.score > b->alignment.score ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

static void align_hit(const expected *e, expected_hit *hit) {
    const problem *p = e->problem;
    const wm_seq query = e->rows[hit->query * e->strands + (hit->strand < 0)];
    const reference_alignment a = reference_align(p->scoring, (wm_align_mode)p->options.mode, query,
                                                  wm_sequences_at(p->targets, hit->target));
    hit->alignment = a;
    if (hit->strand > 0) return;
    hit->alignment.query_begin = query.length - a.query_end;
    hit->alignment.query_end = query.length - a.query_begin;
}

expected expect(const problem *p) {
    const bool both = p->scoring->alphabet == WM_NUCLEOTIDE && p->options.strands != WM_STRANDS_PLUS;
    expected e = {.problem = p, .strands = both ? 2 : 1};
    score_all_pairs(&e);
    e.hits = allocate(p->queries->count * p->targets->count, sizeof *e.hits);
    for (int64_t query = 0; query < p->queries->count; query++) {
        expected_hit *hits = e.hits + e.count;
        int64_t count = 0;
        for (int64_t target = 0; target < p->targets->count; target++) {
            hits[count] = better_strand(&e, query, target);
            count += judge(p, &hits[count]);
        }
        qsort(hits, (size_t)count, sizeof *hits, by_rank);
        e.count += count < p->options.top ? count : p->options.top;
    }
    if (p->options.detail > WM_DETAIL_SCORE)
        for (int64_t i = 0; i < e.count; i++) align_hit(&e, &e.hits[i]);
    return e;
}

void free_expected(expected *e) {
    for (int64_t i = 0; i < e->count; i++) free(e->hits[i].alignment.cigar);
    for (int64_t row = 0; row < e->row_count; row++) free((void *)e->rows[row].codes);
    free(e->hits);
    free(e->rows);
    free(e->scores);
}

/* ---- Describing ---- */

static void describe_set(const char *name, const wm_sequences *set) {
    enum { SHOWN = 40 };
    fprintf(stderr, "  %" PRId64 " %s, of lengths", set->count, name);
    for (int64_t i = 0; i < set->count && i < SHOWN; i++)
        fprintf(stderr, " %" PRId64, wm_sequences_length(set, i));
    fputs(set->count > SHOWN ? " ...\n" : "\n", stderr);
}

void describe_problem(const problem *p) {
    static const char *const modes[] = {"local", "global", "fit", "overlap"};
    const wm_search_options *o = &p->options;
    const wm_search_tuning *t = &p->tuning;
    fprintf(stderr, "  %s; substitutions from %d to %d\n", wm_scoring_describe(p->scoring)->description,
            p->scoring->lowest, p->scoring->highest);
    fprintf(stderr, "  %s, detail %d, strands %d, top %" PRId64 ", evalue %g, %d threads\n", modes[o->mode],
            o->detail, o->strands, o->top, o->evalue, p->threads);
    fprintf(stderr,
            "  portion_weight %" PRId64 ", batch_scores %" PRId64 ", batch_pairs %" PRId64
            ", long_target %" PRId64 ", strategy %d\n",
            t->portion_weight, t->batch_scores, t->batch_pairs, t->long_target, t->strategy);
    describe_set("queries", p->queries);
    describe_set("targets", p->targets);
}

static void describe_sequence(const char *name, int64_t number, wm_seq seq) {
    enum { SHOWN = 80 };
    fprintf(stderr, "  %s %" PRId64 ", %" PRId64 " letters: ", name, number, seq.length);
    for (int64_t i = 0; i < seq.length && i < SHOWN; i++) fputc(wm_code_letter(seq.codes[i]), stderr);
    fputs(seq.length > SHOWN ? "...\n" : "\n", stderr);
}

static void describe_pair(const expected *e, int64_t row, int64_t target) {
    const wm_sequences *targets = e->problem->targets;
    describe_sequence(row % e->strands ? "minus strand of query" : "query", row / e->strands, e->rows[row]);
    describe_sequence("target", target, wm_sequences_at(targets, target));
    fprintf(stderr, "  their true score is %" PRId64 "\n", e->scores[row * targets->count + target]);
}

/* ---- Comparing ---- */

static bool same_number(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static bool same_cigar(const wm_hits *hits, int64_t i, const reference_alignment *a) {
    const int64_t begin = hits->cigar_offsets[i], runs = hits->cigar_offsets[i + 1] - begin;
    return runs == a->cigar_runs &&
           memcmp(hits->cigar + begin, a->cigar, (size_t)runs * sizeof *a->cigar) == 0;
}

/* What row i has wrong, or NULL. */
static const char *difference(const expected *e, const wm_hits *hits, int64_t i) {
    if (i >= hits->count) return "is missing";
    if (i >= e->count) return "is one too many";
    const expected_hit *hit = &e->hits[i];
    const reference_alignment *a = &hit->alignment;
    if (hits->query[i] != hit->query || hits->target[i] != hit->target) return "has the wrong pair";
    if (hits->score[i] != a->score) return "has the wrong score";
    if (hits->strand[i] != hit->strand) return "has the wrong strand";
    if (!same_number(hits->evalue[i], hit->evalue) || !same_number(hits->bit_score[i], hit->bit_score))
        return "has the wrong statistics";
    if (!hits->query_end) return NULL;
    if (hits->query_end[i] != a->query_end || hits->target_end[i] != a->target_end)
        return "has the wrong end";
    if (!hits->query_begin) return NULL;
    if (hits->query_begin[i] != a->query_begin || hits->target_begin[i] != a->target_begin)
        return "has the wrong begin";
    if (!hits->cigar) return NULL;
    if (hits->matches[i] != a->matches || hits->mismatches[i] != a->mismatches ||
        hits->gap_opens[i] != a->gap_opens || hits->gap_letters[i] != a->gap_letters)
        return "has the wrong counts";
    return same_cigar(hits, i, a) ? NULL : "has the wrong CIGAR";
}

static void check_columns(const wm_hits *hits, int32_t detail) {
    const void *const ends[] = {hits->query_end, hits->target_end};
    const void *const begins[] = {hits->query_begin, hits->target_begin};
    const void *const paths[] = {hits->matches,     hits->mismatches,    hits->gap_opens,
                                 hits->gap_letters, hits->cigar_offsets, hits->cigar};
    for (int i = 0; i < COUNT_OF(ends); i++) CHECK((ends[i] != NULL) == (detail >= WM_DETAIL_END));
    for (int i = 0; i < COUNT_OF(begins); i++) CHECK((begins[i] != NULL) == (detail >= WM_DETAIL_SPAN));
    for (int i = 0; i < COUNT_OF(paths); i++) CHECK((paths[i] != NULL) == (detail >= WM_DETAIL_CIGAR));
}

void check_hits(const expected *e, wm_hits *hits) {
    check_columns(hits, e->problem->options.detail);
    for (int64_t i = 0; i < e->count || i < hits->count; i++) {
        const char *fault = difference(e, hits, i);
        if (!fault) continue;
        describe_problem(e->problem);
        if (i < e->count) {
            fputs("expected:\n", stderr);
            describe_pair(e, e->hits[i].query * e->strands + (e->hits[i].strand < 0), e->hits[i].target);
        }
        if (i < hits->count) {
            fprintf(stderr, "found, with score %d:\n", hits->score[i]);
            describe_pair(e, hits->query[i] * e->strands + (hits->strand[i] < 0), hits->target[i]);
        }
        FAIL("row %" PRId64 " %s", i, fault);
    }
    wm_hits_free(hits);
}

void check_sweep_scores(const expected *e, const int32_t *found, bool bounds) {
    const int64_t targets = e->problem->targets->count;
    for (int64_t i = 0; i < e->row_count * targets; i++) {
        if (found[i] == e->scores[i] || found[i] == WM_SCORE_UNKNOWN || (bounds && found[i] > e->scores[i]))
            continue;
        describe_problem(e->problem);
        describe_pair(e, i / targets, i % targets);
        FAIL("a sweep for %s gave %d", bounds ? "upper bounds" : "exact scores", found[i]);
    }
}
