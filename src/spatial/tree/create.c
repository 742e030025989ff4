/* Building a tree from a caller's layer. */
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "runtime/spill.h"
#include "spatial/join/options.h"
#include "spatial/tree/ids.h"
#include "spatial/tree/packing.h"
#include "spatial/tree/tree.h"

typedef struct building {
    wm_input input;
    bool has_ids;
    wm_strided ids;
    wm_stream stream;
    wm_rtree *tree;
} building;

/* About what the tree will take. Building it takes up to twice that, for a moment. */
static int64_t usual_bytes(const building *b) {
    const int64_t row_bytes = (b->input.kind == WM_POINT ? 28 : 40) + (b->has_ids ? 8 : 0);
    return b->input.rows * row_bytes +
           (wm_has_outlines(b->input.kind) ? 13 * b->input.rows + 25 * b->input.vertices : 0);
}

static bool can_stay(void *subject, const wm_worker *worker) {
    return wm_worker_can_keep(worker, usual_bytes(subject));
}

static wm_status load_ids(wm_worker *worker, const building *b, wm_loan *block) {
    const int64_t rows = b->input.rows;
    wm_loan sent = {0};
    wm_widen_ids_step step = {0};
    wm_status status =
        wm_borrow_or_spill(worker, wm_round_up(rows * (int64_t)sizeof *step.ids, WM_CARVED_ALIGNMENT), block);
    step.ids = block->data;
    if (status == WM_OK)
        status = wm_strided_load(worker, b->ids, b->input.device, 0, rows, &sent, &step.given);
    if (status == WM_OK) status = wm_spatial_backend_of(worker)->widen_ids(worker, &step, rows);
    wm_repay(&sent);
    return status;
}

static wm_status build(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    building *b = user;
    const wm_input *input = &b->input;
    wm_worker host = {.ctx = worker->ctx};
    if (input->device.kind == WM_CPU && !can_stay(b, worker)) {
        wm_warn(worker->ctx,
                "%s is too large to stay on %s, so it is packed on the host, and streams through the card in "
                "each join; the CPU alone is usually quicker then",
                input->name, worker->card->id);
        worker = &host;
    }
    wm_replica replica = {.card = worker->card};
    wm_loaded loaded = {0};
    wm_status status = input->device.kind == WM_CUDA ? wm_await_caller(worker->ctx, b->stream) : WM_OK;
    if (status == WM_OK) status = wm_input_load(worker, input, 0, input->rows, INT64_MAX, &loaded);
    const wm_packing packing = {.boxes = loaded.boxes, .tree = true, .name = input->name};
    if (status == WM_OK)
        status = wm_pack_rows(worker, &packing, &replica.blocks[WM_PACK_BLOCK], &replica.pack);
    const wm_tree_plan plan = {input->kind, b->has_ids, input->rows, replica.pack.level[0].count,
                               loaded.outlines.counts};
    replica.blocks[WM_OUTLINE_BLOCK] = loaded.outline_block;
    loaded.outline_block = (wm_loan){0};
    wm_loaded_release(&loaded);
    if (status == WM_OK && b->has_ids) status = load_ids(worker, b, &replica.blocks[WM_ID_BLOCK]);
    if (status != WM_OK) {
        for (int i = 0; i < WM_TREE_BLOCKS; i++) wm_repay(&replica.blocks[i]);
        return status;
    }
    int64_t bytes[WM_TREE_BLOCKS];
    wm_replica_lay_out(&plan, &replica, bytes);
    return wm_tree_adopt(worker, &plan, &replica, input->device, input->name, &b->tree);
}

wm_status wm_rtree_create(wm_context *ctx, const wm_shapes *shapes, const wm_array *ids,
                          const wm_join_options *options, wm_rtree **out) {
    *out = NULL;
    building b = {.has_ids = ids != NULL};
    wm_join_options read;
    wm_status status = wm_join_options_read(ctx, options, &read);
    b.stream = read.stream;
    if (status == WM_OK) status = wm_input_check(ctx, shapes, "the tree's layer", &b.input);
    if (status == WM_OK && ids)
        status = wm_row_numbers_check(ctx, ids, "the ids", WM_INT, b.input.rows, b.input.device, &b.ids);
    if (status != WM_OK) return status;

    /* Sending a row to a card takes about as long as packing it on a few cores. */
    const double core_seconds = 3e-8 * (double)b.input.rows;
    wm_crew crew;
    status = b.input.device.kind == WM_CUDA
                 ? wm_crew_of_card(ctx, b.input.device, &crew)
                 : wm_crew_near(ctx, b.input.device, can_stay, &b, core_seconds, &crew);
    if (status != WM_OK) return status;
    wm_progress_begin(ctx, "indexing", -1);
    status = wm_progress_end(ctx, wm_crew_run(crew, 1, build, &b));
    if (status == WM_OK)
        *out = b.tree;
    else
        wm_rtree_free(b.tree);
    return status;
}
