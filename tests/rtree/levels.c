#include "rtree/levels.h"

#include "rtree/expected.h"
#include "spatial/tree/replica.h"

static void *zeroed(int64_t count, size_t item_size) {
    void *made = calloc((size_t)count + 1, item_size);
    CHECK(made);
    return made;
}

/* `labels` is NULL above level 0. */
static wm_box *read_level(wm_context *ctx, wm_rtree *tree, int32_t level, wm_device device, int64_t *labels) {
    const int64_t shape[] = {wm_rtree_describe(tree)->counts[level], 4};
    wm_array *boxes = NULL, *rows = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, device, (wm_type){WM_FLOAT, 64, 1}, 2, shape, &boxes));
    if (labels) CHECK_OK(ctx, wm_array_create(ctx, device, (wm_type){WM_INT, 64, 1}, 1, shape, &rows));
    CHECK_OK(ctx, wm_rtree_export_level(ctx, tree, level, boxes, rows));
    wm_box *read = zeroed(shape[0], sizeof *read);
    fetch(ctx, read, device, boxes->data, shape[0] * (int64_t)sizeof *read);
    if (labels) fetch(ctx, labels, device, rows->data, shape[0] * (int64_t)sizeof *labels);
    wm_array_free(boxes);
    wm_array_free(rows);
    return read;
}

static void *read_part(wm_context *ctx, wm_rtree *tree, wm_rtree_part part, wm_type type, int64_t count,
                       wm_device device) {
    wm_array *items = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, device, type, 1, &count, &items));
    CHECK_OK(ctx, wm_rtree_export_part(ctx, tree, part, items));
    void *read = zeroed(count, type.bits / 8U);
    fetch(ctx, read, device, items->data, count * (type.bits / 8));
    wm_array_free(items);
    return read;
}

/* Ids may repeat, so they cannot stand for the rows. */
static wm_box *check_entries(wm_context *ctx, wm_rtree *tree, const sample *s, wm_device device) {
    const int64_t count = tree->counts[0];
    int64_t *labels = zeroed(count, sizeof *labels);
    int32_t *rows = read_part(ctx, tree, WM_RTREE_ROWS, (wm_type){WM_INT, 32, 1}, count, device);
    bool *seen = zeroed(s->lengths[0], sizeof *seen);
    wm_box *boxes = read_level(ctx, tree, 0, device, labels);
    for (int64_t i = 0; i < count; i++) {
        CHECK(!seen[rows[i]] && !wm_is_absent(boxes[i]) && same_box(boxes[i], expected_box(s, rows[i])));
        CHECK_EQUAL(labels[i], s->ids ? s->ids[rows[i]] : rows[i]);
        seen[rows[i]] = true;
    }
    free(labels);
    free(rows);
    free(seen);
    return boxes;
}

static void check_levels(wm_context *ctx, wm_rtree *tree, const sample *s, wm_device device) {
    const wm_rtree_info *info = wm_rtree_describe(tree);
    wm_box *below = check_entries(ctx, tree, s, device);
    for (int32_t level = 1; level < info->levels; level++) {
        CHECK_EQUAL(info->counts[level], wm_divide_up(info->counts[level - 1], info->fanout));
        wm_box *boxes = read_level(ctx, tree, level, device, NULL);
        for (int64_t i = 0; i < info->counts[level]; i++) {
            wm_box box = wm_empty_box();
            for (int64_t k = i * info->fanout; k < wm_min((i + 1) * info->fanout, info->counts[level - 1]);
                 k++)
                box = wm_enclose(box, below[k]);
            CHECK(same_box(boxes[i], wm_settle_box(box)));
        }
        free(below);
        below = boxes;
    }
    CHECK_EQUAL(info->counts[info->levels - 1], 1);
    CHECK(same_box(*below, (wm_box){info->bounds[0], info->bounds[1], info->bounds[2], info->bounds[3]}));
    free(below);
}

/* The replicas' outlines are checked against the sample, so here the parts need only equal those. */
static void check_parts(wm_context *ctx, wm_rtree *tree, const sample *s, wm_device device) {
    const wm_outlines *o = &tree->replicas->outlines;
    const wm_type offset = {WM_INT, 32, 1};
    const int64_t ends = s->depth > 0;
    const struct {
        wm_rtree_part part;
        wm_type type;
        const void *items;
        int64_t count;
    } parts[] = {{WM_RTREE_IDS, {WM_INT, 64, 1}, tree->replicas->ids, s->ids ? s->lengths[0] : 0},
                 {WM_RTREE_MEMBER_OFFSETS, offset, o->row_members, o->counts.rows + ends},
                 {WM_RTREE_PATH_OFFSETS, offset, o->member_paths, o->counts.members + ends},
                 {WM_RTREE_VERTEX_OFFSETS, offset, o->path_vertices, o->counts.paths + ends},
                 {WM_RTREE_DIMENSIONS, {WM_INT, 8, 1}, o->dimensions, o->counts.members},
                 {WM_RTREE_COORDINATES, {WM_FLOAT, 64, 1}, o->xy, 2 * o->counts.vertices}};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        const int64_t bytes = parts[i].count * (parts[i].type.bits / 8);
        char *read = read_part(ctx, tree, parts[i].part, parts[i].type, parts[i].count, device);
        char *expected = zeroed(bytes, 1);
        fetch(ctx, expected, wm_replica_device(tree->replicas), parts[i].items, bytes);
        CHECK(memcmp(read, expected, (size_t)bytes) == 0);
        free(read);
        free(expected);
    }
    int64_t one_too_many = parts[0].count + 1;
    const wm_array items = {
        zeroed(one_too_many, sizeof(int64_t)), HOST, 1, parts[0].type, &one_too_many, NULL, 0};
    CHECK_FAILS(ctx, wm_rtree_export_part(ctx, tree, WM_RTREE_IDS, &items), WM_EINVAL, "of length");
    CHECK_FAILS(ctx, wm_rtree_export_part(ctx, tree, (wm_rtree_part)7, &items), WM_EINVAL, "unknown part 7");
    free(items.data);
}

void check_tree(wm_context *ctx, wm_rtree *tree, const sample *s, wm_device device) {
    const wm_rtree_info *info = wm_rtree_describe(tree);
    int64_t entries = 0, magnitude = 0;
    for (int64_t row = 0; row < s->lengths[0]; row++) {
        entries += !wm_is_absent(expected_box(s, row));
        if (s->ids) magnitude = wm_max(magnitude, (int64_t)fmax(s->ids[row], -1 - s->ids[row]));
    }
    CHECK(info->kind == (int32_t)s->kind && info->rows == s->lengths[0] && info->has_ids == (s->ids != NULL));
    CHECK_EQUAL(tree->id_magnitude, magnitude);
    CHECK(entries ? info->counts[0] == entries : info->levels == 0 && isnan(info->bounds[0]));
    if (entries) check_levels(ctx, tree, s, device);
    check_parts(ctx, tree, s, device);
    for (const wm_replica *replica = tree->replicas; replica && s->depth > 0; replica = replica->next)
        check_outlines(ctx, &replica->outlines, wm_replica_device(replica), s, 0);
}
