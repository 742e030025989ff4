/* Filling blocks with the context's threads. */
#ifndef WM_ALIGN_CPU_BLOCKS_H
#define WM_ALIGN_CPU_BLOCKS_H

#include "align/block.h"
#include "runtime/worker.h"

WM_MUST_CHECK wm_status wm_cpu_fill_blocks(wm_worker *worker, const wm_blocks *blocks);

#endif
