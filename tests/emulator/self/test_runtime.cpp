// The emulated runtime defers work, refuses what a card would, and obeys its controls.
#include "fixtures.h"
#include "support/injection.h"

namespace {

__global__ void add(int *to, int amount) { atomicAdd(to, amount); }

void work_runs_only_when_waited_for() {
    const Bench bench(1), other(1);
    int sent = 1, early = -1, late = -1;
    cudaEvent_t event = nullptr;
    CHECK_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CHECK_CUDA(cudaEventSynchronize(event));
    CHECK_CUDA(cudaMemcpyAsync(bench.data, &sent, sizeof sent, cudaMemcpyDefault, bench.stream));
    CHECK_CUDA(cudaMemcpyAsync(&early, bench.data, sizeof early, cudaMemcpyDefault, bench.stream));
    CHECK_CUDA(cudaEventRecord(event, bench.stream));
    WM_LAUNCH(add, 1, 3, 0, bench.stream, bench.data, sent); // arguments are copied at once
    CHECK_CUDA(cudaMemcpyAsync(&late, bench.data, sizeof late, cudaMemcpyDefault, bench.stream));
    sent = 20; // a buffer reused too soon
    CHECK_CUDA(cudaStreamSynchronize(other.stream));
    CHECK(early == -1 && late == -1);
    CHECK_CUDA(cudaEventSynchronize(event));
    CHECK(early == 20 && late == -1);
    CHECK_CUDA(cudaStreamSynchronize(bench.stream));
    CHECK_EQUAL(late, 23);
    CHECK_CUDA(cudaEventDestroy(event));
    CHECK_EQUAL(cudaEventDestroy(event), cudaErrorInvalidResourceHandle);
}

void memory_is_finite_and_dirty() {
    emulator_machine machine = emulator_default_machine();
    machine.card[0].memory = 1000;
    emulator_reset(&machine);
    void *block = nullptr, *more = nullptr;
    size_t left = 0, total = 0;
    CHECK_CUDA(cudaMalloc(&block, 600));
    CHECK(uintptr_t(block) % 256 == 0 && static_cast<char *>(block)[599] != 0);
    CHECK_CUDA(cudaMemGetInfo(&left, &total));
    CHECK(left == 400 && total == 1000);
    CHECK_EQUAL(cudaMalloc(&more, 401), cudaErrorMemoryAllocation);
    CHECK_CUDA(cudaHostAlloc(&more, 401, cudaHostAllocDefault));
    CHECK_EQUAL(cudaGetLastError(), cudaErrorMemoryAllocation); // a later success does not clear it
    CHECK_CUDA(cudaGetLastError());
    CHECK_EQUAL(emulator_count().allocations, 2);
    CHECK_EQUAL(cudaFree(more), cudaErrorInvalidValue);
    CHECK_CUDA(cudaFreeHost(more));
    CHECK_CUDA(cudaFree(block));
}

void copies_stay_within_blocks() {
    const Bench bench(4);
    int host[5] = {};
    CHECK_EQUAL(cudaMemcpyAsync(bench.data, host, 17, cudaMemcpyDefault, bench.stream),
                cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemcpyAsync(host, bench.data + 4, 1, cudaMemcpyDefault, bench.stream),
                cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemcpyAsync(bench.data, bench.data + 1, 8, cudaMemcpyDefault, bench.stream),
                cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemsetAsync(bench.data + 1, 0, 13, bench.stream), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemsetAsync(host, 0, 4, bench.stream), cudaErrorInvalidValue);
    CHECK_CUDA(cudaMemsetAsync(bench.data + 1, 0, 12, bench.stream));
}

void streams_belong_to_a_card() {
    const Bench first(1);
    CHECK_CUDA(cudaSetDevice(1));
    const Bench second(1);
    WM_LAUNCH(add, 1, 1, 0, first.stream, first.data, 1);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidResourceHandle);
    WM_LAUNCH(add, 1, 1, 0, second.stream, second.data, 1);
    CHECK(emulator_count().launches == 1 && emulator_count().launches_on[1] == 1);
    CHECK_EQUAL(cudaMemsetAsync(first.data, 0, 4, second.stream), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemcpyAsync(second.data, first.data, 4, cudaMemcpyDefault, second.stream),
                cudaErrorInvalidValue);
    CHECK_CUDA(cudaMemcpyPeerAsync(second.data, 1, first.data, 0, 4, second.stream));
    CHECK_EQUAL(cudaSetDevice(2), cudaErrorInvalidDevice);
}

void launches_have_limits() {
    const Bench bench(1);
    const auto launch = [&](dim3 grid, dim3 block, size_t shared_bytes) {
        WM_LAUNCH(add, grid, block, shared_bytes, bench.stream, bench.data, 1);
        return cudaGetLastError();
    };
    CHECK_EQUAL(launch(0, 1, 0), cudaErrorInvalidConfiguration);
    CHECK_EQUAL(launch(1, 0, 0), cudaErrorInvalidConfiguration);
    CHECK_EQUAL(launch(1, 1025, 0), cudaErrorInvalidConfiguration);
    CHECK_EQUAL(launch(1, dim3(33, 32), 0), cudaErrorInvalidConfiguration);
    CHECK_EQUAL(launch(dim3(1, 65536), 1, 0), cudaErrorInvalidConfiguration);
    CHECK_CUDA(launch(1, 1, 48 * 1024));
    CHECK_EQUAL(launch(1, 1, 48 * 1024 + 1), cudaErrorInvalidValue);
    CHECK_CUDA(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024));
    CHECK_CUDA(launch(1, 1, 227 * 1024));
    CHECK_EQUAL(bench.read()[0], 2);

    int blocks = 0;
    CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 100 * 1024));
    CHECK_EQUAL(blocks, 2);
    CHECK_EQUAL(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024 + 1),
                cudaErrorInvalidValue);
    cudaFuncAttributes attributes{};
    CHECK_CUDA(cudaSetDevice(1));
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, add));
    CHECK_EQUAL(attributes.maxDynamicSharedSizeBytes, 48 * 1024); // each card has to be asked
}

void one_call_fails_on_request() {
    const Bench bench(1);
    CHECK_EQUAL(bench.read()[0], 0);
    inject_fault(FAULT_DEVICE, 1, 0);
    WM_LAUNCH(add, 1, 1, 0, bench.stream, bench.data, 1);
    CHECK(!injected_call());
    CHECK_EQUAL(cudaStreamSynchronize(bench.stream), cudaErrorUnknown);
    CHECK(strcmp(injected_call(), "cudaStreamSynchronize") == 0);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorUnknown);
    CHECK_EQUAL(bench.read()[0], 0); // the launch was lost
}

void a_thread_without_a_context_starts_the_first_card() {
    int card = -1;
    CHECK_CUDA(cudaGetDevice(&card));
    CHECK(card == 0 && emulator_current_card() == -1 && !emulator_count().started[0]);
    CHECK_CUDA(cudaFree(nullptr));
    CHECK(emulator_current_card() == 0 && emulator_count().started[0] && !emulator_count().started[1]);
}

void machines_without_a_card() {
    CHECK_EQUAL(emulator_count().calls, 0);
    int count = 0, version = -1;
    emulator_machine machine = emulator_default_machine();
    for (const int driver : {0, CUDART_VERSION - 1000}) {
        machine.driver_version = driver;
        emulator_reset(&machine);
        CHECK_EQUAL(cudaGetDeviceCount(&count), cudaErrorInsufficientDriver);
        CHECK_CUDA(cudaDriverGetVersion(&version));
        CHECK(version == driver && emulator_count().calls == 2);
    }
    CHECK(setenv("WM_EMULATOR_CARDS", "0", 1) == 0);
    emulator_reset(nullptr);
    CHECK_EQUAL(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    CHECK(unsetenv("WM_EMULATOR_CARDS") == 0);
}

void a_leak_is_reported() {
    check_dies(
        [] {
            const Bench bench(1);
            emulator_reset(nullptr);
        },
        "leaked 1 blocks, 1 streams and 0 events");
}

} // namespace

#define RUN_AFRESH(test) (emulator_reset(nullptr), RUN(test))

int main() {
    CHECK(unsetenv("WM_EMULATOR_CARDS") == 0);
    RUN_AFRESH(work_runs_only_when_waited_for);
    RUN_AFRESH(memory_is_finite_and_dirty);
    RUN_AFRESH(copies_stay_within_blocks);
    RUN_AFRESH(streams_belong_to_a_card);
    RUN_AFRESH(launches_have_limits);
    RUN_AFRESH(one_call_fails_on_request);
    RUN_AFRESH(a_thread_without_a_context_starts_the_first_card);
    RUN_AFRESH(machines_without_a_card);
    RUN_AFRESH(a_leak_is_reported);
}
