/* The recurrence of block.h in the striped layout of Farrar, Bioinformatics 23:156 (2007). With S vectors to
 * a column, lane l of vector k is row l * S + k + 1 of the tile.
 *
 * A lane holds a score less a base for the tile, plus (i + j) * extend. With that tilt, gaps run level and
 * cost only their `toll`, open - extend. So let a gap state be the H from which the gap opened:
 *
 *     X[i][j]   = max(H[i-1][j-1] + s(i, j) + 2 * extend, E[i][j] - toll, and 0 in a local tile)
 *     H[i][j]   = max(X[i][j], F[i][j] - toll)
 *     E[i][j+1] = max(E[i][j], H[i][j])
 *     F[i+1][j] = max(F[i][j], X[i][j])
 *
 * Then F is a running maximum of X, and a scan across the lanes' own maxima tells what enters each from
 * above, as in Snytsar, arXiv:1909.00899. One pass down the vectors ends a column and begins the next.
 *
 * Lanes have 16 bits if the tile's live scores lie close enough together, however high they are. */
#include "align/cpu/block_kernel.h"

#include "align/cpu/block_lanes.h"

_Static_assert(WM_STRIPE + WM_TILE_COLUMNS + 8 < WM_MARGIN_STEPS, "the tilt must fit in the margin");

/* Within a tile a label is twice the number of the state on its edges that it comes from, plus 1 if the state
 * that bears it wins a tie against F. All do but for an E in a transposed tile. */
enum { CORNER = 0, TOP = 2, LEFT = TOP + 2 * WM_TILE_COLUMNS, SOURCES = LEFT + 2 * WM_STRIPE };

/* What a copy of the loop is compiled for. */
typedef struct variant {
    bool local, labelled;
    bool masked; /* the tile is lower than a stripe, or some of it is off the diagonals */
} variant;

/* How the scores of a tile go into lanes. */
typedef struct fitting {
    bool narrow;
    bool local;   /* a path that begins in the tile could matter */
    bool watched; /* it could have a new peak or a new best cell */
    int32_t base;
    int32_t nothing; /* stands for a dead score */
    int32_t cutoff;  /* a lane with no more comes from nothing */
} fitting;

/* What the edges of a tile hold. */
typedef struct survey {
    int32_t lowest_live, highest;
    int32_t lowest_gap, highest_gap; /* of the top edge */
} survey;

static void survey_edge(survey *s, const wm_edge_cell *cells, int32_t count, int32_t dead) {
    enum { CELLS = VI32_LANES / 2 };
    const vi32 most = vi32_splat(INT32_MAX);
    vi32 live = most, low = most, high = ~most;
    wm_edge_cell last[CELLS];
    for (int i = 0; i < CELLS; i++) last[i] = cells[wm_max(count - 1 - i, 0)];
    vi32 v = vi32_load(&last->h);
    for (int32_t k = 0;; k += CELLS) {
        live = vi32_min(live, vi32_if_greater(v, vi32_splat(dead), v, most));
        low = vi32_min(low, v);
        high = vi32_max(high, v);
        if (k + CELLS >= count) break;
        v = vi32_load(&cells[k].h);
    }
    s->lowest_gap = INT32_MAX;
    s->highest_gap = INT32_MIN;
    for (int lane = 0; lane < VI32_LANES; lane++) {
        s->lowest_live = (int32_t)wm_min(s->lowest_live, live[lane]);
        s->highest = (int32_t)wm_max(s->highest, high[lane]);
        if (lane % 2) s->lowest_gap = (int32_t)wm_min(s->lowest_gap, low[lane]);
        if (lane % 2) s->highest_gap = (int32_t)wm_max(s->highest_gap, high[lane]);
    }
}

static survey survey_of(const wm_tile *t) {
    survey s = {.lowest_live = t->corner > t->dead ? t->corner : INT32_MAX, .highest = t->corner};
    survey_edge(&s, t->column, t->rows, t->dead);
    survey_edge(&s, t->row, t->columns, t->dead);
    if (t->local && s.highest < 0) s.highest = 0;
    return s;
}

/* From the bottom up, 16 bits must hold: a fall from nothing, and a rise from it to the cutoff; a fall from
 * the lowest live score; the live scores; and a rise from the highest, with the tilt. */
static fitting fit(const wm_tile *t, survey edges) {
    const wm_scoring *s = t->scoring;
    const int64_t steps = wm_min(t->rows, t->columns), extend = s->gap_extend;
    const int64_t rise = steps * wm_max(s->highest + 2 * extend, 0);
    const int64_t fall =
        (WM_STRIPE + t->columns) * extend + 3 * (int64_t)s->gap_open + steps * wm_max(-s->lowest, 0);

    const bool local = t->local && t->dead < 0 && (wm_tile_is_cut(t) || edges.lowest_gap < t->rows * extend);
    const bool watched = wm_is_notable(t, edges.highest + steps * wm_max(s->highest, 0));
    const int64_t lowest = wm_min(edges.lowest_live, local ? 0 : edges.highest);
    const int64_t nothing = INT16_MIN + fall, cutoff = nothing + rise, base = lowest - (cutoff + fall + 1);
    if (edges.highest - base + rise + fall > INT16_MAX || base > INT32_MAX)
        return (fitting){false, local, watched, 0, t->floor, INT32_MIN};
    return (fitting){true, local, watched, (int32_t)base, (int32_t)nothing, (int32_t)cutoff};
}

static void note_cell(wm_tile *t, wm_cell cell) {
    if (cell.score > t->peak) t->peak = cell.score;
    if (wm_cell_ranks_before(cell, t->best, t->transposed)) t->best = cell;
}

/* The lanes watch X alone. An H that comes from F is no better than the cell where the gap opened, unless
 * that is above the tile. */
static void watch_first_row(wm_tile *t) {
    for (int32_t j = 1; j <= t->columns; j++) {
        const int32_t gap = t->row[j - 1].gap;
        if (wm_is_notable(t, gap) && wm_on_diagonals(t->diagonals, 1, j)) note_cell(t, (wm_cell){gap, 1, j});
    }
}

#define VECTOR vi16
#define LANE int16_t
#define LANE_MAX INT16_MAX
#include "align/cpu/block_kernel.inc"

#define VECTOR vi32
#define LANE int32_t
#define LANE_MAX INT32_MAX
#include "align/cpu/block_kernel.inc"

static void fill_tile(wm_tile *t) {
    const survey edges = survey_of(t);
    if (wm_is_notable(t, edges.highest_gap)) watch_first_row(t);
    if (WM_SIMD_NAME(wm_fill_low_tile)(t, edges.highest)) return;
    const fitting f = fit(t, edges);
    (f.narrow ? fill_vi16 : fill_vi32)(t, f);
}

const wm_block_kernel WM_SIMD_NAME(wm_block_kernel) = {fill_tile};
