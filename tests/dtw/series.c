#include "dtw/series.h"

#include "runtime/arithmetic.h"

texture random_texture(trial *t) {
    static const texture usual[] = {TIES, NOISE, WALK};
    return rarely(t, 3) ? (texture)between(t, 0, TEXTURES - 1) : PICK(&t->random, usual);
}

int32_t edgy_length(trial *t, int64_t most) {
    if (most <= 1) return 1;
    if (rarely(t, 8)) return (int32_t)any_magnitude(t, most);
    if (rarely(t, 4)) return (int32_t)between(t, 1, most);
    int64_t unit = (int64_t)4 << between(t, 0, 8);
    while (unit > most) unit /= 2;
    const int64_t multiple = rarely(t, 2) ? between(t, 1, most / unit) : any_magnitude(t, most / unit);
    return (int32_t)wm_clamp(unit * multiple + between(t, -1, 1), 1, most);
}

wm_warp_rules random_rules(trial *t) {
    static const int32_t several[] = {2, 2, 3, 3, 4, 5, 8, 9, 17};
    wm_warp_rules rules = {.radius = WM_NO_RADIUS};
    rules.channels = rarely(t, 4) ? PICK(&t->random, several) : 1;
    rules.wide = rarely(t, 3);
    rules.absolute = rarely(t, 4);
    tell(t, ", %s, %s, %d channels", rules.wide ? "double" : "float", rules.absolute ? "absolute" : "squared",
         rules.channels);
    return rules;
}

wm_warp_rules random_row_rules(trial *t) {
    if (!rarely(t, 4)) return random_rules(t);
    tell(t, ", weighted");
    return (wm_warp_rules){.radius = WM_NO_RADIUS, .channels = 1, .weighted = true};
}

static int64_t choose_radius(trial *t, int64_t length) {
    switch (between(t, 0, 9)) {
    case 0: return between(t, 0, 3);
    case 1: return wm_max(length + between(t, -3, 1), 0);
    case 2: return any_magnitude(t, length);
    case 3: return edgy_length(t, 2 * length) / 2;
    case 4:
    case 5: return edgy_length(t, wm_min(length, 520)) / 2;
    default: return WM_NO_RADIUS;
    }
}

int64_t random_radius(trial *t, int64_t length) {
    const int64_t radius = choose_radius(t, length);
    if (radius != WM_NO_RADIUS) tell(t, ", radius %" PRId64, radius);
    return radius;
}

int64_t cell_allowance(const trial *t, wm_warp_rules rules) {
    return by_size(t, 60000, 3000000, 40000000) / (1 + rules.channels / 2);
}

/* ---- Values ---- */

static double noise(trial *t) { return (double)between(t, -(1LL << 40), 1LL << 40) * 0x1p-40; }

static double next_value(trial *t, texture kind, bool wide, double *level) {
    switch (kind) {
    case TIES: return (double)between(t, 0, 2);
    case WALK: return *level += noise(t);
    case LIFTED: return (*level += noise(t)) + (wide ? 1e12 : 1e5);
    case FAINT: return noise(t) * (wide ? 1e-158 : 1e-21);
    case PLATEAUS:
        if (rarely(t, 60)) *level = noise(t);
        return *level > -0.5 ? *level : noise(t);
    default: return noise(t);
    }
}

double *random_values(trial *t, wm_warp_rules rules, texture kind, int64_t length) {
    double *values = scrap(t, length * rules.channels, sizeof *values);
    const int64_t period = (kind == PERIODIC ? any_magnitude(t, 50) : length) * rules.channels;
    for (int32_t c = 0; c < rules.channels; c++) {
        double level = 0;
        for (int64_t k = c; k < length * rules.channels; k += rules.channels) {
            const double x = k >= period ? values[k - period] : next_value(t, kind, rules.wide, &level);
            values[k] = rules.wide ? x : (float)x;
        }
    }
    return values;
}

void imitate(trial *t, wm_warp_rules rules, reference_series model, double *copy, int64_t length) {
    const bool exact = rarely(t, 3);
    int64_t from = between(t, 0, wm_max(model.length - length, 0));
    for (int64_t i = 0; i < length; i++) {
        const int64_t source = !exact && rarely(t, 20) ? between(t, 0, model.length - 1) : from;
        for (int32_t c = 0; c < rules.channels; c++) {
            const double x = model.values[source * rules.channels + c];
            if (isfinite(x)) copy[i * rules.channels + c] = x;
        }
        from = wm_min(from + (exact ? 1 : between(t, 0, 2)), model.length - 1);
    }
}

void punch_gaps(trial *t, wm_warp_rules rules, double *values, int64_t length, double gap) {
    for (int64_t runs = length ? any_magnitude(t, 8) : 0; runs > 0; runs--) {
        const int64_t begin = rarely(t, 8) ? length - 1 : edgy_length(t, length) - 1;
        const int64_t end = wm_min(begin + (rarely(t, 3) ? any_magnitude(t, 100) : 1), length);
        for (int64_t k = begin * rules.channels; k < end * rules.channels; k++) values[k] = gap;
    }
}

reference_series as_rows(trial *t, wm_warp_rules rules, reference_series x) {
    if (!rules.weighted) return x;
    const bool whole = rarely(t, 3); /* such weights leave ties */
    double *pairs = scrap(t, 2 * x.length, sizeof *pairs);
    for (int64_t i = 0; i < x.length; i++) {
        const double weight = whole ? (double)between(t, 1, 2) : (float)(1.25 + noise(t));
        pairs[2 * i] = x.values[i];
        pairs[2 * i + 1] = isinf(x.values[i]) ? INFINITY : weight;
    }
    return (reference_series){pairs, x.length};
}

/* ---- In a device's memory ---- */

void *place_cells(trial *t, wm_warp_rules rules, const double *values, int64_t count) {
    if (rules.wide) return place(&t->store, t->device, values, 8 * count);
    float *narrow = scrap(t, count, sizeof *narrow);
    for (int64_t k = 0; k < count; k++) narrow[k] = (float)values[k];
    return place(&t->store, t->device, narrow, 4 * count);
}

double *fetch_cells(trial *t, wm_warp_rules rules, const void *cells, int64_t count) {
    if (rules.wide) return fetch(&t->store, t->device, cells, 8 * count);
    const float *narrow = fetch(&t->store, t->device, cells, 4 * count);
    double *values = scrap(t, count, sizeof *values);
    for (int64_t k = 0; k < count; k++) values[k] = narrow[k];
    return values;
}

static draft space_evenly(trial *t, int32_t count, int32_t length, int64_t stride) {
    const draft d = {.samples = (count - 1) * stride + length,
                     .spans = scrap(t, count, sizeof *d.spans),
                     .rack = {.stride = stride, .count = count, .shortest = length, .longest = length}};
    for (int32_t i = 0; i < count; i++) d.spans[i] = (wm_span){i * stride, length, i};
    return d;
}

static int shorter_first(const void *left, const void *right) {
    const wm_span *x = left, *y = right;
    return x->length != y->length ? x->length - y->length : x->number - y->number;
}

static int longer_first(const void *left, const void *right) { return -shorter_first(left, right); }

static draft space_raggedly(trial *t, outline o) {
    draft d = {.spans = scrap(t, o.count, sizeof *d.spans),
               .rack = {.count = o.count, .shortest = o.longest, .longest = o.longest},
               .has_spans = true};
    const int64_t padding = between(t, 0, 1) * 3, longest_one = between(t, 0, o.count - 1);
    for (int32_t i = 0; i < o.count; i++) {
        const int32_t length = i == longest_one ? o.longest : (int32_t)between(t, o.shortest, o.longest);
        d.spans[i] = (wm_span){d.samples + (i ? between(t, 0, padding) : 0), length, i};
        d.samples = d.spans[i].start + length;
        d.rack.shortest = (int32_t)wm_min(d.rack.shortest, length);
    }
    if (!rarely(t, 4))
        qsort(d.spans, (size_t)o.count, sizeof *d.spans, rarely(t, 2) ? shorter_first : longer_first);
    for (int32_t i = 0; i < o.count && o.numbered_in_order; i++) d.spans[i].number = i;
    return d;
}

draft draft_rack(trial *t, wm_warp_rules rules, outline o) {
    const int64_t n = o.longest, strides[] = {n, n, n, n + 1, wm_round_up(n, 16), 1, n / 2, 0};
    draft d = o.shortest < n || rarely(t, 6) ? space_raggedly(t, o)
                                             : space_evenly(t, o.count, o.longest, PICK(&t->random, strides));
    const double *source = random_values(t, rules, o.kind, d.samples);
    d.values = scrap(t, d.samples * rules.channels, sizeof *d.values);
    for (int64_t k = 0; k < d.samples * rules.channels; k++) d.values[k] = NAN;
    for (int32_t i = 0; i < o.count; i++) {
        const int64_t first = d.spans[i].start * rules.channels;
        memcpy(d.values + first, source + first, (size_t)d.spans[i].length * (size_t)rules.channels * 8);
    }
    return d;
}

draft draft_windows(trial *t, double *values, int32_t count, int32_t length) {
    draft d = space_evenly(t, count, length, 1);
    d.values = values;
    return d;
}

wm_rack place_rack(trial *t, wm_warp_rules rules, const draft *d) {
    wm_rack rack = d->rack;
    tell(t, ", a rack of %d x %d..%d", rack.count, rack.shortest, rack.longest);
    if (!d->has_spans) tell(t, " with stride %" PRId64, rack.stride);
    rack.samples = place_cells(t, rules, d->values, d->samples * rules.channels);
    if (d->has_spans)
        rack.spans = place(&t->store, t->device, d->spans, rack.count * (int64_t)sizeof *d->spans);
    return rack;
}
