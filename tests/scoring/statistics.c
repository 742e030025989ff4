/* Karlin-Altschul constants, E-values and bit scores. */
#include "align/statistics.h"

#include <math.h>

#include "align/matrices.h"
#include "scoring/samples.h"

static wm_context *ctx;

typedef struct scheme {
    const char *matrix;
    int32_t match, mismatch, gap_open, gap_extend;
} scheme;

static bool find(scheme s, wm_karlin *karlin) {
    wm_scoring *scoring = s.matrix ? matrix_scoring(ctx, s.matrix, s.gap_open, s.gap_extend)
                                   : match_scoring(ctx, s.match, s.mismatch, s.gap_open, s.gap_extend);
    const bool found = wm_karlin_find(scoring, karlin);
    wm_scoring_free(scoring);
    return found;
}

static void check_close(double actual, double expected, double tolerance) {
    if (!(fabs(actual / expected - 1) <= tolerance)) FAIL("%g is not %g", actual, expected);
}

/* What BLAST+ 2.12.0 printed for a query of 300 letters and 200 targets of 500. blastp ran with
 * -comp_based_stats 0, and with OLD_FSC=1 in its environment to choose the length adjustment. */
static void agrees_with_blast(void) {
    static const struct {
        scheme scheme;
        int32_t score;
        double space, evalue, bits;
    } cases[] = {
        {{"BLOSUM45", 0, 0, 17, 2}, 270, 18224800, 1.17426e-18, 83.6823},
        {{"BLOSUM50", 0, 0, 15, 2}, 290, 18736800, 3.23073e-19, 85.5841},
        {{"BLOSUM62", 0, 0, 12, 1}, 217, 20311200, 5.72706e-20, 88.1965},
        {{"BLOSUM80", 0, 0, 11, 1}, 237, 24208800, 2.88285e-25, 106.05},
        {{"BLOSUM90", 0, 0, 11, 1}, 256, 24499200, 1.05242e-26, 110.843},
        {{"PAM30", 0, 0, 10, 1}, 317, 27184800, 1.00079e-34, 137.641},
        {{"PAM70", 0, 0, 11, 1}, 278, 25975200, 1.73798e-29, 120.169},
        {{"PAM250", 0, 0, 16, 2}, 215, 13568200, 3.3021e-12, 61.8335},
        {{NULL, 1, -4, 7, 2}, 39, 28108800, 7.7079e-17, 78.271},
        {{NULL, 1, -3, 7, 2}, 39, 28108800, 1.06487e-16, 77.8047},
        {{NULL, 1, -2, 7, 2}, 39, 27799200, 4.61779e-16, 75.6722},
        {{NULL, 1, -1, 7, 2}, 39, 25825800, 2.12424e-12, 63.3985},
        {{NULL, 2, -3, 7, 2}, 78, 27184800, 7.50333e-15, 71.6177},
        {{NULL, 3, -4, 7, 2}, 117, 23920000, 5.22103e-11, 59.1447},
        {{NULL, 5, -4, 16, 6}, 195, 20177800, 2.15443e-08, 49.7344},
        {{"NUC.4.4", 0, 0, 16, 6}, 195, 20177800, 2.15443e-08, 49.7344}, /* it is +5/-4 on ACGT */
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        wm_karlin karlin;
        CHECK(find(cases[i].scheme, &karlin));
        const double space = wm_search_space(&karlin, 300, 100000, 200);
        CHECK(space == cases[i].space);
        check_close(wm_evalue(&karlin, space, cases[i].score), cases[i].evalue, 1e-3);
        check_close(wm_bit_score(&karlin, cases[i].score), cases[i].bits, 1e-5);
    }
}

static void minds_the_gap_convention(void) {
    wm_karlin karlin;
    CHECK(find((scheme){"BLOSUM62", 0, 0, 12, 1}, &karlin) && karlin.lambda == 0.267); /* BLAST's 11/1 */
    CHECK(find((scheme){"BLOSUM62", 0, 0, 11, 1}, &karlin) && karlin.lambda == 0.243); /* BLAST's 10/1 */
    CHECK(!find((scheme){"BLOSUM62", 0, 0, 9, 1}, &karlin));
    CHECK(!find((scheme){"BLOSUM62", 0, 0, 12, 0}, &karlin));
    CHECK(!find((scheme){NULL, 2, -3, 3, 1}, &karlin));
    CHECK(!find((scheme){NULL, 7, -11, 50, 20}, &karlin));
    CHECK(!find((scheme){NULL, 1, 0, 7, 2}, &karlin));
}

/* The constants go by the scores of the standard letters, not by a name. */
static void recognises_a_matrix_from_a_file(void) {
    wm_scoring *builtin = matrix_scoring(ctx, "BLOSUM62", 12, 1);
    for (int change = 0; change < 2; change++) {
        char text[2048];
        int size = 0;
        for (const char *t = WM_STANDARD_RESIDUES; *t; t++) size += sprintf(text + size, " %c", *t);
        for (const char *q = WM_STANDARD_RESIDUES; *q; q++)
            for (const char *t = WM_STANDARD_RESIDUES; *t; t++)
                size +=
                    sprintf(text + size, "%c%d", *t == 'A' ? '\n' : ' ',
                            wm_scoring_substitution(builtin, *q, *t) + (change && *q == 'V' && *t == 'Y'));
        wm_scoring *scoring = text_scoring(ctx, text, 12, 1);
        wm_karlin karlin;
        CHECK(wm_karlin_find(scoring, &karlin) == !change);
        wm_scoring_free(scoring);
    }
    wm_scoring_free(builtin);
}

static void scaling_a_scheme_changes_nothing(void) {
    wm_karlin plain, scaled;
    CHECK(find((scheme){NULL, 1, -3, 3, 1}, &plain) && find((scheme){NULL, 10, -30, 30, 10}, &scaled));
    const double space = wm_search_space(&plain, 150, 3000000, 10);
    CHECK(wm_search_space(&scaled, 150, 3000000, 10) == space);
    check_close(wm_evalue(&scaled, space, 250), wm_evalue(&plain, space, 25), 1e-12);
    check_close(wm_bit_score(&scaled, 250), wm_bit_score(&plain, 25), 1e-12);
}

/* With gaps too costly to matter, lambda solves sum p(a) p(b) exp(lambda s(a, b)) = 1. */
static void ungapped_lambdas_solve_their_equation(void) {
    int found = 0;
    for (int32_t match = 1; match <= 5; match++) {
        for (int32_t mismatch = -7; mismatch < 0; mismatch++) {
            wm_karlin karlin;
            if (!find((scheme){NULL, match, mismatch, 200, 50}, &karlin)) continue;
            check_close(0.25 * exp(karlin.lambda * match) + 0.75 * exp(karlin.lambda * mismatch), 1, 1e-5);
            found++;
        }
    }
    CHECK(found >= 12);
}

static void the_search_space_stays_positive(void) {
    static const int64_t lengths[] = {1, 2, 10, 30, 100, 35000, WM_MAX_SEQUENCE_LENGTH};
    wm_karlin karlin;
    CHECK(find((scheme){"BLOSUM62", 0, 0, 12, 1}, &karlin));
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        for (int j = 0; j < COUNT_OF(lengths); j++) {
            for (int64_t count = 1; count <= 1000000000; count *= 1000) {
                const double space = wm_search_space(&karlin, lengths[i], lengths[j] * count, count);
                CHECK(space >= 1 && space <= (double)lengths[i] * (double)(lengths[j] * count));
            }
        }
    }
}

static void the_least_score_is_where_the_evalue_crosses(void) {
    static const scheme schemes[] = {
        {"BLOSUM62", 0, 0, 12, 1}, {NULL, 2, -3, 7, 2}, {NULL, 9000, -27000, 27000, 9000}};
    static const double limits[] = {INFINITY, 1e30, 10, 1, 1e-5, 1e-300, 5e-324, 0};
    for (int i = 0; i < COUNT_OF(schemes); i++) {
        wm_karlin karlin;
        CHECK(find(schemes[i], &karlin));
        for (int j = 0; j < COUNT_OF(limits); j++) {
            const int32_t least = wm_score_for_evalue(&karlin, 1e10, limits[j]);
            CHECK(least >= 1 && wm_evalue(&karlin, 1e10, least) <= limits[j]);
            CHECK(least == 1 || wm_evalue(&karlin, 1e10, least - 1) > limits[j]);
        }
    }
}

int main(void) {
    ctx = test_context();
    RUN(agrees_with_blast);
    RUN(minds_the_gap_convention);
    RUN(recognises_a_matrix_from_a_file);
    RUN(scaling_a_scheme_changes_nothing);
    RUN(ungapped_lambdas_solve_their_equation);
    RUN(the_search_space_stays_positive);
    RUN(the_least_score_is_where_the_evalue_crosses);
    wm_context_free(ctx);
    return 0;
}
