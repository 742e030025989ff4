#include "dtw/signal/locate_hunt.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "sort/cpu/words.h"

static const wm_low FIRST = {0, 0}, NOTHING = {INFINITY, 0};

static wm_low earlier(wm_low a, wm_low b) { return wm_is_lower(b, a) ? b : a; }
static wm_low later(wm_low a, wm_low b) { return wm_is_lower(a, b) ? b : a; }
static wm_low low_of(wm_match match) { return (wm_low){match.sum, match.end - 1}; }

static bool is_live(const wm_terrain *t, wm_low low) { return low.bound <= t->cutoff; }
static int64_t end_of_bin(const wm_terrain *t, int64_t bin) {
    return wm_min((bin + 1) * t->bin, t->signal->rows);
}

/* The best match alone needs only the lowest row of all, provided that its bound proves to be its cell. */
static bool is_probing(const wm_terrain *t, const wm_hunt *h) { return t->k == 1 && !h->doubts; }

/* ---- Run-ups ---- */

/* At first it holds nearly any path that is worth having. */
int64_t wm_hunt_run_up(const wm_hunt *hunt) {
    int64_t rows = (int64_t)hunt->length * 3 / 2 + 16;
    for (int level = 0; level < hunt->level; level++) rows *= WM_RUN_UP_GROWTH;
    return rows;
}

static void lengthen_run_up(wm_hunt *h, int64_t too_short) {
    while (wm_hunt_run_up(h) <= too_short) h->level++;
}

/* The stretch that reports the rows from `begin` to `end`, of one bin. */
static wm_stretch stretch_to(const wm_terrain *t, const wm_hunt *h, int64_t begin, int64_t end) {
    const int64_t start = wm_first_row_of(t->signal, wm_subject_at(t->signal, begin));
    const int64_t first = wm_max(begin - wm_hunt_run_up(h), start);
    return (wm_stretch){first, (int32_t)(end - first), (int32_t)(end - begin), h->query, first == start};
}

static int64_t end_of(wm_stretch s) { return s.first + s.rows; }
static int64_t first_ending_of(wm_stretch s) { return end_of(s) - s.endings; }

/* Extends a stretch over the next if that saves much. Neighbours join, and so do bins whose grown run-ups
 * would cross the same rows; that keeps a round linear in the signal. Beyond a few run-ups a stretch would
 * save little more, and leave a device's other threads idle. */
static bool join(const wm_terrain *t, const wm_hunt *h, wm_stretch *s, wm_stretch next) {
    enum { RUN_UPS_PER_STRETCH = 8, MOST_ROWS = 1 << 30 };
    const int64_t endings = end_of(next) - first_ending_of(*s), run_up = wm_hunt_run_up(h);
    if (end_of(*s) < (h->level > 0 ? next.first : first_ending_of(next))) return false;
    if (endings > wm_min(RUN_UPS_PER_STRETCH * run_up, wm_max(run_up, t->usual_endings))) return false;
    if (endings > t->most_endings && t->whole_stretches) return false;
    if (end_of(next) - s->first > MOST_ROWS) return false;
    s->rows = (int32_t)(end_of(next) - s->first);
    s->endings = (int32_t)endings;
    return true;
}

void wm_hunt_take_profile(const wm_terrain *terrain, wm_hunt *hunt, const wm_low *lows, int64_t run_up) {
    for (int64_t bin = 0; bin < terrain->bins; bin++) hunt->lows[bin] = later(hunt->lows[bin], lows[bin]);
    hunt->profiled_run_up = run_up;
    hunt->opened = hunt->streak = 0;
    hunt->doubts = false;
}

/* ---- Planning ---- */

static void close_covered_bins(const wm_terrain *t, wm_hunt *h) {
    for (int64_t i = 0; i < h->taken.count; i++) {
        const wm_match match = h->taken.items[i];
        for (int64_t bin = wm_divide_up(match.begin, t->bin); bin < match.end / t->bin; bin++)
            h->lows[bin] = NOTHING;
    }
}

/* The low that `rank` others are before, or NOTHING if it is not live. Bounds are in the order of their bits.
 */
static wm_low low_of_rank(const wm_terrain *t, const wm_hunt *h, int64_t rank, uint64_t *words) {
    int64_t live = 0;
    for (int64_t bin = 0; bin < t->bins; bin++)
        if (is_live(t, h->lows[bin])) memcpy(&words[live++], &h->lows[bin].bound, sizeof *words);
    if (rank >= live) return NOTHING;
    wm_sort_words(t->isa, words, live);
    double bound = 0;
    memcpy(&bound, &words[rank], sizeof bound);
    int64_t ties = 0;
    while (ties < rank && words[rank - ties - 1] == words[rank]) ties++;
    const wm_low *low = h->lows;
    while (low->bound != bound || ties-- > 0) low++;
    return *low;
}

static int64_t plan_probe(const wm_terrain *t, wm_hunt *h, wm_stretch *stretch) {
    h->horizon = h->first_shut = FIRST;
    wm_low lowest = NOTHING;
    for (int64_t bin = 0; bin < t->bins; bin++)
        if (h->lows[bin].bound < lowest.bound) lowest = h->lows[bin];
    if (!is_live(t, lowest)) return 0;
    *stretch = stretch_to(t, h, lowest.row, lowest.row + 1);
    return 1;
}

static bool is_due(const wm_terrain *t, const wm_hunt *h, int64_t bin) {
    return is_live(t, h->lows[bin]) && wm_is_lower(h->lows[bin], h->first_shut);
}

/* A match takes about two bins. But the rounds of a streak grow whatever they find, and after a match they
 * are worth their run-up, so that all together take only a few passes. Before a match the bounds may be
 * loose, and a new profile would do more than many bins. */
static int64_t count_to_open(const wm_terrain *t, const wm_hunt *h) {
    enum { FEW_BINS = 64, MOST_GROWTH = 8 };
    const int64_t wanted = 2 * wm_min(t->k - h->taken.count, t->bins);
    if (h->opened == 0) return wm_min(wanted, t->usual_endings / t->bin);
    if (h->streak == 0) return wm_max(h->opened / 4, wm_min(wanted, FEW_BINS));
    const int64_t earned = wm_max(h->streak, h->taken.count > 0 ? wm_hunt_run_up(h) / t->bin : 0);
    return wm_min(wm_max(wm_min(wanted, MOST_GROWTH * h->opened), earned), t->bins);
}

static int64_t plan_opening(const wm_terrain *t, wm_hunt *h, wm_desk *desk, wm_stretch *stretches) {
    close_covered_bins(t, h);
    h->opened = count_to_open(t, h);
    h->horizon = h->first_shut = low_of_rank(t, h, h->opened, (uint64_t *)desk->lows);
    int64_t count = 0;
    for (int64_t bin = 0; bin < t->bins; bin++) {
        if (!is_due(t, h, bin)) continue;
        const wm_stretch stretch = stretch_to(t, h, bin * t->bin, end_of_bin(t, bin));
        if (count == 0 || !join(t, h, &stretches[count - 1], stretch)) stretches[count++] = stretch;
    }
    return count;
}

int64_t wm_hunt_plan(const wm_terrain *terrain, wm_hunt *hunt, wm_desk *desk, wm_stretch *stretches) {
    const int64_t count = is_probing(terrain, hunt) ? plan_probe(terrain, hunt, stretches)
                                                    : plan_opening(terrain, hunt, desk, stretches);
    hunt->over = count == 0;
    return count;
}

/* ---- Reading ---- */

static wm_status read_probe(const wm_terrain *t, wm_hunt *h, wm_stretch stretch, wm_ending ending,
                            wm_picks *picks) {
    const int64_t row = first_ending_of(stretch);
    if (ending.sum > h->lows[row / t->bin].bound) {
        h->doubts = true;
    } else if (ending.begin == WM_BEGUN_ABOVE) {
        lengthen_run_up(h, row - stretch.first);
    } else {
        h->horizon = NOTHING;
        return wm_picks_offer(t->signal->ctx, picks, (wm_match){ending.sum, ending.begin, row + 1});
    }
    return WM_OK;
}

/* How many of the matches taken end at or before a row. */
static int64_t count_taken_before(const wm_hunt *h, int64_t row) {
    int64_t low = 0, high = h->taken.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (h->taken.items[middle].end <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Tells whether a match that was taken holds one of the rows from `begin` to `last`. *next only rises, with
 * `last`: it counts the matches that begin no later. */
static bool meets_taken(const wm_hunt *h, int64_t *next, int64_t begin, int64_t last) {
    while (*next < h->taken.count && h->taken.items[*next].begin <= last) ++*next;
    return *next > 0 && h->taken.items[*next - 1].end > begin;
}

/* A candidate with the begin of one that ends sooner and is no worse can never be taken: whatever stops the
 * other stops it too. */
static wm_status read_bin(const wm_terrain *t, wm_hunt *h, int64_t bin, int64_t run_up,
                          const wm_ending *endings, wm_desk *desk) {
    const int64_t top = bin * t->bin, end = end_of_bin(t, bin);
    wm_low offered = NOTHING, low = NOTHING, lost = NOTHING;
    wm_ending shorter = {INFINITY, 0};
    double bar = t->cutoff; /* a higher sum can be neither a candidate nor the low */
    wm_status status = WM_OK;
    for (int64_t row = top, next = count_taken_before(h, top); row < end && status == WM_OK; row++) {
        const wm_ending ending = endings[row - top];
        if (ending.sum > bar) continue;
        const wm_low own = {ending.sum, row};
        const bool exact = ending.begin != WM_BEGUN_ABOVE;
        if (meets_taken(h, &next, exact ? ending.begin : row, row)) continue;
        if (!exact) {
            lost = earlier(lost, own);
        } else if (ending.begin != shorter.begin || ending.sum < shorter.sum) {
            shorter = ending;
            if (wm_is_lower(own, h->horizon)) {
                offered = earlier(offered, own);
                status = wm_picks_offer(t->signal->ctx, &desk->picks,
                                        (wm_match){ending.sum, ending.begin, row + 1});
            } else if (wm_is_lower(own, low)) {
                low = own, bar = own.bound;
            }
        }
    }
    if (is_live(t, lost)) {
        lost = later(lost, h->lows[bin]); /* which may come from a longer run-up */
        if (wm_is_lower(lost, h->first_shut)) lengthen_run_up(h, run_up);
        h->horizon = earlier(h->horizon, lost);
    }
    desk->lows[bin] = earlier(low, lost);
    h->lows[bin] = earlier(offered, desk->lows[bin]);
    return status;
}

/* A chain that has no room loses its worse half, which is then beyond the horizon. */
static void bound_picks(const wm_terrain *t, wm_hunt *h, wm_picks *picks) {
    (void)wm_picks_trim(picks, t->k);
    if (wm_chain_length(picks) <= t->most_endings) return;
    const int64_t dropped = wm_chain_length(picks) / 2;
    h->horizon = earlier(h->horizon, low_of(picks->list.items[picks->sure + dropped - 1]));
    wm_picks_cut_chain(picks, dropped);
}

wm_status wm_hunt_read(const wm_terrain *terrain, wm_hunt *hunt, wm_stretch stretch, const wm_ending *endings,
                       wm_desk *desk) {
    if (is_probing(terrain, hunt)) return read_probe(terrain, hunt, stretch, *endings, &desk->picks);
    const int64_t begin = first_ending_of(stretch);
    wm_status status = WM_OK;
    for (int64_t top = begin; top < end_of(stretch) && status == WM_OK; top += terrain->bin) {
        const int64_t bin = top / terrain->bin;
        if (!is_live(terrain, hunt->lows[bin])) continue;
        status = read_bin(terrain, hunt, bin, top - stretch.first, endings + (top - begin), desk);
        bound_picks(terrain, hunt, &desk->picks);
    }
    return status;
}

/* ---- Settling ---- */

/* If the horizon has held, every candidate that was offered is now taken or overlaps a match. */
static void raise_lows(const wm_terrain *t, wm_hunt *h, const wm_desk *desk) {
    for (int64_t bin = 0; bin < t->bins; bin++)
        if (is_due(t, h, bin)) h->lows[bin] = desk->lows[bin];
}

static int by_row(const void *a, const void *b) {
    const int64_t first = ((const wm_match *)a)->end, second = ((const wm_match *)b)->end;
    return (first > second) - (first < second);
}

static wm_status take(wm_context *ctx, wm_match_list *taken, wm_match_list *picked) {
    if (picked->count == 0) return WM_OK;
    int64_t old = taken->count, fresh = picked->count;
    const wm_status status =
        wm_reserve(ctx, old + fresh, sizeof *taken->items, &taken->items, &taken->capacity);
    if (status != WM_OK) return status;
    qsort(picked->items, (size_t)fresh, sizeof *picked->items, by_row);
    taken->count = old + fresh;
    for (wm_match *to = taken->items + taken->count; fresh > 0;)
        *--to = old > 0 && taken->items[old - 1].end > picked->items[fresh - 1].end ? taken->items[--old]
                                                                                    : picked->items[--fresh];
    picked->count = 0;
    return WM_OK;
}

wm_status wm_hunt_settle(const wm_terrain *terrain, wm_hunt *hunt, wm_desk *desk) {
    wm_match_list *picked = &desk->picks.list;
    wm_picks_close(&desk->picks, terrain->k - hunt->taken.count);
    while (picked->count > 0 && !wm_is_lower(low_of(picked->items[picked->count - 1]), hunt->horizon))
        picked->count--;
    hunt->over = hunt->taken.count + picked->count == terrain->k;
    const bool held = !wm_is_lower(hunt->horizon, hunt->first_shut);
    hunt->streak = held ? hunt->streak + hunt->opened : 0;
    if (held && !hunt->over) raise_lows(terrain, hunt, desk);
    return picked->count == terrain->k ? WM_OK : take(terrain->signal->ctx, &hunt->taken, picked);
}
