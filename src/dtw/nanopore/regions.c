#include "dtw/nanopore/regions.h"

#include <inttypes.h>
#include <math.h>

#include "formats/bed.h"
#include "formats/sequences.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"

/* ---- Listing ---- */

static wm_status whole_sequences(wm_context *ctx, const wm_sequences *sequences, wm_intervals *out) {
    out->count = sequences->count;
    const wm_status status = wm_alloc(ctx, out->count, sizeof *out->items, &out->items);
    for (int64_t i = 0; status == WM_OK && i < out->count; i++)
        out->items[i] = (wm_interval){i, 0, wm_sequences_at(sequences, i).length};
    return status;
}

static wm_status list_strands(wm_reference *reference, wm_intervals intervals) {
    const bool rna = reference->info.molecule == WM_RNA;
    const int strands = rna ? 1 : 2;
    const wm_status status =
        wm_alloc(reference->ctx, strands * intervals.count, sizeof *reference->regions, &reference->regions);
    if (status != WM_OK) return status;
    int64_t levels = 0;
    for (int64_t i = 0; i < intervals.count; i++) {
        const wm_interval it = intervals.items[i];
        const int64_t end = it.end - reference->info.k + 1;
        for (int minus = 0; minus < strands && it.begin < end; minus++) {
            reference->regions[reference->region_count++] =
                (wm_region){it.sequence, it.begin, end, minus ? -1 : 1, rna || minus};
            levels += end - it.begin;
        }
    }
    if (levels <= WM_MAX_REFERENCE_LEVELS) return WM_OK;
    return wm_fail(reference->ctx, WM_ELIMIT,
                   "the reference has %" PRId64 " levels, and may have %d; choose regions with a BED file",
                   levels, WM_MAX_REFERENCE_LEVELS);
}

wm_status wm_regions_list(wm_reference *reference, const char *bed) {
    wm_intervals intervals = {0};
    wm_status status = bed ? wm_bed_read(reference->ctx, bed, reference->sequences, &intervals)
                           : whole_sequences(reference->ctx, reference->sequences, &intervals);
    if (status == WM_OK) status = list_strands(reference, intervals);
    wm_free(intervals.items);
    return status;
}

/* ---- K-mers ---- */

int64_t wm_take_kmers(const wm_reference *reference, wm_region *rest, int32_t kmers[WM_KMERS_AT_ONCE]) {
    /* One more than the base of each code, and 0 for an ambiguous one. */
    static const uint8_t bases[WM_CODES] = {1, ['C' - 'A'] = 2, ['G' - 'A'] = 3, ['T' - 'A'] = 4,
                                            ['U' - 'A'] = 4};
    const int k = reference->info.k;
    const int64_t count = wm_min(rest->end - rest->begin, WM_KMERS_AT_ONCE);
    if (count == 0) return 0;
    const bool backwards = rest->backwards, minus = rest->strand == -1;
    const uint8_t *codes = wm_sequences_at(reference->sequences, rest->target).codes;
    codes += backwards ? rest->end - count : rest->begin;
    if (backwards)
        rest->end -= count;
    else
        rest->begin += count;

    const uint32_t mask = (UINT32_C(1) << 2 * k) - 1;
    uint32_t kmer = 0;
    for (int64_t i = 1 - k, clean_from = 0; i < count; i++) {
        const uint32_t known = bases[*codes++], base = (known - 1) & 3;
        if (!known) clean_from = i + k;
        kmer = minus ? kmer >> 2 | (3 - base) << 2 * (k - 1) : (kmer << 2 | base) & mask;
        if (i >= 0) kmers[backwards ? count - 1 - i : i] = i < clean_from ? WM_AMBIGUOUS_KMER : (int32_t)kmer;
    }
    return count;
}

/* ---- Places ---- */

wm_locus wm_locus_of(const wm_reference *reference, int64_t begin_row, int64_t end_row) {
    const int64_t subject = wm_subject_at(reference->signal, begin_row);
    const int64_t before = begin_row - wm_first_row_of(reference->signal, subject),
                  rows = end_row - begin_row;
    const wm_region *region = &reference->regions[subject];
    const int64_t begin = region->backwards ? region->end - before - rows : region->begin + before;
    return (wm_locus){region->target, begin, begin + rows + reference->info.k - 1, region->strand};
}

static wm_status check_stretch(wm_context *ctx, const wm_sequences *sequences, wm_region it) {
    if (it.target < 0 || it.target >= sequences->count)
        return wm_fail(ctx, WM_EINVAL, "there is no target %" PRId64 ": they number %" PRId64, it.target,
                       sequences->count);
    if (it.strand != 1 && it.strand != -1) return wm_fail(ctx, WM_EINVAL, "the strand must be +1 or -1");
    const int64_t length = wm_sequences_at(sequences, it.target).length;
    if (it.begin >= 0 && it.begin <= it.end && it.end <= length) return WM_OK;
    return wm_fail(ctx, WM_EINVAL,
                   "%" PRId64 " to %" PRId64 " is no stretch of target %" PRId64 ", which has %" PRId64
                   " bases",
                   it.begin, it.end, it.target, length);
}

/* Writes those of the wanted levels that a region has. */
static void copy_levels(const wm_reference *reference, wm_region region, wm_region wanted, float *levels) {
    if (region.target != wanted.target || region.strand != wanted.strand) return;
    wanted.end = wm_min(wanted.end, region.end);
    const int64_t skipped = wm_max(region.begin - wanted.begin, 0);
    wanted.begin += skipped;
    if (wanted.begin >= wanted.end) return;
    int32_t kmers[WM_KMERS_AT_ONCE] = {0};
    for (int64_t done = skipped, count; (count = wm_take_kmers(reference, &wanted, kmers)) > 0; done += count)
        for (int64_t i = 0; i < count; i++)
            if (kmers[i] != WM_AMBIGUOUS_KMER) levels[done + i] = reference->levels[kmers[i]];
}

wm_status wm_reference_levels(wm_context *ctx, const wm_reference *reference, int64_t target, int8_t strand,
                              int64_t begin, int64_t end, float *levels) {
    const wm_region wanted = {target, begin, end, strand, false};
    wm_status status = wm_reference_check(ctx, reference);
    if (status == WM_OK) status = check_stretch(ctx, reference->sequences, wanted);
    if (status != WM_OK || begin == end) return status;
    if (!levels) return wm_fail(ctx, WM_EINVAL, "the array for the levels is NULL");
    for (int64_t i = 0; i < end - begin; i++) levels[i] = NAN;
    for (int64_t i = 0; i < reference->region_count; i++)
        copy_levels(reference, reference->regions[i], wanted, levels);
    return WM_OK;
}
