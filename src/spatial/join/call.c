/* The public calls: checking a join, and dealing its left rows to the devices. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "spatial/join/job.h"
#include "spatial/join/options.h"

/* ---- Checks ---- */

static wm_status check_left(wm_join_job *job, const wm_shapes *left) {
    const wm_rtree *tree = job->tree;
    job->self = left == NULL;
    if (left) return wm_input_check(job->ctx, left, "the left layer", &job->left);
    job->left = (wm_input){.kind = tree->plan.kind,
                           .device = tree->info.device,
                           .rows = tree->plan.rows,
                           .vertices = wm_max(tree->plan.rows, tree->plan.outlines.vertices)};
    snprintf(job->left.name, sizeof job->left.name, "%s", tree->name);
    return WM_OK;
}

static wm_status check_job(wm_join_job *job, const wm_shapes *left, const wm_join_options *given) {
    wm_context *ctx = job->ctx;
    wm_join_options *options = &job->options;
    wm_status status = wm_tree_check(ctx, job->tree);
    if (status != WM_OK) return status;
    status = wm_join_options_read(ctx, given, options);
    if (status == WM_OK) status = check_left(job, left);
    if (status == WM_OK)
        status = wm_join_options_check(ctx, options, job->k > 0, job->left.kind, job->tree->plan.kind);
    job->has_distances = options->max_distances != NULL;
    if (status == WM_OK && job->has_distances)
        status = wm_row_numbers_check(ctx, options->max_distances, "the distances", WM_FLOAT, job->left.rows,
                                      job->left.device, &job->distances);
    options->max_distances = NULL; /* a cursor outlasts it */
    if (status == WM_OK && !job->counting && options->index_bits == 32 && job->tree->id_magnitude > INT32_MAX)
        return wm_fail(ctx, WM_ELIMIT, "%s has ids that do not fit in 32 bits; ask for 64", job->tree->name);
    return status;
}

static wm_status check_counts(wm_join_job *job, const wm_array *counts) {
    if (!counts) return wm_fail(job->ctx, WM_EINVAL, "counting needs an array for the counts");
    wm_strided numbers;
    const wm_status status = wm_row_numbers_check(job->ctx, counts, "the counts", WM_INT, job->left.rows,
                                                  job->left.device, &numbers);
    if (status != WM_OK) return status;
    if (counts->type.bits != 64 || (job->left.rows > 1 && numbers.step != sizeof *job->counts))
        return wm_fail(job->ctx, WM_EINVAL, "the counts must be contiguous int64");
    job->counts = (int64_t *)numbers.first;
    return WM_OK;
}

/* ---- Dealing ---- */

/* Roughly what one CPU core would take over so many left rows, less what their travel to a card would. */
static double core_seconds(const wm_join_job *job, int64_t rows) {
    const bool shapes = wm_has_outlines(job->left.kind) || wm_has_outlines(job->tree->plan.kind);
    const double vertices = (double)job->left.vertices / (double)wm_max(job->left.rows, 1);
    return (double)rows * (job->k ? (shapes ? 5e-6 : 1e-6) : 5e-8) * vertices;
}

static wm_status choose_crew(const wm_join_job *job, int64_t rows, wm_crew *crew) {
    return job->left.device.kind == WM_CUDA ? wm_crew_of_card(job->ctx, job->left.device, crew)
                                            : wm_crew_near(job->ctx, job->tree->info.device, wm_tree_can_stay,
                                                           job->tree, core_seconds(job, rows), crew);
}

static wm_status start_list(const wm_join_job *job, wm_pair_list **out) {
    *out = NULL;
    return job->counting
               ? WM_OK
               : wm_pair_list_create(job->ctx, job->left.device, job->options.index_bits, job->k > 0, out);
}

static wm_status run_stint(void *user, int64_t number, wm_worker *worker) {
    wm_stint *stint = (wm_stint *)user + number;
    const wm_join_job *job = stint->job;
    stint->worker = worker;
    wm_status status =
        job->left.device.kind == WM_CUDA ? wm_await_caller(job->ctx, job->options.stream) : WM_OK;
    while (status == WM_OK && stint->next < stint->end && !(stint->in_chunks && stint->pairs->joined.count))
        status = wm_stint_advance(stint);
    wm_stint_release(stint);
    return status;
}

static wm_stint stint_alone(const wm_join_job *job, wm_pair_list *pairs) {
    return (wm_stint){.job = job,
                      .end = job->left.rows,
                      .shares = WM_WORKERS_PER_CARD,
                      .max_pairs = INT64_MAX,
                      .pairs = pairs};
}

/* Rows from the host go to all the workers, in rounds, so that one's copies overlap the others' kernels. The
 * first stint of a round adds to `pairs`, and the others' pairs follow. */
static wm_status run_rounds(const wm_join_job *job, wm_crew crew, wm_pair_list *pairs) {
    enum { MOST_ROWS = 1 << 22 };

    /* Every batch streams a tree that cannot stay, so then there are just enough to overlap. */
    const int shares =
        wm_tree_can_stay(job->tree, &crew.workers[crew.count - 1]) ? 1 : WM_WORKERS_PER_CARD / 2;
    crew.count = (int)wm_divide_up(crew.count, shares);
    const int count = wm_crew_appetite(crew);
    const int64_t rows = job->left.rows, share = wm_min(wm_divide_up(rows, count), MOST_ROWS);
    wm_stint *stints = NULL;
    wm_status status = wm_alloc_zeroed(job->ctx, count, sizeof *stints, &stints);
    if (status != WM_OK) return status;
    stints[0].pairs = pairs;
    for (int i = 1; i < count && status == WM_OK; i++) status = start_list(job, &stints[i].pairs);
    for (int64_t next = 0; next < rows && status == WM_OK;) {
        int dealt = 0;
        for (; dealt < count && next < rows; dealt++, next += share)
            stints[dealt] = (wm_stint){.job = job,
                                       .next = next,
                                       .end = wm_min(next + share, rows),
                                       .shares = shares,
                                       .max_pairs = INT64_MAX,
                                       .pace = stints[dealt].pace,
                                       .pairs = stints[dealt].pairs};
        status = wm_crew_share(crew, dealt, run_stint, stints);
        for (int i = 1; pairs && i < dealt && status == WM_OK; i++)
            status = wm_pair_list_append(pairs, stints[i].pairs);
    }
    for (int i = 1; i < count; i++) wm_pair_list_free(stints[i].pairs);
    wm_free(stints);
    return status;
}

static wm_status run_job(const wm_join_job *job, wm_pair_list *pairs) {
    enum { LEAST_ROWS_FOR_ALL_WORKERS = 1 << 16 }; /* of one card */
    wm_crew crew;
    wm_status status = choose_crew(job, job->left.rows, &crew);
    if (status != WM_OK) return status;
    const bool together = job->left.device.kind == WM_CPU && crew.count > 1 &&
                          (wm_crew_has_several_devices(crew) || job->left.rows >= LEAST_ROWS_FOR_ALL_WORKERS);
    wm_stint alone = stint_alone(job, pairs);
    wm_progress_begin(job->ctx, "joining", (double)job->left.rows);
    status = together ? run_rounds(job, crew, pairs) : wm_crew_run(crew, 1, run_stint, &alone);
    return wm_progress_end(job->ctx, status);
}

static wm_status list_pairs(wm_join_job *job, const wm_shapes *left, const wm_join_options *options,
                            wm_joined **out) {
    wm_pair_list *pairs = NULL;
    wm_status status = check_job(job, left, options);
    if (status == WM_OK) status = start_list(job, &pairs);
    if (status == WM_OK) status = run_job(job, pairs);
    return wm_pair_list_finish(pairs, status, out);
}

wm_status wm_join(wm_context *ctx, const wm_shapes *left, wm_rtree *right, const wm_join_options *options,
                  wm_joined **out) {
    *out = NULL;
    return list_pairs(&(wm_join_job){.ctx = ctx, .tree = right}, left, options, out);
}

wm_status wm_nearest(wm_context *ctx, const wm_shapes *left, wm_rtree *right, int64_t k,
                     const wm_join_options *options, wm_joined **out) {
    *out = NULL;
    if (k < 1) return wm_fail(ctx, WM_EINVAL, "k must be 1 or more, not %" PRId64, k);
    return list_pairs(&(wm_join_job){.ctx = ctx, .tree = right, .k = k}, left, options, out);
}

wm_status wm_join_count(wm_context *ctx, const wm_shapes *left, wm_rtree *right,
                        const wm_join_options *options, const wm_array *counts) {
    wm_join_job job = {.ctx = ctx, .tree = right, .counting = true};
    wm_status status = check_job(&job, left, options);
    if (status == WM_OK) status = check_counts(&job, counts);
    return status == WM_OK ? run_job(&job, NULL) : status;
}

/* ---- Cursors ---- */

struct wm_join_cursor {
    wm_join_job job;
    wm_stint stint;
};

wm_status wm_join_cursor_create(wm_context *ctx, const wm_shapes *left, wm_rtree *right, int64_t max_pairs,
                                const wm_join_options *options, wm_join_cursor **out) {
    *out = NULL;
    if (max_pairs < 1)
        return wm_fail(ctx, WM_EINVAL, "a chunk must have room for 1 pair or more, not %" PRId64, max_pairs);
    wm_join_job job = {.ctx = ctx, .tree = right};
    wm_status status = check_job(&job, left, options);
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof **out, out);
    if (status != WM_OK) return status;
    wm_join_cursor *cursor = *out;
    cursor->job = job;
    cursor->stint = stint_alone(&cursor->job, NULL);
    cursor->stint.in_chunks = true;
    cursor->stint.max_pairs = cursor->stint.pace = max_pairs;
    return WM_OK;
}

wm_status wm_join_cursor_next(wm_context *ctx, wm_join_cursor *cursor, wm_joined **out) {
    *out = NULL;
    if (!cursor || cursor->job.ctx != ctx)
        return wm_fail(ctx, WM_EINVAL, "the cursor was not made with this context");
    wm_stint stint = cursor->stint;
    if (stint.next == stint.end) return WM_OK;
    wm_crew crew;
    wm_status status = choose_crew(&cursor->job, wm_min(stint.pace, stint.end - stint.next), &crew);
    if (status == WM_OK) status = start_list(&cursor->job, &stint.pairs);
    if (status != WM_OK) return status;
    wm_progress_begin(ctx, "joining", -1);
    status = wm_progress_end(ctx, wm_crew_run(crew, 1, run_stint, &stint));
    if (status == WM_OK) {
        cursor->stint.next = stint.next;
        cursor->stint.pace = stint.pace;
    }
    if (status != WM_OK || stint.pairs->joined.count > 0)
        return wm_pair_list_finish(stint.pairs, status, out);
    wm_pair_list_free(stint.pairs);
    return WM_OK;
}

void wm_join_cursor_free(wm_join_cursor *cursor) { wm_free(cursor); }
