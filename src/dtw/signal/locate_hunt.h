/* One query's way from the lower bounds of a profile to its exact matches.
 *
 * Each row of the signal ends one candidate, and candidates rank by sum and then by row. A candidate is
 * *alive* until it has been taken, or is known never to be. Each bin of rows has a *low*, which ranks no
 * later than any living candidate in it.
 *
 * A round opens the lowest bins, by following their rows. The *horizon* is the least that remains unknown:
 * the low of a bin that stays shut, or an ending that has lost its begin. The greedy choice among the
 * candidates before the horizon is what it would be among all. The rest stay behind their bins' lows. After
 * a round that has lost a begin the run-up is longer, and after any other more bins are opened. If long
 * run-ups go on, a new profile with such a run-up raises all the lows at once. So the matches depend on
 * neither the bins nor the tightness of the bounds. */
#ifndef WM_DTW_SIGNAL_LOCATE_HUNT_H
#define WM_DTW_SIGNAL_LOCATE_HUNT_H

#include "dtw/backend.h"
#include "dtw/picks.h"
#include "dtw/signal/signal.h"
#include "runtime/isa.h"

/* What the hunts of a batch share. */
typedef struct wm_terrain {
    const wm_signal *signal;
    wm_isa isa;
    int64_t k;
    double cutoff; /* the largest sum of a match; finite */
    int64_t bin, bins;

    /* How many the chase can hold: a bin or more. A stretch has no more than the usual number, or than its
     * run-up has rows. A chain of picks has no more than the most, nor has a stretch that must come whole. */
    int64_t usual_endings, most_endings;
    bool whole_stretches;
} wm_terrain;

/* Give it the first three, and zeros in all else. Its owner frees `taken.items`. */
typedef struct wm_hunt {
    int32_t query, length; /* its place in the rack, and its samples */
    wm_low *lows;

    int64_t opened;          /* the bins of the latest round */
    int64_t streak;          /* and of all since the horizon last came nearer */
    int level;               /* how often the run-up has grown */
    int64_t profiled_run_up; /* that of the latest new profile */
    bool doubts;             /* a probe has found a bound below its cell */
    bool over;
    wm_low first_shut; /* the lowest bin that the latest round did not open */
    wm_low horizon;
    wm_match_list taken; /* in the order of their rows */
} wm_hunt;

/* What hunts use in turn. Its owner frees both. */
typedef struct wm_desk {
    wm_picks picks; /* among the candidates that the round has given so far */
    wm_low *lows;   /* one for each bin: its low, should those all prove to be before the horizon */
} wm_desk;

enum { WM_RUN_UP_GROWTH = 4 }; /* from one level to the next */

int64_t wm_hunt_run_up(const wm_hunt *hunt);
void wm_hunt_take_profile(const wm_terrain *terrain, wm_hunt *hunt, const wm_low *lows, int64_t run_up);

/* Begins a round: writes its stretches, at most one for each bin, and counts them. With none the hunt is
 * over. */
int64_t wm_hunt_plan(const wm_terrain *terrain, wm_hunt *hunt, wm_desk *desk, wm_stretch *stretches);

/* Reads the endings of each of those in turn, whole or some bins at a time. No other hunt may use the desk
 * until this one has settled. */
WM_MUST_CHECK wm_status wm_hunt_read(const wm_terrain *terrain, wm_hunt *hunt, wm_stretch stretch,
                                     const wm_ending *endings, wm_desk *desk);

/* Ends the round by moving the matches that are certain from the picks to `taken`, and dropping the rest. If
 * they are all k at once, they stay in the picks' list instead. */
WM_MUST_CHECK wm_status wm_hunt_settle(const wm_terrain *terrain, wm_hunt *hunt, wm_desk *desk);

#endif
