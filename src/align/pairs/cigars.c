/* Joining the CIGARs. A batch's `cigar_ends` count from its own first run, and leave out its long pairs. */
#include <string.h>

#include "align/pairs/job.h"
#include "align/pairs/kernels.h"
#include "runtime/threads.h"

static const double SECONDS_PER_ITEM = 2e-9;

typedef struct joining {
    const wm_pair_job *job;
    int64_t *offsets;
    uint32_t *cigar;
    int64_t *slice_starts; /* the runs before each slice, and then all of them */
} joining;

static void count_runs(const joining *j) {
    const wm_pair_job *job = j->job;
    int64_t runs = 0, next_long = 0;
    for (int64_t i = 0; i < job->slice_count; i++) {
        const wm_slice *slice = &job->slices[i];
        j->slice_starts[i] = runs;
        for (int64_t k = 0; k < slice->batch_count; k++) runs += slice->batches[k].count;
        for (; next_long < job->long_count && job->long_rows[next_long].row < slice->end; next_long++)
            runs += job->long_rows[next_long].cigar_runs;
    }
    j->slice_starts[job->slice_count] = runs;
}

static void copy_runs(uint32_t *to, const uint32_t *from, int64_t begin, int64_t end) {
    if (begin < end) memcpy(to + begin, from + begin, (size_t)(end - begin) * sizeof *to);
}

/* Puts a batch, and the long pairs among its rows, after `start` runs. Gives the place after them. */
static int64_t join_batch(const joining *j, const wm_batch_runs *batch, int64_t start) {
    const wm_pair_job *job = j->job;
    const int64_t end_row = batch->first_row + batch->rows;
    int64_t *ends = j->offsets + 1;
    int64_t row = batch->first_row, copied = 0, shift = start; /* from a place in the batch to that in all */
    for (int64_t i = wm_first_long_from(job, row); i < job->long_count && job->long_rows[i].row < end_row;
         i++) {
        const wm_long_row *inserted = &job->long_rows[i];
        const int64_t before = ends[inserted->row];
        copy_runs(j->cigar + shift, batch->runs.on_host, copied, before);
        copy_runs(j->cigar + shift + before, inserted->cigar, 0, inserted->cigar_runs);
        for (; row < inserted->row; row++) ends[row] += shift;
        copied = before;
        shift += inserted->cigar_runs;
    }
    copy_runs(j->cigar + shift, batch->runs.on_host, copied, batch->count);
    for (; row < end_row; row++) ends[row] += shift;
    return shift + batch->count;
}

static wm_status join_slice(void *user, int64_t number, int thread) {
    (void)thread;
    const joining *j = user;
    const wm_slice *slice = &j->job->slices[number];
    int64_t start = j->slice_starts[number];
    for (int64_t k = 0; k < slice->batch_count; k++) {
        start = join_batch(j, &slice->batches[k], start);
        wm_store_free(&slice->batches[k].runs);
    }
    return WM_OK;
}

static wm_status join_on_host(joining *j) {
    const wm_pair_job *job = j->job;
    const double seconds =
        (double)(job->source->count + j->slice_starts[job->slice_count]) * SECONDS_PER_ITEM;
    j->offsets[0] = 0;
    return wm_parallel_for(job->ctx, wm_threads_for(job->ctx, seconds), job->slice_count, join_slice, j);
}

static wm_status join_on_card(void *user, int64_t item, wm_worker *worker) {
    (void)item;
    const joining *j = user;
    wm_status status = wm_stream_zero(worker->ctx, worker->stream, j->offsets, sizeof *j->offsets);
    int64_t start = 0;
    for (int64_t i = 0; i < j->job->slice_count; i++) {
        const wm_slice *slice = &j->job->slices[i];
        for (int64_t k = 0; k < slice->batch_count && status == WM_OK; k++) {
            const wm_batch_runs *batch = &slice->batches[k];
            const wm_splice splice = {.cigar = j->cigar,
                                      .start = start,
                                      .runs = batch->runs.on_card.data,
                                      .run_count = batch->count,
                                      .ends = j->offsets + 1 + batch->first_row,
                                      .rows = batch->rows};
            status = wm_gpu_check(worker->ctx, wm_splice_launch(&splice, worker->stream), "joining CIGARs");
            start += batch->count;
        }
    }
    return status;
}

/* A lone batch has the runs as they should lie, and one thread would copy them while the others waited. */
static bool adopt_lone_batch(wm_pair_job *job, wm_table *table) {
    if (table->card || job->long_count > 0 || job->slice_count != 1 || job->slices->batch_count != 1)
        return false;
    wm_batch_runs *batch = job->slices->batches;
    if (batch->count == 0) return false;
    table->cigar_offsets[0] = 0;
    wm_table_adopt_cigar(table, &batch->runs, batch->count);
    return true;
}

wm_status wm_pairs_join_cigars(wm_pair_job *job, wm_table *table) {
    if (adopt_lone_batch(job, table)) return WM_OK;
    joining j = {.job = job, .offsets = table->cigar_offsets};
    wm_status status = wm_alloc(job->ctx, job->slice_count + 1, sizeof *j.slice_starts, &j.slice_starts);
    if (status != WM_OK) return status;
    count_runs(&j);
    const int64_t runs = j.slice_starts[job->slice_count];
    wm_store cigar;
    status = wm_store_create(job->ctx, table->card, runs * (int64_t)sizeof *j.cigar, &cigar);
    if (status == WM_OK) {
        j.cigar = wm_store_data(&cigar);
        wm_table_adopt_cigar(table, &cigar, runs);
        status = table->card ? wm_crew_run(job->crew, 1, join_on_card, &j) : join_on_host(&j);
    }
    wm_free(j.slice_starts);
    return status;
}
