// Fills blocks, each over the whole card, leaving out what is dead.
//
//     strip 0   ....#########>                  # computed
//     strip 1   .......####>                    . dead
//     strip 2   .........#>
//
// A warp crosses a strip of rows, with each lane one column behind the lane above. The strips of a block run
// side by side, each a little behind the one above. A warp takes its strip by ticket, so it only ever waits
// for one that has begun. It starts below the first live entry of the strip above, or at the left edge if
// that is live, and stops when nothing live is left above it or in it.
//
// A warp works in laps of 32 steps. Between laps each lane brings in one column's letter and top entry, takes
// out one bottom entry, and judges its own cells of the lap.
#include "align/cuda/blocks/rows.cuh"

using namespace blocks;

namespace {

constexpr int LAP = WM_WARP, LAST_LANE = WM_WARP - 1;
constexpr unsigned WAIT_NANOSECONDS = 100, STAGGER_NANOSECONDS = 4000;

// On a multiprocessor. On an H100, 16 leave too few registers, and take 20% longer over related sequences.
constexpr unsigned RESIDENT_WARPS = 12;

// Each value is the number of steps that are taken together.
enum class Terrain {
    smooth = 8,
    rough = 2, // some cell of the lap is off the diagonals, or the block ends within the strip
    shore = 1  // and some lane may be left or right of the block
};

template <int HEIGHT, bool LABELLED>
struct Shared {
    Entry<LABELLED> above[LAP + 1], below[LAP]; // the loads of a step set out one step early
    int letters[2 * LAP + 1];           // places in the profile, for the last lap's columns and this one's
    Scores<HEIGHT> profile[1][WM_WARP]; // a row for each letter of the alphabet
};

template <int HEIGHT, bool LABELLED>
struct Strip {
    using Cell = Entry<LABELLED>;
    static constexpr int ROWS = HEIGHT * WM_WARP;

    const wm_block_work &work;
    const wm_staged_block &staged;
    const wm_block &block;
    Shared<HEIGHT, LABELLED> &shared;
    wm_block_report &block_report;
    wm_strip_report &report;
    const int number, lane = int(threadIdx.x);
    const int rows_above = number * ROWS + lane * HEIGHT; // this lane's
    const int last_row = block.rows, columns = block.columns;
    const int last_row_here = min((number + 1) * ROWS, last_row);
    const bool transposed = block.transposed, banded = block.banded, local = block.local;
    const bool ends_anywhere = !LABELLED && block.ends_anywhere;
    Word *const relay = staged.relay;
    const uint8_t *const column_codes = block.column_codes;
    const wm_diagonals diagonals = block.diagonals;
    const wm_outlook outlook = block.outlook;
    const Costs costs = {-work.gap_open, -work.gap_extend, work.floor, !transposed};
    const int32_t ceiling = block.ceilings ? block.ceilings[number * ROWS / WM_STRIPE] : INT32_MAX;

    Rows<HEIGHT, LABELLED> rows = {};
    Cell edge = {};
    Window top, bottom;
    int start = 0, live_end = 0;
    int32_t goal = block.goal, peak = INT32_MIN;
    wm_cell best = {INT32_MIN, 0, 0};

    __device__ Strip(const wm_block_work &given, wm_strip_ticket ticket, void *memory)
        : work(given), staged(given.blocks[ticket.block]), block(staged.block),
          shared(*static_cast<Shared<HEIGHT, LABELLED> *>(memory)),
          block_report(given.block_reports[ticket.block]),
          report(given.strip_reports[staged.first_strip + ticket.number]), number(ticket.number) {}

    // ---- What is given ----

    __device__ void build_profile() {
        const int16_t *table = work.tables + transposed * WM_BLOCK_TABLE_SIDE * WM_BLOCK_TABLE_SIDE;
        int codes[HEIGHT];
#pragma unroll
        for (int k = 0; k < HEIGHT; k++)
            codes[k] = rows_above + k < last_row ? block.row_codes[rows_above + k] : int{WM_PAST_BOTTOM};
        Scores<HEIGHT> *next = &shared.profile[0][lane];
        for (uint32_t left = work.alphabet; left; left &= left - 1, next += WM_WARP) {
            const int16_t *scores = table + (__ffs(int(left)) - 1) * WM_BLOCK_TABLE_SIDE;
            Scores<HEIGHT> found;
#pragma unroll
            for (int k = 0; k < HEIGHT; k += 2)
                found.pairs[k / 2] = int32_t(uint32_t(uint16_t(__ldg(scores + codes[k + 1]))) << 16 |
                                             uint16_t(__ldg(scores + codes[k])));
            *next = found;
        }
        if (lane == 0) shared.letters[2 * LAP] = 0;
    }

    __device__ __forceinline__ int place_in_profile(int code) const {
        return __popc(work.alphabet & ((1U << code) - 1)) * int(sizeof shared.profile[0]);
    }

    __device__ __forceinline__ Cell absent() const {
        Cell cell = {};
        cell.h = local ? 0 : work.floor;
        cell.gap = work.floor;
        return cell;
    }

    __device__ __forceinline__ Cell given(const wm_edge &side, int k) const {
        if (k < side.begin || k >= side.end) return absent();
        const wm_edge_cell cell = side.cells[k - side.begin];
        if constexpr (LABELLED)
            return {cell.h, cell.gap, side.labels[k - side.begin].h, side.labels[k - side.begin].gap};
        else
            return {cell.h, cell.gap};
    }

    __device__ __forceinline__ Cell left_of_row(int i) const {
        if (i > 0) return given(block.left, i - 1);
        Cell cell = absent();
        cell.h = block.corner;
        if constexpr (LABELLED) cell.h_label = block.corner_label;
        return cell;
    }

    __device__ __forceinline__ Cell floored(Cell cell) const {
        cell.h = max(cell.h, work.floor);
        cell.gap = max(cell.gap, work.floor);
        return cell;
    }

    // ---- Life and death ----

    __device__ __forceinline__ bool may_live(int32_t h, int i0, int i1, int j0, int j1) const {
        return h + min(wm_prospect(outlook, i0, i1, j0, j1), int64_t{ceiling}) >= goal;
    }

    __device__ __forceinline__ bool is_live(int32_t h, int i, int j) const {
        const bool allowed = !banded || (j - i >= diagonals.lowest && j - i <= diagonals.highest);
        return allowed && may_live(h, i, i, j, j);
    }

    // In a local block the entries outside the top's window are zeros, which may be live.
    __device__ Window await_top() const {
        if (number == 0) {
            const Window window = {block.top.begin < block.top.end ? block.top.begin : columns,
                                   block.top.begin < block.top.end ? block.top.end : 0};
            if (!local) return window;
            return {min(window.begin, banded ? max(diagonals.lowest - 1, 0) : 0), window.end};
        }
        for (;; __nanosleep(WAIT_NANOSECONDS)) {
            const Window window = Window::of(__shfl_sync(WM_ALL_LANES, Window::read((&report)[-1]), 0));
            if (window.begin != Window::UNKNOWN) return window;
        }
    }

    __device__ __forceinline__ uint32_t read_seen() const {
        return *static_cast<volatile uint32_t *>(&block_report.seen);
    }
    __device__ __forceinline__ void raise_goal(uint32_t seen) {
        goal = max(goal, int32_t(seen ^ uint32_t(INT32_MIN)));
    }

    // The left edge is judged by the latest goal. Strips that started there in vain would run one at a time,
    // since each would find its first live entry only near its end.
    __device__ void set_out() {
        rows.corner = left_of_row(rows_above);
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) rows.cells[k] = left_of_row(rows_above + k + 1);
        top = await_top();
        if (ends_anywhere) raise_goal(read_seen());
        int32_t highest = rows.corner.h;
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) highest = max(highest, rows.cells[k].h);
        const bool allowed =
            !banded || (-rows_above >= diagonals.lowest && -rows_above - HEIGHT <= diagonals.highest);
        const bool live =
            rows_above < last_row && allowed && may_live(highest, rows_above, rows_above + HEIGHT, 0, 0);
        start = __any_sync(WM_ALL_LANES, live) ? 0 : top.begin;
        if (start == 0) return;
        rows.corner = edge = absent();
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) rows.cells[k] = absent();
    }

    // ---- Between laps ----

    // Reads that set out a lap before they are needed. If the strip above was not that far, they are
    // repeated.
    struct Ahead {
        Tagged<LABELLED> entry;
        Word window;
        int code;
        uint32_t seen;
    };

    __device__ __forceinline__ Ahead look_ahead(int first) const {
        const int column = min(first + lane, columns - 1);
        return {Tagged<LABELLED>::read(relay, column), Window::read((&report)[number ? -1 : 0]),
                __ldg(column_codes + column), read_seen()};
    }

    __device__ __forceinline__ Cell await_entry(int column, Ahead &ahead) const {
        if (number == 0) return given(block.top, column);
        if (column < top.begin || column >= columns) return absent();
        while (!ahead.entry.is_from(number - 1)) {
            const Window window = Window::of(ahead.window);
            if (window.finished() && column >= window.end) return absent();
            __nanosleep(WAIT_NANOSECONDS / 4);
            ahead.entry = Tagged<LABELLED>::read(relay, column);
            ahead.window = Window::read((&report)[-1]);
        }
        return ahead.entry.entry();
    }

    __device__ __forceinline__ void bring_in(int first, Ahead &ahead) {
        shared.above[lane] = await_entry(first + lane, ahead);
        shared.letters[lane] = shared.letters[LAP + lane];
        shared.letters[LAP + lane] = place_in_profile(ahead.code);
        raise_goal(ahead.seen);
        if (number > 0 && !top.finished()) {
            const uint32_t informed = __ballot_sync(WM_ALL_LANES, Window::of(ahead.window).finished());
            if (informed) {
                top = Window::of(__shfl_sync(WM_ALL_LANES, ahead.window, __ffs(int(informed)) - 1));
                __threadfence(); // what it wrote past its end must not land on what this strip writes there
            }
        }
        __syncwarp();
    }

    __device__ __forceinline__ void take_out(int first) {
        __syncwarp();
        const int leftmost = first - (last_row_here - 1) % ROWS / HEIGHT, column = leftmost + lane;
        const Cell entry = floored(shared.below[lane]);
        const bool done = column >= start && column < columns;
        const bool near_an_end = bottom.begin == Window::UNKNOWN || top.finished();
        const uint32_t live = __ballot_sync(
            WM_ALL_LANES, done && (!near_an_end || is_live(entry.h, last_row_here, column + 1)));
        const bool opens = live && bottom.begin == Window::UNKNOWN;
        if (opens) bottom.begin = leftmost + __ffs(int(live)) - 1;
        if (live) live_end = leftmost + LAP - __clz(int(live));
        if (done && uint32_t(column) >= uint32_t(bottom.begin))
            Tagged<LABELLED>::write(relay, column, number, entry);
        if (opens && lane == 0) bottom.write(report);
    }

    // ---- A lap ----

    // Which of this lane's rows are off the diagonals, at each step of a lap.
    struct Mask {
        int first_on, first_past; // at step 0, and near enough to add to

        __device__ __forceinline__ uint32_t at(int step) const {
            const auto from = [=](int k) { return ~0U << min(max(k + step, 0), HEIGHT); };
            return ~from(first_on) | from(first_past);
        }
    };

    __device__ __forceinline__ Mask mask_of(int first) const {
        const auto near = [](int64_t k) { return int(min(max(k, int64_t{-LAP}), int64_t{HEIGHT})); };
        const int64_t diagonal = first - lane - rows_above; // of the lane's first row
        return banded ? Mask{near(diagonal - diagonals.highest), near(diagonal - diagonals.lowest + 1)}
                      : Mask{-LAP, HEIGHT};
    }

    // Columns come in order, so an equal score is better only in an earlier row.
    __device__ __forceinline__ void note_best(const int32_t (&h)[HEIGHT], int column) {
        wm_cell cell = {h[0], 0, column + 1};
#pragma unroll
        for (int k = 1; k < HEIGHT; k++)
            if (h[k] > cell.score) cell = {h[k], k, column + 1};
        cell.row += rows_above + 1;
        if (cell.row <= last_row && cell.score >= goal && wm_cell_ranks_before(cell, best, transposed))
            best = cell;
    }

    // What a lane carries through a lap.
    struct Lap {
        int first;
        Mask mask;
        Scores<HEIGHT> scores; // these two are for the next step
        Cell inherited;
        int32_t highest;
    };

    __device__ __forceinline__ void load_step(Lap &lap, int step) const {
        const char *profile = reinterpret_cast<const char *>(&shared.profile[0][lane]);
        lap.scores = *reinterpret_cast<const Scores<HEIGHT> *>(profile + shared.letters[LAP + step - lane]);
        lap.inherited = shared.above[step];
    }

    template <bool LOCAL, Terrain TERRAIN>
    __device__ __forceinline__ void take_step(Lap &lap, int step, int32_t (&h)[HEIGHT]) {
        constexpr bool SMOOTH = TERRAIN == Terrain::smooth;
        const Scores<HEIGHT> scores = lap.scores;
        edge = from_lane_above(edge);
        if (lane == 0) edge = lap.inherited;
        load_step(lap, step + 1);
        const int column = lap.first + step - lane;
        if (TERRAIN == Terrain::shore && (column < start || column >= columns)) return;
        const auto keep_bottom = [&](int k, const Cell &below) {
            if (SMOOTH ? k == HEIGHT - 1 && lane == LAST_LANE : k == last_row_here - 1 - rows_above)
                shared.below[step] = below;
        };
        rows.template advance<LOCAL>(scores, costs, SMOOTH ? 0 : lap.mask.at(step), edge, lap.highest,
                                     keep_bottom);
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) h[k] = rows.cells[k].h;
    }

    // Gives the lane's highest H. It takes several steps without a branch, which would keep their loads from
    // setting out early.
    template <bool LOCAL, Terrain TERRAIN>
    __device__ __forceinline__ int32_t run_lap(int first) {
        constexpr int STEPS = int(TERRAIN);
        int32_t notable = ends_anywhere ? max(goal, best.score) : INT32_MAX, noted = INT32_MIN;
        Lap lap = {first, mask_of(first), {}, {}, INT32_MIN};
        load_step(lap, 0);
#pragma unroll 1
        for (int done = 0; done < LAP; done += STEPS) {
            int32_t h[STEPS][HEIGHT] = {};
#pragma unroll
            for (int i = 0; i < STEPS; i++) take_step<LOCAL, TERRAIN>(lap, done + i, h[i]);
            if (!LABELLED && lap.highest >= notable) {
#pragma unroll
                for (int i = 0; i < STEPS; i++) note_best(h[i], first + done + i - lane);
                noted = notable = lap.highest;
                lap.highest = INT32_MIN;
            }
        }
        return max(noted, lap.highest);
    }

    template <bool LOCAL>
    __device__ __forceinline__ int32_t run_lap(int first) {
        if (first < LAP || first + LAP > columns) return run_lap<LOCAL, Terrain::shore>(first);
        const int top_row = number * ROWS + 1, bottom_row = top_row + ROWS - 1;
        const bool on_diagonals =
            first + 2 - LAP - bottom_row >= diagonals.lowest && first + LAP - top_row <= diagonals.highest;
        if (bottom_row > last_row || (banded && !on_diagonals)) return run_lap<LOCAL, Terrain::rough>(first);
        return run_lap<LOCAL, Terrain::smooth>(first);
    }

    // Gives the column after the last that this lane did.
    template <bool LOCAL>
    __device__ __forceinline__ int cross() {
        // Away from the left edge the lanes need not wait for their turns: the cells before `start` are dead.
        Ahead ahead = look_ahead(start);
        shared.letters[LAP + lane] = place_in_profile(__ldg(column_codes + max(start - LAP + lane, 0)));
        for (int first = start;; first += LAP) {
            bring_in(first, ahead);
            ahead = look_ahead(first + LAP);
            const int32_t highest = run_lap<LOCAL>(first);
            take_out(first);
            peak = max(peak, highest);
            if (ends_anywhere && highest > goal)
                atomicMax(&block_report.seen, uint32_t(highest) ^ uint32_t(INT32_MIN));

            const int next = first + LAP - lane;
            if (first + 1 >= columns) return next;
            if (!top.finished() || top.end > first) continue;
            const bool live =
                rows_above < last_row && may_live(highest, rows_above, rows_above + HEIGHT, next - LAP, next);
            if (!__any_sync(WM_ALL_LANES, live)) return next;
        }
    }

    // ---- Results ----

    __device__ void write_right_edge(bool reached) const {
        int begin = last_row, end = 0;
#pragma unroll
        for (int k = 0; k < HEIGHT; k++) {
            const int row = rows_above + k;
            if (row >= last_row) break;
            const Cell cell = reached ? floored(rows.cells[k]) : absent();
            block.right.cells[row] = {cell.h, cell.gap};
            if constexpr (LABELLED) block.right.labels[row] = {cell.h_label, cell.gap_label};
            if (!is_live(cell.h, row + 1, columns)) continue;
            begin = min(begin, row);
            end = row + 1;
        }
        if (end == 0) return;
        atomicMax(&block_report.right_from_end, last_row - begin);
        atomicMax(&block_report.right_end, end);
    }

    __device__ void write_report() {
        for (int flip = 1; flip < WM_WARP; flip *= 2) {
            peak = max(peak, __shfl_xor_sync(WM_ALL_LANES, peak, flip));
            const wm_cell other = {__shfl_xor_sync(WM_ALL_LANES, best.score, flip),
                                   __shfl_xor_sync(WM_ALL_LANES, best.row, flip),
                                   __shfl_xor_sync(WM_ALL_LANES, best.column, flip)};
            if (wm_cell_ranks_before(other, best, transposed)) best = other;
        }
        if (lane != 0) return;
        report.peak = peak;
        report.best = best;
    }

    // A strip finishes after the one above, since later strips may write anywhere past its end.
    __device__ void finish() {
        while (!top.finished()) {
            top = Window::of(__shfl_sync(WM_ALL_LANES, Window::read((&report)[-1]), 0));
            if (!top.finished()) __nanosleep(WAIT_NANOSECONDS);
        }
        __threadfence();
        __syncwarp();
        const Window window =
            bottom.begin == Window::UNKNOWN ? Window{columns, 0} : Window{bottom.begin, live_end};
        if (lane == 0) window.write(report);
    }

    __device__ __forceinline__ void run() {
        build_profile();
        set_out();
        int reached = 0;
        if (start < columns && !local) reached = cross<false>();
        if constexpr (!LABELLED)
            if (start < columns && local) reached = cross<true>();
        finish();
        if (block.right.cells) write_right_edge(reached >= columns);
        write_report();
    }
};

template <int HEIGHT, bool LABELLED>
__global__ void __launch_bounds__(WM_WARP, RESIDENT_WARPS) fill(const __grid_constant__ wm_block_work work) {
    WM_DYNAMIC_SHARED(uint4, memory);
    // Neighbouring strips are busy at the same time. Without a stagger, the warps of one multiprocessor would
    // get tickets in a row, and so would the warps that replace them.
    const unsigned layer = blockIdx.x / unsigned(work.multiprocessors);
    if (layer > 0 && layer < RESIDENT_WARPS) __nanosleep(layer * STAGGER_NANOSECONDS);
    const uint32_t ticket =
        __shfl_sync(WM_ALL_LANES, threadIdx.x == 0 ? atomicAdd(&work.tally->tickets, 1) : 0, 0);
    Strip<HEIGHT, LABELLED>(work, work.tickets[ticket], memory).run();
}

template <int ROWS, bool LABELLED>
cudaError_t launch(const wm_block_work &work, cudaStream_t stream) {
    using Memory = Shared<ROWS / WM_WARP, LABELLED>;
    const auto kernel = fill<ROWS / WM_WARP, LABELLED>;
    const size_t bytes =
        sizeof(Memory) + size_t(__builtin_popcount(work.alphabet) - 1) * sizeof Memory::profile;
    WM_LAUNCH(kernel, work.strip_count, WM_WARP, bytes, stream, work);
    return cudaGetLastError();
}

} // namespace

int wm_launch_fill(const wm_block_work *work, wm_stream stream) {
    if (work->labelled) return launch<WM_LOW_STRIP, true>(*work, stream);
    return work->strip_rows == WM_LOW_STRIP ? launch<WM_LOW_STRIP, false>(*work, stream)
                                            : launch<WM_TALL_STRIP, false>(*work, stream);
}
