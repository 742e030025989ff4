#include "formats/bed.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/lines.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"

enum { LONGEST_LINE = 1 << 20 }; /* one of BED12 lists every exon */

typedef struct entry {
    wm_span name;
    int64_t sequence;
} entry;

typedef struct bed {
    const wm_sequences *sequences;
    entry *directory; /* sorted by name */
    int64_t entries;
    wm_intervals found;
    int64_t capacity;
} bed;

/* ---- Names ---- */

static int compare_entries(const void *first, const void *second) {
    const wm_span a = ((const entry *)first)->name, b = ((const entry *)second)->name;
    const int order = memcmp(a.at, b.at, (size_t)wm_min(wm_span_size(a), wm_span_size(b)));
    return order ? order : (int)(wm_span_size(a) - wm_span_size(b));
}

static wm_status make_directory(wm_context *ctx, bed *b) {
    const wm_status status = wm_alloc(ctx, b->entries, sizeof *b->directory, &b->directory);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < b->entries; i++)
        b->directory[i] = (entry){wm_span_of(wm_sequences_name(b->sequences, i)), i};
    qsort(b->directory, (size_t)b->entries, sizeof *b->directory, compare_entries);
    return WM_OK;
}

static wm_status find_sequence(const bed *b, const wm_line *line, wm_span name, int64_t *out) {
    const entry key = {name, 0};
    const entry *it = bsearch(&key, b->directory, (size_t)b->entries, sizeof key, compare_entries);
    if (!it && b->entries == 0) return wm_fail_line(line, "the reference has no sequences");
    if (!it)
        return wm_fail_line(line, "the reference has no sequence %s; its first is named %s",
                            wm_span_quote(name).text,
                            wm_span_quote(wm_span_of(wm_sequences_name(b->sequences, 0))).text);
    if ((it > b->directory && compare_entries(it - 1, it) == 0) ||
        (it + 1 < b->directory + b->entries && compare_entries(it + 1, it) == 0))
        return wm_fail_line(line, "the reference has several sequences named %s; give each its own name",
                            wm_span_quote(name).text);
    *out = it->sequence;
    return WM_OK;
}

/* ---- Lines ---- */

/* It also takes 1e+05 and 12.0, as R and pandas write them, but not 1.000, which may mean a thousand. */
static bool parse_position(wm_span field, int64_t *out) {
    double value = 0;
    if (!wm_parse_number(field, '.', false, &value) || value < 0 || isinf(value) || value != floor(value))
        return false;
    if (wm_span_size(field) > 4 && field.end[-4] == '.' && wm_is_digit(field.end[-2])) return false;
    *out = (int64_t)fmin(value, 1e18);
    return true;
}

static bool has_tab(const char *at, const char *end) { return memchr(at, '\t', (size_t)(end - at)) != NULL; }

/* After a tab, 1 500 stays one field, so that it is refused and not taken for 1. But if it is the start and
 * no tab follows, it can only be the start and the end. */
static wm_span take_position(wm_span *rest, bool start) {
    const char *gap = rest->at;
    wm_span field = wm_take_field(rest, '\t'), after = *rest;
    const wm_span next = wm_take_field(&after, '\t');
    const bool grouped = wm_span_size(next) == 3 && wm_is_digit(*next.at) && !has_tab(field.end, next.at);
    if (grouped && has_tab(gap, field.at) && (!start || has_tab(after.at, after.end))) field.end = next.end;
    return field;
}

/* A sequence may be named "track" too, but then a position follows. */
static bool is_header(wm_span first, wm_span second) {
    if (*first.at == '#') return !wm_starts_with_sheet_error(first);
    if (wm_span_among(second, "start|chromStart|begin|")) return true;
    return wm_span_among(first, "track|browser|") && (second.at == second.end || !wm_is_digit(*second.at));
}

static wm_status read_interval(const bed *b, const wm_line *line, const wm_span fields[3], wm_interval *out) {
    if (wm_span_size(fields[2]) == 0)
        return wm_fail_line(line, "expected a name, a start and an end, with tabs or spaces between, not %s",
                            wm_span_quote(line->text).text);
    for (int i = 1; i <= 2; i++)
        if (!parse_position(fields[i], i == 1 ? &out->begin : &out->end))
            return wm_fail_line(line, "the %s %s is not a whole number from 0 up, in plain digits",
                                i == 1 ? "start" : "end", wm_span_quote(fields[i]).text);
    const wm_status status = find_sequence(b, line, fields[0], &out->sequence);
    if (status != WM_OK) return status;
    if (out->begin > out->end)
        return wm_fail_line(line, "the start %" PRId64 " lies after the end %" PRId64, out->begin, out->end);
    const int64_t length = wm_sequences_length(b->sequences, out->sequence);
    if (out->end > length)
        return wm_fail_line(line, "the end %s lies outside %s, which has %" PRId64 " bases",
                            wm_span_quote(fields[2]).text, wm_span_quote(fields[0]).text, length);
    return WM_OK;
}

static wm_status take_line(void *user, const wm_line *line) {
    bed *b = user;
    wm_span rest = line->text, fields[3];
    for (int i = 0; i < 3; i++) fields[i] = i ? take_position(&rest, i == 1) : wm_take_field(&rest, '\t');
    if (wm_span_size(fields[0]) == 0 || is_header(fields[0], fields[1])) return WM_OK;

    wm_intervals *found = &b->found;
    wm_interval it = {0};
    wm_status status = read_interval(b, line, fields, &it);
    if (status != WM_OK || it.begin == it.end) return status;
    status = wm_reserve(line->source->ctx, found->count + 1, sizeof it, &found->items, &b->capacity);
    if (status == WM_OK) found->items[found->count++] = it;
    return status;
}

/* ---- Intervals ---- */

static int compare_intervals(const void *first, const void *second) {
    const wm_interval *a = first, *b = second;
    const int64_t order = a->sequence != b->sequence ? a->sequence - b->sequence : a->begin - b->begin;
    return (order > 0) - (order < 0);
}

static wm_status merge(void *user, const wm_source *source) {
    wm_intervals *all = &((bed *)user)->found;
    if (all->count == 0)
        return wm_fail(source->ctx, WM_EFORMAT, "%s: it has no region that covers a base", source->path);
    qsort(all->items, (size_t)all->count, sizeof *all->items, compare_intervals);
    wm_interval *last = all->items;
    for (const wm_interval *it = last + 1; it < all->items + all->count; it++) {
        if (it->sequence == last->sequence && it->begin <= last->end)
            last->end = wm_max(last->end, it->end);
        else
            *++last = *it;
    }
    all->count = last - all->items + 1;
    return WM_OK;
}

wm_status wm_bed_read(wm_context *ctx, const char *path, const wm_sequences *sequences, wm_intervals *out) {
    static const wm_line_reader reader = {"the BED file", LONGEST_LINE, take_line, merge};
    bed b = {.sequences = sequences, .entries = wm_sequences_count(sequences)};
    wm_status status = make_directory(ctx, &b);
    if (status == WM_OK) status = wm_read_lines(ctx, path, &reader, &b);
    wm_free(b.directory);
    if (status != WM_OK) wm_free(b.found.items);
    *out = status == WM_OK ? b.found : (wm_intervals){0};
    return status;
}

bool wm_intervals_overlap(const wm_intervals *intervals, wm_interval query) {
    int64_t low = 0, high = intervals->count; /* to the first that ends after the query begins */
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        const wm_interval it = intervals->items[middle];
        if (it.sequence < query.sequence || (it.sequence == query.sequence && it.end <= query.begin))
            low = middle + 1;
        else
            high = middle;
    }
    return low < intervals->count && query.begin < query.end &&
           intervals->items[low].sequence == query.sequence && intervals->items[low].begin < query.end;
}
