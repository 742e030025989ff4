#include "dtw/signal/kernels.h"

#include "runtime/cuda/kernel.cuh"

namespace {

constexpr int THREADS = 128;
constexpr int64_t MOST_BLOCKS = 8192; // enough to fill any card

unsigned blocks_for(int64_t items, int64_t per_block, int64_t most = MOST_BLOCKS) {
    const int64_t needed = items > 0 ? (items - 1) / per_block + 1 : 1;
    return unsigned(needed < most ? needed : most);
}

__global__ void sum_up(const __grid_constant__ wm_summary_level job, int64_t results) {
    for (int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x; i < results;
         i += int64_t{gridDim.x} * THREADS)
        wm_sum_up(&job, i);
}

// Portions lie along the grid's y, and their values along its x.
__global__ void pour(const __grid_constant__ wm_pouring job) {
    for (int64_t p = blockIdx.y; p < job.count; p += gridDim.y) {
        const wm_portion portion = job.portions[p];
        for (int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x; i < portion.room;
             i += int64_t{gridDim.x} * THREADS)
            wm_pour_value(&job, portion, i);
    }
}

} // namespace

int wm_summary_launch(const wm_summary_level *level, wm_stream stream) {
    const int64_t results = wm_runs_in(level->items) * level->channels;
    WM_LAUNCH(sum_up, blocks_for(results, THREADS), THREADS, 0, stream, *level, results);
    return cudaGetLastError();
}

int wm_pouring_launch(const wm_pouring *pouring, int64_t most_room, wm_stream stream) {
    constexpr int VALUES_PER_THREAD = 16;
    const unsigned across = blocks_for(most_room, VALUES_PER_THREAD * THREADS);
    const dim3 grid(across, blocks_for(pouring->count, 1, MOST_BLOCKS / across));
    WM_LAUNCH(pour, grid, THREADS, 0, stream, *pouring);
    return cudaGetLastError();
}
