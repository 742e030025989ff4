#include "dtw/cpu/finds.h"
#include "dtw/cpu/flight.h"
#include "dtw/cpu/paths/paths.h"
#include "dtw/moments.h"
#include "runtime/threads.h"

typedef struct job {
    wm_shared_finds *shared;
    const wm_warp_rules *rules;
    const wm_sieve *sieve;
    wm_solo_teams teams;
    char *windows; /* a normalised one for each team */
    int64_t window_bytes;
} job;

/* The values are counted in binary: blocks[k] holds 2^k of them whenever the count has bit k. */
static wm_moments moments_of(const wm_warp_rules *rules, const void *samples, int64_t length,
                             int64_t channel) {
    wm_moments blocks[32] = {{0}};
    for (int64_t i = 0, at = channel; i < length; i++, at += rules->channels) {
        wm_moments block = {rules->wide ? ((const double *)samples)[at] : ((const float *)samples)[at], 0};
        int k = 0;
        for (; i >> k & 1; k++) block = wm_merge_moments(wm_merger_of(1 << k, 1 << k), blocks[k], block);
        blocks[k] = block;
    }
    wm_moments all = blocks[__builtin_ctzll((uint64_t)length)];
    for (int64_t rest = length & (length - 1); rest; rest &= rest - 1) {
        const int k = __builtin_ctzll((uint64_t)rest);
        all = wm_merge_moments(wm_merger_of(1 << k, (double)(length - rest)), blocks[k], all);
    }
    return all;
}

/* Gives false if the window has a gap. */
static bool normalize(const wm_warp_rules *rules, const void *window, int64_t length, void *out) {
    for (int64_t channel = 0; channel < rules->channels; channel++) {
        const wm_moments moments = moments_of(rules, window, length, channel);
        if (!isfinite(moments.mean)) return false;
        const wm_scaler32 narrow = wm_scaler32_of(moments, (double)length);
        const wm_scaler64 wide = wm_scaler64_of(moments, (double)length);
        for (int64_t at = channel; at < length * rules->channels; at += rules->channels)
            if (rules->wide)
                ((double *)out)[at] = wm_scale64(wide, ((const double *)window)[at]);
            else
                ((float *)out)[at] = wm_scale32(narrow, ((const float *)window)[at]);
    }
    return true;
}

static wm_status sift_pair(void *user, int64_t pair, int team) {
    const job *j = user;
    const wm_rack *queries = &j->sieve->queries, *candidates = &j->sieve->candidates;
    const wm_span query = wm_rack_span(queries, (int32_t)(pair / candidates->count));
    const wm_span candidate = wm_rack_span(candidates, (int32_t)(pair % candidates->count));
    const void *samples = wm_span_samples(j->rules, candidates, candidate);
    if (j->sieve->normalize) {
        void *window = j->windows + team * j->window_bytes;
        if (!normalize(j->rules, samples, candidate.length, window)) return WM_OK;
        samples = window;
    }
    wm_find find = {.query = query.number, .candidate = candidate.number};
    const wm_status status =
        wm_cpu_sum_pair(j->shared->ctx, j->rules, wm_span_samples(j->rules, queries, query), query.length,
                        samples, candidate.length, j->teams.size, &find.sum);
    if (status != WM_OK || !wm_is_find(find.sum, j->sieve->cutoffs[query.number])) return status;
    return wm_share_finds(j->shared, &find, 1);
}

wm_status wm_sift_solos(wm_shared_finds *shared, const wm_warp_rules *rules, const wm_sieve *sieve,
                        int lanes) {
    const int32_t rows = sieve->queries.longest, columns = sieve->candidates.longest;
    const int64_t pairs = (int64_t)sieve->queries.count * sieve->candidates.count;
    job j = {.shared = shared, .rules = rules, .sieve = sieve};
    j.window_bytes = sieve->normalize ? columns * wm_sample_bytes(rules) : 0;
    j.teams =
        wm_solo_teams_for(shared->ctx, rules, (double)pairs, wm_solo_seconds(rules, lanes, rows, columns),
                          (int32_t)wm_max(rows, columns), j.window_bytes);
    wm_status status = wm_alloc(shared->ctx, j.teams.count * j.window_bytes, 1, &j.windows);
    if (status == WM_OK) status = wm_parallel_for(shared->ctx, j.teams.count, pairs, sift_pair, &j);
    wm_free(j.windows);
    return status;
}
