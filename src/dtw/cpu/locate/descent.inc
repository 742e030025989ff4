/* The descent in one type. */

#define cell REAL_NAME(cell)
#define front REAL_NAME(front)

/* A cell in each lane. */
typedef struct cell {
    vreal sum;
    vlabel begin;
} cell;

/* What passes from one step to the next. */
typedef struct front {
    int64_t width;  /* of a segment. The last are padded with columns that no other depends on */
    vreal *query;   /* the channels of each column */
    vreal *samples; /* the rows of the strip, for each channel and for the weights */
    vreal *sums;    /* the row above the strip, from the column before the segment */
    vlabel *begins; /* its labels */
    cell *edge;     /* the last column of the strip */
} front;

static front REAL_NAME(carve)(wm_carver *carver, const wm_warp_rules *rules, int32_t columns) {
    front f = {.width = wm_divide_up(columns, VREAL_LANES)};
    WM_CARVE(carver, f.query, f.width * rules->channels);
    WM_CARVE(carver, f.samples, row_values(rules->weighted, rules->channels) * PLAIN_STRIP);
    WM_CARVE(carver, f.sums, f.width + 1);
    WM_CARVE(carver, f.begins, f.width + 1);
    WM_CARVE(carver, f.edge, PLAIN_STRIP);
    return f;
}

static void REAL_NAME(deal_query)(const wm_descent *d, const front *f) {
    const real *query = d->query;
    const int64_t channels = d->rules->channels, values = d->columns * channels, share = f->width * channels;
    for (int lane = 0; lane < VREAL_LANES; lane++)
        for (int64_t i = 0; i < wm_min(share, values - lane * share); i++)
            f->query[i][lane] = query[lane * share + i];
}

/* Puts the top border above a lane that is about to take its first strip. */
static void REAL_NAME(start_lane)(const wm_descent *d, const front *f, int lane) {
    for (int64_t j = lane == 0 && !d->left; j <= f->width; j++) {
        f->sums[j][lane] = d->fresh ? INFINITY : 0;
        f->begins[j][lane] = WM_BEGUN_ABOVE;
    }
}

WM_INLINE vreal REAL_NAME(add_cost)(variant v, vreal d, vreal sum) {
    return v.absolute ? vreal_add(vreal_abs(d), sum) : vreal_fma(d, d, sum);
}

/* A tie goes to `a`. */
WM_INLINE cell REAL_NAME(lesser)(variant v, cell a, cell b) {
    if (v.traced) a.begin = vreal_select_labels(vreal_less(b.sum, a.sum), b.begin, a.begin);
    a.sum = vreal_min(a.sum, b.sum);
    return a;
}

WM_INLINE cell REAL_NAME(read_above)(variant v, const front *f, int64_t j) {
    return (cell){f->sums[j + 1], v.traced ? f->begins[j + 1] : vlabel_splat(0)};
}

WM_INLINE void REAL_NAME(write_above)(variant v, const front *f, int64_t j, cell c) {
    f->sums[j + 1] = c.sum;
    if (v.traced) f->begins[j + 1] = c.begin;
}

/* Takes `column` from j - 1 to j, and `corner`, the cell above it, likewise. */
WM_INLINE void REAL_NAME(fill_column)(variant v, const front *f, int64_t channels, const vreal *samples,
                                      int64_t j, cell *corner, cell *column) {
    vreal costs[PLAIN_STRIP];
    if (!v.one_channel) {
        WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) costs[i] = vreal_splat(0);
        for (int64_t c = 0; c < channels; c++) {
            WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) {
                const vreal d = vreal_sub(f->query[j * channels + c], f->samples[c * PLAIN_STRIP + i]);
                costs[i] = REAL_NAME(add_cost)(v, d, costs[i]);
            }
        }
    }
    cell diagonal = *corner, above = *corner = REAL_NAME(read_above)(v, f, j);
    WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) {
        above = REAL_NAME(lesser)(v, REAL_NAME(lesser)(v, diagonal, column[i]), above);
        vreal d = vreal_sub(f->query[j], samples[i]);
        if (v.weighted) d = vreal_mul(d, f->samples[PLAIN_STRIP + i]);
        above.sum = v.one_channel ? REAL_NAME(add_cost)(v, d, above.sum) : vreal_add(costs[i], above.sum);
        diagonal = column[i];
        column[i] = above;
    }
    REAL_NAME(write_above)(v, f, j, above);
}

/* Moves the strips up a lane, and gives the first lane the one from `row`. The last row serves for any past
 * it. In the left border, the label is that of the row below, which takes it by the diagonal. */
WM_INLINE void REAL_NAME(shift_strips)(variant v, const wm_descent *d, const front *f, int64_t channels,
                                       int64_t row, cell *column) {
    const int64_t values = row_values(v.weighted, channels);
    WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) {
        const int64_t at = wm_min(row + i, d->rows - 1);
        const real *sample = (const real *)d->signal + at * values;
        for (int64_t c = 0; c < values; c++) {
            vreal *samples = &f->samples[c * PLAIN_STRIP + i];
            *samples = vreal_shift_in(*samples, vreal_splat(sample[c]));
        }
        column[i].sum = vreal_shift_in(column[i].sum, vreal_splat(v.resumed ? d->left[at] : 0));
        if (v.traced)
            column[i].begin = vreal_shift_in_labels(column[i].begin, vlabel_splat((real_label)(row + i + 1)));
    }
}

WM_INLINE void REAL_NAME(report)(variant v, const cell *column, int64_t lane, wm_ending *endings) {
    WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) {
        const vreal sums = column[i].sum;
        const vlabel begins = column[i].begin;
        endings[i] = (wm_ending){sums[lane], v.traced ? begins[lane] : 0};
    }
}

WM_INLINE void REAL_NAME(descend)(variant v, wm_descent *descent, front f, wm_ending *endings) {
    const wm_descent d = *descent;
    const int64_t channels = v.one_channel ? 1 : d.rules->channels;
    const int64_t last_lane = (d.columns - 1) / f.width, last_column = (d.columns - 1) % f.width;
    const int64_t first = wm_max(d.steps, last_lane); /* the first step to give endings */
    descent->steps =
        wm_min(first + WM_DESCENT_ROWS / strip_rows(v), last_lane + wm_divide_up(d.rows, strip_rows(v)));

    cell column[PLAIN_STRIP];
    WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) column[i] = f.edge[i];
    for (int64_t step = d.steps; step < descent->steps; step++) {
        if (step <= last_lane) REAL_NAME(start_lane)(&d, &f, (int)step);
        REAL_NAME(shift_strips)(v, &d, &f, channels, step * strip_rows(v), column);
        cell corner = REAL_NAME(read_above)(v, &f, -1);
        REAL_NAME(write_above)(v, &f, -1, column[strip_rows(v) - 1]);
        vreal samples[PLAIN_STRIP];
        WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) samples[i] = f.samples[i];

        wm_ending *strip = endings + wm_max(step - first, 0) * strip_rows(v);
        for (int64_t j = 0; j < f.width; j++) {
            REAL_NAME(fill_column)(v, &f, channels, samples, j, &corner, column);
            if (__builtin_expect(j == last_column, 0)) REAL_NAME(report)(v, column, last_lane, strip);
        }
    }
    WM_UNROLL_INLINED for (int i = 0; i < strip_rows(v); i++) f.edge[i] = column[i];
}

WM_INLINE void REAL_NAME(descend_by_rules)(bool traced, wm_descent *d, front f, wm_ending *endings) {
    const bool absolute = d->rules->absolute;
    const bool resumed = REAL_BITS == 32 && !traced && d->left,
               weighted = REAL_BITS == 32 && d->rules->weighted;
    if (resumed && weighted)
        REAL_NAME(descend)((variant){.one_channel = true, .weighted = true, .resumed = true}, d, f, endings);
    else if (resumed)
        REAL_NAME(descend)((variant){.one_channel = true, .resumed = true}, d, f, endings);
    else if (weighted)
        REAL_NAME(descend)((variant){.traced = traced, .one_channel = true, .weighted = true}, d, f, endings);
    else if (d->rules->channels > 1 && absolute)
        REAL_NAME(descend)((variant){.traced = traced, .absolute = true}, d, f, endings);
    else if (d->rules->channels > 1)
        REAL_NAME(descend)((variant){.traced = traced}, d, f, endings);
    else if (absolute)
        REAL_NAME(descend)((variant){.traced = traced, .absolute = true, .one_channel = true}, d, f, endings);
    else
        REAL_NAME(descend)((variant){.traced = traced, .one_channel = true}, d, f, endings);
}

static void REAL_NAME(advance)(wm_descent *d, wm_ending *endings) {
    assert(d->memory);
    wm_carver carver = {d->memory, 0};
    const front f = REAL_NAME(carve)(&carver, d->rules, d->columns);
    if (d->steps == 0) {
        memset(d->memory, 0, (size_t)carver.used);
        REAL_NAME(deal_query)(d, &f);
    }
    if (d->traced)
        REAL_NAME(descend_by_rules)(true, d, f, endings);
    else
        REAL_NAME(descend_by_rules)(false, d, f, endings);
}

#undef cell
#undef front
