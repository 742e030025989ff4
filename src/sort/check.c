/* Checking a call's arguments, before any device is chosen. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "runtime/error.h"
#include "sort/call.h"

/* Far more than any memory holds, yet a zero stride can describe it. Below it, no size overflows. */
static const int64_t MOST_KEYS = INT64_C(1) << 56;

static const char *const NAMES[] = {[WM_SORTED] = "the sorted keys", [WM_SORTED_VALUES] = "the sorted values",
                                    [WM_INDICES] = "the indices",    [WM_OFFSETS] = "the offsets",
                                    [WM_VALUES] = "the values",      [WM_KEYS] = "the keys"};

typedef struct shape {
    int axes;
    const int64_t *lengths;
} shape;

typedef struct checker {
    wm_context *ctx;
    wm_sort_call *call;
    shape keys;
    uint64_t sorted_axes;
} checker;

/* ---- Words for messages ---- */

typedef struct phrase {
    char text[WM_TEXT_SIZE];
} phrase;

static const char *say_name(phrase *p, int64_t part) {
    if (part <= WM_KEYS) return NAMES[part];
    snprintf(p->text, sizeof p->text, "the keys of column %" PRId64, part - WM_KEYS);
    return p->text;
}

static const char *say_device(phrase *p, wm_device device) {
    snprintf(p->text, sizeof p->text, "cuda:%" PRId32, device.index);
    return device.kind == WM_CPU ? "the host" : p->text;
}

static const char *say_shape(phrase *p, shape s) {
    const int size = (int)sizeof p->text;
    int at = snprintf(p->text, (size_t)size, "(");
    for (int axis = 0; axis < s.axes && at < size; axis++)
        at += snprintf(p->text + at, (size_t)(size - at), "%s%" PRId64, axis ? ", " : "", s.lengths[axis]);
    if (at < size) snprintf(p->text + at, (size_t)(size - at), ")");
    return p->text;
}

/* ---- One array ---- */

static shape shape_of(const wm_array *array) { return (shape){array->axes, array->shape}; }

static bool begins_with(shape whole, shape start) {
    for (int axis = 0; axis < start.axes; axis++)
        if (axis == whole.axes || whole.lengths[axis] != start.lengths[axis]) return false;
    return true;
}

/* The first keys come first, and settle the call's device. */
static wm_status measure(const checker *c, int64_t part, const wm_array *array, wm_layout *layout) {
    phrase name, one, other;
    const wm_status status = wm_array_layout(c->ctx, array, layout);
    if (status != WM_OK) {
        snprintf(one.text, sizeof one.text, "%s", wm_context_error(c->ctx));
        return wm_fail(c->ctx, status, "%s: %s", say_name(&name, part), one.text);
    }
    if (part == WM_KEYS) c->call->device = array->device;
    const wm_device device = c->call->device;
    if (array->device.kind != device.kind || array->device.index != device.index)
        return wm_fail(c->ctx, WM_EINVAL,
                       "%s are on %s and the keys on %s; a sort takes arrays of one device",
                       say_name(&name, part), say_device(&one, array->device), say_device(&other, device));
    return WM_OK;
}

static wm_status check_shape(const checker *c, int64_t part, const wm_array *array, shape wanted) {
    phrase name, one, other;
    if (array->axes == wanted.axes && begins_with(shape_of(array), wanted)) return WM_OK;
    return wm_fail(c->ctx, WM_EINVAL, "%s have the shape %s, and need %s", say_name(&name, part),
                   say_shape(&one, shape_of(array)), say_shape(&other, wanted));
}

/* `source` holds the items that this array gets, and is NULL for indices and offsets. */
static wm_status check_type(const checker *c, int part, wm_type type, const wm_array *source) {
    if (source ? type.kind == source->type.kind && type.bits == source->type.bits
               : type.kind == WM_INT && type.bits >= 32)
        return WM_OK;
    return wm_fail(c->ctx, WM_EINVAL, "%s are %s, and must be %s", NAMES[part], wm_type_name(type),
                   source ? wm_type_name(source->type) : "int32 or int64");
}

/* ---- Options and inputs ---- */

static wm_status check_options(wm_context *ctx, const wm_sort_options *given, wm_sort_options *options) {
    *options = (wm_sort_options)WM_SORT_OPTIONS;
    const wm_status status = WM_READ_OPTIONS(ctx, given, options, stream);
    if (status != WM_OK) return status;
    if (options->direction != WM_ASCENDING && options->direction != WM_DESCENDING)
        return wm_fail(ctx, WM_EINVAL, "unknown direction %" PRId32 "; give WM_ASCENDING or WM_DESCENDING",
                       options->direction);
    if (options->nan != WM_NAN_LAST && options->nan != WM_NAN_LARGEST)
        return wm_fail(ctx, WM_EINVAL,
                       "unknown order of NaNs %" PRId32 "; give WM_NAN_LAST or WM_NAN_LARGEST", options->nan);
    return WM_OK;
}

static wm_status choose_axes(checker *c, uint64_t asked) {
    const int axes = c->keys.axes;
    const uint64_t all = axes == WM_MAX_AXES ? UINT64_MAX : WM_AXIS(axes) - 1;
    c->sorted_axes = asked == WM_DEFAULT_AXES ? all ^ all >> 1 : asked & all;
    if (asked == WM_ALL_AXES || (asked & ~all) == 0) return WM_OK;
    return wm_fail(c->ctx, WM_EINVAL, "cannot sort along axis %d: the keys have %d %s, numbered from 0",
                   __builtin_ctzll(asked & ~all), axes, axes == 1 ? "axis" : "axes");
}

static wm_status check_columns(checker *c, const wm_array *const *columns) {
    wm_sort_call *call = c->call;
    wm_layout layout;
    wm_status status = measure(c, WM_KEYS, columns[0], &layout);
    if (status != WM_OK) return status;
    if (layout.items > MOST_KEYS)
        return wm_fail(c->ctx, WM_ELIMIT, "cannot sort %" PRId64 " keys; the limit is 2^56", layout.items);
    call->keys = layout.items;
    c->keys = shape_of(columns[0]);
    status = choose_axes(c, call->options.axes);
    wm_view_of(&layout, c->keys.axes, c->sorted_axes, &call->views[WM_KEYS]);
    for (int64_t part = WM_KEYS + 1; part < call->view_count && status == WM_OK; part++) {
        status = measure(c, part, columns[part - WM_KEYS], &layout);
        if (status == WM_OK) status = check_shape(c, part, &layout.array, c->keys);
        if (status == WM_OK) wm_view_of(&layout, c->keys.axes, c->sorted_axes, &call->views[part]);
    }
    return status;
}

static wm_status check_values(const checker *c, const wm_array *values) {
    phrase one, other;
    wm_layout layout;
    const wm_status status = measure(c, WM_VALUES, values, &layout);
    if (status != WM_OK) return status;
    if (!begins_with(shape_of(values), c->keys))
        return wm_fail(c->ctx, WM_EINVAL,
                       "the values have the shape %s, which does not begin with the keys' %s",
                       say_shape(&one, shape_of(values)), say_shape(&other, c->keys));
    wm_view_of(&layout, c->keys.axes, c->sorted_axes, &c->call->views[WM_VALUES]);
    return WM_OK;
}

static wm_status check_offsets(const checker *c, const wm_array *offsets) {
    phrase words;
    wm_layout layout;
    wm_status status = measure(c, WM_OFFSETS, offsets, &layout);
    if (status == WM_OK) status = check_type(c, WM_OFFSETS, offsets->type, NULL);
    if (status != WM_OK) return status;
    if (c->keys.axes != 1)
        return wm_fail(c->ctx, WM_EINVAL, "offsets cut keys of one axis, and these have the shape %s",
                       say_shape(&words, c->keys));
    if (offsets->axes != 1 || layout.items < (c->call->keys ? 2 : 1) || layout.items > MOST_KEYS)
        return wm_fail(
            c->ctx, WM_EINVAL,
            "the offsets have the shape %s; they need one axis, and one item more than there are segments",
            say_shape(&words, shape_of(offsets)));
    wm_view_of(&layout, 1, WM_AXIS(0), &c->call->views[WM_OFFSETS]);
    return WM_OK;
}

/* ---- Outputs ---- */

/* Makes the checker describe the outputs of a top-k, with `lengths` to hold their shape. */
static wm_status cut_to_top(checker *c, int64_t k, int64_t *lengths) {
    if (k < 0) return wm_fail(c->ctx, WM_EINVAL, "k is %" PRId64 ", and must not be negative", k);
    const wm_array *offsets = c->call->options.offsets;
    if (offsets) {
        lengths[0] = offsets->shape[0] - 1;
        lengths[1] = k;
        c->keys = (shape){2, lengths};
        c->sorted_axes = WM_AXIS(1);
        return WM_OK;
    }
    const int64_t length = wm_view_length(&c->call->views[WM_KEYS]);
    if (k > length)
        return wm_fail(c->ctx, WM_EINVAL, "k is %" PRId64 ", but a sequence has only %" PRId64 " key%s", k,
                       length, length == 1 ? "" : "s");
    if (c->keys.axes == 0 && k == 0) return wm_fail(c->ctx, WM_EINVAL, "k must be 1 for keys without axes");
    for (int axis = 0; axis < c->keys.axes; axis++) {
        const uint64_t from_here = c->sorted_axes >> axis;
        lengths[axis] = from_here & 1 ? 1 : c->keys.lengths[axis];
        if (from_here == 1) lengths[axis] = k;
    }
    c->keys.lengths = lengths;
    return WM_OK;
}

static wm_status check_output(const checker *c, int part, const wm_array *output, const wm_array *source) {
    if (!output) return WM_OK;
    wm_layout layout;
    wm_status status = measure(c, part, output, &layout);
    if (status == WM_OK) status = check_type(c, part, output->type, source);
    if (status == WM_OK)
        status = check_shape(c, part, output, part == WM_SORTED_VALUES ? shape_of(source) : c->keys);
    if (status != WM_OK || layout.items == 0) return status;

    wm_view *views = c->call->views;
    wm_view_of(&layout, c->keys.axes, c->sorted_axes, &views[part]);
    if (wm_view_may_repeat(&views[part]))
        return wm_fail(c->ctx, WM_EINVAL, "%s have strides that may give two items one address", NAMES[part]);
    for (int earlier = 0; earlier < part; earlier++)
        if (wm_views_may_overlap(&views[earlier], &views[part]))
            return wm_fail(c->ctx, WM_EINVAL, "%s may overlap %s", NAMES[part], NAMES[earlier]);
    const int64_t length = wm_view_length(&views[WM_KEYS]);
    if (part == WM_INDICES && output->type.bits == 32 && length - 1 > INT32_MAX)
        return wm_fail(c->ctx, WM_ELIMIT, "int32 indices cannot number %" PRId64 " keys; use int64", length);
    return WM_OK;
}

static void arrange_rows(wm_sort_call *call) {
    for (int lead = 0; lead < WM_OUTPUTS; lead++)
        if (call->views[lead].first) {
            wm_views_arrange(call->views, call->view_count, lead);
            return;
        }
}

wm_status wm_sort_check(wm_context *ctx, const wm_sort_request *request, wm_sort_call *call) {
    for (int part = 0; part < WM_KEYS; part++) call->views[part].first = NULL;
    call->top = request->k != NULL;
    checker c = {.ctx = ctx, .call = call};
    int64_t top_lengths[WM_MAX_AXES];
    wm_status status = check_options(ctx, request->options, &call->options);
    if (status == WM_OK) status = check_columns(&c, request->columns);
    if (status == WM_OK && request->sorted_values) status = check_values(&c, request->values);
    if (status == WM_OK && call->options.offsets) status = check_offsets(&c, call->options.offsets);
    if (status == WM_OK && request->k) status = cut_to_top(&c, *request->k, top_lengths);
    if (status == WM_OK) status = check_output(&c, WM_SORTED, request->sorted, request->columns[0]);
    if (status == WM_OK) status = check_output(&c, WM_SORTED_VALUES, request->sorted_values, request->values);
    if (status == WM_OK) status = check_output(&c, WM_INDICES, request->indices, NULL);
    if (status == WM_OK && !call->options.offsets) arrange_rows(call);
    return status;
}
