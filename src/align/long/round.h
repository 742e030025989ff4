/* Running passes side by side, a round of blocks at a time. */
#ifndef WM_ALIGN_LONG_ROUND_H
#define WM_ALIGN_LONG_ROUND_H

#include "align/long/long.h"
#include "align/long/pass.h"
#include "align/long/room.h"

typedef struct wm_passes {
    wm_pass *items;
    int64_t count;
    wm_shape shape;
} wm_passes;

static inline wm_context *wm_context_of(const wm_long_job *job) { return job->crew.workers[0].ctx; }

/* The least number whose square is at least x. */
int64_t wm_root_up(int64_t x);

/* Makes `count` passes, whose courses the caller sets before opening them. Free them even after a failure. */
WM_MUST_CHECK wm_status wm_passes_create(const wm_long_job *job, int64_t count, wm_passes *passes);
WM_MUST_CHECK wm_status wm_passes_open(const wm_long_job *job, wm_passes *passes);
void wm_passes_free(wm_passes *passes);

/* Fills as many of the ready blocks as take a second or so, or finds that the passes are done. After a
 * failure or a cancellation they can only be freed. */
WM_MUST_CHECK wm_status wm_run_round(const wm_long_job *job, const wm_passes *passes, bool *done);

#endif
