/* What the two ways of sifting share. */
#ifndef WM_DTW_CPU_FINDS_H
#define WM_DTW_CPU_FINDS_H

#include <pthread.h>

#include "dtw/backend.h"
#include "runtime/memory.h"

/* The caller's list, which any thread may add to. */
typedef struct wm_shared_finds {
    wm_context *ctx;
    pthread_mutex_t lock;
    wm_finds *finds;
} wm_shared_finds;

static inline bool wm_is_find(double sum, double cutoff) { return sum <= cutoff && sum < INFINITY; }

static inline wm_status wm_share_finds(wm_shared_finds *shared, const wm_find *items, int64_t count) {
    if (count == 0) return WM_OK;
    wm_finds *finds = shared->finds;
    pthread_mutex_lock(&shared->lock);
    const wm_status status =
        wm_reserve(shared->ctx, finds->count + count, sizeof *items, &finds->items, &finds->capacity);
    for (int64_t k = 0; k < count && status == WM_OK; k++) finds->items[finds->count++] = items[k];
    pthread_mutex_unlock(&shared->lock);
    return status;
}

/* Sifts one pair at a time, without pruning, in little memory. */
WM_MUST_CHECK wm_status wm_sift_solos(wm_shared_finds *shared, const wm_warp_rules *rules,
                                      const wm_sieve *sieve, int lanes);

#endif
