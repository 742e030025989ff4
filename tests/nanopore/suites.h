/* The suites. Each checks the case with a given number, which is also its seed. */
#ifndef WM_TESTS_NANOPORE_SUITES_H
#define WM_TESTS_NANOPORE_SUITES_H

#include "dtw/trial.h"

void reference_case(const dtw_rig *r, uint64_t number);
void spelling_case(const dtw_rig *r, uint64_t number);
void reference_refusal_case(const dtw_rig *r, uint64_t number);
void discovery_case(const dtw_rig *r, uint64_t number);
void events_case(const dtw_rig *r, uint64_t number);
void growing_read_case(const dtw_rig *r, uint64_t number);
void event_finding_case(const dtw_rig *r, uint64_t number);
void event_refusal_case(const dtw_rig *r, uint64_t number);

#endif
