// The way back through a filled patch. Its grid has the cells around every tile of 32 by 32, which takes two
// bits a cell in floats and costs the fill next to nothing. A warp fills again only the tiles that the path
// visits, with a row in each lane, and notes each cell's move.
#include "dtw/cuda/cells.cuh"

namespace {

using namespace dtw;

constexpr int TILE = WM_TRACE_TILE;
static_assert(TILE == WM_WARP, "a tile has a row for each lane, whose moves fill 64 bits");

template <class T>
struct Tracer {
    const wm_warp_rules &rules;
    const wm_patch &patch;
    const wm_grid &grid;

    __device__ __forceinline__ bool is_inside(int i, int j) const {
        return j - i >= patch.band.lowest && j - i <= patch.band.highest;
    }

    static __device__ __forceinline__ T entry(const void *cells, int64_t i) {
        return cells ? static_cast<const T *>(cells)[i] : ENDLESS<T>;
    }

    // A cell of the border, or of the last row or column of a tile.
    __device__ __forceinline__ T kept(int i, int j) const {
        if (i < 0 && j < 0) return patch.corner ? entry(patch.corner, 0) : T(0);
        if (i < 0) return entry(patch.top, j);
        if (j < 0) return entry(patch.left, i);
        if (!is_inside(i, j)) return ENDLESS<T>;
        if (j % TILE == TILE - 1 && j + 1 < patch.columns)
            return entry(grid.down, int64_t{j / TILE} * patch.rows + i);
        return entry(grid.across, int64_t{i / TILE} * patch.columns + j);
    }

    __device__ __forceinline__ T cell(int i, int j, T before) const {
        if (!is_inside(i, j)) return ENDLESS<T>;
        const T *a =
            reinterpret_cast<const T *>(static_cast<const char *>(patch.a) + i * wm_row_bytes(&rules));
        const T *b = static_cast<const T *>(patch.b) + int64_t{j} * rules.channels;
        if (rules.weighted) return tidy(add_cost(false, (a[0] - *b) * a[1], before));
        if (rules.channels == 1) return tidy(add_cost(rules.absolute, *b - *a, before));
        T cost = 0;
        for (int channel = 0; channel < rules.channels; channel++)
            cost = add_cost(rules.absolute, b[channel] - a[channel], cost);
        return tidy(cost + before);
    }

    // The moves of this lane's row, in the part of a tile from (top, left) to (top + last_row, left +
    // last_column).
    __device__ __forceinline__ uint64_t fill(int top, int left, int last_row, int last_column) const {
        const int lane = int(threadIdx.x) % WM_WARP, i = top + lane;
        const bool working = lane <= last_row;
        const T top_cell = lane <= last_column ? kept(top - 1, left + lane) : T(0);
        T diagonal = working ? kept(i - 1, left - 1) : T(0), latest = working ? kept(i, left - 1) : T(0);
        uint64_t moves = 0;
        for (int step = 0; step <= last_row + last_column; step++) {
            const T first_above = __shfl_sync(WM_ALL_LANES, top_cell, step % WM_WARP);
            const T handed = from_lane_before(latest), above = lane == 0 ? first_above : handed;
            const int c = step - lane;
            if (!working || c < 0 || c > last_column) continue;
            const T before = least(diagonal, above, latest);
            const wm_move sideways = above == before ? WM_BACK_IN_A : WM_BACK_IN_B;
            moves |= uint64_t(diagonal == before ? WM_BACK_IN_BOTH : sideways) << 2 * c;
            diagonal = above;
            latest = cell(i, left + c, before);
        }
        return moves;
    }
};

template <class T>
__global__ void trace(const wm_warp_rules rules, const wm_patches patches) {
    const int64_t number = own_item() / WM_WARP;
    if (number >= patches.count) return;
    const wm_card_patch work = patches.list[number];
    const Tracer<T> tracer = {rules, work.patch, work.grid};
    const bool writes = threadIdx.x % WM_WARP == 0;

    int count = 0, i = work.patch.rows - 1, j = work.patch.columns - 1;
    while (i >= 0 && j >= 0 && patches.sums[number] < ENDLESS<double>) {
        const int top = i - i % TILE, left = j - j % TILE;
        const uint64_t moves = tracer.fill(top, left, i - top, j - left);
        for (; i >= top && j >= left; count++) {
            const auto move = uint8_t(__shfl_sync(WM_ALL_LANES, moves, i - top) >> 2 * (j - left) & 3);
            if (writes) work.moves[count] = move;
            i -= move != WM_BACK_IN_B;
            j -= move != WM_BACK_IN_A;
        }
    }
    if (writes) patches.move_counts[number] = count;
}

} // namespace

int wm_launch_trace(wm_stream stream, const wm_warp_rules *rules, const wm_patches *patches) {
    return with_type(*rules, [&](auto tag) {
        WM_LAUNCH(trace<typename decltype(tag)::Type>, blocks_for(patches->count * WM_WARP), BLOCK_THREADS, 0,
                  stream, *rules, *patches);
    });
}
