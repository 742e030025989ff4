/* Building a wm_mappings from placements. Several workers may fill different rows at the same time. */
#ifndef WM_DTW_NANOPORE_TABLE_H
#define WM_DTW_NANOPORE_TABLE_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"

typedef struct wm_map_table wm_map_table;

/* All its rows start unmapped, with no events. */
WM_MUST_CHECK wm_status wm_map_table_open(const wm_reference *reference, int64_t count, bool paths,
                                          wm_map_table **out);
void wm_map_table_free(wm_map_table *table);

/* `samples` are those of the placement's events, and `found` counts all the read's. */
void wm_map_table_set(wm_map_table *table, int64_t row, const wm_placement *placement, wm_read_range samples,
                      int64_t found);

/* Sets a row for each read of a batch, from `first` on, with its path if the table has them. */
WM_MUST_CHECK wm_status wm_map_table_fill(wm_map_table *table, int64_t first, const wm_atlas *atlas,
                                          const wm_event_batch *events, const wm_placement *placements);

/* Turns the table into the caller's, or frees it if that fails. */
WM_MUST_CHECK wm_status wm_map_table_finish(wm_map_table *table, wm_mappings **out);

#endif
