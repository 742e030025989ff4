#include "nanopore/world.h"

enum { LEVEL_MEAN = 90, LEVEL_DEVIATION = 13, UNITS_PER_PICOAMPERE = 6, LONGEST_ROW = 64 };

static const char BASES[] = "ACGT";

/* Nearly normal, with a mean of 0 and a deviation of 1. */
static double bell(trial *t) {
    return (double)(between(t, -1000, 1000) + between(t, -1000, 1000) + between(t, -1000, 1000)) / 1000;
}

/* ---- The pore and the genome ---- */

/* The bases near the middle of the pore pull most, so neighbouring k-mers have related levels. */
static double random_level(trial *t, int k, int64_t kmer) {
    static const double sizes[] = {-0.4, 0.3, -1.2, 1.3};
    double level = 0.25 * bell(t);
    for (int i = 0; i < k; i++) level += 0.9 * sizes[kmer >> 2 * i & 3] / (1 << 3 * abs(i - k / 2) / 2);
    return LEVEL_MEAN + LEVEL_DEVIATION * level;
}

wm_pore_model *model_of(trial *t, int k, bool rna, const float *levels, const float *deviations) {
    const int64_t kmers = INT64_C(1) << 2 * k;
    char *text = scrap(t, kmers, LONGEST_ROW), *at = text;
    for (int64_t kmer = 0; kmer < kmers; kmer++) {
        for (int64_t place = kmers / 4; place > 0; place /= 4)
            *at++ = (rna ? "ACGU" : BASES)[kmer / place % 4];
        at += snprintf(at, LONGEST_ROW / 4, "\t%de-4", (int)(10000 * (double)levels[kmer]));
        if (deviations)
            at += snprintf(at, LONGEST_ROW / 4, "\t%de-4", (int)(10000 * (double)deviations[kmer]));
        *at++ = '\n';
    }
    const temporary_file file = write_temporary(text, (size_t)(at - text));
    wm_pore_model *model = NULL;
    CHECK_OK(t->rig->rig.inputs, wm_pore_model_read(t->rig->rig.inputs, file.path, &model));
    CHECK(remove(file.path) == 0);
    return model;
}

/* Its numbers are sixteenths, which four decimals hold exactly. */
static void make_model(trial *t, world *w) {
    const int64_t kmers = INT64_C(1) << 2 * w->k;
    float *levels = scrap(t, kmers, sizeof *levels), *deviations = scrap(t, kmers, sizeof *deviations);
    for (int64_t kmer = 0; kmer < kmers; kmer++) {
        levels[kmer] = (float)(int)(16 * random_level(t, w->k, kmer)) / 16;
        deviations[kmer] = (float)between(t, 20, 44) / 16;
    }
    w->levels = levels;
    w->deviations = deviations;
    w->model = model_of(t, w->k, w->rna, levels, deviations);
}

void set_genome(trial *t, world *w, const char *letters, const int64_t *offsets, int64_t count) {
    wm_context *ctx = t->rig->rig.inputs;
    wm_sequences_free(w->sequences);
    CHECK_OK(ctx, wm_sequences_create(ctx, letters, offsets, NULL, count, &w->sequences));
    w->letters = letters;
    w->offsets = offsets;
    w->count = count;
}

static void make_genome(trial *t, world *w, int64_t bases, bool ambiguous) {
    int64_t *offsets = scrap(t, w->count + 1, sizeof *offsets);
    for (int64_t i = 0; i < w->count; i++)
        offsets[i + 1] = offsets[i] + (ambiguous && i > 0 ? any_magnitude(t, bases + 1) - 1 : bases);
    char *letters = scrap(t, offsets[w->count] + 1, 1);
    for (int64_t i = 0; i < offsets[w->count]; i++)
        letters[i] = (char)(ambiguous && rarely(t, 200) ? 'N' : BASES[between(t, 0, 3)]);
    set_genome(t, w, letters, offsets, w->count);
}

world open_world(trial *t, world_wish wish) {
    world w = {.k = wish.k ? wish.k : 5, .rna = wish.rna, .count = wish.sequences ? wish.sequences : 1};
    make_model(t, &w);
    make_genome(t, &w, wish.bases ? wish.bases : 2000, wish.ambiguous);
    return w;
}

void close_world(world *w) {
    wm_pore_model_free(w->model);
    wm_sequences_free(w->sequences);
}

wm_reference *reference_of(trial *t, const world *w, const wm_reference_options *options) {
    wm_reference *reference = NULL;
    TRIAL_OK(t, wm_reference_create(t->ctx, w->sequences, w->model, options, &reference));
    return reference;
}

int64_t kmer_at(const world *w, int64_t target, int8_t strand, int64_t position) {
    const char *letters = w->letters + w->offsets[target] + position;
    int64_t kmer = 0;
    for (int i = 0; i < w->k; i++) {
        const char *base = strchr(BASES, letters[strand == 1 ? i : w->k - 1 - i]);
        if (!base) return -1;
        kmer = 4 * kmer + (strand == 1 ? base - BASES : 3 - (base - BASES));
    }
    return kmer;
}

/* ---- Reads ---- */

typedef struct recorder {
    trial *t;
    const world *w;
    int16_t *samples;
    int64_t count;
    double shift, scale; /* of the read in hand */
} recorder;

enum { DNA_DWELL = 9, RNA_DWELL = 43, LONGEST_DWELL = 4, LONGEST_LEADER = 350 }; /* the last two in dwells */

static int64_t mean_dwell(const world *w) { return w->rna ? RNA_DWELL : DNA_DWELL; }

static void hold(recorder *r, double level, double noise, int64_t samples) {
    for (; samples > 0; samples--)
        r->samples[r->count++] = (int16_t)(r->shift + r->scale * (level + noise * bell(r->t)));
}

/* Dwells are skewed. A negative k-mer stands for any. */
static void pass(recorder *r, int64_t kmer) {
    trial *t = r->t;
    if (kmer < 0) kmer = between(t, 0, (INT64_C(1) << 2 * r->w->k) - 1);
    const int64_t mean = mean_dwell(r->w), longest = rarely(t, 8) ? LONGEST_DWELL * mean : 4 * mean / 3;
    const double deviation = r->w->deviations[kmer];
    hold(r, r->w->levels[kmer] + 0.6 * deviation * bell(t), 0.9 * deviation, between(t, mean / 4, longest));
}

static void record_dna_leader(recorder *r) {
    hold(r, LEVEL_MEAN, 2, between(r->t, 50, 600));                  /* the stall */
    hold(r, LEVEL_MEAN + 3.2 * LEVEL_DEVIATION, 4, 35);              /* the peak */
    for (int64_t i = between(r->t, 30, 45); i > 0; i--) pass(r, -1); /* the adapter */
}

static void record_rna_leader(recorder *r) {
    trial *t = r->t;
    for (int64_t i = between(t, 30, 45); i > 0; i--) /* the adapter, of DNA, is low and slow */
        hold(r, LEVEL_MEAN + LEVEL_DEVIATION * (0.5 * bell(t) - 1), 2, between(t, 30, 250));
    hold(r, LEVEL_MEAN + 0.9 * LEVEL_DEVIATION, 2.5, between(t, 1000, 3000)); /* the poly-A tail */
}

static origin random_origin(trial *t, const world *w, int64_t bases) {
    const int64_t target = between(t, 0, w->count - 1), length = w->offsets[target + 1] - w->offsets[target];
    if (bases > length) bases = length;
    const int64_t begin = between(t, 0, length - bases);
    return (origin){target, w->rna || rarely(t, 2) ? 1 : -1, begin, begin + bases, 0};
}

static void record_molecule(recorder *r, origin o) {
    const world *w = r->w;
    const int64_t kmers = o.end - o.begin - w->k + 1;
    for (int64_t i = 0; i < kmers; i++)
        pass(r, kmer_at(w, o.target, o.strand, o.begin + (w->rna || o.strand == -1 ? kmers - 1 - i : i)));
}

static void record_stranger(recorder *r, int64_t bases) {
    const world *w = r->w;
    for (int64_t i = 0, kmer = 0; i < bases; i++) {
        const int64_t base = between(r->t, 0, 3), top = 2 * (int64_t)(w->k - 1);
        kmer = w->rna ? kmer >> 2 | base << top : (kmer & ((INT64_C(1) << top) - 1)) << 2 | base;
        if (i >= w->k - 1) pass(r, kmer);
    }
}

simulation simulate_reads(trial *t, const world *w, read_wish wish) {
    const int64_t longest = (LONGEST_LEADER + LONGEST_DWELL * wish.bases) * mean_dwell(w);
    recorder r = {.t = t, .w = w, .samples = scrap(t, wish.count * longest + 1, sizeof *r.samples)};
    int64_t *offsets = scrap(t, wish.count + 1, sizeof *offsets);
    origin *origins = scrap(t, wish.count + 1, sizeof *origins);
    for (int64_t i = 0; i < wish.count; i++) {
        const bool stranger = i >= wish.count - wish.strangers;
        origins[i] = stranger ? (origin){WM_UNMAPPED, 0, 0, 0, 0} : random_origin(t, w, wish.bases);
        r.shift = 40 * bell(t);
        r.scale = UNITS_PER_PICOAMPERE * (1 + 0.08 * bell(t));
        if (!wish.bare) (w->rna ? record_rna_leader : record_dna_leader)(&r);
        origins[i].first_sample = r.count - offsets[i];
        if (stranger)
            record_stranger(&r, wish.bases);
        else
            record_molecule(&r, origins[i]);
        offsets[i + 1] = r.count;
    }
    return (simulation){{r.samples, offsets, wish.count}, origins};
}

bool is_placed(const wm_mappings *m, int64_t row, origin o) {
    return m->target[row] == o.target && m->strand[row] == o.strand && m->target_begin[row] < o.end &&
           m->target_end[row] > o.begin;
}
