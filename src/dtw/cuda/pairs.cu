// The sums of many pairs, each filled by one group of lanes. A group fills a strip at a time, and turns to
// its next pair as soon as one is finished or can no longer pass its cutoff.
#include "dtw/cuda/pair.cuh"
#include "dtw/cuda/strip.cuh"

namespace {

using namespace dtw;

// Every path crosses an edge, so its least cell is a lower bound of the sum.
template <class T>
struct WatchedEdge : OwnEdge<T> {
    using OwnEdge<T>::OwnEdge;
    T lowest = ENDLESS<T>;

    template <int C, class Lane>
    __device__ __forceinline__ void write(int column, const T (&cells)[C], const Lane &lane) {
        OwnEdge<T>::write(column, cells, lane);
#pragma unroll
        for (int c = 0; c < C; c += 2) lowest = least(lowest, cells[c], cells[(c + 1) % C]);
    }
};

// The pair that a group has in hand. It has no rows when there is none.
template <class T>
struct Matrix {
    const T *a = nullptr, *b = nullptr;
    const Scaler<T> *scalers = nullptr;
    int rows = 0, columns = 0;
    wm_band band = {};
    double cutoff = ENDLESS<double>;

    // Moves `item` on to the first pair that is wanted.
    static __device__ __forceinline__ Matrix next(const wm_pairs &pairs, const wm_warp_rules &rules,
                                                  int64_t &item, int stride) {
        for (; item < pairs.count; item += stride) {
            const Pair pair = Pair::of(pairs, item);
            if (!pair.is_wanted(pairs)) continue;
            return {Pair::samples<T>(pairs.a, pair.a, rules.channels),
                    Pair::samples<T>(pairs.b, pair.b, rules.channels),
                    pair.scalers<T>(pairs, rules.channels),
                    pair.a.length,
                    pair.b.length,
                    wm_band_of(rules.radius, pair.a.length, pair.b.length),
                    pairs.cutoffs ? pairs.cutoffs[pair.b.number] : ENDLESS<double>};
        }
        return {};
    }
};

template <class Metric, bool BANDED>
__global__ void __launch_bounds__(BLOCK_THREADS, WM_RESIDENT_BLOCKS)
    fill_pairs(const wm_warp_rules rules, const wm_pairs pairs, const wm_teams teams) {
    using T = typename Metric::Value;
    constexpr int K = Metric::ROWS;
    const Seat seat(teams.lanes);
    WatchedEdge<T> edge(teams, seat, ENDLESS<T>);
    typename Metric::Store store;
    Lane<Metric, T, BANDED, false> lane(rules, store);

    int64_t item = seat.first(pairs.count);
    Matrix<T> matrix;
    for (int top = 0;;) {
        if (top == 0) matrix = Matrix<T>::next(pairs, rules, item, seat.stride()), edge.holds(0);
        if (!__any_sync(WM_ALL_LANES, matrix.rows > 0)) return;

        const int row = top + seat.lane * K, bottom = min(top + seat.lanes * K, matrix.rows);
        const Columns columns = Columns::of(matrix.band, top, bottom, matrix.columns);
        if constexpr (BANDED) edge.move_to(columns.first);
        lane.metric.load(matrix.a, row, bottom - row, matrix.scalers);
        lane.band = {row + matrix.band.lowest, row + matrix.band.highest};
#pragma unroll
        for (int i = 0; i < K; i++) lane.cells[i] = ENDLESS<T>;
        lane.corner = row == 0 ? T(0) : ENDLESS<T>;
        if (seat.lane == 0 && columns.first > 0) lane.corner = edge.at(columns.first - 1);
        edge.keeps = seat.is_last() && bottom < matrix.rows;
        edge.lowest = ENDLESS<T>;

        lane.fill(seat.lane, matrix.b, row < bottom ? columns : Columns{}, edge);
        __syncwarp();

        const T bound = __shfl_sync(WM_ALL_LANES, edge.lowest, seat.last_of_group());
        edge.holds(columns.end);
        top = bottom == matrix.rows || tidy(bound) > matrix.cutoff ? 0 : bottom;
        if (row < bottom && matrix.rows <= row + K)
            Pair::of(pairs, item).deliver(pairs, rules, tidy(lane.cell(matrix.rows - 1 - row)));
        if (top == 0) item += seat.stride();
    }
}

} // namespace

int wm_launch_pairs(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                    const wm_teams *teams) {
    return with_unweighted_metric(*rules, [&](auto tag) {
        using Metric = typename decltype(tag)::Type;
        // Tall lanes have no band, and other metrics have one kernel for both.
        constexpr int BANDED_ROWS = Metric::ROWS == WM_TALL_LANE ? int{WM_SHORT_LANE} : Metric::ROWS;
        auto kernel = fill_pairs<typename Metric::template WithRows<BANDED_ROWS>, true>;
        if constexpr (Metric::ROWS == WM_TALL_LANE)
            if (teams->lane_rows == WM_TALL_LANE) kernel = fill_pairs<Metric, false>;
        WM_LAUNCH(kernel, teams->blocks, BLOCK_THREADS, 0, stream, *rules, *pairs, *teams);
    });
}
