/* Sorts that run out of memory, lose a device, are canceled or get wrong offsets. None may leak or spoil its
 * context. */
#include "support/faults.h"
#include "sort/suites.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

static void check_success(const trial *t) {
    CHECK_OK(t->rig->ctx, call_trial(t));
    check_answer(t->problem, look_at_trial(t));
}

/* A call that ran out of memory has left the inputs alone. */
static void check_outcome(const trial *t, wm_status status) {
    char *const *memory = look_at_trial(t);
    if (status == WM_OK) check_answer(t->problem, memory);
    if (status == WM_ENOMEM) check_inputs_intact(t->problem, memory);
    if (status != WM_OK) check_outside_outputs(t->problem, memory);
}

/* Each allocation on the host in turn. */
void allocation_case(rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = make_problem(&random, eventful_recipe(&random, number));
    trial t = open_trial(r, &p, (wm_device){WM_CPU, 0});
    for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
        begin_fault(&f, r->ctx);
        const wm_status status = call_trial(&t);
        end_fault(&f, status);
        check_outcome(&t, status);
        if (status == WM_OK) break; /* a lack of memory has cut it into pieces, which promise less */
    }
    close_trial(&t);
    free_problem(&p);
}

/* Any budget gives the same answer or says that it is too small, and a modest one is enough. */
void budget_case(rig *r, uint64_t number) {
    enum { ENOUGH = 32 << 20 };
    uint64_t random = number;
    problem p = make_problem(&random, eventful_recipe(&random, number));
    trial t = open_trial(r, &p, random_home(r, &random));
    wm_status status = WM_ENOMEM;
    for (int64_t budget = 96; status != WM_OK; budget += budget / 2) {
        CHECK(budget < ENOUGH);
        CHECK_OK(r->ctx, wm_context_set_memory(r->ctx, budget));
        status = call_trial(&t);
        if (status != WM_OK) CHECK_FAILS(r->ctx, status, WM_ENOMEM, "budget");
        check_outcome(&t, status);
    }
    CHECK_OK(r->ctx, wm_context_set_memory(r->ctx, 0));
    close_trial(&t);
    free_problem(&p);
}

/* ---- Cancellation ---- */

/* A canceled sort in place keeps its items, and each value with its key, so repeating it gives the right
 * answer. That holds for integers, whose ties cannot be told apart, and when no indices record where they
 * were. */
void cancel_case(rig *r, uint64_t number) {
    uint64_t random = number;
    recipe what = eventful_recipe(&random, number);
    what.type = (wm_type){WM_INT, (uint8_t)(8 << random_between(&random, 0, 3)), 1};
    if (what.operation == ARGSORT) what.operation = SORT;
    problem p = make_problem(&random, what);
    trial t = open_trial(r, &p, (wm_device){WM_CPU, 0});
    for (fault f = {.kind = FAULT_CANCEL, .watcher.eager = true};; f.step += 1 + f.step / 2) {
        begin_fault(&f, r->ctx);
        end_fault(&f, call_trial(&t));
        if (f.passed) break;
        check_success(&t);
        load_trial(&t);
    }
    check_answer(&p, look_at_trial(&t));
    close_trial(&t);
    free_problem(&p);
}

/* ---- Wrong offsets ---- */

static void spoil_offsets(problem *p, uint64_t *random) {
    const int64_t keys = p->recipe.shape.lengths[0], count = items_of(p->tensors[OFFSETS].shape);
    const size_t bytes = p->tensors[OFFSETS].type.bits / 8U;
    const int64_t most = bytes == 4 ? INT32_MAX : INT64_MAX,
                  outside[] = {-1, keys + 1, 3 * keys, most, -most - 1};
    int64_t *places = places_of(p, OFFSETS);
    const int64_t spoiled = one_in(random, 2) ? 1 : count;
    for (int64_t i = spoiled - 1; i >= 0;
         i--) { /* the last is surely wrong, and the others make segments overlap */
        const int64_t value =
            i ? random_between(random, 0, keys) : outside[random_between(random, 0, COUNT_OF(outside) - 1)];
        const int64_t place = places[random_between(random, 0, count - 1)];
        memcpy(p->blocks[OFFSETS].before + place, &value, bytes);
        memcpy(p->blocks[OFFSETS].after + place, &value, bytes);
    }
    free(places);
}

/* They are refused, or when trusted on a card do no harm outside the outputs. */
void bad_offsets_case(rig *r, uint64_t number) {
    uint64_t random = number;
    const bool long_ones = number % 8 == 7;
    recipe what = random_recipe(&random, (extent){1, {long_ones ? 50000 : random_between(&random, 1, 1000)}});
    what.operation = (operation)random_between(&random, SORT, long_ones ? ARGSORT : LEXSORT);
    what.cutting = long_ones ? FEW_LONG : POWER_LAW;
    what.k = 7;
    problem p = make_problem(&random, what);
    spoil_offsets(&p, &random);
    trial t = open_trial(r, &p, random_home(r, &random));
    p.options.trust_offsets = t.home.kind == WM_CPU; /* which the host ignores */
    CHECK_FAILS(r->ctx, call_trial(&t), WM_EINVAL, "the offsets");
    check_inputs_intact(&p, look_at_trial(&t));
    if (t.home.kind == WM_CUDA) {
        p.options.trust_offsets = true;
        CHECK_OK(r->ctx, call_trial(&t));
        check_outside_outputs(&p, look_at_trial(&t));
    }
    close_trial(&t);
    free_problem(&p);
}

#ifdef WM_EMULATOR

/* Each call of CUDA in turn, from a context's first. */
void device_fault_case(rig *r, uint64_t number) {
    uint64_t random = number;
    recipe what = eventful_recipe(&random, number);
    const bool small = items_of(what.shape) < 1000;
    if (!small)
        what.type = (wm_type){WM_INT, items_of(what.shape) < FLAT_LENGTH ? 8 : 32, 1}; /* for few passes */
    problem p = make_problem(&random, what);
    trial t = open_trial(r, &p, small && one_in(&random, 2) ? (wm_device){WM_CPU, 0} : r->device);
    for (fault f = {.kind = FAULT_DEVICE}; !f.passed; f.step++) {
        renew_context(r);
        load_trial(&t);
        const emulator_counts before = emulator_count();
        begin_fault(&f, r->ctx);
        const wm_status status = call_trial(&t);
        end_fault(&f, status);
        CHECK(emulator_count().allocations == before.allocations &&
              emulator_count().streams == before.streams);
        check_outcome(&t, status);
        if (status == WM_OK) continue;
        load_trial(&t);
        if (small) check_success(&t);
    }
    close_trial(&t);
    free_problem(&p);
}

/* Cards of each generation that is supported, with their own shared memory, and one without pools. */
void model_case(rig *r, uint64_t number) {
    static const emulator_card models[] = {{.shared_per_block = 64 << 10, .major = 7, .minor = 5},
                                           {.shared_per_block = 163 << 10, .major = 8, .without_pools = true},
                                           {.shared_per_block = 99 << 10, .major = 12}};
    static void (*const suites[])(rig *, uint64_t) = {length_case, segment_case, top_case, layout_case};
    uint64_t random = number;
    emulator_machine machine = emulator_default_machine();
    emulator_card *card = &machine.card[r->device.index];
    *card = models[number % COUNT_OF(models)];
    card->memory = 64 << 20;
    card->multiprocessors = (int)random_between(&random, 1, 5);
    close_rig(r);
    emulator_reset(&machine);
    open_rig(r);
    const uint64_t longer_rows = number * LENGTH_CASES + (uint64_t)random_between(&random, 33, 47);
    suites[number % COUNT_OF(suites)](r, longer_rows);
    close_rig(r);
    emulator_reset(NULL);
    open_rig(r);
}

#endif
