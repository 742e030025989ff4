// What every kernel file includes. Tests compile the same files as plain C++ against an emulator.
#ifndef WM_RUNTIME_CUDA_KERNEL_CUH
#define WM_RUNTIME_CUDA_KERNEL_CUH

#include <cstdint>
#include <cuda_runtime_api.h>

#ifdef WM_EMULATOR
#include "emulator/kernel.h"
#else
#define WM_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                                            \
    kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)
#define WM_DYNAMIC_SHARED(type, name) extern __shared__ type name[]
#endif

#define WM_NOT_INLINE __attribute__((noinline))

constexpr int WM_WARP = 32;
constexpr unsigned WM_ALL_LANES = 0xffffffffU;
constexpr int WM_PLAIN_SHARED_BYTES = 48 << 10; // a kernel must ask for more

// Gives `value`, and hides where it came from. nvcc then keeps it in a register, and neither works it out
// again at each use nor moves what depends on it out of a loop.
template <class T>
__device__ __forceinline__ T settled(T value) {
#ifndef WM_EMULATOR
    if constexpr (sizeof value == 8)
        asm volatile("" : "+l"(value));
    else
        asm volatile("" : "+r"(value));
#endif
    return value;
}

#endif
