/* Saving a job between rounds, and taking it up again. docs/formats.md specifies the file. */
#ifndef WM_ALIGN_LONG_CHECKPOINT_H
#define WM_ALIGN_LONG_CHECKPOINT_H

#include <limits.h>

#include "align/long/group.h"

typedef struct wm_checkpoint {
    char path[PATH_MAX];
    uint32_t sequences, settings; /* the job's fingerprints */
    double saved_at;
} wm_checkpoint;

/* Makes the job's directory, and loads what was saved there into an empty group and zeroed results. */
WM_MUST_CHECK wm_status wm_checkpoint_open(wm_checkpoint *checkpoint, wm_group *group,
                                           wm_long_result *results);

bool wm_checkpoint_is_due(const wm_checkpoint *checkpoint, const wm_long_job *job);

/* It changes neither the group nor the results. */
WM_MUST_CHECK wm_status wm_checkpoint_save(wm_checkpoint *checkpoint, wm_group *group,
                                           wm_long_result *results);

/* For a job that has finished. */
void wm_checkpoint_remove(const wm_checkpoint *checkpoint);

#endif
