/* What a thread aligns small pairs with. */
#ifndef WM_ALIGN_CPU_SMALL_BENCH_H
#define WM_ALIGN_CPU_SMALL_BENCH_H

#include "align/scoring.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

/* The kernels may read this many bytes past the end of a sequence, and ignore them. */
enum { WM_SLACK = 64 };

/* A scoring as vectors look it up. WM_CODE_PAD gains nothing. */
typedef struct wm_tables {
    const wm_scoring *scoring;
    int32_t lowest, highest; /* of the substitutions and 0 */

    /* The most that a letter can add to a score, which is 0 or more. */
    int16_t query_gain[WM_CODES], target_gain[WM_CODES];

    /* By target code, then query code: the two bytes of each score. */
    uint8_t low[WM_LETTERS][WM_CODES], high[WM_LETTERS][WM_CODES];

    /* Groups keep scores multiplied by `scale`, which is WM_STRIP to find local ends and otherwise 1. To find
     * them they also lift each cell above its neighbours. They need substitutions that then fit single bytes.
     */
    int32_t scale;
    bool lifts, fits_bytes;
    uint8_t by_query[WM_CODES][WM_CODES], by_target[WM_CODES][WM_CODES];

    /* A plain scoring gives `highest` for letters with equal keys, and `lowest` for all others. */
    bool plain;
    uint8_t query_key[WM_CODES], target_key[WM_CODES];

    uint8_t strange[WM_CODES]; /* 1 for a code outside the alphabet */
} wm_tables;

void wm_tables_fill(const wm_scoring *scoring, int32_t scale, wm_tables *tables);

/* A substitution as groups add it. A diagonal step crosses a row and a column, and so is lifted twice. */
static inline int32_t wm_group_score(const wm_tables *tables, int32_t score) {
    return (score + (tables->lifts ? 2 * tables->scoring->gap_extend : 0)) * tables->scale;
}

typedef struct wm_bench {
    wm_context *ctx;
    const struct wm_small_kernel *kernel;
    const wm_tables *tables;
    int64_t allowance; /* the bytes that it may spend on speed: for a group, or on columns to trace */

    char *scratch;
    int64_t scratch_bytes;
    int64_t unpolled_cells;
} wm_bench;

/* Grows the scratch memory to `bytes`. What it held before is lost. */
static inline wm_status wm_bench_scratch(wm_bench *bench, int64_t bytes) {
    if (bytes <= bench->scratch_bytes) return WM_OK;
    wm_free(bench->scratch);
    const wm_status status = wm_alloc(bench->ctx, bytes, 1, &bench->scratch);
    bench->scratch_bytes = status == WM_OK ? bytes : 0;
    return status;
}

/* Notes some work, and polls for cancellation every few milliseconds. */
static inline wm_status wm_bench_poll(wm_bench *bench, int64_t cells) {
    enum { CELLS_BETWEEN_POLLS = 1 << 24 };
    bench->unpolled_cells += cells;
    if (bench->unpolled_cells < CELLS_BETWEEN_POLLS) return WM_OK;
    bench->unpolled_cells = 0;
    return wm_progress_add(bench->ctx, 0);
}

#endif
