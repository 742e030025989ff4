/* The body of kernel.c, for one type. `r` counts rows within the strip, and `t` steps within the leg. */

#define line REAL_NAME(line)
#define front REAL_NAME(front)
#define bench REAL_NAME(bench)

/* An anti-diagonal. */
typedef struct line {
    vreal v[1 + VECTORS];
} line;

typedef struct front {
    line older, newer;
} front;

typedef struct bench {
    line lines[2 + WM_LEG];  /* the front, and then each step's summed costs, which its cells may replace */
    vreal a[VECTORS];        /* one channel's samples, by row */
    vreal weights[VECTORS];  /* theirs, if the rules have any */
    real b[HEIGHT + WM_LEG]; /* and by column: step t has b[HEIGHT + t - r] in row r */
    real above[WM_LEG], below[WM_LEG]; /* by step */
} bench;

_Static_assert(sizeof(front) <= WM_MOST_FRONT_BYTES && HEIGHT >= WM_LEAST_STRIP_HEIGHT,
               "strip.h has the bounds");

static real REAL_NAME(cell)(const line *cells, int64_t r) { return cells->v[1 + r % VECTORS][r / VECTORS]; }

/* ---- Preparing a leg ---- */

/* Copies the `wanted` entries of a sequence. Those that are `present` lie `stride` apart, starting at `from`,
 * and the rest are `filler`. */
static void REAL_NAME(fetch)(real *restrict to, wm_range wanted, const real *from, wm_range present,
                             int64_t stride, real filler) {
    const wm_range part = shifted(overlap(wanted, present), -wanted.begin);
    const int64_t skipped = wanted.begin - present.begin;
    for (int64_t x = 0; x < part.begin; x++) to[x] = filler;
    if (stride == 1 && part.begin < part.end)
        memcpy(to + part.begin, from + skipped + part.begin, (size_t)(part.end - part.begin) * sizeof *to);
    else
        for (int64_t x = part.begin; x < part.end; x++) to[x] = from[(skipped + x) * stride];
    for (int64_t x = part.end; x < wanted.end - wanted.begin; x++) to[x] = filler;
}

/* Gives row r the value from[r * direction]. */
WM_INLINE void REAL_NAME(deal)(vreal to[VECTORS], const real *from, int direction) {
    real dealt[VECTORS][VREAL_LANES];
    for (int lane = 0; lane < VREAL_LANES; lane++) {
        WM_UNROLL for (int k = 0; k < VECTORS; k++) dealt[k][lane] = from[(lane * VECTORS + k) * direction];
    }
    WM_UNROLL for (int k = 0; k < VECTORS; k++) to[k] = vreal_load(dealt[k]);
}

/* Gives each row of the strip its entry of a column, which may be NULL. */
static void REAL_NAME(fetch_rows)(vreal to[VECTORS], const wm_strip *strip, const real *column,
                                  int64_t stride, real filler) {
    real rows[HEIGHT];
    REAL_NAME(fetch)
    (rows, (wm_range){strip->first, strip->first + HEIGHT}, column,
     (wm_range){0, column ? strip->patch->rows : 0}, stride, filler);
    REAL_NAME(deal)(to, rows, 1);
}

/* The cells of the row above that lie on these anti-diagonals. */
static void REAL_NAME(fetch_above)(real *to, const wm_strip *strip, wm_range steps) {
    const wm_range present =
        strip->above ? wm_columns_in_band(strip->patch, strip->first - 1) : (wm_range){0};
    REAL_NAME(fetch)(to, shifted(steps, 1 - strip->first), strip->above, present, 1, INFINITY);
}

static void REAL_NAME(fetch_channel)(bench *own, const wm_strip *strip, wm_range leg, int32_t channel) {
    const wm_patch *patch = strip->patch;
    const int32_t channels = strip->rules->channels;
    const bool weighted = strip->rules->weighted;
    REAL_NAME(fetch_rows)(own->a, strip, (const real *)patch->a + channel, weighted ? 2 : channels, 0);
    if (weighted) REAL_NAME(fetch_rows)(own->weights, strip, (const real *)patch->a + 1, 2, 1);
    REAL_NAME(fetch)
    (own->b, shifted((wm_range){leg.begin - HEIGHT, leg.end}, -strip->first),
     (const real *)patch->b + channel, (wm_range){0, patch->columns}, channels, 0);
}

/* The cell left of column 0 in the row above. */
static real REAL_NAME(corner)(const wm_strip *strip) {
    const real *corner = strip->patch->corner, *left = strip->patch->left;
    if (strip->first == 0) return corner ? *corner : 0;
    return left ? left[strip->first - 1] : INFINITY;
}

/* Until a row begins, it holds its cell of the left edge. */
static void REAL_NAME(start)(front *cells, const wm_strip *strip) {
    real above[2];
    REAL_NAME(fetch_above)(above, strip, (wm_range){strip->course.begin - 2, strip->course.begin});
    if (strip->course.begin == strip->first) above[0] = REAL_NAME(corner)(strip);
    REAL_NAME(fetch_rows)(cells->newer.v + 1, strip, strip->patch->left, 1, INFINITY);
    cells->newer.v[0] = vreal_shift_in(cells->newer.v[VECTORS], vreal_splat(above[1]));
    cells->older = cells->newer;
    cells->older.v[0][0] = above[0];
}

/* ---- Filling it ---- */

/* Moves each row on to its next sample of b. The first row's is new. */
WM_INLINE void REAL_NAME(feed)(vreal b[VECTORS], real sample) {
    const vreal first = vreal_shift_in(b[VECTORS - 1], vreal_splat(sample));
    WM_UNROLL for (int k = VECTORS - 1; k > 0; k--) b[k] = b[k - 1];
    b[0] = first;
}

WM_INLINE vreal REAL_NAME(add_cost)(costing kind, vreal d, vreal sum) {
    if (kind == SQUARED || kind == WEIGHTED) return vreal_fma(d, d, sum);
    return vreal_add(kind == ABSOLUTE ? vreal_abs(d) : d, sum);
}

WM_INLINE void REAL_NAME(add_channel)(bench *own, int64_t steps, costing kind) {
    vreal a[VECTORS], b[VECTORS];
    memcpy(a, own->a, sizeof a);
    REAL_NAME(deal)(b, own->b + HEIGHT - 1, -1);
    for (int64_t t = 0; t < steps; t++) {
        vreal *costs = own->lines[2 + t].v + 1;
        REAL_NAME(feed)(b, own->b[HEIGHT + t]);
        WM_UNROLL for (int k = 0; k < VECTORS; k++) {
            costs[k] = REAL_NAME(add_cost)(kind, vreal_sub(b[k], a[k]), costs[k]);
        }
    }
}

static void REAL_NAME(sum_costs)(bench *own, const wm_strip *strip, wm_range leg) {
    const int64_t steps = leg.end - leg.begin;
    memset(own->lines + 2, 0, (size_t)steps * sizeof(line));
    for (int32_t channel = 0; channel < strip->rules->channels; channel++) {
        REAL_NAME(fetch_channel)(own, strip, leg, channel);
        if (strip->rules->absolute)
            REAL_NAME(add_channel)(own, steps, ABSOLUTE);
        else
            REAL_NAME(add_channel)(own, steps, SQUARED);
    }
}

/* A step, clamped to where it still is outside the leg for every row, and exact as a real. */
WM_INLINE vreal REAL_NAME(step_number)(int64_t t) {
    return vreal_splat((real)wm_clamp(t, -2 * HEIGHT, WM_LEG));
}

/* The steps at which each row begins, and after which it has left the band. */
WM_INLINE void REAL_NAME(limit_rows)(vreal first[VECTORS], vreal last[VECTORS], const wm_strip *strip,
                                     wm_range leg) {
    const int64_t at_column_0 = strip->first - leg.begin, at_diagonal_0 = at_column_0 + strip->first;
    const wm_band band = strip->patch->band;
    vreal r = vreal_splat(0);
    WM_UNROLL for (int lane = 0; lane < VREAL_LANES; lane++) r[lane] = (real)(lane * VECTORS);
    WM_UNROLL for (int k = 0; k < VECTORS; k++, r = vreal_add(r, vreal_splat(1))) {
        const vreal twice = vreal_add(r, r);
        first[k] = vreal_max(vreal_add(r, REAL_NAME(step_number)(at_column_0)),
                             vreal_add(twice, REAL_NAME(step_number)(at_diagonal_0 + band.lowest)));
        last[k] = vreal_add(twice, REAL_NAME(step_number)(at_diagonal_0 + band.highest));
    }
}

/* Takes some of a leg's steps. Only `careful` ones heed the band and the left edge, and keep their cells. */
WM_INLINE void REAL_NAME(take_steps)(const wm_strip *strip, wm_range leg, wm_range steps, front *cells,
                                     bench *own, costing kind, bool careful) {
    vreal older[VECTORS], newer[1 + VECTORS], b[VECTORS] = {0}, first[VECTORS] = {0}, last[VECTORS] = {0};
    WM_UNROLL for (int k = 0; k < VECTORS; k++) older[k] = cells->older.v[k];
    WM_UNROLL for (int k = 0; k <= VECTORS; k++) newer[k] = cells->newer.v[k];
    if (kind != SUMMED) REAL_NAME(deal)(b, own->b + HEIGHT - 1 + steps.begin, -1);
    if (careful) REAL_NAME(limit_rows)(first, last, strip, leg);
    vreal now = vreal_splat((real)steps.begin);

    for (int64_t t = steps.begin; t < steps.end; t++, now = vreal_add(now, vreal_splat(1))) {
        vreal *kept = own->lines[2 + t].v;
        if (kind != SUMMED) REAL_NAME(feed)(b, own->b[HEIGHT + t]);
        WM_UNROLL for (int k = VECTORS - 1; k >= 0; k--) {
            const vreal diagonal = older[k], up = newer[k], left = newer[k + 1];
            vreal d = kind == SUMMED ? kept[k + 1] : vreal_sub(b[k], own->a[k]);
            if (kind == WEIGHTED) d = vreal_mul(d, own->weights[k]);
            if (careful) d = vreal_select(vreal_less(last[k], now), vreal_splat(INFINITY), d);
            /* What arrives last goes in last, and the first vector's upper neighbour has been shuffled. */
            const vreal least = vreal_min(vreal_min(diagonal, k ? up : left), k ? left : up);
            const vreal cell = REAL_NAME(add_cost)(kind, d, least);
            older[k] = up;
            newer[k + 1] = careful ? vreal_select(vreal_less(now, first[k]), left, cell) : cell;
        }
        newer[0] = vreal_shift_in(newer[VECTORS], vreal_splat(own->above[t]));
        own->below[t] = newer[VECTORS][VREAL_LANES - 1];
        if (!careful) continue;
        WM_UNROLL for (int k = 0; k <= VECTORS; k++) kept[k] = newer[k];
    }

    WM_UNROLL for (int k = 0; k < VECTORS; k++) cells->older.v[k] = older[k];
    WM_UNROLL for (int k = 0; k <= VECTORS; k++) cells->newer.v[k] = newer[k];
}

WM_INLINE void REAL_NAME(take_costed)(const wm_strip *strip, wm_range leg, wm_range steps, front *cells,
                                      bench *own, bool careful) {
    if (strip->rules->channels > 1)
        REAL_NAME(take_steps)(strip, leg, steps, cells, own, SUMMED, careful);
    else if (REAL_BITS == 32 && strip->rules->weighted)
        REAL_NAME(take_steps)(strip, leg, steps, cells, own, WEIGHTED, careful);
    else if (strip->rules->absolute)
        REAL_NAME(take_steps)(strip, leg, steps, cells, own, ABSOLUTE, careful);
    else
        REAL_NAME(take_steps)(strip, leg, steps, cells, own, SQUARED, careful);
}

static void REAL_NAME(fill_part)(const wm_strip *strip, wm_range leg, wm_range part, front *cells, bench *own,
                                 bool careful) {
    if (part.begin == part.end) return;
    if (careful)
        REAL_NAME(take_costed)(strip, leg, shifted(part, -leg.begin), cells, own, true);
    else
        REAL_NAME(take_costed)(strip, leg, shifted(part, -leg.begin), cells, own, false);
}

static void REAL_NAME(hand_down)(const wm_strip *strip, wm_range leg, const bench *own) {
    const wm_range row = shifted(wm_columns_in_band(strip->patch, strip->last), strip->last);
    const wm_range part = overlap(leg, row);
    if (part.begin == part.end) return;
    memcpy((real *)strip->below + (part.begin - row.begin), own->below + (part.begin - leg.begin),
           (size_t)(part.end - part.begin) * sizeof(real));
}

/* ---- The operations ---- */

static double REAL_NAME(fill)(const wm_strip *strip, wm_range leg, bool keep, void *front_memory,
                              void *bench_memory) {
    front *cells = front_memory;
    bench *own = bench_memory;
    if (leg.begin == strip->course.begin) REAL_NAME(start)(cells, strip);
    if (keep) memcpy(own->lines, cells, sizeof *cells);
    REAL_NAME(fetch_above)(own->above, strip, leg);
    if (strip->rules->channels > 1)
        REAL_NAME(sum_costs)(own, strip, leg);
    else
        REAL_NAME(fetch_channel)(own, strip, leg, 0);

    wm_range clear = overlap(leg, clear_part(strip));
    if (keep || clear.begin == clear.end) clear = (wm_range){leg.end, leg.end};
    REAL_NAME(fill_part)(strip, leg, (wm_range){leg.begin, clear.begin}, cells, own, true);
    REAL_NAME(fill_part)(strip, leg, clear, cells, own, false);
    REAL_NAME(fill_part)(strip, leg, (wm_range){clear.end, leg.end}, cells, own, true);

    if (strip->below) REAL_NAME(hand_down)(strip, leg, own);
    const real newest = REAL_NAME(cell)(&cells->newer, strip->last - strip->first);
    return isnan(newest) ? INFINITY : newest; /* two infinite samples have met */
}

static void REAL_NAME(copy_column)(const wm_strip *strip, wm_range leg, const void *bench_memory, int64_t j,
                                   void *column) {
    const line *lines = ((const bench *)bench_memory)->lines + 2;
    const wm_range rows = overlap((wm_range){strip->first, strip->last + 1}, shifted(leg, -j));
    for (int64_t i = rows.begin; i < rows.end; i++)
        ((real *)column)[i] = REAL_NAME(cell)(&lines[i + j - leg.begin], i - strip->first);
}

static void REAL_NAME(walk)(const wm_strip *strip, wm_range leg, const void *bench_memory,
                            wm_cursor *cursor) {
    const line *lines = ((const bench *)bench_memory)->lines + 2;
    const int64_t first = strip->first;
    int64_t i = cursor->i, j = cursor->j;
    uint8_t *move = cursor->move;
    while (i >= first && j >= 0 && i + j >= leg.begin) {
        const line *here = &lines[i + j - leg.begin];
        const uint64_t k = (uint64_t)(i - first) % VECTORS, lane = (uint64_t)(i - first) / VECTORS;
        const real diagonal = here[-2].v[k][lane], up = here[-1].v[k][lane], left = here[-1].v[k + 1][lane];
        const bool in_a = up < diagonal, in_b = left < (in_a ? up : diagonal);
        const wm_move vertical = in_a ? WM_BACK_IN_A : WM_BACK_IN_BOTH;
        *move++ = (uint8_t)(in_b ? WM_BACK_IN_B : vertical);
        i -= !in_b;
        j -= in_b | !in_a;
    }
    *cursor = (wm_cursor){(int32_t)i, (int32_t)j, move};
}

const wm_strip_kernel WM_SIMD_NAME(REAL_NAME(wm_strip_kernel)) = {.height = HEIGHT,
                                                                  .front_bytes = sizeof(front),
                                                                  .bench_bytes = sizeof(bench),
                                                                  .seconds_per_cell = 3e-9 / HEIGHT,
                                                                  .fill = REAL_NAME(fill),
                                                                  .copy_column = REAL_NAME(copy_column),
                                                                  .walk = REAL_NAME(walk)};

#undef line
#undef front
#undef bench
