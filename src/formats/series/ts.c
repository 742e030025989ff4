/* The .ts format of aeon and sktime:
 *
 *     # comments
 *     @classLabel true a b          tags, in any case
 *     @data
 *     1,2,?:4,5,6:a                 a series in each line: its channels, and then any label
 *     (0,1),(1,2):(0,4),(1,5):b     the same under "@timeStamps true"; a stamp may hold colons
 *
 * The data is read twice: to measure the series, and to fill them in. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/series/reading.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

/* A label is the same as another if both are the same number, or the same word in any case. */
typedef struct category {
    wm_span word;
    bool numeric;
    double value;
} category;

typedef struct ts {
    wm_reading *r;
    bool stamped, classed, targeted, equal_length, univariate;
    bool labels_stated;
    wm_span class_words;
    category *classes; /* sorted */
    int64_t class_count;
    double dimensions, series_length; /* as stated, or 0 */
    bool filling;
} ts;

/* Takes the next line that is neither blank nor a comment. */
static bool next_line(wm_span *text, wm_span *line) {
    while (text->at < text->end) {
        *line = wm_take_line(text);
        if (line->at < line->end && !wm_is_comment(*line)) return true;
    }
    return false;
}

static wm_span take_word(wm_span *s) {
    wm_span word = {s->at, s->at};
    while (word.end < s->end && *word.end != ' ' && *word.end != '\t') word.end++;
    *s = wm_span_trim((wm_span){word.end, s->end});
    return word;
}

/* ---- The header ---- */

bool wm_is_ts(wm_span text) {
    wm_span line;
    return next_line(&text, &line) &&
           wm_span_among(take_word(&line),
                         "@problemname|@timestamps|@missing|@univariate|@dimension|@dimensions|"
                         "@equallength|@serieslength|@classlabel|@targetlabel|@data|"
                         "@relation|@attribute|");
}

static wm_status read_flag(const ts *t, wm_span word, bool *out) {
    *out = wm_span_among(word, "true|");
    if (*out || wm_span_among(word, "false|")) return WM_OK;
    return wm_fail_at(t->r, word.at, "expected true or false, not %s", wm_span_quote(word).text);
}

static wm_status read_size(const ts *t, wm_span word, double *out) {
    if (wm_parse_number(word, '.', false, out)) return WM_OK;
    return wm_fail_at(t->r, word.at, "expected a number, not %s", wm_span_quote(word).text);
}

/* Unknown tags are passed over, as aeon does. */
static wm_status read_tag(ts *t, wm_span tag, wm_span rest) {
    const wm_span word = take_word(&rest);
    t->labels_stated |= wm_span_among(tag, "@classlabel|@targetlabel|");
    if (wm_span_among(tag, "@classlabel|")) {
        t->class_words = rest;
        return read_flag(t, word, &t->classed);
    }
    if (wm_span_among(tag, "@targetlabel|")) return read_flag(t, word, &t->targeted);
    if (wm_span_among(tag, "@timestamps|")) return read_flag(t, word, &t->stamped);
    if (wm_span_among(tag, "@equallength|")) return read_flag(t, word, &t->equal_length);
    if (wm_span_among(tag, "@univariate|")) return read_flag(t, word, &t->univariate);
    if (wm_span_among(tag, "@dimension|@dimensions|")) return read_size(t, word, &t->dimensions);
    if (wm_span_among(tag, "@serieslength|")) return read_size(t, word, &t->series_length);
    if (wm_span_among(tag, "@relation|@attribute|"))
        return wm_fail_at(t->r, tag.at, "this seems to be ARFF or .tsf; give the .ts file of the same data");
    return WM_OK;
}

static wm_status read_header(ts *t, wm_span *text) {
    for (wm_span line; next_line(text, &line);) {
        if (*line.at != '@')
            return wm_fail_at(t->r, line.at, "expected a tag such as @data, not %s",
                              wm_span_quote(line).text);
        const wm_span tag = take_word(&line);
        if (wm_span_among(tag, "@data|")) {
            t->classed |= !t->labels_stated; /* aeon's default */
            return line.at == line.end ? WM_OK : wm_fail_at(t->r, line.at, "@data must end its line");
        }
        const wm_status status = read_tag(t, tag, line);
        if (status != WM_OK) return status;
    }
    return wm_fail_at(t->r, NULL, "there is no @data line");
}

/* ---- Labels ---- */

static category category_of(wm_span word) {
    category c = {word, false, 0};
    c.numeric = wm_parse_number(word, '.', false, &c.value);
    return c;
}

static int compare_categories(const void *first, const void *second) {
    const category *a = first, *b = second;
    if (a->numeric != b->numeric) return a->numeric - b->numeric;
    return a->numeric ? (a->value > b->value) - (a->value < b->value) : wm_span_compare(a->word, b->word);
}

static wm_status sort_classes(ts *t) {
    int64_t capacity = 0;
    for (wm_span rest = t->class_words; rest.at < rest.end;) {
        const wm_status status =
            wm_reserve(t->r->ctx, t->class_count + 1, sizeof *t->classes, &t->classes, &capacity);
        if (status != WM_OK) return status;
        t->classes[t->class_count++] = category_of(take_word(&rest));
    }
    if (t->classes) qsort(t->classes, (size_t)t->class_count, sizeof *t->classes, compare_categories);
    return WM_OK;
}

static bool is_class(const ts *t, wm_span label) {
    const category key = category_of(label);
    return bsearch(&key, t->classes, (size_t)t->class_count, sizeof key, compare_categories) != NULL;
}

/* Checking it against the header keeps a last channel from passing for a label. */
static wm_status take_label(const ts *t, wm_span *line) {
    const char *colon = memrchr(line->at, ':', (size_t)wm_span_size(*line));
    if (!colon)
        return wm_fail_at(t->r, line->end,
                          "expected ':' and a label, without '@classLabel false' in the header");
    const wm_span label = wm_span_trim((wm_span){colon + 1, line->end});
    *line = wm_span_trim((wm_span){line->at, colon});
    if (t->filling) return WM_OK;
    const bool listed = t->classed && !t->targeted && t->class_count > 0;
    if (listed ? !is_class(t, label) : memchr(label.at, ',', (size_t)wm_span_size(label)) != NULL)
        return wm_fail_at(t->r, label.at, "%s is not %s", wm_span_quote(label).text,
                          listed ? "among the classes of @classLabel" : "a label");
    return wm_add_label(t->r, label, false);
}

/* ---- Values ---- */

/* Takes a value from *rest, which then starts with ',' or ':' or is empty. */
static wm_status take_value(const ts *t, wm_span *rest, wm_span *value) {
    const char *start = rest->at;
    const bool bracketed = t->stamped && wm_span_starts(wm_span_trim(*rest), "(");
    const char *bracket = bracketed ? memchr(start, ')', (size_t)wm_span_size(*rest)) : NULL;
    const char *at = bracket ? bracket : start;
    while (at < rest->end && *at != ',' && *at != ':') at++;
    rest->at = at;
    *value = wm_span_trim((wm_span){start, at});
    if (!t->stamped || value->at == value->end) return WM_OK;
    const char *comma = memrchr(value->at, ',', (size_t)wm_span_size(*value));
    if (*value->at != '(' || value->end - 1 != bracket || !comma)
        return wm_fail_at(t->r, value->at, "expected (time,value), not %s", wm_span_quote(*value).text);
    *value = wm_span_trim((wm_span){comma + 1, bracket});
    return WM_OK;
}

/* How many values a channel has, and how many up to the last that is not missing. */
typedef struct extent {
    int64_t written, present;
} extent;

static wm_status read_channel(const ts *t, wm_span *rest, int64_t series, int64_t channel, extent *out) {
    wm_reading *r = t->r;
    const int64_t length = t->filling ? r->offsets[series + 1] - r->offsets[series] : 0;
    for (int64_t position = 0;; position++, rest->at++) {
        wm_span value;
        wm_status status = take_value(t, rest, &value);
        if (status == WM_OK && position < length)
            status = wm_store_value(r, value, '.', series, position, channel);
        if (status != WM_OK) return status;
        out->written = position + 1;
        if (!wm_is_missing(value) && position >= out->present) out->present = position + 1;
        if (rest->at == rest->end || *rest->at == ':') return WM_OK;
    }
}

static wm_status check_shape(ts *t, const char *at, int64_t channels, int64_t written) {
    wm_reading *r = t->r;
    const wm_status status = r->file.count == 0 ? wm_set_channels(r, channels) : WM_OK;
    if (status != WM_OK) return status;
    if (channels != r->file.channels)
        return wm_fail_at(r, at, "series %" PRId64 " has %" PRId64 " channels, but series 0 has %" PRId64,
                          r->file.count, channels, r->file.channels);
    const double stated = t->univariate ? 1 : t->dimensions;
    if (stated > 0 && (double)channels != stated)
        return wm_fail_at(r, at, "there are %" PRId64 " channels, but the header says %.0f", channels,
                          stated);
    if (t->equal_length && t->series_length > 0 && (double)written != t->series_length) {
        wm_warn(r->ctx, "%s: series %" PRId64 " has %" PRId64 " samples, although @seriesLength is %.0f",
                r->name, r->file.count, written, t->series_length);
        t->equal_length = false;
    }
    return WM_OK;
}

static wm_status read_series(ts *t, wm_span line, int64_t series) {
    wm_reading *r = t->r;
    const char *start = line.at;
    wm_status status = t->classed || t->targeted ? take_label(t, &line) : WM_OK;
    extent e = {0, 0};
    int64_t channels = 0;
    for (; status == WM_OK; line.at++) {
        const char *at = line.at;
        const int64_t before = e.written;
        status = read_channel(t, &line, series, channels++, &e);
        if (status == WM_OK && channels > 1 && e.written != before)
            return wm_fail_at(r, at, "channel %" PRId64 " has %" PRId64 " values, but channel 0 has %" PRId64,
                              channels - 1, e.written, before);
        if (line.at == line.end) break;
    }
    if (status != WM_OK || t->filling) return status;
    if (e.present == 0 && !wm_allows_gaps(r)) return wm_fail_empty(r, start, series);
    status = check_shape(t, start, channels, e.written);
    return status == WM_OK ? wm_add_series(r, r->offsets[series] + e.present) : status;
}

static wm_status read_data(ts *t, wm_span text) {
    wm_status status = WM_OK;
    int64_t series = 0;
    for (wm_span line; status == WM_OK && next_line(&text, &line);) {
        status = read_series(t, line, series++);
        if (status == WM_OK) status = wm_progress_add(t->r->ctx, (double)wm_span_size(line) / 2);
    }
    return status;
}

wm_status wm_read_ts(wm_reading *r, wm_span text) {
    ts t = {.r = r};
    wm_status status = read_header(&t, &text);
    if (status == WM_OK) status = sort_classes(&t);
    if (status == WM_OK) status = read_data(&t, text);
    wm_free(t.classes);
    if (status == WM_OK) status = wm_allocate_values(r);
    t.filling = true;
    if (status == WM_OK) status = read_data(&t, text);
    wm_account(r, ".ts%s%s", t.classed || t.targeted ? " with labels" : "",
               t.stamped ? "; its time stamps are left out" : "");
    return status;
}
