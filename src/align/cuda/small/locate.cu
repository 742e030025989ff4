// The best cell of each matrix in which a path may end. Backwards, that is where the alignment begins.
#include "align/cuda/small/lease.cuh"
#include "align/cuda/small/stripe.cuh"

using namespace small;

namespace {

enum class Case {
    local,   // without a band
    borders, // any other mode, likewise
    banded
};

// What a lane finds in one stripe.
template <class Lanes, int HEIGHT, Case CASE>
struct Lookout {
    static constexpr int MATRICES = Lanes::MATRICES;

    const Course<Lanes> &course;
    int (&last_columns)[MATRICES]; // of those that are still of interest
    bool knows_scores, has_last_row;
    const Freedom freedom = course.freedom;
    const Cells key_rows = course.lanes.key_rows;
    const int ends[2] = {course.matrices[0].columns.length, course.matrices[MATRICES - 1].columns.length};
    const int32_t goals[2] = {goal_of(0), goal_of(MATRICES - 1)};
    Cells matches[HEIGHT] = {};
    typename Lanes::Best best = {};

    __device__ __forceinline__ int32_t goal_of(int matrix) const {
        return course.matrices[matrix].score + course.bias(matrix);
    }

    // The first cell with the best local score has it from a match. Keys made from H would each cost a move.
    __device__ __forceinline__ void cell(int k, Cells /*h*/, Cells matched, Cells /*from_left*/,
                                         Cells /*opened*/, Cells /*e*/, Cells /*f*/) {
        if (CASE == Case::local) matches[k] = matched;
    }

    __device__ __forceinline__ Cells key_of(Cells score, int k) const {
        return score * key_rows + Cells(KEY_ROWS - 1 - k) * Lanes::ONE_EACH;
    }

    __device__ __forceinline__ Cells best_key(const Cells (&scores)[HEIGHT]) const {
        const auto key = [&](int k) { return key_of(scores[min(k, HEIGHT - 1)], min(k, HEIGHT - 1)); };
        Cells keys = key(0);
#pragma unroll
        for (int k = 1; k < HEIGHT; k += 2) keys = Lanes::largest_key(keys, key(k), key(k + 1));
        return keys;
    }

    // Past a matrix's last column its letters mismatch, so a local score cannot rise there.
    __device__ __forceinline__ void column(const Cells (&h)[HEIGHT], int j, bool in_span) {
        if (CASE == Case::local) {
            const Cells keys = best_key(matches);
#pragma unroll
            for (int matrix = 0; matrix < MATRICES; matrix++) best.offer(matrix, keys, j);
            return;
        }
        const bool anywhere = CASE == Case::banded && freedom.anywhere;
        if (!in_span || !(anywhere || has_last_row || j == ends[0] || j == ends[1])) return;
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            const int last = ends[matrix];
            if (anywhere || (j == last && freedom.last_column))
                best.offer(matrix, best_key(h), j);
            else if (has_last_row && (j == last || (j < last && freedom.last_row)))
                best.offer(matrix, key_of(h[HEIGHT - 1], HEIGHT - 1), j);
        }
    }

    // Once a known score has turned up, only the columns reached so far can hold a better cell.
    __device__ __forceinline__ int last_column(int reached) {
        if (!knows_scores) return WM_SMALL_LENGTH;
        int last = 0;
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            const bool seen = best.of(matrix).score == goals[matrix];
            if (group_ballot(seen)) last_columns[matrix] = min(last_columns[matrix], reached);
            last = max(last, last_columns[matrix]);
        }
        return last;
    }
};

template <class Lanes, Case CASE>
struct Search {
    static constexpr int MATRICES = Lanes::MATRICES;

    const Course<Lanes> &course;
    wm_small_pass pass;
    int stripes;
    Edge *boundary;
    Found found[MATRICES] = {};

    // The columns of a stripe that any of the group's matrices needs.
    __device__ __forceinline__ Span span_of(const int (&tops)[MATRICES], int rows,
                                            const int (&last_columns)[MATRICES]) const {
        Span all = {WM_SMALL_LENGTH, 0};
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            const Span span = Span::of(course.matrices[matrix], tops[matrix], rows);
            all = {min(all.first, span.first), max(all.last, min(span.last, last_columns[matrix]))};
        }
        return all;
    }

    // A filler row scores no more than row 0, and so stands for it.
    __device__ __forceinline__ void note(int matrix, int first_row, Sighting seen) {
        const int length = course.matrices[matrix].rows.length;
        const Found cell = Found::of(seen.score - course.bias(matrix), course.matrices[matrix].minus,
                                     min(max(first_row + seen.row, 0), length), seen.column);
        found[matrix].bits = max(found[matrix].bits, cell.bits);
    }

    template <int HEIGHT>
    __device__ WM_NOT_INLINE void run() {
        constexpr int ROWS = HEIGHT * WM_GROUP_LANES;
        int tops[MATRICES], last_columns[MATRICES];
        Relay relay = {boundary, -1, 0, nullptr};
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            tops[matrix] = course.matrices[matrix].rows.length + 1 - stripes * ROWS;
            last_columns[matrix] = course.matrices[matrix].columns.length;
            if (course.freedom.first_row) relay.otherwise |= Lanes::placed(matrix, course.bias(matrix));
        }
#pragma unroll 1
        for (int left = stripes - 1; left >= 0; left--) {
            const Span span = span_of(tops, ROWS, last_columns);
            Stripe<Lanes, HEIGHT, CASE == Case::banded> stripe(course, tops, span.first);
            Lookout<Lanes, HEIGHT, CASE> lookout = {course, last_columns, pass == WM_BEGIN_PASS,
                                                    left == 0 && lane_in_group() == LAST_LANE};
            relay.below = left > 0 ? boundary : nullptr;
            relay.above_last = stripe.cross(span, relay, lookout);
            relay.otherwise = 0;
            if (stripe.symbols_seen & WM_STRANGE) course.work.tally->strange_letters = 1;
#pragma unroll
            for (int matrix = 0; matrix < MATRICES; matrix++) {
                note(matrix, stripe.first_rows[matrix], lookout.best.of(matrix));
                tops[matrix] += ROWS;
            }
        }
    }

    // The two strands of a pair compete for one place.
    __device__ __forceinline__ void report() const {
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            unsigned long long bits = found[matrix].bits;
            for (int flip = 1; flip < WM_GROUP_LANES; flip *= 2)
                bits = max(bits, __shfl_xor_sync(WM_ALL_LANES, bits, flip));
            if (lane_in_group() == 0) atomicMax(course.work.found[pass] + course.matrices[matrix].pair, bits);
        }
    }
};

template <class Lanes, Case CASE>
__global__ void __launch_bounds__(WM_SMALL_WARPS *WM_WARP, WM_SMALL_BLOCKS)
    locate(const __grid_constant__ wm_small_work work, Lanes lanes, wm_small_pass pass) {

    const Bundles bundles(work, pass, Lanes::KIND);
    if (!bundles.occupy_this_block<Lanes>()) return;
    Course<Lanes> course = {work, lanes, Freedom(work.mode, pass), {}};
    build_table<Lanes>(work, course.freedom.first_row);

    while (bundles.take(pass, course)) {
        int rows = 0, columns = 0;
#pragma unroll
        for (const Matrix &matrix : course.matrices) {
            rows = max(rows, matrix.rows.length);
            columns = max(columns, matrix.columns.length);
        }
        const Cut cut(rows);
        const Lease lease(work.ring, cut.stripes > 1 ? wm_locate_bytes(columns) : 0);
        Search<Lanes, CASE> search = {course, pass, cut.stripes, reinterpret_cast<Edge *>(lease.bytes)};
        run_at_height(cut.height, search);
        lease.give_back(work.ring);
        search.report();
    }
}

template <class Lanes>
cudaError_t launch(const wm_small_work &work, wm_small_pass pass, cudaStream_t stream) {
    const auto kernel = work.mode == WM_LOCAL ? locate<Lanes, Case::local> : locate<Lanes, Case::borders>;
    return launch_bundles(kernel, work, stream, pass);
}

} // namespace

int wm_launch_small_locate(const wm_small_work *work, wm_small_pass pass, wm_stream stream) {
    int error = wm_launch_small_order(work, pass, stream);
    if (error) return error;
    if (work->band != WM_NO_BAND) return launch_bundles(locate<Wide, Case::banded>, *work, stream, pass);
    error = launch<Wide>(*work, pass, stream);
    return !error && work->packable ? launch<Packed>(*work, pass, stream) : error;
}
