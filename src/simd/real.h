/* Floating point in the vocabulary of simd.h. real.inc defines the operations.
 *
 *   vf32, vf64            vectors of VF32_LANES floats and VF64_LANES doubles
 *   vf32_mask, vf64_mask  the results of comparisons
 *
 * Each lane is rounded as the scalar operation is, so every instruction set gives the same bits.
 *
 * A body for both types is included twice, with REAL_BITS defined as 32 and then as 64. It says `real`,
 * `vreal` and `vreal_add` for the type of the moment, and gives what it defines a REAL_NAME. A *label* is a
 * signed integer as wide as a real. */
#ifndef WM_SIMD_REAL_H
#define WM_SIMD_REAL_H

#include <math.h>
#include <stdbool.h>

#include "simd/simd.h"

#define WM_PASTE_TOKENS(a, b, c) a##b##c
#define WM_PASTE(a, b, c) WM_PASTE_TOKENS(a, b, c)

/* REAL_NAME(fill) is fill32 or fill64, and REAL_PICK takes its first argument for floats. */
#define REAL_NAME(name) WM_PASTE(name, REAL_BITS, )
#define REAL_PICK(narrow, wide) REAL_NAME(REAL_PICK_)(narrow, wide)
#define REAL_PICK_32(narrow, wide) narrow
#define REAL_PICK_64(narrow, wide) wide

#define real REAL_PICK(float, double)
#define real_abs REAL_PICK(fabsf, fabs)
#define real_fma REAL_PICK(fmaf, fma)
#define real_label REAL_PICK(int32_t, int64_t)
#define real_sqrt REAL_PICK(sqrtf, sqrt)

#define vlabel REAL_NAME(vi)
#define vlabel_load WM_JOIN(vlabel, load)
#define vlabel_splat WM_JOIN(vlabel, splat)
#define vlabel_store WM_JOIN(vlabel, store)

#define VREAL_LANES WM_PASTE(VF, REAL_BITS, _LANES)
#define vreal REAL_NAME(vf)
#define vreal_abs WM_JOIN(vreal, abs)
#define vreal_add WM_JOIN(vreal, add)
#define vreal_all WM_JOIN(vreal, all)
#define vreal_any WM_JOIN(vreal, any)
#define vreal_at_most WM_JOIN(vreal, at_most)
#define vreal_bits WM_JOIN(vreal, bits)
#define vreal_div WM_JOIN(vreal, div)
#define vreal_equal WM_JOIN(vreal, equal)
#define vreal_fma WM_JOIN(vreal, fma)
#define vreal_less WM_JOIN(vreal, less)
#define vreal_load WM_JOIN(vreal, load)
#define vreal_mask WM_JOIN(vreal, mask)
#define vreal_max WM_JOIN(vreal, max)
#define vreal_min WM_JOIN(vreal, min)
#define vreal_mul WM_JOIN(vreal, mul)
#define vreal_select WM_JOIN(vreal, select)
#define vreal_select_labels WM_JOIN(vreal, select_labels)
#define vreal_shift_in WM_JOIN(vreal, shift_in)
#define vreal_shift_in_labels WM_JOIN(vreal, shift_in_labels)
#define vreal_splat WM_JOIN(vreal, splat)
#define vreal_sqrt WM_JOIN(vreal, sqrt)
#define vreal_store WM_JOIN(vreal, store)
#define vreal_sub WM_JOIN(vreal, sub)
#define vreal_swap WM_JOIN(vreal, swap)
#define vreal_transpose WM_JOIN(vreal, transpose)

enum { VF32_LANES = VI32_LANES, VF64_LANES = VI64_LANES };

#define REAL_BITS 32
#include "simd/real.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "simd/real.inc"
#undef REAL_BITS

#endif
