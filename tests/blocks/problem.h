/* Random blocks, cut from random matrices, and the check of their results. */
#ifndef WM_TESTS_BLOCKS_PROBLEM_H
#define WM_TESTS_BLOCKS_PROBLEM_H

#include "blocks/expected.h"

typedef struct recipe {
    int32_t rows, columns;
    bool rough;     /* edges with cliffs and holes, such as ceilings leave behind */
    bool extreme;   /* scores near one end of their range */
    bool from_zero; /* local, with scores that start low */
    bool corridor;  /* similar sequences, and a goal that leaves little beside their path */
} recipe;

typedef struct problem {
    wm_block given; /* with edges of its own, which no back end sees */
    wm_block block; /* for the back end */
    expected expected;
    int32_t floor;
    char *row_text, *column_text;
    int32_t *ceilings;
} problem;

int32_t floor_of(const wm_scoring *scoring);

problem make_problem(const wm_scoring *scoring, recipe r, uint64_t *random);
void free_problem(problem *p);

/* Holds the results in `filled`, a copy of the problem's block, to what is expected. */
void check_problem(const problem *p, const wm_block *filled);

/* Entries outside a window hold this, so that reading or writing one shows. */
enum { POISON = 0x7b7b7b7b };

#endif
