/* Aligning a batch of small pairs on the context's threads. */
#ifndef WM_ALIGN_CPU_SMALL_BATCH_H
#define WM_ALIGN_CPU_SMALL_BATCH_H

#include "align/backend.h"
#include "align/cpu/small/kernel.h"

/* However little memory is left, a thread needs up to this much for each letter of a query. */
enum { WM_CPU_BYTES_PER_ROW = 256 };

/* The back end's align_small, with a given kernel. */
WM_MUST_CHECK wm_status wm_cpu_align_small(wm_context *ctx, const wm_small_kernel *kernel,
                                           const wm_small_batch *batch, wm_small_outcome *outcome);

#endif
