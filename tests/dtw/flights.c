/* The edges of compare and sift: lower bounds with nothing to spare, and on the CPU budgets that leave some
 * pairs or all of them no room in lanes. */
#include "dtw/series.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"

static double rounded(wm_warp_rules rules, double x) { return rules.wide ? x : (float)x; }

/* The least is enough for one pair at a time. */
static void tighten_budget(trial *t) {
    if (t->device.kind == WM_CPU) TRIAL_OK(t, wm_context_set_memory(t->ctx, between(t, 128, 512) << 10));
}

/* ---- sift ---- */

enum { QUERIES = 4 };

typedef struct sifting {
    wm_warp_rules rules;
    wm_sieve sieve;
    wm_finds finds;
} sifting;

static wm_status run_sift(void *user, wm_worker *worker) {
    sifting *it = user;
    return wm_dtw_backend_of(worker)->sift(worker, &it->rules, &it->sieve, &it->finds);
}

/* So far from 0 that a mean loses most of what sets it apart. */
static double *lifted_values(trial *t, wm_warp_rules rules, int64_t length) {
    double *values = random_values(t, rules, WALK, length);
    const double lift = ldexp(1.1, (int)between(t, 8, 19) + (rules.wide ? 29 : 0));
    for (int64_t i = 0; i < length * rules.channels; i++) values[i] = rounded(rules, values[i] + lift);
    return values;
}

/* Makes a query that is a constant above a window. With a radius of 0 every bound comes to their sum, but for
 * rounding. */
static void plant_query(trial *t, const sifting *it, reference_series window, reference_series query) {
    const double *model =
        it->sieve.normalize ? keep(t, reference_normalize(it->rules, window)) : window.values;
    const double gap = (double)between(t, 1, 40) / 10;
    for (int64_t i = 0; i < query.length * it->rules.channels; i++)
        ((double *)query.values)[i] = rounded(it->rules, model[i] + gap);
}

static double sum_found(const wm_finds *finds, int32_t query, int32_t candidate) {
    for (const wm_find *f = finds->items; f < finds->items + finds->count; f++)
        if (f->query == query && f->candidate == candidate) return f->sum;
    return NAN;
}

/* Segments cover all the columns of these lengths between the ends. The signal may have several tiles. */
void close_sift_case(const dtw_rig *r, uint64_t number) {
    static const int32_t lengths[] = {34, 66, 130, 258, 1026};
    trial t = open_trial(r, number);
    sifting it = {.rules = random_rules(&t), .sieve.normalize = number % 2};
    it.rules.radius = 0;
    it.rules.channels = (int32_t)wm_min(it.rules.channels, 2);
    const int32_t length = PICK(&t.random, lengths);
    const int32_t count = (int32_t)between(&t, 20, (t.device.kind == WM_CPU ? 200000 : 20000) / length + 20);
    const draft windows = draft_windows(&t, lifted_values(&t, it.rules, count + length - 1), count, length);
    const draft queries = draft_rack(&t, it.rules, (outline){QUERIES, length, length, NOISE, true});
    int32_t planted[QUERIES];
    double cutoffs[QUERIES];
    for (int32_t q = 0; q < QUERIES; q++) {
        planted[q] = (int32_t)between(&t, 0, count - 1);
        plant_query(&t, &it, series_at(&windows, it.rules, planted[q]), series_at(&queries, it.rules, q));
    }
    for (int32_t q = 0; q < QUERIES; q++)
        cutoffs[q] = reference_window_sum(it.rules, series_at(&queries, it.rules, q),
                                          series_at(&windows, it.rules, planted[q]), it.sieve.normalize);
    it.sieve.queries = place_rack(&t, it.rules, &queries);
    it.sieve.candidates = place_rack(&t, it.rules, &windows);
    it.sieve.cutoffs = cutoffs;
    if (length > 200 && rarely(&t, 2)) tighten_budget(&t);

    on_worker(&t, run_sift, &it);
    for (int32_t q = 0; q < QUERIES; q++)
        check_same(&t, "the planted window of query", q, sum_found(&it.finds, q, planted[q]), cutoffs[q]);
    wm_free(it.finds.items);
    close_trial(&t);
}

/* ---- compare ---- */

typedef struct comparing {
    wm_warp_rules rules;
    wm_comparison job;
} comparing;

static wm_status run_compare(void *user, wm_worker *worker) {
    comparing *it = user;
    bool overflowed = false;
    return wm_dtw_backend_of(worker)->compare(worker, &it->rules, &it->job, &overflowed);
}

/* Short series against some that fit the budget's lanes and some that do not. */
void ragged_compare_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    comparing it = {.rules = random_rules(&t)};
    it.rules.channels = (int32_t)wm_min(it.rules.channels, 2);
    it.rules.radius = random_radius(&t, 12);
    const draft a = draft_rack(&t, it.rules, (outline){3, 5, 12, NOISE, true});
    const draft b = draft_rack(&t, it.rules, (outline){40, 1, 3000, NOISE, true});
    const int64_t pairs = (int64_t)a.rack.count * b.rack.count;
    it.job = (wm_comparison){.a = place_rack(&t, it.rules, &a),
                             .b = place_rack(&t, it.rules, &b),
                             .out = place(&t.store, t.device, scrap(&t, pairs, sizeof(double)), 8 * pairs),
                             .pitch = b.rack.count,
                             .meeting = WM_CROSSED,
                             .sums = true};
    tighten_budget(&t);

    on_worker(&t, run_compare, &it);
    const double *sums = fetch(&t.store, t.device, it.job.out, 8 * pairs);
    for (int64_t k = 0; k < pairs; k++)
        check_same(&t, "the sum of pair", k, sums[k],
                   reference_sum(it.rules, series_at(&a, it.rules, k / b.rack.count),
                                 series_at(&b, it.rules, k % b.rack.count)));
    close_trial(&t);
}
