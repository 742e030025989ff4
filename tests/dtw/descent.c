/* One long pair at a time: its sum on several threads, and its path through grids. Small budgets make
 * matrices of a few million cells too large to trace whole. */
#include "dtw/paths/descent.h"
#include "dtw/cpu/paths/paths.h"
#include "dtw/series.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"
#include "support/watcher.h"

typedef struct pair {
    wm_warp_rules rules;
    reference_series a, b;
} pair;

/* It is tall or wide, and has about so many cells. */
static pair random_pair(trial *t, wm_warp_rules rules, int64_t shorter, int64_t cells) {
    const int64_t longer =
        rarely(t, 3) && shorter * shorter >= cells / 2 ? shorter : cells / shorter + between(t, 1, 99);
    const bool tall = rarely(t, 2);
    const int64_t rows = tall ? longer : shorter, columns = tall ? shorter : longer;
    const texture kind = random_texture(t);
    pair p = {rules, {random_values(t, rules, kind, rows), rows}, {NULL, columns}};
    double *b = random_values(t, rules, kind, columns);
    if (rarely(t, 3)) imitate(t, rules, p.a, b, columns);
    p.a = as_rows(t, rules, p.a);
    p.b.values = b;
    tell(t, ", %" PRId64 " x %" PRId64, rows, columns);
    return p;
}

static wm_patch place_matrix(trial *t, pair p) {
    const int32_t rows = (int32_t)p.a.length, columns = (int32_t)p.b.length;
    return (wm_patch){.a = place_cells(t, p.rules, p.a.values, p.a.length * reference_row_values(p.rules)),
                      .b = place_cells(t, p.rules, p.b.values, p.b.length * p.rules.channels),
                      .rows = rows,
                      .columns = columns,
                      .band = wm_band_of(p.rules.radius, rows, columns)};
}

/* ---- A sum on the CPU ---- */

void long_sum_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    t.device = HOST;
    wm_warp_rules rules = random_rules(&t);
    const int64_t side = by_size(&t, 2200, 4000, 6000) / (1 + rules.channels / 4);
    const int64_t shorter = number % 2 ? between(&t, side / 2, side) : edgy_length(&t, 600);
    rules.radius = random_radius(&t, shorter);
    pair p = random_pair(&t, rules, shorter, shorter * side);
    const bool infinite = rarely(&t, 8);
    if (infinite) { /* where the two meet, the difference is not a number */
        ((double *)p.a.values)[p.a.length / 2 * rules.channels] = INFINITY;
        ((double *)p.b.values)[p.b.length / 2 * rules.channels] = INFINITY;
    }
    const wm_patch m = place_matrix(&t, p);
    double sum = 0;
    TRIAL_OK(&t, wm_cpu_sum_pair(t.ctx, &rules, m.a, m.rows, m.b, m.columns, WM_MAX_THREADS, &sum));
    check_same(&t, "the sum of pair", 0, sum, infinite ? INFINITY : reference_sum(rules, p.a, p.b));
    close_trial(&t);
}

/* ---- Grids within grids ---- */

/* Half of it can trace a square of WM_GRID_UNIT in floats with any instruction set, and twice it in doubles.
 */
enum { SMALL_BUDGET = 1 << 20 };

typedef struct descending {
    wm_warp_rules rules;
    wm_patch matrix;
    int64_t room;
    wm_trail trail;
} descending;

static wm_status run_descent(void *user, wm_worker *worker) {
    descending *it = user;
    return wm_descend(worker, &it->rules, &it->matrix, it->room, 0, &it->trail);
}

void descent_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    wm_warp_rules rules = random_row_rules(&t);
    rules.channels = (int32_t)wm_min(rules.channels, 2);
    const bool square = number % 4 == 3;
    const int64_t shorter = square ? between(&t, 1025, by_size(&t, 1400, 4200, 4200)) : between(&t, 150, 300);
    rules.radius = random_radius(&t, shorter);
    const pair p =
        random_pair(&t, rules, shorter, shorter * (square ? shorter : by_size(&t, 4200, 9000, 9000)));
    descending it = {rules, place_matrix(&t, p), rarely(&t, 3) ? 64 << 10 : 0, {.count = -1}};
    it.trail.moves = scrap(&t, p.a.length + p.b.length, 1);
    const bool frugal = t.device.kind == WM_CPU && !rules.wide;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, frugal ? SMALL_BUDGET / 2 : 2 * SMALL_BUDGET));
    on_worker(&t, run_descent, &it);

    const reference_matrix m = reference_fill(rules, p.a, p.b);
    keep(&t, m.cells);
    int64_t i = m.rows - 1, j = m.columns - 1, count = 0;
    check_same(&t, "the sum of pair", 0, it.trail.sum, *reference_cell(m, i, j));
    for (; i >= 0; count++) {
        const wm_move move = reference_move(m, i, j);
        TRIAL_CHECK(&t, count < it.trail.count && it.trail.moves[count] == move);
        i -= move != WM_BACK_IN_B;
        j -= move != WM_BACK_IN_A;
    }
    TRIAL_CHECK(&t, count == it.trail.count);
    close_trial(&t);
}

/* ---- Whole calls ---- */

enum { MOST_PAIRS = 300 };

/* Floats with one channel, end to end. */
typedef struct side {
    float *values;
    int64_t offsets[MOST_PAIRS + 1], count;
    int64_t value_shape[1], offset_shape[1];
    wm_array value_array, offset_array;
    wm_series series;
} side;

static side *open_side(trial *t, int64_t most_samples) {
    side *s = scrap(t, 1, sizeof *s);
    s->values = scrap(t, most_samples, sizeof *s->values);
    return s;
}

/* Gives the place for its values. */
static float *add_series(side *s, int64_t length) {
    s->offsets[s->count + 1] = s->offsets[s->count] + length;
    return s->values + s->offsets[s->count++];
}

static const wm_series *series_of(side *s) {
    s->value_shape[0] = s->offsets[s->count];
    s->offset_shape[0] = s->count + 1;
    s->value_array = (wm_array){s->values, HOST, 1, {WM_FLOAT, 32, 1}, s->value_shape, NULL, 0};
    s->offset_array = (wm_array){s->offsets, HOST, 1, {WM_INT, 64, 1}, s->offset_shape, NULL, 0};
    s->series = (wm_series){&s->value_array, &s->offset_array, NULL};
    return &s->series;
}

static reference_series add_random_series(trial *t, side *s, int64_t length, bool overflows) {
    double *values = random_values(t, (wm_warp_rules){.channels = 1}, random_texture(t), length);
    if (overflows) values[between(t, 0, length - 1)] = 0x1p70;
    float *to = add_series(s, length);
    for (int64_t i = 0; i < length; i++) to[i] = (float)values[i];
    return (reference_series){values, length};
}

static void check_path(trial *t, const wm_paths *paths, int64_t p, reference_path expected) {
    check_same(t, "the distance of pair", p, paths->distance[p], expected.distance);
    TRIAL_CHECK(t, paths->offsets[p + 1] - paths->offsets[p] == expected.count);
    const size_t bytes = (size_t)expected.count * 2 * sizeof *expected.steps;
    TRIAL_CHECK(t, memcmp(paths->steps + 2 * paths->offsets[p], expected.steps, bytes) == 0);
}

/* The call is canceled, and then has each of its allocations fail in turn, or so many of them. */
static wm_paths *paths_after_mishaps(trial *t, side *a, side *b, const wm_dtw_options *options,
                                     int64_t failures) {
    wm_paths *paths = NULL;
    watcher w = {.cancel_at = 0};
    wm_context_set_progress(t->ctx, watch, &w);
    TRIAL_CHECK(t,
                wm_dtw_paths(t->ctx, series_of(a), series_of(b), options, &paths) == WM_ECANCELED && !paths);
    for (int64_t successes = 0; !paths; successes++) {
        w = (watcher){.cancel_at = -1};
        wm_memory_fail_after(t->ctx, successes < failures ? successes : -1);
        if (wm_dtw_paths(t->ctx, &a->series, &b->series, options, &paths) == WM_OK) break;
        if (!strstr(wm_context_error(t->ctx), "out of memory") || successes >= failures)
            TRIAL_FAIL(t, "%s", wm_context_error(t->ctx));
    }
    wm_memory_fail_after(t->ctx, -1);
    wm_context_set_progress(t->ctx, NULL, NULL);
    TRIAL_CHECK(t, w.fraction == 1);
    return paths;
}

/* Batches of small pairs and large, some of each too much for floats. */
void tight_paths_case(const dtw_rig *r, uint64_t number) {
    enum { LARGE_PAIRS = 2, SMALL = 30, SHORTER = 400, LONGER = 3500 };
    trial t = open_trial(r, number);
    const int64_t count = between(&t, MOST_PAIRS / 2, MOST_PAIRS),
                  large_at = between(&t, 0, count - LARGE_PAIRS);
    side *a = open_side(&t, count * SMALL + LARGE_PAIRS * LONGER);
    side *b = open_side(&t, count * SMALL + LARGE_PAIRS * LONGER);
    reference_series in_a[MOST_PAIRS], in_b[MOST_PAIRS];
    for (int64_t p = 0; p < count; p++) {
        const int64_t large = p - large_at, lengths[LARGE_PAIRS] = {SHORTER, LONGER};
        const bool small = large < 0 || large >= LARGE_PAIRS;
        in_a[p] = add_random_series(&t, a, small ? edgy_length(&t, SMALL) : lengths[large], rarely(&t, 9));
        in_b[p] = add_random_series(&t, b, small ? edgy_length(&t, SMALL) : lengths[1 - large], large == 0);
    }
    reference_terms terms = {.options = WM_DTW_OPTIONS, .channels = 1};
    terms.options.radius = random_radius(&t, SHORTER);
    terms.options.scaling = WM_RAW;

    const bool on_cpu = strcmp(r->rig.devices, "cpu") == 0;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, on_cpu ? SMALL_BUDGET : 2 * SMALL_BUDGET));
    wm_paths *paths = paths_after_mishaps(&t, a, b, &terms.options, on_cpu ? 1000 : 0);
    TRIAL_CHECK(&t, paths->count == count);
    for (int64_t p = 0; p < count; p++) {
        const reference_path expected = reference_warp(terms, (reference_set){in_a, count, false}, p,
                                                       (reference_set){in_b, count, false}, p);
        keep(&t, expected.steps);
        check_path(&t, paths, p, expected);
    }
    wm_paths_free(paths);
    close_trial(&t);
}

/* Both series count upward, and dwell on a number in turn. So just one path costs nothing. */
static reference_path plant_path(trial *t, side *a, side *b, int64_t steps, int64_t reach) {
    reference_path path = {0, steps, scrap(t, 2 * steps, sizeof *path.steps)};
    float *x = a->values + a->offsets[a->count], *y = b->values + b->offsets[b->count];
    wm_move move = WM_BACK_IN_BOTH;
    for (int64_t s = 1, i = 0, j = 0; s < steps; s++) {
        const wm_move inward = j > i ? WM_BACK_IN_A : WM_BACK_IN_B;
        if (move == WM_BACK_IN_BOTH)
            move = llabs(j - i) < reach ? (wm_move)between(t, 0, 2) : inward;
        else if (llabs(j - i) >= reach || rarely(t, 4))
            move = WM_BACK_IN_BOTH;
        const float value = x[i] + (move == WM_BACK_IN_BOTH ? 1.0F : 0.0F);
        path.steps[2 * s] = i += move != WM_BACK_IN_B;
        path.steps[2 * s + 1] = j += move != WM_BACK_IN_A;
        x[i] = y[j] = value;
    }
    add_series(a, path.steps[2 * steps - 2] + 1);
    add_series(b, path.steps[2 * steps - 1] + 1);
    return path;
}

/* Pairs beyond the reference, with all the memory they want. On the CPU they go side by side. */
void planted_paths_case(const dtw_rig *r, uint64_t number) {
    enum { PAIRS = 2 };
    trial t = open_trial(r, number);
    TRIAL_OK(&t, wm_context_set_threads(t.ctx, 4));
    wm_dtw_options options = WM_DTW_OPTIONS;
    options.radius = r->size > TINY && number % 2 ? WM_NO_RADIUS : 400;
    const int64_t steps = by_size(&t, 120000, 150000, 300000);
    side *a = open_side(&t, PAIRS * steps), *b = open_side(&t, PAIRS * steps);
    reference_path planted[PAIRS];
    for (int p = 0; p < PAIRS; p++) planted[p] = plant_path(&t, a, b, steps, options.radius);
    wm_paths *paths = paths_after_mishaps(&t, a, b, &options, 0);
    for (int p = 0; p < PAIRS; p++) check_path(&t, paths, p, planted[p]);
    wm_paths_free(paths);
    close_trial(&t);
}
