/* Each thread starts a block of its own and works down its stripes. When no block is left to start, it helps
 * with the stripes of the others'. */
#include "align/cpu/blocks.h"

#include <stdatomic.h>

#include "align/cpu/block_stripe.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/threads.h"
#include "runtime/waiting.h"
#include "simd/dispatch.h"

extern const wm_block_kernel WM_SIMD_NAMES(wm_block_kernel);

static const double SECONDS_PER_CELL = 1 / 10e9;

/* A thread's own. Others see its block only through the ticket. */
typedef struct desk {
    wm_cascade cascade;
    _Atomic bool busy; /* with a block that has not finished */
    wm_stripe_profile profile;
} desk;

typedef struct team {
    wm_context *ctx;
    const wm_blocks *blocks;
    int threads;
    desk *desks;
    _Atomic int64_t started, finished;
} team;

static wm_status start_block(const team *t, desk *own, int64_t index) {
    own->cascade.block = &t->blocks->items[index];
    own->busy = true;
    return wm_cascade_start(&own->cascade);
}

static void finish_block(team *t, desk *owner) {
    wm_free(owner->cascade.handoffs);
    owner->cascade.handoffs = NULL;
    owner->busy = false;
    t->finished++;
}

/* Looks at every desk from its own on, and fills the first stripe that is on offer. */
static wm_status take_stripe(team *t, int thread, bool *found) {
    for (int k = 0; k < t->threads; k++) {
        desk *owner = &t->desks[(thread + k) % t->threads];
        const int32_t stripe = owner->cascade.ticket < 0 ? -1 : atomic_exchange(&owner->cascade.ticket, -1);
        if (stripe < 0) continue;
        *found = true;
        const bool last = stripe + 1 == wm_stripes_of(owner->cascade.block);
        const wm_status status = wm_fill_stripe(&owner->cascade, stripe, &t->desks[thread].profile);
        if (status == WM_OK && last) finish_block(t, owner);
        return status;
    }
    return WM_OK;
}

static wm_status work(void *user, int64_t item, int thread) {
    (void)item;
    team *t = user;
    desk *own = &t->desks[thread];
    wm_status status = WM_OK;
    for (int64_t rounds = 0; status == WM_OK && t->finished < t->blocks->count;) {
        if (!own->busy && t->started < t->blocks->count) {
            const int64_t index = t->started++;
            if (index < t->blocks->count) status = start_block(t, own, index);
        }
        bool found = false;
        if (status == WM_OK) status = take_stripe(t, thread, &found);
        rounds = found ? 0 : rounds + 1;
        if (status == WM_OK && !found) status = wm_back_off(t->ctx, rounds);
    }
    return status;
}

static int useful_threads(wm_context *ctx, const wm_blocks *blocks) {
    double cells = 0;
    int64_t stripes = 0, row_bytes = 0;
    for (int64_t b = 0; b < blocks->count; b++) {
        const wm_block *block = &blocks->items[b];
        cells += (double)wm_stripes_of(block) * WM_STRIPE * block->columns;
        stripes += wm_stripes_of(block);
        row_bytes = wm_max(row_bytes, wm_row_bytes(block));
    }
    const int64_t thread_bytes = (int64_t)sizeof(desk) + (blocks->count > 1 ? row_bytes : 0);
    const int64_t affordable = (wm_memory_left(ctx) - row_bytes) / 2 / thread_bytes;
    return (int)wm_clamp(wm_min(stripes, affordable), 1, wm_threads_for(ctx, cells * SECONDS_PER_CELL));
}

wm_status wm_cpu_fill_blocks(wm_worker *worker, const wm_blocks *blocks) {
    static const wm_block_kernel *const kernels[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_block_kernel);
    wm_context *ctx = worker->ctx;
    team t = {.ctx = ctx, .blocks = blocks, .threads = useful_threads(ctx, blocks)};
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = wm_isa_choose(ctx, &isa);
    if (status == WM_OK) status = wm_alloc(ctx, t.threads, sizeof *t.desks, &t.desks);
    if (status != WM_OK) return status;

    for (int k = 0; k < t.threads; k++) {
        t.desks[k].cascade =
            (wm_cascade){ctx, kernels[isa], blocks->scoring, blocks->floor, t.threads, .ticket = -1};
        t.desks[k].busy = false;
    }
    status = wm_parallel_for(ctx, t.threads, t.threads, work, &t);
    for (int k = 0; k < t.threads; k++) wm_free(t.desks[k].cascade.handoffs);
    wm_free(t.desks);
    return status;
}
