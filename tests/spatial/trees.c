/* What a tree holds, how well it is packed, and how it moves between devices. */
#include "spatial/trees.h"

#include "runtime/arithmetic.h"
#include "spatial/suites.h"

typedef struct box {
    reference_xy least, most;
} box;

typedef struct level {
    int64_t count;
    const box *boxes;
    const int64_t *rows;
} level;

static level read_level(trial *t, wm_rtree *tree, int32_t number) {
    const int64_t count = wm_rtree_describe(tree)->counts[number];
    const wm_array *boxes = blank_array(t, any_home(t), FLOAT64, 2, (const int64_t[]){count, 4});
    const wm_array *rows = number == 0 ? blank_array(t, any_home(t), INT64, 1, &count) : NULL;
    if (rows && rarely(t, 2)) {
        TRIAL_OK(t, wm_rtree_export_level(t->ctx, tree, number, boxes, NULL));
        TRIAL_OK(t, wm_rtree_export_level(t->ctx, tree, number, NULL, rows));
    } else {
        TRIAL_OK(t, wm_rtree_export_level(t->ctx, tree, number, boxes, rows));
    }
    return (level){count, keep(t, read_items(t, boxes)), rows ? keep(t, read_items(t, rows)) : NULL};
}

static bool have_same_bytes(const void *a, const void *b, int64_t bytes) {
    return memcmp(a, b, (size_t)bytes) == 0;
}

void check_equal_trees(trial *t, wm_rtree *a, wm_rtree *b) {
    const wm_rtree_info *x = wm_rtree_describe(a), *y = wm_rtree_describe(b);
    TRIAL_CHECK(t, x->kind == y->kind && x->has_ids == y->has_ids && x->rows == y->rows);
    TRIAL_CHECK(t, x->levels == y->levels && x->bytes == y->bytes);
    for (int i = 0; i < 4; i++) check_same(t, "bound", i, x->bounds[i], y->bounds[i]);
    for (int32_t number = 0; number < x->levels; number++) {
        const level first = read_level(t, a, number), second = read_level(t, b, number);
        TRIAL_CHECK(t, first.count == second.count);
        TRIAL_CHECK(t, have_same_bytes(first.boxes, second.boxes, first.count * (int64_t)sizeof(box)));
        TRIAL_CHECK(t, number > 0 || have_same_bytes(first.rows, second.rows, first.count * 8));
    }
}

static wm_rtree *make_tree(trial *t, const sketch *layer, const double *ids, wm_device home) {
    const wm_shapes shapes = give_layer(t, layer, home);
    const wm_array *given_ids = ids ? give_vector(t, INT64, ids, layer->layer.rows, home) : NULL;
    wm_rtree *tree = NULL;
    TRIAL_OK(t, wm_rtree_create(t->ctx, &shapes, given_ids, NULL, &tree));
    TRIAL_CHECK(t, is_same_device(wm_rtree_describe(tree)->device, home));
    return tree;
}

wm_rtree *tree_from_cpu(trial *t, const sketch *layer, const double *ids) {
    TRIAL_OK(t, wm_context_set_devices(t->ctx, "cpu"));
    wm_rtree *tree = make_tree(t, layer, ids, HOST);
    TRIAL_OK(t, wm_context_set_devices(t->ctx, t->rig->rig.devices));
    return tree;
}

/* ---- Invariants ---- */

static bool is_same_box(box a, box b) {
    return a.least.x == b.least.x && a.least.y == b.least.y && a.most.x == b.most.x && a.most.y == b.most.y;
}

/* Each row that can match is there once, with its own box. Row i has the id ids[0] - i. */
static void check_entries(trial *t, const sketch *layer, level entries, const double *ids) {
    const int64_t rows = layer->layer.rows;
    TRIAL_CHECK(t, entries.count == 0 || entries.rows);
    reference_shape *shapes = keep(t, reference_shapes(&layer->layer));
    for (int64_t i = 0; i < entries.count; i++) {
        const int64_t row = ids ? (int64_t)ids[0] - entries.rows[i] : entries.rows[i];
        TRIAL_CHECK(t, row >= 0 && row < rows && shapes[row].count > 0);
        TRIAL_CHECK(t, is_same_box(entries.boxes[i], (box){shapes[row].least, shapes[row].most}));
        shapes[row].count = 0;
    }
    for (int64_t row = 0; row < rows; row++) TRIAL_CHECK(t, shapes[row].count == 0);
}

static void check_parents(trial *t, level children, level parents, int64_t fanout) {
    TRIAL_CHECK(t, parents.count == wm_divide_up(children.count, fanout));
    for (int64_t i = 0; i < parents.count; i++) {
        box all = children.boxes[i * fanout];
        for (int64_t k = i * fanout; k < wm_min((i + 1) * fanout, children.count); k++) {
            const box b = children.boxes[k];
            all = (box){{fmin(all.least.x, b.least.x), fmin(all.least.y, b.least.y)},
                        {fmax(all.most.x, b.most.x), fmax(all.most.y, b.most.y)}};
        }
        TRIAL_CHECK(t, is_same_box(parents.boxes[i], all));
    }
}

static void check_levels(trial *t, wm_rtree *tree, const sketch *layer, const double *ids) {
    const wm_rtree_info *info = wm_rtree_describe(tree);
    TRIAL_CHECK(t, info->kind == (int32_t)layer->layer.kind && info->rows == layer->layer.rows);
    TRIAL_CHECK(t, !info->has_ids == !ids);
    level below = info->levels > 0 ? read_level(t, tree, 0) : (level){0, NULL, NULL};
    check_entries(t, layer, below, ids);
    TRIAL_CHECK(t, info->bytes >= 16 * below.count);
    for (int32_t number = 1; number < info->levels; number++) {
        const level above = read_level(t, tree, number);
        check_parents(t, below, above, info->fanout);
        below = above;
    }
    const double *b = info->bounds;
    if (info->levels > 0)
        TRIAL_CHECK(t, below.count == 1 && is_same_box(*below.boxes, (box){{b[0], b[1]}, {b[2], b[3]}}));
    else
        TRIAL_CHECK(t, isnan(b[0]) && isnan(b[1]) && isnan(b[2]) && isnan(b[3]));
}

void levels_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t most = by_size(&t, 5000, 100000, 1000000),
                  rows = rarely(&t, 8) ? 0 : any_magnitude(&t, most) * 4;
    style s = random_style(&t, rows);
    s.spread = (spread)between(&t, 0, SPREADS - 1);
    const sketch layer = random_layer(&t, s, (wm_shape_kind)(number % KINDS), rows, 4 * most);
    double *ids = rarely(&t, 2) ? scrap(&t, layer.layer.rows, sizeof *ids) : NULL;
    for (int64_t row = 0; ids && row < layer.layer.rows; row++) ids[row] = 5e9 - (double)row;

    wm_rtree *tree = make_tree(&t, &layer, ids, any_home(&t)), *twin = tree_from_cpu(&t, &layer, ids),
             *copy = NULL;
    check_levels(&t, tree, &layer, ids);
    check_equal_trees(&t, tree, twin);
    const wm_device target = any_home(&t);
    TRIAL_OK(&t, wm_rtree_copy(t.ctx, tree, target, &copy));
    wm_rtree_free(tree);
    TRIAL_CHECK(&t, is_same_device(wm_rtree_describe(copy)->device, target));
    check_equal_trees(&t, copy, twin);
    wm_rtree_free(copy);
    wm_rtree_free(twin);
    close_trial(&t);
}

/* ---- Packing ---- */

static reference_xy clustered_point(trial *t, uint64_t clustering, int64_t row) {
    reference_xy p = {any_fraction(t), 0};
    p.y = any_fraction(t);
    const double shrunk = ldexp(1, -11 * (int)(row % 4)), far = row % 2 ? 1e30 : -1e30;
    switch (clustering) {
    case 1: return row < 8 ? (reference_xy){far * p.x, -far * p.y} : p;
    case 2: return row < 2 ? (reference_xy){far, far} : (reference_xy){5e5 + 1e-3 * p.x, 4e6 + 1e-3 * p.y};
    case 3: return (reference_xy){0.3 + shrunk * p.x, 0.6 + shrunk * p.y};
    case 4: return (reference_xy){1e6 * (double)(row % 3) + 1e-3 * p.x, 1e6 * (double)(row % 2) + 1e-3 * p.y};
    case 5:
        return row % 10 ? (reference_xy){-74 + 1e-6 * p.x, 41 + 1e-6 * p.y}
                        : (reference_xy){360 * p.x - 180, 180 * p.y - 90};
    default: return p;
    }
}

/* Where the curve cannot tell points apart, each lies in nearly all the leaves of its cluster. */
void leaves_case(const dtw_rig *r, uint64_t number) {
    enum { SAMPLES = 200, FEW_LEAVES = 5 };
    trial t = open_trial(r, number);
    const int64_t rows = by_size(&t, 6000, 100000, 1000000);
    sketch points = begin_sketch(WM_POINT, false);
    for (int64_t row = 0; row < rows; row++)
        add_point(&points, clustered_point(&t, number % CLUSTERINGS, row));
    points = finish_sketch(&t, points);
    wm_rtree *tree = make_tree(&t, &points, NULL, any_home(&t));
    const level leaves = read_level(&t, tree, 1);
    int64_t holders = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const reference_xy p = points.layer.xy[between(&t, 0, rows - 1)];
        for (const box *b = leaves.boxes; b < leaves.boxes + leaves.count; b++)
            holders += b->least.x <= p.x && p.x <= b->most.x && b->least.y <= p.y && p.y <= b->most.y;
    }
    tell(&t, ", a point lies in %.1f of %" PRId64 " leaves", (double)holders / SAMPLES, leaves.count);
    TRIAL_CHECK(&t, holders <= FEW_LEAVES * SAMPLES);
    wm_rtree_free(tree);
    close_trial(&t);
}

/* ---- Moving ---- */

static void check_answer_with(trial *t, problem p, answer expected, wm_rtree *tree) {
    if (p.self) p.home = wm_rtree_describe(tree)->device;
    if (!p.self) p.given_left = give_layer(t, &p.left, p.home);
    if (p.distances)
        p.options.max_distances = give_vector(t, FLOAT64, p.distances, p.left.layer.rows, p.home);
    attempt a = begin_attempt(t, &p, expected);
    a.tree = tree;
    TRIAL_OK(t, pursue(t, &a));
    wm_join_cursor_free(a.cursor);
}

/* One tree serves every device in turn, and so does its copy. */
void moves_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const wish w = {
        any_call(&t), (wm_shape_kind)(number / 2 % KINDS), (wm_shape_kind)(number % KINDS), 60, 90, 50000};
    problem p = random_layers(&t, random_style(&t, 20), w);
    choose_question(&t, &p);
    vary_options(&t, &p);
    const answer expected = expect(&t, &p);
    wm_rtree *tree =
        rarely(&t, 3) ? tree_from_cpu(&t, &p.right, p.ids) : make_tree(&t, &p.right, p.ids, any_home(&t));
    for (int move = 0; move < 4; move++) {
        p.home = any_home(&t);
        const bool pinned = p.self && wm_rtree_describe(tree)->device.kind == WM_CUDA;
        const bool on_cpu = p.home.kind == WM_CPU && !pinned && rarely(&t, 2);
        TRIAL_OK(&t, wm_context_set_devices(t.ctx, on_cpu ? "cpu" : r->rig.devices));
        check_answer_with(&t, p, expected, tree);
        TRIAL_OK(&t, wm_context_set_devices(t.ctx, r->rig.devices));
        if (move % 2 == 0) continue;
        wm_rtree *copy = NULL;
        TRIAL_OK(&t, wm_rtree_copy(t.ctx, tree, any_home(&t), &copy));
        wm_rtree_free(tree);
        tree = copy;
    }
    wm_rtree_free(tree);
    close_trial(&t);
}
