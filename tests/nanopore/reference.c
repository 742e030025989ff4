/* References, held to their definition one k-mer at a time; and false discovery rates. */
#include "dtw/nanopore/reference.h"
#include "dtw/signal/copies.h"
#include "nanopore/suites.h"
#include "nanopore/world.h"
#include "runtime/arithmetic.h"

/* ---- The definition ---- */

typedef struct definition {
    const world *w;
    bool *covered; /* each letter */
    int64_t levels;
    double mean, deviation, typical_deviation;
} definition;

static int64_t length_of(const world *w, int64_t target) {
    return w->offsets[target + 1] - w->offsets[target];
}

/* -1 if the reference lacks it. */
static int64_t held_kmer(const definition *d, int64_t target, int8_t strand, int64_t position) {
    const world *w = d->w;
    if (position + w->k > length_of(w, target) || (w->rna && strand == -1)) return -1;
    for (int i = 0; i < w->k; i++)
        if (!d->covered[w->offsets[target] + position + i]) return -1;
    return kmer_at(w, target, strand, position);
}

/* Of the model's levels, each as often as `counts` says. */
static void measure(definition *d, const int64_t *counts) {
    double count = 0, sum = 0, squares = 0;
    for (int64_t i = 0; i < INT64_C(1) << 2 * d->w->k; i++) {
        const double times = counts ? (double)counts[i] : 1, level = d->w->levels[i];
        count += times;
        sum += times * level;
        squares += times * level * level;
    }
    d->mean = sum / count;
    d->deviation = sqrt(squares / count - d->mean * d->mean);
}

static void define(trial *t, definition *d) {
    const world *w = d->w;
    const int64_t kmers = INT64_C(1) << 2 * w->k;
    int64_t *counts = scrap(t, kmers, sizeof *counts);
    for (int64_t target = 0; target < w->count; target++)
        for (int64_t i = 0; i < 2 * length_of(w, target); i++) {
            const int64_t kmer = held_kmer(d, target, i % 2 ? -1 : 1, i / 2);
            if (kmer >= 0) counts[kmer]++;
            d->levels += kmer >= 0;
        }
    measure(d, d->levels >= 500 ? counts : NULL);
    for (int64_t i = 0; i < kmers; i++) d->typical_deviation += w->deviations[i] / (double)kmers;
}

static bool is_level_of(const definition *d, int64_t kmer, float level) {
    return kmer < 0 ? !isfinite(level) : fabs(level - (d->w->levels[kmer] - d->mean) / d->deviation) < 1e-5;
}

/* Regions that may overlap, touch, be empty or come in any order. The first holds a k-mer. */
static temporary_file random_bed(trial *t, definition *d) {
    enum { MOST_REGIONS = 12, LONGEST_ROW = 64 };
    char text[MOST_REGIONS * LONGEST_ROW], *at = text;
    for (int64_t i = 0, count = between(t, 1, MOST_REGIONS); i < count; i++) {
        const int64_t target = i ? between(t, 0, d->w->count - 1) : 0, length = length_of(d->w, target);
        const int64_t begin = i ? between(t, 0, length) : 30;
        const int64_t end = i ? begin + any_magnitude(t, length - begin + 1) - 1 : 90;
        at += snprintf(at, LONGEST_ROW, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\n", target, begin, end);
        memset(d->covered + d->w->offsets[target] + begin, true, (size_t)(end - begin));
    }
    return write_temporary(text, (size_t)(at - text));
}

/* ---- References ---- */

static void check_levels(trial *t, const definition *d, const wm_reference *reference) {
    for (int64_t i = 0; i < 2 * d->w->count; i++) {
        const int64_t target = i / 2, length = length_of(d->w, target);
        const int64_t begin = rarely(t, 2) ? between(t, 0, length) : 0;
        const int64_t end = rarely(t, 2) ? between(t, begin, length) : length;
        float *levels = scrap(t, end - begin, sizeof *levels);
        TRIAL_OK(t, wm_reference_levels(t->ctx, reference, target, i % 2 ? -1 : 1, begin, end, levels));
        for (int64_t j = 0; j < end - begin; j++) {
            TRIAL_CHECK(t, !isinf(levels[j]));
            TRIAL_CHECK(t, is_level_of(d, held_kmer(d, target, i % 2 ? -1 : 1, begin + j), levels[j]));
        }
    }
}

/* A row is the k-mer of its locus, and the next row is the one that passes the pore next. */
static void check_row(trial *t, const definition *d, const wm_reference *reference, const float *values,
                      int64_t row) {
    const int64_t channels = reference->signal->info.channels;
    const wm_locus at = wm_locus_of(reference, row, row + 1);
    const int64_t kmer = held_kmer(d, at.target, at.strand, at.begin);
    TRIAL_CHECK(t, kmer >= 0 && at.end == at.begin + d->w->k && is_level_of(d, kmer, values[row * channels]));
    if (reference->weighted)
        TRIAL_CHECK(t,
                    fabs(values[2 * row + 1] - sqrt(d->typical_deviation / d->w->deviations[kmer])) < 1e-5);
    if (row == 0 || isinf(values[(row - 1) * channels])) return;
    const bool backwards = d->w->rna || at.strand == -1;
    const wm_locus both = wm_locus_of(reference, row - 1, row + 1);
    TRIAL_CHECK(t, both.target == at.target && both.strand == at.strand);
    TRIAL_CHECK(t, both.begin == at.begin - !backwards && both.end == at.end + backwards);
}

static void check_rows(trial *t, const definition *d, const wm_reference *reference) {
    const void *rows = NULL;
    TRIAL_OK(t, wm_signal_host_rows(reference->signal, false, &rows));
    const int64_t count = reference->signal->rows, channels = reference->weighted ? 2 : 1;
    const float *values = rows;
    int64_t levels = 0, in_long_runs = 0;
    for (int64_t row = 0; row < reference->decoy_row; row++) {
        const int64_t first = row;
        for (; row < reference->decoy_row && !isinf(values[row * channels]); row++)
            check_row(t, d, reference, values, row);
        levels += row - first;
        if (row - first >= WM_LONG_RUN) in_long_runs += row - first;
    }
    CHECK_EQUAL(levels, d->levels);

    const int64_t decoy = count - reference->decoy_row;
    CHECK_EQUAL(decoy, wm_max(WM_LEAST_REFERENCE_ROWS - in_long_runs, 0));
    double sum = 0, squares = 0;
    for (int64_t row = reference->decoy_row; row < count; row++) {
        sum += values[row * channels];
        squares += values[row * channels] * values[row * channels];
    }
    if (decoy > 20000)
        TRIAL_CHECK(t, fabs(sum / (double)decoy) < 0.1 && fabs(squares / (double)decoy - 1) < 0.1);
}

void reference_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t bases = number % 8 == 7   ? WM_LEAST_REFERENCE_ROWS + 5000
                          : number % 5 == 2 ? WM_LONG_RUN + between(&t, -2, 6)
                                            : 100 + any_magnitude(&t, 6000);
    const int k = (int)between(&t, 1, 6);
    world w = open_world(&t, (world_wish){k, between(&t, 1, 6), bases, number % 3 == 1, number % 5 != 2});
    definition d = {.w = &w, .covered = scrap(&t, w.offsets[w.count], sizeof *d.covered)};
    wm_reference_options options = WM_REFERENCE_OPTIONS;
    options.weighted = rarely(&t, 2);
    const temporary_file bed = random_bed(&t, &d);
    if (number % 2 == 0) options.bed = bed.path;
    if (!options.bed) memset(d.covered, true, (size_t)w.offsets[w.count]);
    wm_reference *reference = reference_of(&t, &w, &options);
    CHECK(remove(bed.path) == 0);

    define(&t, &d);
    const wm_reference_info *info = wm_reference_describe(reference);
    CHECK(info->levels == d.levels && info->k == k && info->molecule == (w.rna ? WM_RNA : WM_DNA));
    check_levels(&t, &d, reference);
    check_rows(&t, &d, reference);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* The levels of the first k-mers, from a model of 5-mers whose base at `place` pulls hardest. */
static const float *levels_by_pull(trial *t, const world *w, int place, int32_t molecule) {
    enum { KMERS = 1024, SHOWN = 50 };
    float *table = scrap(t, KMERS, sizeof *table), *levels = scrap(t, SHOWN, sizeof *levels);
    for (int i = 0; i < KMERS; i++) table[i] = (float)(8 * (i >> 2 * (4 - place) & 3) + (i >> 4 & 3));
    world pulled = *w;
    pulled.model = model_of(t, 5, false, table, NULL);
    wm_reference_options options = WM_REFERENCE_OPTIONS;
    options.molecule = molecule;
    wm_reference *reference = reference_of(t, &pulled, &options);
    wm_pore_model_free(pulled.model);
    TRIAL_OK(t, wm_reference_levels(t->ctx, reference, 0, 1, 0, SHOWN, levels));
    wm_reference_free(reference);
    return levels;
}

/* An RNA table gives the same signal whichever way it spells its k-mers, and a DNA table is never turned. */
void spelling_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.bases = 100}); /* so few that the model sets the scale */
    const float *forwards = levels_by_pull(&t, &w, 1, WM_DNA), *backwards = levels_by_pull(&t, &w, 3, WM_DNA);
    const float *as_rna = levels_by_pull(&t, &w, 1, WM_RNA), *turned = levels_by_pull(&t, &w, 3, WM_RNA);
    int differences = 0;
    for (int i = 0; i < 50; i++) {
        CHECK(as_rna[i] == forwards[i] && turned[i] == forwards[i]);
        differences += backwards[i] != forwards[i];
    }
    CHECK(differences > 25);
    close_world(&w);
    close_trial(&t);
}

/* ---- Refusals ---- */

static wm_status try_letters(trial *t, const world *w, const char *letters, wm_reference_options options) {
    wm_context *inputs = t->rig->rig.inputs;
    wm_sequences *sequences = NULL;
    const int64_t offsets[] = {0, (int64_t)strlen(letters)};
    CHECK_OK(inputs, wm_sequences_create(inputs, letters, offsets, NULL, *letters != 0, &sequences));
    wm_reference *reference = NULL;
    const wm_status status = wm_reference_create(t->ctx, sequences, w->model, &options, &reference);
    CHECK((status == WM_OK) == (reference != NULL));
    wm_reference_free(reference);
    wm_sequences_free(sequences);
    return status;
}

static void check_refused_references(trial *t, world w) {
    const wm_reference_options usual = WM_REFERENCE_OPTIONS;
    CHECK_OK(t->ctx, try_letters(t, &w, "acguN", usual));
    CHECK_FAILS(t->ctx, try_letters(t, &w, "", usual), WM_EINVAL, "no 3 bases in a row");
    CHECK_FAILS(t->ctx, try_letters(t, &w, "AC", usual), WM_EINVAL, "no 3 bases in a row");
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACNGTRAA", usual), WM_EINVAL, "no 3 bases in a row");
    CHECK_FAILS(t->ctx, try_letters(t, &w, "MEEPQ", usual), WM_EFORMAT, "'E'");
    wm_reference_options options = usual;
    options.molecule = WM_DNA;
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACGT", options), WM_EINVAL, "is for RNA, not DNA");
    options.molecule = 3;
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACGT", options), WM_EINVAL, "no molecule 3");
    options = usual;
    options.bed = "no/such.bed";
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACGT", options), WM_EIO, "no/such.bed");
    options = usual;
    options.weighted = 1;
    w.model = model_of(t, w.k, false, w.levels, NULL);
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACGT", options), WM_EINVAL, "needs deviations");
    wm_pore_model_free(w.model);
    w.model = NULL;
    CHECK_FAILS(t->ctx, try_letters(t, &w, "ACGT", usual), WM_EINVAL, "model is NULL");
}

void reference_refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.k = 3, .bases = 10, .rna = true});
    check_refused_references(&t, w);

    wm_context *ctx = t.ctx, *other = r->rig.inputs;
    wm_reference *it = reference_of(&t, &w, NULL);
    float levels[11];
    CHECK_FAILS(ctx, wm_reference_levels(ctx, it, 1, 1, 0, 1, levels), WM_EINVAL, "no target 1");
    CHECK_FAILS(ctx, wm_reference_levels(ctx, it, 0, 0, 0, 1, levels), WM_EINVAL, "strand");
    CHECK_FAILS(ctx, wm_reference_levels(ctx, it, 0, 1, 0, 11, levels), WM_EINVAL, "has 10 bases");
    CHECK_FAILS(ctx, wm_reference_levels(ctx, it, 0, 1, -1, 1, levels), WM_EINVAL, "-1 to 1");
    CHECK_FAILS(ctx, wm_reference_levels(ctx, it, 0, 1, 0, 1, NULL), WM_EINVAL, "NULL");
    CHECK_FAILS(other, wm_reference_levels(other, it, 0, 1, 0, 1, levels), WM_EINVAL, "another context");
    CHECK_FAILS(ctx, wm_false_discovery_rates(ctx, (double[]){0.5, NAN}, 2, (double[2]){0}), WM_EINVAL,
                "p-value 1 is nan");
    CHECK_FAILS(ctx, wm_false_discovery_rates(ctx, (double[]){1.5}, 1, (double[1]){0}), WM_EINVAL, "is 1.5");
    CHECK_FAILS(ctx, wm_false_discovery_rates(ctx, NULL, -1, NULL), WM_EINVAL, "negative");
    CHECK_OK(ctx, wm_false_discovery_rates(ctx, NULL, 0, NULL));
    wm_reference_free(it);
    close_world(&w);
    close_trial(&t);
}

/* ---- False discovery rates ---- */

/* Accepting all up to a threshold, the share expected to be false is at most threshold * count / accepted. */
static double least_rate(const double *p_values, int64_t count, double p_value) {
    double least = 1;
    for (int64_t j = 0; j < count; j++) {
        int64_t accepted = 0;
        for (int64_t i = 0; i < count; i++) accepted += p_values[i] <= p_values[j];
        if (p_values[j] >= p_value) least = fmin(least, p_values[j] * ((double)count / (double)accepted));
    }
    return least;
}

void discovery_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const int64_t count = any_magnitude(&t, 60), steps = any_magnitude(&t, 1000);
    double *p_values = scrap(&t, count, sizeof *p_values), *rates = scrap(&t, count, sizeof *rates);
    for (int64_t i = 0; i < count; i++)
        rates[i] = p_values[i] = (double)between(&t, 0, any_magnitude(&t, steps)) / (double)steps;
    TRIAL_OK(&t, wm_false_discovery_rates(t.ctx, number % 2 ? rates : p_values, count, rates));
    for (int64_t i = 0; i < count; i++)
        check_same(&t, "rate", i, rates[i], least_rate(p_values, count, p_values[i]));
    close_trial(&t);
}
