/* For fuzzers that work on files with names: a folder for them, and ways to spoil one that was stored. */
#ifndef WM_TESTS_FUZZ_FILES_H
#define WM_TESTS_FUZZ_FILES_H

#include "fuzz/fuzz.h"

typedef struct stored {
    uint8_t bytes[1 << 15];
    size_t size;
} stored;

/* Makes a new folder the current one, until it is removed at the exit. */
void fuzz_enter_folder(void);

void fuzz_put(const char *path, const void *bytes, size_t size);
void fuzz_get(const char *path, stored *out);

/* Such a file has too many numbers that must agree for blind changes to get far, so an input is a list of
 * edits to a real one. Each has four bytes: two for a place, one for the kind of change, and a value. */
void fuzz_edit(stored *file, const uint8_t *edits, size_t size);

/* Puts each truncation of the file at `path`, and then the file with each byte changed, and has it checked.
 */
void fuzz_spoil_each_byte(const char *path, const stored *file, void (*check_refusal)(void));

#endif
