/* The picking of matches, and searches under budgets that cut small inputs into many groups and rounds. */
#include "dtw/series.h"
#include "dtw/shortlist.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"

/* ---- Picking ---- */

/* The definition. It spoils the candidates. */
static wm_match_list pick_plainly(trial *t, wm_match *candidates, int64_t count, int64_t k, bool apart) {
    wm_match_list picks = {.items = scrap(t, count, sizeof(wm_match))};
    while (count > 0 && picks.count < k) {
        int64_t best = 0, left = 0;
        for (int64_t i = 1; i < count; i++)
            if (wm_ranks_before(candidates[i], candidates[best])) best = i;
        const wm_match pick = picks.items[picks.count++] = candidates[best];
        for (int64_t i = 0; i < count; i++)
            if (i != best && (!apart || candidates[i].end <= pick.begin || candidates[i].begin >= pick.end))
                candidates[left++] = candidates[i];
        count = left;
    }
    return picks;
}

static void check_picks(trial *t, wm_match_list actual, wm_match_list expected) {
    TRIAL_CHECK(t, actual.count == expected.count);
    for (int64_t i = 0; i < actual.count; i++) {
        check_same(t, "the sum of pick", i, actual.items[i].sum, expected.items[i].sum);
        TRIAL_CHECK(t, actual.items[i].begin == expected.items[i].begin &&
                           actual.items[i].end == expected.items[i].end);
    }
    wm_free(actual.items);
}

static int64_t random_k(trial *t, int64_t most) {
    return rarely(t, 6) ? WM_ALL_MATCHES : any_magnitude(t, most);
}

static void check_any_lengths(trial *t) {
    const int64_t count = any_magnitude(t, 300), longest = any_magnitude(t, 40), k = random_k(t, 50);
    wm_match *candidates = scrap(t, count, sizeof *candidates);
    wm_picks picks = {0};
    for (int64_t i = 0, begin = 0, end = longest; i < count; i++, end += between(t, 1, 3)) {
        begin = wm_max(begin, end - between(t, 1, 2 * longest));
        candidates[i] = (wm_match){(double)between(t, 0, 20), begin, end};
        TRIAL_OK(t, wm_picks_offer(t->ctx, &picks, candidates[i]));
        if (rarely(t, 10)) (void)wm_picks_trim(&picks, k);
    }
    wm_picks_close(&picks, k);
    check_picks(t, picks.list, pick_plainly(t, candidates, count, k, true));
}

/* Sums that drift down make long chains of doubt, in which a late candidate changes early picks. */
static void check_shortlist(trial *t) {
    const wm_goal goal = {random_k(t, 20), (int32_t)any_magnitude(t, 12), !rarely(t, 4)};
    const int64_t count = any_magnitude(t, 400), round = any_magnitude(t, 60);
    const int64_t drift = between(t, -1, 1), noise = any_magnitude(t, 30) - 1;
    wm_match *candidates = scrap(t, count, sizeof *candidates);
    wm_shortlist shortlist = {0};
    double bar = INFINITY;
    for (int64_t i = 0; i < count; i++) {
        candidates[i] = (wm_match){(double)(count + drift * i + between(t, 0, noise)), i, i + goal.span};
        if (candidates[i].sum < bar)
            TRIAL_OK(t, wm_shortlist_offer(t->ctx, &goal, &shortlist, candidates[i]));
        double to_beat = INFINITY;
        if (rarely(t, round)) TRIAL_OK(t, wm_shortlist_review(t->ctx, &goal, &shortlist, i + 1, &to_beat));
        bar = fmin(bar, to_beat);
    }
    TRIAL_OK(t, wm_shortlist_close(t->ctx, &goal, &shortlist));
    check_picks(t, shortlist.list, pick_plainly(t, candidates, count, goal.k, goal.apart));
}

/* Each window beats the one before, so none is sure before the last. */
static void check_endless_chain(trial *t) {
    enum { COUNT = 1000, ROUND = 50 };
    const wm_goal goal = {between(t, 1, 5), (int32_t)between(t, 2, 10), true};
    wm_shortlist shortlist = {0};
    for (int64_t end = ROUND; end <= COUNT; end += ROUND) {
        for (int64_t i = end - 1; i >= end - ROUND; i--) {
            const wm_match window = {(double)(COUNT - i), i, i + goal.span};
            TRIAL_OK(t, wm_shortlist_offer(t->ctx, &goal, &shortlist, window));
        }
        double to_beat = INFINITY;
        TRIAL_OK(t, wm_shortlist_review(t->ctx, &goal, &shortlist, end, &to_beat));
        TRIAL_CHECK(t, shortlist.picks.list.count == wm_min((2 * goal.k - 2) * goal.span + 1, end));
    }
    wm_shortlist_free(&shortlist);
}

static void check_cutoff(trial *t) {
    const wm_warp_rules squared = {.absolute = false};
    const double distance = ldexp((double)between(t, 0, 1LL << 53), (int)between(t, -700, 600));
    const double cutoff = wm_cutoff_of(&squared, distance);
    TRIAL_CHECK(t, sqrt(cutoff) <= distance && sqrt(nextafter(cutoff, INFINITY)) > distance);
}

void picking_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    for (int i = 0; i < 10; i++) {
        check_any_lengths(&t);
        check_shortlist(&t);
        check_cutoff(&t);
    }
    check_endless_chain(&t);
    close_trial(&t);
}

/* ---- Searches ---- */

/* A set of series in the rules' type, both for the library and for the reference. */
typedef struct collection {
    int64_t value_shape[2], offset_shape[1];
    wm_array values, offsets;
    wm_series series;
    reference_set set;
} collection;

static collection *collect(trial *t, wm_warp_rules rules, wm_device device, const double *values,
                           const int64_t *offsets, int64_t count) {
    collection *c = scrap(t, 1, sizeof *c);
    reference_series *series = scrap(t, count, sizeof *series);
    for (int64_t i = 0; i < count; i++)
        series[i] = (reference_series){values + offsets[i] * rules.channels, offsets[i + 1] - offsets[i]};
    const wm_device own = t->device;
    t->device = device;
    void *data = place_cells(t, rules, values, offsets[count] * rules.channels);
    t->device = own;
    *c = (collection){{offsets[count], rules.channels},
                      {count + 1},
                      {data, device, 2, {WM_FLOAT, rules.wide ? 64 : 32, 1}, c->value_shape, NULL, 0},
                      {(void *)offsets, HOST, 1, {WM_INT, 64, 1}, c->offset_shape, NULL, 0},
                      {&c->values, &c->offsets, NULL},
                      {series, count, rules.wide}};
    return c;
}

static int64_t *random_offsets(trial *t, int64_t count, int64_t shortest, int64_t longest) {
    int64_t *offsets = scrap(t, count + 1, sizeof *offsets);
    for (int64_t i = 0; i < count; i++) offsets[i + 1] = offsets[i] + between(t, shortest, longest);
    return offsets;
}

/* Now and then a few values are so large that their squares overflow a float. */
static collection *random_collection(trial *t, wm_warp_rules rules, wm_device device, int64_t count,
                                     int64_t shortest, int64_t longest) {
    int64_t *offsets = random_offsets(t, count, shortest, longest);
    double *values = random_values(t, rules, random_texture(t), offsets[count]);
    for (int huge = rarely(t, 4) ? 3 : 0; huge > 0; huge--)
        values[between(t, 0, offsets[count] - 1)] = 0x1p100;
    return collect(t, rules, device, values, offsets, count);
}

static wm_warp_rules start_tightly(trial *t, reference_terms *terms) {
    const wm_warp_rules rules = {between(t, 0, 2), rarely(t, 4) ? 2 : 1, rarely(t, 3), rarely(t, 4), false};
    *terms = (reference_terms){WM_DTW_OPTIONS, rules.channels, any_magnitude(t, 24)};
    terms->options.radius = rules.radius;
    terms->options.cost = rules.absolute ? WM_ABSOLUTE : WM_SQUARED;
    terms->options.scaling = rarely(t, 2) ? WM_RAW : WM_Z_NORMALIZED;
    TRIAL_OK(t, wm_context_set_memory(t->ctx, between(t, 1, 2) << 20));
    tell(t, "k %" PRId64 ", scaling %d, %d channels", terms->k, terms->options.scaling, rules.channels);
    return rules;
}

/* Checks one query's matches, from *row on. */
static void check_matches(trial *t, const wm_matches *actual, int64_t *row, int64_t query,
                          reference_matches expected) {
    for (int64_t i = 0; i < expected.count; i++, ++*row) {
        const reference_match match = expected.items[i];
        TRIAL_CHECK(t, *row < actual->count && actual->query[*row] == query);
        check_same(t, "the distance in row", *row, actual->distance[*row], match.distance);
        TRIAL_CHECK(t, actual->index[*row] == match.index);
        TRIAL_CHECK(t,
                    !actual->end || (actual->begin[*row] == match.begin && actual->end[*row] == match.end));
    }
    free(expected.items);
}

void tight_nearest_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    reference_terms terms;
    const wm_warp_rules rules = start_tightly(&t, &terms);
    const wm_device device = rarely(&t, 2) ? t.device : HOST;
    const bool many = number % 2;
    const collection *queries =
        random_collection(&t, rules, device, many ? between(&t, 300, 500) : between(&t, 60, 90), 3, 5);
    const collection *series = many ? random_collection(&t, rules, device, between(&t, 20, 50), 3, 5) : NULL;
    wm_matches *matches = NULL;
    TRIAL_OK(&t, wm_dtw_nearest(t.ctx, &queries->series, series ? &series->series : NULL, terms.k,
                                &terms.options, &matches));
    int64_t row = 0;
    for (int64_t q = 0; q < queries->set.count; q++)
        check_matches(&t, matches, &row, q,
                      reference_nearest(terms, queries->set, q, series ? &series->set : NULL));
    TRIAL_CHECK(&t, row == matches->count);
    wm_matches_free(matches);
    close_trial(&t);
}

/* Even cases have a k and a length that call for a trial on disjoint windows. Odd ones have many groups. */
void tight_scan_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    reference_terms terms;
    const wm_warp_rules rules = start_tightly(&t, &terms);
    const wm_device device = rarely(&t, 2) ? t.device : HOST;
    const bool many = number % 2;
    const int32_t longest = !many && number % 4 ? 129 : 17;
    if (!many) terms.k = 512 / (longest - 1) + between(&t, 0, 1);
    const int64_t count = between(&t, 1, 3), length = (many ? 200 : by_size(&t, 2800, 8000, 20000)) / count;
    int64_t *offsets = random_offsets(&t, count, length, 2 * length);
    double *values = random_values(&t, rules, random_texture(&t), offsets[count]);
    if (rarely(&t, 2)) punch_gaps(&t, rules, values, offsets[count], NAN);
    const collection *subjects = collect(&t, rules, device, values, offsets, count);
    const collection *queries = random_collection(&t, rules, rarely(&t, 2) ? device : HOST, many ? 24 : 2,
                                                  many ? 1 : longest - 1, longest);
    wm_signal *signal = NULL;
    wm_matches *matches = NULL;
    TRIAL_OK(&t, wm_signal_create(t.ctx, &subjects->series, NULL, &signal));
    TRIAL_OK(&t, wm_signal_scan(t.ctx, signal, &queries->series, terms.k, &terms.options, &matches));
    int64_t row = 0;
    for (int64_t q = 0; q < queries->set.count; q++)
        check_matches(&t, matches, &row, q, reference_scan(terms, subjects->set, queries->set, q));
    TRIAL_CHECK(&t, row == matches->count);
    wm_matches_free(matches);
    wm_signal_free(signal);
    close_trial(&t);
}

/* Every window ties, and the budget could not hold them all. */
void flat_scan_case(const dtw_rig *r, uint64_t number) {
    enum { SAMPLES = 66000, LENGTH = 50, BUDGET = 3 << 19 };
    trial t = open_trial(r, number);
    const wm_warp_rules rules = {.channels = 1};
    const double *zeros = scrap(&t, SAMPLES, sizeof *zeros);
    int64_t subject_offsets[] = {0, SAMPLES}, query_offsets[] = {0, LENGTH};
    const collection *subject = collect(&t, rules, HOST, zeros, subject_offsets, 1);
    const collection *query = collect(&t, rules, HOST, zeros, query_offsets, 1);
    wm_dtw_options options = WM_DTW_OPTIONS;
    options.radius = 0;
    options.max_distance = 0;
    wm_signal *signal = NULL;
    wm_matches *matches = NULL;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, BUDGET));
    TRIAL_OK(&t, wm_signal_create(t.ctx, &subject->series, NULL, &signal));
    TRIAL_OK(&t, wm_signal_scan(t.ctx, signal, &query->series, WM_ALL_MATCHES, &options, &matches));
    TRIAL_CHECK(&t, matches->count == SAMPLES / LENGTH);
    for (int64_t i = 0; i < matches->count; i++) TRIAL_CHECK(&t, matches->begin[i] == i * LENGTH);
    wm_matches_free(matches);
    wm_signal_free(signal);
    close_trial(&t);
}

/* The budget holds the result once, but not twice. */
void many_matches_case(const dtw_rig *r, uint64_t number) {
    enum { QUERIES = 200, SERIES = 1000, PAIRS = QUERIES * SERIES, MATCH_BYTES = 24 };
    trial t = open_trial(r, number);
    const wm_warp_rules rules = {.channels = 1};
    double *values = scrap(&t, SERIES, sizeof *values);
    for (int i = 0; i < SERIES; i++) values[i] = -i;
    const int64_t *offsets = random_offsets(&t, SERIES, 1, 1);
    const collection *queries = collect(&t, rules, HOST, values, offsets, QUERIES);
    const collection *series = collect(&t, rules, HOST, values, offsets, SERIES);
    wm_matches *matches = NULL;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, PAIRS * MATCH_BYTES * 3 / 2));
    TRIAL_OK(&t, wm_dtw_nearest(t.ctx, &queries->series, &series->series, WM_ALL_MATCHES, NULL, &matches));
    TRIAL_CHECK(&t, matches->count == PAIRS);
    for (int64_t row = 0; row < PAIRS; row++) {
        const int64_t q = row / SERIES, rank = row % SERIES, gap = (rank + 1) / 2;
        const int64_t index = rank > 2 * q ? rank : q + (rank % 2 ? -gap : gap);
        TRIAL_CHECK(&t, matches->query[row] == q && matches->index[row] == index &&
                            matches->distance[row] == (double)llabs(index - q));
    }
    wm_matches_free(matches);
    close_trial(&t);
}

/* The signal's tree of moments has three levels, and the budget cuts its reading into pieces. */
void long_signal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const wm_warp_rules rules = {.channels = 1, .wide = number % 2};
    const int64_t count = any_magnitude(&t, 50);
    int64_t *offsets = random_offsets(&t, count, 66000 / count, 90000 / count);
    const int64_t length = offsets[count];
    double *values = random_values(&t, rules, LIFTED, length);
    punch_gaps(&t, rules, values, length, NAN);
    const collection *subjects = collect(&t, rules, rarely(&t, 2) ? t.device : HOST, values, offsets, count);
    wm_signal *signal = NULL;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, 2 << 20));
    TRIAL_OK(&t, wm_signal_create(t.ctx, &subjects->series, NULL, &signal));
    const wm_signal_info *info = wm_signal_describe(signal);
    const reference_statistics expected = reference_measure(subjects->set, 1, 0);
    TRIAL_CHECK(&t, info->gaps == expected.gaps && *info->minimum == expected.minimum &&
                        *info->maximum == expected.maximum);
    TRIAL_CHECK(&t, *info->mean == expected.mean && *info->deviation == expected.deviation);

    wm_array copy = subjects->values;
    copy.device = t.device;
    copy.data = place(&t.store, t.device, NULL, length * wm_cell_bytes(&rules));
    TRIAL_OK(&t, wm_signal_export(t.ctx, signal, &copy));
    const double *read = fetch_cells(&t, rules, copy.data, length);
    for (int64_t i = 0; i < length; i++) check_same(&t, "sample", i, read[i], values[i]);
    wm_signal_free(signal);
    close_trial(&t);
}
