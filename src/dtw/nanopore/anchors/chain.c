#include "dtw/nanopore/anchors/chain.h"

#include <stdlib.h>

#include "dtw/nanopore/significance.h"
#include "runtime/elementary.h"

/* A low that chance gives E times a profile weighs E^-POWER, over the integral of that for the ranked lows.
 * The integral is finite only for a power below 1. */
static const double POWER = 0.75;

double wm_anchor_score(double surprise) {
    return POWER * surprise + wm_log(1 - POWER) - (1 - POWER) * wm_log(WM_RANKED_LOWS);
}

/* ---- The best chain ---- */

/* Between two anchors that are some number of blocks apart. */
typedef struct link {
    int64_t nearest, farthest; /* rows */
    double score;
} link;

/* In the prior, a chain starts at any block alike, and goes on with the chance 1/2, to the block that is d
 * further with the chance 1 / (d (d + 1)). */
static link link_over(const wm_chain_rules *rules, int32_t apart) {
    const double usual = apart * rules->stride;
    const double nearest = ceil(usual / rules->warp_limit),
                 farthest = floor(fmin(usual * rules->warp_limit, INT32_MAX));
    const double share = fmin(fmax(farthest - nearest + 1, 1) / rules->rows, 1);
    return (link){(int64_t)nearest, (int64_t)farthest, -wm_log(share * 2 * apart * (apart + 1))};
}

/* Gives the last anchor of the best chain. Ties go to the earlier end, and then to the nearer link. */
static int32_t link_anchors(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count) {
    link links[WM_MOST_BLOCKS];
    links[0] = (link){0};
    for (int32_t apart = 1; apart < rules->blocks; apart++) links[apart] = link_over(rules, apart);
    const double start = -wm_log(rules->blocks);
    int32_t last = 0;
    for (int32_t i = 0; i < count; i++) {
        wm_anchor *to = &anchors[i];
        double best = start;
        to->before = WM_NO_ANCHOR;
        for (int32_t j = i - 1; j >= 0 && anchors[j].subject == to->subject; j--) {
            const wm_anchor *from = &anchors[j];
            const int64_t rows = to->row - from->row;
            if (rows > links[to->block].farthest) break;
            if (from->block >= to->block) continue;
            const link *step = &links[to->block - from->block];
            if (rows < step->nearest || rows > step->farthest || from->total + step->score <= best) continue;
            best = from->total + step->score;
            to->before = j;
        }
        to->total = best + to->score;
        if (to->total > anchors[last].total) last = i;
    }
    return last;
}

static void chain_sorted(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count, wm_chain *best) {
    const int32_t last = link_anchors(rules, anchors, count);
    best->score = anchors[last].total;
    best->count = 1;
    for (int32_t i = last; anchors[i].before != WM_NO_ANCHOR; i = anchors[i].before) best->count++;
    for (int32_t i = last, at = best->count; at > 0; i = anchors[i].before) best->anchors[--at] = anchors[i];
}

static int by_row(const void *a, const void *b) {
    const wm_anchor *x = a, *y = b;
    return x->row != y->row ? (x->row > y->row) - (x->row < y->row) : x->block - y->block;
}

void wm_best_chain(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count, wm_chain *best) {
    qsort(anchors, (size_t)count, sizeof *anchors, by_row);
    chain_sorted(rules, anchors, count, best);
}

/* ---- Its rivals ---- */

static const wm_anchor *last_of(const wm_chain *chain) { return &chain->anchors[chain->count - 1]; }

/* Whether it lies where the chain has its block. In a tandem repeat the chain's other rows are elsewhere. */
static bool lies_along(const wm_chain *chain, wm_anchor a, int64_t margin) {
    const wm_anchor *above = chain->anchors, *below = last_of(chain);
    if (a.subject != above->subject || a.row < above->row - margin || a.row > below->row + margin)
        return false;
    while (above < below && above[1].block <= a.block) above++;
    while (below > above && below[-1].block >= a.block) below--;
    return a.row >= above->row - margin && a.row <= below->row + margin;
}

/* Keeps the anchors among the blocks of `best` that are away from `taken`, and gives their number. */
static int32_t keep_rivals(wm_anchor *anchors, int32_t count, const wm_chain *best, const wm_chain *taken,
                           int64_t margin) {
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        const wm_anchor a = anchors[i];
        if (a.block >= best->anchors[0].block && a.block <= last_of(best)->block &&
            !lies_along(taken, a, margin))
            anchors[kept++] = a;
    }
    return kept;
}

/* Where a reference repeats itself, anchors crowd together and chains come easily. So, as in the exact
 * search, the place of rank WM_CONTENDERS is taken for chance, if it scores more than the null model expects.
 */
wm_chain_verdict wm_judge_chain(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count,
                                const wm_chain *best, int64_t margin) {
    wm_chain_verdict verdict = {fmax(best->score, 0), INFINITY, -1};
    wm_chain rival;
    for (int rank = 2; rank <= WM_CONTENDERS; rank++) {
        count = keep_rivals(anchors, count, best, rank == 2 ? best : &rival, margin);
        if (count == 0) return verdict;
        chain_sorted(rules, anchors, count, &rival);
        if (rank == 2) {
            verdict.lead = best->score - rival.score;
            verdict.runner_up = last_of(&rival)->row;
        }
        if (rival.score <= 0) return verdict;
    }
    verdict.surprise = best->score - rival.score;
    return verdict;
}
