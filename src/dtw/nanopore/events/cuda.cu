// A warp takes a read through the steps of steps.h, with a lane for each of 32 points, words or events at a
// time. Its sums are of integers, so their order does not matter.
#include "dtw/nanopore/events/kernels.h"

#include "runtime/cuda/kernel.cuh"

namespace {

constexpr int READS_PER_BLOCK = 2; // few, since a block holds its place until its longest read is done

// Of the values of this lane and those before it.
template <class T>
__device__ T sum_so_far(T value, int lane) {
    for (int step = 1; step < WM_WARP; step *= 2) {
        const T before = __shfl_up_sync(WM_ALL_LANES, value, unsigned(step));
        if (lane >= step) value += before;
    }
    return value;
}

template <class T>
__device__ T of_last_lane(T value) {
    return __shfl_sync(WM_ALL_LANES, value, WM_WARP - 1);
}

__device__ int32_t find_cuts(const wm_event_rules &rules, const wm_cutting &read, int lane) {
    const int16_t *points = wm_points_of(&rules, &read);
    const int32_t words = wm_settled_words(&read);
    int32_t count = 0;
    for (int32_t word = lane; word - lane < words && count < read.most_cuts; word += WM_WARP) {
        uint32_t cuts = word < words ? wm_cuts_of_word(points, read.points, word, rules.threshold) : 0;
        const int32_t end = count + sum_so_far(__popc(cuts), lane);
        for (int32_t i = end - __popc(cuts); cuts && i < read.most_cuts; cuts &= cuts - 1)
            read.cuts[i++] = word * WM_WORD_POINTS + __ffs(int(cuts)) - 1;
        count = of_last_lane(end);
    }
    return wm_lesser(count, read.most_cuts);
}

__device__ void add_up_levels(const wm_event_rules &rules, const wm_cutting &read, int32_t events, int lane) {
    const int16_t *points = wm_points_of(&rules, &read);
    wm_level_sums before = {0, 0};
    if (lane == 0) read.sums[0] = before;
    for (int32_t event = lane; event - lane < events; event += WM_WARP) {
        const int64_t level = event < events ? wm_raw_level(points, read.cuts, event) : 0;
        const wm_level_sums sums = {before.sum + sum_so_far(level, lane),
                                    before.squares + sum_so_far(level * level, lane)};
        if (event < events) read.sums[event + 1] = sums;
        before = {of_last_lane(sums.sum), of_last_lane(sums.squares)};
    }
}

__global__ void segment(const __grid_constant__ wm_event_rules rules, const wm_cutting *reads, int32_t count,
                        wm_read_events *outcomes) {
    const int lane = int(threadIdx.x % WM_WARP);
    const int64_t number = int64_t{blockIdx.x} * READS_PER_BLOCK + threadIdx.x / WM_WARP;
    if (number >= count) return;
    const wm_cutting read = reads[number];
    for (int32_t i = lane; i < read.points && rules.stride > 1; i += WM_WARP) wm_pool_point(&rules, &read, i);
    __syncwarp();
    const int32_t events = wm_greater(find_cuts(rules, read, lane) - 1, 0);
    __syncwarp();
    add_up_levels(rules, read, events, lane);
    __syncwarp();
    const wm_used_events used = wm_choose_events(&rules, &read, events);
    for (int32_t i = lane; i <= used.count; i += WM_WARP) wm_write_event(&rules, &read, used, i);
    if (lane == 0) outcomes[number] = wm_outcome_of(&rules, &read, used);
}

} // namespace

int wm_segment_launch(const wm_event_rules *rules, const wm_cutting *reads, int32_t count,
                      wm_read_events *outcomes, wm_stream stream) {
    const unsigned blocks = unsigned((count - 1) / READS_PER_BLOCK + 1);
    WM_LAUNCH(segment, blocks, READS_PER_BLOCK * WM_WARP, 0, stream, *rules, reads, count, outcomes);
    return cudaGetLastError();
}
