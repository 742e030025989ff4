/* Measuring a job, and dividing it. Only chunks that may hold a long pair are gone through a second time. */
#include <inttypes.h>
#include <math.h>

#include "align/long/range.h"
#include "align/long/room.h"
#include "align/pairs/job.h"
#include "align/pairs/kernels.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/threads.h"

/* ---- The survey ---- */

enum { MOST_CHUNKS = 2048, LEAST_CHUNK_ROWS = 32 };
static const double SECONDS_PER_SURVEYED_ROW = 4e-9;

static inline wm_chunk measure_row(const wm_pair_job *job, int64_t row) {
    const int64_t m = wm_source_letters(job->source, WM_QUERIES, row).length;
    const int64_t n = wm_source_letters(job->source, WM_TARGETS, row).length;
    return wm_measure_pair(job->rules.band, m, n);
}

static wm_status measure_chunk(void *user, int64_t chunk, int thread) {
    (void)thread;
    const wm_pair_job *job = user;
    wm_chunk sum = {0};
    for (int64_t row = chunk * job->chunk_rows, end = wm_chunk_end(job, chunk); row < end; row++)
        wm_add_chunk(&sum, measure_row(job, row));
    job->chunks[chunk] = sum;
    return WM_OK;
}

static wm_status measure_on_card(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const wm_pair_job *job = user;
    const int64_t bytes = job->chunk_count * (int64_t)sizeof *job->chunks;
    char *chunks = NULL;
    wm_status status = wm_worker_scratch(worker, bytes, &chunks);
    const wm_measuring measuring = {*job->source, job->rules.band, (void *)chunks, job->chunk_count,
                                    job->chunk_rows};
    if (status == WM_OK)
        status = wm_gpu_check(job->ctx, wm_measuring_launch(&measuring, worker->stream), "measuring pairs");
    return status == WM_OK ? wm_download_to(worker, job->chunks, chunks, bytes) : status;
}

wm_status wm_pairs_survey(wm_pair_job *job) {
    const int64_t count = job->source->count;
    job->chunk_rows =
        wm_max(wm_divide_up(count, MOST_CHUNKS), job->tuning.batch_pairs ? 1 : LEAST_CHUNK_ROWS);
    job->chunk_count = wm_divide_up(count, job->chunk_rows);
    const int threads = wm_threads_for(job->ctx, (double)count * SECONDS_PER_SURVEYED_ROW);
    wm_status status = wm_alloc(job->ctx, job->chunk_count, sizeof *job->chunks, &job->chunks);
    if (status == WM_OK && count > 0)
        status = job->source->integers_on_card
                     ? wm_crew_run(job->crew, 1, measure_on_card, job)
                     : wm_parallel_for(job->ctx, threads, job->chunk_count, measure_chunk, job);
    for (int64_t i = 0; i < job->chunk_count && status == WM_OK; i++)
        wm_add_chunk(&job->whole, job->chunks[i]);
    return status;
}

double wm_pairs_core_seconds(const wm_pair_job *job) {
    static const double cells_per_second[] = {
        [WM_DETAIL_SCORE] = 10e9, [WM_DETAIL_END] = 8e9, [WM_DETAIL_SPAN] = 5e9, [WM_DETAIL_CIGAR] = 3e9};
    return job->whole.work * (job->rules.both_strands ? 2 : 1) / cells_per_second[job->rules.detail];
}

/* ---- Memory ---- */

/* Batches may take a part of the host's budget. There a card's worker needs only some bytes for each pair. */
enum { HOST_SHARE = 4, MOST_CPU_WEIGHT = 128 << 20, HOST_BYTES_PER_PAIR = 128 };

static void size_batches(wm_pair_job *job) {
    const int64_t host_bytes = wm_memory_left(job->ctx) / HOST_SHARE / job->crew.count;
    const int64_t pairs =
        job->tuning.batch_pairs ? job->tuning.batch_pairs : host_bytes / HOST_BYTES_PER_PAIR;
    job->batch_pairs = wm_clamp(wm_min(pairs, job->source->count), 1, WM_SMALL_BATCH_PAIRS);
    job->batch_weight = INT64_MAX;
    for (const wm_worker *worker = job->crew.workers; worker < job->crew.workers + job->crew.count; worker++)
        job->batch_weight = wm_min(job->batch_weight, worker->card ? wm_scratch_allowance(worker) / 2
                                                                   : wm_min(host_bytes, MOST_CPU_WEIGHT));
}

/* ---- Small or long ---- */

/* A small pair gets only a few of a card's lanes, or one of the CPU's threads. So it must be a small part of
 * the job, or all the rest would wait for it. The least are too quick to be worth spreading. */
enum { CARD_PARTS = 8192, LEAST_CARD_WORK = 1 << 18, MOST_CARD_WORK = 1 << 24 };
enum { PARTS_PER_THREAD = 2, LEAST_CPU_WORK = 1 << 22, MOST_CPU_WORK = 1 << 28 };

static int64_t most_small_work(const wm_pair_job *job) {
    if (job->tuning.small_cells) return job->tuning.small_cells;
    if (wm_card_allowance(job->crew) || job->checkpoint)
        return (int64_t)fmin(fmax(job->whole.work / CARD_PARTS, LEAST_CARD_WORK), MOST_CARD_WORK);
    const int threads = wm_threads(job->ctx);
    if (threads == 1) return MOST_CPU_WORK;
    return (int64_t)fmin(fmax(job->whole.work / threads / PARTS_PER_THREAD, LEAST_CPU_WORK), MOST_CPU_WORK);
}

typedef struct small_limits {
    int64_t work, weight;
    wm_room room;
} small_limits;

/* A checkpoint is of the long pairs, so then neither the devices nor the budget may decide which those are.
 */
static small_limits choose_limits(const wm_pair_job *job) {
    if (job->checkpoint) return (small_limits){most_small_work(job), INT64_MAX, WM_ANY_ROOM};
    return (small_limits){most_small_work(job), job->batch_weight, wm_room_of(job->crew)};
}

/* For a chunk of several pairs, whether all are certain to be. */
static bool is_small(small_limits limits, wm_rules rules, const wm_chunk *chunk) {
    const int64_t m = chunk->longest[WM_QUERIES], n = chunk->longest[WM_TARGETS];
    return chunk->most_work <= limits.work && wm_max(m, n) <= WM_SMALL_LENGTH &&
           (m + n) * wm_worst_step(rules.scoring) < WM_SMALL_SCORE_RANGE &&
           wm_small_pair_weight(m, n) <= limits.weight && wm_room_holds(limits.room, rules, m, n);
}

/* Small pairs are far within the range of scores, so only long ones need the check. */
static wm_status add_long_row(wm_pair_job *job, int64_t row, const wm_chunk *pair) {
    wm_context *ctx = job->ctx;
    wm_status status =
        wm_check_score_range(ctx, job->rules, pair->longest[WM_QUERIES], pair->longest[WM_TARGETS]);
    if (status != WM_OK && job->source->given) return status; /* its rows mean nothing to the caller */
    if (status != WM_OK) return wm_fail(ctx, status, "pair %" PRId64 ": %s", row, wm_context_error(ctx));
    status =
        wm_reserve(ctx, job->long_count + 1, sizeof *job->long_rows, &job->long_rows, &job->long_capacity);
    if (status == WM_OK) job->long_rows[job->long_count++] = (wm_long_row){.row = row};
    return status;
}

static wm_status find_long_rows(wm_pair_job *job) {
    const small_limits limits = choose_limits(job);
    wm_rules unbanded = job->rules; /* a chunk's longest sides do not tell how wide its bands are */
    unbanded.band = WM_NO_BAND;
    wm_status status = job->checkpoint ? wm_pairs_fetch(job) : WM_OK; /* its limits allow too loose a bound */
    for (int64_t i = 0; i < job->chunk_count && status == WM_OK; i++) {
        wm_chunk *chunk = &job->chunks[i];
        if (is_small(limits, unbanded, chunk)) continue;
        status = wm_pairs_fetch(job);
        chunk->work = 0;
        for (int64_t row = i * job->chunk_rows; row < wm_chunk_end(job, i) && status == WM_OK; row++) {
            const wm_chunk pair = measure_row(job, row);
            if (is_small(limits, job->rules, &pair))
                chunk->work += pair.work;
            else
                status = add_long_row(job, row, &pair);
        }
    }
    return status;
}

/* ---- Slices ---- */

/* Costs are in cells, and each pair adds some for its handling. A card's slice is then 250,000 short reads,
 * which fill it for 3 ms. Each worker should have several, since the card idles while the first are staged. A
 * job is not cut finer than the least for that. */
static const double COST_PER_PAIR = 3e4, CARD_SLICE_COST = 2e10, LEAST_SLICE_COST = 2e9,
                    THREAD_SLICE_COST = 4e9;
enum { SLICES_PER_STAGING_WORKER = 4 };

static double cost_of(const wm_pair_job *job, int64_t chunk) {
    return job->chunks[chunk].work +
           COST_PER_PAIR * (double)(wm_chunk_end(job, chunk) - chunk * job->chunk_rows);
}

static int64_t count_slices(const wm_pair_job *job, double cost) {
    if (job->tuning.batch_pairs) return wm_divide_up(job->source->count, job->tuning.batch_pairs);
    if (!wm_card_allowance(job->crew)) return (int64_t)ceil(cost / THREAD_SLICE_COST / wm_threads(job->ctx));
    const int64_t round = wm_crew_appetite(job->crew) * (job->source->card ? 1 : SLICES_PER_STAGING_WORKER);
    const int64_t even = wm_round_up((int64_t)ceil(cost / CARD_SLICE_COST), round);
    return wm_min(even, (int64_t)ceil(cost / LEAST_SLICE_COST));
}

static wm_status cut_slices(wm_pair_job *job) {
    double cost = 0, done = 0;
    for (int64_t i = 0; i < job->chunk_count; i++) cost += cost_of(job, i);
    const int64_t slices = wm_min(count_slices(job, cost), job->chunk_count);
    const wm_status status = wm_alloc(job->ctx, slices, sizeof *job->slices, &job->slices);
    for (int64_t i = 0; i < job->chunk_count && status == WM_OK; i++) {
        if (job->slice_count < slices && done >= cost * (double)job->slice_count / (double)slices)
            job->slices[job->slice_count++] = (wm_slice){.begin = i * job->chunk_rows};
        job->slices[job->slice_count - 1].end = wm_chunk_end(job, i);
        done += cost_of(job, i);
    }
    return status;
}

wm_status wm_pairs_plan(wm_pair_job *job) {
    size_batches(job);
    const wm_status status = find_long_rows(job);
    return status == WM_OK ? cut_slices(job) : status;
}
