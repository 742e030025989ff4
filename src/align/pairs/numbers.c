#include "align/pairs/numbers.h"

#include "align/pairs/kernels.h"
#include "runtime/arithmetic.h"
#include "runtime/threads.h"

enum { PIECE_ROWS = 1 << 16, PAGE_BYTES = 4096 };
static const double SECONDS_PER_BYTE = 0.3e-9;

typedef struct numbering {
    const wm_source *source;
    const wm_table *table;
    int64_t pieces;
} numbering;

static void write_numbers(const wm_source *source, int side, int64_t begin, int64_t end,
                          int64_t *restrict to) {
    for (int64_t row = begin; row < end; row++) to[row - begin] = wm_source_number(source, side, row);
}

/* Fresh pages fault when they are first written. All threads share that cost here, so that a card's few
 * workers do not bear it between their batches. */
static void touch_other_columns(const numbering *n, int64_t piece) {
    char *first = (char *)n->table->columns.score,
         *end = (char *)n->table->block.on_host + n->table->block_bytes;
    const int64_t share = wm_divide_up(end - first, n->pieces);
    for (int64_t at = piece * share; at < wm_min((piece + 1) * share, end - first); at += PAGE_BYTES)
        first[at] = 0;
}

static wm_status number_on_host(void *user, int64_t piece, int thread) {
    (void)thread;
    const numbering *n = user;
    const int64_t begin = piece * PIECE_ROWS, end = wm_min(begin + PIECE_ROWS, n->source->count);
    write_numbers(n->source, WM_QUERIES, begin, end, n->table->query + begin);
    write_numbers(n->source, WM_TARGETS, begin, end, n->table->target + begin);
    touch_other_columns(n, piece);
    return WM_OK;
}

static wm_status upload_listed(void *user, int64_t piece, wm_worker *worker) {
    enum { STEP = 2048 };
    const numbering *n = user;
    const int64_t end = wm_min((piece + 1) * PIECE_ROWS, n->source->count);
    int64_t numbers[STEP];
    wm_status status = WM_OK;
    for (int side = 0; side < WM_SIDES; side++) {
        int64_t *column = side == WM_QUERIES ? n->table->query : n->table->target;
        for (int64_t row = piece * PIECE_ROWS; row < end && status == WM_OK; row += STEP) {
            const int64_t rows = wm_min(end - row, STEP);
            write_numbers(n->source, side, row, row + rows, numbers);
            status = wm_upload(worker, column + row, numbers, rows * (int64_t)sizeof *numbers);
        }
    }
    return status;
}

static wm_status number_on_card(void *user, int64_t piece, wm_worker *worker) {
    (void)piece;
    const numbering *n = user;
    const wm_numbering launch = {*n->source, n->table->query, n->table->target};
    return wm_gpu_check(worker->ctx, wm_numbering_launch(&launch, worker->stream), "numbering rows");
}

wm_status wm_number_rows(wm_crew crew, const wm_source *source, const wm_table *table) {
    wm_context *ctx = crew.workers[0].ctx;
    numbering n = {source, table, wm_divide_up(source->count, PIECE_ROWS)};
    if (!table->card) {
        const int threads = wm_threads_for(ctx, (double)table->block_bytes * SECONDS_PER_BYTE);
        return wm_parallel_for(ctx, threads, n.pieces, number_on_host, &n);
    }
    const bool listed_on_host = source->pairing == WM_PAIR_LISTED && !source->integers_on_card;
    return listed_on_host ? wm_crew_run(crew, n.pieces, upload_listed, &n)
                          : wm_crew_run(crew, 1, number_on_card, &n);
}
