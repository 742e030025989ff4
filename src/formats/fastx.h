/* FASTA and FASTQ, one record at a time. docs/formats.md lists what is accepted. */
#ifndef WM_FORMATS_FASTX_H
#define WM_FORMATS_FASTX_H

#include "formats/builder.h"
#include "formats/text.h"

/* Starts as {.text = WM_TEXT(source), .builder = builder}. Between records the builder may be finished, which
 * cuts the file into batches. */
typedef struct wm_fastx {
    wm_text text;
    wm_builder *builder;
    bool qualities;  /* are kept */
    int64_t records; /* begun in the file */
    bool named;      /* the builder holds the name of the record being read */
    bool fastq;      /* the kind of the latest record */
} wm_fastx;

/* Adds the next record to the builder. *found is false at the end of the text. */
WM_MUST_CHECK wm_status wm_fastx_next(wm_fastx *reader, bool *found);

/* Between records, finds whether there is more than blank lines and comments to come. */
WM_MUST_CHECK wm_status wm_fastx_peek(wm_fastx *reader, bool *more);

#endif
