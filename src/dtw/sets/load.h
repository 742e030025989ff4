/* Bringing series into a worker's memory, ready for kernels.
 *
 * These are for a batch. The set is on the host or on the worker's card. On a card the work is queued on the
 * worker's stream, with nothing left to flush. */
#ifndef WM_DTW_SETS_LOAD_H
#define WM_DTW_SETS_LOAD_H

#include "dtw/rules.h"
#include "dtw/sets/passes.h"
#include "dtw/sets/set.h"
#include "runtime/loan.h"

/* Some series of a set. In a rack, each has its place in the pick as its number. */
typedef struct wm_pick {
    int64_t first;       /* they are first, first + 1, ... */
    const int64_t *list; /* or, unless this is NULL, these. It is on the host, and may repeat a series */
    int32_t count;       /* 1 or more */
    bool keep_order;     /* otherwise a rack runs from the shortest, and equals keep their order */
    const wm_span *like; /* unless NULL, the host's spans of another rack, whose order this one takes */
} wm_pick;

static inline int64_t wm_picked(wm_pick pick, int64_t number) {
    return pick.list ? pick.list[number] : pick.first + number;
}

typedef struct wm_load {
    wm_rack rack;
    wm_span *spans; /* on the host: the rack's, or NULL if it has none */
    wm_loan samples, spans_on_card;
} wm_load;

/* Loads whole series. Raw values that already have the right type and layout in the worker's memory are used
 * where they lie. A failure leaves *load empty. */
WM_MUST_CHECK wm_status wm_set_load(wm_worker *worker, const wm_set *set, wm_pick pick, const wm_form *form,
                                    wm_load *load);

/* Gives a rack the host's spans, if any. A card gets a copy, in a loan to repay even after a failure. */
WM_MUST_CHECK wm_status wm_give_spans(wm_worker *worker, const wm_span *spans, wm_rack *rack, wm_loan *loan);

/* Empties a load, which may be all zeros, before the batch ends. */
void wm_unload(wm_load *load);

/* As wm_rack_span, for the host. */
static inline wm_span wm_load_span(const wm_load *load, int32_t place) {
    return load->spans ? load->spans[place] : wm_rack_span(&load->rack, place);
}

/* The bytes that a batch's loads, and what else it borrows, should keep within on any worker of the crew. It
 * leaves a back end room for its own work. */
int64_t wm_batch_room(wm_crew crew);

/* The bytes that a load takes for each sample: none if every worker of the crew can use it where it lies. */
int64_t wm_copying_bytes(const wm_set *set, wm_crew crew, const wm_form *form);

/* What scaling a series takes beside its samples, for the moments of its channels. */
static inline int64_t wm_scaling_bytes(wm_scaling scaling, int64_t channels) {
    return scaling == WM_RAW ? 0 : 64 * channels;
}

/* How many series from `first` on can be loaded within `bytes` on any worker of the crew: at least one. */
int32_t wm_set_fit(const wm_set *set, wm_crew crew, const wm_form *form, int64_t first, int64_t bytes);

/* Writes `count` series from `first` to the worker's memory as raw floats or doubles, with +infinity in every
 * channel of a gap, and one more gap after each series. */
WM_MUST_CHECK wm_status wm_set_copy_apart(wm_worker *worker, const wm_set *set, int64_t first, int64_t count,
                                          bool wide, void *to);

/* Likewise for so many `samples` of one series, from its sample `begin`. */
WM_MUST_CHECK wm_status wm_set_copy_stretch(wm_worker *worker, const wm_set *set, int64_t series,
                                            int64_t begin, int64_t samples, bool wide, void *to);

#endif
