#include "series/input.h"

#include <inttypes.h>

#include "files.h"
#include "hash.h"
#include "sharding.h"
#include "text.h"
#include "values.h"

/* ---- Options ---- */

static exit_code read_type(const option *o, const char *text, void *field) {
    for (int kind = WM_INT; kind <= WM_FLOAT; kind++) {
        for (int bits = 8; bits <= 64; bits *= 2) {
            const wm_type type = {(uint8_t)kind, (uint8_t)bits, 1};
            if (!wm_type_name(type) || strcmp(wm_type_name(type), text) != 0) continue;
            *(wm_type *)field = type;
            return EXIT_OK;
        }
    }
    return fail(EXIT_USAGE, "--%s takes int8 to int64, uint8 to uint64, or float16 to float64, not '%s'",
                o->name, text);
}

/* The library says which characters will do. */
static exit_code read_character(const option *o, const char *text, void *field) {
    static const char *const names[][2] = {{"tab", "\t"},  {"\\t", "\t"},      {"space", " "},
                                           {"comma", ","}, {"semicolon", ";"}, {"point", "."}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(text, names[i][0]) == 0) text = names[i][1];
    if (text[1]) return fail(EXIT_USAGE, "--%s takes %s, not '%s'", o->name, o->value, text);
    *(int32_t *)field = (unsigned char)*text;
    return EXIT_OK;
}

static exit_code read_amount(const option *o, const char *text, void *field) {
    const exit_code code = read_long(o, text, field);
    if (code != EXIT_OK || *(int64_t *)field >= o->least) return code;
    return fail(EXIT_USAGE, "--%s takes %d or more, not '%s'", o->name, o->least, text);
}

#define FIELD(name) offsetof(wm_series_file_options, name)

static const option OPTIONS[] = {
    {"input-format", "npy|raw|ts|ucr|table", read_choice, FIELD(format), .least = WM_SERIES_FORMAT_NPY,
     .help = "The kind of file. ucr is a table with a label and a series in each row."},
    {"layout", "rows|columns|channels", read_choice, FIELD(layout), .least = WM_SERIES_LAYOUT_ROWS,
     .help = "A series in each row, a series down each column, or a channel down each column."},
    {"columns", "LIST", read_text, FIELD(columns),
     .help = "The columns of values, by name or by number from 1: x,y,z or 2-5 or 3-."},
    {"label", "COLUMN|none", read_text, FIELD(label),
     .help = "The column of labels. With --layout channels, rows that share a label make a series."},
    {"has-header", "no|yes", read_choice, FIELD(header), .least = WM_SERIES_HEADER_ABSENT,
     .help = "Whether the first row names the columns."},
    {"delimiter", "C|tab|space", read_character, FIELD(delimiter), .help = "What lies between cells."},
    {"decimal", "point|comma", read_character, FIELD(decimal), .help = "The decimal mark."},
    {"skip", "N", read_amount, FIELD(skip),
     .help = "Pass over N lines of a table, or N bytes of raw binary."},
    {"dtype", "TYPE", read_type, FIELD(type),
     .help = "The type of raw items, such as int16. Text is float64 unless this is float32, which is "
             "computed faster."},
    {"channels", "N", read_amount, FIELD(channels), .least = 1,
     .help = "The channels of raw binary. The default is 1."},
    {"length", "N", read_amount, FIELD(length), .least = 1,
     .help = "The samples in each series of raw binary. The default is all."},
    {0},
};

option_group shared_file_options(series_inputs *in, const char *title) {
    return (option_group){title, OPTIONS, &in->shared, NULL};
}

option_group own_file_options(series_inputs *in, int input, const char *prefix) {
    return (option_group){"", OPTIONS, &in->own[input], prefix};
}

static wm_series_file_options options_for(const series_inputs *in, int input, wm_series_role role) {
    const wm_series_file_options *own = &in->own[input], *shared = &in->shared;
#define EITHER(field) .field = own->field ? own->field : shared->field
    return (wm_series_file_options){
        sizeof *own,     .role = (int32_t)role, .type = own->type.bits ? own->type : shared->type,
        EITHER(format),  EITHER(layout),        EITHER(header),
        EITHER(decimal), EITHER(delimiter),     EITHER(skip),
        EITHER(length),  EITHER(channels),      EITHER(columns),
        EITHER(label),
    };
#undef EITHER
}

/* ---- Loading ---- */

int64_t longest_series(const wm_series_file *file) {
    int64_t longest = 0;
    for (int64_t i = 0; i < file->count; i++)
        if (series_length(file, i) > longest) longest = series_length(file, i);
    return longest;
}

static uint64_t hash_series(const wm_series_file *file) {
    const wm_array *values = file->series.values;
    const int64_t *offsets = file->series.offsets->data;
    uint64_t hash = hash_word(hash_text(0, wm_type_name(values->type)), (uint64_t)file->channels);
    hash = hash_bytes(hash, offsets, (file->count + 1) * (int64_t)sizeof *offsets);
    hash = hash_bytes(hash, values->data, offsets[file->count] * file->channels * (values->type.bits / 8));
    for (int64_t i = 0; file->labels && i < file->count; i++) hash = hash_text(hash, file->labels[i]);
    return hash_word(hash, file->labels != NULL);
}

static wm_status read_input(job *j, series_inputs *in, int input, wm_series_role role) {
    const wm_series_file_options options = options_for(in, input, role);
    const double start = seconds_now();
    const wm_status status = wm_series_file_read(j->ctx, in->paths[input], &options, &in->files[input]);
    if (status != WM_OK) return status;
    const wm_series_file *f = in->files[input];
    job_note(j, "%s: %s", f->series.name, f->description);
    job_note(j, "%s: %" PRId64 " series of up to %" PRId64 " samples, %" PRId64 " %s of %s, read in %.3f s",
             f->series.name, f->count, longest_series(f), f->channels,
             f->channels == 1 ? "channel" : "channels", wm_type_name(f->series.values->type),
             seconds_now() - start);
    if (f->count == 0) job_warn(j, "%s has no series", f->series.name);
    if (is_sharded(j)) in->fingerprints[input] = hash_series(f);
    return WM_OK;
}

static exit_code check_channels(job *j, const wm_series_file *a, const wm_series_file *b) {
    if (!b || a->channels == b->channels || a->count == 0 || b->count == 0) return EXIT_OK;
    return job_fail(j,
                    "the numbers of channels differ: %s has %" PRId64 " and %s has %" PRId64
                    "; --verbose shows how they were read, and --layout and --columns change that",
                    a->series.name, a->channels, b->series.name, b->channels);
}

exit_code load_inputs(job *j, series_inputs *in, const wm_series_role *roles) {
    const int count = in->paths[1] ? 2 : 1;
    exit_code code = job_start_devices(j, in->paths, count);
    if (code != EXIT_OK) return code;
    wm_status status = WM_OK;
    for (int i = 0; i < count && status == WM_OK; i++) status = read_input(j, in, i, roles[i]);
    code = job_await_devices(j);
    if (code == EXIT_OK) code = job_check(j, status);
    return code == EXIT_OK ? check_channels(j, in->files[0], in->files[1]) : code;
}

void free_inputs(series_inputs *in) {
    for (int i = 0; i < MOST_INPUTS; i++) wm_series_file_free(in->files[i]);
}

const wm_series *view_series(series_view *view, const wm_series_file *file, int64_t begin, int64_t end) {
    view->bounds = end - begin + 1;
    view->offsets = *file->series.offsets;
    view->offsets.data = (int64_t *)view->offsets.data + begin;
    view->offsets.shape = &view->bounds;
    view->series = (wm_series){file->series.values, &view->offsets, file->series.name};
    return &view->series;
}
