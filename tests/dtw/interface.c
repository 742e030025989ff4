/* What every call refuses, and in what words. */
#include "dtw/problem.h"
#include "dtw/suites.h"

static problem small_problem(trial *t, call c) {
    for (;;) {
        *t->story = 0;
        const problem p = random_problem(t, (wish){c, 3000, 30, 200, false, false, false});
        if (p.a.truth.count > 0 && p.b.truth.count > 0) return p;
    }
}

static void check_refusal(trial *t, const problem *p, outcome o, wm_status wanted, const char *words) {
    const wm_status status = attempt(t->ctx, p, &o);
    if (status != wanted || !strstr(wm_context_error(t->ctx), words))
        TRIAL_FAIL(t, "status %d, not %d with \"%s\": %s", status, wanted, words, wm_context_error(t->ctx));
    TRIAL_CHECK(t, !o.paths && !o.matches);
    free_outcome(&o);
}

/* ---- Arguments ---- */

/* `change` spoils p, a copy of the sound problem. */
#define REFUSE(change, words)                                                                                \
    do {                                                                                                     \
        problem p = *sound;                                                                                  \
        change;                                                                                              \
        check_refusal(t, &p, o, WM_EINVAL, words);                                                           \
    } while (0)

static void refuse_options(trial *t, const problem *sound, outcome o) {
    const call c = sound->call;
    REFUSE(p.terms.options.size = 0, "size");
    REFUSE(p.terms.options.cost = 2, "unknown cost 2");
    REFUSE(p.terms.options.scaling = -1, "unknown scaling -1");
    REFUSE(p.terms.options.radius = -1, "radius");
    REFUSE(p.terms.options.max_distance = -2, "max_distance");
    REFUSE(p.terms.options.max_distance = NAN, "max_distance");
    if (c == LOCATE) REFUSE(p.terms.options.radius = 5, "no radius");
    if (c < SCAN) REFUSE(p.terms.options.scaling = WM_RESCALED, "no signal");
    if (c != SCAN) REFUSE(p.terms.options.overlap = 1, "no overlap");
    if (c == NEAREST || c == SCAN || c == LOCATE) REFUSE(p.terms.k = 0, "k is 0");
    if (c == PAIRS || c == MATRIX || c == PATHS) REFUSE(p.terms.options.max_distance = 1, "no max_distance");
}

static const wm_array *vector_of(trial *t, wm_type type, int64_t count, const void *items) {
    wm_array *array = (wm_array *)blank_array(t, HOST, type, 1, &count);
    memcpy(array->data, items, (size_t)count * type.bits / 8);
    return array;
}

/* Series of ones, in rows and where the problem's first set is. */
static wm_series ones(trial *t, const problem *p, int32_t axes, const int64_t *shape) {
    wm_array *array = (wm_array *)blank_array(t, p->a.series.values->device, FLOAT32, 0, shape);
    array->data = place(&t->store, array->device, &(float){1}, sizeof(float));
    array->axes = axes;
    array->shape = memcpy(scrap(t, axes, sizeof *shape), shape, (size_t)axes * sizeof *shape);
    array->strides = scrap(t, axes, sizeof *shape);
    return (wm_series){array, NULL, NULL};
}

static void refuse_shapes(trial *t, const problem *sound, outcome o) {
    const int64_t count = sound->a.truth.count, channels = sound->terms.channels;
    REFUSE(p.a.series.values = NULL, "NULL");
    REFUSE(p.a.series = ones(t, sound, 4, (const int64_t[]){count, 2, channels, 1}), "4 axes");
    REFUSE(p.a.series = ones(t, sound, 3, (const int64_t[]){count, 2, 0}), "no channels");
    if (sound->call == MEASURE) return; /* whose output has the shape of the queries */
    if (!sound->without_b)
        REFUSE(p.a.series = ones(t, sound, 3, (const int64_t[]){count, 2, channels + 1}),
               "unequal numbers of channels");
    if ((sound->call == PAIRS || sound->call == PATHS) && sound->b.truth.count > 1)
        REFUSE(p.a.series = ones(t, sound, 3, (const int64_t[]){sound->b.truth.count + 1, 2, channels}),
               "cannot pair");

    problem p = *sound;
    p.a.series = ones(t, sound, 3, (const int64_t[]){count, WM_MAX_SERIES_LENGTH + 1, channels});
    check_refusal(t, &p, o, WM_ELIMIT, "the limit is");
    p.a.series = ones(t, sound, 3, (const int64_t[]){count, 1, WM_MAX_CHANNELS + 1});
    check_refusal(t, &p, o, WM_ELIMIT, "the limit is");
}

/* Series of one sample each, but for one offset. */
static wm_series with_offset(trial *t, const problem *p, wm_type type, int64_t place, int64_t offset) {
    const int64_t count = p->a.truth.count;
    int64_t *offsets = scrap(t, count + 1, sizeof *offsets);
    for (int64_t i = 0; i <= count; i++) offsets[i] = i == place ? offset : i + 1;
    wm_series series = ones(t, p, 2, (const int64_t[]){count + 1, p->terms.channels});
    series.offsets = vector_of(t, type, count + 1, offsets);
    return series;
}

static void refuse_offsets(trial *t, const problem *sound, outcome o) {
    const wm_type int64 = {WM_INT, 64, 1};
    const int64_t last = sound->a.truth.count;
    REFUSE(p.a.series = with_offset(t, sound, FLOAT64, 0, 0), "int32 or int64");
    REFUSE(p.a.series = with_offset(t, sound, int64, 0, -1), "outside");
    REFUSE(p.a.series = with_offset(t, sound, int64, last, last + 2), "outside");
    REFUSE(p.a.series = with_offset(t, sound, int64, last, 0), "must not fall");
}

static void refuse_output(trial *t, const problem *p, outcome o, const wm_array *right) {
    const int64_t shape[] = {right->shape[0] + 1, right->shape[right->axes > 1],
                             right->shape[right->axes - 1]};
    const wm_type other = right->type.bits == 64 ? FLOAT32 : FLOAT64;
    const wm_array *wrong[] = {blank_array(t, right->device, other, right->axes, right->shape),
                               blank_array(t, right->device, right->type, right->axes, shape)};
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        outcome spoiled = o;
        if (right == o.distances) spoiled.distances = wrong[i];
        if (right == o.subjects) spoiled.subjects = wrong[i];
        if (right == o.scaled) spoiled.scaled = wrong[i];
        check_refusal(t, p, spoiled, WM_EINVAL, "must");
    }
}

static void refuse_foreign_signal(trial *t, const problem *sound, outcome o) {
    wm_signal *signal = NULL;
    CHECK_OK(t->store.ctx, wm_signal_create(t->store.ctx, &sound->b.series, NULL, &signal));
    REFUSE(p.signal = signal, "another context");
    wm_signal_free(signal);
}

void refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const problem p = small_problem(&t, (call)(number % CALLS));
    const outcome o = prepare_outcome(&t, &p);
    refuse_options(&t, &p, o);
    refuse_shapes(&t, &p, o);
    if (p.call != MEASURE) refuse_offsets(&t, &p, o);
    const wm_array *outputs[] = {o.distances, o.subjects, o.scaled};
    for (int i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i]) refuse_output(&t, &p, o, outputs[i]);
    if (p.call >= SCAN) refuse_foreign_signal(&t, &p, o);
    check_answer(&t, solve(&t, t.ctx, &p), expect(&t, &p));
    close_trial(&t);
}

/* ---- Values ---- */

/* Spoils a series, and says how a message should name the flaw. */
static void spoil(trial *t, given *g, int64_t row, char *words, size_t capacity) {
    reference_series *x = (reference_series *)&g->truth.series[row];
    if (!has_nans(g->type) || rarely(t, 4)) {
        x->length = 0;
        snprintf(words, capacity, "empty series at row %" PRId64, row);
        return;
    }
    const int64_t position = between(t, 0, x->length - 1), channel = between(t, 0, g->channels - 1);
    const bool could_pad = g->channels == 1 && position == x->length - 1;
    const double flaws[] = {INFINITY, -INFINITY, NAN, NAN}, flaw = flaws[between(t, 0, could_pad ? 1 : 3)];
    values_of(g, row)[position * g->channels + channel] = flaw;
    const int length = snprintf(
        words, capacity, "non-finite value (%g) at row %" PRId64 ", position %" PRId64, flaw, row, position);
    if (g->channels > 1) snprintf(words + length, capacity - (size_t)length, ", channel %" PRId64, channel);
}

/* Of several flaws, the first is reported, under its set's name. */
static void check_flaw(trial *t) {
    problem p = random_problem(t, usual_wish(t, (call)between(t, 0, CALLS - 1)));
    given *g = p.call < SCAN && !p.without_b && rarely(t, 2) ? &p.b : &p.a;
    if (g->truth.count == 0) return;
    char words[200] = "culprit: ";
    const size_t named = strlen(words);
    const int64_t row = between(t, 0, g->truth.count - 1);
    if (row + 1 < g->truth.count)
        spoil(t, g, between(t, row + 1, g->truth.count - 1), words + named, sizeof words - named);
    spoil(t, g, row, words + named, sizeof words - named);
    present(t, g, g->series.values->device);
    g->series.name = "culprit";
    check_refusal(t, &p, prepare_outcome(t, &p), WM_EINVAL, words);
}

void flaw_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_flaw); }
