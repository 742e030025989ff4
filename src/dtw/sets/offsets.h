/* The lengths of a set's series. */
#ifndef WM_DTW_SETS_OFFSETS_H
#define WM_DTW_SETS_OFFSETS_H

#include "dtw/sets/set.h"

/* Brings the caller's offsets to the host and checks them, which settles the set's lengths. */
WM_MUST_CHECK wm_status wm_set_read_offsets(wm_worker *worker, wm_set *set);

/* Sums up set->offsets, and frees them if all the lengths are equal. */
void wm_set_settle_lengths(wm_set *set);

#endif
