/* The inside of a selector.
 *
 * Each chunk of an undecided read brings a *look*: the read's samples so far are segmented, and its events
 * are profiled and placed. Later samples only add events, so a profile can resume from the last column of the
 * one before. That column only saves work: a look depends on nothing but the read's samples.
 *
 * A feed works on copies of the reads' states, and puts them in their channels once nothing can fail. */
#ifndef WM_DTW_NANOPORE_SELECTOR_SELECTOR_H
#define WM_DTW_NANOPORE_SELECTOR_SELECTOR_H

#include "dtw/nanopore/atlas.h"
#include "dtw/nanopore/events/events.h"
#include "dtw/nanopore/selector/depots.h"
#include "formats/bed.h"

/* What is known of a read. */
typedef struct wm_live_read {
    int64_t number;
    int64_t length; /* in samples, up to the selector's `most_samples` */
    int32_t events;
    wm_read_range covered; /* the samples of those */
    wm_placement placement;
    wm_decision decision;
} wm_live_read;

static inline wm_live_read wm_new_read(int64_t number) {
    return (wm_live_read){.number = number, .placement = WM_NOT_PLACED, .decision = WM_WAIT};
}

typedef struct wm_pore_channel {
    wm_live_read read;
    int16_t *samples; /* of the read, while it is undecided */
    int64_t capacity;
    wm_depot *depot;
    wm_memo memo;
    int64_t feed; /* the latest that named it */
} wm_pore_channel;

struct wm_selector {
    wm_context *ctx;
    const wm_reference *reference;
    wm_event_rules event_rules;
    wm_selector_options options; /* with their defaults, and without the name of the targets */
    wm_intervals targets;        /* none stand for the whole reference */
    int64_t most_samples;        /* of a read */
    int32_t least_events;        /* of a read that is profiled */
    int32_t run_up;

    wm_pore_channel *channels;
    wm_depots depots;
    int64_t feeds; /* that have begun */
};

/* Gives the context's workers. If their devices are new to the selector it loads the reference there, ties
 * the channels to them, and gives up any columns elsewhere. */
WM_MUST_CHECK wm_status wm_selector_settle(wm_selector *selector, wm_crew *crew);

/* A chunk, and what becomes of its read. */
typedef struct wm_look {
    wm_pore_channel *channel;
    wm_live_read read;
    const int16_t *samples; /* all the read's; NULL if the chunk adds none, and there is nothing to look at */
    wm_memo memo;
} wm_look;

/* Brings the events, placement and memo of each look up to date. It is a stage of progress. */
WM_MUST_CHECK wm_status wm_take_looks(const wm_selector *selector, wm_crew crew, wm_look *looks,
                                      int64_t count);

wm_decision wm_decide(const wm_selector *selector, const wm_live_read *read);

#endif
