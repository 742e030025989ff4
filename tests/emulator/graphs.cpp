// Capturing a stream's work as a graph, always in CUDA's strictest mode, and launching that.
#include <utility>

#include "machine.h"

struct CUgraphExec_st {
    std::vector<std::function<void()>> work;
};

using namespace emulator;

static thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

void Call::ban_during_capture() {
    if (capture_mode == cudaStreamCaptureModeRelaxed) return;
    for (const auto &[handle, stream] : machine().streams) {
        if (!stream->capture) continue;
        stream->capture->spoiled = true;
        error_ = cudaErrorStreamCaptureUnsupported;
    }
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    const std::lock_guard lock(machine().mutex);
    std::swap(*mode, capture_mode);
    return report(require_context());
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    if (!machine().streams.count(stream) || stream->capture) return report(cudaErrorStreamCaptureUnsupported);
    stream->capture = std::make_unique<CUgraph_st>();
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    const auto found = find(stream);
    if (!found) return report(cudaErrorInvalidResourceHandle);
    *status = found->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    const Call call(__func__);
    *graph = nullptr;
    const auto found = find(stream);
    if (!found || !found->capture) return report(cudaErrorInvalidResourceHandle);
    auto captured = std::move(found->capture);
    if (captured->spoiled) return report(cudaErrorStreamCaptureInvalidated);
    if (!call.error()) *graph = captured.release();
    return report(call.error());
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
    const Call call(__func__);
    if (!call.error()) *executable = new CUgraphExec_st{graph->work};
    return report(call.error());
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    return report(enqueue(stream, [work = executable->work] {
        for (const auto &step : work) step();
    }));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    const Call call(__func__);
    delete executable;
    return report(call.error());
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    const Call call(__func__);
    delete graph;
    return report(call.error());
}
