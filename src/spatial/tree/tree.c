/* A tree's life, and the calls that copy it or look inside. */
#include "spatial/tree/tree.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/error.h"
#include "runtime/spill.h"
#include "spatial/tree/packing.h"
#include "spatial/tree/reading_steps.h"
#include "spatial/tree/replica.h"

wm_status wm_tree_check(wm_context *ctx, const wm_rtree *tree) {
    if (!tree) return wm_fail(ctx, WM_EINVAL, "the tree is NULL");
    if (tree->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the tree was made with another context");
    return WM_OK;
}

/* Waits for the replica to be complete. */
static wm_status sum_up(wm_worker *worker, const wm_tree_plan *plan, const wm_replica *replica,
                        wm_tree_summary *summary) {
    wm_loan loan;
    wm_status status = wm_borrow(worker, sizeof *summary, &loan);
    const wm_sum_up_tree_step step = {replica->pack.level[wm_max(replica->pack.levels - 1, 0)], replica->ids,
                                      plan->has_ids ? plan->rows : 0, loan.data};
    if (status == WM_OK) status = wm_worker_zero(worker, loan.data, sizeof *summary);
    if (status == WM_OK)
        status = wm_spatial_backend_of(worker)->sum_up_tree(worker, &step, step.count / WM_IDS_PER_ITEM + 1);
    if (status == WM_OK) status = wm_worker_read(worker, summary, loan.data, sizeof *summary);
    wm_repay(&loan);
    return status;
}

static void describe(wm_rtree *tree, wm_box bounds, wm_device device) {
    const wm_pack *pack = &tree->replicas->pack;
    tree->info = (wm_rtree_info){.kind = (int32_t)tree->plan.kind,
                                 .has_ids = tree->plan.has_ids,
                                 .rows = tree->plan.rows,
                                 .levels = pack->levels,
                                 .fanout = WM_FANOUT,
                                 .counts = tree->counts,
                                 .bounds = {bounds.xmin, bounds.ymin, bounds.xmax, bounds.ymax},
                                 .device = device};
    for (int level = 0; level < pack->levels; level++) tree->counts[level] = pack->level[level].count;
    int64_t bytes[WM_TREE_BLOCKS];
    wm_replica_lay_out(&tree->plan, &(wm_replica){0}, bytes);
    for (int i = 0; i < WM_TREE_BLOCKS; i++) tree->info.bytes += bytes[i];
}

wm_status wm_tree_adopt(wm_worker *worker, const wm_tree_plan *plan, wm_replica *replica, wm_device device,
                        const char *name, wm_rtree **out) {
    *out = NULL;
    wm_rtree *tree = NULL;
    wm_tree_summary summary = {0};
    wm_status status = wm_pack_enclose(worker, &replica->pack);
    if (status == WM_OK) status = sum_up(worker, plan, replica, &summary);
    if (status == WM_OK) status = wm_alloc(worker->ctx, 1, sizeof *tree, &tree);
    if (status == WM_OK) {
        *tree = (wm_rtree){.ctx = worker->ctx,
                           .plan = *plan,
                           .id_magnitude = summary.id_magnitude,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
        snprintf(tree->name, sizeof tree->name, "%s", name);
        status = wm_tree_take_replica(tree, replica);
    }
    if (status != WM_OK) {
        wm_replica_release(replica);
        wm_rtree_free(tree);
        return status;
    }
    describe(tree, summary.bounds, device);
    *out = tree;
    return WM_OK;
}

void wm_rtree_free(wm_rtree *tree) {
    if (!tree) return;
    while (tree->replicas) {
        wm_replica *replica = tree->replicas;
        tree->replicas = replica->next;
        wm_replica_release(replica);
        wm_free(replica);
    }
    wm_loaded_release(&tree->by_row);
    pthread_mutex_destroy(&tree->lock);
    wm_free(tree);
}

const wm_rtree_info *wm_rtree_describe(const wm_rtree *tree) { return &tree->info; }

/* Runs a chore with a worker of its own. Like wm_array_copy, it goes wherever the data is or should be,
 * whichever devices the context computes on. */
static wm_status run_on(wm_context *ctx, wm_device device, wm_status (*chore)(wm_worker *, void *),
                        void *user) {
    wm_worker worker = {.ctx = ctx};
    if (device.kind == WM_CPU) return chore(&worker, user);
    wm_gpu_state previous;
    wm_status status = wm_card_find(ctx, device.index, &worker.card);
    if (status == WM_OK) status = wm_gpu_select(ctx, device.index, &previous);
    if (status != WM_OK) return status;
    status = wm_worker_start(&worker);
    if (status == WM_OK) status = chore(&worker, user);
    wm_worker_release(&worker);
    wm_gpu_restore(previous);
    return status;
}

/* ---- Copying ---- */

typedef struct copying {
    wm_rtree *from, *to;
} copying;

static wm_status copy_tree(wm_worker *worker, void *user) {
    copying *job = user;
    wm_rtree *from = job->from;
    const wm_device device = wm_worker_device(worker);
    wm_replica replica = {0};
    const wm_status status =
        wm_replica_clone(worker, &from->plan, wm_replica_nearest(from, device), &replica);
    return status == WM_OK ? wm_tree_adopt(worker, &from->plan, &replica, device, from->name, &job->to)
                           : status;
}

wm_status wm_rtree_copy(wm_context *ctx, wm_rtree *tree, wm_device device, wm_rtree **out) {
    copying job = {.from = tree};
    wm_status status = wm_tree_check(ctx, tree);
    if (status == WM_OK && (device.kind == WM_CPU ? device.index != 0 : device.kind != WM_CUDA))
        status = wm_fail(ctx, WM_EINVAL,
                         "unknown device (kind %" PRId32 ", index %" PRId32 "); a tree is on cpu or cuda:N",
                         device.kind, device.index);
    if (status == WM_OK) status = run_on(ctx, device, copy_tree, &job);
    *out = job.to;
    return status;
}

/* ---- Reading a level ---- */

static wm_array numbers_at(void *data, const wm_replica *replica, wm_type_kind kind, int64_t *count) {
    return (wm_array){data, wm_replica_device(replica), 1, {(uint8_t)kind, 64, 1}, count, NULL, 0};
}

static wm_status read_boxes(wm_context *ctx, const wm_replica *replica, int32_t level,
                            const wm_array *boxes) {
    wm_boxes from = replica->pack.level[level];
    double *const columns[] = {from.xmin, from.ymin, from.xmax, from.ymax};
    int64_t strides[] = {boxes->strides ? boxes->strides[0] : 4, boxes->strides ? boxes->strides[1] : 1};
    wm_status status = WM_OK;
    for (int c = 0; c < 4 && status == WM_OK; c++) {
        double *first = (double *)((char *)boxes->data + boxes->byte_offset) + c * strides[1];
        const wm_array target = {first, boxes->device, 1, boxes->type, &from.count, strides, 0};
        const wm_array source = numbers_at(columns[c], replica, WM_FLOAT, &from.count);
        status = wm_array_copy(ctx, &source, &target);
    }
    return status;
}

typedef struct labelling {
    const wm_replica *replica;
    const wm_array *rows;
} labelling;

static wm_status read_rows(wm_worker *worker, void *user) {
    const labelling *job = user;
    int64_t count = job->replica->pack.level[0].count;
    wm_loan loan;
    wm_status status = wm_borrow_or_spill(worker, count * (int64_t)sizeof(int64_t), &loan);
    const wm_label_entries_step step = {job->replica->pack.rows, job->replica->ids, loan.data};
    const wm_array labels = numbers_at(loan.data, job->replica, WM_INT, &count);
    if (status == WM_OK) status = wm_spatial_backend_of(worker)->label_entries(worker, &step, count);
    if (status == WM_OK && worker->card) status = wm_worker_finish(worker);
    if (status == WM_OK) status = wm_array_copy(worker->ctx, &labels, job->rows);
    wm_repay(&loan);
    return status;
}

static wm_status check_target(wm_context *ctx, const wm_array *array, bool boxes, int64_t count) {
    const wm_status status = array ? wm_array_check(ctx, array) : WM_OK;
    if (status != WM_OK || !array) return status;
    if (array->type.kind == (boxes ? WM_FLOAT : WM_INT) && array->type.bits == 64 &&
        array->axes == (boxes ? 2 : 1) && array->shape[0] == count && (!boxes || array->shape[1] == 4))
        return WM_OK;
    return wm_fail(ctx, WM_EINVAL, "the array for the level's %s must be %s with the shape (%" PRId64 "%s)",
                   boxes ? "boxes" : "rows", boxes ? "float64" : "int64", count, boxes ? ", 4" : ",");
}

static wm_status check_level(wm_context *ctx, const wm_rtree *tree, int32_t level, const wm_array *rows) {
    if (level < 0 || level >= tree->info.levels)
        return wm_fail(ctx, WM_EINVAL,
                       "there is no level %" PRId32 "; the tree has %" PRId32 ", numbered from 0", level,
                       tree->info.levels);
    if (level > 0 && rows)
        return wm_fail(ctx, WM_EINVAL, "level %" PRId32 " has no rows; only level 0 has", level);
    return WM_OK;
}

wm_status wm_rtree_export_level(wm_context *ctx, wm_rtree *tree, int32_t level, const wm_array *boxes,
                                const wm_array *rows) {
    wm_status status = wm_tree_check(ctx, tree);
    if (status == WM_OK) status = check_level(ctx, tree, level, rows);
    if (status == WM_OK) status = check_target(ctx, boxes, true, tree->counts[level]);
    if (status == WM_OK) status = check_target(ctx, rows, false, tree->counts[level]);
    if (status == WM_OK && boxes)
        status = read_boxes(ctx, wm_replica_nearest(tree, boxes->device), level, boxes);
    if (status != WM_OK || !rows) return status;
    labelling job = {wm_replica_nearest(tree, rows->device), rows};
    return run_on(ctx, wm_replica_device(job.replica), read_rows, &job);
}
