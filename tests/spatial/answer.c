/* What the reference says, and whether the library says the same. */
#include "spatial/problem.h"

#include "runtime/arithmetic.h"

/* ---- The reference ---- */

enum { SHARES = 64 };

/* The left rows are shared out among the cores. */
typedef struct reckoning {
    const problem *problem;
    const reference_shape *left, *right;
    reference_pair *pairs[SHARES];
    int64_t counts[SHARES];
} reckoning;

static reference_question question_of(const problem *p, int64_t row) {
    const wm_join_options *o = &p->options;
    const double distance = o->max_distance == WM_ANY_DISTANCE ? INFINITY : o->max_distance;
    return (reference_question){(wm_predicate)o->predicate,
                                (wm_metric)o->metric,
                                (wm_exclusion)o->exclude,
                                o->diagonal,
                                p->distances ? p->distances[row] : distance,
                                p->call == NEAREST ? p->k : 0};
}

static void reckon_share(void *user, int64_t share) {
    reckoning *r = user;
    const int64_t rows = r->problem->left.layer.rows, others = r->problem->right.layer.rows;
    reference_pair *pairs = NULL;
    int64_t count = 0, room = -1;
    for (int64_t row = rows * share / SHARES; row < rows * (share + 1) / SHARES; row++) {
        if (count + others > room) {
            room = 2 * count + others;
            pairs = realloc(pairs, (size_t)(room + 1) * sizeof *pairs);
            CHECK(pairs != NULL);
        }
        count += reference_join(r->left, row, r->right, others, question_of(r->problem, row), pairs + count);
    }
    r->pairs[share] = pairs;
    r->counts[share] = count;
}

answer expect(trial *t, const problem *p) {
    reckoning r = {.problem = p};
    r.left = keep(t, reference_shapes(&p->left.layer));
    r.right = keep(t, reference_shapes(&p->right.layer));
    for_each(t, SHARES, reckon_share, &r);

    int64_t count = 0;
    for (int share = 0; share < SHARES; share++) count += r.counts[share];
    reference_pair *pairs = scrap(t, count, sizeof *pairs), *next = pairs;
    for (int share = 0; share < SHARES; share++) {
        for (int64_t i = 0; i < r.counts[share]; i++) *next++ = r.pairs[share][i];
        free(r.pairs[share]);
    }
    tell(t, ", %" PRId64 " pairs", count);
    return (answer){pairs, count};
}

/* ---- Pairs ---- */

static void check_column(trial *t, const attempt *a, const wm_array *column, wm_type type, int64_t count) {
    TRIAL_CHECK(t, column && column->axes == 1 && column->shape[0] == count);
    TRIAL_CHECK(t, column->type.kind == type.kind && column->type.bits == type.bits);
    TRIAL_CHECK(t, !column->strides || column->strides[0] == 1);
    TRIAL_CHECK(t, is_same_device(column->device, a->problem->home));
}

static int64_t integer_at(const void *items, wm_type type, int64_t i) {
    return type.bits == 32 ? ((const int32_t *)items)[i] : ((const int64_t *)items)[i];
}

reference_pair *read_pairs(trial *t, const wm_joined *joined) {
    void *left = read_items(t, joined->left), *right = read_items(t, joined->right);
    double *distances = joined->distance ? read_items(t, joined->distance) : NULL;
    reference_pair *pairs = allocate(joined->count, sizeof *pairs);
    const wm_type type = joined->left->type;
    for (int64_t i = 0; i < joined->count; i++)
        pairs[i] = (reference_pair){integer_at(left, type, i), integer_at(right, type, i),
                                    distances ? distances[i] : 0};
    free(left);
    free(right);
    free(distances);
    return pairs;
}

static reference_pair *with_ids(const problem *p, const reference_pair *pairs, int64_t count) {
    reference_pair *shown = allocate(count, sizeof *shown);
    for (int64_t i = 0; i < count; i++) {
        shown[i] = pairs[i];
        if (p->ids) shown[i].right = (int64_t)p->ids[pairs[i].right];
        if (p->ids && p->self) shown[i].left = (int64_t)p->ids[pairs[i].left];
    }
    return shown;
}

static int by_numbers(const void *first, const void *second) {
    const reference_pair *a = first, *b = second;
    if (a->left != b->left) return a->left < b->left ? -1 : 1;
    if (a->right != b->right) return a->right < b->right ? -1 : 1;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

/* They are the next that are expected. */
static void check_pairs(trial *t, attempt *a, const wm_joined *joined) {
    const problem *p = a->problem;
    check_column(t, a, joined->left, p->options.index_bits == 32 ? INT32 : INT64, joined->count);
    check_column(t, a, joined->right, joined->left->type, joined->count);
    if (p->call == NEAREST) check_column(t, a, joined->distance, FLOAT64, joined->count);
    TRIAL_CHECK(t, p->call == NEAREST || !joined->distance);

    const int64_t left_over = a->expected.count - a->pairs;
    const int64_t count = p->call == CURSOR ? wm_min(joined->count, left_over) : left_over;
    reference_pair *got = read_pairs(t, joined), *wanted = with_ids(p, a->expected.pairs + a->pairs, count);
    if (p->options.unordered) qsort(got, (size_t)joined->count, sizeof *got, by_numbers);
    if (p->options.unordered) qsort(wanted, (size_t)count, sizeof *wanted, by_numbers);
    for (int64_t i = 0; i < wm_min(count, joined->count); i++)
        if (by_numbers(&got[i], &wanted[i]) != 0 || !are_same(got[i].distance, wanted[i].distance))
            TRIAL_FAIL(t,
                       "pair %" PRId64 " is (%" PRId64 ", %" PRId64 ", %.17g), not (%" PRId64 ", %" PRId64
                       ", %.17g)",
                       a->pairs + i, got[i].left, got[i].right, got[i].distance, wanted[i].left,
                       wanted[i].right, wanted[i].distance);
    a->pairs += joined->count;
    if (joined->count != count) TRIAL_FAIL(t, "%" PRId64 " pairs, not %" PRId64, a->pairs, a->expected.count);
    free(got);
    free(wanted);
}

static void check_chunk(trial *t, attempt *a, const wm_joined *chunk) {
    TRIAL_CHECK(t, chunk->count > 0);
    check_pairs(t, a, chunk);
    const reference_pair *end = a->expected.pairs + a->pairs;
    TRIAL_CHECK(t, a->pairs == a->expected.count || end[-1].left != end->left);
    TRIAL_CHECK(t, chunk->count <= a->problem->max_pairs || end[-chunk->count].left == end[-1].left);
    a->chunks++;
}

static void check_counts(trial *t, const attempt *a) {
    int64_t *counts = read_items(t, a->counts);
    for (int64_t row = 0, end = 0; row < a->problem->left.layer.rows; row++) {
        const int64_t begin = end;
        while (end < a->expected.count && a->expected.pairs[end].left == row) end++;
        if (counts[row] != end - begin)
            TRIAL_FAIL(t, "row %" PRId64 " counts %" PRId64 ", not %" PRId64, row, counts[row], end - begin);
    }
    free(counts);
}

/* ---- Attempts ---- */

attempt begin_attempt(trial *t, const problem *p, answer expected) {
    attempt a = {.problem = p, .expected = expected};
    if (p->call == COUNT) a.counts = blank_array(t, p->home, INT64, 1, &p->left.layer.rows);
    return a;
}

/* A call must overwrite this, with NULL if it fails. */
static max_align_t stale;
#define STALE ((void *)&stale)

static wm_status ask_for_pairs(trial *t, attempt *a, const wm_shapes *left) {
    const problem *p = a->problem;
    wm_joined *joined = STALE;
    const wm_status status = p->call == CURSOR ? wm_join_cursor_next(t->ctx, a->cursor, &joined)
                             : p->call == JOIN
                                 ? wm_join(t->ctx, left, a->tree, &p->options, &joined)
                                 : wm_nearest(t->ctx, left, a->tree, p->k, &p->options, &joined);
    TRIAL_CHECK(t, joined != STALE && (status == WM_OK || !joined));
    if (status != WM_OK) return status;
    a->done = p->call != CURSOR || !joined;
    if (p->call != CURSOR) check_pairs(t, a, joined);
    if (!a->done) check_chunk(t, a, joined);
    if (a->done && a->pairs != a->expected.count) TRIAL_FAIL(t, "the chunks end at pair %" PRId64, a->pairs);
    wm_joined_free(joined);
    return WM_OK;
}

wm_status advance(trial *t, attempt *a) {
    const problem *p = a->problem;
    const wm_shapes *left = p->self ? NULL : &p->given_left;
    wm_status status = WM_OK;
    if (!a->tree) {
        a->tree = STALE;
        status = wm_rtree_create(t->ctx, &p->given_right, p->given_ids,
                                 p->options.stream ? &p->options : NULL, &a->tree);
        TRIAL_CHECK(t, a->tree != STALE && (status == WM_OK) == (a->tree != NULL));
    } else if (p->call == CURSOR && !a->cursor) {
        /* A cursor may keep nothing of these. */
        wm_shapes shapes = p->given_left;
        wm_join_options options = p->options;
        a->cursor = STALE;
        status =
            wm_join_cursor_create(t->ctx, left ? &shapes : NULL, a->tree, p->max_pairs, &options, &a->cursor);
        TRIAL_CHECK(t, a->cursor != STALE && (status == WM_OK) == (a->cursor != NULL));
    } else if (p->call == COUNT) {
        status = wm_join_count(t->ctx, left, a->tree, &p->options, a->counts);
        a->done = status == WM_OK;
        if (a->done) check_counts(t, a);
    } else {
        status = ask_for_pairs(t, a, left);
    }
    return status;
}

wm_status pursue(trial *t, attempt *a) {
    wm_status status = WM_OK;
    while (status == WM_OK && !a->done) status = advance(t, a);
    return status;
}

void end_attempt(attempt *a) {
    wm_join_cursor_free(a->cursor);
    wm_rtree_free(a->tree);
}

void check_answer(trial *t, const problem *p, answer expected) {
    attempt a = begin_attempt(t, p, expected);
    TRIAL_OK(t, pursue(t, &a));
    if (p->call == CURSOR) TRIAL_OK(t, advance(t, &a)); /* it stays at its end */
    end_attempt(&a);
}

void check_problem(trial *t, problem p) {
    give_problem(t, &p);
    check_answer(t, &p, expect(t, &p));
}
