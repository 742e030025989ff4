/* Regions of a set of sequences, from a BED file. docs/formats.md has the rules. */
#ifndef WM_FORMATS_BED_H
#define WM_FORMATS_BED_H

#include <warpmatch/sequences.h>

typedef struct wm_interval {
    int64_t sequence;   /* its number */
    int64_t begin, end; /* letters, on both strands */
} wm_interval;

/* They are sorted, none is empty, and no two overlap or touch. Release them with wm_free(items). */
typedef struct wm_intervals {
    wm_interval *items;
    int64_t count;
} wm_intervals;

/* A file that covers no letter is refused. After a failure *out is empty. It is a stage of progress. */
WM_MUST_CHECK wm_status wm_bed_read(wm_context *ctx, const char *path, const wm_sequences *sequences,
                                    wm_intervals *out);

/* Whether any of them shares a letter with `query`. */
bool wm_intervals_overlap(const wm_intervals *intervals, wm_interval query);

#endif
