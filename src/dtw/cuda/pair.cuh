// One pair of a wm_pairs: which series it has, and where its result goes.
#ifndef WM_DTW_CUDA_PAIR_CUH
#define WM_DTW_CUDA_PAIR_CUH

#include "dtw/cuda/cells.cuh"

namespace dtw {

struct Pair {
    wm_span a, b;
    int a_place, b_place; // among the series that the launch takes

    static __device__ __forceinline__ Pair of(const wm_pairs &pairs, int64_t item) {
        const int64_t place = pairs.list ? pairs.list[item] : item;
        int i = int(place), j = i;
        if (pairs.order == WM_CROSSING) {
            divide(place, pairs.a_count, j, i);
        } else if (pairs.order == WM_FOLDED_TRIANGLE) {
            // Rows j and count - 1 - j of a triangle have count + 1 pairs between them.
            divide(place, pairs.a_count + 1, j, i);
            if (i > j) i -= j + 1, j = pairs.a_count - 1 - j;
        }
        return {wm_rack_span(&pairs.a, pairs.a_first + i), wm_rack_span(&pairs.b, pairs.b_first + j), i, j};
    }

    template <class T>
    static __device__ __forceinline__ const T *samples(const wm_rack &rack, wm_span span, int channels) {
        return static_cast<const T *>(rack.samples) + span.start * channels;
    }

    template <class T>
    __device__ __forceinline__ const Scaler<T> *scalers(const wm_pairs &pairs, int channels) const {
        return pairs.scalers ? static_cast<const Scaler<T> *>(pairs.scalers) + int64_t{a_place} * channels
                             : nullptr;
    }

    __device__ __forceinline__ double &result(const wm_pairs &pairs) const {
        return pairs.out[a.number * pairs.a_pitch + b.number * pairs.b_pitch];
    }

    __device__ __forceinline__ bool is_wanted(const wm_pairs &pairs) const {
        return !pairs.only_infinite || result(pairs) == ENDLESS<double>;
    }

    // Whether a pair whose sum is at least `bound` could be a find.
    __device__ __forceinline__ bool may_pass(const wm_pairs &pairs, double bound) const {
        return bound <= pairs.cutoffs[b.number] && bound < ENDLESS<double>;
    }

    __device__ __forceinline__ void deliver(const wm_pairs &pairs, const wm_warp_rules &rules,
                                            double sum) const {
        if (pairs.cutoffs) {
            if (may_pass(pairs, sum)) pairs.finds[atomicAdd(pairs.tally, 1U)] = {sum, b.number, a.number};
            return;
        }
        const double value = pairs.sums ? sum : wm_distance_of(&rules, sum);
        result(pairs) = value;
        if (pairs.mirror) pairs.mirror[a.number * pairs.b_pitch + b.number * pairs.a_pitch] = value;
        if (sum == ENDLESS<double>) atomicMax(pairs.tally, 1U);
    }

  private:
    static __device__ __forceinline__ void divide(int64_t number, int divisor, int &quotient,
                                                  int &remainder) {
        quotient = int(uint64_t(number) / unsigned(divisor));
        remainder = int(number - int64_t{quotient} * divisor);
    }
};

} // namespace dtw

#endif
