/* Measuring a batch of small pairs, and sending it to a card. */
#ifndef WM_ALIGN_CUDA_SMALL_STAGING_H
#define WM_ALIGN_CUDA_SMALL_STAGING_H

#include "align/cuda/small/kernels.h"
#include "runtime/worker.h"

/* The letters of the queries, or of the targets. */
typedef struct wm_side_survey {
    int32_t longest;
    int64_t bytes;        /* that they take on the card; 0 if they are there already */
    const uint8_t *whole; /* the start of one stretch that travels for all, or NULL if each travels alone */
} wm_side_survey;

typedef struct wm_small_survey {
    wm_side_survey queries, targets;
    int64_t path_words;    /* enough for all */
    int64_t largest_lease; /* in bytes, or a bound on it */
} wm_small_survey;

wm_small_survey wm_survey_small(const wm_small_batch *batch, bool with_paths);

/* Queues the letters, queries first, and the pairs that point to them. It is not for a range. */
WM_MUST_CHECK wm_status wm_stage_small(wm_worker *worker, const wm_small_batch *batch,
                                       const wm_small_survey *survey, uint8_t *letters, wm_card_pair *pairs);

#endif
