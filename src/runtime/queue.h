/* Work on a caller's stream, with scratch memory in that stream's order. Nothing here waits for the card, so
 * a call that uses only this can be captured in a CUDA graph. The exception is a card without memory pools,
 * as some virtual ones are: there freeing waits, and allocating fails under capture. */
#ifndef WM_RUNTIME_QUEUE_H
#define WM_RUNTIME_QUEUE_H

#include "runtime/card.h"

typedef struct wm_queue {
    wm_context *ctx;
    wm_card *card; /* current while the queue is in use */
    wm_stream stream;
    wm_gpu_state previous; /* the thread's, before it was opened */
} wm_queue;

/* Readies the calling thread for work on the card with CUDA's number `index`. After a success, close the
 * queue on the same thread, which leaves that as it was found. */
WM_MUST_CHECK wm_status wm_queue_open(wm_context *ctx, int index, wm_stream stream, wm_queue *out);
void wm_queue_close(const wm_queue *queue);

/* Takes a block from the card's pool, aligned to 256 bytes and charged to the budget. A failure leaves *out
 * empty. */
WM_MUST_CHECK wm_status wm_queue_alloc(const wm_queue *queue, int64_t bytes, wm_card_block *out);

/* Empties a block, which may be empty already. Work queued so far may go on using it. */
void wm_queue_free(const wm_queue *queue, wm_card_block *block);

/* For a call that reads the caller's arrays on streams of its own, and so cannot be part of a graph. These
 * refuse a captured stream without spoiling the capture, and the second then waits for it. Use them on the
 * caller's thread, since a handle may mean another stream on another thread. */
WM_MUST_CHECK wm_status wm_refuse_capture(wm_context *ctx, wm_stream stream);
WM_MUST_CHECK wm_status wm_await_caller(wm_context *ctx, wm_stream stream);

#endif
