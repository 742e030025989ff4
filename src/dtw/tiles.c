#include "dtw/tiles.h"

#include "runtime/arithmetic.h"
#include "runtime/threads.h"

/* In cells of one float. A card takes a tenth of a second over the most, and so does a CPU core over its own.
 */
static const double MOST_CELLS_ON_CARD = 0x1p39, MOST_CELLS_ON_CORE = 0x1p32, LEAST_CELLS = 0x1p26;

/* The CPU can be stopped within a tile, so there long pairs need not leave lanes and threads idle. */
enum { LEAST_PAIRS_PER_THREAD = 128 };

/* ---- Work ---- */

static double mean_length(const wm_set *set) { return (double)set->samples / (double)set->count; }

static double samples_in(const wm_set *set, wm_pick pick) {
    return (double)(wm_set_offset(set, pick.first + pick.count) - wm_set_offset(set, pick.first));
}

/* About what share of a matrix the band holds, or more. */
static double band_share(const wm_distance_job *job) {
    const wm_set *a = job->a, *b = job->b;
    const double spread = (double)wm_max(a->longest - b->shortest, b->longest - a->shortest);
    return fmin((spread + 2 * (double)job->rules.radius + 1) / fmax(mean_length(a), mean_length(b)), 1);
}

static double pair_cells(const wm_distance_job *job, int64_t pair) {
    return (double)wm_band_cells(job->rules.radius, wm_set_length(job->a, pair), wm_set_length(job->b, pair));
}

static bool is_even(const wm_distance_job *job) { return !job->a->offsets && !job->b->offsets; }

double wm_tile_cells(const wm_distance_job *job, const wm_tile *tile) {
    if (tile->meeting != WM_ZIPPED)
        return band_share(job) * samples_in(job->a, tile->a) * samples_in(job->b, tile->b) /
               (tile->meeting == WM_TRIANGLE ? 2 : 1);
    if (is_even(job)) return tile->a.count * pair_cells(job, 0);
    double cells = 0;
    for (int32_t i = 0; i < tile->a.count; i++) cells += pair_cells(job, tile->a.first + i);
    return cells;
}

double wm_job_cells(const wm_distance_job *job) {
    const wm_tile whole = {
        {.count = (int32_t)job->a->count}, {.count = (int32_t)job->b->count}, job->meeting};
    return wm_tile_cells(job, &whole);
}

/* ---- What a tile may hold ---- */

typedef struct limits {
    wm_crew crew;
    wm_form form;  /* the largest in which series may be loaded */
    int64_t bytes; /* for each of the two racks */
    double cells;
    int64_t least_pairs; /* whatever their cells */
    int64_t most_pairs;
} limits;

static limits limits_of(const wm_distance_job *job, wm_crew crew) {
    const bool may_overflow = fmax(job->a->magnitude, job->b->magnitude) > WM_SAFE_MAGNITUDE;
    const double weight = (double)wm_sample_bytes(&job->rules) / sizeof(float);
    limits l = {.crew = crew,
                .form = {.wide = job->rules.wide || may_overflow, .scaling = job->scaling},
                .bytes = wm_batch_room(crew) / 3,
                .cells = MOST_CELLS_ON_CARD / weight,
                .least_pairs = 1,
                .most_pairs = INT64_MAX};
    if (crew.count > 1) { /* results come back from the cards through their memory */
        l.cells = fmin(l.cells, fmax(wm_job_cells(job) / wm_crew_appetite(crew), LEAST_CELLS / weight));
        l.most_pairs = wm_max(l.bytes / (int64_t)sizeof(double), 1);
    } else if (!crew.workers[0].card) {
        const int threads = wm_threads(job->a->ctx);
        l.cells = threads * MOST_CELLS_ON_CORE / weight;
        l.least_pairs = threads * LEAST_PAIRS_PER_THREAD;
    }
    return l;
}

static wm_status add_cut(wm_context *ctx, wm_blocks *blocks, int64_t end) {
    const wm_status status =
        wm_reserve(ctx, blocks->count + 2, sizeof *blocks->cuts, &blocks->cuts, &blocks->capacity);
    if (status != WM_OK) return status;
    blocks->cuts[0] = 0;
    blocks->cuts[++blocks->count] = end;
    return WM_OK;
}

/* ---- Zipped sets ---- */

/* Of up to `most` pairs from `first`, those that it takes to reach the limit of cells. */
static int64_t pairs_within(const wm_distance_job *job, const limits *l, int64_t first, int64_t most) {
    int64_t count = 0;
    if (is_even(job))
        count = (int64_t)ceil(l->cells / pair_cells(job, 0));
    else
        for (double cells = 0; count < most && cells < l->cells; count++)
            cells += pair_cells(job, first + count);
    return wm_min(wm_max(count, l->least_pairs), most);
}

static wm_status cut_zipped(const wm_distance_job *job, const limits *l, wm_blocks *blocks) {
    enum { SPAN_BYTES = 32 }; /* an even set is listed too when it follows the order of a ragged one */
    const int64_t most_pairs =
        is_even(job) ? l->most_pairs : wm_clamp(l->bytes / SPAN_BYTES, 1, l->most_pairs);
    wm_status status = WM_OK;
    for (int64_t first = 0; first < job->a->count && status == WM_OK;) {
        const int64_t fit = wm_min(wm_set_fit(job->a, l->crew, &l->form, first, l->bytes),
                                   wm_set_fit(job->b, l->crew, &l->form, first, l->bytes));
        first += pairs_within(job, l, first, wm_min(fit, most_pairs));
        status = add_cut(job->a->ctx, blocks, first);
    }
    return status;
}

/* ---- Crossed sets ---- */

/* The side along `whole` of a rectangle that has this area, and is as square as the other whole allows. */
static double side_of(double area, double whole, double other_whole) {
    return fmin(fmax(sqrt(area), area / other_whole), whole);
}

/* Of up to `most` series from `first`, those that fit in so many samples: at least one. */
static int64_t series_within(const wm_set *set, int64_t first, int64_t most, double samples) {
    int64_t fits = 1;
    for (int64_t too_many = most + 1; fits + 1 < too_many;) {
        const int64_t count = fits + (too_many - fits) / 2;
        if (samples_in(set, (wm_pick){.first = first, .count = (int32_t)count}) <= samples)
            fits = count;
        else
            too_many = count;
    }
    return fits;
}

/* Blocks are evened out, and rounded up by a series so that no sliver is left. */
static wm_status cut_set(const wm_set *set, const limits *l, double samples, double series,
                         wm_blocks *blocks) {
    const double whole = (double)set->samples,
                 even = ceil(whole / ceil(whole / samples) + mean_length(set)) - 1;
    wm_status status = WM_OK;
    for (int64_t first = 0; first < set->count && status == WM_OK;) {
        const int64_t most = wm_min(wm_set_fit(set, l->crew, &l->form, first, l->bytes), (int64_t)series);
        first += series_within(set, first, most, even);
        status = add_cut(set->ctx, blocks, first);
    }
    return status;
}

static wm_status cut_crossed(const wm_distance_job *job, const limits *l, wm_tiling *tiling) {
    const wm_set *a = job->a, *b = job->b;
    const double area =
        fmax(l->cells / band_share(job), (double)l->least_pairs * mean_length(a) * mean_length(b));
    const double pairs = (double)l->most_pairs;
    if (job->meeting == WM_TRIANGLE) /* one on the diagonal has half the cells of the others */
        return cut_set(a, l, sqrt(l->crew.count > 1 ? area : 2 * area), sqrt(pairs), &tiling->rows);

    /* A series cannot be cut, so a long one makes its tiles narrower in the other set. */
    const double across = fmax(side_of(area, (double)b->samples, (double)a->samples), b->longest);
    const double down = fmin(fmax(area / across, a->longest), (double)a->samples);
    const double rows = floor(side_of(pairs, (double)a->count, (double)b->count));
    const wm_status status = cut_set(a, l, down, rows, &tiling->rows);
    if (status != WM_OK) return status;
    return cut_set(b, l, fmax(area / down, 1), fmin(pairs / rows, (double)b->count), &tiling->columns);
}

/* ---- Tilings ---- */

wm_status wm_tiling_plan(const wm_distance_job *job, wm_crew crew, wm_tiling *tiling) {
    *tiling = (wm_tiling){0};
    const limits l = limits_of(job, crew);
    const wm_status status =
        job->meeting == WM_ZIPPED ? cut_zipped(job, &l, &tiling->rows) : cut_crossed(job, &l, tiling);
    const int64_t rows = tiling->rows.count;
    tiling->count =
        job->meeting == WM_TRIANGLE ? rows * (rows + 1) / 2 : rows * wm_max(tiling->columns.count, 1);
    return status;
}

void wm_tiling_free(wm_tiling *tiling) {
    wm_free(tiling->rows.cuts);
    wm_free(tiling->columns.cuts);
}

static wm_pick block_at(const wm_blocks *blocks, int64_t i) {
    return (wm_pick){.first = blocks->cuts[i], .count = (int32_t)(blocks->cuts[i + 1] - blocks->cuts[i])};
}

wm_tile wm_tile_at(const wm_distance_job *job, const wm_tiling *tiling, int64_t index) {
    const wm_blocks *rows = &tiling->rows, *columns = &tiling->columns;
    if (job->meeting == WM_ZIPPED) return (wm_tile){block_at(rows, index), block_at(rows, index), WM_ZIPPED};
    if (job->meeting == WM_CROSSED)
        return (wm_tile){block_at(rows, index / columns->count), block_at(columns, index % columns->count),
                         WM_CROSSED};

    /* Each block meets those that follow it in a circle, up to halfway round. The halved tiles come last. */
    const int64_t turn = tiling->count - 1 - index, one = turn % rows->count;
    const int64_t other = (one + turn / rows->count) % rows->count;
    return (wm_tile){block_at(rows, one), block_at(rows, other), one == other ? WM_TRIANGLE : WM_CROSSED};
}
