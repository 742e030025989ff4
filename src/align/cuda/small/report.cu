// From what the passes found to rows and CIGARs, with a thread for each pair.
#include "align/cuda/small/matrix.cuh"

using namespace small;

namespace {

constexpr int THREADS = 256;

// Calls visit(word, steps, starts) for each word of a pair's path. The last two have a bit for each step that
// exists, and for each that starts a run.
template <class Visit>
__device__ void read_path(const wm_small_work &work, int pair, Visit visit) {
    const wm_path_word *path = work.paths + work.pairs[pair].path_at;
    const int length = work.path_lengths[pair];
    wm_path_word before = {};
    for (int done = 0; done < length; done += WM_WARP) {
        const wm_path_word word = path[done / WM_WARP];
        const uint32_t steps = ~0U >> max(done + WM_WARP - length, 0);
        const uint32_t changes = (word.gap ^ __funnelshift_l(before.gap, word.gap, 1)) |
                                 (word.other ^ __funnelshift_l(before.other, word.other, 1));
        visit(word, steps, (changes | (done == 0)) & steps);
        before = word;
    }
}

__device__ int own_pair() { return int(blockIdx.x * THREADS + threadIdx.x); }

__global__ void count_runs(const __grid_constant__ wm_small_work work) {
    const int pair = own_pair();
    if (pair >= work.count) return;
    int runs = 0;
    read_path(work, pair,
              [&](wm_path_word /*word*/, uint32_t /*steps*/, uint32_t starts) { runs += __popc(starts); });
    work.run_ends[pair] = uint32_t(runs);
}

__device__ void count_steps(const wm_small_work &work, int pair, wm_small_row &row) {
    int matches = 0, mismatches = 0;
    read_path(work, pair, [&](wm_path_word word, uint32_t steps, uint32_t starts) {
        matches += __popc(steps & ~word.gap & ~word.other);
        mismatches += __popc(steps & ~word.gap & word.other);
        row.gap_opens += uint32_t(__popc(starts & word.gap));
        row.gap_letters += uint32_t(__popc(steps & word.gap));
    });
    row.matches = uint16_t(matches);
    row.mismatches = uint16_t(mismatches);
    row.cigar_end = work.run_ends[pair];
    if (pair == work.count - 1) work.tally->run_count = row.cigar_end;
}

__global__ void write_rows(const __grid_constant__ wm_small_work work) {
    const int pair = own_pair();
    if (pair >= work.count) return;
    const Box box(work, pair);
    const int length = work.pairs[pair].query_length;
    wm_small_row row = {};
    row.score = box.score;
    row.strand = box.minus ? -1 : +1;
    row.query_begin = uint16_t(box.minus ? length - box.bottom : box.top);
    row.query_end = uint16_t(box.minus ? length - box.top : box.bottom);
    row.target_begin = uint16_t(box.left);
    row.target_end = uint16_t(box.right);
    if (work.detail == WM_DETAIL_CIGAR) count_steps(work, pair, row);
    if (work.rows)
        work.rows[pair] = row;
    else
        wm_store_small_row(&work.columns, pair, &row);
}

__device__ uint32_t operation_at(wm_path_word word, int step) {
    const bool other = word.other >> step & 1;
    if (word.gap >> step & 1) return other ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION;
    return other ? WM_CIGAR_MISMATCH : WM_CIGAR_MATCH;
}

// The path runs backwards, and so does the writing.
__global__ void write_runs(const __grid_constant__ wm_small_work work, uint32_t *runs) {
    const int pair = own_pair();
    if (pair >= work.count) return;
    uint32_t *next = runs + work.run_ends[pair], operation = 0;
    int run_start = 0, word_start = 0;
    const auto end_run = [&](int at) {
        if (at > run_start) *--next = uint32_t(at - run_start) << 4 | operation;
        run_start = at;
    };
    read_path(work, pair, [&](wm_path_word word, uint32_t /*steps*/, uint32_t starts) {
        for (; starts; starts &= starts - 1) {
            const int step = __ffs(int(starts)) - 1;
            end_run(word_start + step);
            operation = operation_at(word, step);
        }
        word_start += WM_WARP;
    });
    end_run(work.path_lengths[pair]);
}

int blocks_for(const wm_small_work &work) { return (work.count + THREADS - 1) / THREADS; }

} // namespace

int wm_launch_small_rows(const wm_small_work *work, wm_stream stream) {
    if (work->detail == WM_DETAIL_CIGAR) {
        WM_LAUNCH(count_runs, blocks_for(*work), THREADS, 0, stream, *work);
        int error = cudaGetLastError();
        if (!error) error = wm_launch_running_sums(work->run_ends, work->count, stream);
        if (error) return error;
    }
    WM_LAUNCH(write_rows, blocks_for(*work), THREADS, 0, stream, *work);
    return cudaGetLastError();
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes them
int wm_launch_small_runs(const wm_small_work *work, uint32_t *runs, wm_stream stream) {
    WM_LAUNCH(write_runs, blocks_for(*work), THREADS, 0, stream, *work, runs);
    return cudaGetLastError();
}
