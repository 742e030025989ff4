#include "spatial/cpu/steps.h"

#include "runtime/arithmetic.h"
#include "runtime/clock.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"
#include "spatial/cpu/vector_steps.h"
#include "spatial/steps.h"

/* Short enough to even out items of very different cost. */
enum { TASK_NANOSECONDS = 50000 };

/* An item that searches may take thousands of times as long as usual. A few of those go one to a task, so
 * that they are shared evenly and a cancellation waits for only one. The caller starts on them alone, and all
 * the threads join in if they last. */
enum { SEARCH_NANOSECONDS = 1000, LEAST_SEARCH_TASKS = 1024 };
static const double ALONE_SECONDS = 500e-6;

typedef struct loop {
    wm_step_loop run;
    const void *step;
    int64_t first, count, per_task;
} loop;

static wm_status run_task(void *user, int64_t task, int thread) {
    (void)thread;
    const loop *l = user;
    const int64_t begin = l->first + task * l->per_task;
    l->run(l->step, begin, wm_min(begin + l->per_task, l->count));
    return WM_OK;
}

static inline wm_status run_loop(wm_context *ctx, loop l, int nanoseconds) {
    l.per_task = wm_divide_up(TASK_NANOSECONDS, nanoseconds);
    int threads = wm_threads_for(ctx, 1e-9 * nanoseconds * (double)l.count);
    if (nanoseconds >= SEARCH_NANOSECONDS) {
        l.per_task = wm_clamp(l.count / LEAST_SEARCH_TASKS, 1, l.per_task);
        const double end = threads < wm_threads(ctx) ? wm_now() + ALONE_SECONDS : 0;
        for (; l.first < l.count && wm_now() < end; l.first++) l.run(l.step, l.first, l.first + 1);
        threads = wm_threads(ctx);
    }
    return wm_parallel_for(ctx, threads, wm_divide_up(l.count - l.first, l.per_task), run_task, &l);
}

/* The loop has a copy of the step, which no store can alias. */
#define DEFINE_SCALAR_STEP(name, nanoseconds)                                                                \
    static void run_##name(const void *given, int64_t begin, int64_t end) {                                  \
        const wm_##name##_step step = *(const wm_##name##_step *)given;                                      \
        for (int64_t item = begin; item < end; item++) wm_##name##_item(&step, item);                        \
    }                                                                                                        \
    wm_status wm_##name##_on_cpu(wm_worker *worker, const wm_##name##_step *step, int64_t count) {           \
        return run_loop(worker->ctx, (loop){.run = run_##name, .step = step, .count = count}, nanoseconds);  \
    }
WM_SCALAR_STEPS(DEFINE_SCALAR_STEP)

extern const wm_vector_steps WM_SIMD_NAMES(wm_vector_steps);
static const wm_vector_steps *const by_isa[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_vector_steps);

#define DEFINE_VECTOR_STEP(name, nanoseconds)                                                                \
    wm_status wm_##name##_on_cpu(wm_worker *worker, const wm_##name##_step *step, int64_t count) {           \
        wm_isa isa = WM_ISA_PORTABLE;                                                                        \
        const wm_status status = wm_isa_choose(worker->ctx, &isa);                                           \
        const loop l = {.run = by_isa[isa]->name, .step = step, .count = count};                             \
        return status == WM_OK ? run_loop(worker->ctx, l, nanoseconds) : status;                             \
    }
WM_VECTOR_STEPS(DEFINE_VECTOR_STEP)
