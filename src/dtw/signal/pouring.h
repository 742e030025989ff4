/* Copying stretches of floats or doubles from one layout to another. Kernels include this too. */
#ifndef WM_DTW_SIGNAL_POURING_H
#define WM_DTW_SIGNAL_POURING_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/anywhere.h"

/* In values, not samples. What the length leaves of the room is filled. */
typedef struct wm_portion {
    int64_t from, length;
    int64_t to, room;
} wm_portion;

typedef struct wm_pouring {
    const void *from;
    void *to;
    bool from_wide, to_wide; /* doubles, not floats */
    double filler;           /* it also takes the place of gaps */
    const wm_portion *portions;
    int64_t count;
} wm_pouring;

WM_ANYWHERE double wm_real_at(const void *values, bool wide, int64_t i) {
    return wide ? ((const double *)values)[i] : ((const float *)values)[i];
}

/* Writes value i of a portion's room. */
WM_ANYWHERE void wm_pour_value(const wm_pouring *pouring, wm_portion portion, int64_t i) {
    double value =
        i < portion.length ? wm_real_at(pouring->from, pouring->from_wide, portion.from + i) : INFINITY;
    if (value == INFINITY) value = pouring->filler;
    if (pouring->to_wide)
        ((double *)pouring->to)[portion.to + i] = value;
    else
        ((float *)pouring->to)[portion.to + i] = (float)value;
}

#endif
