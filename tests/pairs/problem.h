/* Batches of pairs to be tried. */
#ifndef WM_TESTS_PAIRS_PROBLEM_H
#define WM_TESTS_PAIRS_PROBLEM_H

#include "align/pairs/pairs.h"
#include "align/rig.h"
#include "scoring/texts.h"

typedef struct index_pair {
    int64_t query, target;
} index_pair;

/* It owns its scoring, its texts and its list. */
typedef struct problem {
    wm_scoring *scoring;
    texts queries, targets;
    index_pair *pairs; /* one for each row, whatever the pairing */
    int64_t count;
    int64_t period; /* the rows repeat after this many, so the reference need not align more */
    wm_align_options options;
    wm_align_tuning tuning;
    int32_t threads;
} problem;

/* The pairs are in order, and local alignments are wanted in full detail. */
problem make_problem(wm_scoring *scoring, texts queries, texts targets);

/* Likewise, for one pair of patterns to expand. */
problem single_problem(wm_scoring *scoring, const char *query, const char *target);
void free_problem(problem *p);

void pair_all(problem *p);
void pair_at_random(problem *p, uint64_t *random, int64_t period, int64_t count);

/* Draws the mode, the strands, the band and the threads. */
void choose_options(problem *p, uint64_t *random);

/* Forces small batches, or pairs onto the way of long ones, with small blocks and pieces. */
void choose_tuning(problem *p, uint64_t *random);

wm_rules rules_of(const problem *p);

/* Writes a few lines to standard error. */
void describe_problem(const problem *p);

#endif
