/* A scoring as the kernels for small pairs read it. */
#ifndef WM_ALIGN_CUDA_SMALL_TABLES_H
#define WM_ALIGN_CUDA_SMALL_TABLES_H

#include "align/cuda/small/kernels.h"

void wm_small_tables_fill(const wm_small_batch *batch, wm_small_tables *tables);

/* Whether equal bases score the highest, all other pairs of nucleotides the lowest, and every cost suits
 * packed lanes. */
bool wm_scoring_is_packable(const wm_scoring *scoring);

#endif
