/* Calls that run out of memory, lose a device or are canceled. None may leak or spoil its context. */
#include <sched.h>
#include <stdatomic.h>

#include "pairs/call.h"
#include "pairs/kinds.h"
#include "pairs/suites.h"
#include "support/faults.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

/* It is small, yet has two batches, an empty sequence and a long pair of several blocks and pieces. */
static problem eventful_problem(const rig *r, uint64_t number) {
    uint64_t random = number;
    const char *letters = number % 2 ? "ARNDCQEGHILKMFPSTWYV" : "ACGT";
    const int64_t lengths[] = {9, 0, 40, 12};
    texts queries = {0}, targets = {0};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        add_text(&queries, random_text(&random, letters, lengths[i]));
        add_text(&targets, expand(queries.items[i]));
        if (lengths[i] > 0) targets.items[i][lengths[i] / 2] = 'A';
    }
    wm_scoring *scoring =
        number % 2 ? matrix_scoring(r->inputs, "PAM30", 10, 1) : match_scoring(r->inputs, 2, -3, 7, 2);
    problem p = make_problem(scoring, queries, targets);
    p.options.mode = (int32_t)(number % 4);
    p.options.strands = number % 2 ? WM_STRANDS_PLUS : WM_STRANDS_BOTH;
    if (number % 3 == 2) pair_at_random(&p, &random, 5, 5);
    p.tuning = (wm_align_tuning){.small_cells = 1000, .batch_pairs = 2};
    p.tuning.long_pairs = (wm_long_tuning){.block_columns = 25, .piece_cells = 900, .anchored_cells = 1};
    return p;
}

/* After a failure, the same context gives the right hits. */
static void check_recovery(call *c, const expected *e, wm_status status, wm_hits *hits) {
    if (status == WM_OK) {
        check_hits(c, e, hits);
        return;
    }
    CHECK(!hits);
    CHECK(*wm_context_error(c->ctx));
    check_call(c, e);
}

/* The emulator is slow, so there only some of the failures are followed by a second call. */
#ifdef WM_EMULATOR
enum { RECOVERY_PERIOD = 7 };
#else
enum { RECOVERY_PERIOD = 1 };
#endif

static wm_status submit(const call *c, wm_align_job **job) {
    const wm_align_options options = options_of(c); /* which need not outlive the call */
    allow_threads();
    return wm_align_submit(c->ctx, &c->queries, &c->targets, c->problem->scoring, &options, job);
}

static wm_status submit_and_collect(const call *c, wm_hits **hits) {
    wm_align_job *job = NULL;
    const wm_status status = submit(c, &job);
    CHECK((job != NULL) == (status == WM_OK));
    return job ? wm_align_collect(job, hits) : status;
}

/* Allocations in the global mode fail by way of a job. */
static void upset_each_step(const rig *r, uint64_t number, fault_kind kind, int64_t fewest_steps) {
    problem p = eventful_problem(r, number);
    expected e = expect(&p);
    const bool as_job = kind == FAULT_ALLOCATION && p.options.mode == WM_GLOBAL;
    fault f = {.kind = kind};
    for (; !f.passed; f.step++) {
        call c = open_call(r, &p, number);
        wm_hits *hits = NULL;
        begin_fault(&f, c.ctx);
        const wm_status status = as_job ? submit_and_collect(&c, &hits) : align(&c, &hits);
        end_fault(&f, status);
        CHECK(status == WM_OK || !hits);
        if (status == WM_OK || (uint64_t)f.step % RECOVERY_PERIOD == number % RECOVERY_PERIOD)
            check_recovery(&c, &e, status, hits);
        close_call(&c);
    }
    CHECK(f.step > fewest_steps);
    free_expected(&e);
    free_problem(&p);
}

void allocation_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_ALLOCATION, 5); }
void cancel_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_CANCEL, 2); }

/* ---- Jobs ---- */

/* A hook that holds the job at its first report until the test lets it go. */
typedef struct gate {
    _Atomic bool reached, open;
} gate;

static bool wait_at_gate(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    gate *g = user;
    g->reached = true;
    while (!g->open) sched_yield();
    return true;
}

/* The first job is canceled while it is held, and the second is let go. */
static void check_held_job(call *c, const expected *e, bool cancel) {
    gate g = {false, false};
    wm_align_job *job = NULL;
    wm_hits *hits = NULL;
    wm_context_set_progress(c->ctx, wait_at_gate, &g);
    CHECK_OK(c->ctx, submit(c, &job));
    while (!g.reached) sched_yield();
    CHECK(!wm_align_poll(job));
    if (cancel) wm_align_cancel(job);
    g.open = true;
    while (!wm_align_poll(job)) sched_yield();
    if (!cancel) wm_align_cancel(job); /* too late to matter */
    const wm_status status = wm_align_collect(job, &hits);
    wm_context_set_progress(c->ctx, NULL, NULL);
    if (cancel) CHECK_FAILS(c->ctx, status, WM_ECANCELED, "canceled");
    if (!cancel) CHECK_OK(c->ctx, status);
    check_recovery(c, e, status, hits);
}

void job_case(const rig *r, uint64_t number) {
    problem p = eventful_problem(r, number);
    expected e = expect(&p);
    call c = open_call(r, &p, number);
    check_held_job(&c, &e, true);
    check_held_job(&c, &e, false);

    wm_align_job *job = NULL;
    wm_hits *hits = NULL;
    CHECK_OK(c.ctx, submit(&c, &job));
    wm_align_cancel(job); /* at whatever point it has reached, with no hook */
    const wm_status status = wm_align_collect(job, &hits);
    CHECK(status == WM_OK || status == WM_ECANCELED);
    check_recovery(&c, &e, status, hits);

    CHECK_OK(c.ctx, submit_and_collect(&c, &hits));
    check_hits(&c, &e, hits);
    close_call(&c);
    free_expected(&e);
    free_problem(&p);
}

/* ---- Small budgets ---- */

/* Gives whether the call succeeded. */
static bool check_within_budget(const rig *r, const expected *e, uint64_t number, int64_t budget) {
    call c = open_call(r, e->problem, number);
    wm_hits *hits = NULL;
    CHECK_OK(c.ctx, wm_context_set_memory(c.ctx, budget));
    const wm_status status = align(&c, &hits);
    if (status != WM_OK) CHECK_FAILS(c.ctx, status, WM_ENOMEM, "budget");
    if (status != WM_OK) CHECK_OK(c.ctx, wm_context_set_memory(c.ctx, 0));
    check_recovery(&c, e, status, hits);
    close_call(&c);
    return status == WM_OK;
}

/* Any budget gives the same hits or says that it is too small, and a modest one is enough. */
void budget_case(const rig *r, uint64_t number) {
    enum { ENOUGH = 16 << 20 };
    uint64_t random = number;
    problem p = random_problem(r, number + 3, false);
    expected e = expect(&p);
    for (int64_t budget = random_between(&random, 2000, 8000); budget < ENOUGH; budget *= 4)
        check_within_budget(r, &e, number, budget);
    CHECK(check_within_budget(r, &e, number, ENOUGH));
    free_expected(&e);
    free_problem(&p);
}

/* Traced whole, a long target would take more than the budget on a card, and a long query on the CPU. */
void thin_budget_case(const rig *r, uint64_t number) {
    const bool on_cpu = strcmp(r->devices, "cpu") == 0;
    const char *read = "ACG*4",
               *gene = on_cpu ? "AC T*8000 GACGAC T*8000 GACG" : "AC T*2000 GACGAC T*2000 GACG";
    problem p = single_problem(match_scoring(r->inputs, 2, -3, 7, 2), number % 2 ? gene : read,
                               number % 2 ? read : gene);
    p.options.mode = WM_GLOBAL;
    expected e = expect(&p);
    CHECK(check_within_budget(r, &e, number, 1000000));
    free_expected(&e);
    free_problem(&p);
}

#ifdef WM_EMULATOR

void device_fault_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_DEVICE, 10); }

/* ---- Other cards ---- */

void model_case(const rig *r, uint64_t number) {
    emulate_other_cards(number);
    random_case(r, number);
    emulator_reset(NULL);
}

#endif
