/* The back ends that a harness tests, and contexts on them. */
#ifndef WM_TESTS_ALIGN_RIG_H
#define WM_TESTS_ALIGN_RIG_H

#include "runtime/memory.h"
#include "support/check.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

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
#ifdef WM_EMULATOR
    const emulator_counts alive = emulator_count();
    CHECK_EQUAL(alive.allocations, 0);
    CHECK_EQUAL(alive.streams, 0);
    CHECK_EQUAL(alive.events, 0);
#endif
}

#ifdef WM_EMULATOR
/* Cards of each generation that is supported, with their own shared memory, and little memory. */
static inline void emulate_other_cards(uint64_t number) {
    static const emulator_card models[] = {{.shared_per_block = 64 << 10, .major = 7, .minor = 5},
                                           {.shared_per_block = 163 << 10, .major = 8, .minor = 0},
                                           {.shared_per_block = 99 << 10, .major = 8, .minor = 9},
                                           {.shared_per_block = 227 << 10, .major = 9, .minor = 0},
                                           {.shared_per_block = 99 << 10, .major = 12, .minor = 0}};
    uint64_t random = number;
    emulator_machine machine = emulator_default_machine();
    for (int i = 0; i < machine.cards; i++) {
        machine.card[i] = models[(number / 3 + (uint64_t)i) % COUNT_OF(models)];
        machine.card[i].memory = random_between(&random, 16 << 20, 64 << 20);
        machine.card[i].multiprocessors = (int)random_between(&random, 1, 5);
    }
    emulator_reset(&machine);
}
#endif

#endif
