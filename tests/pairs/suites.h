/* The suites. Each checks the case with a given number, which is also its seed. */
#ifndef WM_TESTS_PAIRS_SUITES_H
#define WM_TESTS_PAIRS_SUITES_H

#include "align/rig.h"

enum { RESIDENT_CASES = 8 };

/* These call a back end directly. */
void small_random_case(const rig *r, uint64_t number);
void small_width_case(const rig *r, uint64_t number);
void small_score_case(const rig *r, uint64_t number);
void small_tie_case(const rig *r, uint64_t number);
void small_crowd_case(const rig *r, uint64_t number);
void small_strange_case(const rig *r, uint64_t number);
void piece_case(const rig *r, uint64_t number);

/* These go through the public call. */
void random_case(const rig *r, uint64_t number);
void width_case(const rig *r, uint64_t number);
void score_case(const rig *r, uint64_t number);
void tie_case(const rig *r, uint64_t number);
void lopsided_case(const rig *r, uint64_t number);
void crowd_case(const rig *r, uint64_t number);
void reuse_case(const rig *r, uint64_t number);
void known_case(const rig *r, uint64_t number);
void strange_case(const rig *r, uint64_t number);
void resident_case(const rig *r, uint64_t number);
void allocation_case(const rig *r, uint64_t number);
void cancel_case(const rig *r, uint64_t number);
void job_case(const rig *r, uint64_t number);
void budget_case(const rig *r, uint64_t number);
void thin_budget_case(const rig *r, uint64_t number);

/* Only with the emulator. */
void device_fault_case(const rig *r, uint64_t number);
void model_case(const rig *r, uint64_t number);

#endif
