/* The vocabulary in AVX2. portable.h says what each operation means. */
#ifndef WM_SIMD_AVX2_H
#define WM_SIMD_AVX2_H

#include <immintrin.h>

enum { VECTOR_BYTES = 32, VECTOR_REGISTERS = 16 };

#include "simd/generic.h"
#include "simd/partitions.h"

typedef __m256i native, vu8_mask, vi16_mask;
typedef struct vu8_table {
    native low, high;
} vu8_table;

WM_INLINE vu8 vu8_max(vu8 a, vu8 b) { return (vu8)_mm256_max_epu8((native)a, (native)b); }
WM_INLINE vi16 vi16_max(vi16 a, vi16 b) { return (vi16)_mm256_max_epi16((native)a, (native)b); }
WM_INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm256_max_epi32((native)a, (native)b); }

WM_INLINE vu8_mask vu8_equal(vu8 a, vu8 b) { return _mm256_cmpeq_epi8((native)a, (native)b); }
WM_INLINE vu8 vu8_select(vu8_mask mask, vu8 yes, vu8 no) {
    return (vu8)_mm256_blendv_epi8((native)no, (native)yes, mask);
}

WM_INLINE vi16_mask vi16_equal(vi16 a, vi16 b) { return _mm256_cmpeq_epi16((native)a, (native)b); }
WM_INLINE vi16 vi16_select(vi16_mask mask, vi16 yes, vi16 no) {
    return (vi16)vu8_select(mask, (vu8)yes, (vu8)no);
}

WM_INLINE vu8 vu8_interleave(vu8 a, vu8 b, int half) {
    return (vu8)(half ? _mm256_unpackhi_epi8((native)a, (native)b)
                      : _mm256_unpacklo_epi8((native)a, (native)b));
}

WM_INLINE vi16 vi16_load_i8(const int8_t *from) {
    return (vi16)_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)from));
}
WM_INLINE vi32 vi32_load_i16(const int16_t *from) {
    return (vi32)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from));
}

WM_INLINE vu8_table vu8_table_load(const uint8_t *from) {
    return (vu8_table){_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from)),
                       _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(from + 16)))};
}

/* A shuffle gives zero where an index has its top bit set, which each sum arranges for the other half. */
WM_INLINE vu8 vu8_lookup(vu8_table table, vu8 index) {
    return (vu8)(_mm256_shuffle_epi8(table.low, (native)(index + 112)) |
                 _mm256_shuffle_epi8(table.high, (native)(index - 16)));
}

/* Bytes shift only within each half, so the high half draws on a copy of the low one. That takes half as long
 * as one permutation on AMD's cores. The instructions need their counts as literals. */
#define SLIDE(n)                                                                                             \
    (vu8) _mm256_alignr_epi8(                                                                                \
        (native)v, _mm256_permute2x128_si256(_mm256_slli_si256((native)fill, 16 - (n)), (native)v, 0x20),    \
        16 - (n))

WM_INLINE vu8 vu8_slide(vu8 v, int n, vu8 fill) {
    switch (n) {
    case 1: return SLIDE(1);
    case 2: return SLIDE(2);
    case 4: return SLIDE(4);
    case 8: return SLIDE(8);
    default: return (vu8)_mm256_permute2x128_si256((native)fill, (native)v, 0x20);
    }
}
WM_INLINE vi16 vi16_slide(vi16 v, int n, vi16 fill) { return (vi16)vu8_slide((vu8)v, 2 * n, (vu8)fill); }
WM_INLINE vi32 vi32_slide(vi32 v, int n, vi32 fill) { return (vi32)vu8_slide((vu8)v, 4 * n, (vu8)fill); }

#undef SLIDE

WM_INLINE vi16 vi16_min(vi16 a, vi16 b) { return (vi16)_mm256_min_epi16((native)a, (native)b); }
WM_INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm256_min_epi32((native)a, (native)b); }

/* A minimum and a maximum of the same vectors share all but their last step. */
WM_INLINE vi64 vi64_min(vi64 a, vi64 b) {
    return a ^ ((a ^ b) & (vi64)_mm256_cmpgt_epi64((native)a, (native)b));
}
WM_INLINE vi64 vi64_max(vi64 a, vi64 b) {
    return b ^ ((a ^ b) & (vi64)_mm256_cmpgt_epi64((native)a, (native)b));
}

WM_INLINE vi32 vi32_tally_less(vi32 tally, vi32 a, vi32 b) { return tally - (a < b); }
WM_INLINE vi64 vi64_tally_less(vi64 tally, vi64 a, vi64 b) { return tally - (a < b); }

WM_INLINE vi32 chosen_first(vi32 v, vi32 chosen, int *count) {
    const unsigned bits = (unsigned)_mm256_movemask_ps((__m256)chosen);
    const vu32 order = ((vu32){0} + WM_PARTITIONS[bits]) >> (vu32){0, 4, 8, 12, 16, 20, 24, 28};
    *count = __builtin_popcount(bits);
    return (vi32)_mm256_permutevar8x32_epi32((native)v, (native)order);
}

WM_INLINE vi32 vi32_partition(vi32 v, int32_t pivot, int *below) { return chosen_first(v, v < pivot, below); }
WM_INLINE vi64 vi64_partition(vi64 v, int64_t pivot, int *below) {
    int halves = 0;
    const vi64 result = (vi64)chosen_first((vi32)v, (vi32)(v < pivot), &halves);
    *below = halves / 2;
    return result;
}

WM_INLINE int vi64_any(vi64 v) { return !_mm256_testz_si256((native)v, (native)v); }

#endif
