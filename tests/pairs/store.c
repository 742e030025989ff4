#include "pairs/store.h"

#include "scoring/samples.h"

struct stored {
    struct stored *earlier;
    void *on_host;
    wm_array *on_card;
};

static const wm_type BYTE = {WM_UINT, 8, 1};

store open_store(void) { return (store){test_context(), NULL}; }

void close_store(store *s) {
    while (s->latest) {
        struct stored *it = s->latest;
        s->latest = it->earlier;
        free(it->on_host);
        wm_array_free(it->on_card);
        free(it);
    }
    wm_context_free(s->ctx);
}

static void *new_block(store *s, wm_device device, int64_t size) {
    struct stored *it = allocate(1, sizeof *it);
    it->earlier = s->latest;
    s->latest = it;
    if (device.kind == WM_CPU) return it->on_host = allocate(size, 1);
    CHECK_OK(s->ctx, wm_array_create(s->ctx, device, BYTE, 1, &(int64_t){size ? size : 1}, &it->on_card));
    return it->on_card->data;
}

static void *copy_block(store *s, wm_device to, wm_device from, const void *data, int64_t size) {
    const wm_array source = {(void *)data, from, 1, BYTE, &size, NULL, 0};
    const wm_array copy = {new_block(s, to, size), to, 1, BYTE, &size, NULL, 0};
    CHECK_OK(s->ctx, wm_array_copy(s->ctx, &source, &copy));
    return copy.data;
}

void *place(store *s, wm_device device, const void *bytes, int64_t size) {
    if (!bytes) bytes = memset(new_block(s, HOST, size), 0x5a, (size_t)size);
    return copy_block(s, device, HOST, bytes, size);
}

void *fetch(store *s, wm_device device, const void *data, int64_t size) {
    return data ? copy_block(s, HOST, device, data, size) : NULL;
}

wm_hits fetch_hits(store *s, const wm_hits *hits) {
    const wm_device from = hits->device;
    const int64_t count = hits->count;
    wm_hits h = *hits;
    const int64_t **const wide[] = {&h.query,       &h.target,       &h.query_end, &h.target_end,
                                    &h.query_begin, &h.target_begin, &h.matches,   &h.mismatches,
                                    &h.gap_opens,   &h.gap_letters};
    for (int i = 0; i < COUNT_OF(wide); i++) *wide[i] = fetch(s, from, *wide[i], 8 * count);
    h.score = fetch(s, from, h.score, 4 * count);
    h.strand = fetch(s, from, h.strand, count);
    h.cigar_offsets = fetch(s, from, h.cigar_offsets, 8 * (count + 1));
    h.cigar = fetch(s, from, h.cigar, 4 * h.cigar_runs);
    h.device = HOST;
    return h;
}
