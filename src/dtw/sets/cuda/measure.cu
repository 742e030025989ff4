// Glancing at values and inspecting them. Both only take maxima, so the order of the lanes does not matter.
#include "dtw/sets/cuda/pieces.cuh"

using namespace pieces;

namespace {

using Bits = unsigned long long;

constexpr int INSPECTED_SHIFT = 12; // long pieces keep the atomics on one verdict few

// The whole warp calls this. Each team raises a place of its own.
__device__ void raise_together(Bits *place, Bits found, int team) {
    if (!__any_sync(WM_ALL_LANES, found != 0)) return;
    for (int apart = team / 2; apart > 0; apart /= 2)
        found = max(found, __shfl_xor_sync(WM_ALL_LANES, found, apart));
    if (found && threadIdx.x % unsigned(team) == 0) atomicMax(place, found);
}

__device__ uint32_t greater(uint32_t most, uint32_t item) { return max(most, item & uint32_t{INT32_MAX}); }
__device__ uint64_t greater(uint64_t most, uint64_t item) { return max(most, item & uint64_t{INT64_MAX}); }

__device__ uint32_t greater(uint32_t most, uint4 items) {
    return greater(greater(greater(greater(most, items.x), items.y), items.z), items.w);
}

__device__ uint64_t greater(uint64_t most, uint4 items) {
    return greater(greater(most, uint64_t{items.y} << 32 | items.x), uint64_t{items.w} << 32 | items.z);
}

// For a run of floats or doubles. All but its ends are read 16 bytes at a time.
template <class Item>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    glance_at_run(const Item *items, int64_t count, Bits *largest) {
    constexpr int LOADS = 4, PER_VECTOR = sizeof(uint4) / sizeof(Item);
    const int64_t thread = int64_t{blockIdx.x} * THREADS + threadIdx.x,
                  threads = int64_t{gridDim.x} * THREADS;
    const int64_t head =
        min(count, int64_t(-reinterpret_cast<uintptr_t>(items) % sizeof(uint4) / sizeof(Item)));
    const int64_t vectors = (count - head) / PER_VECTOR, tail = head + vectors * PER_VECTOR;
    const auto *body = reinterpret_cast<const uint4 *>(items + head);
    Item most = 0;
    if (thread < head) most = greater(most, items[thread]);
    if (thread < count - tail) most = greater(most, items[tail + thread]);
    for (int64_t first = thread; first < vectors; first += LOADS * threads) {
        uint4 held[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++) held[i] = body[min(first + i * threads, vectors - 1)];
#pragma unroll
        for (const uint4 &vector : held) most = greater(most, vector);
    }
    raise_together(largest, wm_magnitude_bits(wm_value_of({WM_FLOAT, 8 * sizeof(Item), 1}, most)), WM_WARP);
}

__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    glance_at_parts(const __grid_constant__ wm_parts parts, const Cut cut, Bits *largest) {
    const int64_t teams = int64_t{gridDim.x} * THREADS >> cut.team_shift;
    Bits most = 0;
    for (int64_t slot = own_team(cut); slot < cut.slots; slot += teams) {
        const Piece piece = piece_at(parts, cut, slot);
        const Hand hand = {own_lane(cut), cut.team(), piece.samples(cut)};
        for (int channel = 0; channel < parts.source.channels && hand.has(0); channel++) {
            double values[HAND];
            read_hand(parts, piece, channel, hand, values);
#pragma unroll
            for (const double value : values) wm_raise(&most, wm_magnitude_bits(value));
        }
    }
    raise_together(largest, most, WM_WARP);
}

__device__ __forceinline__ void judge_hand(const wm_parts &parts, const Piece &piece, const Hand &hand,
                                           wm_verdict &verdict) {
    for (int channel = 0; channel < parts.source.channels; channel++) {
        double values[HAND];
        read_hand(parts, piece, channel, hand, values);
#pragma unroll
        for (int i = 0; i < HAND; i++) {
            const int64_t sample = piece.begin + hand.sample(i);
            if (hand.has(i)) wm_judge(&verdict, values[i], sample, sample * parts.source.channels + channel);
        }
    }
}

struct Inspection {
    wm_parts parts;
    wm_verdict *verdicts;
};

__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    inspect_parts(const __grid_constant__ Inspection inspection, const Cut cut) {
    const wm_parts &parts = inspection.parts;
    const Piece piece = piece_at(parts, cut, own_team(cut));
    wm_verdict found = {};
    for (Hand hand = {own_lane(cut), cut.team(), piece.samples(cut)}; hand.has(0);
         hand.first = hand.sample(HAND))
        judge_hand(parts, piece, hand, found);
    wm_verdict &verdict = inspection.verdicts[piece.part];
    raise_together(&verdict.length, found.length, cut.team());
    raise_together(&verdict.magnitude, found.magnitude, cut.team());
    raise_together(&verdict.not_finite, found.not_finite, cut.team());
    raise_together(&verdict.too_large, found.too_large, cut.team());
}

} // namespace

int wm_glance_launch(const wm_parts *parts, int multiprocessors, unsigned long long *largest,
                     wm_stream stream) {
    const wm_source &source = parts->source;
    const Cut cut = cut_of(*parts, WM_WARP_SHIFT);
    const int64_t needed = blocks_for(cut, cut.slots), enough = RESIDENT_BLOCKS * multiprocessors;
    const auto blocks = unsigned(needed < enough ? needed : enough);
    const int64_t count = parts->samples * source.channels;
    if (parts->count == 1 && wm_source_is_ready(&source, false))
        WM_LAUNCH(glance_at_run<uint32_t>, blocks, THREADS, 0, stream,
                  reinterpret_cast<const uint32_t *>(source.first), count, largest);
    else if (parts->count == 1 && wm_source_is_ready(&source, true))
        WM_LAUNCH(glance_at_run<uint64_t>, blocks, THREADS, 0, stream,
                  reinterpret_cast<const uint64_t *>(source.first), count, largest);
    else
        WM_LAUNCH(glance_at_parts, blocks, THREADS, 0, stream, *parts, cut, largest);
    return cudaGetLastError();
}

int wm_inspect_launch(const wm_parts *parts, wm_verdict *verdicts, wm_stream stream) {
    const Cut cut = cut_of(*parts, INSPECTED_SHIFT);
    const Inspection inspection = {*parts, verdicts};
    WM_LAUNCH(inspect_parts, unsigned(blocks_for(cut, cut.slots)), THREADS, 0, stream, inspection, cut);
    return cudaGetLastError();
}
