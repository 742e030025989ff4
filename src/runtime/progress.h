/* Progress and cancellation. Any thread counts work; only the calling thread runs the hook. */
#ifndef WM_RUNTIME_PROGRESS_H
#define WM_RUNTIME_PROGRESS_H

#include <warpmatch/runtime.h>

/* Opens a stage of `total` units of work, negative if unknown. `stage` is a literal such as "reading". Stages
 * do not nest. */
void wm_progress_begin(wm_context *ctx, const char *stage, double total);

/* Closes the stage. Gives `status`, or WM_ECANCELED if that was WM_OK but the hook asked to stop. */
WM_MUST_CHECK wm_status wm_progress_end(wm_context *ctx, wm_status status);

/* Between these two the hook does not run and nothing is canceled, for work that must not be left half done.
 * The first gives what the second takes. Call them outside any team. */
const char *wm_progress_pause(wm_context *ctx);
void wm_progress_resume(wm_context *ctx, const char *stage);

/* Once any thread sets *stop, polling gives WM_ECANCELED as if the hook had asked. NULL ends the watch. */
void wm_progress_watch(wm_context *ctx, const _Atomic bool *stop);

/* Adds work that the stage did not foresee. */
void wm_progress_extend(wm_context *ctx, double units);

/* Counts finished work, possibly none, and gives WM_ECANCELED once the hook has asked to stop. Call it every
 * few milliseconds to few tenths of a second.
 * It gives WM_ECANCELED too when another thread of the team has failed. */
WM_MUST_CHECK wm_status wm_progress_add(wm_context *ctx, double units);

#endif
