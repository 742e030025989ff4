/* Shares a query out in *rounds*. Each thread takes runs, or visits left over from earlier rounds, and walks
 * them to the end. The first that finds nothing to take, or no room in the output, ends the round. The others
 * soon notice, and what is on their stacks is pooled for the next. So a heavy window is split just when a
 * thread would be idle, and no thread ever waits for another.
 *
 * The first round is a short one on the calling thread, and is all that a small query needs. */
#include "spatial/cpu/query.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/progress.h"
#include "runtime/threads.h"
#include "spatial/atomic.h"

enum {
    STINT = 200000,     /* the effort between two looks at whether to go on, which repays starting a thread */
    MOST_CLAIMED = 16,  /* runs that a thread takes at once, since neighbours visit the same boxes */
    SAMPLED_RUNS = 256, /* to tell by how much a query is too large */
    GUESSED_PER_WINDOW = 8, /* pairs; pages that are never written cost nothing */
    GROWTH = 4
};

typedef struct hand {
    wm_descent walk;
    int64_t next_run, end_run; /* that it has claimed */
    int64_t total;             /* of its tallies */
} hand;

typedef struct search {
    _Atomic int64_t next_run, listed;
    char apart[WM_ALIGNMENT]; /* those change all the time, and the rest is read all the time */

    wm_context *ctx;
    const wm_box_query *query;
    wm_walker walker;
    int64_t runs, stride; /* run i is the query's run i * stride */

    bool listing;
    uint64_t *words;
    int64_t capacity;

    const int32_t *rows;
    int64_t *counts; /* NULL if only the total is wanted */
    int64_t total;

    hand *hands;
    int threads;
    wm_visit *pool;
    int64_t pool_capacity;
    _Atomic int64_t pooled;
    _Atomic bool ending;
} search;

static wm_visit root_visit(const search *s, int64_t run) {
    return (wm_visit){(int32_t)(run * s->stride), s->query->tree->levels - 1, 0, UINT32_MAX};
}

static bool claim_runs(search *s, hand *h) {
    const int64_t count = wm_clamp((s->runs - s->next_run) / (4 * (int64_t)s->threads), 1, MOST_CLAIMED);
    h->next_run = atomic_fetch_add(&s->next_run, count);
    h->end_run = wm_min(h->next_run + count, s->runs);
    return h->next_run < h->end_run;
}

/* The pool comes before new runs, which keeps it small. */
static bool take_visit(search *s, hand *h) {
    const bool claimed = h->next_run < h->end_run;
    const int64_t place = claimed || s->pooled <= 0 ? -1 : --s->pooled;
    if (place < 0 && !claimed && !claim_runs(s, h)) return false;
    h->walk.stack[h->walk.depth++] = place < 0 ? root_visit(s, h->next_run++) : s->pool[place];
    return true;
}

static void hand_in_tallies(const search *s, hand *h, int64_t run) {
    for (int w = 0; w < WM_FANOUT; w++) {
        const int64_t tally = h->walk.tallies[w];
        if (tally && s->counts) wm_atomic_add(&s->counts[s->rows[run * WM_FANOUT + w]], tally);
        h->total += tally;
        h->walk.tallies[w] = 0;
    }
}

/* Tells whether there was room. */
static bool hand_in_words(search *s, wm_descent *walk) {
    if (walk->listed == 0) return true;
    int64_t place = s->listed;
    do {
        if (walk->listed > s->capacity - place) return false;
    } while (!atomic_compare_exchange_weak(&s->listed, &place, place + walk->listed));
    memcpy(s->words + place, walk->words, (size_t)walk->listed * sizeof *s->words);
    walk->listed = 0;
    return true;
}

/* Tells whether the thread could go on. */
static bool work_a_stint(search *s, hand *h) {
    wm_descent *walk = &h->walk;
    for (walk->effort = 0; walk->effort < STINT;) {
        if (walk->depth == 0 && !take_visit(s, h)) return false;
        const int64_t run = walk->stack[0].run;
        s->walker(s->query, walk, STINT);
        if (!s->listing) hand_in_tallies(s, h, run);
        if (walk->listed >= WM_WALK_WORDS && !hand_in_words(s, walk)) return false;
    }
    return true;
}

static wm_status take_part(void *user, int64_t item, int thread) {
    (void)thread;
    search *s = user;
    wm_status status = WM_OK;
    while (status == WM_OK && work_a_stint(s, &s->hands[item]) && !s->ending)
        status = wm_progress_add(s->ctx, 0);
    s->ending = true;
    return status;
}

static wm_status pool_leftovers(search *s, hand *h) {
    int64_t count = wm_max(s->pooled, 0);
    const int64_t added = h->walk.depth + wm_max(h->end_run - h->next_run, 0);
    const wm_status status = wm_reserve(s->ctx, count + added, sizeof *s->pool, &s->pool, &s->pool_capacity);
    if (status != WM_OK) return status;
    while (h->next_run < h->end_run) s->pool[count++] = root_visit(s, --h->end_run);
    while (h->walk.depth > 0) s->pool[count++] = h->walk.stack[--h->walk.depth];
    s->pooled = count;
    s->total += h->total;
    h->total = 0;
    return WM_OK;
}

static int64_t visits_left(const search *s) { return s->pooled + wm_max(s->runs - s->next_run, 0); }

/* Makes room for `needed` words, and if there is more to come for as many more as seem likely. */
static wm_status make_room(search *s, int64_t needed) {
    const int64_t ample = visits_left(s) ? 2 * needed : needed;
    if (wm_min(ample, s->query->most) <= s->capacity) return WM_OK;
    const int64_t likely = wm_max(GROWTH * needed, GUESSED_PER_WINDOW * s->query->windows.count);
    const int64_t affordable = s->capacity + wm_memory_left(s->ctx) / 2 / (int64_t)sizeof *s->words;
    const int64_t room = visits_left(s) ? wm_min(wm_min(likely, affordable), s->query->most) : 0;
    const wm_status status = wm_resize(s->ctx, wm_max(room, needed), sizeof *s->words, &s->words);
    if (status == WM_OK) s->capacity = wm_max(room, needed);
    return status;
}

static bool gave_up(const search *s) { return s->listing && s->total > s->query->most; }

static wm_status collect_words(search *s) {
    s->total = s->listed;
    for (int i = 0; i < s->threads; i++) s->total += s->hands[i].walk.listed;
    if (gave_up(s)) return WM_OK;
    const wm_status status = make_room(s, s->total);
    for (int i = 0; i < s->threads && status == WM_OK; i++) hand_in_words(s, &s->hands[i].walk);
    return status;
}

/* With too few visits to go round, it lasts one stint, which leaves more. */
static wm_status run_round(search *s, bool brief) {
    const int threads = (int)wm_min(s->threads, visits_left(s));
    s->ending = brief || threads < s->threads;
    wm_status status = wm_parallel_for(s->ctx, threads, threads, take_part, s);
    for (int i = 0; i < threads && status == WM_OK; i++) status = pool_leftovers(s, &s->hands[i]);
    return status == WM_OK && s->listing ? collect_words(s) : status;
}

static bool is_over(const search *s) { return visits_left(s) == 0 || gave_up(s); }

/* Under a tight budget there are fewer threads, down to the caller with the hand that it has. */
static wm_status run_later_rounds(search *s) {
    hand *team = NULL;
    const int64_t threads = wm_min(wm_threads(s->ctx), wm_memory_left(s->ctx) / 8 / (int64_t)sizeof *team);
    wm_status status = threads > 1 ? wm_alloc_zeroed(s->ctx, threads, sizeof *team, &team) : WM_OK;
    if (team) {
        s->hands = team;
        s->threads = (int)threads;
    }
    while (status == WM_OK && !is_over(s)) status = run_round(s, false);
    wm_free(team);
    return status;
}

static wm_status run_search(search *s) {
    hand own = {0};
    s->runs = wm_divide_up(s->query->windows.count, WM_FANOUT * s->stride);
    s->hands = &own;
    s->threads = 1;
    wm_status status = run_round(s, true);
    if (status == WM_OK && !is_over(s)) status = run_later_rounds(s);
    s->hands = NULL;
    wm_free(s->pool);
    return status;
}

/* From the tallies of evenly spaced runs, and knowing that there are at least `found` pairs. */
static wm_status estimate_excess(wm_context *ctx, const wm_box_kernels *kernels, wm_box_query *query,
                                 int64_t found) {
    const int64_t stride = wm_divide_up(query->windows.count, (int64_t)WM_FANOUT * SAMPLED_RUNS);
    search sample = {.ctx = ctx, .query = query, .walker = kernels->tally, .stride = stride};
    const wm_status status = run_search(&sample);
    const double pairs = wm_greater((double)sample.total * (double)stride, (double)found);
    if (status == WM_OK) query->excess = pairs / (double)wm_max(query->most, 1);
    return status;
}

wm_status wm_list_matches(wm_worker *worker, const wm_box_kernels *kernels, wm_box_query *query,
                          wm_words *out) {
    search s = {.ctx = worker->ctx, .query = query, .walker = kernels->list, .stride = 1, .listing = true};
    const wm_status status = run_search(&s);
    *out = (wm_words){.loan = {.data = s.words, .worker = worker}, .count = s.listed};
    if (status == WM_OK && !gave_up(&s)) return WM_OK;
    wm_repay(&out->loan);
    out->count = 0;
    return status == WM_OK ? estimate_excess(s.ctx, kernels, query, s.total) : status;
}

wm_status wm_tally_matches(wm_context *ctx, const wm_box_kernels *kernels, const wm_box_query *query,
                           const int32_t *rows, int64_t *counts) {
    search s = {.ctx = ctx, .query = query, .walker = kernels->tally, .stride = 1, .rows = rows};
    s.counts = counts;
    return run_search(&s);
}
