/* How large a piece may be. Any worker may get any piece, so the least of their memories decides. */
#include <inttypes.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "sort/pieces/pieces.h"

enum {
    LEAST_WORTHWHILE_KEYS = 1 << 18, /* fewer do not repay another worker's launches and waits */
    PIECES_PER_WORKER = 2,
    LEAST_KEYS = 16, /* that a merge can advance by */
    LEAST_BYTES = 32 << 10,
    MOST_CARD_BYTES = 1900000000 /* for all of a card's workers, unless one sequence needs more */
};

/* Bounds on the bytes that a piece takes: for each key, and whatever its size. */
typedef struct costs {
    int64_t on_card, staged, on_cpu, fixed;
} costs;

/* A record goes in, comes out and may pass through a copy. The sort itself takes two more copies of the
 * widest key and of its index, and some counts. */
static costs costs_of(const wm_piece_plan *plan) {
    enum { INDEX = sizeof(int64_t), CARD_COUNTS = 4, CPU_COUNTS = 20, FIXED = 24 << 10, VIEWS_PER_PART = 5 };
    const wm_sort_call *call = plan->call;
    const wm_view *values = &call->views[WM_VALUES];
    const int64_t index = values->first || call->views[WM_INDICES].first ? INDEX : 0;
    int64_t record = index, widest = 0;
    if (values->first) record += wm_view_items(values) / call->keys * wm_view_item_bytes(values);
    for (int64_t part = WM_KEYS; part < call->view_count; part++) {
        record += wm_view_item_bytes(&call->views[part]);
        widest = wm_max(widest, wm_view_item_bytes(&call->views[part]));
    }
    record = wm_min(record, INT64_MAX / 8);
    const int64_t turns = plan->columns > 1 ? 2 * widest + 3 * index : 0;
    const int64_t work = 3 * record + 2 * widest + index + turns;
    return (costs){.on_card = work + CARD_COUNTS,
                   .staged = 2 * record + (call->options.offsets ? INDEX : 0),
                   .on_cpu = work + CPU_COUNTS,
                   .fixed = FIXED + plan->parts * VIEWS_PER_PART * (int64_t)sizeof(wm_view)};
}

static int64_t keys_in(int64_t bytes, int64_t per_key, costs c) {
    return bytes < c.fixed + LEAST_BYTES ? 0 : (bytes - c.fixed) / wm_max(per_key, 1);
}

static wm_status measure_card(const wm_worker *worker, int64_t *bytes) {
    wm_gpu_state previous;
    wm_status status = wm_gpu_select(worker->ctx, worker->card->index, &previous);
    if (status != WM_OK) return status;
    status = wm_card_memory_left(worker->ctx, worker->card, bytes);
    wm_gpu_restore(previous);
    return status;
}

/* How many of the first `count` workers are on a card. */
static int workers_on(const wm_card *card, const wm_worker *workers, int count) {
    int found = 0;
    for (int i = 0; i < count; i++) found += workers[i].card == card;
    return found;
}

static int64_t longest_sequence(const wm_piece_plan *plan) {
    const int64_t *offsets = plan->segments.offsets;
    int64_t longest = offsets ? 1 : wm_view_length(&plan->call->views[WM_KEYS]);
    for (int64_t i = 0; offsets && i < plan->segments.count; i++)
        longest = wm_max(longest, offsets[i + 1] - offsets[i]);
    return longest;
}

int64_t wm_piece_size(const wm_piece_plan *plan, int64_t keys) {
    if (plan->crew.count == 1) return plan->most;
    const int64_t even = wm_divide_up(keys, (int64_t)PIECES_PER_WORKER * plan->crew.count);
    return wm_min(wm_max(even, LEAST_WORTHWHILE_KEYS), plan->most);
}

static wm_status fail_cramped(wm_context *ctx, const char *where, int64_t bytes) {
    return wm_fail(ctx, WM_ENOMEM,
                   "out of memory: the budget and what is free leave %" PRId64
                   " bytes on %s, too few to sort even in pieces",
                   bytes, where);
}

/* A lone card takes long sequences whole if it can, which spares them a merge and keeps all its workers
 * copying. */
static void consider_porters(wm_piece_plan *plan, int64_t longest, int64_t most_whole) {
    const wm_crew crew = plan->crew;
    const wm_card *card = crew.workers[0].card;
    if (!card || workers_on(card, crew.workers, crew.count) < crew.count) return;
    if (longest <= wm_piece_size(plan, plan->call->keys) || longest > most_whole) return;
    plan->crew.count = 1;
    plan->porters = (wm_crew){crew.workers + 1, crew.count - 1};
    plan->most = most_whole;
}

/* What the crew's memories allow. */
typedef struct allowance {
    int64_t keys;      /* in a piece */
    const char *where; /* the memory that allows fewest, and its room */
    int64_t room;
    int64_t card_room; /* of the last card */
} allowance;

static void restrict_to(allowance *a, int64_t keys, const char *where, int64_t room) {
    if (keys < a->keys) *a = (allowance){keys, where, room, a->card_room};
}

static wm_status find_allowance(wm_crew crew, costs c, int64_t host_room, allowance *a) {
    *a = (allowance){.keys = INT64_MAX};
    for (int i = 0; i < crew.count; i++) {
        const wm_card *card = crew.workers[i].card;
        restrict_to(a, keys_in(host_room / 2 / crew.count, card ? c.staged : c.on_cpu, c), "the host",
                    host_room);
        if (!card || workers_on(card, crew.workers, i) > 0) continue;
        const wm_status status = measure_card(&crew.workers[i], &a->card_room);
        if (status != WM_OK) return status;
        const int64_t sharers =
            crew.count == 1 ? 1 : wm_max(workers_on(card, crew.workers, crew.count), WM_WORKERS_PER_CARD);
        const int64_t share = wm_min(a->card_room / 2, MOST_CARD_BYTES) / sharers;
        restrict_to(a, keys_in(share, c.on_card, c), card->id, a->card_room);
    }
    return WM_OK;
}

wm_status wm_plan_pieces(wm_piece_plan *plan, int64_t host_room) {
    const costs c = costs_of(plan);
    const int64_t longest = longest_sequence(plan), least = wm_min(longest, LEAST_KEYS);
    allowance a;
    wm_status status = find_allowance(plan->crew, c, host_room, &a);
    if (status == WM_OK && a.keys < least && plan->crew.count > 1) { /* too little to share */
        plan->crew.count = 1;
        status = find_allowance(plan->crew, c, host_room, &a);
    }
    if (status != WM_OK) return status;
    if (a.keys < least) return fail_cramped(plan->host.ctx, a.where, a.room);
    plan->most = a.keys;
    const int64_t most_whole =
        wm_min(keys_in(a.card_room - a.card_room / 8, c.on_card, c), keys_in(host_room / 2, c.staged, c));
    consider_porters(plan, longest, most_whole);
    return WM_OK;
}
