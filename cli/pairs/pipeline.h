/* Aligns batch after batch, while the next is read and the one before is printed. */
#ifndef WM_CLI_PAIRS_PIPELINE_H
#define WM_CLI_PAIRS_PIPELINE_H

#include "pairs/batches.h"
#include "pairs/printer.h"

typedef struct pair_work {
    const scoring_choice *choice;
    const wm_align_options *options;

    /* Sees each batch's results in order, while nothing is being printed. It may be NULL. */
    exit_code (*prepare)(void *user, const results *r);
    row_writer *write_row;
    void *user;
} pair_work;

/* The job's output must be open. */
exit_code align_batches(job *j, batcher *source, const pair_work *work);

#endif
