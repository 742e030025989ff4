// Kernels' attributes, and the limits that a card puts on a launch.
#include <algorithm>

#include "grid.h"
#include "machine.h"

using namespace emulator;

namespace {

constexpr int MAX_THREADS = 1024, THREADS_PER_MULTIPROCESSOR = 2048;
constexpr int SHARED_WITHOUT_ASKING = 48 << 10;
constexpr int OLDEST_CAPABILITY = 75; // that CUDA 13 compiles for

cudaError_t check_kernel(const Call &call, const void *kernel) {
    if (call.error()) return call.error();
    if (!kernel) return cudaErrorInvalidDeviceFunction;
    return 10 * card().major + card().minor < OLDEST_CAPABILITY ? cudaErrorNoKernelImageForDevice
                                                                : cudaSuccess;
}

int shared_allowed(const void *kernel) {
    const auto found = machine().shared_allowed.find({current_card, kernel});
    if (found != machine().shared_allowed.end()) return found->second;
    return int(std::min<int64_t>(SHARED_WITHOUT_ASKING, card().shared_per_block));
}

bool within(dim3 size, dim3 limit) {
    return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

cudaError_t check_shape(const Launch &shape, const void *kernel) {
    if (!within(shape.grid, {INT32_MAX, 65535, 65535}) ||
        !within(shape.block, {MAX_THREADS, MAX_THREADS, 64}) ||
        shape.block.x * shape.block.y * shape.block.z > MAX_THREADS)
        return cudaErrorInvalidConfiguration;
    return shape.shared_bytes > size_t(shared_allowed(kernel)) ? cudaErrorInvalidValue : cudaSuccess;
}

std::function<void()> work_of(const Launch &shape, const Body &body) {
    std::vector<std::max_align_t> bytes(body.size / sizeof(std::max_align_t) + 1);
    std::memcpy(bytes.data(), body.bytes, body.size);
    return [shape, run = body.run, bytes = std::move(bytes)] { run_grid(shape, [&] { run(bytes.data()); }); };
}

} // namespace

void emulator::queue_launch(const Launch &shape, const void *kernel, cudaStream_t stream, const Body &body) {
    const Call call("cudaLaunchKernel");
    cudaError_t error = check_kernel(call, kernel);
    if (!error) error = check_shape(shape, kernel);
    if (!error) error = enqueue(stream, work_of(shape, body));
    if (report(error)) return;
    machine().counts.launches++;
    machine().counts.launches_on[current_card]++;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    const Call call(__func__);
    if (const cudaError_t error = check_kernel(call, kernel)) return report(error);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess; // only a hint
    if (value < 0 || value > card().shared_per_block) return report(cudaErrorInvalidValue);
    machine().shared_allowed[{current_card, kernel}] = value;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    const Call call(__func__);
    if (const cudaError_t error = check_kernel(call, kernel)) return report(error);
    *attributes = {MAX_THREADS, shared_allowed(kernel)};
    return cudaSuccess;
}

// Registers, which also limit a real card, are unknown here.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                          size_t shared_bytes) {
    const Call call(__func__);
    if (const cudaError_t error = check_kernel(call, kernel)) return report(error);
    if (threads < 1) return report(cudaErrorInvalidValue);
    const size_t by_shared = size_t(card().shared_per_block) / std::max<size_t>(shared_bytes, 1);
    const bool fits = check_shape({"", 1, threads, shared_bytes}, kernel) == cudaSuccess;
    *blocks = fits ? int(std::min({by_shared, size_t(THREADS_PER_MULTIPROCESSOR / threads), size_t{32}})) : 0;
    return cudaSuccess;
}
