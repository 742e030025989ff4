/* Some consecutive pairs of a job, which go through these phases together:
 *
 *     bound   a lower bound on the score, from an alignment that is quick to find
 *     end     a pass forwards, which prunes by that bound, for the score and the end
 *     begin   a pass backwards from the end, within the corridor that the first one's peaks leave
 *     cut     a pass forwards for points on the path, and more between those until the pieces are small
 *     trace   the pieces' CIGARs, as small pairs
 *
 * A phase's passes follow from what the group records, and not from the devices. */
#ifndef WM_ALIGN_LONG_GROUP_H
#define WM_ALIGN_LONG_GROUP_H

#include "align/long/round.h"

typedef enum wm_phase { WM_PHASE_BOUND, WM_PHASE_END, WM_PHASE_BEGIN, WM_PHASE_CUT, WM_PHASE_TRACE } wm_phase;

/* What is known of one pair. */
typedef struct wm_findings {
    wm_area plus;         /* the matrix of the plus strand */
    uint8_t *minus_codes; /* the query's reverse complement, if both strands are wanted */
    int64_t first_pass, pass_count;

    int32_t bound;

    int32_t score;
    bool minus;
    wm_point begin, end; /* until the begin is found, no path of that score starts above or left of it */
    int32_t *peaks; /* of the latest pass, for the rows between the two, while the next pass needs them */

    wm_waypoint *path; /* from the begin to the end */
    int64_t waypoints;
} wm_findings;

typedef struct wm_group {
    const wm_long_job *job;
    int64_t first, count; /* the job's pairs before these are finished */
    wm_findings *pairs;
    wm_phase phase;
    bool recutting;        /* the phase is cutting pieces, not whole paths */
    int32_t longest_piece; /* that this cutting leaves whole */
    wm_passes passes;
} wm_group;

static inline wm_area wm_area_on_strand(const wm_findings *pair, bool minus) {
    wm_area area = pair->plus;
    if (minus && area.transposed) area.column_codes = pair->minus_codes;
    if (minus && !area.transposed) area.row_codes = pair->minus_codes;
    return area;
}

/* The part of the matrix between waypoint k and the next. */
static inline wm_area wm_stretch(const wm_findings *pair, int64_t k) {
    return wm_area_between(wm_area_on_strand(pair, pair->minus), pair->path[k].at, pair->path[k + 1].at);
}

static inline int wm_strand_count(const wm_long_job *job) { return job->rules.both_strands ? 2 : 1; }

/* ---- group.c ---- */

/* Takes the `count` pairs from group->first in hand. Clear the group even after a failure. */
WM_MUST_CHECK wm_status wm_group_take(wm_group *group, int64_t count);
void wm_group_clear(wm_group *group);

/* Opens the passes of the group's phase. */
WM_MUST_CHECK wm_status wm_group_open_passes(wm_group *group);

/* Starts on the pieces that are too large for the crew, or on tracing if there are none. */
WM_MUST_CHECK wm_status wm_group_cut_or_trace(wm_group *group);

/* Runs a round of a phase that has passes, or moves on from one that is over. */
WM_MUST_CHECK wm_status wm_group_step(wm_group *group);

/* How much of the group's time has passed, from 0 to 1. */
double wm_group_fraction(const wm_group *group);

/* ---- The phases ----
 *
 * Each `plan` function gives the number of a pair's passes, and sets their courses unless `passes` is NULL.
 * Each `conclude` function takes what they found. */

/* bound.c */
WM_MUST_CHECK wm_status wm_find_bounds(wm_group *group);

/* ends.c */
int64_t wm_plan_end(const wm_group *group, const wm_findings *pair, wm_pass *passes);
void wm_share_goal(const wm_group *group, const wm_findings *pair, wm_pass *passes);
WM_MUST_CHECK wm_status wm_conclude_end(const wm_group *group, wm_findings *pair, wm_pass *passes);
int64_t wm_plan_begin(const wm_group *group, const wm_findings *pair, wm_pass *passes);
WM_MUST_CHECK wm_status wm_conclude_begin(const wm_group *group, wm_findings *pair, wm_pass *passes);

/* path.c */
int32_t wm_longest_piece(const wm_long_job *job);
int64_t wm_plan_cuts(const wm_group *group, const wm_findings *pair, wm_pass *passes);
WM_MUST_CHECK wm_status wm_conclude_cuts(const wm_group *group, wm_findings *pair, wm_pass *passes);

/* pieces.c. It sets the CIGARs and their counts in the results of the group's pairs. */
WM_MUST_CHECK wm_status wm_trace_pieces(const wm_group *group, wm_long_result *results);

#endif
