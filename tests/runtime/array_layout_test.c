/* Describing, checking and making arrays. */
#include <warpmatch/array.h>

#include "runtime/support.h"

#define FLOAT32 ((wm_type){WM_FLOAT, 32, 1})

/* DLTensor and DLDataType, on a 64-bit machine. */
_Static_assert(offsetof(wm_array, device) == 8 && offsetof(wm_array, axes) == 16 &&
                   offsetof(wm_array, type) == 20 && offsetof(wm_array, shape) == 24 &&
                   offsetof(wm_array, strides) == 32 && offsetof(wm_array, byte_offset) == 40 &&
                   sizeof(wm_array) == 48,
               "wm_array has DLPack's layout");
_Static_assert(offsetof(wm_type, bits) == 1 && offsetof(wm_type, lanes) == 2, "wm_type has DLPack's layout");

static void there_are_thirteen_types(void) {
    char names[200] = "";
    int at = 0;
    for (int kind = 0; kind <= UINT8_MAX; kind++)
        for (int bits = 0; bits <= UINT8_MAX; bits++) {
            const char *name = wm_type_name((wm_type){(uint8_t)kind, (uint8_t)bits, 1});
            if (name) at += snprintf(names + at, sizeof names - (size_t)at, "%d:%s ", kind, name);
            CHECK(!wm_type_name((wm_type){(uint8_t)kind, (uint8_t)bits, 2}));
        }
    CHECK_TEXT(names, "0:int8 0:int16 0:int32 0:int64 1:uint8 1:uint16 1:uint32 1:uint64 "
                      "2:float16 2:float32 2:float64 4:bfloat16 6:bool ");
}

static void a_wrong_description_is_refused_with_the_reason(void) {
    wm_context *ctx = test_context();
    float items[6];
    const wm_array good = {items, HOST, 2, FLOAT32, (int64_t[]){2, 3}, NULL, 0};
    CHECK_OK(ctx, wm_array_check(ctx, &good));
    CHECK_FAILS(ctx, wm_array_check(ctx, NULL), WM_EINVAL, "NULL");

#define CHECK_REFUSED(change, status, words)                                                                 \
    do {                                                                                                     \
        wm_array array = good;                                                                               \
        array.change;                                                                                        \
        CHECK_FAILS(ctx, wm_array_check(ctx, &array), status, words);                                        \
    } while (0)
    CHECK_REFUSED(type.bits = 0, WM_EINVAL, "unknown array type (kind 2, 0 bits, 1 lanes)");
    CHECK_REFUSED(device.kind = 7, WM_EINVAL, "unknown device (kind 7");
    CHECK_REFUSED(device.index = 1, WM_EINVAL, "unknown device");
    CHECK_REFUSED(device = CARD(-1), WM_EINVAL, "unknown device");
    CHECK_REFUSED(axes = -1, WM_EINVAL, "0 to 64 axes");
    CHECK_REFUSED(axes = WM_MAX_AXES + 1, WM_EINVAL, "0 to 64 axes");
    CHECK_REFUSED(shape = NULL, WM_EINVAL, "shape is NULL");
    CHECK_REFUSED(data = NULL, WM_EINVAL, "data is NULL");
    CHECK_REFUSED(shape = ((int64_t[]){0, -3}), WM_EINVAL, "axis 1 of the array has the negative length -3");
    CHECK_REFUSED(shape = ((int64_t[]){INT64_C(1) << 31, INT64_C(1) << 30}), WM_ELIMIT, "2^63 bytes");
    CHECK_REFUSED(strides = ((int64_t[]){INT64_MAX, 1}), WM_EINVAL, "outside the address space");
    CHECK_REFUSED(strides = ((int64_t[]){1, INT64_MIN}), WM_EINVAL, "outside the address space");
    CHECK_REFUSED(strides = ((int64_t[]){-(INT64_C(1) << 60), 1}), WM_EINVAL, "outside the address space");
    CHECK_REFUSED(byte_offset = UINT64_MAX - 3, WM_EINVAL, "outside the address space");
    CHECK_REFUSED(byte_offset = 2, WM_EINVAL, "float32 items are not aligned to 4 bytes");
    wm_context_free(ctx);
}

static void what_is_never_used_is_not_checked(void) {
    wm_context *ctx = test_context();
    float item = 0;
    const wm_array empty = {NULL, HOST, 2, FLOAT32, (int64_t[]){5, 0}, (int64_t[]){INT64_MIN, 1}, 1};
    const wm_array single = {&item, HOST, 1, FLOAT32, (int64_t[]){1}, (int64_t[]){INT64_MIN}, 0};
    const wm_array far_away = {&item, CARD(99), 0, FLOAT32, NULL, NULL, 0};
    CHECK_OK(ctx, wm_array_check(ctx, &empty));
    CHECK_OK(ctx, wm_array_check(ctx, &single));
    CHECK_OK(ctx, wm_array_check(ctx, &far_away));
    CHECK_FAILS(ctx, wm_array_copy(ctx, &far_away, &far_away), WM_EDEVICE, "cuda:99");
    wm_context_free(ctx);
}

static void a_new_array_is_contiguous_and_within_the_budget(void) {
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_memory(ctx, 10000));
    int64_t shape[] = {10, 20, 7};
    wm_array *array = NULL, *another = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, HOST, FLOAT32, 3, shape, &array));
    CHECK_FAILS(ctx, wm_array_create(ctx, HOST, FLOAT32, 3, shape, &another), WM_ENOMEM, "budget");
    shape[1] = -1;
    CHECK_FAILS(ctx, wm_array_create(ctx, HOST, FLOAT32, 3, shape, &another), WM_EINVAL, "negative");
    CHECK(!another);

    CHECK(array->axes == 3 && array->shape[1] == 20 && array->byte_offset == 0);
    CHECK(array->strides[0] == 140 && array->strides[1] == 7 && array->strides[2] == 1);
    memset(array->data, 0, 5600);
    wm_array_free(array);
    wm_array_free(NULL);
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    wm_context_free(ctx);
}

static void a_copy_needs_the_same_shape_and_type(void) {
    wm_context *ctx = test_context();
    int32_t items[6] = {0};
    const wm_array wide = {items, HOST, 2, FLOAT32, (int64_t[]){2, 3}, NULL, 0};
    const wm_array tall = {items, HOST, 2, FLOAT32, (int64_t[]){3, 2}, NULL, 0};
    const wm_array flat = {items, HOST, 1, FLOAT32, (int64_t[]){6}, NULL, 0};
    const wm_array whole = {items, HOST, 1, {WM_INT, 32, 1}, (int64_t[]){6}, NULL, 0};
    CHECK_FAILS(ctx, wm_array_copy(ctx, &tall, &wide), WM_EINVAL, "axis 0 of length 3 to one of length 2");
    CHECK_FAILS(ctx, wm_array_copy(ctx, &flat, &wide), WM_EINVAL, "with 1 axes to one with 2");
    CHECK_FAILS(ctx, wm_array_copy(ctx, &whole, &flat), WM_EINVAL, "cannot copy int32 to float32");
    wm_context_free(ctx);
}

int main(void) {
    RUN(there_are_thirteen_types);
    RUN(a_wrong_description_is_refused_with_the_reason);
    RUN(what_is_never_used_is_not_checked);
    RUN(a_new_array_is_contiguous_and_within_the_budget);
    RUN(a_copy_needs_the_same_shape_and_type);
    return 0;
}
