/* A back end's profile and follow, called directly and held to backend.h. */
#include "dtw/series.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"

typedef struct hunt {
    wm_warp_rules rules;
    texture kind;
    draft queries;
    reference_series signal;
} hunt;

static hunt random_hunt(trial *t) {
    hunt h = {.rules = random_rules(t)};
    h.kind = random_texture(t);
    const int64_t cells = cell_allowance(t, h.rules) * by_size(t, 2, 1, 1);
    const int32_t longest = edgy_length(t, rarely(t, 4) ? by_size(t, 1100, 2100, 2100) : 300);
    const int64_t count = any_magnitude(t, wm_min(cells / longest / 100, by_size(t, 40, 100, 300)));
    const int64_t most = wm_min(wm_min(cells / count, 4000000) / longest, by_size(t, 5000, 50000, 400000));
    h.signal.length = rarely(t, 3) ? edgy_length(t, most) : between(t, most / 2 + 1, most + 1);

    double *values = random_values(t, h.rules, h.kind, h.signal.length);
    h.signal.values = values;
    const int32_t shortest = rarely(t, 2) ? longest : edgy_length(t, longest);
    h.queries = draft_rack(t, h.rules, (outline){(int32_t)count, shortest, longest, h.kind, false});
    for (int64_t i = 0; i < count; i++) {
        const reference_series query = series_at(&h.queries, h.rules, i);
        if (rarely(t, 2)) imitate(t, h.rules, h.signal, (double *)query.values, query.length);
    }
    if (rarely(t, 3)) punch_gaps(t, h.rules, values, h.signal.length, INFINITY);
    tell(t, ", texture %d, a signal of %" PRId64, h.kind, h.signal.length);
    return h;
}

static const void *place_signal(trial *t, const hunt *h, int64_t rows) {
    return place_cells(t, h->rules, h->signal.values, rows * h->rules.channels);
}

/* ---- profile ---- */

typedef struct profiling {
    const hunt *hunt;
    wm_profile job;
    wm_ending **truths; /* for each query's number */
} profiling;

static wm_status run_profile(void *user, wm_worker *worker) {
    const profiling *it = user;
    return wm_dtw_backend_of(worker)->profile(worker, &it->hunt->rules, &it->job);
}

static void judge_query(void *user, int64_t place) {
    const profiling *it = user;
    const hunt *h = it->hunt;
    it->truths[h->queries.spans[place].number] =
        reference_endings(h->rules, h->signal, series_at(&h->queries, h->rules, place), INFINITY);
}

/* Gives whether the bound is the least cell itself. */
static bool check_bin(trial *t, wm_low low, const wm_ending *truth, int64_t begin, int64_t end) {
    int64_t best = begin;
    for (int64_t row = begin; row < end; row++)
        if (truth[row].sum < truth[best].sum) best = row;
    const bool exact = low.bound == truth[best].sum;
    if (exact && isinf(low.bound)) return true;
    if (!(low.bound >= 0 && low.bound <= truth[best].sum) || low.row < begin || low.row >= end ||
        isinf(truth[low.row].sum) || (exact && low.row > best))
        TRIAL_FAIL(
            t, "from row %" PRId64 " the low is %.17g at %" PRId64 ", and the least cell %.17g at %" PRId64,
            begin, low.bound, low.row, truth[best].sum, best);
    return exact && low.row == best;
}

static void check_profile(trial *t) {
    const hunt h = random_hunt(t);
    const int64_t queries = h.queries.rack.count;
    profiling it = {
        &h, {.queries = place_rack(t, h.rules, &h.queries)}, scrap(t, queries, sizeof(wm_ending *))};
    wm_profile *job = &it.job;
    job->end = h.signal.length;
    job->begin = rarely(t, 2) ? 0 : edgy_length(t, job->end) - 1;
    job->bin = WM_BIN_UNIT * (int32_t)any_magnitude(t, 40);
    job->signal = place_signal(t, &h, job->end);
    const int64_t bins = wm_divide_up(job->end - job->begin, job->bin);
    job->lows = place(&t->store, HOST, NULL, queries * bins * (int64_t)sizeof *job->lows);
    tell(t, ", bins of %d from row %" PRId64, job->bin, job->begin);
    for_each(t, queries, judge_query, &it);

    on_worker(t, run_profile, &it);
    int64_t exact = 0;
    for (int64_t x = 0; x < queries; x++) {
        const wm_ending *truth = keep(t, it.truths[x]);
        for (int64_t k = 0, row = job->begin; k < bins; k++, row += job->bin)
            exact += check_bin(t, job->lows[x * bins + k], truth, row, wm_min(row + job->bin, job->end));
    }
    /* A path through noise is short, so a run-up all but always holds it. A card's comes in whole units,
     * and reaches row 0 only from a multiple of one. */
    if (h.kind == NOISE && job->begin % WM_BIN_UNIT == 0 && exact < queries * bins * 3 / 4)
        TRIAL_FAIL(t, "only %" PRId64 " of %" PRId64 " lows are cells", exact, queries * bins);
}

void profile_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_profile); }

/* ---- follow ---- */

typedef struct following {
    const hunt *hunt;
    wm_stretches job;
    wm_ending **truths; /* for each stretch */
} following;

static wm_status run_follow(void *user, wm_worker *worker) {
    const following *it = user;
    return wm_dtw_backend_of(worker)->follow(worker, &it->hunt->rules, &it->job);
}

static void judge_stretch(void *user, int64_t k) {
    const following *it = user;
    const hunt *h = it->hunt;
    const wm_stretch s = it->job.list[k];
    const reference_series rows = {h->signal.values + s.first * h->rules.channels, s.rows};
    it->truths[k] =
        reference_endings(h->rules, rows, series_at(&h->queries, h->rules, s.query), s.fresh ? INFINITY : 0);
}

static wm_stretch random_stretch(trial *t, const hunt *h, int64_t most_rows) {
    wm_stretch s = {.rows = edgy_length(t, wm_min(most_rows, h->signal.length))};
    const int64_t last = h->signal.length - s.rows, firsts[] = {0, last, between(t, 0, last)};
    s.first = firsts[wm_min(between(t, 0, 7), 2)];
    s.endings = rarely(t, 3) ? s.rows : (int32_t)any_magnitude(t, s.rows);
    s.query = (int32_t)between(t, 0, h->queries.rack.count - 1);
    s.fresh = rarely(t, 2);
    return s;
}

static void check_stretch(trial *t, wm_stretch s, const wm_ending *endings, const wm_ending *truth) {
    for (int32_t k = 0; k < s.endings; k++) {
        const wm_ending got = endings[k];
        wm_ending wanted = truth[s.rows - s.endings + k];
        if (wanted.begin != WM_BEGUN_ABOVE) wanted.begin += s.first;
        if (got.sum == wanted.sum && (isinf(got.sum) || got.begin == wanted.begin)) continue;
        TRIAL_FAIL(t,
                   "query %d, %d %s rows from %" PRId64 ": ending %d of %d is %.17g from %" PRId64
                   ", not %.17g from %" PRId64,
                   s.query, s.rows, s.fresh ? "fresh" : "open", s.first, k, s.endings, got.sum, got.begin,
                   wanted.sum, wanted.begin);
    }
}

static void check_follow(trial *t) {
    const hunt h = random_hunt(t);
    const int64_t rows = h.signal.length * h.queries.rack.count;
    const int64_t count = any_magnitude(t, wm_min(rows / 8, by_size(t, 40, 300, 3000)));
    wm_stretch *list = scrap(t, count, sizeof *list);
    int64_t endings = 0;
    for (int64_t k = 0; k < count; k++) {
        list[k] = random_stretch(t, &h, rows / count);
        endings += list[k].endings;
    }
    following it = {&h, {.list = list, .count = count}, scrap(t, count, sizeof(wm_ending *))};
    it.job.queries = place_rack(t, h.rules, &h.queries);
    it.job.signal = place_signal(t, &h, h.signal.length);
    it.job.endings = place(&t->store, HOST, NULL, endings * (int64_t)sizeof(wm_ending));
    tell(t, ", %" PRId64 " stretches", count);
    for_each(t, count, judge_stretch, &it);

    on_worker(t, run_follow, &it);
    const wm_ending *next = it.job.endings;
    for (int64_t k = 0; k < count; next += list[k++].endings)
        check_stretch(t, list[k], next, keep(t, it.truths[k]));
}

void follow_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_follow); }
