#include "spatial/tree/replica.h"

#include "runtime/scheduler.h"
#include "runtime/spill.h"
#include "spatial/layer/outline.h"
#include "spatial/tree/packing.h"

enum { LEAST_PIECE_BYTES = 4 << 10, MOST_PIECE_BYTES = 16 << 20, PIECES_IN_BUDGET = 8 };

void wm_replica_lay_out(const wm_tree_plan *plan, wm_replica *replica, int64_t bytes[WM_TREE_BLOCKS]) {
    wm_carver carvers[WM_TREE_BLOCKS];
    for (int i = 0; i < WM_TREE_BLOCKS; i++) carvers[i] = (wm_carver){.memory = replica->blocks[i].data};
    replica->outlines = (wm_outlines){0};
    replica->ids = NULL;
    wm_pack_carve(&carvers[WM_PACK_BLOCK], plan->entries, plan->kind == WM_POINT, true, &replica->pack);
    if (wm_has_outlines(plan->kind))
        wm_outlines_carve(&carvers[WM_OUTLINE_BLOCK], plan->outlines, &replica->outlines);
    if (plan->has_ids) WM_CARVE(&carvers[WM_ID_BLOCK], replica->ids, plan->rows);
    for (int i = 0; i < WM_TREE_BLOCKS; i++) bytes[i] = carvers[i].used;
}

wm_status wm_replica_borrow(wm_worker *worker, const wm_tree_plan *plan, wm_replica *replica) {
    int64_t bytes[WM_TREE_BLOCKS];
    wm_replica_lay_out(plan, replica, bytes);
    replica->card = worker->card;
    wm_status status = WM_OK;
    for (int i = 0; i < WM_TREE_BLOCKS && status == WM_OK; i++)
        if (bytes[i] > 0 && !replica->blocks[i].data)
            status = wm_borrow_or_spill(worker, bytes[i], &replica->blocks[i]);
    wm_replica_lay_out(plan, replica, bytes);
    return status;
}

void wm_replica_release(wm_replica *replica) {
    for (int i = 0; i < WM_TREE_BLOCKS; i++) wm_repay(&replica->blocks[i]);
}

/* ---- Copying ---- */

static wm_array bytes_at(const void *data, wm_device device, int64_t *count) {
    return (wm_array){
        .data = (void *)data, .device = device, .axes = 1, .type = {WM_UINT, 8, 1}, .shape = count};
}

static wm_status fetch(wm_context *ctx, void *to, const wm_replica *replica, const void *from,
                       int64_t bytes) {
    const wm_array target = bytes_at(to, (wm_device){WM_CPU, 0}, &bytes);
    const wm_array source = bytes_at(from, wm_replica_device(replica), &bytes);
    return wm_array_copy(ctx, &source, &target);
}

wm_status wm_replica_read(wm_context *ctx, const wm_replica *replica, const void *from, int64_t bytes,
                          wm_taker take, void *user) {
    if (bytes == 0) return WM_OK;
    if (!replica->card) return take(user, from, bytes);
    const int64_t room =
        wm_clamp(wm_memory_left(ctx) / PIECES_IN_BUDGET, LEAST_PIECE_BYTES, MOST_PIECE_BYTES);
    void *piece = NULL;
    wm_status status = wm_alloc(ctx, wm_min(room, bytes), 1, &piece);
    for (int64_t done = 0; done < bytes && status == WM_OK; done += room) {
        const int64_t size = wm_min(room, bytes - done);
        status = fetch(ctx, piece, replica, (const char *)from + done, size);
        if (status == WM_OK) status = take(user, piece, size);
    }
    wm_free(piece);
    return status;
}

typedef struct part {
    void *data;
    int64_t bytes;
} part;

enum { PARTS = 9 };

#define PART(array, count) ((part){array, (array) ? (count) * (int64_t)sizeof *(array) : 0})

/* All the bytes that are set. A pack's arrays are filled up, and so have no gaps between them. */
static void list_parts(const wm_tree_plan *plan, const wm_replica *replica, part parts[PARTS]) {
    const wm_outlines *o = &replica->outlines;
    wm_carver pack = {0};
    wm_pack_carve(&pack, plan->entries, plan->kind == WM_POINT, true, &(wm_pack){0});
    *parts++ = (part){replica->blocks[WM_PACK_BLOCK].data, pack.used};
    *parts++ = PART(replica->ids, plan->rows);
    *parts++ = PART(o->row_members, o->counts.rows + 1);
    *parts++ = PART(o->member_paths, o->counts.members + 1);
    *parts++ = PART(o->path_vertices, o->counts.paths + 1);
    *parts++ = PART(o->dimensions, o->counts.members);
    *parts++ = PART(o->xy, o->counts.vertices);
    *parts++ = PART(o->next, o->counts.vertices);
    *parts = PART(o->chain, wm_chain_boxes(o->counts.vertices));
}

typedef struct upload {
    wm_worker *worker;
    char *to;
} upload;

static wm_status upload_piece(void *user, const void *piece, int64_t bytes) {
    upload *u = user;
    const wm_status status = wm_upload(u->worker, u->to, piece, bytes);
    u->to += bytes;
    return status == WM_OK ? wm_upload_flush(u->worker) : status;
}

/* From one card to another the bytes go by way of the host, which needs no peer access. */
static wm_status copy_part(wm_worker *worker, void *to, const wm_replica *replica, part from) {
    if (replica->card == worker->card) return wm_worker_copy(worker, to, from.data, from.bytes);
    if (!worker->card) return fetch(worker->ctx, to, replica, from.data, from.bytes);
    return wm_replica_read(worker->ctx, replica, from.data, from.bytes, upload_piece, &(upload){worker, to});
}

static wm_status copy_parts(wm_worker *worker, const wm_tree_plan *plan, const wm_replica *to,
                            const wm_replica *from) {
    part targets[PARTS], sources[PARTS];
    list_parts(plan, to, targets);
    list_parts(plan, from, sources);
    wm_status status = WM_OK;
    for (int i = 0; i < PARTS && status == WM_OK; i++)
        status = copy_part(worker, targets[i].data, from, sources[i]);
    return status == WM_OK && worker->card ? wm_worker_finish(worker) : status;
}

wm_status wm_replica_clone(wm_worker *worker, const wm_tree_plan *plan, const wm_replica *from,
                           wm_replica *out) {
    *out = (wm_replica){0};
    wm_status status = wm_replica_borrow(worker, plan, out);
    if (status == WM_OK) status = copy_parts(worker, plan, out, from);
    if (status != WM_OK) wm_replica_release(out);
    return status;
}

/* ---- A tree's list ---- */

static bool is_on(const wm_replica *replica, wm_device device) {
    const wm_device own = wm_replica_device(replica);
    return own.kind == device.kind && own.index == device.index;
}

static const wm_replica *find_nearest(const wm_rtree *tree, wm_device device) {
    const wm_replica *nearest = tree->replicas;
    for (const wm_replica *replica = nearest; replica; replica = replica->next) {
        if (is_on(replica, device)) return replica;
        if (!replica->card) nearest = replica;
    }
    return nearest;
}

const wm_replica *wm_replica_nearest(wm_rtree *tree, wm_device device) {
    pthread_mutex_lock(&tree->lock);
    const wm_replica *nearest = find_nearest(tree, device);
    pthread_mutex_unlock(&tree->lock);
    return nearest;
}

bool wm_tree_can_stay(void *subject, const wm_worker *worker) {
    wm_rtree *tree = subject;
    return wm_replica_nearest(tree, wm_worker_device(worker))->card == worker->card ||
           wm_worker_can_keep(worker, tree->info.bytes);
}

wm_status wm_tree_take_replica(wm_rtree *tree, wm_replica *replica) {
    wm_replica *own = NULL;
    const wm_status status = wm_alloc(tree->ctx, 1, sizeof *own, &own);
    if (status != WM_OK) {
        wm_replica_release(replica);
        return status;
    }
    *own = *replica;
    *replica = (wm_replica){0};
    for (int i = 0; i < WM_TREE_BLOCKS; i++) wm_loan_keep(&own->blocks[i]);
    own->next = tree->replicas;
    tree->replicas = own;
    return WM_OK;
}

wm_status wm_tree_replica(wm_rtree *tree, wm_worker *worker, const wm_replica **out) {
    wm_status status = WM_OK;
    pthread_mutex_lock(&tree->lock);
    const wm_replica *replica = find_nearest(tree, wm_worker_device(worker));
    wm_worker host = {.ctx = tree->ctx};
    if (replica->card != worker->card && !wm_worker_can_keep(worker, tree->info.bytes)) worker = &host;
    if (replica->card != worker->card) {
        wm_replica copy;
        status = wm_replica_clone(worker, &tree->plan, replica, &copy);
        if (status == WM_OK) status = wm_tree_take_replica(tree, &copy);
        replica = tree->replicas;
    }
    pthread_mutex_unlock(&tree->lock);
    *out = status == WM_OK ? replica : NULL;
    return status;
}
