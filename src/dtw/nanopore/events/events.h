/* Turning a batch of raw reads into normalised events, on one worker. A read's events depend on no other
 * read, and on no device. */
#ifndef WM_DTW_NANOPORE_EVENTS_EVENTS_H
#define WM_DTW_NANOPORE_EVENTS_EVENTS_H

#include "dtw/nanopore/events/rules.h"
#include "dtw/nanopore/reference.h"
#include "runtime/loan.h"

/* ---- Checking ---- */

/* It settles the default `max_events`, and which normalisations are allowed. */
typedef enum wm_event_use { WM_EVENTS_TO_MAP, WM_EVENTS_TO_ANCHOR, WM_EVENTS_TO_SELECT } wm_event_use;

/* `options` may be NULL. The reference has been checked. */
WM_MUST_CHECK wm_status wm_event_rules_resolve(wm_context *ctx, const wm_reference *reference,
                                               const wm_event_options *options, wm_event_use use,
                                               wm_event_rules *out);

/* Fails if `reads` is NULL, its offsets are negative or fall, or a read is too long. */
WM_MUST_CHECK wm_status wm_reads_check(wm_context *ctx, const wm_reads *reads);

/* ---- Sizing ---- */

/* How many of the first samples of a read of `length` can matter. No others are read, so a caller that
 * gathers a read need keep no more. */
int64_t wm_samples_needed(const wm_event_rules *rules, int64_t length);

/* The most events that such a read can give. */
int64_t wm_most_events(const wm_event_rules *rules, int64_t length);

/* The most of the worker's memory that it takes in a batch, while it is segmented or afterwards. */
int64_t wm_event_bytes(const wm_event_rules *rules, int64_t length);

/* Roughly how long one CPU core takes over reads that can give so many events. */
static inline double wm_segmenting_seconds(int64_t events) { return (double)events * 2e-8; }

/* ---- Segmenting ---- */

/* On the host. */
typedef struct wm_raw_read {
    const int16_t *samples;
    int64_t length; /* 0 to WM_MAX_READ_SAMPLES */
} wm_raw_read;

static inline wm_raw_read wm_read_at(const wm_reads *reads, int64_t i) {
    const int64_t length = reads->offsets[i + 1] - reads->offsets[i];
    return (wm_raw_read){length ? reads->samples + reads->offsets[i] : NULL, length};
}

typedef struct wm_event_batch {
    const float *levels;   /* in the worker's memory, with unused room between the reads'. All are finite */
    wm_read_events *reads; /* on the host */
    int32_t count;

    /* The rest is for this module. */
    wm_loan loan;
    const int32_t *edges;
    int64_t room;
} wm_event_batch;

/* It is complete on return, polls for cancellation, and counts no progress. A failure leaves *out empty.
 *
 * `unfinished` says that more samples may follow, and needs WM_RUNNING_EVENTS. A read then gives only the
 * events that no later sample can change: the first, bit for bit, of those of any longer read that begins
 * with it, finished or not. */
WM_MUST_CHECK wm_status wm_segment(wm_worker *worker, const wm_event_rules *rules, const wm_raw_read *reads,
                                   int32_t count, bool unfinished, wm_event_batch *out);

/* Likewise for `count` finished reads from `first` on. */
WM_MUST_CHECK wm_status wm_segment_reads(wm_worker *worker, const wm_event_rules *rules,
                                         const wm_reads *reads, int64_t first, int32_t count,
                                         wm_event_batch *out);

/* Empties a batch, which may be empty already, before the worker's task ends. */
void wm_event_batch_free(wm_event_batch *batch);

/* ---- Fetching to the host ---- */

/* Writes the level, and the first and the end sample, of each read's events in turn, with no room between
 * reads. Any of the three may be NULL. */
WM_MUST_CHECK wm_status wm_fetch_events(const wm_event_batch *batch, float *levels, int32_t *begins,
                                        int32_t *ends);

typedef struct wm_read_range {
    int32_t begin, end;
} wm_read_range;

/* Takes a range of each read's own events, and replaces it by the samples that they cover. An empty range
 * becomes 0 to 0. */
WM_MUST_CHECK wm_status wm_fetch_samples_of(const wm_event_batch *batch, wm_read_range *ranges);

#endif
