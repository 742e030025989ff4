// Twins of PTX's add.rn.f16x2 and fma.rn.f16x2: IEEE half arithmetic on packed pairs, with subnormals and
// signed zeros, rounded once to nearest even. Every NaN comes out as 0x7fff.
#ifndef WM_EMULATOR_HALF_H
#define WM_EMULATOR_HALF_H

#include <cstdint>

#include "emulator/unwatched.h"

namespace emulator {

// The definition, for any operands on any host.
__attribute__((const)) uint32_t portable_fma_f16x2(uint32_t a, uint32_t b, uint32_t c);

constexpr uint32_t ONES_F16X2 = 0x3c003c00;

#ifdef __x86_64__
// The fast path computes in float, whose 24 bits are enough that rounding a sum of two 11-bit numbers to
// float and then to half equals rounding it once. Assembly lets F16C be chosen at run time and still be
// inlined.
extern const bool has_f16c;
using Floats = float __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

WM_UNWATCHED inline Floats widen(uint32_t pair) {
    Floats floats;
    asm volatile("vcvtph2ps %1, %0" : "=x"(floats) : "x"(Words{pair, 0, 0, 0}));
    return floats;
}

WM_UNWATCHED inline uint32_t narrow(Floats floats) {
    Words halves;
    asm volatile("vcvtps2ph $0, %1, %0" : "=x"(halves) : "x"(floats));
    return halves[0];
}

inline bool has_nan(uint32_t pair) { return ((pair & 0x7fff7fff) + 0x03ff03ff) & 0x80008000; }
#endif

WM_UNWATCHED inline uint32_t add_f16x2(uint32_t a, uint32_t b) {
#ifdef __x86_64__
    if (__builtin_expect(has_f16c, true)) {
        const uint32_t sum = narrow(widen(a) + widen(b));
        if (__builtin_expect(!has_nan(sum), true)) return sum;
    }
#endif
    return portable_fma_f16x2(a, ONES_F16X2, b);
}

WM_UNWATCHED inline uint32_t fma_f16x2(uint32_t a, uint32_t b, uint32_t c) {
#ifdef __x86_64__
    constexpr uint32_t FRACTIONS = 0x03ff03ff; // a factor without them keeps the product to 11 bits
    if (__builtin_expect(has_f16c && !(b & FRACTIONS && a & FRACTIONS), true)) {
        const uint32_t sum = narrow(widen(a) * widen(b) + widen(c));
        if (__builtin_expect(!has_nan(sum), true)) return sum;
    }
#endif
    return portable_fma_f16x2(a, b, c);
}

} // namespace emulator

#endif
