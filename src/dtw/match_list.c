/* Ranking one query's candidates, and picking those that do not overlap. */
#include <stdlib.h>

#include "dtw/matches.h"
#include "runtime/memory.h"
#include "sort/cpu/words.h"

wm_status wm_match_list_add(wm_context *ctx, wm_match_list *list, wm_match match) {
    const wm_status status = wm_reserve(ctx, list->count + 1, sizeof match, &list->items, &list->capacity);
    if (status == WM_OK) list->items[list->count++] = match;
    return status;
}

static int best_first(const void *a, const void *b) {
    const wm_match *x = a, *y = b;
    return wm_ranks_before(*x, *y) ? -1 : wm_ranks_before(*y, *x);
}

void wm_match_list_rank(wm_match_list *list) {
    if (list->count > 1) qsort(list->items, (size_t)list->count, sizeof *list->items, best_first);
}

/* ---- Sets of candidates that can be asked about overlaps ----
 *
 * A match overlaps a set if the least begin, among the members that end after it begins, comes before its
 * end. So each set is a Fenwick tree of least begins, over the sorted ends of all the candidates. */

typedef struct ledger {
    int64_t count;
    int64_t *ends; /* the trees follow them, in one block */
} ledger;

typedef struct entry {
    wm_match match;
    int64_t place;       /* of its end */
    int64_t first_later; /* the first place whose end comes after its begin */
} entry;

static int64_t *tree_of(const ledger *l, int set) { return l->ends + (set + 1) * l->count; }

static wm_status open_ledger(wm_context *ctx, const wm_match_list *list, int sets, ledger *l) {
    *l = (ledger){.count = list->count};
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = wm_isa_choose(ctx, &isa);
    if (status == WM_OK) status = wm_alloc(ctx, (sets + 1) * l->count, sizeof *l->ends, &l->ends);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < l->count; i++) l->ends[i] = list->items[i].end;
    wm_sort_words(isa, (uint64_t *)l->ends, l->count);
    for (int64_t i = 0; i < sets * l->count; i++) tree_of(l, 0)[i] = INT64_MAX;
    return WM_OK;
}

static int64_t first_end_after(const ledger *l, int64_t row) {
    int64_t low = 0, high = l->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (l->ends[middle] > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static entry entry_of(const ledger *l, wm_match match) {
    return (entry){match, first_end_after(l, match.end - 1), first_end_after(l, match.begin)};
}

static bool overlaps(const ledger *l, int set, entry e) {
    const int64_t *tree = tree_of(l, set);
    for (int64_t node = e.first_later + 1; node <= l->count; node += node & -node)
        if (tree[node - 1] < e.match.end) return true;
    return false;
}

static void join(const ledger *l, int set, entry e) {
    int64_t *tree = tree_of(l, set);
    for (int64_t node = e.place + 1; node > 0; node -= node & -node)
        if (tree[node - 1] > e.match.begin) tree[node - 1] = e.match.begin;
}

/* ---- Picking ---- */

enum {
    PICKED,   /* whatever may come */
    DOUBTFUL, /* it overlaps what may come, or a better one that is doubtful */
    DISJOINT  /* any that do not overlap each other */
};

wm_status wm_match_list_pick(wm_context *ctx, wm_match_list *list, int64_t k) {
    wm_match_list_rank(list);
    if (k == 1 && list->count > 1) list->count = 1;
    if (list->count <= 1) return WM_OK;
    ledger l;
    const wm_status status = open_ledger(ctx, list, PICKED + 1, &l);
    if (status != WM_OK) return status;
    list->count = 0;
    for (int64_t i = 0; i < l.count && list->count < k; i++) {
        const entry e = entry_of(&l, list->items[i]);
        if (overlaps(&l, PICKED, e)) continue;
        join(&l, PICKED, e);
        list->items[list->count++] = e.match;
    }
    wm_free(l.ends);
    return WM_OK;
}

/* The list is full at the k-th that is sure to be picked. Doubt can spread along a whole signal, so it is
 * also full at the last of 2k-1 disjoint candidates: a pick overlaps at most two, so k are made by then. */
wm_status wm_match_list_thin(wm_context *ctx, wm_match_list *list, int64_t k, int64_t frontier, bool *full) {
    *full = false;
    wm_match_list_rank(list);
    ledger l;
    const wm_status status = open_ledger(ctx, list, DISJOINT + 1, &l);
    if (status != WM_OK) return status;
    list->count = 0;
    for (int64_t i = 0, picked = 0, disjoint = 0; i < l.count && !*full; i++) {
        const entry e = entry_of(&l, list->items[i]);
        if (overlaps(&l, PICKED, e)) continue;
        list->items[list->count++] = e.match;
        const bool doubtful = e.match.end > frontier || overlaps(&l, DOUBTFUL, e);
        join(&l, doubtful ? DOUBTFUL : PICKED, e);
        picked += !doubtful;
        if (!overlaps(&l, DISJOINT, e)) {
            join(&l, DISJOINT, e);
            disjoint++;
        }
        *full = picked == k || (disjoint + 1) / 2 == k;
    }
    wm_free(l.ends);
    return WM_OK;
}
