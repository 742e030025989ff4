/* The vocabulary in AVX-512 F, BW and VL. portable.h says what each operation means. */
#ifndef WM_SIMD_AVX512_H
#define WM_SIMD_AVX512_H

#include <immintrin.h>

enum { VECTOR_BYTES = 64, VECTOR_REGISTERS = 32 };

#include "simd/generic.h"
#include "simd/partitions.h"

typedef __m512i native;
typedef __mmask64 vu8_mask;
typedef __mmask32 vi16_mask;
typedef struct vu8_table {
    native low, high;
} vu8_table;

WM_INLINE vu8 vu8_max(vu8 a, vu8 b) { return (vu8)_mm512_max_epu8((native)a, (native)b); }
WM_INLINE vi16 vi16_max(vi16 a, vi16 b) { return (vi16)_mm512_max_epi16((native)a, (native)b); }
WM_INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm512_max_epi32((native)a, (native)b); }

WM_INLINE vu8_mask vu8_equal(vu8 a, vu8 b) { return _mm512_cmpeq_epi8_mask((native)a, (native)b); }
WM_INLINE vu8 vu8_select(vu8_mask mask, vu8 yes, vu8 no) {
    return (vu8)_mm512_mask_blend_epi8(mask, (native)no, (native)yes);
}

WM_INLINE vi16_mask vi16_equal(vi16 a, vi16 b) { return _mm512_cmpeq_epi16_mask((native)a, (native)b); }
WM_INLINE vi16 vi16_select(vi16_mask mask, vi16 yes, vi16 no) {
    return (vi16)_mm512_mask_blend_epi16(mask, (native)no, (native)yes);
}

WM_INLINE vu8 vu8_interleave(vu8 a, vu8 b, int half) {
    return (vu8)(half ? _mm512_unpackhi_epi8((native)a, (native)b)
                      : _mm512_unpacklo_epi8((native)a, (native)b));
}

WM_INLINE vi16 vi16_load_i8(const int8_t *from) {
    return (vi16)_mm512_cvtepi8_epi16(_mm256_loadu_si256((const void *)from));
}
WM_INLINE vi32 vi32_load_i16(const int16_t *from) {
    return (vi32)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from));
}

WM_INLINE vu8_table vu8_table_load(const uint8_t *from) {
    return (vu8_table){_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)from)),
                       _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)(from + 16)))};
}

WM_INLINE vu8 vu8_lookup(vu8_table table, vu8 index) {
    const vu8_mask in_high = _mm512_cmpgt_epi8_mask((native)index, (native)vu8_splat(15));
    const native from_low = _mm512_shuffle_epi8(table.low, (native)index);
    return (vu8)_mm512_mask_shuffle_epi8(from_low, in_high, table.high, (native)index);
}

WM_INLINE vi32 vi32_slide(vi32 v, int n, vi32 fill) {
    const vi32 from = (vi32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} - n;
    return (vi32)_mm512_mask_permutexvar_epi32((native)fill, (uint16_t)(UINT32_MAX << n), (native)from,
                                               (native)v);
}

/* Bytes shift only within blocks of 16, so each block draws on a copy of the one below. */
WM_INLINE vi16 vi16_slide(vi16 v, int n, vi16 fill) {
    if (n > 1) return (vi16)vi32_slide((vi32)v, n / 2, (vi32)fill);
    const vi32 below = vi32_slide((vi32)v, 4, (vi32)_mm512_bslli_epi128((native)fill, 14));
    return (vi16)_mm512_alignr_epi8((native)v, (native)below, 14);
}

WM_INLINE vu8 vu8_slide(vu8 v, int n, vu8 fill) {
    if (n > 1) return (vu8)vi16_slide((vi16)v, n / 2, (vi16)fill);
    const vi32 below = vi32_slide((vi32)v, 4, (vi32)_mm512_bslli_epi128((native)fill, 15));
    return (vu8)_mm512_alignr_epi8((native)v, (native)below, 15);
}

WM_INLINE vi16 vi16_min(vi16 a, vi16 b) { return (vi16)_mm512_min_epi16((native)a, (native)b); }
WM_INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm512_min_epi32((native)a, (native)b); }
WM_INLINE vi64 vi64_min(vi64 a, vi64 b) { return (vi64)_mm512_min_epi64((native)a, (native)b); }
WM_INLINE vi64 vi64_max(vi64 a, vi64 b) { return (vi64)_mm512_max_epi64((native)a, (native)b); }

WM_INLINE vi32 vi32_tally_less(vi32 tally, vi32 a, vi32 b) {
    const __mmask16 less = _mm512_cmpgt_epi32_mask((native)b, (native)a);
    return (vi32)_mm512_mask_add_epi32((native)tally, less, (native)tally, (native)vi32_splat(1));
}

WM_INLINE vi64 vi64_tally_less(vi64 tally, vi64 a, vi64 b) {
    const __mmask8 less = _mm512_cmpgt_epi64_mask((native)b, (native)a);
    return (vi64)_mm512_mask_add_epi64((native)tally, less, (native)tally, (native)vi64_splat(1));
}

/* It compresses between registers, since compressing into memory is very slow on AMD's cores. */
WM_INLINE vi32 vi32_partition(vi32 v, int32_t pivot, int *below) {
    const __mmask16 less = _mm512_cmpgt_epi32_mask((native)vi32_splat(pivot), (native)v);
    const vi32 rest = (vi32)_mm512_mask_compress_epi32((native)v, (__mmask16)~less, (native)v);
    *below = __builtin_popcount(less);
    return (vi32)_mm512_mask_compress_epi32((native)vi32_swap(rest, 15), less, (native)v);
}

WM_INLINE vi64 vi64_partition(vi64 v, int64_t pivot, int *below) {
    const __mmask8 less = _mm512_cmpgt_epi64_mask((native)vi64_splat(pivot), (native)v);
    const vi64 order = (vi64)((vu32){0} + WM_PARTITIONS[less]) >> (vi64){0, 4, 8, 12, 16, 20, 24, 28};
    *below = __builtin_popcount(less);
    return (vi64)_mm512_permutexvar_epi64((native)order, (native)v);
}

WM_INLINE int vi64_any(vi64 v) { return _mm512_test_epi64_mask((native)v, (native)v) != 0; }

#endif
