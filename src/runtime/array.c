/* Checking and making arrays. */
#include "runtime/array.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/card.h"
#include "runtime/error.h"

const char *wm_type_name(wm_type type) {
    static const char *const names[][4] = {[WM_INT] = {"int8", "int16", "int32", "int64"},
                                           [WM_UINT] = {"uint8", "uint16", "uint32", "uint64"},
                                           [WM_FLOAT] = {NULL, "float16", "float32", "float64"},
                                           [WM_BFLOAT] = {NULL, "bfloat16"},
                                           [WM_BOOL] = {"bool"}};
    if (type.kind > WM_BOOL || type.lanes != 1) return NULL;
    for (int width = 0; width < 4; width++)
        if (type.bits == 8 << width) return names[type.kind][width];
    return NULL;
}

static wm_status check_fields(wm_context *ctx, const wm_array *array) {
    const wm_type type = array->type;
    const wm_device device = array->device;
    if (!wm_type_name(type))
        return wm_fail(ctx, WM_EINVAL,
                       "unknown array type (kind %d, %d bits, %d lanes); there are bool, integers of 8 to 64 "
                       "bits, floats of 16 to 64 bits and bfloat16",
                       type.kind, type.bits, type.lanes);
    if (device.kind == WM_CPU ? device.index != 0 : device.kind != WM_CUDA || device.index < 0)
        return wm_fail(ctx, WM_EINVAL,
                       "unknown device (kind %" PRId32 ", index %" PRId32 "); arrays are on cpu or cuda:N",
                       device.kind, device.index);
    if (array->axes < 0 || array->axes > WM_MAX_AXES)
        return wm_fail(ctx, WM_EINVAL, "an array has 0 to %d axes, not %" PRId32, WM_MAX_AXES, array->axes);
    if (array->axes > 0 && !array->shape) return wm_fail(ctx, WM_EINVAL, "the array's shape is NULL");
    return WM_OK;
}

/* Gives the strides that the array would have if it were contiguous. These must not overflow even when it is
 * empty. */
static wm_status measure(wm_context *ctx, const wm_array *array, int64_t *strides, int64_t *items) {
    const wm_status status = check_fields(ctx, array);
    if (status != WM_OK) return status;
    const int64_t most_items = INT64_MAX / (array->type.bits / 8);
    int64_t stride = 1;
    *items = 1;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        const int64_t length = array->shape[axis];
        if (length < 0)
            return wm_fail(ctx, WM_EINVAL, "axis %d of the array has the negative length %" PRId64, axis,
                           length);
        if (length > most_items / stride)
            return wm_fail(ctx, WM_ELIMIT, "the array's shape comes to 2^63 bytes or more");
        strides[axis] = stride;
        stride *= length ? length : 1;
        *items *= length;
    }
    return WM_OK;
}

/* Fills in the steps and the bounds. False if they overflow. */
static bool find_extent(wm_layout *layout, const int64_t *strides) {
    const wm_array *array = &layout->array;
    int64_t span = layout->item_bytes, before_first = 0;
    for (int axis = 0; axis < array->axes; axis++) {
        const int64_t moves = array->shape[axis] - 1;
        if (moves == 0) continue;
        const int64_t most = (INT64_MAX - span) / moves / layout->item_bytes;
        if (strides[axis] > most || strides[axis] < -most) return false;
        const int64_t step = layout->steps[axis] = strides[axis] * layout->item_bytes;
        span += llabs(step) * moves;
        if (step < 0) before_first -= step * moves;
    }
    uintptr_t first = 0;
    return array->byte_offset <= INT64_MAX &&
           !__builtin_add_overflow((uintptr_t)array->data, array->byte_offset, &first) &&
           !__builtin_sub_overflow(first, before_first, &layout->begin) &&
           !__builtin_add_overflow(layout->begin, span, &layout->end);
}

wm_status wm_array_layout(wm_context *ctx, const wm_array *array, wm_layout *layout) {
    if (!array) return wm_fail(ctx, WM_EINVAL, "the array is NULL");
    *layout = (wm_layout){.array = *array, .item_bytes = array->type.bits / 8, .contiguous = true};
    int64_t packed[WM_MAX_AXES];
    const wm_status status = measure(ctx, array, packed, &layout->items);
    if (status != WM_OK || layout->items == 0) return status;
    if (!array->data) return wm_fail(ctx, WM_EINVAL, "the array has items, but its data is NULL");
    const int64_t *strides = array->strides ? array->strides : packed;
    if (!find_extent(layout, strides))
        return wm_fail(ctx, WM_EINVAL, "the array's strides or offset reach outside the address space");
    if (layout->begin % (uintptr_t)layout->item_bytes != 0)
        return wm_fail(ctx, WM_EINVAL, "the array's %s items are not aligned to %" PRId64 " bytes",
                       wm_type_name(array->type), layout->item_bytes);
    layout->first = (char *)array->data + array->byte_offset;
    for (int axis = 0; axis < array->axes; axis++)
        if (array->shape[axis] > 1 && strides[axis] != packed[axis]) layout->contiguous = false;
    return WM_OK;
}

wm_status wm_array_check(wm_context *ctx, const wm_array *array) {
    wm_layout layout;
    return wm_array_layout(ctx, array, &layout);
}

/* The caller gets a pointer to the first member, and may change that to make a view. */
typedef struct owned_array {
    wm_array array;
    void *on_host;
    wm_card_block on_card;
    int64_t shape[WM_MAX_AXES], strides[WM_MAX_AXES];
} owned_array;

static wm_status allocate_items(wm_context *ctx, owned_array *owned, int64_t bytes) {
    if (owned->array.device.kind == WM_CPU) return bytes ? wm_alloc(ctx, bytes, 1, &owned->on_host) : WM_OK;
    wm_card *card = NULL;
    wm_status status = wm_card_find(ctx, owned->array.device.index, &card);
    if (status == WM_OK && bytes) status = wm_card_alloc_from_afar(ctx, card, bytes, &owned->on_card);
    if (status == WM_OK) card->in_arrays += bytes;
    return status;
}

wm_status wm_array_create(wm_context *ctx, wm_device device, wm_type type, int32_t axes, const int64_t *shape,
                          wm_array **out) {
    *out = NULL;
    owned_array *owned = NULL;
    wm_status status = wm_alloc_zeroed(ctx, 1, sizeof *owned, &owned);
    if (status != WM_OK) return status;
    owned->array = (wm_array){.device = device, .axes = axes, .type = type, .shape = (int64_t *)shape};
    int64_t items = 0;
    status = measure(ctx, &owned->array, owned->strides, &items);
    if (status == WM_OK) status = allocate_items(ctx, owned, items * (type.bits / 8));
    if (status != WM_OK) {
        wm_free(owned);
        return status;
    }
    for (int axis = 0; axis < axes; axis++) owned->shape[axis] = shape[axis];
    owned->array.data = owned->on_host ? owned->on_host : owned->on_card.data;
    owned->array.shape = owned->shape;
    owned->array.strides = owned->strides;
    *out = &owned->array;
    return WM_OK;
}

void wm_array_free(wm_array *array) {
    if (!array) return;
    owned_array *owned = (owned_array *)array;
    wm_free(owned->on_host);
    if (owned->on_card.card) owned->on_card.card->in_arrays -= owned->on_card.bytes;
    wm_card_free(&owned->on_card);
    wm_free(owned);
}
