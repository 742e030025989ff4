// A lane's rows of a block, in 32 bits, by the recurrence of block.h.
#ifndef WM_ALIGN_CUDA_BLOCKS_ROWS_CUH
#define WM_ALIGN_CUDA_BLOCKS_ROWS_CUH

#include "align/cuda/blocks/relay.cuh"

namespace blocks {

// A lane's 16-bit substitution scores against one letter.
template <int HEIGHT>
struct alignas(2 * HEIGHT) Scores {
    int32_t pairs[HEIGHT / 2];

    // A dot product with (1, 0) or (0, 1) widens and adds in one instruction.
    __device__ __forceinline__ int32_t added_to(int32_t h, int row) const {
        return __dp2a_lo(pairs[row / 2], row % 2 ? 0x100 : 0x1, h);
    }
};

struct Costs {
    int32_t minus_open, minus_extend, floor;
    int32_t tie; // 1 if the traceback prefers E to F
};

template <int HEIGHT, bool LABELLED>
struct Rows {
    using Cell = Entry<LABELLED>;

    Cell cells[HEIGHT]; // in the last column computed, with the E of the next
    Cell corner;        // above cells[0]

    // The first form has one subtraction more for a cell, but one operation less between a row and the next.
    static __device__ __forceinline__ int32_t next_gap(int32_t gap, int32_t h, const Costs &costs) {
        if (HEIGHT * WM_WARP <= WM_LOW_STRIP && !LABELLED)
            return __viaddmax_s32(h, costs.minus_open, gap + costs.minus_extend);
        return __viaddmax_s32(gap, costs.minus_extend, h + costs.minus_open);
    }

    static __device__ __forceinline__ void label(const Cell &diagonal, const Cell &left, const Cell &above,
                                                 int32_t matched, const Costs &costs, Cell &right,
                                                 Cell &below) {
        if constexpr (LABELLED) {
            const int32_t opened = right.h + costs.minus_open;
            const int32_t of_gap = left.gap + costs.tie > above.gap ? left.gap_label : above.gap_label;
            right.h_label = below.h_label = matched == right.h ? diagonal.h_label : of_gap;
            right.gap_label = right.gap == opened ? right.h_label : left.gap_label;
            below.gap_label = below.gap == opened ? right.h_label : above.gap_label;
        }
    }

    // Computes the next column, and turns the edge above it into the edge below. Bit k of `off_diagonals` is
    // for row k. It raises `highest` to every H, and shows the edge below each row to `passing`.
    template <bool LOCAL, class Passing>
    __device__ __forceinline__ void advance(Scores<HEIGHT> scores, const Costs &costs, uint32_t off_diagonals,
                                            Cell &edge, int32_t &highest, Passing passing) {
        Cell diagonal = corner;
        corner = edge;
        int32_t upcoming = scores.added_to(diagonal.h, 0);
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            const Cell left = cells[k];
            const int32_t matched = upcoming;
            if (k + 1 < HEIGHT) upcoming = scores.added_to(left.h, k + 1);
            int32_t h = LOCAL ? __vimax3_s32_relu(matched, left.gap, edge.gap)
                              : __vimax3_s32(matched, left.gap, edge.gap);
            if (off_diagonals >> k & 1) h = costs.floor;
            Cell right = left, below = edge;
            right.h = below.h = h;
            right.gap = next_gap(left.gap, h, costs);
            below.gap = next_gap(edge.gap, h, costs);
            label(diagonal, left, edge, matched, costs, right, below);
            passing(k, below);
            diagonal = left;
            cells[k] = right;
            edge = below;
            if (k % 2) highest = __vimax3_s32(highest, cells[k - 1].h, cells[k].h);
        }
    }
};

template <bool LABELLED>
__device__ __forceinline__ Entry<LABELLED> from_lane_above(Entry<LABELLED> entry) {
    entry.h = __shfl_up_sync(WM_ALL_LANES, entry.h, 1);
    entry.gap = __shfl_up_sync(WM_ALL_LANES, entry.gap, 1);
    if constexpr (LABELLED) {
        entry.h_label = __shfl_up_sync(WM_ALL_LANES, entry.h_label, 1);
        entry.gap_label = __shfl_up_sync(WM_ALL_LANES, entry.gap_label, 1);
    }
    return entry;
}

} // namespace blocks

#endif
