#include "dtw/signal/queries.h"

#include <inttypes.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "sort/cpu/words.h"

/* A key for sorting holds, from the top: whether the query is compared in double, its length, its number. */
static const uint64_t WIDE_BIT = UINT64_C(1) << 63;
enum { LENGTH_SHIFT = 32 };

static wm_status check_place(const wm_signal *signal, const wm_set *set) {
    const wm_device own = signal->info.device;
    if (set->home.kind == WM_CPU || (own.kind == WM_CUDA && own.index == set->home.index)) return WM_OK;
    return wm_fail(signal->ctx, WM_EINVAL,
                   "the queries are on cuda:%" PRId32
                   ", where the signal was not loaded; give them on the host, or make the signal there",
                   set->home.index);
}

static wm_status order_queries(wm_queries *queries) {
    const wm_set *set = &queries->set;
    const bool all_wide = set->wide || queries->signal->wide || queries->signal->huge;
    const bool mixed = !all_wide && set->magnitude > WM_SAFE_MAGNITUDE;
    double *magnitudes = NULL;
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = wm_isa_choose(set->ctx, &isa);
    if (status == WM_OK) status = wm_alloc(set->ctx, set->count, sizeof *queries->order, &queries->order);
    if (status == WM_OK && mixed) status = wm_alloc(set->ctx, set->count, sizeof *magnitudes, &magnitudes);
    if (status == WM_OK && mixed) status = wm_set_magnitudes(set, magnitudes);
    if (status == WM_OK) {
        uint64_t *keys = (uint64_t *)queries->order;
        for (int64_t i = 0; i < set->count; i++) {
            const bool wide = mixed ? magnitudes[i] > WM_SAFE_MAGNITUDE : all_wide;
            keys[i] = (wide ? WIDE_BIT : 0) | (uint64_t)wm_set_length(set, i) << LENGTH_SHIFT | (uint64_t)i;
            queries->narrow += !wide;
        }
        if (mixed || set->shortest < set->longest) wm_sort_words(isa, keys, set->count);
        for (int64_t i = 0; i < set->count; i++) keys[i] &= UINT32_MAX;
    }
    wm_free(magnitudes);
    return status;
}

wm_status wm_queries_prepare(wm_context *ctx, wm_signal *signal, const wm_series *series,
                             const wm_dtw_options *options, wm_queries *out) {
    *out = (wm_queries){.signal = signal, .options = *options};
    wm_status status = wm_signal_check(ctx, signal);
    if (status == WM_OK) status = wm_signal_trim(signal);
    if (status == WM_OK)
        status = wm_set_describe(ctx, series, "the set of queries", WM_WHOLE_SERIES, &out->set);
    if (status == WM_OK) status = wm_set_check_channels(&out->set, signal->info.channels, "the signal");
    if (status == WM_OK) status = check_place(signal, &out->set);
    if (status == WM_OK) status = wm_sets_measure(&out->set, NULL, options->stream);
    return status == WM_OK ? order_queries(out) : status;
}

void wm_queries_free(wm_queries *queries) {
    wm_set_free(&queries->set);
    wm_free(queries->order);
    queries->order = NULL;
}

void wm_queries_warn_of_scale(const wm_queries *queries) {
    enum { FAR = 10 };
    const wm_signal_info *info = &queries->signal->info;
    for (int64_t c = 0; c < info->channels && queries->options.scaling == WM_Z_NORMALIZED; c++) {
        if (!(fabs(info->mean[c]) > FAR || info->deviation[c] > FAR)) continue;
        wm_warn(queries->signal->ctx,
                "locating z-normalises only the queries, and the signal has the mean %.3g and the deviation "
                "%.3g; the scaling 'rescaled' gives the queries those",
                info->mean[c], info->deviation[c]);
        return;
    }
}

wm_status wm_queries_crew(const wm_queries *queries, double core_seconds, wm_crew *crew) {
    wm_signal *signal = queries->signal;
    const wm_status status = signal->from_card ? wm_crew_of_card(signal->ctx, signal->info.device, crew)
                                               : wm_set_crew(&queries->set, core_seconds, crew);
    if (status != WM_OK) return status;
    const bool wide = wm_has_wide_queries(queries);
    bool on_host = wm_signal_will_stream(signal, *crew, wide);
    for (int i = 0; i < crew->count; i++) on_host = on_host || !crew->workers[i].card;
    const void *rows = NULL;
    return on_host ? wm_signal_host_rows(signal, wide, &rows) : WM_OK;
}

int32_t wm_queries_fit(const wm_queries *queries, int64_t place, int32_t most, int64_t bytes) {
    const wm_warp_rules rules = wm_query_rules(queries, place);
    const int64_t end = wm_min(place + most, rules.wide ? queries->set.count : queries->narrow);
    const int64_t each_query =
        2 * (int64_t)sizeof(wm_span) + wm_scaling_bytes((wm_scaling)queries->options.scaling, rules.channels);
    int64_t at = place;
    for (; at < end; at++) {
        bytes -= wm_query_length(queries, at) * wm_sample_bytes(&rules) + each_query;
        if (bytes < 0) break;
    }
    return (int32_t)wm_max(at - place, 1);
}

wm_status wm_queries_load(wm_worker *worker, const wm_queries *queries, int64_t place, int32_t count,
                          wm_load *load) {
    const wm_signal_info *info = &queries->signal->info;
    const int64_t *list = queries->order + place;
    bool in_a_row = true;
    for (int32_t i = 1; i < count && in_a_row; i++) in_a_row = list[i] == list[0] + i;
    const wm_pick pick = {
        .first = list[0], .list = in_a_row ? NULL : list, .count = count, .keep_order = true};
    const wm_form form = {place >= queries->narrow, (wm_scaling)queries->options.scaling, info->mean,
                          info->deviation};
    return wm_set_load(worker, &queries->set, pick, &form, load);
}
