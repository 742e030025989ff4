/* The Karlin-Altschul constants that NCBI publishes with BLAST, which are in the public domain, and finding
 * those of a scoring. Gap costs here are BLAST's: a gap of length k costs existence + k * extension. */
#include "align/statistics.h"

#include <stdio.h>

#include "align/matrices.h"

typedef struct row {
    int existence, extension;
    double lambda, k, alpha, beta;
} row;

#define ROWS(array) array, sizeof(array) / sizeof *(array)

/* ---- Proteins ---- */

/* clang-format off */
static const row blosum45[] = {
    {13, 3, 0.207, 0.049, 1.5, -22},        {12, 3, 0.199, 0.039, 1.8, -34},
    {11, 3, 0.19, 0.031, 2, -38},           {10, 3, 0.179, 0.023, 2.4, -51},
    {16, 2, 0.21, 0.051, 1.5, -24},         {15, 2, 0.203, 0.041, 1.7, -31},
    {14, 2, 0.195, 0.032, 1.9, -36},        {13, 2, 0.185, 0.024, 2.2, -45},
    {12, 2, 0.171, 0.016, 2.8, -65},        {19, 1, 0.205, 0.04, 1.9, -43},
    {18, 1, 0.198, 0.032, 2, -43},          {17, 1, 0.189, 0.024, 2.4, -57},
    {16, 1, 0.176, 0.016, 2.8, -67},
};
static const row blosum50[] = {
    {13, 3, 0.212, 0.063, 1.1, -16},        {12, 3, 0.206, 0.055, 1.2, -18},
    {11, 3, 0.197, 0.042, 1.4, -25},        {10, 3, 0.186, 0.031, 1.7, -34},
    { 9, 3, 0.172, 0.022, 2.1, -48},        {16, 2, 0.215, 0.066, 1.05, -15},
    {15, 2, 0.21, 0.058, 1.2, -20},         {14, 2, 0.202, 0.045, 1.4, -27},
    {13, 2, 0.193, 0.035, 1.6, -32},        {12, 2, 0.181, 0.025, 1.9, -41},
    {19, 1, 0.212, 0.057, 1.2, -21},        {18, 1, 0.207, 0.05, 1.4, -28},
    {17, 1, 0.198, 0.037, 1.6, -33},        {16, 1, 0.186, 0.025, 1.9, -42},
    {15, 1, 0.171, 0.015, 2.7, -76},
};
static const row blosum62[] = {
    {11, 2, 0.297, 0.082, 1.1, -10},        {10, 2, 0.291, 0.075, 1.3, -15},
    { 9, 2, 0.279, 0.058, 1.5, -19},        { 8, 2, 0.264, 0.045, 1.8, -26},
    { 7, 2, 0.239, 0.027, 2.5, -46},        { 6, 2, 0.201, 0.012, 3.3, -58},
    {13, 1, 0.292, 0.071, 1.2, -11},        {12, 1, 0.283, 0.059, 1.5, -19},
    {11, 1, 0.267, 0.041, 1.9, -30},        {10, 1, 0.243, 0.024, 2.5, -44},
    { 9, 1, 0.206, 0.01, 4, -87},
};
static const row blosum80[] = {
    {25, 2, 0.342, 0.17, 0.52, -1.6},       {13, 2, 0.336, 0.15, 0.59, -3},
    { 9, 2, 0.319, 0.11, 0.76, -6},         { 8, 2, 0.308, 0.09, 0.89, -9},
    { 7, 2, 0.293, 0.07, 1.1, -14},         { 6, 2, 0.268, 0.045, 1.4, -19},
    {11, 1, 0.314, 0.095, 0.9, -9},         {10, 1, 0.299, 0.071, 1.1, -14},
    { 9, 1, 0.279, 0.048, 1.4, -19},
};
static const row blosum90[] = {
    { 9, 2, 0.31, 0.12, 0.67, -6},          { 8, 2, 0.3, 0.099, 0.76, -7},
    { 7, 2, 0.283, 0.072, 0.93, -11},       { 6, 2, 0.259, 0.048, 1.2, -16},
    {11, 1, 0.302, 0.093, 0.78, -8},        {10, 1, 0.29, 0.075, 1.04, -15},
    { 9, 1, 0.265, 0.044, 1.3, -19},
};
static const row pam30[] = {
    { 7, 2, 0.305, 0.15, 0.35, -3},         { 6, 2, 0.287, 0.11, 0.42, -4},
    { 5, 2, 0.264, 0.079, 0.59, -7},        {10, 1, 0.309, 0.15, 0.35, -3},
    { 9, 1, 0.294, 0.11, 0.48, -6},         { 8, 1, 0.27, 0.072, 0.68, -10},
    {15, 3, 0.339, 0.28, 0.2, -0.5},        {14, 2, 0.337, 0.27, 0.21, -0.8},
    {14, 1, 0.333, 0.27, 0.23, -1.4},       {13, 3, 0.338, 0.27, 0.2, -0.5},
};
static const row pam70[] = {
    { 8, 2, 0.301, 0.12, 0.56, -5},         { 7, 2, 0.286, 0.093, 0.67, -7},
    { 6, 2, 0.264, 0.064, 0.9, -12},        {11, 1, 0.305, 0.12, 0.59, -6},
    {10, 1, 0.291, 0.091, 0.71, -9},        { 9, 1, 0.27, 0.06, 0.97, -14},
    {11, 2, 0.323, 0.186, 1.32, -27},       {12, 3, 0.33, 0.219, 0.82, -16},
};
static const row pam250[] = {
    {15, 3, 0.205, 0.049, 1.6, -23},        {14, 3, 0.2, 0.043, 1.7, -26},
    {13, 3, 0.194, 0.036, 1.9, -31},        {12, 3, 0.186, 0.029, 2.2, -41},
    {11, 3, 0.174, 0.02, 2.5, -48},         {17, 2, 0.204, 0.047, 1.7, -28},
    {16, 2, 0.198, 0.038, 1.8, -29},        {15, 2, 0.191, 0.031, 2.2, -44},
    {14, 2, 0.182, 0.024, 2.5, -53},        {13, 2, 0.171, 0.017, 2.9, -64},
    {21, 1, 0.205, 0.045, 1.8, -34},        {20, 1, 0.199, 0.037, 1.9, -35},
    {19, 1, 0.192, 0.029, 2.3, -52},        {18, 1, 0.183, 0.021, 2.6, -60},
    {17, 1, 0.171, 0.014, 3.3, -86},
};
/* clang-format on */

static const struct protein_scheme {
    const char *matrix;
    const row *rows;
    size_t count;
} protein_schemes[] = {
    {"BLOSUM45", ROWS(blosum45)}, {"BLOSUM50", ROWS(blosum50)}, {"BLOSUM62", ROWS(blosum62)},
    {"BLOSUM80", ROWS(blosum80)}, {"BLOSUM90", ROWS(blosum90)}, {"PAM30", ROWS(pam30)},
    {"PAM70", ROWS(pam70)},       {"PAM250", ROWS(pam250)},
};

/* ---- Nucleotides ---- */

/* The costs 0, 0 stand for megablast's: no existence, and an extension of match / 2 - mismatch. */
/* clang-format off */
static const row dna_1_5[] = {
    { 0, 0, 1.39, 0.747, 1, 0},             { 3, 3, 1.39, 0.747, 1, 0},
};
static const row dna_1_4[] = {
    { 0, 0, 1.383, 0.738, 1.02, 0},         { 1, 2, 1.36, 0.67, 1.1, 0},
    { 0, 2, 1.26, 0.43, 1.4, -1},           { 2, 1, 1.35, 0.61, 1.2, -1},
    { 1, 1, 1.22, 0.35, 1.7, -3},
};
static const row dna_2_7[] = {
    { 0, 0, 0.69, 0.73, 0.515, 0},          { 2, 4, 0.68, 0.67, 0.55, 0},
    { 0, 4, 0.63, 0.43, 0.7, -1},           { 4, 2, 0.675, 0.62, 0.6, -1},
    { 2, 2, 0.61, 0.35, 1.7, -3},
};
static const row dna_1_3[] = {
    { 0, 0, 1.374, 0.711, 1.05, 0},         { 2, 2, 1.37, 0.7, 1.1, 0},
    { 1, 2, 1.35, 0.64, 1.2, -1},           { 0, 2, 1.25, 0.42, 1.5, -2},
    { 2, 1, 1.34, 0.6, 1.2, -1},            { 1, 1, 1.21, 0.34, 1.7, -2},
};
static const row dna_2_5[] = {
    { 0, 0, 0.675, 0.65, 0.6, -1},          { 2, 4, 0.67, 0.59, 0.6, -1},
    { 0, 4, 0.62, 0.39, 0.8, -2},           { 4, 2, 0.67, 0.61, 0.65, -2},
    { 2, 2, 0.56, 0.32, 0.95, -4},
};
static const row dna_1_2[] = {
    { 0, 0, 1.28, 0.46, 1.5, -2},           { 2, 2, 1.33, 0.62, 1.2, 0},
    { 1, 2, 1.3, 0.52, 1.4, -2},            { 0, 2, 1.19, 0.34, 1.8, -3},
    { 3, 1, 1.32, 0.57, 1.3, -1},           { 2, 1, 1.29, 0.49, 1.4, -1},
    { 1, 1, 1.14, 0.26, 2.2, -5},
};
static const row dna_2_3[] = {
    { 4, 4, 0.63, 0.42, 0.75, -2},          { 2, 4, 0.615, 0.37, 0.85, -3},
    { 0, 4, 0.55, 0.21, 1.2, -5},           { 3, 3, 0.615, 0.37, 0.9, -3},
    { 6, 2, 0.63, 0.42, 0.75, -2},          { 5, 2, 0.625, 0.41, 0.8, -2},
    { 4, 2, 0.61, 0.35, 0.9, -3},           { 2, 2, 0.515, 0.14, 1.55, -9},
};
static const row dna_3_4[] = {
    { 6, 3, 0.389, 0.25, 0.7, -5},          { 5, 3, 0.375, 0.21, 0.8, -6},
    { 4, 3, 0.351, 0.14, 1, -9},            { 6, 2, 0.362, 0.16, 0.8, -4},
    { 5, 2, 0.33, 0.092, 1.2, -13},         { 4, 2, 0.281, 0.046, 1.8, -23},
};
static const row dna_4_5[] = {
    { 0, 0, 0.22, 0.061, 1, -15},           { 6, 5, 0.28, 0.21, 0.6, -7},
    { 5, 5, 0.27, 0.17, 0.7, -9},           { 4, 5, 0.25, 0.1, 0.8, -10},
    { 3, 5, 0.23, 0.065, 0.9, -11},
};
static const row dna_1_1[] = {
    { 3, 2, 1.09, 0.31, 2, -2},             { 2, 2, 1.07, 0.27, 2.2, -3},
    { 1, 2, 1.02, 0.21, 2.8, -6},           { 0, 2, 0.8, 0.064, 4.8, -16},
    { 4, 1, 1.08, 0.28, 2, -2},             { 3, 1, 1.06, 0.25, 2.3, -4},
    { 2, 1, 0.99, 0.17, 3.3, -10},
};
static const row dna_3_2[] = {
    { 5, 5, 0.208, 0.03, 2.9, -47},
};
static const row dna_5_4[] = {
    {10, 6, 0.163, 0.068, 1, -19},          { 8, 6, 0.146, 0.039, 1.3, -29},
};
/* clang-format on */

/* From the costs in `ungapped` up, BLAST takes gaps to be too rare to matter. It then works the constants out
 * for equally frequent bases (Karlin and Altschul 1990, with alpha = lambda / H); here are the results. */
static const struct nucleotide_scheme {
    int match, mismatch;
    bool even_scores;
    const row *rows;
    size_t count;
    row ungapped;
} nucleotide_schemes[] = {
    {1, -5, false, ROWS(dna_1_5), {3, 3, 1.38556, 0.7465, 1.00443, 0}},
    {1, -4, false, ROWS(dna_1_4), {2, 2, 1.38333, 0.7382, 1.01505, 0}},
    {2, -7, true, ROWS(dna_2_7), {4, 4, 0.690146, 0.5479, 0.513836, 0}},
    {1, -3, false, ROWS(dna_1_3), {2, 2, 1.37406, 0.7106, 1.05111, 0}},
    {2, -5, true, ROWS(dna_2_5), {4, 4, 0.680505, 0.5151, 0.547875, 0}},
    {1, -2, false, ROWS(dna_1_2), {2, 2, 1.33271, 0.621, 1.18558, 0}},
    {2, -3, true, ROWS(dna_2_3), {6, 4, 0.633731, 0.408, 0.694547, -2}},
    {3, -4, true, ROWS(dna_3_4), {6, 3, 0.4096, 0.3399, 0.505057, 0}},
    {4, -5, false, ROWS(dna_4_5), {12, 8, 0.301052, 0.3061, 0.399716, 0}},
    {1, -1, false, ROWS(dna_1_1), {4, 2, 1.09861, 0.3333, 2, -2}},
    {3, -2, false, ROWS(dna_3_2), {5, 5, 0.271179, 0.1301, 1.21975, 0}},
    {5, -4, false, ROWS(dna_5_4), {25, 10, 0.191529, 0.1755, 0.536912, 0}},
};

/* ---- Finding ---- */

/* The constants of a row, for scores that are all `scale` times those it was made for. */
static wm_karlin constants(const row *r, int scale, bool even_scores) {
    return (wm_karlin){r->lambda / scale, r->k, r->alpha / scale, r->beta, even_scores};
}

static bool has_gap_costs(const wm_scoring *scoring, const row *r, int scale) {
    return scoring->gap_open == (r->existence + r->extension) * scale &&
           scoring->gap_extend == r->extension * scale;
}

static bool has_matrix(const wm_scoring *scoring, const char *name) {
    wm_matrix matrix;
    wm_matrix_builtin(name, &matrix);
    for (const char *q = WM_STANDARD_RESIDUES; *q; q++)
        for (const char *t = WM_STANDARD_RESIDUES; *t; t++)
            if (wm_scoring_substitution(scoring, *q, *t) != matrix.scores[*q - 'A'][*t - 'A']) return false;
    return true;
}

static const struct protein_scheme *protein_scheme_of(const wm_scoring *scoring) {
    for (size_t i = 0; i < sizeof protein_schemes / sizeof *protein_schemes; i++)
        if (has_matrix(scoring, protein_schemes[i].matrix)) return &protein_schemes[i];
    return NULL;
}

static bool find_protein(const wm_scoring *scoring, wm_karlin *out) {
    const struct protein_scheme *scheme = protein_scheme_of(scoring);
    for (size_t i = 0; scheme && i < scheme->count; i++) {
        if (!has_gap_costs(scoring, &scheme->rows[i], 1)) continue;
        *out = constants(&scheme->rows[i], 1, false);
        return true;
    }
    return false;
}

static bool has_match_scores(const wm_scoring *scoring, int match, int mismatch) {
    for (const char *q = WM_STANDARD_BASES; *q; q++)
        for (const char *t = WM_STANDARD_BASES; *t; t++)
            if (wm_scoring_substitution(scoring, *q, *t) != (*q == *t ? match : mismatch)) return false;
    return true;
}

static const row *nucleotide_row(const wm_scoring *scoring, const struct nucleotide_scheme *scheme,
                                 int scale) {
    const int existence = scoring->gap_open - scoring->gap_extend, extension = scoring->gap_extend;
    const bool megablast = existence == 0 && 2 * extension == (scheme->match - 2 * scheme->mismatch) * scale;
    for (const row *r = scheme->rows; r < scheme->rows + scheme->count; r++)
        if (r->extension == 0 ? megablast : has_gap_costs(scoring, r, scale)) return r;
    const row *ungapped = &scheme->ungapped;
    return existence >= ungapped->existence * scale && extension >= ungapped->extension * scale ? ungapped
                                                                                                : NULL;
}

/* The scoring's substitutions are *scale times the scheme's. */
static const struct nucleotide_scheme *nucleotide_scheme_of(const wm_scoring *scoring, int *scale) {
    for (size_t i = 0; i < sizeof nucleotide_schemes / sizeof *nucleotide_schemes; i++) {
        const struct nucleotide_scheme *scheme = &nucleotide_schemes[i];
        *scale = wm_scoring_substitution(scoring, 'A', 'A') / scheme->match;
        if (*scale >= 1 && has_match_scores(scoring, scheme->match * *scale, scheme->mismatch * *scale))
            return scheme;
    }
    return NULL;
}

static bool find_nucleotide(const wm_scoring *scoring, wm_karlin *out) {
    int scale = 1;
    const struct nucleotide_scheme *scheme = nucleotide_scheme_of(scoring, &scale);
    const row *r = scheme ? nucleotide_row(scoring, scheme, scale) : NULL;
    if (r) *out = constants(r, scale, scheme->even_scores);
    return r != NULL;
}

bool wm_karlin_find(const wm_scoring *scoring, wm_karlin *out) {
    return scoring->alphabet == WM_PROTEIN ? find_protein(scoring, out) : find_nucleotide(scoring, out);
}

/* ---- Listing ---- */

static void list_rows(const row *rows, size_t count, int scale, char *text, size_t size) {
    size_t at = 0;
    for (const row *r = rows; r < rows + count && at < size; r++) {
        const int open = (r->existence + r->extension) * scale;
        if (open > 0 && open <= WM_MAX_SCORING_VALUE)
            at +=
                (size_t)snprintf(text + at, size - at, "%s%d/%d", at ? ", " : "", open, r->extension * scale);
    }
}

void wm_karlin_list_gaps(const wm_scoring *scoring, char *text, size_t size) {
    int scale = 1;
    text[0] = '\0';
    if (scoring->alphabet == WM_PROTEIN) {
        const struct protein_scheme *scheme = protein_scheme_of(scoring);
        if (scheme) list_rows(scheme->rows, scheme->count, scale, text, size);
    } else {
        const struct nucleotide_scheme *scheme = nucleotide_scheme_of(scoring, &scale);
        if (scheme) list_rows(scheme->rows, scheme->count, scale, text, size);
    }
}
