/* The windows of a signal that are nearest to each query. */
#include "dtw/call.h"
#include "dtw/rounds.h"
#include "dtw/signal/chores.h"
#include "dtw/signal/queries.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"

/* Typically, after pruning. A window's lower bounds cost about as much as some tens of cells. */
static const double SHARE_OF_CELLS_COMPUTED = 0.003, CELLS_PER_WINDOW = 40;

/* Where matches must lie apart, a find waits in a list, is sorted by a word, and may join a chain. */
enum { BYTES_PER_FIND_APART = 64 };

/* With a shorter query, or fewer rows in all its matches, the first round is too cheap for a trial to save
 * anything. */
enum { LEAST_TRIAL_LENGTH = 16, LEAST_TRIAL_ROWS = 512 };

typedef struct scan {
    wm_context *ctx;
    wm_queries queries;
    int64_t k;
    bool apart;
    int64_t room; /* for each of a batch's two loads */
    wm_harvest harvest;
} scan;

/* Queries of one length and type. */
typedef struct group {
    const scan *scan;
    int64_t place;
    int32_t count, length;
    wm_warp_rules rules;
    int64_t spacing; /* of the trial's windows */
} group;

static int64_t windows_of(const scan *s, int64_t place) {
    return wm_max(s->queries.signal->rows - wm_query_length(&s->queries, place) + 1, 0);
}

static double cells_of(const scan *s, int64_t place) {
    const int32_t length = wm_query_length(&s->queries, place);
    return (double)wm_band_cells(s->queries.options.radius, length, length) *
           (double)s->queries.signal->info.channels;
}

/* ---- Meeting windows ---- */

static bool normalizes(const group *g) { return g->scan->queries.options.scaling == WM_Z_NORMALIZED; }

static wm_status sift(const group *g, wm_worker *worker, const wm_dtw_backend *backend, wm_rack windows,
                      const double *cutoffs, wm_finds *finds) {
    wm_load load = {0};
    wm_status status = wm_queries_load(worker, &g->scan->queries, g->place, g->count, &load);
    const wm_sieve sieve = {load.rack, windows, cutoffs, normalizes(g)};
    if (status == WM_OK) status = backend->sift(worker, &g->rules, &sieve, finds);
    wm_unload(&load);
    return status;
}

static wm_rack rack_of(const group *g, const void *samples, int64_t stride, int64_t count) {
    return (wm_rack){.samples = samples,
                     .stride = stride,
                     .count = (int32_t)count,
                     .shortest = g->length,
                     .longest = g->length};
}

/* Candidate i is the window that begins at row i * stride. */
static wm_status sift_in_place(const group *g, wm_worker *worker, wm_slice slice, int64_t stride,
                               wm_finds *finds) {
    wm_view view;
    const wm_status status = wm_signal_view(g->scan->queries.signal, worker, g->rules.wide, &view);
    if (status != WM_OK) return status;
    const char *first = (const char *)view.rows + slice.first * stride * wm_sample_bytes(&g->rules);
    return sift(g, worker, view.backend, rack_of(g, first, stride, slice.count), slice.cutoffs, finds);
}

static wm_status meet_windows(const void *user, wm_worker *worker, wm_slice slice, wm_finds *finds) {
    return sift_in_place(user, worker, slice, 1, finds);
}

/* ---- A trial on disjoint windows ----
 *
 * Rounds give no cutoff until they have met k windows that lie apart, which takes some k * length comparisons
 * in full. A trial needs far fewer. It meets disjoint windows from all over the signal, and since a match
 * overlaps at most two of them, no match is worse than the last of their best 2k-1. */

/* Copies windows of the trial to `to`, with a gap after each. */
static wm_status gather(const group *g, wm_worker *keeper, const void *rows, int64_t first, int64_t count,
                        void *to) {
    const int64_t channels = g->rules.channels, values = g->length * channels;
    wm_portion *portions = NULL;
    wm_status status = wm_alloc(keeper->ctx, count, sizeof *portions, &portions);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < count; i++)
        portions[i] = (wm_portion){(first + i) * g->spacing * channels, values, i * (values + channels),
                                   values + channels};
    const wm_pouring pouring = {rows, to, g->rules.wide, g->rules.wide, INFINITY, portions, count};
    status = wm_pour(keeper, &pouring);
    wm_free(portions);
    return status;
}

/* Only windows at a stride of 1 can be normalised. In the gathered copy, all but those wanted hold a gap. */
static wm_status sift_gathered(const group *g, wm_worker *worker, wm_slice slice, int64_t skipped,
                               int64_t count, wm_finds *finds) {
    const int64_t pitch = g->length + 1, fresh = finds->count;
    wm_view view;
    wm_loan copy = {0};
    wm_status status = wm_signal_view(g->scan->queries.signal, worker, g->rules.wide, &view);
    wm_worker host = {.ctx = worker->ctx}, *keeper = view.streamed ? &host : worker;
    if (status == WM_OK) status = wm_borrow(keeper, count * pitch * wm_sample_bytes(&g->rules), &copy);
    if (status == WM_OK) status = gather(g, keeper, view.rows, slice.first + skipped, count, copy.data);
    const wm_rack windows = rack_of(g, copy.data, 1, (count - 1) * pitch + 1);
    if (status == WM_OK) status = sift(g, worker, view.backend, windows, slice.cutoffs, finds);
    for (int64_t i = fresh; i < finds->count; i++)
        finds->items[i].candidate = (int32_t)(skipped + finds->items[i].candidate / pitch);
    wm_repay(&copy);
    return status;
}

static wm_status meet_trial_windows(const void *user, wm_worker *worker, wm_slice slice, wm_finds *finds) {
    const group *g = user;
    if (!normalizes(g)) return sift_in_place(g, worker, slice, g->spacing, finds);
    const int64_t pitch = g->length + 1,
                  bytes = pitch * wm_sample_bytes(&g->rules) + 2 * (int64_t)sizeof(wm_portion);
    const int64_t most = wm_max(wm_min(g->scan->room / bytes, WM_MOST_SIFTED_PAIRS / g->count / pitch), 1);
    wm_status status = WM_OK;
    for (int64_t done = 0; done < slice.count && status == WM_OK; done += most)
        status = sift_gathered(g, worker, slice, done, wm_min(most, slice.count - done), finds);
    return status;
}

/* Lowers the contest's cutoffs, if that promises to save work. */
static wm_status hold_trial(group *g, const wm_contest *contest, const wm_staff *staff) {
    const int64_t k = contest->goal.k, disjoint = g->scan->queries.signal->rows / g->length;
    if (!contest->goal.apart || k > disjoint / 4 || g->length < LEAST_TRIAL_LENGTH ||
        k * g->length < LEAST_TRIAL_ROWS)
        return WM_OK;
    wm_contest trial = {.ctx = contest->ctx,
                        .goal = {.k = 2 * k - 1, .span = 1},
                        .queries = g->count,
                        .candidates = wm_min(k * g->length / 2, disjoint),
                        .cells = contest->cells,
                        .meet = meet_trial_windows,
                        .user = g};
    g->spacing = g->scan->queries.signal->rows / trial.candidates;
    wm_progress_extend(trial.ctx, (double)trial.candidates * g->count);

    /* Normalised series are never this far apart, and a finite cutoff lets bounds rule out the gaps. */
    const double beyond_all = normalizes(g) ? 8.0 * g->length * g->rules.channels : INFINITY;
    wm_status status = wm_contest_open(&trial, fmin(contest->cutoffs[0], beyond_all));
    if (status == WM_OK) status = wm_contest_hold(&trial, staff);
    for (int32_t q = 0; q < g->count && status == WM_OK; q++) {
        const wm_match_list *best = &trial.shortlists[q].list;
        if (best->count == trial.goal.k) contest->cutoffs[q] = best->items[best->count - 1].sum;
    }
    wm_contest_close(&trial);
    return status;
}

/* ---- Groups of queries ---- */

static int32_t measure_group(void *user, int64_t first, const wm_staff *staff) {
    const scan *s = user;
    const int32_t length = wm_query_length(&s->queries, first);
    const int32_t limit = wm_group_limit(staff, cells_of(s, first), s->apart ? 2 * (int64_t)length : 0);
    int32_t alike = 1;
    while (alike < limit && first + alike < s->queries.set.count &&
           wm_query_length(&s->queries, first + alike) == length)
        alike++;
    return wm_queries_fit(&s->queries, first, alike, s->room);
}

static wm_status search_group(void *user, int64_t first, int32_t count, const wm_staff *staff) {
    scan *s = user;
    group g = {s, first, count, wm_query_length(&s->queries, first), wm_query_rules(&s->queries, first), 0};
    wm_contest contest = {.ctx = s->ctx,
                          .goal = {s->k, g.length, s->apart},
                          .queries = count,
                          .candidates = windows_of(s, first),
                          .cells = cells_of(s, first),
                          .meet = meet_windows,
                          .user = &g};
    wm_status status = wm_contest_open(&contest, wm_cutoff_of(&g.rules, s->queries.options.max_distance));
    if (status == WM_OK) status = hold_trial(&g, &contest, staff);
    if (status == WM_OK) status = wm_contest_hold(&contest, staff);
    if (status == WM_OK) status = wm_contest_reap(&contest, first, s->queries.order, &s->harvest);
    wm_contest_close(&contest);
    return status;
}

static wm_status search_all(scan *s) {
    const wm_signal_info *info = &s->queries.signal->info;
    double pairs = 0, seconds = 0;
    for (int64_t place = 0; place < s->queries.set.count; place++) {
        const wm_warp_rules rules = wm_query_rules(&s->queries, place);
        const double windows = (double)windows_of(s, place);
        const double cells = CELLS_PER_WINDOW + SHARE_OF_CELLS_COMPUTED * cells_of(s, place) / rules.channels;
        pairs += windows;
        seconds += wm_core_seconds(&rules, windows * cells);
    }
    if (pairs == 0 || info->gaps == info->length) return WM_OK;
    wm_crew crew;
    const wm_status status = wm_queries_crew(&s->queries, seconds, &crew);
    if (status != WM_OK) return status;
    s->room = wm_batch_room(crew) / 2;
    const wm_staff staff = wm_staff_of(crew, s->queries.set.count, s->apart ? BYTES_PER_FIND_APART : 0);
    const wm_grouping grouping = {s, s->queries.set.count, measure_group, search_group};
    wm_progress_begin(s->ctx, "scanning", pairs);
    return wm_progress_end(s->ctx, wm_search_groups(&grouping, &staff));
}

static wm_status find_windows(scan *s, wm_matches **out) {
    const wm_warp_rules rules = wm_query_rules(&s->queries, 0);
    s->apart = s->k > 1 && !s->queries.options.overlap;
    wm_status status = wm_harvest_open(s->ctx, s->queries.set.count, &s->harvest);
    if (status == WM_OK) status = search_all(s);
    if (status == WM_OK) status = wm_harvest_finish(&s->harvest, &rules, s->queries.signal, out);
    wm_harvest_close(&s->harvest);
    return status;
}

wm_status wm_signal_scan(wm_context *ctx, wm_signal *signal, const wm_series *queries, int64_t k,
                         const wm_dtw_options *options, wm_matches **out) {
    enum { TAKES = WM_TAKES_RADIUS | WM_TAKES_MAX_DISTANCE | WM_TAKES_OVERLAP | WM_TAKES_RESCALING };
    *out = NULL;
    scan s = {.ctx = ctx, .k = k};
    wm_dtw_options read;
    wm_status status = wm_check_k(ctx, k);
    if (status == WM_OK)
        status = wm_dtw_read_options(ctx, options, "wm_signal_scan", TAKES, WM_Z_NORMALIZED, &read);
    if (status == WM_OK) status = wm_queries_prepare(ctx, signal, queries, &read, &s.queries);
    if (status == WM_OK) status = find_windows(&s, out);
    wm_queries_free(&s.queries);
    return status;
}
