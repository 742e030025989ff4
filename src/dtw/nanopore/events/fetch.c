/* Bringing parts of a batch's levels and edges to the host. An array comes whole, and only the parts that are
 * wanted are copied out of the pinned ring. That is quicker than asking a card for each. */
#include <string.h>

#include "dtw/nanopore/events/events.h"
#include "runtime/arithmetic.h"

enum { ITEM_BYTES = 4 }; /* of a level, and of an edge */

typedef struct part {
    int64_t first, count;
} part;

/* No part begins before the last item of the one before. They are written end to end. */
typedef struct harvest {
    const part *next, *end;
    char *to;
} harvest;

static void pick(void *user, int64_t offset, const void *piece, int64_t bytes) {
    harvest *h = user;
    for (; h->next < h->end; h->next++) {
        const int64_t begin = wm_max(h->next->first * ITEM_BYTES - offset, 0);
        const int64_t end = (h->next->first + h->next->count) * ITEM_BYTES - offset;
        if (begin >= bytes) return;
        const int64_t taken = wm_min(end, bytes) - begin;
        memcpy(h->to, (const char *)piece + begin, (size_t)taken);
        h->to += taken;
        if (end > bytes) return;
    }
}

static wm_status gather(const wm_event_batch *batch, const void *array, const part *parts, int64_t count,
                        void *to) {
    wm_worker *worker = batch->loan.worker;
    harvest h = {parts, parts + count, to};
    const int64_t bytes = (parts[count - 1].first + parts[count - 1].count) * ITEM_BYTES;
    if (worker->card) return wm_download(worker, array, bytes, pick, &h);
    pick(&h, 0, array, bytes);
    return WM_OK;
}

wm_status wm_fetch_events(const wm_event_batch *batch, float *levels, int32_t *begins, int32_t *ends) {
    const int32_t count = batch->count;
    if (count == 0) return WM_OK;
    part *parts = NULL;
    wm_status status = wm_alloc(batch->loan.worker->ctx, count, sizeof *parts, &parts);
    if (status != WM_OK) return status;
    for (int32_t i = 0; i < count; i++) parts[i] = (part){batch->reads[i].start, batch->reads[i].count};
    if (levels) status = gather(batch, batch->levels, parts, count, levels);
    if (begins && status == WM_OK) status = gather(batch, batch->edges, parts, count, begins);
    if (ends && status == WM_OK) status = gather(batch, batch->edges + 1, parts, count, ends);
    wm_free(parts);
    return status;
}

wm_status wm_fetch_samples_of(const wm_event_batch *batch, wm_read_range *ranges) {
    const int64_t count = batch->count;
    if (count == 0) return WM_OK;
    part *parts = NULL;
    wm_status status = wm_alloc(batch->loan.worker->ctx, 2 * count, sizeof *parts, &parts);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i < count; i++) {
        parts[2 * i] = (part){batch->reads[i].start + ranges[i].begin, 1};
        parts[2 * i + 1] = (part){batch->reads[i].start + ranges[i].end, 1};
    }
    status = gather(batch, batch->edges, parts, 2 * count, ranges);
    for (int64_t i = 0; i < count; i++)
        if (ranges[i].begin == ranges[i].end) ranges[i] = (wm_read_range){0, 0};
    wm_free(parts);
    return status;
}
