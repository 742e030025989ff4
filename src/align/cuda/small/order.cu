// A counting sort of a pass's matrices, largest first, that leaves out those with nothing to do.
#include "align/cuda/small/matrix.cuh"

using namespace small;

namespace {

constexpr int THREADS = 256;
constexpr uint32_t NO_BIN = ~0U;

__host__ __device__ int matrix_count(const wm_small_work &work, wm_small_pass pass) {
    return pass == WM_END_PASS ? work.count * work.strands : work.count;
}

__device__ uint32_t bin_of(const wm_small_work &work, wm_small_pass pass, int number) {
    if (number >= matrix_count(work, pass)) return NO_BIN;
    if (pass == WM_BEGIN_PASS && !Box(work, number).needs_begin(work)) return NO_BIN;
    if (pass == WM_PATH_PASS && work.path_lengths[number] >= 0) return NO_BIN;
    const Matrix matrix = matrix_of(work, pass, number);
    int columns = min(matrix.columns.length, matrix.rows.length + matrix.diagonals.highest);
    // The search for a begin stops there, and a low local score is seldom far from it.
    if (pass == WM_BEGIN_PASS && work.mode == WM_LOCAL) columns = min(columns, matrix.score);
    const int size = wm_length_bucket(matrix.rows.length, WM_ROW_PRECISION) * work.column_buckets +
                     wm_length_bucket(columns, WM_COLUMN_PRECISION);
    return uint32_t((matrix.kind(work, pass) + 1) * wm_bins_of_a_kind(&work) - 1 - size);
}

// Reads tend to fall into one bin, so the lanes of a bin count themselves together.
__global__ void count_bins(const __grid_constant__ wm_small_work work, wm_small_pass pass) {
    const int number = int(blockIdx.x * THREADS + threadIdx.x), lane = number % WM_WARP;
    const uint32_t bin = bin_of(work, pass, number), peers = __match_any_sync(WM_ALL_LANES, bin);
    const int leader = __ffs(int(peers)) - 1;
    uint32_t first =
        lane == leader && bin != NO_BIN ? atomicAdd(work.bin_ends + bin, uint32_t(__popc(peers))) : 0;
    first = __shfl_sync(WM_ALL_LANES, first, leader);
    if (number < matrix_count(work, pass))
        work.ranks[number] = {bin, first + uint32_t(__popc(peers & ((1U << lane) - 1)))};
}

__global__ void deal_into_bins(const __grid_constant__ wm_small_work work, wm_small_pass pass) {
    const int number = int(blockIdx.x * THREADS + threadIdx.x);
    if (number >= matrix_count(work, pass)) return;
    const wm_rank rank = work.ranks[number];
    if (rank.bin != NO_BIN)
        work.order[(rank.bin ? work.bin_ends[rank.bin - 1] : 0) + rank.among_equals] = uint32_t(number);
}

// One block is enough, since other workers' kernels have the rest of the card meanwhile.
__global__ void add_up(uint32_t *numbers, int count) {
    constexpr int EACH = 16, WARPS = THREADS / WM_WARP;
    __shared__ uint32_t warp_sums[WARPS];
    const int lane = int(threadIdx.x) % WM_WARP, warp = int(threadIdx.x) / WM_WARP;
    uint32_t carried = 0;
    for (int tile = 0; tile < count; tile += THREADS * EACH) {
        const int first = tile + int(threadIdx.x) * EACH;
        uint32_t sums[EACH], own = 0;
#pragma unroll
        for (int k = 0; k < EACH; k++) sums[k] = own += first + k < count ? numbers[first + k] : 0;
        uint32_t through = own;
        for (int reach = 1; reach < WM_WARP; reach *= 2) {
            const uint32_t earlier = __shfl_up_sync(WM_ALL_LANES, through, unsigned(reach));
            if (lane >= reach) through += earlier;
        }
        if (lane == WM_WARP - 1) warp_sums[warp] = through;
        __syncthreads();
        uint32_t before = 0;
        for (int other = 0; other < WARPS; other++) {
            if (other == warp) before = carried + through - own;
            carried += warp_sums[other];
        }
#pragma unroll
        for (int k = 0; k < EACH; k++)
            if (first + k < count) numbers[first + k] = before + sums[k];
        __syncthreads();
    }
}

} // namespace

int wm_launch_running_sums(uint32_t *numbers, int32_t count, wm_stream stream) {
    WM_LAUNCH(add_up, 1, THREADS, 0, stream, numbers, count);
    return cudaGetLastError();
}

int wm_launch_small_order(const wm_small_work *work, wm_small_pass pass, wm_stream stream) {
    const int bins = WM_LANE_KINDS * wm_bins_of_a_kind(work),
              blocks = (matrix_count(*work, pass) + THREADS - 1) / THREADS;
    int error = cudaMemsetAsync(work->bin_ends, 0, size_t(bins) * sizeof *work->bin_ends, stream);
    if (error) return error;
    WM_LAUNCH(count_bins, blocks, THREADS, 0, stream, *work, pass);
    error = cudaGetLastError();
    if (!error) error = wm_launch_running_sums(work->bin_ends, bins, stream);
    if (error) return error;
    WM_LAUNCH(deal_into_bins, blocks, THREADS, 0, stream, *work, pass);
    return cudaGetLastError();
}
