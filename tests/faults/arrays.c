/* Tours of the runtime, of sorts, and of spatial joins. */
#include "faults/tour.h"

/* ---- The runtime ---- */

static wm_status mark_item(void *user, wm_device device, int64_t item) {
    (void)device;
    ((char *)user)[item] = 1;
    return WM_OK;
}

/* With no context, the status is all that there is to say. */
static void make_another_context(tour *t) {
    wm_context *other = t->ctx;
    const wm_status status = CALL(t, wm_context_create(&other));
    CHECK_EQUAL(status, other ? WM_OK : WM_ENOMEM);
    wm_context_free(other);
}

void array_route(tour *t) {
    make_another_context(t);
    TRY(t, wm_context_set_isa(t->ctx, NULL));
    char done[6] = {0}, text[200] = "";
    TRY(t, wm_devices_deal(t->ctx, COUNT_OF(done), mark_item, done));
    SEE(t, done, COUNT_OF(done));

    /* A view needs staging on both sides of a copy. */
    wm_array *first = place(t, FLOAT64, 2, 3, noise);
    first->strides[0] = 1;
    first->strides[1] = 2;
    double items[6];
    const wm_array second = {items, HOST, 2, FLOAT64, first->shape, first->strides, 0};
    TRY(t, wm_array_check(t->ctx, first));
    TRY(t, wm_array_copy(t->ctx, first, &second));
    TRY(t, wm_array_print(t->ctx, first, text, sizeof text, NULL));
    SEE(t, items, COUNT_OF(items));
    SEE(t, text, sizeof text);
    SAVE(t, wm_npy_save(t->ctx, first, "out"));
    see_file(t, "out");
}

/* Listing tries every card, and tells of those that fail. */
void listing_route(tour *t) {
    const wm_device_info *const *devices = NULL;
    int64_t count = 0;
    MAKE(t, devices, wm_devices_list(t->ctx, &devices, &count, NULL));
    CHECK(count > 0 && strcmp(devices[0]->id, "cpu") == 0);
}

/* ---- Sorts. On a card, each call only queues its work. ---- */

static void see_sorted(tour *t, const wm_array *array) {
    if (array->device.kind == WM_CUDA) {
        const wm_gpu_state previous = wm_gpu_visit(array->device.index);
        wm_gpu_drain();
        wm_gpu_restore(previous);
    }
    see_array(t, array);
}

void sort_route(tour *t) {
    enum { KEYS = 60, K = 3 };
    const wm_array *keys = place(t, FLOAT64, KEYS, 0, noise), *values = place(t, INT32, KEYS, 0, noise),
                   *sorted = place(t, FLOAT64, KEYS, 0, NULL), *indices = place(t, INT32, KEYS, 0, NULL),
                   *best = place(t, INT64, K, 0, NULL);
    wm_sort_options segments = WM_SORT_OPTIONS;
    segments.offsets = place(t, INT64, 3, 0, (int64_t[]){0, 7, KEYS});
    TRY(t, wm_sort(t->ctx, keys, NULL, sorted));
    see_sorted(t, sorted);
    TRY(t, wm_argsort(t->ctx, keys, &segments, sorted, indices));
    see_sorted(t, indices);
    TRY(t, wm_sort_by_key(t->ctx, keys, values, NULL, NULL, indices));
    see_sorted(t, indices);
    TRY(t, wm_topk(t->ctx, keys, K, NULL, NULL, best));
    see_sorted(t, best);
    TRY(t, wm_argsort_columns(t->ctx, (const wm_array *[]){values, keys}, 2, NULL, indices));
    see_sorted(t, indices);
}

/* ---- Spatial joins ---- */

static void see_joined(tour *t, wm_joined *joined) {
    CHECK(joined->count > 0);
    see_array(t, joined->left);
    see_array(t, joined->right);
    wm_joined_free(joined);
}

static void parse_wkb(tour *t) {
    char line[9 + 4 * sizeof(double)] = {1, WM_LINESTRING, 0, 0, 0, 2};
    memcpy(line + 9, noise, 4 * sizeof(double));
    wm_shapes *shapes = NULL;
    MAKE(t, shapes, wm_wkb_parse(t->ctx, line, sizeof line, (int64_t[]){0, 0, sizeof line}, 2, &shapes));
    see_array(t, shapes->coordinates[0]);
    wm_wkb_free(shapes);
}

/* Frees the tree, and gives what comes back from its file. */
static wm_rtree *copy_out(tour *t, wm_rtree *tree) {
    const wm_rtree_info *info = wm_rtree_describe(tree);
    const wm_array *boxes = place(t, FLOAT64, info->counts[0], 4, NULL),
                   *ids = place(t, INT64, info->rows, 0, NULL);
    TRY(t, wm_rtree_export_level(t->ctx, tree, 0, boxes, NULL));
    TRY(t, wm_rtree_export_part(t->ctx, tree, WM_RTREE_IDS, ids));
    see_array(t, boxes);
    see_array(t, ids);
    wm_rtree *copy = NULL;
    MAKE(t, copy, wm_rtree_copy(t->ctx, tree, t->setting.home, &copy));
    SAVE(t, wm_rtree_save(t->ctx, copy, "out"));
    wm_rtree_free(copy);
    wm_rtree_free(tree);
    MAKE(t, copy, wm_rtree_read(t->ctx, "out", &copy));
    return copy;
}

void spatial_route(tour *t) {
    enum { POINTS = 12 };
    parse_wkb(t);
    const double corners[] = {0, 0, 100, 0, 0, 100, 100, 100, 10, 90, 90, 10};
    wm_shapes areas = WM_SHAPES, points = WM_SHAPES;
    areas.kind = WM_POLYGON;
    areas.coordinates[0] = place(t, FLOAT64, 6, 2, corners);
    areas.offsets[0] = place(t, INT32, 3, 0, (int32_t[]){0, 1, 2});
    areas.offsets[1] = place(t, INT32, 3, 0, (int32_t[]){0, 3, 6});
    points.kind = WM_POINT;
    points.coordinates[0] = place(t, FLOAT64, POINTS, 2, noise);
    const wm_array *ids = place(t, INT32, 2, 0, (int32_t[]){70, 50}),
                   *counts = place(t, INT64, POINTS, 0, NULL);

    wm_rtree *tree = NULL;
    wm_joined *joined = NULL;
    MAKE(t, tree, wm_rtree_create(t->ctx, &areas, ids, NULL, &tree));
    tree = copy_out(t, tree);
    MAKE(t, joined, wm_join(t->ctx, &points, tree, NULL, &joined));
    see_joined(t, joined);
    MAKE(t, joined, wm_nearest(t->ctx, &points, tree, 1, NULL, &joined));
    see_joined(t, joined);
    TRY(t, wm_join_count(t->ctx, &points, tree, NULL, counts));
    see_array(t, counts);

    wm_join_cursor *cursor = NULL;
    MAKE(t, cursor, wm_join_cursor_create(t->ctx, &points, tree, INT64_MAX, NULL, &cursor));
    do {
        MAKE(t, joined, wm_join_cursor_next(t->ctx, cursor, &joined));
        if (joined) see_joined(t, joined);
    } while (joined);
    wm_join_cursor_free(cursor);
    wm_rtree_free(tree);
}
