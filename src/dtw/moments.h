/* Means and deviations, and the scaling that follows from them. Kernels include this too.
 *
 * The moments of n > 1 values merge those of the first h and those of the rest, where h is the largest power
 * of two below n (Chan, Golub and LeVeque, 1979). So they depend on those values alone, a large offset costs
 * no accuracy, and a constant's deviation is exactly 0. The moments of all the windows of a signal still take
 * only log n passes: each doubles the length of the blocks that start at every sample, and a window collects
 * the blocks that the bits of n call for, from its last and shortest. */
#ifndef WM_DTW_MOMENTS_H
#define WM_DTW_MOMENTS_H

#include <float.h>
#include <math.h>

#include "runtime/anywhere.h"

/* Those of a single value x are {x, 0}. */
typedef struct wm_moments {
    double mean;
    double scatter; /* the sum of squared differences from the mean */
} wm_moments;

typedef struct wm_merger {
    double share, weight;
} wm_merger;

/* For two counts above 0. */
WM_ANYWHERE wm_merger wm_merger_of(double first_count, double second_count) {
    const double share = second_count / (first_count + second_count);
    const wm_merger merger = {share, first_count * share};
    return merger;
}

WM_ANYWHERE wm_moments wm_merge_moments(wm_merger merger, wm_moments first, wm_moments second) {
    const double step = second.mean - first.mean;
    const wm_moments both = {fma(step, merger.share, first.mean),
                             fma(step * step, merger.weight, first.scatter + second.scatter)};
    return both;
}

WM_ANYWHERE double wm_deviation_of(wm_moments moments, double count) { return sqrt(moments.scatter / count); }

/* In floats, z = fma(x - center, scale, shift), where the shift makes up for the rounding of the mean. In
 * doubles the shift is 0. A deviation too small to be a normal number of the type counts as none. */
typedef struct wm_scaler32 {
    float center, scale, shift;
} wm_scaler32;

typedef struct wm_scaler64 {
    double center, scale, shift;
} wm_scaler64;

WM_ANYWHERE wm_scaler32 wm_scaler32_of(wm_moments moments, double count) {
    const double deviation = wm_deviation_of(moments, count), scale = deviation < FLT_MIN ? 0 : 1 / deviation;
    const float center = (float)moments.mean;
    const wm_scaler32 scaler = {center, (float)scale, (float)((center - moments.mean) * scale)};
    return scaler;
}

WM_ANYWHERE wm_scaler64 wm_scaler64_of(wm_moments moments, double count) {
    const double deviation = wm_deviation_of(moments, count);
    const wm_scaler64 scaler = {moments.mean, deviation < DBL_MIN ? 0 : 1 / deviation, 0};
    return scaler;
}

WM_ANYWHERE float wm_scale32(wm_scaler32 scaler, float x) {
    return fmaf(x - scaler.center, scaler.scale, scaler.shift);
}
WM_ANYWHERE double wm_scale64(wm_scaler64 scaler, double x) {
    return fma(x - scaler.center, scaler.scale, scaler.shift);
}

#endif
