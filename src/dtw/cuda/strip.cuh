// A strip of a matrix, filled by a group of neighbouring lanes. Every kernel that fills matrices is built on
// it.
//
// A lane keeps K rows of one column in registers, and moves four columns to the right in a step. It is one
// step behind the lane above, whose bottom cells arrive by shuffle:
//
//            step 0   1    2    3
//   lane 0  |####|####|####|now |        The first lane takes its top cells from the *edge* that the strip
//   lane 1  |####|####|now |    |        above has left in memory, and the last lane leaves the next.
//   lane 2  |####|now |    |    |
//
// Few lanes waste few steps on starting and stopping, and few cells outside a band. Many lanes finish one
// matrix sooner. The groups of a warp may be at different places in matrices of different sizes.
#ifndef WM_DTW_CUDA_STRIP_CUH
#define WM_DTW_CUDA_STRIP_CUH

#include <climits>

#include "dtw/cuda/cells.cuh"

namespace dtw {

constexpr int STEP = WM_STEP_COLUMNS;

// A lane's place in its group, and the group's in the launch.
struct Seat {
    int lane, lanes;
    int group,
        groups; // of the warp. Lanes that are left over make up a group beyond those, which has no work

    __device__ __forceinline__ explicit Seat(int group_lanes)
        : lane(int(threadIdx.x) % WM_WARP % group_lanes), lanes(group_lanes),
          group(int(threadIdx.x) % WM_WARP / group_lanes), groups(WM_WARP / group_lanes) {}

    __device__ __forceinline__ bool is_last() const { return lane == lanes - 1; }
    __device__ __forceinline__ int last_of_group() const { return group * lanes + lanes - 1; }

    // A group takes every stride()-th of `count` matrices.
    __device__ __forceinline__ int64_t first(int64_t count) const {
        return group < groups ? own_item() / WM_WARP * groups + group : count;
    }
    __device__ __forceinline__ int stride() const { return int(gridDim.x) * WM_BLOCK_WARPS * groups; }
};

// Those in which a strip has cells of the band, widened to whole steps where the matrix allows.
struct Columns {
    int first, end;

    static __device__ __forceinline__ Columns of(wm_band band, int top, int bottom, int columns) {
        const int64_t reach = (int64_t{bottom} + band.highest + STEP - 1) & -STEP;
        return {max(top + band.lowest, 0) & -STEP, int(max(min(reach, int64_t{columns}), int64_t{0}))};
    }
};

// The edge of a group that fills all the strips of its matrix, and so can keep it in place. In a band it
// holds only the columns of the latest strip, each of which so moves to the left as it is rewritten.
template <class Cell>
struct OwnEdge {
    struct alignas(16) Cells {
        Cell at[STEP];
    };

    Cells *steps;
    int pitch;             // the steps of a warp's groups lie side by side
    Cells *here = nullptr; // the step in hand
    int known = 0;         // columns, of which the rest are `border`. Lanes but the first read none
    int read_first = 0, written_first = 0; // the columns at its start, before and after this strip
    Cell border;
    bool is_first, keeps = false;

    __device__ __forceinline__ OwnEdge(const wm_teams &teams, const Seat &seat, Cell top_border)
        : steps(offset(static_cast<Cells *>(teams.edges),
                       own_item() / WM_WARP * teams.edge_steps * seat.groups + seat.group)),
          pitch(seat.groups), border(top_border), is_first(seat.lane == 0) {}

    __device__ __forceinline__ void holds(int columns) { known = is_first ? columns : INT_MIN; }

    __device__ __forceinline__ void move_to(int first) {
        read_first = written_first;
        written_first = first;
    }

    __device__ __forceinline__ Cell &entry(int i) const {
        return steps[int64_t{i >> 2} * pitch].at[i & (STEP - 1)];
    }
    __device__ __forceinline__ Cell at(int column) const { return entry(column - read_first); }

    // A sweep in whole steps starts from `column`, and each turn first approaches its own.
    __device__ __forceinline__ void start(int column) {
        here = offset(steps, int64_t{(column - read_first) / STEP - 1} * pitch);
    }
    __device__ __forceinline__ void approach(int /*column*/) { here = offset(here, pitch); }

    // A lane's place is outside the edge before and after its turns, and a single strip has no edge at all.
    // C++ allows no sum with a pointer there.
    static __device__ __forceinline__ Cells *offset(Cells *from, int64_t count) {
        const uintptr_t address = reinterpret_cast<uintptr_t>(from) + uint64_t(count) * sizeof(Cells);
        return reinterpret_cast<Cells *>(address); // NOLINT(performance-no-int-to-ptr)
    }

    __device__ __forceinline__ void read(int column, Cell (&cells)[1]) const {
        if (is_first) cells[0] = column < known ? at(column) : border;
    }
    __device__ __forceinline__ void read(int column, Cell (&cells)[STEP]) const {
        Cells found;
#pragma unroll
        for (int c = 0; c < STEP; c++) found.at[c] = is_first ? border : cells[c];
        if (column < known) found = *here;
#pragma unroll
        for (int c = 0; c < STEP; c++) cells[c] = found.at[c];
    }

    template <class Lane>
    __device__ __forceinline__ void write(int column, const Cell (&cells)[1], const Lane & /*lane*/) const {
        if (keeps) entry(column - written_first) = cells[0];
    }
    template <class Lane>
    __device__ __forceinline__ void write(int /*column*/, const Cell (&cells)[STEP],
                                          const Lane & /*lane*/) const {
        if (keeps)
            *offset(here, int64_t{(read_first - written_first) >> 2} *
                              pitch) = {{cells[0], cells[1], cells[2], cells[3]}};
    }
};

// A lane's part of a strip. Its kernel loads the metric and the left border, and calls `fill` with all lanes.
//
// With AHEAD it reads the columns a step early. That costs a few instructions, and pays where a scheduler may
// have too few warps to hide a load.
template <class Metric, class Cell, bool BANDED, bool AHEAD>
struct Lane {
    using T = typename Metric::Value;
    static constexpr int K = Metric::ROWS;

    Metric metric;
    Cell cells[K];     // of the column that it has reached
    Cell corner = {};  // the cell above those
    wm_band band = {}; // with diagonals counted from its first row

    __device__ __forceinline__ Lane(const wm_warp_rules &rules, typename Metric::Store &store)
        : metric(rules, store) {}

    __device__ __forceinline__ Cell cell(int row) const {
        Cell chosen = cells[0];
#pragma unroll
        for (int i = 1; i < K; i++) chosen = i == row ? cells[i] : chosen;
        return chosen;
    }

    // A lane with no rows to fill gives no columns, and its cells then mean nothing.
    template <class Edge>
    __device__ __forceinline__ void fill(int lane, const T *b, Columns columns, Edge &edge) {
        const int count = max(columns.end - columns.first, 0);
        sweep<STEP>(lane, b, columns.first, count, edge);
        sweep<1>(lane, b, columns.end - count % STEP, count % STEP, edge);
    }

  private:
    template <int C>
    struct Sweep {
        static constexpr bool EARLY = AHEAD && C == STEP && Metric::MEETS_BY_READING;

        const T *b;
        int first, end; // columns
        int column;     // of this lane's next step, which starts before `first`
        Cell row[C] = {};
        typename Metric::template Meeting<C> meeting = {};
    };

    // Takes as many whole steps as there are in `count` columns. Most turns are *steady*: no lane with
    // columns is yet to start, has finished, or is at the border of the band.
    template <int C, class Edge>
    __device__ __forceinline__ void sweep(int lane, const T *b, int first, int count, Edge &edge) {
        const int steps = count / C;
        Sweep<C> s = {b, first, first + C * steps, first - C * lane};
        if (s.EARLY && steps > 0) s.meeting = metric.template meet<C>(b, first);
        edge.start(s.column);
        const int turns = warp_most(steps ? steps + lane : 0);
        if constexpr (C == STEP) {
            const int from = BANDED ? max((band.lowest + K - 1 - first + C - 1) >> 2, 0) : 0;
            const int to = min(steps - int{s.EARLY}, BANDED ? (band.highest + 1 - first) >> 2 : steps);
            const int steady_first = warp_most(count ? from + lane : 0);
            const int steady_end = turns - warp_most(count ? max(turns - to - lane, 1) : 1);
            for (int turn = 0; turn < turns; turn++) {
                if (turn == steady_first) turn += take_steady_turns(s, steady_end - turn, edge);
                take_turn<false>(s, edge);
            }
        } else {
            for (int turn = 0; turn < turns; turn++) take_turn<false>(s, edge);
        }
    }

    // Two at a time need no copies between registers, which gains 3% with tall lanes on an H100.
    template <class Edge>
    __device__ __forceinline__ int take_steady_turns(Sweep<STEP> &s, int count, Edge &edge) {
        constexpr int TOGETHER = K == WM_TALL_LANE ? 2 : 1;
        int taken = 0;
#pragma unroll 1
        for (; taken + TOGETHER <= count; taken += TOGETHER)
#pragma unroll
            for (int i = 0; i < TOGETHER; i++) take_turn<true>(s, edge);
        return taken;
    }

    template <bool STEADY, int C, class Edge>
    __device__ __forceinline__ void take_turn(Sweep<C> &s, Edge &edge) {
        const int column = s.column;
        s.column += C;
        edge.approach(column);
#pragma unroll
        for (int c = 0; c < C; c++) s.row[c] = from_lane_before(s.row[c]);
        if (!STEADY && (column < s.first || column >= s.end)) return;

        const bool reads = STEADY ? s.first < s.end : !s.EARLY || s.column < s.end;
        auto meeting = s.meeting;
        if (reads)
            (s.EARLY ? s.meeting : meeting) = metric.template meet<C>(s.b, s.EARLY ? s.column : column);
        edge.read(column, s.row);
        advance<BANDED && !STEADY>(meeting, column, s.row);
        edge.write(column, s.row, *this);
    }

    // Turns `row`, the cells above the next C columns, into their last.
    template <bool MASKED, class Meeting, int C>
    __device__ __forceinline__ void advance(const Meeting &meeting, int column, Cell (&row)[C]) {
        const unsigned offset = unsigned(column) - unsigned(band.lowest);
        const unsigned width = unsigned(band.highest) - unsigned(band.lowest);
        Cell diagonal = corner;
        corner = row[C - 1];
#pragma unroll
        for (int i = 0; i < K; i++) {
            const Cell before = cells[i];
#pragma unroll
            for (int c = 0; c < C; c++) {
                Cell next = least(diagonal, cells[i], row[c]);
                if constexpr (MASKED)
                    sum_of(next) = metric.add(meeting, i, c, sum_of(next), offset + unsigned(c - i) <= width);
                else
                    sum_of(next) = metric.add(meeting, i, c, sum_of(next));
                diagonal = row[c];
                cells[i] = row[c] = next;
            }
            diagonal = before;
        }
    }

    static __device__ __forceinline__ int warp_most(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        return __reduce_max_sync(WM_ALL_LANES, value);
#else
        for (int flip = 1; flip < WM_WARP; flip *= 2)
            value = max(value, __shfl_xor_sync(WM_ALL_LANES, value, flip));
        return value;
#endif
    }
};

} // namespace dtw

#endif
