/* The executable's commands, run in the fuzzer's own process. */
#ifndef WM_TESTS_FUZZ_COMMAND_H
#define WM_TESTS_FUZZ_COMMAND_H

#include "commands.h"

/* Gives the one line that a failure must print, or "" after a success. It lasts until the next call. */
const char *fuzz_run(const command *c, const char *const *arguments);

#endif
