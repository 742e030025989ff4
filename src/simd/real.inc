/* The operations of real.h for one type. The portable ones, which come first, say what each means. */

typedef real vreal __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Subtracting zero keeps the sign of a zero, and so takes no instruction. */
WM_INLINE vreal vreal_splat(real x) { return x - (vreal){0}; }

WM_INLINE vreal vreal_load(const real *from) {
    vreal v;
    memcpy(&v, from, sizeof v);
    return v;
}
WM_INLINE void vreal_store(real *to, vreal v) { memcpy(to, &v, sizeof v); }

WM_INLINE vreal vreal_add(vreal a, vreal b) { return a + b; }
WM_INLINE vreal vreal_sub(vreal a, vreal b) { return a - b; }
WM_INLINE vreal vreal_mul(vreal a, vreal b) { return a * b; }
WM_INLINE vreal vreal_div(vreal a, vreal b) { return a / b; }
WM_INLINE vreal vreal_abs(vreal v) { return (vreal)((vlabel)v & REAL_PICK(INT32_MAX, INT64_MAX)); }

#if !defined(WM_SIMD_AVX512)

typedef vlabel vreal_mask;

/* None holds for a NaN. */
WM_INLINE vreal_mask vreal_less(vreal a, vreal b) { return (vreal_mask)(a < b); }
WM_INLINE vreal_mask vreal_at_most(vreal a, vreal b) { return (vreal_mask)(a <= b); }
WM_INLINE vreal_mask vreal_equal(vreal a, vreal b) { return (vreal_mask)(a == b); }

#endif
#if !defined(WM_SIMD_AVX512) && !defined(WM_SIMD_AVX2)

WM_INLINE vreal vreal_select(vreal_mask mask, vreal yes, vreal no) {
    return (vreal)((vlabel)no ^ (mask & ((vlabel)yes ^ (vlabel)no)));
}

/* Bit i tells whether lane i is chosen. */
WM_INLINE unsigned vreal_bits(vreal_mask mask) {
    unsigned bits = 0;
    WM_UNROLL for (int i = 0; i < VREAL_LANES; i++) bits |= (unsigned)mask[i] & 1U << i;
    return bits;
}

#endif
#if !defined(WM_SIMD_AVX512) && !defined(WM_SIMD_AVX2) && !defined(WM_SIMD_NEON)

/* The result is not defined for a NaN, and nor is the sign of a zero that ties with the other zero. */
WM_INLINE vreal vreal_min(vreal a, vreal b) { return vreal_select(vreal_less(a, b), a, b); }
WM_INLINE vreal vreal_max(vreal a, vreal b) { return vreal_select(vreal_less(b, a), a, b); }

/* a * b + c, rounded once. */
WM_INLINE vreal vreal_fma(vreal a, vreal b, vreal c) {
    for (int i = 0; i < VREAL_LANES; i++) c[i] = real_fma(a[i], b[i], c[i]);
    return c;
}

WM_INLINE vreal vreal_sqrt(vreal v) {
    for (int i = 0; i < VREAL_LANES; i++) v[i] = real_sqrt(v[i]);
    return v;
}

#elif defined(WM_SIMD_NEON)

WM_INLINE vreal vreal_min(vreal a, vreal b) { return REAL_NAME(vminq_f)(a, b); }
WM_INLINE vreal vreal_max(vreal a, vreal b) { return REAL_NAME(vmaxq_f)(a, b); }
WM_INLINE vreal vreal_fma(vreal a, vreal b, vreal c) { return REAL_NAME(vfmaq_f)(c, a, b); }
WM_INLINE vreal vreal_sqrt(vreal v) { return REAL_NAME(vsqrtq_f)(v); }

#elif defined(WM_SIMD_AVX2)
#define X86(operation) WM_PASTE(_mm256_, operation, REAL_PICK(_ps, _pd))

WM_INLINE vreal vreal_min(vreal a, vreal b) { return X86(min)(a, b); }
WM_INLINE vreal vreal_max(vreal a, vreal b) { return X86(max)(a, b); }
WM_INLINE vreal vreal_fma(vreal a, vreal b, vreal c) { return X86(fmadd)(a, b, c); }
WM_INLINE vreal vreal_sqrt(vreal v) { return X86(sqrt)(v); }

WM_INLINE vreal vreal_select(vreal_mask mask, vreal yes, vreal no) {
    return X86(blendv)(no, yes, (vreal)mask);
}
WM_INLINE unsigned vreal_bits(vreal_mask mask) { return (unsigned)X86(movemask)((vreal)mask); }

#undef X86
#else
#define X86(operation) WM_PASTE(_mm512_, operation, REAL_PICK(_ps, _pd))
#define COMPARE REAL_PICK(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)

typedef REAL_PICK(__mmask16, __mmask8) vreal_mask;

WM_INLINE vreal vreal_min(vreal a, vreal b) { return X86(min)(a, b); }
WM_INLINE vreal vreal_max(vreal a, vreal b) { return X86(max)(a, b); }
WM_INLINE vreal vreal_fma(vreal a, vreal b, vreal c) { return X86(fmadd)(a, b, c); }
WM_INLINE vreal vreal_sqrt(vreal v) { return X86(sqrt)(v); }

WM_INLINE vreal_mask vreal_less(vreal a, vreal b) { return COMPARE(a, b, _CMP_LT_OQ); }
WM_INLINE vreal_mask vreal_at_most(vreal a, vreal b) { return COMPARE(a, b, _CMP_LE_OQ); }
WM_INLINE vreal_mask vreal_equal(vreal a, vreal b) { return COMPARE(a, b, _CMP_EQ_OQ); }

WM_INLINE vreal vreal_select(vreal_mask mask, vreal yes, vreal no) { return X86(mask_blend)(mask, no, yes); }
WM_INLINE unsigned vreal_bits(vreal_mask mask) { return mask; }

#undef COMPARE
#undef X86
#endif

WM_INLINE bool vreal_any(vreal_mask mask) { return vreal_bits(mask) != 0; }
WM_INLINE bool vreal_all(vreal_mask mask) { return vreal_bits(mask) == (1U << VREAL_LANES) - 1; }

WM_INLINE vlabel vreal_select_labels(vreal_mask mask, vlabel yes, vlabel no) {
    return (vlabel)vreal_select(mask, (vreal)yes, (vreal)no);
}

/* Moves each lane up by one. The first lane is fill's. */
WM_INLINE vlabel vreal_shift_in_labels(vlabel v, vlabel fill) {
    return (vlabel)vi32_slide((vi32)v, REAL_BITS / 32, (vi32)fill);
}
WM_INLINE vreal vreal_shift_in(vreal v, vreal fill) {
    return (vreal)vreal_shift_in_labels((vlabel)v, (vlabel)fill);
}

/* Exchanges each lane i with lane i ^ bits. */
WM_INLINE vreal vreal_swap(vreal v, int bits) { return (vreal)WM_JOIN(vlabel, swap)((vlabel)v, bits); }

/* Exchanges lane j of rows[i] with lane i of rows[j]. */
WM_INLINE void vreal_transpose(vreal rows[VREAL_LANES]) {
    WM_UNROLL for (int round = 0; round < __builtin_ctz(VREAL_LANES); round++) {
        vlabel zipped[VREAL_LANES];
        WM_UNROLL for (int i = 0; i < VREAL_LANES; i++) {
            zipped[i] = WM_JOIN(vlabel, zip)((vlabel)rows[i / 2], (vlabel)rows[(i + VREAL_LANES) / 2], i % 2);
        }
        WM_UNROLL for (int i = 0; i < VREAL_LANES; i++) rows[i] = (vreal)zipped[i];
    }
}
