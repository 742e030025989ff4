/* The progress hook, and canceling through it. */
#include <pthread.h>

#include "runtime/progress.h"
#include "runtime/support.h"
#include "runtime/threads.h"

typedef struct watcher {
    wm_context *ctx;
    pthread_t caller;
    int cancel_at; /* the number of the call that says stop, counted from 1 */
    _Atomic int calls, arrived;
    const char *stage;
    double fraction;
} watcher;

static bool watch(void *user, const char *stage, double fraction) {
    watcher *w = user;
    CHECK(pthread_equal(pthread_self(), w->caller));
    w->stage = stage;
    w->fraction = fraction;
    return ++w->calls != w->cancel_at;
}

static void start_watching(watcher *w, int cancel_at) {
    *w = (watcher){.ctx = test_context(), .caller = pthread_self(), .cancel_at = cancel_at};
    wm_context_set_progress(w->ctx, watch, w);
}

static double next_fraction(watcher *w) {
    for (const int before = w->calls; w->calls == before; sched_yield())
        CHECK_OK(w->ctx, wm_progress_add(w->ctx, 0));
    return w->fraction;
}

static void the_fraction_rises_from_0_to_1(void) {
    watcher w;
    start_watching(&w, 0);
    wm_progress_begin(w.ctx, "scoring", 8);
    CHECK(w.calls == 1 && w.fraction == 0);
    CHECK_TEXT(w.stage, "scoring");
    CHECK_OK(w.ctx, wm_progress_add(w.ctx, 4));
    CHECK(next_fraction(&w) == 0.5);
    wm_progress_extend(w.ctx, 8);
    CHECK(next_fraction(&w) == 0.5);
    CHECK_OK(w.ctx, wm_progress_add(w.ctx, 8));
    CHECK(next_fraction(&w) == 0.75);
    CHECK_OK(w.ctx, wm_progress_add(w.ctx, 100));
    CHECK(next_fraction(&w) == 1);
    CHECK_OK(w.ctx, wm_progress_end(w.ctx, WM_OK));

    wm_progress_begin(w.ctx, "reading", -1);
    CHECK(w.fraction < 0);
    wm_progress_extend(w.ctx, 8);
    CHECK(next_fraction(&w) < 0);
    CHECK_OK(w.ctx, wm_progress_end(w.ctx, WM_OK));
    CHECK(w.fraction == 1);
    wm_context_free(w.ctx);
}

static void a_failed_stage_is_not_reported_as_done(void) {
    watcher w;
    start_watching(&w, 0);
    wm_progress_begin(w.ctx, "reading", 1);
    CHECK_EQUAL(wm_progress_end(w.ctx, WM_EIO), WM_EIO);
    CHECK_OK(w.ctx, wm_progress_add(w.ctx, 1));
    CHECK(w.calls == 1 && w.fraction == 0);
    wm_context_free(w.ctx);
}

static void a_stage_can_be_canceled_at_either_end(void) {
    for (int cancel_at = 1; cancel_at <= 2; cancel_at++) {
        watcher w;
        start_watching(&w, cancel_at);
        wm_progress_begin(w.ctx, "reading", 1);
        CHECK_FAILS(w.ctx, wm_progress_end(w.ctx, WM_OK), WM_ECANCELED, "canceled");
        CHECK_EQUAL(w.calls, cancel_at);
        wm_progress_begin(w.ctx, "again", 1);
        CHECK_OK(w.ctx, wm_progress_end(w.ctx, WM_OK));
        wm_context_free(w.ctx);
    }
}

static wm_status work_forever(void *user, int64_t item, int thread) {
    (void)item, (void)thread;
    const watcher *w = user;
    wm_status status = WM_OK;
    while ((status = wm_progress_add(w->ctx, 1)) == WM_OK) sched_yield();
    return status;
}

static wm_status leave_the_caller_idle(void *user, int64_t item, int thread) {
    meet(&((watcher *)user)->arrived, 3);
    return thread == 0 ? WM_OK : work_forever(user, item, thread);
}

static void canceling_stops_a_team_whether_the_caller_works_or_waits(void) {
    const wm_task tasks[] = {work_forever, leave_the_caller_idle};
    for (int i = 0; i < COUNT_OF(tasks); i++) {
        watcher w;
        start_watching(&w, 0);
        wm_progress_begin(w.ctx, "scoring", 1e18);
        w.cancel_at = 3;
        const wm_status status = wm_parallel_for(w.ctx, 3, 3, tasks[i], &w);
        CHECK_FAILS(w.ctx, wm_progress_end(w.ctx, status), WM_ECANCELED, "canceled");
        CHECK_EQUAL(w.calls, 3);
        wm_context_free(w.ctx);
    }
}

static void a_watched_flag_cancels_without_a_hook(void) {
    wm_context *ctx = test_context();
    _Atomic bool stop = false;
    wm_progress_watch(ctx, &stop);
    wm_progress_begin(ctx, "scoring", 10);
    CHECK_OK(ctx, wm_progress_add(ctx, 1));
    stop = true;
    CHECK_FAILS(ctx, wm_progress_add(ctx, 1), WM_ECANCELED, "canceled");
    const char *stage = wm_progress_pause(ctx);
    CHECK_OK(ctx, wm_progress_add(ctx, 1));
    wm_progress_resume(ctx, stage);
    wm_progress_watch(ctx, NULL);
    CHECK_OK(ctx, wm_progress_end(ctx, wm_progress_add(ctx, 1)));
    wm_context_free(ctx);
}

int main(void) {
    RUN(the_fraction_rises_from_0_to_1);
    RUN(a_failed_stage_is_not_reported_as_done);
    RUN(a_stage_can_be_canceled_at_either_end);
    RUN(canceling_stops_a_team_whether_the_caller_works_or_waits);
    RUN(a_watched_flag_cancels_without_a_hook);
    return 0;
}
