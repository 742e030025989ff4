#include "fuzz/command.h"

#include "support/check.h"

/* It replaces the streams and not their descriptors, on which a sanitizer reports. */
const char *fuzz_run(const command *c, const char *const *arguments) {
    static char said[1 << 16];
    FILE *const output = stdout, *const errors = stderr;
    said[0] = '\0';
    stdout = fopen("/dev/null", "we");
    stderr = fmemopen(said, sizeof said, "w");
    const exit_code code = c->run(arguments);
    const int closed = fclose(stdout) | fclose(stderr);
    stdout = output;
    stderr = errors;
    const char *error = strstr(said, "warpmatch: error: ");
    CHECK(closed == 0 && (code == EXIT_OK) == (error == NULL));
    if (error && strchr(error, '\n') != error + strlen(error) - 1) FAIL("not one line: %s", error);
    return error ? error : "";
}
