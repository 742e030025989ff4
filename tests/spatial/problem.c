#include "spatial/problem.h"

#include "runtime/arithmetic.h"

problem pose(trial *t, call c, const sketch *left, const sketch *right) {
    problem p = {.call = c, .left = left ? *left : *right, .right = *right, .self = !left};
    p.options = (wm_join_options)WM_JOIN_OPTIONS;
    p.k = 1;
    p.max_pairs = rarely(t, 8) ? INT64_MAX : any_magnitude(t, 8 * p.left.layer.rows) + p.left.layer.rows / 8;
    return p;
}

/* ---- Distances ---- */

/* That of the left row from the nearest of a few right rows, or 0. */
static double some_distance(trial *t, const problem *p, const reference_shape *left,
                            const reference_shape *right) {
    double least = INFINITY;
    for (int64_t tries = between(t, 1, 12); tries > 0 && p->right.layer.rows > 0; tries--) {
        const reference_shape *other = &right[between(t, 0, p->right.layer.rows - 1)];
        if (left->count == 0 || other->count == 0) continue;
        const double distance = reference_shape_distance(left, other, (wm_metric)p->options.metric);
        if (distance > 0) least = fmin(least, distance);
    }
    if (isinf(least)) return 0;
    return rarely(t, 4) ? nextafter(least, 0) : least;
}

void limit_distance(trial *t, problem *p) {
    static const double extremes[] = {0, -0.0, INFINITY, 1e300, -1, -0.5, -INFINITY, NAN};
    const int64_t rows = p->left.layer.rows;
    const reference_shape *left = keep(t, reference_shapes(&p->left.layer));
    const reference_shape *right = keep(t, reference_shapes(&p->right.layer));
    if (p->call != NEAREST) p->options.predicate = WM_DWITHIN;
    if (rarely(t, 3)) {
        const bool narrow = rarely(t, 3);
        p->distances = scrap(t, rows, sizeof *p->distances);
        for (int64_t row = 0; row < rows; row++) {
            const double d =
                rarely(t, 10) ? PICK(&t->random, extremes) : some_distance(t, p, &left[row], right);
            p->distances[row] = narrow ? (float)d : d;
        }
    } else if (rows == 0 || rarely(t, 8)) {
        p->options.max_distance = extremes[between(t, 0, 3)];
    } else {
        p->options.max_distance = some_distance(t, p, &left[between(t, 0, rows - 1)], right);
    }
}

/* ---- Options ---- */

static bool are_points(wm_shape_kind kind) { return kind == WM_POINT || kind == WM_MULTIPOINT; }
static bool are_areas(wm_shape_kind kind) {
    return kind == WM_BOX || kind == WM_POLYGON || kind == WM_MULTIPOLYGON;
}

bool takes_any_predicate(wm_shape_kind a, wm_shape_kind b) {
    return (are_points(a) && are_areas(b)) || (are_areas(a) && are_points(b));
}

void choose_question(trial *t, problem *p) {
    if (p->call == NEAREST) {
        p->k = rarely(t, 12) ? WM_ALL_MATCHES : any_magnitude(t, rarely(t, 4) ? 2 * p->right.layer.rows : 8);
        if (rarely(t, 3)) limit_distance(t, p);
        return;
    }
    const bool any = takes_any_predicate(p->left.layer.kind, p->right.layer.kind) && rarely(t, 2);
    p->options.predicate =
        (int32_t)(any ? between(t, WM_WITHIN, WM_CROSSES) : between(t, WM_INTERSECTS, WM_DWITHIN));
    if (p->options.predicate == WM_DWITHIN) limit_distance(t, p);
}

/* They are in no order, may repeat, and reach the ends of their type. */
static double *random_ids(trial *t, int64_t rows, bool wide) {
    const int64_t most = wide ? INT64_C(1) << 53 : rarely(t, 2) ? INT32_MAX : rows;
    double *ids = scrap(t, rows, sizeof *ids);
    for (int64_t row = 0; row < rows; row++) ids[row] = (double)between(t, -most, most);
    if (rows > 0) ids[between(t, 0, rows - 1)] = wide ? (double)INT64_MIN : INT32_MIN;
    if (rows > 0) ids[between(t, 0, rows - 1)] = INT32_MAX;
    return ids;
}

void vary_options(trial *t, problem *p) {
    const bool points = p->left.layer.kind == WM_POINT && p->right.layer.kind == WM_POINT;
    if (rarely(t, p->self ? 2 : 6)) p->options.exclude = WM_EXCLUDE_SAME_ROW;
    if (p->options.exclude && rarely(t, 2)) p->options.diagonal = between(t, -2, 2);
    if (points && rarely(t, 3)) p->options.exclude = WM_EXCLUDE_SAME_POINT;
    p->options.unordered = rarely(t, 4) ? (int32_t)between(t, 1, 2) : 0;
    p->options.index_bits = rarely(t, 3) ? 32 : 64;
    if (rarely(t, 4))
        p->ids = random_ids(t, p->right.layer.rows, p->options.index_bits == 64 && rarely(t, 2));
}

/* ---- Arrays ---- */

static const wm_array *give_ids(trial *t, const double *ids, int64_t rows, wm_device home) {
    bool narrow = rarely(t, 2);
    for (int64_t row = 0; row < rows; row++) narrow &= ids[row] >= INT32_MIN && ids[row] <= INT32_MAX;
    tell(t, " with ids");
    return give_vector(t, narrow ? INT32 : INT64, ids, rows, home);
}

static const wm_array *give_distances(trial *t, const double *distances, int64_t rows, wm_device home) {
    bool narrow = true;
    for (int64_t row = 0; row < rows; row++) narrow &= are_same(distances[row], (float)distances[row]);
    tell(t, " with distances");
    return give_vector(t, narrow ? FLOAT32 : FLOAT64, distances, rows, home);
}

void give_problem(trial *t, problem *p) {
    static const char *const names[CALLS] = {"join", "count", "cursor", "nearest"};
    const wm_join_options *o = &p->options;
    tell(t, ", %s by predicate %d, metric %d, exclusion %d, distance %.17g, %d bits%s", names[p->call],
         o->predicate, o->metric, o->exclude, o->max_distance, o->index_bits,
         o->unordered ? ", unordered" : "");
    if (p->call == NEAREST) tell(t, ", k %" PRId64, p->k);
    if (p->call == CURSOR) tell(t, ", %" PRId64 " at a time", p->max_pairs);

    const wm_device right_home = p->tree_from_host ? HOST : any_home(t);
    p->home = p->self ? right_home : any_home(t);
    if (!p->self) p->given_left = give_layer(t, &p->left, p->home);
    if (p->distances) p->options.max_distances = give_distances(t, p->distances, p->left.layer.rows, p->home);
    p->given_right = give_layer(t, &p->right, right_home);
    if (p->ids) p->given_ids = give_ids(t, p->ids, p->right.layer.rows, right_home);
}

problem random_layers(trial *t, style s, wish w) {
    tell(t, ", spread %d in units of %g", s.spread, s.grid.unit);
    const double share = (double)(w.right_rows + 1) / (double)(w.left_rows + 1);
    const sketch right =
        random_layer(t, s, w.right_kind, w.right_rows, 1 + (int64_t)sqrt((double)w.work * share));
    if (w.left_kind == w.right_kind && right.vertices * right.vertices <= 2 * w.work && rarely(t, 3))
        return pose(t, w.call, NULL, &right);
    const sketch left = random_layer(t, s, w.left_kind, w.left_rows, 1 + w.work / (right.vertices + 1));
    return pose(t, w.call, &left, &right);
}
