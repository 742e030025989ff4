/* The anchored search: chains against a brute force, partial matches, paths, and p-values. */
#include "dtw/nanopore/anchors/chain.h"
#include "dtw/nanopore/reference.h"
#include "nanopore/errand.h"
#include "nanopore/suites.h"
#include "support/faults.h"

/* ---- Chains ---- */

enum { MOST_ANCHORS = 11 };

/* By the definition; minus infinity if they are no chain. */
static double score_of(const wm_chain_rules *rules, const wm_anchor *anchors, int count) {
    double score = anchors[0].score - log(rules->blocks);
    for (int i = 1; i < count; i++) {
        const wm_anchor from = anchors[i - 1], to = anchors[i];
        const double apart = to.block - from.block, usual = apart * rules->stride;
        const double least = usual / rules->warp_limit, most = usual * rules->warp_limit;
        const double rows = (double)(to.row - from.row);
        if (apart < 1 || to.subject != from.subject || rows < least || rows > most) return -INFINITY;
        const double share = fmin((floor(most) - ceil(least) + 1) / rules->rows, 1);
        score += to.score + log(1 / share) + log(0.5 / (apart * (apart + 1)));
    }
    return score;
}

/* Tries every subset of some sorted anchors. */
static double best_score(const wm_chain_rules *rules, const wm_anchor *anchors, int count) {
    double best = -INFINITY;
    for (int subset = 1; subset < 1 << count; subset++) {
        wm_anchor chosen[MOST_ANCHORS];
        int size = 0;
        for (int i = 0; i < count; i++)
            if (subset >> i & 1) chosen[size++] = anchors[i];
        best = fmax(best, score_of(rules, chosen, size));
    }
    return best;
}

static bool are_close(double x, double y) { return x == y || fabs(x - y) < 1e-9; }

static bool is_rival(const wm_chain *chain, wm_anchor a, int64_t margin) {
    const wm_anchor *above = NULL, *below = NULL;
    for (const wm_anchor *own = chain->anchors; own < chain->anchors + chain->count; own++) {
        if (own->block <= a.block) above = own;
        if (own->block >= a.block && !below) below = own;
    }
    return above && below &&
           (a.subject != above->subject || a.row < above->row - margin || a.row > below->row + margin);
}

void chain_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    const wm_chain_rules rules = {(int32_t)between(t, 1, 6), (double)between(t, 2, 40) / 4,
                                  1 + (double)between(t, 1, 8) / 4, (double)any_magnitude(t, 100000)};
    const int count = (int)between(t, 1, MOST_ANCHORS);
    const int64_t border = between(t, 0, 100), margin = between(t, 0, 5);
    wm_anchor anchors[MOST_ANCHORS], rivals[MOST_ANCHORS];
    for (int i = 0; i < count; i++) {
        const int64_t row = between(t, 0, 60);
        anchors[i] = (wm_anchor){.row = row,
                                 .subject = row > border,
                                 .score = (double)between(t, -5, 10),
                                 .block = (int32_t)between(t, 0, rules.blocks - 1)};
    }
    wm_chain chain;
    wm_best_chain(&rules, anchors, count, &chain);
    TRIAL_CHECK(t, are_close(chain.score, score_of(&rules, chain.anchors, chain.count)));
    TRIAL_CHECK(t, are_close(chain.score, best_score(&rules, anchors, count)));

    int elsewhere = 0;
    for (int i = 0; i < count; i++)
        if (is_rival(&chain, anchors[i], margin)) rivals[elsewhere++] = anchors[i];
    const wm_chain_verdict verdict = wm_judge_chain(&rules, anchors, count, &chain, margin);
    TRIAL_CHECK(t, are_close(verdict.lead, chain.score - best_score(&rules, rivals, elsewhere)));
    TRIAL_CHECK(t, verdict.surprise >= 0 && verdict.surprise <= fmax(chain.score, 0));
    TRIAL_CHECK(t, (verdict.runner_up < 0) == (elsewhere == 0));
    close_trial(t);
}

/* ---- Mapping ---- */

static wm_map_options anchored(bool paths) {
    wm_map_options options = WM_MAP_OPTIONS;
    options.search = WM_ANCHORED_SEARCH;
    options.paths = paths;
    return options;
}

static wm_event_options from_the_start(void) {
    wm_event_options options = WM_EVENT_OPTIONS;
    options.skip = 0;
    return options;
}

static wm_mappings *map(trial *t, wm_reference *reference, const wm_reads *reads, wm_map_options options) {
    const wm_event_options events = from_the_start();
    wm_mappings *m = NULL;
    TRIAL_OK(t, wm_map(t->ctx, reference, reads, &events, &options, &m));
    return m;
}

/* It joins the row's bounds by single steps, past no gap, and its sum is the distance to the last bit. */
static void check_path(trial *t, const wm_reference *reference, const wm_mappings *m, int64_t row) {
    const int64_t first = m->path_offsets[row], end = m->path_offsets[row + 1];
    TRIAL_CHECK(t, (first == end) == (m->target[row] == WM_UNMAPPED));
    if (first == end) return;
    const int64_t low = m->target_begin[row], high = m->target_end[row] - reference->info.k;
    const int64_t way = m->strand[row] == 1 && reference->info.molecule == WM_DNA ? 1 : -1;
    float *levels = scrap(t, high - low + 1, sizeof *levels), sum = 0;
    TRIAL_OK(t,
             wm_reference_levels(t->ctx, reference, m->target[row], m->strand[row], low, high + 1, levels));
    TRIAL_CHECK(t, m->path_position[first] == (way > 0 ? low : high));
    TRIAL_CHECK(t, m->path_position[end - 1] == (way > 0 ? high : low));
    TRIAL_CHECK(t, m->path_sample[first] == m->sample_begin[row] &&
                       m->path_sample[end - 1] < m->sample_end[row]);
    int64_t events = 1;
    for (int64_t i = first; i < end; i++) {
        const float difference = levels[m->path_position[i] - low] - m->path_level[i];
        sum = fmaf(difference, difference, sum);
        if (i == first) continue;
        const int64_t bases = way * (m->path_position[i] - m->path_position[i - 1]);
        const int64_t samples = m->path_sample[i] - m->path_sample[i - 1];
        TRIAL_CHECK(t, (bases == 0 || bases == 1) && samples >= 0 && bases + samples > 0);
        events += samples > 0;
    }
    TRIAL_CHECK(t, isfinite(sum) && events == m->events[row]);
    if (!reference->weighted) check_same(t, "distance", row, m->distance[row], sqrt((double)sum));
}

/* ---- Partial matches ---- */

enum { OWN_BASES = 900, NEAR_BASES = 100, NEAR_SAMPLES = 1200 };

/* A read from the reference, between two from elsewhere. */
typedef struct chimera {
    int64_t offsets[2];
    int16_t *samples;
    origin origin;
    int64_t sample_begin, sample_end;
} chimera;

/* Each simulated read has its own shift and scale, which the parts of a chimera would share. */
static void append(chimera *c, const wm_reads *read) {
    const int64_t count = read->offsets[1];
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < count; i++)
        sum += read->samples[i], squares += read->samples[i] * read->samples[i];
    for (int64_t i = 0; i < count; i++) {
        const double mean = sum / (double)count, deviation = sqrt(squares / (double)count - mean * mean);
        c->samples[c->offsets[1]++] = (int16_t)(500 + 80 * (read->samples[i] - mean) / deviation);
    }
}

static chimera random_chimera(trial *t, const world *w) {
    simulation parts[3];
    int64_t samples = 0;
    for (int i = 0; i < 3; i++) {
        const int64_t bases = i == 1 ? OWN_BASES : rarely(t, 3) ? 0 : between(t, 200, 600);
        parts[i] =
            simulate_reads(t, w, (read_wish){.count = 1, .bases = bases, .strangers = i != 1, .bare = true});
        samples += parts[i].reads.offsets[1];
    }
    chimera c = {.samples = scrap(t, samples, sizeof *c.samples),
                 .origin = parts[1].origins[0],
                 .sample_begin = parts[0].reads.offsets[1],
                 .sample_end = samples - parts[2].reads.offsets[1]};
    for (int i = 0; i < 3; i++) append(&c, &parts[i].reads);
    return c;
}

/* In odd cases the read's own part is a whole sequence, so that it runs off both ends. */
void partial_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){.sequences = 3, .bases = number % 2 ? OWN_BASES : 4000});
    wm_reference *reference = reference_of(t, &w, NULL);
    const chimera c = random_chimera(t, &w);
    wm_mappings *m = map(t, reference, &(wm_reads){c.samples, c.offsets, 1}, anchored(true));
    tell(t, "bases %lld to %lld for %lld to %lld; samples %lld to %lld for %lld to %lld; p %g",
         (long long)m->target_begin[0], (long long)m->target_end[0], (long long)c.origin.begin,
         (long long)c.origin.end, (long long)m->sample_begin[0], (long long)m->sample_end[0],
         (long long)c.sample_begin, (long long)c.sample_end, m->p_value[0]);
    TRIAL_CHECK(t, is_placed(m, 0, c.origin) && m->p_value[0] < 1e-6 && m->mapq[0] == WM_MAX_MAPQ);
    TRIAL_CHECK(t, llabs(m->target_begin[0] - c.origin.begin) < NEAR_BASES);
    TRIAL_CHECK(t, llabs(m->target_end[0] - c.origin.end) < NEAR_BASES);
    TRIAL_CHECK(t, llabs(m->sample_begin[0] - c.sample_begin) < NEAR_SAMPLES);
    TRIAL_CHECK(t, llabs(m->sample_end[0] - c.sample_end) < NEAR_SAMPLES);
    check_path(t, reference, m, 0);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}

/* ---- Repeats ---- */

/* The genome is copies of one unit in a row, and a read has over two of them. So it fits as well a unit
 * further on, or further back, where it overlaps itself. */
void tandem_case(const dtw_rig *r, uint64_t number) {
    enum { UNIT = 700, COPIES = 5 };
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){.bases = (int64_t)COPIES * UNIT});
    for (int64_t i = UNIT; i < w.offsets[1]; i++) ((char *)w.letters)[i] = w.letters[i - UNIT];
    wm_sequences_free(w.sequences);
    CHECK_OK(r->rig.inputs, wm_sequences_create(r->rig.inputs, w.letters, w.offsets, NULL, 1, &w.sequences));
    wm_reference *reference = reference_of(t, &w, NULL);
    const simulation s = simulate_reads(t, &w, (read_wish){.count = 2, .bases = 2000, .bare = true});
    wm_mappings *m = map(t, reference, &s.reads, anchored(false));
    for (int64_t row = 0; row < m->count; row++) TRIAL_CHECK(t, m->p_value[row] < 1e-6 && m->mapq[row] < 10);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}

/* ---- Any options, on any device ---- */

/* The plain run is on one thread of the CPU, with little memory and without paths. */
void anchored_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){.sequences = between(t, 1, 4),
                                         .bases = by_size(t, 1500, 20000, 100000),
                                         .rna = rarely(t, 4),
                                         .ambiguous = rarely(t, 2)});
    const simulation s = simulate_reads(t, &w,
                                        (read_wish){.count = by_size(t, 3, 10, 40),
                                                    .bases = between(t, 10, by_size(t, 700, 3000, 10000)),
                                                    .strangers = 1,
                                                    .bare = true});
    wm_reference_options reference_options = WM_REFERENCE_OPTIONS;
    reference_options.weighted = rarely(t, 3);
    wm_map_options options = anchored(true);
    options.min_events = (int32_t)between(t, 1, 60);
    options.block_events = (int32_t)between(t, 16, by_size(t, 100, 300, 600));
    options.blocks = (int32_t)between(t, 1, 6);
    options.warp_limit = 1 + (double)any_magnitude(t, 100) / 10;
    wm_reference *reference = reference_of(t, &w, &reference_options);
    wm_mappings *m = map(t, reference, &s.reads, options);
    for (int64_t row = 0; row < m->count; row++) check_path(t, reference, m, row);

    TRIAL_OK(t, wm_context_set_devices(t->ctx, "cpu"));
    TRIAL_OK(t, wm_context_set_threads(t->ctx, 1));
    TRIAL_OK(t,
             wm_context_set_memory(t->ctx, wm_memory_used(t->ctx) + by_size(t, 1 << 20, 4 << 20, 16 << 20)));
    options.paths = false;
    wm_mappings *plain = map(t, reference, &s.reads, options);
    check_same_rows(t, plain, m, 0);
    wm_mappings_free(plain);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}

/* ---- Short reads, and strangers ---- */

void lone_block_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){.bases = 25000});
    wm_reference *reference = reference_of(t, &w, NULL);
    const simulation s =
        simulate_reads(t, &w, (read_wish){.count = 4, .bases = between(t, 100, 250), .bare = true});
    wm_mappings *exact = map(t, reference, &s.reads, (wm_map_options)WM_MAP_OPTIONS),
                *m = map(t, reference, &s.reads, anchored(false));
    for (int64_t row = 0; row < m->count; row++) {
        const origin o = {exact->target[row], exact->strand[row], exact->target_begin[row],
                          exact->target_end[row], 0};
        TRIAL_CHECK(t, is_placed(m, row, o) && m->mapq[row] == exact->mapq[row]);
        check_same(t, "p-value", row, m->p_value[row], exact->p_value[row]);
    }
    wm_mappings_free(exact);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}

/* The limit lies four deviations above what valid p-values give. */
void stranger_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){.bases = 25000});
    wm_reference *reference = reference_of(t, &w, NULL);
    const int64_t count = by_size(t, 60, 1000, 5000);
    const simulation s =
        simulate_reads(t, &w, (read_wish){.count = count, .bases = 120, .strangers = count, .bare = true});
    wm_map_options chained = anchored(false);
    chained.block_events = 48;
    const wm_map_options searches[] = {WM_MAP_OPTIONS, chained};
    for (int i = 0; i < 2; i++) {
        wm_mappings *m = map(t, reference, &s.reads, searches[i]);
        double passed = 0;
        for (int64_t row = 0; row < count; row++) passed += m->p_value[row] < 0.05;
        TRIAL_CHECK(t, passed <= 0.05 * (double)count + 4 * sqrt(0.05 * (double)count));
        wm_mappings_free(m);
    }
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}

/* ---- Faults ---- */

void anchor_fault_case(const dtw_rig *r, uint64_t number) {
    trial own = open_trial(r, number), *t = &own;
    world w = open_world(t, (world_wish){0});
    wm_reference *reference = reference_of(t, &w, NULL);
    const simulation s = simulate_reads(t, &w, (read_wish){.count = 2, .bases = 150, .bare = true});
    const wm_event_options events = from_the_start();
    wm_mappings *m = NULL;
    static const struct {
        int32_t block_events, blocks;
        double warp_limit;
        const char *word;
    } refused[] = {{15, 0, 0, "block_events is 15"}, {65537, 0, 0, "block_events is 65537"},
                   {0, -1, 0, "blocks is -1"},       {0, 257, 0, "blocks is 257"},
                   {0, 0, 1, "warp_limit is 1"},     {0, 0, NAN, "warp_limit"},
                   {0, 0, INFINITY, "warp_limit"}};
    wm_map_options options = anchored(true);
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        options.block_events = refused[i].block_events;
        options.blocks = refused[i].blocks;
        options.warp_limit = refused[i].warp_limit;
        TRIAL_CHECK(t, wm_map(t->ctx, reference, &s.reads, &events, &options, &m) == WM_EINVAL);
        TRIAL_CHECK(t, strstr(wm_context_error(t->ctx), refused[i].word));
    }

    options = anchored(true);
    options.block_events = 64;
    options.blocks = 2;
    for (fault f = {.kind = FAULT_ALLOCATION}; !m; f.step++) {
        begin_fault(&f, t->ctx);
        end_fault(&f, wm_map(t->ctx, reference, &s.reads, &events, &options, &m));
    }
    for (int64_t row = 0; row < m->count; row++) check_path(t, reference, m, row);
    wm_mappings_free(m);
    wm_reference_free(reference);
    close_world(&w);
    close_trial(t);
}
