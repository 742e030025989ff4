// The matrix that a pair has in each pass. The query is always down the rows.
//
// Every mode runs the local recurrence, whose scores stop at zero. In the others the origin scores a bias so
// high that zero acts as minus infinity: nothing that starts from there can overtake the best path.
#ifndef WM_ALIGN_CUDA_SMALL_MATRIX_CUH
#define WM_ALIGN_CUDA_SMALL_MATRIX_CUH

#include "align/cuda/small/kernels.h"
#include "align/cuda/sweep_kernel.h"
#include "runtime/cuda/kernel.cuh"

namespace small {

// A cell and its score, as one number that is larger for the better end. Zero is none.
struct Found {
    static constexpr int32_t SCORE_OFFSET = 4 * WM_SMALL_SCORE_RANGE;
    static constexpr int MOST_LETTERS = 0xffff;

    unsigned long long bits;

    static __device__ Found of(int32_t score, bool minus, int i, int j) {
        const auto high = static_cast<unsigned long long>(score + SCORE_OFFSET) * 2 + !minus;
        return {high << 32 | uint32_t(MOST_LETTERS - j) << 16 | uint32_t(MOST_LETTERS - i)};
    }
    __device__ int32_t score() const { return int32_t(bits >> 33) - SCORE_OFFSET; }
    __device__ bool minus() const { return !(bits >> 32 & 1); }
    __device__ int j() const { return int(~bits >> 16 & MOST_LETTERS); }
    __device__ int i() const { return int(~bits & MOST_LETTERS); }
};

// What the passes so far know of a pair's alignment. The rows count along the strand that was aligned.
struct Box {
    int32_t score;
    bool minus;
    int top, left, bottom, right;

    __device__ Box(const wm_small_work &work, int number) {
        if (work.pieces) {
            score = work.pieces[number].score;
            minus = false;
            top = left = 0;
            bottom = work.pairs[number].query_length;
            right = work.pairs[number].target_length;
            return;
        }
        const Found end = {work.found[WM_END_PASS][number]}, taken = {work.found[WM_BEGIN_PASS][number]};
        score = end.score();
        minus = end.minus();
        const bool empty = work.mode == WM_LOCAL && score == 0;
        bottom = empty ? 0 : end.i();
        right = empty ? 0 : end.j();
        top = taken.bits ? bottom - taken.i() : 0;
        left = taken.bits ? right - taken.j() : 0;
    }

    // The query's end on the minus strand is where the alignment begins.
    __device__ bool needs_begin(const wm_small_work &work) const {
        return work.mode != WM_GLOBAL && (work.detail >= WM_DETAIL_SPAN || minus) && bottom + right > 0;
    }
};

// Letters of a sequence, in the order in which a matrix takes them.
struct Letters {
    const uint8_t *sequence;
    int first, step, length;
    wm_reading reading;

    static __device__ Letters query(const wm_card_pair &pair, bool minus) {
        return minus ? Letters{pair.query, pair.query_length - 1, -1, pair.query_length, WM_READ_COMPLEMENT}
                     : Letters{pair.query, 0, 1, pair.query_length, WM_READ_QUERY};
    }
    static __device__ Letters target(const wm_card_pair &pair) {
        return {pair.target, 0, 1, pair.target_length, WM_READ_TARGET};
    }
    __device__ Letters between(int begin, int end) const {
        return {sequence, first + begin * step, step, end - begin, reading};
    }
    __device__ Letters back_from(int end) const {
        return {sequence, first + (end - 1) * step, -step, end, reading};
    }

    // Rows and columns count from 1.
    __device__ __forceinline__ int byte(int number) const {
        const bool inside = uint32_t(number - 1) < uint32_t(length);
        return inside ? int(__ldg(sequence + (first + (number - 1) * step))) : int{WM_NO_LETTER};
    }
    __device__ __forceinline__ int code(const wm_small_work &work, int number) const {
        return __ldg(&work.tables->symbols[WM_WIDE_LANES][reading][byte(number)]) & ~WM_STRANGE;
    }
};

// Where the paths of a pass may begin and end, other than in the corners.
struct Freedom {
    bool anywhere;
    bool first_row, first_column, last_row, last_column;

    // No cell before the end has the score, so a local path that has it backwards from there did begin there.
    __device__ Freedom(wm_align_mode mode, wm_small_pass pass) {
        if (pass == WM_PATH_PASS) mode = WM_GLOBAL;
        anywhere = mode == WM_LOCAL;
        last_row = mode != WM_GLOBAL;
        last_column = anywhere || mode == WM_OVERLAP;
        first_row = last_row && (anywhere || pass == WM_END_PASS);
        first_column = last_column && (anywhere || pass == WM_END_PASS);
    }
};

struct Matrix {
    int pair;
    bool minus;
    Letters rows, columns;
    wm_diagonals diagonals;
    int32_t score; // in the end pass only a lower bound
    uint8_t begin_gap, end_gap;

    __device__ int32_t most_gained(const wm_small_work &work) const {
        return min(rows.length, columns.length) * work.gain;
    }

    __device__ int32_t bias(const wm_small_work &work, wm_lane_kind kind, bool local) const {
        if (local) return 0;
        return kind == WM_PACKED_LANES ? WM_HALF_LIMIT - 1 - most_gained(work) : 2 * WM_SMALL_SCORE_RANGE;
    }

    __device__ wm_lane_kind kind(const wm_small_work &work, wm_small_pass pass) const {
        const int32_t gained = most_gained(work);
        const bool fits = work.mode == WM_LOCAL
                              ? gained < WM_HALF_LIMIT
                              : gained + max(-score, 0) < bias(work, WM_PACKED_LANES, false);
        return work.packable && pass != WM_PATH_PASS && fits ? WM_PACKED_LANES : WM_WIDE_LANES;
    }

    // The most letters that a path with the score can have against gaps.
    __device__ int most_gaps(const wm_small_work &work) const {
        const int all = rows.length + columns.length;
        return work.gap_extend ? min((most_gained(work) - score) / work.gap_extend, all) : all;
    }

    __device__ void confine(int lowest, int highest) {
        diagonals = wm_diagonals_within(max(diagonals.lowest, lowest), min(diagonals.highest, highest),
                                        rows.length, columns.length);
    }
};

__device__ inline wm_diagonals band_of(const wm_small_work &work, int number) {
    const wm_card_pair &pair = work.pairs[number];
    return work.pieces ? work.pieces[number].diagonals
                       : wm_diagonals_of_band(work.band, pair.query_length, pair.target_length);
}

// `number` counts the strands of all the pairs.
__device__ inline Matrix whole_matrix(const wm_small_work &work, int number) {
    const int pair = number / work.strands;
    const bool minus = number % work.strands != 0;
    const Letters rows = Letters::query(work.pairs[pair], minus), columns = Letters::target(work.pairs[pair]);
    const int m = rows.length, n = columns.length;
    int32_t worst = 0; // one gap, and for a global path all mismatches too
    if (work.mode == WM_FIT) worst = work.gap_open + m * work.gap_extend;
    if (work.mode == WM_GLOBAL)
        worst = work.gap_open + max(m - n, n - m) * work.gap_extend + min(m, n) * work.loss;
    return {pair, minus, rows, columns, band_of(work, pair), -worst, 0, 0};
}

__device__ inline Matrix reversed_prefixes(const wm_small_work &work, int pair) {
    const Box box(work, pair);
    const wm_diagonals band = band_of(work, pair);
    const int end = box.right - box.bottom;
    Matrix matrix = {pair,
                     box.minus,
                     Letters::query(work.pairs[pair], box.minus).back_from(box.bottom),
                     Letters::target(work.pairs[pair]).back_from(box.right),
                     {end - band.highest, end - band.lowest},
                     box.score,
                     0,
                     0};
    const int gaps = matrix.most_gaps(work);
    matrix.confine(-gaps, gaps);
    return matrix;
}

__device__ inline Matrix boxed_matrix(const wm_small_work &work, int pair) {
    const Box box(work, pair);
    const wm_diagonals band = band_of(work, pair);
    const int begin = box.left - box.top;
    Matrix matrix = {pair,
                     box.minus,
                     Letters::query(work.pairs[pair], box.minus).between(box.top, box.bottom),
                     Letters::target(work.pairs[pair]).between(box.left, box.right),
                     {band.lowest - begin, band.highest - begin},
                     box.score,
                     work.pieces ? work.pieces[pair].begin_gap : uint8_t{0},
                     work.pieces ? work.pieces[pair].end_gap : uint8_t{0}};
    const int corner = matrix.columns.length - matrix.rows.length;
    const int detour = (matrix.most_gaps(work) - max(corner, -corner)) / 2;
    matrix.confine(min(corner, 0) - detour, max(corner, 0) + detour);
    return matrix;
}

__device__ inline Matrix matrix_of(const wm_small_work &work, wm_small_pass pass, int number) {
    if (pass == WM_END_PASS) return whole_matrix(work, number);
    return pass == WM_BEGIN_PASS ? reversed_prefixes(work, number) : boxed_matrix(work, number);
}

} // namespace small

#endif
