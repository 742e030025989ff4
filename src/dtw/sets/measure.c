/* Reading a set's values: its padding, its gaps, its largest magnitude and its first flaw. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dtw/sets/devices.h"
#include "dtw/sets/load.h"
#include "dtw/sets/offsets.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/queue.h"
#include "runtime/spill.h"

/* ---- The glance ---- */

typedef struct axis {
    int64_t length, step;
} axis;

/* Whether the items of three axes, in some order and direction, fill an interval. */
static bool fill_interval(const axis axes[3], int64_t item_bytes) {
    int64_t filled = item_bytes, whole = item_bytes;
    for (int i = 0; i < 3; i++) whole *= axes[i].length;
    for (int turn = 0; turn < 9; turn++)
        if (llabs(axes[turn % 3].step) == filled) filled *= axes[turn % 3].length;
    return filled == whole;
}

/* A glance does not mind the order of the values, so it takes them as a single run where it can. */
static wm_parts all_values(const wm_set *set) {
    const bool packed = set->given.offsets != NULL;
    wm_parts parts = {.source = set->source,
                      .count = packed ? 1 : set->count,
                      .longest = packed ? set->samples : set->longest,
                      .samples = set->samples};
    wm_source *source = &parts.source;
    const int64_t item_bytes = source->type.bits / 8;
    const axis axes[3] = {{parts.count, source->series_step},
                          {parts.longest, source->sample_step},
                          {source->channels, source->channel_step}};
    if (!fill_interval(axes, item_bytes)) return parts;
    for (int i = 0; i < 3; i++) source->first += wm_min(axes[i].step, 0) * (axes[i].length - 1);
    parts.count = 1;
    parts.longest = parts.samples = set->samples * source->channels;
    *source = (wm_source){source->first, 0, item_bytes, item_bytes, 1, source->type};
    return parts;
}

static wm_status glance(wm_worker *worker, wm_set *const sets[WM_MOST_GLANCES]) {
    wm_set *seen[WM_MOST_GLANCES];
    wm_parts parts[WM_MOST_GLANCES];
    double largest[WM_MOST_GLANCES];
    int count = 0;
    for (int i = 0; i < WM_MOST_GLANCES; i++) {
        if (!sets[i] || sets[i]->samples == 0) continue;
        seen[count] = sets[i];
        parts[count++] = all_values(sets[i]);
    }
    const wm_status status = count ? wm_passes_of(worker)->glance(worker, parts, count, largest) : WM_OK;
    for (int i = 0; i < count && status == WM_OK; i++) seen[i]->magnitude = largest[i];
    return status;
}

/* ---- Verdicts ---- */

typedef wm_status (*verdict_reader)(void *user, int64_t series, const wm_verdict *verdict);

static wm_status inspect_range(wm_worker *worker, const wm_set *set, int64_t first, int64_t count,
                               int64_t *tables, wm_verdict *verdicts) {
    const wm_parts parts = wm_parts_of_range(set, first, count, tables);
    if (parts.samples > 0) return wm_passes_of(worker)->inspect(worker, &parts, verdicts);
    memset(verdicts, 0, (size_t)count * sizeof *verdicts);
    return WM_OK;
}

/* Hands over the verdicts in order, until the reader fails. */
static wm_status inspect(wm_worker *worker, const wm_set *set, verdict_reader read, void *user) {
    enum { MOST_AT_ONCE = 1 << 18, BYTES_EACH = sizeof(wm_verdict) + 2 * sizeof(int64_t) };
    const int64_t affordable = wm_batch_room((wm_crew){worker, 1}) / BYTES_EACH;
    const int64_t step = wm_clamp(affordable, 1, wm_min(set->count, MOST_AT_ONCE));
    wm_verdict *verdicts = NULL;
    int64_t *tables = NULL;
    wm_status status = wm_alloc(set->ctx, step, sizeof *verdicts, &verdicts);
    if (status == WM_OK && set->offsets) status = wm_alloc(set->ctx, 2 * step + 1, sizeof *tables, &tables);
    for (int64_t first = 0; first < set->count && status == WM_OK; first += step) {
        const int64_t count = wm_min(step, set->count - first);
        status = inspect_range(worker, set, first, count, tables, verdicts);
        for (int64_t i = 0; i < count && status == WM_OK; i++) status = read(user, first + i, &verdicts[i]);
    }
    wm_free(verdicts);
    wm_free(tables);
    return status;
}

typedef struct review {
    wm_worker *worker;
    wm_set *set;
    int64_t *unpadded; /* the offsets of rows without their padding; NULL for the other forms */
} review;

static wm_status blame(const review *r, int64_t series, unsigned long long lead) {
    const wm_set *set = r->set;
    const wm_source *source = &set->source;
    const int64_t place = (int64_t)(WM_FIRST_LEAD - lead);
    const int64_t sample = place / set->channels, channel = place % set->channels;
    const char *item = source->first + wm_set_start(set, series) + sample * source->sample_step +
                       channel * source->channel_step;
    uint64_t bits = 0;
    if (!r->worker->card) memcpy(&bits, item, source->type.bits / 8);
    const wm_status status =
        r->worker->card ? wm_download_to(r->worker, &bits, item, source->type.bits / 8) : WM_OK;
    if (status != WM_OK) return status;

    char where[WM_TEXT_SIZE];
    const int used = snprintf(where, sizeof where, "row %" PRId64 ", position %" PRId64, series, sample);
    if (set->channels > 1) snprintf(where + used, sizeof where - (size_t)used, ", channel %" PRId64, channel);
    const double value = wm_value_of(source->type, bits);
    if (isfinite(value))
        return wm_fail(set->ctx, WM_ELIMIT,
                       "%s: the value %g at %s is too large; the limit is a magnitude of %g", set->name,
                       value, where, WM_MAX_MAGNITUDE);
    return wm_fail(set->ctx, WM_EINVAL, "%s: non-finite value (%g) at %s", set->name,
                   isnan(value) ? NAN : value, where);
}

static wm_status review_series(void *user, int64_t series, const wm_verdict *verdict) {
    const review *r = user;
    wm_set *set = r->set;
    const int64_t length = r->unpadded ? (int64_t)verdict->length : wm_set_length(set, series);
    const bool has_gaps = verdict->not_finite > WM_FIRST_LEAD - (uint64_t)(length * set->channels);
    unsigned long long flaw = verdict->too_large;
    if (has_gaps && set->kind == WM_WHOLE_SERIES) wm_raise(&flaw, verdict->not_finite);
    if (flaw) return blame(r, series, flaw);
    if (length == 0 && set->kind == WM_WHOLE_SERIES)
        return wm_fail(set->ctx, WM_EINVAL, "%s: empty series at row %" PRId64 "%s", set->name, series,
                       r->unpadded && set->longest > 0 ? ", which is all NaN" : "");
    set->has_gaps |= has_gaps;
    set->magnitude = fmax(set->magnitude, wm_double_of(verdict->magnitude));
    if (r->unpadded) r->unpadded[series + 1] = r->unpadded[series] + length;
    return WM_OK;
}

static wm_status review_set(wm_worker *worker, wm_set *set) {
    const bool has_empty = set->count > 0 && set->shortest == 0 && set->kind == WM_WHOLE_SERIES;
    if (set->magnitude <= WM_MAX_MAGNITUDE && !has_empty) return WM_OK;
    review r = {worker, set, NULL};
    wm_status status = WM_OK;
    if (wm_set_has_rows(set))
        status = wm_alloc_or_spill(set->ctx, set->count + 1, sizeof *r.unpadded, &r.unpadded);
    if (r.unpadded) r.unpadded[0] = 0;
    set->magnitude = 0;
    if (status == WM_OK) status = inspect(worker, set, review_series, &r);
    if (!r.unpadded) return status;
    set->offsets = r.unpadded;
    if (status == WM_OK) wm_set_settle_lengths(set);
    return status;
}

/* ---- The calls ---- */

/* Runs a task on one worker where the set is. On the host that records no placement. */
static wm_status run_at_home(const wm_set *set, wm_batch_task task, void *user) {
    if (set->home.kind == WM_CPU) return task(user, 0, &(wm_worker){.ctx = set->ctx});
    wm_crew crew;
    const wm_status status = wm_crew_of_card(set->ctx, set->home, &crew);
    return status == WM_OK ? wm_crew_run(crew, 1, task, user) : status;
}

typedef struct measuring {
    wm_set *sets[WM_MOST_GLANCES];
    wm_stream stream;
} measuring;

static wm_status measure(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const measuring *m = user;
    wm_status status = worker->card ? wm_await_caller(worker->ctx, m->stream) : WM_OK;
    for (int i = 0; i < WM_MOST_GLANCES && status == WM_OK; i++)
        if (m->sets[i] && m->sets[i]->given.offsets) status = wm_set_read_offsets(worker, m->sets[i]);
    if (status == WM_OK) status = glance(worker, m->sets);
    for (int i = 0; i < WM_MOST_GLANCES && status == WM_OK; i++)
        if (m->sets[i]) status = review_set(worker, m->sets[i]);
    return status;
}

wm_status wm_sets_measure(wm_set *a, wm_set *b, void *stream) {
    wm_status status = b ? wm_set_check_place(a, b->home, b->name) : WM_OK;
    if (status == WM_OK && b && a->count > 0) status = wm_set_check_channels(b, a->channels, a->name);
    measuring m = {{a, b}, stream};
    return status == WM_OK ? run_at_home(a, measure, &m) : status;
}

typedef struct sizing {
    const wm_set *set;
    double *magnitudes;
} sizing;

static wm_status keep_magnitude(void *user, int64_t series, const wm_verdict *verdict) {
    double *magnitudes = user;
    magnitudes[series] = wm_double_of(verdict->magnitude);
    return WM_OK;
}

static wm_status find_magnitudes(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const sizing *s = user;
    return inspect(worker, s->set, keep_magnitude, s->magnitudes);
}

wm_status wm_set_magnitudes(const wm_set *set, double *magnitudes) {
    sizing s = {.set = set};
    s.magnitudes = magnitudes;
    return set->count ? run_at_home(set, find_magnitudes, &s) : WM_OK;
}
