/* Stable sorts of arrays. Results are the same bytes on every device.
 *
 * Equal keys keep their order, descending too, and no bit pattern changes. -0.0 equals +0.0, and all NaNs are
 * equal.
 *
 * The options cut the keys into sequences, each sorted by itself. An index counts from the start of its
 * sequence, and is int32 or int64. The caller provides the outputs, with any strides that come of slicing,
 * transposing and flipping. An output may overlap an input, and sorts in place if it is the same array.
 * Outputs may not overlap each other.
 *
 * All the arrays of a call are on one device:
 * - On a card, the call queues its work on `stream` and returns. It can be captured in a CUDA graph, unless
 *   it checks offsets. Scratch memory comes from a pool, in the stream's order.
 * - On the host, the work is complete on return. It runs on the CPU, unless the context names a card: then
 *   all the named devices share it. Arrays that outgrow a device or the budget go through in pieces,
 *   which may need temporary files in TMPDIR.
 *
 * A bad argument, or a budget too small to begin with, leaves the inputs as they were. So does any lack of
 * memory for arrays on a card. If a sort of host arrays in place is canceled or fails later, each sequence
 * still has its items, in some order, and each value is with its key. */
#ifndef WARPMATCH_SORT_H
#define WARPMATCH_SORT_H

#include <warpmatch/array.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wm_direction { WM_ASCENDING = 0, WM_DESCENDING = 1 } wm_direction;

typedef enum wm_nan_order {
    WM_NAN_LAST = 0,   /* in both directions, as in NumPy */
    WM_NAN_LARGEST = 1 /* above infinity, as in torch */
} wm_nan_order;

/* Sets of axes. The items along a set make one sequence, in row-major order. */
#define WM_AXIS(number) (UINT64_C(1) << (number))
#define WM_DEFAULT_AXES UINT64_C(0) /* the empty set, which stands for the last axis alone */
#define WM_ALL_AXES UINT64_MAX

typedef struct wm_sort_options {
    uint32_t size;         /* set by WM_SORT_OPTIONS */
    int32_t direction;     /* a wm_direction */
    int32_t nan;           /* a wm_nan_order */
    int32_t trust_offsets; /* not 0 skips the check of offsets on a card, which waits for the stream */
    uint64_t axes;         /* WM_DEFAULT_AXES, WM_ALL_AXES, or WM_AXIS(a) | WM_AXIS(b) | ... */

    /* NULL, or int32 or int64 offsets that cut keys of one axis into segments: segment i runs from offsets[i]
     * to offsets[i + 1]. They start at 0, never fall, and end at the number of keys. */
    const wm_array *offsets;
    void *stream; /* a cudaStream_t, for arrays on a card; NULL is the legacy default stream */
} wm_sort_options;
#define WM_SORT_OPTIONS                                                                                      \
    { sizeof(wm_sort_options), WM_ASCENDING, WM_NAN_LAST, 0, WM_DEFAULT_AXES, NULL, NULL }

/* `sorted` has the shape and type of `keys`. */
WM_API WM_MUST_CHECK wm_status wm_sort(wm_context *ctx, const wm_array *keys, const wm_sort_options *options,
                                       const wm_array *sorted);

/* `indices` has the shape of `keys`, and gets where each sorted key came from. `sorted` may be NULL. */
WM_API WM_MUST_CHECK wm_status wm_argsort(wm_context *ctx, const wm_array *keys,
                                          const wm_sort_options *options, const wm_array *sorted,
                                          const wm_array *indices);

/* Puts `values` in the order of their keys. They have the shape of `keys`, and may have more axes after it: a
 * payload of any size is an axis of bytes. `sorted_keys` may be NULL. */
WM_API WM_MUST_CHECK wm_status wm_sort_by_key(wm_context *ctx, const wm_array *keys, const wm_array *values,
                                              const wm_sort_options *options, const wm_array *sorted_keys,
                                              const wm_array *sorted_values);

/* The first k of each sorted sequence, so WM_DESCENDING gives the largest. Either output may be NULL.
 *
 * In the outputs' shape the last of the sorted axes has length k, and any others 1. A k above the sequences'
 * length is an error. With offsets the shape is (segments, k), and a shorter segment is filled up with zeros
 * at index -1. */
WM_API WM_MUST_CHECK wm_status wm_topk(wm_context *ctx, const wm_array *keys, int64_t k,
                                       const wm_sort_options *options, const wm_array *sorted,
                                       const wm_array *indices);

/* As wm_argsort, by `count` columns of keys with one shape and any types. The first decides, and each next
 * one breaks ties. NumPy's lexsort takes them the other way round. */
WM_API WM_MUST_CHECK wm_status wm_argsort_columns(wm_context *ctx, const wm_array *const *columns,
                                                  int32_t count, const wm_sort_options *options,
                                                  const wm_array *indices);

#ifdef __cplusplus
}
#endif
#endif
