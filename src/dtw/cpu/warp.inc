/* Filling a flight's matrices, as strips.h describes. */

/* The values of a series from `at` on, and zeros after its end. */
WM_INLINE vreal REAL_NAME(load_padded)(const real *values, int64_t at, int64_t count) {
    if (at + VREAL_LANES <= count) return vreal_load(values + at);
    real padded[VREAL_LANES] = {0};
    if (at < count) memcpy(padded, values + at, (size_t)(count - at) * sizeof(real));
    return vreal_load(padded);
}

/* There is a margin of zeros on each side, for the steps that overhang. */
WM_INLINE vreal *REAL_NAME(packed)(const wm_wing *wing, int64_t channels) {
    return (vreal *)wing->packed + WM_TALLEST_STRIP * channels;
}

static void REAL_NAME(pack)(wm_wing *wing, int32_t channels) {
    vreal *packed = REAL_NAME(packed)(wing, channels);
    const int64_t count = (int64_t)wing->longest * channels, margin = (int64_t)WM_TALLEST_STRIP * channels;
    const real *series[VREAL_LANES];
    int64_t counts[VREAL_LANES];
    for (int lane = 0; lane < VREAL_LANES; lane++) {
        series[lane] = wing->series[wm_wing_place(wing, lane)];
        counts[lane] = (int64_t)wm_wing_length(wing, lane) * channels;
    }
    for (int64_t next = 0; next < count; next += VREAL_LANES) {
        const int64_t at = wm_max(wm_min(next, count - VREAL_LANES), 0); /* the last block overlaps */
        vreal block[VREAL_LANES];
        WM_UNROLL for (int lane = 0; lane < VREAL_LANES; lane++) {
            block[lane] = REAL_NAME(load_padded)(series[lane], at, counts[lane]);
        }
        vreal_transpose(block);
        WM_UNROLL for (int k = 0; k < VREAL_LANES; k++) packed[at + k] = block[k];
    }
    for (int64_t k = 0; k < margin; k++) packed[k - margin] = packed[count + k] = vreal_splat(0);
}

WM_INLINE vreal REAL_NAME(add_cost)(vreal sum, vreal difference, bool absolute) {
    return absolute ? vreal_add(vreal_abs(difference), sum) : vreal_fma(difference, difference, sum);
}

WM_INLINE vreal *REAL_NAME(walls)(const wm_flight *flight, const course *c) {
    return (vreal *)flight->walls + WALL_MARGIN - c->any.lowest;
}

/* It leaves out the middle diagonals, which no walled step reaches. */
static void REAL_NAME(raise_walls)(const wm_flight *flight, const course *c) {
    real lowest[VREAL_LANES], highest[VREAL_LANES];
    for (int lane = 0; lane < VREAL_LANES; lane++) {
        const wm_band band = wm_lane_band(flight, lane);
        lowest[lane] = (real)band.lowest;
        highest[lane] = (real)band.highest;
    }
    const vreal low = vreal_load(lowest), high = vreal_load(highest);
    vreal *walls = REAL_NAME(walls)(flight, c);
    for (int64_t d = c->any.lowest - WALL_MARGIN; d <= c->any.highest + WALL_MARGIN; d++) {
        if (d == c->all.lowest + WALL_MARGIN) d = wm_max(d, c->all.highest - WALL_MARGIN);
        const vreal diagonal = vreal_splat((real)d), nearest = vreal_min(vreal_max(diagonal, low), high);
        walls[d] = vreal_select(vreal_equal(nearest, diagonal), vreal_splat(0), vreal_splat(INFINITY));
    }
}

/* For each row of a strip: its sample if there is one channel, its latest cell, and the cell above that. */
typedef struct REAL_NAME(front) {
    vreal a[TALL_STRIP], cells[TALL_STRIP], above[TALL_STRIP];
} REAL_NAME(front);

/* Adds up the costs of the channels for each row of a step. `b` is the sample of its first row's column. */
WM_INLINE void REAL_NAME(cost_step)(vreal *costs, const vreal *a, const vreal *b, int64_t channels,
                                    int height, bool absolute) {
    WM_UNROLL_INLINED for (int r = 0; r < height; r++) costs[r] = vreal_splat(0);
    for (int64_t k = 0; k < channels; k++) {
        WM_UNROLL_INLINED for (int r = 0; r < height; r++) {
            costs[r] =
                REAL_NAME(add_cost)(costs[r], vreal_sub(a[k + r * channels], b[k - r * channels]), absolute);
        }
    }
}

/* Takes the steps from `t` to `stop`. walls[t] is that of the first row's cell. */
WM_INLINE void REAL_NAME(advance)(REAL_NAME(front) * f, vreal *row, const vreal *a, const vreal *b,
                                  const vreal *walls, int64_t t, int64_t stop, int64_t channels, int height,
                                  bool several, bool absolute, bool walled) {
    for (; t < stop; t++) {
        vreal costs[TALL_STRIP];
        if (several) REAL_NAME(cost_step)(costs, a, b + t * channels, channels, height, absolute);
        WM_UNROLL_INLINED for (int r = height - 1; r >= 0; r--) {
            const vreal up = r > 0 ? f->cells[r - 1] : row[t];
            const vreal least = vreal_min(vreal_min(up, f->above[r]), f->cells[r]);
            const vreal cell = several ? vreal_add(costs[r], least)
                                       : REAL_NAME(add_cost)(least, vreal_sub(f->a[r], b[t - r]), absolute);
            f->cells[r] = walled ? vreal_add(cell, walls[t - 2 * r]) : cell;
            f->above[r] = up;
        }
        row[t - height + 1] = f->cells[height - 1];
    }
}

/* Whether a cell with this sum may live, in any row so far and in any column up to this one. */
WM_INLINE bool REAL_NAME(lives)(const wm_flight *flight, const course *c, vreal sum, int64_t column) {
    const vreal *row_rests = flight->row_rests, *column_rests = flight->column_rests;
    const vreal least = vreal_add(sum, vreal_add(row_rests[c->row - 1], column_rests[column]));
    return vreal_any(vreal_at_most(least, vreal_splat((real)c->limit)));
}

WM_INLINE vreal REAL_NAME(least_of)(const REAL_NAME(front) * f, int height) {
    vreal least = vreal_splat(INFINITY);
    WM_UNROLL_INLINED for (int r = 0; r < height; r++) {
        least = vreal_min(least, vreal_min(f->cells[r], f->above[r]));
    }
    return least;
}

/* Fills the next `height` rows, whose samples are `a`. */
WM_INLINE void REAL_NAME(fill_strip)(const wm_flight *flight, course *c, const vreal *a, int height,
                                     bool several, bool absolute) {
    const int64_t i = c->row, columns = flight->b.longest, channels = several ? flight->rules->channels : 1;
    const int64_t first = wm_max(c->begin, i + c->any.lowest);
    const int64_t last = wm_min(columns, i + height + c->any.highest) + height - 1;
    const int64_t clear = i + c->all.lowest + 2 * (height - 1), unclear = i + c->all.highest + 1;
    const vreal *b = REAL_NAME(packed)(&flight->b, channels), *walls = REAL_NAME(walls)(flight, c) - i;
    vreal *row = (vreal *)flight->row + WM_TALLEST_STRIP;

    REAL_NAME(front) f;
    WM_UNROLL_INLINED for (int r = 0; r < height; r++) {
        f.a[r] = a[r];
        f.cells[r] = f.above[r] = vreal_splat(INFINITY);
    }
    if (i == 0) f.above[0] = vreal_splat(0);
    if (first > c->begin) f.above[0] = row[first - 1];
    c->row += height;

    int64_t t = first, set = c->end, look = c->pruned ? c->end + 2 * height + 1 : last;
    while (t < last) {
        const bool walled = t < clear || t >= unclear;
        const int64_t stop = wm_min(wm_min(look, last), t < clear ? clear : walled ? last : unclear);
        for (; set < stop; set++) row[set] = vreal_splat(INFINITY);
        if (walled)
            REAL_NAME(advance)(&f, row, a, b, walls, t, stop, channels, height, several, absolute, true);
        else
            REAL_NAME(advance)(&f, row, a, b, walls, t, stop, channels, height, several, absolute, false);
        t = stop;
        if (t < look || t == last) continue;
        if (!REAL_NAME(lives)(flight, c, REAL_NAME(least_of)(&f, height), wm_min(t, columns) - 1)) break;
        look += STEPS_BETWEEN_LOOKS;
    }
    c->begin = wm_max(first, c->row - 1 + c->any.lowest);
    c->end = t - height + 1;
}

WM_INLINE void REAL_NAME(fill_strip_by_cost)(const wm_flight *flight, course *c, const vreal *a, int height,
                                             bool several) {
    if (flight->rules->absolute)
        REAL_NAME(fill_strip)(flight, c, a, height, several, true);
    else
        REAL_NAME(fill_strip)(flight, c, a, height, several, false);
}

/* The samples of the next rows. A series that all lanes share is spread over them a strip at a time. */
WM_INLINE const vreal *REAL_NAME(next_samples)(const wm_flight *flight, int64_t row, int height) {
    const int64_t channels = flight->rules->channels;
    vreal *packed = REAL_NAME(packed)(&flight->a, channels);
    if (flight->a.count > 1) return packed + row * channels;
    const real *values = (const real *)flight->a.series[0] + row * channels;
    for (int64_t k = 0; k < height * channels; k++) packed[k] = vreal_splat(values[k]);
    return packed;
}

static void REAL_NAME(fill_next)(const wm_flight *flight, course *c, int height) {
    const vreal *a = REAL_NAME(next_samples)(flight, c->row, height);
    const bool several = flight->rules->channels > 1;
    if (several && height == 1)
        REAL_NAME(fill_strip_by_cost)(flight, c, a, 1, true);
    else if (several)
        REAL_NAME(fill_strip_by_cost)(flight, c, a, STRIP, true);
    else if (height == 1)
        REAL_NAME(fill_strip_by_cost)(flight, c, a, 1, false);
    else if (height == STRIP || TALL_STRIP == STRIP)
        REAL_NAME(fill_strip_by_cost)(flight, c, a, STRIP, false);
    else
        REAL_NAME(fill_strip_by_cost)(flight, c, a, TALL_STRIP, false);
}

static void REAL_NAME(trim)(const wm_flight *flight, course *c) {
    const vreal *row = (const vreal *)flight->row + WM_TALLEST_STRIP;
    int64_t begin = c->begin, end = c->end;
    while (begin < end && !REAL_NAME(lives)(flight, c, row[begin], begin)) begin++;
    while (begin < end && !REAL_NAME(lives)(flight, c, row[end - 1], end - 1)) end--;
    c->begin = begin;
    c->end = end;
}

/* Takes the sums of the lanes whose last row is the one just filled. Infinite values may have left NaN. */
static void REAL_NAME(land)(const wm_flight *flight, const course *c, double *sums) {
    const vreal *row = (const vreal *)flight->row + WM_TALLEST_STRIP;
    for (int lane = 0; lane < flight->b.count; lane++) {
        const int64_t column = flight->b.lengths[lane] - 1;
        if (wm_wing_length(&flight->a, lane) != c->row || column < c->begin || column >= c->end) continue;
        if (!isnan(row[column][lane])) sums[lane] = row[column][lane];
    }
}

static wm_status REAL_NAME(warp)(wm_flight *flight, double limit, double *sums) {
    course c = course_of(flight, limit);
    if (needs_new_walls(flight, &c)) REAL_NAME(raise_walls)(flight, &c);
    for (int lane = 0; lane < flight->b.count; lane++) sums[lane] = INFINITY;
    while (c.row < flight->a.longest) {
        const int64_t landing = next_landing(&flight->a, c.row);
        while (c.row < landing) {
            REAL_NAME(fill_next)(flight, &c, strip_height(flight, &c, landing - c.row));
            const wm_status status = wm_flight_poll(flight, c.end - c.begin + STRIP);
            if (c.pruned) REAL_NAME(trim)(flight, &c);
            if (status != WM_OK || c.begin >= c.end) return status;
        }
        REAL_NAME(land)(flight, &c, sums);
    }
    return WM_OK;
}
