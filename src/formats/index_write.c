/* Saving an index. It is written front to back, so it can go down a pipe. */
#include <warpmatch/output.h>

#include "formats/index.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

typedef struct writer {
    wm_context *ctx;
    wm_output *output;
    uint32_t *checksums;
    int64_t written; /* of the body */
} writer;

static wm_status write_body(writer *to, const void *bytes, int64_t size) {
    wm_status status = WM_OK;
    for (const char *at = bytes; size > 0 && status == WM_OK;) {
        const int64_t room = WM_INDEX_BLOCK - to->written % WM_INDEX_BLOCK, piece = size < room ? size : room;
        uint32_t *checksum = &to->checksums[to->written / WM_INDEX_BLOCK];
        *checksum = wm_index_checksum(*checksum, at, piece);
        status = wm_output_write(to->ctx, to->output, at, piece);
        if (status == WM_OK) status = wm_progress_add(to->ctx, (double)piece);
        to->written += piece;
        at += piece;
        size -= piece;
    }
    return status;
}

/* A slice's offsets are moved to start at 0. */
static wm_status write_offsets(writer *to, const int64_t *offsets, int64_t count) {
    enum { BATCH = 1024 };
    int64_t moved[BATCH];
    wm_status status = WM_OK;
    for (int64_t done = 0; done < count && status == WM_OK; done += BATCH) {
        const int64_t batch = count - done < BATCH ? count - done : BATCH;
        for (int64_t i = 0; i < batch; i++) moved[i] = offsets[done + i] - offsets[0];
        status = write_body(to, moved, batch * (int64_t)sizeof *moved);
    }
    return status;
}

static wm_index_header describe(const wm_sequences *set) {
    /* A slice knows only its whole set's letters, and the file must not depend on those. */
    const wm_seq all = {set->codes + set->offsets[0], wm_sequences_total_length(set)};
    wm_index_header header = {.version = WM_INDEX_VERSION,
                              .letters_seen = wm_letters_in(all, ~set->letters_seen) & set->letters_seen,
                              .count = set->count,
                              .letters = all.length,
                              .header_bytes = set->header_offsets[set->count] - set->header_offsets[0],
                              .longest = set->longest};
    memcpy(header.magic, WM_INDEX_MAGIC, sizeof header.magic);
    header.checksum = wm_index_checksum(0, &header, offsetof(wm_index_header, checksum));
    return header;
}

static wm_status write_index(writer *to, const wm_index_header *header, const wm_sequences *set) {
    wm_status status = wm_output_write(to->ctx, to->output, header, sizeof *header);
    if (status == WM_OK) status = write_offsets(to, set->offsets, set->count + 1);
    if (status == WM_OK) status = write_offsets(to, set->header_offsets, set->count + 1);
    if (status == WM_OK) status = write_body(to, set->codes + set->offsets[0], header->letters);
    if (status == WM_OK) status = write_body(to, set->headers + set->header_offsets[0], header->header_bytes);
    if (status != WM_OK) return status;
    return wm_output_write(to->ctx, to->output, to->checksums,
                           wm_index_blocks(header) * (int64_t)sizeof *to->checksums);
}

wm_status wm_sequences_save(wm_context *ctx, const wm_sequences *set, const char *path) {
    if (!set) return wm_fail(ctx, WM_EINVAL, "the set to save is NULL");
    for (int64_t i = 0; i < set->count; i++)
        if (wm_sequences_qualities(set, i))
            return wm_fail(ctx, WM_EINVAL, "an index cannot hold qualities; read the file without them");
    const wm_index_header header = describe(set);
    writer to = {.ctx = ctx};
    wm_status status = wm_alloc_zeroed(ctx, wm_index_blocks(&header), sizeof *to.checksums, &to.checksums);
    if (status == WM_OK) status = wm_output_open(ctx, path, &to.output);
    if (status == WM_OK) {
        /* The stage ends before the commit, so that a call which reports a cancellation has changed nothing.
         */
        wm_progress_begin(ctx, "writing", (double)wm_index_body_size(&header));
        status = wm_progress_end(ctx, write_index(&to, &header, set));
    }
    if (status == WM_OK) status = wm_output_commit(ctx, to.output);
    wm_output_free(to.output);
    wm_free(to.checksums);
    return status;
}
