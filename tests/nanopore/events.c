/* Segmentation: against its definition, on reads that are still growing, and for what it should find. */
#include "reference/events.h"
#include "dtw/nanopore/events/events.h"
#include "nanopore/suites.h"
#include "nanopore/world.h"
#include "runtime/arithmetic.h"
#include "support/faults.h"

typedef struct scene {
    trial *t;
    world w;
    wm_reference *reference;
    wm_event_options options;
} scene;

static scene open_scene(trial *t, bool rna) {
    scene s = {t, open_world(t, (world_wish){.k = 4, .bases = 1000, .rna = rna}), NULL, WM_EVENT_OPTIONS};
    s.reference = reference_of(t, &s.w, NULL);
    return s;
}

static void close_scene(scene *s) {
    wm_reference_free(s->reference);
    close_world(&s->w);
}

static wm_events *find(const scene *s, wm_reads reads) {
    wm_events *events = NULL;
    TRIAL_OK(s->t, wm_events_find(s->t->ctx, s->reference, &reads, &s->options, &events));
    TRIAL_CHECK(s->t, events->count == reads.count && events->offsets[0] == 0);
    return events;
}

/* ---- Problems ---- */

/* None is left to its default, but for a window that must be. */
static wm_event_options random_options(trial *t, bool rna, wm_normalization normalization) {
    wm_event_options o = WM_EVENT_OPTIONS;
    o.normalization = (int32_t)normalization;
    o.window = normalization == WM_ALL_EVENTS ? 0 : 1 + any_magnitude(t, 400);
    if (rarely(t, 3)) o.skip = any_magnitude(t, 3000) - 1;
    o.max_events = rarely(t, 3) ? WM_WHOLE_READ : any_magnitude(t, 1000);
    o.sample_rate = 4000;
    o.bases_per_second = rarely(t, 3) ? (double)between(t, 100, 1333) : rna ? 93 : 450;
    tell(t,
         ", %s, normalization %d, window %" PRId64 ", skip %" PRId64 ", max_events %" PRId64 ", %g bases/s",
         rna ? "RNA" : "DNA", o.normalization, o.window, o.skip, o.max_events, o.bases_per_second);
    return o;
}

/* Steps of up to `dwell` samples. Between two extremes they tie often, and strain the arithmetic. */
static void fill_with_steps(trial *t, int16_t *samples, int64_t length, int64_t dwell) {
    const bool saturated = rarely(t, 3), even = rarely(t, 4);
    const int64_t height = saturated ? 0 : any_magnitude(t, 20000),
                  noise = any_magnitude(t, height / 8 + 1) - 1;
    for (int64_t i = 0, level = 0; i < length;) {
        level = saturated ? (level == INT16_MAX ? INT16_MIN : INT16_MAX) : between(t, -height, height);
        const int64_t end = wm_min(i + (even ? dwell : between(t, 1, dwell)), length);
        for (; i < end; i++) samples[i] = (int16_t)(level + between(t, -noise, noise));
    }
}

/* Reads that are empty, tiny, constant, noise or steps. Their offsets do not start at 0. */
static wm_reads odd_reads(trial *t, int64_t count, int64_t longest) {
    int64_t *offsets = scrap(t, count + 1, sizeof *offsets);
    offsets[0] = between(t, 0, 3);
    for (int64_t i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + (rarely(t, 3) ? between(t, 0, longest) : any_magnitude(t, longest) - 1);
    int16_t *samples = scrap(t, offsets[count] + 1, sizeof *samples);
    for (int64_t i = 0; i < count; i++)
        fill_with_steps(t, samples + offsets[i], offsets[i + 1] - offsets[i],
                        rarely(t, 6) ? any_magnitude(t, longest) : between(t, 1, 60));
    return (wm_reads){samples, offsets, count};
}

static wm_reads random_reads(const scene *s, int64_t count) {
    trial *t = s->t;
    if (rarely(t, 2)) return simulate_reads(t, &s->w, (read_wish){count, between(t, 4, 700), 0, false}).reads;
    const bool long_ones = t->size > TINY && rarely(t, 3);
    return long_ones ? odd_reads(t, 4, by_size(t, 0, 100000, 4000000)) : odd_reads(t, count, 20000);
}

/* ---- The definition ---- */

static void check_read(const scene *s, wm_raw_read read, const wm_events *events, int64_t i) {
    trial *t = s->t;
    reference_event *expected = allocate(read.length / 3 + 1, sizeof *expected);
    const int64_t count = reference_events(read.samples, read.length, s->w.rna, &s->options, expected);
    const int64_t first = events->offsets[i];
    check_same(t, "the count of read", i, (double)(events->offsets[i + 1] - first), (double)count);
    for (int64_t e = first; e < first + count; e++) {
        check_same(t, "begin", e, events->begin[e], expected[e - first].begin);
        check_same(t, "end", e, events->end[e], expected[e - first].end);
        check_same(t, "level", e, events->level[e], expected[e - first].level);
    }
    free(expected);
}

static void check_reads(const scene *s, wm_reads reads) {
    wm_events *events = find(s, reads);
    for (int64_t i = 0; i < reads.count; i++) check_read(s, wm_read_at(&reads, i), events, i);
    wm_events_free(events);
}

static void check_definition(trial *t) {
    scene s = open_scene(t, rarely(t, 2));
    for (int normalization = WM_ALL_EVENTS; normalization <= WM_RUNNING_EVENTS; normalization++) {
        s.options = random_options(t, s.w.rna, (wm_normalization)normalization);
        check_reads(&s, random_reads(&s, between(t, 0, by_size(t, 5, 30, 300))));
    }
    close_scene(&s);
}

void events_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_definition); }

/* ---- Unfinished reads ---- */

enum { PREFIXES = 24 };

/* Prefixes of one read, in a batch, and what came of them. */
typedef struct growth {
    wm_event_rules rules;
    wm_raw_read prefixes[PREFIXES];
    wm_read_events outcomes[PREFIXES];
    wm_read_range events[PREFIXES], samples[PREFIXES]; /* of the middle third of each */
    float *levels;
    int32_t *ends;
} growth;

static wm_status segment_prefixes(void *user, wm_worker *worker) {
    growth *g = user;
    wm_event_batch batch;
    wm_status status = wm_segment(worker, &g->rules, g->prefixes, PREFIXES, true, &batch);
    if (status != WM_OK) return status;
    for (int i = 0; i < PREFIXES; i++) {
        g->outcomes[i] = batch.reads[i];
        g->events[i] = g->samples[i] =
            (wm_read_range){batch.reads[i].count / 3, 2 * batch.reads[i].count / 3};
    }
    status = wm_fetch_events(&batch, g->levels, NULL, g->ends);
    if (status == WM_OK) status = wm_fetch_samples_of(&batch, g->samples);
    wm_event_batch_free(&batch);
    return status;
}

static void check_samples(trial *t, const wm_events *whole, wm_read_range events, wm_read_range samples) {
    const bool empty = events.begin == events.end;
    TRIAL_CHECK(t, samples.begin == (empty ? 0 : whole->begin[events.begin]));
    TRIAL_CHECK(t, samples.end == (empty ? 0 : whole->end[events.end - 1]));
}

/* Only the newest 48 points are unsettled, once the adapter and the first window have passed. */
static int64_t events_due(const wm_event_rules *rules, const wm_events *whole, int64_t length) {
    int64_t due = 0;
    while (due < whole->offsets[1] && whole->end[due] <= length - (int64_t)48 * rules->stride) due++;
    const int64_t to_find_adapter = rules->rna && rules->skip == WM_SKIP_ADAPTER ? 448 - 32 : 0;
    return due >= wm_max(wm_min(rules->window, rules->max_events), to_find_adapter) ? due : 0;
}

static void check_prefixes(trial *t, const growth *g, const wm_events *whole) {
    for (int64_t i = 0, first = 0; i < PREFIXES; first += g->outcomes[i++].count) {
        const wm_read_events own = g->outcomes[i];
        TRIAL_CHECK(t,
                    own.count <= wm_min(whole->offsets[1], wm_most_events(&g->rules, g->prefixes[i].length)));
        TRIAL_CHECK(t, own.count >= events_due(&g->rules, whole, g->prefixes[i].length));
        for (int64_t e = 0; e < own.count; e++) {
            check_same(t, "level", e, g->levels[first + e], whole->level[e]);
            check_same(t, "end", e, g->ends[first + e], whole->end[e]);
        }
        check_samples(t, whole, (wm_read_range){0, own.count}, (wm_read_range){own.begin, own.end});
        check_samples(t, whole, g->events[i], g->samples[i]);
    }
}

/* Each prefix is a copy of only the samples that are needed, so a sanitizer sees any other being read. */
static void check_growth(trial *t) {
    scene s = open_scene(t, rarely(t, 2));
    s.options = random_options(t, s.w.rna, WM_RUNNING_EVENTS);
    wm_reads reads = random_reads(&s, 1);
    reads.count = 1;
    const int64_t longest = wm_read_at(&reads, 0).length;
    growth g = {0};
    TRIAL_OK(t, wm_event_rules_resolve(t->ctx, s.reference, &s.options, WM_EVENTS_TO_SELECT, &g.rules));
    for (int i = 0; i < PREFIXES; i++) {
        const int64_t length = i ? between(t, 0, longest) : longest;
        const int64_t needed = wm_samples_needed(&g.rules, length);
        int16_t *copy = scrap(t, needed, sizeof *copy);
        for (int64_t j = 0; j < needed; j++) copy[j] = reads.samples[reads.offsets[0] + j];
        g.prefixes[i] = (wm_raw_read){copy, length};
    }
    const int64_t room = PREFIXES * wm_most_events(&g.rules, longest) + 1;
    g.levels = scrap(t, room, sizeof *g.levels);
    g.ends = scrap(t, room, sizeof *g.ends);
    on_worker(t, segment_prefixes, &g);
    wm_events *whole = find(&s, reads);
    check_prefixes(t, &g, whole);
    wm_events_free(whole);
    close_scene(&s);
}

void growing_read_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_growth); }

/* ---- What should be found ---- */

/* A square wave, with noise in place of a stretch of it, has an event for each step and one for the noise. */
static void check_square_wave(scene *s) {
    enum { DWELL = 16, STEPS = 100, STALL_BEGIN = 40 * DWELL, STALL_END = 60 * DWELL };
    trial *t = s->t;
    int16_t samples[DWELL * STEPS];
    for (int i = 0; i < DWELL * STEPS; i++) {
        const bool stalled = i >= STALL_BEGIN && i < STALL_END;
        samples[i] = (int16_t)(stalled ? 500 + 10 * (i / 3 % 2) : 400 + 200 * (i / DWELL % 2));
    }
    s->options.skip = 0;
    wm_events *events = find(s, (wm_reads){samples, (int64_t[]){0, COUNT_OF(samples)}, 1});
    int64_t steps = 0, longest = 0;
    for (int64_t e = 0; e < events->offsets[1]; e++) {
        longest = wm_max(longest, events->end[e] - events->begin[e]);
        if (events->end[e] > STALL_BEGIN && events->begin[e] < STALL_END) continue;
        TRIAL_CHECK(t, events->begin[e] % DWELL == 0 && events->end[e] == events->begin[e] + DWELL);
        TRIAL_CHECK(t, fabs(events->level[e] - (events->begin[e] / DWELL % 2 ? 1.0 : -1.0)) < 0.2);
        steps++;
    }
    TRIAL_CHECK(t, steps == STEPS - (STALL_END - STALL_BEGIN) / DWELL - 2);
    TRIAL_CHECK(t, longest >= STALL_END - STALL_BEGIN - 2 * 32);
    wm_events_free(events);
}

/* With the defaults, most reads' events begin within a few of where the molecule does, or a little after. */
static void check_adapters(const scene *s) {
    enum { READS = 20, BASES = 300, FEW = 16, MOST_LOST_BASES = 60 };
    const simulation made = simulate_reads(s->t, &s->w, (read_wish){.count = READS, .bases = BASES});
    wm_events *events = find(s, made.reads);
    int close = 0;
    for (int64_t i = 0; i < READS; i++) {
        const int64_t first = made.origins[i].first_sample, length = wm_read_at(&made.reads, i).length;
        TRIAL_CHECK(s->t, events->offsets[i + 1] - events->offsets[i] > FEW);
        const int32_t *begin = events->begin + events->offsets[i];
        close += begin[FEW] >= first && begin[0] < first + MOST_LOST_BASES * (length - first) / BASES;
    }
    TRIAL_CHECK(s->t, close > READS / 2);
    TRIAL_CHECK(s->t, fabs((double)events->offsets[READS] / (READS * BASES) - 1) < 0.3);
    wm_events_free(events);
}

void event_finding_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    scene s = open_scene(&t, number % 2);
    check_adapters(&s);
    if (!s.w.rna) check_square_wave(&s);
    close_scene(&s);
    close_trial(&t);
}

/* ---- Refusals ---- */

static wm_status attempt(const scene *s, const wm_reads *reads, wm_event_options options) {
    wm_events *events = NULL;
    options.size = sizeof options;
    const wm_status status = wm_events_find(s->t->ctx, s->reference, reads, &options, &events);
    TRIAL_CHECK(s->t, !events == (status != WM_OK));
    wm_events_free(events);
    return status;
}

static void check_refused_options(const scene *s) {
    static const struct {
        wm_event_options options;
        const char *words;
    } refused[] = {
        {{.normalization = 4}, "no normalization number 4"},
        {{.normalization = WM_WINDOW_EVENTS, .window = 1}, "window is 1"},
        {{.window = 100}, "only for windowed or running"},
        {{.skip = -2}, "skip is -2"},
        {{.max_events = -1}, "max_events is -1"},
        {{.sample_rate = -1}, "sample_rate is -1"},
        {{.bases_per_second = INFINITY}, "bases_per_second is inf"},
        {{.sample_rate = 900, .bases_per_second = 450}, "gives a base 2 samples"},
        {{.sample_rate = 1e300, .bases_per_second = 1e-300}, "gives a base inf samples"},
    };
    wm_context *ctx = s->t->ctx;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        CHECK_FAILS(ctx, attempt(s, &(wm_reads){0}, refused[i].options), WM_EINVAL, refused[i].words);
    wm_event_options all = WM_EVENT_OPTIONS;
    all.normalization = WM_ALL_EVENTS;
    CHECK_FAILS(ctx,
                wm_event_rules_resolve(ctx, s->reference, &all, WM_EVENTS_TO_SELECT, &(wm_event_rules){0}),
                WM_EINVAL, "only running");
}

static void check_refused_reads(const scene *s) {
    const int16_t samples[4] = {0};
    const struct {
        wm_reads reads;
        wm_status status;
        const char *words;
    } refused[] = {
        {{samples, NULL, -1}, WM_EINVAL, "count of reads is -1"},
        {{samples, NULL, 1}, WM_EINVAL, "offsets are NULL"},
        {{samples, (const int64_t[]){-1, 0}, 1}, WM_EINVAL, "first offset is -1"},
        {{samples, (const int64_t[]){0, 3, 2}, 2}, WM_EINVAL, "read 1 fall from 3 to 2"},
        {{samples, (const int64_t[]){0, INT64_MAX}, 1}, WM_ELIMIT, "read 0 has"},
        {{NULL, (const int64_t[]){0, 4}, 1}, WM_EINVAL, "samples are NULL"},
    };
    wm_context *ctx = s->t->ctx;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        CHECK_FAILS(ctx, attempt(s, &refused[i].reads, s->options), refused[i].status, refused[i].words);
    CHECK_FAILS(ctx, attempt(s, NULL, s->options), WM_EINVAL, "reads are NULL");
    CHECK_OK(ctx, attempt(s, &(wm_reads){NULL, (const int64_t[]){0, 0}, 1}, s->options));
}

/* Closing the trial shows that none of the failures leaked. */
static void check_failed_allocations(const scene *s) {
    const wm_reads reads = simulate_reads(s->t, &s->w, (read_wish){.count = 3, .bases = 100}).reads;
    for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
        begin_fault(&f, s->t->ctx);
        end_fault(&f, attempt(s, &reads, s->options));
    }
}

/* The samples and their workspace would not fit at once, so there are several batches. */
static void check_small_budget(scene *s) {
    s->options = random_options(s->t, false, WM_ALL_EVENTS);
    s->options.max_events = 100;
    const wm_reads reads = odd_reads(s->t, 100, 3000);
    TRIAL_OK(s->t, wm_context_set_memory(s->t->ctx, wm_memory_used(s->t->ctx) + (300 << 10)));
    check_reads(s, reads);
}

void event_refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    scene s = open_scene(&t, false);
    check_refused_options(&s);
    check_refused_reads(&s);
    check_failed_allocations(&s);
    check_small_budget(&s);
    close_scene(&s);
    close_trial(&t);
}
