/* Giving back the layer that a tree was made of. */
#include "runtime/error.h"
#include "spatial/tree/replica.h"

typedef struct stored {
    void *data;
    int64_t count;
    wm_type type;
} stored;

#define STORED(array, count, kind) ((stored){array, (array) ? (count) : 0, {kind, 8 * sizeof *(array), 1}})

static stored find_part(const wm_tree_plan *plan, const wm_replica *replica, wm_rtree_part part) {
    const wm_outlines *o = &replica->outlines;
    switch (part) {
    case WM_RTREE_ROWS: return STORED(replica->pack.rows, plan->entries, WM_INT);
    case WM_RTREE_IDS: return STORED(replica->ids, plan->rows, WM_INT);
    case WM_RTREE_MEMBER_OFFSETS: return STORED(o->row_members, o->counts.rows + 1, WM_INT);
    case WM_RTREE_PATH_OFFSETS: return STORED(o->member_paths, o->counts.members + 1, WM_INT);
    case WM_RTREE_VERTEX_OFFSETS: return STORED(o->path_vertices, o->counts.paths + 1, WM_INT);
    case WM_RTREE_DIMENSIONS: return STORED(o->dimensions, o->counts.members, WM_INT);
    default: return STORED((double *)o->xy, 2 * o->counts.vertices, WM_FLOAT);
    }
}

wm_status wm_rtree_export_part(wm_context *ctx, wm_rtree *tree, wm_rtree_part part, const wm_array *items) {
    wm_status status = wm_tree_check(ctx, tree);
    if (status == WM_OK) status = wm_array_check(ctx, items);
    if (status != WM_OK) return status;
    if ((unsigned)part > WM_RTREE_COORDINATES)
        return wm_fail(ctx, WM_EINVAL, "unknown part %d; give a wm_rtree_part", (int)part);
    const wm_replica *replica = wm_replica_nearest(tree, items->device);
    stored from = find_part(&tree->plan, replica, part);
    const wm_array source = {from.data, wm_replica_device(replica), 1, from.type, &from.count, NULL, 0};
    return wm_array_copy(ctx, &source, items);
}
