/* Random rules, series and racks, which lean on the edges of the kernels. */
#ifndef WM_TESTS_DTW_SERIES_H
#define WM_TESTS_DTW_SERIES_H

#include "dtw/trial.h"

typedef enum texture {
    TIES,     /* 0, 1 and 2 */
    NOISE,    /* from -1 to 1 */
    WALK,     /* the running sum of noise */
    PLATEAUS, /* flat stretches between noisy ones */
    PERIODIC, /* exactly */
    LIFTED,   /* a walk, far from 0 */
    FAINT,    /* so small that its squares are subnormal */
    TEXTURES
} texture;

texture random_texture(trial *t);

/* From 1 to `most`, and often at or beside a multiple of a power of two. */
int32_t edgy_length(trial *t, int64_t most);

/* With no band. */
wm_warp_rules random_rules(trial *t);

/* Likewise, but sometimes weighted. */
wm_warp_rules random_row_rules(trial *t);

/* Often none, and often one at which the band's width is at or beside a multiple of a power of two. */
int64_t random_radius(trial *t, int64_t length);

/* The cells that the reference may be asked for in one check. */
int64_t cell_allowance(const trial *t, wm_warp_rules rules);

/* These last as long as the trial. They are floats unless the rules are wide. */
double *random_values(trial *t, wm_warp_rules rules, texture kind, int64_t length);

/* Fills `copy` from a stretch of `model`: exactly, or with some samples repeated, skipped and changed. */
void imitate(trial *t, wm_warp_rules rules, reference_series model, double *copy, int64_t length);

/* Sets a few runs of samples to `gap` in every channel. */
void punch_gaps(trial *t, wm_warp_rules rules, double *values, int64_t length, double gap);

/* A series as it must be to run down the rows: if the rules are weighted, a copy with random weights. */
reference_series as_rows(trial *t, wm_warp_rules rules, reference_series x);

/* ---- In a device's memory ---- */

/* A copy on the trial's device in the type of the rules, with nothing readable around it. */
void *place_cells(trial *t, wm_warp_rules rules, const double *values, int64_t count);
double *fetch_cells(trial *t, wm_warp_rules rules, const void *cells, int64_t count);

/* A rack on the host, whose values may still be changed. Those between its series are NaN. */
typedef struct draft {
    double *values;
    int64_t samples;
    wm_span *spans; /* even if the rack has none */
    wm_rack rack;   /* without its pointers */
    bool has_spans;
} draft;

typedef struct outline {
    int32_t count, shortest, longest;
    texture kind;
    bool numbered_in_order;
} outline;

draft draft_rack(trial *t, wm_warp_rules rules, outline o);

/* All the windows of `length` samples. */
draft draft_windows(trial *t, double *values, int32_t count, int32_t length);

static inline reference_series series_at(const draft *d, wm_warp_rules rules, int64_t place) {
    return (reference_series){d->values + d->spans[place].start * rules.channels, d->spans[place].length};
}

wm_rack place_rack(trial *t, wm_warp_rules rules, const draft *d);

#endif
