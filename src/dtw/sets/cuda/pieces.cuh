// How the lanes of a launch find their pieces and read them. kernels.h says what a piece is.
#ifndef WM_DTW_SETS_CUDA_PIECES_CUH
#define WM_DTW_SETS_CUDA_PIECES_CUH

#include "dtw/sets/cuda/kernels.h"
#include "runtime/cuda/kernel.cuh"

namespace pieces {

constexpr int THREADS = 256, RESIDENT_BLOCKS = 4; // on a multiprocessor, which hides the latency of memory
constexpr int HAND = 1 << WM_LANE_SHIFT;

struct Cut {
    int team_shift; // a team has 2^team_shift lanes
    int shift;      // and a piece 2^shift samples
    int64_t slots;

    __host__ __device__ int team() const { return 1 << team_shift; }
};

// Short parts get small teams, so that several share a warp. A piece grows up to 2^most_shift samples.
inline Cut cut_of(const wm_parts &parts, int most_shift) {
    int shift = WM_LANE_SHIFT;
    while (shift < most_shift && int64_t{1} << shift < parts.longest) shift++;
    return {(shift < WM_WARP_SHIFT ? shift : WM_WARP_SHIFT) - WM_LANE_SHIFT, shift,
            wm_slot_count(&parts, shift)};
}

inline int64_t blocks_for(const Cut &cut, int64_t teams) {
    return ((teams << cut.team_shift) - 1) / THREADS + 1;
}

__device__ inline int64_t own_team(const Cut &cut) {
    return (int64_t{blockIdx.x} * THREADS + threadIdx.x) >> cut.team_shift;
}

__device__ inline int own_lane(const Cut &cut) { return int(threadIdx.x) & (cut.team() - 1); }

struct Piece {
    int64_t part, begin;
    int64_t left; // samples from `begin` to the end of the part; 0 or less in an unused slot

    __device__ int samples(const Cut &cut) const { return int(min(left, int64_t{1} << cut.shift)); }
};

__device__ inline Piece piece_at(const wm_parts &parts, const Cut &cut, int64_t slot) {
    if (slot >= cut.slots) return {0, 0, -1};
    int64_t part = 0;
    if (parts.offsets) {
        for (int64_t beyond = parts.count; part + 1 < beyond;) {
            const int64_t middle = part + (beyond - part) / 2;
            if (wm_first_slot(&parts, middle, cut.shift) <= slot)
                part = middle;
            else
                beyond = middle;
        }
    } else if (parts.count > 1) {
        part = cut.slots == parts.count ? slot : slot / wm_slots_of_even_part(&parts, cut.shift);
    }
    const int64_t begin = (slot - wm_first_slot(&parts, part, cut.shift)) << cut.shift;
    return {part, begin, wm_part_length(&parts, part) - begin};
}

// A lane's samples of a piece are first, first + stride, ... below `end`.
struct Hand {
    int first, stride, end;

    __device__ int sample(int i) const { return first + i * stride; }
    __device__ bool has(int i) const { return sample(i) < end; }
};

// All the loads are issued before any is used.
template <class Item>
__device__ __forceinline__ void read_items(wm_type type, const char *from, int64_t step, const Hand &hand,
                                           double (&values)[HAND]) {
    Item items[HAND];
#pragma unroll
    for (int i = 0; i < HAND; i++)
        items[i] = hand.has(i) ? *reinterpret_cast<const Item *>(from + i * step) : 0;
    type.bits = 8 * sizeof(Item);
    if (type.kind == WM_FLOAT) {
#pragma unroll
        for (int i = 0; i < HAND; i++) values[i] = wm_value_of({WM_FLOAT, type.bits, 1}, items[i]);
    } else {
#pragma unroll
        for (int i = 0; i < HAND; i++) values[i] = wm_value_of(type, items[i]);
    }
}

// Samples that the hand lacks read as 0. It has at least one.
__device__ __forceinline__ void read_hand(const wm_parts &parts, const Piece &piece, int channel,
                                          const Hand &hand, double (&values)[HAND]) {
    const wm_source &source = parts.source;
    const char *from = wm_part_start(&parts, piece.part) + (piece.begin + hand.first) * source.sample_step +
                       channel * source.channel_step;
    const int64_t step = hand.stride * source.sample_step;
    switch (source.type.bits) {
    case 8: read_items<uint8_t>(source.type, from, step, hand, values); break;
    case 16: read_items<uint16_t>(source.type, from, step, hand, values); break;
    case 32: read_items<uint32_t>(source.type, from, step, hand, values); break;
    default: read_items<uint64_t>(source.type, from, step, hand, values);
    }
}

} // namespace pieces

#endif
