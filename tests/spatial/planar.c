/* Joins in the plane, held to the reference. */
#include "spatial/suites.h"

#include "runtime/arithmetic.h"

static int64_t some_rows(trial *t) {
    const int64_t most = by_size(t, 120, 1000, 6000);
    return between(t, most / 10, most);
}

static problem usual_problem(trial *t, call c, wm_shape_kind left, wm_shape_kind right) {
    wish w = {c, left, right, .work = usual_work(t)};
    w.left_rows = some_rows(t);
    w.right_rows = some_rows(t);
    return random_layers(t, random_style(t, wm_min(w.left_rows, w.right_rows) / 4), w);
}

static void check_some_question(trial *t, problem p) {
    choose_question(t, &p);
    vary_options(t, &p);
    check_problem(t, p);
}

/* The same layers, with other options and in another layout. */
static void check_predicate(trial *t, problem p, wm_predicate predicate) {
    *t->story = 0;
    p.call = any_call_of_pairs(t);
    p.options.predicate = (int32_t)predicate;
    if (predicate == WM_DWITHIN) limit_distance(t, &p);
    vary_options(t, &p);
    check_problem(t, p);
}

/* ---- Every kind ---- */

static problem problem_of_kinds(trial *t, call c, uint64_t number) {
    return usual_problem(t, c, (wm_shape_kind)(number % KINDS), (wm_shape_kind)(number / KINDS % KINDS));
}

void kinds_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const problem p = problem_of_kinds(&t, JOIN, number);
    for (wm_predicate predicate = WM_INTERSECTS; predicate <= WM_DWITHIN; predicate++)
        check_predicate(&t, p, predicate);
    close_trial(&t);
}

void nearest_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, ~number);
    check_some_question(&t, problem_of_kinds(&t, NEAREST, number));
    close_trial(&t);
}

static const wm_shape_kind AREAS[] = {WM_POLYGON, WM_MULTIPOLYGON, WM_BOX};

void predicates_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const wm_shape_kind area = AREAS[number % 3], points = number / 3 % 2 ? WM_MULTIPOINT : WM_POINT;
    const problem p =
        number / 6 % 2 ? usual_problem(&t, JOIN, area, points) : usual_problem(&t, JOIN, points, area);
    for (wm_predicate predicate = WM_WITHIN; predicate <= WM_EQUALS; predicate++)
        check_predicate(&t, p, predicate);
    close_trial(&t);
}

/* Every pair's distance, on a grid that rounds, where two ways to the same distance differ in the last bit.
 */
void distances_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const style s = {.grid = {{-0.7, -0.3}, 0.1}, .cells = 12, .reach = 3, .vertices = 3, .parts = 1};
    const sketch a = random_layer(&t, s, (wm_shape_kind)(number % KINDS), 100, 200);
    const sketch b = random_layer(&t, s, number / KINDS % 2 ? any_kind(&t) : WM_POINT, 100, 200);
    problem p = rarely(&t, 2) ? pose(&t, NEAREST, &a, &b) : pose(&t, NEAREST, &b, &a);
    p.k = WM_ALL_MATCHES;
    check_problem(&t, p);
    for (int i = 0; i < 3; i++) check_predicate(&t, p, WM_DWITHIN);
    close_trial(&t);
}

/* A few shapes of many vertices or many parts, against the like or against small ones. */
void outlines_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t vertices = (int64_t)sqrt(6 * (double)usual_work(&t));
    const style small = random_style(&t, 2000);
    style large = small;
    if (rarely(&t, 3))
        large.parts = between(&t, 10, 40);
    else
        large.vertices = between(&t, vertices / 4, vertices),
        large.reach = between(&t, 10, 2 * large.cells / 3);
    const sketch a =
        random_layer(&t, large, (wm_shape_kind)between(&t, WM_LINESTRING, WM_COLLECTION), 50, vertices);
    const sketch b = random_layer(&t, rarely(&t, 2) ? large : small, any_kind(&t), vertices, vertices);
    const call c = (call)(number % CALLS);
    check_some_question(&t, rarely(&t, 2) ? pose(&t, c, &a, &b) : pose(&t, c, &b, &a));
    close_trial(&t);
}

/* ---- Sizes and spreads ---- */

/* Every row can match, so that the size is also that of the tree's lowest level. It is tried on each side. */
void sizes_case(const dtw_rig *r, uint64_t number) {
    static const int64_t sizes[EDGY_SIZES] = {0, 1, 31, 32, 33, 1023, 1024, 1025, 32768, 32769};
    trial t = open_trial(r, number);
    const int64_t rows = sizes[number % EDGY_SIZES];
    style s = random_style(&t, rows);
    s.flawed = false;
    for (int side = 0; side < (rows < 100 ? 2 * CALLS : 2); side++) {
        const wm_shape_kind kind = rows < 2000 ? any_kind(&t) : (wm_shape_kind)between(&t, WM_BOX, WM_POINT);
        const sketch exact = random_layer(&t, s, kind, rows, INT64_MAX);
        const int64_t others = rarely(&t, 6) ? rows : some_rows(&t);
        const sketch other =
            random_layer(&t, s, (wm_shape_kind)between(&t, WM_BOX, rows < 2000 ? WM_POLYGON : WM_POINT),
                         others, 10 + 4 * usual_work(&t) / (exact.vertices + 1));
        const call c = rows < 100 ? (call)(side / 2) : any_call(&t);
        *t.story = 0;
        check_some_question(&t, side % 2 ? pose(&t, c, &exact, &other) : pose(&t, c, &other, &exact));
    }
    close_trial(&t);
}

void skew_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const bool plain = !rarely(&t, 4);
    wish w = {.call = (call)(number / SPREADS % CALLS), .work = usual_work(&t)};
    w.left_kind = plain ? (wm_shape_kind)between(&t, WM_BOX, WM_POINT) : any_kind(&t);
    w.right_kind = plain ? (wm_shape_kind)between(&t, WM_BOX, WM_POINT) : any_kind(&t);
    const int64_t pairs = by_size(&t, 100000, 1000000, 10000000); /* and nearly all may match */
    w.left_rows = 4 + any_magnitude(&t, pairs / 40);
    w.right_rows = pairs / w.left_rows;
    if (plain) w.work = 16 * pairs;
    style s = random_style(&t, wm_max(w.left_rows, w.right_rows));
    s.spread = (spread)(number % SPREADS);
    check_some_question(&t, random_layers(&t, s, w));
    close_trial(&t);
}

/* Products of coordinates overflow or underflow, and so may their differences. */
void extremes_case(const dtw_rig *r, uint64_t number) {
    static const grid grids[] = {{{0, 0}, 0x1p-1074}, {{-1e-310, 0}, 3e-311}, {{0, 0}, 1e-162},
                                 {{0, 0}, 1e-154},    {{-3e153, 0}, 1e153},   {{-1e308, -1e308}, 1e307},
                                 {{1, 1}, 0x1p-52}};
    trial t = open_trial(r, number);
    style s = random_style(&t, 10);
    s.grid = grids[number % COUNT_OF(grids)];
    wish w = {.call = any_call(&t), .left_rows = 60, .right_rows = 60, .work = usual_work(&t) / 2};
    w.left_kind = any_kind(&t);
    w.right_kind = any_kind(&t);
    check_some_question(&t, random_layers(&t, s, w));
    close_trial(&t);
}

/* ---- Many points against few polygons ---- */

void crowd_case(const dtw_rig *r, uint64_t number) {
    static const wm_predicate predicates[][4] = {{WM_INTERSECTS, WM_WITHIN, WM_COVERED_BY, WM_TOUCHES},
                                                 {WM_INTERSECTS, WM_CONTAINS, WM_COVERS, WM_TOUCHES}};
    trial t = open_trial(r, number);
    style s = random_style(&t, 1);
    const bool minute = number % 4 == 1; /* there are only a few doubles across the polygons */
    if (minute) s.grid = (grid){{1.5, 1.5}, 0x1p-52};
    s.reach = between(&t, 4, minute ? 8 : 64);
    s.cells = between(&t, 1, 4 * s.reach);
    s.vertices = between(&t, 4, by_size(&t, 30, 100, 300));
    const sketch areas = random_layer(&t, s, AREAS[number % 2], 1000, by_size(&t, 150, 600, 2000));
    const sketch points = awkward_points(&t, &areas, by_size(&t, 9000, 40000, 300000));
    const bool swapped = number % 4 == 3;
    const problem p = swapped ? pose(&t, JOIN, &areas, &points) : pose(&t, JOIN, &points, &areas);
    for (uint64_t i = 0; i < 2; i++) check_predicate(&t, p, predicates[swapped][(number / 4 * 2 + i) % 4]);
    close_trial(&t);
}

/* Whole leaves of the tree are one point, and the self-join's chunks are a few rows each. */
void pile_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    sketch points = begin_sketch(WM_POINT, false);
    for (int64_t row = 0, rows = by_size(&t, 300, 1500, 3000); row < rows; row++) {
        const double x = (double)between(&t, 0, 1);
        add_point(&points, (reference_xy){x, rarely(&t, 30) ? any_fraction(&t) : 0});
    }
    points = finish_sketch(&t, points);
    problem p = pose(&t, number % PILES == 1 ? CURSOR : NEAREST, NULL, &points);
    p.k = any_magnitude(&t, 20);
    p.max_pairs = points.layer.rows * 2;
    if (p.call == NEAREST) p.options.exclude = WM_EXCLUDE_SAME_POINT;
    if (number % PILES == 2) p.options.metric = WM_SPHERICAL;
    check_problem(&t, p);
    close_trial(&t);
}
