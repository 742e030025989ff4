/* The launchers of the card's kernels, and what they take. Each gives a cudaError_t. */
#ifndef WM_DTW_CUDA_KERNELS_H
#define WM_DTW_CUDA_KERNELS_H

#include "dtw/operations.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WM_WARP_LANES = 32,
    WM_BLOCK_WARPS = 4,
    WM_RESIDENT_BLOCKS = 4, /* on a multiprocessor, which leaves a thread 128 registers */
    WM_PATCH_BLOCKS = 3,    /* likewise for patches, which need more */
    WM_STEP_COLUMNS = 4,
    WM_TRACE_TILE = 32
};

/* The rows of a lane, as many as fit its registers. */
enum { WM_TALL_LANE = 32, WM_SHORT_LANE = 16, WM_CHANNELS_LANE = 8 };

WM_ANYWHERE int32_t wm_lane_rows(const wm_warp_rules *rules) {
    if (rules->channels > 1) return WM_CHANNELS_LANE;
    return rules->wide || rules->weighted ? WM_SHORT_LANE : WM_TALL_LANE;
}

/* Labels take as many registers again. */
WM_ANYWHERE int32_t wm_labelled_lane_rows(const wm_warp_rules *rules) { return wm_lane_rows(rules) / 2; }

/* How a launch shares its matrices out: each goes to a *group* of lanes, strip by strip. */
typedef struct wm_teams {
    void *edges;        /* for each group, the row between two strips */
    int32_t edge_steps; /* that row's length, in steps */
    int32_t lane_rows, lanes;
    int32_t blocks;
} wm_teams;

/* ---- Pairs ---- */

/* In a crossing, the series of `a` change fastest. */
typedef enum wm_pair_order { WM_IN_STEP, WM_CROSSING, WM_FOLDED_TRIANGLE } wm_pair_order;

/* Pairs of `a_count` series of `a` from `a_first` on, and likewise of `b`. Series of `a` lie down the rows.
 */
typedef struct wm_pairs {
    wm_rack a, b;
    int32_t a_first, a_count, b_first, b_count;
    int64_t count;
    const uint32_t *list; /* NULL, or the `count` pairs to take, by their places in the order */
    const void *scalers;  /* NULL, or one for each channel of each of those series of `a` */

    /* A comparison puts each result at the sum of its series' numbers times their pitches, and in the mirror
     * with the pitches exchanged. */
    double *out, *mirror;
    int64_t a_pitch, b_pitch;

    /* A sieve has queries in `b`, and lists the pairs within their cutoffs. */
    const double *cutoffs;
    wm_find *finds;

    uint32_t *tally; /* counts the finds, or becomes 1 if a comparison overflows */
    wm_pair_order order;
    bool sums, only_infinite;
} wm_pairs;

int wm_launch_pairs(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                    const wm_teams *teams);

/* ---- Patches, whose strips each have a warp ---- */

typedef struct wm_card_patch {
    wm_patch patch;      /* with no rows it is left out */
    wm_grid grid;        /* with a spacing of 0 there is none */
    const void *scalers; /* NULL, or those of its rows */
    void *edge;          /* a cell for each column, if there are several strips */
    uint8_t *moves;
    int64_t first_strip; /* counted over all the patches */
} wm_card_patch;

typedef struct wm_patches {
    wm_card_patch *list;
    double *sums;
    int32_t *move_counts;
    int32_t *progress;          /* for each strip, and 0 at the start */
    unsigned long long *ticket; /* the next strip to fill */
    int64_t count, strips;
} wm_patches;

WM_ANYWHERE int64_t wm_patch_strips(const wm_warp_rules *rules, int32_t rows) {
    return (rows - 1) / (WM_WARP_LANES * wm_lane_rows(rules)) + 1;
}

/* Fills the strips from the ticket up to `end`, and leaves the ticket beyond. It writes the sums, and the
 * entries of the grids that are within the bands. */
int wm_launch_patches(wm_stream stream, const wm_warp_rules *rules, const wm_patches *patches, int64_t end,
                      int32_t blocks);

/* Makes a patch of each pair, all with the same number of strips and `edge_bytes` of `edges`. */
int wm_launch_patching(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                       const wm_patches *patches, char *edges, int64_t edge_bytes);
int wm_launch_delivery(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                       const double *sums);

/* Writes the moves of filled patches, whose grids have a spacing of WM_TRACE_TILE. */
int wm_launch_trace(wm_stream stream, const wm_warp_rules *rules, const wm_patches *patches);

int wm_launch_infinities(wm_stream stream, const wm_warp_rules *rules, void *cells, int64_t count);

/* ---- What a sieve does first ---- */

/* The scalers of `count` windows of `length` samples. `moments` has room for three for each value in them. */
int wm_launch_scalers(wm_stream stream, const wm_warp_rules *rules, const void *samples, int32_t count,
                      int32_t length, void *moments, void *scalers);

/* For each query of `pairs` and each value of the longest candidate, the least and the greatest that it may
 * meet. */
int wm_launch_envelopes(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs, void *envelopes);

/* Lists the pairs whose lower bounds are within their cutoffs, and counts them in *listed. */
int wm_launch_bounds(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                     const void *envelopes, uint32_t *list, uint32_t *listed);

/* ---- Subsequences ---- */

/* A profile's bins are cut into `parts` *slots*, of `slot_rows` but for the last. Each query meets stretches
 * of `stretch_slots`. */
typedef struct wm_card_profile {
    wm_rack queries;
    const void *signal;
    int64_t begin;
    int32_t rows, bin;
    int32_t parts, slot_rows, slots;
    int32_t stretch_slots, stretches;
    int32_t run_up;       /* a multiple of WM_BIN_UNIT */
    bool tiled;           /* every run-up starts from an infinite border */
    wm_low *lows;         /* for each query's number, its slots */
    const wm_memo *memos; /* NULL, or for each query's number */
} wm_card_profile;

int wm_launch_profile(wm_stream stream, const wm_warp_rules *rules, const wm_card_profile *profile,
                      const wm_teams *teams);

/* `list`, `endings` and any `bests` are on the card. `firsts` has where each stretch's endings begin. */
int wm_launch_follow(wm_stream stream, const wm_warp_rules *rules, const wm_stretches *stretches,
                     const int64_t *firsts, const wm_teams *teams);

#ifdef __cplusplus
}
#endif
#endif
