// What a sieve does before it fills any matrix: the scalers of windows, and a lower bound for each pair.
//
// The bound is Keogh and Ratanamahatana's (2005): a candidate's sample costs at least its distance from the
// range of the query's samples that it may meet. The first and the last must meet the query's own. Terms are
// added in a path's order, so the bound needs no allowance for rounding; see rules.h.
#include "dtw/cuda/pair.cuh"

namespace {

using namespace dtw;

// One pass of the doubling in moments.h, over values, whose channels lie side by side.
struct Doubling {
    const wm_moments *blocks; // NULL when they are single values
    wm_moments *doubled, *windows;
    int64_t doubled_count, window_count;
    int64_t block_values; // from a block to the one that follows it
    int64_t taken_at;     // from a window to the block that it takes, or negative if it takes none
    wm_merger halves, taking;
    int32_t length;
    bool is_first_taken, is_last;
};

__device__ __forceinline__ void make_scaler(wm_scaler32 &scaler, wm_moments moments, int32_t count) {
    scaler = wm_scaler32_of(moments, count);
}
__device__ __forceinline__ void make_scaler(wm_scaler64 &scaler, wm_moments moments, int32_t count) {
    scaler = wm_scaler64_of(moments, count);
}

template <class T>
__global__ void double_blocks(const T *values, const Doubling pass, Scaler<T> *scalers) {
    const auto block = [&](int64_t i) { return pass.blocks ? pass.blocks[i] : wm_moments{values[i], 0}; };
    const int64_t i = own_item();
    if (i < pass.doubled_count)
        pass.doubled[i] = wm_merge_moments(pass.halves, block(i), block(i + pass.block_values));
    if (i >= pass.window_count || pass.taken_at < 0) return;
    wm_moments window = block(i + pass.taken_at);
    if (!pass.is_first_taken) window = wm_merge_moments(pass.taking, window, pass.windows[i]);
    if (pass.is_last)
        make_scaler(scalers[i], window, pass.length);
    else
        pass.windows[i] = window;
}

template <class T>
struct alignas(2 * sizeof(T)) Range {
    T lowest, highest;

    __device__ __forceinline__ T distance(T x) const {
        const T raised = x < lowest ? lowest : x;
        return x - (raised > highest ? highest : raised);
    }
};

// The band is the widest that any candidate has with the query.
template <class T>
__global__ void make_envelopes(const wm_warp_rules rules, const wm_pairs pairs, Range<T> *envelopes) {
    const int64_t item = own_item(), values = int64_t{pairs.a.longest} * rules.channels;
    if (item >= pairs.b_count * values) return;
    const wm_span query = wm_rack_span(&pairs.b, pairs.b_first + int(item / values));
    const T *b = Pair::samples<T>(pairs.b, query, rules.channels) + item % rules.channels;
    const int64_t i = item % values / rules.channels, radius = min(rules.radius, int64_t{query.length});
    const int64_t first = max(i + min(query.length - pairs.a.longest, 0) - radius, int64_t{0});
    const int64_t last = min(i + max(query.length - pairs.a.shortest, 0) + radius, query.length - int64_t{1});
    Range<T> range = {b[first * rules.channels], b[first * rules.channels]};
    for (int64_t j = first + 1; i > 0 && j <= last; j++) {
        const T y = b[j * rules.channels];
        range = {y < range.lowest ? y : range.lowest, y > range.highest ? y : range.highest};
    }
    envelopes[item] = range;
}

template <class T>
struct Bound {
    const T *a;
    const Scaler<T> *scalers;
    const Range<T> *envelope;
    int channels;
    bool absolute;
    T sum = 0;

    // Adds `count` samples of one channel.
    template <int COUNT>
    __device__ __forceinline__ void add_run(Scaler<T> scaler, int first) {
#pragma unroll
        for (int i = first; i < first + COUNT; i++)
            sum = add_cost(absolute, envelope[i].distance(scaled(scaler, a[i])), sum);
    }

    // Adds a sample, which meets `b` if that is given.
    __device__ __forceinline__ void add_sample(int i, const T *b) {
        T cost = channels == 1 ? sum : T(0);
        for (int channel = 0; channel < channels; channel++) {
            const int64_t at = int64_t{i} * channels + channel;
            const T x = scaled(scaler_at<T>(scalers, channel), a[at]);
            cost = add_cost(absolute, b ? x - b[channel] : envelope[at].distance(x), cost);
        }
        sum = channels == 1 ? cost : cost + sum;
    }
};

template <class T>
__device__ __forceinline__ bool is_contender(const wm_warp_rules &rules, const wm_pairs &pairs,
                                             const Range<T> *envelopes) {
    constexpr int RUN = 16; // samples between looks at the cutoff
    const Pair pair = Pair::of(pairs, own_item());
    const int channels = rules.channels, last = pair.a.length - 1;
    const double cutoff = pairs.cutoffs[pair.b.number];
    Bound<T> bound = {Pair::samples<T>(pairs.a, pair.a, channels), pair.scalers<T>(pairs, channels),
                      envelopes + int64_t{pair.b_place} * pairs.a.longest * channels, channels,
                      rules.absolute};
    const Scaler<T> scaler = scaler_at<T>(bound.scalers, 0);
    int i = 0;
    for (; channels == 1 && i + RUN <= last && bound.sum <= cutoff; i += RUN)
        bound.template add_run<RUN>(scaler, i);
    for (; i < last && bound.sum <= cutoff; i++) bound.add_sample(i, nullptr);
    bound.add_sample(last,
                     Pair::samples<T>(pairs.b, pair.b, channels) + (pair.b.length - int64_t{1}) * channels);
    return pair.may_pass(pairs, bound.sum);
}

// A warp's contenders stay together, since neighbouring windows share their samples and their fates.
template <class T>
__global__ void list_contenders(const wm_warp_rules rules, const wm_pairs pairs, const Range<T> *envelopes,
                                uint32_t *list, uint32_t *listed) {
    const bool contends = own_item() < pairs.count && is_contender(rules, pairs, envelopes);
    const unsigned lane = threadIdx.x % WM_WARP, contenders = __ballot_sync(WM_ALL_LANES, contends);
    unsigned first = 0;
    if (lane == 0 && contenders) first = atomicAdd(listed, unsigned(__popc(contenders)));
    first = __shfl_sync(WM_ALL_LANES, first, 0);
    if (contends) list[first + unsigned(__popc(contenders & ((1U << lane) - 1)))] = uint32_t(own_item());
}

} // namespace

int wm_launch_scalers(wm_stream stream, const wm_warp_rules *rules, const void *samples, int32_t count,
                      int32_t length, void *moments, void *scalers) {
    const int64_t channels = rules->channels, span = int64_t{count} + length - 1;
    wm_moments *const halves[2] = {static_cast<wm_moments *>(moments),
                                   static_cast<wm_moments *>(moments) + span * channels};
    Doubling pass = {};
    pass.windows = halves[1] + span * channels;
    pass.window_count = count * channels;
    pass.length = length;
    int error = cudaSuccess;
    for (int64_t block = 1, level = 0; block <= length && error == cudaSuccess; block *= 2, level++) {
        const int64_t taken = length % block;
        pass.is_last = 2 * block > length;
        pass.is_first_taken = taken == 0;
        pass.doubled = halves[level % 2];
        pass.doubled_count = pass.is_last ? 0 : (span - 2 * block + 1) * channels;
        pass.block_values = block * channels;
        pass.taken_at = length & block ? (length - taken - block) * channels : -1;
        pass.halves = wm_merger_of(double(block), double(block));
        pass.taking = wm_merger_of(double(block), double(taken));
        error = with_type(*rules, [&](auto tag) {
            using T = typename decltype(tag)::Type;
            WM_LAUNCH(double_blocks<T>, blocks_for(span * channels), BLOCK_THREADS, 0, stream,
                      static_cast<const T *>(samples), pass, static_cast<Scaler<T> *>(scalers));
        });
        pass.blocks = pass.doubled;
    }
    return error;
}

int wm_launch_envelopes(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                        void *envelopes) {
    const int64_t count = int64_t{pairs->b_count} * pairs->a.longest * rules->channels;
    return with_type(*rules, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        WM_LAUNCH(make_envelopes<T>, blocks_for(count), BLOCK_THREADS, 0, stream, *rules, *pairs,
                  static_cast<Range<T> *>(envelopes));
    });
}

int wm_launch_bounds(wm_stream stream, const wm_warp_rules *rules, const wm_pairs *pairs,
                     const void *envelopes, uint32_t *list, uint32_t *listed) {
    return with_type(*rules, [&](auto tag) {
        using T = typename decltype(tag)::Type;
        WM_LAUNCH(list_contenders<T>, blocks_for(pairs->count), BLOCK_THREADS, 0, stream, *rules, *pairs,
                  static_cast<const Range<T> *>(envelopes), list, listed);
    });
}
