/* Calls that run out of memory, lose a device or are canceled. None may leak or spoil its context, tree or
 * cursor. The number of a case chooses its call. */
#include "support/faults.h"
#include "spatial/suites.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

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

/* The attempt's calls each start their progress afresh. */
static wm_status pursue_watched(trial *t, attempt *a, watcher *w) {
    wm_status status = WM_OK;
    for (; !a->done && status == WM_OK; w->stage = NULL) status = advance(t, a);
    return status;
}

static void upset_each_step(const dtw_rig *r, uint64_t number, fault_kind kind) {
    trial t = open_trial(r, number);
    problem p = any_problem(&t, number, 40);
    const answer expected = expect(&t, &p);
    if (p.max_pairs < expected.count) p.max_pairs = expected.count * 3 / 4; /* each chunk adds many steps */
    char *end_of_story = strchr(t.story, 0);
    fault f = {.kind = kind, .watcher.allows_unknown = true};
    for (; !f.passed; f.step++) {
        *end_of_story = 0;
        tell(&t, ", step %" PRId64, f.step);
        renew_context(&t);
        attempt a = begin_attempt(&t, &p, expected);
        begin_fault(&f, t.ctx);
        end_fault(&f, pursue_watched(&t, &a, &f.watcher));
        if (rarely(&t, p.call == CURSOR ? 2 : 4)) TRIAL_OK(&t, pursue(&t, &a));
        end_attempt(&a);
    }
    TRIAL_CHECK(&t, f.step > 1);
    close_trial(&t);
}

void allocation_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_ALLOCATION); }
void cancel_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_CANCEL); }

#ifdef WM_EMULATOR

void device_fault_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_DEVICE); }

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
