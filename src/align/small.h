/* A batch of small pairs. A back end takes each from its letters to its CIGAR, many side by side. */
#ifndef WM_ALIGN_SMALL_H
#define WM_ALIGN_SMALL_H

#include "align/rules.h"

/* No small pair has a longer side, or a sum of lengths that, times the worst step, reaches
 * WM_SMALL_SCORE_RANGE. The worst step is gap_open plus the largest magnitude of a substitution. */
enum { WM_SMALL_LENGTH = 60000, WM_SMALL_SCORE_RANGE = 1 << 24 };

/* Either side may be empty. */
typedef struct wm_small_pair {
    const uint8_t *query, *target;
    int32_t query_length, target_length;
} wm_small_pair;

/* How the letters of one side of a batch are held. */
typedef struct wm_holding {
    bool text;      /* characters in either case, not yet checked; otherwise codes of the alphabet */
    bool one_array; /* whatever lies between two of the sequences may be read */
} wm_holding;

/* A stretch of a longer alignment, whose path runs from corner to corner of a pair's matrix. */
typedef struct wm_piece {
    int32_t score;
    wm_diagonals diagonals; /* they include both corners */

    /* Each is 0, WM_CIGAR_INSERTION or WM_CIGAR_DELETION. A gap of the first kind is already open at the
     * first corner, so along that border every letter costs gap_extend. The traceback sets out from the last
     * corner within a gap of the second kind, and `score` is that state's. */
    uint8_t begin_gap, end_gap;
} wm_piece;

/* The columns of wm_hits, from a batch's first row. A back end fills those that are not NULL. */
typedef struct wm_columns {
    int32_t *score;
    int8_t *strand;
    int64_t *query_end, *target_end, *query_begin, *target_begin;
    int64_t *matches, *mismatches, *gap_opens, *gap_letters;
    int64_t *cigar_ends; /* how many of the batch's runs belong to this row and those before it */
} wm_columns;

/* Consecutive rows of a source (pairs/source.h) that is all on the worker's card, where the back end lists
 * their pairs. The host has only these upper bounds. */
typedef struct wm_small_range {
    const struct wm_source *source;
    int64_t first_row;
    int32_t longest_query, longest_target; /* a card has room for a pair of both, with no band */
    int64_t letters;                       /* of all the pairs' queries and targets */
} wm_small_range;

typedef struct wm_small_batch {
    wm_rules rules;
    const wm_small_pair *pairs; /* or NULL, and then `range` has them */
    wm_small_range range;
    int64_t count; /* from 1 to WM_SMALL_BATCH_PAIRS */
    wm_holding queries, targets;

    /* NULL, or one for each pair. Then only CIGARs are wanted, and only the scoring counts among the rules.
     */
    const wm_piece *pieces;

    bool letters_on_card, columns_on_card; /* on the worker's own, and not on the host */
    wm_columns columns;

    /* With columns on a card, CIGARs that fit here need no allocation. The outcome then only points here. */
    uint32_t *spare_runs;
    int64_t spare_run_count;
} wm_small_batch;

enum { WM_SMALL_BATCH_PAIRS = 1 << 18 };

/* A batch fits a card's worker if its pairs together weigh no more than half the worker's allowance, in
 * bytes. */
static inline int64_t wm_small_batch_weight(int64_t pairs, int64_t letters) {
    return 320 * pairs + letters + (letters >> 1);
}

static inline int64_t wm_small_pair_weight(int64_t query_length, int64_t target_length) {
    return wm_small_batch_weight(1, query_length + target_length);
}

#endif
