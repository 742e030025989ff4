/* Measuring and loading sets, at the lengths where the passes change their ways. */
#include "dtw/call.h"
#include "dtw/given.h"
#include "dtw/suites.h"

static given make_set(trial *t, wm_type type, int32_t least_length) {
    const bool lengthy = rarely(t, 12); /* past a thread's share, and past two rounds of a card's moments */
    const int32_t channels = rarely(t, 3) ? (int32_t)between(t, 2, lengthy ? 2 : 5) : 1;
    outline o = {.longest = edgy_length(t, 1100), .kind = random_texture(t)};
    if (lengthy) o.longest = (int32_t)between(t, 65535, by_size(t, 66000, 200000, 3000000));
    o.shortest = rarely(t, 2) ? least_length : o.longest;
    o.count = (int32_t)any_magnitude(t, 2 + by_size(t, 4000, 100000, 3000000) / (o.longest + 8) / channels);
    return random_set(t, type, channels, o);
}

static int64_t length_of(const given *g, int64_t i) { return g->truth.series[i].length; }

static wm_status measure(trial *t, given *g, wm_set_kind kind, wm_set *set) {
    present(t, g, rarely(t, 3) ? HOST : t->device);
    TRIAL_OK(t, wm_set_describe(t->ctx, &g->series, "x", kind, set));
    return wm_sets_measure(set, NULL, NULL);
}

static void check_measures(trial *t, const given *g, const wm_set *set) {
    TRIAL_CHECK(t,
                set->count == g->truth.count && set->channels == g->channels && set->wide == g->truth.wide);
    double *magnitudes = scrap(t, set->count, sizeof *magnitudes), overall = 0;
    TRIAL_OK(t, wm_set_magnitudes(set, magnitudes));
    for (int64_t i = 0; i < set->count; i++) {
        double largest = 0;
        for (int64_t k = 0; k < length_of(g, i) * g->channels; k++)
            if (isfinite(values_of(g, i)[k])) largest = fmax(largest, fabs(values_of(g, i)[k]));
        TRIAL_CHECK(t, wm_set_length(set, i) == length_of(g, i));
        TRIAL_CHECK(t, set->shortest <= length_of(g, i) && length_of(g, i) <= set->longest);
        check_same(t, "the magnitude of series", i, magnitudes[i], largest);
        overall = fmax(overall, largest);
    }
    check_same(t, "the magnitude of set", 0, set->magnitude, overall);
}

/* ---- Racks ---- */

typedef struct loading {
    trial *t;
    const given *g;
    const wm_set *set;
    wm_pick pick;
    wm_form form;
} loading;

static wm_warp_rules rules_for(const loading *l) {
    return (wm_warp_rules){.channels = l->g->channels, .wide = l->form.wide};
}

static void check_series(const loading *l, wm_span span, const double *loaded) {
    const wm_warp_rules rules = rules_for(l);
    const reference_series series = l->g->truth.series[wm_picked(l->pick, span.number)];
    TRIAL_CHECK(l->t, span.length == series.length);
    const double *expected =
        l->form.scaling == WM_RAW ? series.values : keep(l->t, reference_normalize(rules, series));
    for (int64_t k = 0; k < series.length * rules.channels; k++) {
        const double mean = l->form.mean[k % rules.channels],
                     deviation = l->form.deviation[k % rules.channels];
        const double rescaled = rules.wide ? fma(expected[k], deviation, mean)
                                           : fmaf((float)expected[k], (float)deviation, (float)mean);
        check_same(l->t, "value", k, loaded[k], l->form.scaling == WM_RESCALED ? rescaled : expected[k]);
    }
}

static void check_rack(const loading *l, const wm_load *load) {
    trial *t = l->t;
    const int64_t span_bytes = l->pick.count * (int64_t)sizeof(wm_span);
    const wm_span *spans = fetch(&t->store, t->device, load->rack.spans, span_bytes);
    TRIAL_CHECK(t, load->rack.count == l->pick.count);
    TRIAL_CHECK(t, load->spans ? spans && memcmp(spans, load->spans, (size_t)span_bytes) == 0 : !spans);
    int64_t extent = 0;
    for (int32_t i = 0; i < l->pick.count; i++) {
        const wm_span span = wm_load_span(load, i), before = wm_load_span(load, i ? i - 1 : 0);
        const bool rises =
            before.length < span.length || (before.length == span.length && before.number < span.number);
        TRIAL_CHECK(t, l->pick.keep_order ? span.number == i : i == 0 || rises);
        TRIAL_CHECK(t, load->rack.shortest <= span.length && span.length <= load->rack.longest);
        if (extent < span.start + span.length) extent = span.start + span.length;
    }
    const double *values = fetch_cells(t, rules_for(l), load->rack.samples, extent * l->g->channels);
    for (int32_t i = 0; i < l->pick.count; i++)
        check_series(l, wm_load_span(load, i), values + wm_load_span(load, i).start * l->g->channels);
}

static wm_status load_and_check(void *user, wm_worker *worker) {
    const loading *l = user;
    wm_load load;
    TRIAL_OK(l->t, wm_set_load(worker, l->set, l->pick, &l->form, &load));
    if (worker->card) TRIAL_OK(l->t, wm_worker_finish(worker));
    check_rack(l, &load);
    const wm_array *values = l->g->series.values;
    const bool typed = values->type.kind == WM_FLOAT && values->type.bits == (l->form.wide ? 64 : 32);
    if (typed && !values->strides && l->form.scaling == WM_RAW && values->device.kind == l->t->device.kind)
        TRIAL_CHECK(l->t, !load.samples.data); /* there is no copy */
    wm_unload(&load);
    return WM_OK;
}

static wm_pick random_pick(trial *t, int64_t count) {
    wm_pick pick = {.first = rarely(t, 2) ? 0 : between(t, 0, count - 1)};
    pick.count = (int32_t)(rarely(t, 2) ? count - pick.first : between(t, 1, count - pick.first));
    pick.keep_order = rarely(t, 4);
    if (!rarely(t, 3)) return pick;
    int64_t *list = scrap(t, pick.count, sizeof *list);
    for (int32_t i = 0; i < pick.count; i++) list[i] = between(t, 0, count - 1);
    pick.list = list;
    return pick;
}

static void check_loading(trial *t) {
    static const double means[] = {0.1, -3, 1e6, 0, 7}, deviations[] = {2.3, 0, 1e-3, 1, 11};
    given g = make_set(t, random_type(t), 1);
    wm_set set;
    TRIAL_OK(t, measure(t, &g, WM_WHOLE_SERIES, &set));
    check_measures(t, &g, &set);
    for (wm_scaling scaling = WM_RAW; scaling <= WM_RESCALED; scaling++) {
        loading l = {t, &g, &set, random_pick(t, set.count), {false, scaling, means, deviations}};
        l.form.wide = set.wide || rarely(t, 3);
        on_worker(t, load_and_check, &l);
    }
    wm_set_free(&set);
}

/* ---- Flaws and gaps ---- */

/* Makes a few values NaN or infinite, and tells whether it found any to spoil. */
static bool spoil(trial *t, given *g, int64_t tries) {
    static const double flaws[] = {NAN, -NAN, INFINITY, -INFINITY};
    bool spoiled = false;
    for (; tries > 0; tries--) {
        const int64_t series = between(t, 0, g->truth.count - 1), values = length_of(g, series) * g->channels;
        if (values == 0) continue;
        const int64_t place = rarely(t, 4) ? values - 1 : between(t, 0, values - 1);
        values_of(g, series)[place] = PICK(&t->random, flaws);
        spoiled = true;
    }
    return spoiled;
}

static void word_first_flaw(const given *g, char *words, size_t size) {
    for (int64_t i = 0; i < g->truth.count; i++) {
        int64_t k = 0;
        while (k < length_of(g, i) * g->channels && isfinite(values_of(g, i)[k])) k++;
        if (length_of(g, i) == 0)
            snprintf(words, size, "x: empty series at row %" PRId64, i);
        else if (k == length_of(g, i) * g->channels)
            continue;
        else if (g->channels == 1)
            snprintf(words, size, ") at row %" PRId64 ", position %" PRId64, i, k);
        else
            snprintf(words, size, ") at row %" PRId64 ", position %" PRId64 ", channel %" PRId64, i,
                     k / g->channels, k % g->channels);
        return;
    }
    FAIL("the set has no flaw");
}

static void check_flaws(trial *t) {
    wm_type type = random_type(t);
    while (!has_nans(type)) type = random_type(t);
    given g = make_set(t, type, rarely(t, 4) ? 0 : 1);
    spoil(t, &g, between(t, 1, 4));
    char words[128];
    word_first_flaw(&g, words, sizeof words);
    wm_set set;
    CHECK_FAILS(t->ctx, measure(t, &g, WM_WHOLE_SERIES, &set), WM_EINVAL, words);
    wm_set_free(&set);
}

/* The copy has one more gap at its end. */
static void check_subject(const loading *l, reference_series subject, const double *copy) {
    const int64_t channels = l->g->channels;
    for (int64_t at = 0; at <= subject.length; at++) {
        const double *sample = subject.values + at * channels;
        bool gap = at == subject.length;
        for (int64_t c = 0; c < channels && !gap; c++) gap = !isfinite(sample[c]);
        for (int64_t c = 0; c < channels; c++)
            check_same(l->t, "sample", at, *copy++, gap ? INFINITY : sample[c]);
    }
}

static wm_status copy_and_check(void *user, wm_worker *worker) {
    const loading *l = user;
    const wm_warp_rules rules = rules_for(l);
    const int64_t first = l->pick.first, end = first + l->pick.count;
    const int64_t samples = wm_set_offset(l->set, end) - wm_set_offset(l->set, first) + l->pick.count;
    void *to = place(&l->t->store, l->t->device, NULL, samples * wm_sample_bytes(&rules));
    TRIAL_OK(l->t, wm_set_copy_apart(worker, l->set, first, l->pick.count, rules.wide, to));
    if (worker->card) TRIAL_OK(l->t, wm_worker_finish(worker));
    const double *copy = fetch_cells(l->t, rules, to, samples * rules.channels);
    for (int64_t i = first; i < end; copy += (length_of(l->g, i++) + 1) * rules.channels)
        check_subject(l, l->g->truth.series[i], copy);
    return WM_OK;
}

static void check_subjects(trial *t) {
    given g = make_set(t, random_type(t), 0);
    const bool has_gaps = has_nans(g.type) && spoil(t, &g, between(t, 0, 5));
    wm_set set;
    TRIAL_OK(t, measure(t, &g, WM_SUBJECTS, &set));
    TRIAL_CHECK(t, set.has_gaps == has_gaps);
    check_measures(t, &g, &set);
    loading l = {t, &g, &set, random_pick(t, set.count), {0}};
    l.form.wide = set.wide || rarely(t, 3);
    on_worker(t, copy_and_check, &l);
    wm_set_free(&set);
}

/* Past 2^24 samples a card's moments take a fourth round. The short neighbours make the offsets uneven. */
static void check_huge_series(const dtw_rig *r, uint64_t number, bool wide) {
    static const double mean = 0, deviation = 1;
    trial t = open_trial(r, number);
    const int32_t length = (1 << 24) + (int32_t)any_magnitude(&t, 1 << 20);
    const wm_warp_rules rules = {.channels = 1, .wide = wide};
    int64_t offsets[] = {0, 300, 300 + length, 305 + length}, samples = offsets[3], bounds = 4;
    double *values = random_values(&t, rules, LIFTED, samples);
    reference_series truth[3];
    for (int i = 0; i < 3; i++)
        truth[i] = (reference_series){values + offsets[i], offsets[i + 1] - offsets[i]};
    const wm_type type = wide ? FLOAT64 : FLOAT32;
    const wm_array value_array = {
        place_cells(&t, rules, values, samples), t.device, 1, type, &samples, NULL, 0};
    const wm_array offset_array = {offsets, HOST, 1, {WM_INT, 64, 1}, &bounds, NULL, 0};
    const given g = {.channels = 1, .truth = {truth, 3, wide}, .series = {&value_array, &offset_array, NULL}};
    wm_set set;
    TRIAL_OK(&t, wm_set_describe(t.ctx, &g.series, "x", WM_WHOLE_SERIES, &set));
    TRIAL_OK(&t, wm_sets_measure(&set, NULL, NULL));
    const wm_pick all = {.count = 3, .keep_order = true}, alone = {.first = 1, .count = 1};
    loading l = {&t, &g, &set, wide ? alone : all, {wide, WM_Z_NORMALIZED, &mean, &deviation}};
    on_worker(&t, load_and_check, &l);
    wm_set_free(&set);
    close_trial(&t);
}

void sets_case(const dtw_rig *r, uint64_t number) {
    static void (*const checks[])(trial *) = {check_loading, check_flaws, check_loading, check_subjects};
    if (r->size == LARGE && number % 20 == 0) check_huge_series(r, number, number % 40);
    run_rounds(r, number, checks[number % COUNT_OF(checks)]);
}
