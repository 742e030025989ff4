/* The suites. Each checks the case with a given number, which is also its seed. */
#ifndef WM_TESTS_DTW_SUITES_H
#define WM_TESTS_DTW_SUITES_H

#include "dtw/trial.h"

/* These call a back end directly. */
void compare_case(const dtw_rig *r, uint64_t number);
void long_compare_case(const dtw_rig *r, uint64_t number);
void short_compare_case(const dtw_rig *r, uint64_t number);
void sift_case(const dtw_rig *r, uint64_t number);
void long_sift_case(const dtw_rig *r, uint64_t number);
void profile_case(const dtw_rig *r, uint64_t number);
void tiled_profile_case(const dtw_rig *r, uint64_t number);
void resumed_profile_case(const dtw_rig *r, uint64_t number);
void follow_case(const dtw_rig *r, uint64_t number);
void fill_grid_case(const dtw_rig *r, uint64_t number);
void trace_case(const dtw_rig *r, uint64_t number);

/* These go through the public calls. */
void pairs_case(const dtw_rig *r, uint64_t number);
void matrix_case(const dtw_rig *r, uint64_t number);
void nearest_case(const dtw_rig *r, uint64_t number);
void paths_case(const dtw_rig *r, uint64_t number);
void scan_case(const dtw_rig *r, uint64_t number);
void locate_case(const dtw_rig *r, uint64_t number);
void measure_case(const dtw_rig *r, uint64_t number);
void overflow_case(const dtw_rig *r, uint64_t number);
void reuse_case(const dtw_rig *r, uint64_t number);
void agreement_case(const dtw_rig *r, uint64_t number);
void refusal_case(const dtw_rig *r, uint64_t number);
void flaw_case(const dtw_rig *r, uint64_t number);
void allocation_case(const dtw_rig *r, uint64_t number);
void cancel_case(const dtw_rig *r, uint64_t number);
void budget_case(const dtw_rig *r, uint64_t number);
void outgrown_budget_case(const dtw_rig *r, uint64_t number);
void outgrown_path_case(const dtw_rig *r, uint64_t number);

/* Only with the emulator. */
void device_fault_case(const dtw_rig *r, uint64_t number);
void model_case(const dtw_rig *r, uint64_t number);
void small_cards_case(const dtw_rig *r, uint64_t number);
void shared_copy_case(const dtw_rig *r, uint64_t number);

/* These know the inside of one part of the library. */
void close_sift_case(const dtw_rig *r, uint64_t number);
void ragged_compare_case(const dtw_rig *r, uint64_t number);
void sets_case(const dtw_rig *r, uint64_t number);
void plans_case(const dtw_rig *r, uint64_t number);
void tiles_case(const dtw_rig *r, uint64_t number);
void picking_case(const dtw_rig *r, uint64_t number);
void tight_nearest_case(const dtw_rig *r, uint64_t number);
void many_matches_case(const dtw_rig *r, uint64_t number);
void tight_scan_case(const dtw_rig *r, uint64_t number);
void flat_scan_case(const dtw_rig *r, uint64_t number);
void long_signal_case(const dtw_rig *r, uint64_t number);
void chase_case(const dtw_rig *r, uint64_t number);
void flat_chase_case(const dtw_rig *r, uint64_t number);
void long_sum_case(const dtw_rig *r, uint64_t number);
void descent_case(const dtw_rig *r, uint64_t number);
void tight_paths_case(const dtw_rig *r, uint64_t number);
void planted_paths_case(const dtw_rig *r, uint64_t number);

#endif
