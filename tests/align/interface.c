/* What the search call refuses, and what its defaults are. No back end has a say in either. */
#include <math.h>

#include "align/searcher.h"

static rig r = {.devices = "cpu"};

static problem pair_problem(wm_scoring *scoring, const char *query, const char *target) {
    texts queries = {0}, targets = {0};
    add_text(&queries, expand(query));
    add_text(&targets, expand(target));
    return make_problem(&r, scoring, queries, targets);
}

static problem protein_problem(void) {
    return pair_problem(matrix_scoring(r.inputs, "BLOSUM62", 12, 1), "MKWVCHWY", "AAMKWVCHWYAA");
}

static void check_refused(const problem *p, wm_status status, const char *words) {
    const searcher s = open_searcher(&r, p);
    wm_hits stale, *hits = &stale;
    CHECK_FAILS(s.ctx, search(s, p, &hits), status, words);
    CHECK(!hits);
    close_searcher(s);
}

static void refuses_bad_options(void) {
    enum { SIZE = sizeof(wm_search_options) };
    static const struct {
        wm_search_options options;
        const char *words;
    } bad[] = {
        {{SIZE, .mode = -1, .top = 1}, "-1 is not an alignment mode"},
        {{SIZE, .mode = 4, .top = 1}, "4 is not an alignment mode"},
        {{SIZE, .detail = -1, .top = 1}, "-1 is not a level of detail"},
        {{SIZE, .detail = 4, .top = 1}, "4 is not a level of detail"},
        {{SIZE, .strands = -1, .top = 1}, "-1 is not a choice of strands"},
        {{SIZE, .strands = 3, .top = 1}, "3 is not a choice of strands"},
        {{SIZE, .strands = WM_STRANDS_BOTH, .top = 1}, "proteins have only one"},
        {{SIZE, .top = 0}, "top is 0"},
        {{SIZE, .top = -5}, "top is -5"},
        {{SIZE, .top = 1, .evalue = -0.5}, "E-value limit is -0.5"},
        {{SIZE, .top = 1, .evalue = -INFINITY}, "E-value limit is -inf"},
        {{SIZE, .top = 1, .evalue = NAN}, "E-value limit is nan"},
        {{SIZE, .mode = WM_FIT, .top = 1, .evalue = 10}, "only for local alignments"},
    };
    problem p = protein_problem();
    for (int i = 0; i < COUNT_OF(bad); i++) {
        p.options = bad[i].options;
        check_refused(&p, WM_EINVAL, bad[i].words);
    }
    free_problem(&p);
}

/* No earlier version had shorter options, and fields of a later one would be ignored without a word. */
static void refuses_options_of_another_size(void) {
    problem p = protein_problem();
    p.options.size = 0;
    check_refused(&p, WM_EINVAL, "initialise them with their macro");
    p.options.size = sizeof p.options - 1;
    check_refused(&p, WM_EINVAL, "initialise them with their macro");
    p.options.size = sizeof p.options + 8;
    check_refused(&p, WM_EINVAL, "later version");
    free_problem(&p);
}

/* A field that was added in padding would not change the size, and so could not be told from garbage. */
_Static_assert(sizeof(wm_search_options) == offsetof(wm_search_options, evalue) + sizeof(double),
               "tail padding");

static void refuses_a_limit_without_constants(void) {
    problem p = pair_problem(matrix_scoring(r.inputs, "BLOSUM62", 5, 2), "MKW", "MKW");
    p.options.evalue = 10;
    check_refused(&p, WM_EINVAL, "no Karlin-Altschul constants are published for BLOSUM62, gaps 5/2");
    CHECK_FAILS(r.inputs, wm_search_check(r.inputs, p.scoring, &p.options), WM_EINVAL,
                "gap costs 13/2, 12/2");
    CHECK_FAILS(r.inputs, wm_search_check(r.inputs, NULL, &p.options), WM_EINVAL, "not NULL");
    CHECK_OK(r.inputs, wm_search_check(r.inputs, p.scoring, NULL));
    free_problem(&p);
}

static void refuses_scores_past_32_bits(void) {
    problem high = pair_problem(match_scoring(r.inputs, 32767, -1, 7, 2), "A*65540", "A*65540");
    check_refused(&high, WM_ELIMIT, "could pass 32 bits");
    free_problem(&high);

    problem low = pair_problem(match_scoring(r.inputs, 1, -1, 32767, 32767), "A*65540", "A");
    low.options.mode = WM_GLOBAL;
    check_refused(&low, WM_ELIMIT, "a query has 65540 letters");
    low.options.mode = WM_FIT;
    check_refused(&low, WM_ELIMIT, "could pass 32 bits");
    low.options.mode = WM_LOCAL; /* which never goes below zero */
    check_problem(&r, &low);
    free_problem(&low);
}

/* The longer query takes the CPU's transposed path, and the last case the traceback's. */
static void free_ends_do_not_count_towards_32_bits(void) {
    static const struct {
        const char *query, *target;
        wm_align_mode mode;
        int64_t score, query_begin, target_begin, length;
    } cases[] = {
        {"A*30", "C*140000 A*15 G A*14 C*140000", WM_FIT, 28, 0, 140000, 30},
        {"A*300", "C*140000 A*100 G A*199 C*9", WM_FIT, 298, 0, 140000, 300},
        {"A*300", "C*140000 A*100 G A*199 C*9", WM_OVERLAP, 298, 0, 140000, 300},
        {"C*140000 A*15 G A*14 C*140000", "A*30", WM_OVERLAP, 28, 140000, 0, 30},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        problem p =
            pair_problem(match_scoring(r.inputs, 1, -1, 32767, 32767), cases[i].query, cases[i].target);
        p.options.strands = WM_STRANDS_PLUS;
        p.options.mode = WM_GLOBAL;
        check_refused(&p, WM_ELIMIT, "could pass 32 bits");
        p.options.mode = (int32_t)cases[i].mode;
        const searcher s = open_searcher(&r, &p);
        wm_hits *hits = NULL;
        CHECK_OK(s.ctx, search(s, &p, &hits));
        CHECK_EQUAL(hits->score[0], cases[i].score);
        CHECK_EQUAL(hits->query_begin[0], cases[i].query_begin);
        CHECK_EQUAL(hits->target_begin[0], cases[i].target_begin);
        CHECK(hits->matches[0] == cases[i].length - 1 && hits->mismatches[0] == 1 &&
              hits->gap_letters[0] == 0);
        wm_hits_free(hits);
        close_searcher(s);
        free_problem(&p);
    }
}

static void refuses_letters_outside_the_alphabet(void) {
    for (int in_query = 0; in_query < 2; in_query++) {
        problem p = pair_problem(match_scoring(r.inputs, 2, -3, 7, 2), in_query ? "ACEGT" : "ACGT",
                                 in_query ? "ACGT" : "ACEGT");
        check_refused(&p, WM_EFORMAT, "'E'");
        free_problem(&p);
    }
}

static void refuses_missing_and_foreign_arguments(void) {
    problem p = protein_problem();
    const searcher s = open_searcher(&r, &p);
    wm_database *database = NULL;
    wm_hits *hits = NULL;
    CHECK_FAILS(s.ctx, wm_database_create(s.ctx, NULL, &database), WM_EINVAL, "not NULL");
    CHECK_FAILS(s.ctx, wm_database_search(s.ctx, NULL, p.queries, NULL, NULL, &hits), WM_EINVAL, "not NULL");
    CHECK_FAILS(s.ctx, wm_database_search(s.ctx, s.database, NULL, NULL, NULL, &hits), WM_EINVAL, "not NULL");
    CHECK_FAILS(r.inputs, wm_database_search(r.inputs, s.database, p.queries, NULL, NULL, &hits), WM_EINVAL,
                "another context");
    wm_database_free(NULL);
    wm_hits_free(NULL);
    close_searcher(s);
    free_problem(&p);
}

static void check_defaults(wm_scoring *scoring, const char *query, const char *kin, const char *stranger) {
    texts queries = {0}, targets = {0};
    add_text(&queries, expand(query));
    for (int i = 0; i < 60; i++) add_text(&targets, expand(i % 2 ? kin : stranger));
    problem p = make_problem(&r, scoring, queries, targets);
    p.options = (wm_search_options){sizeof p.options, WM_LOCAL, WM_DETAIL_SCORE, WM_STRANDS_AUTO, 25, 10};
    expected e = expect(&p);
    CHECK_EQUAL(e.count, 25);
    const searcher s = open_searcher(&r, &p);
    wm_hits *hits = NULL;
    CHECK_OK(s.ctx, wm_database_search(s.ctx, s.database, p.queries, NULL, NULL, &hits));
    check_hits(&e, hits);
    close_searcher(s);
    free_expected(&e);
    free_problem(&p);
}

static void null_stands_for_the_defaults(void) {
    check_defaults(matrix_scoring(r.inputs, "BLOSUM62", 12, 1), "WWCCHHYYFF", "WWCCHAAAHYYFF", "PLE*9");
    check_defaults(match_scoring(r.inputs, 2, -3, 7, 2), "AAC*5 AG*7", "CT*7 CCC GTT*5", "G*20");
}

/* Worked by hand, since the harness shares its reading of the rules for the minus strand with the library. */
static void a_minus_hit_follows_the_forward_target(void) {
    problem p = pair_problem(match_scoring(r.inputs, 2, -3, 7, 2), "NNN AACCAGCACT GGATTCACAG N",
                             "CC CTGTGAATCC G AGTGCTGGTT CCCCC");
    const searcher s = open_searcher(&r, &p);
    wm_hits *hits = NULL;
    CHECK_OK(s.ctx, search(s, &p, &hits));
    CHECK(hits->count == 1 && hits->strand[0] == -1 && hits->score[0] == 33);
    CHECK(hits->query_begin[0] == 3 && hits->query_end[0] == 23);
    CHECK(hits->target_begin[0] == 2 && hits->target_end[0] == 23);
    const uint32_t runs[] = {10 << 4 | WM_CIGAR_MATCH, 1 << 4 | WM_CIGAR_DELETION, 10 << 4 | WM_CIGAR_MATCH};
    CHECK(hits->cigar_offsets[1] == COUNT_OF(runs) && memcmp(hits->cigar, runs, sizeof runs) == 0);
    wm_hits_free(hits);
    close_searcher(s);
    free_problem(&p);
}

int main(void) {
    r.inputs = test_context();
    RUN(refuses_bad_options);
    RUN(refuses_options_of_another_size);
    RUN(refuses_a_limit_without_constants);
    RUN(refuses_scores_past_32_bits);
    RUN(free_ends_do_not_count_towards_32_bits);
    RUN(refuses_letters_outside_the_alphabet);
    RUN(refuses_missing_and_foreign_arguments);
    RUN(null_stands_for_the_defaults);
    RUN(a_minus_hit_follows_the_forward_target);
    wm_context_free(r.inputs);
    return 0;
}
