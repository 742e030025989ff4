/* The suites. Each checks the case with a given number, which is also its seed. */
#ifndef WM_TESTS_DTW_SUITES_H
#define WM_TESTS_DTW_SUITES_H

#include "dtw/trial.h"

/* These call a back end directly. */
void compare_case(const dtw_rig *r, uint64_t number);
void long_compare_case(const dtw_rig *r, uint64_t number);
void sift_case(const dtw_rig *r, uint64_t number);
void long_sift_case(const dtw_rig *r, uint64_t number);
void profile_case(const dtw_rig *r, uint64_t number);
void follow_case(const dtw_rig *r, uint64_t number);
void fill_grid_case(const dtw_rig *r, uint64_t number);
void trace_case(const dtw_rig *r, uint64_t number);

/* These go through the public calls. */

/* These know the inside of one part of the library. */
void picking_case(const dtw_rig *r, uint64_t number);
void tight_nearest_case(const dtw_rig *r, uint64_t number);
void tight_scan_case(const dtw_rig *r, uint64_t number);
void flat_scan_case(const dtw_rig *r, uint64_t number);
void long_signal_case(const dtw_rig *r, uint64_t number);

#endif
