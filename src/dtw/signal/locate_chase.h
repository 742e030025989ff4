/* A batch of queries on a worker: their hunts, which share each round's calls. */
#ifndef WM_DTW_SIGNAL_LOCATE_CHASE_H
#define WM_DTW_SIGNAL_LOCATE_CHASE_H

#include "dtw/sets/load.h"
#include "dtw/signal/locate_hunt.h"

/* The most host memory that a chase takes, with its lows: for each query, each bin of each, and each ending
 * that it holds, with a place in a chain. The matches come on top. */
enum { WM_CHASE_QUERY_BYTES = 128, WM_CHASE_BIN_BYTES = 96, WM_CHASE_ENDING_BYTES = 64 };

/* Fresh pages cost more than reading endings, so a worker's chases share this. Its owner frees `items`. */
typedef struct wm_ending_room {
    wm_ending *items;
    int64_t capacity;
} wm_ending_room;

typedef struct wm_chase {
    wm_worker *worker;
    const wm_dtw_backend *backend;
    wm_warp_rules rules;
    const wm_load *queries; /* each has its place as its number */
    const void *rows;       /* of the signal, as that back end takes them */
    wm_terrain terrain;
    wm_low *lows;            /* for each query, its bins */
    wm_ending_room *endings; /* of the latest call */
    double most_cells;       /* of a call, unless one stretch has more */
    int32_t abreast;         /* the stretches that the worker computes at once: its threads, or its warps */

    bool streamed;             /* the rows are on the host, and the worker is a card's */
    _Atomic bool *needed_host; /* it is then set once a stretch is too long for the card to hold */

    wm_harvest *harvest;
    const int64_t *numbers; /* for each place, its query in the harvest */
} wm_chase;

/* Adds each query's matches to the harvest, and spoils the lows. Its cells extend the stage of progress. */
WM_MUST_CHECK wm_status wm_chase_run(const wm_chase *chase);

#endif
