/* Aligning the pairs of a source. wm_align and searches both come through here.
 *
 *   survey   measures *chunks* of consecutive rows, on all threads or on the card
 *   plan     decides which pairs are long, and joins the chunks into *slices* of equal work
 *   small    deals out the slices, each of which a worker takes in one *batch* if memory allows
 *   long     gives the long pairs to the whole crew, in *groups*
 *   cigars   joins the runs of the batches and the long pairs
 *
 * An empty pair holds the place of a long one in its batch, so back ends write straight into the columns.
 *
 * While a source's integers are on a card, the host knows the chunks and no single pair. It fetches them only
 * if it must see one: a pair that may be long, or text that has to be checked. */
#ifndef WM_ALIGN_PAIRS_JOB_H
#define WM_ALIGN_PAIRS_JOB_H

#include "align/pairs/measures.h"
#include "align/pairs/pairs.h"
#include "align/pairs/table.h"
#include "runtime/arithmetic.h"

/* As wm_side_letters, for any source whose integers are on the host. */
static inline wm_seq wm_source_letters(const wm_source *source, int side, int64_t row) {
    if (source->given) return side == WM_QUERIES ? source->given[row].query : source->given[row].target;
    return wm_side_letters(source, side, row);
}

/* The CIGARs of a batch. */
typedef struct wm_batch_runs {
    int64_t first_row, rows;
    int64_t count;
    wm_store runs;
} wm_batch_runs;

typedef struct wm_slice {
    int64_t begin, end;     /* the rows that are still to do */
    wm_batch_runs *batches; /* only if CIGARs are wanted */
    int64_t batch_count, batch_capacity;
} wm_slice;

typedef struct wm_long_row {
    int64_t row;
    int64_t cigar_runs;
    uint32_t *cigar;
} wm_long_row;

typedef struct wm_pair_job {
    /* Given. */
    wm_context *ctx;
    const wm_source *source;
    struct wm_input *input; /* that owns the source; needed only if its integers are on a card */
    wm_rules rules;
    wm_crew crew; /* it may be chosen after the survey */
    wm_align_tuning tuning;
    const char *checkpoint;
    double checkpoint_seconds;

    /* From the survey. */
    wm_chunk *chunks;
    int64_t chunk_count, chunk_rows;
    wm_chunk whole;

    /* From the plan. */
    int64_t batch_pairs, batch_weight; /* the most in a batch */
    wm_slice *slices;
    int64_t slice_count;
    wm_long_row *long_rows; /* in order */
    int64_t long_count, long_capacity;

    bool letters_checked;
    wm_store spare_runs; /* on the table's card: room for the CIGARs of batches, so much for each row */
    int64_t spare_runs_per_row;
} wm_pair_job;

WM_MUST_CHECK wm_status wm_pairs_survey(wm_pair_job *job);

/* Roughly the seconds that one CPU core would take for a surveyed job. */
double wm_pairs_core_seconds(const wm_pair_job *job);

/* Fails if a pair's scores could pass 32 bits. */
WM_MUST_CHECK wm_status wm_pairs_plan(wm_pair_job *job);

/* Fills the columns that are not NULL, and the CIGARs if they are wanted. Only a job without long pairs may
 * have its table on a card, that of its letters. It counts `whole.cells` of progress in the caller's stage.
 */
WM_MUST_CHECK wm_status wm_pairs_fill(wm_pair_job *job, wm_table *table);

/* Frees what any of those made. */
void wm_pairs_release(wm_pair_job *job);

/* ---- The steps of filling ---- */

/* Brings the source's integers to the host, unless they are there. */
WM_MUST_CHECK wm_status wm_pairs_fetch(const wm_pair_job *job);

/* Stops early, with slices undone, and sets *suspect if unchecked letters may be outside the alphabet. */
WM_MUST_CHECK wm_status wm_pairs_align_small(wm_pair_job *job, const wm_table *table, bool *suspect);

WM_MUST_CHECK wm_status wm_pairs_align_long(wm_pair_job *job, const wm_columns *columns);
WM_MUST_CHECK wm_status wm_pairs_join_cigars(wm_pair_job *job, wm_table *table);

static inline int64_t wm_chunk_end(const wm_pair_job *job, int64_t chunk) {
    return wm_min((chunk + 1) * job->chunk_rows, job->source->count);
}

/* The place in `long_rows` of the first that is `row` or later. */
int64_t wm_first_long_from(const wm_pair_job *job, int64_t row);

#endif
