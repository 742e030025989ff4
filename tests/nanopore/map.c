/* wm_map as a whole: where it places reads, that its matches are the best, and that nothing else sways them.
 */
#include "dtw/nanopore/reference.h"
#include "nanopore/errand.h"
#include "nanopore/suites.h"

/* ---- Placing ---- */

static void check_unmapped(trial *t, const wm_mappings *m, int64_t row) {
    TRIAL_CHECK(t, m->target[row] == WM_UNMAPPED && m->strand[row] == 0);
    TRIAL_CHECK(t, isnan(m->distance[row]) && m->p_value[row] == 1 && m->mapq[row] == 0);
    TRIAL_CHECK(t,
                !m->target_begin[row] && !m->target_end[row] && !m->sample_begin[row] && !m->sample_end[row]);
    TRIAL_CHECK(t, !m->path_offsets || m->path_offsets[row] == m->path_offsets[row + 1]);
}

/* With the defaults, through their adapters. The number chooses the molecule and the cost. */
void placing_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){.sequences = 3, .rna = number % 2});
    const int64_t own = by_size(&t, 4, 40, 400), strangers = own / 2;
    const simulation s = simulate_reads(&t, &w, (read_wish){own + strangers, 400, strangers, false});
    errand e = errand_of(&w, s.reads);
    e.reference_options.weighted = number % 4 >= 2;
    wm_mappings *m = NULL;
    TRIAL_OK(&t, attempt_errand(t.ctx, &e, &m));
    TRIAL_CHECK(&t, m->count == s.reads.count && !m->path_offsets);

    int64_t confident = 0, mistaken = 0;
    for (int64_t i = 0; i < m->count; i++) {
        const bool placed = i < own && is_placed(m, i, s.origins[i]);
        confident += placed && m->p_value[i] < 0.001 && m->mapq[i] >= 30;
        mistaken += !placed && m->p_value[i] < 0.001;
        TRIAL_CHECK(&t, placed || m->mapq[i] < WM_MAX_MAPQ);
        if (m->target[i] == WM_UNMAPPED) check_unmapped(&t, m, i);
    }
    tell(&t, "%" PRId64 " of %" PRId64 " are placed, and %" PRId64 " mistaken", confident, own, mistaken);
    TRIAL_CHECK(&t, confident >= own - own / 20 && mistaken <= own / 40);
    wm_mappings_free(m);
    close_world(&w);
    close_trial(&t);
}

/* Empty, short and flat reads are unmapped, and leave the others alone. */
void unmapped_case(const dtw_rig *r, uint64_t number) {
    enum { READS = 6, GOOD = 3, FLAT = 3000 };
    trial t = open_trial(r, number);
    world w = open_world(&t, (world_wish){0});
    const simulation s = simulate_reads(&t, &w, (read_wish){.count = 1, .bases = 150, .bare = true});
    const int64_t length = s.reads.offsets[1], end = 121 + length;
    int16_t *samples = scrap(&t, end + FLAT, sizeof *samples);
    memcpy(samples, s.reads.samples, 121 * sizeof *samples);
    memcpy(samples + 121, s.reads.samples, (size_t)length * sizeof *samples);
    errand e =
        errand_of(&w, (wm_reads){samples, (int64_t[]){0, 0, 1, 121, end, end + FLAT, end + FLAT}, READS});
    e.event_options.skip = 0;
    e.options.paths = 1;
    e.options.search = number % 2 ? WM_ANCHORED_SEARCH : WM_EXACT_SEARCH;
    wm_mappings *m = NULL;
    TRIAL_OK(&t, attempt_errand(t.ctx, &e, &m));
    for (int64_t i = 0; i < READS; i++)
        if (i != GOOD) check_unmapped(&t, m, i);
    TRIAL_CHECK(&t, is_placed(m, GOOD, s.origins[0]) && m->events[0] == 0 && m->events[GOOD - 1] > 0);
    wm_mappings_free(m);

    e.reads = (wm_reads){0};
    TRIAL_OK(&t, attempt_errand(t.ctx, &e, &m));
    TRIAL_CHECK(&t, m->count == 0 && m->path_offsets[0] == 0);
    wm_mappings_free(m);
    close_world(&w);
    close_trial(&t);
}

/* ---- Uneven references ---- */

/* Each sequence is followed by its copy, which mostly ends in the same bin or near its edge. */
static void check_twins(trial *t) {
    enum { PAIRS = 8, BASES = 200 };
    world w = open_world(t, (world_wish){.sequences = 2 * PAIRS, .bases = BASES, .rna = true});
    char *letters = scrap(t, w.offsets[w.count], 1);
    for (int64_t i = 0; i < w.count; i++) memcpy(letters + w.offsets[i], w.letters + w.offsets[i / 2], BASES);
    set_genome(t, &w, letters, w.offsets, w.count);
    const read_wish reads = {.count = by_size(t, 8, 40, 400), .bases = BASES, .bare = true};
    errand e = errand_of(&w, simulate_reads(t, &w, reads).reads);
    e.event_options.skip = 0;
    wm_mappings *m = NULL;
    TRIAL_OK(t, attempt_errand(t->ctx, &e, &m));
    int64_t significant = 0;
    for (int64_t i = 0; i < m->count; i++) {
        TRIAL_CHECK(t, m->mapq[i] == 0);
        significant += m->p_value[i] < 0.01;
    }
    TRIAL_CHECK(t, significant > m->count / 2);
    wm_mappings_free(m);
    close_world(&w);
}

/* Of many sequences only the first has room for a read, so reads from elsewhere match it far the best. */
static void check_fragments(trial *t) {
    enum { FRAGMENTS = 600, BASES = 50, ROOMY = 500 };
    world w = open_world(t, (world_wish){.bases = ROOMY + FRAGMENTS * BASES});
    int64_t *offsets = scrap(t, FRAGMENTS + 2, sizeof *offsets);
    for (int64_t i = 0; i <= FRAGMENTS; i++) offsets[i + 1] = ROOMY + i * BASES;
    set_genome(t, &w, w.letters, offsets, FRAGMENTS + 1);
    const int64_t count = by_size(t, 2, 40, 400);
    errand e = errand_of(&w, simulate_reads(t, &w, (read_wish){count, 250, count, true}).reads);
    e.event_options.skip = 0;
    wm_mappings *m = NULL;
    TRIAL_OK(t, attempt_errand(t->ctx, &e, &m));
    int64_t significant = 0;
    for (int64_t i = 0; i < count; i++) significant += m->p_value[i] < 0.01;
    TRIAL_CHECK(t, significant <= count / 40);
    wm_mappings_free(m);
    close_world(&w);
}

/* Ambiguous letters do not widen the bins, which would leave few that hold any level. */
static void check_masked(trial *t) {
    enum { BASES = 1 << 20 };
    world w = open_world(t, (world_wish){0});
    char *letters = memset(scrap(t, BASES, 1), 'N', BASES);
    memcpy(letters, w.letters, (size_t)w.offsets[1]);
    const int64_t offsets[] = {0, BASES};
    set_genome(t, &w, letters, offsets, 1);
    wm_reference *reference = reference_of(t, &w, NULL);
    CHECK_EQUAL(wm_bin_rows(reference), WM_LEAST_BIN_ROWS);
    wm_reference_free(reference);
    close_world(&w);
}

void uneven_case(const dtw_rig *r, uint64_t number) {
    static void (*const checks[])(trial * t) = {check_twins, check_fragments, check_masked};
    trial t = open_trial(r, number);
    checks[number % COUNT_OF(checks)](&t);
    close_trial(&t);
}

/* ---- Matches and paths ---- */

static const float *strand_levels(trial *t, const world *w, const wm_reference *reference, int64_t target,
                                  int8_t strand) {
    const int64_t length = w->offsets[target + 1] - w->offsets[target];
    float *levels = scrap(t, length, sizeof *levels);
    TRIAL_OK(t, wm_reference_levels(t->ctx, reference, target, strand, 0, length, levels));
    return levels;
}

/* Of subsequence DTW over every strand, by the textbook. */
static double least_sum(trial *t, const world *w, const wm_reference *reference, reference_series events) {
    double least = INFINITY;
    for (int64_t i = 0; i < 2 * w->count; i++) {
        const int64_t target = i / 2, length = w->offsets[target + 1] - w->offsets[target];
        const float *levels = strand_levels(t, w, reference, target, i % 2 ? -1 : 1);
        double *rows = scrap(t, length, sizeof *rows);
        for (int64_t j = 0; j < length; j++)
            rows[w->rna || i % 2 ? length - 1 - j : j] = isnan(levels[j]) ? INFINITY : levels[j];
        const wm_ending *endings =
            keep(t, reference_endings((wm_warp_rules){.channels = 1}, (reference_series){rows, length},
                                      events, INFINITY));
        for (int64_t j = 0; j < length; j++) least = fmin(least, endings[j].sum);
    }
    return least;
}

static double weight_of(const world *w, int64_t kmer) {
    double sum = 0;
    for (int64_t i = 0; i < INT64_C(1) << 2 * w->k; i++) sum += w->deviations[i];
    return sqrt(sum / (double)(INT64_C(1) << 2 * w->k) / w->deviations[kmer]);
}

/* It takes each event and each k-mer of the match in turn, and costs the distance. */
static void check_path(trial *t, const errand *e, const wm_reference *reference, const wm_events *events,
                       const wm_mappings *m, int64_t row) {
    const world *w = e->w;
    const float *levels = strand_levels(t, w, reference, m->target[row], m->strand[row]);
    const int64_t pace = w->rna || m->strand[row] == -1 ? -1 : 1;
    const int64_t lowest = m->target_begin[row], highest = m->target_end[row] - w->k;
    int64_t event = events->offsets[row] - 1, position = pace > 0 ? lowest - 1 : highest + 1;
    float sum = 0;
    for (int64_t step = m->path_offsets[row]; step < m->path_offsets[row + 1]; step++) {
        const bool first = step == m->path_offsets[row];
        const bool next_event = first || m->path_sample[step] != events->begin[event];
        const bool next_kmer = first || m->path_position[step] != position;
        event += next_event;
        position += next_kmer * pace;
        TRIAL_CHECK(t, (next_event || next_kmer) && event < events->offsets[row + 1]);
        TRIAL_CHECK(t, m->path_position[step] == position && m->path_sample[step] == events->begin[event]);
        TRIAL_CHECK(t, m->path_level[step] == events->level[event] && !isnan(levels[position]));
        float d = levels[position] - events->level[event];
        if (e->reference_options.weighted)
            d *= (float)weight_of(w, kmer_at(w, m->target[row], m->strand[row], position));
        sum = fmaf(d, d, sum);
    }
    TRIAL_CHECK(t, event + 1 == events->offsets[row + 1] && position == (pace > 0 ? highest : lowest));
    TRIAL_CHECK(t, m->events[row] == event + 1 - events->offsets[row]);
    TRIAL_CHECK(t, m->sample_begin[row] == events->begin[events->offsets[row]]);
    TRIAL_CHECK(t, m->sample_end[row] == events->end[event]);
    check_same(t, "the distance of read", row, m->distance[row], sqrt((double)sum));
}

static reference_series events_of(trial *t, const wm_events *events, int64_t read) {
    const int64_t count = events->offsets[read + 1] - events->offsets[read];
    double *levels = scrap(t, count, sizeof *levels);
    for (int64_t i = 0; i < count; i++) levels[i] = events->level[events->offsets[read] + i];
    return (reference_series){levels, count};
}

void matching_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const world_wish wish = {5, between(&t, 1, 3), 500, number % 4 == 1, number % 5 == 3};
    world w = open_world(&t, wish);
    const read_wish reads = {.count = by_size(&t, 3, 10, 30), .bases = between(&t, 150, 220), .bare = true};
    errand e = errand_of(&w, simulate_reads(&t, &w, reads).reads);
    e.reference_options.weighted = number % 3 == 2;
    e.event_options.skip = 0;
    e.options.min_events = 20;
    e.options.paths = 1;
    wm_reference *reference = reference_of(&t, &w, &e.reference_options);
    wm_mappings *m = NULL;
    wm_events *events = NULL;
    TRIAL_OK(&t, wm_map(t.ctx, reference, &e.reads, &e.event_options, &e.options, &m));
    TRIAL_OK(&t, wm_events_find(t.ctx, reference, &e.reads, &e.event_options, &events));
    int64_t unmapped = 0;
    for (int64_t i = 0; i < m->count; i++) {
        if (m->target[i] == WM_UNMAPPED) {
            unmapped++;
            check_unmapped(&t, m, i);
            continue;
        }
        check_path(&t, &e, reference, events, m, i);
        if (!e.reference_options.weighted)
            check_same(&t, "the least distance of read", i, m->distance[i],
                       sqrt(least_sum(&t, &w, reference, events_of(&t, events, i))));
    }
    TRIAL_CHECK(&t, wish.ambiguous || unmapped <= m->count / 3); /* a gap can leave a read no room */
    wm_events_free(events);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(&t);
}

/* ---- Agreement ---- */

static void check_agreement(trial *t, const errand *e, const wm_mappings *expected, int64_t first) {
    wm_mappings *m = NULL;
    TRIAL_OK(t, attempt_errand(t->ctx, e, &m));
    TRIAL_CHECK(t, m->count == e->reads.count);
    check_same_rows(t, m, expected, first);
    wm_mappings_free(m);
}

/* The rig's devices give the rows of the CPU: for all the reads, for some alone, and in little memory. */
void map_agreement_case(const dtw_rig *r, uint64_t number) {
    trial t = open_trial(r, number);
    const world_wish wish = {5, between(&t, 1, 4), by_size(&t, 1000, 10000, 40000), number % 4 == 1,
                             number % 5 == 3};
    world w = open_world(&t, wish);
    const int64_t count = by_size(&t, 4, 30, 150), bases = between(&t, 100, by_size(&t, 200, 600, 1200));
    errand e = errand_of(&w, simulate_reads(&t, &w, (read_wish){count, bases, count / 4, false}).reads);
    e.reference_options.weighted = rarely(&t, 3);
    e.event_options.normalization = (int32_t)between(&t, WM_ALL_EVENTS, WM_RUNNING_EVENTS);
    e.event_options.max_events = rarely(&t, 3) ? WM_WHOLE_READ : 0;
    e.options.search = number % 3 == 2 ? WM_ANCHORED_SEARCH : WM_EXACT_SEARCH;
    e.options.paths = 1;
    wm_context *cpu = open_context(&(rig){.devices = "cpu"}, t.size == TINY ? 1 : 0);
    wm_mappings *expected = NULL;
    CHECK_OK(cpu, attempt_errand(cpu, &e, &expected));
    check_agreement(&t, &e, expected, 0);

    const int64_t first = between(&t, 1, count - 1);
    e.reads = (wm_reads){e.reads.samples, e.reads.offsets + first, between(&t, 1, count - first)};
    e.options.paths = rarely(&t, 2);
    TRIAL_OK(&t, wm_context_set_threads(t.ctx, (int32_t)between(&t, 1, 5)));
    TRIAL_OK(&t, wm_context_set_memory(t.ctx, by_size(&t, 8, 16, 48) << 20));
    check_agreement(&t, &e, expected, first);

    wm_mappings_free(expected);
    wm_context_free(cpu);
    close_world(&w);
    close_trial(&t);
}
