/* Events for the caller. Each batch writes its own where they would lie if all reads gave their most, and the
 * gaps are closed at the end. */
#include <string.h>

#include "dtw/nanopore/events/events.h"
#include "dtw/sets/load.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"

/* Of a batch, on the host, for each read. */
enum { LISTING_BYTES = 64 };

/* Where a batch begins, among the reads and the room for their events. */
typedef struct border {
    int64_t read, room;
} border;

typedef struct finding {
    wm_context *ctx;
    const wm_reads *reads;
    wm_event_rules rules;

    border *borders; /* one more than there are batches */
    int64_t batches, capacity;

    int64_t *offsets; /* until the gaps are closed, offsets[i + 1] is the count of read i */
    int32_t *begin, *end;
    float *level;
} finding;

static int64_t most_events(const finding *f, int64_t read) {
    return wm_most_events(&f->rules, wm_read_at(f->reads, read).length);
}

static wm_status add_border(finding *f, int64_t index, border b) {
    const wm_status status = wm_reserve(f->ctx, index + 1, sizeof b, &f->borders, &f->capacity);
    if (status == WM_OK) f->borders[index] = b;
    return status;
}

static wm_status plan_batches(finding *f, wm_crew crew, int64_t room) {
    const int64_t most_bytes = wm_batch_room(crew), share = room / wm_crew_appetite(crew) + 1;
    border next = {0, 0};
    wm_status status = add_border(f, 0, next);
    while (next.read < f->reads->count && status == WM_OK) {
        const border first = next;
        for (int64_t bytes = 0; next.read < f->reads->count && next.room - first.room < share; next.read++) {
            bytes += wm_event_bytes(&f->rules, wm_read_at(f->reads, next.read).length) + LISTING_BYTES;
            if (bytes > most_bytes && next.read > first.read) break;
            next.room += most_events(f, next.read);
        }
        status = add_border(f, ++f->batches, next);
    }
    return status;
}

static wm_status find_batch(void *user, int64_t batch, wm_worker *worker) {
    const finding *f = user;
    const border first = f->borders[batch], next = f->borders[batch + 1];
    wm_event_batch events = {0};
    wm_status status =
        wm_segment_reads(worker, &f->rules, f->reads, first.read, (int32_t)(next.read - first.read), &events);
    if (status == WM_OK)
        status = wm_fetch_events(&events, f->level + first.room, f->begin + first.room, f->end + first.room);
    for (int32_t i = 0; i < events.count; i++) f->offsets[first.read + i + 1] = events.reads[i].count;
    wm_event_batch_free(&events);
    return status == WM_OK ? wm_progress_add(f->ctx, (double)(next.room - first.room)) : status;
}

static wm_status resize_columns(finding *f, int64_t events) {
    wm_status status = wm_resize(f->ctx, events, sizeof *f->begin, &f->begin);
    if (status == WM_OK) status = wm_resize(f->ctx, events, sizeof *f->end, &f->end);
    if (status == WM_OK) status = wm_resize(f->ctx, events, sizeof *f->level, &f->level);
    return status;
}

static wm_status close_gaps(finding *f) {
    f->offsets[0] = 0;
    for (int64_t read = 0; read < f->reads->count; read++) f->offsets[read + 1] += f->offsets[read];
    for (int64_t batch = 1; batch < f->batches; batch++) {
        const int64_t from = f->borders[batch].room, to = f->offsets[f->borders[batch].read];
        const size_t count = (size_t)(f->offsets[f->borders[batch + 1].read] - to);
        memmove(f->begin + to, f->begin + from, count * sizeof *f->begin);
        memmove(f->end + to, f->end + from, count * sizeof *f->end);
        memmove(f->level + to, f->level + from, count * sizeof *f->level);
    }
    return resize_columns(f, f->offsets[f->reads->count]);
}

static wm_status find_all(finding *f) {
    int64_t room = 0;
    for (int64_t read = 0; read < f->reads->count; read++) room += most_events(f, read);
    wm_crew crew;
    wm_status status = wm_alloc(f->ctx, f->reads->count + 1, sizeof *f->offsets, &f->offsets);
    if (status == WM_OK) status = resize_columns(f, room);
    if (status == WM_OK) status = wm_crew_choose(f->ctx, wm_segmenting_seconds(room), &crew);
    if (status == WM_OK) status = plan_batches(f, crew, room);
    if (status != WM_OK) return status;
    wm_progress_begin(f->ctx, "segmenting", (double)room);
    status = wm_progress_end(f->ctx, wm_crew_share(crew, f->batches, find_batch, f));
    return status == WM_OK ? close_gaps(f) : status;
}

static void free_columns(const wm_events *events) {
    wm_free(events->offsets);
    wm_free(events->begin);
    wm_free(events->end);
    wm_free(events->level);
}

wm_status wm_events_find(wm_context *ctx, const wm_reference *reference, const wm_reads *reads,
                         const wm_event_options *options, wm_events **out) {
    *out = NULL;
    finding f = {.ctx = ctx, .reads = reads};
    wm_status status = wm_reference_check(ctx, reference);
    if (status == WM_OK) status = wm_reads_check(ctx, reads);
    if (status == WM_OK) status = wm_event_rules_resolve(ctx, reference, options, WM_EVENTS_TO_MAP, &f.rules);
    if (status != WM_OK) return status;
    status = find_all(&f);
    wm_free(f.borders);
    const wm_events events = {reads->count, f.offsets, f.begin, f.end, f.level};
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof events, out);
    if (status == WM_OK)
        **out = events;
    else
        free_columns(&events);
    return status;
}

void wm_events_free(wm_events *events) {
    if (events) free_columns(events);
    wm_free(events);
}
