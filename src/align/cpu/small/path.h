/* Tracing the path from corner to corner of a grid. */
#ifndef WM_ALIGN_CPU_SMALL_PATH_H
#define WM_ALIGN_CPU_SMALL_PATH_H

#include "align/cpu/small/solo.h"

/* CIGARs, each from its last run to its first. */
typedef struct wm_run_list {
    uint32_t *runs;
    int64_t count, capacity;
} wm_run_list;

/* Adds the CIGAR of a grid whose goal is the path's score. The gaps are as in wm_piece. */
WM_MUST_CHECK wm_status wm_trace_grid(wm_bench *bench, wm_grid grid, uint8_t begin_gap, uint8_t end_gap,
                                      wm_run_list *list);

/* Likewise for the box of a local alignment, right after the search back that found its begin. */
WM_MUST_CHECK wm_status wm_trace_after(const wm_solo *back, wm_grid box, wm_run_list *list);

#endif
