/* Aligns three reads with one reference, straight from strings in memory. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

static void print_hits(const wm_hits *hits) {
    for (int64_t i = 0; i < hits->count; i++) {
        printf("read %" PRId64 "\t%c\t%" PRId64 "-%" PRId64 "\t%" PRId32 "\t", hits->query[i],
               hits->strand[i] > 0 ? '+' : '-', hits->target_begin[i], hits->target_end[i], hits->score[i]);
        for (int64_t k = hits->cigar_offsets[i]; k < hits->cigar_offsets[i + 1]; k++)
            printf("%" PRIu32 "%c", WM_CIGAR_LENGTH(hits->cigar[k]),
                   "MIDNSHP=X"[WM_CIGAR_OP(hits->cigar[k])]);
        putchar('\n');
    }
}

static wm_status align(wm_context *ctx) {
    /* The reads are letters and offsets, as Arrow keeps strings. Both arrays could as well be on a GPU. */
    char letters[] = "GATTACAGGCTTAACG"
                     "GGCTTAACTCCATGAGT"
                     "ACTCATGGACGTAAAG";
    int32_t offsets[] = {0, 16, 33, 49};
    int64_t letter_count = 49, offset_count = 4;
    const wm_array letter_array = {letters, {WM_CPU, 0}, 1, {WM_UINT, 8, 1}, &letter_count, NULL, 0};
    const wm_array offset_array = {offsets, {WM_CPU, 0}, 1, {WM_INT, 32, 1}, &offset_count, NULL, 0};
    const wm_strings reads = {.letters = &letter_array, .offsets = &offset_array};

    /* The reference is a set, as wm_sequences_read would give. Every read meets its only sequence. */
    const int64_t bounds[] = {0, 29};
    wm_sequences *set = NULL;
    wm_status status = wm_sequences_create(ctx, "TTGATTACAGGCTTAACGTCCATGAGTCC", bounds, NULL, 1, &set);
    const wm_strings reference = {.set = set};

    wm_align_options options = WM_ALIGN_OPTIONS;
    options.mode = WM_FIT;
    options.strands = WM_STRANDS_BOTH;
    options.detail = WM_DETAIL_CIGAR;

    wm_hits *hits = NULL;
    /* A NULL scoring is the default for the targets' alphabet. */
    if (status == WM_OK) status = wm_align(ctx, &reads, &reference, NULL, &options, &hits);
    if (status == WM_OK) print_hits(hits);
    wm_hits_free(hits);
    wm_sequences_free(set);
    return status;
}

int main(void) {
    wm_context *ctx = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = align(ctx);
    if (status != WM_OK) fprintf(stderr, "align: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
