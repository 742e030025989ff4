#include "dtw/problem.h"

#include "runtime/arithmetic.h"

static const char *const CALL_NAMES[] = {"pairs", "matrix", "nearest", "paths", "scan", "locate", "measure"};

wish usual_wish(const trial *t, call c) {
    const int64_t cells = by_size(t, 40000, 1500000, c >= PATHS ? 8000000 : 30000000);
    return (wish){c,     cells, by_size(t, 60, 1000, 20000), by_size(t, 3000, 40000, 150000), false,
                  false, false};
}

static outline outline_of(trial *t, const problem *p, int64_t count, int32_t longest) {
    const int64_t shortest[] = {longest, longest, 1, longest / 2 + 1};
    return (outline){(int32_t)count, (int32_t)PICK(&t->random, shortest), longest, p->kind, false};
}

static int64_t count_within(trial *t, int64_t most) {
    return rarely(t, 2) ? wm_max(most, 1) : any_magnitude(t, most);
}

static wm_type type_for(trial *t, wish w) {
    return w.huge_values && !rarely(t, 4) ? FLOAT32 : random_type(t);
}

/* Some of the series of `copies` come to resemble those of `models`. */
static void plant(trial *t, const given *copies, const given *models) {
    const wm_warp_rules rules = {.channels = copies->channels};
    for (int64_t i = 0; i < copies->truth.count && models->truth.count > 0; i++) {
        const reference_series model = models->truth.series[between(t, 0, models->truth.count - 1)];
        if (model.length > 0 && rarely(t, 2))
            imitate(t, rules, model, values_of(copies, i), copies->truth.series[i].length);
    }
}

/* Some series, or single values, grow to where floats are no longer safe, or overflow, or end. */
static void inflate(trial *t, const given *g) {
    static const int exponents[] = {38, 40, 62, 65, 127, 130, 500};
    for (int64_t i = 0; i < g->truth.count; i++) {
        const int64_t items = g->truth.series[i].length * g->channels, spike = between(t, -items, items);
        const int exponent = rarely(t, 3) ? PICK(&t->random, exponents) : 0;
        double *values = values_of(g, i);
        for (int64_t k = 0; k < items; k++)
            if (spike < 0 || k == spike) values[k] = ldexp(values[k], exponent);
    }
}

static void choose_terms(trial *t, problem *p, int64_t length, int64_t candidates) {
    wm_dtw_options options = WM_DTW_OPTIONS;
    options.cost = rarely(t, 4) ? WM_ABSOLUTE : WM_SQUARED;
    options.scaling = (int32_t)between(t, WM_SCALING_AUTO, p->call >= SCAN ? WM_RESCALED : WM_Z_NORMALIZED);
    options.overlap = p->call == SCAN && rarely(t, 4);
    if (p->call < LOCATE) options.radius = random_radius(t, length);
    const int64_t ks[] = {1, 1, 2, 3, any_magnitude(t, 100), candidates <= 5000 ? WM_ALL_MATCHES : 10};
    p->terms.options = options;
    p->terms.k = PICK(&t->random, ks);
    tell(t, ", cost %d, scaling %d, overlap %d, k %" PRId64, options.cost, options.scaling, options.overlap,
         p->terms.k);
}

static wm_device choose_home(trial *t, wish w) { return rarely(t, 2) || w.on_host ? HOST : t->device; }

/* ---- Two sets ---- */

static void choose_counts(trial *t, const problem *p, wish w, int64_t pairs, int64_t counts[2]) {
    const int64_t root = (int64_t)sqrt((double)pairs), side = between(t, 0, 1);
    if (p->without_b) {
        counts[0] = counts[1] = count_within(t, wm_min(root, w.most_series / 3));
    } else if (p->call == PAIRS || p->call == PATHS) {
        counts[0] = counts[1] = count_within(t, wm_min(pairs, w.most_series));
        if (rarely(t, 3)) counts[side] = 1;
    } else {
        counts[side] = any_magnitude(t, wm_min(root, w.most_series / 6));
        counts[!side] = count_within(t, wm_min(pairs, 10 * w.most_series) / counts[side]);
    }
    if (rarely(t, 60) && (p->call == MATRIX || p->call == NEAREST || counts[!side] == 1)) counts[side] = 0;
}

static void draft_sets(trial *t, problem *p, wish w) {
    const int64_t side = (int64_t)sqrt((double)w.cells), usual = wm_min(side / 3, 700);
    const int32_t n = w.long_series ? (int32_t)between(t, side / 2, side) : edgy_length(t, usual);
    const int32_t m = rarely(t, 2) ? n : edgy_length(t, w.long_series ? w.cells / n : 2 * usual);
    p->without_b = (p->call == MATRIX || p->call == NEAREST) && rarely(t, 3);
    int64_t counts[2];
    choose_counts(t, p, w, wm_max(w.cells / ((int64_t)n * (p->without_b ? n : m)), 1), counts);

    const wm_type type = type_for(t, w);
    p->a = random_set(t, type, p->terms.channels, outline_of(t, p, counts[0], n));
    p->b = p->without_b ? p->a
                        : random_set(t, rarely(t, 4) ? type_for(t, w) : type, p->terms.channels,
                                     outline_of(t, p, counts[1], m));
    if (p->call == NEAREST || rarely(t, 3)) plant(t, &p->a, &p->b);
    if (w.huge_values) inflate(t, &p->a);
    if (w.huge_values && !p->without_b) inflate(t, &p->b);
    const wm_device home = choose_home(t, w);
    present(t, &p->a, home);
    if (!p->without_b) present(t, &p->b, home);
    choose_terms(t, p, wm_min(n, m), counts[1]);
}

/* ---- Signals ---- */

static void punch_subjects(trial *t, const given *g) {
    static const double gaps[] = {NAN, NAN, INFINITY, -INFINITY};
    const bool whole_samples = rarely(t, 2);
    const wm_warp_rules rules = {.channels = whole_samples ? g->channels : 1};
    for (int64_t i = 0; i < g->truth.count; i++) {
        const int64_t length = g->truth.series[i].length * (whole_samples ? 1 : g->channels);
        if (i == 0 || rarely(t, 3)) punch_gaps(t, rules, values_of(g, i), length, PICK(&t->random, gaps));
    }
    tell(t, " with gaps");
}

static void draft_subjects(trial *t, problem *p, wish w) {
    const int64_t most =
        wm_min(w.cells / (w.long_series ? 2000 : 4 * any_magnitude(t, 200)) + 1, w.most_samples);
    const int64_t samples = rarely(t, 8) ? edgy_length(t, most) : between(t, most / 2 + 1, most);
    const int64_t count = rarely(t, 2) ? 1 : any_magnitude(t, wm_min(samples / 8, w.most_series));
    outline o = outline_of(t, p, rarely(t, 60) ? 0 : count, (int32_t)(samples / count));
    if (count > 1 && rarely(t, 4)) o.shortest = 0;
    p->b = random_set(t, type_for(t, w), p->terms.channels, o);
    if (count > 1 && rarely(t, 4)) plant(t, &p->b, &p->b);
    if (w.huge_values && rarely(t, 2)) inflate(t, &p->b);
    if (has_nans(p->b.type) && rarely(t, 3)) punch_subjects(t, &p->b);
    present(t, &p->b, choose_home(t, w));
}

static void draft_queries(trial *t, problem *p, wish w) {
    int64_t samples = 1;
    for (int64_t i = 0; i < p->b.truth.count; i++) samples += p->b.truth.series[i].length;
    const int64_t each = w.cells / samples; /* the cells for a sample */
    const int64_t most =
        wm_min(p->call == SCAN ? (int64_t)sqrt((double)each) : each, wm_min(samples + 2, 2100));
    const int32_t n = rarely(t, 2) ? (int32_t)between(t, most / 2 + 1, most + 1) : edgy_length(t, most);
    const int64_t count =
        count_within(t, wm_min(each / (p->call == SCAN ? n * (n + 8) : n + 4), w.most_series / 10));
    const wm_type type = rarely(t, 3) ? type_for(t, w) : p->b.type;
    p->a = random_set(t, type, p->terms.channels, outline_of(t, p, rarely(t, 60) ? 0 : count, n));
    plant(t, &p->a, &p->b);
    if (w.huge_values) inflate(t, &p->a);
    present(t, &p->a, rarely(t, 2) ? HOST : p->b.series.values->device);
    choose_terms(t, p, n, samples);
}

static int64_t share_of_cells(const problem *p, wish w) { return w.cells / (1 + p->terms.channels / 2); }

void ask_again(trial *t, problem *p, wish w) {
    p->call = w.call;
    w.cells = share_of_cells(p, w);
    tell(t, "; then %s", CALL_NAMES[p->call]);
    draft_queries(t, p, w);
}

problem random_problem(trial *t, wish w) {
    problem p = {.call = w.call};
    p.kind = (texture)(rarely(t, 2) ? between(t, 0, TEXTURES - 1) : random_texture(t));
    p.terms.channels = rarely(t, 4) ? (int32_t)any_magnitude(t, 8) + 1 : 1;
    w.cells = share_of_cells(&p, w);
    tell(t, ", %s, texture %d, %d channels", CALL_NAMES[p.call], p.kind, p.terms.channels);
    if (p.call < SCAN) {
        draft_sets(t, &p, w);
    } else {
        draft_subjects(t, &p, w);
        draft_queries(t, &p, w);
    }
    return p;
}
