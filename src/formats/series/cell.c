#include "formats/series/cell.h"

#include <string.h>

/* ---- Spans ---- */

wm_span wm_span_of(const char *text) { return (wm_span){text, text + strlen(text)}; }

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == '\x1a'; }

static bool is_wide_blank(const char *at, int64_t size) {
    if (size == 2) return memcmp(at, "\xc2\xa0", 2) == 0;
    return memcmp(at, "\xef\xbb\xbf", 3) == 0 || memcmp(at, "\xe2\x80\x8b", 3) == 0;
}

/* The bytes of the blank at one end of `s`, or 0. */
static int64_t blank_size(wm_span s, bool at_end) {
    if (s.at == s.end) return 0;
    const char *outer = at_end ? s.end - 1 : s.at;
    if ((uint8_t)*outer < 0x80) return is_blank(*outer);
    for (int64_t size = 2; size <= 3 && size <= wm_span_size(s); size++)
        if (is_wide_blank(at_end ? s.end - size : s.at, size)) return size;
    return 0;
}

wm_span wm_span_trim(wm_span s) {
    for (int64_t size; (size = blank_size(s, false)) > 0;) s.at += size;
    for (int64_t size; (size = blank_size(s, true)) > 0;) s.end -= size;
    return s;
}

static int folded(char c) { return wm_is_letter(c) ? c | 0x20 : c; }

int wm_span_compare(wm_span a, wm_span b) {
    if (wm_span_size(a) != wm_span_size(b)) return wm_span_size(a) < wm_span_size(b) ? -1 : 1;
    for (; a.at < a.end; a.at++, b.at++)
        if (folded(*a.at) != folded(*b.at)) return folded(*a.at) - folded(*b.at);
    return 0;
}

bool wm_span_same(wm_span a, wm_span b) { return wm_span_compare(a, b) == 0; }

bool wm_span_starts(wm_span s, const char *prefix) {
    const wm_span p = wm_span_of(prefix);
    return wm_span_size(s) >= wm_span_size(p) && wm_span_same((wm_span){s.at, s.at + wm_span_size(p)}, p);
}

bool wm_span_among(wm_span s, const char *words) {
    for (const char *bar; (bar = strchr(words, '|')) != NULL; words = bar + 1)
        if (wm_span_same(s, (wm_span){words, bar})) return true;
    return false;
}

/* ---- Kinds ---- */

#define SHEET_MISSING "#n/a|#nv|#n/d|#n/b|"

bool wm_is_missing(wm_span s) {
    if (s.at == s.end) return true;
    return !wm_is_digit(s.end[-1]) &&
           wm_span_among(s,
                         "nan|-nan|+nan|na|n/a|<na>|null|none|missing|?|-|--|.|\\n|-nan(ind)|" SHEET_MISSING);
}

static bool may_spell_error(char c) {
    return (c >= 'A' && c <= 'Z') || c == '/' || c == '0' || (uint8_t)c >= 0x80;
}

bool wm_starts_with_sheet_error(wm_span s) {
    if (s.at == s.end || *s.at != '#') return false;
    wm_span word = {s.at, s.at + 1};
    while (word.end < s.end && may_spell_error(*word.end)) word.end++;
    const bool marked = word.end < s.end && (*word.end == '!' || *word.end == '?');
    return (marked && wm_span_size(word) > 2) || wm_span_among(word, SHEET_MISSING);
}

/* Takes a run of digits, and gives its length. */
static int64_t take_digits(wm_span *s) {
    const char *start = s->at;
    while (s->at < s->end && wm_is_digit(*s->at)) s->at++;
    return s->at - start;
}

static bool is_made_of(wm_span s, const char *others) {
    for (; s.at < s.end; s.at++)
        if (!wm_is_digit(*s.at) && (!*s.at || !strchr(others, *s.at))) return false;
    return true;
}

/* 12:30, 2024-03, 2024Q1, 31/12/2024, 31.12.2024 and 20241231T2359, with a time and a zone after them. */
static bool is_numeric_date(wm_span s) {
    const int64_t first = take_digits(&s);
    if (first == 0 || s.at == s.end) return false;
    const char joint = *s.at++;
    const int64_t second = take_digits(&s);
    const bool clock = joint == ':' || memchr(s.at, ':', (size_t)wm_span_size(s)); /* 12:30:00,25 */
    if (second == 0 || !is_made_of(s, clock ? "-+/.: TZUCGAPMapm," : "-+/.: TZUCGAPMapm")) return false;
    if (joint == 'T') return first == 8;
    if (second > 2) return joint == '/' && second == 4 && first <= 2;
    if (joint == ':' || (first == 4 && (joint == '-' || joint == '/' || joint == 'Q'))) return true;
    return (joint == '-' || joint == '/' || joint == '.') && wm_span_size(s) > 2 && *s.at == joint;
}

/* 5-Jan-24 and January 5 2024. */
static bool is_spelled_date(wm_span s) {
    wm_span month = s;
    while (month.at < s.end && !wm_is_letter(*month.at)) month.at++;
    for (month.end = month.at; month.end < s.end && wm_is_letter(*month.end);) month.end++;
    return wm_span_among(month,
                         "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|"
                         "june|july|august|september|october|november|december|") &&
           wm_span_size(s) >= wm_span_size(month) + 3 && is_made_of((wm_span){s.at, month.at}, "-/. ") &&
           is_made_of((wm_span){month.end, s.end}, "-/.:, APMapm");
}

static bool is_garbled(wm_span s) {
    if (wm_starts_with_sheet_error(s)) return true;
    bool digits = false;
    int64_t wide = 0; /* bytes beyond ASCII: a currency's sign has up to 3, and a word more */
    for (const char *at = s.at; at < s.end; at++) {
        if (wm_is_letter(*at) && folded(*at) != 'e') return false;
        if (*at == '.' && at + 1 < s.end && wm_is_digit(at[1])) return true; /* whatever unit may follow */
        digits |= wm_is_digit(*at);
        wide += (uint8_t)*at >= 0x80;
    }
    return digits && !wm_is_letter(*s.at) && (wide <= 3 || wm_is_digit(s.at[*s.at == '-']));
}

wm_cell_kind wm_classify(wm_span s, char mark, double *value) {
    if (s.at == s.end) return WM_CELL_EMPTY;
    if (wm_parse_number(s, mark, false, value)) return WM_CELL_NUMBER;
    if (wm_is_missing(s)) return WM_CELL_MISSING;
    if (is_numeric_date(s) || is_spelled_date(s)) return WM_CELL_DATE;
    return is_garbled(s) ? WM_CELL_GARBLED : WM_CELL_TEXT;
}
