/* The body of a checkpoint. One description of it both writes and reads, so the two cannot disagree. */
#ifndef WM_ALIGN_LONG_ARCHIVE_H
#define WM_ALIGN_LONG_ARCHIVE_H

#include <warpmatch/output.h>

#include "align/long/group.h"

typedef struct wm_archive {
    wm_context *ctx;
    const char *path;
    wm_status status; /* after a failure nothing more is written or read */

    wm_output *output; /* NULL when reading */
    uint32_t checksum; /* of what was written */

    const char *next, *end; /* what is left to read */
} wm_archive;

void wm_archive_bytes(wm_archive *archive, void *bytes, int64_t size);

/* The finished pairs' results, and all that is known of the pairs in hand. */
void wm_archive_job(wm_archive *archive, wm_group *group, wm_long_result *results);

wm_status wm_fail_damaged_checkpoint(wm_context *ctx, const char *path);

/* Fails unless the condition holds. Gives whether all is well so far. */
bool wm_archive_require(wm_archive *archive, bool condition);

#endif
