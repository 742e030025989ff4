#ifndef WM_ALIGN_CUDA_SMALL_BATCH_H
#define WM_ALIGN_CUDA_SMALL_BATCH_H

#include "align/backend.h"

WM_MUST_CHECK wm_status wm_cuda_align_small(wm_worker *worker, const wm_small_batch *batch,
                                            wm_small_outcome *outcome);

#endif
