/* Gotoh's recurrence in the striped layout of Farrar, Bioinformatics 23:156 (2007). With S vectors to a
 * column, lane l of vector k is row l * S + k of the band:
 *
 *     X         = max(H[i-1][j-1] + s(i, j), E[i][j])
 *     H[i][j]   = max(X, F[i][j], and 0 in local mode)
 *     E[i][j+1] = max(E[i][j] - extend, X - open)
 *     F[i+1][j] = max(F[i][j] - extend, X - open)
 *
 * E need not open from F: a path that goes down and then right costs the same as one that goes right first.
 *
 * One pass down a column finds the gaps that begin in each lane's own rows. A prefix scan across the lanes
 * then gives the `carry`, the best gap that enters each lane from above, as in Snytsar, arXiv:1909.00899. It
 * is applied while the next column reads H, so that the time does not depend on the letters. */
#include "align/cpu/pair_kernel.h"

#include "align/cpu/group_kernel.h"
#include "runtime/arithmetic.h"
#include "simd/simd.h"

/* A band's memory holds whole columns: H, E, the rows' codes, and their scores against each letter. */
enum { CODES_AT = 2, PROFILE_AT = 3 };
_Static_assert(PROFILE_AT + WM_LETTERS <= WM_MOST_IN_GROUP, "wm_kernel_bytes must hold a band");

/* Keeps the profile if it is that of the same rows. */
static void claim_profile(wm_band *band) {
    const wm_pair_matrix *matrix = band->matrix;
    const wm_seq rows = {matrix->rows.codes + band->first_row,
                         wm_min(matrix->rows.length - band->first_row, WM_BAND_ROWS)};
    const wm_profile old = band->profile;
    if (old.rows.codes != rows.codes || old.rows.length != rows.length || old.width != matrix->width ||
        old.transposed != matrix->transposed)
        band->profile = (wm_profile){rows, matrix->transposed, matrix->width, 0};
}

/* A row of padding gains nothing. */
static int64_t substitution(const wm_band *band, int row, int column) {
    const wm_scoring *scoring = band->matrix->scoring;
    if (row >= WM_LETTERS) return wm_min(scoring->lowest, 0);
    return band->matrix->transposed ? scoring->substitution[column][row] : scoring->substitution[row][column];
}

static bool is_last(const wm_band *band) {
    return band->first_row + band->profile.rows.length == band->matrix->rows.length;
}

#define VECTOR vu8
#define LANE uint8_t
#define LANE_MIN 0
#include "align/cpu/pair_kernel.inc"

#define VECTOR vi16
#define LANE int16_t
#define LANE_MIN INT16_MIN
#include "align/cpu/pair_kernel.inc"

#define VECTOR vi32
#define LANE int32_t
#define LANE_MIN INT32_MIN
#include "align/cpu/pair_kernel.inc"

const wm_pair_kernel WM_SIMD_NAME(wm_pair_kernel) = {
    {[WM_8_BITS] = advance_vu8, [WM_16_BITS] = advance_vi16, [WM_32_BITS] = advance_vi32},
    VI16_LANES,
    WM_SIMD_NAME(wm_score_group)};
