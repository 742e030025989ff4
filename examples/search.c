/* Prints each query's three best targets, with their alignments. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

static void print_hits(const wm_hits *hits, const wm_sequences *queries, const wm_sequences *targets) {
    for (int64_t i = 0; i < hits->count; i++) {
        printf("%s\t%s\t%" PRId32 "\t", wm_sequences_name(queries, hits->query[i]),
               wm_sequences_name(targets, hits->target[i]), hits->score[i]);
        for (int64_t k = hits->cigar_offsets[i]; k < hits->cigar_offsets[i + 1]; k++)
            printf("%" PRIu32 "%c", WM_CIGAR_LENGTH(hits->cigar[k]),
                   "MIDNSHP=X"[WM_CIGAR_OP(hits->cigar[k])]);
        putchar('\n');
    }
}

static wm_status search(wm_context *ctx) {
    wm_sequences *queries = NULL, *targets = NULL;
    wm_database *database = NULL;
    wm_hits *hits = NULL;

    wm_search_options options = WM_SEARCH_OPTIONS;
    options.top = 3;
    options.detail = WM_DETAIL_CIGAR;

    wm_status status = wm_sequences_read(ctx, "data/queries.fasta", &queries);
    if (status == WM_OK) status = wm_sequences_read(ctx, "data/database.fasta", &targets);
    if (status == WM_OK) status = wm_database_create(ctx, targets, &database);
    /* A NULL scoring is the default for the targets' alphabet. The database can be searched again. */
    if (status == WM_OK) status = wm_database_search(ctx, database, queries, NULL, &options, &hits);
    if (status == WM_OK) print_hits(hits, queries, targets);

    wm_hits_free(hits);
    wm_database_free(database);
    wm_sequences_free(targets);
    wm_sequences_free(queries);
    return status;
}

int main(void) {
    wm_context *ctx = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = search(ctx);
    if (status != WM_OK)
        fprintf(stderr, "search: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
