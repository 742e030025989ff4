/* Measuring the windows of a tile, and scaling those that a flight takes. */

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

/* Doubles the stretch that each range covers, until it is a segment and its reach on both sides. A gap, like
 * what lies outside the tile, is left out. */
static void REAL_NAME(measure_ranges)(const wm_tile *tile, int64_t plane) {
    const int64_t reach = tile->reach, width = tile->segment + 2 * reach;
    const int64_t count = wm_round_up(tile->count, VREAL_LANES) + tile->length,
                  all = count + width + VREAL_LANES;
    const real *restrict values = (const real *)tile->values + plane;
    real *restrict lows = (real *)tile->lows + plane, *restrict highs = (real *)tile->highs + plane;
    for (int64_t i = 0; i < reach; i++) lows[i] = INFINITY, highs[i] = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        lows[reach + i] = values[i];
        highs[reach + i] = values[i] == INFINITY ? -INFINITY : values[i];
    }
    for (int64_t i = reach + count; i < all; i++) lows[i] = INFINITY, highs[i] = -INFINITY;
    for (int64_t size = 1; size < width; size *= 2) {
        const int64_t step = wm_min(size, width - size);
        for (int64_t i = 0; i < count + width - size - step; i += VREAL_LANES) {
            vreal_store(lows + i, vreal_min(vreal_load(lows + i), vreal_load(lows + i + step)));
            vreal_store(highs + i, vreal_max(vreal_load(highs + i), vreal_load(highs + i + step)));
        }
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
    if (tile->reach != WM_NO_RANGES) REAL_NAME(measure_ranges)(tile, plane);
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
