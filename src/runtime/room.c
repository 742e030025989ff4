#include "runtime/room.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "runtime/arithmetic.h"
#include "runtime/groups.h"
#include "runtime/memory.h"

int64_t wm_host_memory(void) {
    const int64_t installed = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int64_t bytes = wm_min(installed > 0 ? installed : INT64_MAX, wm_group_memory(""));
    struct rlimit data;
    return getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur < (rlim_t)bytes ? (int64_t)data.rlim_cur
                                                                               : bytes;
}

int64_t wm_host_memory_for(int64_t subject) {
    enum { LEAST_SUBJECT = 8 << 20 };
    return subject < LEAST_SUBJECT ? INT64_MAX : wm_host_memory();
}

int64_t wm_host_room(wm_context *ctx) {
    return wm_clamp(wm_host_memory() - wm_memory_used(ctx), 0, wm_memory_left(ctx));
}

/* ---- Files ---- */

const char *wm_temporary_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int wm_open_temporary(void) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/warpmatch-XXXXXX", wm_temporary_directory()) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || unlink(path) == 0) return file;
    close(file);
    return -1;
}

/* Reserving too much would fill the disk before it failed. Some file systems tell no size. */
static bool is_surely_too_large(int file, size_t size) {
    struct statvfs disk;
    return fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 && size / disk.f_frsize > disk.f_bfree;
}

int wm_reserve_disk(int file, size_t from, size_t to) {
    if (to <= from) return 0;
    int error = is_surely_too_large(file, to - from) ? ENOSPC : EINTR;
    while (error == EINTR) error = posix_fallocate(file, (off_t)from, (off_t)(to - from));
    return error;
}

int wm_map_for_writing(int file, size_t size, void **out) {
    const int error = wm_reserve_disk(file, 0, size);
    if (error) return error;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (start == MAP_FAILED) return errno;
    *out = start;
    return 0;
}
