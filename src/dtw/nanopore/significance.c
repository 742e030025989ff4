#include "dtw/nanopore/significance.h"

#include <warpmatch/nanopore.h>

#include "runtime/arithmetic.h"
#include "runtime/elementary.h"

/* Fewer spacings than this tell too little of the tail. */
enum { LEAST_SPACINGS = 4 };

/* Ending a match early or late costs about as much a row as a chance match does for four events. */
enum { EVENTS_PER_SHOULDER_ROW = 4 };

/* This much for each event is added to a sum, whose logarithm so stays finite. */
static const double LEAST_COST = 1e-3;

/* Over the root of the events, the tail's scale is about 0.5 in a reference of 60,000 levels and 0.35 in one
 * of two million. Far less means that the lows are copies of one match, not that the tail is steep. */
static const double LEAST_SCALE = 0.35;

static const double DECIBELS_PER_NAT = 4.342944819032518;

static bool is_shoulder_of(wm_low low, wm_low better, int64_t reach) {
    return wm_is_lower(better, low) && low.row - better.row <= reach && better.row - low.row <= reach;
}

static void insert(wm_low_ranks *ranks, wm_low low) {
    int at = ranks->count < WM_RANKED_LOWS ? ranks->count++ : WM_RANKED_LOWS - 1;
    for (; at > 0 && low.bound < ranks->lows[at - 1].bound; at--) ranks->lows[at] = ranks->lows[at - 1];
    ranks->lows[at] = low;
}

int64_t wm_shoulder_rows(int32_t events) { return events / EVENTS_PER_SHOULDER_ROW; }

/* Only the best can be a real match, with wide shoulders. Those of the others end within a neighbouring bin.
 */
void wm_rank_lows(const wm_low *lows, int64_t bins, int32_t bin_rows, int32_t events, wm_low_ranks *ranks) {
    const int64_t wide = wm_shoulder_rows(events), narrow = wm_min(wide, bin_rows / 4);
    wm_low best = {INFINITY, 0};
    for (int64_t bin = 0; bin < bins; bin++)
        if (lows[bin].bound < best.bound) best = lows[bin];

    ranks->count = 0;
    ranks->events = events;
    double worst = INFINITY;
    for (int64_t bin = 0; bin < bins; bin++) {
        const wm_low low = lows[bin];
        if (!(low.bound < worst) || is_shoulder_of(low, best, wide)) continue;
        if (bin > 0 && is_shoulder_of(low, lows[bin - 1], narrow)) continue;
        if (bin + 1 < bins && is_shoulder_of(low, lows[bin + 1], narrow)) continue;
        insert(ranks, low);
        if (ranks->count == WM_RANKED_LOWS) worst = ranks->lows[WM_RANKED_LOWS - 1].bound;
    }
}

/* A path that is longer than a tile's run-up could beat the best, and then counts as its equal. */
void wm_rank_rival(wm_low_ranks *ranks, wm_low low) {
    if (low.bound < ranks->lows[1].bound)
        insert(ranks, (wm_low){fmax(low.bound, ranks->lows[0].bound), low.row});
}

/* In an exponential tail, the i-th spacing times i is exponential with the tail's scale, and the values
 * before any rank lie below it by independent such amounts (Renyi, 1953). The ratio of one of those to the
 * total of m spacings passes r with the chance (1 + r)^-m. */
typedef struct tail {
    double values[WM_RANKED_LOWS];
    double total;
    int spacings; /* 0 if the lows are too few */
} tail;

static void fit_tail(const wm_low_ranks *ranks, tail *t) {
    *t = (tail){0};
    if (ranks->count < WM_CONTENDERS + LEAST_SPACINGS) return;
    t->spacings = ranks->count - WM_CONTENDERS;
    for (int i = 0; i < ranks->count; i++)
        t->values[i] = wm_log(ranks->lows[i].bound + LEAST_COST * ranks->events);
    for (int i = WM_CONTENDERS; i < ranks->count; i++) t->total += i * (t->values[i] - t->values[i - 1]);
    t->total = fmax(t->total, t->spacings * LEAST_SCALE / sqrt(ranks->events));
}

static double surprise_at(const tail *t, int rank) {
    if (t->spacings == 0) return -wm_log(WM_RANKED_LOWS);
    if (rank >= WM_CONTENDERS - 1) return -wm_log(rank + 1);
    const double ratio = (t->values[WM_CONTENDERS - 1] - t->values[rank]) / t->total;
    return t->spacings * wm_log(1 + ratio) - wm_log(WM_CONTENDERS - 1);
}

void wm_surprises_of(const wm_low_ranks *ranks, double *surprises) {
    tail t;
    fit_tail(ranks, &t);
    for (int rank = 0; rank < ranks->count; rank++) surprises[rank] = surprise_at(&t, rank);
}

int32_t wm_mapq_of(double surprise, double lead) {
    return (int32_t)fmin(DECIBELS_PER_NAT * fmin(lead, surprise), WM_MAX_MAPQ);
}

wm_significance wm_significance_of(const wm_low_ranks *ranks) {
    tail t;
    fit_tail(ranks, &t);
    if (t.spacings == 0) return (wm_significance){.p_value = 1};
    const double surprise = fmax(surprise_at(&t, 0), 0), scale = t.total / t.spacings;
    return (wm_significance){.p_value = wm_exp(-surprise),
                             .mapq = wm_mapq_of(surprise, (t.values[1] - t.values[0]) / scale)};
}
