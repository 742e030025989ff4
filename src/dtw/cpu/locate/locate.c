/* Dealing descents to the threads. */
#include "dtw/cpu/locate/locate.h"

#include "dtw/call.h"
#include "dtw/cpu/locate/descent.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"

extern const wm_descent_kernel WM_SIMD_NAMES(wm_descent_kernel);
static const wm_descent_kernel *const KERNELS[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_descent_kernel);

/* The threads of an operation, and what their descents share. */
typedef struct team {
    wm_context *ctx;
    const wm_warp_rules *rules;
    const wm_rack *queries;
    const char *signal;

    const wm_descent_kernel *kernel;
    int threads;
    char *memory;
    int64_t share; /* the bytes of each thread */
} team;

/* Takes as many threads as the work repays and the budget allows. The caller frees t->memory. */
static wm_status form_team(team *t, double cells) {
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(t->ctx, &isa);
    if (status != WM_OK) return status;
    t->kernel = KERNELS[isa];
    t->share = t->kernel->bytes(t->rules, t->queries->longest);
    t->threads = (int)wm_clamp(wm_memory_left(t->ctx) / 2 / t->share, 1,
                               wm_threads_for(t->ctx, wm_core_seconds(t->rules, cells)));
    return wm_alloc(t->ctx, t->threads, (size_t)t->share, &t->memory);
}

static wm_descent descent_of(const team *t, int thread, int32_t query, int64_t first, int64_t rows) {
    const wm_span span = wm_rack_span(t->queries, query);
    return (wm_descent){.rules = t->rules,
                        .query = (const char *)t->queries->samples + span.start * wm_sample_bytes(t->rules),
                        .signal = t->signal + first * wm_row_bytes(t->rules),
                        .rows = rows,
                        .columns = span.length,
                        .memory = t->memory + thread * t->share};
}

/* Takes the endings of `count` rows, of which the first is `row` rows past the run-up. */
typedef void (*receiver)(void *user, int64_t row, const wm_ending *endings, int64_t count);

static wm_status descend(const team *t, wm_descent descent, int64_t run_up, receiver receive, void *user) {
    enum { VALUES_BETWEEN_POLLS = 1 << 24 };
    const int64_t values = (int64_t)WM_DESCENT_ROWS * descent.columns * t->rules->channels;
    int64_t unpolled = 0;
    wm_status status = WM_OK;
    for (int64_t row = 0; row < descent.rows && status == WM_OK; row += WM_DESCENT_ROWS) {
        wm_ending endings[WM_DESCENT_ROWS];
        t->kernel->advance(&descent, endings);
        const int64_t begin = wm_max(row, run_up), end = wm_min(row + WM_DESCENT_ROWS, descent.rows);
        if (begin < end) receive(user, begin - run_up, endings + (begin - row), end - begin);
        unpolled += values;
        if (unpolled < VALUES_BETWEEN_POLLS) continue;
        unpolled = 0;
        status = wm_progress_add(t->ctx, 0);
    }
    return status;
}

/* ---- Profiles ---- */

/* Some of a query's rows, counted from the profile's first. */
typedef struct piece {
    int64_t begin, end;
    int32_t query, bin;
    wm_low *lows; /* the query's */
    wm_low head;  /* for a bin that an earlier piece begins */
} piece;

typedef struct profile_job {
    team team;
    const wm_profile *profile;
    double cells;
    piece *pieces;
    int64_t count;
} profile_job;

static int64_t least_run_up(const wm_profile *profile, int32_t length) {
    return wm_max(2 * (int64_t)length + 64, profile->run_up);
}

/* A query is cut to give every thread work and, where the run-ups cost little, to let them all end together.
 */
static int64_t count_pieces(const profile_job *job, int32_t length) {
    enum { PIECES_PER_THREAD = 8, CHEAP_RUN_UPS = 32 };
    if (job->team.threads == 1) return 1;
    const int64_t rows = job->profile->end - job->profile->begin,
                  run_ups = rows / least_run_up(job->profile, length);
    const double shares = (double)rows * length / job->cells * job->team.threads;
    const int64_t needed = wm_min((int64_t)ceil(shares), 2 * run_ups);
    const int64_t wanted = wm_min((int64_t)ceil(shares * PIECES_PER_THREAD), run_ups / CHEAP_RUN_UPS);
    return needed ? needed * wm_max(wanted / needed, 1) : 1;
}

/* The pieces of the longest queries come first. */
static wm_status cut_profile(profile_job *job) {
    const wm_profile *p = job->profile;
    const int64_t rows = p->end - p->begin, bins = wm_divide_up(rows, p->bin);
    for (int32_t i = 0; i < p->queries.count; i++)
        job->count += count_pieces(job, wm_rack_span(&p->queries, i).length);
    const wm_status status = wm_alloc(job->team.ctx, job->count, sizeof *job->pieces, &job->pieces);
    if (status != WM_OK) return status;
    piece *next = job->pieces;
    for (int32_t i = p->queries.count - 1; i >= 0; i--) {
        const wm_span span = wm_rack_span(&p->queries, i);
        const int64_t count = count_pieces(job, span.length);
        for (int64_t k = 0; k < count; k++)
            *next++ = (piece){.begin = rows * k / count,
                              .end = rows * (k + 1) / count,
                              .query = i,
                              .bin = p->bin,
                              .lows = p->lows + span.number * bins,
                              .head = {INFINITY, 0}};
    }
    return WM_OK;
}

typedef struct binning {
    piece *piece;
    int64_t origin; /* the profile's first row */
} binning;

static void lower_bins(void *user, int64_t row, const wm_ending *endings, int64_t count) {
    const binning *b = user;
    piece *p = b->piece;
    const int64_t first = p->begin + row;
    for (int64_t at = first, bin = first / p->bin; at < first + count; bin++) {
        const int64_t top = bin * p->bin, end = wm_min(top + p->bin, first + count);
        wm_low *kept = top < p->begin ? &p->head : &p->lows[bin];
        wm_low low = at == top ? (wm_low){INFINITY, 0} : *kept;
        for (; at < end; at++)
            if (__builtin_expect(endings[at - first].sum < low.bound, 0))
                low = (wm_low){endings[at - first].sum, b->origin + at};
        *kept = low;
    }
}

/* A long piece can afford a longer run-up, which makes more of its bounds exact. */
static wm_status profile_piece(void *user, int64_t item, int thread) {
    enum { ROWS_PER_RUN_UP = 64 };
    const profile_job *job = user;
    piece p = job->pieces[item];
    const int64_t origin = job->profile->begin, begin = origin + p.begin;
    const int64_t least = least_run_up(job->profile, wm_rack_span(job->team.queries, p.query).length);
    const int64_t run_up = wm_min(wm_max(least, (p.end - p.begin) / ROWS_PER_RUN_UP), begin);
    wm_descent descent = descent_of(&job->team, thread, p.query, begin - run_up, run_up + p.end - p.begin);
    descent.fresh = run_up == begin;
    const wm_status status = descend(&job->team, descent, run_up, lower_bins, &(binning){&p, origin});
    job->pieces[item].head = p.head;
    return status;
}

static wm_status profile_pieces(profile_job *job) {
    wm_status status = cut_profile(job);
    if (status == WM_OK)
        status = wm_parallel_for(job->team.ctx, job->team.threads, job->count, profile_piece, job);
    for (int64_t i = 0; i < job->count && status == WM_OK; i++) {
        const piece *p = &job->pieces[i];
        wm_low *low = &p->lows[p->begin / p->bin];
        if (p->head.bound < low->bound) *low = p->head;
    }
    wm_free(job->pieces);
    return status;
}

/* ---- Profiles in fixed tiles ---- */

/* A tile is a piece that begins a bin. */
typedef struct tile {
    piece piece;
    int64_t run_up;
    float *column; /* its part of a memo, or NULL */
} tile;

static wm_memo memo_of(const wm_profile *profile, wm_span query) {
    return profile->memos ? profile->memos[query.number] : (wm_memo){NULL, 0};
}

/* It takes the run-up too. A descent has read a row of its left border before it gives that row's ending, so
 * the new column can replace the old. */
static void take_tile_rows(void *user, int64_t row, const wm_ending *endings, int64_t count) {
    tile *t = user;
    if (t->column)
        for (int64_t i = 0; i < count; i++) t->column[row + i] = (float)endings[i].sum;
    const int64_t skipped = wm_max(t->run_up - row, 0);
    if (skipped < count)
        lower_bins(&(binning){&t->piece, 0}, row + skipped - t->run_up, endings + skipped, count - skipped);
}

/* The tiles of the longest queries come first. */
static wm_status profile_tile(void *user, int64_t item, int thread) {
    const profile_job *job = user;
    const wm_profile *p = job->profile;
    const int64_t tiles = wm_divide_up(p->end, p->tile), number = item % tiles;
    const int64_t begin = number * p->tile, end = wm_min(begin + p->tile, p->end);
    const int32_t query = p->queries.count - 1 - (int32_t)(item / tiles);
    const wm_span span = wm_rack_span(&p->queries, query);
    const wm_memo memo = memo_of(p, span);
    tile t = {.piece = {.begin = begin,
                        .bin = p->bin,
                        .lows = p->lows + span.number * wm_divide_up(p->end, p->bin)},
              .run_up = number ? p->run_up : 0};
    if (memo.column) t.column = (float *)memo.column + number * (p->tile + p->run_up);

    wm_descent descent = descent_of(&job->team, thread, query, begin - t.run_up, t.run_up + end - begin);
    descent.fresh = true;
    descent.query = (const char *)descent.query + memo.done * (int64_t)sizeof(float);
    descent.columns -= memo.done;
    descent.left = memo.done ? t.column : NULL;
    return descend(&job->team, descent, 0, take_tile_rows, &t);
}

static wm_status profile_tiles(profile_job *job) {
    const wm_profile *p = job->profile;
    return wm_parallel_for(job->team.ctx, job->team.threads, p->queries.count * wm_divide_up(p->end, p->tile),
                           profile_tile, job);
}

wm_status wm_cpu_profile(wm_worker *worker, const wm_warp_rules *rules, const wm_profile *profile) {
    profile_job job = {
        .team = {.ctx = worker->ctx, .rules = rules, .queries = &profile->queries, .signal = profile->signal},
        .profile = profile};
    if (profile->begin == profile->end) return WM_OK;
    for (int32_t i = 0; i < profile->queries.count; i++) {
        const wm_span span = wm_rack_span(&profile->queries, i);
        job.cells += (double)(profile->end - profile->begin) * (span.length - memo_of(profile, span).done);
    }
    wm_status status = form_team(&job.team, job.cells);
    if (status == WM_OK) status = profile->tile ? profile_tiles(&job) : profile_pieces(&job);
    wm_free(job.team.memory);
    return status;
}

/* ---- Stretches ---- */

typedef struct follow_job {
    team team;
    const wm_stretches *stretches;
    int64_t *offsets; /* of each stretch's endings */
} follow_job;

typedef struct keeping {
    wm_stretch stretch;
    wm_ending *endings;
    wm_best_ending *best;
} keeping;

/* A descent counts begins from its own first row. */
static wm_ending in_signal(const keeping *k, wm_ending ending) {
    return (wm_ending){ending.sum,
                       ending.begin == WM_BEGUN_ABOVE ? ending.begin : k->stretch.first + ending.begin};
}

static void keep_endings(void *user, int64_t row, const wm_ending *endings, int64_t count) {
    const keeping *k = user;
    for (int64_t i = 0; i < count; i++) k->endings[row + i] = in_signal(k, endings[i]);
}

static void keep_best(void *user, int64_t row, const wm_ending *endings, int64_t count) {
    const keeping *k = user;
    const int64_t first = k->stretch.first + k->stretch.rows - k->stretch.endings + row;
    for (int64_t i = 0; i < count; i++)
        if (row + i == 0 || endings[i].sum < k->best->ending.sum)
            *k->best = (wm_best_ending){in_signal(k, endings[i]), first + i};
}

static wm_status follow_stretch(void *user, int64_t item, int thread) {
    const follow_job *job = user;
    const wm_stretches *all = job->stretches;
    const wm_stretch stretch = all->list[item];
    wm_descent descent = descent_of(&job->team, thread, stretch.query, stretch.first, stretch.rows);
    descent.fresh = stretch.fresh;
    descent.traced = true;
    keeping k = all->bests ? (keeping){stretch, .best = all->bests + item}
                           : (keeping){stretch, .endings = all->endings + job->offsets[item]};
    return descend(&job->team, descent, stretch.rows - stretch.endings, all->bests ? keep_best : keep_endings,
                   &k);
}

wm_status wm_cpu_follow(wm_worker *worker, const wm_warp_rules *rules, const wm_stretches *stretches) {
    follow_job job = {.team = {.ctx = worker->ctx,
                               .rules = rules,
                               .queries = &stretches->queries,
                               .signal = stretches->signal},
                      .stretches = stretches};
    wm_status status = wm_alloc(worker->ctx, stretches->count, sizeof *job.offsets, &job.offsets);
    if (status != WM_OK) return status;
    double cells = 0;
    for (int64_t i = 0, offset = 0; i < stretches->count; i++) {
        const wm_stretch *stretch = &stretches->list[i];
        job.offsets[i] = offset;
        offset += stretch->endings;
        cells += (double)stretch->rows * wm_rack_span(&stretches->queries, stretch->query).length;
    }
    status = form_team(&job.team, cells);
    if (status == WM_OK)
        status = wm_parallel_for(worker->ctx, job.team.threads, stretches->count, follow_stretch, &job);
    wm_free(job.offsets);
    wm_free(job.team.memory);
    return status;
}
