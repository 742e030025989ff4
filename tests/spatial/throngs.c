/* Rows of so many parts that the library puts them in an order of its own. */
#include "spatial/suites.h"
#include "spatial/trees.h"

enum { CELLS = 60, LEAST_PARTS = 513 };

static void add_part(trial *t, sketch *s, int dimension) {
    const reference_xy at = {(double)between(t, 0, CELLS), (double)between(t, 0, CELLS)};
    add_vertex(s, at);
    if (dimension > 0) add_vertex(s, (reference_xy){at.x + 1, at.y});
    if (dimension > 1) add_vertex(s, (reference_xy){at.x, at.y + 1});
    if (dimension > 0) end_path(s);
}

static void add_member(trial *t, sketch *s, int dimension, int64_t parts) {
    for (int64_t i = 0; i < parts; i++) add_part(t, s, dimension);
    if (dimension == 0) end_path(s);
    end_member(s, dimension);
}

/* A collection has its parts in one member, or in a member each, among some empty ones. */
static void add_row(trial *t, sketch *s, int64_t parts, bool in_one_member) {
    const wm_shape_kind kind = s->layer.kind;
    if (kind != WM_COLLECTION)
        add_member(t, s, (int)kind - WM_MULTIPOINT, parts);
    else if (in_one_member)
        add_member(t, s, (int)between(t, 0, 2), parts);
    else
        for (int64_t i = 0; i < parts + parts / 8; i++) add_member(t, s, (int)between(t, 0, 2), i % 9 < 8);
    end_row(s, true);
}

/* Throngs take turns with small rows, so that they start within each list. */
static sketch throng_layer(trial *t, wm_shape_kind kind) {
    sketch s = begin_sketch(kind, false);
    for (int row = 0; row < 4; row++) add_row(t, &s, row % 2 ? LEAST_PARTS + between(t, 0, 50) : 3, row < 2);
    return finish_sketch(t, s);
}

static const double *vertices_of(trial *t, wm_rtree *tree, int64_t count) {
    const wm_array *xy = blank_array(t, any_home(t), FLOAT64, 1, (const int64_t[]){2 * count});
    TRIAL_OK(t, wm_rtree_export_part(t->ctx, tree, WM_RTREE_COORDINATES, xy));
    return keep(t, read_items(t, xy));
}

static double length_of_tour(const double *xy, int64_t count) {
    double length = 0;
    for (int64_t i = 2; i < 2 * count; i++) length += fabs(xy[i] - xy[i - 2]);
    return length;
}

/* As given, a step from one part to the next is 40 cells long on average, and along the curve about 3. */
static void check_order(trial *t, const sketch *layer) {
    const wm_shapes shapes = give_layer(t, layer, any_home(t));
    wm_rtree *twin = tree_from_cpu(t, layer, NULL), *tree = NULL;
    TRIAL_OK(t, wm_rtree_create(t->ctx, &shapes, NULL, NULL, &tree));
    const int64_t count = layer->vertices;
    const double *xy = vertices_of(t, tree, count), *on_cpu = vertices_of(t, twin, count);
    for (int64_t i = 0; i < 2 * count; i++) check_same(t, "coordinate", i, xy[i], on_cpu[i]);
    TRIAL_CHECK(t, length_of_tour(xy, count) < 8 * 2 * LEAST_PARTS);
    wm_rtree_free(tree);
    wm_rtree_free(twin);
}

void throng_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const sketch throngs = throng_layer(&t, (wm_shape_kind)(WM_MULTIPOINT + number % THRONG_KINDS));
    check_order(&t, &throngs);
    const style s = {.grid = {{0, 0}, 0.25}, .cells = 4 * CELLS, .reach = 4, .vertices = 3, .parts = 1};
    const sketch small = random_layer(&t, s, any_kind(&t), 1000, usual_work(&t) / throngs.vertices);
    problem p =
        number / THRONG_KINDS % 2 ? pose(&t, NEAREST, &throngs, &small) : pose(&t, NEAREST, &small, &throngs);
    p.k = WM_ALL_MATCHES;
    check_problem(&t, p);
    close_trial(&t);
}
