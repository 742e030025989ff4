/* Measuring a signal, by the tree of moments.h. Kernels include this too.
 *
 * Each level sums up runs of WM_SUMMED_AT_ONCE items of the level below. That is a power of two, so the runs
 * are whole subtrees, and the result is the same however they are shared out. */
#ifndef WM_DTW_SIGNAL_SUMMARY_H
#define WM_DTW_SIGNAL_SUMMARY_H

#include "dtw/moments.h"
#include "dtw/signal/pouring.h"

enum { WM_RUN_DEPTH = 8, WM_SUMMED_AT_ONCE = 1 << WM_RUN_DEPTH };

/* Of one channel. The rest means nothing when `count`, which leaves out gaps, is 0. */
typedef struct wm_summary {
    double count;
    wm_moments moments;
    double minimum, maximum;
} wm_summary;

/* One level. Its items, and its results, have their channels side by side. */
typedef struct wm_summary_level {
    const wm_summary *parts; /* the items, or NULL if they are the samples in `rows` */
    const void *rows;
    const int64_t *offsets;
    int64_t subjects;
    int64_t items; /* 1 or more */
    int32_t channels;
    bool wide;
    wm_summary *results;
} wm_summary_level;

WM_ANYWHERE int64_t wm_runs_in(int64_t items) { return (items - 1) / WM_SUMMED_AT_ONCE + 1; }

/* The last subject that starts at or before a sample. */
WM_ANYWHERE int64_t wm_subject_of_sample(const int64_t *offsets, int64_t subjects, int64_t sample) {
    int64_t low = 0, high = subjects - 1;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (offsets[middle] <= sample)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

WM_ANYWHERE wm_summary wm_merge_summaries(wm_summary first, wm_summary second) {
    if (first.count == 0) return second;
    if (second.count == 0) return first;
    const wm_summary both = {
        first.count + second.count,
        wm_merge_moments(wm_merger_of(first.count, second.count), first.moments, second.moments),
        second.minimum < first.minimum ? second.minimum : first.minimum,
        second.maximum > first.maximum ? second.maximum : first.maximum};
    return both;
}

/* *subject is at or before that of item i, and is moved up to it. */
WM_ANYWHERE wm_summary wm_level_item(const wm_summary_level *s, int64_t i, int64_t channel,
                                     int64_t *subject) {
    if (s->parts) return s->parts[i * s->channels + channel];
    while (s->offsets[*subject + 1] <= i) ++*subject;
    const double value = wm_real_at(s->rows, s->wide, (i + *subject) * s->channels + channel);
    const wm_summary single = {value == INFINITY ? 0.0 : 1.0, {value, 0}, value, value};
    return single;
}

/* Writes one of the results. The stack holds a finished subtree for each set bit of the items seen. */
WM_ANYWHERE void wm_sum_up(const wm_summary_level *s, int64_t result) {
    const int64_t first = result / s->channels * WM_SUMMED_AT_ONCE, channel = result % s->channels;
    const int64_t count =
        s->items - first < WM_SUMMED_AT_ONCE ? s->items - first : (int64_t)WM_SUMMED_AT_ONCE;
    int64_t subject = s->parts ? 0 : wm_subject_of_sample(s->offsets, s->subjects, first);
    wm_summary stack[WM_RUN_DEPTH + 1];
    int height = 0;
    for (int64_t seen = 0; seen < count; seen++) {
        wm_summary tree = wm_level_item(s, first + seen, channel, &subject);
        for (int64_t bits = seen; height > 0 && bits % 2; bits /= 2)
            tree = wm_merge_summaries(stack[--height], tree);
        stack[height++] = tree;
    }
    wm_summary all = {0, {0, 0}, 0, 0};
    while (height > 0) all = wm_merge_summaries(stack[--height], all);
    s->results[result] = all;
}

#endif
