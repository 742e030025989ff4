/* A batch is sorted so that neighbours have like lengths, and cut into lots for the threads. Their CIGARs are
 * put together at the end. */
#include "align/cpu/small/batch.h"

#include "align/cpu/small/lot.h"
#include "runtime/arithmetic.h"
#include "runtime/threads.h"
#include "sort/cpu/words.h"

enum { LOTS_PER_THREAD = 16, LOT_LETTERS = 256 << 10, ROWS_JOINED_TOGETHER = 2048 };

/* A thread's allowance is an eighth of its share of the memory, up to this. */
enum { MOST_ALLOWANCE = 8 << 20 };

/* Whatever its allowance, a thread needs about this much for its lots. */
enum { BYTES_PER_THREAD = 1 << 20 };

/* A pair costs as much as this many cells, besides its own. */
enum { CELLS_PER_PAIR = 2000 };
static const double SECONDS_PER_CELL = 1 / 10e9, SECONDS_PER_RUN = 3e-9;

typedef struct job {
    wm_context *ctx;
    const wm_small_batch *batch;
    wm_small_outcome *outcome;
    wm_isa isa;
    int lanes, threads;
    int64_t cells;
    int32_t *order;      /* the rows, sorted */
    int32_t *lot_starts; /* places in `order` */
    wm_lot_worker *workers;
    wm_cigar_place *cigar_places;
    int64_t *joined_starts; /* of the runs of each ROWS_JOINED_TOGETHER rows */
} job;

/* ---- Lots ---- */

static int64_t cells_of(const wm_small_pair *pair) {
    return (int64_t)pair->query_length * pair->target_length + CELLS_PER_PAIR;
}

/* The end of the pairs from `first` on that share its query. */
static int64_t family_end(const wm_small_batch *batch, int64_t first) {
    const wm_small_pair *pairs = batch->pairs;
    int64_t end = first + 1;
    while (end < batch->count && pairs[end].query == pairs[first].query &&
           pairs[end].query_length == pairs[first].query_length)
        end++;
    return end;
}

/* Pairs go by falling class of query length, and within a class by falling target length. Classes are lengths
 * rounded to a few leading bits: the more groups there are, the more bits. A family that can fill several
 * groups stays together. */
static wm_status sort_rows(job *j) {
    const wm_small_batch *batch = j->batch;
    uint64_t *keys = NULL;
    const wm_status status = wm_alloc(j->ctx, batch->count, sizeof *keys, &keys);
    if (status != WM_OK) return status;
    const int kept_bits = (61 - __builtin_clzll((uint64_t)(batch->count / j->lanes) | 16U)) / 2;
    uint64_t families = 0;
    bool sorted = true;
    for (int64_t first = 0, end = 0; first < batch->count; first = end) {
        end = family_end(batch, first);
        const uint32_t length = (uint32_t)batch->pairs[first].query_length;
        const int dropped_bits = (int)wm_max(32 - __builtin_clz(length | 1U) - kept_bits, 0);
        const uint64_t class = UINT16_MAX - (length >> dropped_bits << dropped_bits);
        const uint64_t family = end - first > 2 * j->lanes ? ++families : 0;
        for (int64_t row = first; row < end; row++) {
            const uint64_t columns = UINT16_MAX - (uint64_t)batch->pairs[row].target_length;
            keys[row] = class << 48 | family << 34 | columns << 18 | (uint64_t)row;
            sorted &= row == 0 || keys[row - 1] < keys[row];
        }
    }
    if (!sorted) wm_sort_words(j->isa, keys, batch->count);
    for (int64_t k = 0; k < batch->count; k++) j->order[k] = (int32_t)(keys[k] % WM_SMALL_BATCH_PAIRS);
    wm_free(keys);
    return WM_OK;
}

/* A lot is whole groups, unless one would take more than a thread's share of the work. Gives their number. */
static int64_t cut_lots(const job *j) {
    const int64_t share = j->cells / j->threads, enough = j->threads > 1 ? share / LOTS_PER_THREAD : share;
    const int64_t most_letters = j->workers->bench.allowance / 4;
    int64_t lots = 0, cells = 0, letters = 0;
    j->lot_starts[0] = 0;
    for (int32_t k = 0; k < j->batch->count; k++) {
        const wm_small_pair *pair = &j->batch->pairs[j->order[k]];
        const int64_t size = k + 1 - j->lot_starts[lots];
        cells += cells_of(pair);
        letters += pair->query_length + pair->target_length;
        const bool is_full = size == WM_LOT_PAIRS || cells >= enough || letters >= LOT_LETTERS;
        if ((is_full && size % j->lanes == 0) || cells >= share || letters >= most_letters ||
            k + 1 == j->batch->count) {
            j->lot_starts[++lots] = k + 1;
            cells = letters = 0;
        }
    }
    return lots;
}

static wm_status align_lot(void *user, int64_t number, int thread) {
    const job *j = user;
    const int32_t *start = &j->lot_starts[number];
    return wm_align_lot(&j->workers[thread], j->order + start[0], start[1] - start[0]);
}

/* ---- CIGARs ---- */

/* Writes a row's runs from `at` on, and gives their end. */
static int64_t join_row(const job *j, int64_t row, int64_t at) {
    const wm_cigar_place place = j->cigar_places[row];
    const uint32_t *backward = j->workers[place.thread].cigars.runs + place.begin;
    int64_t matches = 0, mismatches = 0, gap_opens = 0, letters = 0;
    for (int64_t k = place.count; k-- > 0;) {
        const uint32_t run = backward[k], op = WM_CIGAR_OP(run), length = WM_CIGAR_LENGTH(run);
        j->outcome->runs[at++] = run;
        letters += length;
        matches += op == WM_CIGAR_MATCH ? length : 0;
        mismatches += op == WM_CIGAR_MISMATCH ? length : 0;
        gap_opens += op == WM_CIGAR_INSERTION || op == WM_CIGAR_DELETION;
    }
    const wm_columns *columns = &j->batch->columns;
    if (columns->matches) columns->matches[row] = matches;
    if (columns->mismatches) columns->mismatches[row] = mismatches;
    if (columns->gap_opens) columns->gap_opens[row] = gap_opens;
    if (columns->gap_letters) columns->gap_letters[row] = letters - matches - mismatches;
    if (columns->cigar_ends) columns->cigar_ends[row] = at;
    return at;
}

static wm_status join_rows(void *user, int64_t number, int thread) {
    (void)thread;
    const job *j = user;
    const int64_t first = number * ROWS_JOINED_TOGETHER,
                  end = wm_min(first + ROWS_JOINED_TOGETHER, j->batch->count);
    for (int64_t row = first, at = j->joined_starts[number]; row < end; row++) at = join_row(j, row, at);
    return WM_OK;
}

static wm_status join_cigars(job *j) {
    int64_t starts[WM_SMALL_BATCH_PAIRS / ROWS_JOINED_TOGETHER], runs = 0;
    for (int64_t row = 0; row < j->batch->count; row++) {
        if (row % ROWS_JOINED_TOGETHER == 0) starts[row / ROWS_JOINED_TOGETHER] = runs;
        runs += j->cigar_places[row].count;
    }
    wm_status status = wm_alloc(j->ctx, runs, sizeof(uint32_t), &j->outcome->runs);
    if (status != WM_OK) return status;
    j->outcome->run_count = runs;
    j->joined_starts = starts;
    status = wm_parallel_for(j->ctx, wm_threads_for(j->ctx, (double)runs * SECONDS_PER_RUN),
                             wm_divide_up(j->batch->count, ROWS_JOINED_TOGETHER), join_rows, j);
    j->joined_starts = NULL;
    return status;
}

/* ---- The whole batch ---- */

static void count_threads(job *j) {
    int64_t longest = 0;
    for (const wm_small_pair *pair = j->batch->pairs; pair < j->batch->pairs + j->batch->count; pair++) {
        j->cells += cells_of(pair);
        longest = wm_max(longest, pair->query_length);
    }
    const int64_t affordable =
        wm_memory_left(j->ctx) / 2 / (BYTES_PER_THREAD + longest * WM_CPU_BYTES_PER_ROW);
    const int useful = wm_threads_for(j->ctx, (double)j->cells * SECONDS_PER_CELL);
    j->threads = (int)wm_clamp(affordable, 1, wm_min(useful, j->batch->count));
}

static wm_status run(job *j, const wm_small_kernel *kernel) {
    const wm_small_batch *batch = j->batch;
    const bool finds_local_ends = batch->rules.mode == WM_LOCAL && batch->rules.detail > WM_DETAIL_SCORE;
    wm_tables tables;
    wm_tables_fill(batch->rules.scoring, finds_local_ends ? WM_STRIP : 1, &tables);
    const int64_t allowance = wm_min(wm_memory_left(j->ctx) / j->threads / 8, MOST_ALLOWANCE);
    for (int thread = 0; thread < j->threads; thread++)
        j->workers[thread] = (wm_lot_worker){
            .bench = {.ctx = j->ctx, .kernel = kernel, .tables = &tables, .allowance = allowance},
            .batch = batch,
            .isa = j->isa,
            .thread = thread,
            .cigar_places = j->cigar_places};

    wm_status status = wm_parallel_for(j->ctx, j->threads, cut_lots(j), align_lot, j);
    for (const wm_lot_worker *worker = j->workers; worker < j->workers + j->threads; worker++) {
        j->outcome->strange_letters |= worker->strange_letters;
        wm_free(worker->bench.scratch);
        wm_free(worker->memory);
    }
    if (status == WM_OK && j->cigar_places) status = join_cigars(j);
    for (int thread = 0; thread < j->threads; thread++) wm_free(j->workers[thread].cigars.runs);
    return status;
}

wm_status wm_cpu_align_small(wm_context *ctx, const wm_small_kernel *kernel, const wm_small_batch *batch,
                             wm_small_outcome *outcome) {
    *outcome = (wm_small_outcome){0};
    job j = {.ctx = ctx, .batch = batch, .outcome = outcome, .lanes = kernel->vector_bytes / 2};
    count_threads(&j);
    wm_status status = wm_isa_choose(ctx, &j.isa);
    if (status == WM_OK) status = wm_alloc(ctx, batch->count, sizeof *j.order, &j.order);
    if (status == WM_OK) status = sort_rows(&j);
    if (status == WM_OK) status = wm_alloc(ctx, batch->count + 1, sizeof *j.lot_starts, &j.lot_starts);
    if (status == WM_OK && (batch->pieces || batch->rules.detail == WM_DETAIL_CIGAR))
        status = wm_alloc(ctx, batch->count, sizeof *j.cigar_places, &j.cigar_places);
    if (status == WM_OK) status = wm_alloc(ctx, j.threads, sizeof *j.workers, &j.workers);
    if (status == WM_OK) status = run(&j, kernel);
    wm_free(j.workers);
    wm_free(j.cigar_places);
    wm_free(j.lot_starts);
    wm_free(j.order);
    return status;
}
