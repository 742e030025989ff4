#include "runtime/groups.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arithmetic.h"

/* The number at `place` in a file's first line, or INT64_MAX if it is missing, "max" or -1. */
static int64_t number_in(const char *directory, const char *name, int place) {
    char path[PATH_MAX], line[64] = "";
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path) return INT64_MAX;
    FILE *file = fopen(path, "re");
    if (!file) return INT64_MAX;
    char *at = fgets(line, sizeof line, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; at && i <= place; i++) number = strtoll(at, &at, 10);
    return number > 0 ? number : INT64_MAX;
}

typedef int64_t (*limit_reader)(const char *directory, bool version_2);

static int64_t memory_in(const char *directory, bool version_2) {
    return number_in(directory, version_2 ? "memory.max" : "memory.limit_in_bytes", 0);
}

static int64_t cores_in(const char *directory, bool version_2) {
    const int64_t quota = number_in(directory, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == INT64_MAX) return INT64_MAX;
    const int64_t period = number_in(directory, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    return period == INT64_MAX ? INT64_MAX : (quota - 1) / period + 1;
}

/* Slurm limits a job in a group above that of the process. A container may see only its own group, at the
 * top. */
static int64_t least_above(const char *root, const char *controller, const char *group, limit_reader read) {
    char directory[PATH_MAX];
    const int length =
        snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s%s", root, controller, group);
    if (length >= (int)sizeof directory) return INT64_MAX;
    const char *top = directory + length - strlen(group);
    int64_t least = strcmp(group, "/") == 0 ? INT64_MAX : read(directory, !*controller);
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = '\0';
        least = wm_min(least, read(directory, !*controller));
    }
    return least;
}

static bool is_listed(char *list, const char *word) {
    while (list)
        if (strcmp(strsep(&list, ","), word) == 0) return true;
    return false;
}

/* A line is "number:controllers:group", and version 2 names no controllers. */
static int64_t least_limit(const char *root, const char *controller, limit_reader read) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file) return INT64_MAX;
    int64_t least = INT64_MAX;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group) continue;
        if (!*controllers)
            least = wm_min(least, least_above(root, "", group, read));
        else if (is_listed(controllers, controller))
            least = wm_min(least, least_above(root, controller, group, read));
    }
    fclose(file);
    return least;
}

int64_t wm_group_memory(const char *root) { return least_limit(root, "memory", memory_in); }
int64_t wm_group_cores(const char *root) { return least_limit(root, "cpu", cores_in); }
