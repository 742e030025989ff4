/* What the reference makes of a problem, and comparisons with it. */
#ifndef WM_TESTS_PAIRS_EXPECTED_H
#define WM_TESTS_PAIRS_EXPECTED_H

#include "pairs/problem.h"
#include "reference/align.h"

typedef struct expected {
    const problem *problem;
    reference_alignment *rows; /* one period of them, good for the problem's detail or any lower */
    wm_piece *pieces;          /* NULL, or one for each row */
} expected;

expected expect(const problem *p);

/* Makes each pair a piece, with random diagonals and gaps at its corners. */
expected expect_pieces(const problem *p, uint64_t *random);
void free_expected(expected *e);

/* Holds the columns of row i that are not NULL, which are on the host, to the reference. */
void check_row(const expected *e, const wm_hits *hits, int64_t i);

/* Without the reference: the CIGAR of row i keeps to the band, covers its spans, which the mode allows, and
 * gives its score and counts. */
void check_cigar(const problem *p, const wm_hits *hits, int64_t i);

#endif
