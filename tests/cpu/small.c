/* Holds wm_cpu_align_small to the reference, leaning on what its groups, widths and checkpoints depend on. */
#include "align/cpu/small/batch.h"
#include "cpu/cases.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"

enum { MOST_PAIRS = 600, WIDE_COLUMNS = 9 };

static const wm_small_kernel *kernel;

typedef struct pair_list {
    wm_small_pair items[MOST_PAIRS];
    int count;
} pair_list;

typedef struct results {
    int32_t score[MOST_PAIRS];
    int8_t strand[MOST_PAIRS];
    int64_t wide[WIDE_COLUMNS][MOST_PAIRS]; /* in the order of wm_columns */
    wm_small_outcome outcome;
} results;

static void add_pair(pair_list *list, wm_seq query, wm_seq target) {
    CHECK(list->count < MOST_PAIRS);
    list->items[list->count++] =
        (wm_small_pair){query.codes, target.codes, (int32_t)query.length, (int32_t)target.length};
}

static wm_seq query_of(wm_small_pair pair) { return (wm_seq){pair.query, pair.query_length}; }
static wm_seq target_of(wm_small_pair pair) { return (wm_seq){pair.target, pair.target_length}; }

static wm_status align(test_case *c, wm_rules rules, const pair_list *list, const wm_piece *pieces,
                       results *r) {
    int64_t(*const w)[MOST_PAIRS] = r->wide;
    const wm_small_batch batch = {
        .rules = rules,
        .pairs = list->items,
        .count = list->count,
        .pieces = pieces,
        .columns = {r->score, r->strand, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]}};
    return wm_cpu_align_small(c->ctx, kernel, &batch, &r->outcome);
}

static bool same_span(const results *r, int i, const reference_alignment *e, wm_detail detail) {
    return r->score[i] == e->score && r->strand[i] == e->strand &&
           (detail < WM_DETAIL_END || (r->wide[0][i] == e->query_end && r->wide[1][i] == e->target_end)) &&
           (detail < WM_DETAIL_SPAN || (r->wide[2][i] == e->query_begin && r->wide[3][i] == e->target_begin));
}

static bool same_cigar(const results *r, int i, const reference_alignment *e) {
    const int64_t begin = i > 0 ? r->wide[8][i - 1] : 0;
    return r->wide[4][i] == e->matches && r->wide[5][i] == e->mismatches && r->wide[6][i] == e->gap_opens &&
           r->wide[7][i] == e->gap_letters && r->wide[8][i] - begin == e->cigar_runs &&
           memcmp(r->outcome.runs + begin, e->cigar, (size_t)e->cigar_runs * sizeof *e->cigar) == 0;
}

/* Tries each detail up to that of the rules. */
static void check_rules(test_case *c, wm_rules rules, const pair_list *list) {
    static reference_alignment expected[MOST_PAIRS];
    static results r;
    for (int i = 0; i < list->count; i++)
        expected[i] = reference_pair(rules, query_of(list->items[i]), target_of(list->items[i]));
    const wm_detail fullest = rules.detail;
    for (rules.detail = WM_DETAIL_SCORE; rules.detail <= fullest; rules.detail++) {
        CHECK_OK(c->ctx, align(c, rules, list, NULL, &r));
        for (int i = 0; i < list->count; i++)
            if (!same_span(&r, i, &expected[i], rules.detail) ||
                (rules.detail == WM_DETAIL_CIGAR && !same_cigar(&r, i, &expected[i])))
                FAIL("seed %" PRIu64 ", %s, mode %d, detail %d, band %" PRId64 ": pair %d, of %d by %d",
                     c->seed, c->scoring->description, rules.mode, rules.detail, rules.band, i,
                     list->items[i].query_length, list->items[i].target_length);
        wm_free(r.outcome.runs);
    }
    for (int i = 0; i < list->count; i++) free(expected[i].cigar);
}

static wm_rules plain_rules(const test_case *c, wm_align_mode mode) {
    return (wm_rules){c->scoring, mode, WM_DETAIL_CIGAR, false, WM_NO_BAND};
}

static void check_modes(test_case *c, const pair_list *list) {
    for (wm_align_mode mode = WM_LOCAL; mode <= WM_OVERLAP; mode++)
        check_rules(c, plain_rules(c, mode), list);
}

static void check_random_rules(test_case *c, const pair_list *list) {
    wm_rules rules = plain_rules(c, (wm_align_mode)(c->seed % 4));
    rules.both_strands = c->scoring->alphabet == WM_NUCLEOTIDE && one_in(&c->random, 4);
    if (one_in(&c->random, 2)) rules.band = edgy_length(c, 20) - 1;
    check_rules(c, rules, list);
}

static void check_pieces(test_case *c, const pair_list *list) {
    static const uint8_t gaps[] = {0, WM_CIGAR_INSERTION, WM_CIGAR_DELETION};
    static reference_alignment expected[MOST_PAIRS];
    static wm_piece pieces[MOST_PAIRS];
    static results r;
    for (int i = 0; i < list->count; i++) {
        const wm_small_pair pair = list->items[i];
        const int64_t band = one_in(&c->random, 2) ? WM_NO_BAND : edgy_length(c, 40) - 1;
        expected[i].cigar = NULL;
        do {
            free(expected[i].cigar);
            pieces[i] = (wm_piece){0, wm_diagonals_of_band(band, pair.query_length, pair.target_length),
                                   PICK(&c->random, gaps), PICK(&c->random, gaps)};
            expected[i] = reference_piece(c->scoring, query_of(pair), target_of(pair), pieces[i]);
        } while (expected[i].score == REFERENCE_NO_PATH);
        pieces[i].score = (int32_t)expected[i].score;
    }
    CHECK_OK(c->ctx, align(c, plain_rules(c, WM_LOCAL), list, pieces, &r));
    for (int i = 0; i < list->count; i++) {
        if (!same_cigar(&r, i, &expected[i])) FAIL("seed %" PRIu64 ": piece %d", c->seed, i);
        free(expected[i].cigar);
    }
    wm_free(r.outcome.runs);
}

/* ---- Random cases ---- */

/* For a longer look, set WM_TEST_EFFORT to a factor. */
static uint64_t rounds(uint64_t usual) {
    const char *effort = getenv("WM_TEST_EFFORT");
    return usual * (effort ? strtoull(effort, NULL, 10) : 1);
}

/* With a scoring for which pairs of these lengths are small. */
static test_case *random_case(uint64_t seed, int64_t most) {
    test_case *c = new_case(seed);
    do use_scoring(c, random_scoring(c->ctx, &c->random));
    while (2 * most * (c->scoring->gap_open + wm_max(c->scoring->highest, -c->scoring->lowest)) >=
           WM_SMALL_SCORE_RANGE);
    return c;
}

/* Some sides are empty, and half of the targets are related to their queries. */
static pair_list random_pairs(test_case *c, int64_t count, int64_t most, bool shared) {
    pair_list list = {.count = 0};
    wm_seq query = {0};
    for (int i = 0; i < count; i++) {
        if (i == 0 || !shared) query = add_random(c, edgy_length(c, most + 1) - 1);
        const int64_t length = edgy_length(c, most + 1) - 1;
        add_pair(&list, query, i % 2 ? add_random(c, length) : add_relative(c, query, length));
    }
    return list;
}

static void solos(void) {
    for (uint64_t seed = 0; seed < rounds(200); seed++) {
        const int64_t most = seed % 3 ? 120 : 8;
        test_case *c = random_case(seed, most);
        const pair_list list = random_pairs(c, 1, most, false);
        check_random_rules(c, &list);
        check_pieces(c, &list);
        free_case(c);
    }
}

static void groups(void) {
    for (uint64_t seed = 0; seed < rounds(90); seed++) {
        const int64_t most = seed % 5 ? 24 : 2 * kernel->vector_bytes + 8;
        test_case *c = random_case(seed, most);
        const pair_list list =
            random_pairs(c, edgy_length(c, 3 * kernel->vector_bytes / 2), most, seed % 3 == 0);
        check_random_rules(c, &list);
        free_case(c);
    }
}

/* With many diagonals to search, a local begin is found by following the forward peaks. */
static void far_begins(void) {
    for (uint64_t seed = 0; seed < rounds(24); seed++) {
        test_case *c = random_case(seed, 250);
        pair_list list = {.count = 0};
        const wm_seq query = add_random(c, 150 + edgy_length(c, 100));
        for (int i = 0; i < (seed % 8 ? 1 : 8); i++)
            add_pair(&list, query, add_relative(c, query, 150 + edgy_length(c, 100)));
        wm_rules rules = plain_rules(c, WM_LOCAL);
        if (seed % 3 == 0) rules.band = 40 + edgy_length(c, 40);
        check_rules(c, rules, &list);
        free_case(c);
    }
}

/* The path is read from the search back. Repeats give it ties, few or too many, and a long gap may take more
 * diagonals than are kept. */
static void retraced_paths(void) {
    static const char *const pairs[][2] = {{"P*80 W*20 A*9 C*20", "G*80 W*20 A*4 C*20"},
                                           {"P*80 W*20 A*30 P*6 A*30 C*20", "G*80 W*20 A*28 K*7 A*31 C*20"},
                                           {"P*80 W*20 A*550 C*20", "G*80 W*20 A*547 C*20"},
                                           {"W*40 P*130 C*40", "W*40 C*40"},
                                           {"W*40 P*170 C*40", "W*40 C*40"}};
    static const int32_t gaps[][2] = {{12, 1}, {2, 2}, {3, 0}, {0, 0}};
    for (int g = 0; g < COUNT_OF(gaps); g++) {
        test_case *c = new_case((uint64_t)g);
        use_scoring(c, matrix_scoring(c->ctx, "BLOSUM62", gaps[g][0], gaps[g][1]));
        pair_list list = {.count = 0};
        for (int i = 0; i < COUNT_OF(pairs); i++) {
            const wm_seq a = add_pattern(c, pairs[i][0]), b = add_pattern(c, pairs[i][1]);
            add_pair(&list, a, b);
            add_pair(&list, b, a);
        }
        check_rules(c, plain_rules(c, WM_LOCAL), &list);
        free_case(c);
    }
}

/* Little memory makes leaves of a few columns, under several levels of checkpoints. */
static void checkpoints(void) {
    for (uint64_t seed = 0; seed < rounds(8); seed++) {
        test_case *c = random_case(seed, 500);
        pair_list list = {.count = 0};
        const wm_seq query = add_random(c, 300 + edgy_length(c, 100));
        add_pair(&list, query, add_relative(c, query, 300 + edgy_length(c, 200)));
        CHECK_OK(c->ctx, wm_context_set_memory(c->ctx, wm_memory_used(c->ctx) + (96 << 10)));
        check_random_rules(c, &list);
        check_pieces(c, &list);
        free_case(c);
    }
}

/* ---- Chosen cases ---- */

/* More than fit a lot, in families and on their own. */
static void many_pairs(void) {
    test_case *c = new_case(0);
    const wm_seq source = add_random(c, 2 * MOST_PAIRS);
    pair_list list = {.count = 0};
    for (int i = 0; i < MOST_PAIRS; i++) {
        const int first = i < MOST_PAIRS / 2 ? i / 100 : i;
        add_pair(&list, (wm_seq){source.codes + first, 9 + first % 7},
                 (wm_seq){source.codes + i, edgy_length(c, 30)});
    }
    check_modes(c, &list);
    free_case(c);
}

/* The best alignments jump over many lanes and vectors. */
static void long_gaps(void) {
    for (int32_t extend = 0; extend < 2; extend++) {
        test_case *c = new_case((uint64_t)extend);
        use_scoring(c, matrix_scoring(c->ctx, "BLOSUM62", 12, extend));
        const wm_seq split = add_pattern(c, "P*70 W*20 P*150 C*20 P"), whole = add_pattern(c, "W*20 C*20");
        pair_list list = {.count = 0};
        add_pair(&list, split, whole);
        add_pair(&list, whole, split);
        check_modes(c, &list);
        free_case(c);
    }
}

/* Scores step across the top of 16 bits, scaled or not, and across the bottom, solo and in groups. */
static void ends_of_the_lanes(void) {
    static const struct {
        int32_t match, mismatch, open, extend, shortest, longest, step, copies;
    } ramps[] = {{900, -1, 2, 1, 68, 76, 1, 1},       {1, -600, 400, 400, 20, 105, 3, 1},
                 {31, -1, 14000, 1, 74, 79, 1, 8},    {127, -1, 30000, 1, 35, 43, 2, 8},
                 {127, -1, 32767, 32000, 3, 9, 1, 8}, {1, -128, 700, 700, 10, 50, 4, 8}};
    for (int i = 0; i < COUNT_OF(ramps); i++) {
        test_case *c = new_case((uint64_t)i);
        use_scoring(c,
                    match_scoring(c->ctx, ramps[i].match, ramps[i].mismatch, ramps[i].open, ramps[i].extend));
        const wm_seq a = add_pattern(c, "A*300"), g = add_pattern(c, "G*300");
        for (int64_t length = ramps[i].shortest; length <= ramps[i].longest; length += ramps[i].step) {
            pair_list list = {.count = 0};
            for (int k = 0; k < 2 * ramps[i].copies; k++)
                add_pair(&list, (wm_seq){a.codes, length}, (wm_seq){k % 2 ? a.codes : g.codes, length});
            check_modes(c, &list);
            check_rules(c, (wm_rules){c->scoring, WM_GLOBAL, WM_DETAIL_CIGAR, false, 1}, &list);
        }
        free_case(c);
    }
}

/* Rows and columns pass what a signed lane holds. */
static void longest_sides(void) {
    test_case *c = new_case(0);
    use_scoring(c, matrix_scoring(c->ctx, "BLOSUM62", 12, 0));
    const wm_seq giant = add_pattern(c, "P*32800 W*2 P*8"), tiny = add_pattern(c, "W*2");
    pair_list wide = {.count = 0}, tall = {.count = 0};
    for (int k = 0; k < 2; k++) add_pair(&wide, tiny, (wm_seq){giant.codes, giant.length - k});
    add_pair(&tall, giant, tiny);
    CHECK_OK(c->ctx, wm_context_set_threads(c->ctx, 1));
    check_rules(c, plain_rules(c, WM_LOCAL), &wide);
    check_rules(c, plain_rules(c, WM_FIT), &wide);
    check_rules(c, plain_rules(c, WM_OVERLAP), &tall);
    free_case(c);
}

static wm_status align_and_free(test_case *c, const void *list) {
    static results r;
    const wm_status status = align(c, plain_rules(c, WM_FIT), list, NULL, &r);
    wm_free(r.outcome.runs);
    return status;
}

static void conduct(void) {
    test_case *c = new_case(0);
    pair_list list = random_pairs(c, 40, 20, false);
    add_pair(&list, add_random(c, 300), add_random(c, 300));
    CHECK_OK(c->ctx, wm_context_set_memory(c->ctx, 512 << 10));
    check_conduct(c, align_and_free, &list, 0);
    free_case(c);
}

void check_small(const wm_small_kernel *chosen) {
    kernel = chosen;
    RUN(solos);
    RUN(groups);
    RUN(far_begins);
    RUN(retraced_paths);
    RUN(checkpoints);
    RUN(many_pairs);
    RUN(long_gaps);
    RUN(ends_of_the_lanes);
    RUN(longest_sides);
    RUN(conduct);
}
