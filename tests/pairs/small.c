/* A back end's align_small, called directly on the first worker of the rig and held to small.h. */
#include "align/backend.h"
#include "pairs/expected.h"
#include "pairs/kinds.h"
#include "pairs/store.h"
#include "pairs/suites.h"

typedef struct trial {
    store store;
    wm_small_batch batch;
    wm_small_outcome outcome;
} trial;

/* ---- Laying a batch out ---- */

/* Gives where each sequence begins. */
static const uint8_t **place_side(store *s, wm_device device, texts list, wm_holding holding) {
    const joined_texts joined = join_texts(list, 0);
    for (int64_t k = 0; k < joined.size && !holding.text; k++)
        joined.letters[k] = (char)wm_letter_code(joined.letters[k]);
    const uint8_t *all = place(s, device, joined.letters, joined.size);
    const uint8_t **begins = place(s, HOST, NULL, list.count * (int64_t)sizeof *begins);
    for (int64_t i = 0; i < list.count; i++) {
        const int64_t at = joined.offsets[i], length = joined.offsets[i + 1] - at;
        begins[i] = holding.one_array ? all + at : place(s, device, joined.letters + at, length);
    }
    free_joined(joined);
    return begins;
}

static void place_pairs(trial *t, const problem *p, wm_device device) {
    const uint8_t **queries = place_side(&t->store, device, p->queries, t->batch.queries);
    const uint8_t **targets = place_side(&t->store, device, p->targets, t->batch.targets);
    wm_small_pair *pairs = place(&t->store, HOST, NULL, p->count * (int64_t)sizeof *pairs);
    for (int64_t i = 0; i < p->count; i++) {
        const index_pair it = p->pairs[i];
        pairs[i] = (wm_small_pair){queries[it.query], targets[it.target],
                                   (int32_t)strlen(p->queries.items[it.query]),
                                   (int32_t)strlen(p->targets.items[it.target])};
    }
    t->batch.pairs = pairs;
}

/* Those that the detail calls for, though the strand only sometimes if it is sure to be plus. */
static void place_columns(trial *t, wm_device device, uint64_t *random) {
    wm_columns *c = &t->batch.columns;
    int64_t **const wide[] = {&c->query_end,  &c->target_end, &c->query_begin, &c->target_begin, &c->matches,
                              &c->mismatches, &c->gap_opens,  &c->gap_letters, &c->cigar_ends};
    const int wanted[] = {0, 2, 4, COUNT_OF(wide)};
    const int64_t count = t->batch.count;
    if (t->batch.pieces) {
        c->cigar_ends = place(&t->store, device, NULL, 8 * count);
        return;
    }
    c->score = place(&t->store, device, NULL, 4 * count);
    if (t->batch.rules.both_strands || one_in(random, 2)) c->strand = place(&t->store, device, NULL, count);
    for (int i = 0; i < wanted[t->batch.rules.detail]; i++)
        *wide[i] = place(&t->store, device, NULL, 8 * count);
}

static wm_holding random_holding(uint64_t *random, bool on_card, bool must_be_text) {
    const bool text = one_in(random, 2), one_array = one_in(random, 2);
    return (wm_holding){text || on_card || must_be_text, one_array || on_card};
}

/* ---- Running it ---- */

static wm_status align_batch(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    trial *t = user;
    return wm_align_backend_of(worker)->align_small(worker, &t->batch, &t->outcome);
}

/* What the back end wrote, as a table on the host. */
static wm_hits fetch_outcome(trial *t, wm_device device) {
    const wm_columns c = t->batch.columns;
    const wm_hits there = {.count = t->batch.count,
                           .score = c.score,
                           .strand = c.strand,
                           .query_end = c.query_end,
                           .target_end = c.target_end,
                           .query_begin = c.query_begin,
                           .target_begin = c.target_begin,
                           .matches = c.matches,
                           .mismatches = c.mismatches,
                           .gap_opens = c.gap_opens,
                           .gap_letters = c.gap_letters,
                           .cigar = device.kind == WM_CUDA ? t->outcome.runs_on_card.data : t->outcome.runs,
                           .device = device,
                           .cigar_runs = t->outcome.run_count};
    wm_hits hits = fetch_hits(&t->store, &there);
    if (!c.cigar_ends) return hits;
    int64_t *offsets = place(&t->store, HOST, NULL, 8 * (hits.count + 1));
    offsets[0] = 0;
    memcpy(offsets + 1, fetch(&t->store, device, c.cigar_ends, 8 * hits.count), 8 * (size_t)hits.count);
    CHECK_EQUAL(offsets[hits.count], hits.cigar_runs);
    hits.cigar_offsets = offsets;
    return hits;
}

static bool is_spoiled(const problem *p, int64_t i, const char *spoiled) {
    return p->queries.items[p->pairs[i].query] == spoiled || p->targets.items[p->pairs[i].target] == spoiled;
}

/* `spoiled` is NULL, or the one text of the problem that has a strange letter. */
static void check_batch(wm_context *ctx, const expected *e, const char *spoiled, uint64_t *random) {
    const problem *p = e->problem;
    wm_crew crew;
    CHECK_OK(ctx, wm_crew_choose(ctx, 0, &crew));
    const wm_card *card = crew.workers[0].card;
    const wm_device own = card ? (wm_device){WM_CUDA, card->index} : HOST;

    trial t = {open_store(), {.rules = rules_of(p), .count = p->count, .pieces = e->pieces}, {0}};
    t.batch.letters_on_card = one_in(random, 3) && card && !e->pieces;
    t.batch.columns_on_card = one_in(random, 3) && card && !e->pieces;
    t.batch.queries = random_holding(random, t.batch.letters_on_card, spoiled);
    t.batch.targets = random_holding(random, t.batch.letters_on_card, spoiled);
    place_pairs(&t, p, t.batch.letters_on_card ? own : HOST);
    place_columns(&t, t.batch.columns_on_card ? own : HOST, random);

    CHECK_OK(ctx, wm_crew_run((wm_crew){crew.workers, 1}, 1, align_batch, &t));
    CHECK_EQUAL(t.outcome.strange_letters, spoiled != NULL);
    const wm_hits hits = fetch_outcome(&t, t.batch.columns_on_card ? own : HOST);
    for (int64_t i = 0; i < p->count; i++)
        if (!is_spoiled(p, i, spoiled)) check_row(e, &hits, i);
    wm_free(t.outcome.runs);
    wm_card_free(&t.outcome.runs_on_card);
    close_store(&t.store);
}

/* ---- The suites ---- */

static void check_each_detail(const rig *r, problem p, uint64_t random) {
    expected e = expect(&p);
    wm_context *ctx = open_context(r, p.threads);
    for (p.options.detail = WM_DETAIL_SCORE; p.options.detail <= WM_DETAIL_CIGAR; p.options.detail++)
        check_batch(ctx, &e, NULL, &random);
    close_context(ctx);
    free_expected(&e);
    free_problem(&p);
}

void small_random_case(const rig *r, uint64_t number) {
    check_each_detail(r, random_problem(r, number, true), number);
}

void small_width_case(const rig *r, uint64_t number) {
    check_each_detail(r, width_problem(r, number, true), number);
}

void small_score_case(const rig *r, uint64_t number) {
    check_each_detail(r, score_problem(r, number, true), number);
}

void small_tie_case(const rig *r, uint64_t number) {
    check_each_detail(r, tie_problem(r, number, true), number);
}

void small_crowd_case(const rig *r, uint64_t number) {
    check_each_detail(r, crowd_problem(r, number, true), number);
}

void piece_case(const rig *r, uint64_t number) {
    static problem (*const kinds[])(const rig *, uint64_t, bool) = {
        random_problem, tie_problem, width_problem, random_problem, score_problem};
    uint64_t random = number;
    problem p = kinds[number % COUNT_OF(kinds)](r, number / COUNT_OF(kinds) * 2 + (number % 5 == 3), true);
    p.options.detail = (int32_t)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_CIGAR); /* to be ignored */
    expected e = expect_pieces(&p, &random);
    wm_context *ctx = open_context(r, p.threads);
    check_batch(ctx, &e, NULL, &random);
    close_context(ctx);
    free_expected(&e);
    free_problem(&p);
}

/* One strange letter is noticed, even across from an empty sequence, and spoils only its own pairs. */
void small_strange_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = random_problem(r, number, true);
    p.options.detail = (int32_t)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_CIGAR);
    expected e = expect(&p);
    const index_pair pair = p.pairs[random_between(&random, 0, p.count - 1)];
    char *text = one_in(&random, 2) ? p.queries.items[pair.query] : p.targets.items[pair.target];
    if (*text) spoil(text, p.scoring->alphabet, &random);
    wm_context *ctx = open_context(r, p.threads);
    check_batch(ctx, &e, *text ? text : NULL, &random);
    close_context(ctx);
    free_expected(&e);
    free_problem(&p);
}
