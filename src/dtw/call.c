#include "dtw/call.h"

#include <inttypes.h>

#include "runtime/error.h"

static wm_status check_values(wm_context *ctx, const wm_dtw_options *options) {
    if (options->cost != WM_SQUARED && options->cost != WM_ABSOLUTE)
        return wm_fail(ctx, WM_EINVAL, "unknown cost %" PRId32 "; give WM_SQUARED or WM_ABSOLUTE",
                       options->cost);
    if (options->scaling < WM_SCALING_AUTO || options->scaling > WM_RESCALED)
        return wm_fail(ctx, WM_EINVAL,
                       "unknown scaling %" PRId32 "; give WM_RAW, WM_Z_NORMALIZED or WM_RESCALED",
                       options->scaling);
    if (options->radius < 0)
        return wm_fail(ctx, WM_EINVAL, "the radius must be 0 or more, not %" PRId64, options->radius);
    if (!(options->max_distance >= 0) && options->max_distance != WM_ANY_DISTANCE)
        return wm_fail(ctx, WM_EINVAL, "max_distance must be 0 or more, not %g", options->max_distance);
    return WM_OK;
}

static wm_status check_taken(wm_context *ctx, const wm_dtw_options *options, const char *call, int takes) {
    if (options->radius != WM_NO_RADIUS && !(takes & WM_TAKES_RADIUS))
        return wm_fail(ctx, WM_EINVAL, "%s takes no radius", call);
    if (options->max_distance != WM_ANY_DISTANCE && !(takes & WM_TAKES_MAX_DISTANCE))
        return wm_fail(ctx, WM_EINVAL, "%s takes no max_distance, which is for calls that give matches",
                       call);
    if (options->overlap && !(takes & WM_TAKES_OVERLAP))
        return wm_fail(ctx, WM_EINVAL, "%s takes no overlap, which is for a scan", call);
    if (options->scaling == WM_RESCALED && !(takes & WM_TAKES_RESCALING))
        return wm_fail(ctx, WM_EINVAL,
                       "%s has no signal to rescale to; leave the series raw, or z-normalise them", call);
    return WM_OK;
}

wm_status wm_dtw_read_options(wm_context *ctx, const wm_dtw_options *given, const char *call, int takes,
                              wm_scaling usual, wm_dtw_options *options) {
    *options = (wm_dtw_options)WM_DTW_OPTIONS;
    wm_status status = WM_READ_OPTIONS(ctx, given, options, stream);
    if (status == WM_OK) status = check_values(ctx, options);
    if (status == WM_OK) status = check_taken(ctx, options, call, takes);
    if (options->scaling == WM_SCALING_AUTO) options->scaling = (int32_t)usual;
    return status;
}

wm_status wm_count_pairs(const wm_set *a, const wm_set *b, int64_t *pairs) {
    *pairs = a->count == 1 ? b->count : a->count;
    if (b->count == *pairs || b->count == 1) return WM_OK;
    return wm_fail(a->ctx, WM_EINVAL,
                   "cannot pair the %" PRId64 " series of %s with the %" PRId64
                   " of %s; the numbers must be equal, or one of them 1",
                   a->count, a->name, b->count, b->name);
}
