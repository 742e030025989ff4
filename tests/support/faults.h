/* Upsetting a call at each of its steps in turn:
 *
 *     for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
 *         begin_fault(&f, ctx);
 *         const wm_status status = call(ctx);
 *         end_fault(&f, status);
 *     }
 *
 * A call may survive a fault, as when it tries again or was only releasing something. */
#ifndef WM_TESTS_SUPPORT_FAULTS_H
#define WM_TESTS_SUPPORT_FAULTS_H

#include "runtime/context.h"
#include "support/injection.h"
#include "support/watcher.h"

typedef struct fault {
    fault_kind kind;
    int64_t step, period; /* as for inject_fault; only its kinds have a period */
    bool passed;          /* the call ended before that step */
    const char *call;     /* the one that failed otherwise */
    wm_context *ctx;
    watcher watcher;
} fault;

static inline void begin_fault(fault *f, wm_context *ctx) {
    f->ctx = ctx;
    f->watcher = (watcher){.cancel_at = f->step,
                           .allows_unknown = f->watcher.allows_unknown,
                           .eager = f->watcher.eager,
                           .ctx = ctx};
    if (f->kind == FAULT_ALLOCATION)
        wm_memory_fail_after(ctx, f->step);
    else if (f->kind == FAULT_CANCEL)
        wm_context_set_progress(ctx, watch, &f->watcher);
    else
        inject_fault(f->kind, f->step, f->period);
}

/* Gives the name of the call that was upset, or NULL. */
static inline const char *lift_fault(const fault *f) {
    if (f->kind == FAULT_CANCEL) {
        wm_context_set_progress(f->ctx, NULL, NULL);
        return f->watcher.reports > f->step ? "a report" : NULL;
    }
    if (f->kind == FAULT_ALLOCATION) {
        const bool met = f->ctx->allocations_before_failure < 0;
        wm_memory_fail_after(f->ctx, -1);
        return met ? "an allocation" : NULL;
    }
    const char *name = injected_call();
    inject_fault(f->kind, -1, 0);
    return name;
}

static inline bool explains_fault(const fault *f, wm_status status, const char *message) {
    switch (f->kind) {
    case FAULT_MEMORY: return (status == WM_ENOMEM || status == WM_EIO) && strstr(message, "memory");
    case FAULT_ALLOCATION: return status == WM_ENOMEM && strstr(message, "out of memory");
    case FAULT_THREAD: return status == WM_ENOMEM && strstr(message, "thread");
    case FAULT_FILE: return (status == WM_EIO || status == WM_ENOMEM) && strstr(message, "cannot ");
    case FAULT_CANCEL: return status == WM_ECANCELED && strstr(message, "canceled");
    case FAULT_DEVICE: break;
    }
    const bool allocating = strcasestr(f->call, "alloc") != NULL;
    return strstr(message, "cuda") && (f->period ? status == WM_ENOMEM || status == WM_EDEVICE
                                                 : status == (allocating ? WM_ENOMEM : WM_EDEVICE));
}

/* A failure must be the fault's, with its status and a message that says so. */
static inline void end_fault(fault *f, wm_status status) {
    f->call = lift_fault(f);
    f->passed = !f->call;
    const char *message = wm_context_error(f->ctx);
    const bool may_succeed = f->passed || f->kind != FAULT_CANCEL;
    if (status == WM_OK ? !may_succeed : f->passed || !explains_fault(f, status, message))
        FAIL("%s fault at step %" PRId64 " (%s): status %d: %s", fault_kind_name(f->kind), f->step,
             f->passed ? "not reached" : f->call, status, message);
    if (f->passed && f->watcher.reports > 0) CHECK(f->watcher.fraction == 1);
}

/* For a function that frees all that it makes. */
static inline void fail_each_allocation(wm_context *ctx, wm_status (*run)(wm_context *ctx, void *user),
                                        void *user) {
    const int64_t held = wm_memory_used(ctx);
    fault f = {.kind = FAULT_ALLOCATION};
    for (; !f.passed; f.step++) {
        begin_fault(&f, ctx);
        end_fault(&f, run(ctx, user));
        CHECK_EQUAL(wm_memory_used(ctx), held);
    }
    CHECK(f.step > 1);
}

#endif
