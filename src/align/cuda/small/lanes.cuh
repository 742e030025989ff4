// The two ways to hold cells in a register, behind one interface.
//
// The matrices of a batch share no query, so there is no profile. A cell finds its substitution score in a
// table in shared memory, at the sum of an offset for its row and one for its column. Every lane has a copy
// of the table in a bank of its own.
#ifndef WM_ALIGN_CUDA_SMALL_LANES_CUH
#define WM_ALIGN_CUDA_SMALL_LANES_CUH

#include "align/cuda/packed.cuh"
#include "align/cuda/small/kernels.h"

namespace small {

using Cells = uint32_t;

constexpr int TABLE_LINE = WM_WARP * int(sizeof(uint32_t));

__device__ __forceinline__ uint32_t *table() {
    WM_DYNAMIC_SHARED(uint32_t, words);
    return words;
}

// Left to itself, nvcc adds the table's address again for every cell.
#ifdef WM_EMULATOR
inline int table_address() { return 0; }

template <class T>
Cells table_entry(int address) {
    return Cells(int64_t{reinterpret_cast<const T *>(table())[size_t(address) / sizeof(T)]});
}
#else
__device__ __forceinline__ int table_address() { return int(__cvta_generic_to_shared(table())); }

template <class T>
__device__ __forceinline__ Cells table_entry(int address) {
    Cells entry;
    if constexpr (sizeof(T) == 2)
        asm("ld.shared.s16 %0, [%1];" : "=r"(entry) : "r"(address));
    else
        asm("ld.shared.b32 %0, [%1];" : "=r"(entry) : "r"(address));
    return entry;
}
#endif

// A key is a score and, in its low bits, a number that is larger for an earlier row of a lane.
constexpr int KEY_ROWS = 32;

// The best cell that a lane has seen in a matrix: the first column with its score, and the first row there.
struct Sighting {
    int32_t score;
    int row, column;
};

// Constants that nvcc cannot see. A product with one keeps an operation off the integer pipe, which the
// maxima fill.
struct Factors {
    Cells one = 1, key_rows = KEY_ROWS;
};

// One matrix, in 32 bits.
struct Wide : Factors {
    static constexpr wm_lane_kind KIND = WM_WIDE_LANES;
    static constexpr int MATRICES = 1;
    static constexpr int COLUMN_LINES = (WM_FILLER_CODE + 1) / 2, LINES = (WM_FILLER_CODE + 1) * COLUMN_LINES;

    int32_t minus_open, minus_extend;

    Wide(int32_t open, int32_t extend) : minus_open(-open), minus_extend(-extend) {}

    static __device__ uint32_t table_word(const wm_small_work &work, int line, bool filler_matches) {
        const auto score = [&](int row) {
            if (line / COLUMN_LINES == WM_FILLER_CODE) return 0x8000U;
            if (row == WM_FILLER_CODE) return filler_matches ? 0U : 0x8000U;
            return uint32_t(uint16_t(work.tables->substitution[row][line / COLUMN_LINES]));
        };
        return score(line % COLUMN_LINES * 2 + 1) << 16 | score(line % COLUMN_LINES * 2);
    }
    static __device__ __forceinline__ int row_offset(int /*matrix*/, int symbol) {
        return symbol / 2 * TABLE_LINE + symbol % 2 * 2;
    }
    static __device__ __forceinline__ int column_offset(int /*matrix*/, int symbol) {
        return symbol * COLUMN_LINES * TABLE_LINE;
    }
    static __device__ __forceinline__ Cells placed(int /*matrix*/, int32_t score) { return Cells(score); }

    __device__ __forceinline__ Cells matched(Cells diagonal, int address) const {
        return diagonal * one + table_entry<int16_t>(address);
    }
    static __device__ __forceinline__ Cells largest(Cells a, Cells b, Cells c) {
        return Cells(__vimax3_s32_relu(int32_t(a), int32_t(b), int32_t(c)));
    }
    __device__ __forceinline__ Cells opened(Cells h) const { return h + Cells(minus_open); }
    __device__ __forceinline__ Cells extended_or(Cells gap, Cells other) const {
        return Cells(__viaddmax_s32(int32_t(gap), minus_extend, int32_t(other)));
    }

    static constexpr Cells ONE_EACH = 1;
    static __device__ __forceinline__ Cells largest_key(Cells a, Cells b, Cells c) {
        return largest(a, b, c);
    }

    struct Best {
        Cells key = 0;
        int column = WM_SMALL_LENGTH + 1;

        __device__ __forceinline__ void offer(int /*matrix*/, Cells keys, int j) {
            if (keys <= (key | (KEY_ROWS - 1))) return;
            key = keys;
            column = j;
        }
        __device__ __forceinline__ Sighting of(int /*matrix*/) const {
            return {int32_t(key / KEY_ROWS), int(~key % KEY_ROWS), column};
        }
    };
};

// Two matrices of nucleotides that match or mismatch, with scores below WM_HALF_LIMIT.
struct Packed : Factors {
    static constexpr wm_lane_kind KIND = WM_PACKED_LANES;
    static constexpr int MATRICES = 2;
    static constexpr int LINES = WM_BASE_SUMS * WM_BASE_SUMS;

    packed::Operand minus_open, minus_extend;

    Packed(int32_t open, int32_t extend)
        : minus_open(packed::Operand::of(-open)), minus_extend(packed::Operand::of(-extend)) {}

    static __device__ uint32_t table_word(const wm_small_work &work, int line, bool filler_matches) {
        const auto score = [&](int sum) {
            if (sum >= WM_FILLER_BASE) return filler_matches ? 0U : uint32_t{WM_HALF_WIPE};
            return uint32_t(sum == WM_MATCHING_SUM ? work.gain : 0x8000 | work.loss);
        };
        return score(line / WM_BASE_SUMS) << 16 | score(line % WM_BASE_SUMS);
    }
    static __device__ __forceinline__ int row_offset(int matrix, int symbol) {
        return symbol * (matrix ? WM_BASE_SUMS : 1) * TABLE_LINE;
    }
    static __device__ __forceinline__ int column_offset(int matrix, int symbol) {
        return row_offset(matrix, symbol);
    }
    static __device__ __forceinline__ Cells placed(int matrix, int32_t score) {
        return Cells(score) << 16 * matrix;
    }

    static __device__ __forceinline__ Cells matched(Cells diagonal, int address) {
        return packed::add_floored(diagonal, table_entry<uint32_t>(address));
    }
    static __device__ __forceinline__ Cells largest(Cells a, Cells b, Cells c) {
        return packed::largest(a, b, c);
    }
    __device__ __forceinline__ Cells opened(Cells h) const { return packed::add(h, minus_open.halves); }
    __device__ __forceinline__ Cells extended_or(Cells gap, Cells other) const {
        return packed::add_or_take(gap, minus_extend, other);
    }

    static constexpr Cells ONE_EACH = packed::both(1);
    static __device__ __forceinline__ Cells largest_key(Cells a, Cells b, Cells c) {
        return __vimax3_u16x2(a, b, c);
    }

    // Each matrix has its key split, with the column between score and row, so that one maximum ranks them.
    struct Best {
        static constexpr uint32_t COLUMN_BITS = 0xffff * KEY_ROWS;
        uint32_t ranks[MATRICES] = {};

        __device__ __forceinline__ void offer(int matrix, Cells keys, int j) {
            const uint32_t twice = __byte_perm(keys, 0, matrix ? 0x3232 : 0x1010);
            ranks[matrix] =
                max(ranks[matrix], (twice & ~COLUMN_BITS) | (COLUMN_BITS - uint32_t(j) * KEY_ROWS));
        }
        __device__ __forceinline__ Sighting of(int matrix) const {
            const uint32_t rank = ranks[matrix];
            return {int32_t(rank / KEY_ROWS >> 16), int(~rank % KEY_ROWS),
                    int((~rank & COLUMN_BITS) / KEY_ROWS)};
        }
    };
};

// For the whole block. Filler rows are explained in stripe.cuh.
template <class Lanes>
__device__ void build_table(const wm_small_work &work, bool filler_matches) {

    const int lane = int(threadIdx.x) % WM_WARP;
    for (int first = int(threadIdx.x) - lane; first < Lanes::LINES; first += int(blockDim.x)) {
        const int line = first + lane;
        const uint32_t word = line < Lanes::LINES ? Lanes::table_word(work, line, filler_matches) : 0;
        for (int i = 0; i < WM_WARP && line < Lanes::LINES; i++)
            table()[line * WM_WARP + (lane + i) % WM_WARP] = word;
    }
    __syncthreads();
}

} // namespace small

#endif
