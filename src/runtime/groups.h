/* The limits that Linux's control groups, of either version, put on this process. A container has them, and
 * so has a job under Slurm. */
#ifndef WM_RUNTIME_GROUPS_H
#define WM_RUNTIME_GROUPS_H

#include <stdint.h>

/* Bytes, and whole cores; INT64_MAX for no limit. /proc and /sys are read under `root`, which is "" except in
 * tests. */
int64_t wm_group_memory(const char *root);
int64_t wm_group_cores(const char *root);

#endif
