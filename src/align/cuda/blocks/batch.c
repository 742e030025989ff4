/* Taking blocks through a card, as many at a time as fit a worker's scratch memory. */
#include "align/cuda/blocks/batch.h"

#include <assert.h>
#include <string.h>

#include "align/cuda/blocks/kernels.h"
#include "runtime/carver.h"
#include "runtime/progress.h"

static_assert((int)WM_CODES == WM_BLOCK_TABLE_SIDE, "the kernel's table");
static_assert(sizeof(wm_edge_labels) == sizeof(wm_edge_cell), "they are gathered into one array");

/* Consecutive blocks that are all labelled, or all not. */
typedef struct batch {
    wm_worker *worker;
    const wm_scoring *scoring;
    wm_block *blocks;
    wm_block_work work;
    wm_staged_block *staged;  /* on the host */
    wm_strip_ticket *tickets; /* likewise */

    /* Scratch memory has what is sent, what starts as zeros, and the rest. The zeros begin with the reports.
     */
    char *scratch;
    int64_t sent_bytes, report_bytes, zeroed_bytes;
} batch;

static int64_t window_size(const wm_edge *edge) { return wm_max(edge->end - edge->begin, 0); }

/* ---- Sending ---- */

/* Visits what is sent in the order in which it lies, so that it all travels as one. */
typedef struct sender {
    wm_worker *worker; /* NULL only to lay things out */
    char *scratch;
    int64_t used;
    wm_status status;
} sender;

static void *send(sender *s, const void *from, int64_t bytes) {
    static const char padding[sizeof(int64_t)];
    char *to = s->scratch ? s->scratch + s->used : NULL;
    const int64_t padded = wm_round_up(bytes, sizeof padding);
    s->used += padded;
    if (!s->worker || bytes == 0) return to;
    if (s->status == WM_OK) s->status = wm_upload(s->worker, to, from, bytes);
    if (s->status == WM_OK) s->status = wm_upload(s->worker, to + bytes, padding, padded - bytes);
    return to;
}

static void send_edge(sender *s, wm_edge *edge, bool labelled) {
    const int64_t bytes = window_size(edge) * (int64_t)sizeof *edge->cells;
    if (bytes == 0) return;
    edge->cells = send(s, edge->cells + edge->begin, bytes);
    if (labelled) edge->labels = send(s, edge->labels + edge->begin, bytes);
}

static void send_tables(sender *s, batch *b) {
    int16_t tables[2][WM_CODES][WM_CODES];
    for (int query = 0; query < WM_CODES; query++)
        for (int target = 0; target < WM_CODES; target++)
            tables[0][target][query] = tables[1][query][target] = b->scoring->substitution[query][target];
    for (int column = 0; column < WM_CODES; column++)
        tables[0][column][WM_PAST_BOTTOM] = tables[1][column][WM_PAST_BOTTOM] =
            (int16_t)-b->scoring->gap_open;
    b->work.tables = send(s, tables, sizeof tables);
}

/* Makes the staged blocks point to the card. */
static void send_inputs(sender *s, batch *b) {
    send_tables(s, b);
    for (int i = 0; i < b->work.block_count; i++) {
        wm_block *block = &b->staged[i].block;
        *block = b->blocks[i];
        block->row_codes = send(s, block->row_codes, block->rows);
        block->column_codes = send(s, block->column_codes, block->columns);
        send_edge(s, &block->top, block->labelled);
        send_edge(s, &block->left, block->labelled);
        if (block->ceilings)
            block->ceilings =
                send(s, block->ceilings, wm_divide_up(block->rows, WM_STRIPE) * (int64_t)sizeof(int32_t));
    }
    b->work.tickets = send(s, b->tickets, b->work.strip_count * (int64_t)sizeof *b->tickets);
}

/* Lays out all that follows the inputs, and gives the size of the whole. */
static int64_t carve_rest(batch *b, const sender *s) {
    wm_block_work *work = &b->work;
    const int64_t blocks_end = s->used + work->block_count * (int64_t)sizeof *b->staged;
    wm_carver carver = {s->scratch, wm_round_up(blocks_end, WM_CARVED_ALIGNMENT)};
    b->sent_bytes = carver.used;
    WM_CARVE(&carver, work->tally, 1);
    WM_CARVE(&carver, work->block_reports, work->block_count);
    WM_CARVE(&carver, work->strip_reports, work->strip_count);
    b->report_bytes = carver.used - b->sent_bytes;
    for (int i = 0; i < work->block_count; i++)
        WM_CARVE(&carver, b->staged[i].relay, (int64_t)b->blocks[i].columns * wm_relay_words(work->labelled));
    b->zeroed_bytes = carver.used - b->sent_bytes;

    int64_t wanted = 0;
    for (int i = 0; i < work->block_count; i++) {
        const wm_block *block = &b->blocks[i];
        wm_edge *right = &b->staged[i].block.right;
        b->staged[i].wants_bottom = block->bottom.cells != NULL;
        if (block->bottom.cells) wanted += block->columns;
        if (!block->right.cells) continue;
        WM_CARVE(&carver, right->cells, block->rows);
        if (work->labelled) WM_CARVE(&carver, right->labels, block->rows);
        wanted += block->rows;
    }
    WM_CARVE(&carver, work->gathered, wanted * (1 + work->labelled));
    return carver.used;
}

/* Every first strip comes before every second, and so on. In a large batch a strip then finds the one above
 * it finished, and need not wait. */
static void deal_tickets(const batch *b) {
    int count = 0;
    for (; count < b->work.block_count; count++) b->tickets[count] = (wm_strip_ticket){count, 0};
    for (int i = 0; i < count; i++)
        if (b->tickets[i].number + 1 < b->staged[b->tickets[i].block].strips)
            b->tickets[count++] = (wm_strip_ticket){b->tickets[i].block, b->tickets[i].number + 1};
}

static wm_status stage(batch *b) {
    wm_worker *worker = b->worker;
    wm_block_work *work = &b->work;
    for (int i = 0; i < work->block_count; i++) {
        const int32_t strips = (int32_t)wm_divide_up(b->blocks[i].rows, work->strip_rows);
        assert(strips <= WM_MOST_STRIPS); /* or it would weigh more than any allowance */
        b->staged[i] = (wm_staged_block){.first_strip = work->strip_count, .strips = strips};
        work->strip_count += strips;
    }
    wm_status status = wm_alloc(worker->ctx, work->strip_count, sizeof *b->tickets, &b->tickets);
    if (status != WM_OK) return status;
    deal_tickets(b);

    sender s = {0};
    send_inputs(&s, b);
    status = wm_worker_scratch(worker, carve_rest(b, &s), &b->scratch);
    if (status != WM_OK) return status;
    s = (sender){.worker = worker, .scratch = b->scratch};
    send_inputs(&s, b);
    carve_rest(b, &s);
    work->blocks = send(&s, b->staged, work->block_count * (int64_t)sizeof *b->staged);
    status = s.status == WM_OK ? wm_upload_flush(worker) : s.status;
    return status == WM_OK ? wm_stream_zero(worker->ctx, worker->stream, work->tally, b->zeroed_bytes)
                           : status;
}

/* ---- Receiving ---- */

/* Gives what follows the edge. */
static const wm_edge_cell *take_edge(wm_edge *edge, int32_t begin, int32_t end, bool labelled,
                                     const wm_edge_cell *from) {
    edge->begin = begin < end ? begin : 0;
    edge->end = begin < end ? end : 0;
    const int64_t count = window_size(edge);
    if (count == 0) return from;
    memcpy(edge->cells + begin, from, (size_t)count * sizeof *from);
    if (labelled) memcpy(edge->labels + begin, from + count, (size_t)count * sizeof *from);
    return from + count * (1 + labelled);
}

static void take_strips(const batch *b, int i, const wm_strip_report *reports) {
    wm_block *block = &b->blocks[i];
    block->best = (wm_cell){INT32_MIN, 0, 0};
    for (int64_t strip = 0; strip < b->staged[i].strips; strip++) {
        const wm_strip_report *report = &reports[b->staged[i].first_strip + strip];
        if (wm_cell_ranks_before(report->best, block->best, block->transposed)) block->best = report->best;
        int32_t *peak = block->peaks ? &block->peaks[strip * b->work.strip_rows / WM_STRIPE] : NULL;
        if (peak && report->peak > *peak) *peak = report->peak;
    }
}

/* `reports` is a copy of that part of scratch memory. */
static wm_status take_results(const batch *b, const char *reports) {
    const wm_block_work *work = &b->work;
    const char *on_card = (const char *)work->tally;
    const int64_t entries = (int64_t)((const wm_block_tally *)reports)->gathered;
    const wm_block_report *of_blocks =
        (const wm_block_report *)(reports + ((char *)work->block_reports - on_card));
    const wm_strip_report *of_strips =
        (const wm_strip_report *)(reports + ((char *)work->strip_reports - on_card));

    wm_edge_cell *gathered = NULL;
    wm_status status = wm_alloc(b->worker->ctx, entries, sizeof *gathered, &gathered);
    if (status == WM_OK)
        status = wm_download_to(b->worker, gathered, work->gathered, entries * (int64_t)sizeof *gathered);
    for (int i = 0; i < work->block_count && status == WM_OK; i++) {
        wm_block *block = &b->blocks[i];
        const wm_block_report *report = &of_blocks[i];
        const wm_edge_cell *from = gathered + report->gathered_at;
        from = take_edge(&block->bottom, report->bottom_begin, report->bottom_end, work->labelled, from);
        take_edge(&block->right, block->rows - report->right_from_end, report->right_end, work->labelled,
                  from);
        take_strips(b, i, of_strips);
    }
    wm_free(gathered);
    return status;
}

static wm_status run(batch *b) {
    wm_worker *worker = b->worker;
    char *reports = NULL;
    wm_status status = wm_alloc(worker->ctx, b->work.block_count, sizeof *b->staged, &b->staged);
    if (status == WM_OK) status = stage(b);
    if (status == WM_OK)
        status = wm_gpu_check(worker->ctx, wm_launch_fill(&b->work, worker->stream), "filling a matrix");
    if (status == WM_OK)
        status = wm_gpu_check(worker->ctx, wm_launch_gather(&b->work, worker->stream), "gathering edges");
    if (status == WM_OK) status = wm_alloc(worker->ctx, b->report_bytes, 1, &reports);
    if (status == WM_OK) status = wm_download_to(worker, reports, b->work.tally, b->report_bytes);
    if (status == WM_OK) status = take_results(b, reports);
    wm_free(reports);
    wm_free(b->tickets);
    wm_free(b->staged);
    return status == WM_OK ? wm_progress_add(worker->ctx, 0) : status;
}

/* ---- Cutting ---- */

/* Takes at least one of the blocks. Ceilings mean a narrow corridor. */
static void choose_blocks(batch *b, int64_t available) {
    wm_block_work *work = &b->work;
    work->labelled = b->blocks[0].labelled;
    bool narrow = true;
    int64_t room = wm_scratch_allowance(b->worker);
    for (; work->block_count < available; work->block_count++) {
        const wm_block *block = &b->blocks[work->block_count];
        room -= wm_block_weight(block->rows, block->columns, block->labelled);
        if (work->block_count > 0 && (room < 0 || block->labelled != work->labelled)) break;
        narrow &= block->ceilings && block->rows <= WM_MOST_STRIPS * WM_LOW_STRIP;
    }
    work->strip_rows = work->labelled || narrow ? WM_LOW_STRIP : WM_TALL_STRIP;
}

wm_status wm_cuda_fill_blocks(wm_worker *worker, const wm_blocks *blocks) {
    const wm_scoring *scoring = blocks->scoring;
    wm_status status = WM_OK;
    for (int64_t done = 0; done < blocks->count && status == WM_OK;) {
        batch b = {.worker = worker,
                   .scoring = scoring,
                   .blocks = blocks->items + done,
                   .work = {.multiprocessors = worker->card->properties.multiprocessors,
                            .alphabet = wm_alphabet_letters(scoring->alphabet),
                            .gap_open = scoring->gap_open,
                            .gap_extend = scoring->gap_extend,
                            .floor = blocks->floor}};
        choose_blocks(&b, blocks->count - done);
        status = run(&b);
        done += b.work.block_count;
    }
    return status;
}
