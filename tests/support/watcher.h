/* A progress hook that checks each report, and cancels at a chosen one. */
#ifndef WM_TESTS_SUPPORT_WATCHER_H
#define WM_TESTS_SUPPORT_WATCHER_H

#include <string.h>

#include "runtime/context.h"
#include "support/check.h"

typedef struct watcher {
    int64_t reports, cancel_at;
    const char *stage;
    double fraction;
    bool allows_unknown; /* fractions, which are negative */
    bool eager;          /* it has itself called at every poll of `ctx`, however soon */
    wm_context *ctx;
} watcher;

static inline bool watch(void *user, const char *stage, double fraction) {
    watcher *w = user;
    const bool same_stage = w->stage && strcmp(stage, w->stage) == 0;
    if (fraction >= 0 || !w->allows_unknown)
        CHECK(same_stage ? fraction >= w->fraction && fraction <= 1 : fraction == 0);
    w->stage = stage;
    w->fraction = fraction;
    if (w->eager) w->ctx->progress.shown_at = 0;
    return w->reports++ != w->cancel_at;
}

#endif
