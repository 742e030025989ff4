/* Reading a plain FASTA or FASTQ file on several threads.
 *
 * The file is cut before lines that look like headers, and each piece goes through the ordinary reader as a
 * file of its own. A cut may be wrong, since a line of qualities can look like anything, but then the piece
 * before it ends within a record and fails. So pieces are right up to the first that fails. From there one
 * thread reads on: it passes the wrong cut or the very long record, or reports the fault with its place. */
#include "formats/pieces.h"

#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/threads.h"

enum {
    MOST_PIECES = 32, /* in a batch, which bounds the memory held twice */
    PIECES_PER_THREAD = 2,
    SHARE_OF_BUDGET = 8, /* a batch may be this part of what the budget has left */
    NO_CUT = -1
};

typedef struct piece {
    int64_t begin, end; /* in the file */
    bool parsed;
    int64_t lines;
    wm_builder records;
    wm_builder_slot slot; /* where they go in the whole */
} piece;

typedef struct batch {
    wm_fastx *reader;
    wm_quota quota;
    int64_t piece_bytes;
    int count;
    piece pieces[MOST_PIECES];
} batch;

/* ---- Cutting ---- */

/* Passes the rest of the line, and gives the position of the next one that seems to start a record. In FASTQ
 * that is a line with '@' two above one with '+'. */
static int64_t find_header(wm_text *text, bool fastq) {
    int64_t one_above = NO_CUT, two_above = NO_CUT;
    for (;;) {
        wm_text_skip_rest(text);
        wm_text_end_line(text);
        const int byte = wm_text_peek(text);
        if (byte == WM_END) return NO_CUT;
        if (byte == '>' && !fastq) return text->line_start;
        if (byte == '+' && two_above != NO_CUT) return two_above;
        two_above = one_above;
        one_above = byte == '@' ? text->line_start : NO_CUT;
    }
}

/* A piece is at most twice its usual size, so that a chromosome is never held twice. */
static int64_t find_cut(const batch *b, int64_t begin) {
    wm_source *source = NULL;
    const int64_t from = begin + b->piece_bytes;
    if (wm_source_open_range(b->reader->text.source, from, from + b->piece_bytes, &source) != WM_OK)
        return NO_CUT;
    const int64_t cut = find_header(&(wm_text)WM_TEXT(source), b->reader->fastq);
    wm_source_free(source);
    return cut;
}

static void cut_pieces(batch *b, int wanted) {
    int64_t begin = wm_source_position(b->reader->text.source);
    for (b->count = 0; b->count < wanted; b->count++) {
        piece *p = &b->pieces[b->count];
        p->begin = begin;
        p->end = begin = find_cut(b, begin);
        if (p->end == NO_CUT) break;
    }
}

/* ---- A batch ---- */

static wm_status parse_piece(void *user, int64_t item, int thread) {
    (void)thread;
    batch *b = user;
    piece *p = &b->pieces[item];
    wm_source *source = NULL;
    wm_status status = wm_source_open_range(b->reader->text.source, p->begin, p->end, &source);
    wm_fastx reader = {.text = WM_TEXT(source), .builder = &p->records, .qualities = b->reader->qualities};
    wm_builder_clear(&p->records);
    if (status == WM_OK) status = wm_builder_reserve(&p->records, p->end - p->begin);
    for (bool found = true; found && status == WM_OK;) status = wm_fastx_next(&reader, &found);
    if (status == WM_OK) wm_builder_survey(&p->records);
    p->parsed = status == WM_OK;
    p->lines = reader.text.line - 1;
    wm_free(reader.text.kept);
    wm_source_free(source);
    return status == WM_ECANCELED ? status : WM_OK;
}

static bool fits(const batch *b, const wm_builder *part) {
    const wm_builder *whole = b->reader->builder;
    return whole->count + part->count <= wm_min(b->quota.records, WM_MAX_SEQUENCES) &&
           wm_builder_size(whole) + wm_builder_size(part) <= b->quota.size;
}

/* Keeps the leading pieces that were parsed and have room in the whole. */
static void place_pieces(batch *b) {
    wm_builder *whole = b->reader->builder;
    int placed = 0;
    for (piece *p = b->pieces; placed < b->count; p++, placed++)
        if (!p->parsed || !fits(b, &p->records) ||
            wm_builder_make_slot(whole, &p->records, &p->slot) != WM_OK)
            break;
    b->count = placed;
}

static wm_status copy_piece(void *user, int64_t item, int thread) {
    (void)thread;
    const batch *b = user;
    wm_builder_fill_slot(b->reader->builder, &b->pieces[item].records, b->pieces[item].slot);
    return WM_OK;
}

static wm_status pass_pieces(const batch *b) {
    wm_text *text = &b->reader->text;
    for (const piece *p = b->pieces; p < b->pieces + b->count; p++) {
        b->reader->records += p->records.count;
        text->line += p->lines;
        text->line_start = p->end;
    }
    return wm_source_seek(text->source, text->line_start);
}

/* Takes up to `wanted` pieces, and leaves their number in b->count. */
static wm_status read_batch(batch *b, int wanted) {
    wm_context *ctx = b->reader->builder->ctx;
    cut_pieces(b, wanted);
    wm_status status = wm_parallel_for(ctx, wm_threads(ctx), b->count, parse_piece, b);
    if (status != WM_OK) return status;
    place_pieces(b);
    status = wm_parallel_for(ctx, wm_threads(ctx), b->count, copy_piece, b);
    return status == WM_OK && b->count > 0 ? pass_pieces(b) : status;
}

/* ---- Filling the quota ---- */

/* How many more pieces the quota has room for, if the records to come are like those so far. */
static double pieces_allowed(const batch *b) {
    const wm_fastx *reader = b->reader;
    const int64_t count = reader->builder->count, size = wm_builder_size(reader->builder);
    const double by_records = (double)(b->quota.records - count);
    const double by_size = (double)(b->quota.size - size) / (double)size * (double)count;
    const double record_bytes = (double)wm_source_position(reader->text.source) / (double)reader->records;
    return (by_records < by_size ? by_records : by_size) * record_bytes / (double)b->piece_bytes;
}

static int pieces_wanted(const batch *b) {
    wm_context *ctx = b->reader->builder->ctx;
    const int64_t affordable = wm_memory_left(ctx) / SHARE_OF_BUDGET / b->piece_bytes;
    const int most =
        (int)wm_min(wm_min((int64_t)PIECES_PER_THREAD * wm_threads(ctx), MOST_PIECES), affordable);
    const double allowed = pieces_allowed(b);
    if (allowed < 0) return 0;
    return allowed < most ? (int)allowed : most;
}

/* Goes on until a batch falls short. */
static wm_status read_batches(wm_fastx *reader, wm_quota quota, int64_t piece_bytes) {
    batch b = {.reader = reader, .quota = quota, .piece_bytes = piece_bytes};
    for (int i = 0; i < MOST_PIECES; i++) b.pieces[i].records.ctx = reader->builder->ctx;
    wm_status status = WM_OK;
    for (bool full = true; full && status == WM_OK;) {
        const int wanted = pieces_wanted(&b);
        if (wanted < 2) break;
        status = read_batch(&b, wanted);
        full = b.count == wanted;
    }
    for (int i = 0; i < MOST_PIECES; i++) wm_builder_release(&b.pieces[i].records);
    return status;
}

wm_status wm_fastx_read(wm_fastx *reader, wm_quota quota, int64_t piece_bytes) {
    const wm_source *source = reader->text.source;
    const bool divisible = wm_threads(source->ctx) > 1 && wm_source_plain_size(source) > 2 * piece_bytes;
    int64_t next_try = divisible ? 0 : INT64_MAX;
    while (reader->builder->count < quota.records && wm_builder_size(reader->builder) < quota.size) {
        bool found = false;
        wm_status status = wm_fastx_next(reader, &found);
        if (status == WM_OK && found && wm_source_position(source) >= next_try) {
            status = read_batches(reader, quota, piece_bytes);
            /* Where batches keep failing, this much work between them makes up for the waste. */
            next_try = wm_source_position(source) + MOST_PIECES * piece_bytes;
        }
        if (status != WM_OK || !found) return status;
    }
    return WM_OK;
}
