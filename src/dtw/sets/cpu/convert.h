/* Reading values of any type on the host. */
#ifndef WM_DTW_SETS_CPU_CONVERT_H
#define WM_DTW_SETS_CPU_CONVERT_H

#include "dtw/sets/passes.h"

enum { WM_RUN = 256 };

/* Reads up to WM_RUN items that are `step` bytes apart. */
void wm_read_run(wm_type type, const char *from, int64_t step, int64_t count, double *to);

/* Writes the samples of a part from `begin` to `end` as the placing asks, but unscaled. */
void wm_convert_stretch(const wm_placing *placing, int64_t part, int64_t begin, int64_t end, void *to);

/* Makes one sample a gap. */
void wm_write_gap(const wm_placing *placing, void *to);

#endif
