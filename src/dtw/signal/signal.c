/* Making a signal. */
#include "dtw/signal/signal.h"

#include "dtw/call.h"
#include "dtw/signal/chores.h"
#include "dtw/signal/copies.h"
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/spill.h"

enum { STATISTICS = 4 }; /* mean, deviation, minimum and maximum, in one block */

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

/* ---- Loading ---- */

static wm_status lay_out(wm_signal *signal, const wm_set *set) {
    int64_t *offsets = NULL;
    const wm_status status = wm_alloc_or_spill(signal->ctx, set->count + 1, sizeof *offsets, &offsets);
    if (status != WM_OK) return status;
    for (int64_t i = 0; i <= set->count; i++) offsets[i] = wm_set_offset(set, i);
    signal->info = (wm_signal_info){.subjects = set->count,
                                    .channels = set->channels,
                                    .length = set->samples,
                                    .offsets = offsets,
                                    .type = wm_real_type(set->wide)};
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
    signal->info.device = wm_worker_device(worker);
    wm_summary *summaries = NULL;
    wm_view view = {0};
    wm_status status = wm_signal_fill(signal, worker, set, &view);
    if (status == WM_OK) status = wm_alloc_zeroed(signal->ctx, set->channels, sizeof *summaries, &summaries);
    if (status == WM_OK) status = wm_progress_add(signal->ctx, 1);
    if (status == WM_OK && set->samples > 0)
        status = wm_summarize(view.streamed ? &(wm_worker){.ctx = signal->ctx} : worker, &signal->info,
                              view.rows, summaries);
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
    wm_status status = WM_READ_OPTIONS(ctx, options, &read, stream);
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
    wm_signal_drop_copies(signal);
    wm_free(signal->info.offsets);
    wm_free(signal->info.mean);
    pthread_mutex_destroy(&signal->lock);
    wm_free(signal);
}

const wm_signal_info *wm_signal_describe(const wm_signal *signal) { return &signal->info; }
