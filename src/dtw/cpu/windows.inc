/* Screening the windows of a tile, with consecutive windows in the lanes of a vector.
 *
 * The first bounds take a segment as one. A cost is convex, so the excesses of a segment's columns cost no
 * less than if each were that of the window's mean over the envelope's means (Zhu and Shasha, 2003).
 * Likewise, the excesses of its rows cost no less than that of the query's mean over the range of the signal
 * around them. */

/* What a screening holds constant. */
typedef struct REAL_NAME(screen) {
    const wm_envelope *envelope;
    const wm_tile *tile;
    int64_t channels, segments;
    vreal limit;
    vreal distance; /* of the limit */
    vreal slack;    /* how far rounding in the means may move a distance, for each unit of magnitude */
    vreal extent;   /* the largest magnitude in a scaled window that is within the limit */
} REAL_NAME(screen);

/* A mean's error goes with the magnitude of the values, scaled but not centered. By the triangle inequality
 * it is enough to add that to the limit as a distance. */
WM_INLINE vreal REAL_NAME(limit_for_means)(const REAL_NAME(screen) * s, int64_t place, bool absolute) {
    vreal distance = s->distance;
    for (int64_t k = 0; k < s->channels; k++) {
        const REAL_NAME(scaler) scaler = REAL_NAME(scaler_at)(s->tile, k * s->tile->pitch + place);
        const vreal center = vreal_add(vreal_abs(scaler.center), vreal_splat(REAL_PICK(FLT_MIN, DBL_MIN)));
        distance = vreal_fma(vreal_fma(center, scaler.scale, s->extent), s->slack, distance);
    }
    return absolute ? distance : vreal_mul(distance, distance);
}

WM_INLINE vreal REAL_NAME(cost_of_window_ends)(const REAL_NAME(screen) * s, int64_t place, bool absolute) {
    const real *first = s->envelope->query, *last = first + (s->envelope->rows - 1) * s->channels;
    const int64_t length = s->tile->length;
    vreal sum = vreal_splat(0);
    for (int64_t k = 0, at = place; k < s->channels; k++, at += s->tile->pitch) {
        const REAL_NAME(scaler) scaler = REAL_NAME(scaler_at)(s->tile, at);
        const real *values = (const real *)s->tile->values + at;
        const vreal head = REAL_NAME(scaled)(scaler, vreal_load(values));
        const vreal tail = REAL_NAME(scaled)(scaler, vreal_load(values + length - 1));
        sum = REAL_NAME(add_cost)(sum, vreal_sub(head, vreal_splat(first[k])), absolute);
        if (length > 1) sum = REAL_NAME(add_cost)(sum, vreal_sub(tail, vreal_splat(last[k])), absolute);
    }
    return sum;
}

/* Adds the cost of one channel's nth term. `at` is the place of the windows' second samples in its plane. */
WM_INLINE vreal REAL_NAME(add_term)(const REAL_NAME(screen) * s, vreal sum, REAL_NAME(scaler) scaler,
                                    int64_t at, int64_t channel, int64_t n, term_kind kind, bool absolute) {
    const wm_tile *tile = s->tile;
    const wm_envelope *e = s->envelope;
    if (kind == COLUMNS) {
        const int64_t entry = (n + 1) * s->channels + channel;
        const vreal x = REAL_NAME(scaled)(scaler, vreal_load((const real *)tile->values + at + n));
        return REAL_NAME(add_excess)(sum, x, vreal_splat(((const real *)e->lows)[entry]),
                                     vreal_splat(((const real *)e->highs)[entry]), absolute);
    }
    const int64_t start = at + n * tile->segment, entry = channel * s->segments + n;
    if (kind == COLUMN_SEGMENTS) {
        const vreal x = REAL_NAME(scaled)(scaler, vreal_load((const real *)tile->means + start));
        return REAL_NAME(add_excess)(sum, x, vreal_splat(((const real *)e->segment_lows)[entry]),
                                     vreal_splat(((const real *)e->segment_highs)[entry]), absolute);
    }
    const vreal low = REAL_NAME(scaled)(scaler, vreal_load((const real *)tile->lows + start));
    const vreal high = REAL_NAME(scaled)(scaler, vreal_load((const real *)tile->highs + start));
    return REAL_NAME(add_excess)(sum, vreal_splat(((const real *)e->segment_means)[entry]), low, high,
                                 absolute);
}

/* Adds the terms between the ends to `sum`, and gives a bit for each lane that stays within the limit. It
 * stops once none of those in `near` does. */
WM_INLINE unsigned REAL_NAME(try_bound)(const REAL_NAME(screen) * s, int64_t place, unsigned near, vreal sum,
                                        vreal limit, term_kind kind, bool absolute) {
    const int64_t count = kind == COLUMNS ? s->tile->length - 2 : s->segments;
    const int64_t batch = kind == COLUMNS ? COLUMNS_BETWEEN_LOOKS : SEGMENTS_BETWEEN_LOOKS;
    const vreal weight = vreal_splat(kind == COLUMNS ? 1 : (real)s->tile->segment);
    for (int64_t k = 0, at = place; k < s->channels && near; k++, at += s->tile->pitch) {
        const REAL_NAME(scaler) scaler = REAL_NAME(scaler_at)(s->tile, at);
        for (int64_t n = 0; n < count && near;) {
            vreal part = vreal_splat(0);
            for (const int64_t stop = wm_min(n + batch, count); n < stop; n++)
                part = REAL_NAME(add_term)(s, part, scaler, at + 1, k, n, kind, absolute);
            sum = vreal_fma(part, weight, sum);
            near &= vreal_bits(vreal_at_most(sum, limit));
        }
    }
    return near;
}

/* Gives a bit for each of the windows from `place` on that no bound rules out. */
WM_INLINE unsigned REAL_NAME(screen_vector)(const REAL_NAME(screen) * s, int64_t place, bool absolute) {
    const vreal ends = REAL_NAME(cost_of_window_ends)(s, place, absolute);
    unsigned near = vreal_bits(vreal_at_most(ends, s->limit));
    if (!near) return 0;
    const vreal loose = REAL_NAME(limit_for_means)(s, place, absolute);
    if (s->tile->segment > 1)
        near = REAL_NAME(try_bound)(s, place, near, ends, loose, COLUMN_SEGMENTS, absolute);
    if (s->tile->reach != WM_NO_RANGES)
        near = REAL_NAME(try_bound)(s, place, near, ends, loose, ROW_SEGMENTS, absolute);
    return REAL_NAME(try_bound)(s, place, near, ends, s->limit, COLUMNS, absolute);
}

/* Even without a limit it rules out the windows that have gaps. */
static int32_t REAL_NAME(screen_windows)(const wm_warp_rules *rules, const wm_envelope *envelope,
                                         const wm_tile *tile, double limit, int32_t *places) {
    const double distance = wm_distance_of(rules, limit);
    const double error = 8 * REAL_PICK(FLT_EPSILON, DBL_EPSILON) + (tile->segment + 64) * DBL_EPSILON;
    const REAL_NAME(screen) s = {.envelope = envelope,
                                 .tile = tile,
                                 .channels = rules->channels,
                                 .segments = wm_tile_segments(tile),
                                 .limit = vreal_splat((real)fmin(limit, REAL_PICK(FLT_MAX, DBL_MAX))),
                                 .distance = vreal_splat((real)distance),
                                 .slack = vreal_splat((real)(error * wm_distance_of(rules, tile->length))),
                                 .extent = vreal_splat((real)(envelope->magnitude + distance))};
    int32_t count = 0;
    for (int32_t place = 0; place < tile->count; place += VREAL_LANES) {
        unsigned near = rules->absolute ? REAL_NAME(screen_vector)(&s, place, true)
                                        : REAL_NAME(screen_vector)(&s, place, false);
        for (; near && place + __builtin_ctz(near) < tile->count; near &= near - 1)
            places[count++] = place + __builtin_ctz(near);
    }
    return count;
}
