/* Selectors: their decisions on simulated reads, their use of memory, and what they refuse. */
#include "dtw/nanopore/selector/selector.h"
#include "nanopore/flow_cell.h"
#include "nanopore/suites.h"
#include "runtime/memory.h"
#include "support/faults.h"

enum { SAMPLE_RATE = 4000, CHUNK = SAMPLE_RATE * 2 / 5, LIMIT = 4 * CHUNK };

/* ---- Decisions ---- */

/* `bed` is the text of the targets, or NULL. */
static wm_selector *selector_of(trial *t, wm_reference *reference, wm_selector_options options,
                                const char *bed) {
    temporary_file file = {0};
    if (bed) file = write_temporary(bed, strlen(bed));
    options.targets = bed ? file.path : NULL;
    wm_selector *selector = NULL;
    TRIAL_OK(t, wm_selector_create(t->ctx, reference, NULL, &options, &selector));
    CHECK(!bed || remove(file.path) == 0);
    return selector;
}

static void keep_answer(const flow_cell *cell, answer it) { ((answer *)cell->user)[it.read] = it; }

/* Gives the last answer for each read, without its mappings. */
static const answer *decide_reads(trial *t, wm_reference *reference, wm_reads reads, wm_selector_goal goal,
                                  const char *bed) {
    wm_selector_options options = WM_SELECTOR_OPTIONS;
    options.goal = (int32_t)goal;
    options.channels = (int32_t)between(t, 1, reads.count);
    options.max_seconds = (double)LIMIT / SAMPLE_RATE;
    const flow_cell cell = {.t = t,
                            .selector = selector_of(t, reference, options, bed),
                            .reads = reads,
                            .channels = options.channels,
                            .chunk = CHUNK,
                            .hear = keep_answer,
                            .user = scrap(t, reads.count, sizeof(answer))};
    play_reads(&cell);
    wm_selector_free(cell.selector);
    return cell.user;
}

/* Reads from the genome are decided early, and strangers at the limit. Chance may fool a few. */
void selection_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.sequences = 3, .bases = 3000});
    wm_reference *reference = reference_of(&t, &w, NULL);
    const int64_t count = by_size(&t, 12, 60, 600);
    const simulation s =
        simulate_reads(&t, &w, (read_wish){.count = count, .bases = 900, .strangers = count / 4});
    const wm_selector_goal goal = number % 2 ? WM_DEPLETE : WM_ENRICH;
    const char *bed = number / 2 % 2 ? "1\t0\t3000\n2\t1400\t1600\n" : NULL;
    const answer *answers = decide_reads(&t, reference, s.reads, goal, bed);

    int64_t wrong = 0, late = 0;
    for (int64_t i = 0; i < count; i++) {
        const origin o = s.origins[i];
        TRIAL_CHECK(&t, answers[i].decision != WM_WAIT && answers[i].fed <= LIMIT);
        if (bed && o.target == 2 && o.begin < 1600 && o.end > 1400) continue; /* only part is on target */
        const bool stranger = o.target == WM_UNMAPPED, on_target = bed ? o.target == 1 : !stranger;
        wrong += answers[i].decision != (on_target == (goal == WM_ENRICH) ? WM_KEEP : WM_EJECT);
        late += (answers[i].fed == LIMIT) != stranger;
    }
    if (wrong > count / 50 || late > 1 + count / 20)
        TRIAL_FAIL(&t, "of %" PRId64 " decisions, %" PRId64 " are wrong and %" PRId64 " untimely", count,
                   wrong, late);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* The genome is one sequence twice over. That leaves a read in doubt only if one copy is a target and the
 * other is not. */
void repeat_selection_case(const dtw_rig *r, uint64_t number) {
    enum { BASES = 3000, READS = 4 };
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.sequences = 2, .bases = BASES});
    memcpy((char *)w.letters + BASES, w.letters, BASES);
    wm_sequences_free(w.sequences);
    CHECK_OK(r->rig.inputs, wm_sequences_create(r->rig.inputs, w.letters, w.offsets, NULL, 2, &w.sequences));
    wm_reference *reference = reference_of(&t, &w, NULL);
    const wm_reads reads = simulate_reads(&t, &w, (read_wish){.count = READS, .bases = 900}).reads;

    const answer *both = decide_reads(&t, reference, reads, WM_ENRICH, "0\t0\t3000\n1\t0\t3000\n");
    const answer *one =
        decide_reads(&t, reference, reads, WM_ENRICH, number % 2 ? "1\t0\t3000\n" : "0\t0\t3000\n");
    int prompt = 0;
    for (int i = 0; i < READS; i++) {
        prompt += both[i].decision == WM_KEEP && both[i].fed < LIMIT;
        TRIAL_CHECK(&t, one[i].decision == WM_EJECT && one[i].fed == LIMIT);
    }
    TRIAL_CHECK(&t, prompt >= READS - 1);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* ---- Memory ---- */

static wm_status create_and_feed(trial *t, wm_reference *reference, const wm_selector_options *options,
                                 const wm_chunks *chunks, int32_t *decisions) {
    wm_selector *selector = NULL;
    wm_mappings *mappings = NULL;
    wm_status status = wm_selector_create(t->ctx, reference, NULL, options, &selector);
    TRIAL_CHECK(t, (status == WM_OK) == (selector != NULL));
    if (status == WM_OK) status = wm_selector_feed(t->ctx, selector, chunks, decisions, &mappings);
    wm_mappings_free(mappings);
    wm_selector_free(selector);
    return status;
}

/* Each allocation fails in turn, and then the budget holds few of the channels' columns. */
void selector_memory_case(const dtw_rig *r, uint64_t number) {
    enum { READS = 2, BUDGET = 4 << 20 };
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){0});
    wm_reference *reference = reference_of(&t, &w, NULL);
    const wm_chunks chunks = {simulate_reads(&t, &w, (read_wish){.count = READS, .bases = 700}).reads,
                              (int32_t[]){1, 0}, (int64_t[]){7, 7}};
    const temporary_file bed = write_temporary("0\t0\t2000\n", 9);
    wm_selector_options options = WM_SELECTOR_OPTIONS;
    options.channels = READS;
    options.targets = bed.path;

    int32_t decisions[READS] = {WM_WAIT}, frugal[READS] = {WM_WAIT};
    for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
        begin_fault(&f, t.ctx);
        end_fault(&f, create_and_feed(&t, reference, &options, &chunks, decisions));
    }

    options.channels = 512;
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, BUDGET));
    TRIAL_OK(&t, create_and_feed(&t, reference, &options, &chunks, frugal));
    for (int i = 0; i < READS; i++) TRIAL_CHECK(&t, decisions[i] == WM_KEEP && frugal[i] == WM_KEEP);
    CHECK(remove(bed.path) == 0);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* Feeds channel 0 the first samples of a read. */
static int32_t begin_read(trial *t, wm_selector *selector, int64_t number, const wm_reads *read,
                          int64_t samples) {
    const wm_chunks chunks = {{read->samples, (int64_t[]){0, samples}, 1}, (int32_t[]){0}, &number};
    int32_t decision = WM_WAIT;
    TRIAL_OK(t, wm_selector_feed(t->ctx, selector, &chunks, &decision, NULL));
    return decision;
}

/* Even without a limit of time a column is about as large as the reference, and a channel holds nothing once
 * its read is decided, or ended by an empty chunk of another. */
void selector_thrift_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){0});
    wm_reference *reference = reference_of(&t, &w, NULL);
    const wm_reads own = simulate_reads(&t, &w, (read_wish){.count = 1, .bases = 700}).reads,
                   stranger =
                       simulate_reads(&t, &w, (read_wish){.count = 1, .bases = 700, .strangers = 1}).reads;
    wm_selector_options options = WM_SELECTOR_OPTIONS;
    options.channels = 1;
    options.max_seconds = 1e9;
    wm_selector *selector = selector_of(&t, reference, options, NULL);
    const wm_pore_channel *channel = selector->channels;
    TRIAL_CHECK(&t, wm_column_bytes(reference, selector->run_up) <= 12 * reference->signal->rows);

    TRIAL_CHECK(&t, begin_read(&t, selector, 1, &stranger, stranger.offsets[1]) == WM_WAIT);
    TRIAL_CHECK(&t, channel->samples && channel->depot->idle_count == 0);
    TRIAL_CHECK(&t, begin_read(&t, selector, 2, &own, 0) == WM_WAIT);
    TRIAL_CHECK(&t, !channel->samples && channel->depot->idle_count == 1);
    TRIAL_CHECK(&t, begin_read(&t, selector, 1, &own, own.offsets[1]) == WM_KEEP);
    TRIAL_CHECK(&t, !channel->samples && channel->depot->idle_count == 1);
    wm_selector_free(selector);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* ---- Refusals ---- */

static wm_status try_options(wm_reference *reference, wm_selector_options options) {
    options.size = sizeof options;
    wm_selector *selector = NULL;
    const wm_status status = wm_selector_create(reference->ctx, reference, NULL, &options, &selector);
    CHECK((status == WM_OK) == (selector != NULL));
    wm_selector_free(selector);
    return status;
}

static void check_refused_options(wm_context *ctx, wm_reference *reference) {
    static const struct {
        wm_selector_options options;
        wm_status status;
        const char *words;
    } refusals[] = {{{.goal = 2}, WM_EINVAL, "unknown goal 2"},
                    {{.channels = -1}, WM_EINVAL, "channels is -1"},
                    {{.channels = WM_MAX_PORE_CHANNELS + 1}, WM_ELIMIT, "at most 1048576 channels"},
                    {{.min_mapq = -1}, WM_EINVAL, "min_mapq is -1"},
                    {{.min_mapq = WM_MAX_MAPQ + 1}, WM_EINVAL, "min_mapq is 61"},
                    {{.max_p_value = 1.5}, WM_EINVAL, "max_p_value is 1.5"},
                    {{.max_p_value = NAN}, WM_EINVAL, "max_p_value is nan"},
                    {{.max_seconds = -1}, WM_EINVAL, "max_seconds is -1"},
                    {{.max_seconds = INFINITY}, WM_EINVAL, "max_seconds is inf"},
                    {{.targets = "no/such.bed"}, WM_EIO, "no/such.bed"}};
    for (int i = 0; i < COUNT_OF(refusals); i++)
        CHECK_FAILS(ctx, try_options(reference, refusals[i].options), refusals[i].status, refusals[i].words);
    CHECK_OK(ctx, try_options(reference, (wm_selector_options){.channels = 1, .max_seconds = 1e-300}));
    CHECK_OK(ctx, try_options(reference, (wm_selector_options){.channels = 1, .max_seconds = 1e300}));

    wm_selector *selector = NULL;
    wm_event_options windowed = WM_EVENT_OPTIONS;
    windowed.normalization = WM_WINDOW_EVENTS;
    CHECK_FAILS(ctx, wm_selector_create(ctx, reference, &windowed, NULL, &selector), WM_EINVAL, "running");
    CHECK_FAILS(ctx, wm_selector_create(ctx, NULL, NULL, NULL, &selector), WM_EINVAL, "NULL");
}

static wm_status try_channels(wm_context *ctx, wm_selector *selector, int32_t first, int32_t second) {
    const wm_chunks chunks = {
        {(int16_t[]){1, 2, 3}, (int64_t[]){0, 3, 3}, 2}, (int32_t[]){first, second}, (int64_t[]){0, 1}};
    int32_t decisions[2] = {-1, -1};
    const wm_status status = wm_selector_feed(ctx, selector, &chunks, decisions, NULL);
    for (int i = 0; i < 2; i++) CHECK_EQUAL(decisions[i], status == WM_OK ? WM_WAIT : -1);
    return status;
}

void selector_refusal_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    wm_context *ctx = t.ctx, *other = r->rig.inputs;
    world w = open_world(&t, (world_wish){.k = 3});
    wm_reference *reference = reference_of(&t, &w, NULL);
    check_refused_options(ctx, reference);

    wm_selector *selector = NULL;
    CHECK_FAILS(other, wm_selector_create(other, reference, NULL, NULL, &selector), WM_EINVAL,
                "another context");
    CHECK_OK(ctx, wm_selector_create(ctx, reference, NULL, NULL, &selector));
    CHECK_FAILS(ctx, try_channels(ctx, selector, 0, 512), WM_EINVAL, "chunk 1 is of channel 512");
    CHECK_FAILS(ctx, try_channels(ctx, selector, -1, 0), WM_EINVAL, "chunk 0 is of channel -1");
    CHECK_FAILS(ctx, try_channels(ctx, selector, 5, 5), WM_EINVAL, "the second of channel 5");
    CHECK_FAILS(ctx, try_channels(ctx, NULL, 0, 1), WM_EINVAL, "selector is NULL");
    CHECK_FAILS(other, try_channels(other, selector, 0, 1), WM_EINVAL, "another context");
    CHECK_OK(ctx, try_channels(ctx, selector, 511, 5));

    wm_chunks chunks = {{NULL, (int64_t[]){0, 0}, 1}, (int32_t[]){0}, NULL};
    CHECK_FAILS(ctx, wm_selector_feed(ctx, selector, &chunks, &(int32_t){0}, NULL), WM_EINVAL,
                "a read's number");
    chunks.signal.offsets = NULL;
    CHECK_FAILS(ctx, wm_selector_feed(ctx, selector, &chunks, &(int32_t){0}, NULL), WM_EINVAL, "offsets");
    CHECK_FAILS(ctx, wm_selector_feed(ctx, selector, NULL, NULL, NULL), WM_EINVAL, "chunks are NULL");
    CHECK_OK(ctx, wm_selector_feed(ctx, selector, &(wm_chunks){0}, NULL, NULL));
    wm_selector_free(selector);
    wm_selector_free(NULL);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}
