/* What every call refuses, and in what words. Flaws in a layer's description have tests of their own. */
#include "spatial/suites.h"

enum { ROWS = 70, BAD_ROW = 41 };
static const answer NO_PAIRS = {NULL, 0};

static sketch diagonal(trial *t, wm_shape_kind kind) {
    sketch s = begin_sketch(kind, false);
    for (int row = 0; row < ROWS; row++) {
        if (kind == WM_POINT)
            add_point(&s, (reference_xy){row, row});
        else
            add_box(&s, (reference_xy){row, row}, (reference_xy){row + 1, row + 1});
    }
    return finish_sketch(t, s);
}

static problem sound_problem(trial *t, call c, wm_shape_kind left_kind, wm_shape_kind right_kind) {
    const sketch left = diagonal(t, left_kind), right = diagonal(t, right_kind);
    *t->story = 0;
    return pose(t, c, &left, &right);
}

static void check_refusal(trial *t, const problem *p, answer before, wm_status wanted, const char *words) {
    attempt a = begin_attempt(t, p, before);
    check_failure(t, pursue(t, &a), wanted, words);
    check_failure(t, pursue(t, &a), wanted, words);
    end_attempt(&a);
}

/* `change` spoils p, a copy of the sound problem. */
#define REFUSE(change, words)                                                                                \
    do {                                                                                                     \
        problem p = sound;                                                                                   \
        change;                                                                                              \
        check_refusal(t, &p, NO_PAIRS, WM_EINVAL, words);                                                    \
    } while (0)

/* ---- Options ---- */

static void refuse_values(trial *t, problem sound) {
    REFUSE(p.options.size = 0, "size");
    REFUSE(p.options.predicate = -1, "unknown predicate -1");
    REFUSE(p.options.predicate = WM_EQUALS + 1, "unknown predicate 12");
    REFUSE(p.options.metric = 2, "unknown metric 2");
    REFUSE(p.options.exclude = 3, "unknown exclusion 3");
    REFUSE(p.options.exclude = -1, "unknown exclusion -1");
    REFUSE(p.options.index_bits = 16, "32 or 64, not 16");
    REFUSE(p.given_left.size = 0, "left layer");
    REFUSE(p.given_right.kind = KINDS, "unknown kind");
    if (sound.call == CURSOR) REFUSE(p.max_pairs = 0, "1 pair or more, not 0");
    if (sound.call == NEAREST) {
        REFUSE(p.k = 0, "1 or more, not 0");
        REFUSE(p.options.predicate = WM_DWITHIN, "takes no predicate");
    } else {
        REFUSE(p.options.predicate = WM_DWITHIN, "needs a distance");
        REFUSE(p.options.max_distance = 1, "takes no distance");
        REFUSE(p.options.max_distances = blank_array(t, p.home, FLOAT64, 1, &p.left.layer.rows),
               "takes no distance");
        REFUSE(p.options.metric = WM_SPHERICAL, "is planar");
    }
}

static const wm_array *blank_vector(trial *t, wm_device home, wm_type type, int64_t count) {
    return blank_array(t, home, type, 1, &count);
}

/* Its memory is never read. */
static const wm_array *misplaced_vector(trial *t, wm_device home, wm_type type) {
    wm_array *array = (wm_array *)blank_vector(t, HOST, type, ROWS);
    if (home.kind == WM_CPU) array->device = (wm_device){WM_CUDA, 0};
    return array;
}

static void refuse_distances(trial *t, problem sound) {
    if (sound.call != NEAREST) sound.options.predicate = WM_DWITHIN;
    REFUSE(p.options.max_distance = -2, "0 or more, not -2");
    REFUSE(p.options.max_distance = NAN, "0 or more");
    REFUSE(p.options.max_distances = blank_vector(t, p.home, INT64, ROWS), "not int64");
    REFUSE(p.options.max_distances = blank_vector(t, p.home, FLOAT64, ROWS + 1), "70 rows, not 71");
    REFUSE(p.options.max_distances = misplaced_vector(t, p.home, FLOAT64), "distances must be on");
    sound.options.max_distances = blank_vector(t, sound.home, FLOAT64, ROWS);
    REFUSE(p.options.max_distance = 1, "not both");
}

static void refuse_ids(trial *t, problem sound) {
    const wm_device home = sound.given_right.coordinates[0]->device;
    REFUSE(p.given_ids = blank_vector(t, home, FLOAT64, ROWS), "not float64");
    REFUSE(p.given_ids = blank_vector(t, home, INT32, ROWS - 1), "70 rows, not 69");
    REFUSE(p.given_ids = misplaced_vector(t, home, INT64), "ids must be on");
    if (sound.call == COUNT) return;

    double ids[ROWS] = {0};
    sound.options.index_bits = 32;
    for (int negative = 0; negative < 2; negative++) {
        ids[BAD_ROW] = negative ? INT32_MIN - 1.0 : INT32_MAX + 1.0;
        sound.given_ids = give_vector(t, INT64, ids, ROWS, home);
        check_refusal(t, &sound, NO_PAIRS, WM_ELIMIT, "32 bits");
    }
}

/* ---- Kinds ---- */

static void refuse_kinds(trial *t, call c, wm_shape_kind left, wm_shape_kind right) {
    *t->story = 0;
    problem sound = random_layers(t, random_style(t, 3), (wish){c, left, right, 3, 3, 1000});
    give_problem(t, &sound);
    if (c != NEAREST && !takes_any_predicate(left, right))
        REFUSE(p.options.predicate = (int32_t)between(t, WM_WITHIN, WM_EQUALS), "points on one side");
    if (left == WM_POINT && right == WM_POINT) return;
    REFUSE(p.options.exclude = WM_EXCLUDE_SAME_POINT, "single points on both sides");
    if (c != NEAREST) sound.options.predicate = WM_DWITHIN;
    sound.options.max_distance = 1;
    REFUSE(p.options.metric = WM_SPHERICAL, "single points on both sides");
}

/* ---- Rows ---- */

static void refuse_row(trial *t, problem p, bool left, const char *words) {
    give_problem(t, &p);
    (left ? &p.given_left : &p.given_right)->name = "roads";
    check_refusal(t, &p, expect(t, &p), WM_EINVAL, words); /* a cursor may give some chunks first */
}

static void refuse_inverted_box(trial *t, call c, bool left) {
    const problem p = sound_problem(t, c, WM_BOX, WM_BOX);
    const reference_layer *layer = left ? &p.left.layer : &p.right.layer;
    const bool across = rarely(t, 2);
    for (int row = BAD_ROW; row < ROWS; row += 9)
        *(across ? &layer->xy[4 * row].x : &layer->xy[4 * row].y) += 2;
    refuse_row(t, p, left,
               across ? "roads: the box in row 41 is inverted: xmin 43"
                      : "roads: the box in row 41 is inverted: ymin 43");

    for (int row = BAD_ROW; row < ROWS; row += 9) layer->valid[row] = false; /* a null may hold anything */
    check_problem(t, p);
}

static void refuse_point_off_sphere(trial *t, call c, bool left) {
    static const reference_xy places[] = {{0, 90.000001}, {0, -91}, {360.000001, 0}, {-1e9, 0}};
    problem p = sound_problem(t, c, WM_POINT, WM_POINT);
    (left ? p.left : p.right).layer.xy[BAD_ROW] = PICK(&t->random, places);
    p.options.metric = WM_SPHERICAL;
    p.options.predicate = c == NEAREST ? WM_INTERSECTS : WM_DWITHIN;
    p.options.max_distance = 1;
    refuse_row(t, p, left, "roads: the point in row 41 is not on the sphere");
}

/* ---- Handles and counts ---- */

static void refuse_counts(trial *t, const problem *p, wm_rtree *tree) {
    wm_array spaced = *blank_vector(t, p->home, INT64, 2 * ROWS);
    spaced.shape[0] = ROWS;
    spaced.strides = &(int64_t){2};
    const wm_array *const wrong[] = {NULL,
                                     &spaced,
                                     blank_vector(t, p->home, INT32, ROWS),
                                     blank_vector(t, p->home, FLOAT64, ROWS),
                                     blank_vector(t, p->home, INT64, ROWS - 1),
                                     misplaced_vector(t, p->home, INT64)};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        check_failure(t, wm_join_count(t->ctx, &p->given_left, tree, NULL, wrong[i]), WM_EINVAL, "counts");
}

static void refuse_handles(trial *t, const problem *p) {
    attempt a = begin_attempt(t, p, expect(t, p));
    TRIAL_OK(t, advance(t, &a));
    if (p->call == COUNT) refuse_counts(t, p, a.tree);
    if (p->call == CURSOR) TRIAL_OK(t, advance(t, &a));

    wm_context *own = t->ctx;
    t->ctx = t->store.ctx;
    check_failure(t, advance(t, &a), WM_EINVAL, "context");
    t->ctx = own;
    wm_joined *joined = NULL;
    wm_rtree *tree = NULL;
    check_failure(t, wm_join(own, &p->given_left, NULL, NULL, &joined), WM_EINVAL, "tree");
    check_failure(t, wm_join_cursor_next(own, NULL, &joined), WM_EINVAL, "cursor");
    check_failure(t, wm_rtree_create(own, NULL, NULL, NULL, &tree), WM_EINVAL, "NULL");
    wm_joined_free(NULL);

    TRIAL_OK(t, pursue(t, &a));
    end_attempt(&a);
}

void refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const call c = (call)(number % CALLS);
    problem sound = sound_problem(&t, c, WM_POINT, WM_POINT);
    give_problem(&t, &sound);
    refuse_values(&t, sound);
    refuse_distances(&t, sound);
    refuse_ids(&t, sound);
    refuse_handles(&t, &sound);
    for (int kinds = (int)c; kinds < PAIRS_OF_KINDS; kinds += CALLS - 1)
        refuse_kinds(&t, c, (wm_shape_kind)(kinds / KINDS), (wm_shape_kind)(kinds % KINDS));
    for (int left = 0; left < 2; left++) {
        refuse_inverted_box(&t, c, left);
        refuse_point_off_sphere(&t, c, left);
    }
    close_trial(&t);
}
