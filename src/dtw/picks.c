#include "dtw/picks.h"

#include <string.h>

#include "runtime/arithmetic.h"

/* Closes the gap between the first `kept` items and those from `next` on. */
static void close_up(wm_match_list *list, int64_t kept, int64_t next) {
    memmove(list->items + kept, list->items + next, (size_t)(list->count - next) * sizeof *list->items);
    list->count -= next - kept;
}

void wm_picks_reach(wm_picks *picks, int64_t row) {
    wm_match *items = picks->list.items;
    int64_t first = picks->list.count - 1;
    if (wm_chain_length(picks) == 0 || items[first].end > row) return;
    for (int64_t i = first - 1; i >= picks->sure; i--)
        if (items[i].end <= items[first].begin) items[--first] = items[i];
    close_up(&picks->list, picks->sure, first);
    picks->sure = picks->list.count;
}

wm_status wm_picks_offer(wm_context *ctx, wm_picks *picks, wm_match candidate) {
    wm_picks_reach(picks, candidate.begin);
    wm_match_list *list = &picks->list;
    const bool leads =
        wm_chain_length(picks) == 0 || wm_ranks_before(candidate, list->items[list->count - 1]);
    return leads ? wm_match_list_add(ctx, list, candidate) : WM_OK;
}

/* Waiting until they have grown by a share keeps all the ranking to n log n. */
double wm_picks_trim(wm_picks *picks, int64_t k) {
    if (picks->sure < k || picks->sure <= picks->trimmed + picks->trimmed / 8) return INFINITY;
    wm_match_list_rank(&(wm_match_list){.items = picks->list.items, .count = picks->sure});
    close_up(&picks->list, k, picks->sure);
    picks->sure = picks->trimmed = k;
    return picks->list.items[k - 1].sum;
}

void wm_picks_cut_chain(wm_picks *picks, int64_t count) {
    close_up(&picks->list, picks->sure, picks->sure + count);
}

void wm_picks_close(wm_picks *picks, int64_t k) {
    wm_picks_reach(picks, INT64_MAX);
    wm_match_list_rank(&picks->list);
    picks->list.count = wm_min(picks->list.count, k);
    picks->sure = picks->trimmed = 0;
}
