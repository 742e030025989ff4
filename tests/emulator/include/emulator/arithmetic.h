// Plain twins of CUDA's vector types, integer intrinsics and memory intrinsics. Sums wrap, as on a card.
#ifndef WM_EMULATOR_ARITHMETIC_H
#define WM_EMULATOR_ARITHMETIC_H

#include <cstdint>
#include <type_traits>

#include "emulator/unwatched.h"

struct alignas(8) int2 {
    int x, y;
};
struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) int4 {
    int x, y, z, w;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline int2 make_int2(int x, int y) { return {x, y}; }
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline int4 make_int4(int x, int y, int z, int w) { return {x, y, z, w}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

template <class A, class B, class Common = decltype(A() + B())>
constexpr Common min(A a, B b) {
    return Common(b) < Common(a) ? Common(b) : Common(a);
}

template <class A, class B, class Common = decltype(A() + B())>
constexpr Common max(A a, B b) {
    return Common(a) < Common(b) ? Common(b) : Common(a);
}

namespace emulator {

// Vector types make each packed operation one instruction on the host too.
using s16x2 = int16_t __attribute__((vector_size(4)));
using u16x2 = uint16_t __attribute__((vector_size(4)));

WM_UNWATCHED inline unsigned add_16x2(unsigned a, unsigned b) {
    return __builtin_bit_cast(unsigned, __builtin_bit_cast(u16x2, a) + __builtin_bit_cast(u16x2, b));
}

inline int add_32(int a, int b) { return int(unsigned(a) + unsigned(b)); }

// Keeps an argument out of template deduction, so that it converts as it would for CUDA's overloads.
template <class T>
using Same = std::common_type_t<T>;

} // namespace emulator

WM_UNWATCHED inline unsigned __vmaxs2(unsigned a, unsigned b) {
    const auto x = __builtin_bit_cast(emulator::s16x2, a), y = __builtin_bit_cast(emulator::s16x2, b);
    return __builtin_bit_cast(unsigned, x > y ? x : y);
}

inline unsigned __vimax3_s16x2(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(a, b), c); }
inline unsigned __vimax3_s16x2_relu(unsigned a, unsigned b, unsigned c) {
    return __vmaxs2(__vimax3_s16x2(a, b, c), 0);
}
inline unsigned __vimax3_u16x2(unsigned a, unsigned b, unsigned c) {
    constexpr unsigned SIGNS = 0x80008000;
    return __vimax3_s16x2(a ^ SIGNS, b ^ SIGNS, c ^ SIGNS) ^ SIGNS;
}
inline unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) {
    return __vmaxs2(emulator::add_16x2(a, b), c);
}
inline unsigned __viaddmax_s16x2_relu(unsigned a, unsigned b, unsigned c) {
    return __vmaxs2(__viaddmax_s16x2(a, b, c), 0);
}

inline int __vimax3_s32(int a, int b, int c) { return max(max(a, b), c); }
inline int __vimax3_s32_relu(int a, int b, int c) { return max(__vimax3_s32(a, b, c), 0); }
inline int __viaddmax_s32(int a, int b, int c) { return max(emulator::add_32(a, b), c); }
inline int __viaddmax_s32_relu(int a, int b, int c) { return max(__viaddmax_s32(a, b, c), 0); }
inline unsigned __vimin3_u32(unsigned a, unsigned b, unsigned c) { return min(min(a, b), c); }

WM_UNWATCHED inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
WM_UNWATCHED inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

// Each nibble of `selector` picks one of the eight bytes by its low three bits.
WM_UNWATCHED inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    const auto pick = [=](int i) { return unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i; };
    return pick(0) | pick(1) | pick(2) | pick(3);
}

// The two halves of `a` times the low (or high) two bytes of `b`, plus `c`.
inline int __dp2a_lo(int a, int b, int c) {
    return emulator::add_32(int16_t(a) * int8_t(b) + int16_t(a >> 16) * int8_t(b >> 8), c);
}
inline int __dp2a_hi(int a, int b, int c) { return __dp2a_lo(a, b >> 16, c); }

// The high word of high:low, shifted left by the low five bits of `shift`.
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return unsigned((uint64_t{high} << 32 | low) << (shift & 31) >> 32);
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz(unsigned(x)) : 32; }

template <class T>
T __ldg(const T *from) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes an idle lane's number to be negative
    return *from;
}

template <class T>
T __ldcg(const T *from) {
    return *from;
}

template <class T>
void __stcg(T *to, emulator::Same<T> value) {
    *to = value;
}

// Kernels of different streams run on different host threads, so these are truly atomic.
template <class T>
T atomicAdd(T *to, emulator::Same<T> value) {
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

template <class T>
T atomicMax(T *to, emulator::Same<T> value) {
    T old = __atomic_load_n(to, __ATOMIC_RELAXED);
    while (old < value)
        if (__atomic_compare_exchange_n(to, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
    return old;
}

#endif
