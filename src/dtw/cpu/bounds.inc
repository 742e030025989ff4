/* Lower bounds from a query's envelope.
 *
 * A path has a cell in each column, which costs at least the *excess* of the candidate's value over the
 * envelope there. Clamping the candidate to the envelope gives its *projection*. What is left of each cell's
 * cost is at least that between the query and the projection, so each row adds the query's excess over the
 * projection's own envelope (Lemire, 2009). A gap makes a bound infinite or NaN, which fails any limit. */

WM_INLINE vreal REAL_NAME(clamp)(vreal x, vreal low, vreal high) {
    return vreal_min(vreal_max(x, low), high);
}

WM_INLINE vreal REAL_NAME(add_excess)(vreal sum, vreal x, vreal low, vreal high, bool absolute) {
    return REAL_NAME(add_cost)(sum, vreal_sub(x, REAL_NAME(clamp)(x, low, high)), absolute);
}

/* The range of the values in a window whose ends only advance, at a constant cost for each. It is split at
 * `middle`: the ranges from each earlier place up to there are stored, and that of the rest runs on. */
typedef struct REAL_NAME(slider) {
    const vreal *values;
    vreal *lows, *highs; /* counted back from the middle */
    vreal low, high;
    int64_t count, middle, end;
} REAL_NAME(slider);

WM_INLINE REAL_NAME(slider) REAL_NAME(slider_over)(const wm_flight *flight, int64_t count) {
    return (REAL_NAME(slider)){
        .values = flight->projection, .lows = flight->lows, .highs = flight->highs, .count = count};
}

/* The window is from `first` to `last`, both included, as far as there are values. */
WM_INLINE void REAL_NAME(slide)(REAL_NAME(slider) * s, int64_t first, int64_t last, vreal *low, vreal *high) {
    const int64_t begin = wm_max(first, 0), end = wm_min(last + 1, s->count);
    if (begin >= s->middle) {
        s->middle = s->end = end;
        s->low = s->high = s->values[end - 1];
        vreal least = s->low, most = s->high;
        for (int64_t k = 0; k < end - begin; k++) {
            s->lows[k] = least = vreal_min(least, s->values[end - 1 - k]);
            s->highs[k] = most = vreal_max(most, s->values[end - 1 - k]);
        }
    }
    for (; s->end < end; s->end++) {
        s->low = vreal_min(s->low, s->values[s->end]);
        s->high = vreal_max(s->high, s->values[s->end]);
    }
    *low = vreal_min(s->low, s->lows[s->middle - 1 - begin]);
    *high = vreal_max(s->high, s->highs[s->middle - 1 - begin]);
}

static void REAL_NAME(envelop_segments)(int64_t channels, const wm_tile *tile, wm_envelope *envelope) {
    const real *query = envelope->query, *lows = envelope->lows, *highs = envelope->highs;
    real *segment_lows = envelope->segment_lows, *segment_highs = envelope->segment_highs;
    real *segment_means = envelope->segment_means;
    for (int64_t k = 0; k < channels; k++)
        for (int64_t j = 1; j + tile->segment < tile->length; j += tile->segment) {
            double low = 0, high = 0, total = 0;
            for (int64_t column = j; column < j + tile->segment; column++) {
                low += lows[column * channels + k];
                high += highs[column * channels + k];
                if (tile->reach != WM_NO_RANGES) total += query[column * channels + k];
            }
            *segment_lows++ = (real)(low / tile->segment);
            *segment_highs++ = (real)(high / tile->segment);
            *segment_means++ = (real)(total / tile->segment);
        }
    real magnitude = 0;
    for (int64_t k = 0; k < envelope->rows * channels; k++)
        if (real_abs(query[k]) > magnitude) magnitude = real_abs(query[k]);
    envelope->magnitude = magnitude;
}

static void REAL_NAME(envelop)(const wm_flight *flight, const wm_tile *tile, wm_envelope *envelope) {
    const int64_t channels = flight->rules->channels, radius = flight->rules->radius;
    const int64_t reach = wm_min(radius, envelope->rows + envelope->longest);
    const int64_t lowest = wm_min(envelope->shortest - envelope->rows, 0) - reach;
    const int64_t highest = wm_max(envelope->longest - envelope->rows, 0) + reach;
    const real *query = envelope->query;
    real *lows = envelope->lows, *highs = envelope->highs;
    vreal *values = flight->projection;
    for (int64_t k = 0; k < channels; k++) {
        for (int64_t i = 0; i < envelope->rows; i++) values[i] = vreal_splat(query[i * channels + k]);
        REAL_NAME(slider) slider = REAL_NAME(slider_over)(flight, envelope->rows);
        for (int64_t j = 0; j < envelope->longest; j++) {
            vreal low, high;
            REAL_NAME(slide)(&slider, j - highest, j - lowest, &low, &high);
            lows[j * channels + k] = low[0];
            highs[j * channels + k] = high[0];
        }
    }
    if (tile) REAL_NAME(envelop_segments)(channels, tile, envelope);
}

/* ---- One series, a vector of its values at a time ---- */

WM_INLINE real REAL_NAME(total_of)(vreal v) {
    WM_UNROLL for (int step = 0; step < __builtin_ctz(VREAL_LANES); step++) {
        v = vreal_add(v, vreal_swap(v, 1 << step));
    }
    return v[0];
}

/* Every path has the first cell and the last. */
WM_INLINE real REAL_NAME(cost_of_ends)(const wm_envelope *envelope, const real *series, int64_t length,
                                       int64_t channels, bool absolute) {
    const real *query = envelope->query;
    real sum = 0;
    for (int64_t k = 0; k < channels; k++) {
        const real first = query[k] - series[k];
        const real last = query[(envelope->rows - 1) * channels + k] - series[(length - 1) * channels + k];
        sum += absolute ? real_abs(first) : first * first;
        if (length > 1) sum += absolute ? real_abs(last) : last * last;
    }
    return sum;
}

/* It leaves out the values that do not fill a vector. */
WM_INLINE bool REAL_NAME(series_is_near)(const wm_envelope *envelope, const real *series, int64_t length,
                                         int64_t channels, real limit, bool absolute) {
    const real *lows = envelope->lows, *highs = envelope->highs;
    const real ends = REAL_NAME(cost_of_ends)(envelope, series, length, channels, absolute);
    const int64_t last = (length - 1) * channels - VREAL_LANES;
    vreal sums = vreal_splat(0);
    for (int64_t at = channels; ends + REAL_NAME(total_of)(sums) <= limit;) {
        if (at > last) return true;
        for (const int64_t stop = wm_min(at + 7 * VREAL_LANES, last); at <= stop; at += VREAL_LANES)
            sums = REAL_NAME(add_excess)(sums, vreal_load(series + at), vreal_load(lows + at),
                                         vreal_load(highs + at), absolute);
    }
    return false;
}

static bool REAL_NAME(screen_series)(const wm_warp_rules *rules, const wm_envelope *envelope,
                                     const void *series, int32_t length, double limit) {
    if (rules->absolute)
        return REAL_NAME(series_is_near)(envelope, series, length, rules->channels, (real)limit, true);
    return REAL_NAME(series_is_near)(envelope, series, length, rules->channels, (real)limit, false);
}

/* ---- A flight ---- */

/* Adds one channel's excesses to the columns' terms, and leaves its projection. */
WM_INLINE void REAL_NAME(bound_columns)(const wm_flight *flight, const wm_envelope *envelope, int64_t channel,
                                        bool absolute) {
    const int64_t channels = flight->rules->channels, columns = flight->b.longest;
    const real *lows = envelope->lows, *highs = envelope->highs;
    const vreal *b = REAL_NAME(packed)(&flight->b, channels);
    vreal *terms = flight->column_rests, *projection = flight->projection;
    for (int64_t j = 0, at = channel; j < columns; j++, at += channels) {
        const vreal x = b[at], clamped = REAL_NAME(clamp)(x, vreal_splat(lows[at]), vreal_splat(highs[at]));
        projection[j] = clamped;
        terms[j] = REAL_NAME(add_cost)(channel ? terms[j] : vreal_splat(0), vreal_sub(x, clamped), absolute);
    }
}

WM_INLINE void REAL_NAME(bound_rows)(const wm_flight *flight, int64_t channel, bool absolute) {
    const int64_t channels = flight->rules->channels, rows = flight->a.longest;
    const wm_band band = wm_flight_band(flight);
    const real *query = flight->a.series[0];
    vreal *terms = flight->row_rests;
    REAL_NAME(slider) slider = REAL_NAME(slider_over)(flight, flight->b.longest);
    for (int64_t i = 0; i < rows; i++) {
        vreal low, high;
        REAL_NAME(slide)(&slider, i + band.lowest, i + band.highest, &low, &high);
        terms[i] = REAL_NAME(add_excess)(channel ? terms[i] : vreal_splat(0),
                                         vreal_splat(query[i * channels + channel]), low, high, absolute);
    }
}

/* Replaces each term by the sum of those after it, and gives the sum of all. */
static vreal REAL_NAME(sum_rests)(vreal *terms, int64_t count) {
    vreal rest = vreal_splat(0);
    for (int64_t k = count - 1; k >= 0; k--) {
        const vreal term = terms[k];
        terms[k] = rest;
        rest = vreal_add(rest, term);
    }
    return rest;
}

static unsigned REAL_NAME(screen_flight)(wm_flight *flight, const wm_envelope *envelope, double limit) {
    for (int64_t channel = 0; channel < flight->rules->channels; channel++) {
        REAL_NAME(bound_columns)(flight, envelope, channel, flight->rules->absolute);
        REAL_NAME(bound_rows)(flight, channel, flight->rules->absolute);
    }
    vreal *terms = flight->column_rests;
    for (int lane = 0; lane < VREAL_LANES; lane++)
        for (int64_t j = wm_wing_length(&flight->b, lane); j < flight->b.longest; j++) terms[j][lane] = 0;
    const vreal bound = vreal_add(REAL_NAME(sum_rests)(terms, flight->b.longest),
                                  REAL_NAME(sum_rests)(flight->row_rests, flight->a.longest));
    return vreal_bits(vreal_at_most(bound, vreal_splat((real)limit))) & ((1U << flight->b.count) - 1);
}
