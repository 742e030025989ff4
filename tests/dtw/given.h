/* Sets of series as a caller gives them: of any type, in any of the forms of wm_series, with any strides. */
#ifndef WM_TESTS_DTW_GIVEN_H
#define WM_TESTS_DTW_GIVEN_H

#include "dtw/series.h"

#define FLOAT32 ((wm_type){WM_FLOAT, 32, 1})
#define FLOAT64 ((wm_type){WM_FLOAT, 64, 1})

/* All that it points to lasts as long as the trial. */
typedef struct given {
    wm_type type;
    int32_t channels;
    reference_set truth;

    /* These are set by `present`. */
    wm_series series;
    int64_t items;   /* of the values */
    int64_t *starts; /* of each series among those, in row-major order */
} given;

wm_type random_type(trial *t);

static inline bool has_nans(wm_type type) { return type.kind == WM_FLOAT || type.kind == WM_BFLOAT; }

/* The outline's count and shortest length may be 0. */
given random_set(trial *t, wm_type type, int32_t channels, outline o);

static inline double *values_of(const given *g, int64_t i) { return (double *)g->truth.series[i].values; }

/* Rounds the values, which may have been changed, to the type, and lays them out on `home` in some way. */
void present(trial *t, given *g, wm_device home);

/* A contiguous array full of junk. */
const wm_array *blank_array(trial *t, wm_device home, wm_type type, int32_t axes, const int64_t *shape);

#endif
