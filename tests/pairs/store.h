/* Copies of a test's data on the host or a card, which are freed together. */
#ifndef WM_TESTS_PAIRS_STORE_H
#define WM_TESTS_PAIRS_STORE_H

#include <warpmatch/align.h>

#define HOST ((wm_device){WM_CPU, 0})

typedef struct store {
    wm_context *ctx; /* its own, so that the one under test holds none of this */
    struct stored *latest;
} store;

store open_store(void);
void close_store(store *s);

/* A block on the host is no larger than asked, so that a sanitizer sees what strays from it. A NULL `bytes`
 * fills the block with junk. */
void *place(store *s, wm_device device, const void *bytes, int64_t size);

/* A copy on the host of the bytes at `data`, or NULL for NULL. */
void *fetch(store *s, wm_device device, const void *data, int64_t size);

/* A copy on the host of the columns that are not NULL. */
wm_hits fetch_hits(store *s, const wm_hits *hits);

#endif
