/* From options to the table that the kernels read. Match and mismatch first become a matrix of the standard
 * letters, so one rule then scores every letter that a matrix lacks. */
#include "align/scoring.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "align/matrices.h"
#include "align/statistics.h"
#include "runtime/error.h"
#include "runtime/memory.h"

enum { CODE_N = 'N' - 'A', CODE_T = 'T' - 'A', CODE_U = 'U' - 'A', CODE_X = 'X' - 'A', NO_CODE = -1 };

static bool has(uint32_t letters, int code) { return letters >> code & 1U; }

static int32_t or_default(int32_t given, int32_t fallback) {
    return given == WM_DEFAULT_SCORE ? fallback : given;
}

static const char *alphabet_name(wm_alphabet alphabet) {
    return alphabet == WM_PROTEIN ? "protein" : "nucleotide";
}

static const char *standard_letters(wm_alphabet alphabet) {
    return alphabet == WM_PROTEIN ? WM_STANDARD_RESIDUES : WM_STANDARD_BASES;
}

/* ---- Options ---- */

static bool wants_match_scores(const wm_scoring_options *options) {
    return options->match != WM_DEFAULT_SCORE || options->mismatch != WM_DEFAULT_SCORE;
}

static wm_status check_range(wm_context *ctx, const char *name, int32_t value, int32_t low, int32_t high) {
    if (value == WM_DEFAULT_SCORE || (value >= low && value <= high)) return WM_OK;
    return wm_fail(ctx, WM_EINVAL, "%s must be from %d to %d, not %d", name, low, high, value);
}

static wm_status check_options(wm_context *ctx, const wm_scoring_options *options) {
    if (options->alphabet < WM_ALPHABET_AUTO || options->alphabet > WM_NUCLEOTIDE)
        return wm_fail(ctx, WM_EINVAL, "%d is no alphabet", options->alphabet);
    if (options->matrix && wants_match_scores(options))
        return wm_fail(ctx, WM_EINVAL, "give either a matrix or match and mismatch scores, not both");
    wm_status status = check_range(ctx, "the match score", options->match, 1, WM_MAX_SCORING_VALUE);
    if (status == WM_OK)
        status = check_range(ctx, "the mismatch score", options->mismatch, -WM_MAX_SCORING_VALUE, 0);
    if (status == WM_OK)
        status = check_range(ctx, "the gap open cost", options->gap_open, 0, WM_MAX_SCORING_VALUE);
    if (status == WM_OK)
        status = check_range(ctx, "the gap extend cost", options->gap_extend, 0, WM_MAX_SCORING_VALUE);
    return status;
}

static wm_status set_gaps(wm_context *ctx, const wm_scoring_options *options, wm_scoring *scoring) {
    const wm_gap_costs usual = wm_default_gaps(options->matrix, scoring->alphabet);
    scoring->gap_open = or_default(options->gap_open, usual.open);
    scoring->gap_extend = or_default(options->gap_extend, usual.extend);
    if (scoring->gap_extend <= scoring->gap_open) return WM_OK;
    return wm_fail(ctx, WM_EINVAL, "gap extend %d exceeds gap open %d; open includes the gap's first letter",
                   scoring->gap_extend, scoring->gap_open);
}

/* ---- The table ---- */

/* The code whose row and column score `code`, or NO_CODE if it scores the worst against everything. */
static int stand_in(const wm_matrix *matrix, wm_alphabet alphabet, int code) {
    if (!has(wm_alphabet_letters(alphabet), code)) return NO_CODE;
    if (has(matrix->letters, code)) return code;
    if (code == WM_CODE_STOP) return NO_CODE;
    if (alphabet == WM_NUCLEOTIDE) {
        if (code == CODE_T || code == CODE_U) return has(matrix->letters, CODE_T) ? CODE_T : CODE_U;
        if (has(matrix->letters, CODE_N)) return CODE_N;
    }
    return has(matrix->letters, CODE_X) ? CODE_X : NO_CODE;
}

static void find_extremes(wm_scoring *scoring, const wm_matrix *matrix) {
    const uint32_t used = matrix->letters & wm_alphabet_letters(scoring->alphabet);
    scoring->lowest = INT32_MAX;
    scoring->highest = INT32_MIN;
    for (int q = 0; q < WM_LETTERS; q++) {
        for (int t = 0; t < WM_LETTERS; t++) {
            if (!has(used, q) || !has(used, t)) continue;
            if (matrix->scores[q][t] < scoring->lowest) scoring->lowest = matrix->scores[q][t];
            if (matrix->scores[q][t] > scoring->highest) scoring->highest = matrix->scores[q][t];
        }
    }
}

/* `comparable` has the letters that are identical to themselves. */
static void fill_table(wm_scoring *scoring, const wm_matrix *matrix, uint32_t comparable) {
    int index[WM_CODES];
    for (int code = 0; code < WM_CODES; code++) index[code] = stand_in(matrix, scoring->alphabet, code);
    find_extremes(scoring, matrix);
    for (int q = 0; q < WM_CODES; q++) {
        for (int t = 0; t < WM_CODES; t++) {
            const bool scored = index[q] != NO_CODE && index[t] != NO_CODE;
            scoring->substitution[q][t] =
                (int16_t)(scored ? matrix->scores[index[q]][index[t]] : scoring->lowest);
        }
        scoring->identical[q] = comparable & 1U << q;
    }
    if (scoring->alphabet == WM_NUCLEOTIDE)
        scoring->identical[CODE_T] = scoring->identical[CODE_U] = 1U << CODE_T | 1U << CODE_U;
}

/* ---- Match and mismatch ---- */

static void use_match_scores(const wm_scoring_options *options, wm_scoring *scoring) {
    const int32_t match = or_default(options->match, 2), mismatch = or_default(options->mismatch, -3);
    scoring->alphabet = options->alphabet == WM_PROTEIN ? WM_PROTEIN : WM_NUCLEOTIDE;
    wm_matrix matrix = {.letters = scoring->alphabet == WM_PROTEIN ? 1U << WM_CODE_STOP : 0};
    for (const char *letter = standard_letters(scoring->alphabet); *letter; letter++)
        matrix.letters |= 1U << wm_letter_code(*letter);
    for (int q = 0; q < WM_LETTERS; q++)
        for (int t = 0; t < WM_LETTERS; t++) matrix.scores[q][t] = (int16_t)(q == t ? match : mismatch);
    fill_table(scoring, &matrix, matrix.letters);
    (void)snprintf(scoring->description, sizeof scoring->description, "match %d, mismatch %d", match,
                   mismatch);
}

/* ---- Matrices ---- */

static wm_alphabet alphabet_of(const wm_matrix *matrix) {
    const uint32_t nucleotide = wm_alphabet_letters(WM_NUCLEOTIDE) | 1U << WM_CODE_STOP;
    return matrix->letters & ~nucleotide ? WM_PROTEIN : WM_NUCLEOTIDE;
}

static bool tells_u_from_t(const wm_matrix *matrix) {
    if (!has(matrix->letters, CODE_T) || !has(matrix->letters, CODE_U)) return false;
    for (int code = 0; code < WM_LETTERS; code++)
        if (matrix->scores[code][CODE_T] != matrix->scores[code][CODE_U] ||
            matrix->scores[CODE_T][code] != matrix->scores[CODE_U][code])
            return true;
    return false;
}

static wm_status check_matrix(wm_context *ctx, const char *name, const wm_matrix *matrix, int32_t wanted) {
    const wm_alphabet alphabet = alphabet_of(matrix);
    const bool u_is_t = alphabet == WM_NUCLEOTIDE && has(matrix->letters, CODE_U);
    for (const char *letter = standard_letters(alphabet); *letter; letter++)
        if (!has(matrix->letters, wm_letter_code(*letter)) && !(*letter == 'T' && u_is_t))
            return wm_fail(ctx, WM_EFORMAT, "%s: there are no scores for %c; a %s matrix needs all of %s",
                           name, *letter, alphabet_name(alphabet), standard_letters(alphabet));
    if (u_is_t && tells_u_from_t(matrix))
        return wm_fail(ctx, WM_EFORMAT, "%s: U and T have different scores, but are the same nucleotide",
                       name);
    if (wanted != WM_ALPHABET_AUTO && (wm_alphabet)wanted != alphabet)
        return wm_fail(ctx, WM_EINVAL, "%s is a %s matrix, but the alphabet asked for is %s", name,
                       alphabet_name(alphabet), alphabet_name((wm_alphabet)wanted));
    return WM_OK;
}

static wm_status read_matrix(wm_context *ctx, const char *path, wm_matrix *matrix) {
    if (!strchr(path, '/') && access(path, F_OK) != 0 && errno == ENOENT)
        return wm_fail(ctx, WM_EINVAL, "\"%s\" is neither a file nor a built-in matrix; those are %s", path,
                       WM_BUILTIN_NAMES);
    return wm_matrix_read(ctx, path, matrix);
}

static wm_status use_matrix(wm_context *ctx, const char *name, int32_t wanted, wm_scoring *scoring) {
    wm_matrix matrix;
    const char *builtin = wm_matrix_builtin(name, &matrix);
    wm_status status = builtin ? WM_OK : read_matrix(ctx, name, &matrix);
    if (builtin) name = builtin;
    if (status == WM_OK) status = check_matrix(ctx, name, &matrix, wanted);
    if (status != WM_OK) return status;

    scoring->alphabet = alphabet_of(&matrix);
    fill_table(scoring, &matrix, wm_alphabet_letters(scoring->alphabet));
    const char *slash = strrchr(name, '/');
    (void)snprintf(scoring->description, sizeof scoring->description, "%.*s", NAME_MAX,
                   slash ? slash + 1 : name);
    return WM_OK;
}

/* ---- The interface ---- */

static wm_status build(wm_context *ctx, const wm_scoring_options *options, wm_scoring *scoring) {
    wm_status status = WM_OK;
    if (!options->matrix && (wants_match_scores(options) || options->alphabet == WM_NUCLEOTIDE))
        use_match_scores(options, scoring);
    else
        status = use_matrix(ctx, options->matrix ? options->matrix : "BLOSUM62", options->alphabet, scoring);
    if (status == WM_OK) status = set_gaps(ctx, options, scoring);
    if (status != WM_OK) return status;

    const size_t used = strlen(scoring->description);
    (void)snprintf(scoring->description + used, sizeof scoring->description - used, ", gaps %d/%d",
                   scoring->gap_open, scoring->gap_extend);
    wm_karlin_list_gaps(scoring, scoring->gaps_with_statistics, sizeof scoring->gaps_with_statistics);
    scoring->info = (wm_scoring_info){.alphabet = (int32_t)scoring->alphabet,
                                      .gap_open = scoring->gap_open,
                                      .gap_extend = scoring->gap_extend,
                                      .has_statistics = wm_karlin_find(scoring, &(wm_karlin){0}),
                                      .description = scoring->description,
                                      .gaps_with_statistics = scoring->gaps_with_statistics};
    return WM_OK;
}

wm_status wm_scoring_create(wm_context *ctx, const wm_scoring_options *options, wm_scoring **out) {
    *out = NULL;
    wm_scoring_options chosen = WM_SCORING_OPTIONS;
    wm_scoring *scoring = NULL;
    wm_status status = WM_READ_OPTIONS(ctx, options, &chosen, gap_extend);
    if (status == WM_OK) status = check_options(ctx, &chosen);
    if (status == WM_OK) status = wm_alloc_zeroed(ctx, 1, sizeof *scoring, &scoring);
    if (status == WM_OK) status = build(ctx, &chosen, scoring);
    if (status == WM_OK)
        *out = scoring;
    else
        wm_free(scoring);
    return status;
}

void wm_scoring_free(wm_scoring *scoring) { wm_free(scoring); }

const wm_scoring_info *wm_scoring_describe(const wm_scoring *scoring) { return &scoring->info; }

int32_t wm_scoring_substitution(const wm_scoring *scoring, char query, char target) {
    const int q = wm_letter_code(query), t = wm_letter_code(target);
    const uint32_t letters = wm_alphabet_letters(scoring->alphabet);
    if (q < 0 || t < 0 || !has(letters, q) || !has(letters, t)) return WM_NO_SCORE;
    return scoring->substitution[q][t];
}
