/* A flight is as many pairs as a vector has lanes, one in each, whose matrices are filled together. */
#ifndef WM_DTW_CPU_FLIGHT_H
#define WM_DTW_CPU_FLIGHT_H

#include "dtw/rules.h"
#include "runtime/carver.h"
#include "runtime/progress.h"

enum { WM_WIDEST_FLIGHT = 16, WM_TALLEST_STRIP = 8, WM_STEPS_BETWEEN_POLLS = 1 << 20 };

/* The series down the rows, or those along the columns. */
typedef struct wm_wing {
    int count; /* of lanes in use. If it is 1, every lane has that series */
    const void *series[WM_WIDEST_FLIGHT];
    int32_t lengths[WM_WIDEST_FLIGHT];
    int32_t shortest, longest;
    void *packed; /* a vector for each channel of each sample, then zeros */
} wm_wing;

/* It belongs to one thread. Its arrays hold vectors. */
typedef struct wm_flight {
    wm_context *ctx;
    const wm_warp_rules *rules;
    wm_wing a, b; /* `a` has one series, or as many as `b` */
    void *row;    /* the last that was filled */
    void *walls;  /* for each diagonal: 0 within the lane's band, and infinity outside */
    int32_t walled_rows, walled_columns; /* of the even flight that they were raised for, or 0 */
    int64_t unpolled;                    /* steps since the last look for a cancellation */

    /* Only for pruning. The rest of a path from cell (i, j) costs row_rests[i] + column_rests[j] or more. */
    void *row_rests, *column_rests;
    void *projection, *lows, *highs;
} wm_flight;

/* Makes room for series up to these lengths. Those of `a` need no room if they come one at a time. */
void wm_flight_carve(wm_flight *flight, wm_carver *carver, int lanes, int64_t rows, int64_t columns,
                     bool one_a);
void wm_flight_carve_rests(wm_flight *flight, wm_carver *carver, int lanes, int64_t rows, int64_t columns);

static inline void wm_wing_clear(wm_wing *wing) {
    wing->count = wing->longest = 0;
    wing->shortest = INT32_MAX;
}

static inline void wm_wing_add(wm_wing *wing, const void *series, int32_t length) {
    wing->series[wing->count] = series;
    wing->lengths[wing->count++] = length;
    if (length < wing->shortest) wing->shortest = length;
    if (length > wing->longest) wing->longest = length;
}

/* The lanes that are not in use repeat the first. */
static inline int wm_wing_place(const wm_wing *wing, int lane) { return lane < wing->count ? lane : 0; }

static inline int32_t wm_wing_length(const wm_wing *wing, int lane) {
    return wing->lengths[wm_wing_place(wing, lane)];
}

static inline wm_band wm_lane_band(const wm_flight *flight, int lane) {
    return wm_band_of(flight->rules->radius, wm_wing_length(&flight->a, lane),
                      wm_wing_length(&flight->b, lane));
}

/* Whether all its matrices have one shape. */
static inline bool wm_flight_is_even(const wm_flight *flight) {
    return flight->a.shortest == flight->a.longest && flight->b.shortest == flight->b.longest;
}

static inline wm_band wm_band_union(wm_band a, wm_band b) {
    return (wm_band){a.lowest < b.lowest ? a.lowest : b.lowest,
                     a.highest > b.highest ? a.highest : b.highest};
}

/* The diagonals that any lane uses. */
static inline wm_band wm_flight_band(const wm_flight *flight) {
    wm_band band = wm_lane_band(flight, 0);
    if (wm_flight_is_even(flight)) return band;
    for (int lane = 1; lane < flight->b.count; lane++) band = wm_band_union(band, wm_lane_band(flight, lane));
    return band;
}

/* Counts steps of a few vectors for each channel, and now and then polls for cancellation. */
static inline wm_status wm_flight_poll(wm_flight *flight, int64_t steps) {
    flight->unpolled += steps * flight->rules->channels;
    if (flight->unpolled < WM_STEPS_BETWEEN_POLLS) return WM_OK;
    flight->unpolled = 0;
    return wm_progress_add(flight->ctx, 0);
}

static inline const void *wm_span_samples(const wm_warp_rules *rules, const wm_rack *rack, wm_span span) {
    return (const char *)rack->samples + span.start * wm_sample_bytes(rules);
}

/* About how long a core takes over a flight of such pairs, and over one of them by wm_cpu_sum_pair. */
double wm_flight_seconds(const wm_warp_rules *rules, int lanes, int32_t rows, int32_t columns);
double wm_solo_seconds(const wm_warp_rules *rules, int lanes, int32_t rows, int32_t columns);

/* How threads are shared out among pairs that go solo. */
typedef struct wm_solo_teams {
    int count, size;
} wm_solo_teams;

/* Each pair takes about `seconds`, and `bytes` beside what wm_cpu_sum_pair needs. */
wm_solo_teams wm_solo_teams_for(wm_context *ctx, const wm_warp_rules *rules, double pairs, double seconds,
                                int32_t longest, int64_t bytes);

#endif
