/* Host arrays that are several times what the budget or the cards can hold. */
#include "sort/suites.h"
#include "support/faults.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
enum { MOST_KEYS = 16000 };
#else
enum { MOST_KEYS = 80000 };
#endif

static const wm_device HOST = {WM_CPU, 0};

/* For each worker. It leaves room for pieces of some hundreds to a few thousand keys. */
enum { LEAST_BUDGET = 320 << 10 };

/* Each call in turn, on one long sequence, many short ones, long ones of several axes, and segments. */
static recipe recipe_for(uint64_t *random, uint64_t number) {
    const int64_t keys = random_between(random, MOST_KEYS / 2, MOST_KEYS);
    const int64_t few = random_between(random, 2, 5), some = random_between(random, 2, 40);
    const recipe kinds[] = {
        {.shape = {1, {keys}}},
        {.shape = {3, {few, some, keys / few / some}}, .axes = WM_AXIS(random_between(random, 0, 1))},
        {.shape = {3, {some, 2, keys / 2 / some}}, .axes = WM_AXIS(0) | WM_AXIS(2)},
        {.shape = {1, {keys}}, .cutting = (cutting)random_between(random, TINY_SEGMENTS, MIXED_SEGMENTS)}};
    const recipe kind = kinds[number / (LEXSORT + 1) % COUNT_OF(kinds)];
    recipe what = random_recipe(random, kind.shape);
    what.operation = (operation)(number % (LEXSORT + 1));
    what.axes = kind.axes;
    what.cutting = kind.cutting;
    what.layout = (layout)random_between(random, DENSE, SCATTERED);
    what.sharing = (sharing)random_between(random, APART, ENTANGLED);
    const bool many_segments = what.cutting == TINY_SEGMENTS || what.cutting == POWER_LAW;
    what.k = random_between(random, 1, many_segments || one_in(random, 2) ? 10 : keys);
    return what;
}

/* The CPU tries a sort whole before it cuts it up, so its first scratch memory is made to fail. If the budget
 * refuses that anyway, the failure strikes a piece, and the call is made again. */
static wm_status call_in_pieces(const trial *t) {
    if (t->rig->device.kind == WM_CUDA) return call_trial(t);
    wm_memory_fail_after(t->rig->ctx, t->problem->columns > 1);
    const wm_status status = call_trial(t);
    wm_memory_fail_after(t->rig->ctx, -1);
    return status == WM_ENOMEM ? call_trial(t) : status;
}

static void cramp(const rig *r, uint64_t *random) {
    const int workers = r->device.kind == WM_CPU ? 1 : WM_WORKERS_PER_CARD * r->ctx->named.count;
    CHECK_OK(r->ctx, wm_context_set_memory(r->ctx, workers * (int64_t)LEAST_BUDGET));
    CHECK_OK(r->ctx, wm_context_set_threads(r->ctx, (int32_t)random_between(random, 1, 5)));
}

void piece_case(rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = make_problem(&random, recipe_for(&random, number));
    trial t = open_trial(r, &p, HOST);
    cramp(r, &random);
    CHECK_OK(r->ctx, call_in_pieces(&t));
    check_answer(&p, look_at_trial(&t));
    renew_context(r);
    close_trial(&t);
    free_problem(&p);
}

/* ---- Stopping half way ---- */

/* If such a sort stops and has lost nothing, repeating it gives the right answer: see cancel_case. */
static problem repeatable_problem(uint64_t *random, uint64_t number) {
    recipe what = recipe_for(random, number);
    what.type = (wm_type){WM_INT, 16, 1};
    what.operation = number % 2 ? SORT : BY_KEY;
    what.sharing = one_in(random, 5) ? ENTANGLED : IN_PLACE;
    return make_problem(random, what);
}

static void check_repeat(const trial *t) {
    rig on_cpu = *t->rig;
    on_cpu.ctx = test_context();
    on_cpu.device = HOST;
    trial again = *t;
    again.rig = &on_cpu;
    CHECK_OK(on_cpu.ctx, call_trial(&again));
    check_answer(t->problem, look_at_trial(t));
    wm_context_free(on_cpu.ctx);
    load_trial(t);
}

typedef struct stopper {
    wm_context *ctx;
    double cancel_from;
} stopper;

static bool stop_partway(void *user, const char *stage, double fraction) {
    (void)stage;
    const stopper *w = user;
    w->ctx->progress.shown_at = 0; /* so that the next chance to report is taken */
    return fraction < w->cancel_from || fraction == 1;
}

void stopped_piece_case(rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = repeatable_problem(&random, number);
    trial t = open_trial(r, &p, HOST);
    cramp(r, &random);
    for (int tenths = 1; tenths < 10; tenths += 7) {
        wm_context_set_progress(r->ctx, stop_partway, &(stopper){r->ctx, tenths / 10.0});
        const wm_status status = call_in_pieces(&t);
        wm_context_set_progress(r->ctx, NULL, NULL);
        if (status == WM_OK) { /* a card's workers may finish between two reports */
            CHECK(tenths > 1 || r->device.kind == WM_CUDA || items_of(p.tensors[VALUES].shape) == 0);
            check_answer(&p, look_at_trial(&t));
            break;
        }
        CHECK_FAILS(r->ctx, status, WM_ECANCELED, "canceled");
        check_repeat(&t);
    }
    renew_context(r);
    close_trial(&t);
    free_problem(&p);
}

#ifdef WM_EMULATOR

/* ---- Small and unequal cards ---- */

static void use_small_cards(rig *r, const char *devices) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = 3;
    for (int i = 0; i < machine.cards; i++) {
        machine.card[i] = machine.card[0];
        machine.card[i].memory = (1 << 20) << 2 * i;
        machine.card[i].multiprocessors = 1 + i;
    }
    machine.card[2].without_pools = true;
    close_rig(r);
    emulator_reset(&machine);
    r->devices = devices;
    open_rig(r);
}

static void use_usual_cards(rig *r, const char *devices) {
    close_rig(r);
    emulator_reset(NULL); /* which aborts if anything has leaked */
    r->devices = devices;
    open_rig(r);
}

static const char *const LISTS[] = {"cuda:0,cuda:1,cuda:2", "cpu,cuda:2,cuda:0", "cuda:1,cuda:1,cuda:0"};

/* No budget is set, so the smallest card alone decides the size of the pieces. */
void crew_case(rig *r, uint64_t number) {
    uint64_t random = number;
    const char *usual = r->devices;
    use_small_cards(r, LISTS[number % COUNT_OF(LISTS)]);
    problem p = make_problem(&random, recipe_for(&random, 3 * number));
    trial t = open_trial(r, &p, HOST);
    CHECK_OK(r->ctx, wm_context_set_threads(r->ctx, 2));
    CHECK_OK(r->ctx, call_trial(&t));
    check_answer(&p, look_at_trial(&t));
    close_trial(&t);
    free_problem(&p);
    use_usual_cards(r, usual);
}

/* Pieces go to whoever is free, so one sort may by chance leave a card out. */
void busy_crew_case(rig *r, uint64_t number) {
    enum { MOST_TRIES = 50 };
    uint64_t random = number;
    const char *usual = r->devices;
    use_small_cards(r, LISTS[0]);
    problem p = make_problem(&random, (recipe){SORT, {WM_INT, 64, 1}, .shape = {2, {300, 100}}});
    trial t = open_trial(r, &p, HOST);
    for (int card = 0, tries = 0; card < 3; card++)
        while (emulator_count().launches_on[card] == 0) {
            CHECK(tries++ < MOST_TRIES);
            CHECK_OK(r->ctx, call_trial(&t));
        }
    check_answer(&p, look_at_trial(&t));
    close_trial(&t);
    free_problem(&p);
    use_usual_cards(r, usual);
}

/* Gives whether the sort came as far as that call. */
static bool check_failing_call(const trial *t, int64_t successes) {
    fault f = {.kind = FAULT_DEVICE, .step = successes};
    begin_fault(&f, t->rig->ctx);
    const wm_status status = call_trial(t);
    end_fault(&f, status);
    if (status == WM_OK) {
        check_answer(t->problem, look_at_trial(t));
        load_trial(t);
    } else {
        check_repeat(t);
    }
    return !f.passed;
}

/* Each call in turn, so also between the return of the keys and that of their values. */
void failing_piece_case(rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = make_problem(&random, (recipe){BY_KEY, {WM_INT, 16, 1}, {1, {30}}, .sharing = IN_PLACE});
    trial t = open_trial(r, &p, HOST);
    for (int64_t successes = 0; check_failing_call(&t, successes);) successes++;
    close_trial(&t);
    free_problem(&p);
}

/* One call of CUDA fails, ever later in the sort. The workers of a lone card share their copies. */
void failing_crew_case(rig *r, uint64_t number) {
    enum { TRIES = 4 };
    uint64_t random = number;
    const char *usual = r->devices;
    use_small_cards(r, number % 3 == 2 ? "cuda:0" : LISTS[0]);
    problem p = repeatable_problem(&random, number);
    trial t = open_trial(r, &p, HOST);
    CHECK_OK(r->ctx, wm_context_set_threads(r->ctx, 2));
    const int64_t before = emulator_count().calls;
    CHECK_OK(r->ctx, call_trial(&t));
    const int64_t calls = emulator_count().calls - before;
    load_trial(&t);
    for (int i = 0; i < TRIES; i++)
        check_failing_call(&t, random_between(&random, i * calls / TRIES, (i + 1) * calls / TRIES));
    close_trial(&t);
    free_problem(&p);
    use_usual_cards(r, usual);
}

#endif
