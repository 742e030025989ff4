/* Aligning pairs of any lengths in linear memory, each spread over a whole crew. */
#ifndef WM_ALIGN_LONG_LONG_H
#define WM_ALIGN_LONG_LONG_H

#include "align/rules.h"
#include "formats/sequences.h"
#include "runtime/scheduler.h"

/* A row of wm_hits. What the detail does not ask for is zero. */
typedef struct wm_long_result {
    int32_t score;
    int8_t strand;
    int64_t query_end, target_end, query_begin, target_begin;
    int64_t matches, mismatches, gap_opens, gap_letters;
    int64_t cigar_runs;
    uint32_t *cigar; /* the caller frees it with wm_free, even after a failure */
} wm_long_result;

/* Checked codes on the host. Either side may be empty. */
typedef struct wm_long_pair {
    wm_seq query, target;
} wm_long_pair;

/* For tests, which force many tiny blocks and pieces. Each is 0 to let the library choose. */
typedef struct wm_long_tuning {
    int32_t block_rows; /* a multiple of WM_STRIPE */
    int32_t block_columns;
    int64_t piece_cells;    /* a stretch of the path with no more is traced as a small pair */
    int64_t anchored_cells; /* a pair whose shorter side, squared, is more gets a lower bound from anchors */
    int64_t window_rows;    /* a thin matrix is cut into windows of at least this many rows */
} wm_long_tuning;

typedef struct wm_long_job {
    wm_crew crew;
    wm_rules rules;
    const wm_long_pair *pairs;
    int64_t count;
    const char *checkpoint; /* a directory, or NULL */
    double checkpoint_seconds;
    wm_long_tuning tuning;
} wm_long_job;

/* Fails with WM_ELIMIT if a pair of these lengths could leave the range of 32 bits that blocks can use. The
 * band counts, as a narrow one can force a path through every mismatch. */
WM_MUST_CHECK wm_status wm_check_score_range(wm_context *ctx, wm_rules rules, int64_t query_length,
                                             int64_t target_length);

/* Fills a result for each pair, which has passed that check. It counts, in the caller's stage, as much
 * progress for each as the product of its lengths. A checkpoint is removed once every pair is done. */
WM_MUST_CHECK wm_status wm_align_long(const wm_long_job *job, wm_long_result *results);

#endif
