/* What the readers of all the formats of series share: the file's bytes, the result, and what is said of
 * both. */
#ifndef WM_FORMATS_SERIES_READING_H
#define WM_FORMATS_SERIES_READING_H

#include <warpmatch/npy.h>
#include <warpmatch/series_file.h>

#include "formats/series/cell.h"
#include "formats/source.h"
#include "runtime/error.h"

/* The rest of a stream, mapped or loaded. */
typedef struct wm_contents {
    wm_span bytes;
    void *mapped;
    int64_t mapped_size;
    char *loaded;
} wm_contents;

/* The bytes start at a multiple of `alignment`, or are text if that is WM_AS_TEXT. Release them after a
 * failure too. */
enum { WM_AS_TEXT = 0 };
WM_MUST_CHECK wm_status wm_contents_take(wm_source *source, int64_t alignment, wm_contents *out);
void wm_contents_release(wm_contents *contents);

/* A wm_series_file with what it owns. */
typedef struct wm_reading {
    wm_series_file file;
    wm_context *ctx;
    wm_series_file_options options;
    char *name;

    wm_contents contents;
    wm_npy *npy;
    void *items; /* unless the values lie in one of those two */
    wm_array values;

    int64_t *offsets; /* file.count + 1 of them */
    int64_t offsets_capacity;

    char *label_text; /* each label is followed by a NUL */
    int64_t label_bytes, label_capacity;
    const char **labels;

    char account[1024];
    wm_array offsets_array;
    int64_t shape[2], offsets_shape[1];
} wm_reading;

/* Each of these fills in the values' data and type, the channels, the offsets and the labels. */
WM_MUST_CHECK wm_status wm_read_npy_series(wm_reading *r, wm_source *source);
WM_MUST_CHECK wm_status wm_read_raw_series(wm_reading *r, wm_source *source);
WM_MUST_CHECK wm_status wm_read_ts(wm_reading *r, wm_span text);
WM_MUST_CHECK wm_status wm_read_table(wm_reading *r, wm_span text);

/* Whether the first line that is no comment is a tag of a .ts file. */
bool wm_is_ts(wm_span text);

static inline bool wm_allows_gaps(const wm_reading *r) { return r->options.role == WM_SERIES_ROLE_SIGNAL; }

/* ---- The result ---- */

WM_MUST_CHECK wm_status wm_set_channels(wm_reading *r, int64_t channels);

/* Appends a series that ends at sample `end` of the file's. */
WM_MUST_CHECK wm_status wm_add_series(wm_reading *r, int64_t end);

/* Appends a label. Within quotes, two stand for one. */
WM_MUST_CHECK wm_status wm_add_label(wm_reading *r, wm_span text, bool quoted);

/* Makes room for the values of text, once the offsets and channels are known. */
WM_MUST_CHECK wm_status wm_allocate_values(wm_reading *r);

/* Parses `cell`, which lies in the text, into its place among them. */
WM_MUST_CHECK wm_status wm_store_value(wm_reading *r, wm_span cell, char mark, int64_t series,
                                       int64_t position, int64_t channel);

/* ---- Layouts ---- */

/* The layout for series that run down `columns` columns. */
wm_series_layout wm_layout_down(const wm_reading *r, int64_t columns);

/* Whether numbers that nothing else describes seem by their shape to run down. */
bool wm_is_tall(const wm_reading *r, int64_t rows, int64_t columns);
enum { WM_SHORT_SERIES = 8 }; /* fewer numbers side by side are more likely channels */

/* The layout of such numbers, with a warning if it is not the usual one. */
wm_series_layout wm_layout_by_shape(wm_reading *r, int64_t rows, int64_t columns);

const char *wm_layout_words(wm_series_layout layout);

/* ---- Messages ---- */

/* Appends to the account. */
WM_PRINTF(2) void wm_account(wm_reading *r, const char *format, ...);

/* Fails with WM_EFORMAT, and the line and column of `at` in the text unless that is NULL. */
#define wm_fail_at(r, at, ...) (wm_record_fault(r, at, __VA_ARGS__), WM_EFORMAT)
WM_PRINTF(3) void wm_record_fault(const wm_reading *r, const char *at, const char *format, ...);

/* `what` is such as "non-finite value 'NA'", and `advice` starts with a semicolon unless it is empty. */
wm_status wm_fail_value(const wm_reading *r, const char *at, const char *what, int64_t series,
                        int64_t position, int64_t channel, const char *advice);

wm_status wm_fail_empty(const wm_reading *r, const char *at, int64_t series);

/* ---- Lines of text ---- */

static inline bool wm_ends_line(char c) { return c == '\n' || c == '\r'; }

bool wm_may_delimit(int32_t c);

/* Takes a line from *text, with its LF, CRLF or CR, and gives it trimmed. */
wm_span wm_take_line(wm_span *text);

/* Of a trimmed line. */
bool wm_is_comment(wm_span line);

#endif
