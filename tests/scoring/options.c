/* From options to scorings. */
#include <ctype.h>

#include "runtime/memory.h"
#include "scoring/samples.h"

enum { SIZE = sizeof(wm_scoring_options), NONE = WM_DEFAULT_SCORE };

static wm_context *ctx;

static wm_scoring *create(const wm_scoring_options *options) {
    wm_scoring *scoring = NULL;
    CHECK_OK(ctx, wm_scoring_create(ctx, options, &scoring));
    return scoring;
}

static void fills_in_defaults(void) {
    static const struct {
        wm_scoring_options options;
        wm_alphabet alphabet;
        const char *description;
    } cases[] = {
        {WM_SCORING_OPTIONS, WM_PROTEIN, "BLOSUM62, gaps 12/1"},
        {{SIZE, WM_PROTEIN, NULL, NONE, NONE, 5, NONE}, WM_PROTEIN, "BLOSUM62, gaps 5/1"},
        {{SIZE, WM_NUCLEOTIDE, NULL, NONE, NONE, NONE, NONE},
         WM_NUCLEOTIDE,
         "match 2, mismatch -3, gaps 7/2"},
        {{SIZE, 0, NULL, 5, NONE, NONE, 0}, WM_NUCLEOTIDE, "match 5, mismatch -3, gaps 7/0"},
        {{SIZE, 0, NULL, NONE, 0, NONE, NONE}, WM_NUCLEOTIDE, "match 2, mismatch 0, gaps 7/2"},
        {{SIZE, WM_PROTEIN, NULL, 1, -1, NONE, NONE}, WM_PROTEIN, "match 1, mismatch -1, gaps 12/1"},
        {{SIZE, 0, "pam30", NONE, NONE, NONE, NONE}, WM_PROTEIN, "PAM30, gaps 10/1"},
        {{SIZE, 0, "nuc.4.4", NONE, NONE, NONE, NONE}, WM_NUCLEOTIDE, "NUC.4.4, gaps 16/6"},
    };
    for (int i = -1; i < COUNT_OF(cases); i++) {
        wm_scoring *scoring = create(i < 0 ? NULL : &cases[i].options);
        CHECK_EQUAL(wm_scoring_describe(scoring)->alphabet, cases[i < 0 ? 0 : i].alphabet);
        CHECK(strcmp(wm_scoring_describe(scoring)->description, cases[i < 0 ? 0 : i].description) == 0);
        wm_scoring_free(scoring);
    }
}

/* Gives how many gap costs it lists. Each must have constants, as must a matrix's defaults. */
static int check_listed_gaps(wm_scoring_options options) {
    wm_scoring *usual = create(&options);
    CHECK(!options.matrix || wm_scoring_describe(usual)->has_statistics);
    int count = 0;
    char *end = NULL;
    for (const char *at = wm_scoring_describe(usual)->gaps_with_statistics; *at;
         at = end + (*end == ','), count++) {
        options.gap_open = (int32_t)strtol(at, &end, 10);
        options.gap_extend = (int32_t)strtol(end + 1, &end, 10);
        wm_scoring *listed = create(&options);
        CHECK_EQUAL(wm_scoring_describe(listed)->gap_open, options.gap_open);
        CHECK_EQUAL(wm_scoring_describe(listed)->gap_extend, options.gap_extend);
        CHECK(wm_scoring_describe(listed)->has_statistics);
        wm_scoring_free(listed);
    }
    CHECK(count > 0 || !wm_scoring_describe(usual)->has_statistics);
    wm_scoring_free(usual);
    return count;
}

static void lists_gap_costs_that_have_statistics(void) {
    static const char *const matrices[] = {"BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80", "BLOSUM90",
                                           "PAM30",    "PAM70",    "PAM250",   "NUC.4.4"};
    for (int i = 0; i < COUNT_OF(matrices); i++)
        CHECK(check_listed_gaps((wm_scoring_options){SIZE, 0, matrices[i], NONE, NONE, NONE, NONE}) >= 2);
    CHECK_EQUAL(check_listed_gaps((wm_scoring_options){SIZE, 0, NULL, 10, -20, NONE, NONE}), 6);
    CHECK_EQUAL(check_listed_gaps((wm_scoring_options){SIZE, 0, NULL, 7, -11, NONE, NONE}), 0);
}

static void refuses_bad_options(void) {
    static const struct {
        wm_scoring_options options;
        const char *words;
    } cases[] = {
        {{SIZE, 3, NULL, NONE, NONE, NONE, NONE}, "3 is no alphabet"},
        {{SIZE, 0, "BLOSUM62", 1, NONE, NONE, NONE}, "not both"},
        {{SIZE, 0, "BLOSUM62", NONE, -1, NONE, NONE}, "not both"},
        {{SIZE, 0, NULL, 0, -1, NONE, NONE}, "match score must be from 1 to 32767, not 0"},
        {{SIZE, 0, NULL, 32768, -1, NONE, NONE}, "not 32768"},
        {{SIZE, 0, NULL, 2, 3, NONE, NONE}, "mismatch score must be from -32767 to 0, not 3"},
        {{SIZE, 0, NULL, 2, -32768, NONE, NONE}, "not -32768"},
        {{SIZE, 0, NULL, NONE, NONE, -11, NONE}, "gap open cost must be from 0 to 32767, not -11"},
        {{SIZE, 0, NULL, NONE, NONE, NONE, -1}, "gap extend cost must be from 0 to 32767, not -1"},
        {{SIZE, 0, NULL, 5, -4, 1, 4}, "gap extend 4 exceeds gap open 1"},
        {{SIZE, 0, NULL, 1, -1, 0, 1}, "gap extend 1 exceeds gap open 0"},
        {{SIZE, 0, NULL, 1, -1, 1, NONE}, "gap extend 2 exceeds gap open 1"},
        {{SIZE, WM_NUCLEOTIDE, "BLOSUM62", NONE, NONE, NONE, NONE}, "BLOSUM62 is a protein matrix"},
        {{SIZE, WM_PROTEIN, "NUC.4.4", NONE, NONE, NONE, NONE}, "NUC.4.4 is a nucleotide matrix"},
        {{SIZE, 0, "BLOSUM63", NONE, NONE, NONE, NONE},
         "neither a file nor a built-in matrix; those are BLOSUM45"},
        {{0, 0, NULL, NONE, NONE, NONE, NONE}, "initialise them with their macro"},
        {{SIZE + 8, 0, NULL, NONE, NONE, NONE, NONE}, "later version"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        wm_scoring stale, *scoring = &stale;
        CHECK_FAILS(ctx, wm_scoring_create(ctx, &cases[i].options, &scoring), WM_EINVAL, cases[i].words);
        CHECK(!scoring);
    }
}

_Static_assert(SIZE == offsetof(wm_scoring_options, gap_extend) + sizeof(int32_t), "tail padding");

static void check_scores_as(const wm_scoring *scoring, char letter, char model) {
    for (int code = 0; code < WM_LETTERS; code++) {
        const char other = wm_code_letter((uint8_t)code);
        CHECK_EQUAL(wm_scoring_substitution(scoring, letter, other),
                    wm_scoring_substitution(scoring, model, other));
        CHECK_EQUAL(wm_scoring_substitution(scoring, other, letter),
                    wm_scoring_substitution(scoring, other, model));
    }
}

static bool identical(const wm_scoring *scoring, char a, char b) {
    return scoring->identical[wm_letter_code(a)] >> wm_letter_code(b) & 1U;
}

static void rare_residues_score_as_x(void) {
    wm_scoring *scoring = create(NULL);
    check_scores_as(scoring, 'U', 'X');
    check_scores_as(scoring, 'O', 'X');
    for (int letter = 'A'; letter <= 'Z'; letter++)
        check_scores_as(scoring, (char)tolower(letter), (char)letter);
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'X', 'A'), -1); /* 0 in the older BLOSUM62 */
    CHECK_EQUAL(wm_scoring_substitution(scoring, '*', '*'), 1);
    CHECK_EQUAL(wm_scoring_substitution(scoring, '-', 'A'), WM_NO_SCORE);
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'A', (char)0xc1), WM_NO_SCORE);
    CHECK(identical(scoring, 'U', 'U') && !identical(scoring, 'U', 'X') && !identical(scoring, 'U', 'T'));
    CHECK(scoring->lowest == -4 && scoring->highest == 11);
    wm_scoring_free(scoring);
}

static void ambiguous_bases_mismatch_everything(void) {
    wm_scoring *scoring = match_scoring(ctx, 2, -3, 7, 2);
    check_scores_as(scoring, 'U', 'T');
    CHECK(wm_scoring_substitution(scoring, 'U', 'T') == 2 && identical(scoring, 'U', 'T'));
    for (const char *code = "RYSWKMBDHVNX"; *code; code++) {
        for (const char *other = "ACGTURYSWKMBDHVNX"; *other; other++) {
            CHECK_EQUAL(wm_scoring_substitution(scoring, *code, *other), -3);
            CHECK(!identical(scoring, *code, *other));
        }
    }
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'E', 'A'), WM_NO_SCORE);
    wm_scoring_free(scoring);
}

static void missing_bases_score_as_n_or_else_the_worst(void) {
    wm_scoring *scoring = matrix_scoring(ctx, "NUC.4.4", 10, 1);
    check_scores_as(scoring, 'U', 'T');
    check_scores_as(scoring, 'X', 'N');
    CHECK(wm_scoring_substitution(scoring, 'R', 'G') == 1 && identical(scoring, 'N', 'N'));
    wm_scoring_free(scoring);

    scoring = text_scoring(ctx, "A C G U\n 1 -2 -3 -4\n -5 2 -6 -7\n -8 -9 3 -1\n 0 -2 -2 4\n", 5, 1);
    check_scores_as(scoring, 'T', 'U');
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'A', 'T'), -4); /* the query's letter picks the row */
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'T', 'A'), 0);
    CHECK_EQUAL(wm_scoring_substitution(scoring, 'N', 'N'), -9);
    wm_scoring_free(scoring);
}

/* Kernels size their lanes by the extremes, and pad with a code that must never help. */
static void the_extremes_are_those_of_the_table(void) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t random = seed;
        wm_scoring *scoring = random_scoring(ctx, &random);
        bool highest_seen = false;
        for (int q = 0; q < WM_CODES; q++) {
            for (int t = 0; t < WM_CODES; t++) {
                const int32_t score = scoring->substitution[q][t];
                CHECK(score >= scoring->lowest && score <= scoring->highest);
                CHECK(score == scoring->lowest || (q < WM_LETTERS && t < WM_LETTERS));
                highest_seen |= score == scoring->highest;
            }
        }
        CHECK(highest_seen);
        wm_scoring_free(scoring);
    }
}

int main(void) {
    ctx = test_context();
    RUN(fills_in_defaults);
    RUN(lists_gap_costs_that_have_statistics);
    RUN(refuses_bad_options);
    RUN(rare_residues_score_as_x);
    RUN(ambiguous_bases_mismatch_everything);
    RUN(missing_bases_score_as_n_or_else_the_worst);
    RUN(the_extremes_are_those_of_the_table);
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    wm_context_free(ctx);
    return 0;
}
