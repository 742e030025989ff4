/* Choosing how many lanes fill each matrix. */
#ifndef WM_DTW_CUDA_PLAN_H
#define WM_DTW_CUDA_PLAN_H

#include "dtw/cuda/kernels.h"
#include "runtime/worker.h"

/* Matrices of up to these sizes. */
typedef struct wm_workload {
    int64_t matrices;
    int64_t rows, columns;
    int64_t diagonals, most_diagonals; /* in the band of a usual one, and of any */
    int32_t lane_rows;
    bool labelled, reads_ahead;
} wm_workload;

typedef struct wm_team_plan {
    wm_teams teams; /* but for its edges */
    int64_t edge_bytes;
    double cycles; /* an estimate, good for comparing plans */
} wm_team_plan;

/* The quickest plan whose edges fit in `room` bytes, or else that of a single block of whole warps. */
wm_team_plan wm_plan_teams(const wm_worker *worker, const wm_warp_rules *rules, wm_workload workload,
                           int64_t room);

/* An operation holds up to two things of this size, so that with its caller's half a worker keeps within its
 * allowance. */
static inline int64_t wm_card_room(const wm_worker *worker) { return wm_scratch_allowance(worker) / 4; }

/* The warps that the card holds at once. */
static inline int32_t wm_resident_warps(const wm_worker *worker) {
    return worker->card->properties.multiprocessors * WM_RESIDENT_BLOCKS * WM_BLOCK_WARPS;
}

#endif
