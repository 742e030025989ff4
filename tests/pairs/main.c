/* The harness that holds every back end's alignments of pairs to tests/reference. */
#include "align/knowns.h"
#include "pairs/kinds.h"
#include "pairs/suites.h"

typedef const rig *rig_pointer;
static void check_rig(const rig *r) { CHECK_EQUAL(wm_memory_used(r->inputs), 0); }

#include "support/harness.h"

static const suite suites[] = {
    {"small", small_random_case, 100, UINT64_MAX},
    {"small-widths", small_width_case, WIDTH_CASES, UINT64_MAX},
    {"small-scores", small_score_case, SCORE_CASES, UINT64_MAX},
    {"small-ties", small_tie_case, 16, UINT64_MAX},
    {"small-strange", small_strange_case, 30, UINT64_MAX},
    {"small-crowds", small_crowd_case, 0, 4},
    {"pieces", piece_case, 50, UINT64_MAX},
    {"random", random_case, 100, UINT64_MAX},
    {"widths", width_case, 10, UINT64_MAX},
    {"scores", score_case, 8, UINT64_MAX},
    {"ties", tie_case, 16, UINT64_MAX},
    {"lopsided", lopsided_case, 3, UINT64_MAX},
    {"crowds", crowd_case, 0, 4},
    {"reuse", reuse_case, 10, UINT64_MAX},
    {"known", known_case, KNOWN_CASES, KNOWN_CASES},
    {"strange", strange_case, 20, UINT64_MAX},
    {"resident", resident_case, RESIDENT_CASES, UINT64_MAX},
    {"allocations", allocation_case, 4, 100},
    {"cancel", cancel_case, 4, 100},
    {"jobs", job_case, 4, 1000},
    {"budgets", budget_case, 4, 1000},
    {"thin-budget", thin_budget_case, 2, 100},
#ifdef WM_EMULATOR
    {"device-faults", device_fault_case, 2, 100},
    {"models", model_case, 15, UINT64_MAX},
#endif
};

int main(int argc, char **argv) {
    const settings s = parse_settings(argc, argv, suites, COUNT_OF(suites));
    const int absence = look_for_back_ends(&s);
    if (absence) return absence;

    const rig r = {s.devices, s.isa, test_context()};
    run_suites(&s, &r);
    wm_context_free(r.inputs);
    return 0;
}
