// What a .cu file needs in order to compile as plain C++. ../../README.md says how it then runs.
#ifndef WM_EMULATOR_KERNEL_H
#define WM_EMULATOR_KERNEL_H

#include <cstddef>
#include <type_traits>

#include "cuda_runtime_api.h"
#include "emulator/arithmetic.h"
#include "emulator/half.h"
#include "emulator/threads.h"

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static thread_local // a host thread runs one block at a time

#ifdef __OPTIMIZE__
#define __forceinline__ inline __attribute__((always_inline))
#else
#define __forceinline__ inline // or a sanitizer's checks are compiled again for every call
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments make a declaration
#define WM_DYNAMIC_SHARED(type, name) type *name = static_cast<type *>(emulator::dynamic_shared)

// The arguments after `shared_bytes` are the stream and then the kernel's own.
#define WM_LAUNCH(kernel, grid, block, shared_bytes, ...)                                                    \
    emulator::launch({#kernel, grid, block, static_cast<size_t>(shared_bytes)}, kernel, __VA_ARGS__)

namespace emulator {

struct Launch {
    const char *name;
    dim3 grid, block;
    size_t shared_bytes;
};

// A kernel and its arguments, as bytes to be copied. std::function would be far slower to compile.
struct Body {
    void (*run)(const void *bytes);
    const void *bytes;
    size_t size;
};

// Checks a launch as a card would and queues it. Every thread will run `body`.
void queue_launch(const Launch &shape, const void *kernel, cudaStream_t stream, const Body &body);

template <class... Parameters>
void bind_and_queue(const Launch &shape, void (*kernel)(Parameters...), cudaStream_t stream,
                    Parameters... arguments) {
    const auto call = [=] { kernel(arguments...); };
    using Bound = decltype(call);
    static_assert((std::is_trivially_copyable_v<Parameters> && ...), "a card gets a copy of their bytes");
    static_assert(alignof(Bound) <= alignof(std::max_align_t), "the copy has only this alignment");
    queue_launch(shape, reinterpret_cast<const void *>(kernel), stream,
                 {[](const void *bytes) { (*static_cast<Bound *>(bytes))(); }, &call, sizeof call});
}

template <class... Parameters, class... Arguments>
void launch(const Launch &shape, void (*kernel)(Parameters...), cudaStream_t stream, Arguments... arguments) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some are pointers
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's parameters must fit in 4 KiB");
    bind_and_queue<Parameters...>(shape, kernel, stream, static_cast<Parameters>(arguments)...);
}

} // namespace emulator

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel), attribute, value);
}

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(Parameters...)) {
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}

template <class... Parameters>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void (*kernel)(Parameters...),
                                                          int threads, size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, reinterpret_cast<const void *>(kernel),
                                                         threads, shared_bytes);
}

#endif
