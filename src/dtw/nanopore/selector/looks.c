/* Taking the looks of a feed. Those of each device are split evenly among its workers, so that the host's
 * part of one worker's *shift* overlaps the card's part of the others. A shift is one batch unless memory is
 * short.
 */
#include "dtw/nanopore/selector/selector.h"
#include "dtw/sets/load.h"
#include "runtime/carver.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

static const double MOST_BATCH_CELLS = 0x1p40;

enum { LISTING_BYTES = 1024 }; /* of a look in a batch, beside its events and its lows */

/* Roughly the cells of its profile. */
static double cells_for(const wm_selector *s, const wm_look *look) {
    const wm_event_rules *rules = &s->event_rules;
    const double bases = (double)look->read.length / rules->sample_rate * rules->bases_per_second;
    const double events = fmin(bases * rules->events_per_base, rules->max_events);
    return fmax(events - look->memo.done, 1) * (double)s->reference->signal->rows;
}

static int64_t bytes_for(const wm_selector *s, const wm_look *look) {
    return wm_event_bytes(&s->event_rules, look->read.length) + LISTING_BYTES +
           wm_bin_count(s->reference) * (int64_t)sizeof(wm_low);
}

/* ---- A batch ---- */

typedef struct batch {
    const wm_selector *selector;
    wm_look *const *looks;
    int32_t count;
    wm_atlas atlas;
    wm_event_batch events;
    wm_raw_read *raw;

    /* The *queries* are the looks that have enough events, and some that are new. */
    int32_t queries;
    wm_look **owners;
    wm_span *wholes, *rests; /* their events, and those to profile */
    wm_memo *memos;
    wm_low *lows;
    wm_placement *placements;
} batch;

static int64_t carve_batch(batch *b, wm_carver carver) {
    WM_CARVE(&carver, b->raw, b->count);
    WM_CARVE(&carver, b->owners, b->count); // NOLINT(bugprone-sizeof-expression): they are pointers
    WM_CARVE(&carver, b->wholes, b->count);
    WM_CARVE(&carver, b->rests, b->count);
    WM_CARVE(&carver, b->memos, b->count);
    WM_CARVE(&carver, b->placements, b->count);
    WM_CARVE(&carver, b->lows, b->count * wm_bin_count(b->selector->reference));
    return carver.used;
}

/* A query is profiled from the last event that its column holds, so that a rack is ordered, and a card's work
 * planned, by what is left to do and not by the age of the reads. */
static void add_query(batch *b, wm_look *look, wm_read_events events) {
    const int32_t number = b->queries++, dropped = look->memo.done ? look->memo.done - 1 : 0;
    b->owners[number] = look;
    b->wholes[number] = (wm_span){events.start, events.count, number};
    b->rests[number] = (wm_span){events.start + dropped, events.count - dropped, number};
    b->memos[number] = (wm_memo){look->memo.column, look->memo.done - dropped};
    if (look->memo.column) look->memo.done = events.count;
}

static wm_status find_events(batch *b) {
    for (int32_t i = 0; i < b->count; i++)
        b->raw[i] = (wm_raw_read){b->looks[i]->samples, b->looks[i]->read.length};
    const wm_status status =
        wm_segment(b->atlas.worker, &b->selector->event_rules, b->raw, b->count, true, &b->events);
    for (int32_t i = 0; i < b->count && status == WM_OK; i++) {
        wm_live_read *read = &b->looks[i]->read;
        const wm_read_events found = b->events.reads[i];
        if (found.count > read->events && found.count >= b->selector->least_events)
            add_query(b, b->looks[i], found);
        read->events = found.count;
        read->covered = (wm_read_range){found.begin, found.end};
    }
    return status;
}

static wm_status place_queries(const batch *b) {
    wm_worker *worker = b->atlas.worker;
    wm_event_rack rests = {0}, wholes = {0};
    wm_status status = wm_event_rack_open(worker, b->events.levels, b->rests, b->queries, &rests);
    if (status == WM_OK)
        status = wm_event_rack_open(worker, b->events.levels, b->wholes, b->queries, &wholes);
    if (status == WM_OK) status = wm_atlas_profile(&b->atlas, rests, b->selector->run_up, b->memos, b->lows);
    if (status == WM_OK) status = wm_atlas_place(&b->atlas, wholes, b->lows, b->placements);
    wm_event_rack_close(&wholes);
    wm_event_rack_close(&rests);
    for (int32_t i = 0; i < b->queries && status == WM_OK; i++)
        b->owners[i]->read.placement = b->placements[i];
    return status;
}

static wm_status take_batch(const wm_selector *s, wm_worker *worker, wm_look *const *looks, int32_t count) {
    batch b = {.selector = s, .looks = looks, .count = count};
    char *memory = NULL;
    wm_status status = wm_alloc(s->ctx, carve_batch(&b, (wm_carver){0}), 1, &memory);
    if (status != WM_OK) return status;
    carve_batch(&b, (wm_carver){memory, 0});
    status = wm_atlas_open(worker, s->reference, &b.atlas);
    if (status == WM_OK) status = find_events(&b);
    if (status == WM_OK && b.queries > 0) status = place_queries(&b);
    wm_event_batch_free(&b.events);
    wm_free(memory);
    return status;
}

/* ---- Shifts ---- */

typedef struct shift {
    const wm_selector *selector;
    wm_worker *worker;
    int64_t room; /* for a batch */
    wm_look **looks;
    int64_t count;
} shift;

/* How many looks from `first` on make a batch: at least one. */
static int32_t count_batch(const shift *own, int64_t first) {
    int64_t bytes = 0, end = first;
    for (double cells = 0; end < own->count; end++) {
        bytes += bytes_for(own->selector, own->looks[end]);
        cells += cells_for(own->selector, own->looks[end]);
        if (end > first && (bytes > own->room || cells > MOST_BATCH_CELLS)) break;
    }
    return (int32_t)(end - first);
}

static wm_status take_shift(void *user, int64_t only, wm_worker *worker) {
    (void)only;
    const shift *own = user;
    wm_status status = WM_OK;
    for (int64_t first = 0; first < own->count && status == WM_OK;) {
        const int32_t count = count_batch(own, first);
        status = take_batch(own->selector, worker, own->looks + first, count);
        first += count;
    }
    return status;
}

/* A crew would give a shift to any worker, so each is a crew of its own. */
static wm_status run_shift(void *user, int64_t item, int thread) {
    (void)thread;
    shift *own = (shift *)user + item;
    return wm_crew_run((wm_crew){own->worker, 1}, 1, take_shift, own);
}

/* Splits the looks of one device among its workers, and gives the end of the shifts that it adds. */
static shift *split(shift all, wm_crew crew, const wm_card *card, shift *next) {
    int64_t workers = 0;
    for (int i = 0; i < crew.count; i++) workers += crew.workers[i].card == card;
    for (int i = 0; i < crew.count && all.count > 0; i++) {
        if (crew.workers[i].card != card) continue;
        const int64_t count = wm_divide_up(all.count, workers--);
        *next++ = (shift){all.selector, &crew.workers[i], all.room, all.looks, count};
        all.looks += count;
        all.count -= count;
    }
    return next;
}

wm_status wm_take_looks(const wm_selector *selector, wm_crew crew, wm_look *looks, int64_t count) {
    wm_context *ctx = selector->ctx;
    wm_look **listed = NULL;
    wm_status status = wm_alloc(ctx, count, sizeof(wm_look *), &listed);
    if (status != WM_OK) return status;
    shift shifts[WM_MAX_DEVICES * WM_WORKERS_PER_CARD], *end = shifts;
    shift all = {selector, NULL, wm_min(wm_batch_room(crew), wm_memory_left(ctx) / 4 / crew.count), listed,
                 0};
    double cells = 0;
    for (int d = 0; d < selector->depots.count; d++) {
        const wm_depot *depot = &selector->depots.items[d];
        all.looks += all.count;
        all.count = 0;
        for (int64_t i = 0; i < count; i++) {
            if (!looks[i].samples || looks[i].channel->depot != depot) continue;
            all.looks[all.count++] = &looks[i];
            cells += cells_for(selector, &looks[i]);
        }
        end = split(all, crew, depot->card, end);
    }
    wm_progress_begin(ctx, "selecting", cells);
    status = wm_progress_end(ctx, wm_parallel_for(ctx, crew.count, end - shifts, run_shift, shifts));
    wm_free(listed);
    return status;
}
