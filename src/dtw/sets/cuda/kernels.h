/* The launchers of the passes. Tables are on the card, and each launcher gives a cudaError_t.
 *
 * Parts are cut into *pieces* of 2^shift samples, each for a team of lanes. Pieces are numbered by *slot*.
 * With unequal parts a slot follows from the offsets alone, at the price of up to one unused slot for each
 * part. */
#ifndef WM_DTW_SETS_CUDA_KERNELS_H
#define WM_DTW_SETS_CUDA_KERNELS_H

#include "dtw/sets/passes.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A lane has 2^3 samples in hand, and a warp 2^8. */
enum { WM_LANE_SHIFT = 3, WM_WARP_SHIFT = 8 };

/* An empty part has a slot too. */
WM_ANYWHERE int64_t wm_slots_of_even_part(const wm_parts *parts, int shift) {
    return parts->longest ? ((parts->longest - 1) >> shift) + 1 : 1;
}

WM_ANYWHERE int64_t wm_first_slot(const wm_parts *parts, int64_t part, int shift) {
    return parts->offsets ? (parts->offsets[part] >> shift) + part
                          : part * wm_slots_of_even_part(parts, shift);
}

/* This reads no table. */
WM_ANYWHERE int64_t wm_slot_count(const wm_parts *parts, int shift) {
    return parts->offsets ? (parts->samples >> shift) + parts->count
                          : parts->count * wm_slots_of_even_part(parts, shift);
}

/* These raise results that start as zeros. `largest` is of wm_magnitude_bits. */
int wm_glance_launch(const wm_parts *parts, int multiprocessors, unsigned long long *largest,
                     wm_stream stream);
int wm_inspect_launch(const wm_parts *parts, wm_verdict *verdicts, wm_stream stream);

/* One round of the tree of moments joins the 2^WM_WARP_SHIFT blocks of each piece. The arrays have an item
 * for each channel of each slot, or for `scalers` of each part. */
typedef struct wm_summing {
    wm_parts parts;
    int shift;                /* of the blocks */
    const wm_moments *blocks; /* NULL when they are single values */
    wm_moments *pieces;       /* NULL in the last round, whose pieces are whole parts */
    wm_scaler64 *scalers;     /* from the last round. Unless `wide`, they hold floats */
    bool wide;
} wm_summing;

int wm_summing_launch(const wm_summing *summing, wm_stream stream);

/* `scalers` is NULL for raw values. The form's mean and deviation are on the card. */
int wm_place_launch(const wm_placing *placing, const wm_scaler64 *scalers, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
