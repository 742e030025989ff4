/* Measuring and loading sets of every type and layout, at the lengths where the passes change their ways. */
#include "dtw/call.h"
#include "dtw/series.h"
#include "dtw/suites.h"

/* ---- A caller's set ---- */

typedef struct specimen {
    wm_type type;
    wm_device home;
    int64_t count, channels, *offsets; /* end to end */
    double *values;
    bool packed;     /* it has offsets, not rows */
    int64_t skipped; /* samples before the first series */
    int64_t shape[3], strides[3], items, origin;
    char *bytes;
} specimen;

static bool has_nan(wm_type type) { return type.kind == WM_FLOAT || type.kind == WM_BFLOAT; }
static int64_t length_of(const specimen *s, int64_t i) { return s->offsets[i + 1] - s->offsets[i]; }

static void put_bits(specimen *s, int64_t series, int64_t sample, int64_t channel, uint64_t bits) {
    const int64_t row = s->packed ? 0 : series,
                  time = sample + (s->packed ? s->skipped + s->offsets[series] : 0);
    const int64_t item = s->origin + row * s->strides[0] + time * s->strides[1] + channel * s->strides[2];
    memcpy(s->bytes + item * s->type.bits / 8, &bits, s->type.bits / 8);
}

static int fraction_bits(wm_type type) {
    if (type.bits == 16) return type.kind == WM_BFLOAT ? 7 : 10;
    return type.bits == 32 ? 23 : 52;
}

/* Draws an item field by field, so that its value does not come from the library's own decoding. */
static uint64_t draw_item(trial *t, wm_type type, double *value) {
    const uint64_t noise = (uint64_t)between(t, 0, UINT32_MAX) << 32 | (uint64_t)between(t, 0, UINT32_MAX);
    const uint64_t sign = (uint64_t)1 << (type.bits - 1);
    if (!has_nan(type)) {
        const uint64_t bits = noise >> (type.kind == WM_BOOL ? 63 : 64 - type.bits);
        *value = type.kind == WM_INT && bits & sign ? -(double)(2 * sign - bits) : (double)bits;
        return bits;
    }
    const int width = fraction_bits(type), bias = (1 << (type.bits - width - 2)) - 1;
    const int exponent = rarely(t, 20) ? 0 : bias + (int)between(t, -4, 15);
    const uint64_t fraction = noise >> (64 - width);
    *value = exponent ? ldexp((double)fraction + ldexp(1, width), exponent - bias - width)
                      : ldexp((double)fraction, 1 - bias - width);
    if (noise & 1) *value = -*value;
    return (noise & 1) * sign | (uint64_t)exponent << width | fraction;
}

static uint64_t infinity_bits(wm_type type) {
    return ((uint64_t)1 << (type.bits - 1)) - ((uint64_t)1 << fraction_bits(type));
}

/* What belongs to no series is all ones, which is a NaN. */
static void choose_layout(trial *t, specimen *s) {
    static const int orders[][3] = {{2, 1, 0}, {2, 1, 0}, {2, 1, 0}, {1, 2, 0}, {0, 1, 2}, {0, 2, 1}};
    const int *order = orders[between(t, 0, COUNT_OF(orders) - 1)];
    s->items = 1;
    for (int i = 0; i < 3; i++) {
        const int axis = order[i];
        if (rarely(t, 8)) s->items += between(t, 1, 2);
        s->strides[axis] = rarely(t, 10) ? -s->items : s->items;
        if (s->strides[axis] < 0 && s->shape[axis]) s->origin += s->items * (s->shape[axis] - 1);
        s->items *= s->shape[axis] ? s->shape[axis] : 1;
    }
    const int64_t misalignment = between(t, 0, 3);
    s->origin += misalignment;
    s->items += misalignment;
    s->bytes = memset(scrap(t, s->items, s->type.bits / 8), 0xff, (size_t)s->items * s->type.bits / 8);
}

static void choose_lengths(trial *t, specimen *s, int64_t least) {
    const bool lengthy = rarely(t, 12); /* past a share of the host's, and two rounds of a card's moments */
    const int64_t longest =
        lengthy ? between(t, 65535, by_size(t, 66000, 200000, 3000000)) : edgy_length(t, 1100);
    const bool ragged = (s->packed || has_nan(s->type)) && rarely(t, 2);
    s->channels = rarely(t, 3) ? between(t, 2, lengthy ? 2 : 5) : 1;
    s->count = any_magnitude(t, 2 + by_size(t, 4000, 100000, 3000000) / (longest + 8) / s->channels);
    s->offsets = scrap(t, s->count + 1, sizeof *s->offsets);
    for (int64_t i = 0; i < s->count; i++)
        s->offsets[i + 1] =
            s->offsets[i] + (ragged && !rarely(t, 4) ? edgy_length(t, longest) - 1 + least : longest);
    s->skipped = s->packed ? between(t, 0, 2) : 0;
    s->shape[0] = s->packed ? 1 : s->count;
    s->shape[1] = s->packed ? s->skipped + s->offsets[s->count] + between(t, 0, 2) : longest;
    s->shape[2] = s->channels;
}

static specimen make_specimen(trial *t, int64_t least_length, bool floating) {
    static const wm_type types[] = {
        {WM_FLOAT, 32, 1}, {WM_FLOAT, 64, 1}, {WM_FLOAT, 16, 1}, {WM_BFLOAT, 16, 1}, {WM_INT, 8, 1},
        {WM_INT, 16, 1},   {WM_INT, 32, 1},   {WM_INT, 64, 1},   {WM_UINT, 8, 1},    {WM_UINT, 16, 1},
        {WM_UINT, 32, 1},  {WM_UINT, 64, 1},  {WM_BOOL, 8, 1}};
    const int choices = floating ? 4 : COUNT_OF(types);
    specimen s = {.type = types[between(t, 0, rarely(t, 3) ? 1 : choices - 1)]};
    s.home = rarely(t, 3) ? HOST : t->device;
    s.packed = rarely(t, 2);
    choose_lengths(t, &s, least_length);
    choose_layout(t, &s);
    double *value = s.values = scrap(t, s.offsets[s.count] * s.channels, sizeof *s.values);
    for (int64_t i = 0; i < s.count; i++)
        for (int64_t place = 0; place < length_of(&s, i) * s.channels; place++)
            put_bits(&s, i, place / s.channels, place % s.channels, draw_item(t, s.type, value++));
    tell(t, ", %" PRId64 " %s of %s on device kind %d, shape (%" PRId64 ", %" PRId64 ", %" PRId64 ")",
         s.count, s.packed ? "packed" : "rows", wm_type_name(s.type), s.home.kind, s.shape[0], s.shape[1],
         s.shape[2]);
    return s;
}

static const wm_array *present_offsets(trial *t, const specimen *s) {
    const int64_t width = rarely(t, 2) ? 4 : 8;
    int64_t *axis = scrap(t, 2, sizeof *axis);
    axis[0] = s->count + 1;
    axis[1] = rarely(t, 4) ? 2 : 1;
    char *items = scrap(t, axis[0] * axis[1], (size_t)width);
    for (int64_t i = 0; i <= s->count; i++)
        memcpy(items + i * axis[1] * width, &(int64_t){s->skipped + s->offsets[i]}, (size_t)width);
    const wm_device device = rarely(t, 2) ? HOST : s->home;
    wm_array *array = scrap(t, 1, sizeof *array);
    *array = (wm_array){place(&t->store, device, items, axis[0] * axis[1] * width),
                        device,
                        1,
                        {WM_INT, (uint8_t)(8 * width), 1},
                        axis,
                        axis + 1,
                        0};
    return array;
}

static wm_status measure(trial *t, specimen *s, wm_set_kind kind, wm_set *set) {
    wm_array *values = scrap(t, 1, sizeof *values);
    const int64_t item_bytes = s->type.bits / 8;
    *values = (wm_array){place(&t->store, s->home, s->bytes, s->items * item_bytes),
                         s->home,
                         3 - s->packed,
                         s->type,
                         s->shape + s->packed,
                         s->strides + s->packed,
                         (uint64_t)(s->origin * item_bytes)};
    if (s->channels == 1 && rarely(t, 2)) values->axes--;
    const wm_series series = {values, s->packed ? present_offsets(t, s) : NULL, NULL};
    TRIAL_OK(t, wm_set_describe(t->ctx, &series, "x", kind, set));
    return wm_sets_measure(set, NULL, NULL);
}

static void check_measures(trial *t, const specimen *s, const wm_set *set) {
    double *magnitudes = scrap(t, s->count, sizeof *magnitudes), overall = 0;
    TRIAL_OK(t, wm_set_magnitudes(set, magnitudes));
    TRIAL_CHECK(t, set->count == s->count && set->channels == s->channels &&
                       set->samples == s->offsets[s->count]);
    for (int64_t i = 0; i < s->count; i++) {
        double largest = 0;
        for (int64_t k = s->offsets[i] * s->channels; k < s->offsets[i + 1] * s->channels; k++)
            if (isfinite(s->values[k])) largest = fmax(largest, fabs(s->values[k]));
        TRIAL_CHECK(t, wm_set_length(set, i) == length_of(s, i));
        TRIAL_CHECK(t, set->shortest <= length_of(s, i) && length_of(s, i) <= set->longest);
        check_same(t, "the magnitude of series", i, magnitudes[i], largest);
        overall = fmax(overall, largest);
    }
    check_same(t, "the magnitude of set", 0, set->magnitude, overall);
}

/* ---- Racks ---- */

typedef struct loading {
    trial *t;
    const specimen *s;
    const wm_set *set;
    wm_pick pick;
    wm_form form;
} loading;

static void check_series(const loading *l, wm_span span, const double *loaded) {
    const specimen *s = l->s;
    const int64_t series = wm_picked(l->pick, span.number);
    TRIAL_CHECK(l->t, span.length == length_of(s, series));
    const double *expected = s->values + s->offsets[series] * s->channels;
    const wm_warp_rules rules = {.channels = (int32_t)s->channels, .wide = l->form.wide};
    if (l->form.scaling != WM_RAW)
        expected = keep(l->t, reference_normalize(rules, (reference_series){expected, span.length}));
    for (int64_t k = 0; k < span.length * s->channels; k++) {
        const double mean = l->form.mean[k % s->channels], deviation = l->form.deviation[k % s->channels];
        const double rescaled = rules.wide ? fma(expected[k], deviation, mean)
                                           : fmaf((float)expected[k], (float)deviation, (float)mean);
        check_same(l->t, "value", k, loaded[k], l->form.scaling == WM_RESCALED ? rescaled : expected[k]);
    }
}

static void check_rack(const loading *l, const wm_load *load) {
    trial *t = l->t;
    const wm_warp_rules rules = {.channels = l->set->channels, .wide = l->form.wide};
    const int64_t span_bytes = l->pick.count * (int64_t)sizeof(wm_span);
    const wm_span *spans = fetch(&t->store, t->device, load->rack.spans, span_bytes);
    TRIAL_CHECK(t, load->rack.count == l->pick.count && !spans == !load->spans);
    TRIAL_CHECK(t, !spans || memcmp(spans, load->spans, (size_t)span_bytes) == 0);
    int64_t extent = 0;
    for (int32_t i = 0; i < l->pick.count; i++) {
        const wm_span span = wm_load_span(load, i), before = wm_load_span(load, i ? i - 1 : 0);
        const bool rises =
            before.length < span.length || (before.length == span.length && before.number < span.number);
        TRIAL_CHECK(t, l->pick.keep_order ? span.number == i : i == 0 || rises);
        TRIAL_CHECK(t, load->rack.shortest <= span.length && span.length <= load->rack.longest);
        if (extent < span.start + span.length) extent = span.start + span.length;
    }
    const double *values = fetch_cells(t, rules, load->rack.samples, extent * rules.channels);
    for (int32_t i = 0; i < l->pick.count; i++)
        check_series(l, wm_load_span(load, i), values + wm_load_span(load, i).start * rules.channels);
}

static wm_status load_and_check(void *user, wm_worker *worker) {
    const loading *l = user;
    const specimen *s = l->s;
    wm_load load;
    TRIAL_OK(l->t, wm_set_load(worker, l->set, l->pick, &l->form, &load));
    if (worker->card) TRIAL_OK(l->t, wm_worker_finish(worker));
    check_rack(l, &load);
    const bool plain =
        s->strides[2] == 1 && s->strides[1] == s->channels && s->strides[0] == s->channels * s->shape[1];
    const bool typed = s->type.kind == WM_FLOAT && s->type.bits == (l->form.wide ? 64 : 32);
    if (plain && typed && l->form.scaling == WM_RAW && s->home.kind == l->t->device.kind)
        TRIAL_CHECK(l->t, !load.samples.data);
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
    specimen s = make_specimen(t, 1, false);
    wm_set set;
    TRIAL_OK(t, measure(t, &s, WM_WHOLE_SERIES, &set));
    check_measures(t, &s, &set);
    for (wm_scaling scaling = WM_RAW; scaling <= WM_RESCALED; scaling++) {
        loading l = {t, &s, &set, random_pick(t, s.count), {.scaling = scaling, means, deviations}};
        l.form.wide = set.wide || rarely(t, 3);
        on_worker(t, load_and_check, &l);
    }
    wm_set_free(&set);
}

/* ---- Flaws and gaps ---- */

/* Makes a value NaN or infinite, and gives its place among all. A NaN never ends a row, as padding would. */
static int64_t spoil(trial *t, specimen *s, int64_t series) {
    const int64_t sample = between(t, 0, length_of(s, series) - 1), channel = between(t, 0, s->channels - 1);
    const int64_t place = (s->offsets[series] + sample) * s->channels + channel;
    const bool nan = (s->packed || sample + 1 < length_of(s, series)) && rarely(t, 2);
    put_bits(s, series, sample, channel,
             infinity_bits(s->type) | nan | (uint64_t)rarely(t, 2) << (s->type.bits - 1));
    s->values[place] = NAN;
    return place;
}

static void check_flaws(trial *t) {
    specimen s = make_specimen(t, rarely(t, 4) ? 0 : 1, true);
    int64_t row = s.count, first = INT64_MAX;
    for (int64_t flaws = between(t, 1, 4); flaws > 0; flaws--) {
        const int64_t series = between(t, 0, s.count - 1);
        const int64_t place = length_of(&s, series) ? spoil(t, &s, series) : INT64_MAX;
        if (place < first) first = place, row = series;
    }
    int64_t empty = 0;
    while (empty < row && length_of(&s, empty) > 0) empty++;
    char words[100];
    int used = snprintf(words, sizeof words, "x: empty series at row %" PRId64, empty);
    if (empty == row)
        used = snprintf(words, sizeof words, ") at row %" PRId64 ", position %" PRId64, row,
                        first / s.channels - s.offsets[row]);
    if (empty == row && s.channels > 1)
        snprintf(words + used, sizeof words - (size_t)used, ", channel %" PRId64, first % s.channels);
    wm_set set;
    CHECK_FAILS(t->ctx, measure(t, &s, WM_WHOLE_SERIES, &set), WM_EINVAL, words);
    wm_set_free(&set);
}

static wm_status copy_and_check(void *user, wm_worker *worker) {
    const loading *l = user;
    const specimen *s = l->s;
    const wm_warp_rules rules = {.channels = l->set->channels, .wide = l->form.wide};
    const int64_t first = l->pick.first, end = first + l->pick.count;
    const int64_t samples = s->offsets[end] - s->offsets[first] + l->pick.count;
    void *to = place(&l->t->store, l->t->device, NULL, samples * wm_sample_bytes(&rules));
    TRIAL_OK(l->t, wm_set_copy_apart(worker, l->set, first, l->pick.count, rules.wide, to));
    if (worker->card) TRIAL_OK(l->t, wm_worker_finish(worker));
    const double *copy = fetch_cells(l->t, rules, to, samples * s->channels);
    for (int64_t i = first; i < end; i++)
        for (int64_t at = s->offsets[i]; at <= s->offsets[i + 1]; at++) {
            const double *sample = s->values + at * s->channels;
            bool gap = at == s->offsets[i + 1];
            for (int64_t c = 0; c < s->channels && !gap; c++) gap = isnan(sample[c]);
            for (int64_t c = 0; c < s->channels; c++)
                check_same(l->t, "sample", at, *copy++, gap ? INFINITY : sample[c]);
        }
    return WM_OK;
}

static void check_subjects(trial *t) {
    specimen s = make_specimen(t, 0, false);
    bool has_gaps = false;
    for (int64_t gaps = has_nan(s.type) ? between(t, 0, 5) : 0; gaps > 0; gaps--) {
        const int64_t series = between(t, 0, s.count - 1);
        if (length_of(&s, series)) has_gaps = spoil(t, &s, series) >= 0;
    }
    wm_set set;
    TRIAL_OK(t, measure(t, &s, WM_SUBJECTS, &set));
    TRIAL_CHECK(t, set.has_gaps == has_gaps);
    check_measures(t, &s, &set);
    loading l = {t, &s, &set, random_pick(t, s.count), {0}};
    l.form.wide = set.wide || rarely(t, 3);
    on_worker(t, copy_and_check, &l);
    wm_set_free(&set);
}

void sets_case(const dtw_rig *r, uint64_t number) {
    static void (*const checks[])(trial *) = {check_loading, check_flaws, check_loading, check_subjects};
    run_rounds(r, number, checks[number % COUNT_OF(checks)]);
}
