/* The suites. Each checks the case with a given number, which is also its seed. */
#ifndef WM_TESTS_ALIGN_SUITES_H
#define WM_TESTS_ALIGN_SUITES_H

#include "align/knowns.h"
#include "align/searcher.h"

enum { WIDTH_CASES = 50, SATURATION_CASES = 24 };

void random_case(const rig *r, uint64_t number);
void resident_case(const rig *r, uint64_t number);
void large_case(const rig *r, uint64_t number);
void width_case(const rig *r, uint64_t number);
void seam_case(const rig *r, uint64_t number);
void saturation_case(const rig *r, uint64_t number);
void tie_case(const rig *r, uint64_t number);
void decoy_case(const rig *r, uint64_t number);
void known_case(const rig *r, uint64_t number);
void allocation_case(const rig *r, uint64_t number);
void cancel_case(const rig *r, uint64_t number);
void budget_case(const rig *r, uint64_t number);

/* Only with the emulator. */
void device_fault_case(const rig *r, uint64_t number);
void crowded_case(const rig *r, uint64_t number);
void model_case(const rig *r, uint64_t number);

#endif
