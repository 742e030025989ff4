/* What the segmentation of all of a job's reads shares. Kernels include this too. */
#ifndef WM_DTW_NANOPORE_EVENTS_RULES_H
#define WM_DTW_NANOPORE_EVENTS_RULES_H

#include <warpmatch/nanopore.h>

/* The options, checked and with their defaults. */
typedef struct wm_event_rules {
    wm_normalization normalization; /* never WM_NORMALIZATION_AUTO */
    int32_t window;
    int32_t skip;       /* samples, or WM_SKIP_ADAPTER */
    int32_t max_events; /* 1 to WM_MAX_READ_SAMPLES */
    bool rna;
    double sample_rate, bases_per_second;
    double events_per_base; /* as is usual for these rules */

    int32_t stride;  /* the samples of a point, as steps.h has it */
    float threshold; /* which a cut's score exceeds */
} wm_event_rules;

/* What came of one read. */
typedef struct wm_read_events {
    int64_t start;      /* of its events among the batch's levels */
    int32_t count;      /* possibly 0 */
    int32_t begin, end; /* the samples that they cover; both 0 if there are none */
} wm_read_events;

#endif
