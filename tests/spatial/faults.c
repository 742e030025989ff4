/* Calls that run out of memory, lose a device or are canceled. None may leak or spoil its context, tree or
 * cursor. The number of a case chooses its call. */
#include "spatial/suites.h"

#include "runtime/context.h"
#include "support/watcher.h"

static problem small_problem(trial *t, uint64_t number, int64_t rows) {
    wish w = {
        .call = (call)(number % CALLS), .left_rows = rows, .right_rows = rows, .work = 40 * rows * rows};
    w.left_kind = rarely(t, 3) ? WM_POINT : any_kind(t);
    w.right_kind = any_kind(t);
    problem p = random_layers(t, random_style(t, rows / 4), w);
    p.max_pairs = 2 * rows;
    choose_question(t, &p);
    vary_options(t, &p);
    give_problem(t, &p);
    return p;
}

/* There are enough points for the shortcut that they take through few polygons. */
static problem crowded_problem(trial *t, uint64_t number) {
    const sketch areas = random_layer(t, random_style(t, 4), WM_POLYGON, 100, 20);
    const sketch points = awkward_points(t, &areas, 2500);
    problem p = pose(t, (call)(number % CALLS), &points, &areas);
    p.max_pairs = INT64_MAX;
    give_problem(t, &p);
    return p;
}

static problem any_problem(trial *t, uint64_t number, int64_t rows) {
    return number % 5 == 4 ? crowded_problem(t, number) : small_problem(t, number, rows);
}

/* Makes the attempt's calls, with a mishap at the given step of them all. It gives whether they got that far.
 */
typedef bool (*mishap)(trial *t, attempt *a, int64_t step);

static void try_each_step(const dtw_rig *r, uint64_t number, mishap befall) {
    trial t = open_trial(r, number);
    problem p = any_problem(&t, number, 40);
    const answer expected = expect(&t, &p);
    if (p.max_pairs < expected.count) p.max_pairs = expected.count * 3 / 4; /* each chunk adds many steps */
    char *end_of_story = strchr(t.story, 0);
    for (int64_t step = 0, reached = true; reached; step++) {
        *end_of_story = 0;
        tell(&t, ", step %" PRId64, step);
        renew_context(&t);
        attempt a = begin_attempt(&t, &p, expected);
        reached = befall(&t, &a, step);
        TRIAL_CHECK(&t, reached || a.done);
        if (rarely(&t, p.call == CURSOR ? 2 : 4)) TRIAL_OK(&t, pursue(&t, &a));
        end_attempt(&a);
    }
    close_trial(&t);
}

static bool fail_allocation(trial *t, attempt *a, int64_t step) {
    wm_memory_fail_after(t->ctx, step);
    const wm_status status = pursue(t, a);
    if (status != WM_OK) check_failure(t, status, WM_ENOMEM, "memory");
    const bool reached = t->ctx->allocations_before_failure < 0;
    wm_memory_fail_after(t->ctx, -1);
    return reached;
}

void allocation_case(const dtw_rig *r, uint64_t number) { try_each_step(r, number, fail_allocation); }

static bool cancel_at_report(trial *t, attempt *a, int64_t step) {
    watcher w = {.cancel_at = step, .allows_unknown = true};
    wm_context_set_progress(t->ctx, watch, &w);
    while (!a->done && w.reports <= step) {
        w.stage = NULL;
        const wm_status status = advance(t, a);
        if (w.reports > step)
            check_failure(t, status, WM_ECANCELED, "canceled");
        else
            TRIAL_OK(t, status);
    }
    wm_context_set_progress(t->ctx, NULL, NULL);
    TRIAL_CHECK(t, w.reports > 0);
    return w.reports > step;
}

void cancel_case(const dtw_rig *r, uint64_t number) { try_each_step(r, number, cancel_at_report); }

#ifdef WM_EMULATOR

static bool fail_device_call(trial *t, attempt *a, int64_t step) {
    emulator_fail_after(step);
    const wm_status status = pursue(t, a); /* a failed release need not fail it */
    const char *failed = emulator_failed_call();
    emulator_fail_after(-1);
    tell(t, ", %s", failed ? failed : "no fault");
    TRIAL_CHECK(t, status == WM_OK || status == WM_ENOMEM || status == WM_EDEVICE);
    return failed != NULL;
}

void device_fault_case(const dtw_rig *r, uint64_t number) { try_each_step(r, number, fail_device_call); }

void model_case(const dtw_rig *r, uint64_t number) {
    emulate_other_cards(number);
    trial t = open_trial(r, number);
    const problem p = small_problem(&t, number, 100);
    check_answer(&t, &p, expect(&t, &p));
    TRIAL_CHECK(&t, emulator_count().launches > 0);
    close_trial(&t);
    emulator_reset(NULL);
}

#endif

/* ---- Budgets ---- */

/* Any budget gives the same answer or says that it is too small, and a modest one is enough. */
void budget_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const problem p = any_problem(&t, number, by_size(&t, 150, 500, 1000));
    const answer expected = expect(&t, &p);
    const int64_t enough = (16 << 20) + (p.call == COUNT ? 0 : 64 * expected.count);
    for (int64_t budget = between(&t, 4000, 8000), successes = 0; successes < 3; budget *= 2) {
        tell(&t, ", budget %" PRId64, budget);
        renew_context(&t);
        TRIAL_OK(&t, wm_context_set_memory(t.ctx, budget));
        attempt a = begin_attempt(&t, &p, expected);
        const wm_status status = pursue(&t, &a);
        if (status != WM_OK) check_failure(&t, status, WM_ENOMEM, "budget");
        TRIAL_CHECK(&t, status == WM_OK || budget < enough);
        successes += status == WM_OK;
        end_attempt(&a);
    }
    close_trial(&t);
}

/* Counts and chunks need no more memory for many pairs than for few. A whole result is given room. */
static void check_batches(trial *t, problem p, answer expected) {
    const int64_t rows = p.left.layer.rows,
                  result = p.call == JOIN || p.call == NEAREST ? 64 * expected.count : 0;
    give_problem(t, &p);
    renew_context(t);
    TRIAL_OK(t, wm_context_set_memory(t->ctx, (256 << 10) + rows * rows / 2 + result));
    check_answer(t, &p, expected);
}

/* The boxes that meet would fill the budget several times over. What a pair takes depends on the options. */
void batches_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t rows = by_size(&t, 400, 1500, 4000);
    const bool boxes = number / CALLS % 2;
    const style s = {.grid.unit = 1, .cells = 1000, .reach = 1000, .vertices = 2};
    const sketch windows = random_layer(&t, s, boxes ? WM_BOX : WM_LINESTRING, rows, INT64_MAX);
    const sketch points = random_layer(&t, s, WM_POINT, 2 * rows, INT64_MAX);
    const call c = (call)(number % CALLS);
    problem p = rarely(&t, 4) ? pose(&t, c, NULL, &windows) : pose(&t, c, &windows, &points);
    p.k = rows / 10;
    p.max_pairs = INT64_MAX;
    const answer expected = expect(&t, &p);
    for (p.options.unordered = 0; p.options.unordered < 2; p.options.unordered++) {
        p.options.index_bits = p.options.unordered || rarely(&t, 2) ? 64 : 32;
        check_batches(&t, p, expected);
    }
    close_trial(&t);
}
