#include "runtime/loan.h"

#include "runtime/queue.h"

static wm_queue queue_of(const wm_worker *worker) {
    return (wm_queue){.ctx = worker->ctx, .card = worker->card, .stream = worker->stream};
}

wm_status wm_borrow(wm_worker *worker, int64_t bytes, wm_loan *out) {
    *out = (wm_loan){.worker = worker};
    if (!worker->card) return wm_alloc(worker->ctx, bytes, 1, &out->data);
    const wm_queue queue = queue_of(worker);
    const wm_status status = wm_queue_alloc(&queue, bytes, &out->block);
    out->data = out->block.data;
    return status;
}

void wm_loan_keep(wm_loan *loan) {
    if (loan->worker && loan->block.card) loan->block.card->in_arrays += loan->block.bytes;
    loan->worker = NULL;
}

void wm_repay(wm_loan *loan) {
    wm_card *card = loan->block.card;
    if (card && !loan->worker) {
        card->in_arrays -= loan->block.bytes;
        const wm_gpu_state previous = wm_gpu_visit(card->index);
        wm_gpu_drain(); /* freeing a pool's block waits for nothing */
        wm_gpu_restore(previous);
        wm_card_free(&loan->block);
    } else if (card) {
        const wm_queue queue = queue_of(loan->worker);
        wm_queue_free(&queue, &loan->block);
    } else {
        wm_free(loan->data);
    }
    *loan = (wm_loan){0};
}
