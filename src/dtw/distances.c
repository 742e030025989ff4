/* wm_dtw and wm_dtw_matrix. */
#include <inttypes.h>

#include "dtw/tiles.h"
#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/error.h"
#include "runtime/progress.h"

typedef struct run {
    wm_distance_job job;
    wm_tiling tiling;
    double *distances;
    int64_t pitch; /* 0 for zipped sets */
} run;

/* ---- One tile ---- */

/* Zipped racks share an order: that of the set whose lengths differ more. */
static wm_status load_tile(wm_worker *worker, const wm_distance_job *job, const wm_tile *tile,
                           const wm_form *form, wm_load loads[2]) {
    const wm_set *sets[2] = {job->a, job->b};
    wm_pick picks[2] = {tile->a, tile->b};
    const int leader =
        tile->meeting == WM_ZIPPED && job->b->longest - job->b->shortest > job->a->longest - job->a->shortest;
    const int follower = 1 - leader;
    const wm_status status = wm_set_load(worker, sets[leader], picks[leader], form, &loads[leader]);
    if (status != WM_OK || tile->meeting == WM_TRIANGLE) return status;
    if (tile->meeting == WM_ZIPPED) {
        picks[follower].like = loads[leader].spans;
        picks[follower].keep_order = true;
    }
    return wm_set_load(worker, sets[follower], picks[follower], form, &loads[follower]);
}

static wm_status compare_as(wm_worker *worker, const wm_distance_job *job, const wm_tile *tile, bool wide,
                            wm_comparison *comparison, bool *overflowed) {
    wm_warp_rules rules = job->rules;
    rules.wide = wide;
    wm_load loads[2] = {0};
    wm_status status = load_tile(worker, job, tile, &(wm_form){.wide = wide, .scaling = job->scaling}, loads);
    comparison->a = loads[0].rack;
    comparison->b = loads[tile->meeting == WM_TRIANGLE ? 0 : 1].rack;
    if (status == WM_OK) status = wm_dtw_backend_of(worker)->compare(worker, &rules, comparison, overflowed);
    wm_unload(&loads[0]);
    wm_unload(&loads[1]);
    return status;
}

static wm_status compare_tile(wm_worker *worker, const wm_distance_job *job, const wm_tile *tile,
                              wm_comparison comparison) {
    bool overflowed = false;
    const wm_status status = compare_as(worker, job, tile, job->rules.wide, &comparison, &overflowed);
    if (status != WM_OK || !overflowed) return status;
    comparison.only_infinite = true;
    return compare_as(worker, job, tile, true, &comparison, &overflowed);
}

/* Where a tile's results belong. */
static wm_comparison destination_of(const run *r, const wm_tile *tile) {
    const int64_t x = tile->a.first, y = tile->b.first;
    return (wm_comparison){.out = r->distances + x * r->pitch + y,
                           .mirror = r->job.meeting == WM_TRIANGLE ? r->distances + y * r->pitch + x : NULL,
                           .pitch = r->pitch,
                           .meeting = tile->meeting};
}

/* ---- Results that come from a card to the host ---- */

typedef struct arrival {
    char *to;
    int64_t row_bytes, pitch_bytes;
} arrival;

static void receive_rows(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const arrival *a = user;
    for (int64_t done = 0; done < bytes;) {
        const int64_t row = (offset + done) / a->row_bytes, within = (offset + done) % a->row_bytes;
        const int64_t size = wm_min(a->row_bytes - within, bytes - done);
        memcpy(a->to + row * a->pitch_bytes + within, (const char *)piece + done, (size_t)size);
        done += size;
    }
}

/* A strip of rows at a time, so that both sides use whole cache lines. */
static void fill_mirror(const wm_comparison *home, int64_t rows, int64_t columns) {
    enum { STRIP = 16 };
    for (int64_t first = 0; first < rows; first += STRIP)
        for (int64_t y = 0; y < columns; y++)
            for (int64_t x = first; x < wm_min(first + STRIP, rows); x++)
                home->mirror[y * home->pitch + x] = home->out[x * home->pitch + y];
}

static wm_status compare_abroad(wm_worker *worker, const wm_distance_job *job, const wm_tile *tile,
                                const wm_comparison *home) {
    enum { ITEM = sizeof(double) };
    const int64_t rows = tile->meeting == WM_ZIPPED ? 1 : tile->a.count, columns = tile->b.count;
    wm_loan loan;
    wm_status status = wm_borrow(worker, rows * columns * ITEM, &loan);
    const wm_comparison abroad = {.out = loan.data,
                                  .mirror = tile->meeting == WM_TRIANGLE ? loan.data : NULL,
                                  .pitch = tile->meeting == WM_ZIPPED ? 0 : columns,
                                  .meeting = tile->meeting};
    if (status == WM_OK) status = compare_tile(worker, job, tile, abroad);
    const bool joined = columns == home->pitch; /* the rows are then copied as one */
    arrival a = {(char *)home->out, (joined ? rows : 1) * columns * ITEM, home->pitch * ITEM};
    if (status == WM_OK) status = wm_download(worker, loan.data, rows * columns * ITEM, receive_rows, &a);
    if (status == WM_OK && home->mirror && !abroad.mirror) fill_mirror(home, rows, columns);
    wm_repay(&loan);
    return status;
}

/* ---- The job ---- */

static wm_status run_tile(void *user, int64_t index, wm_worker *worker) {
    const run *r = user;
    const wm_tile tile = wm_tile_at(&r->job, &r->tiling, index);
    const wm_comparison home = destination_of(r, &tile);
    const bool abroad = worker->card && r->job.a->home.kind == WM_CPU;
    const wm_status status =
        abroad ? compare_abroad(worker, &r->job, &tile, &home) : compare_tile(worker, &r->job, &tile, home);
    return status == WM_OK ? wm_progress_add(worker->ctx, wm_tile_cells(&r->job, &tile)) : status;
}

static wm_status run_job(run *r) {
    const wm_set *a = r->job.a;
    const double cells = wm_job_cells(&r->job);
    wm_crew crew;
    wm_status status = wm_set_crew(a, wm_core_seconds(&r->job.rules, cells), &crew);
    if (status != WM_OK) return status;
    if (a->home.kind == WM_CUDA) crew.count = 1; /* there are no copies for other workers to overlap */
    status = wm_tiling_plan(&r->job, crew, &r->tiling);
    if (status == WM_OK) {
        wm_progress_begin(a->ctx, "comparing", cells);
        status = wm_progress_end(a->ctx, wm_crew_share(crew, r->tiling.count, run_tile, r));
    }
    wm_tiling_free(&r->tiling);
    return status;
}

/* ---- The calls ---- */

static wm_status check_apart(const wm_set *set, const wm_layout *distances) {
    wm_layout values;
    const wm_status status = wm_array_layout(set->ctx, set->given.values, &values);
    if (status != WM_OK || values.end <= distances->begin || distances->end <= values.begin) return status;
    return wm_fail(set->ctx, WM_EINVAL, "the distances overlap the values of %s", set->name);
}

static wm_status check_shape(const wm_set *a, const wm_set *b, bool matrix, const wm_layout *distances) {
    const wm_array *array = &distances->array;
    if (matrix && (array->axes != 2 || array->shape[0] != a->count || array->shape[1] != b->count))
        return wm_fail(a->ctx, WM_EINVAL, "the distances must have the shape (%" PRId64 ", %" PRId64 ")",
                       a->count, b->count);
    int64_t pairs = distances->items;
    const wm_status status = matrix ? WM_OK : wm_count_pairs(a, b, &pairs);
    if (status != WM_OK || pairs == distances->items) return status;
    return wm_fail(a->ctx, WM_EINVAL,
                   "the distances must have an item for each of %" PRId64 " pairs, not %" PRId64, pairs,
                   distances->items);
}

static wm_status check_distances(const wm_set *a, const wm_set *b, bool matrix, const wm_array *distances,
                                 wm_layout *layout) {
    wm_context *ctx = a->ctx;
    wm_status status = wm_array_layout(ctx, distances, layout);
    if (status != WM_OK) return wm_fail(ctx, status, "the distances: %s", wm_context_error(ctx));
    if (distances->type.kind != WM_FLOAT || distances->type.bits != 64)
        return wm_fail(ctx, WM_EINVAL, "the distances must be float64, not %s",
                       wm_type_name(distances->type));
    if (!layout->contiguous) return wm_fail(ctx, WM_EINVAL, "the distances must be contiguous");
    status = check_shape(a, b, matrix, layout);
    if (status == WM_OK) status = wm_set_check_place(a, distances->device, "the distances");
    if (status == WM_OK) status = check_apart(a, layout);
    return status == WM_OK ? check_apart(b, layout) : status;
}

/* A set's only series meets the other's as a matrix of one row or column. */
static wm_status compare_sets(wm_set *a, wm_set *b, bool matrix, const wm_dtw_options *options,
                              const wm_array *distances) {
    wm_layout layout;
    wm_status status = check_distances(a, b, matrix, distances, &layout);
    if (status == WM_OK) status = wm_sets_measure(a, a == b ? NULL : b, options->stream);
    if (status != WM_OK || layout.items == 0) return status;
    wm_meeting meeting = matrix || a->count == 1 || b->count == 1 ? WM_CROSSED : WM_ZIPPED;
    if (a == b) meeting = WM_TRIANGLE;
    run r = {.job = {a, b, meeting, wm_rules_of(options, a->channels, a->wide || b->wide),
                     (wm_scaling)options->scaling},
             .distances = (double *)layout.first,
             .pitch = meeting == WM_ZIPPED ? 0 : b->count};
    return run_job(&r);
}

static wm_status find_distances(wm_context *ctx, const wm_series *a, const wm_series *b, bool matrix,
                                const wm_dtw_options *given, const wm_array *distances) {
    const bool symmetric = matrix && !b;
    wm_dtw_options options;
    wm_set sets[2] = {0};
    wm_status status = wm_dtw_read_options(ctx, given, matrix ? "wm_dtw_matrix" : "wm_dtw", WM_TAKES_RADIUS,
                                           WM_RAW, &options);
    if (status == WM_OK) status = wm_set_describe(ctx, a, "a", WM_WHOLE_SERIES, &sets[0]);
    if (status == WM_OK && !symmetric) status = wm_set_describe(ctx, b, "b", WM_WHOLE_SERIES, &sets[1]);
    if (status == WM_OK)
        status = compare_sets(&sets[0], &sets[symmetric ? 0 : 1], matrix, &options, distances);
    wm_set_free(&sets[0]);
    wm_set_free(&sets[1]);
    return status;
}

wm_status wm_dtw(wm_context *ctx, const wm_series *a, const wm_series *b, const wm_dtw_options *options,
                 const wm_array *distances) {
    return find_distances(ctx, a, b, false, options, distances);
}

wm_status wm_dtw_matrix(wm_context *ctx, const wm_series *a, const wm_series *b,
                        const wm_dtw_options *options, const wm_array *distances) {
    return find_distances(ctx, a, b, true, options, distances);
}
