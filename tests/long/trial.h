/* Some pairs for wm_align_long, with tiny blocks and pieces, and what the reference makes of them. */
#ifndef WM_TESTS_LONG_TRIAL_H
#define WM_TESTS_LONG_TRIAL_H

#include "align/long/long.h"
#include "align/rig.h"
#include "reference/align.h"
#include "scoring/samples.h"

enum { MOST_PAIRS = 6 };

/* It owns its scoring and its letters. */
typedef struct trial {
    wm_rules rules;
    wm_long_tuning tuning;
    int32_t threads;
    const char *checkpoint;
    int64_t count;
    wm_long_pair pairs[MOST_PAIRS];
    reference_alignment expected[MOST_PAIRS];
} trial;

/* Costs under which many paths are equally good; and those or any others. */
wm_scoring *tied_scoring(const rig *r, uint64_t *random);
wm_scoring *any_scoring(const rig *r, uint64_t *random);

/* Draws the mode, the strands, the band, the threads and the tuning. It has no pairs yet. */
trial make_trial(const wm_scoring *scoring, uint64_t *random);
void choose_blocks(trial *t, uint64_t *random);

/* Takes over two strings, in either order, and perhaps puts the query on its minus strand. */
wm_long_pair pair_somehow(const trial *t, uint64_t *random, char *a, char *b);

/* Takes over two strings. The rules must be settled, but for a lower detail. */
void add_pair(trial *t, char *query, char *target);

/* Likewise, by way of pair_somehow. */
void add_pair_somehow(trial *t, uint64_t *random, char *a, char *b);
void free_trial(trial *t);

/* Runs the job as a stage, and on success holds its results to the reference. */
wm_status attempt(wm_context *ctx, const trial *t);

/* Likewise on a context of its own, and it must succeed. */
void check_trial(const rig *r, const trial *t);

#endif
