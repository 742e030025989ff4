/* A back end's compare and sift, called directly and held to backend.h. */
#include "dtw/series.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"

/* Two racks, and the sum of each pair that meets. */
typedef struct contest {
    wm_warp_rules rules;
    draft a, b;
    wm_meeting meeting;
    bool normalize; /* the series of b */
    int64_t columns;
    double *sums; /* by place in the racks; NaN for a pair that does not meet */
} contest;

static int64_t pair_count(const contest *c) { return c->a.rack.count * c->columns; }
static int64_t place_in_b(const contest *c, int64_t pair) {
    return c->meeting == WM_ZIPPED ? pair : pair % c->columns;
}

static void judge_pair(void *user, int64_t pair) {
    const contest *c = user;
    const int64_t i = pair / c->columns, j = place_in_b(c, pair);
    const reference_series a = series_at(&c->a, c->rules, i), b = series_at(&c->b, c->rules, j);
    c->sums[pair] =
        c->meeting == WM_TRIANGLE && i > j ? NAN : reference_window_sum(c->rules, a, b, c->normalize);
}

static void judge(trial *t, contest *c) {
    c->columns = c->meeting == WM_ZIPPED ? 1 : c->b.rack.count;
    c->sums = scrap(t, pair_count(c), sizeof *c->sums);
    for_each(t, pair_count(c), judge_pair, c);
}

/* ---- Shapes ---- */

typedef struct shape {
    int32_t a, b; /* the longest lengths */
    int64_t pairs;
} shape;

static int32_t length_beside(trial *t, int32_t length, int64_t most) {
    if (rarely(t, 3)) return edgy_length(t, most);
    return rarely(t, 3) ? (int32_t)wm_max(length + between(t, -9, 9), 1) : length;
}

static shape usual_shape(trial *t, wm_warp_rules rules) {
    const int64_t cells = cell_allowance(t, rules), side = wm_min((int64_t)sqrt((double)cells), 1100);
    shape s = {.a = edgy_length(t, rarely(t, 3) ? 40 : side)};
    s.b = length_beside(t, s.a, wm_min(cells / s.a, 2100));
    if (rarely(t, 2)) s = (shape){s.b, s.a, 0};
    const int64_t most = wm_clamp(cells / ((int64_t)s.a * s.b), 1, by_size(t, 150, 3000, 60000));
    s.pairs = rarely(t, 2) ? most : any_magnitude(t, most);
    return s;
}

/* A few pairs that take many warps or threads each. */
static shape long_shape(trial *t, wm_warp_rules rules) {
    const int64_t most = by_size(t, 1100, 2500, 4500) / (rules.channels > 3 ? 2 : 1);
    shape s = {.a = rarely(t, 3) ? edgy_length(t, most) : (int32_t)between(t, most * 15 / 16, most)};
    s.b = length_beside(t, s.a, most);
    s.pairs = any_magnitude(t, by_size(t, 2, 4, 12));
    return s;
}

static outline outline_of(trial *t, int64_t count, int32_t longest, texture kind) {
    const int64_t shortest[] = {longest, longest, longest, 1, longest / 2 + 1, wm_max(longest - 5, 1)};
    return (outline){(int32_t)count, (int32_t)PICK(&t->random, shortest), longest, kind, false};
}

static void draft_zipped(trial *t, contest *c, shape s, texture kind) {
    outline a = outline_of(t, s.pairs, s.a, kind), b = outline_of(t, s.pairs, s.b, kind);
    a.numbered_in_order = b.numbered_in_order = true;
    c->a = draft_rack(t, c->rules, a);
    c->b = draft_rack(t, c->rules, b);
    for (int32_t i = 0; i < a.count && c->a.has_spans && c->b.has_spans; i++)
        c->a.spans[i].number = c->b.spans[i].number = a.count - 1 - i;
}

static void draft_crossed(trial *t, contest *c, shape s, texture kind) {
    const int64_t few = any_magnitude(t, (int64_t)sqrt((double)s.pairs));
    const int64_t rows = rarely(t, 3) ? s.pairs / few : few;
    c->a = draft_rack(t, c->rules, outline_of(t, rows, s.a, kind));
    c->b = draft_rack(t, c->rules, outline_of(t, s.pairs / rows, s.b, kind));
}

static void draft_triangle(trial *t, contest *c, shape s, texture kind) {
    const int64_t count = (int64_t)sqrt(2 * (double)s.pairs);
    c->a = c->b = draft_rack(t, c->rules, outline_of(t, count, (int32_t)wm_min(s.a, s.b), kind));
}

/* ---- compare ---- */

static const double UNTOUCHED = 12345.5;

typedef struct comparing {
    const wm_warp_rules *rules;
    wm_comparison job;
    bool overflowed;
} comparing;

static wm_status run_compare(void *user, wm_worker *worker) {
    comparing *it = user;
    return wm_dtw_backend_of(worker)->compare(worker, it->rules, &it->job, &it->overflowed);
}

/* Floats that overflow in a sum, or that scaling has left infinite. */
static void spoil(trial *t, const contest *c, const draft *d) {
    static const double huge[] = {INFINITY, -INFINITY, 0x1p127, -0x1p127, 0x1p64, 0x1p63};
    for (int64_t n = any_magnitude(t, 4); n > 0; n--) {
        const reference_series x = series_at(d, c->rules, between(t, 0, d->rack.count - 1));
        double *value = (double *)x.values + between(t, 0, x.length * c->rules.channels - 1);
        *value = PICK(&t->random, huge);
    }
}

/* The results, with the mirror's after them unless the two are the same. */
typedef struct sheet {
    int64_t size, mirror_start;
    double *before, *after;
    bool overflows;
} sheet;

static void write_pair(trial *t, const contest *c, const wm_comparison *job, sheet *s, int64_t pair) {
    const int64_t x = c->a.spans[pair / c->columns].number, y = c->b.spans[place_in_b(c, pair)].number;
    const int64_t at = x * job->pitch + y,
                  twin = s->mirror_start < 0 ? at : s->mirror_start + y * job->pitch + x;
    const double sum = c->sums[pair];
    if (job->only_infinite && !rarely(t, 3)) return;
    if (job->only_infinite) s->before[at] = s->before[twin] = INFINITY;
    s->after[at] = s->after[twin] = job->sums || c->rules.absolute ? sum : sqrt(sum);
    s->overflows |= isinf(sum);
}

/* It sets the job's pitch. */
static sheet expect_sheet(trial *t, const contest *c, wm_comparison *job) {
    const int64_t rows = c->a.rack.count, columns = c->b.rack.count;
    const bool mirrored =
        c->meeting == WM_TRIANGLE ? !rarely(t, 4) : c->meeting == WM_CROSSED && rarely(t, 4);
    if (c->meeting != WM_ZIPPED) job->pitch = wm_max(columns, mirrored ? rows : 0) + between(t, 0, 1) * 3;
    sheet s = {.size = (rows - 1) * job->pitch + columns, .mirror_start = -1};
    if (mirrored && rows * columns * 100 > wm_max(rows, columns) * job->pitch) {
        s.mirror_start = c->meeting == WM_TRIANGLE ? 0 : s.size;
        s.size = s.mirror_start + (columns - 1) * job->pitch + rows;
    }
    s.before = scrap(t, s.size, sizeof *s.before);
    s.after = scrap(t, s.size, sizeof *s.after);
    for (int64_t k = 0; k < s.size; k++) s.before[k] = s.after[k] = UNTOUCHED;
    for (int64_t pair = 0; pair < pair_count(c); pair++)
        if (!isnan(c->sums[pair])) write_pair(t, c, job, &s, pair);
    return s;
}

static void hold_comparison(trial *t, contest c) {
    judge(t, &c);
    comparing it = {&c.rules, {.a = place_rack(t, c.rules, &c.a), .meeting = c.meeting}, false};
    it.job.b = c.meeting == WM_TRIANGLE ? it.job.a : place_rack(t, c.rules, &c.b);
    it.job.sums = rarely(t, 2);
    it.job.only_infinite = rarely(t, 6);
    const sheet s = expect_sheet(t, &c, &it.job);
    it.job.out = place(&t->store, t->device, s.before, 8 * s.size);
    it.job.mirror = s.mirror_start < 0 ? NULL : it.job.out + s.mirror_start;
    tell(t, ", meeting %d, pitch %" PRId64 ", mirror at %" PRId64 "%s", c.meeting, it.job.pitch,
         s.mirror_start, it.job.only_infinite ? ", only infinite" : "");

    on_worker(t, run_compare, &it);
    const double *out = fetch(&t->store, t->device, it.job.out, 8 * s.size);
    for (int64_t k = 0; k < s.size; k++) check_same(t, "result", k, out[k], s.after[k]);
    TRIAL_CHECK(t, it.overflowed == s.overflows);
}

static void check_comparison(trial *t, shape (*choose_shape)(trial *, wm_warp_rules)) {
    static void (*const drafters[])(trial *, contest *, shape, texture) = {draft_zipped, draft_crossed,
                                                                           draft_triangle};
    contest c = {.rules = random_rules(t)};
    const shape size = choose_shape(t, c.rules);
    c.rules.radius = random_radius(t, wm_min(size.a, size.b));
    c.meeting = (wm_meeting)between(t, WM_ZIPPED, WM_TRIANGLE);
    drafters[c.meeting](t, &c, size, random_texture(t));
    if (!c.rules.wide && rarely(t, 6)) spoil(t, &c, &c.a), spoil(t, &c, &c.b);
    hold_comparison(t, c);
}

/* One warp gets series too short for a whole step beside others that take several. */
static void check_short_comparison(trial *t) {
    const outline even = {(int32_t)by_size(t, 100, 1000, 20000), 23, 24, NOISE, true};
    contest c = {.rules = random_rules(t), .meeting = WM_ZIPPED};
    c.a = draft_rack(t, c.rules, even);
    c.b = draft_rack(t, c.rules, even);
    for (int32_t i = 0; i < even.count; i += 2) c.b.spans[i].length = 1 + i % 3;
    c.b.rack.shortest = 1;
    hold_comparison(t, c);
}

static void check_usual_comparison(trial *t) { check_comparison(t, usual_shape); }
static void check_long_comparison(trial *t) { check_comparison(t, long_shape); }

void compare_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_usual_comparison); }
void short_compare_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_short_comparison); }
void long_compare_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_long_comparison); }

/* ---- sift ---- */

typedef struct sifting {
    const wm_warp_rules *rules;
    wm_sieve sieve;
    wm_finds finds;
} sifting;

static wm_status run_sift(void *user, wm_worker *worker) {
    sifting *it = user;
    return wm_dtw_backend_of(worker)->sift(worker, it->rules, &it->sieve, &it->finds);
}

/* Queries, and all the windows of a signal. */
static void draft_scan(trial *t, contest *c, shape s, texture kind) {
    const int32_t queries = (int32_t)any_magnitude(t, wm_min(s.pairs, 5)), length = (int32_t)wm_min(s.a, s.b);
    const int32_t windows = (int32_t)(s.pairs / queries);
    c->a = draft_rack(t, c->rules, (outline){queries, length, length, kind, false});
    c->b = draft_windows(t, random_values(t, c->rules, kind, windows + length - 1), windows, length);
    c->normalize = !rarely(t, 4);
    if (c->normalize) tell(t, ", normalized");
}

/* Bounds are tight only for queries that resemble some candidate. */
static void plant_queries(trial *t, const contest *c) {
    for (int32_t i = 0; i < c->a.rack.count; i++) {
        const reference_series query = series_at(&c->a, c->rules, i);
        const reference_series model = series_at(&c->b, c->rules, between(t, 0, c->b.rack.count - 1));
        if (!rarely(t, 3)) imitate(t, c->rules, model, (double *)query.values, query.length);
        if (c->normalize)
            memcpy((double *)query.values, keep(t, reference_normalize(c->rules, query)),
                   (size_t)query.length * (size_t)c->rules.channels * sizeof(double));
    }
}

static int rising(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

/* Mostly one of the lowest sums, or the double just below. */
static double choose_cutoff(trial *t, const double *sums, int64_t count) {
    if (rarely(t, 8)) return INFINITY;
    double *sorted = memcpy(scrap(t, count, sizeof *sorted), sums, (size_t)count * sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, rising);
    const double sum = sorted[any_magnitude(t, count) - 1];
    return rarely(t, 4) ? nextafter(sum, 0) : sum;
}

/* The first find was there before the call. */
static void check_finds(trial *t, const contest *c, const sifting *it) {
    double *found = scrap(t, pair_count(c), sizeof *found);
    for (int64_t k = 0; k < pair_count(c); k++) found[k] = NAN;
    TRIAL_CHECK(t, it->finds.count >= 1 && it->finds.items[0].sum == UNTOUCHED);
    for (const wm_find *f = it->finds.items + 1; f < it->finds.items + it->finds.count; f++) {
        TRIAL_CHECK(t, f->query >= 0 && f->query < c->a.rack.count && !isnan(f->sum));
        TRIAL_CHECK(t, f->candidate >= 0 && f->candidate < c->columns);
        TRIAL_CHECK(t, isnan(found[f->query * c->columns + f->candidate]));
        found[f->query * c->columns + f->candidate] = f->sum;
    }
    for (int64_t pair = 0; pair < pair_count(c); pair++) {
        const int64_t x = c->a.spans[pair / c->columns].number, y = c->b.spans[pair % c->columns].number;
        const double sum = c->sums[pair];
        const bool wanted = isfinite(sum) && sum <= it->sieve.cutoffs[x];
        check_same(t, "the find for pair", x * c->columns + y, found[x * c->columns + y], wanted ? sum : NAN);
    }
}

static void check_sieve(trial *t, shape (*choose_shape)(trial *, wm_warp_rules)) {
    contest c = {.rules = random_rules(t), .meeting = WM_CROSSED};
    const shape size = choose_shape(t, c.rules);
    c.rules.radius = random_radius(t, wm_min(size.a, size.b));
    const bool scans = rarely(t, 2);
    (scans ? draft_scan : draft_crossed)(t, &c, size, random_texture(t));
    plant_queries(t, &c);
    if (rarely(t, scans ? 3 : 8)) punch_gaps(t, c.rules, c.b.values, c.b.samples, INFINITY);
    judge(t, &c);

    double *cutoffs = scrap(t, c.a.rack.count, sizeof *cutoffs);
    for (int32_t i = 0; i < c.a.rack.count; i++)
        cutoffs[c.a.spans[i].number] = choose_cutoff(t, c.sums + i * c.columns, c.columns);
    sifting it = {.rules = &c.rules, .sieve = {.cutoffs = cutoffs, .normalize = c.normalize}};
    it.sieve.queries = place_rack(t, c.rules, &c.a);
    it.sieve.candidates = place_rack(t, c.rules, &c.b);
    TRIAL_OK(t, wm_reserve(t->ctx, 1, sizeof(wm_find), &it.finds.items, &it.finds.capacity));
    it.finds.items[it.finds.count++] = (wm_find){UNTOUCHED, 0, 0};

    on_worker(t, run_sift, &it);
    check_finds(t, &c, &it);
    wm_free(it.finds.items);
}

static void check_usual_sieve(trial *t) { check_sieve(t, usual_shape); }
static void check_long_sieve(trial *t) { check_sieve(t, long_shape); }

void sift_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_usual_sieve); }
void long_sift_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_long_sieve); }
