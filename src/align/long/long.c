/* Taking a job's pairs a group at a time, counting its progress and saving it as it goes. */
#include "align/long/long.h"

#include <string.h>

#include "align/long/archive.h"
#include "align/long/checkpoint.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

/* A group may take up to half of what the budget leaves. Beyond these limits a larger one is no quicker. */
enum { BYTES_PER_LETTER = 32, BYTES_PER_PAIR = 4096, MOST_GROUP_BYTES = 1 << 30, MOST_GROUP_PAIRS = 1 << 14 };

typedef struct run {
    wm_group group;
    wm_long_result *results;
    wm_checkpoint checkpoint;
    double counted; /* of the group's cells, as progress */
} run;

static double cells_of(const wm_long_job *job, int64_t first, int64_t count) {
    double cells = 0;
    for (const wm_long_pair *pair = job->pairs + first; pair < job->pairs + first + count; pair++)
        cells += (double)pair->query.length * (double)pair->target.length;
    return cells;
}

static int64_t group_size(const wm_long_job *job, int64_t first) {
    const int64_t most = wm_min(job->count - first, MOST_GROUP_PAIRS);
    int64_t room = wm_min(wm_memory_left(wm_context_of(job)) / 2, MOST_GROUP_BYTES) / wm_strand_count(job);
    const int64_t letter_bytes =
        job->rules.detail == WM_DETAIL_SCORE ? BYTES_PER_LETTER / 2 : BYTES_PER_LETTER;
    for (int64_t count = 0; count < most; count++) {
        const wm_long_pair pair = job->pairs[first + count];
        room -= BYTES_PER_PAIR + letter_bytes * (pair.query.length + pair.target.length);
        if (room < 0) return wm_max(count, 1);
    }
    return most;
}

/* ---- Results ---- */

static void report(wm_rules rules, const wm_findings *pair, wm_long_result *result) {
    const wm_area area = pair->plus;
    const int64_t query_length = area.transposed ? area.columns : area.rows;
    const int64_t query_begin = area.transposed ? pair->begin.column : pair->begin.row;
    const int64_t query_end = area.transposed ? pair->end.column : pair->end.row;
    result->score = pair->score;
    result->strand = pair->minus ? -1 : 1;
    if (rules.detail < WM_DETAIL_END) return;
    result->query_end = pair->minus ? query_length - query_begin : query_end;
    result->target_end = area.transposed ? pair->end.row : pair->end.column;
    if (rules.detail < WM_DETAIL_SPAN) return;
    result->query_begin = pair->minus ? query_length - query_end : query_begin;
    result->target_begin = area.transposed ? pair->begin.row : pair->begin.column;
}

static wm_status count_progress(run *r, double fraction) {
    const wm_group *group = &r->group;
    const double cells = cells_of(group->job, group->first, group->count) * fraction;
    const double more = cells > r->counted ? cells - r->counted : 0;
    r->counted += more;
    return wm_progress_add(wm_context_of(group->job), more);
}

static wm_status finish_group(run *r) {
    wm_group *group = &r->group;
    const wm_rules rules = group->job->rules;
    wm_long_result *results = r->results + group->first;
    wm_status status = rules.detail == WM_DETAIL_CIGAR ? wm_trace_pieces(group, results) : WM_OK;
    if (status != WM_OK) return status;
    for (int64_t k = 0; k < group->count; k++) report(rules, &group->pairs[k], &results[k]);
    status = count_progress(r, 1);
    r->counted = 0;
    group->first += group->count;
    wm_group_clear(group);
    return status;
}

/* ---- Steps ---- */

/* Blocks overwrite their edges, so a round that is to be saved cannot be canceled halfway. */
static wm_status run_round(run *r) {
    const wm_long_job *job = r->group.job;
    wm_context *ctx = wm_context_of(job);
    const char *stage = job->checkpoint ? wm_progress_pause(ctx) : NULL;
    const wm_status status = wm_group_step(&r->group);
    if (job->checkpoint) wm_progress_resume(ctx, stage);
    return status == WM_OK ? count_progress(r, wm_group_fraction(&r->group)) : status;
}

/* With a checkpoint, a step that is canceled leaves the group fit to be saved. */
static wm_status step(run *r) {
    wm_group *group = &r->group;
    if (group->phase == WM_PHASE_TRACE) return finish_group(r);
    wm_status status = WM_OK;
    if (group->phase == WM_PHASE_BOUND) {
        status = wm_group_take(group, group_size(group->job, group->first));
        if (status == WM_OK) status = wm_find_bounds(group);
    }
    return status == WM_OK ? run_round(r) : status;
}

static wm_status step_and_save(run *r) {
    const wm_long_job *job = r->group.job;
    const wm_status status = step(r);
    if (!job->checkpoint) return status;
    const bool due =
        status == WM_OK && r->group.first < job->count && wm_checkpoint_is_due(&r->checkpoint, job);
    if (!due && status != WM_ECANCELED) return status;
    const wm_status saved = wm_checkpoint_save(&r->checkpoint, &r->group, r->results);
    return saved == WM_OK ? status : saved;
}

static wm_status resume(run *r) {
    const wm_long_job *job = r->group.job;
    const wm_status status = wm_checkpoint_open(&r->checkpoint, &r->group, r->results);
    return status == WM_OK ? wm_progress_add(wm_context_of(job), cells_of(job, 0, r->group.first)) : status;
}

wm_status wm_align_long(const wm_long_job *job, wm_long_result *results) {
    if (job->count == 0) return WM_OK;
    memset(results, 0, (size_t)job->count * sizeof *results);
    run r = {.group = {.job = job}, .results = results};
    wm_status status = job->checkpoint ? resume(&r) : WM_OK;
    const bool resumed = status == WM_OK && r.group.count > 0;
    while (status == WM_OK && r.group.first < job->count) status = step_and_save(&r);
    if (resumed && status == WM_EINVAL) /* a saved score that no path has shows only now */
        status = wm_fail_damaged_checkpoint(wm_context_of(job), r.checkpoint.path);
    if (status == WM_OK && job->checkpoint) wm_checkpoint_remove(&r.checkpoint);
    wm_group_clear(&r.group);
    return status;
}
