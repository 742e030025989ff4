#ifndef WM_ALIGN_CUDA_BLOCKS_BATCH_H
#define WM_ALIGN_CUDA_BLOCKS_BATCH_H

#include "align/backend.h"

WM_MUST_CHECK wm_status wm_cuda_fill_blocks(wm_worker *worker, const wm_blocks *blocks);

#endif
