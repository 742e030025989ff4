#include "dtw/sets/offsets.h"

#include <inttypes.h>

#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/error.h"
#include "runtime/spill.h"

/* Copies the items as they are, side by side. */
static wm_status fetch(wm_worker *worker, const wm_array *given, void *to) {
    wm_layout layout;
    const wm_status status = wm_array_layout(worker->ctx, given, &layout);
    if (status != WM_OK) return status;
    if (given->device.kind == WM_CUDA && layout.contiguous)
        return wm_download_to(worker, to, layout.first, layout.items * layout.item_bytes);
    const wm_array copy = {to, {WM_CPU, 0}, 1, given->type, given->shape, NULL, 0};
    return wm_array_copy(worker->ctx, given, &copy);
}

static void widen_in_place(int64_t *numbers, int64_t count) {
    for (int64_t i = count - 1; i >= 0; i--) {
        int32_t narrow = 0;
        memcpy(&narrow, (const char *)numbers + (size_t)i * sizeof narrow, sizeof narrow);
        numbers[i] = narrow;
    }
}

static wm_status check(const wm_set *set) {
    const int64_t *offsets = set->offsets, samples = set->given.values->shape[0];
    for (int64_t i = 0; i <= set->count; i++) {
        if (offsets[i] < 0 || offsets[i] > samples)
            return wm_fail(set->ctx, WM_EINVAL,
                           "offset %" PRId64 " of %s is %" PRId64 ", which is outside its %" PRId64
                           " samples",
                           i, set->name, offsets[i], samples);
        const int64_t length = i > 0 ? offsets[i] - offsets[i - 1] : 0;
        if (length < 0)
            return wm_fail(set->ctx, WM_EINVAL,
                           "the offsets of %s must not fall, but offset %" PRId64 " is %" PRId64
                           " after %" PRId64,
                           set->name, i, offsets[i], offsets[i - 1]);
        if (length > WM_MAX_SERIES_LENGTH)
            return wm_fail(set->ctx, WM_ELIMIT,
                           "%s has %" PRId64 " samples in row %" PRId64 ", and the limit is %d", set->name,
                           length, i - 1, WM_MAX_SERIES_LENGTH);
    }
    return WM_OK;
}

void wm_set_settle_lengths(wm_set *set) {
    int64_t shortest = set->count ? INT64_MAX : 0, longest = 0;
    for (int64_t i = 0; i < set->count; i++) {
        shortest = wm_min(shortest, set->offsets[i + 1] - set->offsets[i]);
        longest = wm_max(longest, set->offsets[i + 1] - set->offsets[i]);
    }
    set->shortest = (int32_t)shortest;
    set->longest = (int32_t)longest;
    set->samples = set->offsets[set->count];
    if (shortest == longest) wm_set_free(set);
}

wm_status wm_set_read_offsets(wm_worker *worker, wm_set *set) {
    wm_status status = wm_alloc_or_spill(set->ctx, set->count + 1, sizeof *set->offsets, &set->offsets);
    if (status == WM_OK) status = fetch(worker, set->given.offsets, set->offsets);
    if (status == WM_OK && set->given.offsets->type.bits == 32) widen_in_place(set->offsets, set->count + 1);
    if (status == WM_OK) status = check(set);
    if (status != WM_OK) return status;

    set->skipped = set->offsets[0];
    for (int64_t i = 0; i <= set->count; i++) set->offsets[i] -= set->skipped;
    wm_set_settle_lengths(set);
    if (set->samples > 0) set->source.first += set->skipped * set->source.sample_step;
    if (!set->offsets) set->source.series_step = set->longest * set->source.sample_step;
    return WM_OK;
}
