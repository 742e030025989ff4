#include "formats/sealed.h"

#include <assert.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <zlib.h>

#include <warpmatch/output.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

enum { CHECKSUM_SIZE = sizeof(uint32_t), CHECKSUM_AT = WM_SEALED_HEADER_SIZE - CHECKSUM_SIZE };

uint32_t wm_checksum(uint32_t checksum, const void *bytes, int64_t size) {
    return (uint32_t)crc32_z(checksum, bytes, (size_t)size);
}

static int64_t blocks_in(int64_t body_size) { return wm_divide_up(body_size, WM_SEALED_BLOCK); }

/* ---- Writing ---- */

struct wm_sealer {
    wm_context *ctx;
    wm_output *output;
    uint32_t *checksums;
    int64_t written; /* of the body */
};

wm_status wm_sealer_write(wm_sealer *sealer, const void *bytes, int64_t size) {
    wm_status status = WM_OK;
    for (const char *at = bytes; size > 0 && status == WM_OK;) {
        const int64_t piece = wm_min(size, WM_SEALED_BLOCK - sealer->written % WM_SEALED_BLOCK);
        uint32_t *checksum = &sealer->checksums[sealer->written / WM_SEALED_BLOCK];
        *checksum = wm_checksum(*checksum, at, piece);
        status = wm_output_write(sealer->ctx, sealer->output, at, piece);
        if (status == WM_OK) status = wm_progress_add(sealer->ctx, (double)piece);
        sealer->written += piece;
        at += piece;
        size -= piece;
    }
    return status;
}

void wm_seal_header(const wm_sealed_format *format, void *fields) {
    char *header = fields;
    memcpy(header, format->magic, WM_MAGIC_SIZE);
    memcpy(header + WM_MAGIC_SIZE, &format->version, sizeof format->version);
    const uint32_t checksum = wm_checksum(0, header, CHECKSUM_AT);
    memcpy(header + CHECKSUM_AT, &checksum, sizeof checksum);
}

wm_status wm_sealed_save(wm_context *ctx, const wm_sealed_format *format, const char *path, void *header,
                         int64_t body_size, wm_status (*write_body)(wm_sealer *sealer, const void *user),
                         const void *user) {
    wm_seal_header(format, header);
    wm_sealer sealer = {.ctx = ctx};
    wm_status status = wm_alloc_zeroed(ctx, blocks_in(body_size), CHECKSUM_SIZE, &sealer.checksums);
    if (status == WM_OK) status = wm_output_open(ctx, path, &sealer.output);
    if (status == WM_OK) {
        /* The stage ends before the commit, so that a call which reports a cancellation has changed nothing.
         */
        wm_progress_begin(ctx, "writing", (double)body_size);
        status = wm_output_write(ctx, sealer.output, header, WM_SEALED_HEADER_SIZE);
        if (status == WM_OK) status = write_body(&sealer, user);
        assert(status != WM_OK || sealer.written == body_size);
        if (status == WM_OK)
            status =
                wm_output_write(ctx, sealer.output, sealer.checksums, blocks_in(body_size) * CHECKSUM_SIZE);
        status = wm_progress_end(ctx, status);
    }
    if (status == WM_OK) status = wm_output_commit(ctx, sealer.output);
    wm_output_free(sealer.output);
    wm_free(sealer.checksums);
    return status;
}

/* ---- Reading ---- */

wm_status wm_sealed_fail(const wm_sealed *file, const char *cause) {
    return wm_fail(file->source->ctx, WM_EFORMAT, "%s: the %s is damaged (%s); copy it again, or rebuild it",
                   file->source->path, file->format->noun, cause);
}

static wm_status fail_truncated(const wm_sealed *file, int64_t size) {
    return wm_fail(file->source->ctx, WM_EFORMAT,
                   "%s: the %s is truncated after %" PRId64 " bytes; copy it again, or rebuild it",
                   file->source->path, file->format->noun, size);
}

static uint32_t word_at(const char *place) {
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    return word;
}

wm_status wm_sealed_read_header(const wm_sealed *file, void *header) {
    wm_source *source = file->source;
    const wm_sealed_format *format = file->format;
    const wm_status status = wm_source_fill(source, WM_SEALED_HEADER_SIZE);
    if (status != WM_OK) return status;
    if (wm_source_available(source) < WM_SEALED_HEADER_SIZE)
        return fail_truncated(file, wm_source_available(source));
    memcpy(header, source->next, WM_SEALED_HEADER_SIZE);
    if (!wm_source_has(source, format->magic, WM_MAGIC_SIZE))
        return wm_sealed_fail(file, "it was probably copied as text");
    if (word_at(source->next + CHECKSUM_AT) != wm_checksum(0, header, CHECKSUM_AT))
        return wm_sealed_fail(file, "the checksum of its header is wrong");
    const uint32_t version = word_at(source->next + WM_MAGIC_SIZE);
    if (version > format->version)
        return wm_fail(source->ctx, WM_EFORMAT,
                       "%s: the %s has format version %" PRIu32 ", and this warpmatch reads up to %" PRIu32
                       "; upgrade warpmatch, or rebuild the %s",
                       source->path, format->noun, version, format->version, format->noun);
    return version == 0 ? wm_sealed_fail(file, "its header is impossible") : WM_OK;
}

/* Reads the `size` bytes expected, and sets file->size to the number there are, or to any more than that. */
static wm_status load(wm_sealed *file, int64_t size) {
    wm_source *source = file->source;
    wm_status status = wm_source_load(source, size, &file->image, &file->size);
    if (status == WM_OK) status = wm_source_fill(source, 1);
    file->size += wm_source_available(source);
    return status;
}

wm_status wm_sealed_obtain(wm_sealed *file, int64_t body_size) {
    const int64_t size = WM_SEALED_HEADER_SIZE + body_size + blocks_in(body_size) * CHECKSUM_SIZE;
    int64_t mapped_size = 0;
    file->image = wm_source_map(file->source, &mapped_size);
    file->mapped = file->image != NULL;
    file->size = file->mapped ? mapped_size : 0;
    file->body_size = body_size;
    const wm_status status = file->mapped ? WM_OK : load(file, size);
    if (status != WM_OK || file->size == size) return status;
    return file->size < size ? fail_truncated(file, file->size)
                             : wm_sealed_fail(file, "something follows its end");
}

void wm_sealed_release(wm_sealed *file) {
    if (file->mapped)
        munmap(file->image, (size_t)file->size);
    else
        wm_free(file->image);
    file->image = NULL;
    file->mapped = false;
}

typedef struct verifier {
    const wm_sealed *file;
    wm_inspector inspect;
    const void *user;
    int64_t first_block;
} verifier;

static wm_status verify_block(void *user, int64_t item, int thread) {
    (void)thread;
    const verifier *job = user;
    const wm_sealed *file = job->file;
    const int64_t block = job->first_block + item;
    const char *body = wm_sealed_body(file);
    const int64_t begin = block * WM_SEALED_BLOCK, end = wm_min(begin + WM_SEALED_BLOCK, file->body_size);
    if (word_at(body + file->body_size + block * CHECKSUM_SIZE) != wm_checksum(0, body + begin, end - begin))
        return wm_sealed_fail(file, "a checksum is wrong");
    const wm_status status = job->inspect ? job->inspect(job->user, begin, end) : WM_OK;
    const int64_t uncounted = file->mapped ? end - begin : 0; /* loading counted the bytes as it read them */
    return status == WM_OK ? wm_progress_add(file->source->ctx, (double)uncounted) : status;
}

wm_status wm_sealed_verify_part(const wm_sealed *file, int64_t begin, int64_t end, wm_inspector inspect,
                                const void *user) {
    const double bytes_per_second = 2e9;
    wm_context *ctx = file->source->ctx;
    const int threads = wm_threads_for(ctx, (double)(end - begin) / bytes_per_second);
    const int64_t first = begin / WM_SEALED_BLOCK;
    return wm_parallel_for(ctx, threads, blocks_in(end) - first, verify_block,
                           &(verifier){file, inspect, user, first});
}

wm_status wm_sealed_verify(const wm_sealed *file, wm_inspector inspect, const void *user) {
    return wm_sealed_verify_part(file, 0, file->body_size, inspect, user);
}
