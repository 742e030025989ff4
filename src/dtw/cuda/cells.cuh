// One cell of the recurrence in rules.h, for each type, cost and number of channels.
#ifndef WM_DTW_CUDA_CELLS_CUH
#define WM_DTW_CUDA_CELLS_CUH

#include <cmath>
#include <type_traits>

#include "dtw/cuda/kernels.h"
#include "dtw/moments.h"
#include "runtime/cuda/kernel.cuh"

namespace dtw {

template <class T>
constexpr T ENDLESS = T(INFINITY);

__device__ __forceinline__ float fused(float a, float b, float c) { return fmaf(a, b, c); }
__device__ __forceinline__ double fused(double a, double b, double c) { return fma(a, b, c); }
__device__ __forceinline__ float magnitude(float x) { return fabsf(x); }
__device__ __forceinline__ double magnitude(double x) { return fabs(x); }

template <class T>
__device__ __forceinline__ T add_cost(bool absolute, T difference, T sum) {
    return absolute ? magnitude(difference) + sum : fused(difference, difference, sum);
}

// No cell is negative, so floats order as their bits do, and Hopper compares three in one instruction. NaN
// then lies above infinity and serves as well as it, until a cell leaves the kernel through `tidy`.
__device__ __forceinline__ float least(float a, float b, float c) {
    return __uint_as_float(__vimin3_u32(__float_as_uint(a), __float_as_uint(b), __float_as_uint(c)));
}

__device__ __forceinline__ double least(double a, double b, double c) {
    const double lower = b < a ? b : a;
    return c < lower ? c : lower;
}

template <class T>
__device__ __forceinline__ T tidy(T cell) {
    return cell < ENDLESS<T> ? cell : ENDLESS<T>;
}

// A cell that knows where its trace begins.
template <class T>
struct Labelled {
    T sum;
    int32_t label;
};

// A tie goes to the earlier argument.
template <class T>
__device__ __forceinline__ Labelled<T> least(Labelled<T> a, Labelled<T> b, Labelled<T> c) {
    const T sum = least(a.sum, b.sum, c.sum);
    const int32_t later = b.sum == sum ? b.label : c.label;
    return {sum, a.sum == sum ? a.label : later};
}

template <class T>
__device__ __forceinline__ T &sum_of(T &cell) {
    return cell;
}
template <class T>
__device__ __forceinline__ T &sum_of(Labelled<T> &cell) {
    return cell.sum;
}

template <class T>
__device__ __forceinline__ T from_lane_before(T cell) {
    return __shfl_up_sync(WM_ALL_LANES, cell, 1);
}
template <class T>
__device__ __forceinline__ Labelled<T> from_lane_before(Labelled<T> cell) {
    return {from_lane_before(cell.sum), from_lane_before(cell.label)};
}

template <class T>
using Scaler = std::conditional_t<std::is_same_v<T, float>, wm_scaler32, wm_scaler64>;

__device__ __forceinline__ float scaled(wm_scaler32 scaler, float x) { return wm_scale32(scaler, x); }
__device__ __forceinline__ double scaled(wm_scaler64 scaler, double x) { return wm_scale64(scaler, x); }

// Without scalers, one that changes no value.
template <class T>
__device__ __forceinline__ Scaler<T> scaler_at(const Scaler<T> *scalers, int64_t i) {
    return scalers ? scalers[i] : Scaler<T>{0, 1, 0};
}

// A *metric* holds a lane's ROWS samples of the first series. It meets C samples of the second at a time, and
// then adds the cost of any of those cells to a sum, or makes the cell infinite if it is not `inside` the
// band.

template <class T, int K, bool ABSOLUTE>
struct OneChannel {
    using Value = T;
    static constexpr int ROWS = K;
    static constexpr bool MEETS_BY_READING = true;
    template <int OTHER>
    using WithRows = OneChannel<T, OTHER, ABSOLUTE>;

    template <int C>
    struct Meeting {
        T b[C];
    };

    struct Store {};

    T a[K];

    __device__ __forceinline__ OneChannel(const wm_warp_rules & /*rules*/, Store & /*store*/) {}

    // Only `count` of the rows from `first` exist, which may be none.
    __device__ __forceinline__ void load(const T *series, int first, int count, const Scaler<T> *scalers) {
#pragma unroll
        for (int i = 0; i < K; i++) a[i] = i < count ? __ldg(series + first + i) : T(0);
        if (!scalers) return;
        const Scaler<T> scaler = *scalers;
#pragma unroll
        for (int i = 0; i < K; i++) a[i] = scaled(scaler, a[i]);
    }

    template <int C>
    __device__ __forceinline__ Meeting<C> meet(const T *series, int column) const {
        Meeting<C> meeting;
#pragma unroll
        for (int c = 0; c < C; c++) meeting.b[c] = __ldg(series + unsigned(column) + c);
        return meeting;
    }

    template <int C>
    __device__ __forceinline__ T add(const Meeting<C> &meeting, int i, int c, T sum) const {
        return add_cost(ABSOLUTE, meeting.b[c] - a[i], sum);
    }

    // The factor is the same along a diagonal, so in floats the band costs no instruction for each cell.
    template <int C>
    __device__ __forceinline__ T add(const Meeting<C> &meeting, int i, int c, T sum, bool inside) const {
        if constexpr (std::is_same_v<T, float>)
            return add_cost(ABSOLUTE, fused(inside ? 1.0F : NAN, meeting.b[c], -a[i]), sum);
        else
            return add_cost(ABSOLUTE, meeting.b[c] - a[i], sum) + (inside ? T(0) : ENDLESS<T>);
    }
};

// The rows have weights, which take as many registers again.
template <int K>
struct Weighted : OneChannel<float, K, false> {
    using Base = OneChannel<float, K, false>;
    using Base::Base;
    template <int OTHER>
    using WithRows = Weighted<OTHER>;

    float weight[K];

    __device__ __forceinline__ void load(const float *series, int first, int count,
                                         const wm_scaler32 * /*scalers*/) {
#pragma unroll
        for (int i = 0; i < K; i++) {
            this->a[i] = i < count ? __ldg(series + 2 * int64_t{first + i}) : 0;
            weight[i] = i < count ? __ldg(series + 2 * int64_t{first + i} + 1) : 0;
        }
    }

    template <class Meeting>
    __device__ __forceinline__ float add(const Meeting &meeting, int i, int c, float sum,
                                         bool inside = true) const {
        const float cell = add_cost(false, (this->a[i] - meeting.b[c]) * weight[i], sum);
        return inside ? cell : INFINITY;
    }
};

// A meeting works out all its costs as a product of matrices would. The rows of the first channels are copied
// to local memory, where a warp's lie side by side; in their series each lane's would need a cache line of
// its own.
template <class T, int K>
struct SeveralChannels {
    using Value = T;
    static constexpr int ROWS = K;
    static constexpr bool MEETS_BY_READING = false;
    static constexpr int COPIED = 768 / (K * sizeof(T)); // a thread's usual kilobyte of stack then suffices
    template <int OTHER>
    using WithRows = SeveralChannels<T, OTHER>;

    template <int C>
    struct Meeting {
        T cost[K][C];
    };

    struct alignas(16) Channel {
        T at[K];
    };

    // Indexing an array keeps all of its struct out of registers, so the kernel holds this one.
    using Store = Channel[COPIED];

    Store &copies;
    const T *a = nullptr;
    const Scaler<T> *row_scalers = nullptr;
    int rows = 0, channels;
    bool absolute;

    __device__ __forceinline__ SeveralChannels(const wm_warp_rules &rules, Store &store)
        : copies(store), channels(rules.channels), absolute(rules.absolute) {}

    __device__ __forceinline__ Channel read(int channel) const {
        const Scaler<T> scaler = scaler_at<T>(row_scalers, channel);
        Channel x;
#pragma unroll
        for (int i = 0; i < K; i++)
            x.at[i] = i < rows ? scaled(scaler, __ldg(a + i * channels + channel)) : T(0);
        return x;
    }

    __device__ __forceinline__ void load(const T *series, int first, int count, const Scaler<T> *scalers) {
        a = count > 0 ? series + int64_t{first} * channels : series;
        rows = count;
        row_scalers = scalers;
#pragma unroll 1
        for (int channel = 0; channel < min(channels, COPIED); channel++) copies[channel] = read(channel);
    }

    template <int C>
    __device__ __forceinline__ Meeting<C> meet(const T *series, int column) const {
        Meeting<C> meeting = {};
        const T *b = series + int64_t{column} * channels;
#pragma unroll 1
        for (int channel = 0; channel < channels; channel++) {
            const Channel x = channel < COPIED ? copies[channel] : read(channel);
            T y[C];
#pragma unroll
            for (int c = 0; c < C; c++) y[c] = __ldg(b + c * channels + channel);
            if (absolute)
                accumulate<true>(meeting, x.at, y);
            else
                accumulate<false>(meeting, x.at, y);
        }
        return meeting;
    }

    template <int C>
    __device__ __forceinline__ T add(const Meeting<C> &meeting, int i, int c, T sum,
                                     bool inside = true) const {
        return inside ? meeting.cost[i][c] + sum : ENDLESS<T>;
    }

    template <bool ABSOLUTE, int C>
    static __device__ __forceinline__ void accumulate(Meeting<C> &meeting, const T (&x)[K], const T (&y)[C]) {
#pragma unroll
        for (int i = 0; i < K; i++)
#pragma unroll
            for (int c = 0; c < C; c++)
                meeting.cost[i][c] = add_cost(ABSOLUTE, y[c] - x[i], meeting.cost[i][c]);
    }
};

template <class T>
struct Tag {
    using Type = T;
};

// These call `use` with the tag of the rules' type, or of their metric with wm_lane_rows, to launch a kernel.

template <class Use>
int with_type(const wm_warp_rules &rules, Use use) {
    if (rules.wide)
        use(Tag<double>());
    else
        use(Tag<float>());
    return cudaGetLastError();
}

template <class Use>
int with_unweighted_metric(const wm_warp_rules &rules, Use use) {
    return with_type(rules, [&](auto type) {
        using T = typename decltype(type)::Type;
        constexpr int K = std::is_same_v<T, float> ? WM_TALL_LANE : WM_SHORT_LANE;
        if (rules.channels > 1)
            use(Tag<SeveralChannels<T, WM_CHANNELS_LANE>>());
        else if (rules.absolute)
            use(Tag<OneChannel<T, K, true>>());
        else
            use(Tag<OneChannel<T, K, false>>());
    });
}

template <class Use>
int with_metric(const wm_warp_rules &rules, Use use) {
    if (!rules.weighted) return with_unweighted_metric(rules, use);
    use(Tag<Weighted<WM_SHORT_LANE>>());
    return cudaGetLastError();
}

constexpr int BLOCK_THREADS = WM_BLOCK_WARPS * WM_WARP;

// For kernels with a thread for each item.
inline unsigned blocks_for(int64_t items) { return unsigned((items + BLOCK_THREADS - 1) / BLOCK_THREADS); }
__device__ __forceinline__ int64_t own_item() { return int64_t{blockIdx.x} * BLOCK_THREADS + threadIdx.x; }

} // namespace dtw

#endif
