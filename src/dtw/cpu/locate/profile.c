/* The lows of a signal's bins, in pieces for the threads or in fixed tiles. */
#include "dtw/cpu/locate/locate.h"
#include "dtw/cpu/locate/team.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/threads.h"

/* ---- Profiles ---- */

/* Some of a query's rows, counted from the profile's first. */
typedef struct piece {
    int64_t begin, end;
    int32_t query, bin;
    wm_low *lows; /* the query's */
    wm_low head;  /* for a bin that an earlier piece begins */
} piece;

typedef struct profile_job {
    wm_descent_team team;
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

static wm_status lower_bins(void *user, int64_t row, const wm_ending *endings, int64_t count) {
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
    return WM_OK;
}

/* A long piece can afford a longer run-up, which makes more of its bounds exact. */
static wm_status profile_piece(void *user, int64_t item, int thread) {
    enum { ROWS_PER_RUN_UP = 64 };
    const profile_job *job = user;
    piece p = job->pieces[item];
    const int64_t origin = job->profile->begin, begin = origin + p.begin;
    const int64_t least = least_run_up(job->profile, wm_rack_span(job->team.queries, p.query).length);
    const int64_t run_up = wm_min(wm_max(least, (p.end - p.begin) / ROWS_PER_RUN_UP), begin);
    wm_descent descent = wm_descent_of(&job->team, thread, p.query, begin - run_up, run_up + p.end - p.begin);
    descent.fresh = run_up == begin;
    const wm_status status = wm_run_descent(&job->team, descent, run_up, lower_bins, &(binning){&p, origin});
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
static wm_status take_tile_rows(void *user, int64_t row, const wm_ending *endings, int64_t count) {
    tile *t = user;
    if (t->column)
        for (int64_t i = 0; i < count; i++) t->column[row + i] = (float)endings[i].sum;
    const int64_t skipped = wm_max(t->run_up - row, 0);
    if (skipped >= count) return WM_OK;
    return lower_bins(&(binning){&t->piece, 0}, row + skipped - t->run_up, endings + skipped,
                      count - skipped);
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

    wm_descent descent = wm_descent_of(&job->team, thread, query, begin - t.run_up, t.run_up + end - begin);
    descent.fresh = true;
    descent.query = (const char *)descent.query + memo.done * (int64_t)sizeof(float);
    descent.columns -= memo.done;
    descent.left = memo.done ? t.column : NULL;
    return wm_run_descent(&job->team, descent, 0, take_tile_rows, &t);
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
    wm_status status = wm_form_descent_team(&job.team, job.cells);
    if (status == WM_OK) status = profile->tile ? profile_tiles(&job) : profile_pieces(&job);
    wm_free(job.team.memory);
    return status;
}
