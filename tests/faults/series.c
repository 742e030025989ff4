/* Tours of time warping and of nanopore mapping. */
#include "faults/tour.h"

static void see_matches(tour *t, wm_matches *matches) {
    CHECK(matches->count > 0);
    SEE(t, matches->index, matches->count);
    SEE(t, matches->distance, matches->count);
    if (matches->begin) SEE(t, matches->begin, matches->count);
    wm_matches_free(matches);
}

void dtw_route(tour *t) {
    const wm_series a = {.values = place(t, FLOAT64, 2, 10, noise)},
                    b = {.values = place(t, FLOAT64, 25, 0, noise + 20),
                         .offsets = place(t, INT32, 3, 0, (int32_t[]){0, 9, 25})};
    const wm_array *pairs = place(t, FLOAT64, 2, 0, NULL), *matrix = place(t, FLOAT64, 2, 2, NULL);
    TRY(t, wm_dtw(t->ctx, &a, &b, NULL, pairs));
    see_array(t, pairs);
    TRY(t, wm_dtw_matrix(t->ctx, &a, &b, NULL, matrix));
    see_array(t, matrix);
    wm_paths *paths = NULL;
    MAKE(t, paths, wm_dtw_paths(t->ctx, &a, &b, NULL, &paths));
    SEE(t, paths->steps, 2 * paths->offsets[paths->count]);
    wm_paths_free(paths);
    wm_matches *matches = NULL;
    MAKE(t, matches, wm_dtw_nearest(t->ctx, &a, &b, 1, NULL, &matches));
    see_matches(t, matches);
}

void signal_route(tour *t) {
    enum { LENGTH = 50, QUERY = 8 };
    const wm_series subject = {.values = place(t, FLOAT64, LENGTH, 0, noise)},
                    query = {.values = place(t, FLOAT64, QUERY, 0, noise + LENGTH)};
    const wm_array *values = place(t, FLOAT64, LENGTH, 1, NULL), *scaled = place(t, FLOAT64, QUERY, 0, NULL);
    wm_dtw_options rescaled = WM_DTW_OPTIONS;
    rescaled.scaling = WM_RESCALED;
    wm_signal *signal = NULL;
    wm_matches *matches = NULL;
    MAKE(t, signal, wm_signal_create(t->ctx, &subject, NULL, &signal));
    TRY(t, wm_signal_export(t->ctx, signal, values));
    see_array(t, values);
    TRY(t, wm_signal_scale(t->ctx, signal, &query, &rescaled, scaled));
    see_array(t, scaled);
    MAKE(t, matches, wm_signal_scan(t->ctx, signal, &query, 2, NULL, &matches));
    see_matches(t, matches);
    MAKE(t, matches, wm_signal_locate(t->ctx, signal, &query, 2, &rescaled, &matches));
    see_matches(t, matches);
    wm_signal_free(signal);
}

/* ---- Nanopore ---- */

static void see_mappings(tour *t, wm_mappings *mappings) {
    double rate = 0;
    CHECK(mappings->count == 1 && mappings->target[0] == 0);
    TRY(t, wm_false_discovery_rates(t->ctx, mappings->p_value, 1, &rate));
    SEE(t, mappings->target_begin, 1);
    SEE(t, mappings->distance, 1);
    SEE(t, &rate, 1);
    wm_mappings_free(mappings);
}

static wm_reference *make_reference(tour *t, const wm_sequences *sequences) {
    wm_pore_model *model = NULL;
    wm_reference *reference = NULL;
    wm_reference_options options = WM_REFERENCE_OPTIONS;
    options.bed = "regions.bed";
    MAKE(t, model, wm_pore_model_read(t->ctx, "model", &model));
    MAKE(t, reference, wm_reference_create(t->ctx, sequences, model, &options, &reference));
    wm_pore_model_free(model);
    float levels[5];
    TRY(t, wm_reference_levels(t->ctx, reference, 0, 1, 0, COUNT_OF(levels), levels));
    SEE(t, levels, COUNT_OF(levels));
    return reference;
}

static void select_read(tour *t, wm_reference *reference, wm_reads reads, const wm_event_options *events) {
    wm_selector_options options = WM_SELECTOR_OPTIONS;
    options.channels = 2;
    options.targets = "regions.bed";
    const wm_chunks chunks = {reads, (int32_t[]){1}, (int64_t[]){7}};
    wm_selector *selector = NULL;
    wm_mappings *mappings = NULL;
    int32_t decision = WM_WAIT;
    MAKE(t, selector, wm_selector_create(t->ctx, reference, events, &options, &selector));
    MAKE(t, mappings, wm_selector_feed(t->ctx, selector, &chunks, &decision, &mappings));
    SEE(t, &decision, 1);
    see_mappings(t, mappings);
    wm_selector_free(selector);
}

void nanopore_route(tour *t) {
    wm_sequences *sequences = NULL;
    MAKE(t, sequences, wm_sequences_create(t->ctx, genome, (int64_t[]){0, GENOME}, NULL, 1, &sequences));
    wm_reference *reference = make_reference(t, sequences);
    const wm_reads reads = {squiggle, (int64_t[]){0, SQUIGGLE}, 1};
    wm_event_options options = WM_EVENT_OPTIONS;
    options.skip = 0;
    options.normalization = WM_RUNNING_EVENTS;
    options.window = 32;
    options.max_events = 64;
    wm_events *events = NULL;
    MAKE(t, events, wm_events_find(t->ctx, reference, &reads, &options, &events));
    SEE(t, events->level, events->offsets[1]);
    wm_events_free(events);
    wm_mappings *mappings = NULL;
    MAKE(t, mappings, wm_map(t->ctx, reference, &reads, &options, NULL, &mappings));
    see_mappings(t, mappings);
    select_read(t, reference, reads, &options);
    wm_reference_free(reference);
    wm_sequences_free(sequences);
}
