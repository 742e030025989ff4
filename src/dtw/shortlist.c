/* Where matches may overlap, a list that has reached k is a heap with the worst on top. Where they may not,
 * it takes all that is offered, and is thinned between rounds. */
#include "dtw/shortlist.h"

/* Puts `match` in the heap below `place`, whose old item is lost. */
static void sink(wm_match_list *heap, int64_t place, wm_match match) {
    wm_match *items = heap->items;
    for (int64_t child = 2 * place + 1; child < heap->count; child = 2 * place + 1) {
        if (child + 1 < heap->count && wm_ranks_before(items[child], items[child + 1])) child++;
        if (wm_ranks_before(items[child], match)) break;
        items[place] = items[child];
        place = child;
    }
    items[place] = match;
}

wm_status wm_shortlist_offer(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist, wm_match match) {
    wm_match_list *list = &shortlist->list;
    if (!goal->apart && list->count == goal->k) {
        if (wm_ranks_before(match, list->items[0])) sink(list, 0, match);
        return WM_OK;
    }
    const wm_status status = wm_match_list_add(ctx, list, match);
    if (!goal->apart && list->count == goal->k)
        for (int64_t place = list->count / 2 - 1; place >= 0; place--) sink(list, place, list->items[place]);
    return status;
}

wm_status wm_shortlist_review(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist, int64_t frontier,
                              double *to_beat) {
    wm_match_list *list = &shortlist->list;
    *to_beat = !goal->apart && list->count == goal->k ? list->items[0].sum : INFINITY;

    /* Waiting until a list has grown by a share keeps all its thinning to n log n. */
    if (!goal->apart || list->count <= shortlist->thinned + shortlist->thinned / 8) return WM_OK;
    bool full = false;
    const wm_status status = wm_match_list_thin(ctx, list, goal->k, frontier, &full);
    shortlist->thinned = list->count;
    if (full) *to_beat = list->items[list->count - 1].sum;
    return status;
}

wm_status wm_shortlist_close(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist) {
    if (goal->apart) return wm_match_list_pick(ctx, &shortlist->list, goal->k);
    wm_match_list_rank(&shortlist->list);
    return WM_OK;
}
