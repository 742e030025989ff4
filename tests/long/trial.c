#include "long/trial.h"

#include "align/block.h"
#include "runtime/context.h"
#include "runtime/progress.h"

/* ---- Making trials ---- */

wm_scoring *tied_scoring(const rig *r, uint64_t *random) {
    static const int32_t costs[][4] = {{1, -1, 1, 1}, {1, 0, 0, 0},  {2, -2, 2, 0}, {1, -1, 2, 1},
                                       {2, -3, 7, 2}, {1, -4, 2, 2}, {1, -9, 3, 0}, {2, -1, 2, 1}};
    const int32_t *c = PICK(random, costs);
    return match_scoring(r->inputs, c[0], c[1], c[2], c[3]);
}

wm_scoring *any_scoring(const rig *r, uint64_t *random) {
    return one_in(random, 2) ? tied_scoring(r, random) : random_scoring(r->inputs, random);
}

void choose_blocks(trial *t, uint64_t *random) {
    static const int32_t stripes[] = {1, 1, 1, 2, 0}, columns[] = {17, 64, 100, 256, 300, 0};
    t->tuning.block_rows = PICK(random, stripes) * WM_STRIPE;
    t->tuning.block_columns = PICK(random, columns);
    t->threads = (int32_t)random_between(random, 1, 3);
}

trial make_trial(const wm_scoring *scoring, uint64_t *random) {
    static const int64_t bands[] = {0, 1, 7, 60, 400}, piece_cells[] = {1, 200, 5000, 5000, 100000, 0};
    trial t = {.rules = {.scoring = scoring, .detail = WM_DETAIL_CIGAR}};
    t.rules.mode = (wm_align_mode)random_between(random, WM_LOCAL, WM_OVERLAP);
    t.rules.both_strands = scoring->alphabet == WM_NUCLEOTIDE && one_in(random, 2);
    t.rules.band = one_in(random, 3) ? PICK(random, bands) : WM_NO_BAND;
    t.tuning.piece_cells = PICK(random, piece_cells);
    t.tuning.anchored_cells = !one_in(random, 4);
    t.tuning.window_rows = random_between(random, 1, 300);
    choose_blocks(&t, random);
    return t;
}

static void add_codes(trial *t, wm_long_pair pair) {
    CHECK(t->count < MOST_PAIRS);
    t->pairs[t->count] = pair;
    t->expected[t->count++] = reference_pair(t->rules, pair.query, pair.target);
}

void add_pair(trial *t, char *query, char *target) {
    add_codes(t, (wm_long_pair){encode(query), encode(target)});
}

wm_long_pair pair_somehow(const trial *t, uint64_t *random, char *a, char *b) {
    const bool swap = one_in(random, 2);
    wm_seq query = encode(swap ? b : a);
    if (t->rules.both_strands && one_in(random, 2)) {
        uint8_t *minus = allocate(query.length, 1);
        wm_reverse_complement(query, minus);
        free((void *)query.codes);
        query.codes = minus;
    }
    return (wm_long_pair){query, encode(swap ? a : b)};
}

void add_pair_somehow(trial *t, uint64_t *random, char *a, char *b) {
    add_codes(t, pair_somehow(t, random, a, b));
}

void free_trial(trial *t) {
    for (int64_t k = 0; k < t->count; k++) {
        free((void *)t->pairs[k].query.codes);
        free((void *)t->pairs[k].target.codes);
        free(t->expected[k].cigar);
    }
    wm_scoring_free((wm_scoring *)t->rules.scoring);
}

/* ---- Comparing ---- */

static bool is_expected(wm_detail detail, const wm_long_result *r, const reference_alignment *e) {
    const bool end = detail >= WM_DETAIL_END, span = detail >= WM_DETAIL_SPAN,
               cigar = detail >= WM_DETAIL_CIGAR;
    return r->score == e->score && r->strand == e->strand && r->query_end == end * e->query_end &&
           r->target_end == end * e->target_end && r->query_begin == span * e->query_begin &&
           r->target_begin == span * e->target_begin && r->matches == cigar * e->matches &&
           r->mismatches == cigar * e->mismatches && r->gap_opens == cigar * e->gap_opens &&
           r->gap_letters == cigar * e->gap_letters && r->cigar_runs == cigar * e->cigar_runs &&
           (r->cigar_runs == 0 || memcmp(r->cigar, e->cigar, (size_t)r->cigar_runs * sizeof *r->cigar) == 0);
}

static void describe(const trial *t) {
    const wm_rules rules = t->rules;
    fprintf(stderr,
            "%s; mode %d, detail %d, both strands %d, band %" PRId64 "; blocks %d by %d, pieces %" PRId64
            "\n",
            rules.scoring->description, rules.mode, rules.detail, rules.both_strands, rules.band,
            t->tuning.block_rows, t->tuning.block_columns, t->tuning.piece_cells);
    for (int64_t k = 0; k < t->count; k++)
        fprintf(stderr, "pair %" PRId64 ": %" PRId64 " by %" PRId64 "\n", k, t->pairs[k].query.length,
                t->pairs[k].target.length);
}

#define ROW_FORMAT                                                                                           \
    "score %" PRId64 ", strand %d, query %" PRId64 "-%" PRId64 ", target %" PRId64 "-%" PRId64 ", %" PRId64  \
    " runs"
#define ROW(r)                                                                                               \
    (int64_t)(r)->score, (r)->strand, (r)->query_begin, (r)->query_end, (r)->target_begin, (r)->target_end,  \
        (r)->cigar_runs

static void check_results(const trial *t, const wm_long_result *results) {
    for (int64_t k = 0; k < t->count; k++) {
        if (is_expected(t->rules.detail, &results[k], &t->expected[k])) continue;
        describe(t);
        FAIL("pair %" PRId64 " has " ROW_FORMAT "\nand the reference " ROW_FORMAT, k, ROW(&results[k]),
             ROW(&t->expected[k]));
    }
}

/* ---- Running ---- */

wm_status attempt(wm_context *ctx, const trial *t) {
    wm_long_job job = {.rules = t->rules,
                       .pairs = t->pairs,
                       .count = t->count,
                       .checkpoint = t->checkpoint,
                       .tuning = t->tuning};
    CHECK_OK(ctx, wm_crew_choose(ctx, 0, &job.crew));
    double cells = 0;
    for (int64_t k = 0; k < t->count; k++)
        cells += (double)(t->pairs[k].query.length * t->pairs[k].target.length);

    wm_long_result results[MOST_PAIRS] = {0};
    wm_progress_begin(ctx, "aligning", cells);
    const wm_status status = wm_align_long(&job, results);
    if (status == WM_OK) check_results(t, results);
    if (status == WM_OK && ctx->progress.hook) CHECK_EQUAL(ctx->progress.done + 0.5, cells);
    CHECK(wm_progress_end(ctx, WM_EINVAL) == WM_EINVAL); /* so that the hook has no more say */
    for (int64_t k = 0; k < t->count; k++) wm_free(results[k].cigar);
    return status;
}

void check_trial(const rig *r, const trial *t) {
    wm_context *ctx = open_context(r, t->threads);
    if (attempt(ctx, t) != WM_OK) {
        describe(t);
        FAIL("the job failed: %s", wm_context_error(ctx));
    }
    close_context(ctx);
}
