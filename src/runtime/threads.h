/* Threads that live for one call, which keeps fork safe. */
#ifndef WM_RUNTIME_THREADS_H
#define WM_RUNTIME_THREADS_H

#include <warpmatch/runtime.h>

/* `thread` is below the number of threads asked for, and no two running tasks share it. */
typedef wm_status (*wm_task)(void *user, int64_t item, int thread);

/* Runs task(0) to task(count - 1), begun in that order, on up to `threads` threads, the caller among them.
 * A failure or a cancellation stops the rest. */
WM_MUST_CHECK wm_status wm_parallel_for(wm_context *ctx, int threads, int64_t count, wm_task task,
                                        void *user);

/* Lowers a number that several threads share to `value`, unless it is lower already. */
void wm_lower(_Atomic int64_t *shared, int64_t value);

/* How many threads the context allows. */
int wm_threads(const wm_context *ctx);

/* How many of them repay starting for work that takes about `seconds` on one. */
int wm_threads_for(const wm_context *ctx, double seconds);

/* The cores that this process may use, given its affinity and its control group. */
int wm_available_cores(void);

#endif
