// Card memory, pools and pinned memory, all blocks of the host's heap, and the copies between them.
#include <cstdlib>
#include <vector>

#include "grid.h"
#include "machine.h"

using namespace emulator;

namespace {

size_t bytes_left() {
    auto left = size_t(card().memory);
    for (const auto &[address, block] : machine().allocations)
        if (block.card == current_card) left -= block.bytes;
    return left;
}

cudaError_t allocate(void **block, size_t bytes, int where, bool pooled = false) {
    *block = bytes ? allocate_garbage(bytes, uint64_t(machine().counts.calls)) : nullptr;
    if (bytes) machine().allocations[uintptr_t(*block)] = {bytes, where, pooled};
    return cudaSuccess;
}

// Freeing waits for the work that might use the block, as CUDA's does, unless that is from a pool.
cudaError_t release(Call &call, void *block, bool pinned) {
    if (!block) return report(call.error());
    const auto found = machine().allocations.find(uintptr_t(block));
    if (found == machine().allocations.end() || (found->second.card == HOST) != pinned)
        return report(cudaErrorInvalidValue);
    auto streams = streams_of(found->second.card);
    if (found->second.pooled) streams.clear();
    call.ban_during_capture();
    machine().allocations.erase(found);
    for (const auto &stream : streams) call.drain(stream, stream->queued);
    std::free(block);
    return report(call.error());
}

struct Range {
    int card; // HOST for pinned and ordinary memory alike
    bool valid;
};

// A range that touches one of our blocks has to lie within it.
Range locate(const void *start, size_t bytes) {
    const auto begin = uintptr_t(start), end = begin + bytes;
    if (!start || end < begin) return {HOST, false};
    auto found = machine().allocations.lower_bound(end);
    if (found == machine().allocations.begin()) return {HOST, true};
    const auto &[address, block] = *--found;
    if (address + block.bytes < begin) return {HOST, true};
    return {block.card, address <= begin && end <= address + block.bytes};
}

cudaError_t queue_copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    const bool overlap = uintptr_t(to) - uintptr_t(from) < bytes || uintptr_t(from) - uintptr_t(to) < bytes;
    if (!locate(to, bytes).valid || !locate(from, bytes).valid || overlap) return cudaErrorInvalidValue;
    machine().counts.copies++;
    return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

} // namespace

cudaError_t cudaMalloc(void **block, size_t bytes) {
    Call call(__func__, Call::ALLOCATING);
    call.ban_during_capture();
    if (call.error()) return report(call.error());
    return bytes > bytes_left() ? report(cudaErrorMemoryAllocation) : allocate(block, bytes, current_card);
}

cudaError_t cudaHostAlloc(void **block, size_t bytes, unsigned /*flags*/) {
    Call call(__func__, Call::ALLOCATING);
    call.ban_during_capture();
    return call.error() ? report(call.error()) : allocate(block, bytes, HOST);
}

cudaError_t cudaFree(void *block) {
    Call call(__func__);
    return release(call, block, false);
}

cudaError_t cudaFreeHost(void *block) {
    Call call(__func__);
    return release(call, block, true);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    Call call(__func__);
    call.ban_during_capture();
    if (call.error()) return report(call.error());
    const int index = properties->location.id;
    if (index < 0 || index >= machine().setup.cards) return report(cudaErrorInvalidValue);
    if (machine().setup.card[index].without_pools) return report(cudaErrorNotSupported);
    auto made = std::make_unique<CUmemPoolHandle_st>();
    made->card = index;
    *pool = made.get();
    machine().pools[*pool] = std::move(made);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void *value) {
    Call call(__func__);
    call.ban_during_capture();
    if (call.error()) return report(call.error());
    if (!machine().pools.count(pool)) return report(cudaErrorInvalidValue);
    pool->keeps = *static_cast<const uint64_t *>(value);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    Call call(__func__);
    call.ban_during_capture();
    return report(machine().pools.erase(pool) ? call.error() : cudaErrorInvalidValue);
}

cudaError_t cudaMallocFromPoolAsync(void **block, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    Call call(__func__, Call::ALLOCATING);
    const auto found = find(stream);
    if (!found || found->card != current_card) return report(cudaErrorInvalidResourceHandle);
    if (!found->capture) call.ban_during_capture();
    if (call.error()) return report(call.error());
    if (!machine().pools.count(pool) || pool->card != current_card) return report(cudaErrorInvalidValue);
    if (bytes > bytes_left()) return report(cudaErrorMemoryAllocation);
    allocate(block, bytes, current_card, true);
    // A graph's block does not keep what the last launch left in it.
    if (found->capture && bytes) enqueue(stream, [data = *block, bytes] { std::memset(data, 0xa5, bytes); });
    return cudaSuccess;
}

// The block's room is free at once, and the block itself lasts as long as the work queued before.
cudaError_t cudaFreeAsync(void *block, cudaStream_t stream) {
    const Call call(__func__);
    if (!machine().allocations.erase(uintptr_t(block))) return report(cudaErrorInvalidValue);
    const cudaError_t error = enqueue(stream, [held = std::shared_ptr<void>(block, std::free)] {});
    return report(error ? error : call.error());
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    *available = bytes_left();
    *total = size_t(card().memory);
    return cudaSuccess;
}

// CUDA may finish with ordinary host memory before it returns, but does not promise to; so that is deferred
// too. Between cards it fails for some memory, and so here for all.
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
    const Call call(__func__);
    if (call.error() || bytes == 0) return report(call.error());
    const int target = locate(to, bytes).card, source = locate(from, bytes).card;
    const bool allowed = target == current_card ? source == HOST || source == current_card
                                                : target == HOST && source == current_card;
    return report(allowed ? queue_copy(to, from, bytes, stream) : cudaErrorInvalidValue);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_card, const void *from, int from_card, size_t bytes,
                                cudaStream_t stream) {
    const Call call(__func__);
    if (call.error() || bytes == 0) return report(call.error());
    if (locate(to, bytes).card != to_card || locate(from, bytes).card != from_card)
        return report(cudaErrorInvalidValue);
    machine().counts.started[to_card] = machine().counts.started[from_card] = true;
    return report(queue_copy(to, from, bytes, stream));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    const Call call(__func__);
    if (call.error() || bytes == 0) return report(call.error());
    const Range target = locate(to, bytes);
    if (!target.valid || target.card != current_card) return report(cudaErrorInvalidValue);
    return report(enqueue(stream, [=] { std::memset(to, value, bytes); }));
}
