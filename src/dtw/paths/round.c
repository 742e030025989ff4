/* Pairs are cut into batches, in order. A worker loads a batch, traces its small pairs in one call, and then
 * descends through each of the large ones. */
#include "dtw/paths/round.h"

#include "dtw/backend.h"
#include "dtw/paths/descent.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* Progress is counted after a batch's trace, which should so take a fraction of a second. A card is not worth
 * calling for less than the least. These are cells times channels. */
static const double LEAST_BATCH_WORK = 0x1p24, MOST_WORK_PER_THREAD = 0x1p30, MOST_WORK_ON_CARD = 0x1p36;

/* Of a pair's listings. */
enum { PAIR_BYTES = sizeof(wm_patch) + sizeof(wm_trail) + sizeof(int64_t) + 6 * sizeof(wm_span) };

typedef struct round_of_pairs {
    const wm_warp_rules *rules;
    wm_form form;
    wm_pick pairs;
    const wm_trails *found;
    int64_t room;  /* for a batch's series, and as much again for its grids */
    int32_t *ends; /* of the batches, as places in the pick */
    int64_t batches, capacity;
} round_of_pairs;

static int32_t length_in(const wm_set *set, int64_t pair) { return wm_set_length(set, wm_paired(set, pair)); }

static double cells_of(const wm_set *a, const wm_set *b, int64_t radius, int64_t pair) {
    return (double)wm_band_cells(radius, length_in(a, pair), length_in(b, pair));
}

double wm_cells_of_pairs(const wm_set *a, const wm_set *b, int64_t radius, wm_pick pairs) {
    double cells = 0;
    for (int32_t p = 0; p < pairs.count; p++) cells += cells_of(a, b, radius, wm_picked(pairs, p));
    return cells;
}

/* ---- A batch ---- */

typedef struct batch {
    const round_of_pairs *round;
    wm_worker *worker;
    wm_pick pairs;
    wm_load a, b;

    /* The small pairs come first, and then the large. */
    int64_t *numbers;
    wm_patch *patches;
    wm_trail *trails;
    int32_t small;

    int64_t grid_room; /* for each large pair in progress */
} batch;

static wm_status load_side(batch *work, const wm_set *set, wm_load *load) {
    const wm_pick only = {.count = 1};
    return wm_set_load(work->worker, set, set->count == 1 ? only : work->pairs, &work->round->form, load);
}

static wm_patch matrix_at(const batch *work, int32_t place) {
    const wm_warp_rules *rules = work->round->rules;
    const wm_span a = wm_load_span(&work->a, work->a.rack.count == 1 ? 0 : place);
    const wm_span b = wm_load_span(&work->b, work->b.rack.count == 1 ? 0 : place);
    return (wm_patch){.a = (const char *)work->a.rack.samples + a.start * wm_sample_bytes(rules),
                      .b = (const char *)work->b.rack.samples + b.start * wm_sample_bytes(rules),
                      .rows = a.length,
                      .columns = b.length,
                      .band = wm_band_of(rules->radius, a.length, b.length)};
}

static wm_status list_matrices(batch *work) {
    wm_context *ctx = work->worker->ctx;
    const int32_t count = work->pairs.count;
    wm_status status = wm_alloc(ctx, count, sizeof *work->numbers, &work->numbers);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *work->patches, &work->patches);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *work->trails, &work->trails);
    if (status != WM_OK) return status;

    const wm_trails *found = work->round->found;
    const wm_dtw_backend *backend = wm_dtw_backend_of(work->worker);
    const int64_t traceable = backend->traceable(work->worker, work->round->rules);
    for (int32_t place = 0, large = count; place < count; place++) {
        const wm_patch matrix = matrix_at(work, place);
        const int32_t slot = wm_is_traceable(backend, traceable, &matrix) ? work->small++ : --large;
        const int64_t pair = wm_picked(work->pairs, place);
        work->numbers[slot] = pair;
        work->patches[slot] = matrix;
        work->trails[slot] = (wm_trail){.moves = found->moves + wm_moves_before(found->a, found->b, pair)};
    }
    return WM_OK;
}

static double worth_of(const batch *work, int64_t slot) {
    return (double)wm_band_cells(work->round->rules->radius, work->patches[slot].rows,
                                 work->patches[slot].columns);
}

static wm_status trace_small(batch *work) {
    if (work->small == 0) return WM_OK;
    const wm_status status =
        wm_dtw_backend_of(work->worker)
            ->trace(work->worker, work->round->rules, work->patches, work->small, work->trails);
    double worth = 0;
    for (int32_t slot = 0; slot < work->small; slot++) worth += worth_of(work, slot);
    return status == WM_OK ? wm_progress_add(work->worker->ctx, worth) : status;
}

static wm_status descend_one(void *user, int64_t item, int thread) {
    (void)thread;
    const batch *work = user;
    const int64_t slot = work->small + item;
    return wm_descend(work->worker, work->round->rules, &work->patches[slot], work->grid_room,
                      worth_of(work, slot), &work->trails[slot]);
}

/* A narrow band keeps few of the CPU's threads busy, so several such pairs go at once if memory is ample. */
static int pairs_abreast(const batch *work) {
    enum { AMPLE_LINES = 8 };
    if (work->worker->card) return 1;
    wm_context *ctx = work->worker->ctx;
    int64_t threads = 1, samples = 0;
    for (int32_t slot = work->small; slot < work->pairs.count; slot++) {
        const wm_patch *matrix = &work->patches[slot];
        threads = wm_max(threads, wm_patch_threads(matrix));
        samples = wm_max(samples, (int64_t)matrix->rows + matrix->columns);
    }
    const int64_t ample = WM_USUAL_GRID_BYTES + AMPLE_LINES * samples * wm_cell_bytes(work->round->rules);
    return (int)wm_clamp(wm_min(wm_threads(ctx) / threads, wm_memory_left(ctx) / ample), 1,
                         work->pairs.count - work->small);
}

static wm_status trace_large(batch *work) {
    if (work->small == work->pairs.count) return WM_OK;
    const int abreast = pairs_abreast(work);
    work->grid_room = wm_min(work->round->room, WM_USUAL_GRID_BYTES) / abreast;
    return wm_parallel_for(work->worker->ctx, abreast, work->pairs.count - work->small, descend_one, work);
}

static wm_pick pairs_of_batch(const round_of_pairs *round, int64_t number) {
    const int32_t begin = number ? round->ends[number - 1] : 0;
    return (wm_pick){.first = round->pairs.first + begin,
                     .list = round->pairs.list ? round->pairs.list + begin : NULL,
                     .count = round->ends[number] - begin,
                     .keep_order = true};
}

static wm_status run_batch(void *user, int64_t number, wm_worker *worker) {
    const round_of_pairs *round = user;
    const wm_trails *found = round->found;
    batch work = {.round = round, .worker = worker, .pairs = pairs_of_batch(round, number)};
    wm_status status = load_side(&work, found->a, &work.a);
    if (status == WM_OK) status = load_side(&work, found->b, &work.b);
    if (status == WM_OK) status = list_matrices(&work);
    if (status == WM_OK) status = trace_small(&work);
    if (status == WM_OK) status = trace_large(&work);
    for (int32_t slot = 0; slot < work.pairs.count && status == WM_OK; slot++) {
        found->sums[work.numbers[slot]] = work.trails[slot].sum;
        found->counts[work.numbers[slot]] = work.trails[slot].count;
    }
    wm_free(work.trails);
    wm_free(work.patches);
    wm_free(work.numbers);
    wm_unload(&work.b);
    wm_unload(&work.a);
    return status;
}

/* ---- Batches ---- */

static double cells_per_batch(wm_crew crew, const round_of_pairs *round) {
    const wm_worker *worker = &crew.workers[crew.count - 1]; /* a card's, if there is any */
    const double most = worker->card ? MOST_WORK_ON_CARD : MOST_WORK_PER_THREAD * wm_threads(worker->ctx);
    const double channels = round->rules->channels;
    const double cells =
        wm_cells_of_pairs(round->found->a, round->found->b, round->rules->radius, round->pairs);
    return fmin(fmax(cells / wm_crew_appetite(crew), LEAST_BATCH_WORK / channels), most / channels);
}

/* For each sample. A set's only series is loaded once for the whole batch. */
static int64_t copying_bytes(wm_crew crew, const round_of_pairs *round, const wm_set *set) {
    return set->count > 1 ? wm_copying_bytes(set, crew, &round->form) : 0;
}

static wm_status cut_batches(wm_crew crew, round_of_pairs *round) {
    const wm_set *a = round->found->a, *b = round->found->b;
    const int64_t each_of_a = copying_bytes(crew, round, a), each_of_b = copying_bytes(crew, round, b);
    const int64_t each_pair = PAIR_BYTES + wm_scaling_bytes(round->form.scaling, a->channels);
    const double enough = cells_per_batch(crew, round);
    for (int32_t place = 0; place < round->pairs.count;) {
        double cells = 0;
        for (int64_t bytes = 0; place < round->pairs.count && cells < enough; place++) {
            const int64_t pair = wm_picked(round->pairs, place);
            bytes += each_pair + each_of_a * length_in(a, pair) + each_of_b * length_in(b, pair);
            if (cells > 0 && bytes > round->room) break;
            cells += cells_of(a, b, round->rules->radius, pair);
        }
        const wm_status status = wm_reserve(crew.workers->ctx, round->batches + 1, sizeof *round->ends,
                                            &round->ends, &round->capacity);
        if (status != WM_OK) return status;
        round->ends[round->batches++] = place;
    }
    return WM_OK;
}

wm_status wm_find_trails(wm_crew crew, const wm_warp_rules *rules, wm_scaling scaling, wm_pick pairs,
                         const wm_trails *trails) {
    round_of_pairs round = {.rules = rules,
                            .form = {.wide = rules->wide, .scaling = scaling},
                            .pairs = pairs,
                            .found = trails,
                            .room = wm_batch_room(crew) / 2};
    wm_status status = cut_batches(crew, &round);
    if (status == WM_OK) status = wm_crew_share(crew, round.batches, run_batch, &round);
    wm_free(round.ends);
    return status;
}
