/* What can be known of a set without reading its arrays. */
#include "dtw/sets/set.h"

#include <inttypes.h>

#include "runtime/array.h"
#include "runtime/error.h"

static wm_status lay_out(const wm_set *set, const wm_array *array, const char *what, wm_layout *layout) {
    const wm_status status = wm_array_layout(set->ctx, array, layout);
    if (status == WM_OK) return WM_OK;
    return wm_fail(set->ctx, status, "the %s of %s: %s", what, set->name, wm_context_error(set->ctx));
}

static wm_status describe_offsets(wm_set *set) {
    const wm_array *offsets = set->given.offsets;
    wm_layout layout;
    const wm_status status = lay_out(set, offsets, "offsets", &layout);
    if (status != WM_OK) return status;
    if (offsets->type.kind != WM_INT || offsets->type.bits < 32)
        return wm_fail(set->ctx, WM_EINVAL, "the offsets of %s must be int32 or int64, not %s", set->name,
                       wm_type_name(offsets->type));
    if (offsets->axes != 1 || layout.items == 0)
        return wm_fail(set->ctx, WM_EINVAL,
                       "the offsets of %s must have one axis, and one item more than there are series",
                       set->name);
    if (offsets->device.kind != WM_CPU && !wm_same_place(offsets->device, set->home))
        return wm_fail(set->ctx, WM_EINVAL, "the offsets of %s must be on the host or with the values",
                       set->name);
    set->count = layout.items - 1;
    return WM_OK;
}

static wm_status check_axes(const wm_set *set) {
    const int32_t axes = set->given.values->axes;
    if (axes >= 1 && axes <= (set->given.offsets ? 2 : 3)) return WM_OK;
    return wm_fail(set->ctx, WM_EINVAL, "the values of %s have %" PRId32 " axes, and must have the shape %s",
                   set->name, axes,
                   set->given.offsets ? "(time) or (time, channels) to go with offsets"
                                      : "(time), (series, time) or (series, time, channels)");
}

static wm_status check_limit(const wm_set *set, int64_t count, int limit, const char *what) {
    if (count <= limit) return WM_OK;
    return wm_fail(set->ctx, WM_ELIMIT, "%s has %" PRId64 " %s, and the limit is %d", set->name, count, what,
                   limit);
}

/* An axis of one item has no step of its own, and gets the one that a rack would have. */
static wm_status describe_values(wm_set *set, const wm_layout *layout) {
    const wm_array *values = &layout->array;
    const int time = wm_set_has_rows(set) ? 1 : 0;
    const int64_t length = values->shape[time],
                  channels = time + 1 < values->axes ? values->shape[time + 1] : 1;
    if (time == 1) set->count = values->shape[0];
    if (channels == 0) return wm_fail(set->ctx, WM_EINVAL, "%s has no channels", set->name);
    wm_status status = check_limit(set, channels, WM_MAX_CHANNELS, "channels");
    if (status == WM_OK) status = check_limit(set, set->count, WM_MAX_SERIES, "series");
    if (status != WM_OK) return status;
    set->channels = (int32_t)channels;
    set->source = (wm_source){.first = layout->first,
                              .series_step = time == 1 ? layout->steps[0] : 0,
                              .sample_step = length > 1 ? layout->steps[time] : channels * layout->item_bytes,
                              .channel_step = channels > 1 ? layout->steps[time + 1] : layout->item_bytes,
                              .channels = set->channels,
                              .type = values->type};
    if (set->given.offsets || set->count == 0) return WM_OK;

    status = check_limit(set, length, WM_MAX_SERIES_LENGTH, "samples in a series");
    if (status != WM_OK) return status;
    set->shortest = set->longest = (int32_t)length;
    set->samples = set->count * length;
    return WM_OK;
}

wm_status wm_set_describe(wm_context *ctx, const wm_series *series, const char *name, wm_set_kind kind,
                          wm_set *set) {
    *set =
        (wm_set){.ctx = ctx, .name = series && series->name ? series->name : name, .kind = kind, .count = 1};
    if (!series) return wm_fail(ctx, WM_EINVAL, "%s is NULL", name);
    set->given = *series;
    wm_layout layout;
    wm_status status = lay_out(set, series->values, "values", &layout);
    if (status != WM_OK) return status;
    const wm_type type = series->values->type;
    set->home = series->values->device;
    set->wide = type.bits == 64 || (type.bits == 32 && type.kind != WM_FLOAT);
    status = check_axes(set);
    if (status == WM_OK && series->offsets) status = describe_offsets(set);
    return status == WM_OK ? describe_values(set, &layout) : status;
}

void wm_set_free(wm_set *set) {
    wm_free(set->offsets);
    set->offsets = NULL;
}

wm_status wm_set_check_channels(const wm_set *set, int64_t channels, const char *other) {
    if (set->count == 0 || set->channels == channels) return WM_OK;
    return wm_fail(set->ctx, WM_EINVAL,
                   "unequal numbers of channels: %" PRId64 " in %s and %" PRId32 " in %s", channels, other,
                   set->channels, set->name);
}

wm_status wm_set_check_place(const wm_set *set, wm_device place, const char *other) {
    if (wm_same_place(set->home, place)) return WM_OK;
    if (set->home.kind == place.kind)
        return wm_fail(set->ctx, WM_EINVAL,
                       "%s and %s must be in one place, not on cuda:%" PRId32 " and cuda:%" PRId32, set->name,
                       other, set->home.index, place.index);
    return wm_fail(set->ctx, WM_EINVAL, "%s and %s must be in one place, not on %s", set->name, other,
                   place.kind == WM_CPU ? "a card and the host" : "the host and a card");
}

wm_status wm_set_crew(const wm_set *set, double core_seconds, wm_crew *crew) {
    return set->home.kind == WM_CUDA ? wm_crew_of_card(set->ctx, set->home, crew)
                                     : wm_crew_choose(set->ctx, core_seconds, crew);
}
