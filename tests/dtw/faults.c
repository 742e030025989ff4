/* Calls that run out of memory, lose a device or are canceled. None may leak or spoil its context. The number
 * of a case chooses its call. */
#include "support/faults.h"
#include "dtw/problem.h"
#include "dtw/suites.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

/* After a failure, the same context gives the right answer. */
static void check_recovery(trial *t, const problem *p, answer expected, wm_status status, outcome *o,
                           bool retry) {
    if (status == WM_OK) {
        check_answer(t, collect(t, p, o), expected);
        return;
    }
    TRIAL_CHECK(t, !o->paths && !o->matches && *wm_context_error(t->ctx));
    if (retry) {
        problem again = *p;
        again.signal = o->signal;
        check_answer(t, solve(t, t->ctx, &again), expected);
    }
    free_outcome(o);
}

static void upset_each_step(const dtw_rig *r, uint64_t number, fault_kind kind) {
    enum { RETRY_PERIOD = 5 };
    trial t = open_trial(r, number);
    const wish w = {.call = (call)(number % CALLS), 1500, 20, 150, .huge_values = number / CALLS % 2};
    const problem p = random_problem(&t, w);
    const answer expected = expect(&t, &p);
    const size_t told = strlen(t.story);
    for (fault f = {.kind = kind}; !f.passed; f.step++) {
        t.story[told] = 0;
        tell(&t, ", step %" PRId64, f.step);
        renew_context(&t);
        outcome o = prepare_outcome(&t, &p);
        begin_fault(&f, t.ctx);
        const wm_status status = attempt(t.ctx, &p, &o);
        end_fault(&f, status);
        check_recovery(&t, &p, expected, status, &o,
                       (uint64_t)f.step % RETRY_PERIOD == number % RETRY_PERIOD);
    }
    close_trial(&t);
}

void allocation_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_ALLOCATION); }
void cancel_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_CANCEL); }

#ifdef WM_EMULATOR

void device_fault_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_DEVICE); }

void model_case(const dtw_rig *r, uint64_t number) {
    emulate_other_cards(number);
    trial t = open_trial(r, number);
    const problem p = random_problem(&t, usual_wish(&t, (call)(number % CALLS)));
    check_answer(&t, solve(&t, t.ctx, &p), expect(&t, &p));
    close_trial(&t);
    emulator_reset(NULL);
}

#endif

/* Any budget gives the same answer or says that it is too small, and a modest one is enough. */
void budget_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const problem p = random_problem(&t, usual_wish(&t, (call)(number % CALLS)));
    const answer expected = expect(&t, &p);
    const int64_t enough = by_size(&t, 8, 32, 256) << 20;
    wm_status status = WM_OK;
    for (int64_t budget = between(&t, 2000, 8000); budget < 4 * enough; budget *= 4) {
        tell(&t, ", budget %" PRId64, budget);
        renew_context(&t);
        TRIAL_OK(&t, wm_context_set_memory(t.ctx, budget));
        outcome o = prepare_outcome(&t, &p);
        status = attempt(t.ctx, &p, &o);
        if (status != WM_OK) check_failure(&t, status, WM_ENOMEM, "budget");
        check_recovery(&t, &p, expected, status, &o, false);
    }
    TRIAL_OK(&t, status);
    close_trial(&t);
}
