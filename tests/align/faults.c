/* Searches that run out of memory, lose a device or are canceled. None may leak or spoil its context. */
#include "support/faults.h"
#include "align/suites.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

/* It is small, yet has two portions and batches, a long target, and a score that saturates narrow lanes. The
 * number chooses between bounds, exact sweeps on both strands, and a mode without sweeps. */
static problem eventful_problem(const rig *r, uint64_t number) {
    uint64_t random = number;
    const char *letters = number % 3 == 0 ? "ARNDCQEGHILKMFPSTWYV" : "ACGT";
    texts queries = {0}, targets = {0};
    add_text(&queries, random_text(&random, letters, 40));
    add_text(&queries, random_text(&random, letters, 9));
    add_text(&targets, strdup(queries.items[0]));
    for (int i = 0; i < 5; i++)
        add_text(&targets, random_relative(&random, letters, queries.items[i % 2], 12));
    wm_scoring *scoring = number % 3 == 0 ? matrix_scoring(r->inputs, "PAM30", 10, 1)
                                          : match_scoring(r->inputs, 60, -70, 90, 20);
    problem p = make_problem(r, scoring, queries, targets);
    p.options.top = 2;
    p.options.mode = number % 3 == 2 ? (int32_t)random_between(&random, WM_GLOBAL, WM_OVERLAP) : WM_LOCAL;
    p.tuning = (wm_search_tuning){.portion_weight = 100,
                                  .batch_scores = number % 3 == 0 ? 0 : 1,
                                  .long_target = 30,
                                  .section_portions = number % 2 ? 0 : 1,
                                  .load_bytes = number % 3 == 1 ? 8 << 10 : 0,
                                  .strategy = number % 3 == 0 ? WM_STRATEGY_BOUNDS : WM_STRATEGY_EXACT};
    return p;
}

/* After a failure, the same context and database give the right hits. */
static void check_recovery(searcher s, const expected *e, wm_status status, wm_hits *hits) {
    if (status == WM_OK) {
        check_hits(e, hits);
        return;
    }
    CHECK(!hits);
    CHECK(*wm_context_error(s.ctx));
    check_search(s, e);
}

static void upset_each_step(const rig *r, uint64_t number, fault_kind kind, int64_t fewest_steps) {
    problem p = eventful_problem(r, number);
    expected e = expect(&p);
    fault f = {.kind = kind};
    for (; !f.passed; f.step++) {
        const searcher s = open_searcher(r, &p);
        wm_hits *hits = NULL;
        begin_fault(&f, s.ctx);
        const wm_status status = search(s, &p, &hits);
        end_fault(&f, status);
        check_recovery(s, &e, status, hits);
        close_searcher(s);
    }
    CHECK(f.step > fewest_steps);
    free_expected(&e);
    free_problem(&p);
}

void allocation_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_ALLOCATION, 20); }

/* Two stages begin and end. */
void cancel_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_CANCEL, 4); }

/* ---- Small budgets ---- */

/* Gives whether the search succeeded. */
static bool check_within_budget(const rig *r, const expected *e, int64_t budget) {
    const searcher s = open_searcher(r, e->problem);
    wm_hits *hits = NULL;
    CHECK_OK(s.ctx, wm_context_set_memory(s.ctx, budget));
    const wm_status status = search(s, e->problem, &hits);
    if (status != WM_OK) CHECK_FAILS(s.ctx, status, WM_ENOMEM, "budget");
    CHECK_OK(s.ctx, wm_context_set_memory(s.ctx, 0));
    check_recovery(s, e, status, hits);
    close_searcher(s);
    return status == WM_OK;
}

/* Any budget gives the same hits or says that it is too small, and a modest one is enough. */
void budget_case(const rig *r, uint64_t number) {
    enum { ENOUGH = 16 << 20 };
    uint64_t random = number;
    wm_scoring *scoring = random_scoring(r->inputs, &random);
    problem p = random_problem(r, &random, scoring, (shape){4, 70, 200, 70});
    p.tuning = (wm_search_tuning){.strategy = p.tuning.strategy};
    expected e = expect(&p);
    for (int64_t budget = random_between(&random, 1000, 3000); budget < ENOUGH; budget *= 3)
        check_within_budget(r, &e, budget);
    CHECK(check_within_budget(r, &e, ENOUGH));
    free_expected(&e);
    free_problem(&p);
}

#ifdef WM_EMULATOR

void device_fault_case(const rig *r, uint64_t number) { upset_each_step(r, number, FAULT_DEVICE, 10); }

/* ---- A card that others fill ---- */

/* They leave it 2 MB of 64: before the first search, or after one that sized the workers for an empty card.
 */
void crowded_case(const rig *r, uint64_t number) {
    enum { INSTALLED = 64 << 20, LEFT = 2 << 20 };
    emulator_machine machine = emulator_default_machine();
    machine.card[0].memory = INSTALLED;
    emulator_reset(&machine);
    problem p = eventful_problem(r, number);
    expected e = expect(&p);
    const searcher s = open_searcher(r, &p);
    const bool later = number % 2;
    wm_crew crew;
    if (later) CHECK_OK(s.ctx, wm_crew_choose(s.ctx, 0, &crew));
    void *theirs = NULL;
    CHECK_OK(s.ctx, wm_gpu_alloc(s.ctx, INSTALLED - LEFT, &theirs));
    check_search(s, &e);
    CHECK_EQUAL(s.database->crowded, later);
    wm_gpu_free(theirs);
    check_search(s, &e);
    CHECK(!s.database->crowded);
    close_searcher(s);
    emulator_reset(NULL);
    free_expected(&e);
    free_problem(&p);
}

/* ---- Other cards ---- */

void model_case(const rig *r, uint64_t number) {
    emulate_other_cards(number);
    random_case(r, number);
    emulator_reset(NULL);
}

#endif
