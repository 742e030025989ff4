/* A call of the public interface, the answer that the reference gives, and attempts to get it. */
#ifndef WM_TESTS_SPATIAL_PROBLEM_H
#define WM_TESTS_SPATIAL_PROBLEM_H

#include "spatial/given.h"
#include "spatial/shapes.h"

typedef enum call { JOIN, COUNT, CURSOR, NEAREST, CALLS } call;

/* All that it points to lasts as long as the trial. */
typedef struct problem {
    call call;
    sketch left, right;
    bool self; /* `left` is `right`, and the call gets NULL for it */
    bool tree_from_host;
    wm_join_options options;
    int64_t k, max_pairs;
    double *distances, *ids; /* or NULL */

    /* These are set by `give_problem`, as is options.max_distances. */
    wm_shapes given_left, given_right;
    const wm_array *given_ids;
    wm_device home; /* of the left layer */
} problem;

/* ---- Posing ---- */

/* It has the default options. A NULL `left` makes a self-join. */
problem pose(trial *t, call c, const sketch *left, const sketch *right);

/* Makes it WM_DWITHIN, or gives nearest neighbours a cut-off. The distance is often exactly that of a pair.
 */
void limit_distance(trial *t, problem *p);

/* One kind is points, and the other areas. */
bool takes_any_predicate(wm_shape_kind a, wm_shape_kind b);

/* Any predicate that the kinds allow; for nearest neighbours, any k and perhaps a cut-off. */
void choose_question(trial *t, problem *p);

/* Exclusions, order, the width of numbers, and ids. */
void vary_options(trial *t, problem *p);

void give_problem(trial *t, problem *p);

/* Poses a problem of two layers in one style, or at times of one. They have fewer rows than wished if the
 * reference would have to compare over `work` pairs of edges. */
typedef struct wish {
    call call;
    wm_shape_kind left_kind, right_kind;
    int64_t left_rows, right_rows, work;
} wish;
problem random_layers(trial *t, style s, wish w);

static inline wm_shape_kind any_kind(trial *t) { return (wm_shape_kind)between(t, 0, KINDS - 1); }
static inline call any_call(trial *t) { return (call)between(t, 0, CALLS - 1); }
static inline call any_call_of_pairs(trial *t) { return (call)between(t, JOIN, CURSOR); }
static inline int64_t usual_work(const trial *t) { return by_size(t, 100000, 3000000, 100000000); }

/* ---- Answering ---- */

/* In order, and with row numbers where the library gives ids. */
typedef struct answer {
    const reference_pair *pairs;
    int64_t count;
} answer;

answer expect(trial *t, const problem *p);

/* Copies them to the host. The caller frees them. */
reference_pair *read_pairs(trial *t, const wm_joined *joined);

/* The calls that a problem takes: making a tree, perhaps making a cursor, and asking. */
typedef struct attempt {
    const problem *problem;
    answer expected;
    const wm_array *counts;
    wm_rtree *tree;
    wm_join_cursor *cursor;
    int64_t pairs, chunks; /* so far */
    bool done;
} attempt;

attempt begin_attempt(trial *t, const problem *p, answer expected);

/* Makes the next call, and checks what it gives. After a failure, the same call is next. */
wm_status advance(trial *t, attempt *a);

/* Makes the calls that are left, up to the first that fails. */
wm_status pursue(trial *t, attempt *a);

void end_attempt(attempt *a);

/* The library gives this answer. */
void check_answer(trial *t, const problem *p, answer expected);

/* Gives the problem its arrays, and holds the library to the reference. */
void check_problem(trial *t, problem p);

#endif
