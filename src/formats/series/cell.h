/* What a cell of text holds. The locale has no say. */
#ifndef WM_FORMATS_SERIES_CELL_H
#define WM_FORMATS_SERIES_CELL_H

#include <stdbool.h>
#include <stdint.h>

#include "formats/quote.h"

/* Bytes with no terminator. */
typedef struct wm_span {
    const char *at, *end;
} wm_span;

static inline int64_t wm_span_size(wm_span s) { return s.end - s.at; }
static inline wm_quoted wm_span_quote(wm_span s) { return wm_quote(s.at, wm_span_size(s)); }
static inline bool wm_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool wm_is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

wm_span wm_span_of(const char *text);

/* Without the blanks at either end, no-break spaces and byte-order marks among them. */
wm_span wm_span_trim(wm_span s);

/* These ignore the case of ASCII letters. `words` has a '|' after each. */
int wm_span_compare(wm_span a, wm_span b); /* the shorter comes first */
bool wm_span_same(wm_span a, wm_span b);
bool wm_span_starts(wm_span s, const char *prefix);
bool wm_span_among(wm_span s, const char *words);

enum { WM_EITHER_MARK = 0 };

/* Reads a decimal number or an infinity, rounded once to the nearest double or, if `single`, float. A number
 * too large for that gives DBL_MAX. `mark` is '.', ',' or WM_EITHER_MARK. */
bool wm_parse_number(wm_span s, char mark, bool single, double *out);

/* Whether a cell is empty, or says NA, NaN or the like. */
bool wm_is_missing(wm_span s);

/* Whether `s` starts with what a spreadsheet shows for a failed formula, in any language: #DIV/0!, #NV. */
bool wm_starts_with_sheet_error(wm_span s);

typedef enum wm_cell_kind {
    WM_CELL_EMPTY,
    WM_CELL_MISSING,
    WM_CELL_NUMBER,
    WM_CELL_GARBLED, /* meant as a number, like 1,234.5 or 12%, so it must not pass for a name */
    WM_CELL_DATE,    /* or a time of day */
    WM_CELL_TEXT,
    WM_CELL_KINDS
} wm_cell_kind;

/* *value is set for a number. */
wm_cell_kind wm_classify(wm_span s, char mark, double *value);

#endif
