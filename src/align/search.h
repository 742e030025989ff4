/* The steps of a search, which search.c takes in order. */
#ifndef WM_ALIGN_SEARCH_H
#define WM_ALIGN_SEARCH_H

#include "align/database.h"
#include "align/ranking.h"
#include "align/statistics.h"

/* A search whose arguments have been checked and whose defaults are filled in. */
typedef struct wm_search {
    wm_context *ctx;
    wm_database *database;
    const wm_sequences *queries, *targets;
    const wm_scoring *scoring;
    wm_align_mode mode;
    wm_detail detail;
    int strands; /* 1 or 2 */
    int64_t top;
    double evalue;
    bool has_statistics;
    wm_karlin karlin;
    wm_crew crew;
    wm_ranking *rankings; /* one for each query */
} wm_search;

/* Consecutive portions. Every query meets one section before any meets the next. */
typedef struct wm_section {
    int64_t first_portion, portions;
    int64_t first, count, letters; /* of its targets */
    bool last;
} wm_section;

/* A query of the batch in hand. */
typedef struct wm_active_query {
    wm_seq strand[2]; /* plus, and minus if it is searched */
    wm_score_rows rows;
    wm_ranking ranking; /* among the section's targets */
    wm_ranking *overall;
    int32_t uncollected_below; /* every score still in the rows is less */
    bool needs_sweep;
    bool bounded; /* its rows, and so its new candidates, hold upper bounds */
} wm_active_query;

typedef struct wm_batch {
    const wm_search *search;
    wm_section section;
    wm_active_query *queries;
    int64_t count;
} wm_batch;

/* Roughly the seconds that one CPU core takes for a cell, for deciding how much machinery a job deserves. */
#define WM_SECONDS_PER_CELL (1 / 30e9)

/* The cells of all the matrices. */
static inline double wm_search_cells(const wm_search *search) {
    return (double)wm_sequences_total_length(search->queries) * search->strands *
           (double)wm_sequences_total_length(search->targets);
}

static inline double wm_search_space_of(const wm_search *search, int64_t query) {
    const wm_whole whole = wm_whole_of(search->targets);
    return wm_search_space(&search->karlin, wm_sequences_at(search->queries, query).length, whole.letters,
                           whole.count);
}

/* Fills every query's ranking with its hits. */
WM_MUST_CHECK wm_status wm_find_hits(const wm_search *search);

/* Whether few of the targets are expected to be hits. */
bool wm_search_is_selective(const wm_search *search);

/* The section that starts with a portion, as large as memory allows. The database has been prepared. */
wm_section wm_section_from(const wm_search *search, int64_t first_portion);

/* The most scores that memory allows, and the most that a batch should hold. */
int64_t wm_affordable_scores(const wm_search *search);
int64_t wm_batch_scores(const wm_search *search, wm_section section);

/* Whether bounding first should beat one exact sweep. */
bool wm_bounds_should_pay(const wm_search *search);

/* Fills the rows of the queries that need a sweep, on all the crew's devices. */
WM_MUST_CHECK wm_status wm_batch_sweep(const wm_batch *batch, bool bounds);

/* Makes the scores of all new candidates exact, on all the crew's devices. */
WM_MUST_CHECK wm_status wm_batch_rescore(const wm_batch *batch);

/* Builds the table of the rankings' hits, aligning them if the detail asks for it. It empties the rankings.
 */
WM_MUST_CHECK wm_status wm_report_hits(const wm_search *search, wm_hits **out);

#endif
