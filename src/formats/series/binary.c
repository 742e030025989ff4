/* Series in .npy files and raw binary. They stay where they were mapped or loaded, unless they must be
 * transposed or have padding. */
#include <inttypes.h>

#include "formats/npy.h"
#include "formats/series/reading.h"
#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/spill.h"

enum { SERIES, TIME, CHANNEL, AXES };
enum { NO_AXIS = -1 };

typedef struct cube {
    void *data;
    int64_t shape[AXES], strides[AXES];
    bool padded; /* samples at the end of a series that are all NaN do not count */
} cube;

/* ---- Floats, by their bits ---- */

static uint64_t magnitude_bits(const wm_array *values, int64_t i) {
    if (values->type.bits == 16) return ((const uint16_t *)values->data)[i] & INT16_MAX;
    if (values->type.bits == 32) return ((const uint32_t *)values->data)[i] & INT32_MAX;
    return ((const uint64_t *)values->data)[i] & INT64_MAX;
}

static uint64_t infinity_bits(wm_type type) {
    if (type.bits == 16) return type.kind == WM_BFLOAT ? 0x7f80 : 0x7c00;
    return type.bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
}

static uint64_t largest_bits(wm_type type) {
    uint64_t bits = 0;
    memcpy(&bits, &(double){WM_MAX_MAGNITUDE}, sizeof bits);
    return type.bits == 64 ? bits : infinity_bits(type) - 1;
}

static bool is_floating(wm_type type) { return type.kind == WM_FLOAT || type.kind == WM_BFLOAT; }

static int64_t length_of(const wm_reading *r, const cube *c, int64_t series) {
    if (!c->padded || !is_floating(r->values.type)) return c->shape[TIME];
    const int64_t row = c->shape[TIME] * c->shape[CHANNEL];
    int64_t items = row;
    while (items > 0 && magnitude_bits(&r->values, series * row + items - 1) > infinity_bits(r->values.type))
        items--;
    return wm_divide_up(items, c->shape[CHANNEL]);
}

static wm_status check_values(wm_reading *r, int64_t series) {
    enum { STRETCH = 1 << 22 };
    const uint64_t largest = largest_bits(r->values.type), infinity = infinity_bits(r->values.type);
    const int64_t channels = r->file.channels, first = r->offsets[series] * channels;
    const int64_t end = r->offsets[series + 1] * channels;
    for (int64_t i = first; i < end; i++) {
        const wm_status status = i % STRETCH ? WM_OK : wm_progress_add(r->ctx, 0);
        if (status != WM_OK) return status;
        const uint64_t bits = magnitude_bits(&r->values, i);
        if (bits <= largest || (bits >= infinity && wm_allows_gaps(r))) continue;
        const bool finite = bits < infinity;
        return wm_fail_value(r, NULL, finite ? "too large a value" : "non-finite value", series,
                             (i - first) / channels, i % channels,
                             finite ? "; the limit is 1e140" : "; only a signal may have gaps");
    }
    return WM_OK;
}

/* ---- From three axes to series end to end ---- */

static wm_status copy_items(wm_reading *r, const wm_array *from) {
    const wm_status status = wm_alloc_or_spill(r->ctx, from->shape[SERIES] * from->shape[TIME],
                                               (size_t)from->shape[CHANNEL] * from->type.bits / 8, &r->items);
    r->values.data = r->items;
    if (status != WM_OK) return status;
    return wm_array_copy(r->ctx, from,
                         &(wm_array){r->items, from->device, AXES, from->type, .shape = from->shape});
}

static wm_status measure(wm_reading *r, const cube *c) {
    wm_status status = WM_OK;
    for (int64_t i = 0; status == WM_OK && i < c->shape[SERIES]; i++) {
        const int64_t length = length_of(r, c, i);
        if (length == 0 && !wm_allows_gaps(r)) return wm_fail_empty(r, NULL, i);
        status = wm_add_series(r, r->offsets[i] + length);
    }
    return status;
}

static void close_up(wm_reading *r, const cube *c) {
    const int64_t sample = c->shape[CHANNEL] * r->values.type.bits / 8;
    char *items = r->items;
    for (int64_t i = 0; i < r->file.count; i++)
        memmove(items + r->offsets[i] * sample, items + i * c->shape[TIME] * sample,
                (size_t)((r->offsets[i + 1] - r->offsets[i]) * sample));
}

static wm_status take_cube(wm_reading *r, cube *c, wm_type type) {
    wm_status status = wm_set_channels(r, c->shape[CHANNEL]);
    if (status != WM_OK) return status;
    /* Series without samples take no bytes, so a header could claim any number of them. */
    if (c->shape[TIME] == 0 && c->shape[SERIES] > 1) return wm_fail_empty(r, NULL, 0);
    const wm_array stored = {c->data, {WM_CPU, 0}, AXES, type, c->shape, c->strides, 0};
    r->values.data = c->data;
    r->values.type = type;

    wm_layout layout;
    status = wm_array_layout(r->ctx, &stored, &layout);
    if (status == WM_OK && !layout.contiguous) status = copy_items(r, &stored);
    if (status == WM_OK) status = measure(r, c);
    if (status == WM_OK && r->offsets[r->file.count] < c->shape[SERIES] * c->shape[TIME]) {
        if (!r->items) status = copy_items(r, &stored);
        if (status == WM_OK) close_up(r, c);
    }
    const bool may_be_wrong = is_floating(type) && (type.bits == 64 || !wm_allows_gaps(r));
    for (int64_t i = 0; may_be_wrong && status == WM_OK && i < r->file.count; i++)
        status = check_values(r, i);
    return status;
}

/* ---- .npy ---- */

static wm_series_layout choose_layout(wm_reading *r, const wm_array *array) {
    if (array->axes == 1) return WM_SERIES_LAYOUT_CHANNELS;
    if (r->options.layout != WM_SERIES_LAYOUT_AUTO) return (wm_series_layout)r->options.layout;
    if (array->axes == 2) return wm_layout_by_shape(r, array->shape[0], array->shape[1]);
    if (array->shape[1] >= WM_SHORT_SERIES || array->shape[2] < WM_SHORT_SERIES) return WM_SERIES_LAYOUT_ROWS;
    wm_warn(r->ctx, "%s: by its shape, this is read as (series, channels, time); state the layout to be sure",
            r->name);
    return WM_SERIES_LAYOUT_CHANNELS;
}

wm_status wm_read_npy_series(wm_reading *r, wm_source *source) {
    /* For each number of axes and each layout, the file's axis for each of ours. */
    static const struct order {
        int axes[AXES];
        const char *words;
    } orders[AXES][3] = {
        {[2] = {{NO_AXIS, 0, NO_AXIS}, "time"}},
        {{{0, 1, NO_AXIS}, "series, time"},
         {{1, 0, NO_AXIS}, "time, series"},
         {{NO_AXIS, 0, 1}, "time, channels"}},
        {{{0, 1, 2}, "series, time, channels"},
         {{1, 0, 2}, "time, series, channels"},
         {{0, 2, 1}, "series, channels, time"}},
    };
    const wm_status status = wm_npy_take(source, &r->npy);
    if (status != WM_OK) return status;
    const wm_array *array = wm_npy_array(r->npy);
    if (array->axes < 1 || array->axes > AXES)
        return wm_fail_at(r, NULL, "the array has %d axes, and series have 1, 2 or 3", array->axes);
    const struct order *order = &orders[array->axes - 1][choose_layout(r, array) - WM_SERIES_LAYOUT_ROWS];
    wm_account(r, ".npy of shape (%s)", order->words);

    cube c = {.data = array->data, .padded = order->axes[SERIES] != NO_AXIS};
    for (int axis = 0; axis < AXES; axis++) {
        const int from = order->axes[axis];
        c.shape[axis] = from == NO_AXIS ? 1 : array->shape[from];
        c.strides[axis] = from == NO_AXIS ? 0 : array->strides[from];
    }
    return take_cube(r, &c, array->type);
}

/* ---- Raw binary ---- */

static wm_status skip_bytes(const wm_reading *r, wm_source *source) {
    while (wm_source_position(source) < r->options.skip) {
        const wm_status status = wm_source_fill(source, 1);
        if (status != WM_OK) return status;
        if (wm_source_available(source) == 0)
            return wm_fail_at(r, NULL, "there are fewer than the %" PRId64 " bytes to skip", r->options.skip);
        source->next += wm_min(wm_source_available(source), r->options.skip - wm_source_position(source));
    }
    return WM_OK;
}

wm_status wm_read_raw_series(wm_reading *r, wm_source *source) {
    const wm_series_file_options *o = &r->options;
    if (o->type.bits == 0)
        return wm_fail_at(r, NULL, "this is binary data but no .npy file; state the type of its items");
    const int64_t item = o->type.bits / 8, channels = wm_max(o->channels, 1);
    wm_status status = skip_bytes(r, source);
    if (status == WM_OK) status = wm_contents_take(source, item, &r->contents);
    if (status != WM_OK) return status;

    const int64_t bytes = wm_span_size(r->contents.bytes), unit = item * channels * wm_max(o->length, 1);
    if (bytes % unit != 0)
        return wm_fail_at(r, NULL, "%" PRId64 " bytes are no whole number of %s of %" PRId64 " bytes", bytes,
                          o->length ? "series" : "samples", unit);
    wm_account(r, "raw binary");
    cube c = {(void *)r->contents.bytes.at,
              {o->length ? bytes / unit : 1, o->length ? o->length : bytes / unit, channels},
              {o->length * channels, channels, 1},
              .padded = o->length > 0};
    return take_cube(r, &c, o->type);
}
