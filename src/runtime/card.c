#include "runtime/card.h"

wm_status wm_card_alloc(wm_context *ctx, wm_card *card, int64_t bytes, wm_card_block *out) {
    *out = (wm_card_block){0};
    wm_status status = wm_ledger_charge(ctx, &card->ledger, bytes, card->id);
    if (status != WM_OK) return status;
    void *data = NULL;
    status = wm_gpu_alloc(ctx, bytes, &data);
    if (status == WM_OK)
        *out = (wm_card_block){card, data, bytes};
    else
        wm_ledger_refund(&card->ledger, bytes);
    return status;
}

wm_status wm_card_alloc_from_afar(wm_context *ctx, wm_card *card, int64_t bytes, wm_card_block *out) {
    *out = (wm_card_block){0};
    wm_gpu_state previous;
    wm_status status = wm_gpu_select(ctx, card->index, &previous);
    if (status != WM_OK) return status;
    status = wm_card_alloc(ctx, card, bytes, out);
    wm_gpu_restore(previous);
    return status;
}

void wm_card_free(wm_card_block *block) {
    if (!block->card) return;
    const wm_gpu_state previous = wm_gpu_visit(block->card->index);
    wm_gpu_free(block->data);
    wm_gpu_restore(previous);
    wm_ledger_refund(&block->card->ledger, block->bytes);
    *block = (wm_card_block){0};
}

wm_status wm_card_memory_left(wm_context *ctx, wm_card *card, int64_t *bytes) {
    enum { GAP_BYTES = 256 }; /* each block takes a little more than it holds */
    const wm_status status = wm_gpu_free_bytes(ctx, bytes);
    *bytes = *bytes > GAP_BYTES ? *bytes - GAP_BYTES : 0;
    const int64_t allowed = wm_ledger_left(ctx, &card->ledger);
    if (*bytes > allowed) *bytes = allowed;
    return status;
}

void wm_card_take_turn(wm_card *card) {
    while (sem_wait(&card->turns) != 0) continue; /* a signal interrupted it */
}

void wm_card_end_turn(wm_card *card) { sem_post(&card->turns); }
