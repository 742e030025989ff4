#include "spatial/join/options.h"

#include <inttypes.h>

#include "runtime/error.h"
#include "spatial/layer/layer.h"

static const char *const PREDICATES[] = {
    [WM_INTERSECTS] = "intersects", [WM_BOXES_INTERSECT] = "boxes_intersect",
    [WM_DWITHIN] = "dwithin",       [WM_WITHIN] = "within",
    [WM_CONTAINS] = "contains",     [WM_CONTAINS_PROPERLY] = "contains_properly",
    [WM_COVERED_BY] = "covered_by", [WM_COVERS] = "covers",
    [WM_TOUCHES] = "touches",       [WM_CROSSES] = "crosses",
    [WM_OVERLAPS] = "overlaps",     [WM_EQUALS] = "equals"};

wm_status wm_join_options_read(wm_context *ctx, const wm_join_options *given, wm_join_options *out) {
    *out = (wm_join_options)WM_JOIN_OPTIONS;
    return WM_READ_OPTIONS(ctx, given, out, stream);
}

static wm_status check_values(wm_context *ctx, const wm_join_options *options) {
    if (options->predicate < WM_INTERSECTS || options->predicate > WM_EQUALS)
        return wm_fail(ctx, WM_EINVAL, "unknown predicate %" PRId32 "; give a wm_predicate",
                       options->predicate);
    if (options->metric != WM_PLANAR && options->metric != WM_SPHERICAL)
        return wm_fail(ctx, WM_EINVAL, "unknown metric %" PRId32 "; give WM_PLANAR or WM_SPHERICAL",
                       options->metric);
    if (options->exclude < WM_EXCLUDE_NOTHING || options->exclude > WM_EXCLUDE_SAME_POINT)
        return wm_fail(ctx, WM_EINVAL, "unknown exclusion %" PRId32 "; give a wm_exclusion",
                       options->exclude);
    if (options->index_bits != 32 && options->index_bits != 64)
        return wm_fail(ctx, WM_EINVAL, "index_bits must be 32 or 64, not %" PRId32, options->index_bits);
    if (!(options->max_distance >= 0) && options->max_distance != WM_ANY_DISTANCE)
        return wm_fail(ctx, WM_EINVAL, "the distance must be 0 or more, not %g", options->max_distance);
    return WM_OK;
}

static wm_status check_distance(wm_context *ctx, const wm_join_options *options, bool nearest) {
    const char *predicate = PREDICATES[options->predicate];
    const bool one = options->max_distance != WM_ANY_DISTANCE, given = one || options->max_distances;
    if (one && options->max_distances)
        return wm_fail(ctx, WM_EINVAL, "give one distance, or one for each row, but not both");
    if (nearest)
        return options->predicate == WM_INTERSECTS
                   ? WM_OK
                   : wm_fail(ctx, WM_EINVAL, "a search for the nearest takes no predicate, but got %s",
                             predicate);
    if (options->predicate == WM_DWITHIN)
        return given ? WM_OK : wm_fail(ctx, WM_EINVAL, "dwithin needs a distance");
    if (given) return wm_fail(ctx, WM_EINVAL, "%s takes no distance, which is for dwithin", predicate);
    if (options->metric == WM_SPHERICAL)
        return wm_fail(ctx, WM_EINVAL, "%s is planar; the spherical metric is for dwithin and nearest",
                       predicate);
    return WM_OK;
}

static wm_status check_kinds(wm_context *ctx, const wm_join_options *options, wm_shape_kind left,
                             wm_shape_kind right) {
    const char *what = NULL, *needs = "single points on both sides";
    const bool points = left == WM_POINT && right == WM_POINT;
    if (options->metric == WM_SPHERICAL && !points) what = "the spherical metric";
    if (options->exclude == WM_EXCLUDE_SAME_POINT && !points) what = "excluding the same point";
    if (options->predicate >= WM_WITHIN && !wm_points_meet_areas(left, right)) {
        what = PREDICATES[options->predicate];
        needs = "points on one side, and boxes or polygons on the other";
    }
    return what ? wm_fail(ctx, WM_EINVAL, "%s needs %s, but the layers' kinds are %s and %s", what, needs,
                          wm_shape_kind_name(left), wm_shape_kind_name(right))
                : WM_OK;
}

wm_status wm_join_options_check(wm_context *ctx, const wm_join_options *options, bool nearest,
                                wm_shape_kind left, wm_shape_kind right) {
    wm_status status = check_values(ctx, options);
    if (status == WM_OK) status = check_distance(ctx, options, nearest);
    return status == WM_OK ? check_kinds(ctx, options, left, right) : status;
}
