/* Subjects that are larger than the budget or than a card. The CPU, with no budget, gives the right answer.
 */
#include "dtw/problem.h"
#include "dtw/suites.h"
#include "runtime/arithmetic.h"
#include "support/faults.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

/* A few short series in `a`, and `bytes` or more in `b`: the subjects of a signal, or a set. */
static problem lopsided_problem(trial *t, call c, texture kind, int64_t bytes, wm_device home) {
    problem p = {.call = c, .kind = kind};
    p.terms = (reference_terms){.options = WM_DTW_OPTIONS, .channels = rarely(t, 4) ? 3 : 1};
    p.terms.k = rarely(t, 3) ? 1 : any_magnitude(t, 40);
    p.terms.options.scaling = (int32_t)between(t, WM_RAW, c >= SCAN ? WM_RESCALED : WM_Z_NORMALIZED);
    if (c < LOCATE) p.terms.options.radius = between(t, 0, 2);

    const wm_type type = rarely(t, 3) ? FLOAT64 : FLOAT32;
    const int64_t samples = bytes / p.terms.channels / (type.bits / 8);
    const int32_t length = (int32_t)between(t, 12, 24),
                  queries = c == PAIRS || c == PATHS ? 1 : (int32_t)between(t, 1, 3);
    const int32_t count = (int32_t)(c < SCAN ? samples / length : any_magnitude(t, 30));
    const int32_t each = (int32_t)wm_divide_up(samples, count);
    p.b = random_set(t, type, p.terms.channels, (outline){count, each, each + each / 4, p.kind, false});
    p.a = random_set(t, rarely(t, 4) ? FLOAT64 : type, p.terms.channels,
                     (outline){queries, length - 4, length, p.kind, false});
    const wm_warp_rules rules = {.channels = p.terms.channels};
    if (c >= SCAN && rarely(t, 3)) punch_gaps(t, rules, values_of(&p.b, 0), each, NAN);
    present(t, &p.a, HOST);
    present(t, &p.b, home);
    tell(t, ", call %d, texture %d, k %" PRId64, c, p.kind, p.terms.k);
    return p;
}

static answer expect_of_cpu(trial *t, const problem *p) {
    problem on_host = *p;
    if (p->b.series.values->device.kind == WM_CUDA) present(t, &on_host.b, HOST);
    CHECK_OK(t->store.ctx, wm_context_set_devices(t->store.ctx, "cpu"));
    return solve(t, t->store.ctx, &on_host);
}

static int64_t small_budget(trial *t) { return between(t, 300000, 400000) * by_size(t, 1, 4, 16); }

/* The budget is set before the signal is made, or else lowered once the devices hold it. */
void outgrown_budget_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t budget = small_budget(&t);
    const texture kind = (texture)between(&t, TIES, PERIODIC);
    problem p = lopsided_problem(&t, (call)(SCAN + number % 3), kind, budget + budget / 4,
                                 rarely(&t, 3) ? t.device : HOST);
    const answer expected = expect_of_cpu(&t, &p);
    if (rarely(&t, 3)) TRIAL_OK(&t, wm_signal_create(t.ctx, &p.b.series, NULL, &p.signal));
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, budget));
    check_answer(&t, solve(&t, t.ctx, &p), expected);
    wm_signal_free(p.signal);
    close_trial(&t);
}

static void count_warning(void *user, const char *message) {
    *(int *)user += strstr(message, "too long") != NULL;
}

/* Each match crosses a plateau, which is longer than the budget, or else than any usual run-up. */
void outgrown_path_case(const dtw_rig *r, uint64_t number) {
    enum { BUDGET = 400000, LENGTH = 120000 };
    trial t = open_trial(r, number);
    const int64_t span = number ? 300 : LENGTH;
    float *values = scrap(&t, LENGTH, sizeof *values), pattern[] = {-5, 0, 5};
    for (int64_t begin = 0; begin < LENGTH; begin += span) {
        values[begin] = pattern[0];
        values[begin + span - 1] = pattern[2];
    }
    const wm_array subject = {values, HOST, 1, FLOAT32, &(int64_t){LENGTH}, NULL, 0},
                   query = {pattern, HOST, 1, FLOAT32, &(int64_t){3}, NULL, 0};
    wm_dtw_options exactly = WM_DTW_OPTIONS;
    exactly.max_distance = 0;
    wm_signal *signal = NULL;
    wm_matches *m = NULL;
    int warnings = 0;
    wm_context_set_warning(t.ctx, count_warning, &warnings);
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, BUDGET));
    TRIAL_OK(&t, wm_signal_create(t.ctx, &(wm_series){.values = &subject}, NULL, &signal));
    TRIAL_OK(&t,
             wm_signal_locate(t.ctx, signal, &(wm_series){.values = &query}, WM_ALL_MATCHES, &exactly, &m));
    TRIAL_CHECK(&t, m->count == LENGTH / span);
    for (int64_t i = 0; i < m->count; i++)
        TRIAL_CHECK(&t, m->begin[i] == i * span && m->end[i] == (i + 1) * span);
    /* Only a card warns, and among cards the CPU may take the query. */
    const bool may_warn = span == LENGTH && strstr(r->rig.devices, "cuda");
    TRIAL_CHECK(&t, warnings == may_warn || (warnings == 0 && strstr(r->rig.devices, "cpu")));
    wm_matches_free(m);
    wm_signal_free(signal);
    close_trial(&t);
}

#ifdef WM_EMULATOR

/* Of three cards only the last can hold the subject. A call that fails on one leaves the context sound. */
void small_cards_case(const dtw_rig *r, uint64_t number) {
    enum { BYTES = 300000 };
    emulator_machine machine = emulator_default_machine();
    machine.cards = 3;
    machine.card[0].memory = BYTES / 2;
    machine.card[1].memory = BYTES;
    machine.card[2].memory = 16 * BYTES;
    emulator_reset(&machine);
    trial t = open_trial(r, number);
    const call c = (call)(number % MEASURE);
    const problem p = lopsided_problem(&t, c, NOISE, BYTES, HOST);
    const answer expected = expect_of_cpu(&t, &p);
    TRIAL_OK(&t, wm_context_set_devices(t.ctx, "cuda:0,cuda:1,cuda:2"));

    outcome o = prepare_outcome(&t, &p);
    fault f = {.kind = FAULT_DEVICE, .step = between(&t, 10, 100)};
    begin_fault(&f, t.ctx);
    const wm_status status = attempt(t.ctx, &p, &o);
    end_fault(&f, status);
    TRIAL_CHECK(&t, !f.passed);
    if (status == WM_OK) {
        check_answer(&t, collect(&t, &p, &o), expected);
    } else {
        TRIAL_CHECK(&t, !o.matches && !o.paths);
        free_outcome(&o);
    }
    if (number / MEASURE % 2) TRIAL_OK(&t, wm_context_set_devices(t.ctx, "cuda:2,cpu,cuda:1,cuda:0"));
    check_answer(&t, solve(&t, t.ctx, &p), expected);
    close_trial(&t);
    emulator_reset(NULL);
}

/* The budget has room for the usual bins of only one query. With larger ones, two share a copy of the rows.
 */
void shared_copy_case(const dtw_rig *r, uint64_t number) {
    enum { BUDGET = 4000000, LENGTH = 520000, QUERY = 3 };
    trial t = open_trial(r, number);
    float *values = scrap(&t, LENGTH, sizeof *values), patterns[2][QUERY] = {{1, 2, 3}, {4, 5, 6}};
    memcpy(values + LENGTH / 2, patterns, sizeof patterns);
    const wm_array subject = {values, HOST, 1, FLOAT32, &(int64_t){LENGTH}, NULL, 0};
    wm_signal *signal = NULL;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, BUDGET));
    TRIAL_OK(&t, wm_signal_create(t.ctx, &(wm_series){.values = &subject}, NULL, &signal));
    int64_t copies[2];
    for (int64_t count = 1; count <= 2; count++) {
        const wm_array queries = {patterns, HOST, 2, FLOAT32, (int64_t[]){count, QUERY}, NULL, 0};
        const int64_t before = emulator_count().copies;
        wm_matches *m = NULL;
        TRIAL_OK(&t, wm_signal_locate(t.ctx, signal, &(wm_series){.values = &queries}, 1, NULL, &m));
        copies[count - 1] = emulator_count().copies - before;
        TRIAL_CHECK(&t, m->count == count && m->end[count - 1] == LENGTH / 2 + count * QUERY);
        wm_matches_free(m);
    }
    tell(&t, "%" PRId64 " and %" PRId64 " copies", copies[0], copies[1]);
    TRIAL_CHECK(&t, 2 * copies[1] < 3 * copies[0]);
    wm_signal_free(signal);
    close_trial(&t);
}

#endif
