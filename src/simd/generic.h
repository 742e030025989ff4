/* The types, and the operations that the generic vectors of GCC and Clang do well on every CPU. The header of
 * an instruction set includes this once it has defined VECTOR_BYTES.
 *
 * Each width has a type of its own. With one type for all, as in the x86 intrinsics, GCC adds register
 * copies. */
#ifndef WM_SIMD_GENERIC_H
#define WM_SIMD_GENERIC_H

typedef uint8_t vu8 __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int16_t vi16 __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t vi32 __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int64_t vi64 __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Only unsigned sums may wrap in C. */
typedef uint16_t vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VECTOR_BYTES)));

WM_INLINE vu8 vu8_splat(uint8_t x) { return (vu8){0} + x; }
WM_INLINE vi16 vi16_splat(int16_t x) { return (vi16){0} + x; }
WM_INLINE vi32 vi32_splat(int32_t x) { return (vi32){0} + x; }
WM_INLINE vi64 vi64_splat(int64_t x) { return (vi64){0} + x; }

WM_INLINE vu8 vu8_load(const uint8_t *from) {
    vu8 v;
    memcpy(&v, from, sizeof v);
    return v;
}
WM_INLINE vi16 vi16_load(const int16_t *from) { return (vi16)vu8_load((const uint8_t *)from); }
WM_INLINE vi32 vi32_load(const int32_t *from) { return (vi32)vu8_load((const uint8_t *)from); }
WM_INLINE vi64 vi64_load(const int64_t *from) { return (vi64)vu8_load((const uint8_t *)from); }

WM_INLINE void vu8_store(uint8_t *to, vu8 v) { memcpy(to, &v, sizeof v); }
WM_INLINE void vi16_store(int16_t *to, vi16 v) { memcpy(to, &v, sizeof v); }
WM_INLINE void vi32_store(int32_t *to, vi32 v) { memcpy(to, &v, sizeof v); }
WM_INLINE void vi64_store(int64_t *to, vi64 v) { memcpy(to, &v, sizeof v); }

WM_INLINE vu8 vu8_add(vu8 a, vu8 b) { return a + b; }
WM_INLINE vi16 vi16_add(vi16 a, vi16 b) { return (vi16)((vu16)a + (vu16)b); }
WM_INLINE vi32 vi32_add(vi32 a, vi32 b) { return (vi32)((vu32)a + (vu32)b); }

WM_INLINE vu8 vu8_sub(vu8 a, vu8 b) { return a - b; }
WM_INLINE vi16 vi16_sub(vi16 a, vi16 b) { return (vi16)((vu16)a - (vu16)b); }
WM_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return (vi32)((vu32)a - (vu32)b); }

/* Lane i of the result is lane `source` of a and b laid end to end. The source is an expression in i and in
 * `lanes`. Where it is constant, both compilers find the best instructions for it. */
#if defined(__clang__)
#define RETURN_SHUFFLE(vector, a, b, source)                                                                 \
    const int lanes = sizeof(a) / sizeof(a)[0];                                                              \
    const vector first = (a), second = (b);                                                                  \
    vector result = first;                                                                                   \
    WM_UNROLL for (int i = 0; i < lanes; i++) result[i] =                                                    \
        ((source) < lanes ? first : second)[(source) % lanes];                                               \
    return result
#else
#define RETURN_SHUFFLE(vector, a, b, source)                                                                 \
    const int lanes = sizeof(a) / sizeof(a)[0];                                                              \
    vector sources = {0};                                                                                    \
    WM_UNROLL for (int i = 0; i < lanes; i++) sources[i] = (source);                                         \
    return __builtin_shuffle(a, b, sources)
#endif

/* Exchanges each lane i with lane i ^ bits. */
WM_INLINE vi32 vi32_swap(vi32 v, int bits) { RETURN_SHUFFLE(vi32, v, v, i ^ bits); }
WM_INLINE vi64 vi64_swap(vi64 v, int bits) { RETURN_SHUFFLE(vi64, v, v, i ^ bits); }

/* Takes lane i from b if i has `bit` set, and otherwise from a. */
WM_INLINE vi32 vi32_blend(vi32 a, vi32 b, int bit) { RETURN_SHUFFLE(vi32, a, b, i + (i & bit ? lanes : 0)); }
WM_INLINE vi64 vi64_blend(vi64 a, vi64 b, int bit) { RETURN_SHUFFLE(vi64, a, b, i + (i & bit ? lanes : 0)); }

/* Half 0 or half 1 of a[0], b[0], a[1], b[1] and so on. */
WM_INLINE vi32 vi32_zip(vi32 a, vi32 b, int half) {
    RETURN_SHUFFLE(vi32, a, b, (half * lanes + i) / 2 + i % 2 * lanes);
}
WM_INLINE vi64 vi64_zip(vi64 a, vi64 b, int half) {
    RETURN_SHUFFLE(vi64, a, b, (half * lanes + i) / 2 + i % 2 * lanes);
}

/* In each group of 2 * `bit` lanes, the upper half takes the last lane of the lower half. */
WM_INLINE vi16 vi16_spread(vi16 v, int bit) {
    RETURN_SHUFFLE(vi16, v, v, (int16_t)(i & bit ? (i & -bit) - 1 : i));
}
WM_INLINE vi32 vi32_spread(vi32 v, int bit) { RETURN_SHUFFLE(vi32, v, v, i & bit ? (i & -bit) - 1 : i); }

/* The last lane, in every lane. */
WM_INLINE vi16 vi16_last(vi16 v) { RETURN_SHUFFLE(vi16, v, v, (int16_t)(lanes - 1)); }
WM_INLINE vi32 vi32_last(vi32 v) { RETURN_SHUFFLE(vi32, v, v, lanes - 1); }

/* Takes the lanes where a > b from `yes`, and the others from `no`. */
WM_INLINE vi16 vi16_if_greater(vi16 a, vi16 b, vi16 yes, vi16 no) { return no ^ ((a > b) & (yes ^ no)); }
WM_INLINE vi32 vi32_if_greater(vi32 a, vi32 b, vi32 yes, vi32 no) { return no ^ ((a > b) & (yes ^ no)); }

#endif
