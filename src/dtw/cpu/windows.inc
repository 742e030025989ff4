/* Measuring and screening the windows of a tile, with consecutive windows in the lanes of a vector.
 *
 * The first bound takes a segment's columns as one. A cost is convex, so their excesses cost no less than if
 * each were that of the window's mean over the envelope's means (Zhu and Shasha, 2003). Doubling finds the
 * windows' means on its way. */

static void REAL_NAME(set_scalers)(const wm_tile *tile, int64_t plane, blocks windows, int64_t count) {
    real *restrict centers = (real *)tile->centers + plane, *restrict scales = (real *)tile->scales + plane;
    real *restrict shifts = (real *)tile->shifts + plane;
    if (!tile->normalize) {
        for (int64_t i = 0; i < count; i++) centers[i] = shifts[i] = 0, scales[i] = 1;
        return;
    }
    invert_deviations(windows, count, REAL_PICK(FLT_MIN, DBL_MIN));
    for (int64_t i = 0; i < count; i++) {
        const double mean = windows.means[i], scale = windows.scatters[i];
        centers[i] = (real)mean;
        scales[i] = (real)scale;
        shifts[i] = REAL_PICK((real)(((real)mean - mean) * scale), 0);
    }
}

/* Windows of zeros fill the last vector. */
static void REAL_NAME(measure_channel)(const wm_tile *tile, int64_t channel, int64_t channels) {
    const int64_t plane = channel * tile->pitch, length = tile->length;
    const int64_t count = wm_round_up(tile->count, VREAL_LANES), samples = tile->count + length - 1;
    const int64_t padded = count + length + VREAL_LANES;
    const real *signal = (const real *)tile->samples + channel;
    real *values = (real *)tile->values + plane, *means = (real *)tile->means + plane;
    if (channels == 1)
        memcpy(values, signal, (size_t)samples * sizeof *values);
    else
        for (int64_t i = 0; i < samples; i++) values[i] = signal[i * channels];
    for (int64_t i = samples; i < padded; i++) values[i] = 0;

    blocks parts = {tile->moments, tile->moments + tile->pitch, 1};
    blocks windows = {tile->moments + 2 * tile->pitch, tile->moments + 3 * tile->pitch, 0};
    for (int64_t i = 0; i < padded; i++) parts.means[i] = values[i];
    memset(parts.scatters, 0, (size_t)padded * sizeof *parts.scatters);
    for (int64_t size = 1;; size *= 2) {
        if (size == tile->segment)
            for (int64_t i = 0; i < count + length - size; i++) means[i] = (real)parts.means[i];
        if (tile->normalize && length & size)
            merge_blocks(&windows, blocks_from(parts, length - windows.length - size), windows, count);
        if (2 * size > (tile->normalize ? length : tile->segment)) break;
        merge_blocks(&parts, parts, blocks_from(parts, size), count + length - 2 * size);
    }
    REAL_NAME(set_scalers)(tile, plane, windows, count);
}

static void REAL_NAME(measure)(const wm_warp_rules *rules, const wm_tile *tile) {
    for (int64_t k = 0; k < rules->channels; k++) REAL_NAME(measure_channel)(tile, k, rules->channels);
}

typedef struct REAL_NAME(scaler) {
    vreal center, scale, shift;
} REAL_NAME(scaler);

WM_INLINE REAL_NAME(scaler) REAL_NAME(scaler_at)(const wm_tile *tile, int64_t at) {
    return (REAL_NAME(scaler)){vreal_load((const real *)tile->centers + at),
                               vreal_load((const real *)tile->scales + at),
                               vreal_load((const real *)tile->shifts + at)};
}

WM_INLINE vreal REAL_NAME(scaled)(REAL_NAME(scaler) scaler, vreal x) {
    return vreal_fma(vreal_sub(x, scaler.center), scaler.scale, scaler.shift);
}

static void REAL_NAME(normalize)(wm_flight *flight, const wm_tile *tile, const int32_t *places) {
    const int64_t channels = flight->rules->channels, count = tile->length * channels;
    const real *centers = tile->centers, *scales = tile->scales, *shifts = tile->shifts;
    vreal *packed = REAL_NAME(packed)(&flight->b, channels);
    for (int64_t k = 0; k < channels; k++) {
        real center[VREAL_LANES], scale[VREAL_LANES], shift[VREAL_LANES];
        for (int lane = 0; lane < VREAL_LANES; lane++) {
            const int64_t at = k * tile->pitch + places[wm_wing_place(&flight->b, lane)];
            center[lane] = centers[at];
            scale[lane] = scales[at];
            shift[lane] = shifts[at];
        }
        const REAL_NAME(scaler) scaler = {vreal_load(center), vreal_load(scale), vreal_load(shift)};
        for (int64_t at = k; at < count; at += channels) packed[at] = REAL_NAME(scaled)(scaler, packed[at]);
    }
}

/* What a screening holds constant. */
typedef struct REAL_NAME(screen) {
    const wm_envelope *envelope;
    const wm_tile *tile;
    int64_t channels;
    vreal limit;
    vreal reach;  /* the limit as a distance */
    vreal slack;  /* how far rounding in the means may take a distance, for each unit of magnitude */
    vreal extent; /* the largest magnitude in a scaled window that is within the limit */
} REAL_NAME(screen);

/* A mean's error goes with the magnitude of the values, scaled but not centered. By the triangle inequality
 * it is enough to add that to the limit as a distance. */
WM_INLINE vreal REAL_NAME(limit_for_means)(const REAL_NAME(screen) * s, int64_t place, bool absolute) {
    vreal reach = s->reach;
    for (int64_t k = 0; k < s->channels; k++) {
        const REAL_NAME(scaler) scaler = REAL_NAME(scaler_at)(s->tile, k * s->tile->pitch + place);
        const vreal center = vreal_add(vreal_abs(scaler.center), vreal_splat(REAL_PICK(FLT_MIN, DBL_MIN)));
        reach = vreal_fma(vreal_fma(center, scaler.scale, s->extent), s->slack, reach);
    }
    return absolute ? reach : vreal_mul(reach, reach);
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

/* Adds `count` excesses, each times `weight`, and gives up once every lane has passed the limit. The values
 * are `step` apart, and the envelope's entries `stride`. */
WM_INLINE vreal REAL_NAME(add_excesses)(vreal sum, vreal limit, REAL_NAME(scaler) scaler, const real *values,
                                        int64_t step, const real *lows, const real *highs, int64_t stride,
                                        int64_t count, int64_t batch, bool absolute) {
    const vreal weight = vreal_splat((real)step);
    for (int64_t k = 0; k < count && vreal_any(vreal_at_most(sum, limit));) {
        vreal part = vreal_splat(0);
        for (const int64_t stop = wm_min(k + batch, count); k < stop; k++)
            part = REAL_NAME(add_excess)(part, REAL_NAME(scaled)(scaler, vreal_load(values + k * step)),
                                         vreal_splat(lows[k * stride]), vreal_splat(highs[k * stride]),
                                         absolute);
        sum = vreal_fma(part, weight, sum);
    }
    return sum;
}

/* Gives a bit for each of the windows from `place` on that its ends, its segments and its columns let by. */
WM_INLINE unsigned REAL_NAME(screen_vector)(const REAL_NAME(screen) * s, int64_t place, bool absolute) {
    const wm_tile *tile = s->tile;
    const wm_envelope *envelope = s->envelope;
    const vreal ends = REAL_NAME(cost_of_window_ends)(s, place, absolute);
    const vreal loose = REAL_NAME(limit_for_means)(s, place, absolute);
    const int64_t segments = wm_tile_segments(tile), channels = s->channels;
    vreal sum = ends;
    for (int64_t k = 0, at = place; k < channels && tile->segment > 1; k++, at += tile->pitch)
        sum = REAL_NAME(add_excesses)(
            sum, loose, REAL_NAME(scaler_at)(tile, at), (const real *)tile->means + at + 1, tile->segment,
            (const real *)envelope->segment_lows + k * segments,
            (const real *)envelope->segment_highs + k * segments, 1, segments, 8, absolute);
    if (!vreal_any(vreal_at_most(sum, loose))) return 0;

    sum = ends;
    for (int64_t k = 0, at = place; k < channels; k++, at += tile->pitch)
        sum = REAL_NAME(add_excesses)(
            sum, s->limit, REAL_NAME(scaler_at)(tile, at), (const real *)tile->values + at + 1, 1,
            (const real *)envelope->lows + channels + k, (const real *)envelope->highs + channels + k,
            channels, tile->length - 2, 16, absolute);
    return vreal_bits(vreal_at_most(sum, s->limit));
}

static int32_t REAL_NAME(screen_windows)(const wm_warp_rules *rules, const wm_envelope *envelope,
                                         const wm_tile *tile, double limit, int32_t *places) {
    const double reach = wm_distance_of(rules, limit);
    const double error = 8 * REAL_PICK(FLT_EPSILON, DBL_EPSILON) + (tile->segment + 64) * DBL_EPSILON;
    const REAL_NAME(screen) s = {.envelope = envelope,
                                 .tile = tile,
                                 .channels = rules->channels,
                                 .limit = vreal_splat((real)limit),
                                 .reach = vreal_splat((real)reach),
                                 .slack = vreal_splat((real)(error * wm_distance_of(rules, tile->length))),
                                 .extent = vreal_splat((real)(envelope->magnitude + reach))};
    int32_t count = 0;
    for (int32_t place = 0; place < tile->count; place += VREAL_LANES) {
        unsigned near = rules->absolute ? REAL_NAME(screen_vector)(&s, place, true)
                                        : REAL_NAME(screen_vector)(&s, place, false);
        for (; near && place + __builtin_ctz(near) < tile->count; near &= near - 1)
            places[count++] = place + __builtin_ctz(near);
    }
    return count;
}
