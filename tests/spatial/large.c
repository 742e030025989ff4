/* Inputs that are too large for the reference. */
#include "spatial/suites.h"

#include "runtime/arithmetic.h"
#include "spatial/trees.h"
#include "support/faults.h"

/* ---- Agreement with the CPU ---- */

static const struct workload {
    call call;
    wm_shape_kind left, right;
    wm_predicate predicate;
    spread spread;
    int64_t reach, thinning; /* the right layer has this many times fewer rows */
} workloads[WORKLOADS - 2] = {
    {JOIN, WM_BOX, WM_BOX, WM_INTERSECTS, EVEN, 20, 1},
    {COUNT, WM_BOX, WM_BOX, WM_INTERSECTS, NESTED, 20, 1},
    {CURSOR, WM_POINT, WM_POINT, WM_DWITHIN, NESTED, 20, 1},
    {JOIN, WM_POINT, WM_MULTIPOLYGON, WM_WITHIN, EVEN, 300, 200},
    {JOIN, WM_POLYGON, WM_POLYGON, WM_INTERSECTS, EVEN, 20, 1},
    {CURSOR, WM_MULTILINESTRING, WM_COLLECTION, WM_DWITHIN, EVEN, 20, 2},
    {COUNT, WM_MULTIPOLYGON, WM_MULTIPOINT, WM_CROSSES, EVEN, 20, 1},
    {NEAREST, WM_POINT, WM_POINT, WM_INTERSECTS, NESTED, 20, 1},
    {NEAREST, WM_POINT, WM_LINESTRING, WM_INTERSECTS, EVEN, 20, 4},
    {NEAREST, WM_POLYGON, WM_BOX, WM_INTERSECTS, EVEN, 20, 4},
};

static problem planar_problem(trial *t, struct workload w, int64_t rows) {
    style s = {.grid = {{0, 0}, 0.25}, .spread = w.spread, .reach = w.reach, .parts = 2};
    s.vertices = w.reach / 3;
    if (w.left > WM_POINT) rows /= 4;
    s.cells = w.reach * (int64_t)sqrt((double)rows / (double)w.thinning);
    s.flawed = w.left != WM_BOX && w.right != WM_BOX; /* an infinite box would meet too many */
    const sketch right = random_layer(t, s, w.right, rows / w.thinning, INT64_MAX);
    const sketch left =
        w.thinning > 100 ? awkward_points(t, &right, rows) : random_layer(t, s, w.left, rows, INT64_MAX);
    problem p = pose(t, w.call, &left, &right);
    p.options.predicate = (int32_t)w.predicate;
    if (w.predicate == WM_DWITHIN) p.options.max_distance = w.spread == NESTED ? ldexp(5, -36) : 5;
    return p;
}

static problem spherical_problem(trial *t, call c, int64_t rows) {
    const sketch places = random_places(t, 0, rows);
    problem p = pose(t, c, NULL, &places);
    p.options.metric = WM_SPHERICAL;
    if (c != NEAREST) {
        p.options.predicate = WM_DWITHIN;
        p.options.max_distance = 2 * WM_EARTH_RADIUS / sqrt((double)rows);
    }
    return p;
}

static answer ask_cpu(trial *t, const problem *p, wm_rtree *tree) {
    const wm_shapes left = give_layer(t, &p->left, HOST);
    wm_join_options options = p->options;
    options.unordered = 0;
    wm_joined *joined = NULL;
    TRIAL_OK(t, wm_context_set_devices(t->ctx, "cpu"));
    TRIAL_OK(t, p->call == NEAREST ? wm_nearest(t->ctx, &left, tree, p->k, &options, &joined)
                                   : wm_join(t->ctx, &left, tree, &options, &joined));
    TRIAL_OK(t, wm_context_set_devices(t->ctx, t->rig->rig.devices));
    const answer a = {keep(t, read_pairs(t, joined)), joined->count};
    wm_joined_free(joined);
    tell(t, ", %" PRId64 " pairs", a.count);
    return a;
}

void agreement_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    TRIAL_OK(&t, wm_context_set_threads(t.ctx, 0));
    const int64_t rows = by_size(&t, 20000, 400000, 3000000), which = (int64_t)(number % WORKLOADS);
    problem p = which < COUNT_OF(workloads) ? planar_problem(&t, workloads[which], rows)
                                            : spherical_problem(&t, which % 2 ? NEAREST : JOIN, rows);
    p.k = any_magnitude(&t, 6);
    p.max_pairs = rows / 2;
    p.options.index_bits = rarely(&t, 2) ? 32 : 64;
    wm_rtree *twin = tree_from_cpu(&t, &p.right, NULL);
    const answer expected = ask_cpu(&t, &p, twin);
    TRIAL_CHECK(&t, expected.count > rows / 100);

    give_problem(&t, &p);
    if (number / WORKLOADS % 2) TRIAL_OK(&t, wm_context_set_memory(t.ctx, 64 * expected.count + 600 * rows));
    attempt a = begin_attempt(&t, &p, expected);
    TRIAL_OK(&t, pursue(&t, &a));
    check_equal_trees(&t, a.tree, twin);
    end_attempt(&a);
    wm_rtree_free(twin);
    close_trial(&t);
}

/* ---- Trees that outgrow the budget ---- */

static problem overgrown_problem(trial *t, uint64_t number) {
    const call c = (call)(number % CALLS);
    const wm_shape_kind kind = (wm_shape_kind)(number / 3 % KINDS);
    const int64_t rows = by_size(t, 1, 10, 100) * (kind == WM_POINT ? 9000 : kind == WM_BOX ? 5000 : 1200);
    if (kind == WM_POINT && c != JOIN && rarely(t, 2)) {
        problem p = spherical_problem(t, c, rows);
        p.left = random_places(t, 0, 100);
        p.self = false;
        return p;
    }
    style s = {.grid = {{0, 0}, 0.25}, .reach = 4, .vertices = 6, .parts = 2, .flawed = kind != WM_BOX};
    s.cells = s.reach * (int64_t)sqrt((double)rows);
    const sketch right = random_layer(t, s, kind, rows, INT64_MAX);
    s.flawed = false;
    const sketch left = random_layer(t, s, any_kind(t), 100, INT64_MAX);
    problem p = pose(t, c, (c == COUNT || c == CURSOR) && rarely(t, 2) ? NULL : &left, &right);
    if (c != NEAREST && (kind == WM_POINT || rarely(t, 3))) {
        p.options.predicate = WM_DWITHIN;
        p.options.max_distance = 1.25;
    }
    return p;
}

/* There are too many calls to fail each in turn. */
static void pursue_until_mishap(trial *t, attempt *a) {
#ifdef WM_EMULATOR
    fault f = {.kind = FAULT_DEVICE, .step = any_magnitude(t, 2000)};
#else
    fault f = {.kind = FAULT_ALLOCATION, .step = any_magnitude(t, 30)};
#endif
    begin_fault(&f, t->ctx);
    end_fault(&f, pursue(t, a));
}

/* The host spills as much of such a tree as leaves a quarter of the budget free, and a card streams it. */
void overgrown_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    problem p = overgrown_problem(&t, number);
    p.k = any_magnitude(&t, 4);
    p.max_pairs = INT64_MAX;
    vary_options(&t, &p);
    wm_rtree *twin = tree_from_cpu(&t, &p.right, NULL);
    const answer expected = ask_cpu(&t, &p, twin);
    const int64_t bytes = wm_rtree_describe(twin)->bytes;
    wm_rtree_free(twin);
    TRIAL_CHECK(&t, expected.count > 0);

    p.tree_from_host = true;
    give_problem(&t, &p);
    renew_context(&t);
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, bytes * (p.self ? 19 : between(&t, 9, 19)) / 10));
    attempt a = begin_attempt(&t, &p, expected);
    if (rarely(&t, 2)) pursue_until_mishap(&t, &a);
    TRIAL_OK(&t, pursue(&t, &a));
    const int64_t used = wm_memory_used(t.ctx); /* with the cards' staging buffers, which outlast the tree */
    for (int card = 0; card < t.ctx->survey.census.count; card++)
        TRIAL_CHECK(&t, t.ctx->survey.cards[card].ledger.used < bytes);
    end_attempt(&a);
    TRIAL_CHECK(&t, used - wm_memory_used(t.ctx) < wm_max(bytes, t.ctx->budget / 4 * 3));
    close_trial(&t);
}

/* ---- More pairs than 32 bits can count ---- */

enum { POINTS = 70000, LEAST_HELD = 66000, HELD_PERIOD = 3001 };

/* Point i is at x = i, and window i holds those from the first on. */
static int64_t held_by(int64_t window) { return LEAST_HELD + window % HELD_PERIOD; }

static problem huge_problem(trial *t, call c, int64_t pairs) {
    sketch points = begin_sketch(WM_POINT, false), windows = begin_sketch(WM_BOX, false);
    for (int64_t i = 0; i < POINTS; i++) add_point(&points, (reference_xy){(double)i, any_fraction(t)});
    for (int64_t i = 0; i * LEAST_HELD <= pairs; i++)
        add_box(&windows, (reference_xy){-1, -1}, (reference_xy){(double)held_by(i) - 0.5, 2});
    points = finish_sketch(t, points);
    windows = finish_sketch(t, windows);
    return pose(t, c, &windows, &points);
}

static void count_huge(trial *t, const problem *p, wm_rtree *tree) {
    const wm_array *array = blank_array(t, p->home, INT64, 1, &p->left.layer.rows);
    TRIAL_OK(t, wm_join_count(t->ctx, &p->given_left, tree, &p->options, array));
    const int64_t *counts = keep(t, read_items(t, array));
    for (int64_t row = 0; row < p->left.layer.rows; row++) TRIAL_CHECK(t, counts[row] == held_by(row));
}

/* Gives the row after the chunk's last. */
static int64_t check_huge_chunk(trial *t, const wm_joined *chunk, int64_t row) {
    int32_t *left = read_items(t, chunk->left), *right = read_items(t, chunk->right);
    for (int64_t first = 0; first < chunk->count; first += held_by(row++)) {
        const int64_t held = held_by(row);
        TRIAL_CHECK(t, first + held <= chunk->count);
        bool wrong = false;
        for (int64_t i = 0; i < held; i++) wrong |= (left[first + i] != row) | (right[first + i] != i);
        if (wrong) TRIAL_FAIL(t, "row %" PRId64 " has the wrong pairs", row);
    }
    free(left);
    free(right);
    return row;
}

static void walk_huge(trial *t, const problem *p, wm_rtree *tree) {
    wm_join_cursor *cursor = NULL;
    TRIAL_OK(t, wm_join_cursor_create(t->ctx, &p->given_left, tree, 1 << 25, &p->options, &cursor));
    int64_t row = 0;
    for (bool more = true; more;) {
        wm_joined *chunk = NULL;
        TRIAL_OK(t, wm_join_cursor_next(t->ctx, cursor, &chunk));
        more = chunk != NULL;
        if (more) row = check_huge_chunk(t, chunk, row);
        wm_joined_free(chunk);
    }
    TRIAL_CHECK(t, row == p->left.layer.rows);
    wm_join_cursor_free(cursor);
}

/* The boxes alone settle the first count. For the second, each pair must be looked at. */
void huge_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    TRIAL_OK(&t, wm_context_set_threads(t.ctx, 0));
    const call c = number % HUGE_JOINS < 2 ? COUNT : CURSOR;
    problem p = huge_problem(&t, c, INT64_C(1) << (c == COUNT ? 32 : 31));
    if (number % HUGE_JOINS == 1) p.options.predicate = WM_CONTAINS;
    p.options.index_bits = 32;
    give_problem(&t, &p);
    wm_rtree *tree = NULL;
    TRIAL_OK(&t, wm_rtree_create(t.ctx, &p.given_right, NULL, NULL, &tree));
    (c == COUNT ? count_huge : walk_huge)(&t, &p, tree);
    wm_rtree_free(tree);
    close_trial(&t);
}
