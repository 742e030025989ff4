/* What a device does for spatial joins. All memory is where the worker computes. On a card, work is only
 * queued on the worker's stream, unless it gives the host a number. Any count may be 0. */
#ifndef WM_SPATIAL_BACKEND_H
#define WM_SPATIAL_BACKEND_H

#include "runtime/loan.h"
#include "spatial/pack.h"
#include "spatial/step_list.h"

/* A list of 64-bit words, in a loan that it may not fill. */
typedef struct wm_words {
    wm_loan loan;
    int64_t count;
} wm_words;

/* Windows against the entries of a tree. Neither is empty. Runs of WM_FANOUT windows tend to be close
 * together, and any window may be absent. */
typedef struct wm_box_query {
    wm_boxes windows;
    const wm_pack *tree;

    /* A back end gives up if it would list more than `most` words, or need about as much memory for itself.
     * It then sets `excess`, which starts as 0, to about how many times that it would take. */
    int64_t most;
    double excess;
} wm_box_query;

#define WM_STEP_TYPE(name, nanoseconds) struct wm_##name##_step;
#define WM_STEP_FIELD(name, nanoseconds)                                                                     \
    wm_status (*(name))(wm_worker * worker, const struct wm_##name##_step *step, int64_t count);

WM_SPATIAL_STEPS(WM_STEP_TYPE)

typedef struct wm_spatial_backend {
    /* Lists wm_word(window, position) for each window and entry that meet, in any order. After a failure, or
     * on giving up, *out is empty. */
    wm_status (*match)(wm_worker *worker, wm_box_query *query, wm_words *out);

    /* Instead adds the number of entries that window i meets to counts[rows[i]], unless it gives up. */
    wm_status (*tally)(wm_worker *worker, wm_box_query *query, const int32_t *rows, int64_t *counts);

    /* Sets each box of `parents` to the wm_settle_box of what its children enclose, and pads the level. */
    wm_status (*enclose)(wm_worker *worker, const wm_boxes *children, const wm_boxes *parents);

    /* Sorts words whose bits from `end_bit` on are 0. Those that differ only below `begin_bit` are in order
     * already. It may replace the loan, and may borrow as much again meanwhile. */
    wm_status (*sort)(wm_worker *worker, wm_words *words, int begin_bit, int end_bit);

    /* Removes each WM_DROPPED, and leaves the rest in any order. It borrows as `sort` does. */
    wm_status (*compact)(wm_worker *worker, wm_words *words);

    /* Turns `count` numbers, and a 0 after them, into the count + 1 sums of those before each. */
    wm_status (*accumulate)(wm_worker *worker, int64_t *numbers, int64_t count, int64_t *total);

    WM_SPATIAL_STEPS(WM_STEP_FIELD)
} wm_spatial_backend;

extern const wm_spatial_backend wm_spatial_cpu, wm_spatial_cuda;

static inline const wm_spatial_backend *wm_spatial_backend_of(const wm_worker *worker) {
    return worker->card ? &wm_spatial_cuda : &wm_spatial_cpu;
}

#endif
