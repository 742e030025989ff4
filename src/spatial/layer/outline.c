/* From a slice of nested lists to outlines. It waits for a card once for the verdict on the offsets, and if
 * the layer is there, once before that for the slice's size. With many parts it also waits to hear of
 * throngs. */
#include "spatial/layer/outline.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/error.h"
#include "runtime/spill.h"
#include "spatial/backend.h"
#include "spatial/layer/arrange.h"
#include "spatial/layer/kinds.h"
#include "spatial/layer/send.h"
#include "spatial/layer/steps.h"

/* The most that loading takes at once, with what is sent to a card or only borrowed meanwhile. */
enum { ROW_BYTES = 64, INNER_ITEM_BYTES = 16, VERTEX_BYTES = 25, PADDING_BYTES = 2048 };

enum { DIMENSION_FAULT = WM_MOST_OFFSETS, FAULTS };

typedef struct loading {
    wm_worker *worker;
    const wm_spatial_backend *backend;
    const wm_input *input;
    const wm_nesting *nesting;
    wm_slice slice;

    /* The slice's part of the caller's arrays, as the worker can read them. */
    wm_strided offsets[WM_MOST_OFFSETS], dimensions, valid;
    wm_loan loans[WM_MOST_OFFSETS + 2];
} loading;

static wm_status measure(loading *job, int64_t first, int64_t count, int64_t most_bytes) {
    const int depth = job->nesting->depth;
    wm_measure_slice_step step = {.depth = depth,
                                  .first = first,
                                  .most_rows = count,
                                  .most_bytes = wm_max(most_bytes, 0) - PADDING_BYTES,
                                  .slice = &job->slice};
    for (int list = 0; list <= depth; list++) {
        if (list < depth) step.offsets[list] = job->input->offsets[list];
        step.lengths[list] = wm_list_length(job->input, list);
        step.item_bytes[list] = list == 0 ? ROW_BYTES : list < depth ? INNER_ITEM_BYTES : VERTEX_BYTES;
    }
    if (job->input->device.kind == WM_CPU) {
        wm_measure_slice_item(&step, 0);
        return WM_OK;
    }
    wm_loan answer;
    wm_status status = wm_borrow(job->worker, sizeof job->slice, &answer);
    step.slice = answer.data;
    if (status == WM_OK) status = job->backend->measure_slice(job->worker, &step, 1);
    if (status == WM_OK) status = wm_worker_read(job->worker, &job->slice, answer.data, sizeof job->slice);
    wm_repay(&answer);
    return status;
}

static int64_t offsets_in_slice(const loading *job, int level) {
    return job->slice.count[level] ? job->slice.count[level] + 1 : 0;
}

static wm_status fetch_lists(loading *job) {
    const wm_input *input = job->input;
    const wm_slice *slice = &job->slice;
    wm_loan *loan = job->loans;
    wm_status status = wm_strided_load(job->worker, input->valid, input->device, slice->first[0],
                                       slice->count[0], loan++, &job->valid);
    if (status == WM_OK)
        status = wm_strided_load(job->worker, input->dimensions, input->device, slice->first[1],
                                 slice->count[1], loan++, &job->dimensions);
    for (int level = 0; level < job->nesting->depth && status == WM_OK; level++)
        status = wm_strided_load(job->worker, input->offsets[level], input->device, slice->first[level],
                                 offsets_in_slice(job, level), loan++, &job->offsets[level]);
    return status;
}

static wm_status make_room(const loading *job, wm_loaded *out) {
    const int64_t *count = job->slice.count;
    const wm_outline_counts counts = {count[0], count[job->nesting->members], count[job->nesting->paths],
                                      count[job->nesting->depth]};
    wm_carver carver = {0};
    wm_outlines_carve(&carver, counts, &out->outlines);
    out->bytes = carver.used;
    const wm_status status = wm_borrow_or_spill(job->worker, carver.used, &out->outline_block);
    wm_outlines_carve(&(wm_carver){.memory = out->outline_block.data}, counts, &out->outlines);
    return status;
}

/* ---- Checking ---- */

static wm_status read_integer(wm_worker *worker, wm_strided numbers, int64_t i, int64_t *out) {
    union {
        int64_t wide;
        int32_t narrow;
        int8_t byte;
    } item = {0};
    const wm_status status =
        wm_worker_read(worker, &item, wm_strided_from(numbers, i).first, numbers.item_bytes);
    *out = numbers.item_bytes == 1 ? item.byte : numbers.item_bytes == 4 ? item.narrow : item.wide;
    return status;
}

static wm_status fail_offset(const loading *job, int level, int64_t i) {
    wm_context *ctx = job->worker->ctx;
    int64_t offset = 0, before = 0;
    wm_status status = read_integer(job->worker, job->offsets[level], i, &offset);
    if (status == WM_OK && i > 0) status = read_integer(job->worker, job->offsets[level], i - 1, &before);
    if (status != WM_OK) return status;
    char cause[WM_TEXT_SIZE] = "and no offset may be negative";
    if (offset >= before)
        snprintf(cause, sizeof cause, "past the end of the %" PRId64 " %s",
                 wm_list_length(job->input, level + 1), job->nesting->cut[level]);
    else if (offset >= 0)
        snprintf(cause, sizeof cause, "after %" PRId64 ", and offsets may not fall", before);
    return wm_fail(ctx, WM_EINVAL, "%s: offsets[%d][%" PRId64 "] is %" PRId64 ", %s", job->input->name, level,
                   job->slice.first[level] + i, offset, cause);
}

static wm_status fail_dimension(const loading *job, int64_t member) {
    int64_t dimension = 0;
    const wm_status status = read_integer(job->worker, job->dimensions, member, &dimension);
    if (status != WM_OK) return status;
    return wm_fail(job->worker->ctx, WM_EINVAL,
                   "%s: dimensions[%" PRId64 "] is %" PRId64
                   "; a member is points (0), lines (1) or rings (2)",
                   job->input->name, job->slice.first[1] + member, dimension);
}

/* The dimensions are copied on the way. */
static wm_status find_faults(const loading *job, const wm_outlines *outlines, uint64_t faults[FAULTS]) {
    wm_loan loan;
    wm_status status = wm_borrow(job->worker, FAULTS * sizeof *faults, &loan);
    if (status != WM_OK) return status;
    uint64_t *found = loan.data;
    status = wm_worker_zero(job->worker, found, FAULTS * sizeof *faults);
    for (int level = 0; level < job->nesting->depth && status == WM_OK; level++) {
        const wm_check_offsets_step check = {job->offsets[level], wm_list_length(job->input, level + 1),
                                             &found[level]};
        status = job->backend->check_offsets(job->worker, &check, offsets_in_slice(job, level));
    }
    const wm_copy_dimensions_step copy = {job->dimensions, (int8_t)job->nesting->dimension,
                                          outlines->dimensions, &found[DIMENSION_FAULT]};
    if (status == WM_OK) status = job->backend->copy_dimensions(job->worker, &copy, outlines->counts.members);
    if (status == WM_OK) status = wm_worker_read(job->worker, faults, found, FAULTS * sizeof *faults);
    wm_repay(&loan);
    return status;
}

static wm_status check_lists(const loading *job, const wm_outlines *outlines) {
    uint64_t faults[FAULTS] = {0};
    const wm_status status = find_faults(job, outlines, faults);
    if (status != WM_OK) return status;
    for (int level = 0; level < job->nesting->depth; level++)
        if (faults[level]) return fail_offset(job, level, wm_blamed(faults[level]));
    return faults[DIMENSION_FAULT] ? fail_dimension(job, wm_blamed(faults[DIMENSION_FAULT])) : WM_OK;
}

/* ---- Copying ---- */

static wm_status copy_offsets(const loading *job, const wm_outlines *outlines) {
    const int lists[] = {0, job->nesting->members, job->nesting->paths, job->nesting->depth};
    int32_t *const arrays[] = {outlines->row_members, outlines->member_paths, outlines->path_vertices};
    wm_status status = WM_OK;
    for (int i = 0; i < 3 && status == WM_OK; i++) {
        wm_copy_offsets_step step = {.depth = lists[i + 1] - lists[i], .to = arrays[i]};
        for (int level = 0; level < step.depth; level++) step.offsets[level] = job->offsets[lists[i] + level];
        status = job->backend->copy_offsets(job->worker, &step, job->slice.count[lists[i]] + 1);
    }
    return status;
}

static wm_status copy_vertices(const loading *job, const wm_outlines *outlines) {
    const int64_t first = job->slice.first[job->nesting->depth], count = outlines->counts.vertices;
    if (count == 0) return WM_OK;
    wm_strided columns[] = {wm_strided_from(job->input->coordinates[0], first),
                            wm_strided_from(job->input->coordinates[1], first)};
    const wm_status status = wm_must_travel(job->worker, job->input->device)
                                 ? wm_send_vertices(job->worker, columns, count, outlines->xy)
                                 : WM_OK;
    const wm_copy_vertices_step step = {columns[0], columns[1], outlines->xy};
    return status == WM_OK ? job->backend->copy_vertices(job->worker, &step, count) : status;
}

wm_status wm_outlines_load(wm_worker *worker, const wm_input *input, int64_t first, int64_t count,
                           int64_t most_bytes, wm_loaded *out) {
    loading job = {.worker = worker,
                   .backend = wm_spatial_backend_of(worker),
                   .input = input,
                   .nesting = &wm_nestings[input->kind]};
    wm_status status = measure(&job, first, count, most_bytes);
    if (status == WM_OK) status = fetch_lists(&job);
    if (status == WM_OK) status = make_room(&job, out);
    if (status == WM_OK) status = check_lists(&job, &out->outlines);
    if (status == WM_OK) status = copy_offsets(&job, &out->outlines);
    if (status == WM_OK) status = copy_vertices(&job, &out->outlines);
    if (status == WM_OK && !input->is_arranged)
        status = wm_outlines_arrange(worker, input->kind, &out->outlines);
    if (status == WM_OK) status = wm_outlines_complete(worker, input->kind, job.valid, out);
    for (size_t i = 0; i < sizeof job.loans / sizeof *job.loans; i++) wm_repay(&job.loans[i]);
    return status;
}
