// The state behind the emulated runtime, and the door that every call passes through.
#ifndef WM_EMULATOR_MACHINE_H
#define WM_EMULATOR_MACHINE_H

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "cuda_runtime_api.h"
#include "emulator/control.h"

struct CUgraph_st {
    std::vector<std::function<void()>> work;
    bool spoiled = false; // by a call that is banned during capture
};

struct CUmemPoolHandle_st {
    int card = 0;
    uint64_t keeps = 0;
};

// Work waits here until a host thread needs it done, and then runs on that thread.
struct CUstream_st {
    int card = 0;
    std::deque<std::function<void()>> work;
    uint64_t queued = 0;                 // ever; all but the last work.size() of them are done or under way
    std::mutex running;                  // taken before the machine's mutex
    std::unique_ptr<CUgraph_st> capture; // takes the work instead, if set
};

struct CUevent_st {
    int card = 0;
    std::shared_ptr<CUstream_st> stream; // null until recorded
    uint64_t queued = 0;                 // the stream's count at that time
};

namespace emulator {

constexpr int HOST = -1;

struct Allocation {
    size_t bytes;
    int card; // HOST for pinned memory
    bool pooled;
};

struct Machine {
    std::mutex mutex; // guards all of this and the streams' queues, but is not held while work runs
    emulator_machine setup = emulator_default_machine();
    emulator_counts counts{};
    int process = 0; // the one that started CUDA
    std::map<uintptr_t, Allocation> allocations;
    std::map<cudaStream_t, std::shared_ptr<CUstream_st>> streams;
    std::map<int, std::shared_ptr<CUstream_st>> default_streams; // by card
    std::map<std::pair<int, std::thread::id>, std::shared_ptr<CUstream_st>> thread_streams;
    std::map<cudaMemPool_t, std::unique_ptr<CUmemPoolHandle_st>> pools;
    std::map<cudaEvent_t, std::unique_ptr<CUevent_st>> events;
    std::map<std::pair<int, const void *>, int> shared_allowed; // by card and kernel
};

Machine &machine();

extern thread_local int current_card;
inline const emulator_card &card() { return machine().setup.card[current_card]; }

// One call of the runtime. It holds the machine's mutex, and knows whether it has to fail.
class Call {
  public:
    enum Kind { PLAIN, ALLOCATING, WITHOUT_CONTEXT };
    explicit Call(const char *name, Kind kind = PLAIN);

    // Why the call fails whatever its arguments, or cudaSuccess.
    [[nodiscard]] cudaError_t error() const { return error_; }

    // Marks a call that a graph cannot record. Unless the thread's mode is relaxed, it fails during any
    // capture, and spoils that.
    void ban_during_capture();

    // Runs a stream's work up to its `queued`-th item, or drops it. The mutex is let go meanwhile.
    void drain(const std::shared_ptr<CUstream_st> &stream, uint64_t queued, bool drop = false);

  private:
    std::unique_lock<std::mutex> lock_;
    cudaError_t error_;
};

// The call's error, or else whether there is such a card.
cudaError_t check_card(const Call &call, int device);

// Starts a context if the thread has none, as the runtime does unasked. Only within a Call.
cudaError_t require_context();
void forget_context();

// Gives `error`, and keeps it for cudaGetLastError unless it is cudaSuccess.
cudaError_t report(cudaError_t error);

// Null unless the stream is alive. The special handles mean the current card's default streams. Only within a
// Call.
std::shared_ptr<CUstream_st> find(cudaStream_t stream);

// The streams of a card, or of all cards for HOST. Only within a Call.
std::vector<std::shared_ptr<CUstream_st>> streams_of(int card);

// Queues work, provided that the stream is alive and belongs to the current card. Only within a Call.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

} // namespace emulator

#endif
