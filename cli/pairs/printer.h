/* Formats a batch's rows on several threads, and writes them in order, while the caller works on.
 *
 * Each thread takes the next run of rows and formats it into a buffer of its own. It writes when the runs
 * before its own are out, so memory is bounded by the buffers however long a row is. */
#ifndef WM_CLI_PAIRS_PRINTER_H
#define WM_CLI_PAIRS_PRINTER_H

#include "job.h"
#include "report/hit.h"

/* Several threads call it at once. */
typedef void row_writer(void *user, writer *w, const results *r, int64_t row);

enum { MOST_PRINTING_THREADS = 8 }; /* more would only wait for the one that writes */

typedef struct printer printer;

typedef struct printing_thread {
    printer *printer;
    task task;
    writer writer;
    int64_t run;
} printing_thread;

/* Starts as all zeros. */
struct printer {
    job *job;
    row_writer *write_row;
    void *user;
    wm_context *ctx;
    wm_array *buffers;
    bool to_terminal;
    int thread_count;
    printing_thread threads[MOST_PRINTING_THREADS];

    results results;
    int64_t run_rows;
    _Atomic int64_t next_run;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    int64_t turn; /* the run that may be written */
};

/* Takes over the job's output, after what its writer holds. Call printer_close whatever the outcome. */
exit_code printer_open(printer *p, job *j, row_writer *write_row, void *user);
void printer_close(printer *p);

/* What `r` refers to must stay until the printer has been awaited. */
void printer_start(printer *p, const results *r);
exit_code printer_await(printer *p);

#endif
