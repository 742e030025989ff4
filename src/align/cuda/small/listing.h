/* Listing the pairs of a range on the card. */
#ifndef WM_ALIGN_CUDA_SMALL_LISTING_H
#define WM_ALIGN_CUDA_SMALL_LISTING_H

#include "align/cuda/small/kernels.h"
#include "align/pairs/source.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { WM_PATH_WORD_STEPS = 32 };

/* The room that a pair's path needs. */
WM_ANYWHERE uint32_t wm_path_words(uint32_t letters) {
    return (letters + WM_PATH_WORD_STEPS - 1) / WM_PATH_WORD_STEPS;
}

typedef struct wm_small_listing {
    wm_source source;
    int64_t first_row;
    int32_t count;
    wm_card_pair *pairs;
    uint32_t *path_words_taken; /* starts as 0; NULL if no paths are wanted */
} wm_small_listing;

/* Gives a cudaError_t. */
int wm_launch_small_listing(const wm_small_listing *listing, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
