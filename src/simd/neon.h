/* The vocabulary in AArch64's NEON. portable.h says what each operation means. */
#ifndef WM_SIMD_NEON_H
#define WM_SIMD_NEON_H

#include <arm_neon.h>

enum { VECTOR_BYTES = 16, VECTOR_REGISTERS = 32 };

#include "simd/generic.h"
#include "simd/partitions.h"

typedef uint8x16_t vu8_mask;
typedef uint16x8_t vi16_mask;
typedef uint8x16x2_t vu8_table;

WM_INLINE vu8 vu8_max(vu8 a, vu8 b) { return vmaxq_u8(a, b); }
WM_INLINE vi16 vi16_max(vi16 a, vi16 b) { return vmaxq_s16(a, b); }
WM_INLINE vi32 vi32_max(vi32 a, vi32 b) { return vmaxq_s32(a, b); }

WM_INLINE vu8_mask vu8_equal(vu8 a, vu8 b) { return vceqq_u8(a, b); }
WM_INLINE vu8 vu8_select(vu8_mask mask, vu8 yes, vu8 no) { return vbslq_u8(mask, yes, no); }

WM_INLINE vi16_mask vi16_equal(vi16 a, vi16 b) { return vceqq_s16(a, b); }
WM_INLINE vi16 vi16_select(vi16_mask mask, vi16 yes, vi16 no) { return vbslq_s16(mask, yes, no); }

WM_INLINE vu8 vu8_interleave(vu8 a, vu8 b, int half) { return half ? vzip2q_u8(a, b) : vzip1q_u8(a, b); }

WM_INLINE vi16 vi16_load_i8(const int8_t *from) { return vmovl_s8(vld1_s8(from)); }
WM_INLINE vi32 vi32_load_i16(const int16_t *from) { return vmovl_s16(vld1_s16(from)); }

WM_INLINE vu8_table vu8_table_load(const uint8_t *from) {
    return (vu8_table){{vld1q_u8(from), vld1q_u8(from + 16)}};
}
WM_INLINE vu8 vu8_lookup(vu8_table table, vu8 index) { return vqtbl2q_u8(table, index); }

/* An index that wraps below zero is out of the table's range, and so leaves the byte of `fill`. */
WM_INLINE vu8 vu8_slide(vu8 v, int n, vu8 fill) {
    return vqtbx1q_u8(fill, v, (vu8){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} - (uint8_t)n);
}
WM_INLINE vi16 vi16_slide(vi16 v, int n, vi16 fill) { return (vi16)vu8_slide((vu8)v, 2 * n, (vu8)fill); }
WM_INLINE vi32 vi32_slide(vi32 v, int n, vi32 fill) { return (vi32)vu8_slide((vu8)v, 4 * n, (vu8)fill); }

WM_INLINE vi16 vi16_min(vi16 a, vi16 b) { return vminq_s16(a, b); }
WM_INLINE vi32 vi32_min(vi32 a, vi32 b) { return vminq_s32(a, b); }
WM_INLINE vi64 vi64_min(vi64 a, vi64 b) { return vbslq_s64(vcgtq_s64(a, b), b, a); }
WM_INLINE vi64 vi64_max(vi64 a, vi64 b) { return vbslq_s64(vcgtq_s64(a, b), a, b); }

WM_INLINE vi32 vi32_tally_less(vi32 tally, vi32 a, vi32 b) { return tally - (a < b); }
WM_INLINE vi64 vi64_tally_less(vi64 tally, vi64 a, vi64 b) { return tally - (a < b); }

WM_INLINE vi32 vi32_partition(vi32 v, int32_t pivot, int *below) {
    /* One sum gives the lanes' bits, and above them their number. */
    const int sum = vaddvq_s32((v < pivot) & (vi32){16 + 1, 16 + 2, 16 + 4, 16 + 8});
    const vu32 order = ((vu32){0} + WM_PARTITIONS[sum & 15]) >> (vu32){0, 4, 8, 12} & 3;
    *below = sum >> 4;
    return (vi32)vqtbl1q_u8((vu8)v, (vu8)(order * 0x04040404 + 0x03020100));
}

WM_INLINE vi64 vi64_partition(vi64 v, int64_t pivot, int *below) {
    const vi64 less = v < pivot;
    *below = (int)-vaddvq_s64(less);
    return vbslq_s64((uint64x2_t)vdupq_laneq_s64(less, 0), v, vi64_swap(v, 1));
}

WM_INLINE int vi64_any(vi64 v) { return vmaxvq_u32((vu32)v) != 0; }

#endif
