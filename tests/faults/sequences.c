/* Tours of alignment and search. */
#include "faults/tour.h"

static void see_hits(tour *t, wm_hits *hits) {
    CHECK(hits && hits->count > 0);
    see(t, hits->device, hits->score, hits->count * (int64_t)sizeof *hits->score);
    see(t, hits->device, hits->cigar, hits->cigar_runs * (int64_t)sizeof *hits->cigar);
    wm_hits_free(hits);
}

/* The hooks run on the job's thread, which is joined before they are looked at. */
static wm_status submit_and_collect(tour *t, const wm_strings *queries, const wm_strings *targets,
                                    const wm_align_options *options, wm_hits **out) {
    wm_align_job *job = (void *)t;
    *out = NULL;
    const wm_status status = wm_align_submit(t->ctx, queries, targets, NULL, options, &job);
    CHECK((job != NULL) == (status == WM_OK));
    tabulate("wm_align_submit", t->fault.kind, !job && note_strike(t));
    return job ? enter_call(t, "wm_align_collect", wm_align_collect(job, out)) : status;
}

void align_route(tour *t) {
    const wm_array *letters = place(t, INT8, GENOME, 0, genome);
    const wm_strings queries = {NULL, letters, place(t, INT32, 3, 0, (int32_t[]){0, 20, 50})},
                     targets = {NULL, letters, place(t, INT32, 3, 0, (int32_t[]){3, 25, 60})};
    wm_scoring_options wanted = WM_SCORING_OPTIONS;
    wanted.matrix = "./matrix";
    wm_scoring *scoring = NULL;
    MAKE(t, scoring, wm_scoring_create(t->ctx, &wanted, &scoring));

    wm_align_options options = WM_ALIGN_OPTIONS;
    options.detail = WM_DETAIL_CIGAR;
    wm_hits *hits = NULL;
    TRY(t, wm_align_check(t->ctx, scoring, &options));
    MAKE(t, hits, wm_align(t->ctx, &queries, &targets, scoring, &options, &hits));
    see_hits(t, hits);
    MAKE(t, hits, submit_and_collect(t, &queries, &targets, &options, &hits));
    see_hits(t, hits);
    wm_scoring_free(scoring);
}

void search_route(tour *t) {
    wm_sequences *targets = NULL, *queries = NULL;
    MAKE(t, targets, wm_sequences_read(t->ctx, "small.fa", &targets));
    MAKE(t, queries, wm_sequences_slice(t->ctx, targets, 1, 2, &queries));
    TRY(t, wm_sequences_check(t->ctx, queries, WM_NUCLEOTIDE));
    wm_scoring_options wanted = WM_SCORING_OPTIONS;
    wanted.alphabet = WM_NUCLEOTIDE;
    wm_scoring *scoring = NULL;
    MAKE(t, scoring, wm_scoring_create(t->ctx, &wanted, &scoring));

    wm_search_options options = WM_SEARCH_OPTIONS;
    options.detail = WM_DETAIL_CIGAR;
    wm_database *database = NULL;
    wm_hits *hits = NULL;
    TRY(t, wm_search_check(t->ctx, scoring, &options));
    MAKE(t, database, wm_database_create(t->ctx, targets, &database));
    MAKE(t, hits, wm_database_search(t->ctx, database, queries, scoring, &options, &hits));
    see_hits(t, hits);
    wm_database_free(database);
    wm_scoring_free(scoring);
    wm_sequences_free(queries);
    wm_sequences_free(targets);
}
