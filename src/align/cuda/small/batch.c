/* Taking a batch of small pairs through a card: its place in scratch memory, the launches, and the results.
 */
#include "align/cuda/small/batch.h"

#include <assert.h>
#include <string.h>

#include "align/cuda/small/listing.h"
#include "align/cuda/small/staging.h"
#include "align/cuda/small/tables.h"
#include "runtime/arithmetic.h"
#include "runtime/carver.h"
#include "runtime/progress.h"

static_assert(WM_ALIGNMENT % sizeof(wm_small_row) == 0, "a download is never cut within a row");

enum { LEAST_UNIT_BYTES = 1024 };

typedef struct job {
    wm_worker *worker;
    const wm_small_batch *batch;
    wm_small_survey survey;
    wm_small_work work;

    /* In scratch memory, where `work` has them as constants or not at all. */
    wm_small_tables *tables;
    wm_card_pair *pairs;
    wm_piece *pieces;
    uint8_t *letters;
    uint32_t *path_words_taken;
    int64_t zeroed_bytes; /* from the tally on */
    int64_t ring_bytes;
} job;

static wm_small_work settings_of(const job *j) {
    const wm_rules *rules = &j->batch->rules;
    const wm_scoring *scoring = rules->scoring;
    const bool pieces = j->batch->pieces != NULL;
    return (wm_small_work){.count = (int32_t)j->batch->count,
                           .strands = rules->both_strands && !pieces ? 2 : 1,
                           .mode = pieces ? WM_GLOBAL : rules->mode,
                           .detail = pieces ? WM_DETAIL_CIGAR : rules->detail,
                           .band = rules->band,
                           .gap_open = scoring->gap_open,
                           .gap_extend = scoring->gap_extend,
                           .gain = (int32_t)wm_max(scoring->highest, 0),
                           .loss = (int32_t)wm_max(-scoring->lowest, 0),
                           .packable = rules->band == WM_NO_BAND && wm_scoring_is_packable(scoring),
                           .multiprocessors = j->worker->card->properties.multiprocessors,
                           .columns = j->batch->columns};
}

/* ---- Scratch memory ---- */

/* Room for every resident warp's lease if the allowance has it, and at the least for one. */
static void size_ring(job *j, int64_t available) {
    const int64_t lease = j->survey.largest_lease;
    const int64_t bundles = wm_divide_up((int64_t)j->work.count * j->work.strands, WM_WARP_GROUPS);
    const int64_t warps =
        wm_min(bundles + 1, (int64_t)j->work.multiprocessors * WM_SMALL_BLOCKS * WM_SMALL_WARPS);
    const int64_t bytes = wm_clamp(available - lease, lease, warps * lease);
    const int64_t unit = wm_round_up(wm_divide_up(bytes + 1, WM_MOST_LEASE_UNITS), LEAST_UNIT_BYTES);
    j->work.ring.unit_bytes = (uint32_t)unit;
    j->work.ring.units = (uint32_t)wm_max(bytes / unit, wm_divide_up(lease, unit));
    j->ring_bytes = j->work.ring.units * unit + lease;
}

static int64_t lay_out(job *j, void *scratch) {
    wm_carver carver = {scratch, 0};
    wm_small_work *work = &j->work;
    const int64_t count = work->count, traced = work->detail == WM_DETAIL_CIGAR ? count : 0;
    WM_CARVE(&carver, j->tables, 1);
    WM_CARVE(&carver, j->letters, j->survey.queries.bytes + j->survey.targets.bytes);
    WM_CARVE(&carver, j->pairs, count);
    if (j->batch->pieces) WM_CARVE(&carver, j->pieces, count);
    WM_CARVE(&carver, work->bin_ends, WM_LANE_KINDS * wm_bins_of_a_kind(work));
    WM_CARVE(&carver, work->ranks, count * work->strands);
    WM_CARVE(&carver, work->order, count * work->strands);
    WM_CARVE(&carver, work->paths, j->survey.path_words);
    WM_CARVE(&carver, work->path_lengths, traced);
    WM_CARVE(&carver, work->run_ends, traced);
    if (!j->batch->columns_on_card) WM_CARVE(&carver, work->rows, count);

    const int64_t unzeroed = carver.used;
    WM_CARVE(&carver, work->tally, 1);
    if (traced) WM_CARVE(&carver, j->path_words_taken, 1);
    WM_CARVE(&carver, work->found[WM_END_PASS], count);
    WM_CARVE(&carver, work->found[WM_BEGIN_PASS], count);
    size_ring(j, wm_scratch_allowance(j->worker) - carver.used -
                     WM_MOST_LEASE_UNITS * (int64_t)sizeof(uint32_t) - 2 * WM_CARVED_ALIGNMENT);
    WM_CARVE(&carver, work->ring.laps, work->ring.units);
    j->zeroed_bytes = carver.used - unzeroed;
    WM_CARVE(&carver, work->ring.bytes, j->ring_bytes);
    return carver.used;
}

static wm_status prepare(job *j) {
    wm_worker *worker = j->worker;
    wm_small_work *work = &j->work;
    work->row_buckets = wm_length_bucket(j->survey.queries.longest, WM_ROW_PRECISION) + 1;
    work->column_buckets = wm_length_bucket(j->survey.targets.longest, WM_COLUMN_PRECISION) + 1;
    char *scratch = NULL;
    wm_status status = wm_worker_scratch(worker, lay_out(j, NULL), &scratch);
    if (status != WM_OK) return status;
    lay_out(j, scratch);
    work->tables = j->tables;
    work->pairs = j->pairs;
    work->pieces = j->pieces;
    work->ring.taken = &work->tally->units_taken;

    wm_small_tables tables;
    wm_small_tables_fill(j->batch, &tables);
    status = wm_upload(worker, j->tables, &tables, sizeof tables);
    if (status == WM_OK && j->batch->pairs)
        status = wm_stage_small(worker, j->batch, &j->survey, j->letters, j->pairs);
    if (status == WM_OK && j->pieces)
        status = wm_upload(worker, j->pieces, j->batch->pieces, work->count * (int64_t)sizeof *j->pieces);
    if (status == WM_OK) status = wm_upload_flush(worker);
    return status == WM_OK ? wm_stream_zero(worker->ctx, worker->stream, work->tally, j->zeroed_bytes)
                           : status;
}

/* ---- Kernels and results ---- */

static int list_range(const job *j) {
    const wm_small_range *range = &j->batch->range;
    const wm_small_listing listing = {*range->source, range->first_row, j->work.count, j->pairs,
                                      j->path_words_taken};
    return wm_launch_small_listing(&listing, j->worker->stream);
}

static int launch(const job *j) {
    const wm_small_work *work = &j->work;
    wm_stream stream = j->worker->stream;
    const wm_detail with_begins = work->strands == 2 ? WM_DETAIL_END : WM_DETAIL_SPAN;
    int error = j->batch->pairs ? 0 : list_range(j);
    if (!error && !work->pieces) error = wm_launch_small_locate(work, WM_END_PASS, stream);
    if (!error && work->mode != WM_GLOBAL && work->detail >= with_begins)
        error = wm_launch_small_locate(work, WM_BEGIN_PASS, stream);
    if (!error && work->detail == WM_DETAIL_CIGAR) error = wm_launch_small_trace(work, stream);
    if (!error) error = wm_launch_small_rows(work, stream);
    return error;
}

static wm_status run_kernels(const job *j) {
    wm_worker *worker = j->worker;
    wm_card_take_turn(worker->card);
    wm_status status = wm_gpu_check(worker->ctx, launch(j), "aligning pairs");
    if (status == WM_OK) status = wm_worker_finish(worker);
    wm_card_end_turn(worker->card);
    return status;
}

static void receive_rows(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const wm_columns columns = *(const wm_columns *)user;
    const wm_small_row *rows = piece;
    const int64_t first = offset / (int64_t)sizeof *rows;
    for (int64_t i = 0; i < bytes / (int64_t)sizeof *rows; i++)
        wm_store_small_row(&columns, first + i, &rows[i]);
}

/* Runs bound for the host borrow the ring, which is free by now, if they fit it. */
static wm_status collect_runs(const job *j, wm_small_outcome *outcome) {
    wm_worker *worker = j->worker;
    const int64_t bytes = outcome->run_count * (int64_t)sizeof *outcome->runs;
    const bool in_ring = !j->batch->columns_on_card && bytes <= j->ring_bytes;
    wm_status status = WM_OK;
    if (outcome->run_count <= j->batch->spare_run_count)
        outcome->runs_on_card.data = j->batch->spare_runs;
    else if (!in_ring)
        status = wm_card_alloc(worker->ctx, worker->card, bytes, &outcome->runs_on_card);
    void *runs = in_ring ? j->work.ring.bytes : outcome->runs_on_card.data;
    if (status == WM_OK)
        status =
            wm_gpu_check(worker->ctx, wm_launch_small_runs(&j->work, runs, worker->stream), "writing CIGARs");
    if (j->batch->columns_on_card) return status == WM_OK ? wm_worker_finish(worker) : status;

    if (status == WM_OK)
        status = wm_alloc(worker->ctx, outcome->run_count, sizeof *outcome->runs, &outcome->runs);
    if (status == WM_OK) status = wm_download_to(worker, outcome->runs, runs, bytes);
    if (status == WM_OK) wm_card_free(&outcome->runs_on_card);
    return status;
}

static wm_status collect(job *j, wm_small_outcome *outcome) {
    wm_small_work *work = &j->work;
    wm_small_tally tally = {0};
    wm_status status = wm_download_to(j->worker, &tally, work->tally, sizeof tally);
    outcome->strange_letters = tally.strange_letters != 0;
    outcome->run_count = tally.run_count;
    if (status == WM_OK && work->rows)
        status = wm_download(j->worker, work->rows, work->count * (int64_t)sizeof *work->rows, receive_rows,
                             &work->columns);
    return status == WM_OK && tally.run_count > 0 ? collect_runs(j, outcome) : status;
}

wm_status wm_cuda_align_small(wm_worker *worker, const wm_small_batch *batch, wm_small_outcome *outcome) {
    *outcome = (wm_small_outcome){0};
    job j = {.worker = worker, .batch = batch};
    j.work = settings_of(&j);
    j.survey = wm_survey_small(batch, j.work.detail == WM_DETAIL_CIGAR);
    wm_status status = prepare(&j);
    if (status == WM_OK) status = run_kernels(&j);
    if (status == WM_OK) status = collect(&j, outcome);
    return status == WM_OK ? wm_progress_add(worker->ctx, 0) : status;
}
