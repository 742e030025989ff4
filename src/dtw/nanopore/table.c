#include "dtw/nanopore/table.h"

#include "dtw/nanopore/route.h"
#include "runtime/carver.h"

/* The caller's view comes first, and the columns follow in the same block. */
struct wm_map_table {
    wm_mappings view;
    const wm_reference *reference;
    int64_t *target, *target_begin, *target_end, *sample_begin, *sample_end, *events;
    double *distance, *p_value;
    int32_t *mapq;
    int8_t *strand;

    wm_route *routes; /* for each row until the table is finished, if it has paths */
    void *steps;      /* the block of the view's paths */
};

static int64_t carve_table(wm_map_table *t, int64_t count, void *memory) {
    wm_carver carver = {memory, wm_round_up(sizeof *t, WM_CARVED_ALIGNMENT)};
    wm_mappings *view = &t->view;
    view->target = WM_CARVE(&carver, t->target, count);
    view->strand = WM_CARVE(&carver, t->strand, count);
    view->target_begin = WM_CARVE(&carver, t->target_begin, count);
    view->target_end = WM_CARVE(&carver, t->target_end, count);
    view->sample_begin = WM_CARVE(&carver, t->sample_begin, count);
    view->sample_end = WM_CARVE(&carver, t->sample_end, count);
    view->events = WM_CARVE(&carver, t->events, count);
    view->distance = WM_CARVE(&carver, t->distance, count);
    view->p_value = WM_CARVE(&carver, t->p_value, count);
    view->mapq = WM_CARVE(&carver, t->mapq, count);
    return carver.used;
}

wm_status wm_map_table_open(const wm_reference *reference, int64_t count, bool paths, wm_map_table **out) {
    wm_map_table table = {.view.count = count, .reference = reference};
    wm_status status = wm_alloc(reference->ctx, carve_table(&table, count, NULL), 1, out);
    if (status == WM_OK && paths)
        status = wm_alloc_zeroed(reference->ctx, count, sizeof *table.routes, &table.routes);
    if (status != WM_OK) {
        wm_free(*out);
        *out = NULL;
        return status;
    }
    **out = table;
    carve_table(*out, count, *out);
    for (int64_t row = 0; row < count; row++)
        wm_map_table_set(*out, row, &WM_NOT_PLACED, (wm_read_range){0}, 0);
    return WM_OK;
}

static void free_routes(wm_map_table *table) {
    for (int64_t row = 0; table->routes && row < table->view.count; row++) wm_free(table->routes[row].steps);
    wm_free(table->routes);
    table->routes = NULL;
}

void wm_map_table_free(wm_map_table *table) {
    if (!table) return;
    free_routes(table);
    wm_free(table->steps);
    wm_free(table);
}

void wm_mappings_free(wm_mappings *mappings) { wm_map_table_free((wm_map_table *)mappings); }

void wm_map_table_set(wm_map_table *table, int64_t row, const wm_placement *placement, wm_read_range samples,
                      int64_t found) {
    const bool placed = wm_is_placed(placement);
    const wm_locus locus = placed ? wm_locus_of(table->reference, placement->begin_row, placement->end_row)
                                  : (wm_locus){.target = WM_UNMAPPED, .strand = 0};
    table->target[row] = locus.target;
    table->strand[row] = locus.strand;
    table->target_begin[row] = locus.begin;
    table->target_end[row] = locus.end;
    table->sample_begin[row] = placed ? samples.begin : 0;
    table->sample_end[row] = placed ? samples.end : 0;
    table->events[row] = placed ? placement->end_event - placement->first_event : found;
    table->distance[row] = placed ? sqrt(placement->sum) : NAN;
    table->p_value[row] = placed ? placement->p_value : 1;
    table->mapq[row] = placed ? placement->mapq : 0;
}

wm_status wm_map_table_fill(wm_map_table *table, int64_t first, const wm_atlas *atlas,
                            const wm_event_batch *events, const wm_placement *placements) {
    wm_read_range *ranges = NULL;
    wm_status status = wm_alloc(atlas->worker->ctx, events->count, sizeof *ranges, &ranges);
    for (int32_t i = 0; i < events->count && status == WM_OK; i++)
        ranges[i] = (wm_read_range){placements[i].first_event, placements[i].end_event};
    if (status == WM_OK) status = wm_fetch_samples_of(events, ranges);
    for (int32_t i = 0; i < events->count && status == WM_OK; i++)
        wm_map_table_set(table, first + i, &placements[i], ranges[i], events->reads[i].count);
    wm_free(ranges);
    return status == WM_OK && table->routes ? wm_find_routes(atlas, events, placements, table->routes + first)
                                            : status;
}

/* ---- Paths ---- */

typedef struct path_columns {
    int64_t *offsets, *position;
    int32_t *sample;
    float *level;
} path_columns;

static int64_t carve_paths(path_columns *columns, int64_t rows, int64_t steps, void *memory) {
    wm_carver carver = {memory, 0};
    WM_CARVE(&carver, columns->offsets, rows + 1);
    WM_CARVE(&carver, columns->position, steps);
    WM_CARVE(&carver, columns->sample, steps);
    WM_CARVE(&carver, columns->level, steps);
    return carver.used;
}

static wm_status gather_routes(wm_map_table *table) {
    const int64_t rows = table->view.count;
    int64_t steps = 0;
    for (int64_t row = 0; row < rows; row++) steps += table->routes[row].count;
    path_columns columns;
    const wm_status status =
        wm_alloc(table->reference->ctx, carve_paths(&columns, rows, steps, NULL), 1, &table->steps);
    if (status != WM_OK) return status;
    carve_paths(&columns, rows, steps, table->steps);
    columns.offsets[0] = 0;
    for (int64_t row = 0, at = 0; row < rows; columns.offsets[++row] = at)
        for (int64_t i = 0; i < table->routes[row].count; i++, at++) {
            const wm_route_step step = table->routes[row].steps[i];
            columns.position[at] = step.position;
            columns.sample[at] = step.sample;
            columns.level[at] = step.level;
        }
    table->view.path_offsets = columns.offsets;
    table->view.path_position = columns.position;
    table->view.path_sample = columns.sample;
    table->view.path_level = columns.level;
    free_routes(table);
    return WM_OK;
}

wm_status wm_map_table_finish(wm_map_table *table, wm_mappings **out) {
    const wm_status status = table->routes ? gather_routes(table) : WM_OK;
    *out = status == WM_OK ? &table->view : NULL;
    if (status != WM_OK) wm_map_table_free(table);
    return status;
}
