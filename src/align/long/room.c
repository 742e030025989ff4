#include "align/long/room.h"

#include "align/cpu/small/batch.h"
#include "align/cuda/small/kernels.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"

enum { LEAST_ROOM = 128 << 10 };

int64_t wm_card_allowance(wm_crew crew) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < crew.count; i++)
        if (crew.workers[i].card) least = wm_min(least, wm_scratch_allowance(&crew.workers[i]));
    return least == INT64_MAX ? 0 : wm_max(least, 1);
}

/* Half of an allowance is left for the letters and results of the pair's batch. */
static bool fits(int64_t bytes, int64_t allowance) {
    return allowance == 0 || bytes <= wm_max(allowance / 2, LEAST_ROOM);
}

/* The ring that warps borrow from holds at least two leases. */
static bool cards_have_room(int64_t allowance, wm_rules rules, int64_t query_length, int64_t target_length) {
    const wm_diagonals band = wm_diagonals_of_band(rules.band, query_length, target_length);
    const int32_t width = wm_stripe_width((int32_t)target_length, band);
    const int64_t traced = rules.detail == WM_DETAIL_CIGAR ? wm_trace_bytes(query_length, width) : 0;
    return fits(2 * wm_max(wm_locate_bytes(target_length), traced) * WM_WARP_GROUPS, allowance);
}

wm_room wm_room_of(wm_crew crew) {
    wm_room room = {.card_allowance = wm_card_allowance(crew)};
    for (int i = 0; i < crew.count; i++)
        if (!crew.workers[i].card) room.cpu_allowance = wm_max(wm_memory_left(crew.workers[i].ctx), 1);
    return room;
}

bool wm_room_holds(wm_room room, wm_rules rules, int64_t query_length, int64_t target_length) {
    return fits(query_length * WM_CPU_BYTES_PER_ROW, room.cpu_allowance) &&
           cards_have_room(room.card_allowance, rules, query_length, target_length);
}
