#include <stdio.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "shards/layout.h"

struct wm_shard {
    wm_output *output;
    wm_piece_head last;
    uint32_t checksum;
    char facts[WM_MOST_FACT_BYTES + 1];
};

static wm_status make_header(wm_context *ctx, const wm_shard_options *given, wm_shard_header *out) {
    wm_shard_options o = WM_SHARD_OPTIONS;
    const wm_status status = WM_READ_OPTIONS(ctx, given, &o, max_rate);
    if (status != WM_OK) return status;
    const int64_t number = wm_min(o.part, WM_MAX_SHARDS) + 1; /* the file counts from 1 */
    *out =
        (wm_shard_header){.number = number, .count = o.parts, .max_hits = o.max_hits, .max_rate = o.max_rate};
    if (o.command) memcpy(out->command, o.command, strnlen(o.command, sizeof out->command));
    if (!wm_shard_header_is_possible(out))
        return wm_fail(ctx, WM_EINVAL,
                       "a shard needs a command of 1 to 11 small letters, up to %d parts, a part from 0 "
                       "and below that, and limits of 0 or more",
                       WM_MAX_SHARDS);
    wm_seal_header(&(wm_sealed_format)WM_SHARD_FORMAT, out);
    return WM_OK;
}

wm_status wm_shard_create(wm_context *ctx, wm_output *output, const wm_shard_options *options,
                          wm_shard **out) {
    *out = NULL;
    wm_shard_header header;
    wm_shard *shard = NULL;
    wm_status status = make_header(ctx, options, &header);
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof *shard, &shard);
    if (status != WM_OK) return status;
    *shard = (wm_shard){output, WM_BEFORE_PIECES, header.checksum, ""};
    status = wm_shard_add_fact(ctx, shard, "the version of warpmatch", wm_version());
    if (status == WM_OK) status = wm_output_write(ctx, output, &header, sizeof header);
    if (status == WM_OK)
        *out = shard;
    else
        wm_free(shard);
    return status;
}

static wm_status put_piece(wm_context *ctx, wm_shard *shard, wm_piece_head head, const char *bytes) {
    head.checksum = wm_checksum_head(shard->checksum, &head);
    shard->checksum = wm_checksum(head.checksum, bytes, head.size);
    shard->last = head;
    const wm_status status = wm_output_write(ctx, shard->output, &head, sizeof head);
    return status == WM_OK ? wm_output_write(ctx, shard->output, bytes, head.size) : status;
}

wm_status wm_shard_write(wm_context *ctx, wm_shard *shard, const wm_shard_piece *piece, const void *bytes,
                         int64_t size) {
    wm_piece_head head = {piece->key, piece->rank, (uint16_t)piece->role,
                          (uint16_t)wm_min(size, WM_MOST_PIECE_BYTES), 0};
    if (size < 0 || (size > 0 && !bytes) || head.role != piece->role ||
        (head.role == WM_PIECE_RATE && size > head.size) || !wm_piece_may_follow(&head, &shard->last))
        return wm_fail(ctx, WM_EINVAL, "a piece of a shard is out of order, or has a wrong role or size");
    for (const char *at = bytes ? bytes : "";; head.role = WM_PIECE_MORE) {
        head.size = (uint16_t)wm_min(size, WM_MOST_PIECE_BYTES);
        const wm_status status = put_piece(ctx, shard, head, at);
        at += head.size;
        size -= head.size;
        if (status != WM_OK || size == 0) return status;
    }
}

wm_status wm_shard_add_fact(wm_context *ctx, wm_shard *shard, const char *name, const char *value) {
    if (name[wm_printable_length(name)] || value[wm_printable_length(value)])
        return wm_fail(ctx, WM_EINVAL, "the facts of a shard must be printable ASCII");
    const size_t used = strlen(shard->facts), room = sizeof shard->facts - used;
    if (strlen(name) + strlen(value) + 2 >= room)
        return wm_fail(ctx, WM_ELIMIT, "the facts of a shard take over %d bytes", WM_MOST_FACT_BYTES);
    (void)snprintf(shard->facts + used, room, "%s\t%s\n", name, value);
    return WM_OK;
}

wm_status wm_shard_finish(wm_context *ctx, wm_shard *shard) {
    const wm_piece_head facts = {.role = WM_PIECE_FACTS, .size = (uint16_t)strlen(shard->facts)};
    const wm_status status = put_piece(ctx, shard, facts, shard->facts);
    return status == WM_OK ? put_piece(ctx, shard, (wm_piece_head){.role = WM_PIECE_END}, "") : status;
}

void wm_shard_free(wm_shard *shard) { wm_free(shard); }
