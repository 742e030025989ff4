// A group of lanes crosses a stripe of a matrix, by the recurrence of Gotoh (1982), J Mol Biol 162:705:
//
//   H = max(0, H[i-1][j-1] + substitution(i, j), E, F)
//   E' = max(E - extend, H - open)    F' = max(F - extend, H - open)
//
//     lane 0   filler rows, row 0, rows 1 ...      [*] ->
//     lane 1                                     [*] ->
//       ...
//     lane 7   ... the last row         [*] ->
//
// Each lane has its rows in registers, and is one column behind the lane above. A matrix is filled up at the
// top, which puts its last row in the last register of the last lane. Filler rows, and row 0, start from the
// origin's score. They match every letter for nothing if a path may begin anywhere in row 0, and otherwise
// none. Either way the recurrence makes the top border out of them.
#ifndef WM_ALIGN_CUDA_SMALL_STRIPE_CUH
#define WM_ALIGN_CUDA_SMALL_STRIPE_CUH

#include "align/cuda/small/lanes.cuh"
#include "align/cuda/small/matrix.cuh"

namespace small {

constexpr int LAST_LANE = WM_GROUP_LANES - 1;

__device__ __forceinline__ int lane_in_group() { return int(threadIdx.x) % WM_GROUP_LANES; }

// Bit k is lane k's vote, in this group.
__device__ __forceinline__ uint32_t group_ballot(bool yes) {
    const uint32_t first_lane = threadIdx.x % WM_WARP / WM_GROUP_LANES * WM_GROUP_LANES;
    return __ballot_sync(WM_ALL_LANES, yes) >> first_lane & ((1U << WM_GROUP_LANES) - 1);
}

// What crosses from one row to the next in a column.
struct alignas(WM_SMALL_EDGE_BYTES) Edge {
    Cells h, f;
};

// The columns of a stripe. The first is given: it is the border, or lies off the diagonals.
struct Span {
    int first, last;

    static __device__ Span of(const Matrix &matrix, int top, int rows) {
        return {max(top + matrix.diagonals.lowest - 1, 0),
                min(max(top + rows - 1 + matrix.diagonals.highest, 0), matrix.columns.length)};
    }
};

// A stripe's ties to its neighbours. The arrays are indexed by column, and may be the same.
struct Relay {
    const Edge *above;
    int above_last; // beyond this column H is `otherwise`
    Cells otherwise;
    Edge *below; // or null

    __device__ __forceinline__ Edge receive(int j) const {
        return j <= above_last ? above[j] : Edge{otherwise, 0};
    }
    __device__ __forceinline__ void send(int j, Span span, Edge edge) const {
        if (below && j >= span.first && j <= span.last) below[j] = edge;
    }
};

// What a group passes through shared memory in a lap, which has a step for each lane. The last member sets
// the groups' offsets in different banks.
struct Tray {
    Edge above[WM_GROUP_LANES], below[WM_GROUP_LANES];
    int column_offsets[2 * WM_GROUP_LANES]; // of the last lap, and of this one
    int unused[WM_GROUP_LANES];
};

constexpr int TRAYS_BYTES = WM_SMALL_WARPS * WM_WARP_GROUPS * int(sizeof(Tray));

template <class Lanes>
__device__ __forceinline__ Tray &own_tray() {
    return reinterpret_cast<Tray *>(table() + Lanes::LINES * WM_WARP)[threadIdx.x / WM_GROUP_LANES];
}

// What stays the same for a warp while it has a bundle.
template <class Lanes>
struct Course {
    const wm_small_work &work;
    Lanes lanes;
    Freedom freedom;

    Matrix matrices[Lanes::MATRICES];

    __device__ int32_t bias(int matrix) const {
        return matrices[matrix].bias(work, Lanes::KIND, freedom.anywhere);
    }
};

// With MASKED, cells off the diagonals are zero. Otherwise the diagonals only spare whole columns.
template <class Lanes, int HEIGHT, bool MASKED>
struct Stripe {
    static constexpr int MATRICES = Lanes::MATRICES, ROWS = HEIGHT * WM_GROUP_LANES;
    static_assert(!MASKED || MATRICES == 1);

    const Course<Lanes> &course;
    const Lanes lanes = course.lanes;
    const wm_diagonals diagonals = course.matrices[0].diagonals;
    Cells h[HEIGHT], e[HEIGHT]; // this lane's rows, in the last column that it computed
    Cells corner = 0;           // H above h[0]
    Edge edge = {};             // below h[HEIGHT - 1]
    int row_offsets[HEIGHT];
    int first_rows[MATRICES];
    int symbols_seen = 0;

    // `tops` has the number of the stripe's first row in each matrix.
    __device__ __forceinline__ Stripe(const Course<Lanes> &given, const int (&tops)[MATRICES],
                                      int first_column)
        : course(given) {
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            h[k] = e[k] = 0;
            row_offsets[k] = int(threadIdx.x % WM_WARP * sizeof(uint32_t));
        }
#pragma unroll
        for (int matrix = 0; matrix < MATRICES; matrix++) {
            first_rows[matrix] = tops[matrix] + lane_in_group() * HEIGHT;
            read_rows(matrix);
            if (first_column == 0 && !course.freedom.anywhere) start_from_border(matrix);
        }
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) row_offsets[k] = settled(row_offsets[k]);
    }

    __device__ __forceinline__ void read_rows(int matrix) {
        const Letters rows = course.matrices[matrix].rows;
        const uint8_t *symbols = course.work.tables->symbols[Lanes::KIND][rows.reading];
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            const int symbol = __ldg(symbols + rows.byte(first_rows[matrix] + k));
            symbols_seen |= symbol;
            row_offsets[k] += Lanes::row_offset(matrix, symbol & ~WM_STRANGE);
        }
    }

    __device__ __forceinline__ void start_from_border(int matrix) {
        const int32_t open = course.work.gap_open, extend = course.work.gap_extend,
                      origin = course.bias(matrix);
        const uint8_t gap = course.matrices[matrix].begin_gap;
        const int32_t down = gap == WM_CIGAR_INSERTION ? extend : open,
                      along = gap == WM_CIGAR_DELETION ? extend : open;
        const uint32_t allowed = rows_on_diagonals(0);
        const bool charged = !course.freedom.first_column;
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            const int i = first_rows[matrix] + k;
            int32_t score = i > 0 && charged ? max(origin - down - (i - 1) * extend, 0) : origin;
            if (!(allowed >> k & 1)) score = 0;
            h[k] |= Lanes::placed(matrix, score);
            e[k] |= Lanes::placed(matrix, max(score - (i > 0 ? open : along), 0));
        }
    }

    // Bit k stands for this lane's row k.
    __device__ __forceinline__ uint32_t rows_on_diagonals(int j) const {
        if (!MASKED) return ~0U;
        const auto from = [](int k) { return ~0U << min(max(k, 0), HEIGHT); };
        return from(j - first_rows[0] - diagonals.highest) & ~from(j - first_rows[0] - diagonals.lowest + 1);
    }

    // Computes column j, and gives the edge below it.
    template <class Visitor>
    __device__ __forceinline__ Edge advance(int j, int column_offset, Cells f, Visitor &visitor) {
        // From the bottom up, each H gives way to the match below it, in place.
#pragma unroll
        for (int k = HEIGHT - 1; k > 0; k--) h[k] = lanes.matched(h[k - 1], column_offset + row_offsets[k]);
        h[0] = lanes.matched(corner, column_offset + row_offsets[0]);
        const uint32_t allowed = rows_on_diagonals(j);
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            const Cells matched = h[k], from_left = e[k];
            h[k] = allowed >> k & 1 ? Lanes::largest(matched, from_left, f) : 0;
            const Cells opened = lanes.opened(h[k]);
            e[k] = lanes.extended_or(from_left, opened);
            f = lanes.extended_or(f, opened);
            visitor.cell(k, h[k], matched, from_left, opened, e[k], f);
        }
        return {h[HEIGHT - 1], f};
    }

    // The columns of a matrix, in few enough registers to stay there.
    struct Columns {
        const uint8_t *first;
        int step, length;

        __device__ __forceinline__ int byte(int j) const {
            return uint32_t(j - 1) < uint32_t(length) ? int(__ldg(first + (j - 1) * step))
                                                      : int{WM_NO_LETTER};
        }
    };

    // Each lane fetches one column of a lap, a lap ahead of its use.
    struct Fetcher {
        Columns columns[MATRICES];
        const uint8_t *symbols;
        int bytes[MATRICES], offset;
        Edge above;

        __device__ __forceinline__ explicit Fetcher(const Course<Lanes> &course)
            : symbols(course.work.tables->symbols[Lanes::KIND][WM_READ_TARGET]), offset(table_address()) {
#pragma unroll
            for (int matrix = 0; matrix < MATRICES; matrix++) {
                const Letters &letters = course.matrices[matrix].columns;
                columns[matrix] = {letters.sequence + letters.first, course.matrices[0].columns.step,
                                   letters.length};
            }
        }

        __device__ __forceinline__ void fetch(int j, const Relay &relay) {
#pragma unroll
            for (int matrix = 0; matrix < MATRICES; matrix++) bytes[matrix] = columns[matrix].byte(j);
            above = relay.receive(j);
        }

        __device__ __forceinline__ void serve(Tray &tray, int &seen) {
            tray.above[lane_in_group()] = above;
            tray.column_offsets[lane_in_group()] = offset;
            offset = table_address();
#pragma unroll
            for (int matrix = 0; matrix < MATRICES; matrix++) {
                const int symbol = __ldg(symbols + bytes[matrix]);
                seen |= symbol;
                offset += Lanes::column_offset(matrix, symbol & ~WM_STRANGE);
            }
            tray.column_offsets[WM_GROUP_LANES + lane_in_group()] = offset;
        }
    };

    // In the FIRST lap each lane waits for its turn. Past the span's end it computes on, which does no harm
    // and spares a branch.
    template <bool FIRST, class Visitor>
    __device__ __forceinline__ void lap(int lead, int last, Tray &tray, Visitor &visitor) {
        const int lane = lane_in_group();
#pragma unroll(FIRST ? 1 : 2)
        for (int step = 0; step < WM_GROUP_LANES; step++) {
            const int j = lead + step - lane, offset = tray.column_offsets[WM_GROUP_LANES + step - lane];
            Edge above = {__shfl_up_sync(WM_ALL_LANES, edge.h, 1), __shfl_up_sync(WM_ALL_LANES, edge.f, 1)};
            if (lane == 0) above = tray.above[step];
            if (!FIRST || step > lane) {
                edge = advance(j, offset, above.f, visitor);
                visitor.column(h, j, j <= last);
            }
            corner = above.h;
            if (lane == LAST_LANE) tray.below[step] = edge;
        }
    }

    // For the whole warp at once. The visitor sees each cell and each column, and may end the span early.
    // Gives the last column that was done.
    template <class Visitor>
    __device__ __forceinline__ int cross(Span span, Relay relay, Visitor &visitor) {
        const int lane = lane_in_group();
        Tray &tray = own_tray<Lanes>();
        Fetcher fetcher(course);
        fetcher.fetch(span.first + lane, relay);
        edge = {h[HEIGHT - 1], 0};
        visitor.column(h, span.first, span.first <= span.last);
        for (int lead = span.first; __any_sync(WM_ALL_LANES, lead - LAST_LANE <= span.last);
             lead += WM_GROUP_LANES) {
            fetcher.serve(tray, symbols_seen);
            fetcher.fetch(lead + WM_GROUP_LANES + lane, relay);
            __syncwarp();
            if (__all_sync(WM_ALL_LANES, lead == span.first))
                lap<true>(lead, span.last, tray, visitor);
            else
                lap<false>(lead, span.last, tray, visitor);
            __syncwarp();
            relay.send(lead - LAST_LANE + lane, span, tray.below[lane]);
            span.last = min(span.last, visitor.last_column(lead + LAST_LANE));
        }
        __syncwarp();
        return span.last;
    }
};

// ---- Bundles: the matrices that a warp has side by side ----

struct Bundles {
    const uint32_t *order;
    uint32_t *tickets;
    int begin, end;

    __device__ Bundles(const wm_small_work &work, wm_small_pass pass, wm_lane_kind kind)
        : order(work.order), tickets(&work.tally->tickets[pass][kind]),
          begin(kind == WM_WIDE_LANES ? 0 : int(work.bin_ends[wm_bins_of_a_kind(&work) - 1])),
          end(int(work.bin_ends[(kind + 1) * wm_bins_of_a_kind(&work) - 1])) {}

    // Few bundles are better spread over many multiprocessors, so a block is of use if it can have one.
    template <class Lanes>
    __device__ bool occupy_this_block() const {
        return begin + int(blockIdx.x) * WM_WARP_GROUPS * Lanes::MATRICES < end;
    }

    // The last bundle is filled up with copies of the last matrix, which write the same results.
    template <class Lanes>
    __device__ __forceinline__ bool take(wm_small_pass pass, Course<Lanes> &course) const {
        const int lane = int(threadIdx.x) % WM_WARP;
        const uint32_t ticket = __shfl_sync(WM_ALL_LANES, lane == 0 ? atomicAdd(tickets, 1) : 0, 0);
        const int first = begin + int(ticket) * WM_WARP_GROUPS * Lanes::MATRICES;
        if (first >= end) return false;
#pragma unroll
        for (int matrix = 0; matrix < Lanes::MATRICES; matrix++) {
            const int place = min(first + lane / WM_GROUP_LANES * Lanes::MATRICES + matrix, end - 1);
            course.matrices[matrix] = matrix_of(course.work, pass, int(order[place]));
        }
        return true;
    }
};

// How a bundle's rows are cut: into the fewest stripes, and those as low as will do.
struct Cut {
    int stripes, height;

    __device__ explicit Cut(int letters) {
        for (int flip = WM_GROUP_LANES; flip < WM_WARP; flip *= 2)
            letters = max(letters, __shfl_xor_sync(WM_ALL_LANES, letters, flip));
        stripes = letters / WM_MOST_GROUP_ROWS + 1;
        height = letters / (stripes * WM_GROUP_LANES) + 1;
    }
};

// Calls job.run<HEIGHT>() with the least of the compiled heights that is enough. That should not be inlined:
// then what only the kernel needs waits on the stack, and leaves the registers to the stripe.
template <int HEIGHT = WM_MOST_GROUP_HEIGHT, class Job>
__device__ __forceinline__ void run_at_height(int height, Job &job) {
    if constexpr (HEIGHT > WM_LEAST_GROUP_HEIGHT)
        if (height <= HEIGHT - WM_GROUP_HEIGHT_STEP)
            return run_at_height<HEIGHT - WM_GROUP_HEIGHT_STEP>(height, job);
    job.template run<HEIGHT>();
}

// Warps stay for as long as there are bundles.
template <class Lanes, class... Arguments>
cudaError_t launch_bundles(void (*kernel)(wm_small_work, Lanes, Arguments...), const wm_small_work &work,
                           cudaStream_t stream, Arguments... arguments) {
    const int bytes = Lanes::LINES * TABLE_LINE + TRAYS_BYTES;
    const cudaError_t error =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (error != cudaSuccess) return error;
    const int bundles = (work.count * work.strands + WM_WARP_GROUPS - 1) / WM_WARP_GROUPS;
    const int blocks = min(bundles, work.multiprocessors * WM_SMALL_BLOCKS);
    WM_LAUNCH(kernel, blocks, WM_SMALL_WARPS * WM_WARP, bytes, stream, work,
              Lanes(work.gap_open, work.gap_extend), arguments...);
    return cudaGetLastError();
}

} // namespace small

#endif
