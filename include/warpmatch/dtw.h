/* Dynamic time warping: distances, nearest series, warping paths, and searches of a long signal.
 *
 * Arrays may have any type and strides, and be on the host or a card; those of one call are in one place.
 * Every call is complete on return. docs/dtw.md defines each result to the bit. */
#ifndef WARPMATCH_DTW_H
#define WARPMATCH_DTW_H

#include <warpmatch/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most series in a set, samples in a series, and channels, and the largest magnitude of a value. More is
 * WM_ELIMIT. */
enum { WM_MAX_SERIES = 2000000000, WM_MAX_SERIES_LENGTH = 1000000000, WM_MAX_CHANNELS = 65536 };
#define WM_MAX_MAGNITUDE 1e140

/* A set of series, in one of three forms:
 * - Values of shape (time), and no offsets, are one series.
 * - Values of shape (series, time[, channels]), and no offsets, have a series in each row. Samples at a row's
 *   end that are all NaN are padding.
 * - With values of shape (time[, channels]) and offsets, series i runs from offsets[i] to offsets[i + 1].
 *
 * An empty series or any other value that is not finite is WM_EINVAL, except in a wm_signal. */
typedef struct wm_series {
    const wm_array *values;
    const wm_array *offsets; /* int32 or int64, on the host or with the values; they never fall */
    const char *name;        /* what messages call the set; may be NULL */
} wm_series;

typedef enum wm_cost {
    WM_SQUARED = 0, /* a distance is the square root of the least sum of squared differences */
    WM_ABSOLUTE = 1 /* a distance is the least sum of absolute differences */
} wm_cost;

/* Each channel is scaled by itself. */
typedef enum wm_scaling {
    WM_SCALING_AUTO = 0, /* WM_Z_NORMALIZED for wm_signal_scan, and WM_RAW for the rest */
    WM_RAW = 1,
    WM_Z_NORMALIZED = 2, /* every series, query and scanned window; a constant becomes zeros */
    WM_RESCALED = 3      /* only for a signal: the queries get its mean and deviation */
} wm_scaling;

#define WM_NO_RADIUS INT64_MAX

typedef struct wm_dtw_options {
    uint32_t size;   /* set by WM_DTW_OPTIONS */
    int32_t cost;    /* a wm_cost */
    int32_t scaling; /* a wm_scaling */
    int32_t overlap; /* only for wm_signal_scan: not 0 lets matches overlap */

    /* 0 or more. For lengths n <= m, sample i of the shorter series may meet sample j of the longer if
     * -radius <= j - i <= radius + m - n. wm_signal_locate takes none. */
    int64_t radius;

    /* Only for calls that give wm_matches: the largest distance to report, or WM_ANY_DISTANCE. */
    double max_distance;

    void *stream; /* a cudaStream_t whose work so far comes before arrays on a card are read or written */
} wm_dtw_options;
#define WM_DTW_OPTIONS                                                                                       \
    { sizeof(wm_dtw_options), WM_SQUARED, WM_SCALING_AUTO, 0, WM_NO_RADIUS, WM_ANY_DISTANCE, NULL }

/* ---- Distances ---- */

/* Compares a[i] with b[i], or a set's only series with each of the other's. `distances` is contiguous float64
 * with an item for each pair. */
WM_API WM_MUST_CHECK wm_status wm_dtw(wm_context *ctx, const wm_series *a, const wm_series *b,
                                      const wm_dtw_options *options, const wm_array *distances);

/* Compares every series of `a` with every one of `b`. A NULL `b` stands for `a`, at half the work.
 * `distances` is contiguous float64, with a row for each of `a` and a column for each of `b`. */
WM_API WM_MUST_CHECK wm_status wm_dtw_matrix(wm_context *ctx, const wm_series *a, const wm_series *b,
                                             const wm_dtw_options *options, const wm_array *distances);

/* ---- Warping paths ---- */

/* The library owns this, and later versions may add fields at the end. It is on the host. */
typedef struct wm_paths {
    int64_t count;
    const double *distance;
    const int64_t *offsets; /* path p has the steps from offsets[p] to offsets[p + 1] */
    const int64_t *steps;   /* two numbers a step: a sample of `a`, and the sample of `b` that it meets */
} wm_paths;

/* Gives a path for each pair that wm_dtw would compare, in memory that grows with the lengths alone. Traced
 * back from its end, a path prefers a step in both series, and then one in `a`. */
WM_API WM_MUST_CHECK wm_status wm_dtw_paths(wm_context *ctx, const wm_series *a, const wm_series *b,
                                            const wm_dtw_options *options, wm_paths **out);
WM_API void wm_paths_free(wm_paths *paths);

/* ---- Matches ---- */

/* The library owns this, and later versions may add fields at the end. It is on the host. Rows are ordered by
 * query and then from the nearest; a tie goes to the earlier series, and then to the earlier end. */
typedef struct wm_matches {
    int64_t count;
    const int64_t *query;
    const int64_t *index;       /* of the series, or of a signal's subject */
    const int64_t *begin, *end; /* within the subject; NULL from wm_dtw_nearest */
    const double *distance;
} wm_matches;

WM_API void wm_matches_free(wm_matches *matches);

/* Finds each query's k nearest series, or as many as there are: exactly those that wm_dtw_matrix would show.
 * k is 1 or more, or WM_ALL_MATCHES. With a NULL `series` each query is compared with the other queries. */
WM_API WM_MUST_CHECK wm_status wm_dtw_nearest(wm_context *ctx, const wm_series *queries,
                                              const wm_series *series, int64_t k,
                                              const wm_dtw_options *options, wm_matches **out);

/* ---- Signals ---- */

/* One or more long series, its *subjects*, kept ready for searching. A sample with a value that is not finite
 * is a gap, which no match includes. A signal stays on each device that has room for it, and is used only
 * with the context that made it. It takes queries from the host or from its own card. */
typedef struct wm_signal wm_signal;

/* Copies the subjects, which may be empty. Of the options only `stream` is used. */
WM_API WM_MUST_CHECK wm_status wm_signal_create(wm_context *ctx, const wm_series *subjects,
                                                const wm_dtw_options *options, wm_signal **out);
WM_API void wm_signal_free(wm_signal *signal);

/* The signal owns this, and later versions may add fields at the end. */
typedef struct wm_signal_info {
    int64_t subjects, channels;
    int64_t length, gaps;   /* in samples, of all the subjects */
    const int64_t *offsets; /* end to end, subject i would run from offsets[i] to offsets[i + 1] */

    /* For each channel, over the samples that are not gaps; NaN when there are none. The deviation is the
     * population's. */
    const double *mean, *deviation, *minimum, *maximum;

    wm_device device; /* its own, which first loaded it if it had room */
    wm_type type;     /* float32 or float64 */
} wm_signal_info;

WM_API const wm_signal_info *wm_signal_describe(const wm_signal *signal);

/* Copies out the subjects end to end, with NaN in every channel of a gap. `values` may be anywhere, and has
 * the signal's type and the shape (length, channels). */
WM_API WM_MUST_CHECK wm_status wm_signal_export(wm_context *ctx, wm_signal *signal, const wm_array *values);

/* Writes the queries as wm_signal_locate compares them under these options. `scaled` is contiguous float64,
 * with the shape of the queries' values and in the same place. What belongs to no query becomes NaN. */
WM_API WM_MUST_CHECK wm_status wm_signal_scale(wm_context *ctx, wm_signal *signal, const wm_series *queries,
                                               const wm_dtw_options *options, const wm_array *scaled);

/* These give each query's k best matches, or as many as there are. Matches are taken from the nearest on, and
 * one that overlaps an earlier one of its query is passed over. k is 1 or more, or WM_ALL_MATCHES.
 *
 * A scan's candidates are all the windows of the query's length. */
WM_API WM_MUST_CHECK wm_status wm_signal_scan(wm_context *ctx, wm_signal *signal, const wm_series *queries,
                                              int64_t k, const wm_dtw_options *options, wm_matches **out);

/* Subsequence DTW: for each end, the candidate is the nearest stretch of any length that ends there. */
WM_API WM_MUST_CHECK wm_status wm_signal_locate(wm_context *ctx, wm_signal *signal, const wm_series *queries,
                                                int64_t k, const wm_dtw_options *options, wm_matches **out);

#ifdef __cplusplus
}
#endif
#endif
