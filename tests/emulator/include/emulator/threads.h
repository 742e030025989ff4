// A thread's place in the grid, and the calls at which it waits for other threads.
#ifndef WM_EMULATOR_THREADS_H
#define WM_EMULATOR_THREADS_H

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "emulator/unwatched.h"

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    unsigned x = 1, y = 1, z = 1;

    constexpr dim3() = default;
    template <class X, class Y = int, class Z = int,
              class = std::enable_if_t<std::is_convertible_v<X, unsigned>>>
    constexpr dim3(X width, Y height = 1, Z depth = 1)
        : x(unsigned(width)), y(unsigned(height)), z(unsigned(depth)) {}
};

inline thread_local uint3 threadIdx, blockIdx;
inline thread_local dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulator {

inline thread_local void *dynamic_shared;

// As a default argument, this records where the caller is.
struct Site {
    const char *file;
    int line;

    WM_UNWATCHED static constexpr Site here(const char *file = __builtin_FILE(),
                                            int line = __builtin_LINE()) {
        return {file, line};
    }
};

enum class Wait { shuffle, shuffle_up, shuffle_down, shuffle_xor, vote, syncwarp, syncthreads, nanosleep };

// Each of these returns once all the living lanes of `mask` have called it.
uint64_t shuffle_bits(Wait kind, unsigned mask, uint64_t bits, unsigned operand, int width, const Site &site);
unsigned vote(Wait kind, unsigned mask, bool yes, const Site &site);

void barrier(const Site &site);
void give_way(const Site &site);
void fence();

template <class T>
WM_UNWATCHED T shuffle(Wait kind, unsigned mask, T value, unsigned operand, int width, const Site &site) {
    static_assert(std::is_arithmetic_v<T> && sizeof value <= 8, "CUDA shuffles numbers of up to 64 bits");
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = shuffle_bits(kind, mask, bits, operand, width, site);
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

} // namespace emulator

#define WM_CALL_SITE const emulator::Site &site = emulator::Site::here()

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize, WM_CALL_SITE) {
    return emulator::shuffle(emulator::Wait::shuffle, mask, value, unsigned(lane), width, site);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize, WM_CALL_SITE) {
    return emulator::shuffle(emulator::Wait::shuffle_up, mask, value, delta, width, site);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize, WM_CALL_SITE) {
    return emulator::shuffle(emulator::Wait::shuffle_down, mask, value, delta, width, site);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize, WM_CALL_SITE) {
    return emulator::shuffle(emulator::Wait::shuffle_xor, mask, value, unsigned(flip), width, site);
}

inline unsigned __ballot_sync(unsigned mask, int yes, WM_CALL_SITE) {
    return emulator::vote(emulator::Wait::vote, mask, yes != 0, site);
}
inline int __any_sync(unsigned mask, int yes, WM_CALL_SITE) { return __ballot_sync(mask, yes, site) != 0; }
inline int __all_sync(unsigned mask, int yes, WM_CALL_SITE) { return __ballot_sync(mask, !yes, site) == 0; }

// Each round settles the lanes that agree with the first that is left.
inline unsigned __match_any_sync(unsigned mask, unsigned value, WM_CALL_SITE) {
    unsigned own = 0;
    for (unsigned left = __ballot_sync(mask, 1, site); left;) {
        const bool agrees = value == __shfl_sync(mask, value, __builtin_ctz(left), warpSize, site);
        const unsigned peers = __ballot_sync(mask, agrees, site);
        if (agrees) own = peers;
        left &= ~peers;
    }
    return own;
}

inline void __syncwarp(unsigned mask = ~0U, WM_CALL_SITE) {
    emulator::vote(emulator::Wait::syncwarp, mask, false, site);
}
inline void __syncthreads(WM_CALL_SITE) { emulator::barrier(site); }
inline int __syncthreads_or(int yes, WM_CALL_SITE) {
    static thread_local bool any;
    emulator::barrier(site); // every thread has the last answer
    any = false;
    emulator::barrier(site);
    any |= yes != 0;
    emulator::barrier(site);
    return any;
}
inline void __nanosleep(unsigned /*nanoseconds*/, WM_CALL_SITE) { emulator::give_way(site); }
inline void __threadfence() { emulator::fence(); }
inline void __threadfence_block() { emulator::fence(); }

#undef WM_CALL_SITE

#endif
