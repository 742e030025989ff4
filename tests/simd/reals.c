/* Holds each floating-point operation of one instruction set to its scalar definition, bit for bit. */
#include "simd/reals.h"

#include <float.h>

#include "simd/real.h"
#include "support/check.h"

enum { UNTOUCHED = 90 };

/* Lane i of `vector` has the bits of `expected`, or both are NaN. The store is unaligned, and must leave its
 * neighbours alone. */
#define CHECK_REALS(vector, expected)                                                                        \
    do {                                                                                                     \
        real out[VREAL_LANES + 2] = {UNTOUCHED};                                                             \
        out[VREAL_LANES + 1] = UNTOUCHED;                                                                    \
        vreal_store(out + 1, vector);                                                                        \
        for (int i = 0; i < VREAL_LANES; i++)                                                                \
            if (!same(out[i + 1], expected)) FAIL("lane %d of %s is not %s", i, #vector, #expected);         \
        CHECK(out[0] == UNTOUCHED && out[VREAL_LANES + 1] == UNTOUCHED);                                     \
    } while (0)

#define CHECK_LABELS(vector, expected)                                                                       \
    do {                                                                                                     \
        real_label out[VREAL_LANES];                                                                         \
        vlabel_store(out, vector);                                                                           \
        for (int i = 0; i < VREAL_LANES; i++) CHECK_EQUAL(out[i], expected);                                 \
    } while (0)

#define CHECK_MASK(mask, expected)                                                                           \
    do {                                                                                                     \
        unsigned bits = 0;                                                                                   \
        for (int i = 0; i < VREAL_LANES; i++) bits |= (unsigned)(expected) << i;                             \
        CHECK_EQUAL(vreal_bits(mask), bits);                                                                 \
    } while (0)

static bool same(double a, double b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

#define REAL_BITS 32
#include "simd/reals.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "simd/reals.inc"
#undef REAL_BITS

void check_reals(uint64_t *seed) {
    check_type32(seed);
    check_type64(seed);
}
