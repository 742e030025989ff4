/* The harness that holds every back end's spatial joins to tests/reference, through the public interface. */
#include "dtw/harness.h"
#include "spatial/suites.h"

static const suite suites[] = {
    {"kinds", kinds_case, PAIRS_OF_KINDS, UINT64_MAX},
    {"predicates", predicates_case, RELATED_KINDS, UINT64_MAX},
    {"nearest", nearest_case, PAIRS_OF_KINDS, UINT64_MAX},
    {"distances", distances_case, 2 * KINDS, UINT64_MAX},
    {"outlines", outlines_case, 16, UINT64_MAX},
    {"sizes", sizes_case, EDGY_SIZES, UINT64_MAX},
    {"skew", skew_case, 4 * SPREADS, UINT64_MAX},
    {"extremes", extremes_case, 28, UINT64_MAX},
    {"crowds", crowd_case, 8, UINT64_MAX},
    {"piles", pile_case, PILES, UINT64_MAX},
    {"throngs", throng_case, 2 * THRONG_KINDS, UINT64_MAX},
    {"sphere", sphere_case, 24, UINT64_MAX},
    {"levels", levels_case, 2 * KINDS, UINT64_MAX},
    {"leaves", leaves_case, CLUSTERINGS, UINT64_MAX},
    {"moves", moves_case, KINDS, UINT64_MAX},
    {"streams", stream_case, 0, CALLS},
    {"refusals", refusal_case, CALLS, UINT64_MAX},
    {"allocations", allocation_case, 3 * CALLS, UINT64_MAX},
    {"cancel", cancel_case, 2 * CALLS, UINT64_MAX},
    {"budgets", budget_case, 3 * CALLS, UINT64_MAX},
    {"batches", batches_case, 2 * CALLS, UINT64_MAX},
    {"overgrown", overgrown_case, 3 * KINDS, UINT64_MAX},
#ifdef WM_EMULATOR
    {"device-faults", device_fault_case, CALLS, UINT64_MAX},
    {"models", model_case, 15, UINT64_MAX},
#endif
    {"agreement", agreement_case, 0, WORKLOADS},
    {"huge", huge_case, 0, HUGE_JOINS},
};

int main(int argc, char **argv) { return run_harness(argc, argv, suites, COUNT_OF(suites)); }
