/* A block filled cell by cell, and what align/block.h then asks of a back end. */
#ifndef WM_TESTS_BLOCKS_EXPECTED_H
#define WM_TESTS_BLOCKS_EXPECTED_H

#include "align/block.h"
#include "align/scoring.h"

/* The truth about a state. It is *firm* if its traceback meets nothing dead, and must then come out right. */
typedef struct fact {
    int64_t score;
    int32_t label;
    bool firm;
} fact;

typedef struct entry {
    fact h, gap;
} entry;

typedef struct peak {
    int64_t of_firm, of_all;
} peak;

typedef struct expected {
    entry *bottom, *right;
    peak *peaks;
    wm_cell best;       /* whether or not it reaches the goal */
    int64_t from_floor; /* the most that a path from the floor can reach */
} expected;

/* The most that a path can add from a cell, by the outlook and the ceilings. */
int64_t prospect_of(const wm_block *block, int64_t i, int64_t j);

bool on_diagonals(const wm_block *block, int64_t i, int64_t j);

expected expect(const wm_scoring *scoring, int32_t floor, const wm_block *block);
void free_expected(expected *e);

#endif
