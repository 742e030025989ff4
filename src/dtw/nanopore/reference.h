/* The inside of a reference.
 *
 * Its signal has a subject for each strand of each region, with the levels in the order in which they pass
 * the pore. A small reference ends in a *decoy*, the levels of a fixed random sequence, since a p-value needs
 * enough unrelated signal to compare a match with. */
#ifndef WM_DTW_NANOPORE_REFERENCE_H
#define WM_DTW_NANOPORE_REFERENCE_H

#include <warpmatch/nanopore.h>

#include "dtw/signal/signal.h"

/* The decoy brings the rows that are not gaps up to this many. */
enum { WM_LEAST_REFERENCE_ROWS = 48 << 10 };

struct wm_reference {
    wm_context *ctx;
    wm_reference_info info;
    wm_signal *signal; /* of floats: the level, and if `weighted` the weight beside it */
    int64_t decoy_row; /* its first, or the signal's rows if there is none */
    bool weighted;
    double sample_rate, bases_per_second; /* that are usual for the model */

    const wm_sequences *sequences;
    struct wm_region *regions; /* one for each subject but the decoy */
    int64_t region_count;
    float *levels; /* of each k-mer, as in the signal */
};

typedef struct wm_locus {
    int64_t target;
    int64_t begin, end; /* bases of the plus strand */
    char strand;
} wm_locus;

/* The bases of the k-mers of some rows, all of one subject before the decoy. */
wm_locus wm_locus_of(const wm_reference *reference, int64_t begin_row, int64_t end_row);

/* Fails if the reference is NULL, or belongs to another context. */
WM_MUST_CHECK wm_status wm_reference_check(wm_context *ctx, const wm_reference *reference);

#endif
