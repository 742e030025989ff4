#include "runtime/gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/cuda/current.h"
#include "runtime/cuda/probe.h"
#include "runtime/error.h"

/* The process in which CUDA started. That is a fact about the process, and so a global. */
static _Atomic pid_t started_in;

bool wm_gpu_lost_to_fork(void) {
    const pid_t pid = started_in;
    return pid != 0 && pid != getpid();
}

void wm_gpu_take_census(wm_gpu_census *census) {
    *census = (wm_gpu_census){0};
    int driver = 0;
    wm_gpu_forget(cudaDriverGetVersion(&driver));
    const cudaError_t error = cudaGetDeviceCount(&census->count);
    wm_gpu_forget(error);
    if (error != cudaSuccess) census->count = 0;
    census->present = driver != 0 && error != cudaErrorNoDevice && error != cudaErrorStubLibrary;
    if (census->count > 0) {
        census->present = true;
        started_in = getpid();
    } else if (driver == 0 || error == cudaErrorStubLibrary) {
        snprintf(census->why_none, WM_TEXT_SIZE, "no NVIDIA driver is installed");
    } else if (!census->present || error == cudaSuccess) {
        snprintf(census->why_none, WM_TEXT_SIZE,
                 "the NVIDIA driver sees no GPU, or CUDA_VISIBLE_DEVICES hides them");
    } else if (error == cudaErrorInsufficientDriver) {
        snprintf(census->why_none, WM_TEXT_SIZE,
                 "the NVIDIA driver supports CUDA %d.%d, and this build needs CUDA %d", driver / 1000,
                 driver % 1000 / 10, CUDART_VERSION / 1000);
    } else {
        snprintf(census->why_none, WM_TEXT_SIZE, "CUDA did not start: %s%s", cudaGetErrorString(error),
                 error == cudaErrorInitializationError ? "; if this process was forked, spawn it instead"
                                                       : "");
    }
}

static cudaError_t try_card(int card) {
    wm_gpu_state previous;
    cudaError_t error = wm_gpu_enter(card, &previous);
    if (error == cudaSuccess) error = (cudaError_t)wm_gpu_probe();
    wm_gpu_restore(previous);
    return error;
}

void wm_gpu_describe(int card, wm_gpu_properties *properties) {
    *properties = (wm_gpu_properties){0};
    struct cudaDeviceProp reported;
    cudaError_t error = cudaGetDeviceProperties(&reported, card);
    if (error == cudaSuccess) {
        snprintf(properties->model, WM_TEXT_SIZE, "%s", reported.name);
        properties->major = reported.major;
        properties->minor = reported.minor;
        properties->multiprocessors = reported.multiProcessorCount;
        properties->memory = (int64_t)reported.totalGlobalMem;
        properties->shared_per_block = (int64_t)reported.sharedMemPerBlockOptin;
        properties->has_pools = reported.memoryPoolsSupported != 0;
        error = try_card(card);
    }
    wm_gpu_forget(error);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        snprintf(properties->unusable, WM_TEXT_SIZE,
                 "this build has no code for sm_%d%d; rebuild it on this machine", properties->major,
                 properties->minor);
    else if (error != cudaSuccess)
        snprintf(properties->unusable, WM_TEXT_SIZE, "%s", cudaGetErrorString(error));
}

/* After a fault in a kernel, ours or another library's, every call on the card fails. */
static bool is_sticky(int error) {
    return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout || error == cudaErrorAssert ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

wm_status wm_gpu_check(wm_context *ctx, int error, const char *doing) {
    if (error == cudaSuccess) return WM_OK;
    int card = 0;
    wm_gpu_forget(cudaGetDevice(&card));
    wm_gpu_forget((cudaError_t)error);
    const wm_status status = error == cudaErrorMemoryAllocation ? WM_ENOMEM : WM_EDEVICE;
    return wm_fail(
        ctx, status, "cuda:%d failed while %s: %s%s", card, doing, cudaGetErrorString((cudaError_t)error),
        is_sticky(error) ? "; this process cannot use the card again, but it can use the CPU" : "");
}

static wm_status check(wm_context *ctx, cudaError_t error, const char *doing) {
    return wm_gpu_check(ctx, (int)error, doing);
}

wm_status wm_gpu_select(wm_context *ctx, int card, wm_gpu_state *previous) {
    const cudaError_t error = wm_gpu_enter(card, previous ? previous : &(wm_gpu_state){0});
    if (error == cudaSuccess) return WM_OK;
    return wm_fail(ctx, WM_EDEVICE, "cannot use cuda:%d: %s", card, cudaGetErrorString(error));
}

static wm_status check_allocation(wm_context *ctx, cudaError_t error, int64_t bytes, const char *of,
                                  void **out) {
    if (error == cudaSuccess) return WM_OK;
    *out = NULL;
    char doing[WM_TEXT_SIZE];
    snprintf(doing, sizeof doing, "allocating %" PRId64 " bytes of %s", bytes, of);
    return check(ctx, error, doing);
}

/* wm_upload joins pieces that are bound for adjacent addresses, and CUDA refuses a copy that spans two
 * blocks. So no block may end where another starts. */
static size_t with_gap(int64_t bytes) { return (size_t)bytes + (bytes > 0); }

wm_status wm_gpu_alloc(wm_context *ctx, int64_t bytes, void **out) {
    return check_allocation(ctx, cudaMalloc(out, with_gap(bytes)), bytes, "its memory", out);
}

wm_status wm_gpu_alloc_pinned(wm_context *ctx, int64_t bytes, void **out) {
    return check_allocation(ctx, cudaHostAlloc(out, (size_t)bytes, cudaHostAllocDefault), bytes,
                            "pinned memory", out);
}

wm_status wm_gpu_free_bytes(wm_context *ctx, int64_t *bytes) {
    size_t left = 0, total = 0;
    const cudaError_t error = cudaMemGetInfo(&left, &total);
    *bytes = (int64_t)left;
    return check(ctx, error, "measuring its memory");
}

wm_status wm_pool_create(wm_context *ctx, int card, wm_pool *out) {
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {.type = cudaMemLocationTypeDevice, .id = card}};
    const cudaError_t error = cudaMemPoolCreate(out, &properties);
    if (error != cudaSuccess) *out = NULL;
    return check(ctx, error, "creating a memory pool");
}

wm_status wm_pool_keep(wm_context *ctx, wm_pool pool, int64_t bytes) {
    uint64_t threshold = (uint64_t)bytes;
    return check(ctx, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
                 "sizing a memory pool");
}

wm_status wm_pool_alloc(wm_context *ctx, wm_pool pool, wm_stream stream, int64_t bytes, void **out) {
    return check_allocation(ctx, cudaMallocFromPoolAsync(out, with_gap(bytes), pool, stream), bytes,
                            "scratch memory", out);
}

void wm_pool_put_back(wm_stream stream, void *block) { wm_gpu_forget(cudaFreeAsync(block, stream)); }

wm_status wm_stream_create(wm_context *ctx, wm_stream *out) {
    const cudaError_t error = cudaStreamCreateWithFlags(out, cudaStreamNonBlocking);
    if (error != cudaSuccess) *out = NULL;
    return check(ctx, error, "creating a stream");
}

wm_status wm_stream_copy(wm_context *ctx, wm_stream stream, void *to, const void *from, int64_t bytes) {
    return check(ctx, cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream), "copying");
}

wm_status wm_stream_copy_across(wm_context *ctx, wm_stream stream, void *to, int to_card, const void *from,
                                int from_card, int64_t bytes) {
    return check(ctx, cudaMemcpyPeerAsync(to, to_card, from, from_card, (size_t)bytes, stream),
                 "copying to another card");
}

wm_status wm_stream_zero(wm_context *ctx, wm_stream stream, void *to, int64_t bytes) {
    return check(ctx, cudaMemsetAsync(to, 0, (size_t)bytes, stream), "clearing memory");
}

wm_status wm_stream_wait(wm_context *ctx, wm_stream stream) {
    return check(ctx, cudaStreamSynchronize(stream), "computing");
}

wm_status wm_stream_is_captured(wm_context *ctx, wm_stream stream, bool *captured) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    *captured = capture != cudaStreamCaptureStatusNone;
    return check(ctx, error, "examining a stream");
}

wm_status wm_event_create(wm_context *ctx, wm_event *out) {
    const cudaError_t error = cudaEventCreateWithFlags(out, cudaEventDisableTiming);
    if (error != cudaSuccess) *out = NULL;
    return check(ctx, error, "creating an event");
}

wm_status wm_event_record(wm_context *ctx, wm_event event, wm_stream stream) {
    return check(ctx, cudaEventRecord(event, stream), "recording an event");
}

wm_status wm_event_wait(wm_context *ctx, wm_event event) {
    return check(ctx, cudaEventSynchronize(event), "computing or copying");
}

/* Cleaning up has nobody to report to, and in a forked child it leaves the parent's resources alone. */

void wm_gpu_drain(void) {
    if (!wm_gpu_lost_to_fork()) wm_gpu_forget(cudaDeviceSynchronize());
}

void wm_gpu_free(void *block) {
    if (block && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaFree(block));
}

void wm_gpu_free_pinned(void *block) {
    if (block && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaFreeHost(block));
}

void wm_pool_free(wm_pool pool) {
    if (pool && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaMemPoolDestroy(pool));
}

void wm_stream_drain(wm_stream stream) {
    if (stream && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaStreamSynchronize(stream));
}

void wm_stream_free(wm_stream stream) {
    if (stream && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaStreamDestroy(stream));
}

void wm_event_free(wm_event event) {
    if (event && !wm_gpu_lost_to_fork()) wm_gpu_forget(cudaEventDestroy(event));
}
