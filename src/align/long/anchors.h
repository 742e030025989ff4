/* Cells that a good alignment is likely to pass through. */
#ifndef WM_ALIGN_LONG_ANCHORS_H
#define WM_ALIGN_LONG_ANCHORS_H

#include "align/long/area.h"

typedef struct wm_chain {
    wm_point *points; /* on the area's diagonals, each below and to the right of the one before */
    int64_t count;
} wm_chain;

/* Gives at least one point. The caller frees them, even after a failure. */
WM_MUST_CHECK wm_status wm_find_anchors(wm_context *ctx, wm_area area, wm_alphabet alphabet, int threads,
                                        wm_chain *chain);

#endif
