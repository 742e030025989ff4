/* Alignment as the textbook has it: full matrices and wide integers. This is the specification. */
#ifndef WM_TESTS_REFERENCE_ALIGN_H
#define WM_TESTS_REFERENCE_ALIGN_H

#include "align/scoring.h"
#include "align/small.h"

#define REFERENCE_NO_PATH INT64_MIN

typedef struct reference_alignment {
    int64_t score;
    int strand;
    int64_t query_begin, query_end, target_begin, target_end;
    int64_t matches, mismatches, gap_opens, gap_letters;
    int64_t cigar_runs;
    uint32_t *cigar; /* the caller frees it with free */
} reference_alignment;

/* The score alone, in memory linear in the lengths. */
int64_t reference_score(const wm_scoring *scoring, wm_align_mode mode, wm_seq query, wm_seq target);

/* The one alignment that the rules for ties choose. */
reference_alignment reference_align(const wm_scoring *scoring, wm_align_mode mode, wm_seq query,
                                    wm_seq target);

/* The same with a band, or on the better strand: a row of wm_hits. The score and the span are there at every
 * detail, in memory linear in the lengths. Below WM_DETAIL_CIGAR the counts are 0 and `cigar` is NULL. */
reference_alignment reference_pair(wm_rules rules, wm_seq query, wm_seq target);

/* The CIGAR of a piece, and the score that it should have been given; piece.score is not read. The score is
 * REFERENCE_NO_PATH if no path within the diagonals ends in the piece's kind of gap. */
reference_alignment reference_piece(const wm_scoring *scoring, wm_seq query, wm_seq target, wm_piece piece);

#endif
