/* What compare and sift need of an instruction set, for one type. */
#ifndef WM_DTW_CPU_KERNEL_H
#define WM_DTW_CPU_KERNEL_H

#include "dtw/cpu/flight.h"

/* What the columns of a query's matrices cost at least: for each channel of each column, the range of the
 * query's values that it may meet (Keogh and Ratanamahatana, 2005). */
typedef struct wm_envelope {
    const void *query;
    int32_t rows;
    int32_t shortest, longest; /* of the candidates that it serves */
    void *lows, *highs;

    /* Only for windows: the means of those and of the query over each segment, a channel at a time, and the
     * largest magnitude in the query. */
    void *segment_lows, *segment_highs, *segment_means;
    double magnitude;
} wm_envelope;

enum { WM_NO_RANGES = -1 };

/* Consecutive windows of a signal. Each array has a plane of `pitch` values for each channel. */
typedef struct wm_tile {
    const void *samples; /* the first window's, in the signal */
    int32_t count, length;
    int32_t segment; /* a power of two. Segments follow one another from the second column */
    int32_t reach;   /* the radius, or WM_NO_RANGES. With ranges, every query is as long as a window */
    bool normalize;
    int64_t pitch;
    void *values;
    void *means;                     /* of the segment that starts at each sample */
    void *lows, *highs;              /* the range of the values within reach of that segment */
    void *centers, *scales, *shifts; /* each window's scaler */
    double *moments;                 /* four planes in all, to work in */
} wm_tile;

/* The last column is in none. */
static inline int32_t wm_tile_segments(const wm_tile *tile) {
    return tile->length > 2 ? (tile->length - 2) / tile->segment : 0;
}

/* A limit is a cutoff, raised enough that no rounding takes a lower bound of a wanted pair above it. */
typedef struct wm_flight_kernel {
    int lanes;

    /* Fills `packed`. Wing `a` needs it only if it has several series. */
    void (*pack)(wm_wing *wing, int32_t channels);

    /* Gives the sum of each lane in use. A finite limit needs the rests, and any sum that passes its cutoff
     * may then come out higher still. */
    wm_status (*warp)(wm_flight *flight, double limit, double *sums);

    /* Fills a tile's arrays. */
    void (*measure)(const wm_warp_rules *rules, const wm_tile *tile);

    /* Scales packed windows, given their places in the tile. */
    void (*normalize)(wm_flight *flight, const wm_tile *tile, const int32_t *places);

    /* Fills an envelope's arrays, working in the flight's. `tile` is NULL for whole series. */
    void (*envelop)(const wm_flight *flight, const wm_tile *tile, wm_envelope *envelope);

    /* These three try lower bounds, and tell what stays within the limit. The first lists places, and counts
     * them. The last gives a bit for each lane, and fills the rests. */
    int32_t (*screen_windows)(const wm_warp_rules *rules, const wm_envelope *envelope, const wm_tile *tile,
                              double limit, int32_t *places);
    bool (*screen_series)(const wm_warp_rules *rules, const wm_envelope *envelope, const void *series,
                          int32_t length, double limit);
    unsigned (*screen_flight)(wm_flight *flight, const wm_envelope *envelope, double limit);
} wm_flight_kernel;

typedef struct wm_flight_kernels {
    const wm_flight_kernel *narrow, *wide;
} wm_flight_kernels;

WM_MUST_CHECK wm_status wm_flight_kernel_choose(wm_context *ctx, const wm_warp_rules *rules,
                                                const wm_flight_kernel **out);

#endif
