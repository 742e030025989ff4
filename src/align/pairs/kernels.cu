#include "align/pairs/kernels.h"

#include "formats/sequences.h"
#include "runtime/cuda/kernel.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int64_t MOST_BLOCKS = 2048; // enough to fill any card

unsigned blocks_for(int64_t items) {
    const int64_t needed = items / THREADS + 1;
    return unsigned(needed < MOST_BLOCKS ? needed : MOST_BLOCKS);
}

__device__ int64_t first_item() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }
__device__ int64_t all_threads() { return int64_t{gridDim.x} * THREADS; }

__global__ void check_bounds(const __grid_constant__ wm_bounds_check job) {
    bool wrong = false;
    for (const wm_bounded_list &list : job.lists)
        for (int64_t i = first_item(); i < list.count; i += all_threads())
            wrong |= wm_is_out_of_bounds(&list, wm_integer_at(list.integers, i ? i - 1 : 0),
                                         wm_integer_at(list.integers, i));
    if (wrong) atomicMax(job.wrong, 1U);
}

// A block is one warp, and has one chunk.
__global__ void measure_chunks(const __grid_constant__ wm_measuring job) {
    __shared__ wm_chunk parts[WM_WARP];
    const int64_t begin = int64_t{blockIdx.x} * job.chunk_rows;
    const int64_t end = begin + job.chunk_rows < job.source.count ? begin + job.chunk_rows : job.source.count;
    wm_chunk sum = {};
    for (int64_t row = begin + threadIdx.x; row < end; row += WM_WARP)
        wm_add_chunk(&sum, wm_measure_pair(job.band, wm_side_letters(&job.source, WM_QUERIES, row).length,
                                           wm_side_letters(&job.source, WM_TARGETS, row).length));
    parts[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int lane = 1; lane < WM_WARP; lane++) wm_add_chunk(&sum, parts[lane]);
    job.chunks[blockIdx.x] = sum;
}

__global__ void number_rows(const __grid_constant__ wm_numbering job) {
    for (int64_t row = first_item(); row < job.source.count; row += all_threads()) {
        job.query[row] = wm_source_number(&job.source, WM_QUERIES, row);
        job.target[row] = wm_source_number(&job.source, WM_TARGETS, row);
    }
}

__global__ void splice_runs(const __grid_constant__ wm_splice job) {
    for (int64_t i = first_item(); i < job.run_count; i += all_threads())
        job.cigar[job.start + i] = job.runs[i];
    for (int64_t row = first_item(); row < job.rows; row += all_threads()) job.ends[row] += job.start;
}

__device__ bool is_allowed(uint8_t character, uint32_t allowed) {
    const unsigned rank = unsigned(character | WM_LOWER_CASE_BIT) - 'a';
    if (rank < WM_CODE_STOP) return allowed >> rank & 1U;
    return character == '*' && (allowed >> WM_CODE_STOP & 1U);
}

__global__ void scan_text(const __grid_constant__ wm_text_scan job) {
    for (int64_t i = first_item(); i < job.length; i += all_threads()) {
        if (is_allowed(job.text[i], job.allowed)) continue;
        atomicMax(job.from_end, static_cast<unsigned long long>(job.length - i));
        return;
    }
}

} // namespace

int wm_bounds_check_launch(const wm_bounds_check *check, wm_stream stream) {
    int64_t longest = 0;
    for (const wm_bounded_list &list : check->lists) longest = list.count > longest ? list.count : longest;
    WM_LAUNCH(check_bounds, blocks_for(longest), THREADS, 0, stream, *check);
    return cudaGetLastError();
}

int wm_measuring_launch(const wm_measuring *measuring, wm_stream stream) {
    WM_LAUNCH(measure_chunks, unsigned(measuring->chunk_count), WM_WARP, 0, stream, *measuring);
    return cudaGetLastError();
}

int wm_numbering_launch(const wm_numbering *numbering, wm_stream stream) {
    WM_LAUNCH(number_rows, blocks_for(numbering->source.count), THREADS, 0, stream, *numbering);
    return cudaGetLastError();
}

int wm_splice_launch(const wm_splice *splice, wm_stream stream) {
    WM_LAUNCH(splice_runs, blocks_for(splice->rows + splice->run_count), THREADS, 0, stream, *splice);
    return cudaGetLastError();
}

int wm_text_scan_launch(const wm_text_scan *scan, wm_stream stream) {
    WM_LAUNCH(scan_text, blocks_for(scan->length), THREADS, 0, stream, *scan);
    return cudaGetLastError();
}
