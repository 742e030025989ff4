#include "dtw/sets/load.h"

#include "dtw/sets/devices.h"
#include "runtime/arithmetic.h"
#include "runtime/spill.h"
#include "sort/cpu/words.h"

static bool is_at_home(const wm_set *set, const wm_worker *worker) {
    return (set->home.kind == WM_CUDA) == (worker->card != NULL);
}

static int64_t sample_bytes(const wm_set *set, const wm_form *form) {
    return set->channels * (form->wide ? 8LL : 4LL);
}

static bool serves_as_it_is(const wm_set *set, const wm_worker *worker, const wm_form *form) {
    const wm_source *source = &set->source;
    return is_at_home(set, worker) && form->scaling == WM_RAW && !set->has_gaps &&
           wm_source_is_ready(source, form->wide) && source->series_step >= 0 &&
           source->series_step % source->sample_step == 0;
}

static wm_status place(wm_worker *worker, const wm_set *set, const wm_placing *placing) {
    return is_at_home(set, worker) ? wm_passes_of(worker)->place(worker, placing)
                                   : wm_send_parts(worker, placing);
}

wm_parts wm_parts_of_range(const wm_set *set, int64_t first, int64_t count, int64_t *tables) {
    const int64_t before = wm_set_offset(set, first), samples = wm_set_offset(set, first + count) - before;
    wm_parts parts = {.source = set->source, .count = count, .longest = samples / count, .samples = samples};
    if (!set->offsets || count == 1) {
        if (samples > 0) parts.source.first += wm_set_start(set, first);
        return parts;
    }
    int64_t *starts = tables, *offsets = tables + count;
    offsets[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        starts[i] = wm_set_start(set, first + i);
        offsets[i + 1] = set->offsets[first + i + 1] - before;
        parts.longest = wm_max(parts.longest, offsets[i + 1] - offsets[i]);
    }
    parts.starts = starts;
    parts.offsets = offsets;
    return parts;
}

/* ---- Racks ---- */

/* Gives the rack its samples: a copy of the parts. Only a lone series can be more than a batch has room for.
 */
static wm_status fill_rack(wm_worker *worker, const wm_set *set, const wm_parts *parts, const wm_form *form,
                           wm_load *load) {
    const int64_t bytes = parts->samples * sample_bytes(set, form);
    const wm_status status =
        (parts->count == 1 ? wm_borrow_or_spill : wm_borrow)(worker, bytes, &load->samples);
    load->rack.samples = load->samples.data;
    load->rack.stride = parts->longest;
    const wm_placing placing = {*parts, *form, load->samples.data, set->has_gaps, false};
    return status == WM_OK ? place(worker, set, &placing) : status;
}

/* Equal series at equal distances cost the host nothing each. */
static wm_status load_evenly(wm_worker *worker, const wm_set *set, int64_t first, const wm_form *form,
                             wm_load *load) {
    const wm_parts parts = wm_parts_of_range(set, first, load->rack.count, NULL);
    load->rack.shortest = load->rack.longest = (int32_t)parts.longest;
    if (!serves_as_it_is(set, worker, form)) return fill_rack(worker, set, &parts, form, load);
    load->rack.samples = parts.source.first;
    load->rack.stride = parts.count > 1 ? parts.source.series_step / parts.source.sample_step : parts.longest;
    return WM_OK;
}

/* Gives the spans their numbers and lengths, and the rack its range of lengths. */
static wm_status order_spans(const wm_set *set, wm_pick pick, uint64_t *words, wm_load *load) {
    wm_rack *rack = &load->rack;
    rack->shortest = INT32_MAX;
    for (int32_t i = 0; i < pick.count; i++) {
        const int32_t number = pick.like ? pick.like[i].number : i;
        const int32_t length = wm_set_length(set, wm_picked(pick, number));
        words[i] = (uint64_t)length << 32 | (uint64_t)number;
        if (rack->shortest > length) rack->shortest = length;
        if (rack->longest < length) rack->longest = length;
    }
    if (!pick.like && !pick.keep_order && rack->shortest < rack->longest) {
        wm_isa isa = WM_ISA_PORTABLE;
        const wm_status status = wm_isa_choose(set->ctx, &isa);
        if (status != WM_OK) return status;
        wm_sort_words(isa, words, pick.count);
    }
    for (int32_t i = 0; i < pick.count; i++)
        load->spans[i] =
            (wm_span){.length = (int32_t)(words[i] >> 32), .number = (int32_t)(words[i] & INT32_MAX)};
    return WM_OK;
}

static void point_spans(const wm_set *set, wm_pick pick, wm_load *load) {
    load->rack.samples = set->source.first;
    for (wm_span *span = load->spans; span < load->spans + pick.count; span++)
        span->start = wm_set_start(set, wm_picked(pick, span->number)) / set->source.sample_step;
}

static wm_status gather_spans(wm_worker *worker, const wm_set *set, wm_pick pick, const wm_form *form,
                              int64_t *tables, wm_load *load) {
    int64_t *starts = tables, *offsets = tables + pick.count;
    offsets[0] = 0;
    for (int32_t i = 0; i < pick.count; i++) {
        wm_span *span = &load->spans[i];
        starts[i] = wm_set_start(set, wm_picked(pick, span->number));
        span->start = offsets[i];
        offsets[i + 1] = offsets[i] + span->length;
    }
    const bool even = load->rack.shortest == load->rack.longest;
    if (even && !pick.like) {
        wm_free(load->spans);
        load->spans = NULL;
    }
    const wm_parts parts = {set->source,        starts, even ? NULL : offsets, pick.count, load->rack.longest,
                            offsets[pick.count]};
    return fill_rack(worker, set, &parts, form, load);
}

wm_status wm_give_spans(wm_worker *worker, const wm_span *spans, wm_rack *rack, wm_loan *loan) {
    rack->spans = spans;
    if (!worker->card || !spans) return WM_OK;
    const int64_t bytes = rack->count * (int64_t)sizeof *spans;
    wm_status status = wm_borrow(worker, bytes, loan);
    rack->spans = loan->data;
    if (status == WM_OK) status = wm_upload(worker, loan->data, spans, bytes);
    return status == WM_OK ? wm_upload_flush(worker) : status;
}

static wm_status load_spans(wm_worker *worker, const wm_set *set, wm_pick pick, const wm_form *form,
                            wm_load *load) {
    void *tables = NULL; /* first the words to sort, and then the tables of the parts */
    wm_status status = wm_alloc(set->ctx, pick.count, sizeof *load->spans, &load->spans);
    if (status == WM_OK) status = wm_alloc(set->ctx, 2LL * pick.count + 1, sizeof(int64_t), &tables);
    if (status == WM_OK) status = order_spans(set, pick, tables, load);
    if (status == WM_OK && serves_as_it_is(set, worker, form))
        point_spans(set, pick, load);
    else if (status == WM_OK)
        status = gather_spans(worker, set, pick, form, tables, load);
    wm_free(tables);
    return status == WM_OK ? wm_give_spans(worker, load->spans, &load->rack, &load->spans_on_card) : status;
}

wm_status wm_set_load(wm_worker *worker, const wm_set *set, wm_pick pick, const wm_form *form,
                      wm_load *load) {
    *load = (wm_load){.rack.count = pick.count};
    const bool even = pick.count == 1 || (!set->offsets && !pick.list && !pick.like);
    const wm_status status = even ? load_evenly(worker, set, wm_picked(pick, 0), form, load)
                                  : load_spans(worker, set, pick, form, load);
    if (status != WM_OK) wm_unload(load);
    return status;
}

void wm_unload(wm_load *load) {
    wm_repay(&load->samples);
    wm_repay(&load->spans_on_card);
    wm_free(load->spans);
    *load = (wm_load){0};
}

/* ---- Memory ---- */

int64_t wm_batch_room(wm_crew crew) {
    enum { MOST_ON_CPU = 128 << 20 };
    int64_t room = wm_memory_left(crew.workers[0].ctx) / 2 / crew.count;
    for (int i = 0; i < crew.count; i++)
        room = wm_min(room, crew.workers[i].card ? wm_scratch_allowance(&crew.workers[i]) / 2 : MOST_ON_CPU);
    return room;
}

int64_t wm_copying_bytes(const wm_set *set, wm_crew crew, const wm_form *form) {
    for (int i = 0; i < crew.count; i++)
        if (!serves_as_it_is(set, &crew.workers[i], form)) return sample_bytes(set, form);
    return 0;
}

int32_t wm_set_fit(const wm_set *set, wm_crew crew, const wm_form *form, int64_t first, int64_t bytes) {
    enum { LISTING_BYTES = sizeof(wm_span) + 2 * sizeof(int64_t) };
    const int64_t each_sample = wm_copying_bytes(set, crew, form);
    const int64_t each_series =
        (set->offsets ? LISTING_BYTES : 0) + wm_scaling_bytes(form->scaling, set->channels);
    int64_t fits = 1, too_many = set->count - first + 1;
    while (fits + 1 < too_many) {
        const int64_t count = fits + (too_many - fits) / 2;
        const int64_t samples = wm_set_offset(set, first + count) - wm_set_offset(set, first);
        if ((double)samples * (double)each_sample + (double)(count * each_series) <= (double)bytes)
            fits = count;
        else
            too_many = count;
    }
    return (int32_t)fits;
}

/* ---- Subjects ---- */

static wm_status place_apart(wm_worker *worker, const wm_set *set, wm_parts parts, bool wide, void *to) {
    const wm_placing placing = {parts, {.wide = wide, .scaling = WM_RAW}, to, set->has_gaps, true};
    return place(worker, set, &placing);
}

wm_status wm_set_copy_stretch(wm_worker *worker, const wm_set *set, int64_t series, int64_t begin,
                              int64_t samples, bool wide, void *to) {
    wm_parts parts = wm_parts_of_range(set, series, 1, NULL);
    parts.source.first += begin * parts.source.sample_step;
    parts.longest = parts.samples = samples;
    return place_apart(worker, set, parts, wide, to);
}

wm_status wm_set_copy_apart(wm_worker *worker, const wm_set *set, int64_t first, int64_t count, bool wide,
                            void *to) {
    if (count == 0) return WM_OK;
    int64_t *tables = NULL;
    wm_status status =
        set->offsets ? wm_alloc_or_spill(set->ctx, 2 * count + 1, sizeof *tables, &tables) : WM_OK;
    if (status != WM_OK) return status;
    status = place_apart(worker, set, wm_parts_of_range(set, first, count, tables), wide, to);
    wm_free(tables);
    return status;
}
