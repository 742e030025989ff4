/* Turning sequences into the signal that a pore is expected to give. */
#include "dtw/nanopore/reference.h"

#include <math.h>

#include "dtw/nanopore/regions.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/spill.h"

enum {
    LEAST_OWN_LEVELS = 500, /* fewer say less about a read's mean and deviation than the model does */
    MOST_WEIGHT = 8,        /* so that no odd row of a model rules a match, or drops out of it */
    LEAST_NEWER_K = 9       /* of the models for R10 and RNA004 */
};

#define LEAST_OWN_DEVIATION 0.25 /* of the model's; a reference with less is one simple repeat */

/* Bins are as small as the host has time to rank. */
enum { MOST_BIN_ROWS = 8192, USUAL_BINS = 2048 };

/* What is needed only while a reference is made. */
typedef struct draft {
    wm_reference *reference;
    int64_t kmers;
    float *weights;   /* of each k-mer, or NULL */
    int64_t *offsets; /* of the subjects */
    float *values;
} draft;

/* ---- The model's table ---- */

typedef struct tally {
    double count, sum, squares;
} tally;

static void add_to(tally *t, double x) { *t = (tally){t->count + 1, t->sum + x, t->squares + x * x}; }
static double mean_of(tally t) { return t.sum / t.count; }
static double deviation_of(tally t) { return sqrt(fmax(t.squares / t.count - mean_of(t) * mean_of(t), 0)); }

static void standardize(const draft *d, tally t) {
    const double mean = mean_of(t), deviation = deviation_of(t);
    float *levels = d->reference->levels;
    for (int64_t i = 0; i < d->kmers; i++) levels[i] = (float)((levels[i] - mean) / deviation);
}

/* How much of the levels' variance the base at one place of the k-mers explains, but for a constant. */
static double pull_of(const wm_pore_model_info *model, int place) {
    double sums[4] = {0};
    for (int64_t i = 0; i < INT64_C(1) << 2 * model->k; i++)
        sums[i >> 2 * (model->k - 1 - place) & 3] += model->levels[i] - (double)model->levels[0];
    return sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2] + sums[3] * sums[3];
}

/* ONT's legacy RNA tables spell their 5-mers from 3' to 5', and nothing in the files says so. But in that
 * pore the second base from the 5' end pulls hardest on the current, so in those tables the fourth does. */
static bool is_spelled_backwards(const wm_pore_model_info *model, int32_t molecule) {
    if (molecule != WM_RNA || model->k != 5) return false;
    int strongest = 0;
    for (int place = 1; place < model->k; place++)
        if (pull_of(model, place) > pull_of(model, strongest)) strongest = place;
    return strongest == 3;
}

static int64_t reversed(int64_t kmer, int k) {
    int64_t result = 0;
    for (int i = 0; i < k; i++, kmer >>= 2) result = result << 2 | (kmer & 3);
    return result;
}

/* The levels get the mean 0 and the deviation 1 over all k-mers. */
static wm_status copy_model(draft *d, const wm_pore_model_info *model) {
    wm_reference *r = d->reference;
    wm_status status = wm_alloc(r->ctx, d->kmers, sizeof *r->levels, &r->levels);
    if (status == WM_OK && r->weighted) status = wm_alloc(r->ctx, d->kmers, sizeof *d->weights, &d->weights);
    if (status != WM_OK) return status;

    const bool backwards = is_spelled_backwards(model, r->info.molecule);
    tally levels = {0}, deviations = {0};
    for (int64_t i = 0; d->weights && i < d->kmers; i++) add_to(&deviations, model->deviations[i]);
    for (int64_t i = 0; i < d->kmers; i++) {
        const int64_t row = backwards ? reversed(i, model->k) : i;
        r->levels[i] = model->levels[row] - model->levels[0]; /* an offset would cost the tally accuracy */
        add_to(&levels, r->levels[i]);
        if (!d->weights) continue;
        const double weight = sqrt(mean_of(deviations) / model->deviations[row]);
        d->weights[i] = (float)fmin(fmax(weight, 1.0 / MOST_WEIGHT), MOST_WEIGHT);
    }
    standardize(d, levels);
    return WM_OK;
}

/* ---- The signal ---- */

int32_t wm_bin_rows(const wm_reference *reference) {
    int32_t rows = WM_LEAST_BIN_ROWS;
    while (rows < MOST_BIN_ROWS && 2 * (int64_t)rows * USUAL_BINS <= reference->info.levels) rows *= 2;
    return rows;
}

int64_t wm_bin_count(const wm_reference *reference) {
    return wm_divide_up(reference->signal->rows, wm_bin_rows(reference));
}

typedef struct census {
    tally levels;
    int64_t run, in_long_runs;
} census;

static void count_kmer(const wm_reference *r, int32_t kmer, census *c) {
    c->run = kmer == WM_AMBIGUOUS_KMER ? 0 : c->run + 1;
    if (c->run > 0) add_to(&c->levels, r->levels[kmer]);
    if (c->run >= WM_LONG_RUN) c->in_long_runs += c->run == WM_LONG_RUN ? c->run : 1;
}

static wm_status take_census(const wm_reference *r, census *out) {
    int32_t kmers[WM_KMERS_AT_ONCE];
    census c = {0};
    wm_status status = WM_OK;
    for (int64_t s = 0; s < r->region_count && status == WM_OK; s++) {
        wm_region rest = r->regions[s];
        c.run = 0;
        for (int64_t count; status == WM_OK && (count = wm_take_kmers(r, &rest, kmers)) > 0;) {
            for (int64_t i = 0; i < count; i++) count_kmer(r, kmers[i], &c);
            status = wm_progress_add(r->ctx, (double)count);
        }
    }
    *out = c;
    if (status != WM_OK || c.levels.count > 0) return status;
    return wm_fail(r->ctx, WM_EINVAL, "the reference has no %d bases in a row that are all A, C, G, T or U",
                   r->info.k);
}

static int channels_of(const wm_reference *r) { return r->weighted ? 2 : 1; }

static void write_sample(const draft *d, int64_t sample, int32_t kmer) {
    float *out = d->values + sample * channels_of(d->reference);
    out[0] = kmer == WM_AMBIGUOUS_KMER ? INFINITY : d->reference->levels[kmer];
    if (d->weights) out[1] = kmer == WM_AMBIGUOUS_KMER ? INFINITY : d->weights[kmer];
}

/* Its bases are the top bits of Knuth's 64-bit congruential generator. */
static void write_decoy(const draft *d, int64_t first, int64_t count) {
    const bool backwards = d->reference->info.molecule == WM_RNA;
    uint64_t state = 0, kmer = 0;
    for (int64_t i = 1 - d->reference->info.k; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        kmer = (kmer << 2 | state >> 62) & (uint64_t)(d->kmers - 1);
        if (i >= 0) write_sample(d, first + (backwards ? count - 1 - i : i), (int32_t)kmer);
    }
}

static wm_status write_regions(const draft *d) {
    const wm_reference *r = d->reference;
    int32_t kmers[WM_KMERS_AT_ONCE];
    wm_status status = WM_OK;
    for (int64_t s = 0, sample = 0; s < r->region_count && status == WM_OK; s++) {
        wm_region rest = r->regions[s];
        for (int64_t count; status == WM_OK && (count = wm_take_kmers(r, &rest, kmers)) > 0;) {
            for (int64_t i = 0; i < count; i++) write_sample(d, sample++, kmers[i]);
            status = wm_progress_add(r->ctx, (double)count);
        }
    }
    return status;
}

/* Reads are scaled to their own mean and deviation, so the sequences and the decoy each are too. */
static wm_status write_levels(draft *d) {
    wm_reference *r = d->reference;
    census c;
    wm_status status = take_census(r, &c);
    if (status != WM_OK) return status;
    const tally own = c.levels;
    r->info.levels = (int64_t)own.count;
    const int64_t samples = d->offsets[r->region_count];
    const int64_t decoy = wm_max((int64_t)WM_LEAST_BINS * wm_bin_rows(r) - c.in_long_runs, 0);
    d->offsets[r->region_count + 1] = samples + decoy;
    status = wm_alloc_or_spill(r->ctx, (samples + decoy) * channels_of(r), sizeof *d->values, &d->values);
    if (status != WM_OK) return status;
    write_decoy(d, samples, decoy);
    if (own.count >= LEAST_OWN_LEVELS && deviation_of(own) >= LEAST_OWN_DEVIATION) standardize(d, own);
    return write_regions(d);
}

static wm_status load_signal(const draft *d) {
    wm_reference *r = d->reference;
    const bool decoy = d->offsets[r->region_count + 1] > d->offsets[r->region_count];
    const int64_t subjects = r->region_count + decoy;
    int64_t shape[] = {d->offsets[subjects], channels_of(r)}, bounds = subjects + 1;
    const wm_array values = {
        .data = d->values, .device = {WM_CPU, 0}, .axes = 2, .type = {WM_FLOAT, 32, 1}, .shape = shape};
    const wm_array offsets = {
        .data = d->offsets, .device = {WM_CPU, 0}, .axes = 1, .type = {WM_INT, 64, 1}, .shape = &bounds};
    const wm_series series = {&values, &offsets, "the reference"};
    const wm_status status = wm_signal_create(r->ctx, &series, NULL, &r->signal);
    if (status == WM_OK) r->decoy_row = decoy ? wm_first_row_of(r->signal, r->region_count) : r->signal->rows;
    return status;
}

static wm_status make_signal(draft *d) {
    wm_reference *r = d->reference;
    wm_status status = wm_alloc_zeroed(r->ctx, r->region_count + 2, sizeof *d->offsets, &d->offsets);
    if (status != WM_OK) return status;
    for (int64_t s = 0; s < r->region_count; s++)
        d->offsets[s + 1] = d->offsets[s] + r->regions[s].end - r->regions[s].begin;
    wm_progress_begin(r->ctx, "modeling", 2 * (double)d->offsets[r->region_count]);
    status = wm_progress_end(r->ctx, write_levels(d));
    return status == WM_OK ? load_signal(d) : status;
}

/* ---- The public calls ---- */

static const char *name_of(int32_t molecule) { return molecule == WM_RNA ? "RNA" : "DNA"; }

static wm_status check_options(wm_context *ctx, const wm_pore_model_info *model,
                               const wm_reference_options *options) {
    if (options->molecule < WM_MOLECULE_AUTO || options->molecule > WM_RNA)
        return wm_fail(ctx, WM_EINVAL, "there is no molecule %d", options->molecule);
    if (options->molecule && model->molecule && options->molecule != model->molecule)
        return wm_fail(ctx, WM_EINVAL,
                       "the pore model is for %s, not %s; give the model of the reads' chemistry",
                       name_of(model->molecule), name_of(options->molecule));
    if (options->weighted && !model->deviations)
        return wm_fail(ctx, WM_EINVAL, "a weighted cost needs deviations, and the pore model has none");
    return WM_OK;
}

static void set_chemistry(wm_reference *r, const wm_pore_model_info *model, int32_t molecule) {
    const bool rna = molecule == WM_RNA || model->molecule == WM_RNA, newer = model->k >= LEAST_NEWER_K;
    r->info = (wm_reference_info){.k = model->k, .molecule = rna ? WM_RNA : WM_DNA};
    r->sample_rate = rna ? (newer ? 4000 : 3000) : (newer ? 5000 : 4000);
    r->bases_per_second = rna ? (newer ? 130 : 70) : (newer ? 400 : 450);
}

wm_status wm_reference_create(wm_context *ctx, const wm_sequences *sequences, const wm_pore_model *model,
                              const wm_reference_options *options, wm_reference **out) {
    *out = NULL;
    if (!sequences) return wm_fail(ctx, WM_EINVAL, "the sequences are NULL");
    if (!model) return wm_fail(ctx, WM_EINVAL, "the pore model is NULL");
    const wm_pore_model_info *table = wm_pore_model_describe(model);
    wm_reference_options read = WM_REFERENCE_OPTIONS;
    draft d = {.kmers = INT64_C(1) << 2 * table->k};
    wm_status status = WM_READ_OPTIONS(ctx, options, &read, bed);
    if (status == WM_OK) status = check_options(ctx, table, &read);
    if (status == WM_OK) status = wm_sequences_check(ctx, sequences, WM_NUCLEOTIDE);
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof *d.reference, &d.reference);
    if (status != WM_OK) return status;

    *d.reference = (wm_reference){.ctx = ctx, .weighted = read.weighted != 0, .sequences = sequences};
    set_chemistry(d.reference, table, read.molecule);
    status = wm_regions_list(d.reference, read.bed);
    if (status == WM_OK) status = copy_model(&d, table);
    if (status == WM_OK) status = make_signal(&d);
    wm_free(d.weights);
    wm_free(d.offsets);
    wm_free(d.values);
    if (status == WM_OK)
        *out = d.reference;
    else
        wm_reference_free(d.reference);
    return status;
}

void wm_reference_free(wm_reference *reference) {
    if (!reference) return;
    wm_signal_free(reference->signal);
    wm_free(reference->regions);
    wm_free(reference->levels);
    wm_free(reference);
}

const wm_reference_info *wm_reference_describe(const wm_reference *reference) { return &reference->info; }

wm_status wm_reference_check(wm_context *ctx, const wm_reference *reference) {
    if (!reference) return wm_fail(ctx, WM_EINVAL, "the reference is NULL");
    if (reference->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the reference was made with another context");
    return WM_OK;
}
