/* The compiler's header, with AVX-512 replaced by SIMDe and by what Debian 12's version of that lacks. */
#ifndef WM_TESTS_SIMDE_IMMINTRIN_H
#define WM_TESTS_SIMDE_IMMINTRIN_H

#include_next <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Each of these does to both halves what its narrower twin does. */
#define FROM_HALVES(low, high) simde_mm512_inserti64x4(simde_mm512_castsi256_si512(low), high, 1)
#define HALF(v, which) simde_mm512_extracti64x4_epi64(v, which)

#undef _mm512_cvtepi16_epi32
#define _mm512_cvtepi16_epi32(v)                                                                             \
    FROM_HALVES(simde_mm256_cvtepi16_epi32(simde_mm256_extracti128_si256(v, 0)),                             \
                simde_mm256_cvtepi16_epi32(simde_mm256_extracti128_si256(v, 1)))

#undef _mm512_cmpeq_epi16_mask
#define _mm512_cmpeq_epi16_mask(a, b) simde_mm512_movepi16_mask((simde__m512i)((vi16)(a) == (vi16)(b)))

#undef _mm512_bslli_epi128
#define _mm512_bslli_epi128(v, n)                                                                            \
    FROM_HALVES(simde_mm256_slli_si256(HALF(v, 0), n), simde_mm256_slli_si256(HALF(v, 1), n))

#undef _mm512_alignr_epi8
#define _mm512_alignr_epi8(a, b, n)                                                                          \
    FROM_HALVES(simde_mm256_alignr_epi8(HALF(a, 0), HALF(b, 0), n),                                          \
                simde_mm256_alignr_epi8(HALF(a, 1), HALF(b, 1), n))

/* SIMDe's own round twice. */
#define FUSE_HALVES(vector, fmadd, a, b, c)                                                                  \
    FROM_HALVES((simde__m256i)FUSE_HALF(vector, fmadd, a, b, c, 0),                                          \
                (simde__m256i)FUSE_HALF(vector, fmadd, a, b, c, 1))
#define FUSE_HALF(vector, fmadd, a, b, c, which)                                                             \
    fmadd((vector)HALF((simde__m512i)(a), which), (vector)HALF((simde__m512i)(b), which),                    \
          (vector)HALF((simde__m512i)(c), which))

#undef _mm512_fmadd_ps
#define _mm512_fmadd_ps(a, b, c) (simde__m512) FUSE_HALVES(__m256, _mm256_fmadd_ps, a, b, c)

#undef _mm512_fmadd_pd
#define _mm512_fmadd_pd(a, b, c) (simde__m512d) FUSE_HALVES(__m256d, _mm256_fmadd_pd, a, b, c)

#endif
