/* The inside of a reference.
 *
 * Its signal has a subject for each strand of each region, with the levels in the order in which they pass
 * the pore. A small or fragmented reference ends in a *decoy*, the levels of a fixed random sequence, since a
 * p-value needs enough unrelated signal, with room for the whole read, to compare a match with. */
#ifndef WM_DTW_NANOPORE_REFERENCE_H
#define WM_DTW_NANOPORE_REFERENCE_H

#include <warpmatch/nanopore.h>

#include "dtw/signal/signal.h"

/* A profile keeps one match in each *bin* of rows. The decoy brings the rows that lie in *long runs*, of at
 * least so many without a gap, up to so many bins. */
enum { WM_LEAST_BIN_ROWS = 512, WM_LONG_RUN = 8192, WM_LEAST_BINS = 96 };
enum { WM_LEAST_REFERENCE_ROWS = WM_LEAST_BINS * WM_LEAST_BIN_ROWS };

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

/* The rows of a bin, a power of two, and the bins of a profile. */
int32_t wm_bin_rows(const wm_reference *reference);
int64_t wm_bin_count(const wm_reference *reference);

typedef struct wm_locus {
    int64_t target;
    int64_t begin, end; /* bases of the plus strand */
    int8_t strand;
} wm_locus;

/* The bases of the k-mers of some rows, all of one subject before the decoy. */
wm_locus wm_locus_of(const wm_reference *reference, int64_t begin_row, int64_t end_row);

/* Fails if the reference is NULL, or belongs to another context. */
WM_MUST_CHECK wm_status wm_reference_check(wm_context *ctx, const wm_reference *reference);

#endif
