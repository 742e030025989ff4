/* The way back through a matrix that is too large to trace whole. */
#ifndef WM_DTW_PATHS_DESCENT_H
#define WM_DTW_PATHS_DESCENT_H

#include "dtw/backend.h"

/* The most that the grids of one worker hold at a time, unless the series are many millions long. */
enum { WM_USUAL_GRID_BYTES = 64 << 20 };

/* Whether a back end may trace the patch, given what its `traceable` says. */
bool wm_is_traceable(const wm_dtw_backend *backend, int64_t traceable, const wm_patch *patch);

/* Gives the trail that the back end's trace would, and counts `worth` units of progress. The grids keep
 * within `room` bytes if that holds a few rows and columns. */
WM_MUST_CHECK wm_status wm_descend(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *matrix,
                                   int64_t room, double worth, wm_trail *trail);

#endif
