// Runs a launch one block at a time, with a fiber for each thread.
//
// A thread runs until it has to wait, and then switches straight to another lane of its warp. Only when no
// lane can go on does another warp get a turn. Warps thus drift as far apart as the barriers let them, and as
// their order is reversed in every other block and launch, a missing barrier gives wrong results.
#include "grid.h"

#include <malloc.h>
#include <utility>

#include "fault.h"
#include "fiber.h"

namespace emulator {
namespace {

constexpr uint64_t UNDEFINED = 0xbad0bad1bad2bad3; // what a shuffle reads from a lane that takes no part

// A spin wait is endless once all threads have slept this often with none fencing, finishing or passing a
// barrier.
constexpr int MAX_IDLE_ROUNDS = 1 << 20;

// The masks have a bit for each lane. A living lane that is in none of the others waits at the barrier.
struct Warp {
    uint32_t alive, runnable, meeting, asleep;
    struct Thread *lanes;
};

struct Thread {
    Fiber *fiber;
    Warp *warp;
    uint3 index;
    unsigned lane;

    // Its latest wait.
    Wait kind;
    uint32_t mask;
    unsigned source; // the lane whose offer a shuffle takes
    Site site;
    uint64_t offer, result;
};

struct Block {
    const Launch &launch;
    const std::function<void()> &body;
    std::vector<Thread> threads;
    std::vector<Warp> warps;
    Fiber host{};
    bool reversed = false;
    size_t alive = 0, at_barrier = 0;
    Site barrier_site{};
    int idle_rounds = 0;
};

thread_local Block *block;
thread_local Thread *current;

unsigned lowest(uint32_t lanes) { return unsigned(__builtin_ctz(lanes)); }

// ---- Reports ----

std::string describe_wait(const Thread &thread) {
    static const char *const NAMES[] = {"__shfl_sync",     "__shfl_up_sync", "__shfl_down_sync",
                                        "__shfl_xor_sync", "a vote",         "__syncwarp",
                                        "__syncthreads",   "__nanosleep"};
    if (!(thread.warp->alive >> thread.lane & 1)) return "finished";
    if (thread.warp->runnable >> thread.lane & 1) return "running";
    char mask[32] = "";
    if (thread.kind < Wait::syncthreads)
        (void)std::snprintf(mask, sizeof mask, " with mask %08x", thread.mask);
    return std::string("in ") + NAMES[int(thread.kind)] + mask + " at " + thread.site.file + ":" +
           std::to_string(thread.site.line);
}

[[noreturn]] __attribute__((cold, noinline)) void block_fault(const char *what) {
    std::string report = std::string(what) + " in " + block->launch.name + ", block (" +
                         std::to_string(blockIdx.x) + ", " + std::to_string(blockIdx.y) + ", " +
                         std::to_string(blockIdx.z) + ")";
    const std::vector<Thread> &threads = block->threads;
    for (size_t first = 0, end = 0; first < threads.size(); first = end) {
        const std::string wait = describe_wait(threads[first]);
        while (end < threads.size() && describe_wait(threads[end]) == wait) end++;
        report += "\n  threads " + std::to_string(first) + " to " + std::to_string(end - 1) + ": " + wait;
    }
    fault(report);
}

// ---- Who runs next ----

Warp *first_runnable_warp() {
    const size_t count = block->warps.size();
    for (size_t i = 0; i < count; i++) {
        Warp &warp = block->warps[block->reversed ? count - 1 - i : i];
        if (warp.runnable) return &warp;
    }
    return nullptr;
}

// Sleepers wake only when nobody else can run.
Warp &next_warp() {
    if (Warp *warp = first_runnable_warp()) return *warp;
    if (++block->idle_rounds > MAX_IDLE_ROUNDS) block_fault("endless spin wait");
    for (Warp &warp : block->warps) warp.runnable = std::exchange(warp.asleep, 0);
    if (Warp *warp = first_runnable_warp()) return *warp;
    block_fault("deadlock");
}

Fiber &choose_next(Warp &preferred) {
    const Warp &warp = preferred.runnable ? preferred : next_warp();
    current =
        &warp.lanes[block->reversed ? 31 - unsigned(__builtin_clz(warp.runnable)) : lowest(warp.runnable)];
    threadIdx = current->index;
    return *current->fiber;
}

void suspend(Thread &self) {
    Fiber &next = choose_next(*self.warp);
    if (&next != self.fiber) self.fiber->switch_to(next);
}

// ---- Waiting for others ----

Thread &begin_wait(Wait kind, const Site &site) {
    Thread &self = *current;
    self.kind = kind;
    self.site = site;
    self.warp->runnable &= ~(1U << self.lane);
    return self;
}

bool same_site(const Site &a, const Site &b) {
    return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

// Completes the collective that `caller` waits in, if all its living members have come.
void try_to_meet(Warp &warp, const Thread &caller) {
    const uint32_t members = caller.mask & warp.alive;
    if (members & ~warp.meeting) return;
    uint32_t votes = 0;
    for (uint32_t rest = members; rest; rest &= rest - 1) {
        const Thread &member = warp.lanes[lowest(rest)];
        if (member.mask != caller.mask) return; // it has another group to meet first
        if (member.kind != caller.kind ||
            (caller.kind != Wait::syncwarp && !same_site(member.site, caller.site)))
            block_fault("divergent collective");
        votes |= uint32_t(member.offer & 1) << member.lane;
    }
    for (uint32_t rest = members; rest; rest &= rest - 1) {
        Thread &member = warp.lanes[lowest(rest)];
        if (caller.kind >= Wait::vote)
            member.result = votes;
        else
            member.result = members >> member.source & 1 ? warp.lanes[member.source].offer : UNDEFINED;
    }
    warp.meeting &= ~members;
    warp.runnable |= members;
}

uint64_t meet(Thread &self, uint32_t mask, uint64_t offer) {
    Warp &warp = *self.warp;
    self.mask = mask;
    self.offer = offer;
    if (!(mask >> self.lane & 1)) block_fault("a lane is missing from its own mask");
    warp.meeting |= 1U << self.lane;
    if (!(mask & warp.alive & ~warp.meeting)) try_to_meet(warp, self);
    suspend(self);
    return self.result;
}

// A warp is cut into segments of `width` lanes. A lane whose source is out of reach keeps its own value.
unsigned shuffle_source(Wait kind, unsigned lane, unsigned operand, unsigned width) {
    const unsigned first = lane & ~(width - 1), last = first + width - 1;
    operand %= warpSize;
    switch (kind) {
    case Wait::shuffle_up: return lane >= first + operand ? lane - operand : lane;
    case Wait::shuffle_down: return lane + operand <= last ? lane + operand : lane;
    case Wait::shuffle_xor: return (lane ^ operand) <= last ? lane ^ operand : lane;
    default: return first + (operand & (width - 1));
    }
}

void try_to_open_barrier() {
    if (block->at_barrier < block->alive) return;
    block->at_barrier = 0;
    block->idle_rounds = 0;
    for (Warp &warp : block->warps) warp.runnable = warp.alive;
}

// ---- Blocks ----

// As on a card, nobody waits for a thread that has finished.
Fiber *run_thread() {
    block->body();
    Warp &warp = *current->warp;
    warp.alive &= ~(1U << current->lane);
    warp.runnable &= warp.alive;
    block->idle_rounds = 0;
    if (--block->alive == 0) return &block->host;
    for (uint32_t rest = warp.meeting; rest; rest &= (rest - 1) & warp.meeting)
        try_to_meet(warp, warp.lanes[lowest(rest)]);
    try_to_open_barrier();
    return &choose_next(warp);
}

void run_block(uint64_t serial) {
    block->reversed = serial & 1;
    block->alive = block->threads.size();
    for (const Thread &thread : block->threads) {
        thread.warp->runnable = thread.warp->alive |= 1U << thread.lane;
        thread.fiber->restart(run_thread);
    }
    dynamic_shared = allocate_garbage(block->launch.shared_bytes, serial);
    block->host.switch_to(choose_next(next_warp()));
    std::free(dynamic_shared);
}

uint3 position(uint64_t rank, dim3 size) {
    return {unsigned(rank % size.x), unsigned(rank / size.x % size.y), unsigned(rank / size.x / size.y)};
}

} // namespace

uint64_t shuffle_bits(Wait kind, unsigned mask, uint64_t bits, unsigned operand, int width,
                      const Site &site) {
    if (width < 1 || width > warpSize || width & (width - 1)) block_fault("bad shuffle width");
    Thread &self = begin_wait(kind, site);
    self.source = shuffle_source(kind, self.lane, operand, unsigned(width));
    return meet(self, mask, bits);
}

unsigned vote(Wait kind, unsigned mask, bool yes, const Site &site) {
    return unsigned(meet(begin_wait(kind, site), mask, yes));
}

void barrier(const Site &site) {
    Thread &self = begin_wait(Wait::syncthreads, site);
    if (block->at_barrier++ == 0) block->barrier_site = site;
    if (!same_site(site, block->barrier_site)) block_fault("divergent barrier");
    try_to_open_barrier();
    suspend(self);
}

void give_way(const Site &site) {
    Thread &self = begin_wait(Wait::nanosleep, site);
    self.warp->asleep |= 1U << self.lane;
    suspend(self);
}

void fence() { block->idle_rounds = 0; }

void *allocate_garbage(size_t bytes, uint64_t seed) {
    void *memory = memalign(256, bytes); // which no test makes fail, unlike posix_memalign
    if (!memory) fault("no host memory to stand in for a card's");
    // Large and positive at every width, so that a maximum does not hide it.
    if (bytes) std::memset(memory, int(0x51 + seed % 0x20), bytes);
    return memory;
}

void run_grid(const Launch &launch, const std::function<void()> &body) {
    static thread_local uint64_t launches;
    const uint64_t serial = launches++;
    const size_t count = size_t{launch.block.x} * launch.block.y * launch.block.z;
    const std::vector<Fiber *> fibers = Fiber::borrow(count);
    Block state{launch, body, std::vector<Thread>(count), std::vector<Warp>((count - 1) / warpSize + 1)};
    for (size_t i = 0; i < count; i++) {
        Thread &thread = state.threads[i];
        thread.fiber = fibers[i];
        thread.warp = &state.warps[i / warpSize];
        thread.index = position(i, launch.block);
        thread.lane = unsigned(i % warpSize);
        if (thread.lane == 0) thread.warp->lanes = &thread;
    }
    block = &state;
    gridDim = launch.grid;
    blockDim = launch.block;
    for (uint64_t i = 0; i < uint64_t{gridDim.x} * gridDim.y * gridDim.z; i++) {
        blockIdx = position(i, gridDim);
        run_block(serial + i);
    }
    block = nullptr;
    Fiber::give_back(fibers);
}

} // namespace emulator
