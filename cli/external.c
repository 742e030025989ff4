#include "external.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "signals.h"

/* Writes the path that `program` has if it lies in the same directory as this executable. */
static bool find_beside(const char *program, char path[PATH_MAX]) {
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash) return false;
    const int room = (int)(path + PATH_MAX - slash);
    return snprintf(slash, (size_t)room, "/%s", program) < room && access(path, F_OK) == 0;
}

/* Replaces this process, or else gives the number of the error. A name without a slash is sought on PATH. */
static int become(const char *program, const char *const *arguments) {
    size_t count = 0;
    while (arguments[count]) count++;
    const char **line = calloc(count + 2, sizeof *line);
    if (!line) return ENOMEM;
    line[0] = program;
    memcpy(line + 1, arguments, count * sizeof *line);
    signals_hold_interrupt(true); /* Python would answer it with a traceback while it starts and imports */
    execvp(program, (char *const *)line);
    const int error = errno;
    signals_hold_interrupt(false);
    free(line);
    return error;
}

/* The program beside this one comes first, since it is of the same version. `extra` is the package's. */
static exit_code start(const char *program, const char *extra, const char *const *arguments) {
    /* No command multiplies matrices, and the threads that NumPy's BLAS starts spin for a tenth of a second.
     */
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
    char path[PATH_MAX];
    if (find_beside(program, path))
        return fail(EXIT_FAILED, "cannot start %s or its Python: %s", path,
                    strerror(become(path, arguments)));
    const int error = become(program, arguments);
    if (error != ENOENT) return fail(EXIT_FAILED, "cannot start %s: %s", program, strerror(error));
    return fail(EXIT_FAILED,
                "%s is neither beside this program nor on PATH; it comes with the Python package: "
                "pip install 'warpmatch[%s]'",
                program, extra);
}

static exit_code run_map(const char *const *arguments) {
    return start("warpmatch-map", "nanopore", arguments);
}

const command map_command = {
    .name = "map",
    .summary = "Place raw nanopore reads on a reference",
    .run = run_map,
};

static exit_code run_join(const char *const *arguments) { return start("warpmatch-join", "geo", arguments); }

const command join_command = {
    .name = "join",
    .summary = "Join two layers of points, lines or polygons by where they lie",
    .run = run_join,
};

exit_code become_table_writer(const char *const *arguments) {
    return start("warpmatch-merge", "geo", arguments);
}

static exit_code run_plot(const char *const *arguments) { return start("warpmatch-plot", "plot", arguments); }

const command plot_command = {
    .name = "plot",
    .summary = "Draw alignments, warping paths, matches, a nanopore read or a map",
    .run = run_plot,
};
