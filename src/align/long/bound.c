/* A lower bound on a pair's score: that of a real alignment, through a chain of anchors. The nearer it comes
 * to the best, the less of the matrix the first pass has to fill. */
#include "align/long/anchors.h"
#include "align/long/group.h"
#include "runtime/spill.h"
#include "runtime/threads.h"

/* Anchors repay their cost if the shorter side, squared, has more cells. */
enum { ANCHORED_CELLS = 1 << 22, ANCHORED_CELLS_ON_A_CARD = 1 << 30 };

/* A link between two anchors is aligned in a strip: their diagonals, and a few more on each side. */
enum { STRIP_MARGIN = 8, WIDEST_STRIP = 2048, MOST_STRIP_CELLS = 1 << 20, LINKS_PER_TASK = 512 };

#define IMPOSSIBLE (INT64_MIN / 2)

/* ---- Paths from corner to corner ---- */

static int32_t substitution(const wm_scoring *scoring, const wm_area *area, int64_t i, int64_t j) {
    const uint8_t down = area->row_codes[i], across = area->column_codes[j];
    return area->transposed ? scoring->substitution[across][down] : scoring->substitution[down][across];
}

static int64_t corner_gap(const wm_scoring *scoring, wm_area area) {
    return wm_gap_cost(scoring, wm_max(area.rows - area.columns, area.columns - area.rows));
}

/* A diagonal and a gap, whatever the letters are. */
static int64_t worst_path(const wm_scoring *scoring, wm_area area) {
    return wm_min(area.rows, area.columns) * scoring->lowest - corner_gap(scoring, area);
}

/* The two corners' diagonals, and a gap between them where that does most good. */
static int64_t straight_path(const wm_scoring *scoring, wm_area area) {
    const int64_t pairs = wm_min(area.rows, area.columns);
    int64_t before = 0, after = 0;
    for (int64_t k = 0; k < pairs; k++) {
        before += substitution(scoring, &area, k, k);
        after = wm_max(after + substitution(scoring, &area, area.rows - pairs + k, area.columns - pairs + k),
                       before);
    }
    return after - corner_gap(scoring, area);
}

/* Gotoh's recurrence on the area's diagonals. Entry k of a row is on the diagonal k above the lowest. */
static int64_t best_path(const wm_scoring *scoring, wm_area area) {
    const int64_t open = scoring->gap_open, extend = scoring->gap_extend;
    const int64_t lowest = area.diagonals.lowest, width = area.diagonals.highest - lowest + 1;
    int64_t h[WIDEST_STRIP + 1], f[WIDEST_STRIP + 1];
    for (int64_t k = 0; k <= width; k++) {
        h[k] = k + lowest >= 0 && k < width ? -wm_gap_cost(scoring, k + lowest) : IMPOSSIBLE;
        f[k] = IMPOSSIBLE;
    }
    for (int64_t i = 1; i <= area.rows; i++) {
        const int64_t first = i + lowest, end = wm_min(width, area.columns - first + 1);
        int64_t e = IMPOSSIBLE;
        for (int64_t k = wm_max(-first, 0); k < end; k++) {
            const int64_t j = first + k;
            f[k] = wm_max(h[k + 1] - open, f[k + 1] - extend);
            const int64_t unless_e =
                wm_max(j > 0 ? h[k] + substitution(scoring, &area, i - 1, j - 1) : IMPOSSIBLE, f[k]);
            h[k] = wm_max(unless_e, e);
            e = wm_max(unless_e - open, e - extend);
        }
    }
    return h[area.columns - area.rows - lowest];
}

static int64_t good_path(const wm_scoring *scoring, wm_area area) {
    const wm_diagonals strip = wm_diagonals_of_band(STRIP_MARGIN, area.rows, area.columns);
    area.diagonals.lowest = (int32_t)wm_max(area.diagonals.lowest, strip.lowest);
    area.diagonals.highest = (int32_t)wm_min(area.diagonals.highest, strip.highest);
    const int64_t width = (int64_t)area.diagonals.highest - area.diagonals.lowest + 1;
    const int64_t straight = straight_path(scoring, area);

    /* Leaving the diagonal and coming back takes two gaps. */
    const int64_t detour = (int64_t)area.rows * scoring->highest - 2 * (int64_t)scoring->gap_open;
    if (area.rows == area.columns && straight >= detour) return straight;
    return width <= WIDEST_STRIP && width * area.rows <= MOST_STRIP_CELLS ? best_path(scoring, area)
                                                                          : straight;
}

/* ---- A chain ---- */

typedef struct route {
    const wm_scoring *scoring;
    wm_align_mode mode;
    wm_area area;
    wm_chain chain;
    int64_t *links; /* the score from each point to the next */
} route;

static wm_status score_links(void *user, int64_t task, int thread) {
    (void)thread;
    const route *r = user;
    const wm_point *points = r->chain.points;
    for (int64_t k = task * LINKS_PER_TASK; k < wm_min((task + 1) * LINKS_PER_TASK, r->chain.count - 1); k++)
        r->links[k] = good_path(r->scoring, wm_area_between(r->area, points[k], points[k + 1]));
    return WM_OK;
}

/* How far a path must go to an end that is at most this far. It keeps to its diagonal if it can. */
static wm_point way_out(const route *r, int32_t rows, int32_t columns) {
    const wm_freedom free = wm_freedom_of(r->mode, r->area);
    const int32_t diagonal = r->mode == WM_LOCAL ? 0 : (int32_t)wm_min(rows, columns);
    return (wm_point){free.rows ? diagonal : rows, free.columns ? diagonal : columns};
}

static wm_area head_of(const route *r, int64_t k) {
    const wm_point at = r->chain.points[k], way = way_out(r, at.row, at.column);
    return wm_area_between(r->area, (wm_point){at.row - way.row, at.column - way.column}, at);
}

static wm_area tail_of(const route *r, int64_t k) {
    const wm_point at = r->chain.points[k],
                   way = way_out(r, r->area.rows - at.row, r->area.columns - at.column);
    return wm_area_between(r->area, at, (wm_point){at.row + way.row, at.column + way.column});
}

/* Some consecutive links, from point `first` to point `last`. */
typedef struct run {
    int64_t first, last, score;
} run;

/* Chooses a run by Kadane's method, supposing the worst of its head and tail, and then aligns those. */
static int64_t score_best_run(const route *r) {
    run current = {0}, best = {0};
    int64_t head = IMPOSSIBLE, best_total = IMPOSSIBLE;
    for (int64_t k = 0; k < r->chain.count; k++) {
        if (k > 0) current = (run){current.first, k, current.score + r->links[k - 1]};
        const int64_t fresh = worst_path(r->scoring, head_of(r, k));
        if (fresh > head + current.score) {
            head = fresh;
            current = (run){k, k, 0};
        }
        const int64_t total = head + current.score + worst_path(r->scoring, tail_of(r, k));
        if (total > best_total) {
            best_total = total;
            best = current;
        }
    }
    return good_path(r->scoring, head_of(r, best.first)) + best.score +
           good_path(r->scoring, tail_of(r, best.last));
}

static wm_status raise_bound(const wm_long_job *job, wm_area area, int threads, int32_t *bound) {
    wm_context *ctx = wm_context_of(job);
    route r = {.scoring = job->rules.scoring, .mode = job->rules.mode, .area = area};
    wm_status status = wm_find_anchors(ctx, area, r.scoring->alphabet, threads, &r.chain);
    if (status == WM_OK) status = wm_alloc_or_spill(ctx, r.chain.count, sizeof *r.links, &r.links);
    if (status == WM_OK)
        status = wm_parallel_for(ctx, threads, wm_divide_up(r.chain.count, LINKS_PER_TASK), score_links, &r);
    if (status == WM_OK) *bound = (int32_t)wm_max(*bound, score_best_run(&r));
    wm_free(r.links);
    wm_free(r.chain.points);
    return status;
}

/* ---- A group ---- */

typedef struct bounder {
    const wm_group *group;
    int64_t anchored_cells;
    int threads_per_pair;
} bounder;

static bool wants_anchors(const bounder *b, wm_area area) {
    return (int64_t)area.columns * area.columns > b->anchored_cells;
}

static wm_status bound_pair(void *user, int64_t k, int thread) {
    (void)thread;
    const bounder *b = user;
    const wm_long_job *job = b->group->job;
    const wm_long_pair given = job->pairs[b->group->first + k];
    wm_findings *pair = &b->group->pairs[k];
    pair->bound = (int32_t)wm_least_score(job->rules, given.query.length, given.target.length);
    wm_status status = WM_OK;
    for (int strand = 0; strand < wm_strand_count(job) && wants_anchors(b, pair->plus) && status == WM_OK;
         strand++)
        status = raise_bound(job, wm_area_on_strand(pair, strand == 1), b->threads_per_pair, &pair->bound);
    return status;
}

wm_status wm_find_bounds(wm_group *group) {
    const double seconds_per_row = 1e-8;
    const wm_long_job *job = group->job;
    wm_context *ctx = wm_context_of(job);
    bounder b = {.group = group, .anchored_cells = job->tuning.anchored_cells};
    if (!b.anchored_cells)
        b.anchored_cells = wm_card_allowance(job->crew) ? ANCHORED_CELLS_ON_A_CARD : ANCHORED_CELLS;
    int64_t pairs = 0, rows = 0;
    for (int64_t k = 0; k < group->count; k++) {
        if (!wants_anchors(&b, group->pairs[k].plus)) continue;
        pairs++;
        rows += group->pairs[k].plus.rows;
    }
    const int threads = wm_threads_for(ctx, (double)rows * seconds_per_row),
              at_once = (int)wm_clamp(pairs, 1, threads);
    b.threads_per_pair = threads / at_once;
    return wm_parallel_for(ctx, at_once, group->count, bound_pair, &b);
}
