/* Arrays: typed, strided memory on the host or a GPU. */
#ifndef WARPMATCH_ARRAY_H
#define WARPMATCH_ARRAY_H

#include <warpmatch/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values, and the layout of wm_type, are DLPack's. */
typedef enum wm_type_kind {
    WM_INT = 0,    /* of 8, 16, 32 or 64 bits */
    WM_UINT = 1,   /* of 8, 16, 32 or 64 bits */
    WM_FLOAT = 2,  /* IEEE 754, of 16, 32 or 64 bits */
    WM_BFLOAT = 4, /* of 16 bits */
    WM_BOOL = 6    /* of 8 bits */
} wm_type_kind;

/* The type of an array's items, in the machine's byte order: float32 is {WM_FLOAT, 32, 1}. */
typedef struct wm_type {
    uint8_t kind; /* a wm_type_kind */
    uint8_t bits;
    uint16_t lanes; /* always 1 */
} wm_type;

/* "bool", "int8" to "uint64", "float16" to "float64" or "bfloat16"; NULL for any other type. */
WM_API const char *wm_type_name(wm_type type);

/* Laid out as DLPack's DLTensor. It owns nothing, so fill one in to describe memory of your own. Item (i, j)
 * lies i * strides[0] + j * strides[1] items from `data` + `byte_offset`. */
typedef struct wm_array {
    void *data; /* may be NULL when there are no items */
    wm_device device;
    int32_t axes; /* from 0, for a single item, to WM_MAX_AXES */
    wm_type type;
    int64_t *shape;   /* the length of each axis */
    int64_t *strides; /* in items, of any sign or zero; NULL means contiguous, the last axis fastest */
    uint64_t byte_offset;
} wm_array;
enum { WM_MAX_AXES = 64 };

/* Makes a contiguous array, with its strides filled in and its items unset, charged to the budget of
 * `device`. The caller frees *out with wm_array_free. */
WM_API WM_MUST_CHECK wm_status wm_array_create(wm_context *ctx, wm_device device, wm_type type, int32_t axes,
                                               const int64_t *shape, wm_array **out);

/* Only for arrays that the library made. */
WM_API void wm_array_free(wm_array *array);

/* Checks a description as every call that takes an array does: a known type and kind of device, no negative
 * length, items aligned to their size and offsets within 63 bits. It reads no item, nor starts CUDA. */
WM_API WM_MUST_CHECK wm_status wm_array_check(wm_context *ctx, const wm_array *array);

/* Copies the items of `from` to `to`, which has the same shape and type, on any device and with any strides.
 * Memory between the items of `to` is left alone. The arrays may overlap; where items of `to` share an
 * address, the last in row-major order wins. A temporary copy is charged to the budget if they overlap, and
 * between devices for each that is not contiguous. Finish other work on the arrays first. The copy is
 * complete on return, and CUDA's current device is as it was. */
WM_API WM_MUST_CHECK wm_status wm_array_copy(wm_context *ctx, const wm_array *from, const wm_array *to);

/* Writes the items of an array, on any device, in nested brackets and aligned columns as NumPy does. Floats
 * are rounded to the fewest digits that read back exactly. Past 1,000 items, only the first and last three
 * along each axis appear. As with snprintf, `text` gets at most `capacity` bytes, the closing 0 included, and
 * *length, if asked for, is that of the whole text. `text` may be NULL when `capacity` is 0. */
WM_API WM_MUST_CHECK wm_status wm_array_print(wm_context *ctx, const wm_array *array, char *text,
                                              int64_t capacity, int64_t *length);

#ifdef __cplusplus
}
#endif
#endif
