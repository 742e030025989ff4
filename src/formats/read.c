/* From a path to sets of sequences, whatever the file holds: all of it at once, or batch by batch. */
#include <inttypes.h>

#include "formats/foreign.h"
#include "formats/index.h"
#include "formats/parts.h"
#include "formats/pieces.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

struct wm_sequence_reader {
    wm_context *ctx;
    wm_source *source;
    int64_t file_size; /* negative if unknown */
    bool sample, ended, failed;
    int64_t records; /* handed out */

    wm_sequences *index; /* if the file is one, batches are views of it; otherwise they are parsed */
    wm_fastx parser;
    wm_builder builder;
    int64_t last_codes, last_header_bytes; /* of the latest batch, which the next is likely to resemble */

    char strings[]; /* the path, and then any other name for it */
};

/* ---- Opening ---- */

void wm_sequence_reader_free(wm_sequence_reader *reader) {
    if (!reader) return;
    wm_sequences_free(reader->index);
    wm_free(reader->parser.text.kept);
    wm_builder_release(&reader->builder);
    wm_source_free(reader->source);
    wm_free(reader);
}

static wm_status recognise(wm_sequence_reader *reader, bool qualities, wm_part part) {
    wm_status status = wm_text_decode(&reader->source);
    if (status == WM_OK) status = wm_source_fill(reader->source, WM_MAGIC_SIZE);
    if (status != WM_OK) return status;
    if (wm_is_index(reader->source)) return wm_index_read(reader->source, part, &reader->index);
    reader->builder.ctx = reader->ctx;
    reader->parser =
        (wm_fastx){.text = WM_TEXT(reader->source), .builder = &reader->builder, .qualities = qualities};
    return wm_refuse_foreign(reader->source);
}

/* The caller frees *out after a failure too. Of an index it opens only `part`. */
static wm_status open_reader(wm_context *ctx, const char *path, const wm_sequence_reader_options *options,
                             wm_part part, wm_sequence_reader **out) {
    const size_t path_size = strlen(path) + 1, name_size = options->name ? strlen(options->name) + 1 : 0;
    wm_status status = wm_alloc_zeroed(ctx, 1, sizeof **out + path_size + name_size, out);
    if (status != WM_OK) return status;
    wm_sequence_reader *reader = *out;
    reader->ctx = ctx;
    reader->file_size = wm_source_size(path);
    reader->sample = options->sample;
    status = wm_source_open(ctx, memcpy(reader->strings, path, path_size), &reader->source);
    if (status != WM_OK) return status;
    if (options->name) {
        const char *name = memcpy(reader->strings + path_size, options->name, name_size);
        for (wm_source *layer = reader->source; layer; layer = layer->below) layer->path = name;
    }
    return recognise(reader, options->qualities, part);
}

static wm_status check_path(wm_context *ctx, const char *path) {
    return path && *path ? WM_OK : wm_fail(ctx, WM_EINVAL, "the name of the sequence file is empty");
}

wm_status wm_sequence_reader_open(wm_context *ctx, const char *path,
                                  const wm_sequence_reader_options *options, wm_sequence_reader **out) {
    *out = NULL;
    wm_sequence_reader_options settled = WM_SEQUENCE_READER_OPTIONS;
    wm_status status = check_path(ctx, path);
    if (status == WM_OK) status = WM_READ_OPTIONS(ctx, options, &settled, name);
    if (status != WM_OK) return status;
    wm_progress_begin(ctx, "reading", -1);
    status = wm_progress_end(ctx, open_reader(ctx, path, &settled, WM_WHOLE, out));
    if (status != WM_OK) {
        wm_sequence_reader_free(*out);
        *out = NULL;
    }
    return status;
}

/* ---- Batches ---- */

static int64_t least_letters(const wm_sequence_reader *reader) {
    return reader->sample && reader->records == 0 ? WM_ALPHABET_SAMPLE : 0;
}

static wm_status parse_batch(wm_sequence_reader *reader, wm_quota quota, wm_sequences **out) {
    bool more = true;
    wm_status status = WM_OK;
    if (reader->records > 0 && !reader->ended)
        status = wm_builder_expect(&reader->builder, wm_min(reader->last_codes, quota.size),
                                   wm_min(reader->last_header_bytes, quota.size));
    if (status == WM_OK) status = wm_fastx_read(&reader->parser, quota, WM_PIECE_BYTES);
    while (status == WM_OK && more && reader->builder.codes.size < least_letters(reader))
        status = wm_fastx_next(&reader->parser, &more);
    if (status == WM_OK) status = wm_fastx_peek(&reader->parser, &more);
    reader->last_codes = reader->builder.codes.size;
    reader->last_header_bytes = reader->builder.headers.size;
    if (status == WM_OK) status = wm_builder_finish(&reader->builder, reader->source->path, out);
    if (status != WM_OK) return status;
    (*out)->first = reader->records;
    reader->ended = !more;
    return WM_OK;
}

/* It stops where parsing the same records would. */
static wm_status view_batch(wm_sequence_reader *reader, wm_quota quota, wm_sequences **out) {
    const wm_sequences *all = reader->index;
    const int64_t begin = reader->records;
    int64_t end = begin;
    for (; end < all->count; end++) {
        const int64_t letters = all->offsets[end] - all->offsets[begin];
        const int64_t size = letters + all->header_offsets[end] - all->header_offsets[begin];
        if ((end - begin >= quota.records || size >= quota.size) && letters >= least_letters(reader)) break;
    }
    reader->ended = end == all->count;
    return wm_sequences_slice(reader->ctx, all, begin, end, out);
}

/* Closes the stage of progress in which *out was read. */
static wm_status end_reading(wm_context *ctx, wm_status status, wm_sequences **out) {
    status = wm_progress_end(ctx, status);
    if (status != WM_OK) {
        wm_sequences_free(*out);
        *out = NULL;
    }
    return status;
}

wm_status wm_sequence_reader_next(wm_context *ctx, wm_sequence_reader *reader, int64_t records,
                                  int64_t letters, wm_sequences **out) {
    *out = NULL;
    if (!reader) return wm_fail(ctx, WM_EINVAL, "the reader is NULL");
    if (reader->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the reader was opened with another context");
    if (reader->failed)
        return wm_fail(ctx, WM_EINVAL, "%s: cannot read on after a failure", reader->source->path);
    if (records < 1 || letters < 1)
        return wm_fail(ctx, WM_EINVAL,
                       "cannot limit a batch to %" PRId64 " records and %" PRId64
                       " letters; both must be 1 or more",
                       records, letters);
    const wm_quota quota = {records, letters};
    wm_progress_begin(ctx, "reading", -1);
    wm_status status = reader->index ? view_batch(reader, quota, out) : parse_batch(reader, quota, out);
    status = end_reading(ctx, status, out);
    reader->failed = status != WM_OK;
    if (status == WM_OK) reader->records += (*out)->count;
    return status;
}

bool wm_sequence_reader_ended(const wm_sequence_reader *reader) { return reader->ended; }

double wm_sequence_reader_fraction(const wm_sequence_reader *reader) {
    if (reader->ended) return 1;
    if (reader->index) return reader->records ? (double)reader->records / (double)reader->index->count : 0;
    if (reader->file_size <= 0) return -1;
    const wm_source *file = reader->source;
    while (file->below) file = file->below;
    const int64_t position = wm_source_position(file);
    return position < reader->file_size ? (double)position / (double)reader->file_size : 1;
}

/* ---- The whole file, or one part ---- */

static wm_status take_all(wm_sequence_reader *reader, wm_sequences **out) {
    if (!reader->index) return parse_batch(reader, WM_NO_QUOTA, out);
    *out = reader->index;
    reader->index = NULL;
    return WM_OK;
}

static wm_status parse_twice(wm_sequence_reader *first, const char *path, wm_part part, wm_sequences **out) {
    wm_whole whole;
    wm_sequence_reader *second = NULL;
    wm_progress_extend(first->ctx, (double)first->file_size * (double)(part.number + 1) / (double)part.count);
    wm_status status = wm_measure_whole(&first->parser, &whole);
    if (status == WM_OK)
        status = open_reader(first->ctx, path, &(wm_sequence_reader_options)WM_SEQUENCE_READER_OPTIONS, part,
                             &second);
    if (status == WM_OK && second->index) status = wm_fail_changed(first->source);
    if (status == WM_OK) status = wm_parse_part(&second->parser, whole, part, out);
    wm_sequence_reader_free(second);
    return status;
}

static wm_status take_part(wm_sequence_reader *reader, const char *path, wm_part part, wm_sequences **out) {
    if (part.count == 1 || reader->index) return take_all(reader, out);
    if (wm_source_can_reopen(path)) return parse_twice(reader, path, part, out);
    const wm_status status = take_all(reader, out);
    if (status == WM_OK) wm_narrow_to_part(*out, part);
    return status;
}

wm_status wm_sequences_read_part(wm_context *ctx, const char *path, int64_t part, int64_t parts,
                                 wm_sequences **out) {
    *out = NULL;
    wm_status status = check_path(ctx, path);
    if (status == WM_OK) status = wm_check_part(ctx, (wm_part){part, parts});
    if (status != WM_OK) return status;
    wm_sequence_reader *reader = NULL;
    wm_progress_begin(ctx, "reading", (double)wm_source_size(path));
    status = open_reader(ctx, path, &(wm_sequence_reader_options)WM_SEQUENCE_READER_OPTIONS,
                         (wm_part){part, parts}, &reader);
    if (status == WM_OK) status = take_part(reader, path, (wm_part){part, parts}, out);
    wm_sequence_reader_free(reader);
    return end_reading(ctx, status, out);
}

wm_status wm_sequences_read(wm_context *ctx, const char *path, wm_sequences **out) {
    return wm_sequences_read_part(ctx, path, 0, 1, out);
}
