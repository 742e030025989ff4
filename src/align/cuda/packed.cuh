// Two scores in one register.
//
// The bit patterns 0 to 2047 mean the same numbers as 16-bit integers and, in units of 2^-24, as IEEE halves.
// So additions can run on the floating-point pipe while maxima run on the integer pipe, and both are exact. A
// sum below zero is a negative number of some other size to the integer pipe, which is enough for a floor at
// zero. Sums above 2047 are wrong but stay large, and rounding stalls them at 0x3400.
#ifndef WM_ALIGN_CUDA_PACKED_CUH
#define WM_ALIGN_CUDA_PACKED_CUH

#include "align/cuda/sweep_kernel.h"
#include "runtime/cuda/kernel.cuh"

namespace packed {

using Pair = uint32_t;

constexpr Pair LOW = 0x0000ffff, HIGH = 0xffff0000;

__host__ __device__ constexpr Pair both(int bits) { return (Pair(bits) & LOW) * 0x10001U; }

constexpr Pair ONE = 0x3c00; // as a half

// A number to add to both scores, in each pipe's form. The two differ below zero.
struct Operand {
    Pair halves, integers;

    static Operand of(int value) { return {both(wm_half_of(value)), both(value)}; }

    // In the halves that `mask` covers, it becomes a number that takes any score below zero, on either pipe.
    __device__ __forceinline__ Operand wiping(Pair mask) const {
        const Pair wipe = both(WM_HALF_WIPE) & mask;
        return {(halves & ~mask) | wipe, (integers & ~mask) | wipe};
    }
};

// `b` is in the form of halves.
__device__ __forceinline__ Pair add(Pair a, Pair b) {
#ifdef WM_EMULATOR
    return emulator::add_f16x2(a, b);
#else
    Pair sum;
    asm("add.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
#endif
}

// The same, or 0 if that is more.
__device__ __forceinline__ Pair add_floored(Pair a, Pair b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    Pair sum;
    asm("fma.rn.relu.f16x2 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(both(ONE)), "r"(b));
    return sum;
#else
    return __vmaxs2(add(a, b), 0);
#endif
}

// Adds half number `which` of `low` to the low score, and the same half of `high` to the high score.
// Multiplying by (1, 0) and (0, 1) spares the integer pipe a permutation.
__device__ __forceinline__ Pair add_one_of_each(Pair a, Pair low, Pair high, int which) {
#ifdef WM_EMULATOR
    const auto spread = [=](Pair pair) { return both(int(pair >> 16 * which)); };
    return emulator::fma_f16x2(spread(high), ONE << 16, emulator::fma_f16x2(spread(low), ONE, a));
#else
    const auto add_scaled = [=](Pair sum, Pair pair, Pair scale) {
        uint16_t halves[2];
        asm("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(pair));
        asm("{ .reg .b32 spread; mov.b32 spread, {%1, %1}; fma.rn.f16x2 %0, spread, %2, %0; }"
            : "+r"(sum)
            : "h"(halves[which]), "r"(scale));
        return sum;
    };
    return add_scaled(add_scaled(a, low, ONE), high, ONE << 16);
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
// Ampere and Ada would take 15 instructions for each of the DPX calls below, but they can compare halves.

__device__ __forceinline__ Pair larger(Pair a, Pair b) {
    Pair result;
    asm("max.f16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

__device__ __forceinline__ Pair largest(Pair a, Pair b, Pair c) { return larger(larger(larger(a, 0), b), c); }

__device__ __forceinline__ Pair add_or_take(Pair a, Operand change, Pair b) {
    Pair sum;
    asm("fma.rn.relu.f16x2 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(both(ONE)), "r"(change.halves));
    return larger(sum, b);
}
#else
// max(a, b, c, 0)
__device__ __forceinline__ Pair largest(Pair a, Pair b, Pair c) { return __vimax3_s16x2_relu(a, b, c); }

// max(a + change, b, 0), for a >= 0
__device__ __forceinline__ Pair add_or_take(Pair a, Operand change, Pair b) {
    return __viaddmax_s16x2_relu(a, change.integers, b);
}
#endif

} // namespace packed

#endif
