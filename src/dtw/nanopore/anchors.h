/* The anchored search. */
#ifndef WM_DTW_NANOPORE_ANCHORS_H
#define WM_DTW_NANOPORE_ANCHORS_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"

/* Checks the options that are the anchored search's own, and puts the defaults for zeros. */
WM_MUST_CHECK wm_status wm_anchor_options_resolve(wm_context *ctx, wm_map_options *options);

/* The most events that it profiles against the whole reference, for a read of so many. */
int64_t wm_anchored_events(const wm_map_options *options, int64_t events);

/* Places each read of a batch that has at least options->min_events. The placements start as WM_NOT_PLACED.
 * What it holds on the host should keep within `room` bytes. It counts its profiles as progress, and nothing
 * else. If paths are wanted it sets their moves, which the caller frees after a failure too. */
WM_MUST_CHECK wm_status wm_place_by_anchors(const wm_atlas *atlas, const wm_event_batch *events,
                                            double events_per_base, const wm_map_options *options,
                                            int64_t room, wm_placement *placements);

#endif
