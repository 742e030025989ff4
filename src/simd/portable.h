/* The rest of the vocabulary for any CPU. */
#ifndef WM_SIMD_PORTABLE_H
#define WM_SIMD_PORTABLE_H

enum { VECTOR_BYTES = 16, VECTOR_REGISTERS = 16 };

#include "simd/generic.h"
#include "simd/partitions.h"

typedef vu8 vu8_mask;
typedef vi16 vi16_mask;
typedef const uint8_t *vu8_table;

WM_INLINE vu8_mask vu8_equal(vu8 a, vu8 b) { return (vu8_mask)(a == b); }
WM_INLINE vu8 vu8_select(vu8_mask mask, vu8 yes, vu8 no) { return no ^ (mask & (yes ^ no)); }

WM_INLINE vi16_mask vi16_equal(vi16 a, vi16 b) { return a == b; }
WM_INLINE vi16 vi16_select(vi16_mask mask, vi16 yes, vi16 no) { return no ^ (mask & (yes ^ no)); }

/* In each block of 16 bytes: half 0 or half 1 of a[0], b[0], a[1], b[1] and so on. */
WM_INLINE vu8 vu8_interleave(vu8 a, vu8 b, int half) {
    RETURN_SHUFFLE(vu8, a, b, (uint8_t)((half * lanes + i) / 2 + i % 2 * lanes));
}

/* GCC has no such built-in, but finds the CPU's own instruction in a loop that it has not unrolled. */
#if __has_builtin(__builtin_elementwise_max)
#define RETURN_MAX(vector, lane) return __builtin_elementwise_max(a, b)
#else
#define RETURN_MAX(vector, lane)                                                                             \
    lane x[sizeof a / sizeof(lane)], y[sizeof b / sizeof(lane)];                                             \
    vector##_store(x, a);                                                                                    \
    vector##_store(y, b);                                                                                    \
    _Pragma("GCC unroll 1") for (size_t i = 0; i < sizeof x / sizeof x[0]; i++) x[i] =                       \
        x[i] > y[i] ? x[i] : y[i];                                                                           \
    return vector##_load(x)
#endif

WM_INLINE vu8 vu8_max(vu8 a, vu8 b) { RETURN_MAX(vu8, uint8_t); }
WM_INLINE vi16 vi16_max(vi16 a, vi16 b) { RETURN_MAX(vi16, int16_t); }
WM_INLINE vi32 vi32_max(vi32 a, vi32 b) { RETURN_MAX(vi32, int32_t); }

#undef RETURN_MAX

WM_INLINE vi16 vi16_load_i8(const int8_t *from) {
    int64_t bytes = 0;
    memcpy(&bytes, from, sizeof bytes);
    const vu8 v = (vu8)(vi64){bytes, 0};
    return (vi16)vu8_interleave(v, v, 0) >> 8;
}
WM_INLINE vi32 vi32_load_i16(const int16_t *from) { return (vi32){from[0], from[1], from[2], from[3]}; }

/* The 32 bytes must outlast the table, and every index must be below 32. */
WM_INLINE vu8_table vu8_table_load(const uint8_t *from) { return from; }
WM_INLINE vu8 vu8_lookup(vu8_table table, vu8 index) {
    uint8_t bytes[VECTOR_BYTES];
    vu8_store(bytes, index);
    for (int i = 0; i < VECTOR_BYTES; i++) bytes[i] = table[bytes[i]];
    return vu8_load(bytes);
}

/* Moves each lane up by `n`, a power of two below the number of lanes. The first `n` lanes are fill's. */
WM_INLINE vu8 vu8_slide(vu8 v, int n, vu8 fill) {
    uint8_t bytes[2 * VECTOR_BYTES];
    vu8_store(bytes, fill);
    vu8_store(bytes + n, v);
    return vu8_load(bytes);
}
WM_INLINE vi16 vi16_slide(vi16 v, int n, vi16 fill) { return (vi16)vu8_slide((vu8)v, 2 * n, (vu8)fill); }
WM_INLINE vi32 vi32_slide(vi32 v, int n, vi32 fill) { return (vi32)vu8_slide((vu8)v, 4 * n, (vu8)fill); }

WM_INLINE vi16 vi16_min(vi16 a, vi16 b) { return a ^ b ^ vi16_max(a, b); }
WM_INLINE vi32 vi32_min(vi32 a, vi32 b) { return a ^ b ^ vi32_max(a, b); }
WM_INLINE vi64 vi64_min(vi64 a, vi64 b) {
    return (vi64){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
}
WM_INLINE vi64 vi64_max(vi64 a, vi64 b) { return a ^ b ^ vi64_min(a, b); }

/* Adds 1 to the lanes of `tally` where a < b. They must not overflow. */
WM_INLINE vi32 vi32_tally_less(vi32 tally, vi32 a, vi32 b) { return tally - (a < b); }
WM_INLINE vi64 vi64_tally_less(vi64 tally, vi64 a, vi64 b) { return tally - (a < b); }

/* Puts the lanes that are below the pivot first, and counts them. The order on each side is not defined. */
WM_INLINE vi32 vi32_partition(vi32 v, int32_t pivot, int *below) {
    const vi32 less = v < pivot, bits = less & (vi32){1, 2, 4, 8};
    const uint32_t order = WM_PARTITIONS[bits[0] | bits[1] | bits[2] | bits[3]];
    *below = -(less[0] + less[1] + less[2] + less[3]);
    return (vi32){v[order & 3], v[order >> 4 & 3], v[order >> 8 & 3], v[order >> 12 & 3]};
}

WM_INLINE vi64 vi64_partition(vi64 v, int64_t pivot, int *below) {
    *below = (v[0] < pivot) + (v[1] < pivot);
    return (vi64){v[0] < v[1] ? v[0] : v[1], v[0] < v[1] ? v[1] : v[0]};
}

/* Whether any bit is set. */
WM_INLINE int vi64_any(vi64 v) { return (v[0] | v[1]) != 0; }

#endif
