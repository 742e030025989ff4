#include "runtime/threads.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runtime/arithmetic.h"
#include "runtime/context.h"
#include "runtime/groups.h"
#include "runtime/progress.h"

/* Starting and joining a thread takes some tens of microseconds, so each should get well more to do.
 * A build that looks for races lowers this, so that small tests run on several threads. */
#ifndef WM_LEAST_SECONDS_PER_THREAD
#define WM_LEAST_SECONDS_PER_THREAD 200e-6
#endif

enum { POLL_NANOSECONDS = 25000000, NANOSECONDS = 1000000000 };

typedef struct team {
    wm_context *ctx;
    wm_task task;
    void *user;
    int64_t count;
    _Atomic int64_t next_item;
    _Atomic int next_thread;
    wm_status status; /* under the context's lock */
} team;

static void enroll(wm_context *ctx, wm_member *member) {
    member->thread = pthread_self();
    member->error[0] = '\0';
    pthread_mutex_lock(&ctx->lock);
    member->next = ctx->members;
    ctx->members = member;
    pthread_mutex_unlock(&ctx->lock);
}

static void withdraw(wm_context *ctx, const wm_member *member) {
    pthread_mutex_lock(&ctx->lock);
    wm_member **link = &ctx->members;
    while (*link != member) link = &(*link)->next;
    *link = member->next;
    if (!ctx->members) ctx->team_status = WM_OK;
    pthread_mutex_unlock(&ctx->lock);
}

/* Teams nest. The first failure in any of them is what all of them return, not the cancellations it causes.
 */
static void note_failure(team *t, const wm_member *member, wm_status status) {
    wm_context *ctx = t->ctx;
    pthread_mutex_lock(&ctx->lock);
    if (ctx->team_status == WM_OK) {
        ctx->team_status = status;
        if (member->error[0]) memcpy(ctx->error, member->error, strlen(member->error) + 1);
    }
    t->status = ctx->team_status;
    pthread_mutex_unlock(&ctx->lock);
}

static void work(team *t, const wm_member *member, int thread) {
    for (int64_t item = t->next_item++; item < t->count; item = t->next_item++) {
        wm_status status = wm_progress_add(t->ctx, 0);
        if (status == WM_OK) status = t->task(t->user, item, thread);
        if (status != WM_OK) {
            note_failure(t, member, status);
            return;
        }
    }
}

static void *helper_main(void *argument) {
    team *t = argument;
    wm_member member;
    enroll(t->ctx, &member);
    work(t, &member, ++t->next_thread);
    withdraw(t->ctx, &member);
    return NULL;
}

/* Keeps the progress hook running during the wait. */
static void join(team *t, const wm_member *member, pthread_t helper) {
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += POLL_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
        deadline.tv_nsec %= NANOSECONDS;
        if (pthread_timedjoin_np(helper, NULL, &deadline) != ETIMEDOUT) return;
        const wm_status status = wm_progress_add(t->ctx, 0);
        if (status != WM_OK) note_failure(t, member, status);
    }
}

wm_status wm_parallel_for(wm_context *ctx, int threads, int64_t count, wm_task task, void *user) {
    team t = {.ctx = ctx, .task = task, .user = user, .count = count};
    pthread_t helpers[WM_MAX_THREADS - 1];
    int started = 0;
    wm_member caller;
    enroll(ctx, &caller);
    /* If the system refuses a thread, those that did start do its share. */
    while (started + 1 < threads && started + 1 < count && started + 1 < WM_MAX_THREADS &&
           pthread_create(&helpers[started], NULL, helper_main, &t) == 0)
        started++;
    work(&t, &caller, 0);
    for (int i = 0; i < started; i++) join(&t, &caller, helpers[i]);
    withdraw(ctx, &caller);
    return t.status;
}

void wm_lower(_Atomic int64_t *shared, int64_t value) {
    for (int64_t seen = *shared; seen > value;)
        if (atomic_compare_exchange_weak(shared, &seen, value)) break;
}

int wm_threads(const wm_context *ctx) { return ctx->threads; }

int wm_threads_for(const wm_context *ctx, double seconds) {
    const double useful = seconds / WM_LEAST_SECONDS_PER_THREAD;
    if (useful >= ctx->threads) return ctx->threads;
    return useful < 1 ? 1 : (int)useful;
}

int wm_available_cores(void) {
    cpu_set_t allowed;
    const int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                              : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)wm_clamp(wm_min(cores, wm_group_cores("")), 1, WM_MAX_THREADS);
}
