/* Time series in files: .npy, raw binary, the .ts and .tsv files of the UCR archive, and tables of text.
 *
 * docs/formats.md says how each is read and what is guessed. */
#ifndef WARPMATCH_SERIES_FILE_H
#define WARPMATCH_SERIES_FILE_H

#include <warpmatch/dtw.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wm_series_format {
    WM_SERIES_FORMAT_AUTO = 0,
    WM_SERIES_FORMAT_NPY = 1,
    WM_SERIES_FORMAT_RAW = 2,  /* bare little-endian items, the channels of a sample side by side */
    WM_SERIES_FORMAT_TS = 3,   /* aeon's and sktime's */
    WM_SERIES_FORMAT_UCR = 4,  /* a table without a header, with a label and then a series in each row */
    WM_SERIES_FORMAT_TABLE = 5 /* CSV, TSV or plain text */
} wm_series_format;

/* How series lie in a table or an array. */
typedef enum wm_series_layout {
    WM_SERIES_LAYOUT_AUTO = 0,
    WM_SERIES_LAYOUT_ROWS = 1,    /* a series in each row; an array may be (series, time, channels) */
    WM_SERIES_LAYOUT_COLUMNS = 2, /* a series down each column */
    WM_SERIES_LAYOUT_CHANNELS = 3 /* a channel down each column; an array may be (series, channels, time) */
} wm_series_layout;

/* What the series are wanted for, which settles an unclear layout. */
typedef enum wm_series_role {
    WM_SERIES_ROLE_ANY = 0,
    WM_SERIES_ROLE_SEVERAL = 1, /* they will be compared with each other, so one is no use */
    WM_SERIES_ROLE_SIGNAL = 2   /* the subjects of a wm_signal, which alone may be empty or have gaps */
} wm_series_role;

typedef enum wm_series_header {
    WM_SERIES_HEADER_AUTO = 0,
    WM_SERIES_HEADER_ABSENT = 1,
    WM_SERIES_HEADER_PRESENT = 2
} wm_series_header;

/* What is 0 or NULL is guessed. An option that the file's format has no use for is ignored, so that the same
 * options can serve for files of several formats. */
typedef struct wm_series_file_options {
    uint32_t size;  /* set by WM_SERIES_FILE_OPTIONS */
    int32_t role;   /* a wm_series_role */
    int32_t format; /* a wm_series_format */
    int32_t layout; /* a wm_series_layout */

    /* The type of raw items. Text is read as float32 if this is float32, and otherwise as float64. */
    wm_type type;

    int32_t header;    /* a wm_series_header: whether a table's first row names its columns */
    int32_t delimiter; /* an ASCII character; ' ' stands for any run of spaces and tabs */
    int32_t decimal;   /* '.' or ',' */

    int64_t skip;     /* what to pass over first: lines of a table, or bytes of raw binary */
    int64_t channels; /* of raw binary; 0 means 1 */
    int64_t length;   /* the samples in each series of raw binary; 0 means that there is one series */

    /* The columns of a table that hold values, between commas: names, numbers counted from 1, and ranges such
     * as 2-5 and 3-. */
    const char *columns;

    /* The name or number of a table's column of labels, or "none". With WM_SERIES_LAYOUT_CHANNELS, the rows
     * that share a label make a series. */
    const char *label;
} wm_series_file_options;
#define WM_SERIES_FILE_OPTIONS                                                                               \
    { sizeof(wm_series_file_options), 0, 0, 0, {0, 0, 0}, 0, 0, 0, 0, 0, 0, NULL, NULL }

/* The library owns this, and later versions may add fields at the end. It is on the host, and may only be
 * read. */
typedef struct wm_series_file {
    /* The values are contiguous, of shape (samples, channels), with the series end to end and no padding. The
     * offsets are int64, count + 1 of them. The name is the file's. */
    wm_series series;
    int64_t count, channels;
    const char *const *labels; /* a text for each series, or NULL if the file has none */
    const char *description;   /* a line for people that says how the file was read */
} wm_series_file;

/* Reads a file that is plain, gzip or zstd; "-" is standard input. A doubtful guess, such as one that leaves
 * out a column of numbers, goes to the warning hook. What dtw.h would refuse in a series is WM_EFORMAT here,
 * with its place in the file.
 *
 * A plain file may be mapped, and must not be changed in place until it is freed. The caller frees *out with
 * wm_series_file_free. */
WM_API WM_MUST_CHECK wm_status wm_series_file_read(wm_context *ctx, const char *path,
                                                   const wm_series_file_options *options,
                                                   wm_series_file **out);
WM_API void wm_series_file_free(wm_series_file *file);

#ifdef __cplusplus
}
#endif
#endif
