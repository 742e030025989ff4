// How a strip hands its bottom edge to the strip below, while both are running.
//
// All the strips of a block use one array, in place. Every 64-bit word in it carries the tag of the strip
// that wrote it, so a reader needs no flag and a writer no fence: either would stall the warp for as long as
// ten columns take, and in a narrow corridor there is no other warp to fill the time. A gap state lies at
// most gap_open below its H, which leaves room for the tag.
#ifndef WM_ALIGN_CUDA_BLOCKS_RELAY_CUH
#define WM_ALIGN_CUDA_BLOCKS_RELAY_CUH

#include "align/cuda/blocks/kernels.h"
#include "runtime/cuda/kernel.cuh"

namespace blocks {

using Word = unsigned long long;

// An entry of an edge.
template <bool LABELLED>
struct Entry;

template <>
struct alignas(8) Entry<false> {
    int32_t h, gap;
};

template <>
struct alignas(16) Entry<true> {
    int32_t h, gap;
    int32_t h_label, gap_label;
};

template <bool LABELLED>
struct Tagged {
    static constexpr int WORDS = LABELLED ? 3 : 1, TAG_SHIFT = 48, MOST_DROP = 0xffff;

    Word words[WORDS];

    static __device__ __forceinline__ Tagged read(const Word *relay, int column) {
        Tagged tagged;
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            tagged.words[i] = static_cast<const volatile Word *>(relay)[int64_t{column} * WORDS + i];
        return tagged;
    }

    static __device__ __forceinline__ void write(Word *relay, int column, int strip, Entry<LABELLED> entry) {
        volatile Word *to = relay + int64_t{column} * WORDS;
        const Word tag = Word(strip + 1) << TAG_SHIFT;
        const int64_t drop = min(max(int64_t{entry.h} - entry.gap, int64_t{0}), int64_t{MOST_DROP});
        to[0] = tag | Word(drop) << 32 | uint32_t(entry.h);
        if constexpr (LABELLED) {
            to[1] = tag | uint32_t(entry.h_label);
            to[2] = tag | uint32_t(entry.gap_label);
        }
    }

    __device__ __forceinline__ bool is_from(int strip) const {
        bool all = true;
#pragma unroll
        for (int i = 0; i < WORDS; i++) all &= int(words[i] >> TAG_SHIFT) == strip + 1;
        return all;
    }

    __device__ __forceinline__ Entry<LABELLED> entry() const {
        const auto h = int32_t(words[0]), gap = h - int32_t(words[0] >> 32 & MOST_DROP);
        if constexpr (LABELLED)
            return {h, gap, int32_t(words[1]), int32_t(words[2])};
        else
            return {h, gap};
    }
};

// The entries of a bottom edge that may be live. All from `begin` to `end` get written.
struct Window {
    static constexpr int UNKNOWN = -1;

    int begin = UNKNOWN, end = UNKNOWN;

    static __device__ __forceinline__ Window of(Word word) {
        return {int(uint32_t(word) - 1), int(uint32_t(word >> 32) - 1)};
    }
    static __device__ __forceinline__ Word read(const wm_strip_report &report) {
        return *static_cast<const volatile Word *>(&report.window);
    }
    __device__ __forceinline__ void write(wm_strip_report &report) const {
        *static_cast<volatile Word *>(&report.window) = Word(uint32_t(end) + 1) << 32 | (uint32_t(begin) + 1);
    }
    __device__ __forceinline__ bool finished() const { return end != UNKNOWN; }
};

} // namespace blocks

#endif
