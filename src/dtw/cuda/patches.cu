// Patches, and pairs that are too few to occupy a card. A warp takes one strip, by ticket, and follows the
// strip above at a short distance. They share an edge in place, and each tells the next how far it has come.
#include "dtw/cuda/pair.cuh"
#include "dtw/cuda/strip.cuh"

namespace {

using namespace dtw;

// A warp waits and reports once in this many columns, since either stalls it for as long as two steps take.
constexpr int LEG = 2 * WM_WARP;

template <class T>
struct SharedEdge {
    const wm_card_patch &work;
    T *leg;                     // in shared memory: the top cells from `leg_first` on
    volatile int32_t *progress; // this strip's, after that of the one above
    const T *above;
    int known; // columns of `above`. The rest are infinite
    int row;   // this lane's first
    int leg_first = -LEG, written = 0;
    bool follows = false, keeps = false;
    T *across = nullptr; // the grid's row that this lane ends, if any

    __device__ __forceinline__ int lane() const { return int(threadIdx.x) % WM_WARP; }

    __device__ __forceinline__ void report() const {
        if (!keeps) return;
        __threadfence();
        *progress = written;
    }

    __device__ __forceinline__ void await(int columns) const {
        if (!follows) return;
        while (progress[-1] < min(columns, known)) __nanosleep(100);
        __threadfence();
    }

    __device__ __forceinline__ T top_cell(int column) const {
        return column < known ? __ldcg(above + column) : ENDLESS<T>;
    }

    __device__ __forceinline__ void start(int /*column*/) const {}

    // `first` is where the first lane is. Lanes without rows do not know.
    __device__ __forceinline__ void approach(int first) {
        const int column = __shfl_sync(WM_ALL_LANES, first, 0);
        if (unsigned(column - leg_first) < LEG) return;
        leg_first = column;
        report();
        await(column + LEG);
        __syncwarp();
        for (int c = lane(); c < LEG; c += WM_WARP) leg[c] = top_cell(column + c);
        __syncwarp();
    }

    template <int C>
    __device__ __forceinline__ void read(int column, T (&cells)[C]) const {
        if (lane() > 0) return;
#pragma unroll
        for (int c = 0; c < C; c++) cells[c] = leg[column - leg_first + c];
    }

    template <int C, class Lane>
    __device__ __forceinline__ void write(int column, const T (&cells)[C], const Lane &lane) {
        written = column + C;
#pragma unroll
        for (int c = 0; c < C; c++) {
            if (keeps) __stcg(static_cast<T *>(work.edge) + column + c, cells[c]);
            if (across) across[column + c] = tidy(cells[c]);
        }
        if (written % WM_TRACE_TILE == 0) write_down(lane.cells);
    }

    template <int K>
    __device__ __forceinline__ void write_down(const T (&cells)[K]) const {
        const int spacing = work.grid.spacing, rows = work.patch.rows;
        if (row >= rows || spacing == 0 || written % spacing != 0 || written == work.patch.columns) return;
        T *down = static_cast<T *>(work.grid.down) + int64_t{written / spacing - 1} * rows + row;
#pragma unroll
        for (int i = 0; i < K; i++)
            if (row + i < rows) down[i] = tidy(cells[i]);
    }
};

// D(row, -1), for rows from -1 on.
template <class T>
__device__ __forceinline__ T left_cell(const wm_patch &patch, int row) {
    if (row < 0) return patch.corner ? *static_cast<const T *>(patch.corner) : T(0);
    return patch.left && row < patch.rows ? static_cast<const T *>(patch.left)[row] : ENDLESS<T>;
}

template <class Metric, class T = typename Metric::Value>
__device__ __forceinline__ void fill_strip(const wm_warp_rules &rules, const wm_card_patch &work, int top,
                                           int32_t *progress, // NOLINT(readability-non-const-parameter)
                                           T *leg, double *sum) {
    constexpr int K = Metric::ROWS, HEIGHT = WM_WARP * K;
    const wm_patch &patch = work.patch;
    const int seat = int(threadIdx.x) % WM_WARP, spacing = work.grid.spacing;
    const int row = top + seat * K, bottom = min(top + HEIGHT, patch.rows);
    const Columns columns = Columns::of(patch.band, top, bottom, patch.columns);

    SharedEdge<T> edge = {work, leg, progress, static_cast<const T *>(top > 0 ? work.edge : patch.top),
                          0,    row};
    if (edge.above) edge.known = top > 0 ? Columns::of(patch.band, 0, top, patch.columns).end : patch.columns;
    edge.follows = top > 0;
    edge.keeps = seat == WM_WARP - 1 && bottom < patch.rows;
    if (spacing && (row + K) % spacing == 0 && row + K < patch.rows)
        edge.across = static_cast<T *>(work.grid.across) + int64_t{row / spacing} * patch.columns;

    typename Metric::Store store;
    Lane<Metric, T, true, true> lane(rules, store);
    lane.metric.load(static_cast<const T *>(patch.a), row, bottom - row,
                     static_cast<const Scaler<T> *>(work.scalers));
    lane.band = {row + patch.band.lowest, row + patch.band.highest};
    const bool at_left = columns.first == 0;
#pragma unroll
    for (int i = 0; i < K; i++) lane.cells[i] = at_left ? left_cell<T>(patch, row + i) : ENDLESS<T>;
    lane.corner = at_left ? left_cell<T>(patch, row - 1) : ENDLESS<T>;
    edge.await(columns.first);
    if (seat == 0 && !at_left) lane.corner = edge.top_cell(columns.first - 1);

    lane.fill(seat, static_cast<const T *>(patch.b), row < bottom ? columns : Columns{}, edge);
    edge.report();
    if (row < bottom && patch.rows <= row + K) *sum = tidy(lane.cell(patch.rows - 1 - row));
}

// The last patch that starts no later than `strip`.
__device__ __forceinline__ int64_t patch_of(const wm_patches &patches, int64_t strip) {
    int64_t low = 0;
    for (int64_t high = patches.count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        (patches.list[middle].first_strip <= strip ? low : high) = middle;
    }
    return low;
}

template <class Metric>
__global__ void __launch_bounds__(BLOCK_THREADS, WM_PATCH_BLOCKS)
    fill_patches(const wm_warp_rules rules, const wm_patches patches, int64_t end) {
    __shared__ typename Metric::Value legs[WM_BLOCK_WARPS][LEG];
    for (;;) {
        unsigned long long ticket = 0;
        if (threadIdx.x % WM_WARP == 0) ticket = atomicAdd(patches.ticket, 1ULL);
        const auto strip = int64_t(__shfl_sync(WM_ALL_LANES, ticket, 0));
        if (strip >= end) return;
        const int64_t number = patch_of(patches, strip);
        const wm_card_patch work = patches.list[number];
        const int top = int(strip - work.first_strip) * WM_WARP * Metric::ROWS;
        if (top < work.patch.rows)
            fill_strip<Metric>(rules, work, top, patches.progress + strip, legs[threadIdx.x / WM_WARP],
                               patches.sums + number);
    }
}

template <class T>
__global__ void make_patches(const wm_warp_rules rules, const wm_pairs pairs, const wm_patches patches,
                             char *edges, int64_t edge_bytes) {
    const int64_t item = own_item();
    if (item >= pairs.count) return;
    const Pair pair = Pair::of(pairs, item);
    wm_card_patch work = {};
    work.patch.a = Pair::samples<T>(pairs.a, pair.a, rules.channels);
    work.patch.b = Pair::samples<T>(pairs.b, pair.b, rules.channels);
    work.patch.rows = pair.is_wanted(pairs) ? pair.a.length : 0;
    work.patch.columns = pair.b.length;
    work.patch.band = wm_band_of(rules.radius, pair.a.length, pair.b.length);
    work.scalers = pair.scalers<T>(pairs, rules.channels);
    work.edge = edges + item * edge_bytes;
    work.first_strip = item * (patches.strips / patches.count);
    patches.list[item] = work;
}

__global__ void deliver_sums(const wm_warp_rules rules, const wm_pairs pairs, const double *sums) {
    const int64_t item = own_item();
    if (item >= pairs.count) return;
    const Pair pair = Pair::of(pairs, item);
    if (pair.is_wanted(pairs)) pair.deliver(pairs, rules, sums[item]);
}

template <class T>
__global__ void make_infinite(T *cells, int64_t count) {
    if (own_item() < count) cells[own_item()] = ENDLESS<T>;
}

} // namespace

int wm_launch_patches(wm_stream stream, const wm_warp_rules *rules, const wm_patches *patches, int64_t end,
                      int32_t blocks) {
    return with_metric(*rules, [&](auto tag) {
        WM_LAUNCH(fill_patches<typename decltype(tag)::Type>, blocks, BLOCK_THREADS, 0, stream, *rules,
                  *patches, end);
    });
}

int wm_launch_patching(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                       const wm_patches *patches, char *edges, int64_t edge_bytes) {
    return with_type(*rules, [&](auto tag) {
        WM_LAUNCH(make_patches<typename decltype(tag)::Type>, blocks_for(pairs->count), BLOCK_THREADS, 0,
                  stream, *rules, *pairs, *patches, edges, edge_bytes);
    });
}

int wm_launch_delivery(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                       const double *sums) {
    WM_LAUNCH(deliver_sums, blocks_for(pairs->count), BLOCK_THREADS, 0, stream, *rules, *pairs, sums);
    return cudaGetLastError();
}

int wm_launch_infinities(wm_stream stream, const wm_warp_rules *rules, void *cells, int64_t count) {
    if (count == 0) return cudaSuccess;
    return with_type(*rules, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        WM_LAUNCH(make_infinite<T>, blocks_for(count), BLOCK_THREADS, 0, stream, static_cast<T *>(cells),
                  count);
    });
}
