/* A progress bar on standard error. It appears once a job has run for a moment, and leaves no trace. */
#ifndef WM_CLI_PROGRESS_H
#define WM_CLI_PROGRESS_H

#include <stdbool.h>

typedef struct progress {
    bool enabled;
    int drawn;        /* the columns that the bar takes up now */
    double next_draw; /* times are seconds_now()'s */

    const char *stage; /* what the bar measures */
    double stage_start;
    double fraction;

    /* The pace is measured from the first fraction above 0, which after a checkpoint took no time. */
    double first_fraction, first_time;

    bool in_parts;   /* set by progress_set_part */
    double from, to; /* the share of the stage that the current call does */
} progress;

double seconds_now(void);

/* The bar is only ever drawn on a terminal. */
void progress_start(progress *p, bool wanted);

/* Takes what the library's hook reports. Each stage has a bar of its own. */
void progress_update(progress *p, const char *stage, double fraction);

/* Joins several calls into one bar: the next call's `stage` takes it from `from` to `to`, and it stands still
 * during the call's other stages. */
void progress_set_part(progress *p, const char *stage, double from, double to);

/* Makes way for other text. The bar returns with the next update. */
void progress_clear(progress *p);

#endif
