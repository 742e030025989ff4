/* A task takes a tile of candidates and a group of queries. For each query the candidates pass ever dearer
 * tests, and those that are left are packed into full flights again:
 *
 *   1. the ends and the query's envelope, on the candidates where they lie; for windows, by segments first
 *   2. the envelope of their projections, in flights
 *   3. the matrices themselves, in flights, until every cell of a row is dead */
#include <float.h>

#include "dtw/cpu/compare.h"
#include "dtw/cpu/finds.h"
#include "dtw/cpu/kernel.h"
#include "runtime/threads.h"

enum {
    MOST_VALUES = 1 << 21, /* of a query and a candidate together; see limit_of */
    TILE = 8192,
    LENGTHS_PER_TILE = 4, /* at least, since tiles of windows overlap by a length */
    LEAST_SEGMENTS = 24,
    TASKS_PER_THREAD = 4,
    HELD_FINDS = 256
};

/* For choosing threads: what screening a pair takes, and the share of the cells that pruning leaves. */
static const double SECONDS_PER_SCREENING = 5e-9, SHARE_UNPRUNED = 1.0 / 64;

typedef struct job {
    wm_shared_finds shared;
    const wm_warp_rules *rules;
    const wm_sieve *sieve;
    const wm_flight_kernel *kernel;
    bool windows;        /* the candidates start at consecutive samples */
    int64_t tile, group; /* the candidates and the queries of a task */
    int64_t tasks;
    int threads;
    char *scratch;
    int64_t scratch_bytes; /* of each thread */
} job;

/* One thread's work on one task. */
typedef struct sifter {
    job *job;
    wm_flight flight;
    wm_tile tile; /* only `count` is set unless the candidates are windows */
    wm_envelope envelope;
    int32_t first;   /* the tile's place in the rack */
    int32_t *places; /* in the tile, of the candidates that are left */
    int32_t query;   /* its number */
    double cutoff, limit;
    wm_find *held;
    int held_count;
} sifter;

/* A bound and a sum each have under `terms` roundings in a row, of half an epsilon, or of less than the least
 * number where they underflow. For 2^21 terms the two together still come to less than what is added here. */
static double limit_of(const sifter *s) {
    const wm_warp_rules *rules = s->job->rules;
    const double terms = ((double)s->envelope.rows + s->envelope.longest) * rules->channels + 16;
    return s->cutoff * (1 + 4 * terms * (rules->wide ? DBL_EPSILON : FLT_EPSILON)) +
           (rules->wide ? DBL_MIN : FLT_MIN);
}

static wm_span candidate_at(const sifter *s, int32_t place) {
    return wm_rack_span(&s->job->sieve->candidates, s->first + place);
}

/* Gives how many candidates the first test leaves. */
static int32_t screen(sifter *s) {
    const job *j = s->job;
    if (j->windows) {
        j->kernel->envelop(&s->flight, &s->tile, &s->envelope);
        return j->kernel->screen_windows(j->rules, &s->envelope, &s->tile, s->limit, s->places);
    }
    if (s->limit < INFINITY) j->kernel->envelop(&s->flight, NULL, &s->envelope);
    int32_t count = 0;
    for (int32_t place = 0; place < s->tile.count; place++) {
        const wm_span span = candidate_at(s, place);
        const void *series = wm_span_samples(j->rules, &j->sieve->candidates, span);
        if (s->limit == INFINITY ||
            j->kernel->screen_series(j->rules, &s->envelope, series, span.length, s->limit))
            s->places[count++] = place;
    }
    return count;
}

/* Packs a flight, and gives a bit for each lane that the second test leaves. */
static unsigned board(sifter *s, const int32_t *places, int count) {
    const job *j = s->job;
    wm_wing_clear(&s->flight.b);
    for (int lane = 0; lane < count; lane++) {
        const wm_span span = candidate_at(s, places[lane]);
        wm_wing_add(&s->flight.b, wm_span_samples(j->rules, &j->sieve->candidates, span), span.length);
    }
    j->kernel->pack(&s->flight.b, j->rules->channels);
    if (j->sieve->normalize) j->kernel->normalize(&s->flight, &s->tile, places);
    return s->limit < INFINITY ? j->kernel->screen_flight(&s->flight, &s->envelope, s->limit)
                               : (1U << count) - 1;
}

static wm_status hand_over(sifter *s) {
    const int count = s->held_count;
    s->held_count = 0;
    return wm_share_finds(&s->job->shared, s->held, count);
}

static wm_status fly(sifter *s, const int32_t *places) {
    double sums[WM_WIDEST_FLIGHT];
    const wm_status status = s->job->kernel->warp(&s->flight, s->limit, sums);
    if (status != WM_OK) return status;
    for (int lane = 0; lane < s->flight.b.count; lane++)
        if (wm_is_find(sums[lane], s->cutoff))
            s->held[s->held_count++] = (wm_find){sums[lane], s->query, candidate_at(s, places[lane]).number};
    return s->held_count > HELD_FINDS - WM_WIDEST_FLIGHT ? hand_over(s) : WM_OK;
}

/* Flies the flights of which at least `quorum` lanes pass the second test, and keeps the lanes of the others
 * that do. */
static wm_status fly_all(sifter *s, int32_t *count, int quorum) {
    const int lanes = s->job->kernel->lanes;
    int32_t kept = 0;
    wm_status status = WM_OK;
    for (int32_t at = 0; at < *count && status == WM_OK; at += lanes) {
        unsigned near = board(s, s->places + at, (int)wm_min(lanes, *count - at));
        if (near && (__builtin_popcount(near) >= quorum || *count <= lanes))
            status = fly(s, s->places + at);
        else
            for (; near; near &= near - 1) s->places[kept++] = s->places[at + __builtin_ctz(near)];
        if (status == WM_OK) status = wm_flight_poll(&s->flight, s->envelope.rows + s->envelope.longest);
    }
    *count = kept;
    return status;
}

static wm_status sift_query(sifter *s, int32_t place) {
    const job *j = s->job;
    const wm_span query = wm_rack_span(&j->sieve->queries, place);
    s->query = query.number;
    s->envelope.query = wm_span_samples(j->rules, &j->sieve->queries, query);
    s->envelope.rows = query.length;
    s->cutoff = j->sieve->cutoffs[query.number];
    s->limit = limit_of(s);
    wm_wing_clear(&s->flight.a);
    wm_wing_add(&s->flight.a, s->envelope.query, query.length);

    int32_t count = screen(s);
    wm_status status =
        wm_flight_poll(&s->flight, (int64_t)s->tile.count * s->envelope.longest / j->kernel->lanes);
    if (status == WM_OK) status = fly_all(s, &count, j->kernel->lanes * 3 / 4);
    return status == WM_OK ? fly_all(s, &count, 1) : status;
}

static void carve_tile(const job *j, wm_carver *carver, sifter *s) {
    const int64_t length = j->sieve->candidates.longest, sample = wm_sample_bytes(j->rules);
    wm_tile *tile = &s->tile;
    tile->length = (int32_t)length;
    tile->normalize = j->sieve->normalize;
    for (tile->segment = 1; 2 * tile->segment * LEAST_SEGMENTS < length;) tile->segment *= 2;
    const wm_rack *queries = &j->sieve->queries;
    const bool ranges_pay =
        queries->shortest == length && queries->longest == length && j->rules->radius < length / 3;
    tile->reach = ranges_pay ? (int32_t)j->rules->radius : WM_NO_RANGES;
    const int64_t overhang = ranges_pay ? 2 * tile->reach + tile->segment : 0;
    tile->pitch = wm_round_up(j->tile + length + overhang, WM_WIDEST_FLIGHT) + 2 * WM_WIDEST_FLIGHT;
    void **planes[] = {&tile->values,  &tile->means,  &tile->lows,  &tile->highs,
                       &tile->centers, &tile->scales, &tile->shifts};
    for (size_t k = 0; k < sizeof planes / sizeof *planes; k++)
        *planes[k] = wm_carve(carver, tile->pitch * sample);
    WM_CARVE(carver, tile->moments, 4 * tile->pitch);
    s->envelope.segment_lows = wm_carve(carver, wm_tile_segments(tile) * sample);
    s->envelope.segment_highs = wm_carve(carver, wm_tile_segments(tile) * sample);
    s->envelope.segment_means = wm_carve(carver, wm_tile_segments(tile) * sample);
}

/* Gives the bytes that the sifter takes. */
static int64_t carve(job *j, wm_carver carver, sifter *s) {
    const int64_t rows = j->sieve->queries.longest, columns = j->sieve->candidates.longest;
    *s = (sifter){.job = j, .flight = {.ctx = j->shared.ctx, .rules = j->rules}};
    wm_flight_carve(&s->flight, &carver, j->kernel->lanes, rows, columns, true);
    wm_flight_carve_rests(&s->flight, &carver, j->kernel->lanes, rows, columns);
    s->envelope.lows = wm_carve(&carver, columns * wm_sample_bytes(j->rules));
    s->envelope.highs = wm_carve(&carver, columns * wm_sample_bytes(j->rules));
    WM_CARVE(&carver, s->places, j->tile);
    WM_CARVE(&carver, s->held, HELD_FINDS);
    if (j->windows) carve_tile(j, &carver, s);
    return carver.used;
}

static void open_tile(sifter *s, int64_t first) {
    const job *j = s->job;
    const wm_rack *candidates = &j->sieve->candidates;
    s->first = (int32_t)first;
    s->tile.count = (int32_t)wm_min(j->tile, candidates->count - first);
    s->envelope.shortest = s->envelope.longest = candidate_at(s, 0).length;
    for (int32_t place = 1; candidates->spans && place < s->tile.count; place++) {
        const int32_t length = candidate_at(s, place).length;
        if (length < s->envelope.shortest) s->envelope.shortest = length;
        if (length > s->envelope.longest) s->envelope.longest = length;
    }
    if (!j->windows) return;
    s->tile.samples = wm_span_samples(j->rules, candidates, candidate_at(s, 0));
    j->kernel->measure(j->rules, &s->tile);
}

static wm_status sift_item(void *user, int64_t item, int thread) {
    job *j = user;
    sifter s;
    carve(j, (wm_carver){j->scratch + thread * j->scratch_bytes, 0}, &s);
    const int64_t queries = j->sieve->queries.count, groups = wm_divide_up(queries, j->group);
    const int64_t begin = item % groups * j->group, end = wm_min(begin + j->group, queries);
    open_tile(&s, item / groups * j->tile);
    wm_status status = WM_OK;
    for (int64_t query = begin; query < end && status == WM_OK; query++)
        status = sift_query(&s, (int32_t)query);
    return status == WM_OK ? hand_over(&s) : status;
}

static double expected_seconds(const job *j, double flight) {
    const wm_sieve *sieve = j->sieve;
    double unpruned = 0;
    for (int32_t query = 0; query < sieve->queries.count; query++)
        unpruned +=
            sieve->cutoffs[wm_rack_span(&sieve->queries, query).number] < INFINITY ? SHARE_UNPRUNED : 1;
    return (double)wm_divide_up(sieve->candidates.count, j->kernel->lanes) * unpruned * flight +
           (double)sieve->candidates.count * sieve->queries.count * SECONDS_PER_SCREENING;
}

/* Threads get their tasks from the queries first, since small tiles leave flights part empty. */
static void cut_tasks(job *j) {
    const wm_rack *candidates = &j->sieve->candidates;
    const int64_t queries = j->sieve->queries.count,
                  tasks = j->threads > 1 ? j->threads * TASKS_PER_THREAD : 1;
    const int64_t most = wm_max(TILE, j->windows ? LENGTHS_PER_TILE * (int64_t)candidates->longest : 0);
    const int64_t tiles = wm_max(wm_divide_up(candidates->count, most), wm_divide_up(tasks, queries));
    j->tile = wm_round_up(wm_divide_up(candidates->count, tiles), j->kernel->lanes);
    j->group = wm_divide_up(queries, wm_divide_up(tasks * TASKS_PER_THREAD, tiles));
    if (j->threads == 1) j->group = queries;
}

/* Gives false if the pairs should go solo. */
static bool plan(job *j) {
    const int lanes = j->kernel->lanes;
    const int32_t rows = j->sieve->queries.longest, columns = j->sieve->candidates.longest;
    const double flight = wm_flight_seconds(j->rules, lanes, rows, columns);
    if (((int64_t)rows + columns) * j->rules->channels > MOST_VALUES) return false;
    if (j->sieve->candidates.count * wm_solo_seconds(j->rules, lanes, rows, columns) < flight) return false;
    j->threads = wm_threads_for(j->shared.ctx, expected_seconds(j, flight));
    cut_tasks(j);

    sifter s;
    const int64_t room = wm_memory_left(j->shared.ctx) / 2;
    while (carve(j, (wm_carver){0}, &s) > room && j->tile > lanes) j->tile = wm_round_up(j->tile / 2, lanes);
    j->scratch_bytes = carve(j, (wm_carver){0}, &s);
    j->tasks =
        wm_divide_up(j->sieve->candidates.count, j->tile) * wm_divide_up(j->sieve->queries.count, j->group);
    j->threads = (int)wm_min(wm_min(j->threads, j->tasks), room / j->scratch_bytes);
    return j->threads > 0;
}

static wm_status sift_in_flights(job *j) {
    wm_status status = wm_alloc(j->shared.ctx, j->threads * j->scratch_bytes, 1, &j->scratch);
    if (status == WM_OK) status = wm_parallel_for(j->shared.ctx, j->threads, j->tasks, sift_item, j);
    wm_free(j->scratch);
    return status;
}

wm_status wm_cpu_sift(wm_worker *worker, const wm_warp_rules *rules, const wm_sieve *sieve, wm_finds *finds) {
    job j = {.shared = {.ctx = worker->ctx, .finds = finds},
             .rules = rules,
             .sieve = sieve,
             .windows = !sieve->candidates.spans && sieve->candidates.stride == 1};
    wm_status status = wm_flight_kernel_choose(worker->ctx, rules, &j.kernel);
    if (status != WM_OK) return status;
    pthread_mutex_init(&j.shared.lock, NULL);
    status = plan(&j) ? sift_in_flights(&j) : wm_sift_solos(&j.shared, rules, sieve, j.kernel->lanes);
    pthread_mutex_destroy(&j.shared.lock);
    return status;
}
