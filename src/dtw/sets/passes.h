/* The three passes that either kind of device makes over a caller's values. Kernels include this too.
 *
 *   glance   finds the largest magnitude. For most sets that shows that nothing is wrong or missing
 *   inspect  gives a verdict on each series of the others
 *   place    converts and scales series, and writes them end to end */
#ifndef WM_DTW_SETS_PASSES_H
#define WM_DTW_SETS_PASSES_H

#include "dtw/moments.h"
#include "dtw/sets/source.h"

/* Some series of a set. The tables are on the host until a launch is prepared. */
typedef struct wm_parts {
    wm_source source;
    const int64_t *starts;  /* in bytes from source.first; may be NULL, as wm_part_start shows */
    const int64_t *offsets; /* in samples from 0, as if they lay end to end; NULL if all are the longest */
    int64_t count, longest, samples;
} wm_parts;

WM_ANYWHERE const char *wm_part_start(const wm_parts *parts, int64_t part) {
    const wm_source *source = &parts->source;
    if (parts->starts) return source->first + parts->starts[part];
    return source->first +
           (parts->offsets ? parts->offsets[part] * source->sample_step : part * source->series_step);
}

WM_ANYWHERE int64_t wm_part_offset(const wm_parts *parts, int64_t part) {
    return parts->offsets ? parts->offsets[part] : part * parts->longest;
}

WM_ANYWHERE int64_t wm_part_length(const wm_parts *parts, int64_t part) {
    return parts->offsets ? parts->offsets[part + 1] - parts->offsets[part] : parts->longest;
}

/* Each field is a maximum over the values of a series, and 0 over none. So pieces merge in any order. A
 * value's *lead* is WM_FIRST_LEAD less its place, sample * channels + channel. */
#define WM_FIRST_LEAD (1ULL << 62)
typedef struct wm_verdict {
    unsigned long long length;     /* up to the last sample that is not all NaN */
    unsigned long long magnitude;  /* the bits of the largest finite one */
    unsigned long long not_finite; /* the lead of the first such value */
    unsigned long long too_large;  /* and of the first finite one over the limit */
} wm_verdict;

WM_ANYWHERE void wm_raise(unsigned long long *field, unsigned long long value) {
    if (*field < value) *field = value;
}

WM_ANYWHERE void wm_judge(wm_verdict *verdict, double value, int64_t sample, int64_t place) {
    const uint64_t magnitude = wm_magnitude_bits(value), infinity = wm_magnitude_bits(INFINITY);
    const unsigned long long lead = WM_FIRST_LEAD - (uint64_t)place;
    if (magnitude <= infinity) wm_raise(&verdict->length, (uint64_t)sample + 1);
    if (magnitude < infinity) wm_raise(&verdict->magnitude, magnitude);
    if (magnitude <= wm_magnitude_bits(WM_MAX_MAGNITUDE)) return;
    wm_raise(&verdict->too_large, magnitude < infinity ? lead : 0);
    wm_raise(&verdict->not_finite, magnitude < infinity ? 0 : lead);
}

/* What becomes of the values. They are converted first, and then scaled. */
typedef struct wm_form {
    bool wide;                      /* doubles, not floats; it must be set for a wide set */
    wm_scaling scaling;             /* not WM_SCALING_AUTO */
    const double *mean, *deviation; /* for WM_RESCALED: on the host, for each channel */
} wm_form;

typedef struct wm_placing {
    wm_parts from;
    wm_form form;
    char *to;
    bool gaps;  /* there may be some, to be made infinite in every channel. Only for raw values */
    bool apart; /* a gap follows each part. Only for raw values */
} wm_placing;

WM_ANYWHERE int64_t wm_placed_bytes(const wm_placing *placing, int64_t samples) {
    return samples * placing->from.source.channels * (placing->form.wide ? 8 : 4);
}

WM_ANYWHERE char *wm_placed_part(const wm_placing *placing, int64_t part) {
    const int64_t before = wm_part_offset(&placing->from, part) + (placing->apart ? part : 0);
    return placing->to + wm_placed_bytes(placing, before);
}

/* The tree of moments.h from its leaves up: a block of `size` samples merges with the next, which is short or
 * missing if fewer than twice as many are `left` from the start of the first. */
WM_ANYWHERE wm_moments wm_join_blocks(wm_moments first, wm_moments second, int64_t size, int64_t left) {
    if (left <= size) return first;
    const wm_merger equals = {0.5, 0.5 * (double)size};
    return wm_merge_moments(left >= 2 * size ? equals : wm_merger_of((double)size, (double)(left - size)),
                            first, second);
}

#endif
