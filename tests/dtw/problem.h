/* A public call with its arguments, and its results in one form for all the calls. */
#ifndef WM_TESTS_DTW_PROBLEM_H
#define WM_TESTS_DTW_PROBLEM_H

#include "dtw/given.h"

/* MEASURE describes a signal, reads it back, and scales the queries. */
typedef enum call { PAIRS, MATRIX, NEAREST, PATHS, SCAN, LOCATE, MEASURE, CALLS } call;

typedef struct problem {
    call call;
    reference_terms terms;
    given a, b; /* for a signal, the queries and the subjects */
    bool without_b;
    texture kind;
    wm_signal *signal; /* if it is NULL, each attempt makes its own */
} problem;

/* What a problem should be like. */
typedef struct wish {
    call call;
    int64_t cells;
    int64_t most_series, most_samples; /* in a set, and in a signal */
    bool long_series, huge_values, on_host;
} wish;

/* For one that the reference can solve. */
wish usual_wish(const trial *t, call c);

problem random_problem(trial *t, wish w);

/* Gives a problem of a signal another call, with other queries and options. */
void ask_again(trial *t, problem *p, wish w);

/* ---- Answers ---- */

/* A row is a distance; or a query, index, begin, end and distance; or a pair, its distance and a step. It
 * lasts as long as the trial. */
typedef struct answer {
    double *numbers;
    int64_t rows, width;
} answer;

answer expect(trial *t, const problem *p);

/* What a call leaves. */
typedef struct outcome {
    const wm_array *distances, *subjects, *scaled;
    wm_paths *paths;
    wm_matches *matches;
    wm_signal *signal;
} outcome;

/* Only `attempt` uses the context, and it calls nothing but the library. The other two come before and after.
 */
outcome prepare_outcome(trial *t, const problem *p);
wm_status attempt(wm_context *ctx, const problem *p, outcome *o);
answer collect(trial *t, const problem *p, outcome *o);
void free_outcome(outcome *o);

/* All three, which must succeed. */
answer solve(trial *t, wm_context *ctx, const problem *p);

void check_answer(trial *t, answer actual, answer expected);

#endif
