/* The loops that gain from wide vectors and a fused multiply-add, for one instruction set. */
#ifndef WM_DTW_SETS_CPU_LOOPS_H
#define WM_DTW_SETS_CPU_LOOPS_H

#include "dtw/sets/passes.h"

typedef struct wm_set_loops {
    /* The greatest wm_magnitude_bits of so many floats or doubles. */
    uint64_t (*largest)(const void *values, int64_t count, bool wide);

    /* Z-normalises or rescales one series of a rack in place. */
    void (*scale)(void *samples, int64_t length, int32_t channels, const wm_form *form);
} wm_set_loops;

#endif
