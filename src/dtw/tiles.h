/* Cutting a job of distances into tiles that fit the memory, keep every worker busy and end in good time. */
#ifndef WM_DTW_TILES_H
#define WM_DTW_TILES_H

#include "dtw/backend.h"
#include "dtw/call.h"

typedef struct wm_distance_job {
    const wm_set *a, *b; /* each has a series at least. They are the same set for a triangle */
    wm_meeting meeting;
    wm_warp_rules rules;
    wm_scaling scaling;
} wm_distance_job;

/* Block i of a set runs from series cuts[i] to cuts[i + 1]. */
typedef struct wm_blocks {
    int64_t *cuts;
    int64_t count, capacity;
} wm_blocks;

typedef struct wm_tiling {
    wm_blocks rows, columns; /* of a and of b. Only crossed sets have columns of their own */
    int64_t count;
} wm_tiling;

typedef struct wm_tile {
    wm_pick a, b;
    wm_meeting meeting; /* a triangle's tiles are crossed, except on its diagonal */
} wm_tile;

/* Free the tiling after a failure too. */
WM_MUST_CHECK wm_status wm_tiling_plan(const wm_distance_job *job, wm_crew crew, wm_tiling *tiling);
void wm_tiling_free(wm_tiling *tiling);

wm_tile wm_tile_at(const wm_distance_job *job, const wm_tiling *tiling, int64_t index);

/* About how many cells there are. Those of the tiles add up to the job's. */
double wm_job_cells(const wm_distance_job *job);
double wm_tile_cells(const wm_distance_job *job, const wm_tile *tile);

#endif
