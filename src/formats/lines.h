/* Small tables of text, read a line at a time. */
#ifndef WM_FORMATS_LINES_H
#define WM_FORMATS_LINES_H

#include "formats/series/cell.h"
#include "formats/source.h"
#include "runtime/error.h"

typedef struct wm_line {
    wm_span text; /* trimmed, not empty, and with no NUL */
    int64_t number;
    wm_source *source;
} wm_line;

typedef struct wm_line_reader {
    const char *what; /* such as "the BED file" */
    int64_t longest;  /* line, in bytes */
    wm_status (*take)(void *user, const wm_line *line);
    wm_status (*finish)(void *user, const wm_source *source); /* after the last line; may be NULL */
} wm_line_reader;

/* Reads a file as wm_source_open and wm_text_decode do, in a stage of progress. */
WM_MUST_CHECK wm_status wm_read_lines(wm_context *ctx, const char *path, const wm_line_reader *reader,
                                      void *user);

/* Fails with WM_EFORMAT, the file and the line, unless damage to compressed data is the true cause. */
WM_PRINTF(2) wm_status wm_fail_line(const wm_line *line, const char *format, ...);

/* Takes the next field of *rest, without its quotes. Fields lie between runs of blanks and of `separator`.
 * After the last it is empty. */
wm_span wm_take_field(wm_span *rest, char separator);

#endif
