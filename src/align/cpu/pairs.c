/* Threads take runs of neighbouring pairs, which mostly share a query. There are three ways to score them:
 *
 *   groups   targets of like lengths, one in each lane
 *   windows  overlapping parts of one long target, one in each lane
 *   bands    any pair on its own
 *
 * A pair that would hold the other threads up is left for last. Then they share its windows, or fill its
 * bands, each a little behind the one above. */
#include "align/cpu/pairs.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "align/cpu/plan.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* Many runs balance the threads, but only a long one has targets of like lengths to make groups of. */
enum { MOST_RUNS_PER_THREAD = 32, LEAST_RUNS_PER_THREAD = 4, SORTED_TOGETHER = 512 };

/* A band reports after this many columns: to the band below, and to the progress hook if enough is done. */
enum { STRETCH_COLUMNS = 512, CELLS_BETWEEN_POLLS = 1 << 24 };

static const double SECONDS_PER_CELL = 1 / 10e9;

/* What a thread keeps between pairs, on cache lines of its own. */
typedef struct bench {
    _Alignas(WM_ALIGNMENT) wm_band band;
    int64_t uncounted_cells;
} bench;

typedef struct pair_job {
    wm_context *ctx;
    const wm_pair_kernel *kernel;
    const wm_scoring *scoring;
    wm_mode mode;
    const wm_pair *pairs;
    int threads;
    double fair_share; /* of the cells, for one thread */
    bench *benches;
    int64_t *run_starts;
} pair_job;

static double cells_of(const wm_pair *pair) {
    return (double)pair->query.length * (double)pair->target.length;
}

static wm_status count_cells(const pair_job *job, bench *own, int64_t cells) {
    own->uncounted_cells += cells;
    if (own->uncounted_cells < CELLS_BETWEEN_POLLS) return WM_OK;
    cells = own->uncounted_cells;
    own->uncounted_cells = 0;
    return wm_progress_add(job->ctx, (double)cells);
}

enum { ALL_THREADS = -1 };

static wm_status run_on(const pair_job *job, int thread, int64_t count, wm_task task, void *user) {
    if (thread == ALL_THREADS) return wm_parallel_for(job->ctx, job->threads, count, task, user);
    wm_status status = WM_OK;
    for (int64_t item = 0; item < count && status == WM_OK; item++) status = task(user, item, thread);
    return status;
}

static void raise_to(_Atomic int32_t *best, int32_t score) {
    for (int32_t seen = *best; seen < score;)
        if (atomic_compare_exchange_weak(best, &seen, score)) break;
}

/* The kernel takes the memory of the thread's band. */
static void score_targets(const pair_job *job, const wm_pair_matrix *matrix, const wm_seq *targets,
                          int32_t *scores, int thread) {
    wm_band *band = &job->benches[thread].band;
    band->profile = (wm_profile){0};
    job->kernel->score_group(matrix, targets, band->memory, scores);
}

/* ---- Bands ---- */

/* The filling of one matrix at one width. */
typedef struct attempt {
    const pair_job *job;
    wm_pair_matrix matrix;
    _Atomic int64_t *columns_done; /* by each band, when threads share the matrix */
    _Atomic int32_t best;
    _Atomic bool overflowed;
} attempt;

static int64_t bands_of(const wm_pair_matrix *matrix) {
    return wm_divide_up(matrix->rows.length, WM_BAND_ROWS);
}

/* Bands begin in order, so the one above is running or done. */
static wm_status await_band_above(const attempt *a, int64_t number, int64_t columns) {
    wm_status status = WM_OK;
    while (status == WM_OK && a->columns_done[number - 1] < columns && !a->overflowed) {
        sched_yield();
        status = wm_progress_add(a->job->ctx, 0);
    }
    return status;
}

static wm_status fill_band(void *user, int64_t number, int thread) {
    attempt *a = user;
    const wm_pair_matrix *matrix = &a->matrix;
    bench *own = &a->job->benches[thread];
    wm_band *band = &own->band;
    band->matrix = matrix;
    band->first_row = number * WM_BAND_ROWS;

    for (int64_t begin = 0, end = 0; begin < matrix->columns.length; begin = end) {
        end = wm_min(begin + STRETCH_COLUMNS, matrix->columns.length);
        wm_status status = a->columns_done && number > 0 ? await_band_above(a, number, end) : WM_OK;
        if (status != WM_OK || a->overflowed) return status;
        a->job->kernel->advance[matrix->width](band, begin, end);
        if (matrix->local && band->best > matrix->limit) a->overflowed = true;
        if (a->columns_done) a->columns_done[number] = end;
        status = count_cells(a->job, own, (end - begin) * band->profile.rows.length);
        if (status != WM_OK) return status;
    }
    raise_to(&a->best, band->best);
    return WM_OK;
}

static wm_status fill_bands(attempt *a, int thread) {
    const int64_t bands = bands_of(&a->matrix);
    wm_status status = WM_OK;
    if (thread == ALL_THREADS)
        status = wm_alloc_zeroed(a->job->ctx, bands, sizeof *a->columns_done, &a->columns_done);
    if (status == WM_OK) status = run_on(a->job, thread, bands, fill_band, a);
    wm_free((const void *)a->columns_done);
    return status;
}

static wm_status score_in_bands(const pair_job *job, const wm_pair *pair, int thread) {
    wm_pair_matrix matrix = wm_plan_matrix(job->scoring, job->mode, pair);
    const int64_t bound = wm_plan_bound(&matrix, pair);
    wm_status status = WM_OK;
    if (bands_of(&matrix) > 1)
        status = wm_alloc(job->ctx, matrix.columns.length, sizeof(wm_border), &matrix.border);
    for (wm_width width = WM_8_BITS; width < WM_WIDTHS && status == WM_OK; width++) {
        const int64_t ceiling = wm_plan_width(&matrix, width, bound);
        /* Overflow shows only in local mode, where it is rare enough in 16 bits to take the risk. */
        if (bound > ceiling && !(matrix.local && width == WM_16_BITS && ceiling > 0)) continue;
        /* With both edges free, the empty alignment counts. */
        attempt a = {
            .job = job, .matrix = matrix, .best = matrix.free_top && matrix.free_left ? 0 : INT32_MIN};
        status = fill_bands(&a, thread);
        *pair->score = a.best;
        if (!a.overflowed) break;
    }
    wm_free(matrix.border);
    return status;
}

/* ---- Windows ---- */

typedef struct window_job {
    const pair_job *job;
    wm_seq target;
    wm_windows windows;
    _Atomic int32_t best;
} window_job;

static wm_status score_windows(void *user, int64_t group, int thread) {
    window_job *w = user;
    const int size = w->job->kernel->group_size;
    wm_seq targets[WM_MOST_IN_GROUP];
    int32_t scores[WM_MOST_IN_GROUP];
    int64_t new_columns = 0;
    for (int i = 0; i < size; i++) {
        const int64_t begin = wm_min((group * size + i) * w->windows.stride, w->target.length);
        targets[i] = (wm_seq){w->target.codes + begin, wm_min(w->windows.length, w->target.length - begin)};
        new_columns += wm_min(targets[i].length, w->windows.stride);
    }
    score_targets(w->job, &w->windows.matrix, targets, scores, thread);
    for (int i = 0; i < size && targets[i].length > 0; i++) raise_to(&w->best, scores[i]);
    return count_cells(w->job, &w->job->benches[thread], new_columns * w->windows.matrix.rows.length);
}

static wm_status score_pair(const pair_job *job, const wm_pair *pair, int thread) {
    window_job w = {job, pair->target, wm_plan_windows(job->kernel, job->scoring, job->mode, pair), 0};
    if (w.windows.groups == 0) return score_in_bands(job, pair, thread);
    const wm_status status = run_on(job, thread, w.windows.groups, score_windows, &w);
    *pair->score = w.best;
    return status;
}

/* Bands overlap only if there are several, of several stretches each. */
static bool needs_all_threads(const pair_job *job, const wm_pair *pair) {
    if (job->threads == 1 || cells_of(pair) <= job->fair_share) return false;
    if (pair->query.length > WM_BAND_ROWS) return pair->target.length > 2 * STRETCH_COLUMNS;
    return wm_plan_windows(job->kernel, job->scoring, job->mode, pair).groups > 1;
}

/* ---- Groups ---- */

static wm_status score_group(const pair_job *job, const wm_pair_matrix *matrix, const wm_pair *pairs,
                             int64_t count, int thread) {
    wm_seq targets[WM_MOST_IN_GROUP] = {0};
    int32_t scores[WM_MOST_IN_GROUP];
    int64_t letters = 0;
    for (int64_t i = 0; i < count; i++) {
        targets[i] = pairs[i].target;
        letters += targets[i].length;
    }
    score_targets(job, matrix, targets, scores, thread);
    for (int64_t i = 0; i < count; i++) *pairs[i].score = scores[i];
    return count_cells(job, &job->benches[thread], letters * matrix->rows.length);
}

static int longest_target_first(const void *left, const void *right) {
    const int64_t a = ((const wm_pair *)left)->target.length, b = ((const wm_pair *)right)->target.length;
    return (a < b) - (a > b);
}

/* Scores up to SORTED_TOGETHER pairs that share a query. */
static wm_status score_siblings(const pair_job *job, const wm_pair *siblings, int64_t count, int thread) {
    wm_pair sorted[SORTED_TOGETHER];
    memcpy(sorted, siblings, (size_t)count * sizeof(wm_pair));
    qsort(sorted, (size_t)count, sizeof(wm_pair), longest_target_first);

    wm_status status = WM_OK;
    for (const wm_pair *pair = sorted; pair < sorted + count && status == WM_OK;) {
        const int64_t size = wm_min(sorted + count - pair, job->kernel->group_size);
        wm_pair_matrix matrix;
        if (wm_plan_group(job->kernel, job->scoring, job->mode, pair, size, &matrix)) {
            status = score_group(job, &matrix, pair, size, thread);
            pair += size;
        } else {
            if (!needs_all_threads(job, pair)) status = score_pair(job, pair, thread);
            pair++;
        }
    }
    return status;
}

/* ---- Runs ---- */

static bool share_query(const wm_pair *a, const wm_pair *b) {
    return a->query.codes == b->query.codes && a->query.length == b->query.length;
}

static wm_status score_run(void *user, int64_t run, int thread) {
    const pair_job *job = user;
    const wm_pair *first = job->pairs + job->run_starts[run], *const end =
                                                                  job->pairs + job->run_starts[run + 1];
    wm_status status = WM_OK;
    for (const wm_pair *next = first; first < end && status == WM_OK; first = next) {
        while (next < end && next - first < SORTED_TOGETHER && share_query(first, next)) next++;
        status = score_siblings(job, first, next - first, thread);
    }
    return status;
}

/* Gives the number of runs. */
static int64_t cut_runs(const pair_job *job, int64_t count) {
    int64_t runs = 0;
    double cells = 0;
    job->run_starts[0] = 0;
    for (int64_t i = 1; i < count && runs + 1 < job->threads * MOST_RUNS_PER_THREAD; i++) {
        cells += cells_of(&job->pairs[i - 1]);
        const bool splits_groups =
            share_query(&job->pairs[i - 1], &job->pairs[i]) && i - job->run_starts[runs] < SORTED_TOGETHER;
        if (cells < job->fair_share / (splits_groups ? LEAST_RUNS_PER_THREAD : MOST_RUNS_PER_THREAD))
            continue;
        job->run_starts[++runs] = i;
        cells = 0;
    }
    job->run_starts[++runs] = count;
    return runs;
}

static wm_status score_all(pair_job *job, int64_t count) {
    wm_status status = wm_parallel_for(job->ctx, job->threads, cut_runs(job, count), score_run, job);
    for (const wm_pair *pair = job->pairs; pair < job->pairs + count && status == WM_OK; pair++)
        if (needs_all_threads(job, pair)) status = score_pair(job, pair, ALL_THREADS);
    for (int thread = 0; thread < job->threads && status == WM_OK; thread++)
        status = wm_progress_add(job->ctx, (double)job->benches[thread].uncounted_cells);
    return status;
}

wm_status wm_cpu_score_pairs(wm_context *ctx, const wm_pair_kernel *kernel, const wm_scoring *scoring,
                             wm_mode mode, const wm_pair *pairs, int64_t count) {
    double cells = 0;
    int64_t rows = 0, border = 0;
    for (const wm_pair *pair = pairs; pair < pairs + count; pair++) {
        cells += cells_of(pair);
        rows = wm_max(rows, wm_min(pair->query.length, WM_BAND_ROWS));
        if (pair->query.length > WM_BAND_ROWS)
            border = wm_max(border, wm_min(pair->query.length, pair->target.length));
    }
    const int64_t band_bytes = wm_kernel_bytes(rows);
    const int64_t affordable = wm_memory_left(ctx) / 2 / (band_bytes + border * (int64_t)sizeof(wm_border));
    const int threads = (int)wm_clamp(affordable, 1, wm_threads_for(ctx, cells * SECONDS_PER_CELL));
    pair_job job = {ctx, kernel, scoring, mode, pairs, threads, .fair_share = cells / threads};

    char *memory = NULL;
    wm_status status = wm_alloc(ctx, threads, (size_t)band_bytes, &memory);
    if (status == WM_OK) status = wm_alloc(ctx, threads, sizeof(bench), &job.benches);
    if (status == WM_OK)
        status = wm_alloc(ctx, threads * MOST_RUNS_PER_THREAD + 1, sizeof(int64_t), &job.run_starts);
    if (status == WM_OK) {
        for (int i = 0; i < threads; i++) job.benches[i] = (bench){.band.memory = memory + i * band_bytes};
        status = score_all(&job, count);
    }
    wm_free(job.run_starts);
    wm_free(job.benches);
    wm_free(memory);
    return status;
}
