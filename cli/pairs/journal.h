/* The results of finished batches, kept in the directory of --checkpoint until the whole output is in place.
 * The library's own checkpoint there covers only the batch in hand. docs/formats.md specifies the files. */
#ifndef WM_CLI_PAIRS_JOURNAL_H
#define WM_CLI_PAIRS_JOURNAL_H

#include <limits.h>

#include "pairs/batches.h"

typedef struct journal {
    job *job;
    const wm_align_options *options;
    uint64_t common; /* the fingerprint of what all batches share */
    int64_t batches; /* looked up */

    char path[PATH_MAX]; /* of the latest batch */
    uint64_t fingerprint;
} journal;

/* Makes the directory that the options name. */
exit_code journal_open(journal *out, job *j, const batcher *source, const wm_scoring *scoring,
                       const wm_align_options *options);

typedef struct kept_hits {
    wm_array *file; /* NULL if there is none; the caller frees it, also after a failure */
    wm_hits hits;
} kept_hits;

/* Looks for the results of the next batch. Those of other pairs or options are refused. */
exit_code journal_recall(journal *k, const batcher *source, const batch *next, kept_hits *out);

/* Saves the results of the batch that was just looked for, unless the directory is another job's. */
exit_code journal_keep(const journal *k, const wm_hits *hits);

void journal_remove(const char *directory);

#endif
