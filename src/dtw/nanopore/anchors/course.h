/* From a chain to a warping path.
 *
 * A *course* is a list of corners of the matrix, each past the one before in both events and rows. It starts
 * as the ends of a chain's blocks, and is extended towards the ends of the read until that has clearly
 * stopped matching. Exact DTW joins each corner to the next, and the path is then clipped to the part that
 * matches. */
#ifndef WM_DTW_NANOPORE_ANCHORS_COURSE_H
#define WM_DTW_NANOPORE_ANCHORS_COURSE_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"

/* The first event and row after it. */
typedef struct wm_corner {
    int64_t row;
    int32_t event;
} wm_corner;

typedef struct wm_course {
    wm_corner *corners;           /* with room for wm_corners_beyond(...) more on each side */
    int32_t count;                /* 0 if the read is not placed */
    int32_t core_begin, core_end; /* events that are never clipped, if the course has them */
    double allowance;             /* the cost of an event, above which the read does not match */
} wm_course;

/* What the courses of a batch share. */
typedef struct wm_read_terrain {
    const wm_atlas *atlas;
    const wm_event_batch *events;
    const float *rows; /* the atlas's, on the host */
    double events_per_base;
} wm_read_terrain;

static inline const float *wm_host_row(const wm_read_terrain *terrain, int64_t row) {
    return terrain->rows + (terrain->atlas->rules.weighted ? 2 * row : row);
}

/* How many rows there are before a gap, up to `most`, going up (-1) or down (1) from just above `row`. */
int64_t wm_open_rows(const wm_read_terrain *terrain, int64_t row, int direction, int64_t most);

/* The most corners that extending adds on a side with so many events. */
int32_t wm_corners_beyond(int32_t events);

/* Extends each read's course both ways, to two corners or more. */
WM_MUST_CHECK wm_status wm_extend_courses(const wm_read_terrain *terrain, wm_course *courses);

/* Sets the bounds and the sum of the placement of each read that has a course, and its trail if `trails`. */
WM_MUST_CHECK wm_status wm_trace_courses(const wm_read_terrain *terrain, const wm_course *courses,
                                         bool trails, wm_placement *placements);

#endif
