/* A problem's answer from the reference and from the library. */
#include "dtw/problem.h"
#include "runtime/arithmetic.h"

static answer new_answer(trial *t, const problem *p, int64_t room) {
    static const int64_t widths[CALLS] = {1, 1, 5, 4, 5, 5, 1};
    return (answer){scrap(t, room * widths[p->call], sizeof(double)), 0, widths[p->call]};
}

static void add_row(answer *a, const double *row) {
    memcpy(a->numbers + a->rows++ * a->width, row, (size_t)a->width * sizeof *row);
}

static void add_number(answer *a, double x) { a->numbers[a->rows++] = x; }

static void add_path(answer *a, int64_t pair, double distance, const int64_t *steps, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        add_row(a, (const double[]){(double)pair, distance, (double)steps[2 * k], (double)steps[2 * k + 1]});
}

static void add_match(answer *a, int64_t query, reference_match m) {
    add_row(a, (const double[]){(double)query, (double)m.index, (double)m.begin, (double)m.end, m.distance});
}

/* The sign of a least or greatest zero is not defined. */
static void add_statistics(answer *a, reference_statistics s) {
    const double numbers[] = {s.mean, s.deviation, s.minimum + 0.0, s.maximum + 0.0, (double)s.gaps};
    for (int i = 0; i < COUNT_OF(numbers); i++) add_number(a, numbers[i]);
}

static int64_t pair_count(const problem *p) {
    const int64_t rows = p->a.truth.count, columns = p->b.truth.count;
    return p->call == MATRIX || rows == 1 ? rows * columns : rows;
}

static int64_t signal_length(const problem *p) {
    int64_t length = 0;
    for (int64_t i = 0; i < p->b.truth.count; i++) length += p->b.truth.series[i].length;
    return length;
}

/* The offsets, the statistics, the subjects and the scaled queries. */
static answer new_measures(trial *t, const problem *p) {
    return new_answer(t, p, p->b.truth.count + 1 + (5 + signal_length(p)) * p->terms.channels + p->a.items);
}

/* ---- The reference's ---- */

typedef struct judging {
    const problem *problem;
    double *distances;
    reference_path *paths;
    reference_matches *matches;
} judging;

static void judge_pair(void *user, int64_t pair) {
    const judging *it = user;
    const problem *p = it->problem;
    const int64_t columns = p->b.truth.count, j = pair % columns;
    const int64_t i = p->call == MATRIX ? pair / columns : pair % p->a.truth.count;
    if (it->paths)
        it->paths[pair] = reference_warp(p->terms, p->a.truth, i, p->b.truth, j);
    else
        it->distances[pair] = reference_distance(p->terms, p->a.truth, i, p->b.truth, j);
}

static void judge_query(void *user, int64_t query) {
    const judging *it = user;
    const problem *p = it->problem;
    if (p->call == NEAREST)
        it->matches[query] =
            reference_nearest(p->terms, p->a.truth, query, p->without_b ? NULL : &p->b.truth);
    else
        it->matches[query] =
            (p->call == SCAN ? reference_scan : reference_locate)(p->terms, p->b.truth, p->a.truth, query);
}

static answer expect_distances(trial *t, const problem *p) {
    answer a = new_answer(t, p, pair_count(p));
    a.rows = pair_count(p);
    for_each(t, a.rows, judge_pair, &(judging){p, .distances = a.numbers});
    return a;
}

static answer expect_paths(trial *t, const problem *p) {
    reference_path *paths = scrap(t, pair_count(p), sizeof *paths);
    for_each(t, pair_count(p), judge_pair, &(judging){p, .paths = paths});
    int64_t steps = 0;
    for (int64_t i = 0; i < pair_count(p); i++) steps += paths[i].count;
    answer a = new_answer(t, p, steps);
    for (int64_t i = 0; i < pair_count(p); i++)
        add_path(&a, i, paths[i].distance, keep(t, paths[i].steps), paths[i].count);
    return a;
}

static answer expect_matches(trial *t, const problem *p) {
    const int64_t queries = p->a.truth.count;
    reference_matches *lists = scrap(t, queries, sizeof *lists);
    for_each(t, queries, judge_query, &(judging){p, .matches = lists});
    int64_t count = 0;
    for (int64_t i = 0; i < queries; i++) count += lists[i].count;
    answer a = new_answer(t, p, count);
    for (int64_t i = 0; i < queries; i++) {
        for (int64_t k = 0; k < lists[i].count; k++) add_match(&a, i, lists[i].items[k]);
        free(lists[i].items);
    }
    return a;
}

static void add_subject(answer *a, reference_series x, int32_t channels) {
    for (const double *sample = x.values; sample < x.values + x.length * channels; sample += channels) {
        bool gap = false;
        for (int32_t c = 0; c < channels; c++) gap |= !isfinite(sample[c]);
        for (int32_t c = 0; c < channels; c++) add_number(a, gap ? NAN : sample[c]);
    }
}

static answer expect_measures(trial *t, const problem *p) {
    const reference_set subjects = p->b.truth, queries = p->a.truth;
    const int32_t channels = p->terms.channels;
    answer a = new_measures(t, p);
    add_number(&a, 0);
    for (int64_t i = 0; i < subjects.count; i++)
        add_number(&a, a.numbers[i] + (double)subjects.series[i].length);
    for (int32_t c = 0; c < channels; c++) add_statistics(&a, reference_measure(subjects, channels, c));
    for (int64_t i = 0; i < subjects.count; i++) add_subject(&a, subjects.series[i], channels);

    double *scaled = a.numbers + a.rows;
    for (int64_t k = 0; k < p->a.items; k++) add_number(&a, NAN);
    for (int64_t i = 0; i < queries.count; i++)
        memcpy(scaled + p->a.starts[i], keep(t, reference_scale(p->terms, subjects, queries, i)),
               (size_t)(queries.series[i].length * channels) * sizeof *scaled);
    return a;
}

answer expect(trial *t, const problem *p) {
    switch (p->call) {
    case PAIRS:
    case MATRIX: return expect_distances(t, p);
    case PATHS: return expect_paths(t, p);
    case MEASURE: return expect_measures(t, p);
    default: return expect_matches(t, p);
    }
}

/* ---- The library's ---- */

outcome prepare_outcome(trial *t, const problem *p) {
    const wm_array *a = p->a.series.values;
    outcome o = {0};
    if (p->call == PAIRS) o.distances = blank_array(t, a->device, FLOAT64, 1, &(int64_t){pair_count(p)});
    if (p->call == MATRIX)
        o.distances =
            blank_array(t, a->device, FLOAT64, 2, (const int64_t[]){p->a.truth.count, p->b.truth.count});
    if (p->call != MEASURE) return o;
    const int64_t shape[] = {signal_length(p), p->terms.channels};
    o.subjects =
        blank_array(t, rarely(t, 2) ? HOST : t->device, p->b.truth.wide ? FLOAT64 : FLOAT32, 2, shape);
    o.scaled = blank_array(t, a->device, FLOAT64, a->axes, a->shape);
    return o;
}

static wm_status ask_signal(wm_context *ctx, const problem *p, outcome *o) {
    wm_status status = p->signal ? WM_OK : wm_signal_create(ctx, &p->b.series, NULL, &o->signal);
    if (status != WM_OK) return status;
    wm_signal *signal = p->signal ? p->signal : o->signal;
    const wm_dtw_options *options = &p->terms.options;
    if (p->call == SCAN) return wm_signal_scan(ctx, signal, &p->a.series, p->terms.k, options, &o->matches);
    if (p->call == LOCATE)
        return wm_signal_locate(ctx, signal, &p->a.series, p->terms.k, options, &o->matches);
    status = wm_signal_export(ctx, signal, o->subjects);
    return status == WM_OK ? wm_signal_scale(ctx, signal, &p->a.series, options, o->scaled) : status;
}

wm_status attempt(wm_context *ctx, const problem *p, outcome *o) {
    const wm_series *a = &p->a.series, *b = p->without_b ? NULL : &p->b.series;
    const wm_dtw_options *options = &p->terms.options;
    switch (p->call) {
    case PAIRS: return wm_dtw(ctx, a, b, options, o->distances);
    case MATRIX: return wm_dtw_matrix(ctx, a, b, options, o->distances);
    case NEAREST: return wm_dtw_nearest(ctx, a, b, p->terms.k, options, &o->matches);
    case PATHS: return wm_dtw_paths(ctx, a, b, options, &o->paths);
    default: return ask_signal(ctx, p, o);
    }
}

static void add_array(trial *t, answer *a, const wm_array *array, int64_t items) {
    const void *copy = fetch(&t->store, array->device, array->data, items * array->type.bits / 8);
    for (int64_t k = 0; k < items; k++)
        add_number(a, array->type.bits == 64 ? ((const double *)copy)[k] : ((const float *)copy)[k]);
}

static answer collect_paths(trial *t, const problem *p, const wm_paths *paths) {
    TRIAL_CHECK(t, paths->count == pair_count(p) && paths->offsets[0] == 0);
    answer a = new_answer(t, p, paths->offsets[paths->count]);
    for (int64_t i = 0; i < paths->count; i++)
        add_path(&a, i, paths->distance[i], paths->steps + 2 * paths->offsets[i],
                 paths->offsets[i + 1] - paths->offsets[i]);
    return a;
}

static answer collect_matches(trial *t, const problem *p, const wm_matches *m) {
    const bool placed = p->call != NEAREST;
    TRIAL_CHECK(t, placed || (!m->begin && !m->end));
    answer a = new_answer(t, p, m->count);
    for (int64_t i = 0; i < m->count; i++)
        add_match(&a, m->query[i],
                  (reference_match){m->index[i], placed ? m->begin[i] : 0, placed ? m->end[i] : 0, 0,
                                    m->distance[i]});
    return a;
}

static answer collect_measures(trial *t, const problem *p, const outcome *o) {
    const wm_signal_info *info = wm_signal_describe(p->signal ? p->signal : o->signal);
    TRIAL_CHECK(t, info->subjects == p->b.truth.count && info->channels == p->terms.channels);
    TRIAL_CHECK(t, info->length == signal_length(p) && info->type.bits == o->subjects->type.bits);
    answer a = new_measures(t, p);
    for (int64_t i = 0; i <= info->subjects; i++) add_number(&a, (double)info->offsets[i]);
    for (int64_t c = 0; c < info->channels; c++)
        add_statistics(&a, (reference_statistics){info->mean[c], info->deviation[c], info->minimum[c],
                                                  info->maximum[c], info->gaps});
    add_array(t, &a, o->subjects, info->length * info->channels);
    add_array(t, &a, o->scaled, p->a.items);
    return a;
}

answer collect(trial *t, const problem *p, outcome *o) {
    answer a;
    if (o->distances) {
        a = new_answer(t, p, pair_count(p));
        add_array(t, &a, o->distances, pair_count(p));
    } else if (p->call == PATHS) {
        a = collect_paths(t, p, o->paths);
    } else {
        a = p->call == MEASURE ? collect_measures(t, p, o) : collect_matches(t, p, o->matches);
    }
    free_outcome(o);
    return a;
}

void free_outcome(outcome *o) {
    wm_paths_free(o->paths);
    wm_matches_free(o->matches);
    wm_signal_free(o->signal);
    *o = (outcome){0};
}

answer solve(trial *t, wm_context *ctx, const problem *p) {
    outcome o = prepare_outcome(t, p);
    if (attempt(ctx, p, &o) != WM_OK) TRIAL_FAIL(t, "%s", wm_context_error(ctx));
    return collect(t, p, &o);
}

/* ---- Both ---- */

static void tell_row(trial *t, const char *whose, answer a, int64_t row) {
    tell(t, "\n%s row %" PRId64 " of %" PRId64 ":", whose, row, a.rows);
    for (int64_t k = 0; k < a.width && row < a.rows; k++) tell(t, " %.17g", a.numbers[row * a.width + k]);
}

void check_answer(trial *t, answer actual, answer expected) {
    const int64_t shared = wm_min(actual.rows, expected.rows) * actual.width;
    int64_t k = 0;
    while (k < shared && are_same(actual.numbers[k], expected.numbers[k])) k++;
    if (k == shared && actual.rows == expected.rows) return;
    tell_row(t, "actual", actual, k / actual.width);
    tell_row(t, "expected", expected, k / actual.width);
    TRIAL_FAIL(t, "the answers differ");
}
