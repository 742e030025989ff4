/* Makes up the raw signal of a read of the minus strand, and finds where it came from. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

enum { BEGIN = 300, KMERS = 400, DWELL = 9, SAMPLES = KMERS * DWELL };

/* Each k-mer stays in the pore for some samples. A real read would come from a sequencer's file. */
static wm_status make_up_read(wm_context *ctx, const wm_reference *reference, int16_t *samples) {
    float levels[KMERS];
    const wm_status status = wm_reference_levels(ctx, reference, 0, -1, BEGIN, BEGIN + KMERS, levels);
    for (int i = 0; i < SAMPLES && status == WM_OK; i++)
        samples[i] = (int16_t)(500 + 75 * levels[KMERS - 1 - i / DWELL]);
    return status;
}

static wm_status print_place(wm_context *ctx, wm_reference *reference, const wm_sequences *genome) {
    int16_t samples[SAMPLES];
    const wm_reads reads = {samples, (int64_t[]){0, SAMPLES}, 1};
    wm_event_options options = WM_EVENT_OPTIONS;
    options.skip = 0; /* there is no adapter */

    wm_mappings *found = NULL;
    wm_status status = make_up_read(ctx, reference, samples);
    if (status == WM_OK) status = wm_map(ctx, reference, &reads, &options, NULL, &found);
    if (status == WM_OK && found->target[0] != WM_UNMAPPED)
        printf("%s %c %" PRId64 "-%" PRId64 ", quality %" PRId32 "\n",
               wm_sequences_name(genome, found->target[0]), found->strand[0] > 0 ? '+' : '-',
               found->target_begin[0], found->target_end[0], found->mapq[0]);
    wm_mappings_free(found);
    return status;
}

int main(void) {
    wm_context *ctx = NULL;
    wm_sequences *genome = NULL;
    wm_pore_model *model = NULL;
    wm_reference *reference = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = wm_sequences_read(ctx, "data/genome.fasta", &genome);
    if (status == WM_OK) status = wm_pore_model_read(ctx, "data/pore.model", &model);
    if (status == WM_OK) status = wm_reference_create(ctx, genome, model, NULL, &reference);
    if (status == WM_OK) status = print_place(ctx, reference, genome);
    if (status != WM_OK)
        fprintf(stderr, "nanopore: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_reference_free(reference);
    wm_pore_model_free(model);
    wm_sequences_free(genome);
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
