#ifndef WM_TESTS_LONG_SUITES_H
#define WM_TESTS_LONG_SUITES_H

#include "long/trial.h"

/* results.c */
void random_case(const rig *r, uint64_t number);
void tie_case(const rig *r, uint64_t number);
void gap_case(const rig *r, uint64_t number);
void thin_case(const rig *r, uint64_t number);
void tiny_case(const rig *r, uint64_t number);

/* large.c */
void large_case(const rig *r, uint64_t number);

/* limits.c */
void bound_case(const rig *r, uint64_t number);
void range_case(const rig *r, uint64_t number);
void chromosome_case(const rig *r, uint64_t number);
void long_run_case(const rig *r, uint64_t number);

/* faults.c */
void allocation_case(const rig *r, uint64_t number);
void file_fault_case(const rig *r, uint64_t number);
void budget_case(const rig *r, uint64_t number);
void resume_case(const rig *r, uint64_t number);
void handover_case(const rig *r, uint64_t number);
void refusal_case(const rig *r, uint64_t number);
void damage_case(const rig *r, uint64_t number);

#endif
