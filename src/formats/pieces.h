/* Reading a plain FASTA or FASTQ file on several threads. */
#ifndef WM_FORMATS_PIECES_H
#define WM_FORMATS_PIECES_H

#include "formats/fastx.h"

enum { WM_PIECE_BYTES = 1 << 20 };

/* A builder is full once it has this many records, or this wm_builder_size. */
typedef struct wm_quota {
    int64_t records, size;
} wm_quota;
#define WM_NO_QUOTA ((wm_quota){INT64_MAX, INT64_MAX})

/* Adds records to the builder, with the same result or failure as calling wm_fastx_next until it is full or
 * the text ends. Where the source and the context allow, threads take pieces of about `piece_bytes`. */
WM_MUST_CHECK wm_status wm_fastx_read(wm_fastx *reader, wm_quota quota, int64_t piece_bytes);

#endif
