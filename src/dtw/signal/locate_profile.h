/* The passes over the whole signal that give a chase its lows. */
#ifndef WM_DTW_SIGNAL_LOCATE_PROFILE_H
#define WM_DTW_SIGNAL_LOCATE_PROFILE_H

#include "dtw/signal/locate_chase.h"

/* Fills the lows of the bins from `first` to `end`, and counts the cells as progress. */
WM_MUST_CHECK wm_status wm_chase_profile(const wm_chase *chase, int64_t first, int64_t end);

/* The time that one call takes over the stretches whose run-up has grown. There is a hunt for each query. */
double wm_chase_strain(const wm_chase *chase, const wm_hunt *hunts, const wm_stretch *list, int64_t count);

/* Between rounds, raises the hunts' lows by a profile with a longer run-up, if the *strain of the calls so
 * far would have paid for it. That then starts again from 0. */
WM_MUST_CHECK wm_status wm_chase_profile_again(const wm_chase *chase, wm_hunt *hunts, double *strain);

#endif
