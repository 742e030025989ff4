#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

static const char *temporary_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

static exit_code fail_to_keep(job *j, const char *path) {
    return job_fail(j,
                    "%s must be read twice, and a copy cannot be kept in %s: %s; set TMPDIR, or give a file",
                    input_name(path), temporary_directory(), strerror(errno));
}

static bool create(spool *s) {
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s/warpmatch-XXXXXX", temporary_directory());
    s->descriptor = mkostemp(name, O_CLOEXEC);
    if (s->descriptor < 0) return false;
    (void)snprintf(s->path, sizeof s->path, "/proc/self/fd/%d", s->descriptor);
    return unlink(name) == 0;
}

static bool write_all(int descriptor, const char *bytes, ssize_t size) {
    for (ssize_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, (size_t)(size - done));
        if (written < 0) return false;
        done += written;
    }
    return true;
}

static exit_code copy(const spool *s, job *j, int from, const char *path) {
    char bytes[1 << 16];
    for (;;) {
        ssize_t size = read(from, bytes, sizeof bytes);
        if (size == 0) return EXIT_OK;
        if (size < 0 && errno == EAGAIN) /* another program has made a shared pipe non-blocking */
            poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
        else if (size < 0)
            return job_fail(j, "%s: cannot read: %s", input_name(path), strerror(errno));
        else if (!write_all(s->descriptor, bytes, size))
            return fail_to_keep(j, path);
    }
}

exit_code spool_fill(spool *s, job *j, const char *path) {
    bool standard = is_standard_stream(path);
    int from = standard ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (from < 0) return job_fail(j, "%s: cannot open: %s", input_name(path), strerror(errno));
    exit_code code = create(s) ? copy(s, j, from, path) : fail_to_keep(j, path);
    if (!standard) close(from);
    return code;
}

void spool_close(spool *s) {
    if (*s->path) close(s->descriptor);
}
