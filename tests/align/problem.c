#include "align/problem.h"

#include <math.h>

#include "align/statistics.h"

static wm_sequences *take_set(const rig *r, texts list) {
    wm_sequences *set = make_set(r->inputs, list);
    free_texts(list);
    return set;
}

problem make_problem(const rig *r, wm_scoring *scoring, texts queries, texts targets) {
    problem p = {take_set(r, queries), take_set(r, targets), scoring, WM_SEARCH_OPTIONS, .threads = 2};
    p.options.detail = WM_DETAIL_CIGAR;
    p.options.top = WM_ALL_MATCHES;
    p.options.evalue = INFINITY;
    return p;
}

void free_problem(problem *p) {
    wm_sequences_free(p->queries);
    wm_sequences_free(p->targets);
    wm_scoring_free(p->scoring);
}

/* ---- At random ---- */

/* Some targets repeat an earlier one, and some are kin to a strand of a query. */
static texts random_targets(uint64_t *random, wm_alphabet alphabet, const char *letters, texts queries,
                            shape most) {
    const int64_t count = one_in(random, 40) ? 0 : 1 + random_size(random, most.targets - 1);
    const int64_t kinship = one_in(random, 2) ? 2 : 10;
    const int64_t common_length = one_in(random, 8) ? random_size(random, most.target_length) : -1;
    texts targets = {0};
    while (targets.count < count) {
        const int64_t length = common_length < 0 ? random_size(random, most.target_length) : common_length;
        if (targets.count > 0 && one_in(random, 10)) {
            add_text(&targets, strdup(any_of(random, targets)));
        } else if (queries.count > 0 && one_in(random, kinship)) {
            const char *query = any_of(random, queries);
            char *minus = alphabet == WM_NUCLEOTIDE && one_in(random, 2) ? reverse_complement(query) : NULL;
            add_text(&targets, random_relative(random, letters, minus ? minus : query, length));
            free(minus);
        } else {
            add_text(&targets, random_text(random, letters, length));
        }
    }
    return targets;
}

problem random_problem(const rig *r, uint64_t *random, wm_scoring *scoring, shape most) {
    const char *letters = random_letters(random, scoring->alphabet);
    const int64_t count = one_in(random, 40) ? 0 : random_between(random, 1, most.queries);
    texts queries = {0};
    while (queries.count < count)
        add_text(&queries, random_text(random, letters, random_size(random, most.query_length)));
    problem p =
        make_problem(r, scoring, queries, random_targets(random, scoring->alphabet, letters, queries, most));
    p.options = random_options(random, &p);
    p.tuning = random_tuning(random, &p);
    p.threads = (int32_t)random_between(random, 1, 5);
    return p;
}

wm_search_options random_options(uint64_t *random, const problem *p) {
    static const int64_t tops[] = {1, 1, 2, 3, 7, 25, WM_ALL_MATCHES, WM_ALL_MATCHES, WM_ALL_MATCHES};
    static const double limits[] = {INFINITY, INFINITY, WM_DEFAULT_EVALUE, WM_DEFAULT_EVALUE, 1e3, 0.5,
                                    1e-6,     0};
    wm_search_options options = WM_SEARCH_OPTIONS;
    options.mode = one_in(random, 2) ? WM_LOCAL : (int32_t)random_between(random, WM_GLOBAL, WM_OVERLAP);
    options.detail = one_in(random, 2) ? WM_DETAIL_SCORE : WM_DETAIL_CIGAR;
    if (one_in(random, 4)) options.detail = (int32_t)random_between(random, WM_DETAIL_END, WM_DETAIL_SPAN);
    options.strands = (int32_t)random_between(
        random, WM_STRANDS_AUTO, p->scoring->alphabet == WM_PROTEIN ? WM_STRANDS_PLUS : WM_STRANDS_BOTH);
    options.top = PICK(random, tops);
    wm_karlin karlin;
    const bool statistics = options.mode == WM_LOCAL && wm_karlin_find(p->scoring, &karlin);
    options.evalue = limits[random_between(random, 0, statistics ? COUNT_OF(limits) - 1 : 3)];
    return options;
}

/* Zero, which leaves the choice to the library, or else a number that cuts `whole` into a few parts. */
static int64_t random_part(uint64_t *random, int64_t whole) {
    return one_in(random, 2) ? 0 : 1 + whole / random_between(random, 1, 8);
}

wm_search_tuning random_tuning(uint64_t *random, const problem *p) {
    const int64_t targets = p->targets->count, pairs = p->queries->count * targets;
    wm_search_tuning tuning = {0};
    tuning.portion_weight =
        random_part(random, wm_sequences_total_length(p->targets) + targets * wm_target_weight(0));
    tuning.batch_scores = random_part(random, 2 * pairs + 100 * p->queries->count);
    tuning.batch_pairs = random_part(random, pairs);
    tuning.long_target = random_part(random, p->targets->longest);
    tuning.strategy = (wm_strategy)random_between(random, WM_STRATEGY_AUTO, WM_STRATEGY_EXACT);
    tuning.section_portions = random_between(random, 0, 3);
    tuning.load_bytes =
        random_part(random, 2 * WM_SCRATCH_PER_WEIGHT * wm_sequences_total_length(p->targets));
    return tuning;
}
