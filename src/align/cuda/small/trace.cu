// The path through each pair's box.
//
// Most reads have no gap, and a box whose diagonal has the score needs no matrix. Any other is crossed once
// for the edges between its stripes. Then each stripe, from the last, is crossed again as far as the column
// where the traceback stands, noting four bits for each cell, and the traceback walks through it. So memory
// holds the choices of only one stripe.
#include "align/cuda/small/lease.cuh"
#include "align/cuda/small/stripe.cuh"

using namespace small;

namespace {

constexpr int DIAGONAL_THREADS = 256;

__device__ __forceinline__ bool identical(const wm_small_work &work, int row_code, int column_code) {
    return __ldg(work.tables->identical + row_code) >> column_code & 1;
}

// A warp for each pair. If the diagonal is a best path, so is each of its prefixes, and the traceback takes
// it.
__global__ void try_diagonals(const __grid_constant__ wm_small_work work) {
    const int pair = int(blockIdx.x * DIAGONAL_THREADS + threadIdx.x) / WM_WARP,
              lane = int(threadIdx.x) % WM_WARP;
    if (pair >= work.count) return;
    const Matrix matrix = boxed_matrix(work, pair);
    const int length = matrix.rows.length;
    const bool possible = length == matrix.columns.length && !matrix.end_gap;
    wm_path_word *path = work.paths + work.pairs[pair].path_at;
    int32_t score = 0;
    for (int done = 0; possible && done < length; done += WM_WARP) {
        const int i = length - done - lane;
        const int row = matrix.rows.code(work, i), column = matrix.columns.code(work, i);
        if (i > 0) score += __ldg(&work.tables->substitution[row][column]);
        const uint32_t others = __ballot_sync(WM_ALL_LANES, i > 0 && !identical(work, row, column));
        if (lane == 0) path[done / WM_WARP] = {0, others};
    }
    for (int flip = 1; flip < WM_WARP; flip *= 2) score += __shfl_xor_sync(WM_ALL_LANES, score, flip);
    if (lane == 0) work.path_lengths[pair] = possible && score == matrix.score ? length : -1;
}

// A bit for each of a lane's rows in one column, the last row lowest.
struct alignas(WM_CHOICE_BYTES) Choices {
    uint32_t not_diagonal, not_deletion;
    uint32_t deletion_goes_on, insertion_goes_on; // a gap that arrives from the next cell cannot close here
};

struct Bystander {
    __device__ __forceinline__ void cell(int /*k*/, Cells /*h*/, Cells /*matched*/, Cells /*from_left*/,
                                         Cells /*opened*/, Cells /*e*/, Cells /*f*/) const {}
    __device__ __forceinline__ void column(const Cells * /*h*/, int /*j*/, bool /*in_span*/) const {}
    static __device__ __forceinline__ int last_column(int /*reached*/) { return WM_SMALL_LENGTH; }
};

// The lanes of a group write side by side at each step.
struct Notebook {
    Choices *steps;
    int first_column;

    __device__ __forceinline__ Choices &at(int lane, int j) const {
        return steps[(j - first_column + lane) * WM_GROUP_LANES + lane];
    }
};

struct Scribe : Bystander {
    Notebook notebook;
    Choices choices;

    static __device__ __forceinline__ void note_if_less(uint32_t &bits, Cells a, Cells b) {
        bits = __funnelshift_l(a - b, bits, 1);
    }
    __device__ __forceinline__ void cell(int /*k*/, Cells h, Cells matched, Cells from_left, Cells opened,
                                         Cells e, Cells f) {
        note_if_less(choices.not_diagonal, matched, h);
        note_if_less(choices.not_deletion, from_left, h);
        note_if_less(choices.deletion_goes_on, opened, e);
        note_if_less(choices.insertion_goes_on, opened, f);
    }
    __device__ __forceinline__ void column(const Cells * /*h*/, int j, bool in_span) const {
        if (in_span) notebook.at(lane_in_group(), j) = choices;
    }
};

// Every lane of a group follows the traceback, and the first writes it down.
struct Walker {
    wm_path_word *path;
    int i, j;
    int gap = 0; // the kind that the latest step was, if any
    int length = 0;
    wm_path_word word = {};

    // For 1 to WM_GROUP_LANES steps.
    __device__ __forceinline__ void append(int steps, uint32_t gaps, uint32_t others) {
        const int used = length % WM_WARP;
        word = {word.gap | gaps << used, word.other | others << used};
        if (used + steps >= WM_WARP) {
            if (lane_in_group() == 0) path[length / WM_WARP] = word;
            word = {gaps >> (WM_WARP - used), others >> (WM_WARP - used)};
        }
        length += steps;
    }

    __device__ __forceinline__ void take_gap(int kind) {
        const bool insertion = kind == WM_CIGAR_INSERTION;
        append(1, 1, insertion);
        i -= insertion;
        j -= !insertion;
        gap = kind;
    }

    // Bit k of each argument is for the cell k places up the diagonal.
    __device__ __forceinline__ void decide(uint32_t diagonals, uint32_t others, uint32_t gaps_going_on,
                                           uint32_t insertions) {
        if (gaps_going_on & 1) return take_gap(gap);
        if (!(diagonals & 1)) return take_gap(insertions & 1 ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION);
        const int steps = __ffs(int(~diagonals)) - 1;
        append(steps, 0, others & ((1U << steps) - 1));
        i -= steps;
        j -= steps;
        gap = 0;
    }

    // For the whole warp at once. The lanes look up the diagonal together, so a run of matches costs one
    // wait.
    __device__ WM_NOT_INLINE void walk(const Course<Wide> &course, Notebook notebook, int top, int height) {
        const Matrix &matrix = course.matrices[0];
        const auto inside = [&](int up) { return i - up >= max(top, 1) && j - up > 0; };
        while (__any_sync(WM_ALL_LANES, inside(0))) {
            const int up = lane_in_group(), row = i - up - top;
            const Choices choices = inside(up) ? notebook.at(row / height, j - up) : Choices{~0U, 0, 0, 0};
            const auto is_set = [&](uint32_t bits) {
                return bits >> (height - 1 - max(row, 0) % height) & 1;
            };
            const bool same = identical(course.work, matrix.rows.code(course.work, i - up),
                                        matrix.columns.code(course.work, j - up));
            const uint32_t going_on =
                gap == WM_CIGAR_DELETION ? choices.deletion_goes_on : choices.insertion_goes_on;

            const uint32_t diagonals = group_ballot(!is_set(choices.not_diagonal));
            const uint32_t others = group_ballot(!same);
            const uint32_t gaps_going_on = group_ballot(gap && is_set(going_on));
            const uint32_t insertions = group_ballot(is_set(choices.not_deletion));
            if (inside(0)) decide(diagonals, others, gaps_going_on, insertions);
        }
    }

    __device__ __forceinline__ void follow_border() {
        while (i + j > 0) take_gap(i > 0 ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION);
        if (lane_in_group() == 0 && length % WM_WARP) path[length / WM_WARP] = word;
    }
};

// Stripes are numbered up from the last. A group whose matrix has fewer than its neighbours' sits some out.
struct Traceback {
    const Course<Wide> &course;
    int stripes, width;
    Choices *choices;
    Edge *edges; // `width` for the top of each stripe but the first
    Walker walker;

    struct Plan {
        int top[1];
        Span span;
        Relay relay;
    };

    __device__ __forceinline__ Plan plan(int number, int rows) const {
        const Matrix &matrix = course.matrices[0];
        const int top = matrix.rows.length + 1 - (number + 1) * rows;
        Plan result = {{top}, Span::of(matrix, top, rows), {nullptr, -1, 0, nullptr}};
        if (top + rows <= 0) {
            result.span.last = -WM_GROUP_LANES;
            return result;
        }
        if (number > 0) result.relay.below = edges + ((number - 1) * width - result.span.first);
        if (top > 0) {
            const Span above = Span::of(matrix, top - rows, rows);
            result.relay.above = edges + (number * width - above.first);
            result.relay.above_last = above.last;
        }
        return result;
    }

    template <int HEIGHT>
    __device__ WM_NOT_INLINE void run() {
        constexpr int ROWS = HEIGHT * WM_GROUP_LANES;
        if constexpr (ROWS > WM_MOST_GROUP_ROWS / 2) {
#pragma unroll 1
            for (int number = stripes - 1; number > 0; number--) {
                const Plan at = plan(number, ROWS);
                Bystander bystander;
                Stripe<Wide, HEIGHT, true>(course, at.top, at.span.first).cross(at.span, at.relay, bystander);
            }
        }
#pragma unroll 1
        for (int number = 0; number < stripes; number++) {
            Plan at = plan(number, ROWS);
            at.span.last = min(at.span.last, walker.j);
            at.relay.below = nullptr;
            Scribe scribe = {{}, {choices, at.span.first}, {}};
            Stripe<Wide, HEIGHT, true>(course, at.top, at.span.first).cross(at.span, at.relay, scribe);
            __syncwarp();
            walker.walk(course, scribe.notebook, at.top[0], HEIGHT);
            __syncwarp();
        }
    }
};

__global__ void __launch_bounds__(WM_SMALL_WARPS *WM_WARP, WM_SMALL_BLOCKS)
    trace(const __grid_constant__ wm_small_work work, Wide lanes) {

    const Bundles bundles(work, WM_PATH_PASS, Wide::KIND);
    if (!bundles.occupy_this_block<Wide>()) return;
    Course<Wide> course = {work, lanes, Freedom(work.mode, WM_PATH_PASS), {}};
    build_table<Wide>(work, false);

    while (bundles.take(WM_PATH_PASS, course)) {
        const Matrix &matrix = course.matrices[0];
        const Cut cut(matrix.rows.length);
        const int width = wm_stripe_width(matrix.columns.length, matrix.diagonals);
        const Lease lease(work.ring, wm_trace_bytes(matrix.rows.length, width));
        Traceback traceback = {
            course,
            cut.stripes,
            width,
            reinterpret_cast<Choices *>(lease.bytes),
            reinterpret_cast<Edge *>(lease.bytes + wm_trace_bytes(0, width)),
            {work.paths + work.pairs[matrix.pair].path_at, matrix.rows.length, matrix.columns.length}};
        Walker &walker = traceback.walker;
        if (matrix.end_gap && walker.i > 0 && walker.j > 0) walker.take_gap(matrix.end_gap);
        run_at_height(cut.height, traceback);
        lease.give_back(work.ring);
        walker.follow_border();
        if (lane_in_group() == 0) work.path_lengths[matrix.pair] = walker.length;
    }
}

} // namespace

int wm_launch_small_trace(const wm_small_work *work, wm_stream stream) {
    constexpr int PAIRS = DIAGONAL_THREADS / WM_WARP;
    WM_LAUNCH(try_diagonals, (work->count + PAIRS - 1) / PAIRS, DIAGONAL_THREADS, 0, stream, *work);
    int error = cudaGetLastError();
    if (!error) error = wm_launch_small_order(work, WM_PATH_PASS, stream);
    return error ? error : launch_bundles(trace, *work, stream);
}
