// Subsequence DTW. The signal lies down the rows, so after each strip the lanes' registers hold the last
// column: the sums of all the ends in it, with no work in the inner loop to keep them.
#include "dtw/cuda/strip.cuh"

namespace {

using namespace dtw;

// The rows of the signal that a group has in hand, and its query. There are none when it has no work left.
template <class T>
struct Stretch {
    const T *signal = nullptr, *query = nullptr;
    int rows = 0, columns = 0;
    int run_up = 0; // rows that are not reported
    bool fresh = false;

    __device__ __forceinline__ void aim(const wm_warp_rules &rules, const void *samples, int64_t first,
                                        const wm_rack &queries, wm_span span) {
        signal =
            reinterpret_cast<const T *>(static_cast<const char *>(samples) + first * wm_row_bytes(&rules));
        query = static_cast<const T *>(queries.samples) + span.start * rules.channels;
        columns = span.length;
    }
};

// An edge that is read a step early, as the columns are. It is all known, or all border.
template <class Cell>
struct EarlyEdge : OwnEdge<Cell> {
    using OwnEdge<Cell>::OwnEdge, OwnEdge<Cell>::read;
    typename OwnEdge<Cell>::Cells coming;

    __device__ __forceinline__ void open(int columns, Cell top_border) {
        this->holds(columns);
        this->border = top_border;
        coming = {{top_border, top_border, top_border, top_border}};
        if (STEP <= this->known) coming = *this->steps;
    }

    __device__ __forceinline__ void read(int column, Cell (&cells)[STEP]) {
#pragma unroll
        for (int c = 0; c < STEP; c++) cells[c] = this->is_first ? coming.at[c] : cells[c];
        if (column + 2 * STEP <= this->known) coming = *this->offset(this->here, this->pitch);
    }
};

// Runs a group through its share of `count` stretches. `job` describes each, gives the cells of the borders,
// and takes the lanes after each strip.
template <class Metric, class Cell, class Job>
__device__ __forceinline__ void fill_stretches(const wm_warp_rules &rules, const wm_teams &teams,
                                               int64_t count, Job &job) {
    using T = typename Metric::Value;
    constexpr int K = Metric::ROWS;
    const Seat seat(teams.lanes);
    EarlyEdge<Cell> edge(teams, seat, Cell{});
    typename Metric::Store store;
    Lane<Metric, Cell, false, true> lane(rules, store);

    int64_t item = seat.first(count);
    Stretch<T> stretch;
    for (int top = 0;;) {
        if (top == 0) stretch = item < count ? job.begin(item) : Stretch<T>{};
        if (!__any_sync(WM_ALL_LANES, stretch.rows > 0)) return;

        const int row = top + seat.lane * K, bottom = min(top + seat.lanes * K, stretch.rows);
        lane.metric.load(stretch.signal, row, bottom - row, nullptr);
        job.set_left(seat, lane, row, stretch.rows);
        edge.open(top > 0 ? stretch.columns : 0, Job::above(stretch.fresh ? ENDLESS<T> : T(0)));
        edge.keeps = seat.is_last() && bottom < stretch.rows;

        lane.fill(seat.lane, stretch.query, {0, row < bottom ? stretch.columns : 0}, edge);
        __syncwarp();

        job.take(seat, lane.cells, row, stretch);
        top = bottom == stretch.rows ? 0 : bottom;
        if (top == 0) item += seat.stride();
    }
}

template <class T>
struct Profiling {
    const wm_warp_rules &rules;
    const wm_card_profile &profile;
    wm_low *lows = nullptr; // the query's
    int first = 0;          // the stretch's first reported row, from the profile's

    T *kept = nullptr; // the stretch's part of the query's memo
    bool resumes = false;
    T next_corner = 0; // of the next strip, since the memo is kept in place

    static __device__ __forceinline__ T above(T sum) { return sum; }

    __device__ __forceinline__ int start_of(int64_t slot) const {
        const int64_t row = slot / profile.parts * profile.bin + slot % profile.parts * profile.slot_rows;
        return int(min(row, int64_t{profile.rows}));
    }
    __device__ __forceinline__ int slot_of(int row) const {
        return row / profile.bin * profile.parts + row % profile.bin / profile.slot_rows;
    }

    // The groups of a warp take the same rows with different queries.
    __device__ __forceinline__ Stretch<T> begin(int64_t item) {
        wm_span span = wm_rack_span(&profile.queries, int(item % profile.queries.count));
        const int64_t slot = item / profile.queries.count * profile.stretch_slots;
        lows = profile.lows + int64_t{span.number} * profile.slots;
        first = start_of(slot);
        Stretch<T> stretch;
        stretch.run_up = int(min(int64_t{profile.run_up}, (profile.begin + first) & -WM_BIN_UNIT));
        stretch.rows = stretch.run_up + start_of(slot + profile.stretch_slots) - first;
        stretch.fresh = profile.tiled || profile.begin + first == stretch.run_up;
        if (profile.memos) {
            const wm_memo memo = profile.memos[span.number];
            const int64_t pitch = int64_t{profile.stretch_slots} * profile.slot_rows + profile.run_up;
            kept =
                memo.column ? static_cast<T *>(memo.column) + item / profile.queries.count * pitch : nullptr;
            resumes = kept && memo.done > 0;
            if (resumes) span.start += memo.done, span.length -= memo.done;
        }
        stretch.aim(rules, profile.signal, profile.begin + first - stretch.run_up, profile.queries, span);
        return stretch;
    }

    template <class Lane>
    __device__ __forceinline__ void set_left(const Seat &seat, Lane &lane, int row, int rows) {
        constexpr int K = Lane::K;
#pragma unroll
        for (int i = 0; i < K; i++) lane.cells[i] = 0;
        lane.corner = 0;
        if (!profile.memos) return;
#pragma unroll
        for (int i = 0; i < K; i++)
            if (resumes && row + i < rows) lane.cells[i] = kept[row + i];
        const T handed = from_lane_before(lane.cells[K - 1]);
        if (resumes) lane.corner = row == 0 ? ENDLESS<T> : seat.lane == 0 ? next_corner : handed;
        next_corner = __shfl_sync(WM_ALL_LANES, lane.cells[K - 1], seat.last_of_group());
    }

    template <int K>
    __device__ __forceinline__ void take(const Seat &seat, const T (&cells)[K], int row,
                                         const Stretch<T> &stretch) const {
        if (kept) {
#pragma unroll
            for (int i = 0; i < K; i++)
                if (row + i < stretch.rows) kept[row + i] = cells[i];
        }
        lower_lows(seat, cells, row - stretch.run_up, stretch.rows - stretch.run_up);
    }

    // A lane's rows are in one slot, and the slot's first lane in this strip gathers the others' lows.
    template <int K>
    __device__ __forceinline__ void lower_lows(const Seat &seat, const T (&cells)[K], int row,
                                               int rows) const {
        const int slot = row >= 0 && row < rows ? slot_of(first + row) : -1;
        T bound = cells[0];
        int at = row;
#pragma unroll
        for (int i = 1; i < K; i++)
            if (cells[i] < bound && row + i < rows) bound = cells[i], at = row + i;
        for (int reach = 1; reach < seat.lanes; reach *= 2) {
            const T other = __shfl_down_sync(WM_ALL_LANES, bound, unsigned(reach));
            const int other_at = __shfl_down_sync(WM_ALL_LANES, at, unsigned(reach));
            const int other_slot = __shfl_down_sync(WM_ALL_LANES, slot, unsigned(reach));
            if (seat.lane + reach < seat.lanes && other_slot == slot && other < bound)
                bound = other, at = other_at;
        }
        if (slot < 0) return;
        if (first + row == start_of(slot) || (seat.lane == 0 && bound < lows[slot].bound))
            lows[slot] = {bound, profile.begin + first + at};
    }
};

template <class T>
struct Following {
    const wm_warp_rules &rules;
    const wm_stretches &stretches;
    const int64_t *firsts;
    wm_ending *endings = nullptr;
    int64_t first = 0;

    static __device__ __forceinline__ Labelled<T> above(T sum) { return {sum, WM_BEGUN_ABOVE}; }

    __device__ __forceinline__ Stretch<T> begin(int64_t item) {
        const wm_stretch given = stretches.list[item];
        endings = stretches.endings + firsts[item];
        first = given.first;
        Stretch<T> stretch;
        stretch.rows = given.rows;
        stretch.run_up = given.rows - given.endings;
        stretch.fresh = given.fresh;
        stretch.aim(rules, stretches.signal, first, stretches.queries,
                    wm_rack_span(&stretches.queries, given.query));
        return stretch;
    }

    // A trace that reaches column 0 goes on diagonally, to the row above its begin.
    template <class Lane>
    __device__ __forceinline__ void set_left(const Seat & /*seat*/, Lane &lane, int row, int /*rows*/) const {
#pragma unroll
        for (int i = 0; i < Lane::K; i++) lane.cells[i] = {0, row + i + 1};
        lane.corner = {0, row};
    }

    template <int K>
    __device__ __forceinline__ void take(const Seat & /*seat*/, const Labelled<T> (&cells)[K], int row,
                                         const Stretch<T> &stretch) const {
#pragma unroll
        for (int i = 0; i < K; i++) {
            const int64_t label = cells[i].label;
            if (row + i >= stretch.run_up && row + i < stretch.rows)
                endings[row + i - stretch.run_up] = {cells[i].sum,
                                                     label == WM_BEGUN_ABOVE ? label : first + label};
        }
    }
};

template <class Metric>
__global__ void __launch_bounds__(BLOCK_THREADS, WM_RESIDENT_BLOCKS)
    fill_profile(const wm_warp_rules rules, const wm_card_profile profile, const wm_teams teams) {
    using T = typename Metric::Value;
    Profiling<T> job = {rules, profile};
    fill_stretches<Metric, T>(rules, teams, int64_t{profile.stretches} * profile.queries.count, job);
}

template <class Metric>
__global__ void __launch_bounds__(BLOCK_THREADS, WM_RESIDENT_BLOCKS)
    follow(const wm_warp_rules rules, const wm_stretches stretches, const int64_t *firsts,
           const wm_teams teams) {
    using T = typename Metric::Value;
    Following<T> job = {rules, stretches, firsts};
    fill_stretches<Metric, Labelled<T>>(rules, teams, stretches.count, job);
}

// A warp for each stretch.
__global__ void __launch_bounds__(BLOCK_THREADS)
    pick_bests(const wm_stretches stretches, const int64_t *firsts) {
    const int64_t item = own_item() / WM_WARP;
    if (item >= stretches.count) return;
    const int lane = int(threadIdx.x % WM_WARP);
    const wm_stretch stretch = stretches.list[item];
    const wm_ending *endings = stretches.endings + firsts[item];
    double sum = ENDLESS<double>;
    int at = 0;
    for (int i = lane; i < stretch.endings; i += WM_WARP)
        if (endings[i].sum < sum) sum = endings[i].sum, at = i;
    for (int flip = 1; flip < WM_WARP; flip *= 2) {
        const double other = __shfl_xor_sync(WM_ALL_LANES, sum, flip);
        const int other_at = __shfl_xor_sync(WM_ALL_LANES, at, flip);
        if (other < sum || (other == sum && other_at < at)) sum = other, at = other_at;
    }
    if (lane == 0) stretches.bests[item] = {endings[at], stretch.first + stretch.rows - stretch.endings + at};
}

} // namespace

int wm_launch_profile(wm_stream stream, const wm_warp_rules *rules, const wm_card_profile *profile,
                      const wm_teams *teams) {
    return with_metric(*rules, [&](auto tag) {
        WM_LAUNCH(fill_profile<typename decltype(tag)::Type>, teams->blocks, BLOCK_THREADS, 0, stream, *rules,
                  *profile, *teams);
    });
}

int wm_launch_follow(wm_stream stream, const wm_warp_rules *rules, const wm_stretches *stretches,
                     const int64_t *firsts, const wm_teams *teams) {
    return with_metric(*rules, [&](auto tag) {
        using Metric = typename decltype(tag)::Type;
        WM_LAUNCH(follow<typename Metric::template WithRows<Metric::ROWS / 2>>, teams->blocks, BLOCK_THREADS,
                  0, stream, *rules, *stretches, firsts, *teams);
        if (stretches->bests)
            WM_LAUNCH(pick_bests, blocks_for(stretches->count * WM_WARP), BLOCK_THREADS, 0, stream,
                      *stretches, firsts);
    });
}
