/* A caller's set of series, checked and measured. Its values stay where they are.
 *
 * A call describes its sets, measures them together, takes a crew, and loads them piece by piece (load.h). */
#ifndef WM_DTW_SETS_SET_H
#define WM_DTW_SETS_SET_H

#include "dtw/sets/source.h"
#include "runtime/scheduler.h"

typedef enum wm_set_kind {
    WM_WHOLE_SERIES, /* none is empty, and every value is finite */
    WM_SUBJECTS      /* they may be empty and have gaps */
} wm_set_kind;

typedef struct wm_set {
    wm_context *ctx;
    const char *name;
    wm_series given;
    wm_set_kind kind;
    wm_device home;
    wm_source source;
    int64_t count; /* 0 or more */
    int32_t channels;
    bool wide; /* by itself it would be computed in double */

    /* The rest is known once it has been measured. Lengths are in samples. */
    int32_t shortest, longest;
    int64_t samples;
    int64_t *offsets; /* on the host, from 0, as if the series lay end to end; NULL if they have one length */
    int64_t skipped;  /* the caller's first offset, if it gave any */
    double magnitude; /* the largest of a finite value */
    bool has_gaps;
} wm_set;

/* Checks all that needs no reading of an array. `name` serves if the caller gave none. Free the set after a
 * failure too; one that is all zeros may be freed as well. */
WM_MUST_CHECK wm_status wm_set_describe(wm_context *ctx, const wm_series *series, const char *name,
                                        wm_set_kind kind, wm_set *set);
void wm_set_free(wm_set *set);

/* Checks that two sets have the same channels and are in one place, and reads their offsets and values. `b`
 * may be NULL. The first flaw of `a`, in the order of its series, is reported before any of `b`. On a card
 * this waits for `stream` and runs a crew, so it is not for a batch. It opens no stage of progress. */
WM_MUST_CHECK wm_status wm_sets_measure(wm_set *a, wm_set *b, void *stream);

/* Fills a host array with the largest magnitude in each series, in another pass. It is not for a batch. */
WM_MUST_CHECK wm_status wm_set_magnitudes(const wm_set *set, double *magnitudes);

/* Fails unless the set has no series, or the `channels` of what messages call `other`. */
WM_MUST_CHECK wm_status wm_set_check_channels(const wm_set *set, int64_t channels, const char *other);

/* Fails unless the set is in the `place` of what messages call `other`. */
WM_MUST_CHECK wm_status wm_set_check_place(const wm_set *set, wm_device place, const char *other);

/* Takes the workers of the set's card, or else those that suit `core_seconds` of work. */
WM_MUST_CHECK wm_status wm_set_crew(const wm_set *set, double core_seconds, wm_crew *crew);

static inline bool wm_same_place(wm_device a, wm_device b) { return a.kind == b.kind && a.index == b.index; }

/* Whether its series are the rows of an array, which may end in padding. */
static inline bool wm_set_has_rows(const wm_set *set) {
    return !set->given.offsets && set->given.values->axes > 1;
}

/* The samples before series i, which may be `count`. */
static inline int64_t wm_set_offset(const wm_set *set, int64_t i) {
    return set->offsets ? set->offsets[i] : i * set->longest;
}

static inline int32_t wm_set_length(const wm_set *set, int64_t i) {
    return (int32_t)(wm_set_offset(set, i + 1) - wm_set_offset(set, i));
}

/* Where series i starts, in bytes from source.first. */
static inline int64_t wm_set_start(const wm_set *set, int64_t i) {
    return set->given.offsets ? wm_set_offset(set, i) * set->source.sample_step : i * set->source.series_step;
}

#endif
