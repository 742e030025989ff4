/* Mapping whole reads. They are cut into batches in order; a worker segments a batch, places its reads and
 * fills their rows. */
#include <inttypes.h>

#include "dtw/call.h"
#include "dtw/nanopore/anchors.h"
#include "dtw/nanopore/table.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* A shorter read cannot be told from chance in any but the smallest reference. */
enum { USUAL_MIN_EVENTS = 50 };

/* A batch is a few tens of milliseconds of a card's work, or a few tenths of a second of the CPU's. */
static const double CELLS_PER_CARD = 0x1p38, CELLS_PER_THREAD = 0x1p32;

/* On the host, beside its lows: a read's listings and ranks, and for a path each event's
 * level, sample and moves. */
enum { READ_BYTES = 1024, PATH_BYTES_PER_EVENT = 12 };

typedef struct mapping {
    wm_context *ctx;
    const wm_reference *reference;
    const wm_reads *reads;
    wm_event_rules event_rules;
    wm_map_options options;
    wm_map_table *table;

    int64_t room;  /* for a batch */
    int64_t *ends; /* of the batches */
    int64_t batches, capacity;
} mapping;

static wm_status read_options(mapping *m, const wm_event_options *event_options,
                              const wm_map_options *given) {
    wm_map_options *options = &m->options;
    *options = (wm_map_options)WM_MAP_OPTIONS;
    wm_status status = WM_READ_OPTIONS(m->ctx, given, options, warp_limit);
    if (status != WM_OK) return status;
    const bool anchored = options->search == WM_ANCHORED_SEARCH;
    if (!anchored && options->search != WM_EXACT_SEARCH)
        return wm_fail(m->ctx, WM_EINVAL, "there is no search number %" PRId32, options->search);
    if (options->min_events < 0)
        return wm_fail(m->ctx, WM_EINVAL, "min_events is %" PRId32 "; give 1 or more, or 0 for the default",
                       options->min_events);
    if (!anchored && (options->block_events || options->blocks || options->warp_limit != 0))
        return wm_fail(m->ctx, WM_EINVAL,
                       "blocks, their events and a warp limit are only for the anchored search");
    if (options->min_events == 0) options->min_events = USUAL_MIN_EVENTS;
    if (anchored) status = wm_anchor_options_resolve(m->ctx, options);
    if (status != WM_OK) return status;
    return wm_event_rules_resolve(m->ctx, m->reference, event_options,
                                  anchored ? WM_EVENTS_TO_ANCHOR : WM_EVENTS_TO_MAP, &m->event_rules);
}

/* ---- Planning ---- */

/* Those of the profiles of a read with so many events. */
static double cells_for(const mapping *m, int64_t events) {
    if (m->options.search == WM_ANCHORED_SEARCH) events = wm_anchored_events(&m->options, events);
    return (double)events * (double)m->reference->signal->rows;
}

static int64_t most_events(const mapping *m, int64_t read) {
    return wm_most_events(&m->event_rules, wm_read_at(m->reads, read).length);
}

static int64_t bytes_for(const mapping *m, int64_t read, int64_t bins) {
    return wm_event_bytes(&m->event_rules, wm_read_at(m->reads, read).length) + READ_BYTES +
           bins * (int64_t)sizeof(wm_low) +
           (m->options.paths ? PATH_BYTES_PER_EVENT * most_events(m, read) : 0);
}

/* A streamed reference is copied for each batch. */
static double most_cells(const mapping *m, wm_crew crew) {
    const wm_signal *signal = m->reference->signal;
    if (wm_signal_will_stream(signal, crew, false))
        return fmax(CELLS_PER_CARD, (double)signal->rows * WM_SAMPLES_PER_COPY);
    return crew.workers[crew.count - 1].card ? CELLS_PER_CARD : CELLS_PER_THREAD * wm_threads(m->ctx);
}

static wm_status plan_batches(mapping *m, wm_crew crew, double cells) {
    const double most = most_cells(m, crew), appetite = wm_crew_appetite(crew),
                 share = cells / (ceil(cells / most / appetite) * appetite);
    const int64_t bins = wm_bin_count(m->reference);
    m->room = wm_min(wm_batch_room(crew), wm_memory_left(m->ctx) / 4 / crew.count);
    wm_status status = WM_OK;
    for (int64_t read = 0; read < m->reads->count && status == WM_OK;) {
        double work = cells_for(m, most_events(m, read));
        for (int64_t bytes = bytes_for(m, read++, bins); read < m->reads->count && !(work >= share); read++) {
            bytes += bytes_for(m, read, bins);
            if (bytes > m->room) break;
            work += cells_for(m, most_events(m, read));
        }
        status = wm_reserve(m->ctx, m->batches + 1, sizeof *m->ends, &m->ends, &m->capacity);
        if (status == WM_OK) m->ends[m->batches++] = read;
    }
    return status;
}

/* ---- The exact search ---- */

typedef struct exact_search {
    const wm_atlas *atlas;
    const wm_event_batch *events;
    wm_span *spans;
    int32_t *reads; /* for each span's number */
    wm_low *lows;
    wm_placement *found;
} exact_search;

/* Places the reads that have at least `fewest` events and take this run-up. */
static wm_status place_class(const exact_search *s, int32_t fewest, int32_t run_up,
                             wm_placement *placements) {
    int32_t count = 0;
    for (int32_t read = 0; read < s->events->count; read++) {
        const wm_read_events own = s->events->reads[read];
        if (own.count < fewest || wm_run_up_for(own.count) != run_up) continue;
        s->spans[count] = (wm_span){own.start, own.count, count};
        s->reads[count++] = read;
    }
    if (count == 0) return WM_OK;
    wm_event_rack queries;
    wm_status status = wm_event_rack_open(s->atlas->worker, s->events->levels, s->spans, count, &queries);
    if (status == WM_OK) status = wm_atlas_profile(s->atlas, queries, run_up, NULL, s->lows);
    if (status == WM_OK) status = wm_atlas_place(s->atlas, queries, s->lows, s->found);
    wm_event_rack_close(&queries);
    for (int32_t i = 0; i < count && status == WM_OK; i++) placements[s->reads[i]] = s->found[i];
    return status;
}

static wm_status place_exactly(const wm_atlas *atlas, const wm_event_batch *events, int32_t fewest,
                               wm_placement *placements) {
    wm_context *ctx = atlas->worker->ctx;
    const int32_t count = events->count;
    exact_search s = {.atlas = atlas, .events = events};
    wm_status status = wm_alloc(ctx, count, sizeof *s.spans, &s.spans);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *s.reads, &s.reads);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *s.found, &s.found);
    if (status == WM_OK)
        status = wm_alloc(ctx, count * wm_bin_count(atlas->reference), sizeof *s.lows, &s.lows);
    int32_t longest = 0;
    for (int32_t read = 0; read < count; read++)
        longest = (int32_t)wm_max(longest, events->reads[read].count);
    for (int32_t run_up = wm_run_up_for(fewest); run_up <= wm_run_up_for(longest) && status == WM_OK;
         run_up *= 2)
        status = place_class(&s, fewest, run_up, placements);
    wm_free(s.spans);
    wm_free(s.reads);
    wm_free(s.found);
    wm_free(s.lows);
    return status;
}

/* ---- A batch ---- */

static wm_status place_batch(const mapping *m, int64_t first, const wm_atlas *atlas,
                             const wm_event_batch *events) {
    wm_placement *placements = NULL;
    wm_status status = wm_alloc(m->ctx, events->count, sizeof *placements, &placements);
    if (status != WM_OK) return status;
    double spared = 0; /* cells that were foreseen for events that the reads lack */
    for (int32_t i = 0; i < events->count; i++) {
        const int32_t found = events->reads[i].count;
        placements[i] = WM_NOT_PLACED;
        spared += cells_for(m, most_events(m, first + i)) -
                  (found < m->options.min_events ? 0 : cells_for(m, found));
    }
    status = m->options.search == WM_ANCHORED_SEARCH
                 ? wm_place_by_anchors(atlas, events, m->event_rules.events_per_base, &m->options, m->room,
                                       placements)
                 : place_exactly(atlas, events, m->options.min_events, placements);
    if (status == WM_OK) status = wm_map_table_fill(m->table, first, atlas, events, placements);
    for (int32_t i = 0; i < events->count; i++) wm_free(placements[i].moves);
    wm_free(placements);
    return status == WM_OK ? wm_progress_add(m->ctx, spared) : status;
}

static wm_status map_batch(void *user, int64_t batch, wm_worker *worker) {
    const mapping *m = user;
    const int64_t first = batch ? m->ends[batch - 1] : 0;
    wm_atlas atlas;
    wm_event_batch events = {0};
    wm_status status = wm_atlas_open(worker, m->reference, &atlas);
    if (status == WM_OK)
        status = wm_segment_reads(worker, &m->event_rules, m->reads, first, (int32_t)(m->ends[batch] - first),
                                  &events);
    if (status == WM_OK) status = place_batch(m, first, &atlas, &events);
    wm_event_batch_free(&events);
    return status;
}

static wm_status map_all(mapping *m) {
    double cells = 0;
    for (int64_t read = 0; read < m->reads->count; read++) cells += cells_for(m, most_events(m, read));
    wm_crew crew;
    wm_status status = wm_crew_choose(m->ctx, wm_core_seconds(&(wm_warp_rules){.channels = 1}, cells), &crew);
    if (status == WM_OK) status = plan_batches(m, crew, cells);
    if (status != WM_OK) return status;
    wm_progress_begin(m->ctx, "mapping", cells);
    return wm_progress_end(m->ctx, wm_crew_share(crew, m->batches, map_batch, m));
}

wm_status wm_map(wm_context *ctx, wm_reference *reference, const wm_reads *reads,
                 const wm_event_options *event_options, const wm_map_options *options, wm_mappings **out) {
    *out = NULL;
    mapping m = {.ctx = ctx, .reference = reference, .reads = reads};
    wm_status status = wm_reference_check(ctx, reference);
    if (status == WM_OK) status = wm_signal_trim(reference->signal);
    if (status == WM_OK) status = wm_reads_check(ctx, reads);
    if (status == WM_OK) status = read_options(&m, event_options, options);
    if (status == WM_OK) status = wm_map_table_open(reference, reads->count, m.options.paths, &m.table);
    if (status == WM_OK) status = map_all(&m);
    wm_free(m.ends);
    if (status == WM_OK) return wm_map_table_finish(m.table, out);
    wm_map_table_free(m.table);
    return status;
}
