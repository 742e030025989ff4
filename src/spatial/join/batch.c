/* What the batches of joins and of searches for the nearest share: their left side, and the way out. */
#include <inttypes.h>

#include "runtime/error.h"
#include "spatial/join/entries.h"
#include "spatial/join/job.h"
#include "spatial/tree/packing.h"

static wm_status load_rows(wm_join_batch *batch, int64_t first, int64_t count) {
    const wm_join_job *job = batch->job;
    if (job->self && !wm_batch_streams(batch))
        return wm_tree_rows(job->tree, batch->worker, batch->tree, first, count, &batch->loaded);
    return wm_input_load(batch->worker, job->self ? &batch->section.layer : &job->left, first, count,
                         batch->room / 3, &batch->loaded);
}

wm_status wm_batch_load(wm_join_batch *batch, int64_t first, int64_t count) {
    const wm_join_job *job = batch->job;
    wm_status status = load_rows(batch, first, count);
    batch->room -= batch->loaded.bytes;
    batch->sides = (wm_sides){
        .left.outlines = batch->loaded.outlines,
        .right = {.pack = batch->tree->pack, .outlines = batch->tree->outlines},
        .first_row = first,
        .diagonal = job->options.diagonal,
        .predicate = job->options.predicate,
        .metric = job->options.metric,
        .exclude = job->options.exclude,
        .distance = job->options.max_distance == WM_ANY_DISTANCE ? INFINITY : job->options.max_distance};
    if (status == WM_OK && job->has_distances)
        status = wm_strided_load(batch->worker, job->distances, job->left.device, first,
                                 batch->loaded.boxes.count, &batch->distances, &batch->sides.distances);
    return status;
}

static wm_status check_degrees(wm_worker *worker, const wm_pack *pack, const char *name, int64_t first_row) {
    wm_loan loan = {0};
    uint64_t fault = 0;
    wm_status status = wm_borrow(worker, sizeof fault, &loan);
    const wm_check_degrees_step step = {*pack, loan.data};
    if (status == WM_OK) status = wm_worker_zero(worker, loan.data, sizeof fault);
    if (status == WM_OK)
        status = wm_spatial_backend_of(worker)->check_degrees(worker, &step, pack->level[0].count);
    if (status == WM_OK) status = wm_worker_read(worker, &fault, loan.data, sizeof fault);
    wm_repay(&loan);
    if (status != WM_OK || !fault) return status;
    return wm_fail(worker->ctx, WM_EINVAL,
                   "%s: the point in row %" PRId64
                   " is not on the sphere; x is a longitude from -360 to 360 degrees, "
                   "and y a latitude from -90 to 90",
                   name, first_row + wm_blamed(fault));
}

wm_status wm_batch_pack(wm_join_batch *batch, wm_words *chosen) {
    const wm_join_job *job = batch->job;
    wm_sides *sides = &batch->sides;
    const wm_packing packing = {batch->loaded.boxes, chosen, false, job->left.name, sides->first_row};
    wm_status status = wm_pack_rows(batch->worker, &packing, &batch->entries, &sides->left.pack);
    if (sides->metric != WM_SPHERICAL) return status;
    wm_worker host = {.ctx = job->ctx};
    if (status == WM_OK && !wm_is_in_degrees(wm_tree_extent(job->tree)))
        status = check_degrees(wm_batch_streams(batch) ? &host : batch->worker, &batch->tree->pack,
                               job->tree->name, 0);
    return status == WM_OK ? check_degrees(batch->worker, &sides->left.pack, job->left.name, sides->first_row)
                           : status;
}

int64_t wm_batch_most_pairs(const wm_join_batch *batch, int64_t pair_bytes) {
    if (batch->loaded.boxes.count == 1) return INT64_MAX;
    return wm_clamp(batch->room / pair_bytes, 1, batch->stint->max_pairs);
}

/* The ids of a streamed tree are streamed too. */
static wm_status write_pairs(const wm_join_batch *batch, wm_report_pairs_step *step, int64_t count) {
    const bool streamed = batch->tree->ids && wm_batch_streams(batch);
    const int64_t rows = batch->job->tree->plan.rows, id_bytes = sizeof *step->to.ids;
    const int64_t most = streamed ? wm_max(batch->section.bytes / id_bytes, 1) : rows;
    wm_status status = WM_OK;
    for (int64_t first = 0; first < rows && status == WM_OK; first += most) {
        wm_loan sent = {0};
        wm_strided ids = {(const char *)batch->tree->ids, id_bytes, id_bytes};
        step->to.first_id = first;
        step->to.id_count = wm_min(most, rows - first);
        if (streamed)
            status = wm_strided_load(batch->worker, ids, (wm_device){WM_CPU, 0}, first, step->to.id_count,
                                     &sent, &ids);
        step->to.ids = (const int64_t *)ids.first;
        if (status == WM_OK) status = batch->backend->report_pairs(batch->worker, step, count);
        wm_repay(&sent);
    }
    return status;
}

wm_status wm_batch_report(wm_join_batch *batch, wm_report_pairs_step step, int64_t count) {
    if (count == 0) return WM_OK;
    step.to = (wm_pair_columns){.wide = batch->job->options.index_bits == 64,
                                .first_row = batch->sides.first_row,
                                .left_has_ids = batch->job->self && batch->tree->ids,
                                .right_has_ids = batch->tree->ids != NULL};
    wm_status status = wm_pair_list_open(batch->stint->pairs, batch->worker, count, step.to.column);
    if (status == WM_OK) status = write_pairs(batch, &step, count);
    return wm_pair_list_add(batch->stint->pairs, batch->worker, count, status);
}

void wm_batch_release(wm_join_batch *batch) {
    wm_repay(&batch->entries);
    wm_repay(&batch->distances);
    wm_loaded_release(&batch->loaded);
}
