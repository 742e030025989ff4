/* Bytes, files and pipes for the tests of the formats. */
#ifndef WM_TESTS_FORMATS_SUPPORT_H
#define WM_TESTS_FORMATS_SUPPORT_H

#include <warpmatch/sequences.h>

#include "support/faults.h"

/* Bytes that last until the test ends, followed by a NUL. */
typedef struct blob {
    char *data;
    size_t size;
} blob;

#define BLOB(literal) blob_of(literal, sizeof(literal) - 1)
blob blob_of(const void *bytes, size_t size);
blob repeated(char byte, size_t count);
blob joined(blob first, blob second);
blob gzipped(blob plain);
blob zstd_frame(blob plain);
bool same_bytes(blob a, blob b);

/* Random FASTA with `count` records of up to `longest` letters. */
blob random_fasta(uint64_t seed, int count, int longest);

/* Makes an empty folder the current directory, and gives a context. Leaving checks that the context holds no
 * memory and that no descriptor was left open, and removes the folder. */
wm_context *enter_test(void);
void leave_test(wm_context *ctx);

void put_file(const char *path, blob content);
blob get_file(const char *path);

/* Reads `content` from a file named "in". */
wm_status read_blob(wm_context *ctx, blob content, wm_sequences **out);

/* Reads it from standard input, where it arrives in pieces of exactly `piece` bytes. */
wm_status read_piecewise(wm_context *ctx, blob content, size_t piece, wm_sequences **out);

/* "name|description|LETTERS\n" for each sequence. It also checks what the set says of itself. */
blob listing(const wm_sequences *set);

/* Checks that a read gave the listing `expected`, and frees *set. */
#define CHECK_READS(ctx, call, set, expected) (CHECK_OK(ctx, call), check_listing(__LINE__, set, expected))
void check_listing(int line, wm_sequences **set, blob expected);

#endif
