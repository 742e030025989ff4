/* The body of block_kernel.c for one width, given VECTOR, LANE and LANE_MAX. */

#define LANES ((int)(sizeof(VECTOR) / sizeof(LANE)))
#define VECTORS (WM_STRIPE / LANES)
#define V(operation) WM_JOIN(VECTOR, operation)
#define OWN(name) WM_JOIN(name, VECTOR)
#define STATES OWN(states)

typedef struct STATES {
    VECTOR score, label;
} STATES;

/* An edge in lanes. Entry 0 is in the corner's row or column, and is used only for the top's H. */
typedef struct OWN(edge) {
    LANE h[WM_TILE_COLUMNS + 1], gap[WM_TILE_COLUMNS + 1];
} OWN(edge);

typedef struct OWN(column) {
    VECTOR scores[VECTORS], labels[VECTORS];
} OWN(column);

typedef struct OWN(work) {
    OWN(column) h, e;             /* `h` holds X from the beginning of a column to its end */
    VECTOR first_rows, last_tilt; /* of the lanes */
    VECTOR peak, bar;             /* without the tilt; a cell above the bar may be the best */
    OWN(edge) top, bottom, bottom_labels;
    const VECTOR *profile;
    wm_tile *tile;
    fitting fitting;
    int vectors;
} OWN(work);

/* What a pass keeps in registers. */
typedef struct OWN(pass) {
    VECTOR toll, extend, nothing;
    VECTOR e_mask, f_bit; /* for the low bit of labels */

    STATES f, diagonal;         /* for the vector in hand */
    STATES highest;             /* each lane's X so far in the column that begins */
    VECTOR zero, rows;          /* of the vector in hand */
    VECTOR first_row, last_row; /* that the column that begins has on the diagonals and in the tile */
    const VECTOR *scores;
    int vectors, bottom_vector, bottom_lane;
} OWN(pass);

WM_INLINE VECTOR OWN(all)(int64_t x) { return V(splat)((LANE)x); }

#include "align/cpu/block_edges.inc"

/* ---- The best cell ---- */

static void OWN(set_bar)(OWN(work) * w, int64_t score) {
    w->bar = OWN(all)(wm_clamp(score - w->fitting.base, w->fitting.cutoff, LANE_MAX));
}

WM_INLINE int OWN(highest_lane)(VECTOR v) {
    int highest = 0;
    for (int lane = 1; lane < LANES; lane++) highest = v[lane] > v[highest] ? lane : highest;
    return highest;
}

/* Finds the first row of column j that has the highest of the lanes' peaks. */
static __attribute__((cold)) void OWN(locate)(OWN(work) * w, int32_t j, const VECTOR *peaks) {
    wm_tile *t = w->tile;
    const int lane = OWN(highest_lane)(*peaks), first_row = lane * w->vectors + 1;
    int k = 0;
    while (w->h.scores[k][lane] - (first_row + k + j) * t->scoring->gap_extend != (*peaks)[lane]) k++;
    note_cell(t, (wm_cell){(*peaks)[lane] + w->fitting.base, first_row + k, j});
    OWN(set_bar)(w, (int64_t)t->best.score - t->transposed);
}

/* Each lane's highest X, with the tilt of its last row. */
WM_INLINE VECTOR OWN(lane_peaks)(const OWN(work) * w, const OWN(pass) * p, variant v) {
    const VECTOR *x = w->h.scores;
    VECTOR peaks = x[0];
    if (v.masked) {
        for (int k = 1; k < p->vectors; k++) peaks = V(max)(V(add)(peaks, p->extend), x[k]);
        return peaks;
    }
    const VECTOR two = V(add)(p->extend, p->extend), four = V(add)(two, two);
    WM_UNROLL for (int k = 0; k < VECTORS; k += 4) { /* in a tree, which is done sooner */
        const VECTOR upper = V(max)(V(add)(x[k], p->extend), x[k + 1]);
        const VECTOR group = V(max)(V(add)(upper, two), V(max)(V(add)(x[k + 2], p->extend), x[k + 3]));
        peaks = k ? V(max)(V(add)(peaks, four), group) : group;
    }
    return peaks;
}

WM_INLINE void OWN(watch)(OWN(work) * w, const OWN(pass) * p, int32_t j, variant v) {
    w->last_tilt = V(add)(w->last_tilt, p->extend);
    const VECTOR peaks = V(sub)(OWN(lane_peaks)(w, p, v), w->last_tilt);
    w->peak = V(max)(w->peak, peaks);
    if (vi64_any((vi64)(peaks > w->bar))) OWN(locate)(w, j, (VECTOR[]){peaks});
}

/* ---- The recurrence ---- */

WM_INLINE STATES OWN(get)(const OWN(column) * column, int k, variant v) {
    return (STATES){column->scores[k], v.labelled ? column->labels[k] : OWN(all)(0)};
}

WM_INLINE void OWN(put)(OWN(column) * column, int k, STATES s, variant v) {
    column->scores[k] = s.score;
    if (v.labelled) column->labels[k] = s.label;
}

WM_INLINE STATES OWN(better)(STATES preferred, STATES other) {
    return (STATES){V(max)(preferred.score, other.score),
                    V(if_greater)(other.score, preferred.score, other.label, preferred.label)};
}

/* The better of F and an X below it. The X wins a tie if its label or `bit` has the low bit set. */
WM_INLINE STATES OWN(against_f)(STATES f, STATES x, VECTOR bit) {
    return (STATES){V(max)(f.score, x.score),
                    V(if_greater)(V(add)(x.score, (x.label | bit) & 1), f.score, x.label, f.label)};
}

WM_INLINE STATES OWN(slide)(STATES s, LANE score, int64_t source) {
    return (STATES){V(slide)(s.score, 1, OWN(all)(score)), V(slide)(s.label, 1, OWN(label_of)(source))};
}

/* Sets X of vector k in the column that begins. */
WM_INLINE void OWN(begin_vector)(OWN(work) * w, OWN(pass) * p, int k, variant v) {
    const STATES e = OWN(get)(&w->e, k, v);
    STATES x = OWN(better)((STATES){V(add)(p->diagonal.score, p->scores[k]), p->diagonal.label | 1},
                           (STATES){V(sub)(e.score, p->toll), e.label & p->e_mask});
    if (v.local) x.score = V(max)(x.score, p->zero);
    if (v.masked) x.score = V(if_greater)(p->rows, p->last_row, p->nothing, x.score);
    if (v.masked) x.score = V(if_greater)(p->first_row, p->rows, p->nothing, x.score);
    OWN(put)(&w->h, k, x, v);
    p->highest = k ? OWN(against_f)(p->highest, x, p->f_bit) : x;
    p->zero = V(add)(p->zero, p->extend);
}

WM_INLINE STATES OWN(h_of)(const OWN(pass) * p, STATES x) {
    return OWN(against_f)((STATES){V(sub)(p->f.score, p->toll), p->f.label}, x, OWN(all)(0));
}

/* Gives H of vector k in column j, and moves E and F on. A gap closes as soon as it can. */
WM_INLINE STATES OWN(end_vector)(OWN(work) * w, OWN(pass) * p, int k, int32_t j, VECTOR last_row, variant v) {
    const STATES x = OWN(get)(&w->h, k, v);
    STATES h = OWN(h_of)(p, x);
    if (v.masked) h.score = V(if_greater)(p->rows, last_row, p->nothing, h.score);
    OWN(put)(&w->e, k, OWN(better)(h, OWN(get)(&w->e, k, v)), v);
    p->f = (STATES){V(max)(p->f.score, x.score), OWN(better)(h, p->f).label};
    if (k == (v.masked ? p->bottom_vector : VECTORS - 1)) {
        const int lane = v.masked ? p->bottom_lane : LANES - 1;
        w->bottom.h[j] = h.score[lane];
        w->bottom.gap[j] = p->f.score[lane];
        if (v.labelled) w->bottom_labels.h[j] = h.label[lane];
        if (v.labelled) w->bottom_labels.gap[j] = p->f.label[lane];
    }
    return h;
}

/* Sets the F that enters each lane in column j, and the H above it. */
WM_INLINE void OWN(scan)(const OWN(work) * w, OWN(pass) * p, int32_t j, variant v) {
    p->f = OWN(slide)(p->highest, w->top.gap[j], TOP + 2 * j - 1);
    WM_UNROLL for (int step = 0; step < __builtin_ctz(LANES); step++) {
        const STATES above = {V(spread)(p->f.score, 1 << step), V(spread)(p->f.label, 1 << step)};
        p->f = OWN(against_f)(above, p->f, p->f_bit);
    }
    const STATES last = OWN(get)(&w->h, v.masked ? p->vectors - 1 : VECTORS - 1, v);
    p->diagonal = OWN(h_of)(p, OWN(slide)(last, w->top.h[j], TOP + 2 * j - 2));
}

WM_INLINE void OWN(turn_to_column)(const OWN(work) * w, OWN(pass) * p, int32_t j, variant v) {
    const wm_tile *t = w->tile;
    p->scores = w->profile + t->column_codes[j - 1] * VECTORS;
    if (!v.masked) return;
    p->rows = w->first_rows;
    p->first_row = OWN(all)(j - t->diagonals.highest);
    p->last_row = OWN(all)(wm_min(t->rows, j - t->diagonals.lowest));
}

WM_INLINE void OWN(next_vector)(OWN(work) * w, OWN(pass) * p, int k, int32_t j, VECTOR last_row, variant v) {
    const STATES h = OWN(end_vector)(w, p, k, j, last_row, v);
    OWN(begin_vector)(w, p, k, v);
    p->diagonal = h;
    p->rows += 1;
}

/* Ends column j and begins the next. */
WM_INLINE void OWN(next_column)(OWN(work) * w, OWN(pass) * p, int32_t j, variant v) {
    const VECTOR last_row = p->last_row;
    OWN(turn_to_column)(w, p, j + 1, v);
    if (v.masked)
        for (int k = 0; k < p->vectors; k++) OWN(next_vector)(w, p, k, j, last_row, v);
    else
        WM_UNROLL for (int k = 0; k < VECTORS; k++) OWN(next_vector)(w, p, k, j, last_row, v);
}

WM_INLINE void OWN(begin_first_column)(OWN(work) * w, OWN(pass) * p, variant v) {
    OWN(turn_to_column)(w, p, 1, v);
    p->diagonal = OWN(slide)(OWN(get)(&w->h, p->vectors - 1, v), w->top.h[0], CORNER);
    for (int k = 0; k < p->vectors; k++, p->rows += 1) {
        const STATES h = OWN(get)(&w->h, k, v);
        OWN(begin_vector)(w, p, k, v);
        p->diagonal = h;
    }
}

WM_INLINE void OWN(end_last_column)(OWN(work) * w, OWN(pass) * p, variant v) {
    p->rows = w->first_rows;
    for (int k = 0; k < p->vectors; k++, p->rows += 1)
        OWN(put)(&w->h, k, OWN(end_vector)(w, p, k, w->tile->columns, p->last_row, v), v);
}

WM_INLINE void OWN(fill_columns)(OWN(work) * w, variant v) {
    const wm_tile *t = w->tile;
    const int32_t columns = t->columns, extend = t->scoring->gap_extend, toll = t->scoring->gap_open - extend;
    const bool watched = w->fitting.watched;
    VECTOR zero = V(sub)((w->first_rows + 1) * (LANE)extend, OWN(all)(w->fitting.base));
    OWN(pass)
    p = {.toll = OWN(all)(toll),
         .extend = OWN(all)(extend),
         .nothing = OWN(all)(w->fitting.nothing),
         .e_mask = OWN(all)(t->transposed ? ~1 : ~0),
         .f_bit = OWN(all)(toll > 0),
         .vectors = w->vectors,
         .bottom_vector = (t->rows - 1) % w->vectors,
         .bottom_lane = (t->rows - 1) / w->vectors,
         .zero = zero};
    OWN(begin_first_column)(w, &p, v);
    for (int32_t j = 1;; j++) {
        OWN(scan)(w, &p, j, v);
        if (watched) OWN(watch)(w, &p, j, v);
        if (j == columns) break;
        p.zero = zero = V(add)(zero, p.extend);
        OWN(next_column)(w, &p, j, v);
    }
    OWN(end_last_column)(w, &p, v);
}

/* Wide lanes are rarely needed, and make do with the most general loops. */
static void OWN(choose_loop)(OWN(work) * w) {
    const wm_tile *t = w->tile;
    const bool masked = LANES < VI16_LANES || t->rows < WM_STRIPE || wm_tile_is_cut(t);
    if (t->row_labels && masked)
        OWN(fill_columns)(w, (variant){.labelled = true, .masked = true});
    else if (t->row_labels)
        OWN(fill_columns)(w, (variant){.labelled = true});
    else if (masked)
        OWN(fill_columns)(w, (variant){.local = w->fitting.local, .masked = true});
    else if (w->fitting.local)
        OWN(fill_columns)(w, (variant){.local = true});
    else
        OWN(fill_columns)(w, (variant){0});
}

static void OWN(fill)(wm_tile *t, fitting f) {
    const int32_t extend = t->scoring->gap_extend;
    OWN(work) w;
    w.tile = t;
    w.fitting = f;
    w.vectors = (int)wm_divide_up(t->rows, LANES);
    w.profile = wm_profile_for(t, sizeof(LANE), w.vectors, 2 * extend);
    for (int lane = 0; lane < LANES; lane++) w.first_rows[lane] = (LANE)(lane * w.vectors + 1);
    w.last_tilt = (w.first_rows + (LANE)(w.vectors - 1)) * (LANE)extend;
    w.peak = OWN(all)(f.cutoff);
    OWN(set_bar)(&w, (int64_t)t->best.score - 1);

    OWN(read_edges)(&w);
    OWN(choose_loop)(&w);
    OWN(write_edges)(&w);
    const int32_t peak = w.peak[OWN(highest_lane)(w.peak)];
    if (peak > f.cutoff) t->peak = (int32_t)wm_max(t->peak, (int64_t)peak + f.base);
}

#undef STATES
#undef OWN
#undef V
#undef VECTORS
#undef LANES
#undef LANE_MAX
#undef LANE
#undef VECTOR
