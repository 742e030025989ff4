/* The stretches of a signal, of any length, that are nearest to each query.
 *
 * A batch of queries first gets a profile: a quick pass over the whole signal that bounds each bin of rows. A
 * chase then computes exactly, and with begins, only the few bins that decide the matches. */
#include <float.h>

#include "dtw/call.h"
#include "dtw/cuda/plan.h"
#include "dtw/cuda/streaming.h"
#include "dtw/signal/locate_profile.h"
#include "dtw/signal/queries.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* Cells of one channel of floats, between two counts of progress. */
static const double CELLS_PER_CARD = 0x1p39, CELLS_PER_THREAD = 0x1p32;

enum { MOST_HOST_BYTES = 1 << 28, MOST_BIN = 1 << 24, MOST_ENDINGS = 1 << 26 };

/* Queries of one type, in a row. */
typedef struct batch {
    int64_t place;
    int32_t count;
    int64_t bin;
    wm_low *lows; /* only if its profile is dealt in parts */
} batch;

/* What a worker keeps from one batch to the next. */
typedef struct kit {
    wm_low *lows;
    int64_t low_capacity;
    wm_ending_room endings;
} kit;

typedef struct search {
    wm_context *ctx;
    wm_queries queries;
    int64_t k, rows;
    wm_isa isa;
    wm_harvest harvest;

    wm_crew crew;
    bool streams; /* a card is likely to */
    _Atomic bool needed_host;
    kit *kits;
    int64_t room; /* on the host, for a batch's bins and again for its usual endings */
    int64_t most_endings, most_bin;
    batch *batches;
    int64_t count, capacity;
    int64_t parts; /* in which each batch's profile is dealt */
    batch *wave;   /* the batches in hand */
    int64_t wave_count;
} search;

static double most_cells(const wm_worker *worker, const wm_warp_rules *rules) {
    const double cells = worker->card ? CELLS_PER_CARD : CELLS_PER_THREAD * wm_threads(worker->ctx);
    return cells * sizeof(float) / (double)wm_sample_bytes(rules);
}

static int64_t bins_of(const search *s, const batch *b) { return wm_divide_up(s->rows, b->bin); }

static int64_t lows_of(const search *s, const batch *b) { return b->count * bins_of(s, b); }

/* ---- Planning ---- */

/* A low costs the host about as much as an ending, and about k bins will be opened; but the endings near a
 * match are all alike, so much smaller bins than a query tell nothing more. For the best match alone, a bin
 * is seldom opened at all, and the batch needs only a few lows. Yet one that is opened occupies a single
 * warp, so it has no more cells than it takes to hide the cost of its low. */
static double best_bin(const search *s, int32_t length, int32_t queries) {
    enum { MOST_K = 256, FEW_LOWS = 1 << 16, CELLS_TO_HIDE_A_LOW = 1 << 22 };
    const double rows = (double)s->rows, even = sqrt(rows / (double)wm_min(s->k, MOST_K));
    const double sparse = fmin(rows * queries / FEW_LOWS, (double)CELLS_TO_HIDE_A_LOW / length);
    return fmax(fmax(even, length / 4.0), s->k == 1 ? sparse : 0);
}

/* Larger bins let more queries share a copy of streamed rows. That pays until following the bins that they
 * open takes as long as the copy, at about two cells for a row. */
static double widest_bin(const search *s, int32_t length, int32_t queries) {
    const double even_with_copy = 2 * (double)s->rows / queries / (double)s->k / length;
    return fmax(best_bin(s, length, queries), s->streams ? even_with_copy : 0);
}

static int64_t clamp_bin(const search *s, double bin) {
    const int64_t largest = wm_clamp(wm_min(s->most_bin, s->rows), 1, MOST_BIN);
    return wm_round_up((int64_t)ceil(fmin(bin, (double)largest)), WM_BIN_UNIT);
}

/* For each of so many queries. It may be 0 or less. */
static int64_t affordable_bins(const search *s, int32_t queries) {
    return (s->room / queries - WM_CHASE_QUERY_BYTES) / WM_CHASE_BIN_BYTES;
}

static int64_t choose_bin(const search *s, int32_t length, int32_t queries) {
    const int64_t least = wm_divide_up(s->rows, wm_max(affordable_bins(s, queries), 1));
    return wm_max(clamp_bin(s, best_bin(s, length, queries)),
                  wm_round_up(wm_min(least, MOST_BIN), WM_BIN_UNIT));
}

/* About how many queries of a length, up to `most`, have room for their bins. */
static int32_t fit_on_host(const search *s, int32_t length, int64_t most) {
    int32_t count = 1;
    while (count < most) {
        const int32_t more = (int32_t)wm_min(2 * (int64_t)count, most);
        const int64_t bin = clamp_bin(s, widest_bin(s, length, more));
        if (wm_divide_up(s->rows, bin) > affordable_bins(s, more)) break;
        count = more;
    }
    return count;
}

/* The queries from `place` on that have about `share` samples, or as many as can be searched at once. */
static batch batch_at(const search *s, int64_t place, int64_t share) {
    const wm_queries *queries = &s->queries;
    const bool alone = s->parts > 1 && !s->streams;
    const int32_t shortest = wm_query_length(queries, place);
    const int32_t most = fit_on_host(s, shortest, alone ? 1 : queries->set.count - place);
    int32_t count = 1;
    for (int64_t samples = shortest; count < most && samples < share; count++) {
        samples += wm_query_length(queries, place + count);
        if (samples > 2 * share) break;
    }
    count = wm_queries_fit(queries, place, count, wm_batch_room(s->crew));
    return (batch){place, count, choose_bin(s, wm_query_length(queries, place + count - 1), count), NULL};
}

static void share_memory(search *s, const wm_warp_rules *widest) {
    const int64_t affordable = wm_memory_left(s->ctx) / 4, shares = wm_crew_appetite(s->crew);
    s->room = wm_max(wm_min(affordable, MOST_HOST_BYTES) / 2 / shares, 1);
    s->most_endings = wm_min(affordable / 2 / WM_CHASE_ENDING_BYTES, MOST_ENDINGS) / shares;
    s->most_bin = s->room / WM_CHASE_ENDING_BYTES;
    for (const wm_worker *w = s->crew.workers; w < s->crew.workers + s->crew.count; w++) {
        if (!w->card) continue;
        int64_t endings = wm_scratch_allowance(w) / 4 / (int64_t)sizeof(wm_ending);
        if (s->streams) endings = wm_min(endings, wm_piece_rows(w, widest) / 2);
        s->most_endings = wm_min(s->most_endings, endings);
        s->most_bin = wm_min(s->most_bin, endings);
    }
}

/* One call fills a card. Its other workers help only when there are rows to copy, or endings to read for a k
 * above 1. Streamed rows are copied for each batch, so then there are few of those, each in more parts. */
static wm_status plan_batches(search *s) {
    const wm_set *set = &s->queries.set;
    s->streams = wm_signal_will_stream(s->queries.signal, s->crew, wm_has_wide_queries(&s->queries));
    const bool spreads = s->streams || wm_crew_has_several_devices(s->crew);
    const int appetite = spreads || s->k > 1 ? wm_crew_appetite(s->crew) : 1;
    const int64_t most_batches =
        s->streams ? wm_clamp(set->samples / WM_SAMPLES_PER_COPY, 1, set->count) : set->count;
    s->parts = spreads ? wm_divide_up(appetite, most_batches) : 1;
    const wm_warp_rules widest = wm_query_rules(&s->queries, set->count - 1);
    share_memory(s, &widest);

    const double calls =
        (double)set->samples * (double)s->rows / most_cells(&s->crew.workers[s->crew.count - 1], &widest);
    const double batches = ceil(calls / appetite) * appetite;
    const int64_t share =
        (int64_t)ceil((double)set->samples / (s->streams ? fmin(batches, (double)most_batches) : batches));
    wm_status status = WM_OK;
    for (int64_t place = 0; place < set->count; place += s->batches[s->count++].count) {
        status = wm_reserve(s->ctx, s->count + 1, sizeof *s->batches, &s->batches, &s->capacity);
        if (status != WM_OK) break;
        s->batches[s->count] = batch_at(s, place, share);
    }
    return status;
}

/* ---- A batch on a worker ---- */

static kit *kit_of(const search *s, const wm_worker *worker) { return &s->kits[worker - s->crew.workers]; }

static wm_status make_room_for_lows(const search *s, const batch *b, kit *own) {
    if (own->low_capacity >= lows_of(s, b)) return WM_OK;
    wm_free(own->lows);
    const wm_status status = wm_alloc(s->ctx, lows_of(s, b), sizeof *own->lows, &own->lows);
    own->low_capacity = status == WM_OK ? lows_of(s, b) : 0;
    return status;
}

/* Unload the queries afterwards, even after a failure. */
static wm_status open_chase(search *s, const batch *b, wm_worker *worker, wm_load *queries, wm_chase *out) {
    const wm_warp_rules rules = wm_query_rules(&s->queries, b->place);
    const double cutoff = wm_cutoff_of(&rules, s->queries.options.max_distance);
    wm_view view;
    const wm_status status = wm_signal_view(s->queries.signal, worker, rules.wide, &view);
    const int64_t held = wm_max(s->most_endings, b->bin);
    const wm_terrain terrain = {.signal = s->queries.signal,
                                .isa = s->isa,
                                .k = s->k,
                                .cutoff = fmin(cutoff, DBL_MAX),
                                .bin = b->bin,
                                .bins = bins_of(s, b),
                                .usual_endings = wm_clamp(s->room / WM_CHASE_ENDING_BYTES, b->bin, held),
                                .most_endings = held,
                                .whole_stretches = worker->card && !view.streamed};
    *out = (wm_chase){.worker = worker,
                      .backend = view.backend,
                      .rules = rules,
                      .queries = queries,
                      .rows = view.rows,
                      .terrain = terrain,
                      .lows = b->lows ? b->lows : kit_of(s, worker)->lows,
                      .endings = &kit_of(s, worker)->endings,
                      .most_cells = most_cells(worker, &rules),
                      .abreast = worker->card ? wm_resident_warps(worker) : wm_threads(s->ctx),
                      .streamed = view.streamed,
                      .needed_host = &s->needed_host,
                      .harvest = &s->harvest,
                      .numbers = s->queries.order + b->place};
    return status == WM_OK ? wm_queries_load(worker, &s->queries, b->place, b->count, queries) : status;
}

static wm_status profile_part(void *user, int64_t item, wm_worker *worker) {
    search *s = user;
    const batch *b = &s->wave[item / s->parts];
    const int64_t part = item % s->parts, bins = bins_of(s, b);
    wm_load queries = {0};
    wm_chase chase;
    wm_status status = open_chase(s, b, worker, &queries, &chase);
    if (status == WM_OK)
        status = wm_chase_profile(&chase, bins * part / s->parts, bins * (part + 1) / s->parts);
    wm_unload(&queries);
    return status;
}

/* The batches of the longest queries go first. */
static wm_status search_batch(void *user, int64_t item, wm_worker *worker) {
    search *s = user;
    const batch *b = &s->wave[s->wave_count - 1 - item];
    const bool profiled = s->parts > 1;
    wm_load queries = {0};
    wm_chase chase;
    wm_status status = profiled ? WM_OK : make_room_for_lows(s, b, kit_of(s, worker));
    if (status == WM_OK) status = open_chase(s, b, worker, &queries, &chase);
    if (status == WM_OK && !profiled) status = wm_chase_profile(&chase, 0, bins_of(s, b));
    if (status == WM_OK) status = wm_chase_run(&chase);
    wm_unload(&queries);
    return status;
}

/* ---- The call ---- */

static wm_status share_profiles(search *s) {
    wm_status status = WM_OK;
    for (batch *b = s->wave; b < s->wave + s->wave_count && status == WM_OK; b++)
        status = wm_alloc(s->ctx, lows_of(s, b), sizeof *b->lows, &b->lows);
    return status == WM_OK ? wm_crew_share(s->crew, s->wave_count * s->parts, profile_part, s) : status;
}

/* Batches whose profiles are dealt in parts all hold their lows at once, so they go a few at a time. */
static wm_status run_waves(search *s) {
    const int64_t most = s->parts > 1 ? wm_crew_appetite(s->crew) : s->count;
    wm_status status = WM_OK;
    for (int64_t first = 0; first < s->count && status == WM_OK; first += most) {
        s->wave = s->batches + first;
        s->wave_count = wm_min(most, s->count - first);
        if (s->parts > 1) status = share_profiles(s);
        if (status == WM_OK) status = wm_crew_share(s->crew, s->wave_count, search_batch, s);
        for (int64_t i = 0; i < s->wave_count; i++) wm_free(s->wave[i].lows);
    }
    return status;
}

static wm_status run_batches(search *s) {
    wm_status status = wm_alloc_zeroed(s->ctx, s->crew.count, sizeof *s->kits, &s->kits);
    if (status != WM_OK) return status;
    status = plan_batches(s);
    if (status == WM_OK) status = run_waves(s);
    wm_free(s->batches);
    for (int i = 0; i < s->crew.count; i++) {
        wm_free(s->kits[i].lows);
        wm_free(s->kits[i].endings.items);
    }
    wm_free(s->kits);
    return status;
}

static wm_status search_all(search *s) {
    const wm_signal_info *info = &s->queries.signal->info;
    if (s->queries.set.count == 0 || info->gaps == info->length) return WM_OK;
    s->rows = s->queries.signal->rows;
    const wm_warp_rules rules = wm_query_rules(&s->queries, 0);
    const double cells = (double)s->queries.set.samples * (double)s->rows;
    wm_status status = wm_isa_choose(s->ctx, &s->isa);
    if (status == WM_OK) status = wm_queries_crew(&s->queries, wm_core_seconds(&rules, cells), &s->crew);
    if (status != WM_OK) return status;
    wm_progress_begin(s->ctx, "locating", cells);
    status = wm_progress_end(s->ctx, run_batches(s));
    if (status == WM_OK && s->needed_host)
        wm_warn(s->ctx, "the CPU traced some warping paths that were too long for the GPU's memory");
    return status;
}

static wm_status find_stretches(search *s, wm_matches **out) {
    const wm_warp_rules rules = wm_query_rules(&s->queries, 0);
    wm_queries_warn_of_scale(&s->queries);
    wm_status status = wm_harvest_open(s->ctx, s->queries.set.count, &s->harvest);
    if (status == WM_OK) status = search_all(s);
    if (status == WM_OK) status = wm_harvest_finish(&s->harvest, &rules, s->queries.signal, out);
    wm_harvest_close(&s->harvest);
    return status;
}

wm_status wm_signal_locate(wm_context *ctx, wm_signal *signal, const wm_series *queries, int64_t k,
                           const wm_dtw_options *options, wm_matches **out) {
    enum { TAKES = WM_TAKES_MAX_DISTANCE | WM_TAKES_RESCALING };
    *out = NULL;
    search s = {.ctx = ctx, .k = k};
    wm_dtw_options read;
    wm_status status = wm_check_k(ctx, k);
    if (status == WM_OK) status = wm_dtw_read_options(ctx, options, "wm_signal_locate", TAKES, WM_RAW, &read);
    if (status == WM_OK) status = wm_queries_prepare(ctx, signal, queries, &read, &s.queries);
    if (status == WM_OK) status = find_stretches(&s, out);
    wm_queries_free(&s.queries);
    return status;
}
