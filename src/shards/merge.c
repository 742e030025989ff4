/* The second reading: a heap of cursors gives the pieces in order, and their roles say which are copied. */
#include "shards/merge.h"

#include <stdio.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

enum { LEAST_WINDOW_BYTES = 64, MOST_WINDOW_BYTES = 256 << 10, ALL_WINDOWS_BYTES = 64 << 20 };

typedef struct merging {
    wm_merge *merge;
    wm_output *output;
    wm_cursor *cursors;
    char *windows;
    int64_t *heap, waiting; /* the cursors that have pieces left */

    int64_t key, hits; /* the latest key, and its hits so far */
    bool separated, copying;
    double rate;
} merging;

/* ---- The order ---- */

static bool comes_first(const merging *m, int64_t a, int64_t b) {
    const wm_cursor *x = &m->cursors[m->heap[a]], *y = &m->cursors[m->heap[b]];
    const int order = wm_compare_places(&x->head, &y->head);
    return order != 0 ? order < 0 : x->file->header.number < y->file->header.number;
}

static void sift_down(merging *m, int64_t at) {
    for (int64_t child = 2 * at + 1; child < m->waiting; at = child, child = 2 * at + 1) {
        child += child + 1 < m->waiting && comes_first(m, child + 1, child);
        if (!comes_first(m, child, at)) return;
        const int64_t lower = m->heap[at];
        m->heap[at] = m->heap[child];
        m->heap[child] = lower;
    }
}

static wm_status fail_changed(const wm_cursor *cursor) {
    return wm_fail(cursor->shelf->ctx, WM_EFORMAT, "%s: the shard changed during the merge",
                   cursor->file->name);
}

static wm_status advance(wm_cursor *cursor) {
    const wm_status status = wm_cursor_next(cursor);
    if (status != WM_OK || !wm_cursor_is_past_pieces(cursor)) return status;
    return cursor->checksum == cursor->file->checksum ? WM_OK : fail_changed(cursor);
}

/* ---- The roles ---- */

static bool is_copied(merging *m, const wm_piece_head *head) {
    const wm_shard_header *limits = &m->merge->files[0].header;
    if (head->key != m->key) m->hits = 0;
    m->key = head->key;
    const bool separated = m->separated;
    switch ((wm_shard_piece_role)head->role) {
    case WM_PIECE_MORE: return m->copying;
    case WM_PIECE_HIT: return m->hits++ < limits->max_hits;
    case WM_PIECE_NO_HITS: return m->hits == 0;
    case WM_PIECE_SEPARATOR: m->separated = true; return separated;
    case WM_PIECE_P_VALUE: return false;
    case WM_PIECE_ACCEPTED: return m->rate <= limits->max_rate;
    case WM_PIECE_REJECTED: return m->rate > limits->max_rate;
    case WM_PIECE_TEXT:
    case WM_PIECE_RATE: break;
    }
    return true;
}

/* The caller's locale may have another decimal mark, of any length. */
static wm_status print_rate(const merging *m) {
    char text[48];
    (void)snprintf(text, sizeof text, "%.6g", m->rate);
    const size_t mark = strcspn(text + 1, "0123456789e");
    if (mark > 0) {
        text[1] = '.';
        memmove(text + 2, text + 1 + mark, strlen(text + 1 + mark) + 1);
    }
    return wm_output_write(m->merge->shelf.ctx, m->output, text, (int64_t)strlen(text));
}

static wm_status merge_piece(merging *m, wm_cursor *cursor) {
    if (cursor->head.role == WM_PIECE_P_VALUE) {
        if (cursor->p_values >= m->merge->rate_count) return fail_changed(cursor);
        m->rate = m->merge->rates[cursor->p_values];
    }
    m->copying = is_copied(m, &cursor->head);
    const wm_status status = wm_cursor_take(cursor, NULL, m->copying ? m->output : NULL);
    return status == WM_OK && cursor->head.role == WM_PIECE_RATE ? print_rate(m) : status;
}

/* ---- The whole ---- */

static wm_status start_cursors(merging *m) {
    wm_merge *merge = m->merge;
    wm_context *ctx = merge->shelf.ctx;
    const int64_t share = wm_min(ALL_WINDOWS_BYTES, wm_memory_left(ctx) / 2) / merge->count;
    const int64_t window = wm_max(LEAST_WINDOW_BYTES, wm_min(share, MOST_WINDOW_BYTES));
    wm_status status = wm_alloc(ctx, merge->count, (size_t)window, &m->windows);
    for (int64_t i = 0; status == WM_OK && i < merge->count; i++) {
        m->cursors[i] = wm_cursor_start(&merge->shelf, &merge->files[i], m->windows + i * window, window);
        status = advance(&m->cursors[i]);
        if (!wm_cursor_is_past_pieces(&m->cursors[i])) m->heap[m->waiting++] = i;
    }
    for (int64_t at = m->waiting / 2; at > 0; at--) sift_down(m, at - 1);
    return status;
}

static wm_status merge_all(merging *m) {
    wm_status status = start_cursors(m);
    while (status == WM_OK && m->waiting > 0) {
        wm_cursor *cursor = &m->cursors[m->heap[0]];
        status = merge_piece(m, cursor);
        if (status == WM_OK) status = advance(cursor);
        if (wm_cursor_is_past_pieces(cursor)) m->heap[0] = m->heap[--m->waiting];
        sift_down(m, 0);
    }
    return status;
}

wm_status wm_merge_write(wm_context *ctx, wm_merge *merge, wm_output *output) {
    merge->shelf.ctx = ctx;
    merging m = {.merge = merge, .output = output};
    double bytes = 0;
    for (int64_t i = 0; i < merge->count; i++) bytes += (double)merge->files[i].size;
    wm_status status = wm_alloc(ctx, merge->count, sizeof *m.cursors, &m.cursors);
    if (status == WM_OK) status = wm_alloc(ctx, merge->count, sizeof *m.heap, &m.heap);
    if (status == WM_OK) {
        wm_progress_begin(ctx, "merging", bytes);
        status = wm_progress_end(ctx, merge_all(&m));
    }
    wm_free(m.cursors);
    wm_free(m.heap);
    wm_free(m.windows);
    return status;
}
