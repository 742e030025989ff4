#include "runtime/worker.h"

#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/context.h"

/* Pinning costs 0.55 ms a megabyte, and copies of a megabyte already run near the link's speed. */
enum { LEAST_SLOT_BYTES = 4 << 10, MOST_SLOT_BYTES = 1 << 20, SLOTS_IN_BUDGET = 256 };

/* All of a card's workers together take at most half of the budget that arrays leave, a third of what was
 * free on the card, and a little under 2 GB. */
enum { MOST_SCRATCH_BYTES = 1900000000 };

static wm_status make_ring(wm_worker *worker) {
    wm_context *ctx = worker->ctx;
    const int64_t share = wm_clamp(ctx->budget / SLOTS_IN_BUDGET, LEAST_SLOT_BYTES, MOST_SLOT_BYTES);
    const int64_t slot_bytes = share - share % WM_ALIGNMENT;
    wm_status status = wm_ledger_charge(ctx, &ctx->host, WM_RING_SLOTS * slot_bytes, "the host");
    if (status != WM_OK) return status;
    worker->ring.slot_bytes = slot_bytes;
    void *pinned = NULL;
    status = wm_gpu_alloc_pinned(ctx, WM_RING_SLOTS * slot_bytes, &pinned);
    worker->ring.pinned = pinned;
    for (int slot = 0; slot < WM_RING_SLOTS && status == WM_OK; slot++)
        status = wm_event_create(ctx, &worker->ring.copied[slot]);
    return status;
}

wm_status wm_worker_start(wm_worker *worker) {
    if (!worker->card) return WM_OK;
    wm_status status = wm_gpu_select(worker->ctx, worker->card->index, NULL);
    if (status != WM_OK || worker->stream) return status;
    status = wm_stream_create(worker->ctx, &worker->stream);
    if (status == WM_OK) status = make_ring(worker);
    if (status != WM_OK) wm_worker_release(worker);
    return status;
}

wm_status wm_worker_finish(wm_worker *worker) {
    const wm_status status = wm_upload_flush(worker);
    return status == WM_OK ? wm_stream_wait(worker->ctx, worker->stream) : status;
}

void wm_worker_release(wm_worker *worker) {
    if (!worker->stream) return;
    const wm_gpu_state previous = wm_gpu_visit(worker->card->index);
    wm_stream_drain(worker->stream);
    wm_card_free(&worker->scratch);
    for (int slot = 0; slot < WM_RING_SLOTS; slot++) wm_event_free(worker->ring.copied[slot]);
    wm_gpu_free_pinned(worker->ring.pinned);
    wm_ledger_refund(&worker->ctx->host, WM_RING_SLOTS * worker->ring.slot_bytes);
    wm_stream_free(worker->stream);
    wm_gpu_restore(previous);
    worker->stream = NULL; /* `card` is left untouched, since other workers may be reading it */
    memset(&worker->ring, 0, sizeof worker->ring);
}

/* There are more than WM_WORKERS_PER_CARD when the card is listed twice. */
static int workers_on_card(const wm_worker *worker) {
    int count = 0;
    for (int i = 0; i < worker->ctx->worker_count; i++) count += worker->ctx->workers[i].card == worker->card;
    return count > WM_WORKERS_PER_CARD ? count : WM_WORKERS_PER_CARD;
}

int64_t wm_scratch_allowance(const wm_worker *worker) {
    const int64_t together =
        wm_min(wm_max(worker->ctx->budget - worker->card->in_arrays, 0) / 2, worker->card->found_free / 3);
    return wm_min(together, MOST_SCRATCH_BYTES) / workers_on_card(worker);
}

wm_status wm_worker_spare_memory(wm_worker *worker, int64_t extra, int64_t *bytes) {
    const wm_status status = wm_card_memory_left(worker->ctx, worker->card, bytes);
    *bytes = wm_max(*bytes - workers_on_card(worker) * (wm_scratch_allowance(worker) + extra), 0);
    return status;
}

wm_status wm_worker_scratch(wm_worker *worker, int64_t bytes, char **out) {
    wm_status status = WM_OK;
    if (bytes > worker->scratch.bytes) {
        /* Freeing waits for the whole card, so take enough that growing is rare. */
        const int64_t ample = wm_min(wm_max(2 * bytes, 16 * MOST_SLOT_BYTES), wm_scratch_allowance(worker));
        status = wm_worker_finish(worker);
        if (status == WM_OK) wm_card_free(&worker->scratch);
        if (status == WM_OK)
            status = wm_card_alloc(worker->ctx, worker->card, wm_max(bytes, ample), &worker->scratch);
    }
    *out = worker->scratch.data;
    return status;
}

static char *slot_data(const wm_worker *worker, int slot) {
    return worker->ring.pinned + slot * worker->ring.slot_bytes;
}

/* Queues a copy into or out of the current slot, and moves on to the next. */
static wm_status copy_slot(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    wm_status status = wm_stream_copy(worker->ctx, worker->stream, to, from, bytes);
    if (status == WM_OK)
        status = wm_event_record(worker->ctx, worker->ring.copied[worker->ring.slot], worker->stream);
    worker->ring.slot = (worker->ring.slot + 1) % WM_RING_SLOTS;
    return status;
}

wm_status wm_upload_flush(wm_worker *worker) {
    const int64_t bytes = worker->ring.filled;
    worker->ring.filled = 0;
    return bytes ? copy_slot(worker, worker->ring.destination, slot_data(worker, worker->ring.slot), bytes)
                 : WM_OK;
}

wm_status wm_upload(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    wm_status status = WM_OK;
    if (worker->ring.filled && to != worker->ring.destination + worker->ring.filled)
        status = wm_upload_flush(worker);
    for (int64_t done = 0; done < bytes && status == WM_OK;) {
        if (worker->ring.filled == 0) {
            status = wm_event_wait(worker->ctx, worker->ring.copied[worker->ring.slot]);
            if (status != WM_OK) break;
            worker->ring.destination = (char *)to + done;
        }
        const int64_t piece = wm_min(bytes - done, worker->ring.slot_bytes - worker->ring.filled);
        memcpy(slot_data(worker, worker->ring.slot) + worker->ring.filled, (const char *)from + done,
               (size_t)piece);
        worker->ring.filled += piece;
        done += piece;
        if (worker->ring.filled == worker->ring.slot_bytes) status = wm_upload_flush(worker);
    }
    return status;
}

wm_status wm_download(wm_worker *worker, const void *from, int64_t bytes, wm_receiver receive, void *user) {
    const int64_t step = worker->ring.slot_bytes;
    wm_status status = wm_upload_flush(worker);
    int oldest = worker->ring.slot;
    for (int64_t queued = 0, received = 0; received < bytes && status == WM_OK;) {
        if (queued < bytes && queued - received < WM_RING_SLOTS * step) {
            status = copy_slot(worker, slot_data(worker, worker->ring.slot), (const char *)from + queued,
                               wm_min(step, bytes - queued));
            queued += step;
        } else {
            status = wm_event_wait(worker->ctx, worker->ring.copied[oldest]);
            if (status == WM_OK)
                receive(user, received, slot_data(worker, oldest), wm_min(step, bytes - received));
            received += step;
            oldest = (oldest + 1) % WM_RING_SLOTS;
        }
    }
    return status;
}

static void copy_piece(void *to, int64_t offset, const void *piece, int64_t bytes) {
    memcpy((char *)to + offset, piece, (size_t)bytes);
}

wm_status wm_download_to(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    return wm_download(worker, from, bytes, copy_piece, to);
}

wm_status wm_worker_zero(wm_worker *worker, void *to, int64_t bytes) {
    if (bytes > 0 && worker->card) return wm_stream_zero(worker->ctx, worker->stream, to, bytes);
    if (bytes > 0) memset(to, 0, (size_t)bytes);
    return WM_OK;
}

wm_status wm_worker_copy(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    if (bytes > 0 && worker->card) return wm_stream_copy(worker->ctx, worker->stream, to, from, bytes);
    if (bytes > 0) memcpy(to, from, (size_t)bytes);
    return WM_OK;
}

wm_status wm_worker_read(wm_worker *worker, void *to, const void *from, int64_t bytes) {
    return worker->card ? wm_download_to(worker, to, from, bytes) : wm_worker_copy(worker, to, from, bytes);
}
