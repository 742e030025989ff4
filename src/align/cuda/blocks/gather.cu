// Puts the live parts of the blocks' edges end to end, so that one copy takes them all to the host.
#include "align/cuda/blocks/relay.cuh"

using namespace blocks;

namespace {

constexpr int THREADS = 256;

// Labels have the shape of cells.
template <bool LABELLED>
__global__ void gather(const __grid_constant__ wm_block_work work) {
    const wm_staged_block &staged = work.blocks[blockIdx.x];
    const wm_block &block = staged.block;
    wm_block_report &report = work.block_reports[blockIdx.x];
    const Window bottom = Window::of(work.strip_reports[staged.first_strip + staged.strips - 1].window);
    const int bottoms = staged.wants_bottom ? max(bottom.end - bottom.begin, 0) : 0;
    const int right_begin = block.rows - report.right_from_end,
              rights = max(report.right_end - right_begin, 0);
    if (threadIdx.x == 0) {
        report.bottom_begin = bottom.begin;
        report.bottom_end = bottom.begin + bottoms;
        report.gathered_at =
            int64_t(atomicAdd(&work.tally->gathered, Word(bottoms + rights) * (1 + LABELLED)));
    }
    __syncthreads();

    wm_edge_cell *out = work.gathered + report.gathered_at;
    for (int k = int(threadIdx.x); k < bottoms; k += THREADS) {
        const Entry<LABELLED> entry = Tagged<LABELLED>::read(staged.relay, bottom.begin + k).entry();
        out[k] = {entry.h, entry.gap};
        if constexpr (LABELLED) out[bottoms + k] = {entry.h_label, entry.gap_label};
    }
    out += bottoms * (1 + LABELLED);
    for (int k = int(threadIdx.x); k < rights; k += THREADS) {
        out[k] = block.right.cells[right_begin + k];
        if (LABELLED)
            out[rights + k] = {block.right.labels[right_begin + k].h,
                               block.right.labels[right_begin + k].gap};
    }
}

} // namespace

int wm_launch_gather(const wm_block_work *work, wm_stream stream) {
    const auto kernel = work->labelled ? gather<true> : gather<false>;
    WM_LAUNCH(kernel, work->block_count, THREADS, 0, stream, *work);
    return cudaGetLastError();
}
