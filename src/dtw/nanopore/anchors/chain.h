/* Chaining the anchors of a read's blocks, which are evenly spaced.
 *
 * The null model is that the read comes from nowhere in the reference. Each block's anchors then lie
 * anywhere, whatever the others do. A chain's score is the logarithm of a product of
 *
 *   for each anchor   a weight, whose sum over a block's anchors is 1 on average by chance;
 *   for each link     1 over the share of the reference in which the warp limit allows it to end;
 *   for its blocks    a prior, whose sum over all choices of blocks is at most 1.
 *
 * The products of all chains so add up to at most 1 on average, and by Markov's inequality the best one
 * passes x with a chance of at most 1 / x. */
#ifndef WM_DTW_NANOPORE_ANCHORS_CHAIN_H
#define WM_DTW_NANOPORE_ANCHORS_CHAIN_H

#include <stdint.h>

enum { WM_MOST_BLOCKS = 256, WM_NO_ANCHOR = -1 };

typedef struct wm_anchor {
    int64_t row; /* at which its block ends */
    int64_t subject;
    double score;
    int32_t block, rank; /* among the block's lows */

    /* Chaining sets these, for the best chain that ends here. */
    int32_t before;
    double total;
} wm_anchor;

typedef struct wm_chain_rules {
    int32_t blocks;    /* 1 to WM_MOST_BLOCKS */
    double stride;     /* the usual rows from the end of one block to that of the next */
    double warp_limit; /* above 1 */
    double rows;       /* of the reference, without its gaps */
} wm_chain_rules;

typedef struct wm_chain {
    wm_anchor anchors[WM_MOST_BLOCKS]; /* in order */
    int32_t count;
    double score;
} wm_chain;

/* The score of an anchor with this surprise, as significance.h has it. */
double wm_anchor_score(double surprise);

/* Finds the best chain of one or more anchors, which it sorts by row. */
void wm_best_chain(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count, wm_chain *best);

typedef struct wm_chain_verdict {
    double surprise;   /* minus the logarithm of the p-value */
    double lead;       /* over the best chain elsewhere, which may be infinite */
    int64_t runner_up; /* the last row of that, or -1 */
} wm_chain_verdict;

/* Compares the best chain with those elsewhere among the blocks that it spans, so that the other part of a
 * chimera is no rival. An anchor is not elsewhere within `margin` rows of the chain's own for its block, or
 * else of the rows between those on either side. It takes the sorted anchors, and spoils them. */
wm_chain_verdict wm_judge_chain(const wm_chain_rules *rules, wm_anchor *anchors, int32_t count,
                                const wm_chain *best, int64_t margin);

#endif
