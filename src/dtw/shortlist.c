/* Where matches may overlap, a list that has reached k is a heap with the worst on top. Where they may not,
 * it takes all that a round offers, for picking when the round ends. */
#include "dtw/shortlist.h"

#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "sort/cpu/words.h"

void wm_shortlist_free(wm_shortlist *shortlist) {
    wm_free(shortlist->list.items);
    wm_free(shortlist->picks.list.items);
    *shortlist = (wm_shortlist){0};
}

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

/* Hands the list to the picks in the order of the signal. A round has fewer than 2^32 candidates. */
static wm_status pick_from_round(wm_context *ctx, wm_shortlist *shortlist) {
    const wm_match_list round = shortlist->list;
    if (round.count == 0) return WM_OK;
    wm_isa isa = WM_ISA_PORTABLE;
    uint64_t *words = NULL;
    wm_status status = wm_isa_choose(ctx, &isa);
    if (status == WM_OK) status = wm_alloc(ctx, round.count, sizeof *words, &words);
    if (status != WM_OK) return status;
    int64_t first = INT64_MAX;
    for (int64_t i = 0; i < round.count; i++) first = wm_min(first, round.items[i].begin);
    for (int64_t i = 0; i < round.count; i++)
        words[i] = (uint64_t)(round.items[i].begin - first) << 32 | (uint64_t)i;
    wm_sort_words(isa, words, round.count);
    for (int64_t i = 0; i < round.count && status == WM_OK; i++)
        status = wm_picks_offer(ctx, &shortlist->picks, round.items[(uint32_t)words[i]]);
    wm_free(words);
    wm_free(round.items);
    shortlist->list = (wm_match_list){0};
    return status;
}

/* A chain can run along a whole signal. But a match overlaps at most two disjoint windows, so none is worse
 * than the last of 2k-1 such. Gives its sum, or infinity. */
static double cap_chain(const wm_goal *goal, wm_picks *picks) {
    const wm_match *chain = picks->list.items + picks->sure;
    int64_t disjoint = 0, next_begin = INT64_MAX;
    for (int64_t i = wm_chain_length(picks) - 1; i >= 0; i--) {
        if (chain[i].end > next_begin) continue;
        next_begin = chain[i].begin;
        if (disjoint++ / 2 < goal->k - 1) continue;
        wm_picks_cut_chain(picks, i);
        return chain->sum;
    }
    return INFINITY;
}

wm_status wm_shortlist_review(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist, int64_t frontier,
                              double *to_beat) {
    const wm_match_list *list = &shortlist->list;
    *to_beat = !goal->apart && list->count == goal->k ? list->items[0].sum : INFINITY;
    if (!goal->apart) return WM_OK;
    wm_picks *picks = &shortlist->picks;
    const wm_status status = pick_from_round(ctx, shortlist);
    wm_picks_reach(picks, frontier);
    *to_beat = wm_picks_trim(picks, goal->k);
    if (wm_chain_length(picks) / 2 >= goal->k) *to_beat = fmin(*to_beat, cap_chain(goal, picks));
    return status;
}

wm_status wm_shortlist_close(wm_context *ctx, const wm_goal *goal, wm_shortlist *shortlist) {
    if (!goal->apart) {
        wm_match_list_rank(&shortlist->list);
        return WM_OK;
    }
    const wm_status status = pick_from_round(ctx, shortlist);
    if (status != WM_OK) return status;
    wm_picks_close(&shortlist->picks, goal->k);
    *shortlist = (wm_shortlist){.list = shortlist->picks.list};
    return WM_OK;
}
