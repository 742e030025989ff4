// Streams and events. Work runs as late as CUDA allows, so that a missing wait gives wrong results.
#include "machine.h"

namespace emulator {

std::shared_ptr<CUstream_st> find(cudaStream_t stream) {
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread) {
        auto &usual = stream == cudaStreamPerThread
                          ? machine().thread_streams[{current_card, std::this_thread::get_id()}]
                          : machine().default_streams[current_card];
        if (!usual) usual = std::make_shared<CUstream_st>();
        usual->card = current_card;
        return usual;
    }
    const auto found = machine().streams.find(stream);
    return found == machine().streams.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<CUstream_st>> streams_of(int card) {
    std::vector<std::shared_ptr<CUstream_st>> streams;
    for (const auto &[handle, stream] : machine().streams)
        if (card == HOST || stream->card == card) streams.push_back(stream);
    for (const auto &[index, stream] : machine().default_streams)
        if (card == HOST || index == card) streams.push_back(stream);
    for (const auto &[owner, stream] : machine().thread_streams)
        if (card == HOST || owner.first == card) streams.push_back(stream);
    return streams;
}

void Call::drain(const std::shared_ptr<CUstream_st> &stream, uint64_t queued, bool drop) {
    lock_.unlock();
    const std::lock_guard turn(stream->running);
    lock_.lock();
    while (stream->queued - stream->work.size() < queued) {
        const std::function<void()> work = std::move(stream->work.front());
        stream->work.pop_front();
        lock_.unlock();
        if (!drop) work();
        lock_.lock();
    }
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    const auto found = find(stream);
    if (!found || found->card != current_card) return cudaErrorInvalidResourceHandle;
    if (found->capture) {
        found->capture->work.push_back(std::move(work));
    } else {
        found->work.push_back(std::move(work));
        found->queued++;
    }
    return cudaSuccess;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /*flags*/) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    const auto made = std::make_shared<CUstream_st>();
    made->card = current_card;
    *stream = made.get();
    machine().streams[*stream] = made;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    Call call(__func__);
    const auto found = find(stream);
    if (!found) return report(cudaErrorInvalidResourceHandle);
    if (found->capture) {
        found->capture->spoiled = true;
        return report(cudaErrorStreamCaptureUnsupported);
    }
    call.ban_during_capture();
    call.drain(found, found->queued, call.error() != cudaSuccess);
    return report(call.error());
}

cudaError_t cudaDeviceSynchronize() {
    Call call(__func__);
    call.ban_during_capture();
    cudaError_t error = call.error();
    for (const auto &stream : streams_of(current_card)) {
        if (stream->capture) { // in any mode
            stream->capture->spoiled = true;
            error = cudaErrorStreamCaptureUnsupported;
        }
        call.drain(stream, stream->queued);
    }
    return report(error);
}

// A card finishes the work of a destroyed stream too.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    Call call(__func__);
    const auto found = find(stream);
    if (!stream || !found) return report(cudaErrorInvalidResourceHandle);
    call.drain(found, found->queued);
    machine().streams.erase(stream);
    return report(call.error());
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned /*flags*/) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    auto made = std::make_unique<CUevent_st>();
    made->card = current_card;
    *event = made.get();
    machine().events[*event] = std::move(made);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    const Call call(__func__);
    if (call.error()) return report(call.error());
    const auto found = find(stream);
    if (!machine().events.count(event) || !found || event->card != found->card || found->card != current_card)
        return report(cudaErrorInvalidResourceHandle);
    event->stream = found;
    event->queued = found->queued;
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    Call call(__func__);
    if (!machine().events.count(event)) return report(cudaErrorInvalidResourceHandle);
    const bool failed = call.error() != cudaSuccess; // nothing that follows a fault runs
    if (const auto stream = event->stream)
        call.drain(stream, failed ? stream->queued : event->queued, failed);
    return report(call.error());
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    const Call call(__func__);
    return report(machine().events.erase(event) ? call.error() : cudaErrorInvalidResourceHandle);
}
