#include "dtw/cpu/locate/team.h"

#include "dtw/call.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"

extern const wm_descent_kernel WM_SIMD_NAMES(wm_descent_kernel);
static const wm_descent_kernel *const KERNELS[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_descent_kernel);

wm_status wm_form_descent_team(wm_descent_team *t, double cells) {
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(t->ctx, &isa);
    if (status != WM_OK) return status;
    t->kernel = KERNELS[isa];
    t->share = t->kernel->bytes(t->rules, t->queries->longest);
    t->threads = (int)wm_clamp(wm_memory_left(t->ctx) / 2 / t->share, 1,
                               wm_threads_for(t->ctx, wm_core_seconds(t->rules, cells)));
    return wm_alloc(t->ctx, t->threads, (size_t)t->share, &t->memory);
}

wm_descent wm_descent_of(const wm_descent_team *t, int thread, int32_t query, int64_t first, int64_t rows) {
    const wm_span span = wm_rack_span(t->queries, query);
    return (wm_descent){.rules = t->rules,
                        .query = (const char *)t->queries->samples + span.start * wm_sample_bytes(t->rules),
                        .signal = t->signal + first * wm_row_bytes(t->rules),
                        .rows = rows,
                        .columns = span.length,
                        .memory = t->memory + thread * t->share};
}

wm_status wm_run_descent(const wm_descent_team *t, wm_descent descent, int64_t run_up,
                         wm_ending_taker receive, void *user) {
    enum { VALUES_BETWEEN_POLLS = 1 << 24 };
    const int64_t values = (int64_t)WM_DESCENT_ROWS * descent.columns * t->rules->channels;
    int64_t unpolled = 0;
    wm_status status = WM_OK;
    for (int64_t row = 0; row < descent.rows && status == WM_OK; row += WM_DESCENT_ROWS) {
        wm_ending endings[WM_DESCENT_ROWS];
        t->kernel->advance(&descent, endings);
        const int64_t begin = wm_max(row, run_up), end = wm_min(row + WM_DESCENT_ROWS, descent.rows);
        if (begin < end) status = receive(user, begin - run_up, endings + (begin - row), end - begin);
        unpolled += values;
        if (unpolled < VALUES_BETWEEN_POLLS || status != WM_OK) continue;
        unpolled = 0;
        status = wm_progress_add(t->ctx, 0);
    }
    return status;
}
