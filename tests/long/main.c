/* The harness that holds wm_align_long to tests/reference. */
#include "long/suites.h"
#include "runtime/memory.h"

typedef const rig *rig_pointer;
static void check_rig(const rig *r) { CHECK_EQUAL(wm_memory_used(r->inputs), 0); }

#include "support/harness.h"

static const suite suites[] = {
    {"random", random_case, 40, UINT64_MAX}, {"ties", tie_case, 40, UINT64_MAX},
    {"gaps", gap_case, 40, UINT64_MAX},      {"thin", thin_case, 40, UINT64_MAX},
    {"tiny", tiny_case, 40, UINT64_MAX},     {"large", large_case, 2, UINT64_MAX},
    {"bounds", bound_case, 4, 100},          {"range", range_case, 2, 2},
    {"chromosome", chromosome_case, 8, 8},   {"long-run", long_run_case, 1, 1},
    {"resume", resume_case, 5, UINT64_MAX},  {"handover", handover_case, 2, 2},
    {"refusals", refusal_case, 1, 4},        {"damage", damage_case, 3, UINT64_MAX},
    {"allocations", allocation_case, 2, 12}, {"budget", budget_case, 1, 4},
    {"file-faults", file_fault_case, 2, 12},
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
