/* A copy of a pipe's bytes, for reading more than once. It has no name, and so goes with the process. */
#ifndef WM_CLI_SPOOL_H
#define WM_CLI_SPOOL_H

#include "job.h"

/* Starts as all zeros. */
typedef struct spool {
    char path[32]; /* by which to open it; empty while there is no copy */
    int descriptor;
} spool;

/* Copies all of `path` into TMPDIR. Call spool_close whatever the outcome. */
exit_code spool_fill(spool *s, job *j, const char *path);
void spool_close(spool *s);

#endif
