/* Tables of the current that each k-mer gives in a nanopore. docs/formats.md has the rules. */
#include <inttypes.h>
#include <math.h>

#include <warpmatch/nanopore.h>

#include "formats/lines.h"
#include "runtime/arithmetic.h"
#include "runtime/memory.h"

enum { LONGEST_KMER = 12, LONGEST_LINE = 4096, LONGEST_KIT = 63 };
enum { KMER, LEVEL, DEVIATION, COLUMNS };
enum { ABSENT = -1 };

#define LARGEST_VALUE 1e9

struct wm_pore_model {
    wm_pore_model_info info;
    char kit[LONGEST_KIT + 1];
};

typedef struct table {
    wm_pore_model *model;
    float *levels, *deviations; /* the model's. A level is NaN until its row has come */
    int64_t rows;
    int width, columns[COLUMNS]; /* the fields of a row, 0 before the first, and which of them count */
} table;

static int64_t kmer_count(const table *t) { return INT64_C(1) << 2 * t->model->info.k; }

/* ---- Comments ---- */

/* Names such as r9.4_180mv_70bps_5mer_RNA tell the molecule, or the speed that goes with it. */
static void note_molecule(wm_pore_model_info *info, wm_span name) {
    for (wm_span word = {name.at, name.at}; word.at < name.end; word.at = ++word.end) {
        while (word.end < name.end && (wm_is_letter(*word.end) || wm_is_digit(*word.end))) word.end++;
        if (wm_span_starts(word, "rna") || wm_span_among(word, "70bps|130bps|")) info->molecule = WM_RNA;
        if (info->molecule != WM_RNA && wm_span_among(word, "dna|250bps|260bps|400bps|450bps|"))
            info->molecule = WM_DNA;
        if (word.end == name.end) break;
    }
}

static void read_comment(wm_pore_model *model, wm_span key, wm_span value) {
    if (wm_span_among(key, "kit|ont_model_name|model_name|alphabet|molecule|"))
        note_molecule(&model->info, value);
    if (!wm_span_among(key, "kit|")) return;
    int size = 0;
    for (const char *at = value.at; at < value.end && size < LONGEST_KIT; at++)
        model->kit[size++] = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    model->kit[size] = 0;
}

/* ---- Fields ---- */

/* A comma that follows the first field parts the fields, and any other is a decimal mark. */
static char separator_of(wm_span text) {
    const wm_span first = wm_take_field(&text, '\t');
    for (const char *at = first.at; at < first.end; at++)
        if (strchr(",;|", *at)) return *at;
    const wm_span second = wm_take_field(&text, '\t');
    return (char)(second.at < second.end && strchr(",;|", *second.at) ? *second.at : '\t');
}

static int base_of(char letter) {
    switch (letter | ('a' - 'A')) {
    case 'a': return 0;
    case 'c': return 1;
    case 'g': return 2;
    case 't':
    case 'u': return 3;
    default: return ABSENT;
    }
}

/* The column that a heading's field names, or ABSENT. */
static int column_named(wm_span name) {
    if (wm_span_among(name, "kmer|k-mer|kmers|model_kmer|")) return KMER;
    if (wm_span_among(name, "level_mean|level|mean|model_mean|current.mean|")) return LEVEL;
    if (wm_span_among(name, "level_stdv|level_sd|stdv|sd|deviation|model_stdv|current.stdv|"))
        return DEVIATION;
    return ABSENT;
}

/* Takes the layout from a heading, or else from the first row. Gives whether it was a heading. */
static bool read_layout(table *t, wm_span text, char separator) {
    int named[COLUMNS] = {ABSENT, ABSENT, ABSENT};
    for (wm_span field; field = wm_take_field(&text, separator), field.at < field.end; t->width++) {
        const int column = column_named(field);
        if (column != ABSENT && named[column] == ABSENT) named[column] = t->width;
    }
    const int usual[COLUMNS] = {0, 1, t->width > 2 ? 2 : ABSENT};
    memcpy(t->columns, named[KMER] == ABSENT ? usual : named, sizeof t->columns);
    if (t->columns[LEVEL] == ABSENT && t->width == 2) t->columns[LEVEL] = 1 - named[KMER];
    return named[KMER] != ABSENT;
}

/* ---- Rows ---- */

static wm_status start_table(table *t, wm_context *ctx, int k) {
    wm_pore_model_info *info = &t->model->info;
    info->k = k;
    const int64_t kmers = kmer_count(t);
    const bool deviations = t->columns[DEVIATION] != ABSENT;
    const wm_status status = wm_alloc(ctx, deviations ? 2 * kmers : kmers, sizeof *t->levels, &t->levels);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < kmers; i++) t->levels[i] = NAN;
    info->levels = t->levels;
    info->deviations = t->deviations = deviations ? t->levels + kmers : NULL;
    return WM_OK;
}

static wm_status read_kmer(table *t, const wm_line *line, wm_span field, int64_t *out) {
    wm_pore_model_info *info = &t->model->info;
    for (const char *at = field.at; at < field.end; at++) {
        if (base_of(*at) == ABSENT)
            return wm_fail_line(line, "%s is not a k-mer of A, C, G and T or U, as a pore model's row needs",
                                wm_span_quote(field).text);
        if (*at == 'U' || *at == 'u') info->molecule = WM_RNA;
    }
    const int k = (int)wm_span_size(field);
    if (k > LONGEST_KMER)
        return wm_fail_line(line, "%s has %d letters, and a k-mer may have %d", wm_span_quote(field).text, k,
                            LONGEST_KMER);
    if (t->levels && k != info->k)
        return wm_fail_line(line, "%s has %d letters, but the k-mers above it have %d",
                            wm_span_quote(field).text, k, info->k);
    for (const char *at = field.at; at < field.end; at++) *out = 4 * *out + base_of(*at);
    return t->levels ? WM_OK : start_table(t, line->source->ctx, k);
}

static wm_status read_value(const wm_line *line, wm_span field, int column, float *out) {
    double value = 0;
    const char *what = column == LEVEL ? "level" : "deviation";
    if (!wm_parse_number(field, WM_EITHER_MARK, true, &value))
        return wm_fail_line(line, "the %s %s is not a number", what, wm_span_quote(field).text);
    if (fabs(value) > LARGEST_VALUE)
        return wm_fail_line(line, "the %s %s is too large for a current", what, wm_span_quote(field).text);
    if (column == DEVIATION && value <= 0)
        return wm_fail_line(line, "the deviation %s is not above 0", wm_span_quote(field).text);
    *out = (float)value;
    return WM_OK;
}

static wm_status read_row(table *t, const wm_line *line, char separator) {
    wm_span rest = line->text, fields[COLUMNS] = {0};
    int width = 0;
    for (wm_span field; field = wm_take_field(&rest, separator), field.at < field.end; width++)
        for (int column = 0; column < COLUMNS; column++)
            if (t->columns[column] == width) fields[column] = field;
    if (width < 2 || width != t->width)
        return wm_fail_line(line, "expected %d fields, with a k-mer and its level, but %s has %d",
                            (int)wm_max(t->width, 2), wm_span_quote(line->text).text, width);

    int64_t kmer = 0;
    wm_status status = read_kmer(t, line, fields[KMER], &kmer);
    if (status != WM_OK) return status;
    if (!isnan(t->levels[kmer]))
        return wm_fail_line(line, "%s has a row already", wm_span_quote(fields[KMER]).text);
    t->rows++;
    status = read_value(line, fields[LEVEL], LEVEL, &t->levels[kmer]);
    if (status == WM_OK && t->deviations)
        status = read_value(line, fields[DEVIATION], DEVIATION, &t->deviations[kmer]);
    return status;
}

static wm_status take_line(void *user, const wm_line *line) {
    table *t = user;
    const char separator = separator_of(line->text);
    wm_span text = line->text, rest = text, first = wm_take_field(&rest, separator);
    if (first.at == first.end || wm_span_starts(first, "sep=")) return WM_OK; /* from a spreadsheet */
    if (*first.at == '#') {
        text.at = rest.at = first.at + 1;
        first = wm_take_field(&rest, separator);
        const wm_span second = wm_take_field(&rest, separator);
        read_comment(t->model, first, second);
        if (t->width > 0 || column_named(first) != KMER || column_named(second) == ABSENT) return WM_OK;
    }
    if (t->width > 0) return read_row(t, line, separator);
    if (!read_layout(t, text, separator)) return read_row(t, line, separator);
    if (t->columns[LEVEL] != ABSENT) return WM_OK;
    return wm_fail_line(line, "the heading %s names no column level_mean", wm_span_quote(text).text);
}

static wm_status check_table(void *user, const wm_source *source) {
    const table *t = user;
    if (!t->levels) return wm_fail(source->ctx, WM_EFORMAT, "%s: it has no k-mers", source->path);
    const int k = t->model->info.k;
    bool varied = false;
    for (int64_t kmer = 0; kmer < kmer_count(t); kmer++) {
        varied |= t->levels[kmer] != t->levels[0];
        if (!isnan(t->levels[kmer])) continue;
        char letters[LONGEST_KMER + 1] = "";
        for (int i = 0; i < k; i++) letters[i] = "ACGT"[kmer >> 2 * (k - 1 - i) & 3];
        return wm_fail(source->ctx, WM_EFORMAT,
                       "%s: it has %" PRId64 " of the %" PRId64 " %d-mers; the first that it lacks is %s",
                       source->path, t->rows, kmer_count(t), k, letters);
    }
    return varied ? WM_OK : wm_fail(source->ctx, WM_EFORMAT, "%s: all its levels are equal", source->path);
}

wm_status wm_pore_model_read(wm_context *ctx, const char *path, wm_pore_model **out) {
    static const wm_line_reader reader = {"the pore model", LONGEST_LINE, take_line, check_table};
    *out = NULL;
    table t = {0};
    wm_status status = wm_alloc_zeroed(ctx, 1, sizeof *t.model, &t.model);
    if (status != WM_OK) return status;
    t.model->info.kit = t.model->kit;
    status = wm_read_lines(ctx, path, &reader, &t);
    if (status == WM_OK)
        *out = t.model;
    else
        wm_pore_model_free(t.model);
    return status;
}

void wm_pore_model_free(wm_pore_model *model) {
    if (model) wm_free(model->info.levels);
    wm_free(model);
}

const wm_pore_model_info *wm_pore_model_describe(const wm_pore_model *model) { return &model->info; }
