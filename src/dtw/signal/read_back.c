/* Giving the caller a signal's subjects, and its queries as they are compared. */
#include <inttypes.h>
#include <string.h>

#include "dtw/call.h"
#include "dtw/signal/chores.h"
#include "dtw/signal/queries.h"
#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/error.h"
#include "runtime/progress.h"

enum { MOST_PIECE_BYTES = 32 << 20 };

/* The room for a piece's values, and as much again for their portions. */
static int64_t piece_bytes(wm_crew crew) { return wm_min(wm_batch_room(crew) / 4, MOST_PIECE_BYTES); }

/* ---- Subjects ---- */

typedef struct reading {
    wm_signal *signal;
    const void *rows;
    wm_layout values;
    int64_t piece; /* samples */
} reading;

/* Copies the samples from `begin` to `end` to the worker's memory, without the gaps between subjects. */
static wm_status pack(const reading *r, wm_worker *worker, int64_t begin, int64_t end, void *to) {
    const wm_signal *signal = r->signal;
    const int64_t *offsets = signal->info.offsets, channels = signal->info.channels;
    const int64_t first = wm_subject_of_sample(offsets, signal->info.subjects, begin);
    const int64_t last = wm_subject_of_sample(offsets, signal->info.subjects, end - 1);
    wm_portion *portions = NULL;
    wm_pouring pouring = {
        .from = r->rows, .to = to, .from_wide = signal->wide, .to_wide = signal->wide, .filler = NAN};
    wm_status status =
        wm_alloc(worker->ctx, wm_min(last - first + 1, end - begin), sizeof *portions, &portions);
    if (status != WM_OK) return status;
    for (int64_t subject = first; subject <= last; subject++) {
        const int64_t start = wm_max(offsets[subject], begin);
        const int64_t values = (wm_min(offsets[subject + 1], end) - start) * channels;
        if (values > 0)
            portions[pouring.count++] =
                (wm_portion){(start + subject) * channels, values, (start - begin) * channels, values};
    }
    pouring.portions = portions;
    status = wm_pour(worker, &pouring);
    wm_free(portions);
    return status == WM_OK && worker->card ? wm_worker_finish(worker) : status;
}

static wm_status read_piece(const reading *r, wm_worker *worker, int64_t begin) {
    const wm_signal_info *info = &r->signal->info;
    int64_t shape[] = {wm_min(r->piece, info->length - begin), info->channels};
    wm_array to = r->values.array;
    to.data = r->values.first + begin * r->values.steps[0];
    to.byte_offset = 0;
    to.shape = shape;
    wm_loan packed = {0};
    wm_status status = wm_borrow(worker, shape[0] * shape[1] * r->values.item_bytes, &packed);
    if (status == WM_OK) status = pack(r, worker, begin, begin + shape[0], packed.data);
    const wm_array from = {packed.data, wm_worker_device(worker), 2, info->type, shape, NULL, 0};
    if (status == WM_OK) status = wm_array_copy(worker->ctx, &from, &to);
    wm_repay(&packed);
    return status == WM_OK ? wm_progress_add(worker->ctx, (double)shape[0]) : status;
}

static wm_status read_all(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    reading *r = user;
    wm_view view;
    wm_status status = wm_signal_view(r->signal, worker, r->signal->wide, &view);
    wm_worker host = {.ctx = worker->ctx};
    r->rows = view.rows;
    for (int64_t begin = 0; begin < r->signal->info.length && status == WM_OK; begin += r->piece)
        status = read_piece(r, view.streamed ? &host : worker, begin);
    return status;
}

static wm_status check_values(wm_context *ctx, const wm_signal_info *info, const wm_array *values,
                              wm_layout *layout) {
    const wm_status status = wm_array_layout(ctx, values, layout);
    if (status != WM_OK) return status;
    if (values->type.kind == info->type.kind && values->type.bits == info->type.bits && values->axes == 2 &&
        values->shape[0] == info->length && values->shape[1] == info->channels)
        return WM_OK;
    return wm_fail(ctx, WM_EINVAL,
                   "the array for the signal's values must be %s with the shape (%" PRId64 ", %" PRId64 ")",
                   wm_type_name(info->type), info->length, info->channels);
}

wm_status wm_signal_export(wm_context *ctx, wm_signal *signal, const wm_array *values) {
    reading r = {.signal = signal};
    wm_status status = wm_signal_check(ctx, signal);
    if (status == WM_OK) status = wm_signal_trim(signal);
    if (status == WM_OK) status = check_values(ctx, &signal->info, values, &r.values);
    if (status != WM_OK || r.values.items == 0) return status;
    wm_crew crew;
    status = wm_crew_for_chore(ctx, signal->from_card ? signal->info.device : (wm_device){WM_CPU, 0}, &crew);
    if (status != WM_OK) return status;
    const int64_t sample_bytes = wm_max(signal->info.channels * r.values.item_bytes, sizeof(wm_portion));
    r.piece = wm_max(piece_bytes(crew) / sample_bytes, 1);
    wm_progress_begin(ctx, "copying", (double)signal->info.length);
    return wm_progress_end(ctx, wm_crew_run(crew, 1, read_all, &r));
}

/* ---- Scaled queries ---- */

typedef struct scaling {
    wm_queries queries;
    wm_layout scaled;
    int64_t piece; /* bytes */
} scaling;

/* The sample of the caller's values at which a query starts, or that follows the last. */
static int64_t start_of(const wm_set *set, int64_t query) {
    const wm_array *values = set->given.values;
    if (set->given.offsets) return set->skipped + wm_set_offset(set, query);
    return query * values->shape[values->axes == 1 ? 0 : 1];
}

/* Pours from the worker's memory into the caller's array. */
static wm_status deliver(const scaling *s, wm_worker *worker, wm_pouring pouring) {
    pouring.to = s->scaled.first;
    pouring.to_wide = true;
    pouring.filler = NAN;
    if (!worker->card || s->scaled.array.device.kind == WM_CUDA) return wm_pour(worker, &pouring);
    int64_t values = 0;
    for (int64_t p = 0; p < pouring.count; p++)
        values = wm_max(values, pouring.portions[p].from + pouring.portions[p].length);
    const size_t value_bytes = pouring.from_wide ? sizeof(double) : sizeof(float);
    void *copy = NULL;
    wm_status status = wm_alloc(worker->ctx, values, value_bytes, &copy);
    if (status == WM_OK) status = wm_download_to(worker, copy, pouring.from, values * (int64_t)value_bytes);
    pouring.from = copy;
    if (status == WM_OK) wm_pour_on_host(&pouring);
    wm_free(copy);
    return status;
}

static wm_status scale_piece(const scaling *s, wm_worker *worker, int64_t place, int32_t count) {
    const wm_set *set = &s->queries.set;
    const int64_t channels = set->channels;
    wm_load load = {0};
    wm_portion *portions = NULL;
    wm_status status = wm_alloc(worker->ctx, count, sizeof *portions, &portions);
    if (status == WM_OK) status = wm_queries_load(worker, &s->queries, place, count, &load);
    for (int32_t i = 0; i < count && status == WM_OK; i++) {
        const wm_span span = wm_load_span(&load, i);
        const int64_t query = s->queries.order[place + i], start = start_of(set, query);
        portions[i] = (wm_portion){span.start * channels, span.length * channels, start * channels,
                                   (start_of(set, query + 1) - start) * channels};
    }
    const wm_pouring pouring = {.from = load.rack.samples,
                                .from_wide = wm_query_rules(&s->queries, place).wide,
                                .portions = portions,
                                .count = count};
    if (status == WM_OK) status = deliver(s, worker, pouring);
    wm_unload(&load);
    wm_free(portions);
    return status == WM_OK ? wm_progress_add(worker->ctx, count) : status;
}

static wm_status scale_all(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const scaling *s = user;
    const wm_set *set = &s->queries.set;
    const int64_t begin = start_of(set, 0) * set->channels, end = start_of(set, set->count) * set->channels;
    const wm_portion margins[] = {{.room = begin}, {.to = end, .room = s->scaled.items - end}};
    wm_status status = deliver(s, worker, (wm_pouring){.portions = margins, .count = 2});
    const int32_t most = (int32_t)wm_max(s->piece / (int64_t)sizeof(wm_portion), 1);
    for (int64_t place = 0; place < set->count && status == WM_OK;) {
        const int32_t count = wm_queries_fit(&s->queries, place, most, s->piece);
        status = scale_piece(s, worker, place, count);
        place += count;
    }
    return status;
}

static wm_status check_scaled(const wm_set *set, const wm_array *scaled, wm_layout *layout) {
    const wm_array *given = set->given.values;
    wm_layout values;
    wm_status status = wm_array_layout(set->ctx, scaled, layout);
    if (status == WM_OK) status = wm_array_layout(set->ctx, given, &values);
    if (status == WM_OK) status = wm_set_check_place(set, scaled->device, "the scaled queries");
    if (status != WM_OK) return status;
    if (scaled->type.kind != WM_FLOAT || scaled->type.bits != 64 || !layout->contiguous ||
        scaled->axes != given->axes ||
        memcmp(scaled->shape, given->shape, (size_t)given->axes * sizeof *given->shape) != 0)
        return wm_fail(set->ctx, WM_EINVAL,
                       "the scaled queries must be contiguous float64, with the shape of the values of %s",
                       set->name);
    if (values.begin < layout->end && layout->begin < values.end)
        return wm_fail(set->ctx, WM_EINVAL, "the scaled queries overlap the values of %s", set->name);
    return WM_OK;
}

static wm_status scale_queries(wm_context *ctx, scaling *s) {
    wm_crew crew;
    const wm_status status = wm_crew_for_chore(ctx, s->queries.set.home, &crew);
    if (status != WM_OK) return status;
    s->piece = piece_bytes(crew);
    wm_progress_begin(ctx, "scaling", (double)s->queries.set.count);
    return wm_progress_end(ctx, wm_crew_run(crew, 1, scale_all, s));
}

wm_status wm_signal_scale(wm_context *ctx, wm_signal *signal, const wm_series *queries,
                          const wm_dtw_options *options, const wm_array *scaled) {
    scaling s = {0};
    wm_dtw_options read;
    wm_status status = wm_dtw_read_options(ctx, options, "wm_signal_scale",
                                           WM_TAKES_MAX_DISTANCE | WM_TAKES_RESCALING, WM_RAW, &read);
    if (status == WM_OK) status = wm_queries_prepare(ctx, signal, queries, &read, &s.queries);
    if (status == WM_OK) status = check_scaled(&s.queries.set, scaled, &s.scaled);
    if (status == WM_OK && s.scaled.items > 0) status = scale_queries(ctx, &s);
    wm_queries_free(&s.queries);
    return status;
}
