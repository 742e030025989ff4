/* Substitution matrices in NCBI's text format: a line of letters, then a row of scores for each. */
#ifndef WM_FORMATS_MATRIX_H
#define WM_FORMATS_MATRIX_H

#include "formats/sequences.h"

enum { WM_MAX_MATRIX_FILE = 1 << 16 }; /* bytes; NCBI's largest has under 3,000 */

typedef struct wm_matrix {
    uint32_t letters;                       /* bit c is set if code c has a row and a column */
    int16_t scores[WM_LETTERS][WM_LETTERS]; /* by the row's code, then the column's */
} wm_matrix;

/* Reads a file or a pipe. Every score is within WM_MAX_SCORING_VALUE of zero. */
WM_MUST_CHECK wm_status wm_matrix_read(wm_context *ctx, const char *path, wm_matrix *out);

#endif
