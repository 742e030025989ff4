#include "align/long/cards.h"

#include "align/cuda/small/kernels.h"
#include "runtime/arithmetic.h"

enum { LEAST_ROOM = 128 << 10 };

int64_t wm_card_allowance(wm_crew crew) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < crew.count; i++)
        if (crew.workers[i].card) least = wm_min(least, wm_scratch_allowance(&crew.workers[i]));
    return least == INT64_MAX ? 0 : wm_max(least, 1);
}

/* A batch's weight may take half of the allowance. The rest must hold two warps' leases. */
bool wm_cards_have_room(int64_t allowance, wm_rules rules, int64_t query_length, int64_t target_length) {
    if (allowance == 0) return true;
    int64_t borrowed = wm_locate_bytes(target_length);
    if (rules.detail == WM_DETAIL_CIGAR) {
        const wm_diagonals band = wm_diagonals_of_band(rules.band, query_length, target_length);
        borrowed =
            wm_max(borrowed, wm_trace_bytes(query_length, wm_stripe_width((int32_t)target_length, band)));
    }
    return 2 * borrowed * WM_WARP_GROUPS <= wm_max(allowance / 2, LEAST_ROOM);
}
