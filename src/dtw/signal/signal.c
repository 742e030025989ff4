/* Making a signal, and keeping a copy of it on each device that asks. */
#include "dtw/signal/signal.h"

#include "dtw/call.h"
#include "dtw/signal/chores.h"
#include "runtime/error.h"
#include "runtime/progress.h"

enum { STATISTICS = 4 }; /* mean, deviation, minimum and maximum, in one block */

typedef struct wm_signal_copy {
    struct wm_signal_copy *next;
    wm_array *rows; /* and one more gap after the last */
} wm_signal_copy;

static wm_type type_of(bool wide) { return (wm_type){WM_FLOAT, wide ? 64 : 32, 1}; }

wm_status wm_signal_check(wm_context *ctx, const wm_signal *signal) {
    if (!signal) return wm_fail(ctx, WM_EINVAL, "the signal is NULL");
    if (signal->ctx != ctx) return wm_fail(ctx, WM_EINVAL, "the signal was made with another context");
    return WM_OK;
}

wm_status wm_crew_for_chore(wm_context *ctx, wm_device home, wm_crew *crew) {
    wm_device device;
    const wm_status status = wm_device_choose(ctx, home, &device);
    if (status != WM_OK) return status;
    return device.kind == WM_CUDA ? wm_crew_of_card(ctx, device, crew) : wm_crew_choose(ctx, 0, crew);
}

/* ---- Copies ---- */

static void free_copy(wm_signal_copy *copy) {
    if (copy) wm_array_free(copy->rows);
    wm_free(copy);
}

/* Its values are unset. Free it after a failure too. */
static wm_status new_copy(const wm_signal *signal, const wm_worker *worker, bool wide, wm_signal_copy **out) {
    const int64_t values = (signal->rows + 1) * signal->info.channels;
    const wm_status status = wm_alloc_zeroed(signal->ctx, 1, sizeof **out, out);
    if (status != WM_OK) return status;
    return wm_array_create(signal->ctx, wm_device_of(worker), type_of(wide), 1, &values, &(*out)->rows);
}

static const wm_array *find_copy(const wm_signal *signal, const wm_worker *worker, bool wide) {
    const wm_device device = wm_device_of(worker);
    for (const wm_signal_copy *copy = signal->copies; copy; copy = copy->next) {
        const wm_array *rows = copy->rows;
        if (rows->device.kind == device.kind && rows->device.index == device.index &&
            rows->type.bits == type_of(wide).bits)
            return rows;
    }
    return NULL;
}

static wm_status widen(wm_worker *worker, const wm_array *to, const wm_array *from) {
    const wm_portion all = {.length = to->shape[0], .room = to->shape[0]};
    const wm_pouring pouring = {from->data, to->data, false, true, INFINITY, &all, 1};
    const wm_status status = wm_pour(worker, &pouring);
    return status == WM_OK && worker->card ? wm_worker_finish(worker) : status;
}

/* A copy in the signal's own type comes from the first, and a wider one from that on the same device. */
static wm_status ensure_copy(wm_signal *signal, wm_worker *worker, bool wide) {
    if (find_copy(signal, worker, wide)) return WM_OK;
    wm_signal_copy *copy = NULL;
    wm_status status = new_copy(signal, worker, wide, &copy);
    if (status == WM_OK)
        status = wide == signal->wide ? wm_array_copy(signal->ctx, copy->rows, signal->copies->rows)
                                      : widen(worker, copy->rows, find_copy(signal, worker, signal->wide));
    if (status != WM_OK) {
        free_copy(copy);
        return status;
    }
    copy->next = signal->copies->next;
    signal->copies->next = copy;
    return WM_OK;
}

wm_status wm_signal_rows(wm_signal *signal, wm_worker *worker, bool wide, const void **out) {
    pthread_mutex_lock(&signal->lock);
    wm_status status = ensure_copy(signal, worker, signal->wide);
    if (status == WM_OK) status = ensure_copy(signal, worker, wide);
    *out = status == WM_OK ? find_copy(signal, worker, wide)->data : NULL;
    pthread_mutex_unlock(&signal->lock);
    return status;
}

/* ---- Loading ---- */

static wm_status lay_out(wm_signal *signal, const wm_set *set) {
    int64_t *offsets = NULL;
    const wm_status status = wm_alloc(signal->ctx, set->count + 1, sizeof *offsets, &offsets);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i <= set->count; i++) offsets[i] = wm_set_offset(set, i);
    signal->info = (wm_signal_info){.subjects = set->count,
                                    .channels = set->channels,
                                    .length = set->samples,
                                    .offsets = offsets,
                                    .type = type_of(set->wide)};
    signal->rows = set->count ? set->samples + set->count - 1 : 0;
    signal->wide = set->wide;
    signal->huge = set->magnitude > WM_SAFE_MAGNITUDE;
    signal->from_card = set->home.kind == WM_CUDA;
    return WM_OK;
}

static wm_status record_statistics(wm_signal *signal, const wm_summary *summaries) {
    wm_signal_info *info = &signal->info;
    double *mean = NULL;
    const wm_status status = wm_alloc(signal->ctx, STATISTICS * info->channels, sizeof *mean, &mean);
    if (status != WM_OK) return status;
    double *deviation = mean + info->channels, *minimum = deviation + info->channels;
    double *maximum = minimum + info->channels;
    for (int64_t c = 0; c < info->channels; c++) {
        const wm_summary s = summaries[c].count > 0 ? summaries[c] : (wm_summary){1, {NAN, NAN}, NAN, NAN};
        mean[c] = s.moments.mean;
        deviation[c] = wm_deviation_of(s.moments, s.count);
        minimum[c] = s.minimum;
        maximum[c] = s.maximum;
    }
    info->gaps = info->length ? info->length - (int64_t)summaries[0].count : 0;
    info->mean = mean;
    info->deviation = deviation;
    info->minimum = minimum;
    info->maximum = maximum;
    return WM_OK;
}

typedef struct loading {
    wm_signal *signal;
    const wm_set *set;
} loading;

static wm_status load_and_measure(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    const wm_set *set = ((const loading *)user)->set;
    wm_signal *signal = ((const loading *)user)->signal;
    signal->info.device = wm_device_of(worker);
    wm_summary *summaries = NULL;
    wm_status status = new_copy(signal, worker, signal->wide, &signal->copies);
    if (status == WM_OK) status = wm_alloc_zeroed(signal->ctx, set->channels, sizeof *summaries, &summaries);
    if (status == WM_OK && set->count > 0)
        status = wm_set_copy_apart(worker, set, 0, set->count, signal->wide, signal->copies->rows->data);
    if (status == WM_OK) status = wm_progress_add(signal->ctx, 1);
    if (status == WM_OK && set->samples > 0)
        status = wm_summarize(worker, &signal->info, signal->copies->rows->data, summaries);
    if (status == WM_OK) status = record_statistics(signal, summaries);
    wm_free(summaries);
    return status;
}

static wm_status load(wm_signal *signal, const wm_set *set) {
    wm_crew crew;
    wm_status status = lay_out(signal, set);
    if (status == WM_OK) status = wm_crew_for_chore(signal->ctx, set->home, &crew);
    if (status != WM_OK) return status;
    loading job = {signal, set};
    wm_progress_begin(signal->ctx, "loading", 2);
    return wm_progress_end(signal->ctx, wm_crew_run(crew, 1, load_and_measure, &job));
}

wm_status wm_signal_create(wm_context *ctx, const wm_series *subjects, const wm_dtw_options *options,
                           wm_signal **out) {
    *out = NULL;
    wm_dtw_options read = WM_DTW_OPTIONS;
    wm_set set = {0};
    wm_signal *signal = NULL;
    wm_status status = wm_read_options(ctx, options, &read, sizeof read, sizeof read);
    if (status == WM_OK) status = wm_set_describe(ctx, subjects, "the signal", WM_SUBJECTS, &set);
    if (status == WM_OK) status = wm_sets_measure(&set, NULL, read.stream);
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof *signal, &signal);
    if (status == WM_OK) {
        *signal = (wm_signal){.ctx = ctx, .lock = PTHREAD_MUTEX_INITIALIZER};
        status = load(signal, &set);
    }
    wm_set_free(&set);
    if (status == WM_OK)
        *out = signal;
    else
        wm_signal_free(signal);
    return status;
}

void wm_signal_free(wm_signal *signal) {
    if (!signal) return;
    while (signal->copies) {
        wm_signal_copy *copy = signal->copies;
        signal->copies = copy->next;
        free_copy(copy);
    }
    wm_free(signal->info.offsets);
    wm_free(signal->info.mean);
    pthread_mutex_destroy(&signal->lock);
    wm_free(signal);
}

const wm_signal_info *wm_signal_describe(const wm_signal *signal) { return &signal->info; }
