/* The suites. Each runs one case, which its number settles. */
#ifndef WM_TESTS_SPATIAL_SUITES_H
#define WM_TESTS_SPATIAL_SUITES_H

#include "spatial/problem.h"

/* planar.c */
enum { PAIRS_OF_KINDS = KINDS * KINDS, RELATED_KINDS = 12, EDGY_SIZES = 10, PILES = 3 };
void kinds_case(const dtw_rig *r, uint64_t number);
void predicates_case(const dtw_rig *r, uint64_t number);
void nearest_case(const dtw_rig *r, uint64_t number);
void distances_case(const dtw_rig *r, uint64_t number);
void outlines_case(const dtw_rig *r, uint64_t number);
void sizes_case(const dtw_rig *r, uint64_t number);
void skew_case(const dtw_rig *r, uint64_t number);
void extremes_case(const dtw_rig *r, uint64_t number);
void crowd_case(const dtw_rig *r, uint64_t number);
void pile_case(const dtw_rig *r, uint64_t number);

/* sphere.c */
void sphere_case(const dtw_rig *r, uint64_t number);

/* trees.c */
enum { CLUSTERINGS = 6 };
void levels_case(const dtw_rig *r, uint64_t number);
void leaves_case(const dtw_rig *r, uint64_t number);
void moves_case(const dtw_rig *r, uint64_t number);

/* throngs.c */
enum { THRONG_KINDS = 4 };
void throng_case(const dtw_rig *r, uint64_t number);

/* streams.c */
void stream_case(const dtw_rig *r, uint64_t number);

/* refusals.c */
void refusal_case(const dtw_rig *r, uint64_t number);

/* faults.c */
void allocation_case(const dtw_rig *r, uint64_t number);
void cancel_case(const dtw_rig *r, uint64_t number);
void device_fault_case(const dtw_rig *r, uint64_t number);
void model_case(const dtw_rig *r, uint64_t number);
void budget_case(const dtw_rig *r, uint64_t number);
void batches_case(const dtw_rig *r, uint64_t number);

/* large.c */
enum { WORKLOADS = 12, HUGE_JOINS = 3 };
void agreement_case(const dtw_rig *r, uint64_t number);
void overgrown_case(const dtw_rig *r, uint64_t number);
void huge_case(const dtw_rig *r, uint64_t number);

#endif
