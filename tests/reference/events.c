#include "reference/events.h"

#include <math.h>
#include <stdlib.h>

typedef struct series {
    int64_t *values;
    int64_t count;
} series;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t clamp(int64_t x, int64_t low, int64_t high) { return x < low ? low : least(x, high); }

static series room_for(int64_t count) {
    const series s = {calloc((size_t)count + 1, sizeof *s.values), 0};
    if (!s.values) abort();
    return s;
}

/* The first and last values repeat beyond the ends. */
static int64_t at(series s, int64_t i) { return s.values[clamp(i, 0, s.count - 1)]; }

static int64_t sum(series s, int64_t begin, int64_t end) {
    int64_t total = 0;
    for (int64_t i = begin; i < end; i++) total += at(s, i);
    return total;
}

/* ---- Cuts ---- */

/* Of the 32 points that i is among, and 16 on either side. */
static bool is_moving(series points, int64_t i) {
    const int64_t begin = i / 32 * 32 - 16;
    int64_t low = at(points, begin), high = low, travel = 0;
    for (int64_t j = begin + 1; j < begin + 64; j++) {
        if (at(points, j) < low) low = at(points, j);
        if (at(points, j) > high) high = at(points, j);
        travel += llabs(at(points, j) - at(points, j - 1));
    }
    return travel < 10 * (high - low);
}

static float squared_difference(series points, int64_t i, int64_t j) {
    const float difference = (float)(at(points, i) - at(points, j));
    return difference * difference;
}

static float scatter(series points, int64_t i) {
    return squared_difference(points, i, i + 1) + squared_difference(points, i + 1, i + 2) +
           squared_difference(points, i, i + 2);
}

/* The squared difference of the means of two triples, over the mean squared deviation within them plus 1. */
static float score(series points, int64_t i) {
    const float step = (float)(sum(points, i, i + 3) - sum(points, i - 3, i));
    return 2 * step * step / (scatter(points, i - 3) + scatter(points, i) + 18);
}

static bool is_cut(series points, int64_t i, float threshold) {
    const float own = score(points, i);
    return own > threshold && own > score(points, i - 2) && own > score(points, i - 1) &&
           own >= score(points, i + 1) && own >= score(points, i + 2) && is_moving(points, i);
}

/* ---- Levels ---- */

/* How far the mean from level i on exceeds that before it, in proportion to the error of that difference. */
static double rise_at(series levels, int64_t i) {
    const int64_t rest = levels.count - i;
    return (double)(i * sum(levels, i, levels.count) - rest * sum(levels, 0, i)) / sqrt((double)(i * rest));
}

static int64_t end_of_rna_adapter(series levels) {
    if (levels.count < 32 + 64) return levels.count;
    int64_t best = 32;
    for (int64_t i = best + 1; i + 64 <= levels.count; i++)
        if (rise_at(levels, i) > rise_at(levels, best)) best = i;
    int64_t end = best;
    while ((levels.count - best) * at(levels, end) > sum(levels, best, levels.count)) end++;
    return end;
}

typedef struct moments {
    int64_t begin, end, sum, squares;
} moments;

/* Those of the levels that scale level i. It starts from `m`, the last that it gave, if the window grew. */
static moments moments_for(series levels, int64_t i, const wm_event_options *options, moments m) {
    const int64_t window = least(options->window, levels.count);
    int64_t begin = 0, end = levels.count;
    if (options->normalization == WM_RUNNING_EVENTS) end = i < window ? window : i + 1;
    if (options->normalization == WM_WINDOW_EVENTS) {
        begin = clamp(i - window / 2, 0, levels.count - window);
        end = begin + window;
    }
    if (begin != m.begin) m = (moments){begin, begin, 0, 0};
    for (; m.end < end; m.end++) {
        m.sum += at(levels, m.end);
        m.squares += at(levels, m.end) * at(levels, m.end);
    }
    return m;
}

/* The z-score, with a deviation of at least 1, held within 3 of 0. */
static float normalized(int64_t level, moments m) {
    const double n = (double)(m.end - m.begin), total = (double)m.sum;
    const double z = (n * (double)level - total) / sqrt(fmax(n * (double)m.squares - total * total, n * n));
    return (float)fmin(fmax(z, -3), 3);
}

/* ---- A read ---- */

static series points_of(const int16_t *samples, int64_t begin, int64_t end, int64_t stride) {
    series points = room_for(end / stride);
    for (; begin + stride <= end; begin += stride) {
        int64_t total = 0;
        for (int64_t i = begin; i < begin + stride; i++) total += samples[i];
        points.values[points.count++] = total / stride;
    }
    return points;
}

/* An event's is the mean of up to 32 points, without its first and last. */
static series levels_between(series points, series cuts) {
    series levels = room_for(cuts.count);
    for (int64_t i = 0; i + 1 < cuts.count; i++) {
        const int64_t begin = cuts.values[i] + 1, end = least(cuts.values[i + 1] - 1, begin + 32);
        levels.values[levels.count++] = sum(points, begin, end) / (end - begin);
    }
    return levels;
}

int64_t reference_events(const int16_t *samples, int64_t length, bool rna, const wm_event_options *options,
                         reference_event *events) {
    const double per_base = options->sample_rate / options->bases_per_second;
    const bool adapter = options->skip == WM_SKIP_ADAPTER;
    const int64_t stride = per_base < 9 ? 1 : llround(per_base / 9),
                  skip = adapter ? 0 : least(options->skip, length);
    const int64_t leading = rna ? 448 : 80,
                  wanted = (adapter ? leading : 0) + least(options->max_events, length);
    const series points =
        points_of(samples, skip, least(length, skip + (4096 + 16 * wanted) * stride), stride);

    series cuts = room_for(points.count);
    for (int64_t i = 0; i < points.count; i++)
        if (is_cut(points, i, (float)(0.7 * per_base / (double)stride))) cuts.values[cuts.count++] = i;

    const series levels = levels_between(points, cuts);
    const series lead = {levels.values, adapter ? least(leading, levels.count) : 0};
    const int64_t first = rna ? end_of_rna_adapter(lead) : lead.count;
    const series used = {levels.values + first, least(levels.count - first, options->max_events)};
    moments m = {0};
    for (int64_t i = 0; i < used.count; i++) {
        m = moments_for(used, i, options, m);
        events[i] = (reference_event){(int32_t)(skip + cuts.values[first + i] * stride),
                                      (int32_t)(skip + cuts.values[first + i + 1] * stride),
                                      normalized(used.values[i], m)};
    }
    free(points.values);
    free(cuts.values);
    free(levels.values);
    return used.count;
}
