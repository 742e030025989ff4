#include "dtw/nanopore/atlas.h"

#include <stdlib.h>

#include "dtw/sets/load.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* Run-ups then add a thirty-second to the work. */
enum { LEAST_RUN_UP = 2048, MOST_RUN_UP = 1 << 25, RUN_UPS_PER_TILE = 32 };

/* Ranking this many lows takes a thread about a second. */
static const double LOWS_PER_SECOND = 1e8;

wm_status wm_atlas_open(wm_worker *worker, const wm_reference *reference, wm_atlas *out) {
    *out = (wm_atlas){.worker = worker,
                      .reference = reference,
                      .rules = {.radius = WM_NO_RADIUS, .channels = 1, .weighted = reference->weighted}};
    return wm_signal_view(reference->signal, worker, false, &out->view);
}

int32_t wm_run_up_for(int64_t events) {
    int32_t rows = LEAST_RUN_UP;
    while (rows < MOST_RUN_UP && rows < 2 * events) rows *= 2;
    return rows;
}

static int32_t tile_rows(int32_t run_up) { return RUN_UPS_PER_TILE * run_up; }

int64_t wm_column_bytes(const wm_reference *reference, int32_t run_up) {
    const int64_t rows = reference->signal->rows;
    return (rows + wm_divide_up(rows, tile_rows(run_up)) * run_up) * (int64_t)sizeof(float);
}

/* ---- Racks ---- */

static int shortest_first(const void *a, const void *b) {
    const wm_span *x = a, *y = b;
    return x->length != y->length ? x->length - y->length : x->number - y->number;
}

wm_status wm_event_rack_open(wm_worker *worker, const float *levels, wm_span *spans, int32_t count,
                             wm_event_rack *out) {
    qsort(spans, (size_t)count, sizeof *spans, shortest_first);
    *out = (wm_event_rack){.rack = {levels, spans, 0, count, spans[0].length, spans[count - 1].length},
                           .spans = spans};
    return wm_give_spans(worker, spans, &out->rack, &out->loan);
}

void wm_event_rack_close(wm_event_rack *rack) { wm_repay(&rack->loan); }

/* ---- Profiles ---- */

wm_status wm_atlas_profile(const wm_atlas *atlas, wm_event_rack queries, int32_t run_up, const wm_memo *memos,
                           wm_low *lows) {
    const int64_t rows = atlas->reference->signal->rows;
    const wm_profile profile = {.queries = queries.rack,
                                .signal = atlas->view.rows,
                                .end = rows,
                                .bin = wm_bin_rows(atlas->reference),
                                .lows = lows,
                                .run_up = run_up,
                                .tile = tile_rows(run_up),
                                .memos = memos};
    int64_t columns = 0;
    for (int32_t i = 0; i < queries.rack.count; i++)
        columns += queries.spans[i].length - (memos && memos[i].column ? memos[i].done : 0);
    const wm_status status = atlas->view.backend->profile(atlas->worker, &atlas->rules, &profile);
    return status == WM_OK ? wm_progress_add(atlas->worker->ctx, (double)columns * (double)rows) : status;
}

/* ---- Ranking ---- */

typedef struct ranking {
    const wm_reference *reference;
    const wm_span *spans;
    const wm_low *lows;
    wm_low_ranks *ranks;
} ranking;

static wm_status rank_query(void *user, int64_t place, int thread) {
    (void)thread;
    const ranking *r = user;
    const wm_span span = r->spans[place];
    const int64_t bins = wm_bin_count(r->reference);
    wm_rank_lows(r->lows + span.number * bins, bins, wm_bin_rows(r->reference), span.length,
                 &r->ranks[span.number]);
    return WM_OK;
}

/* The best match may hide a copy of itself in the two bins in which its shoulders end. This lists their rows
 * beyond the shoulders, where a low beats the runner-up, and gives how many stretches that makes. */
static int64_t list_hidden(const ranking *r, int32_t place, wm_stretch *stretches) {
    const wm_span span = r->spans[place];
    const wm_low_ranks *ranks = &r->ranks[span.number];
    if (ranks->count < 2) return 0;
    const wm_low *lows = r->lows + span.number * wm_bin_count(r->reference);
    const int64_t bin = wm_bin_rows(r->reference), rows = r->reference->signal->rows;
    const int64_t top = wm_max(ranks->lows[0].row - wm_shoulder_rows(span.length), 0),
                  bottom = wm_min(ranks->lows[0].row + wm_shoulder_rows(span.length) + 1, rows);
    const int64_t sides[2][2] = {{top - top % bin, top}, {bottom, wm_min(wm_round_up(bottom, bin), rows)}};
    int64_t count = 0;
    for (int side = 0; side < 2; side++) {
        const int64_t begin = sides[side][0], end = sides[side][1];
        if (begin == end || !(lows[begin / bin].bound < ranks->lows[1].bound)) continue;
        const int64_t first = wm_max(begin - span.length - span.length / 2, 0);
        stretches[count++] = (wm_stretch){first, (int32_t)(end - first), (int32_t)(end - begin), place, true};
    }
    return count;
}

static wm_status rank_hidden(const wm_atlas *atlas, wm_rack queries, const ranking *r) {
    wm_context *ctx = atlas->worker->ctx;
    wm_stretch *list = NULL;
    wm_stretches call = {.queries = queries, .signal = atlas->view.rows};
    wm_status status = wm_alloc(ctx, 2 * (int64_t)queries.count, sizeof *list, &list);
    for (int32_t place = 0; place < queries.count && status == WM_OK; place++)
        call.count += list_hidden(r, place, list + call.count);
    call.list = list;
    if (status == WM_OK) status = wm_alloc(ctx, call.count, sizeof *call.bests, &call.bests);
    if (status == WM_OK && call.count > 0)
        status = atlas->view.backend->follow(atlas->worker, &atlas->rules, &call);
    for (int64_t i = 0; i < call.count && status == WM_OK; i++)
        wm_rank_rival(&r->ranks[r->spans[list[i].query].number],
                      (wm_low){call.bests[i].ending.sum, call.bests[i].row});
    wm_free(call.bests);
    wm_free(list);
    return status;
}

wm_status wm_atlas_rank(const wm_atlas *atlas, wm_event_rack queries, const wm_low *lows,
                        wm_low_ranks *ranks) {
    wm_context *ctx = atlas->worker->ctx;
    const int32_t count = queries.rack.count;
    ranking r = {atlas->reference, queries.spans, lows, ranks};
    const double seconds = (double)count * (double)wm_bin_count(atlas->reference) / LOWS_PER_SECOND;
    const wm_status status =
        wm_parallel_for(ctx, atlas->worker->card ? 1 : wm_threads_for(ctx, seconds), count, rank_query, &r);
    return status == WM_OK ? rank_hidden(atlas, queries.rack, &r) : status;
}

/* ---- Placing ---- */

typedef struct placing {
    const wm_atlas *atlas;
    wm_event_rack queries;
    wm_placement *placements;
    wm_stretch *stretches;
    wm_ending *endings;
} placing;

/* Leaves the begin to be found. */
static wm_placement judge(const wm_reference *reference, const wm_low_ranks *ranks) {
    if (ranks->count == 0 || ranks->lows[0].row >= reference->decoy_row) return WM_NOT_PLACED;
    const wm_significance significance = wm_significance_of(ranks);
    return (wm_placement){.begin_row = WM_BEGUN_ABOVE,
                          .end_row = ranks->lows[0].row + 1,
                          .end_event = ranks->events,
                          .sum = ranks->lows[0].bound,
                          .p_value = significance.p_value,
                          .mapq = significance.mapq,
                          .runner_up = ranks->count > 1 ? ranks->lows[1].row : -1};
}

/* Follows the last rows of each match that lacks its begin, `reach` for each event. It has begun among them
 * if they give as low a sum, as all of its subject must. Sets *more if any has not. */
static wm_status find_begins(const placing *p, int64_t reach, bool *more) {
    const wm_atlas *atlas = p->atlas;
    const wm_signal *signal = atlas->reference->signal;
    wm_stretches call = {p->queries.rack, atlas->view.rows, p->stretches, .endings = p->endings};
    for (int32_t place = 0; place < p->queries.rack.count; place++) {
        const wm_span span = p->queries.spans[place];
        const wm_placement *match = &p->placements[span.number];
        if (match->begin_row != WM_BEGUN_ABOVE) continue;
        const int64_t start = wm_first_row_of(signal, wm_subject_at(signal, match->end_row - 1));
        const int64_t first = wm_max(match->end_row - reach * span.length, start);
        p->stretches[call.count++] = (wm_stretch){first, (int32_t)(match->end_row - first), 1, place, true};
    }
    *more = false;
    const wm_status status =
        call.count ? atlas->view.backend->follow(atlas->worker, &atlas->rules, &call) : WM_OK;
    for (int64_t i = 0; i < call.count && status == WM_OK; i++) {
        wm_placement *match = &p->placements[p->queries.spans[p->stretches[i].query].number];
        if (p->endings[i].sum > match->sum) {
            *more = true;
        } else {
            match->begin_row = p->endings[i].begin;
            match->sum = p->endings[i].sum;
        }
    }
    return status;
}

wm_status wm_atlas_place(const wm_atlas *atlas, wm_event_rack queries, const wm_low *lows,
                         wm_placement *placements) {
    wm_context *ctx = atlas->worker->ctx;
    const int32_t count = queries.rack.count;
    wm_low_ranks *ranks = NULL;
    wm_status status = wm_alloc(ctx, count, sizeof *ranks, &ranks);
    if (status == WM_OK) status = wm_atlas_rank(atlas, queries, lows, ranks);
    for (int32_t i = 0; i < count && status == WM_OK; i++) placements[i] = judge(atlas->reference, &ranks[i]);
    wm_free(ranks);

    placing p = {.atlas = atlas, .queries = queries, .placements = placements};
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *p.stretches, &p.stretches);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *p.endings, &p.endings);
    bool more = true;
    for (int64_t reach = 1; more && status == WM_OK; reach *= 4) status = find_begins(&p, reach, &more);
    wm_free(p.stretches);
    wm_free(p.endings);
    return status;
}
