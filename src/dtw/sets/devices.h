/* The passes of passes.h on either kind of worker. Tables and results are on the host, and there is at least
 * one part. */
#ifndef WM_DTW_SETS_DEVICES_H
#define WM_DTW_SETS_DEVICES_H

#include "dtw/sets/passes.h"
#include "dtw/sets/set.h"

enum { WM_MOST_GLANCES = 2 };

typedef struct wm_passes {
    /* Gives the largest magnitude in each of `count` sets of parts without tables, or NaN if there is one. */
    wm_status (*glance)(wm_worker *worker, const wm_parts *parts, int count, double *largest);

    wm_status (*inspect)(wm_worker *worker, const wm_parts *parts, wm_verdict *verdicts);
    wm_status (*place)(wm_worker *worker, const wm_placing *placing);
} wm_passes;

extern const wm_passes wm_passes_cpu, wm_passes_cuda;

/* For values in the worker's memory. */
static inline const wm_passes *wm_passes_of(const wm_worker *worker) {
    return worker->card ? &wm_passes_cuda : &wm_passes_cpu;
}

/* The series of a set from `first` on. If their lengths differ, `tables` has room for 2 * count + 1 numbers.
 */
wm_parts wm_parts_of_range(const wm_set *set, int64_t first, int64_t count, int64_t *tables);

/* Places values from the host on a worker's card. */
WM_MUST_CHECK wm_status wm_send_parts(wm_worker *worker, const wm_placing *placing);

#endif
