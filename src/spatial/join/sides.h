/* The two sides of a batch as its steps see them, and the rules that pair them. */
#ifndef WM_SPATIAL_JOIN_SIDES_H
#define WM_SPATIAL_JOIN_SIDES_H

#include <warpmatch/spatial.h>

#include "spatial/layer/rows.h"
#include "spatial/pack.h"
#include "spatial/shapes/outlines.h"

typedef struct wm_side {
    wm_pack pack;
    wm_outlines outlines; /* all zeros for boxes and points */

    /* The row of the pack that is the outlines' first, and that a figure's row counts from. */
    int32_t outlined_from;
} wm_side;

typedef struct wm_sides {
    wm_side left, right;
    int64_t first_row; /* of the batch in the left layer; the steps count from it */
    int64_t diagonal;
    int32_t predicate, metric, exclude;
    double distance;      /* infinite for none */
    wm_strided distances; /* or one for each left row */
} wm_sides;

WM_ANYWHERE wm_figure wm_figure_at(const wm_side *side, int64_t position) {
    const wm_figure figure = {wm_box_at(&side->pack.level[0], position),
                              side->outlines.row_members ? &side->outlines : NULL,
                              side->pack.rows[position] - side->outlined_from};
    return figure;
}

/* How far a left row reaches. No distance is within a negative or NaN one. */
WM_ANYWHERE double wm_reach_of(const wm_sides *sides, int32_t row) {
    return sides->distances.first ? wm_real_at(&sides->distances, row) : sides->distance;
}

WM_ANYWHERE bool wm_is_excluded(const wm_sides *sides, const wm_figure *left, const wm_figure *right) {
    if (sides->exclude == WM_EXCLUDE_SAME_ROW)
        return sides->right.outlined_from + right->row - (sides->first_row + left->row) == sides->diagonal;
    return sides->exclude == WM_EXCLUDE_SAME_POINT && left->box.xmin == right->box.xmin &&
           left->box.ymin == right->box.ymin;
}

#endif
