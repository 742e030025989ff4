/* The strands of the stretches of sequence that a reference holds, and their k-mers. */
#ifndef WM_DTW_NANOPORE_REGIONS_H
#define WM_DTW_NANOPORE_REGIONS_H

#include "dtw/nanopore/reference.h"

typedef struct wm_region {
    int64_t target;
    int64_t begin, end; /* the lowest positions of its k-mers, of which it has some */
    int8_t strand;
    bool backwards; /* the pore meets them from the end */
} wm_region;

/* Sets the reference's `regions`, in the order of their targets and positions, given its `sequences`, k and
 * molecule. `bed` may be NULL. */
WM_MUST_CHECK wm_status wm_regions_list(wm_reference *reference, const char *bed);

enum { WM_KMERS_AT_ONCE = 2048, WM_AMBIGUOUS_KMER = -1 };

/* Takes from *rest the k-mers that pass the pore next, and gives how many. Each is read from 5' to 3' along
 * its strand, and numbered alphabetically. */
int64_t wm_take_kmers(const wm_reference *reference, wm_region *rest, int32_t kmers[WM_KMERS_AT_ONCE]);

#endif
