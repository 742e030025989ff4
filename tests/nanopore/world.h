/* A made-up pore and genome, and simulated reads with their truth. */
#ifndef WM_TESTS_NANOPORE_WORLD_H
#define WM_TESTS_NANOPORE_WORLD_H

#include <warpmatch/nanopore.h>

#include "dtw/trial.h"

/* A number that is 0 takes its default. */
typedef struct world_wish {
    int k;             /* 5 */
    int64_t sequences; /* 1 */
    int64_t bases;     /* 2,000 in each sequence */
    bool rna;
    bool ambiguous; /* some letters are N, and the lengths run from 0 to `bases` */
} world_wish;

/* The trial owns the arrays. The model and the sequences belong to the rig's context. */
typedef struct world {
    int k;
    bool rna;
    const float *levels, *deviations; /* 4^k of each, in picoamperes */
    int64_t count;                    /* of sequences, which are named "0", "1" and so on */
    const char *letters;
    const int64_t *offsets;
    wm_pore_model *model;
    wm_sequences *sequences;
} world;

world open_world(trial *t, world_wish wish);
void close_world(world *w);

/* Gives the world other sequences, whose arrays must last as long as it does. */
void set_genome(trial *t, world *w, const char *letters, const int64_t *offsets, int64_t count);

/* Reads a table of these, to four decimals, in the rig's context. `deviations` may be NULL. */
wm_pore_model *model_of(trial *t, int k, bool rna, const float *levels, const float *deviations);

/* The caller frees it. `options` may be NULL. */
wm_reference *reference_of(trial *t, const world *w, const wm_reference_options *options);

/* The number of the k-mer with this lowest position, as the strand reads it; -1 if it is ambiguous. */
int64_t kmer_at(const world *w, int64_t target, int8_t strand, int64_t position);

typedef struct origin {
    int64_t target; /* WM_UNMAPPED for a read from elsewhere */
    int8_t strand;
    int64_t begin, end;   /* bases of the plus strand */
    int64_t first_sample; /* of the read, after the adapter and any tail */
} origin;

/* The trial owns the arrays. */
typedef struct simulation {
    wm_reads reads;
    const origin *origins;
} simulation;

typedef struct read_wish {
    int64_t count;
    int64_t bases;     /* of each read, unless its sequence is shorter */
    int64_t strangers; /* so many of the last reads come from elsewhere */
    bool bare;         /* with no stall, adapter or tail */
} read_wish;

/* They are a little cleaner than real reads, and have the sample rate and speed that are usual for R9. */
simulation simulate_reads(trial *t, const world *w, read_wish wish);

/* Whether a row has the sequence and strand of the origin, and overlaps it. */
bool is_placed(const wm_mappings *m, int64_t row, origin o);

#endif
