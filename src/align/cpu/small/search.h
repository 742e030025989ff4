/* Finding the best cells of many grids, in groups where that pays. */
#ifndef WM_ALIGN_CPU_SMALL_SEARCH_H
#define WM_ALIGN_CPU_SMALL_SEARCH_H

#include "align/cpu/small/grid.h"

/* Only neighbours are grouped, so like grids should be together, with the larger first. */
WM_MUST_CHECK wm_status wm_search_grids(wm_bench *bench, wm_modes modes, wm_grid *const *grids,
                                        int64_t count);

#endif
