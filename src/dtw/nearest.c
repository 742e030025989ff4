/* The nearest series of each query. */

#include "dtw/call.h"
#include "dtw/rounds.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"

static const double SHARE_OF_CELLS_COMPUTED = 0.1; /* typically, after pruning */

/* A batch's room goes in equal parts to the queries, the candidates and, if there is no sifting, their sums.
 */
enum { ROOM_PARTS = 3 };

typedef struct search {
    wm_context *ctx;
    const wm_set *queries, *series; /* the same when each query is to be left out of its own candidates */
    int64_t k;
    wm_dtw_options options;
    wm_warp_rules rules;
    bool may_overflow; /* so every pair is compared in full, and perhaps again in double */
    wm_crew crew;
    int64_t room;
    wm_harvest harvest;
} search;

typedef struct group {
    const search *search;
    wm_pick queries;
} group;

/* ---- Meeting candidates ---- */

static wm_form form_of(const search *s, bool wide) {
    return (wm_form){.wide = wide, .scaling = (wm_scaling)s->options.scaling};
}

static int32_t fit(const search *s, const wm_set *set, int64_t first, int64_t most) {
    const wm_form form = form_of(s, s->rules.wide || s->may_overflow);
    return (int32_t)wm_min(wm_set_fit(set, s->crew, &form, first, s->room), most);
}

/* Unload both after a failure too. */
static wm_status load_both(const group *g, wm_worker *worker, wm_pick candidates, bool wide,
                           wm_load loads[2]) {
    const wm_form form = form_of(g->search, wide);
    const wm_status status = wm_set_load(worker, g->search->queries, g->queries, &form, &loads[0]);
    return status == WM_OK ? wm_set_load(worker, g->search->series, candidates, &form, &loads[1]) : status;
}

static wm_status sift(const group *g, wm_worker *worker, wm_pick candidates, const double *cutoffs,
                      wm_finds *finds) {
    const wm_warp_rules *rules = &g->search->rules;
    wm_load loads[2] = {0};
    wm_status status = load_both(g, worker, candidates, rules->wide, loads);
    const wm_sieve sieve = {.queries = loads[0].rack, .candidates = loads[1].rack, .cutoffs = cutoffs};
    if (status == WM_OK) status = wm_dtw_backend_of(worker)->sift(worker, rules, &sieve, finds);
    wm_unload(&loads[1]);
    wm_unload(&loads[0]);
    return status;
}

/* In floats, or in doubles for the sums that those left infinite. */
static wm_status compare(const group *g, wm_worker *worker, wm_pick candidates, bool wide,
                         const wm_loan *sums, bool *overflowed) {
    wm_warp_rules rules = g->search->rules;
    rules.wide = wide;
    wm_load loads[2] = {0};
    wm_status status = load_both(g, worker, candidates, wide, loads);
    const wm_comparison comparison = {.a = loads[0].rack,
                                      .b = loads[1].rack,
                                      .out = sums->data,
                                      .pitch = candidates.count,
                                      .meeting = WM_CROSSED,
                                      .sums = true,
                                      .only_infinite = wide};
    if (status == WM_OK) status = wm_dtw_backend_of(worker)->compare(worker, &rules, &comparison, overflowed);
    wm_unload(&loads[1]);
    wm_unload(&loads[0]);
    return status;
}

typedef struct collector {
    const double *cutoffs;
    int64_t pitch;
    wm_finds *finds; /* with room for every pair */
} collector;

static void collect(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const collector *c = user;
    const double *sums = piece;
    for (int64_t i = 0; i < bytes / (int64_t)sizeof *sums; i++) {
        const int64_t pair = offset / (int64_t)sizeof *sums + i;
        const wm_find find = {sums[i], (int32_t)(pair / c->pitch), (int32_t)(pair % c->pitch)};
        if (find.sum <= c->cutoffs[find.query]) c->finds->items[c->finds->count++] = find;
    }
}

/* As sift, where sums may overflow a float. */
static wm_status compare_all(const group *g, wm_worker *worker, wm_pick candidates, const double *cutoffs,
                             wm_finds *finds) {
    const int64_t pairs = (int64_t)g->queries.count * candidates.count,
                  bytes = pairs * (int64_t)sizeof(double);
    collector c = {cutoffs, candidates.count, finds};
    wm_loan sums = {0};
    bool overflowed = false;
    wm_status status = wm_borrow(worker, bytes, &sums);
    if (status == WM_OK) status = compare(g, worker, candidates, false, &sums, &overflowed);
    if (status == WM_OK && overflowed) status = compare(g, worker, candidates, true, &sums, &overflowed);
    if (status == WM_OK)
        status = wm_reserve(worker->ctx, finds->count + pairs, sizeof *finds->items, &finds->items,
                            &finds->capacity);
    if (status == WM_OK && worker->card)
        status = wm_download(worker, sums.data, bytes, collect, &c);
    else if (status == WM_OK)
        collect(&c, 0, sums.data, bytes);
    wm_repay(&sums);
    return status;
}

/* Numbers the finds from `fresh` on as the slice does, and drops those of a query with itself. */
static void renumber(const group *g, wm_slice slice, wm_pick candidates, wm_finds *finds, int64_t fresh) {
    const bool leave_out = g->search->queries == g->search->series;
    int64_t kept = fresh;
    for (int64_t i = fresh; i < finds->count; i++) {
        wm_find find = finds->items[i];
        const int64_t series = candidates.first + find.candidate;
        find.candidate = (int32_t)(series - slice.first);
        if (!leave_out || series != g->queries.first + find.query) finds->items[kept++] = find;
    }
    finds->count = kept;
}

static wm_status meet(const void *user, wm_worker *worker, wm_slice slice, wm_finds *finds) {
    const group *g = user;
    const search *s = g->search;
    const int64_t end = slice.first + slice.count;
    const int64_t most =
        s->may_overflow ? wm_max(s->room / (int64_t)sizeof(double) / g->queries.count, 1) : slice.count;
    wm_status status = WM_OK;
    for (wm_pick pick = {.first = slice.first}; pick.first < end && status == WM_OK;
         pick.first += pick.count) {
        pick.count = fit(s, s->series, pick.first, wm_min(end - pick.first, most));
        const int64_t fresh = finds->count;
        status = (s->may_overflow ? compare_all : sift)(g, worker, pick, slice.cutoffs, finds);
        if (status == WM_OK) renumber(g, slice, pick, finds, fresh);
        if (status == WM_OK) status = wm_progress_add(s->ctx, 0);
    }
    return status;
}

/* ---- Groups of queries ---- */

static double typical_cells(const search *s) {
    const int32_t rows = (int32_t)(s->queries->samples / s->queries->count);
    const int32_t columns = (int32_t)(s->series->samples / s->series->count);
    return (double)wm_band_cells(s->rules.radius, rows, columns) * s->rules.channels;
}

/* A group's matches are held twice on their way out, so it gets only a part of a round's memory for them. How
 * many are within a max_distance cannot be foreseen. */
static int32_t measure_group(void *user, int64_t first, const wm_staff *staff) {
    enum { PARTS = 4 };
    const search *s = user;
    const int64_t matches = s->options.max_distance == WM_ANY_DISTANCE ? wm_min(s->k, s->series->count) : 0;
    return fit(s, s->queries, first, wm_group_limit(staff, typical_cells(s), PARTS * matches));
}

static wm_status search_group(void *user, int64_t first, int32_t count, const wm_staff *staff) {
    search *s = user;
    const group g = {s, {.first = first, .count = count}};
    wm_contest contest = {.ctx = s->ctx,
                          .goal = {.k = s->k, .span = 1},
                          .queries = count,
                          .candidates = s->series->count,
                          .cells = typical_cells(s),
                          .meet = meet,
                          .user = &g};
    wm_status status = wm_contest_open(&contest, wm_cutoff_of(&s->rules, s->options.max_distance));
    if (status == WM_OK) status = wm_contest_hold(&contest, staff);
    if (status == WM_OK) status = wm_contest_reap(&contest, first, NULL, &s->harvest);
    wm_contest_close(&contest);
    return status;
}

static wm_status search_all(search *s) {
    const double pairs = (double)s->queries->count * (double)s->series->count;
    if (pairs == 0) return WM_OK;
    const double cells =
        pairs * typical_cells(s) / s->rules.channels * (s->may_overflow ? 1 : SHARE_OF_CELLS_COMPUTED);
    const wm_status status = wm_set_crew(s->queries, wm_core_seconds(&s->rules, cells), &s->crew);
    if (status != WM_OK) return status;
    s->room = wm_batch_room(s->crew) / ROOM_PARTS;
    const wm_staff staff = wm_staff_of(s->crew, s->queries->count, 0);
    const wm_grouping grouping = {s, s->queries->count, measure_group, search_group};
    wm_progress_begin(s->ctx, "searching", pairs);
    return wm_progress_end(s->ctx, wm_search_groups(&grouping, &staff));
}

static wm_status find_nearest(search *s, wm_matches **out) {
    const bool wide = s->queries->wide || s->series->wide;
    s->rules = wm_rules_of(&s->options, s->queries->channels, wide);
    s->may_overflow = !wide && fmax(s->queries->magnitude, s->series->magnitude) > WM_SAFE_MAGNITUDE;
    wm_status status = wm_harvest_open(s->ctx, s->queries->count, &s->harvest);
    if (status == WM_OK) status = search_all(s);
    if (status == WM_OK) status = wm_harvest_finish(&s->harvest, &s->rules, NULL, out);
    wm_harvest_close(&s->harvest);
    return status;
}

wm_status wm_dtw_nearest(wm_context *ctx, const wm_series *queries, const wm_series *series, int64_t k,
                         const wm_dtw_options *options, wm_matches **out) {
    *out = NULL;
    wm_set a = {0}, b = {0};
    search s = {.ctx = ctx, .queries = &a, .series = series ? &b : &a, .k = k};
    wm_status status = wm_check_k(ctx, k);
    if (status == WM_OK)
        status = wm_dtw_read_options(ctx, options, "wm_dtw_nearest", WM_TAKES_RADIUS | WM_TAKES_MAX_DISTANCE,
                                     WM_RAW, &s.options);
    if (status == WM_OK) status = wm_set_describe(ctx, queries, "the set of queries", WM_WHOLE_SERIES, &a);
    if (status == WM_OK && series)
        status = wm_set_describe(ctx, series, "the set of series", WM_WHOLE_SERIES, &b);
    if (status == WM_OK) status = wm_sets_measure(&a, series ? &b : NULL, s.options.stream);
    if (status == WM_OK) status = find_nearest(&s, out);
    wm_set_free(&b);
    wm_set_free(&a);
    return status;
}
