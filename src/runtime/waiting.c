#include "runtime/waiting.h"

#include <sched.h>
#include <time.h>

#include "runtime/progress.h"

/* After a few microseconds a waiting thread offers its core, which the other may need. After some hundreds it
 * sleeps. */
enum { SPINS = 2000, YIELDS = 500, NAP_NANOSECONDS = 100000 };

wm_status wm_back_off(wm_context *ctx, int64_t rounds) {
    if (rounds < SPINS) return WM_OK;
    if (rounds < SPINS + YIELDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    return wm_progress_add(ctx, 0);
}
