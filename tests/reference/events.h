/* The events of one finished read, with every window summed afresh. This is the specification. */
#ifndef WM_TESTS_REFERENCE_EVENTS_H
#define WM_TESTS_REFERENCE_EVENTS_H

#include <warpmatch/nanopore.h>

typedef struct reference_event {
    int32_t begin, end; /* samples */
    float level;
} reference_event;

/* Gives the count. No option is left to its default, and `events` has room for length / 3 of them. */
int64_t reference_events(const int16_t *samples, int64_t length, bool rna, const wm_event_options *options,
                         reference_event *events);

#endif
