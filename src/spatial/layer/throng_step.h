/* The step that finds the throngs of arrange.h. */
#ifndef WM_SPATIAL_LAYER_THRONG_STEP_H
#define WM_SPATIAL_LAYER_THRONG_STEP_H

#include "spatial/atomic.h"
#include "spatial/shapes/walk.h"

enum { WM_MANY_PARTS = 512 }; /* a throng has more, and so more vertices too */

typedef struct wm_throng {
    int32_t first_member, end_member;
    wm_run run;
} wm_throng;

WM_ANYWHERE bool wm_is_throng(const wm_outlines *outlines, wm_throng row) {
    if (row.run.end - row.run.begin <= WM_MANY_PARTS) return false;
    if (row.end_member - row.first_member > WM_MANY_PARTS) return true;
    int32_t parts = 0;
    for (int32_t member = row.first_member; member < row.end_member; member++) {
        const wm_run run = wm_run_of_members(outlines, member, member + 1);
        parts += outlines->dimensions[member] == 0 ? run.end - run.begin : run.end_path - run.first_path;
    }
    return parts > WM_MANY_PARTS;
}

/* An item for each row. The throngs come in any order. */
typedef struct wm_find_throngs_step {
    wm_outlines outlines;
    int64_t *count; /* starts as 0 */
    wm_throng *throngs;
} wm_find_throngs_step;

WM_ANYWHERE void wm_find_throngs_item(const wm_find_throngs_step *step, int64_t row) {
    const int32_t *members = &step->outlines.row_members[row];
    const wm_throng throng = {members[0], members[1],
                              wm_run_of_members(&step->outlines, members[0], members[1])};
    if (wm_is_throng(&step->outlines, throng)) step->throngs[wm_atomic_add(step->count, 1)] = throng;
}

#endif
