/* A shard as it lies on a card: its targets back to back, cut into chunks for the warps.
 *
 * A target takes whole steps, the last filled up with padding, and then a separator, which is a step of
 * padding. One so long that a single warp would hold up the pass stands in the stream as empty, and is set
 * aside for rescoring. */
#ifndef WM_ALIGN_CUDA_STREAM_H
#define WM_ALIGN_CUDA_STREAM_H

#include "align/backend.h"
#include "align/cuda/sweep_kernel.h"

typedef struct wm_target_stream {
    wm_shard shard;
    int64_t longest; /* the most letters that a target in the stream may have */
    int64_t letters, steps;
    int64_t *aside; /* the numbers, in the database, of the longer targets */
    int64_t aside_count;

    wm_card_block memory; /* holds the two arrays below */
    const uint16_t *card_steps;
    const wm_chunk *card_chunks;
    int64_t chunk_count;
} wm_target_stream;

/* The back end's `load` and `unload`, of a wm_target_stream. */
WM_MUST_CHECK wm_status wm_target_stream_load(wm_worker *worker, wm_shard shard, void **loaded);
void wm_target_stream_unload(void *loaded);

#endif
