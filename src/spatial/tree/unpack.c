/* A tree's rows in their own order again, for self-joins and for streaming. */
#include <stdio.h>

#include "runtime/spill.h"
#include "spatial/layer/send.h"
#include "spatial/tree/packing.h"
#include "spatial/tree/reading_steps.h"
#include "spatial/tree/tree.h"

#define STRIDED(items) ((wm_strided){(const char *)(items), sizeof *(items), sizeof *(items)})

static void carve(wm_carver *carver, int64_t count, bool points, wm_unpack_rows_step *step) {
    wm_boxes_carve(carver, count, points, &step->boxes);
    WM_CARVE(carver, step->present, count);
}

static wm_status unpack(wm_worker *worker, const wm_replica *replica, bool points, int64_t first,
                        int64_t count, wm_loaded *out) {
    wm_unpack_rows_step step = {.pack = replica->pack, .first_row = first};
    wm_carver carver = {0};
    carve(&carver, count, points, &step);
    *out = (wm_loaded){.bytes = carver.used};
    wm_status status = wm_borrow_or_spill(worker, carver.used, &out->box_block);
    if (status != WM_OK) return status;
    carve(&(wm_carver){.memory = out->box_block.data}, count, points, &step);
    out->boxes = (wm_row_boxes){{STRIDED(step.boxes.xmin), STRIDED(step.boxes.ymin), STRIDED(step.boxes.xmax),
                                 STRIDED(step.boxes.ymax)},
                                STRIDED(step.present),
                                count,
                                points};
    status = wm_worker_zero(worker, step.present, count);
    if (status == WM_OK)
        status = wm_spatial_backend_of(worker)->unpack_rows(worker, &step, step.pack.level[0].count);
    if (status != WM_OK) wm_loaded_release(out);
    return status;
}

static wm_status keep_by_row(wm_rtree *tree, const wm_replica *on_host, wm_row_boxes *out) {
    wm_status status = WM_OK;
    pthread_mutex_lock(&tree->lock);
    if (!tree->by_row.box_block.data) {
        wm_worker host = {.ctx = tree->ctx};
        status = unpack(&host, on_host, tree->plan.kind == WM_POINT, 0, tree->plan.rows, &tree->by_row);
        wm_loan_keep(&tree->by_row.box_block);
    }
    *out = tree->by_row.boxes;
    pthread_mutex_unlock(&tree->lock);
    return status;
}

static wm_status slice_kept(wm_rtree *tree, const wm_replica *on_host, int64_t first, int64_t count,
                            wm_loaded *out) {
    *out = (wm_loaded){0};
    wm_row_boxes *boxes = &out->boxes;
    const wm_status status = keep_by_row(tree, on_host, boxes);
    if (status != WM_OK) return status;
    for (int c = 0; c < 4; c++) boxes->column[c] = wm_strided_from(boxes->column[c], first);
    boxes->valid = wm_strided_from(boxes->valid, first);
    boxes->count = count;
    return WM_OK;
}

/* Unpacking looks at every entry, which on the host takes too long to do for each of many small batches. */
wm_status wm_tree_rows(wm_rtree *tree, wm_worker *worker, const wm_replica *replica, int64_t first,
                       int64_t count, wm_loaded *out) {
    enum { MOST_BATCHES = 32 };
    const wm_status status = !worker->card && count < tree->plan.rows / MOST_BATCHES
                                 ? slice_kept(tree, replica, first, count, out)
                                 : unpack(worker, replica, tree->plan.kind == WM_POINT, first, count, out);
    if (status != WM_OK) return status;
    out->outlines = replica->outlines;
    if (out->outlines.row_members) out->outlines.row_members += first;
    return WM_OK;
}

/* Whatever their kind, outlines are laid out as collections are. */
static void describe_outlines(const wm_outlines *o, wm_input *out) {
    out->kind = WM_COLLECTION;
    out->vertices = o->counts.vertices;
    for (int axis = 0; axis < 2; axis++)
        out->coordinates[axis] =
            (wm_strided){(const char *)((const double *)o->xy + axis), sizeof *o->xy, sizeof(double)};
    out->offsets[0] = STRIDED(o->row_members);
    out->offsets[1] = STRIDED(o->member_paths);
    out->offsets[2] = STRIDED(o->path_vertices);
    out->lengths[0] = o->counts.rows;
    out->lengths[1] = o->counts.members;
    out->lengths[2] = o->counts.paths;
    out->dimensions = STRIDED(o->dimensions);
}

wm_status wm_tree_layer(wm_rtree *tree, const wm_replica *on_host, wm_input *out) {
    const wm_tree_plan *plan = &tree->plan;
    wm_row_boxes boxes;
    const wm_status status = keep_by_row(tree, on_host, &boxes);
    *out = (wm_input){.kind = plan->kind,
                      .device = {WM_CPU, 0},
                      .rows = plan->rows,
                      .vertices = plan->rows,
                      .valid = boxes.valid,
                      .is_arranged = true};
    snprintf(out->name, sizeof out->name, "%s", tree->name);
    if (wm_has_outlines(plan->kind))
        describe_outlines(&on_host->outlines, out);
    else
        for (int c = 0; c < 4; c++) out->coordinates[c] = boxes.column[c];
    return status;
}
