/* Grids and traces on a card. */
#include <string.h>

#include "dtw/cuda/card.h"
#include "dtw/cuda/plan.h"

#include "runtime/loan.h"
#include "runtime/progress.h"

void wm_carve_patches(wm_carver *carver, wm_patches *patches) {
    WM_CARVE(carver, patches->list, patches->count);
    WM_CARVE(carver, patches->sums, patches->count);
    WM_CARVE(carver, patches->move_counts, patches->count);
    WM_CARVE(carver, patches->progress, patches->strips);
    WM_CARVE(carver, patches->ticket, 1);
}

/* Whole waves of strips, with about 2^40 cells. */
static int64_t strips_per_launch(const wm_warp_rules *rules, int64_t wave, int64_t width) {
    const int64_t strip_cells = width * WM_WARP_LANES * wm_lane_rows(rules) * rules->channels;
    return wm_round_up(wm_max((INT64_C(1) << 40) / strip_cells, 1), wave);
}

wm_status wm_fill_patches(wm_worker *worker, const wm_warp_rules *rules, const wm_patches *patches,
                          int64_t width, double worth) {
    const int64_t wave = (int64_t)worker->card->properties.multiprocessors * WM_PATCH_BLOCKS * WM_BLOCK_WARPS;
    const int64_t most = strips_per_launch(rules, wave, width);
    wm_status status = wm_stream_zero(worker->ctx, worker->stream, patches->progress,
                                      patches->strips * (int64_t)sizeof *patches->progress);
    for (int64_t first = 0; first < patches->strips && status == WM_OK; first += most) {
        const int64_t count = wm_min(most, patches->strips - first);
        const int32_t blocks = (int32_t)wm_divide_up(wm_min(count, wave), WM_BLOCK_WARPS);
        status = wm_upload(worker, patches->ticket, &first, sizeof first);
        if (status == WM_OK) status = wm_upload_flush(worker);
        if (status == WM_OK)
            status =
                wm_launched(worker, wm_launch_patches(worker->stream, rules, patches, first + count, blocks));
        if (status == WM_OK && count < patches->strips) status = wm_worker_finish(worker);
        if (status == WM_OK)
            status = wm_progress_add(worker->ctx, worth * (double)count / (double)patches->strips);
    }
    return status;
}

static int64_t edge_bytes(const wm_warp_rules *rules, const wm_patch *patch) {
    return wm_patch_strips(rules, patch->rows) > 1 ? patch->columns * wm_cell_bytes(rules) : 0;
}

static int64_t cells_across(const wm_patch *patch, int32_t spacing) {
    return (int64_t)((patch->rows - 1) / spacing) * patch->columns;
}

static int64_t cells_down(const wm_patch *patch, int32_t spacing) {
    return (int64_t)((patch->columns - 1) / spacing) * patch->rows;
}

/* ---- Grids ---- */

static wm_status clear_grid(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *patch,
                            const wm_grid *grid) {
    int error = wm_launch_infinities(worker->stream, rules, grid->across, cells_across(patch, grid->spacing));
    if (!error)
        error = wm_launch_infinities(worker->stream, rules, grid->down, cells_down(patch, grid->spacing));
    return wm_launched(worker, error);
}

wm_status wm_card_fill_grid(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *patch,
                            const wm_grid *grid) {
    wm_patches patches = {.count = 1, .strips = wm_patch_strips(rules, patch->rows)};
    wm_carver carver = {0};
    wm_carve_patches(&carver, &patches);
    wm_loan memory;
    wm_status status = wm_borrow(worker, carver.used + edge_bytes(rules, patch), &memory);
    if (status != WM_OK) return status;
    wm_carve_patches(&(wm_carver){memory.data, 0}, &patches);
    const wm_card_patch work = {.patch = *patch, .grid = *grid, .edge = (char *)memory.data + carver.used};
    status = wm_upload(worker, patches.list, &work, sizeof work);
    if (status == WM_OK) status = clear_grid(worker, rules, patch, grid);
    if (status == WM_OK)
        status = wm_fill_patches(worker, rules, &patches, wm_patch_width(patch), grid->worth);
    if (status == WM_OK) status = wm_worker_finish(worker);
    wm_repay(&memory);
    return status;
}

/* ---- Traces ---- */

/* A grid keeps two cells in WM_TRACE_TILE. */
int64_t wm_card_traceable(const wm_worker *worker, const wm_warp_rules *rules) {
    return wm_min(wm_card_room(worker) / wm_cell_bytes(rules) * (WM_TRACE_TILE / 2), INT64_C(1) << 30);
}

/* The first of some patches that fit on the card together. */
typedef struct bundle {
    const wm_warp_rules *rules;
    const wm_patch *given;
    wm_trail *trails;
    wm_patches patches;
    int64_t widest, cell_bytes, move_bytes;
    char *cells;
    uint8_t *moves;
    int64_t receiving, received; /* the trail whose moves are arriving, and the bytes before its own */
} bundle;

static int64_t move_bytes(const wm_patch *patch) { return (int64_t)patch->rows + patch->columns; }

static wm_card_patch carve_cells(wm_carver *carver, const wm_warp_rules *rules, const wm_patch *patch) {
    wm_card_patch work = {.patch = *patch, .grid.spacing = WM_TRACE_TILE};
    work.grid.across = wm_carve(carver, cells_across(patch, WM_TRACE_TILE) * wm_cell_bytes(rules));
    work.grid.down = wm_carve(carver, cells_down(patch, WM_TRACE_TILE) * wm_cell_bytes(rules));
    work.edge = wm_carve(carver, edge_bytes(rules, patch));
    return work;
}

static int64_t carve_bundle(bundle *b, void *memory) {
    wm_carver carver = {memory, 0};
    wm_carve_patches(&carver, &b->patches);
    b->cells = wm_carve(&carver, b->cell_bytes);
    WM_CARVE(&carver, b->moves, b->move_bytes);
    return carver.used;
}

static void fill_bundle(bundle *b, int64_t count, int64_t room) {
    while (b->patches.count < count) {
        const wm_patch *patch = &b->given[b->patches.count];
        wm_carver cells = {0};
        carve_cells(&cells, b->rules, patch);
        bundle larger = *b;
        larger.patches.count++;
        larger.patches.strips += wm_patch_strips(b->rules, patch->rows);
        larger.widest = wm_max(b->widest, wm_patch_width(patch));
        larger.cell_bytes += cells.used;
        larger.move_bytes += move_bytes(patch);
        if (b->patches.count > 0 && carve_bundle(&larger, NULL) > room) return;
        *b = larger;
    }
}

static wm_status upload_bundle(wm_worker *worker, const bundle *b) {
    wm_carver cells = {b->cells, 0};
    wm_status status = WM_OK;
    for (int64_t i = 0, strips = 0, moves = 0; i < b->patches.count && status == WM_OK; i++) {
        wm_card_patch work = carve_cells(&cells, b->rules, &b->given[i]);
        work.moves = b->moves + moves;
        work.first_strip = strips;
        moves += move_bytes(&work.patch);
        strips += wm_patch_strips(b->rules, work.patch.rows);
        status = wm_upload(worker, &b->patches.list[i], &work, sizeof work);
    }
    return status;
}

static void receive_sums(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const double *sums = piece;
    wm_trail *trails = ((bundle *)user)->trails + offset / (int64_t)sizeof *sums;
    for (int64_t i = 0; i < bytes / (int64_t)sizeof *sums; i++) trails[i].sum = sums[i];
}

static void receive_counts(void *user, int64_t offset, const void *piece, int64_t bytes) {
    const int32_t *counts = piece;
    wm_trail *trails = ((bundle *)user)->trails + offset / (int64_t)sizeof *counts;
    for (int64_t i = 0; i < bytes / (int64_t)sizeof *counts; i++) trails[i].count = counts[i];
}

static void receive_moves(void *user, int64_t offset, const void *piece, int64_t bytes) {
    bundle *b = user;
    for (int64_t at = offset; at < offset + bytes;) {
        const int64_t own_end = b->received + move_bytes(&b->given[b->receiving]),
                      end = wm_min(own_end, offset + bytes);
        memcpy(b->trails[b->receiving].moves + (at - b->received), (const char *)piece + (at - offset),
               (size_t)(end - at));
        at = end;
        if (end == own_end) b->receiving++, b->received = end;
    }
}

static wm_status trace_bundle(wm_worker *worker, bundle *b) {
    const wm_patches *patches = &b->patches;
    wm_status status = upload_bundle(worker, b);
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, b->moves, b->move_bytes);
    if (status == WM_OK) status = wm_fill_patches(worker, b->rules, patches, b->widest, 0);
    if (status == WM_OK) status = wm_launched(worker, wm_launch_trace(worker->stream, b->rules, patches));
    if (status == WM_OK)
        status = wm_download(worker, patches->sums, patches->count * (int64_t)sizeof *patches->sums,
                             receive_sums, b);
    if (status == WM_OK)
        status = wm_download(worker, patches->move_counts,
                             patches->count * (int64_t)sizeof *patches->move_counts, receive_counts, b);
    return status == WM_OK ? wm_download(worker, b->moves, b->move_bytes, receive_moves, b) : status;
}

wm_status wm_card_trace(wm_worker *worker, const wm_warp_rules *rules, const wm_patch *patches, int64_t count,
                        wm_trail *trails) {
    wm_status status = WM_OK;
    for (int64_t done = 0; done < count && status == WM_OK;) {
        bundle b = {.rules = rules, .given = patches + done, .trails = trails + done};
        fill_bundle(&b, count - done, 2 * wm_card_room(worker));
        wm_loan memory;
        status = wm_borrow(worker, carve_bundle(&b, NULL), &memory);
        carve_bundle(&b, memory.data);
        if (status == WM_OK) status = trace_bundle(worker, &b);
        wm_repay(&memory);
        done += b.patches.count;
    }
    return status;
}
