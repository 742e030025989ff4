/* Kinds of batches, each drawn from a seed. With `small`, every pair is within the limits of small.h. */
#ifndef WM_TESTS_PAIRS_KINDS_H
#define WM_TESTS_PAIRS_KINDS_H

#include "pairs/problem.h"

enum { WIDTH_CASES = 40, SCORE_CASES = 16 };

/* Any scoring, pairing and options, with empty, tiny and long sequences side by side. */
problem random_problem(const rig *r, uint64_t number, bool small);

/* Queries within one letter of a multiple of 8, up to 320, where stripes and vectors end. */
problem width_problem(const rig *r, uint64_t number, bool small);

/* Scores on both sides of what a kind of lane can hold, above zero and below. */
problem score_problem(const rig *r, uint64_t number, bool small);

/* Repeats, and costs under which many paths are equally good. */
problem tie_problem(const rig *r, uint64_t number, bool small);

/* A side just within the limit of a small pair or past it, among empty and tiny ones. */
problem lopsided_problem(const rig *r, uint64_t number);

/* Tens of thousands of rows, as reads or proteins give, and a few that are much longer. */
problem crowd_problem(const rig *r, uint64_t number, bool small);

/* Puts a character that is outside the alphabet into a text, which is not empty, and gives its place. */
int64_t spoil(char *text, wm_alphabet alphabet, uint64_t *random);

#endif
