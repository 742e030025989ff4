/* Searches to be tried, made by hand or at random. */
#ifndef WM_TESTS_ALIGN_PROBLEM_H
#define WM_TESTS_ALIGN_PROBLEM_H

#include "align/database.h"
#include "align/rig.h"
#include "scoring/texts.h"

/* The most sequences on each side, and their greatest lengths. */
typedef struct shape {
    int64_t queries, query_length, targets, target_length;
} shape;

/* A search, which owns its sets and its scoring. */
typedef struct problem {
    wm_sequences *queries, *targets;
    wm_scoring *scoring;
    wm_search_options options;
    wm_search_tuning tuning;
    int32_t threads;
} problem;

/* It asks for every local hit, in full detail. */
problem make_problem(const rig *r, wm_scoring *scoring, texts queries, texts targets);
problem random_problem(const rig *r, uint64_t *random, wm_scoring *scoring, shape most);
wm_search_options random_options(uint64_t *random, const problem *p);
wm_search_tuning random_tuning(uint64_t *random, const problem *p);
void free_problem(problem *p);

#endif
