/* The public calls on random problems. */
#include "dtw/problem.h"
#include "dtw/suites.h"

/* A limit on the distance is that of some match, or the double just below. */
static void check_problem(trial *t, problem *p) {
    const answer expected = expect(t, p);
    check_answer(t, solve(t, t->ctx, p), expected);
    if ((p->call != NEAREST && p->call != SCAN && p->call != LOCATE) || expected.rows == 0 || !rarely(t, 3))
        return;
    const double distance = expected.numbers[between(t, 1, expected.rows) * expected.width - 1];
    p->terms.options.max_distance = rarely(t, 3) ? nextafter(distance, 0) : distance;
    tell(t, ", up to %.17g", p->terms.options.max_distance);
    check_answer(t, solve(t, t->ctx, p), expect(t, p));
}

static void check_wish(trial *t, wish w) {
    problem p = random_problem(t, w);
    check_problem(t, &p);
}

static void check_pairs(trial *t) { check_wish(t, usual_wish(t, PAIRS)); }
static void check_matrix(trial *t) { check_wish(t, usual_wish(t, MATRIX)); }
static void check_nearest(trial *t) { check_wish(t, usual_wish(t, NEAREST)); }
static void check_paths(trial *t) { check_wish(t, usual_wish(t, PATHS)); }
static void check_scan(trial *t) { check_wish(t, usual_wish(t, SCAN)); }
static void check_locate(trial *t) { check_wish(t, usual_wish(t, LOCATE)); }
static void check_measure(trial *t) { check_wish(t, usual_wish(t, MEASURE)); }

void pairs_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_pairs); }
void matrix_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_matrix); }
void nearest_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_nearest); }
void paths_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_paths); }
void scan_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_scan); }
void locate_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_locate); }
void measure_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_measure); }

static void check_overflow(trial *t) {
    wish w = usual_wish(t, (call)between(t, 0, CALLS - 1));
    w.huge_values = true;
    check_wish(t, w);
}

void overflow_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_overflow); }

/* One signal serves several calls, whose queries may differ in type and place. */
static void check_reuse(trial *t) {
    wish w = usual_wish(t, SCAN);
    problem p = random_problem(t, w);
    TRIAL_OK(t, wm_signal_create(t->ctx, &p.b.series, NULL, &p.signal));
    for (int turn = 0; turn < 3; turn++) {
        w.call = (call)between(t, SCAN, MEASURE);
        w.huge_values = rarely(t, 4);
        if (turn > 0) ask_again(t, &p, w);
        check_problem(t, &p);
    }
    wm_signal_free(p.signal);
}

void reuse_case(const dtw_rig *r, uint64_t number) { run_rounds(r, number, check_reuse); }

/* Problems beyond the reference get the same answer as from the CPU with its own settings. */
void agreement_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    wish w = {.call = (call)(number % MEASURE), .long_series = number / MEASURE % 2, .on_host = true};
    w.cells = by_size(&t, 3000000, 100000000, 3000000000);
    w.most_series = by_size(&t, 300, 2000, 20000);
    w.most_samples = by_size(&t, 20000, 300000, 1500000);
    const problem p = random_problem(&t, w);
    CHECK_OK(t.store.ctx, wm_context_set_devices(t.store.ctx, "cpu"));
    check_answer(&t, solve(&t, t.ctx, &p), solve(&t, t.store.ctx, &p));
    close_trial(&t);
}
