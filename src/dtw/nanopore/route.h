/* The warping paths of placed reads, from events to positions. */
#ifndef WM_DTW_NANOPORE_ROUTE_H
#define WM_DTW_NANOPORE_ROUTE_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"

/* Some matrices to trace from corner to corner, whatever their size. */
typedef struct wm_tracing {
    const wm_atlas *atlas;
    wm_patch *patches;
    wm_trail *trails; /* their moves lie in one block, in this order */
    uint8_t *moves;
    int64_t count;
} wm_tracing;

/* Makes room for so many matrices. Close it after a failure too. */
WM_MUST_CHECK wm_status wm_tracing_open(const wm_atlas *atlas, int64_t most, wm_tracing *out);
void wm_tracing_add(wm_tracing *tracing, int64_t begin_row, int64_t end_row, const float *levels,
                    int32_t events);
WM_MUST_CHECK wm_status wm_tracing_run(wm_tracing *tracing);
void wm_tracing_close(wm_tracing *tracing);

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
