#include "pairs/problem.h"

#include "align/block.h"
#include "runtime/arithmetic.h"

static void start_list(problem *p, wm_pairing pairing, int64_t count) {
    free(p->pairs);
    p->pairs = allocate(count, sizeof *p->pairs);
    p->count = p->period = count;
    p->options.pairing = (int32_t)pairing;
}

problem make_problem(wm_scoring *scoring, texts queries, texts targets) {
    problem p = {scoring, queries, targets, .options = WM_ALIGN_OPTIONS, .threads = 2};
    p.options.detail = WM_DETAIL_CIGAR;
    start_list(&p, WM_PAIR_IN_ORDER, queries.count);
    for (int64_t i = 0; i < p.count; i++) p.pairs[i] = (index_pair){i, targets.count == 1 ? 0 : i};
    return p;
}

problem single_problem(wm_scoring *scoring, const char *query, const char *target) {
    texts queries = {0}, targets = {0};
    add_text(&queries, expand(query));
    add_text(&targets, expand(target));
    return make_problem(scoring, queries, targets);
}

void free_problem(problem *p) {
    wm_scoring_free(p->scoring);
    free_texts(p->queries);
    free_texts(p->targets);
    free(p->pairs);
}

void pair_all(problem *p) {
    const int64_t targets = p->targets.count;
    start_list(p, WM_PAIR_ALL, p->queries.count * targets);
    for (int64_t i = 0; i < p->count; i++) p->pairs[i] = (index_pair){i / targets, i % targets};
}

/* Sequences with the same number are often kin, so half of the pairs are such. */
void pair_at_random(problem *p, uint64_t *random, int64_t period, int64_t count) {
    start_list(p, WM_PAIR_LISTED, count);
    p->period = period;
    for (int64_t i = 0; i < period; i++) {
        const int64_t query = random_between(random, 0, p->queries.count - 1);
        const int64_t target = one_in(random, 2) ? query : random_between(random, 0, INT32_MAX);
        p->pairs[i] = (index_pair){query, target % p->targets.count};
    }
    for (int64_t i = period; i < count; i++) p->pairs[i] = p->pairs[i - period];
}

void choose_options(problem *p, uint64_t *random) {
    static const int64_t bands[] = {0, 0, 1, 2, 3, 7, 8, 16, 33, 100, 300, INT32_MAX, INT64_MAX - 1};
    p->options.mode = one_in(random, 4) ? WM_LOCAL : (int32_t)random_between(random, WM_LOCAL, WM_OVERLAP);
    p->options.strands = (int32_t)random_between(random, WM_STRANDS_AUTO, WM_STRANDS_PLUS);
    if (p->scoring->alphabet == WM_NUCLEOTIDE && one_in(random, 2)) p->options.strands = WM_STRANDS_BOTH;
    p->options.band = one_in(random, 3) ? PICK(random, bands) : WM_NO_BAND;
    p->threads = (int32_t)random_between(random, 1, 4);
}

static int64_t longest(texts list) {
    int64_t length = 0;
    for (int64_t i = 0; i < list.count; i++) length = wm_max(length, (int64_t)strlen(list.items[i]));
    return length;
}

/* Zero, which leaves the choice to the library, or else a number that cuts `whole` into some parts. */
static int64_t random_part(uint64_t *random, int64_t whole, int64_t most_parts) {
    return one_in(random, 3) ? 0 : 1 + whole / random_between(random, 1, most_parts);
}

void choose_tuning(problem *p, uint64_t *random) {
    const int64_t rows = longest(p->queries), columns = longest(p->targets), cells = rows * columns;
    p->tuning = (wm_align_tuning){0};
    p->tuning.small_cells = one_in(random, 4) && p->count < 50 ? -1 : random_part(random, cells, 12);
    p->tuning.batch_pairs = random_part(random, p->count, 8);
    p->tuning.group_pairs = random_part(random, p->count, 4);
    p->tuning.long_pairs.block_rows = WM_STRIPE * (int32_t)random_between(random, 0, 2);
    p->tuning.long_pairs.block_columns = (int32_t)random_part(random, wm_max(rows, columns), 5);
    p->tuning.long_pairs.piece_cells = random_part(random, cells, 100);
    p->tuning.long_pairs.anchored_cells = random_between(random, 0, 1);
    p->tuning.long_pairs.window_rows = random_between(random, 0, 1);
}

wm_rules rules_of(const problem *p) {
    return (wm_rules){p->scoring, (wm_align_mode)p->options.mode, (wm_detail)p->options.detail,
                      p->options.strands == WM_STRANDS_BOTH, p->options.band};
}

void describe_problem(const problem *p) {
    static const char *const modes[] = {"local", "global", "fit", "overlap"};
    static const char *const details[] = {"score", "end", "span", "cigar"};
    static const char *const pairings[] = {"in order", "of all with all", "listed"};
    const wm_align_options *o = &p->options;
    const wm_align_tuning *t = &p->tuning;
    fprintf(stderr, "  %s; substitutions from %d to %d\n", wm_scoring_describe(p->scoring)->description,
            p->scoring->lowest, p->scoring->highest);
    fprintf(stderr, "  %s, %s, %s, band %" PRId64 ", %d threads\n", modes[o->mode], details[o->detail],
            o->strands == WM_STRANDS_BOTH ? "both strands" : "plus", o->band == WM_NO_BAND ? -1 : o->band,
            p->threads);
    fprintf(stderr, "  %" PRId64 " pairs %s, of up to %" PRId64 " x %" PRId64 " letters\n", p->count,
            pairings[o->pairing], longest(p->queries), longest(p->targets));
    fprintf(stderr, "  small_cells %" PRId64 ", batch_pairs %" PRId64 ", group_pairs %" PRId64 "\n",
            t->small_cells, t->batch_pairs, t->group_pairs);
    fprintf(stderr,
            "  blocks %d x %d, piece_cells %" PRId64 ", anchored_cells %" PRId64 ", window_rows %" PRId64
            "\n",
            t->long_pairs.block_rows, t->long_pairs.block_columns, t->long_pairs.piece_cells,
            t->long_pairs.anchored_cells, t->long_pairs.window_rows);
}
