/* The harness that holds every back end's fill_blocks to align/block.h. */
#include "align/backend.h"
#include "align/rig.h"
#include "blocks/problem.h"
#include "runtime/progress.h"
#include "runtime/scheduler.h"
#include "scoring/samples.h"

typedef const rig *rig_pointer;
static void check_rig(const rig *r) { CHECK_EQUAL(wm_memory_used(r->inputs), 0); }

#include "support/faults.h"
#include "support/harness.h"

enum { MOST_BLOCKS = 60 };

/* The blocks of one call. */
typedef struct trial {
    uint64_t random;
    wm_scoring *scoring;
    wm_context *ctx;
    int count;
    problem problems[MOST_BLOCKS];
    wm_block blocks[MOST_BLOCKS];
} trial;

static trial *begin_trial(const rig *r, uint64_t number, uint64_t salt) {
    trial *t = allocate(1, sizeof *t);
    t->random = number * 16 + salt;
    t->scoring = random_scoring(r->inputs, &t->random);
    t->ctx = open_context(r, (int32_t)random_between(&t->random, 1, 5));
    return t;
}

static int32_t size_between(trial *t, int32_t low, int32_t high) {
    return (int32_t)random_between(&t->random, low, high);
}

static void add_block(trial *t, recipe r) {
    t->problems[t->count] = make_problem(t->scoring, r, &t->random);
    t->blocks[t->count] = t->problems[t->count].block;
    t->count++;
}

static wm_status fill_on_worker(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    trial *t = user;
    const wm_blocks blocks = {t->scoring, floor_of(t->scoring), t->blocks, t->count};
    return wm_align_backend_of(worker)->fill_blocks(worker, &blocks);
}

static wm_status fill(trial *t) {
    wm_crew crew;
    const wm_status status = wm_crew_choose(t->ctx, 1, &crew);
    return status == WM_OK ? wm_crew_run(crew, 1, fill_on_worker, t) : status;
}

static void end_trial(trial *t, bool filled) {
    for (int b = 0; b < t->count; b++) {
        if (filled) check_problem(&t->problems[b], &t->blocks[b]);
        free_problem(&t->problems[b]);
    }
    close_context(t->ctx);
    wm_scoring_free(t->scoring);
    free(t);
}

static void run_trial(trial *t) {
    CHECK_OK(t->ctx, fill(t));
    end_trial(t, true);
}

/* ---- Suites ---- */

static void run_random(trial *t, recipe r) {
    for (int32_t count = size_between(t, 1, 3); count > 0; count--) {
        r.rows = size_between(t, 1, one_in(&t->random, 2) ? 40 : 700);
        r.columns = size_between(t, 1, one_in(&t->random, 3) ? 40 : 700);
        add_block(t, r);
    }
    run_trial(t);
}

static void random_case(const rig *r, uint64_t number) { run_random(begin_trial(r, number, 0), (recipe){0}); }

static void rough_case(const rig *r, uint64_t number) {
    run_random(begin_trial(r, number, 1), (recipe){.rough = true});
}

static void extreme_case(const rig *r, uint64_t number) {
    run_random(begin_trial(r, number, 2), (recipe){.extreme = true});
}

/* Whole stripes, whose scores fit in bytes, or nearly. */
static void low_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 8);
    const int32_t rows = size_between(t, WM_STRIPE, 2 * WM_STRIPE + 50), columns = size_between(t, 1, 700);
    add_block(t, (recipe){rows, columns, .rough = number % 4 == 3, .from_zero = true});
    run_trial(t);
}

/* Within one of a power of two, or of three stripes. */
static int32_t round_size(trial *t) {
    static const int32_t sizes[] = {2, 4, 8, 16, 32, 64, 128, 256, 256, 512, 768};
    const int32_t size = PICK(&t->random, sizes);
    return size + size_between(t, -1, 1);
}

static void size_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 3);
    const int32_t rows = round_size(t);
    add_block(t, (recipe){.rows = rows, .columns = round_size(t)});
    run_trial(t);
}

static void crowd_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 4);
    while (t->count < MOST_BLOCKS) {
        const int32_t rows = size_between(t, 1, one_in(&t->random, 4) ? 600 : 30);
        add_block(t, (recipe){.rows = rows, .columns = size_between(t, 1, 500)});
    }
    run_trial(t);
}

/* Enough for several threads, or warps, to follow each other down one block. */
static void large_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 5);
    const int32_t rows = size_between(t, 1800, 2600), columns = size_between(t, 2200, 3000);
    add_block(t, (recipe){rows, columns, .rough = number % 4 == 3, .corridor = number % 2 == 0});
    run_trial(t);
}

/* Enough for five. */
static void huge_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 9);
    add_block(t, (recipe){4000, 4000, .rough = number % 4 == 3, .corridor = number % 2 == 0});
    add_block(t, (recipe){.rows = 1000, .columns = 100});
    run_trial(t);
}

/* Fails the first allocation, then the second, and so on. */
static void allocation_case(const rig *r, uint64_t number) {
    for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
        trial *t = begin_trial(r, number, 6);
        for (int b = 0; b < 3; b++) add_block(t, (recipe){.rows = 300, .columns = 20});
        begin_fault(&f, t->ctx);
        const wm_status status = fill(t);
        end_fault(&f, status);
        end_trial(t, status == WM_OK);
    }
}

static bool refuse(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return false;
}

static void cancel_case(const rig *r, uint64_t number) {
    trial *t = begin_trial(r, number, 7);
    add_block(t, (recipe){.rows = 600, .columns = 100});
    wm_crew crew;
    CHECK_OK(t->ctx, wm_crew_choose(t->ctx, 1, &crew));
    CHECK_OK(t->ctx, wm_worker_start(crew.workers));
    wm_context_set_progress(t->ctx, refuse, NULL);
    wm_progress_begin(t->ctx, "filling", 1);
    CHECK_EQUAL(fill_on_worker(t, 0, crew.workers), WM_ECANCELED);
    CHECK_EQUAL(wm_progress_end(t->ctx, WM_OK), WM_ECANCELED);
    end_trial(t, false);
}

static const suite suites[] = {
    {"sizes", size_case, 40, UINT64_MAX},   {"random", random_case, 40, UINT64_MAX},
    {"rough", rough_case, 20, UINT64_MAX},  {"extreme", extreme_case, 20, UINT64_MAX},
    {"low", low_case, 30, UINT64_MAX},      {"crowd", crowd_case, 1, UINT64_MAX},
    {"large", large_case, 2, UINT64_MAX},   {"huge", huge_case, 0, UINT64_MAX},
    {"allocations", allocation_case, 1, 3}, {"cancel", cancel_case, 1, 3}};

int main(int argc, char **argv) {
    const settings s = parse_settings(argc, argv, suites, COUNT_OF(suites));
    const int absence = look_for_back_ends(&s);
    if (absence) return absence;

    const rig r = {s.devices, s.isa, test_context()};
    run_suites(&s, &r);
    wm_context_free(r.inputs);
    return 0;
}
