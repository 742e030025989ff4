// From the rows of a source to the pairs of a batch, with a thread for each.
#include "align/cuda/small/listing.h"

#include "runtime/cuda/kernel.cuh"

namespace {

constexpr int THREADS = 256;

// Paths may lie in any order, so each warp takes room for its own with one atomic.
__device__ uint32_t take_words(uint32_t *taken, uint32_t words) {
    const int lane = int(threadIdx.x) % WM_WARP;
    uint32_t through = words;
    for (int reach = 1; reach < WM_WARP; reach *= 2) {
        const uint32_t earlier = __shfl_up_sync(WM_ALL_LANES, through, unsigned(reach));
        if (lane >= reach) through += earlier;
    }
    const uint32_t first = lane == WM_WARP - 1 ? atomicAdd(taken, through) : 0;
    return __shfl_sync(WM_ALL_LANES, first, WM_WARP - 1) + through - words;
}

__global__ void list_pairs(const __grid_constant__ wm_small_listing job) {
    const int pair = int(blockIdx.x * THREADS + threadIdx.x);
    wm_seq query = {}, target = {};
    if (pair < job.count) {
        query = wm_side_letters(&job.source, WM_QUERIES, job.first_row + pair);
        target = wm_side_letters(&job.source, WM_TARGETS, job.first_row + pair);
    }
    const uint32_t words = wm_path_words(uint32_t(query.length + target.length));
    const uint32_t path_at = job.path_words_taken ? take_words(job.path_words_taken, words) : 0;
    if (pair < job.count)
        job.pairs[pair] = {query.codes, target.codes, uint16_t(query.length), uint16_t(target.length),
                           path_at};
}

} // namespace

int wm_launch_small_listing(const wm_small_listing *listing, wm_stream stream) {
    WM_LAUNCH(list_pairs, (listing->count + THREADS - 1) / THREADS, THREADS, 0, stream, *listing);
    return cudaGetLastError();
}
