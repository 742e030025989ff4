/* The harness for the mapping of nanopore signal. Cases are tiny, but large on a real card, unless --size
 * says otherwise. */
#include "nanopore/suites.h"

typedef const dtw_rig *rig_pointer;
static void check_rig(const dtw_rig *r) { CHECK_EQUAL(wm_memory_used(r->rig.inputs), 0); }
#define LARGEST_SIZE LARGE

#include "support/harness.h"

static const suite suites[] = {
    {"reference", reference_case, 16, UINT64_MAX},
    {"spelling", spelling_case, 1, 1},
    {"reference-refusals", reference_refusal_case, 1, 1},
    {"discoveries", discovery_case, 20, UINT64_MAX},
    {"events", events_case, 20, UINT64_MAX},
    {"growing-reads", growing_read_case, 40, UINT64_MAX},
    {"event-finding", event_finding_case, 2, UINT64_MAX},
    {"event-refusals", event_refusal_case, 1, 1},
    {"placing", placing_case, 4, UINT64_MAX},
    {"unmapped", unmapped_case, 2, UINT64_MAX},
    {"uneven-references", uneven_case, 3, UINT64_MAX},
    {"matching", matching_case, 6, UINT64_MAX},
    {"agreement", map_agreement_case, 6, UINT64_MAX},
    {"map-refusals", map_refusal_case, 1, 1},
    {"map-allocations", map_allocation_case, 2, UINT64_MAX},
    {"map-cancel", map_cancel_case, 2, UINT64_MAX},
    {"map-budgets", map_budget_case, 2, UINT64_MAX},
#ifdef WM_EMULATOR
    {"map-device-faults", map_device_fault_case, 2, UINT64_MAX},
#endif
    {"selection", selection_case, 4, UINT64_MAX},
    {"selection-repeats", repeat_selection_case, 2, UINT64_MAX},
    {"looks", looks_case, 6, UINT64_MAX},
    {"selector-mishaps", selector_mishap_case, 4, UINT64_MAX},
    {"selector-memory", selector_memory_case, 1, 1},
    {"selector-thrift", selector_thrift_case, 1, 1},
    {"selector-refusals", selector_refusal_case, 1, 1},
    {"chains", chain_case, 200, UINT64_MAX},
    {"partial-matches", partial_case, 6, UINT64_MAX},
    {"tandem-repeats", tandem_case, 1, UINT64_MAX},
    {"anchored", anchored_case, 8, UINT64_MAX},
    {"lone-blocks", lone_block_case, 2, UINT64_MAX},
    {"strangers", stranger_case, 1, UINT64_MAX},
    {"anchor-faults", anchor_fault_case, 1, 1},
};

int main(int argc, char **argv) {
    settings s = parse_settings(argc, argv, suites, COUNT_OF(suites));
    const int absence = look_for_back_ends(&s);
    if (absence) return absence;

    if (!s.size) s.size = usual_size(s.devices);
    const dtw_rig r = {{s.devices, s.isa, test_context()}, (int)s.size, s.verbose};
    run_suites(&s, &r);
    wm_context_free(r.rig.inputs);
    return 0;
}
