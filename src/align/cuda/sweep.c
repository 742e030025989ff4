/* Running the passes of a sweep, and fetching its scores. */
#include "align/cuda/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "align/cuda/passes.h"
#include "align/cuda/stream.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"

/* The host waits for the card, and reports progress, once this many cells are queued. */
static const double CELLS_BETWEEN_WAITS = 2e11;

/* With dearer gaps the bound's slack would hide too much. */
enum { MOST_BOUND_EXTEND = 64 };

enum { TABLE_BYTES = 2048 };

/* Clamping changes no score below WM_HALF_LIMIT, and lets none that should reach it fall short. */
static int32_t clamped(int32_t value) { return (int32_t)wm_clamp(value, -WM_HALF_LIMIT, WM_HALF_LIMIT); }

static wm_status upload_table(wm_worker *worker, const wm_scoring *scoring, void *to) {
    uint16_t table[WM_PROFILE_CODES][WM_PROFILE_CODES];
    _Static_assert(sizeof table <= TABLE_BYTES, "the table must fit its place");
    for (int target = 0; target < WM_PROFILE_CODES; target++)
        for (int query = 0; query < WM_PROFILE_CODES; query++)
            table[target][query] = target == WM_CODE_PAD || query == WM_CODE_PAD
                                       ? WM_HALF_WIPE
                                       : wm_half_of(clamped(scoring->substitution[query][target]));
    const wm_status status = wm_upload(worker, to, table, sizeof table);
    return status == WM_OK ? wm_upload_flush(worker) : status;
}

static wm_status run_passes(wm_worker *worker, const wm_target_stream *stream, wm_passes passes,
                            wm_sweep_pass *pass) {
    wm_context *ctx = worker->ctx;
    wm_status status = WM_OK;
    double queued = 0;
    pass->packing = passes.packing;
    do {
        queued += (double)wm_next_tile(&passes, &pass->tile) * (double)stream->letters;
        status = wm_gpu_check(ctx, wm_launch_sweep(pass, worker->stream), "starting a sweep");
        if (queued < CELLS_BETWEEN_WAITS && !pass->tile.last) continue;
        if (status == WM_OK) status = wm_stream_wait(ctx, worker->stream);
        if (status == WM_OK) status = wm_progress_add(ctx, queued);
        queued = 0;
    } while (status == WM_OK && !pass->tile.last);
    return status;
}

/* Where the kernel's rows of scores go. */
typedef struct delivery {
    const wm_sweep_row *rows;
    wm_shard shard;
    int32_t slack;
} delivery;

static void receive_scores(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const delivery *d = user;
    const int32_t *from = piece, slack = d->slack;
    int64_t at = offset / (int64_t)sizeof *from;
    for (const int64_t end = at + bytes / (int64_t)sizeof *from; at < end;) {
        const int64_t target = at % d->shard.count, run = wm_min(end - at, d->shard.count - target);
        int32_t *to = d->rows[at / d->shard.count].scores + d->shard.first + target;
        for (int64_t i = 0; i < run; i++)
            to[i] = from[i] + slack < WM_HALF_LIMIT ? from[i] + slack : WM_SCORE_UNKNOWN;
        from += run;
        at += run;
    }
}

/* Sweeps as many rows at a time as the scratch memory has room for. */
static wm_status sweep_stream(wm_worker *worker, const wm_target_stream *stream, const wm_sweep *sweep) {
    const wm_scoring *scoring = sweep->scoring;
    const int64_t scores_at = TABLE_BYTES + stream->steps * WM_BOUNDARY_BYTES;
    const int64_t row_bytes = stream->shard.count * (int64_t)sizeof(int32_t);
    const int64_t group =
        wm_clamp((wm_scratch_allowance(worker) - scores_at) / row_bytes, 1, sweep->row_count);
    char *scratch = NULL;
    wm_status status = wm_worker_scratch(worker, scores_at + group * row_bytes, &scratch);
    if (status != WM_OK) return status;

    wm_sweep_pass pass = {.stream = stream->card_steps,
                          .chunks = stream->card_chunks,
                          .chunk_count = (int32_t)stream->chunk_count,
                          .target_count = (int32_t)stream->shard.count,
                          .table = (const uint16_t *)scratch,
                          .boundary = scratch + TABLE_BYTES,
                          .scores = (int32_t *)(scratch + scores_at),
                          .gap_open = clamped(scoring->gap_open),
                          .gap_extend = clamped(scoring->gap_extend),
                          .bounds = sweep->bounds && scoring->gap_extend <= MOST_BOUND_EXTEND};
    status = upload_table(worker, scoring, scratch);
    for (int64_t first = 0; first < sweep->row_count && status == WM_OK; first += group) {
        const int64_t count = wm_min(group, sweep->row_count - first);
        delivery to = {sweep->rows + first, stream->shard,
                       pass.bounds ? WM_BOUND_SLACK * pass.gap_extend : 0};
        const wm_sweep part = {scoring, to.rows, count, pass.bounds};
        const wm_passes passes = wm_plan_passes(&part, worker->card->properties.shared_per_block);
        status = wm_stream_zero(worker->ctx, worker->stream, pass.scores, count * row_bytes);
        if (status == WM_OK) status = run_passes(worker, stream, passes, &pass);
        if (status == WM_OK)
            status = wm_download(worker, pass.scores, count * row_bytes, receive_scores, &to);
    }
    return status;
}

static wm_status leave_targets_aside(wm_context *ctx, const wm_target_stream *stream, const wm_sweep *sweep) {
    double cells = 0;
    for (const wm_sweep_row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++)
        for (const int64_t *target = stream->aside; target < stream->aside + stream->aside_count; target++) {
            row->scores[*target] = WM_SCORE_UNKNOWN;
            cells += (double)(row->query.length * wm_sequences_at(stream->shard.targets, *target).length);
        }
    return wm_progress_add(ctx, cells);
}

static int longer_query_first(const void *left, const void *right) {
    const wm_sweep_row *a = left, *b = right;
    return (a->query.length < b->query.length) - (a->query.length > b->query.length);
}

wm_status wm_cuda_sweep(wm_worker *worker, const void *loaded, const wm_sweep *sweep) {
    wm_sweep_row *rows = NULL;
    wm_status status = wm_alloc(worker->ctx, sweep->row_count, sizeof *rows, &rows);
    if (status != WM_OK) return status;
    memcpy(rows, sweep->rows, (size_t)sweep->row_count * sizeof *rows);
    qsort(rows, (size_t)sweep->row_count, sizeof *rows, longer_query_first);
    wm_sweep sorted = *sweep;
    sorted.rows = rows;

    status = sweep_stream(worker, loaded, &sorted);
    if (status == WM_OK) status = leave_targets_aside(worker->ctx, loaded, &sorted);
    wm_free(rows);
    return status;
}
