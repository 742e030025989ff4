/* The back ends that a harness tests, and contexts on them. */
#ifndef WM_TESTS_ALIGN_RIG_H
#define WM_TESTS_ALIGN_RIG_H

#include "runtime/memory.h"
#include "support/cards.h"
#include "support/check.h"

typedef struct rig {
    const char *devices, *isa;
    wm_context *inputs; /* holds sequences and scorings, so that the context under test holds only its own */
} rig;

static inline wm_context *open_context(const rig *r, int32_t threads) {
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_devices(ctx, r->devices));
    CHECK_OK(ctx, wm_context_set_isa(ctx, r->isa));
    CHECK_OK(ctx, wm_context_set_threads(ctx, threads));
    return ctx;
}

/* It fails if anything has leaked, on the host or on an emulated card. */
static inline void close_context(wm_context *ctx) {
    CHECK_OK(ctx, wm_context_set_memory(ctx, 0)); /* this dismisses the workers and their buffers */
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    wm_context_free(ctx);
    check_cards_are_released();
}

#endif
