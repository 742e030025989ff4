/* The warping paths of placed reads, from events to positions. */
#ifndef WM_DTW_NANOPORE_ROUTE_H
#define WM_DTW_NANOPORE_ROUTE_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"

typedef struct wm_route_step {
    int64_t position;
    int32_t sample;
    float level;
} wm_route_step;

/* Its owner frees `steps`. */
typedef struct wm_route {
    wm_route_step *steps;
    int64_t count;
} wm_route;

/* Fills in the route, which starts empty, of each read that is placed. */
WM_MUST_CHECK wm_status wm_find_routes(const wm_atlas *atlas, const wm_event_batch *events,
                                       const wm_placement *placements, wm_route *routes);

#endif
