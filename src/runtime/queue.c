#include "runtime/queue.h"

#include "runtime/arithmetic.h"
#include "runtime/context.h"
#include "runtime/error.h"

/* Mapping memory afresh takes longer than sorting it, so the pool keeps some between calls. Others use the
 * card too, so that is at most one part in this many. */
enum { KEPT_SHARE = 16 };

wm_status wm_queue_open(wm_context *ctx, int index, wm_stream stream, wm_queue *out) {
    *out = (wm_queue){.ctx = ctx, .stream = stream};
    const wm_status status = wm_card_find(ctx, index, &out->card);
    return status == WM_OK ? wm_gpu_select(ctx, index, &out->previous) : status;
}

void wm_queue_close(const wm_queue *queue) { wm_gpu_restore(queue->previous); }

wm_status wm_refuse_capture(wm_context *ctx, wm_stream stream) {
    bool captured = false;
    const wm_status status = wm_stream_is_captured(ctx, stream, &captured);
    if (status != WM_OK || !captured) return status;
    return wm_fail(ctx, WM_EINVAL, "this call waits for the card, so it cannot be captured in a graph");
}

wm_status wm_await_caller(wm_context *ctx, wm_stream stream) {
    const wm_status status = wm_refuse_capture(ctx, stream);
    return status == WM_OK ? wm_stream_wait(ctx, stream) : status;
}

/* A card's workers may all come here at once. */
static wm_status prepare_pool(wm_context *ctx, wm_card *card) {
    pthread_mutex_lock(&ctx->pool_lock);
    wm_status status = card->pool ? WM_OK : wm_pool_create(ctx, card->index, &card->pool);
    const int64_t keeps = wm_min(card->properties.memory / KEPT_SHARE, ctx->budget);
    if (status == WM_OK && keeps != card->pool_keeps) status = wm_pool_keep(ctx, card->pool, keeps);
    if (status == WM_OK) card->pool_keeps = keeps;
    pthread_mutex_unlock(&ctx->pool_lock);
    return status;
}

/* A graph would outlive such a block. */
static wm_status alloc_without_pool(const wm_queue *queue, int64_t bytes, wm_card_block *out) {
    bool captured = false;
    const wm_status status = wm_stream_is_captured(queue->ctx, queue->stream, &captured);
    if (status != WM_OK) return status;
    if (captured)
        return wm_fail(queue->ctx, WM_EDEVICE,
                       "%s has no memory pools, so this call cannot be captured in a graph", queue->card->id);
    return wm_card_alloc(queue->ctx, queue->card, bytes, out);
}

wm_status wm_queue_alloc(const wm_queue *queue, int64_t bytes, wm_card_block *out) {
    *out = (wm_card_block){0};
    wm_card *card = queue->card;
    if (bytes == 0) return WM_OK;
    if (!card->properties.has_pools) return alloc_without_pool(queue, bytes, out);
    wm_status status = prepare_pool(queue->ctx, card);
    if (status == WM_OK) status = wm_ledger_charge(queue->ctx, &card->ledger, bytes, card->id);
    if (status != WM_OK) return status;
    void *data = NULL;
    status = wm_pool_alloc(queue->ctx, card->pool, queue->stream, bytes, &data);
    if (status == WM_OK)
        *out = (wm_card_block){card, data, bytes};
    else
        wm_ledger_refund(&card->ledger, bytes);
    return status;
}

void wm_queue_free(const wm_queue *queue, wm_card_block *block) {
    if (!block->card || !block->card->pool) {
        wm_card_free(block); /* which waits for the card */
        return;
    }
    wm_pool_put_back(queue->stream, block->data);
    wm_ledger_refund(&block->card->ledger, block->bytes);
    *block = (wm_card_block){0};
}
