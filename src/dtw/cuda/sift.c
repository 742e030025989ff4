/* A sieve on a card: scalers for the windows, a lower bound for every pair, and the matrices of those that
 * remain. Only the finds come back to the host. */
#include "dtw/cuda/card.h"
#include "dtw/cuda/plan.h"
#include "dtw/moments.h"
#include "runtime/loan.h"

/* An envelope can take as long to make as a matrix to fill. */
enum { LEAST_CANDIDATES_TO_BOUND = 16 };

enum { MOMENTS_PER_VALUE = 3 };

typedef struct sifting {
    wm_worker *worker;
    const wm_warp_rules *rules;
    const wm_sieve *sieve;
    wm_finds *found;
    int32_t queries, candidates; /* in a round, at most */
    bool bounds;

    double *cutoffs;
    uint32_t *counts; /* of the finds, and of the list */
    wm_moments *moments;
    void *scalers, *envelopes;
    uint32_t *list;
    wm_find *finds;
} sifting;

static int64_t envelope_bytes(const sifting *s) {
    return s->bounds ? 2 * wm_sample_bytes(s->rules) * s->sieve->candidates.longest : 0;
}

static void carve(sifting *s, wm_carver *carver) {
    const int64_t pairs = (int64_t)s->queries * s->candidates,
                  channels = s->sieve->normalize ? s->rules->channels : 0;
    const int64_t scaler_bytes = s->rules->wide ? sizeof(wm_scaler64) : sizeof(wm_scaler32);
    WM_CARVE(carver, s->cutoffs, s->sieve->queries.count);
    WM_CARVE(carver, s->counts, 2);
    WM_CARVE(carver, s->moments,
             MOMENTS_PER_VALUE * channels * ((int64_t)s->candidates + s->sieve->candidates.longest));
    s->scalers = wm_carve(carver, s->candidates * channels * scaler_bytes);
    s->envelopes = wm_carve(carver, s->queries * envelope_bytes(s));
    WM_CARVE(carver, s->list, s->bounds ? pairs : 0);
    WM_CARVE(carver, s->finds, pairs);
}

static int64_t round_bytes(sifting s) {
    wm_carver carver = {0};
    carve(&s, &carver);
    return carver.used;
}

/* Halves a round until it fits, on the side that saves more. It stops where that saves
 * little, as when one window is most of a round. */
static void fit_rounds(sifting *s) {
    for (int64_t bytes = round_bytes(*s); bytes > wm_card_room(s->worker); bytes = round_bytes(*s)) {
        sifting fewer_candidates = *s, fewer_queries = *s;
        fewer_candidates.candidates -= s->candidates / 2;
        fewer_queries.queries -= s->queries / 2;
        const sifting half =
            round_bytes(fewer_queries) < round_bytes(fewer_candidates) ? fewer_queries : fewer_candidates;
        if (round_bytes(half) > bytes - bytes / 8) return;
        *s = half;
    }
}

static bool repays_bounds(const wm_sieve *sieve) {
    if (sieve->candidates.count < LEAST_CANDIDATES_TO_BOUND) return false;
    for (int32_t i = 0; i < sieve->queries.count; i++)
        if (isfinite(sieve->cutoffs[i])) return true;
    return false;
}

/* Leaves in `pairs` those that their bounds do not rule out. */
static wm_status apply_bounds(const sifting *s, wm_pairs *pairs) {
    wm_worker *worker = s->worker;
    uint32_t *counter = s->counts + 1, listed = 0;
    wm_status status =
        wm_launched(worker, wm_launch_envelopes(worker->stream, s->rules, pairs, s->envelopes));
    if (status == WM_OK)
        status = wm_launched(
            worker, wm_launch_bounds(worker->stream, s->rules, pairs, s->envelopes, s->list, counter));
    if (status == WM_OK) status = wm_download_to(worker, &listed, counter, sizeof listed);
    pairs->list = s->list;
    pairs->count = listed;
    return status;
}

static wm_status collect(const sifting *s) {
    wm_finds *found = s->found;
    uint32_t count = 0;
    wm_status status = wm_download_to(s->worker, &count, s->counts, sizeof count);
    if (status != WM_OK || count == 0) return status;
    status = wm_reserve(s->worker->ctx, found->count + count, sizeof *found->items, &found->items,
                        &found->capacity);
    if (status == WM_OK)
        status = wm_download_to(s->worker, found->items + found->count, s->finds,
                                count * (int64_t)sizeof *s->finds);
    if (status == WM_OK) found->count += count;
    return status;
}

static wm_status sift_round(const sifting *s, wm_pairs pairs) {
    wm_worker *worker = s->worker;
    pairs.count = (int64_t)pairs.a_count * pairs.b_count;
    wm_status status = wm_stream_zero(worker->ctx, worker->stream, s->counts, 2 * sizeof *s->counts);
    if (status == WM_OK && s->bounds) status = apply_bounds(s, &pairs);
    if (status != WM_OK || pairs.count == 0) return status;
    status = wm_fill_pairs(worker, s->rules, &pairs);
    return status == WM_OK ? collect(s) : status;
}

static wm_status sift_candidates(const sifting *s, int32_t first) {
    const wm_sieve *sieve = s->sieve;
    wm_pairs pairs = {.a = sieve->candidates,
                      .b = sieve->queries,
                      .a_first = first,
                      .a_count = (int32_t)wm_min(s->candidates, sieve->candidates.count - first),
                      .scalers = sieve->normalize ? s->scalers : NULL,
                      .cutoffs = s->cutoffs,
                      .finds = s->finds,
                      .tally = s->counts,
                      .order = WM_CROSSING};
    wm_status status = WM_OK;
    if (sieve->normalize) {
        const char *samples = (const char *)pairs.a.samples + first * wm_sample_bytes(s->rules);
        status = wm_launched(s->worker, wm_launch_scalers(s->worker->stream, s->rules, samples, pairs.a_count,
                                                          pairs.a.longest, s->moments, s->scalers));
    }
    for (; pairs.b_first < sieve->queries.count && status == WM_OK; pairs.b_first += pairs.b_count) {
        pairs.b_count = (int32_t)wm_min(s->queries, sieve->queries.count - pairs.b_first);
        status = sift_round(s, pairs);
    }
    return status;
}

wm_status wm_card_sift(wm_worker *worker, const wm_warp_rules *rules, const wm_sieve *sieve,
                       wm_finds *finds) {
    sifting s = {.worker = worker,
                 .rules = rules,
                 .sieve = sieve,
                 .found = finds,
                 .queries = sieve->queries.count,
                 .candidates = sieve->candidates.count,
                 .bounds = repays_bounds(sieve)};
    fit_rounds(&s);
    wm_loan memory;
    wm_status status = wm_borrow(worker, round_bytes(s), &memory);
    if (status != WM_OK) return status;
    carve(&s, &(wm_carver){memory.data, 0});
    status = wm_upload(worker, s.cutoffs, sieve->cutoffs, sieve->queries.count * (int64_t)sizeof *s.cutoffs);
    if (status == WM_OK) status = wm_upload_flush(worker);
    for (int32_t first = 0; first < sieve->candidates.count && status == WM_OK; first += s.candidates)
        status = sift_candidates(&s, first);
    wm_repay(&memory);
    return status;
}
