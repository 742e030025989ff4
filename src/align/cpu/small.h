/* Aligning a batch of small pairs on the context's threads. */
#ifndef WM_ALIGN_CPU_SMALL_H
#define WM_ALIGN_CPU_SMALL_H

#include "align/backend.h"

WM_MUST_CHECK wm_status wm_cpu_align_small(wm_context *ctx, const wm_small_batch *batch,
                                           wm_small_outcome *outcome);

#endif
