#include "dtw/rounds.h"

#include "runtime/arithmetic.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

enum {
    MOST_BYTES_PER_DEVICE = 224 << 20, /* of host memory, should every pair of a round be a find */
    BUDGET_SHARE = 4,                  /* and at most one part in this many of what the budget has left */
    GROWTH = 4,                        /* of the candidates met, in a round */

    /* The first round has no cutoffs, so it is just large enough to occupy the device. */
    OPENING_PAIRS_PER_CARD = 8192,
    OPENING_PAIRS_PER_THREAD = 64,
    LEAST_OPENING = 16, /* candidates */

    /* Each group loads or normalises the candidates anew, so it should be large. */
    LEAST_GROUP = 256,
    MOST_GROUP = 2048,
    GROUPS_PER_WORKER = 2
};

static const double MOST_SLICE_CELLS = 0x1p40, SLICE_CELLS_PER_THREAD = 0x1p36;
static const double LEAST_SHARED_CELLS = 0x1p30; /* a smaller slice does not repay a worker's thread */
static const double SECONDS_TO_RANK = 1e-7;      /* one candidate */

/* ---- Groups ---- */

static int64_t enough_groups(wm_crew crew) {
    return crew.count == 1 ? 1 : GROUPS_PER_WORKER * wm_crew_appetite(crew);
}

wm_staff wm_staff_of(wm_crew crew, int64_t queries, int64_t pair_bytes) {
    wm_context *ctx = crew.workers[0].ctx;
    const bool on_cards = crew.count > 1;
    const int64_t devices = wm_divide_up(crew.count, WM_WORKERS_PER_CARD);
    const int64_t bytes = wm_min(devices * MOST_BYTES_PER_DEVICE, wm_memory_left(ctx) / BUDGET_SHARE);
    const int64_t find_bytes = sizeof(wm_find) + sizeof(wm_find) / 4; /* in a list that grows by a quarter */
    return (wm_staff){
        .crew = crew,
        .slice_pairs =
            wm_clamp(bytes / wm_crew_appetite(crew) / (find_bytes + pair_bytes), 1, WM_MOST_SIFTED_PAIRS),
        .slice_cells =
            on_cards ? MOST_SLICE_CELLS : fmin(SLICE_CELLS_PER_THREAD * wm_threads(ctx), MOST_SLICE_CELLS),
        .opening_pairs = on_cards ? OPENING_PAIRS_PER_CARD : OPENING_PAIRS_PER_THREAD * wm_threads(ctx),
        .group_queries =
            (int32_t)wm_clamp(wm_divide_up(queries, enough_groups(crew)), LEAST_GROUP, MOST_GROUP)};
}

static int64_t pairs_in_slice(const wm_staff *staff, double cells) {
    return (int64_t)fmax(fmin(staff->slice_cells / cells, (double)staff->slice_pairs), 1);
}

int32_t wm_group_limit(const wm_staff *staff, double cells, int64_t carried) {
    const int64_t square = (int64_t)sqrt((double)pairs_in_slice(staff, cells));
    return (int32_t)wm_clamp(wm_min(square, staff->slice_pairs / (carried + 1)), 1, staff->group_queries);
}

typedef struct groups {
    const wm_grouping *grouping;
    const wm_staff *staff;
    int64_t *firsts; /* and the end of the last */
    int64_t count, capacity;
} groups;

static wm_status cut_groups(groups *g) {
    wm_context *ctx = g->staff->crew.workers[0].ctx;
    for (int64_t first = 0;; g->count++) {
        const wm_status status = wm_reserve(ctx, g->count + 1, sizeof *g->firsts, &g->firsts, &g->capacity);
        if (status != WM_OK) return status;
        g->firsts[g->count] = first;
        if (first == g->grouping->queries) return WM_OK;
        first += g->grouping->measure(g->grouping->user, first, g->staff);
    }
}

/* `worker` is NULL outside a batch. */
static wm_status search_group(void *user, int64_t group, wm_worker *worker) {
    const groups *g = user;
    wm_staff staff = *g->staff;
    staff.alone = worker;
    const int64_t first = g->firsts[group];
    return g->grouping->search(g->grouping->user, first, (int32_t)(g->firsts[group + 1] - first), &staff);
}

wm_status wm_search_groups(const wm_grouping *grouping, const wm_staff *staff) {
    groups g = {.grouping = grouping, .staff = staff};
    wm_status status = cut_groups(&g);
    if (status == WM_OK && g.count >= enough_groups(staff->crew))
        status = wm_crew_share(staff->crew, g.count, search_group, &g);
    else
        for (int64_t group = 0; group < g.count && status == WM_OK; group++)
            status = search_group(&g, group, NULL);
    wm_free(g.firsts);
    return status;
}

/* ---- Rounds ---- */

typedef struct round_state {
    const wm_contest *contest;
    int64_t begin, end;   /* of its candidates */
    int64_t slice;        /* how many of them a worker takes at once */
    pthread_mutex_t lock; /* over the shortlists */
} round_state;

static wm_status offer_finds(round_state *r, wm_slice slice, const wm_finds *finds) {
    const wm_contest *contest = r->contest;
    wm_status status = WM_OK;
    pthread_mutex_lock(&r->lock);
    for (int64_t i = 0; i < finds->count && status == WM_OK; i++) {
        const wm_find find = finds->items[i];
        const int64_t begin = slice.first + find.candidate;
        const wm_match match = {find.sum, begin, begin + contest->goal.span};
        status = wm_shortlist_offer(contest->ctx, &contest->goal, &contest->shortlists[find.query], match);
    }
    pthread_mutex_unlock(&r->lock);
    return status;
}

static wm_status sift_slice(void *user, int64_t number, wm_worker *worker) {
    round_state *r = user;
    const wm_contest *contest = r->contest;
    const int64_t first = r->begin + number * r->slice;
    const wm_slice slice = {first, (int32_t)wm_min(r->slice, r->end - first), contest->cutoffs};
    wm_finds finds = {0};
    wm_status status = contest->meet(contest->user, worker, slice, &finds);
    if (status == WM_OK) status = offer_finds(r, slice, &finds);
    wm_free(finds.items);
    return status == WM_OK ? wm_progress_add(contest->ctx, (double)contest->queries * slice.count) : status;
}

/* Later candidates lose ties, so the cutoff goes just below the sum to beat. Nothing beats 0. */
static wm_status review_query(void *user, int64_t query, int thread) {
    (void)thread;
    const round_state *r = user;
    const wm_contest *contest = r->contest;
    wm_shortlist *shortlist = &contest->shortlists[query];
    if (r->end == contest->candidates) return wm_shortlist_close(contest->ctx, &contest->goal, shortlist);
    double to_beat = INFINITY;
    const wm_status status = wm_shortlist_review(contest->ctx, &contest->goal, shortlist, r->end, &to_beat);
    if (to_beat < INFINITY)
        contest->cutoffs[query] = fmin(contest->cutoffs[query], to_beat > 0 ? nextafter(to_beat, 0) : -1);
    return status;
}

static wm_status review_round(round_state *r) {
    const wm_contest *contest = r->contest;
    int64_t to_rank = 0;
    if (contest->goal.apart || r->end == contest->candidates)
        for (int32_t q = 0; q < contest->queries; q++) to_rank += contest->shortlists[q].list.count;
    const int threads = wm_threads_for(contest->ctx, (double)to_rank * SECONDS_TO_RANK);
    return wm_parallel_for(contest->ctx, threads, contest->queries, review_query, r);
}

static bool is_decided(const wm_contest *contest) {
    for (int32_t q = 0; q < contest->queries; q++)
        if (contest->cutoffs[q] >= 0) return false;
    return true;
}

/* Enough to give cutoffs. Matches that must lie apart leave about a third of a span between them. */
static int64_t opening_of(const wm_contest *contest, const wm_staff *staff) {
    const wm_goal *goal = &contest->goal;
    const double needed = ((double)goal->k + 1) * (goal->apart ? 1.5 * goal->span : 1);
    const int64_t least = wm_max(staff->opening_pairs / contest->queries, LEAST_OPENING);
    return wm_max((int64_t)fmin(needed, (double)contest->candidates), least);
}

/* The slices that each worker may take in a round. A small budget makes them small, but need not shorten the
 * round, which starts the workers' threads, unless their finds must all wait for its end. */
static int64_t turns_of(const wm_contest *contest, const wm_staff *staff) {
    const bool must_review = staff->crew.count == 1 || staff->alone || contest->goal.apart;
    return must_review ? 1 : WM_MOST_SIFTED_PAIRS / staff->slice_pairs;
}

/* Moves on to the next round's candidates, and gives the number of its slices. */
static int64_t plan_round(round_state *r, const wm_staff *staff) {
    const wm_contest *contest = r->contest;
    const int64_t most_slices = staff->alone ? 1 : wm_crew_appetite(staff->crew);
    const int64_t most_in_slice = wm_max(pairs_in_slice(staff, contest->cells) / contest->queries, 1);
    r->begin = r->end;
    const int64_t wanted = wm_max(opening_of(contest, staff), (GROWTH - 1) * r->begin);
    const int64_t most = turns_of(contest, staff) * most_slices * most_in_slice;
    const int64_t count = wm_min(wm_min(wanted, most), contest->candidates - r->begin);
    const double repaid = (double)count * contest->queries * contest->cells / LEAST_SHARED_CELLS;
    r->end = r->begin + count;
    r->slice =
        wm_min(wm_divide_up(count, (int64_t)fmax(fmin(repaid, (double)most_slices), 1)), most_in_slice);
    return wm_divide_up(count, r->slice);
}

wm_status wm_contest_hold(const wm_contest *contest, const wm_staff *staff) {
    round_state r = {.contest = contest, .lock = PTHREAD_MUTEX_INITIALIZER};
    wm_status status = WM_OK;
    while (status == WM_OK && r.end < contest->candidates) {
        if (is_decided(contest)) {
            status = wm_progress_add(contest->ctx,
                                     (double)contest->queries * (double)(contest->candidates - r.end));
            r.end = contest->candidates;
        } else {
            const int64_t slices = plan_round(&r, staff);
            status = staff->alone ? sift_slice(&r, 0, staff->alone)
                                  : wm_crew_share(staff->crew, slices, sift_slice, &r);
        }
        if (status == WM_OK) status = review_round(&r);
    }
    pthread_mutex_destroy(&r.lock);
    return status;
}

wm_status wm_contest_reap(const wm_contest *contest, int64_t first, const int64_t *order,
                          wm_harvest *harvest) {
    wm_status status = WM_OK;
    for (int32_t q = 0; q < contest->queries && status == WM_OK; q++) {
        const wm_match_list *list = &contest->shortlists[q].list;
        status = wm_harvest_add(harvest, order ? order[first + q] : first + q, list->items, list->count);
        wm_shortlist_free(&contest->shortlists[q]);
    }
    return status;
}

wm_status wm_contest_open(wm_contest *contest, double cutoff) {
    wm_context *ctx = contest->ctx;
    wm_status status =
        wm_alloc_zeroed(ctx, contest->queries, sizeof *contest->shortlists, &contest->shortlists);
    if (status == WM_OK)
        status = wm_alloc(ctx, contest->queries, sizeof *contest->cutoffs, &contest->cutoffs);
    for (int32_t q = 0; q < contest->queries && status == WM_OK; q++) contest->cutoffs[q] = cutoff;
    return status;
}

void wm_contest_close(wm_contest *contest) {
    for (int32_t q = 0; contest->shortlists && q < contest->queries; q++)
        wm_shortlist_free(&contest->shortlists[q]);
    wm_free(contest->shortlists);
    wm_free(contest->cutoffs);
}
