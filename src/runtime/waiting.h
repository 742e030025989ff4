/* Waiting for another thread of a team, when that is usually too short to repay a lock. */
#ifndef WM_RUNTIME_WAITING_H
#define WM_RUNTIME_WAITING_H

#include <warpmatch/runtime.h>

/* Passes some time, and polls for cancellation. `rounds` counts the calls of this wait. */
WM_MUST_CHECK wm_status wm_back_off(wm_context *ctx, int64_t rounds);

#endif
