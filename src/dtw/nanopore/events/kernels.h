/* Segmenting reads on either kind of device. */
#ifndef WM_DTW_NANOPORE_EVENTS_KERNELS_H
#define WM_DTW_NANOPORE_EVENTS_KERNELS_H

#include "dtw/nanopore/events/steps.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For one instruction set. It polls for cancellation within a long read. */
typedef struct wm_event_kernel {
    wm_status (*segment)(wm_context *ctx, const wm_event_rules *rules, const wm_cutting *read,
                         wm_read_events *outcome);
} wm_event_kernel;

/* The arrays are on the card, and `count` is at least 1. It gives a cudaError_t. */
int wm_segment_launch(const wm_event_rules *rules, const wm_cutting *reads, int32_t count,
                      wm_read_events *outcomes, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
