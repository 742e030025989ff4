/* Laying out a batch of reads, and segmenting it on the worker's device. */
#include <assert.h>

#include "dtw/nanopore/events/events.h"
#include "dtw/nanopore/events/kernels.h"
#include "runtime/carver.h"
#include "runtime/isa.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"

extern const wm_event_kernel WM_SIMD_NAMES(wm_event_kernel);

/* A read is looked at for twice as long as its events usually take, and for about a second of stalls. */
enum { POINTS_PER_EVENT = 16, STALL_POINTS = 4096 };

/* ---- Sizing ---- */

/* The sample before which a read is taken to end. */
static int64_t horizon(const wm_event_rules *rules) {
    const int64_t events = (int64_t)wm_leading_events(rules) + rules->max_events;
    return wm_skipped_samples(rules) + (STALL_POINTS + POINTS_PER_EVENT * events) * rules->stride;
}

int64_t wm_samples_needed(const wm_event_rules *rules, int64_t length) {
    return wm_min(length, horizon(rules));
}

/* It has no memory yet. */
static wm_cutting cutting_for(const wm_event_rules *rules, int64_t length, bool unfinished) {
    const int64_t points =
        wm_max(wm_samples_needed(rules, length) - wm_skipped_samples(rules), 0) / rules->stride;
    const int64_t events =
        wm_min(points / WM_SHORTEST_EVENT, (int64_t)wm_leading_events(rules) + rules->max_events);
    return (wm_cutting){.points = (int32_t)points,
                        .most_cuts = (int32_t)events + 1,
                        .open = unfinished && length < horizon(rules)};
}

int64_t wm_most_events(const wm_event_rules *rules, int64_t length) {
    return wm_min(cutting_for(rules, length, false).most_cuts - 1, rules->max_events);
}

/* Among the batch's levels, and its edges. */
static int64_t room_for(const wm_event_rules *rules, int64_t length) {
    return wm_most_events(rules, length) + 1;
}

static int64_t result_bytes(const wm_event_batch *batch) {
    return batch->room * (int64_t)(sizeof *batch->levels + sizeof *batch->edges);
}

static int64_t samples_of(const wm_event_rules *rules, const wm_cutting *read) {
    return (int64_t)read->points * rules->stride;
}

static void carve_workspace(const wm_event_rules *rules, wm_carver *carver, wm_cutting *read) {
    WM_CARVE(carver, read->pooled, rules->stride > 1 ? read->points : 0);
    WM_CARVE(carver, read->cuts, read->most_cuts);
    WM_CARVE(carver, read->sums, read->most_cuts);
}

int64_t wm_event_bytes(const wm_event_rules *rules, int64_t length) {
    wm_cutting read = cutting_for(rules, length, false);
    wm_carver workspace = {0};
    carve_workspace(rules, &workspace, &read);
    return workspace.used + samples_of(rules, &read) * (int64_t)sizeof *read.samples +
           room_for(rules, length) * (int64_t)(sizeof *read.levels + sizeof *read.edges) +
           (int64_t)(sizeof read + sizeof(wm_read_events));
}

/* ---- The CPU ---- */

typedef struct cpu_batch {
    wm_context *ctx;
    const wm_event_kernel *kernel;
    const wm_event_rules *rules;
    const wm_cutting *reads;
    wm_read_events *outcomes;
} cpu_batch;

static wm_status segment_read(void *user, int64_t i, int thread) {
    (void)thread;
    const cpu_batch *b = user;
    wm_cutting read = b->reads[i];
    wm_carver sizer = {0}, carver = {0};
    carve_workspace(b->rules, &sizer, &read);
    wm_status status = wm_alloc(b->ctx, sizer.used, 1, &carver.memory);
    if (status != WM_OK) return status;
    carve_workspace(b->rules, &carver, &read);
    status = b->kernel->segment(b->ctx, b->rules, &read, &b->outcomes[i]);
    wm_free(carver.memory);
    return status;
}

static wm_status segment_on_cpu(wm_context *ctx, const wm_event_rules *rules, const wm_cutting *reads,
                                const wm_event_batch *batch) {
    static const wm_event_kernel *const by_isa[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_event_kernel);
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(ctx, &isa);
    if (status != WM_OK) return status;
    cpu_batch b = {ctx, by_isa[isa], rules, reads, batch->reads};
    const int threads = wm_threads_for(ctx, wm_segmenting_seconds(batch->room));
    return wm_parallel_for(ctx, threads, batch->count, segment_read, &b);
}

/* ---- A card ---- */

typedef struct card_batch {
    int16_t *samples; /* end to end, so that they travel together */
    wm_cutting *reads;
    wm_read_events *outcomes;
} card_batch;

static card_batch carve_batch(const wm_event_rules *rules, wm_carver *carver, wm_cutting *reads,
                              int32_t count) {
    int64_t samples = 0;
    for (int32_t i = 0; i < count; i++) {
        carve_workspace(rules, carver, &reads[i]);
        samples += samples_of(rules, &reads[i]);
    }
    card_batch b;
    WM_CARVE(carver, b.samples, samples);
    WM_CARVE(carver, b.reads, count);
    WM_CARVE(carver, b.outcomes, count);
    return b;
}

/* Leaves `reads` pointing at the copies of their samples. */
static wm_status upload_batch(wm_worker *worker, const wm_event_rules *rules, wm_cutting *reads,
                              int32_t count, card_batch b) {
    wm_status status = WM_OK;
    for (int32_t i = 0; i < count && status == WM_OK; i++) {
        const int64_t samples = samples_of(rules, &reads[i]);
        status = wm_upload(worker, b.samples, reads[i].samples, samples * (int64_t)sizeof *b.samples);
        reads[i].samples = b.samples;
        b.samples += samples;
    }
    if (status == WM_OK) status = wm_upload(worker, b.reads, reads, count * (int64_t)sizeof *reads);
    return status == WM_OK ? wm_upload_flush(worker) : status;
}

/* These are fetched whole, with their padding and the room that no event took. */
static wm_status clear_results(wm_worker *worker, const wm_event_batch *batch, card_batch b) {
    const int64_t outcome_bytes = batch->count * (int64_t)sizeof *b.outcomes;
    const wm_status status = wm_stream_zero(worker->ctx, worker->stream, b.outcomes, outcome_bytes);
    return status == WM_OK
               ? wm_stream_zero(worker->ctx, worker->stream, batch->loan.data, result_bytes(batch))
               : status;
}

static wm_status segment_on_card(wm_worker *worker, const wm_event_rules *rules, wm_cutting *reads,
                                 const wm_event_batch *batch) {
    const int32_t count = batch->count;
    wm_carver sizer = {0};
    carve_batch(rules, &sizer, reads, count);
    wm_loan loan;
    wm_status status = wm_borrow(worker, sizer.used, &loan);
    if (status != WM_OK) return status;
    const card_batch b = carve_batch(rules, &(wm_carver){.memory = loan.data}, reads, count);
    status = clear_results(worker, batch, b);
    if (status == WM_OK) status = upload_batch(worker, rules, reads, count, b);
    if (status == WM_OK)
        status =
            wm_gpu_check(worker->ctx, wm_segment_launch(rules, b.reads, count, b.outcomes, worker->stream),
                         "segmenting reads");
    if (status == WM_OK)
        status = wm_download_to(worker, batch->reads, b.outcomes, count * (int64_t)sizeof *b.outcomes);
    wm_repay(&loan);
    return status;
}

/* ---- A batch ---- */

/* Gives the batch its levels and edges, and each read its place in them. */
static wm_status lay_out(wm_worker *worker, const wm_event_rules *rules, const wm_raw_read *raw,
                         bool unfinished, wm_cutting *reads, wm_event_batch *batch) {
    for (int32_t i = 0; i < batch->count; i++) {
        reads[i] = cutting_for(rules, raw[i].length, unfinished);
        reads[i].samples = reads[i].points ? raw[i].samples + wm_skipped_samples(rules) : NULL;
        reads[i].start = batch->room;
        batch->room += room_for(rules, raw[i].length);
    }
    const wm_status status = wm_borrow(worker, result_bytes(batch), &batch->loan);
    if (status != WM_OK) return status;
    float *levels = batch->loan.data;
    int32_t *edges = (int32_t *)batch->loan.data + batch->room;
    for (int32_t i = 0; i < batch->count; i++) {
        reads[i].levels = levels + reads[i].start;
        reads[i].edges = edges + reads[i].start;
    }
    batch->levels = levels;
    batch->edges = edges;
    return WM_OK;
}

wm_status wm_segment(wm_worker *worker, const wm_event_rules *rules, const wm_raw_read *reads, int32_t count,
                     bool unfinished, wm_event_batch *out) {
    assert(!unfinished || rules->normalization == WM_RUNNING_EVENTS);
    *out = (wm_event_batch){.count = count};
    if (count == 0) return WM_OK;
    wm_cutting *cuttings = NULL;
    wm_status status = wm_alloc(worker->ctx, count, sizeof *cuttings, &cuttings);
    if (status == WM_OK) status = wm_alloc(worker->ctx, count, sizeof *out->reads, &out->reads);
    if (status == WM_OK) status = lay_out(worker, rules, reads, unfinished, cuttings, out);
    if (status == WM_OK)
        status = worker->card ? segment_on_card(worker, rules, cuttings, out)
                              : segment_on_cpu(worker->ctx, rules, cuttings, out);
    wm_free(cuttings);
    if (status != WM_OK) wm_event_batch_free(out);
    return status;
}

wm_status wm_segment_reads(wm_worker *worker, const wm_event_rules *rules, const wm_reads *reads,
                           int64_t first, int32_t count, wm_event_batch *out) {
    *out = (wm_event_batch){0};
    wm_raw_read *raw = NULL;
    wm_status status = wm_alloc(worker->ctx, count, sizeof *raw, &raw);
    if (status != WM_OK) return status;
    for (int32_t i = 0; i < count; i++) raw[i] = wm_read_at(reads, first + i);
    status = wm_segment(worker, rules, raw, count, false, out);
    wm_free(raw);
    return status;
}

void wm_event_batch_free(wm_event_batch *batch) {
    wm_repay(&batch->loan);
    wm_free(batch->reads);
    *batch = (wm_event_batch){0};
}
