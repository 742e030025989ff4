/* The records of one file, read ahead on another thread and handed out in portions of any size. */
#ifndef WM_CLI_PAIRS_FEED_H
#define WM_CLI_PAIRS_FEED_H

#include "spool.h"

typedef struct feed_plan {
    bool whole;               /* it is read at once, and stays in memory */
    bool rereads;             /* feed_scan will be called */
    bool qualities;           /* are kept */
    bool sample;              /* the first set will be used to guess the alphabet */
    int64_t records, letters; /* the most to read at a time */
} feed_plan;

/* Starts as all zeros. Between feed_ask and feed_await only `plan` and `position` may be looked at. */
typedef struct feed {
    job *job;
    feed_plan plan;
    const char *path, *name;
    spool spool;
    wm_context *ctx; /* its own, unless it is read whole */
    wm_sequence_reader *reader;

    task reading;
    int64_t asked; /* records; 0 unless a read has yet to be awaited */
    wm_status status;

    wm_sequences *set; /* the latest read, or NULL once all of it is handed out */
    int64_t taken;     /* records of the set */
    bool cut_short;    /* its letters left no room for all the records asked for */
    double from, to;   /* its share of the file */
    int64_t position;  /* records handed out */
    int64_t count;     /* of the file's records, or -1 until that is known */
} feed;

/* Call feed_close whatever the outcome, once every portion is freed. */
exit_code feed_open(feed *f, job *j, const char *path, feed_plan plan);
void feed_close(feed *f);

/* Starts to read up to `records` more, if none are at hand. Awaiting is harmless when nothing was started. */
void feed_ask(feed *f, int64_t records);
exit_code feed_await(feed *f);

int64_t feed_at_hand(const feed *f);

/* The share of the file that is handed out; 0 while that is unknown. */
double feed_fraction(const feed *f);

typedef struct portion {
    const wm_sequences *set;
    int64_t earlier; /* records in the file */
    wm_sequences *owned[2];
} portion;

/* Hands out `count` of the records at hand. Portions are freed in the order in which they were taken. */
exit_code feed_take(feed *f, int64_t count, portion *out);
void portion_free(portion *p);

/* Passes over records up to number `position`, or to the end of the file. */
exit_code feed_skip_to(feed *f, int64_t position);

/* Reads on to the end of the file, only to settle the feed's count. Nothing more can be taken. */
exit_code feed_count_rest(feed *f);

/* Shows `visit` every record of the file, and settles the feed's count. Nothing may have
 * been taken yet. */
typedef exit_code set_visitor(void *user, const wm_sequences *set, int64_t earlier);
exit_code feed_scan(feed *f, set_visitor *visit, void *user);

#endif
