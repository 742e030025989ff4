/* Mapping that is refused, runs out of memory, loses a device or is canceled. None may leak or spoil its
 * context. */
#include "support/faults.h"
#include "nanopore/errand.h"
#include "nanopore/suites.h"

static void check_refused(trial *t, errand e, const char *words) {
    wm_mappings *m = NULL;
    CHECK_FAILS(t->ctx, attempt_errand(t->ctx, &e, &m), WM_EINVAL, words);
}

#define CHECK_REFUSED(change, words) (e = usual, e.change, check_refused(&t, e, words))

void map_refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.k = 2, .bases = 20});
    const int16_t samples[4] = {0};
    const int64_t offsets[] = {0, 4, 2};
    const errand usual = errand_of(&w, (wm_reads){samples, offsets, 1});
    errand e;
    CHECK_REFUSED(reads.count = 2, "read 1 fall from 4 to 2");
    CHECK_REFUSED(reads.samples = NULL, "samples are NULL");
    CHECK_REFUSED(event_options.max_events = -1, "max_events is -1");
    CHECK_REFUSED(options.size = 1, "size");
    CHECK_REFUSED(options.search = 2, "no search number 2");
    CHECK_REFUSED(options.min_events = -1, "min_events is -1");
    CHECK_REFUSED(options.blocks = 4, "only for the anchored search");

    wm_reference *reference = reference_of(&t, &w, NULL);
    wm_context *other = r->rig.inputs;
    wm_mappings *m = NULL;
    CHECK_FAILS(t.ctx, wm_map(t.ctx, NULL, &usual.reads, NULL, NULL, &m), WM_EINVAL, "reference is NULL");
    CHECK_FAILS(t.ctx, wm_map(t.ctx, reference, NULL, NULL, NULL, &m), WM_EINVAL, "reads are NULL");
    CHECK_FAILS(other, wm_map(other, reference, &usual.reads, NULL, NULL, &m), WM_EINVAL, "another context");
    CHECK_OK(t.ctx, wm_map(t.ctx, reference, &usual.reads, NULL, NULL, &m));
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* ---- Upsets ---- */

static wm_mappings *expect_mapped(const dtw_rig *r, const errand *e) {
    wm_mappings *expected = NULL;
    CHECK_OK(r->rig.inputs, wm_context_set_devices(r->rig.inputs, "cpu"));
    CHECK_OK(r->rig.inputs, attempt_errand(r->rig.inputs, e, &expected));
    CHECK(expected->target[0] == 0);
    return expected;
}

/* Checks the rows, if there are any, and leaves the context with no workers and no buffers. */
static void check_and_free(trial *t, wm_mappings *m, const wm_mappings *expected) {
    if (m) check_same_rows(t, m, expected, 0);
    wm_mappings_free(m);
    TRIAL_OK(t, wm_context_set_memory(t->ctx, 0));
    TRIAL_CHECK(t, wm_memory_used(t->ctx) == 0);
}

/* The number chooses the search. Steps are passed over by chance, up to `most_skipped` at a time. */
static void upset_each_step(const dtw_rig *r, uint64_t number, fault_kind kind, int64_t most_skipped) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.bases = 300});
    const errand e = short_errand(&t, &w, 1, 250, number);
    wm_mappings *expected = expect_mapped(r, &e);
    for (fault f = {.kind = kind}; !f.passed; f.step += 1 + between(&t, 0, most_skipped)) {
        wm_mappings *m = NULL;
        begin_fault(&f, t.ctx);
        end_fault(&f, attempt_errand(t.ctx, &e, &m));
        check_and_free(&t, m, expected);
    }
    wm_mappings_free(expected);
    close_world(&w);
    close_trial(&t);
}

void map_allocation_case(const dtw_rig *r, uint64_t number) {
    upset_each_step(r, number, FAULT_ALLOCATION, 0);
}
void map_cancel_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_CANCEL, 0); }

#ifdef WM_EMULATOR
/* Emulated mapping is slow. */
void map_device_fault_case(const dtw_rig *r, uint64_t number) { upset_each_step(r, number, FAULT_DEVICE, 6); }
#endif

/* Any budget gives the same rows or says that it is too small, and a modest one is enough. */
void map_budget_case(const dtw_rig *r, uint64_t number) {
    enum { ENOUGH = 8 << 20 };
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.bases = 300});
    const errand e = short_errand(&t, &w, 1, 250, number);
    wm_mappings *expected = expect_mapped(r, &e);
    wm_status status = WM_OK;
    for (int64_t budget = between(&t, 3000, 6000); budget < 2 * ENOUGH; budget *= 2) {
        wm_mappings *m = NULL;
        TRIAL_OK(&t, wm_context_set_memory(t.ctx, budget));
        status = attempt_errand(t.ctx, &e, &m);
        if (status != WM_OK) check_failure(&t, status, WM_ENOMEM, "budget");
        check_and_free(&t, m, expected);
    }
    TRIAL_OK(&t, status);
    wm_mappings_free(expected);
    close_world(&w);
    close_trial(&t);
}
