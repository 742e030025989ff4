/* Lists of pairs of sequence numbers, as scripts and spreadsheets save them. docs/formats.md has the rules.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "formats/quote.h"
#include "formats/sequences.h"
#include "formats/text.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

enum { QUERY, TARGET, SIDES };
enum { LONGEST_LINE = 4096, KEPT_FIELDS = 32 };

typedef struct field {
    const char *text;
    int64_t size;
} field;

typedef struct line {
    field whole;
    int count; /* of fields, not all of which are kept */
    field fields[KEPT_FIELDS];
} line;

typedef struct list {
    wm_text text;
    int64_t sequences[SIDES];
    bool headed;
    int width, columns[SIDES]; /* the fields of a line, and which of them count */
    int32_t (*pairs)[SIDES];
    int64_t count, capacity;
} list;

WM_PRINTF(2) static wm_status fail(const list *l, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const wm_source *source = l->text.source;
    return wm_fail(source->ctx, WM_EFORMAT, "%s: line %" PRId64 ": %s", source->path, l->text.line, cause);
}

/* ---- Fields ---- */

/* The bytes of the separator at `at`, or 0. Quotes and brackets count too, as no field has one within it. */
static int separator_at(const char *at, const char *end) {
    if (*at && strchr(" \t,;|\"'()[]", *at)) return 1;
    return *at == '\xc2' && end - at >= 2 && at[1] == '\xa0' ? 2 : 0; /* a no-break space */
}

static bool starts_with(field f, const char *prefix) {
    return f.size >= (int64_t)strlen(prefix) && strncasecmp(f.text, prefix, strlen(prefix)) == 0;
}

/* What a spreadsheet shows for a failed formula starts with '#' too, and its row must not vanish. */
static bool starts_comment(const char *at, const char *end) {
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!",  NULL};
    if (*at != '#') return false;
    for (const char *const *error = errors; *error; error++)
        if (starts_with((field){at, end - at}, *error)) return false;
    return true;
}

static void split(const char *text, int64_t size, line *out) {
    out->whole = (field){text, size};
    out->count = 0;
    for (const char *at = text, *end = text + size; at < end && !starts_comment(at, end);) {
        const char *start = at;
        while (at < end && !separator_at(at, end)) at++;
        if (at == start) {
            at += separator_at(at, end);
            continue;
        }
        if (out->count < KEPT_FIELDS) out->fields[out->count] = (field){start, at - start};
        out->count++;
    }
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Appends digits to *value, which stops growing once it is past any sequence's number. */
static const char *take_digits(const char *at, const char *end, int64_t *value) {
    for (; at < end && is_digit(*at); at++)
        if (*value <= WM_MAX_SEQUENCES) *value = *value * 10 + (*at - '0');
    return at;
}

/* Takes 12, and also 12.0 and 1.200e+01, which is how numpy.savetxt writes it. The locale has no say. */
static bool parse_number(field f, int64_t *value) {
    const char *end = f.text + f.size, *at = take_digits(f.text, end, value);
    if (at == f.text) return false;
    const char *decimals = at < end && *at == '.' ? ++at : at;
    while (at < end && is_digit(*at)) at++;
    const char *decimals_end = at;
    int64_t exponent = 0;
    if (end - at >= 2 && (*at == 'e' || *at == 'E')) {
        const char *digits = at + 1 + (at[1] == '+');
        at = take_digits(digits, end, &exponent);
        if (at == digits) return false;
    }
    for (; exponent > 0 && decimals < decimals_end; exponent--, decimals++)
        take_digits(decimals, decimals + 1, value);
    for (; exponent > 0 && *value > 0 && *value <= WM_MAX_SEQUENCES; exponent--) *value *= 10;
    while (decimals < decimals_end && *decimals == '0') decimals++;
    return at == end && decimals == decimals_end;
}

/* ---- Lines ---- */

static bool is_heading(const line *ln) {
    for (int side = 0; side < ln->count && side < SIDES; side++)
        if (is_digit(*ln->fields[side].text) || strchr("+-.#", *ln->fields[side].text)) return false;
    return true;
}

static int find_column(const line *heading, const char *name) {
    for (int i = 0; i < heading->count && i < KEPT_FIELDS; i++)
        if (heading->fields[i].size == (int64_t)strlen(name) && starts_with(heading->fields[i], name))
            return i;
    return -1;
}

static wm_status read_heading(list *l, const line *ln) {
    if (starts_with(ln->whole, "sep=")) return WM_OK; /* a hint for Excel, above the true heading */
    l->headed = true;
    const int query = find_column(ln, "query"), target = find_column(ln, "target");
    if (query >= 0 && target >= 0) {
        l->width = ln->count;
        l->columns[QUERY] = query;
        l->columns[TARGET] = target;
    } else if (starts_with(ln->fields[0], "target") ||
               (ln->count > 1 && starts_with(ln->fields[1], "query"))) {
        return fail(l, "the heading %s seems to put the targets first; name the columns query and target",
                    wm_quote(ln->whole.text, ln->whole.size).text);
    }
    return WM_OK;
}

static wm_status read_number(const list *l, field f, int side, int32_t *out) {
    static const char *const one[] = {"query", "target"}, *const many[] = {"queries", "targets"};
    int64_t value = 0;
    if (!parse_number(f, &value))
        return fail(l, "%s is not the number of a %s; give its place in its file, counted from 0",
                    wm_quote(f.text, f.size).text, one[side]);
    if (value >= l->sequences[side] || value >= WM_MAX_SEQUENCES)
        return fail(l, "there is no %s %s: the %s number %" PRId64 ", and are counted from 0", one[side],
                    wm_quote(f.text, f.size).text, many[side], l->sequences[side]);
    *out = (int32_t)value;
    return WM_OK;
}

static wm_status read_pair(list *l, const line *ln) {
    if (ln->count != l->width)
        return fail(l, "expected %d fields, with the numbers of a query and a target, but %s has %d",
                    l->width, wm_quote(ln->whole.text, ln->whole.size).text, ln->count);
    wm_status status =
        wm_reserve(l->text.source->ctx, l->count + 1, sizeof *l->pairs, &l->pairs, &l->capacity);
    for (int side = 0; side < SIDES && status == WM_OK; side++)
        status = read_number(l, ln->fields[l->columns[side]], side, &l->pairs[l->count][side]);
    l->count++;
    return status;
}

static wm_status read_lines(list *l) {
    line ln = {0};
    for (; wm_text_skip_blanks(&l->text) != WM_END; wm_text_end_line(&l->text)) {
        int64_t size = 0;
        const char *text = wm_text_take_rest(&l->text, LONGEST_LINE, &size);
        if (l->text.status != WM_OK) break;
        if (size > LONGEST_LINE)
            return fail(l, "it has over %d bytes; put each pair on a line of its own", LONGEST_LINE);
        if (memchr(text, 0, (size_t)size)) return fail(l, "it holds a NUL byte; save the list as text");
        split(text, size, &ln);
        if (ln.count == 0) continue;
        const bool heading = l->count == 0 && !l->headed && is_heading(&ln);
        const wm_status status = heading ? read_heading(l, &ln) : read_pair(l, &ln);
        if (status != WM_OK) return status;
    }
    return l->text.status;
}

static wm_status read_list(wm_context *ctx, const char *path, list *l) {
    wm_source *source = NULL;
    wm_status status = wm_source_open(ctx, path, &source);
    if (status == WM_OK) status = wm_text_decode(&source);
    l->text = (wm_text)WM_TEXT(source);
    if (status == WM_OK) status = read_lines(l);
    wm_free(l->text.kept);
    wm_source_free(source);
    return status;
}

wm_status wm_pair_list_read(wm_context *ctx, const char *path, int64_t queries, int64_t targets,
                            wm_array **out) {
    *out = NULL;
    if (!path || !*path) return wm_fail(ctx, WM_EINVAL, "the name of the list of pairs is empty");
    list l = {.sequences = {queries, targets}, .width = SIDES, .columns = {0, 1}};
    wm_progress_begin(ctx, "reading", (double)wm_source_size(path));
    wm_status status = wm_progress_end(ctx, read_list(ctx, path, &l));
    if (status == WM_OK)
        status = wm_array_create(ctx, (wm_device){WM_CPU, 0}, (wm_type){WM_INT, 32, 1}, 2,
                                 (int64_t[]){l.count, SIDES}, out);
    if (status == WM_OK && l.count > 0) memcpy((*out)->data, l.pairs, (size_t)l.count * sizeof *l.pairs);
    wm_free(l.pairs);
    return status;
}
