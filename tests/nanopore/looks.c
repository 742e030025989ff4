/* The matches behind a selector's decisions, held to those of wm_map on the CPU: however the samples are cut,
 * with or without columns, and after failures. */
#include "dtw/nanopore/selector/selector.h"
#include "nanopore/flow_cell.h"
#include "nanopore/suites.h"
#include "runtime/arithmetic.h"
#include "support/faults.h"

/* It says what each answer should be, from a context of its own on the CPU. */
typedef struct examiner {
    wm_context *ctx;
    wm_reference *reference;
    wm_event_options event_options;
    wm_selector_options options;
    answer *latest; /* for each read */
    int64_t placed;
} examiner;

static void check_same_row(trial *t, const wm_mappings *m, int64_t row, const wm_mappings *wanted) {
    TRIAL_CHECK(t, m->target[row] == *wanted->target && m->strand[row] == *wanted->strand);
    TRIAL_CHECK(t,
                m->target_begin[row] == *wanted->target_begin && m->target_end[row] == *wanted->target_end);
    TRIAL_CHECK(t,
                m->sample_begin[row] == *wanted->sample_begin && m->sample_end[row] == *wanted->sample_end);
    TRIAL_CHECK(t, m->events[row] == *wanted->events && m->mapq[row] == *wanted->mapq);
    check_same(t, "the distance of row", row, m->distance[row], *wanted->distance);
    check_same(t, "the p-value of row", row, m->p_value[row], *wanted->p_value);
}

/* A match is that of as many events of the whole read. */
static void check_match(const flow_cell *cell, answer it) {
    examiner *e = cell->user;
    wm_event_options event_options = e->event_options;
    event_options.max_events = it.mappings->events[it.row];
    wm_map_options options = WM_MAP_OPTIONS;
    options.min_events = cell->selector->least_events;
    const wm_reads read = {cell->reads.samples, cell->reads.offsets + it.read, 1};
    wm_mappings *wanted = NULL;
    CHECK_OK(e->ctx, wm_map(e->ctx, e->reference, &read, &event_options, &options, &wanted));
    check_same_row(cell->t, it.mappings, it.row, wanted);
    e->placed += *wanted->target != WM_UNMAPPED;
    wm_mappings_free(wanted);
}

/* However the samples were cut, they have the events that they would have as one chunk. */
static void check_events(const flow_cell *cell, answer it) {
    const examiner *e = cell->user;
    const wm_raw_read read = {wm_read_at(&cell->reads, it.read).samples,
                              wm_min(it.fed, cell->selector->most_samples)};
    wm_crew crew;
    wm_event_batch events;
    CHECK_OK(e->ctx, wm_crew_choose(e->ctx, 0, &crew));
    CHECK_OK(e->ctx, wm_segment(crew.workers, &cell->selector->event_rules, &read, 1, true, &events));
    TRIAL_CHECK(cell->t, it.mappings->events[it.row] == events.reads[0].count);
    wm_event_batch_free(&events);
}

static void examine(const flow_cell *cell, answer it) {
    examiner *e = cell->user;
    answer *latest = &e->latest[it.read];
    const int64_t events = it.mappings->events[it.row];
    if (latest->decision == WM_WAIT) *latest = it;
    TRIAL_CHECK(cell->t, it.decision == latest->decision);
    it.fed = latest->fed; /* what follows a decision is ignored */
    check_events(cell, it);
    if (events > 0) check_match(cell, it);

    const bool spent = it.fed >= cell->selector->most_samples || events == e->event_options.max_events;
    const wm_decision unplaced = spent ? WM_EJECT : WM_WAIT;
    const bool placed = it.mappings->p_value[it.row] <= e->options.max_p_value;
    TRIAL_CHECK(cell->t, it.decision == (int32_t)(placed ? WM_KEEP : unplaced));
}

/* Leaves each device with all of its columns, one or none. */
static void withhold_columns(trial *t, wm_selector *selector, uint64_t choice) {
    for (int i = 0; i < selector->depots.count; i++) {
        wm_depot *depot = &selector->depots.items[i];
        TRIAL_CHECK(t, depot->idle_count == depot->channels);
        if (choice % 3) depot->idle_count = (int32_t)wm_min(depot->idle_count, 2 - (int64_t)(choice % 3));
    }
}

typedef void (*feeder)(const flow_cell *cell, const wm_chunks *chunks, int32_t *decisions, wm_mappings **out);

/* Reads are short, and must match so well that most get several looks. */
static void examine_selector(trial *t, uint64_t scarcity, int64_t count, feeder feed) {
    const bool tiled = t->size > TINY && rarely(t, 2);
    world w =
        open_world(t, (world_wish){.sequences = 2, .bases = tiled ? 40000 : 13000, .rna = rarely(t, 4)});
    const wm_reads reads =
        simulate_reads(t, &w, (read_wish){.count = count, .bases = w.rna ? 600 : 350, .strangers = count / 3})
            .reads;
    wm_reference_options reference_options = WM_REFERENCE_OPTIONS;
    reference_options.weighted = rarely(t, 2);
    examiner e = {
        test_context(), NULL, WM_EVENT_OPTIONS, WM_SELECTOR_OPTIONS, scrap(t, count, sizeof(answer)), 0};
    CHECK_OK(e.ctx, wm_context_set_devices(e.ctx, "cpu"));
    CHECK_OK(e.ctx, wm_reference_create(e.ctx, w.sequences, w.model, &reference_options, &e.reference));
    e.event_options.normalization = WM_RUNNING_EVENTS;
    e.event_options.window = between(t, 20, 60);
    e.event_options.max_events = between(t, 150, by_size(t, 200, 400, 400));
    e.options.channels = (int32_t)between(t, 2, count);
    e.options.max_p_value = 1e-7;
    if (!w.rna && rarely(t, 3)) e.options.max_seconds = 0.65;

    wm_reference *reference = reference_of(t, &w, &reference_options);
    wm_selector *selector = NULL;
    TRIAL_OK(t, wm_selector_create(t->ctx, reference, &e.event_options, &e.options, &selector));
    const flow_cell cell = {.t = t,
                            .selector = selector,
                            .reads = reads,
                            .channels = e.options.channels,
                            .chunk = reads.offsets[count] / count / 10,
                            .erratic = true,
                            .feed = feed,
                            .hear = examine,
                            .user = &e};
    withhold_columns(t, cell.selector, scarcity);
    play_reads(&cell);
    TRIAL_CHECK(t, e.placed > 0 || count < 6);
    wm_selector_free(cell.selector);
    wm_reference_free(reference);
    wm_reference_free(e.reference);
    wm_context_free(e.ctx);
    close_world(&w);
}

void looks_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    examine_selector(&t, number, by_size(&t, t.device.kind == WM_CPU ? 6 : 3, 20, 60), NULL);
    close_trial(&t);
}

/* ---- Mishaps ---- */

static fault any_fault(trial *t) {
    if (rarely(t, 3)) return (fault){.kind = FAULT_CANCEL, .step = between(t, 0, 1)};
#ifdef WM_EMULATOR
    if (rarely(t, 2)) return (fault){.kind = FAULT_DEVICE, .step = between(t, 0, 80)};
#endif
    return (fault){.kind = FAULT_ALLOCATION, .step = between(t, 0, 16)};
}

static wm_status feed_with_failure(const flow_cell *cell, const wm_chunks *chunks, int32_t *decisions,
                                   wm_mappings **out) {
    trial *t = cell->t;
    fault f = any_fault(t);
    begin_fault(&f, t->ctx);
    const wm_status status = wm_selector_feed(t->ctx, cell->selector, chunks, decisions, out);
    end_fault(&f, status);
    TRIAL_CHECK(t, (status == WM_OK) == (*out != NULL));
    return status;
}

/* It would replace each read, if it counted as fed. */
static void cancel_other_reads(const flow_cell *cell, wm_chunks chunks, int32_t *decisions) {
    wm_context *ctx = cell->t->ctx;
    int64_t *numbers = scrap(cell->t, chunks.signal.count + 1, sizeof *numbers);
    for (int64_t i = 0; i < chunks.signal.count; i++) numbers[i] = -1;
    chunks.reads = numbers;
    wm_context_set_progress(ctx, watch, &(watcher){.cancel_at = 1});
    CHECK_FAILS(ctx, wm_selector_feed(ctx, cell->selector, &chunks, decisions, NULL), WM_ECANCELED,
                "canceled");
    wm_context_set_progress(ctx, NULL, NULL);
}

static void feed_after_mishaps(const flow_cell *cell, const wm_chunks *chunks, int32_t *decisions,
                               wm_mappings **out) {
    trial *t = cell->t;
    if (rarely(t, 8)) TRIAL_OK(t, wm_context_set_devices(t->ctx, rarely(t, 2) ? "cpu" : t->rig->rig.devices));
    if (rarely(t, 8)) cancel_other_reads(cell, *chunks, decisions);
    if (rarely(t, 3) || feed_with_failure(cell, chunks, decisions, out) != WM_OK)
        TRIAL_OK(t, wm_selector_feed(t->ctx, cell->selector, chunks, decisions, out));
}

/* Feeds fail and are repeated, and the context changes its devices, to no effect on any answer. */
void selector_mishap_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    examine_selector(&t, 0, by_size(&t, t.device.kind == WM_CPU ? 6 : 2, 12, 24), feed_after_mishaps);
    close_trial(&t);
}
