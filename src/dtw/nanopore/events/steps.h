/* The arithmetic of segmentation, which the CPU and kernels share. tests/reference/events.c says it plainly.
 *
 *   samples  are averaged, `stride` at a time, into
 *   points,  about nine to a base whatever the chemistry. Where their mean steps there are
 *   cuts,    and between each two of those is an
 *   event.   The adapter's are dropped, and the others' levels are normalised.
 *
 * Each *word* of 32 points gets its cuts from itself and the 16 points on either side. So words may be done
 * in any order, and later samples change only a read's last two. */
#ifndef WM_DTW_NANOPORE_EVENTS_STEPS_H
#define WM_DTW_NANOPORE_EVENTS_STEPS_H

#include <math.h>
#include <stdlib.h>

#include "dtw/nanopore/events/rules.h"
#include "runtime/anywhere.h"

/* Of the levels of some events, before they are normalised. */
typedef struct wm_level_sums {
    int64_t sum, squares;
} wm_level_sums;

/* One read, in the worker's memory. */
typedef struct wm_cutting {
    const int16_t *samples; /* from the first that is not skipped */
    int32_t points;
    int32_t most_cuts; /* no later ones can matter */
    bool open;         /* more points may follow */

    int16_t *pooled;     /* the points, unless the stride is 1 */
    int32_t *cuts;       /* each is the first point of an event */
    wm_level_sums *sums; /* for each cut, of the events before it */

    int64_t start; /* of its results among the batch's */
    float *levels;
    int32_t *edges; /* event i has the samples from edges[i] to edges[i + 1] */
} wm_cutting;

WM_ANYWHERE int32_t wm_lesser(int32_t a, int32_t b) { return a < b ? a : b; }
WM_ANYWHERE int32_t wm_greater(int32_t a, int32_t b) { return a > b ? a : b; }

/* ---- Points ---- */

WM_ANYWHERE int16_t wm_mean_of(const int16_t *values, int32_t count) {
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++) sum += values[i];
    return (int16_t)(sum / count);
}

WM_ANYWHERE void wm_pool_point(const wm_event_rules *rules, const wm_cutting *read, int32_t point) {
    read->pooled[point] = wm_mean_of(read->samples + (int64_t)point * rules->stride, rules->stride);
}

WM_ANYWHERE const int16_t *wm_points_of(const wm_event_rules *rules, const wm_cutting *read) {
    return rules->stride == 1 ? read->samples : read->pooled;
}

/* ---- Cuts ---- */

enum {
    WM_WORD_POINTS = 32,
    WM_WORD_MARGIN = 16,
    WM_WORD_SPAN = WM_WORD_POINTS + 2 * WM_WORD_MARGIN,
    WM_SHORTEST_EVENT = 3, /* points */

    /* A moving strand's signal travels about 6 times its range in a word's span, and mere noise about 14. */
    WM_MOST_TRAVEL = 10
};

/* Those whose cuts no later point can change. */
WM_ANYWHERE int32_t wm_settled_words(const wm_cutting *read) {
    return (read->open ? wm_greater(read->points - WM_WORD_MARGIN, 0) : read->points + WM_WORD_POINTS - 1) /
           WM_WORD_POINTS;
}

/* A stall, a poly-A tail or a burst of noise is not. */
WM_ANYWHERE bool wm_is_moving(const int32_t span[WM_WORD_SPAN]) {
    int32_t low = span[0], high = span[0], travel = 0;
    for (int i = 1; i < WM_WORD_SPAN; i++) {
        low = wm_lesser(low, span[i]);
        high = wm_greater(high, span[i]);
        travel += abs(span[i] - span[i - 1]);
    }
    return travel < WM_MOST_TRAVEL * (high - low);
}

/* Three times the sum of the squared deviations of three points from their mean. */
WM_ANYWHERE float wm_scatter_of(const int32_t *x) {
    const float a = (float)(x[1] - x[0]), b = (float)(x[2] - x[1]), c = (float)(x[2] - x[0]);
    return a * a + b * b + c * c;
}

/* The square of Student's t between the three points before x and the three from it on. The 18 adds the
 * square of one step of the converter to the variance, which is so never 0. */
WM_ANYWHERE float wm_step_score(const int32_t *x) {
    const float step = (float)(x[0] + x[1] + x[2] - x[-1] - x[-2] - x[-3]);
    return 2 * step * step / (wm_scatter_of(x - 3) + wm_scatter_of(x) + 18);
}

/* Bit i is set if a cut comes before the word's point i: if its score passes the threshold, and is the first
 * of the best within two points. A read's first and last points repeat beyond its ends. */
WM_ANYWHERE uint32_t wm_cuts_of_word(const int16_t *points, int32_t count, int32_t word, float threshold) {
    const int32_t first = word * WM_WORD_POINTS, from = first - WM_WORD_MARGIN;
    int32_t span[WM_WORD_SPAN];
    if (from >= 0 && from + WM_WORD_SPAN <= count)
        for (int i = 0; i < WM_WORD_SPAN; i++) span[i] = points[from + i];
    else
        for (int i = 0; i < WM_WORD_SPAN; i++)
            span[i] = points[wm_lesser(wm_greater(from + i, 0), count - 1)];
    if (!wm_is_moving(span)) return 0;

    enum { REACH = WM_SHORTEST_EVENT - 1 };
    float scores[WM_WORD_POINTS + 2 * REACH];
    for (int i = 0; i < WM_WORD_POINTS + 2 * REACH; i++)
        scores[i] = wm_step_score(span + WM_WORD_MARGIN - REACH + i);
    uint32_t cuts = 0;
    for (int i = 0; i < WM_WORD_POINTS; i++) {
        const float *s = scores + REACH + i;
        cuts |= (uint32_t)((*s > threshold) & (*s > s[-2]) & (*s > s[-1]) & (*s >= s[1]) & (*s >= s[2])) << i;
    }
    return count - first < WM_WORD_POINTS ? cuts & ((1U << (count - first)) - 1) : cuts;
}

/* ---- Events ---- */

enum { WM_MOST_LEVEL_POINTS = 32 };

/* The first and last points are left out, since they are partly those of the neighbours. */
WM_ANYWHERE int64_t wm_raw_level(const int16_t *points, const int32_t *cuts, int32_t event) {
    return wm_mean_of(points + cuts[event] + 1,
                      wm_lesser(cuts[event + 1] - cuts[event] - 2, WM_MOST_LEVEL_POINTS));
}

WM_ANYWHERE int64_t wm_sum_of_levels(const wm_level_sums *sums, int32_t begin, int32_t end) {
    return sums[end].sum - sums[begin].sum;
}

/* ---- Adapters ---- */

/* In events, of which a stall has none. The end of RNA's adapter is told by at least WM_RNA_WITNESSES more.
 */
enum {
    WM_DNA_ADAPTER = 80,
    WM_SHORTEST_RNA_ADAPTER = 32,
    WM_LONGEST_RNA_ADAPTER = 384,
    WM_RNA_WITNESSES = 64
};

/* RNA is led by an adapter of DNA, whose current is lower. It ends at the likeliest place for a single rise
 * in the mean of the first n levels. What is left of the poly-A tail is the run of high levels there. */
WM_ANYWHERE int32_t wm_end_of_rna_adapter(const wm_level_sums *sums, int32_t n) {
    int32_t rise = n;
    double best = -HUGE_VAL;
    for (int32_t i = WM_SHORTEST_RNA_ADAPTER; i <= n - WM_RNA_WITNESSES; i++) {
        const int64_t excess = i * wm_sum_of_levels(sums, i, n) - (n - i) * wm_sum_of_levels(sums, 0, i);
        const double score = (double)excess / sqrt((double)(i * (n - i)));
        if (score <= best) continue;
        best = score;
        rise = i;
    }
    int32_t end = rise;
    while (end < n && (n - rise) * wm_sum_of_levels(sums, end, end + 1) > wm_sum_of_levels(sums, rise, n))
        end++;
    return end;
}

/* How many events settle where the adapter ends, which is among them. */
WM_ANYWHERE int32_t wm_leading_events(const wm_event_rules *rules) {
    if (rules->skip != WM_SKIP_ADAPTER) return 0;
    return rules->rna ? WM_LONGEST_RNA_ADAPTER + WM_RNA_WITNESSES : WM_DNA_ADAPTER;
}

typedef struct wm_used_events {
    int32_t first, count;
} wm_used_events;

WM_ANYWHERE wm_used_events wm_choose_events(const wm_event_rules *rules, const wm_cutting *read,
                                            int32_t events) {
    const wm_used_events none = {0, 0};
    const int32_t leading = wm_leading_events(rules);
    if (read->open && events < leading) return none;
    const int32_t first =
        leading && rules->rna ? wm_end_of_rna_adapter(read->sums, wm_lesser(events, leading)) : leading;
    const wm_used_events used = {first, wm_lesser(events - first, rules->max_events)};
    return used.count < (read->open ? wm_lesser(rules->window, rules->max_events) : 1) ? none : used;
}

/* ---- Normalising ---- */

/* In deviations. Few k-mers lie further out, and a spike should not outweigh the rest of a read. */
#define WM_MOST_LEVEL 3.0

/* Of event i of `count`, whose sums begin at `sums`. The deviation is at least one step of the converter. */
WM_ANYWHERE float wm_normal_level(const wm_event_rules *rules, const wm_level_sums *sums, int32_t count,
                                  int32_t i) {
    const int32_t window = wm_lesser(rules->window, count);
    int32_t begin = 0, end = count;
    if (rules->normalization == WM_RUNNING_EVENTS) end = wm_greater(i + 1, window);
    if (rules->normalization == WM_WINDOW_EVENTS) {
        begin = wm_lesser(wm_greater(i - window / 2, 0), count - window);
        end = begin + window;
    }
    const double n = end - begin, sum = (double)wm_sum_of_levels(sums, begin, end);
    const double spread = n * (double)(sums[end].squares - sums[begin].squares) - sum * sum;
    const double z =
        (n * (double)wm_sum_of_levels(sums, i, i + 1) - sum) / sqrt(spread > n * n ? spread : n * n);
    return (float)(z > WM_MOST_LEVEL ? WM_MOST_LEVEL : z < -WM_MOST_LEVEL ? -WM_MOST_LEVEL : z);
}

/* ---- Results ---- */

WM_ANYWHERE int32_t wm_skipped_samples(const wm_event_rules *rules) { return wm_greater(rules->skip, 0); }

/* The sample at which event i of those used begins. */
WM_ANYWHERE int32_t wm_edge_of(const wm_event_rules *rules, const wm_cutting *read, wm_used_events used,
                               int32_t i) {
    return used.count ? wm_skipped_samples(rules) + read->cuts[used.first + i] * rules->stride : 0;
}

/* Writes the results for i, which runs from 0 up to and with the count. */
WM_ANYWHERE void wm_write_event(const wm_event_rules *rules, const wm_cutting *read, wm_used_events used,
                                int32_t i) {
    read->edges[i] = wm_edge_of(rules, read, used, i);
    read->levels[i] = i < used.count ? wm_normal_level(rules, read->sums + used.first, used.count, i) : 0;
}

WM_ANYWHERE wm_read_events wm_outcome_of(const wm_event_rules *rules, const wm_cutting *read,
                                         wm_used_events used) {
    const wm_read_events outcome = {read->start, used.count, wm_edge_of(rules, read, used, 0),
                                    wm_edge_of(rules, read, used, used.count)};
    return outcome;
}

#endif
