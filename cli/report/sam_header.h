/* The header of a SAM file: begin, add every target, end. */
#ifndef WM_CLI_REPORT_SAM_HEADER_H
#define WM_CLI_REPORT_SAM_HEADER_H

#include "job.h"

/* It remembers 16 bytes of each name, since no two references may share one. */
typedef struct sam_header {
    job *job;
    const char *file; /* of the targets, for messages */
    wm_array *table;
    int64_t capacity, count;
    bool warned;
} sam_header;

/* These write to the job's writer. */
sam_header sam_header_begin(job *j, const char *file);

/* A target that repeats another's name and letters is listed once, and an empty one not at all. The same name
 * with other letters is a failure. `earlier` records of the file came before the set. */
exit_code sam_header_add(sam_header *h, const wm_sequences *targets, int64_t earlier);

/* Call it whatever the outcome. */
void sam_header_end(sam_header *h);

#endif
