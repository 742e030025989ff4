/* The passes on a card: their memory, and the order of their launches. */
#include "dtw/sets/cuda/kernels.h"
#include "dtw/sets/devices.h"
#include "runtime/carver.h"
#include "runtime/loan.h"

/* What a pass keeps on the card. */
typedef struct workspace {
    wm_loan loan;
    int64_t *starts, *offsets;
    wm_verdict *verdicts;
    wm_moments *moments[2]; /* the rounds take turns */
    wm_scaler64 *scalers;
    double *mean, *deviation;
} workspace;

/* `form` is NULL for an inspection. */
static int64_t carve(const wm_parts *parts, const wm_form *form, workspace *w) {
    wm_carver carver = {w->loan.data, 0};
    const int64_t channels = parts->source.channels;
    if (parts->starts) WM_CARVE(&carver, w->starts, parts->count);
    if (parts->offsets) WM_CARVE(&carver, w->offsets, parts->count + 1);
    if (!form) WM_CARVE(&carver, w->verdicts, parts->count);
    if (!form || form->scaling == WM_RAW) return carver.used;

    WM_CARVE(&carver, w->scalers, parts->count * channels);
    for (int round = 0; round < 2; round++) {
        const int shift = (round + 1) * WM_WARP_SHIFT;
        if (parts->longest > 1 << shift)
            WM_CARVE(&carver, w->moments[round], wm_slot_count(parts, shift) * channels);
    }
    if (form->scaling != WM_RESCALED) return carver.used;
    WM_CARVE(&carver, w->mean, channels);
    WM_CARVE(&carver, w->deviation, channels);
    return carver.used;
}

/* Points the parts, and the form, to copies of their tables on the card. */
static wm_status prepare(wm_worker *worker, wm_parts *parts, wm_form *form, workspace *w) {
    *w = (workspace){0};
    wm_status status = wm_borrow(worker, carve(parts, form, w), &w->loan);
    if (status != WM_OK) return status;
    carve(parts, form, w);
    const int64_t list_bytes = parts->count * (int64_t)sizeof(int64_t);
    if (w->starts) status = wm_upload(worker, w->starts, parts->starts, list_bytes);
    if (w->offsets && status == WM_OK)
        status = wm_upload(worker, w->offsets, parts->offsets, list_bytes + (int64_t)sizeof(int64_t));
    parts->starts = w->starts;
    parts->offsets = w->offsets;
    if (form && w->mean) {
        const int64_t bytes = parts->source.channels * (int64_t)sizeof(double);
        if (status == WM_OK) status = wm_upload(worker, w->mean, form->mean, bytes);
        if (status == WM_OK) status = wm_upload(worker, w->deviation, form->deviation, bytes);
        form->mean = w->mean;
        form->deviation = w->deviation;
    }
    return status == WM_OK ? wm_upload_flush(worker) : status;
}

static wm_status glance(wm_worker *worker, const wm_parts *parts, int count, double *largest) {
    const int64_t bytes = count * (int64_t)sizeof *largest;
    wm_loan loan;
    wm_status status = wm_borrow(worker, bytes, &loan);
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, loan.data, bytes);
    for (int i = 0; i < count && status == WM_OK; i++) {
        const int error = wm_glance_launch(&parts[i], worker->card->properties.multiprocessors,
                                           (unsigned long long *)loan.data + i, worker->stream);
        status = wm_gpu_check(worker->ctx, error, "checking series");
    }
    if (status == WM_OK) status = wm_download_to(worker, largest, loan.data, bytes);
    wm_repay(&loan);
    return status;
}

static wm_status inspect(wm_worker *worker, const wm_parts *given, wm_verdict *verdicts) {
    wm_parts parts = *given;
    const int64_t bytes = parts.count * (int64_t)sizeof *verdicts;
    workspace w;
    wm_status status = prepare(worker, &parts, NULL, &w);
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, w.verdicts, bytes);
    if (status == WM_OK)
        status = wm_gpu_check(worker->ctx, wm_inspect_launch(&parts, w.verdicts, worker->stream),
                              "measuring series");
    if (status == WM_OK) status = wm_download_to(worker, verdicts, w.verdicts, bytes);
    wm_repay(&w.loan);
    return status;
}

static wm_status find_scalers(wm_worker *worker, const wm_placing *placing, const workspace *w) {
    wm_summing summing = {.parts = placing->from, .scalers = w->scalers, .wide = placing->form.wide};
    for (int round = 0;; round++, summing.shift += WM_WARP_SHIFT) {
        const bool last = placing->from.longest <= (int64_t)1 << (summing.shift + WM_WARP_SHIFT);
        summing.blocks = summing.pieces;
        summing.pieces = last ? NULL : w->moments[round % 2];
        const wm_status status =
            wm_gpu_check(worker->ctx, wm_summing_launch(&summing, worker->stream), "normalising series");
        if (status != WM_OK || last) return status;
    }
}

static wm_status place(wm_worker *worker, const wm_placing *given) {
    wm_placing placing = *given;
    workspace w;
    wm_status status = prepare(worker, &placing.from, &placing.form, &w);
    if (status == WM_OK && w.scalers) status = find_scalers(worker, &placing, &w);
    if (status == WM_OK)
        status =
            wm_gpu_check(worker->ctx, wm_place_launch(&placing, w.scalers, worker->stream), "loading series");
    wm_repay(&w.loan);
    return status;
}

const wm_passes wm_passes_cuda = {glance, inspect, place};
