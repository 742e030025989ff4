#include "dtw/signal/locate_profile.h"

#include <string.h>

#include "dtw/cuda/streaming.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

enum {
    MOST_PROFILED_ROWS = 1 << 30,
    RUN_UPS_PER_SHARE = 2 /* a thread's or a warp's rows should be as many as this, in a new profile */
};

/* Calls are never so short that they would go mostly on run-ups. A batch of several queries was planned to be
 * about one call, unless it shares the copying of its rows. */
static int64_t bins_per_call(const wm_chase *c, const wm_profile *profile, double samples) {
    enum { LENGTHS_PER_THREAD = 64, LEEWAY = 4 };
    const double length = profile->queries.longest,
                 cells = c->most_cells * (profile->queries.count > 1 ? LEEWAY : 1);
    const double for_one = fmax(length * LENGTHS_PER_THREAD, RUN_UPS_PER_SHARE * (double)profile->run_up);
    const double rows =
        fmax(cells / samples, c->worker->card ? (double)profile->run_up : for_one * c->abreast);
    return wm_max((int64_t)fmin(rows, MOST_PROFILED_ROWS) / c->terrain.bin, 1);
}

/* A back end leaves no room between one query's lows and the next's for the bins of other calls. */
static wm_status profile_in_place(const wm_chase *c, wm_profile call) {
    const int64_t bins = wm_divide_up(call.end - call.begin, call.bin);
    if (call.queries.count == 1 || bins == c->terrain.bins)
        return c->backend->profile(c->worker, &c->rules, &call);
    wm_low *places = call.lows;
    wm_status status = wm_alloc(c->worker->ctx, call.queries.count * bins, sizeof *call.lows, &call.lows);
    if (status == WM_OK) status = c->backend->profile(c->worker, &c->rules, &call);
    for (int32_t i = 0; i < call.queries.count && status == WM_OK; i++)
        memcpy(places + i * c->terrain.bins, call.lows + i * bins, (size_t)bins * sizeof *places);
    wm_free(call.lows);
    return status;
}

/* `whole` gives the queries, which have so many `samples`, the run-up, and the lows of the whole signal. */
static wm_status profile_bins(const wm_chase *c, wm_profile whole, double samples, int64_t first,
                              int64_t end) {
    const int64_t most = bins_per_call(c, &whole, samples), size = c->terrain.bin;
    wm_status status = WM_OK;
    for (int64_t bin = first; bin < end && status == WM_OK; bin += most) {
        const wm_profile call = {.queries = whole.queries,
                                 .signal = c->rows,
                                 .begin = bin * size,
                                 .end = wm_min(wm_min(bin + most, end) * size, c->terrain.signal->rows),
                                 .bin = (int32_t)size,
                                 .lows = whole.lows + bin,
                                 .run_up = whole.run_up};
        status = profile_in_place(c, call);
        if (status == WM_OK)
            status = wm_progress_add(c->worker->ctx, samples * (double)(call.end - call.begin));
    }
    return status;
}

wm_status wm_chase_profile(const wm_chase *chase, int64_t first, int64_t end) {
    const wm_profile whole = {.queries = chase->queries->rack, .lows = chase->lows};
    int64_t samples = 0;
    for (int32_t i = 0; i < whole.queries.count; i++) samples += wm_load_span(chase->queries, i).length;
    return profile_bins(chase, whole, (double)samples, first, end);
}

/* ---- New profiles ----
 *
 * Where the signal lingers near a value of the query, a path from a border of zeros can stay cheap for very
 * many rows, and the lows are loose. Following such bins occupies few of a device's threads, and a profile
 * all. So the hunts get a new one once they have strained for as long as it would take, which at worst
 * doubles their time. Times are in cells of a profile, on one thread or warp. */

double wm_chase_strain(const wm_chase *chase, const wm_hunt *hunts, const wm_stretch *list, int64_t count) {
    enum { FOLLOWED_CELL = 2, ENDING = 16 };
    double longest = 0, cells = 0, endings = 0;
    for (const wm_stretch *stretch = list; stretch < list + count; stretch++) {
        if (hunts[stretch->query].level == 0) continue;
        const double own = (double)stretch->rows * hunts[stretch->query].length;
        longest = fmax(longest, own);
        cells += own;
        endings += stretch->endings;
    }
    return FOLLOWED_CELL * fmax(longest, cells / chase->abreast) + ENDING * endings;
}

static bool has_outrun_profile(const wm_hunt *hunt) {
    return !hunt->over && hunt->level > 0 && wm_hunt_run_up(hunt) > hunt->profiled_run_up;
}

/* The hunts that would share a new profile. */
typedef struct party {
    wm_rack rack; /* but for its spans */
    double samples;
    int64_t run_up;
    double time;
} party;

/* The run-up is a level ahead of the hunts, which seldom stop at the first that they strain at. It is also no
 * shorter than what the device can take at little cost. */
static party gather_party(const wm_chase *c, const wm_hunt *hunts) {
    party p = {.rack = {.samples = c->queries->rack.samples, .shortest = INT32_MAX}};
    for (const wm_hunt *hunt = hunts; hunt < hunts + c->queries->rack.count; hunt++) {
        if (!has_outrun_profile(hunt)) continue;
        p.rack.count++;
        p.rack.shortest = (int32_t)wm_min(p.rack.shortest, hunt->length);
        p.rack.longest = (int32_t)wm_max(p.rack.longest, hunt->length);
        p.samples += hunt->length;
        p.run_up = wm_max(p.run_up, WM_RUN_UP_GROWTH * wm_hunt_run_up(hunt));
    }
    if (p.rack.count == 0) return p;
    const double rows = (double)c->terrain.signal->rows;
    const double held = c->streamed ? (double)wm_piece_rows(c->worker, &c->rules) : rows;
    const double at_once = fmin(fmin(rows, held), c->most_cells / p.samples);
    const double share = at_once / fmax((double)c->abreast / p.rack.count, 1);
    p.run_up = wm_max(p.run_up, (int64_t)(share / RUN_UPS_PER_SHARE));
    const double in_turn = fmin(rows / at_once * (share + (double)p.run_up), rows);
    p.time = fmax(in_turn * p.rack.longest, rows * p.samples / c->abreast);
    return p;
}

static wm_status profile_party(const wm_chase *c, const wm_hunt *hunts, const party *p, wm_low *lows) {
    wm_load load = {.rack = p->rack};
    wm_status status = wm_alloc(c->worker->ctx, p->rack.count, sizeof *load.spans, &load.spans);
    if (status != WM_OK) return status;
    for (int32_t i = 0, number = 0; number < p->rack.count; i++) {
        if (!has_outrun_profile(&hunts[i])) continue;
        load.spans[number] = (wm_span){wm_load_span(c->queries, i).start, hunts[i].length, number};
        number++;
    }
    status = wm_give_spans(c->worker, load.spans, &load.rack, &load.spans_on_card);
    const wm_profile whole = {.queries = load.rack, .lows = lows, .run_up = p->run_up};
    wm_progress_extend(c->worker->ctx, p->samples * (double)c->terrain.signal->rows);
    if (status == WM_OK) status = profile_bins(c, whole, p->samples, 0, c->terrain.bins);
    wm_unload(&load);
    return status;
}

wm_status wm_chase_profile_again(const wm_chase *chase, wm_hunt *hunts, double *strain) {
    const wm_terrain *terrain = &chase->terrain;
    const party p = gather_party(chase, hunts);
    if (p.rack.count == 0) *strain = 0;
    if (*strain <= p.time) return WM_OK;
    *strain = 0;
    wm_low *lows = NULL;
    wm_status status = wm_alloc(chase->worker->ctx, p.rack.count * terrain->bins, sizeof *lows, &lows);
    if (status == WM_OK) status = profile_party(chase, hunts, &p, lows);
    for (int32_t i = 0, number = 0; number < p.rack.count && status == WM_OK; i++)
        if (has_outrun_profile(&hunts[i]))
            wm_hunt_take_profile(terrain, &hunts[i], lows + number++ * terrain->bins, p.run_up);
    wm_free(lows);
    return status;
}
