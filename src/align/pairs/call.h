/* wm_align in two halves, of which the second may run on another thread. */
#ifndef WM_ALIGN_PAIRS_CALL_H
#define WM_ALIGN_PAIRS_CALL_H

#include "align/pairs/pairs.h"
#include "align/pairs/source.h"

typedef struct wm_align_call {
    wm_context *ctx;
    wm_strings strings[WM_SIDES];
    const wm_scoring *scoring;
    wm_align_options options;
    wm_event ready; /* NULL, or a mark in the caller's stream, after which arrays on a card may be read */
    int card;       /* of that stream */
} wm_align_call;

/* Checks the options and the arrays' descriptions, and marks the caller's stream. Close the call even after a
 * failure. */
WM_MUST_CHECK wm_status wm_align_call_open(wm_context *ctx, const wm_strings *queries,
                                           const wm_strings *targets, const wm_scoring *scoring,
                                           const wm_align_options *options, wm_align_call *out);
void wm_align_call_close(const wm_align_call *call);

/* `tuning` may be NULL. */
WM_MUST_CHECK wm_status wm_align_call_run(const wm_align_call *call, const wm_align_tuning *tuning,
                                          wm_hits **out);

#endif
