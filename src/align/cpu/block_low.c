/* Away from its alignments, a local matrix has scores that fit in bytes. That is most of it.
 *
 * The recurrence is that of block_kernel.c, but the tilt is only k * extend in vector k. So E must pay for
 * its own extension, and F pays for a whole lane as it enters the next. Few gaps can pay for two. */
#include "align/cpu/block_lanes.h"

enum { VECTORS = WM_STRIPE / VU8_LANES };

/* With less room, unrelated sequences would often pass it. */
enum { LEAST_LIMIT_IN_MATCHES = 8 };

typedef struct edge {
    uint8_t h[WM_TILE_COLUMNS + 1], gap[WM_TILE_COLUMNS + 1]; /* entry 0 is the corner's */
} edge;

typedef struct work {
    vu8 h[VECTORS], e[VECTORS]; /* `h` holds X from the beginning of a column to its end */
    edge top, bottom;
    int32_t open, extend;
    int32_t zero; /* what a lane holds for a score of 0, without the tilt */
} work;

/* What a pass keeps in registers. */
typedef struct pass {
    vu8 open, extend, toll, zeros[VECTORS];
    vu8 f, diagonal, highest;
    vu8 peak; /* a plain score */
} pass;

WM_INLINE vu8 all(int64_t x) { return vu8_splat((uint8_t)x); }

/* ---- Into lanes and out ---- */

static void read_edge(const work *w, const wm_edge_cell *cells, int32_t count, int32_t tilt,
                      edge *restrict to) {
    const int32_t open = w->open, zero = w->zero + tilt;
    for (int32_t k = 0; k < count; k++) {
        const wm_edge_cell cell = cells[k];
        to->h[k + 1] = (uint8_t)(zero + (cell.h > 0 ? cell.h : 0));
        to->gap[k + 1] = (uint8_t)(zero + (cell.gap + open > 0 ? cell.gap + open : 0));
    }
}

static void write_edge(const work *w, const edge *from, int32_t count, int32_t tilt,
                       wm_edge_cell *restrict cells) {
    const int32_t open = w->open, zero = w->zero + tilt;
    for (int32_t k = 0; k < count; k++) {
        cells[k].h = from->h[k + 1] - zero;
        cells[k].gap = from->gap[k + 1] - zero - open;
    }
}

/* The top edge is in the last row of a lane above the first. */
static void read_edges(work *w, const wm_tile *t) {
    const int32_t last_tilt = (VECTORS - 1) * w->extend;
    read_edge(w, t->row, t->columns, last_tilt, &w->top);
    w->top.h[0] = (uint8_t)(w->zero + last_tilt + wm_max(t->corner, 0));
    edge left;
    read_edge(w, t->column, WM_STRIPE, 0, &left);
    wm_stripe(w->h, left.h + 1, 1, VECTORS);
    wm_stripe(w->e, left.gap + 1, 1, VECTORS);
    for (int k = 0; k < VECTORS; k++) {
        w->h[k] = vu8_add(w->h[k], all(k * w->extend));
        w->e[k] = vu8_add(w->e[k], all(k * w->extend));
    }
}

static void write_edges(work *w, const wm_tile *t) {
    write_edge(w, &w->bottom, t->columns, (VECTORS - 1) * w->extend, t->row);
    for (int k = 0; k < VECTORS; k++) {
        w->h[k] = vu8_sub(w->h[k], all(k * w->extend));
        w->e[k] = vu8_sub(w->e[k], all(k * w->extend));
    }
    edge right;
    wm_unstripe(right.h + 1, w->h, 1, VECTORS);
    wm_unstripe(right.gap + 1, w->e, 1, VECTORS);
    write_edge(w, &right, WM_STRIPE, 0, t->column);
}

/* ---- The recurrence ---- */

/* Takes the lanes' last rows to the rows above the next lanes. */
WM_INLINE vu8 enter(const work *w, vu8 last, uint8_t top) {
    return vu8_sub(vu8_slide(last, 1, all(top)), all(VECTORS * w->extend));
}

WM_INLINE void begin_vector(work *w, pass *p, int k, const vu8 *scores, bool exact) {
    const vu8 along = vu8_max(vu8_sub(w->e[k], p->open), p->zeros[k]);
    const vu8 x = w->h[k] = vu8_max(vu8_add(p->diagonal, scores[k]), along);
    p->highest = k ? vu8_max(p->highest, x) : x;
    if (exact) p->peak = vu8_max(p->peak, vu8_sub(x, p->zeros[k]));
    if (!exact && k == VECTORS - 1) p->peak = vu8_max(p->peak, vu8_sub(p->highest, p->zeros[0]));
}

WM_INLINE vu8 end_vector(work *w, pass *p, int k, int32_t j) {
    const vu8 x = w->h[k], h = vu8_max(x, vu8_sub(p->f, p->toll));
    w->e[k] = vu8_max(vu8_sub(w->e[k], p->extend), h);
    p->f = vu8_max(p->f, x);
    if (k == VECTORS - 1) w->bottom.h[j] = h[VU8_LANES - 1];
    if (k == VECTORS - 1) w->bottom.gap[j] = p->f[VU8_LANES - 1];
    return h;
}

/* Sets the F that enters each lane in column j, and the H above it. */
WM_INLINE void scan(const work *w, pass *p, int32_t j) {
    const int32_t lane_cost = VECTORS * w->extend;
    p->f = enter(w, p->highest, w->top.gap[j]);
    if (__builtin_expect(vi64_any((vi64)(vu8_max(p->f, p->highest) ^ p->highest)), 0)) {
        WM_UNROLL for (int step = 0; step < __builtin_ctz(VU8_LANES); step++) {
            const vu8 cost = all(wm_min(lane_cost << step, UINT8_MAX));
            p->f = vu8_max(p->f, vu8_slide(vu8_sub(vu8_max(p->f, cost), cost), 1 << step, all(0)));
        }
    }
    p->diagonal = vu8_max(enter(w, w->h[VECTORS - 1], w->top.h[j]), vu8_sub(p->f, p->toll));
}

/* Gives the highest X, or unless `exact` that with some tilt. */
WM_INLINE int32_t fill_columns(work *restrict w, const vu8 *profile, const uint8_t *codes, int32_t columns,
                               bool exact) {
    pass p = {.open = all(w->open), .extend = all(w->extend), .toll = all(w->open - w->extend)};
    WM_UNROLL for (int k = 0; k < VECTORS; k++) p.zeros[k] = all(w->zero + k * w->extend);
    p.diagonal = enter(w, w->h[VECTORS - 1], w->top.h[0]);
    WM_UNROLL for (int k = 0; k < VECTORS; k++) {
        const vu8 h = w->h[k];
        begin_vector(w, &p, k, profile + codes[0] * VECTORS, exact);
        p.diagonal = h;
    }
    for (int32_t j = 1;; j++) {
        scan(w, &p, j);
        if (j == columns) break;
        const vu8 *scores = profile + codes[j] * VECTORS;
        WM_UNROLL for (int k = 0; k < VECTORS; k++) {
            const vu8 h = end_vector(w, &p, k, j);
            begin_vector(w, &p, k, scores, exact);
            p.diagonal = h;
        }
    }
    WM_UNROLL for (int k = 0; k < VECTORS; k++) w->h[k] = end_vector(w, &p, k, columns);

    int32_t peak = 0;
    for (int lane = 0; lane < VU8_LANES; lane++) peak = (int32_t)wm_max(peak, p.peak[lane]);
    return peak;
}

bool WM_SIMD_NAME(wm_fill_low_tile)(wm_tile *t, int32_t highest) {
    const wm_scoring *s = t->scoring;
    const int64_t gain = wm_max(s->highest, 1), zero = s->gap_open + s->gap_extend + wm_max(-s->lowest, 0);
    /* A lane that passes the limit does not yet wrap around, so the peak shows it. */
    const int64_t limit = UINT8_MAX - zero - VECTORS * s->gap_extend - gain;
    if (!t->local || t->rows < WM_STRIPE || wm_tile_is_cut(t) || limit < LEAST_LIMIT_IN_MATCHES * gain ||
        highest > limit - s->gap_open)
        return false;

    work w;
    w.open = s->gap_open;
    w.extend = s->gap_extend;
    w.zero = (int32_t)zero;
    read_edges(&w, t);
    const vu8 *profile = wm_profile_for(t, 1, VECTORS, w.extend);
    const int32_t peak = wm_is_notable(t, limit)
                             ? fill_columns(&w, profile, t->column_codes, t->columns, true)
                             : fill_columns(&w, profile, t->column_codes, t->columns, false);
    if (peak > limit || peak >= t->best.score) return false;
    write_edges(&w, t);
    if (peak > t->peak) t->peak = peak;
    return true;
}
