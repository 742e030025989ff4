/* A signal's chores on a card. Each launcher gives a cudaError_t. */
#ifndef WM_DTW_SIGNAL_KERNELS_H
#define WM_DTW_SIGNAL_KERNELS_H

#include "dtw/signal/pouring.h"
#include "dtw/signal/summary.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

int wm_summary_launch(const wm_summary_level *level, wm_stream stream);

/* There is at least one portion, and `most_room` is that of the largest. */
int wm_pouring_launch(const wm_pouring *pouring, int64_t most_room, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
