#include "dtw/nanopore/route.h"

#include "dtw/paths/descent.h"
#include "runtime/arithmetic.h"

typedef struct routing {
    const wm_atlas *atlas;
    const wm_event_batch *events;
    const wm_placement *placements;

    /* On the host, of all the batch's events. */
    float *levels;
    int32_t *samples;

    /* For each placed read, in order. */
    wm_patch *patches;
    wm_trail *trails;
    uint8_t *moves;
    int64_t count;
} routing;

static wm_patch patch_of(const routing *r, int32_t read) {
    const wm_placement *match = &r->placements[read];
    const int32_t rows = (int32_t)(match->end_row - match->begin_row),
                  columns = match->end_event - match->first_event;
    return (wm_patch){.a = (const char *)r->atlas->rows + match->begin_row * wm_row_bytes(&r->atlas->rules),
                      .b = r->events->levels + r->events->reads[read].start + match->first_event,
                      .rows = rows,
                      .columns = columns,
                      .band = wm_band_of(WM_NO_RADIUS, rows, columns)};
}

static wm_status list_patches(routing *r) {
    wm_context *ctx = r->atlas->worker->ctx;
    wm_status status = wm_alloc(ctx, r->events->count, sizeof *r->patches, &r->patches);
    if (status == WM_OK) status = wm_alloc(ctx, r->events->count, sizeof *r->trails, &r->trails);
    int64_t moves = 0;
    for (int32_t read = 0; read < r->events->count && status == WM_OK; read++) {
        if (!wm_is_placed(&r->placements[read])) continue;
        const wm_patch patch = r->patches[r->count++] = patch_of(r, read);
        moves += (int64_t)patch.rows + patch.columns;
    }
    if (status == WM_OK) status = wm_alloc(ctx, moves, 1, &r->moves);
    for (int64_t i = 0, at = 0; i < r->count && status == WM_OK; i++) {
        r->trails[i] = (wm_trail){.moves = r->moves + at};
        at += (int64_t)r->patches[i].rows + r->patches[i].columns;
    }
    return status;
}

/* Each run of small patches goes in one call, and the large one after it by itself. */
static wm_status trace_patches(const routing *r) {
    const wm_atlas *atlas = r->atlas;
    const int64_t traceable = atlas->backend->traceable(atlas->worker, &atlas->rules);
    const int64_t left =
        atlas->worker->card ? wm_scratch_allowance(atlas->worker) : wm_memory_left(atlas->worker->ctx);
    wm_status status = WM_OK;
    for (int64_t first = 0, end = 0; first < r->count && status == WM_OK; first = ++end) {
        while (end < r->count && wm_is_traceable(atlas->backend, traceable, &r->patches[end])) end++;
        if (end > first)
            status = atlas->backend->trace(atlas->worker, &atlas->rules, r->patches + first, end - first,
                                           r->trails + first);
        if (end < r->count && status == WM_OK)
            status = wm_descend(atlas->worker, &atlas->rules, &r->patches[end],
                                wm_min(left / 4, WM_USUAL_GRID_BYTES), 0, &r->trails[end]);
    }
    return status;
}

static wm_status fetch_events(routing *r) {
    wm_context *ctx = r->atlas->worker->ctx;
    int64_t count = 0;
    for (int32_t read = 0; read < r->events->count; read++) count += r->events->reads[read].count;
    wm_status status = wm_alloc(ctx, count, sizeof *r->levels, &r->levels);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *r->samples, &r->samples);
    return status == WM_OK ? wm_fetch_events(r->events, r->levels, r->samples, NULL) : status;
}

/* `before` counts the batch's events before the read's. */
static wm_status write_route(const routing *r, const wm_placement *match, const wm_trail *trail,
                             int64_t before, wm_route *route) {
    const wm_status status =
        wm_alloc(r->atlas->worker->ctx, trail->count, sizeof *route->steps, &route->steps);
    if (status != WM_OK) return status;
    const wm_locus last = wm_locus_of(r->atlas->reference, match->end_row - 1, match->end_row);
    const bool rises =
        wm_locus_of(r->atlas->reference, match->begin_row, match->begin_row + 1).begin < last.begin;
    int64_t position = last.begin, event = before + match->end_event - 1;
    for (int32_t i = 0; i < trail->count; i++) {
        route->steps[trail->count - 1 - i] = (wm_route_step){position, r->samples[event], r->levels[event]};
        if (trail->moves[i] != WM_BACK_IN_B) position += rises ? -1 : 1;
        if (trail->moves[i] != WM_BACK_IN_A) event--;
    }
    route->count = trail->count;
    return WM_OK;
}

wm_status wm_find_routes(const wm_atlas *atlas, const wm_event_batch *events, const wm_placement *placements,
                         wm_route *routes) {
    routing r = {.atlas = atlas, .events = events, .placements = placements};
    wm_status status = list_patches(&r);
    if (status == WM_OK) status = trace_patches(&r);
    if (status == WM_OK) status = fetch_events(&r);
    const wm_trail *trail = r.trails;
    for (int64_t read = 0, before = 0; read < events->count && status == WM_OK;
         before += events->reads[read++].count)
        if (wm_is_placed(&placements[read]))
            status = write_route(&r, &placements[read], trail++, before, &routes[read]);
    wm_free(r.levels);
    wm_free(r.samples);
    wm_free(r.patches);
    wm_free(r.trails);
    wm_free(r.moves);
    return status;
}
