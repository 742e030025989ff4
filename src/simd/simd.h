/* The vector vocabulary, for kernels that wm_simd_sources compiles once per instruction set.
 *
 * generic.h and portable.h define the operations, and tests/simd holds every set to them. A kernel gives
 * what it exports a name of its own with WM_SIMD_NAME, and callers choose one through dispatch.h.
 *
 *   vu8, vi16, vi32, vi64  vectors of VU8_LANES, VI16_LANES, VI32_LANES and VI64_LANES integers
 *   vu8_mask, vi16_mask    the results of comparisons
 *   vu8_table              32 bytes to look up
 *
 * Sums wrap around, and no pointer needs more alignment than its type. */
#ifndef WM_SIMD_SIMD_H
#define WM_SIMD_SIMD_H

#include <stdint.h>
#include <string.h>

/* WM_UNROLL unrolls a loop with a constant count, so that the small arrays it indexes can live in registers.
 * WM_SIMD_COMPACT is for test builds, where that can take the compiler minutes. */
#if defined(WM_SIMD_COMPACT)
#define WM_INLINE static inline __attribute__((unused))
#define WM_UNROLL
#else
#define WM_INLINE static inline __attribute__((always_inline))
#define WM_UNROLL _Pragma("GCC unroll 16")
#endif

/* For a count that is constant only once its function is inlined. Given a number, Clang unrolls too early. */
#if defined(__clang__) && !defined(WM_SIMD_COMPACT)
#define WM_UNROLL_INLINED _Pragma("unroll")
#else
#define WM_UNROLL_INLINED WM_UNROLL
#endif

#if defined(WM_SIMD_AVX512)
#include "simd/avx512.h"
#elif defined(WM_SIMD_AVX2)
#include "simd/avx2.h"
#elif defined(WM_SIMD_NEON)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

#undef RETURN_SHUFFLE

enum {
    VU8_LANES = VECTOR_BYTES,
    VI16_LANES = VECTOR_BYTES / 2,
    VI32_LANES = VECTOR_BYTES / 4,
    VI64_LANES = VECTOR_BYTES / 8
};

/* Chooses the first `count` lanes, from none to all. */
WM_INLINE vu8_mask vu8_first(int64_t count) {
    static const uint64_t window[16] = {[8] = UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                        UINT64_MAX,       UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return vu8_equal(vu8_load((const uint8_t *)(window + 8) - count), vu8_splat(0));
}

/* Lane i of the result is the highest of lanes 0 to i. */
WM_INLINE vi16 vi16_running_max(vi16 v) {
    WM_UNROLL for (int step = 0; step < __builtin_ctz(VI16_LANES); step++) {
        v = vi16_max(v, vi16_spread(v, 1 << step));
    }
    return v;
}
WM_INLINE vi32 vi32_running_max(vi32 v) {
    WM_UNROLL for (int step = 0; step < __builtin_ctz(VI32_LANES); step++) {
        v = vi32_max(v, vi32_spread(v, 1 << step));
    }
    return v;
}

#ifndef WM_SIMD_SUFFIX
#define WM_SIMD_SUFFIX portable
#endif

#define WM_JOIN_TOKENS(a, b) a##_##b
#define WM_JOIN(a, b) WM_JOIN_TOKENS(a, b)
#define WM_SIMD_NAME(name) WM_JOIN(name, WM_SIMD_SUFFIX)

#endif
