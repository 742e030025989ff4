#include "reference/dtw.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(int64_t count, size_t size) {
    void *block = calloc((size_t)count + 1, size);
    if (!block) abort();
    return block;
}

static double lesser(double x, double y) { return x < y ? x : y; }

/* ---- Matrices ---- */

static double add_cost(wm_warp_rules rules, double x, double y, double weight, double sum) {
    if (rules.wide) return rules.absolute ? fabs(x - y) + sum : fma(x - y, x - y, sum);
    const float d = ((float)x - (float)y) * (float)weight;
    return rules.absolute ? fabsf(d) + (float)sum : fmaf(d, d, (float)sum);
}

/* A value that is not finite makes the cell infinite. */
static double cell_of(wm_warp_rules rules, const double *x, const double *y, double least) {
    const double weight = rules.weighted ? x[1] : 1;
    double cell = rules.channels == 1 ? least : 0;
    for (int32_t c = 0; c < rules.channels; c++) cell = add_cost(rules, x[c], y[c], weight, cell);
    if (rules.channels > 1) cell = rules.wide ? cell + least : (float)cell + (float)least;
    return isnan(cell) ? INFINITY : cell;
}

static bool is_in_band(int64_t radius, int64_t n, int64_t m, int64_t i, int64_t j) {
    const int64_t lead = n <= m ? j - i : i - j; /* of the longer series */
    return -radius <= lead && lead - llabs(m - n) <= radius;
}

/* Both rows have a column -1. */
static void fill_row(wm_warp_rules rules, reference_series a, reference_series b, int64_t i,
                     const double *above, double *row) {
    const double *x = a.values + i * reference_row_values(rules);
    for (int64_t j = 0; j < b.length; j++) {
        const double least = lesser(lesser(above[j - 1], above[j]), row[j - 1]);
        row[j] = is_in_band(rules.radius, a.length, b.length, i, j)
                     ? cell_of(rules, x, b.values + j * rules.channels, least)
                     : INFINITY;
    }
}

static reference_matrix bordered_matrix(int64_t rows, int64_t columns, double top, double left) {
    const reference_matrix m = {allocate((rows + 1) * (columns + 1), sizeof(double)), rows, columns};
    *reference_cell(m, -1, -1) = 0;
    for (int64_t j = 0; j < columns; j++) *reference_cell(m, -1, j) = top;
    for (int64_t i = 0; i < rows; i++) *reference_cell(m, i, -1) = left;
    return m;
}

reference_matrix reference_fill(wm_warp_rules rules, reference_series a, reference_series b) {
    const reference_matrix m = bordered_matrix(a.length, b.length, INFINITY, INFINITY);
    for (int64_t i = 0; i < a.length; i++)
        fill_row(rules, a, b, i, reference_cell(m, i - 1, 0), reference_cell(m, i, 0));
    return m;
}

double reference_sum(wm_warp_rules rules, reference_series a, reference_series b) {
    const reference_matrix m = bordered_matrix(2, b.length, INFINITY, INFINITY);
    for (int64_t i = 0; i < a.length; i++)
        fill_row(rules, a, b, i, reference_cell(m, (i - 1) % 2, 0), reference_cell(m, i % 2, 0));
    const double sum = *reference_cell(m, (a.length - 1) % 2, b.length - 1);
    free(m.cells);
    return sum;
}

wm_move reference_move(reference_matrix m, int64_t i, int64_t j) {
    const double both = *reference_cell(m, i - 1, j - 1);
    const double in_a = *reference_cell(m, i - 1, j), in_b = *reference_cell(m, i, j - 1);
    if (both <= in_a && both <= in_b) return WM_BACK_IN_BOTH;
    return in_a <= in_b ? WM_BACK_IN_A : WM_BACK_IN_B;
}

static void step_back(reference_matrix m, int64_t *i, int64_t *j) {
    const wm_move move = reference_move(m, *i, *j);
    *i -= move != WM_BACK_IN_B;
    *j -= move != WM_BACK_IN_A;
}

/* The query is the first series, so here it runs down the rows and may start anywhere along the top. */
static reference_matrix fill_subsequences(wm_warp_rules rules, reference_series signal,
                                          reference_series query, double before_signal) {
    const reference_matrix m = bordered_matrix(query.length, signal.length, 0, before_signal);
    for (int64_t i = 0; i < query.length; i++) {
        const double *above = reference_cell(m, i - 1, 0);
        double *row = reference_cell(m, i, 0);
        for (int64_t j = 0; j < signal.length; j++)
            row[j] = cell_of(rules, signal.values + j * reference_row_values(rules),
                             query.values + i * rules.channels,
                             lesser(lesser(above[j - 1], above[j]), row[j - 1]));
    }
    return m;
}

wm_ending *reference_endings(wm_warp_rules rules, reference_series signal, reference_series query,
                             double top) {
    const reference_matrix m = fill_subsequences(rules, signal, query, top);
    wm_ending *endings = allocate(signal.length, sizeof *endings);
    for (int64_t last = 0; last < signal.length; last++) {
        int64_t i = query.length - 1, j = last;
        endings[last].sum = *reference_cell(m, i, j);
        while (i > 0 && j >= 0) step_back(m, &i, &j);
        endings[last].begin = j >= 0 ? j : WM_BEGUN_ABOVE;
    }
    free(m.cells);
    return endings;
}

wm_low *reference_tiled_lows(wm_warp_rules rules, reference_series signal, reference_series query,
                             int64_t bin, int64_t tile, int64_t run_up) {
    wm_low *lows = allocate(signal.length / bin + 1, sizeof *lows);
    for (int64_t begin = 0; begin < signal.length; begin += tile) {
        const int64_t first = begin ? begin - run_up : 0;
        const int64_t end = begin + tile < signal.length ? begin + tile : signal.length;
        const reference_series rows = {signal.values + first * reference_row_values(rules), end - first};
        const reference_matrix m = fill_subsequences(rules, rows, query, INFINITY);
        for (int64_t row = begin; row < end; row++) {
            const double sum = *reference_cell(m, query.length - 1, row - first);
            if (row % bin == 0 || sum < lows[row / bin].bound) lows[row / bin] = (wm_low){sum, row};
        }
        free(m.cells);
    }
    return lows;
}

/* ---- Scaling ---- */

typedef struct moments {
    double count, mean, scatter;
} moments;

static bool is_gap(const double *sample, int32_t channels) {
    for (int32_t c = 0; c < channels; c++)
        if (!isfinite(sample[c])) return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the definition is recursive
static moments moments_of(const double *values, int64_t n, int32_t channels, int32_t channel) {
    if (n == 0 || (n == 1 && is_gap(values, channels))) return (moments){0, NAN, NAN};
    if (n == 1) return (moments){1, values[channel], 0};
    int64_t h = 1;
    while (2 * h < n) h *= 2;
    const moments first = moments_of(values, h, channels, channel);
    const moments rest = moments_of(values + h * channels, n - h, channels, channel);
    if (first.count == 0) return rest;
    if (rest.count == 0) return first;
    const double count = first.count + rest.count, share = rest.count / count, step = rest.mean - first.mean;
    return (moments){count, fma(step, share, first.mean),
                     fma(step * step, first.count * share, first.scatter + rest.scatter)};
}

static double z_score(bool wide, moments m, double x) {
    const double deviation = sqrt(m.scatter / m.count);
    const double scale = deviation < (wide ? DBL_MIN : FLT_MIN) ? 0 : 1 / deviation;
    if (wide) return fma(x - m.mean, scale, 0);
    const float center = (float)m.mean;
    return fmaf((float)x - center, (float)scale, (float)((center - m.mean) * scale));
}

double *reference_normalize(wm_warp_rules rules, reference_series x) {
    const int64_t items = x.length * rules.channels;
    double *z = allocate(items, sizeof *z);
    for (int32_t c = 0; c < rules.channels; c++) {
        const moments m = moments_of(x.values, x.length, rules.channels, c);
        for (int64_t k = c; k < items; k += rules.channels) z[k] = z_score(rules.wide, m, x.values[k]);
    }
    return z;
}

static double *scaled_copy(wm_warp_rules rules, reference_series x, bool normalize) {
    if (normalize) return reference_normalize(rules, x);
    const int64_t items = x.length * rules.channels;
    return memcpy(allocate(items, sizeof(double)), x.values, (size_t)items * sizeof(double));
}

double reference_window_sum(wm_warp_rules rules, reference_series query, reference_series window,
                            bool normalize) {
    for (int64_t i = 0; i < window.length; i++)
        if (is_gap(window.values + i * rules.channels, rules.channels)) return INFINITY;
    double *values = scaled_copy(rules, window, normalize);
    const double sum = reference_sum(rules, query, (reference_series){values, window.length});
    free(values);
    return sum;
}

/* ---- Pairs ---- */

static wm_warp_rules rules_of(reference_terms terms, bool wide) {
    return (wm_warp_rules){.radius = terms.options.radius,
                           .channels = terms.channels,
                           .wide = wide,
                           .absolute = terms.options.cost == WM_ABSOLUTE};
}

static double distance_of(reference_terms terms, double sum) {
    return terms.options.cost == WM_ABSOLUTE ? sum : sqrt(sum);
}

/* A pair, scaled in the type that it is compared in. */
typedef struct pair {
    wm_warp_rules rules;
    reference_series a, b;
    double sum;
} pair;

static pair compare_in(reference_terms terms, bool wide, reference_series a, reference_series b) {
    const bool normalize = terms.options.scaling == WM_Z_NORMALIZED;
    pair p = {rules_of(terms, wide), a, b, 0};
    p.a.values = scaled_copy(p.rules, a, normalize);
    p.b.values = scaled_copy(p.rules, b, normalize);
    p.sum = reference_sum(p.rules, p.a, p.b);
    return p;
}

static void free_pair(pair p) {
    free((double *)p.a.values);
    free((double *)p.b.values);
}

static pair compare(reference_terms terms, reference_set a, int64_t i, reference_set b, int64_t j) {
    const pair p = compare_in(terms, a.wide || b.wide, a.series[i], b.series[j]);
    if (isfinite(p.sum)) return p;
    free_pair(p);
    return compare_in(terms, true, a.series[i], b.series[j]);
}

double reference_distance(reference_terms terms, reference_set a, int64_t i, reference_set b, int64_t j) {
    const pair p = compare(terms, a, i, b, j);
    free_pair(p);
    return distance_of(terms, p.sum);
}

reference_path reference_warp(reference_terms terms, reference_set a, int64_t i, reference_set b, int64_t j) {
    const pair p = compare(terms, a, i, b, j);
    const reference_matrix m = reference_fill(p.rules, p.a, p.b);
    int64_t *steps = allocate(2 * (m.rows + m.columns), sizeof *steps),
            *end = steps + 2 * (m.rows + m.columns);
    int64_t *first = end;
    for (int64_t row = m.rows - 1, column = m.columns - 1; row >= 0; step_back(m, &row, &column)) {
        *--first = column;
        *--first = row;
    }
    memmove(steps, first, (size_t)(end - first) * sizeof *steps);
    free(m.cells);
    free_pair(p);
    return (reference_path){distance_of(terms, p.sum), (end - first) / 2, steps};
}

/* ---- Matches ---- */

static void add_candidate(reference_terms terms, reference_matches *list, reference_match it) {
    const double limit = terms.options.max_distance;
    it.distance = distance_of(terms, it.sum);
    if (isfinite(it.sum) && (limit == WM_ANY_DISTANCE || it.distance <= limit))
        list->items[list->count++] = it;
}

static int by_rank(const void *left, const void *right) {
    const reference_match *x = left, *y = right;
    if (x->sum != y->sum) return x->sum < y->sum ? -1 : 1;
    if (x->index != y->index) return x->index < y->index ? -1 : 1;
    return (x->end > y->end) - (x->end < y->end);
}

static bool overlaps_any(reference_match it, const reference_match *others, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (it.index == others[i].index && it.begin < others[i].end && others[i].begin < it.end) return true;
    return false;
}

static reference_matches take_best(reference_terms terms, reference_matches list) {
    qsort(list.items, (size_t)list.count, sizeof *list.items, by_rank);
    int64_t taken = 0;
    for (int64_t i = 0; i < list.count && taken < terms.k; i++)
        if (terms.options.overlap || !overlaps_any(list.items[i], list.items, taken))
            list.items[taken++] = list.items[i];
    return (reference_matches){list.items, taken};
}

reference_matches reference_nearest(reference_terms terms, reference_set queries, int64_t query,
                                    const reference_set *series) {
    const reference_set others = series ? *series : queries;
    reference_matches list = {allocate(others.count, sizeof *list.items), 0};
    for (int64_t i = 0; i < others.count; i++) {
        if (!series && i == query) continue;
        const pair p = compare(terms, queries, query, others, i);
        add_candidate(terms, &list, (reference_match){.index = i, .sum = p.sum});
        free_pair(p);
    }
    return take_best(terms, list);
}

/* ---- Signals ---- */

static int64_t total_length(reference_set set) {
    int64_t length = 0;
    for (int64_t i = 0; i < set.count; i++) length += set.series[i].length;
    return length;
}

reference_statistics reference_measure(reference_set subjects, int32_t channels, int32_t channel) {
    const int64_t length = total_length(subjects);
    double *joined = allocate(length * channels, sizeof *joined), *next = joined;
    for (int64_t i = 0; i < subjects.count; i++)
        for (int64_t k = 0; k < subjects.series[i].length * channels; k++)
            *next++ = subjects.series[i].values[k];
    const moments m = moments_of(joined, length, channels, channel);
    reference_statistics it = {m.mean, sqrt(m.scatter / m.count), NAN, NAN, length - (int64_t)m.count};
    for (const double *sample = joined; sample < next; sample += channels) {
        if (is_gap(sample, channels)) continue;
        it.minimum = fmin(it.minimum, sample[channel]);
        it.maximum = fmax(it.maximum, sample[channel]);
    }
    free(joined);
    return it;
}

static bool could_overflow(reference_series x, int32_t channels) {
    for (int64_t k = 0; k < x.length * channels; k++)
        if (fabs(x.values[k]) > WM_SAFE_MAGNITUDE && !is_gap(x.values + k - k % channels, channels))
            return true;
    return false;
}

static wm_warp_rules search_rules(reference_terms terms, reference_set subjects, reference_set queries,
                                  int64_t query) {
    bool wide = subjects.wide || queries.wide || could_overflow(queries.series[query], terms.channels);
    for (int64_t i = 0; i < subjects.count; i++) wide |= could_overflow(subjects.series[i], terms.channels);
    return rules_of(terms, wide);
}

double *reference_scale(reference_terms terms, reference_set subjects, reference_set queries, int64_t query) {
    const wm_warp_rules rules = search_rules(terms, subjects, queries, query);
    const reference_series x = queries.series[query];
    const bool rescale = terms.options.scaling == WM_RESCALED;
    double *z = scaled_copy(rules, x, rescale || terms.options.scaling == WM_Z_NORMALIZED);
    for (int32_t c = 0; c < terms.channels && rescale; c++) {
        const reference_statistics s = reference_measure(subjects, terms.channels, c);
        for (int64_t k = c; k < x.length * terms.channels; k += terms.channels)
            z[k] = rules.wide ? fma(z[k], s.deviation, s.mean)
                              : fmaf((float)z[k], (float)s.deviation, (float)s.mean);
    }
    return z;
}

reference_matches reference_scan(reference_terms terms, reference_set subjects, reference_set queries,
                                 int64_t query) {
    if (terms.options.scaling == WM_SCALING_AUTO) terms.options.scaling = WM_Z_NORMALIZED;
    const wm_warp_rules rules = search_rules(terms, subjects, queries, query);
    double *scaled = reference_scale(terms, subjects, queries, query);
    const int64_t n = queries.series[query].length;
    reference_matches list = {allocate(total_length(subjects), sizeof *list.items), 0};
    for (int64_t i = 0; i < subjects.count; i++)
        for (int64_t begin = 0; begin + n <= subjects.series[i].length; begin++) {
            const reference_series window = {subjects.series[i].values + begin * terms.channels, n};
            const double sum = reference_window_sum(rules, (reference_series){scaled, n}, window,
                                                    terms.options.scaling == WM_Z_NORMALIZED);
            add_candidate(terms, &list, (reference_match){i, begin, begin + n, sum, 0});
        }
    free(scaled);
    return take_best(terms, list);
}

reference_matches reference_locate(reference_terms terms, reference_set subjects, reference_set queries,
                                   int64_t query) {
    const wm_warp_rules rules = search_rules(terms, subjects, queries, query);
    double *scaled = reference_scale(terms, subjects, queries, query);
    const reference_series pattern = {scaled, queries.series[query].length};
    reference_matches list = {allocate(total_length(subjects), sizeof *list.items), 0};
    for (int64_t i = 0; i < subjects.count; i++) {
        wm_ending *endings = reference_endings(rules, subjects.series[i], pattern, INFINITY);
        for (int64_t last = 0; last < subjects.series[i].length; last++)
            add_candidate(terms, &list,
                          (reference_match){i, endings[last].begin, last + 1, endings[last].sum, 0});
        free(endings);
    }
    free(scaled);
    return take_best(terms, list);
}
