#include "nanopore/flow_cell.h"

#include "runtime/arithmetic.h"

typedef struct pore {
    bool busy;
    int64_t read, fed;
    int64_t number; /* of the read, for the selector: 0 and 1 in turn, so that all are reused */
} pore;

/* The arrays of a feed. */
typedef struct tray {
    int16_t *samples;
    int64_t *offsets, *reads;
    int32_t *channels, *decisions;
    int64_t count;
} tray;

static int64_t samples_left(const flow_cell *cell, const pore *p) {
    return cell->reads.offsets[p->read + 1] - cell->reads.offsets[p->read] - p->fed;
}

static void add_chunk(const flow_cell *cell, int32_t channel, pore *p, tray *to) {
    int64_t length = cell->chunk;
    if (cell->erratic) length = rarely(cell->t, 5) ? between(cell->t, 0, 2) : between(cell->t, 0, 2 * length);
    length = wm_min(length, samples_left(cell, p));
    memcpy(to->samples + to->offsets[to->count], cell->reads.samples + cell->reads.offsets[p->read] + p->fed,
           (size_t)length * sizeof *to->samples);
    p->fed += length;
    to->channels[to->count] = channel;
    to->reads[to->count] = p->number;
    to->offsets[to->count + 1] = to->offsets[to->count] + length;
    to->count++;
}

static bool goes_on(const flow_cell *cell, const pore *p, int32_t decision) {
    if (samples_left(cell, p) == 0) return false;
    if (!cell->erratic) return decision == WM_WAIT;
    return decision == WM_WAIT ? !rarely(cell->t, 20) : rarely(cell->t, 2);
}

/* Gives how many of the reads end. */
static int64_t feed_tray(const flow_cell *cell, const tray *it, pore *pores) {
    const wm_chunks chunks = {{it->samples, it->offsets, it->count}, it->channels, it->reads};
    wm_mappings *mappings = NULL;
    if (cell->feed)
        cell->feed(cell, &chunks, it->decisions, &mappings);
    else
        TRIAL_OK(cell->t, wm_selector_feed(cell->t->ctx, cell->selector, &chunks, it->decisions, &mappings));
    TRIAL_CHECK(cell->t, mappings && mappings->count == it->count);
    int64_t ended = 0;
    for (int64_t i = 0; i < it->count; i++) {
        pore *p = &pores[it->channels[i]];
        cell->hear(cell, (answer){p->read, p->fed, it->decisions[i], mappings, i});
        p->busy = goes_on(cell, p, it->decisions[i]);
        ended += !p->busy;
    }
    wm_mappings_free(mappings);
    return ended;
}

void play_reads(const flow_cell *cell) {
    trial *t = cell->t;
    const int32_t channels = cell->channels;
    pore *pores = scrap(t, channels, sizeof *pores);
    tray it = {.samples = scrap(t, 2 * cell->chunk * channels, sizeof *it.samples),
               .offsets = scrap(t, channels + 1, sizeof *it.offsets),
               .reads = scrap(t, channels, sizeof *it.reads),
               .channels = scrap(t, channels, sizeof *it.channels),
               .decisions = scrap(t, channels, sizeof *it.decisions)};
    for (int64_t begun = 0, ended = 0; ended < cell->reads.count; it.count = 0) {
        const int64_t first = between(t, 0, channels - 1);
        for (int32_t i = 0; i < channels; i++) {
            const int32_t channel = (int32_t)((first + i) % channels);
            pore *p = &pores[channel];
            if (!p->busy && begun < cell->reads.count) *p = (pore){true, begun++, 0, !p->number};
            if (p->busy && !(cell->erratic && rarely(t, 6))) add_chunk(cell, channel, p, &it);
        }
        ended += feed_tray(cell, &it, pores);
    }
}
