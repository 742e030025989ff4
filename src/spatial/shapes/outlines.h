/* The one form in which kernels see shapes other than boxes and single points.
 *
 * A row is a list of *members*, a member a list of *paths*, and a path a list of vertices; any may be empty.
 * A member's dimension says whether its vertices are points (0), its paths lines (1), or its paths the rings
 * of one area under the even-odd rule (2). Only a collection has other than one member to a row.
 *
 * Every vertex v starts one *edge*, which ends at next[v]. That is v + 1 within a line or ring, the ring's
 * first vertex after its last, and v itself for a point or the end of a line.
 *
 * Consecutive edges lie near each other, so they need no sorting to be indexed; layer/arrange.h sees to rows
 * of very many parts. Box i of level 0 of the *chain* encloses the WM_CHAIN_FANOUT edges from
 * i * WM_CHAIN_FANOUT on, a box of a higher level encloses as many boxes, and the last level has one. The
 * chain ignores where rows end, and coordinates that are not finite. */
#ifndef WM_SPATIAL_SHAPES_OUTLINES_H
#define WM_SPATIAL_SHAPES_OUTLINES_H

#include "spatial/box.h"

enum {
    WM_CHAIN_BITS = 3,
    WM_CHAIN_FANOUT = 1 << WM_CHAIN_BITS,
    WM_CHAIN_LEVELS = 11 /* enough for WM_MAX_SHAPES */
};

typedef struct wm_outline_counts {
    int64_t rows, members, paths, vertices;
} wm_outline_counts;

typedef struct wm_outlines {
    wm_outline_counts counts;
    int32_t *row_members, *member_paths, *path_vertices; /* offsets, one more than there are owners */
    int8_t *dimensions;
    wm_xy *xy;
    int32_t *next;
    wm_box *chain;
    int32_t chain_start[WM_CHAIN_LEVELS]; /* where each level begins in `chain` */
} wm_outlines;

/* One shape that is not absent: a row of some outlines, or else just its box, which may be a point. */
typedef struct wm_figure {
    wm_box box;
    const wm_outlines *outlines; /* or NULL */
    int32_t row;
} wm_figure;

#endif
