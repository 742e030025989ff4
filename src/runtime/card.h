/* A GPU as a context knows it, and its memory, charged to the budget. */
#ifndef WM_RUNTIME_CARD_H
#define WM_RUNTIME_CARD_H

#include <semaphore.h>

#include "runtime/gpu.h"
#include "runtime/memory.h"

typedef struct wm_card {
    int index;
    char id[16], isa[16]; /* "cuda:0", "sm_90" */
    wm_gpu_properties properties;
    wm_ledger ledger;
    _Atomic int64_t in_arrays; /* the part of that which stays between batches, such as a signal */
    int64_t found_free;        /* bytes, when its workers were last hired or refreshed */
    int64_t capacity;          /* those, and what was in arrays then */
    wm_pool pool;              /* NULL until a queue needs it */
    int64_t pool_keeps;        /* bytes */
    sem_t turns;
} wm_card;

typedef struct wm_card_block {
    wm_card *card;
    void *data;
    int64_t bytes;
} wm_card_block;

/* Finds the card with CUDA's number `index`, or fails with the reason why it cannot be used. */
WM_MUST_CHECK wm_status wm_card_find(wm_context *ctx, int index, wm_card **out);

/* `card` must be current. A failure leaves *out empty. */
WM_MUST_CHECK wm_status wm_card_alloc(wm_context *ctx, wm_card *card, int64_t bytes, wm_card_block *out);

/* The same while any card is current. */
WM_MUST_CHECK wm_status wm_card_alloc_from_afar(wm_context *ctx, wm_card *card, int64_t bytes,
                                                wm_card_block *out);

/* Empties a block, which may be empty already. Any card may be current. */
void wm_card_free(wm_card_block *block);

/* A card interleaves the kernels of all its workers. If a batch has many, they would all finish together, and
 * leave the card idle while they prepare their next. So only a few at a time have a turn, which they take
 * before their first launch and end once they have waited for their last. */
enum { WM_CARD_TURNS = 4 };
void wm_card_take_turn(wm_card *card);
void wm_card_end_turn(wm_card *card);

/* The bytes that both the budget and the card, which must be current, still allow. */
WM_MUST_CHECK wm_status wm_card_memory_left(wm_context *ctx, wm_card *card, int64_t *bytes);

#endif
