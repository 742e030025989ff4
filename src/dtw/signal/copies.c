#include "dtw/signal/copies.h"

#include "dtw/cuda/streaming.h"
#include "dtw/sets/load.h"
#include "dtw/signal/chores.h"
#include "runtime/arithmetic.h"
#include "runtime/context.h"
#include "runtime/scheduler.h"
#include "runtime/spill.h"

typedef struct wm_signal_copy {
    struct wm_signal_copy *next;
    wm_device device;
    bool wide;
    void *rows;        /* and one more gap after the last */
    wm_array *on_card; /* which owns them, unless they are on the host */
} copy;

static int64_t values_of(const wm_signal *signal) { return (signal->rows + 1) * signal->info.channels; }
static int64_t bytes_of(const wm_signal *signal, bool wide) { return values_of(signal) * (wide ? 8 : 4); }

static copy *find_copy(const wm_signal *signal, const wm_worker *worker, bool wide) {
    copy *c = signal->copies;
    while (c && !(wm_same_place(c->device, wm_worker_device(worker)) && c->wide == wide)) c = c->next;
    return c;
}

/* ---- Room ---- */

/* A wider copy is made from one in the signal's own type on the same device. */
static int64_t bytes_lacking(const wm_signal *signal, const wm_worker *worker, bool wide) {
    if (find_copy(signal, worker, wide)) return 0;
    const bool lacks_both = wide != signal->wide && !find_copy(signal, worker, signal->wide);
    return bytes_of(signal, wide) + (lacks_both ? bytes_of(signal, signal->wide) : 0);
}

/* It asks the card too, which others may have filled since it was measured. */
static wm_status check_room(const wm_signal *signal, wm_worker *worker, bool wide, bool *fits) {
    const int64_t bytes = worker->card ? bytes_lacking(signal, worker, wide) : 0;
    *fits = bytes == 0;
    if (*fits || !wm_worker_can_keep(worker, bytes)) return WM_OK;
    int64_t spare = 0;
    const wm_status status = wm_worker_spare_memory(worker, 0, &spare);
    *fits = bytes <= spare;
    return status;
}

bool wm_signal_will_stream(const wm_signal *signal, wm_crew crew, bool wide) {
    for (const wm_worker *worker = crew.workers; worker < crew.workers + crew.count; worker++)
        if (!wm_worker_can_keep(worker, bytes_lacking(signal, worker, wide))) return true;
    return false;
}

/* ---- Making and dropping ---- */

static void free_copy(copy *c) {
    if (c && c->on_card)
        wm_array_free(c->on_card);
    else if (c)
        wm_free(c->rows);
    wm_free(c);
}

static void drop_copy(copy **link) {
    copy *c = *link;
    *link = c->next;
    free_copy(c);
}

void wm_signal_drop_copies(wm_signal *signal) {
    while (signal->copies) drop_copy(&signal->copies);
}

/* Its values are unset. Free it after a failure too. */
static wm_status new_copy(const wm_signal *signal, const wm_worker *worker, bool wide, copy **out) {
    const int64_t values = values_of(signal), bytes = bytes_of(signal, wide);
    wm_status status = wm_alloc(signal->ctx, 1, sizeof **out, out);
    if (status != WM_OK) return status;
    copy *c = *out;
    *c = (copy){.device = wm_worker_device(worker), .wide = wide};
    if (!worker->card) return wm_alloc_or_spill(signal->ctx, bytes, 1, &c->rows);
    status = wm_array_create(signal->ctx, c->device, wm_real_type(wide), 1, &values, &c->on_card);
    if (status == WM_OK) c->rows = c->on_card->data;
    return status;
}

/* There is always a copy in the signal's own type. */
static wm_status transfer(const wm_signal *signal, const copy *to) {
    const copy *from = signal->copies;
    while (from->wide != signal->wide && from->next) from = from->next;
    int64_t values = values_of(signal);
    const wm_array target = {to->rows, to->device, 1, signal->info.type, &values, NULL, 0},
                   source = {from->rows, from->device, 1, signal->info.type, &values, NULL, 0};
    return wm_array_copy(signal->ctx, &source, &target);
}

static wm_status widen(const wm_signal *signal, wm_worker *worker, const copy *to) {
    const wm_portion all = {.length = values_of(signal), .room = values_of(signal)};
    const wm_pouring pouring = {
        find_copy(signal, worker, false)->rows, to->rows, false, true, INFINITY, &all, 1};
    const wm_status status = wm_pour(worker, &pouring);
    return status == WM_OK && worker->card ? wm_worker_finish(worker) : status;
}

static wm_status ensure_copy(wm_signal *signal, wm_worker *worker, bool wide) {
    if (find_copy(signal, worker, wide)) return WM_OK;
    copy *c = NULL;
    wm_status status = new_copy(signal, worker, wide, &c);
    if (status == WM_OK) status = wide == signal->wide ? transfer(signal, c) : widen(signal, worker, c);
    if (status != WM_OK) {
        free_copy(c);
        return status;
    }
    c->next = signal->copies;
    signal->copies = c;
    return WM_OK;
}

/* ---- Views ---- */

static wm_view view_of(const wm_worker *worker, const copy *c) {
    const bool streamed = worker->card && !c->on_card;
    return (wm_view){c->rows, streamed ? &wm_dtw_streaming : wm_dtw_backend_of(worker), streamed};
}

wm_status wm_signal_view(wm_signal *signal, wm_worker *worker, bool wide, wm_view *out) {
    *out = (wm_view){0};
    bool fits = false;
    pthread_mutex_lock(&signal->lock);
    wm_status status = check_room(signal, worker, wide, &fits);
    wm_worker host = {.ctx = signal->ctx}, *keeper = fits ? worker : &host;
    if (status == WM_OK) status = ensure_copy(signal, keeper, signal->wide);
    if (status == WM_OK) status = ensure_copy(signal, keeper, wide);
    if (status == WM_OK) *out = view_of(worker, find_copy(signal, keeper, wide));
    pthread_mutex_unlock(&signal->lock);
    return status;
}

wm_status wm_signal_host_rows(wm_signal *signal, bool wide, const void **out) {
    wm_view view;
    const wm_status status = wm_signal_view(signal, &(wm_worker){.ctx = signal->ctx}, wide, &view);
    *out = view.rows;
    return status;
}

/* ---- The first copy ---- */

/* Converts on a card the subjects that lie there, up to `most` rows of them from *row on, and moves that on.
 * A piece is whole subjects, or part of one. */
static wm_status fetch_piece(const wm_signal *signal, wm_worker *worker, const wm_set *set, int64_t most,
                             void *piece, int64_t *row) {
    const int64_t first = wm_subject_at(signal, *row), skipped = *row - wm_first_row_of(signal, first);
    const int64_t end = *row + most > signal->rows ? set->count : wm_subject_at(signal, *row + most);
    if (skipped == 0 && end > first) {
        *row = wm_first_row_of(signal, end);
        return wm_set_copy_apart(worker, set, first, end - first, signal->wide, piece);
    }
    const int64_t left = wm_set_length(set, first) - skipped, samples = wm_min(left, most - 1);
    *row += samples + (samples == left);
    return wm_set_copy_stretch(worker, set, first, skipped, samples, signal->wide, piece);
}

static wm_status fetch_subjects(const wm_signal *signal, wm_worker *worker, const wm_set *set, char *to) {
    const int64_t row_bytes = bytes_of(signal, signal->wide) / (signal->rows + 1);
    const int64_t most = wm_max(wm_piece_bytes(worker) / row_bytes, 2);
    wm_loan piece = {0};
    wm_status status = wm_borrow(worker, most * row_bytes, &piece);
    for (int64_t row = 0; row <= signal->rows && status == WM_OK;) {
        const int64_t top = row;
        status = fetch_piece(signal, worker, set, most, piece.data, &row);
        if (status == WM_OK)
            status = wm_download_to(worker, to + top * row_bytes, piece.data, (row - top) * row_bytes);
    }
    wm_repay(&piece);
    return status;
}

wm_status wm_signal_fill(wm_signal *signal, wm_worker *worker, const wm_set *subjects, wm_view *out) {
    bool fits = false;
    wm_status status = check_room(signal, worker, signal->wide, &fits);
    wm_worker host = {.ctx = signal->ctx}, *keeper = fits ? worker : &host;
    if (status == WM_OK) status = new_copy(signal, keeper, signal->wide, &signal->copies);
    if (status != WM_OK) return status;
    void *rows = signal->copies->rows;
    *out = view_of(worker, signal->copies);
    if (subjects->count == 0) return WM_OK;
    return out->streamed && signal->from_card
               ? fetch_subjects(signal, worker, subjects, rows)
               : wm_set_copy_apart(keeper, subjects, 0, subjects->count, signal->wide, rows);
}

/* ---- A lowered budget ---- */

static bool is_too_large(const wm_signal *signal, const copy *c) {
    return bytes_of(signal, c->wide) > signal->ctx->budget / WM_SUBJECT_SHARE;
}

/* The host's go first, since nothing can be allocated while they are over the budget. */
wm_status wm_signal_trim(wm_signal *signal) {
    wm_status status = WM_OK;
    bool evicts = false;
    for (copy *c = signal->copies; c && status == WM_OK; c = c->next) {
        evicts = evicts || (c->on_card && is_too_large(signal, c));
        if (!c->on_card && is_too_large(signal, c)) status = wm_spill_block(signal->ctx, &c->rows);
    }
    if (status != WM_OK || !evicts) return status;
    status = ensure_copy(signal, &(wm_worker){.ctx = signal->ctx}, signal->wide);
    for (copy **link = &signal->copies; *link && status == WM_OK;)
        if ((*link)->on_card && is_too_large(signal, *link))
            drop_copy(link);
        else
            link = &(*link)->next;
    return status;
}
