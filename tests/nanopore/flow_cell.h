/* A made-up sequencer, which plays simulated reads to a selector. */
#ifndef WM_TESTS_NANOPORE_FLOW_CELL_H
#define WM_TESTS_NANOPORE_FLOW_CELL_H

#include "nanopore/world.h"

/* What came of one chunk. */
typedef struct answer {
    int64_t read;
    int64_t fed; /* samples of the read so far */
    int32_t decision;
    const wm_mappings *mappings;
    int64_t row;
} answer;

typedef struct flow_cell {
    trial *t;
    wm_selector *selector;
    wm_reads reads;
    int32_t channels;
    int64_t chunk; /* samples */

    /* Chunks have any length up to twice that, channels miss turns, and reads may end early or go on after
     * their decisions. */
    bool erratic;

    /* NULL, or what to call in place of wm_selector_feed. It must succeed. */
    void (*feed)(const struct flow_cell *cell, const wm_chunks *chunks, int32_t *decisions,
                 wm_mappings **out);
    void (*hear)(const struct flow_cell *cell, answer it);
    void *user;
} flow_cell;

/* A channel takes the next read when its own is decided or runs out. */
void play_reads(const flow_cell *cell);

#endif
