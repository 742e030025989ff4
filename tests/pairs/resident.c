/* Calls whose letters, offsets and pairs are all on a card. The host fetches the integers only if it must. */
#include "pairs/call.h"
#include "pairs/kinds.h"
#include "pairs/suites.h"

typedef enum kind { IN_ORDER, ALL, ONE_TARGET, LISTED, TIGHT_BUDGET, LONG_PAIR, LOPSIDED, STRANGE } kind;

_Static_assert(STRANGE + 1 == RESIDENT_CASES, "the usual run has every kind");

enum { UNUSED_QUERIES = 8192 }; /* which make the offsets outweigh all else that a call holds */

static texts random_texts(uint64_t *random, int64_t count, int64_t longest) {
    texts list = {0};
    while (list.count < count)
        add_text(&list, random_text(random, "ACGT", random_between(random, 1, longest)));
    return list;
}

static problem resident_problem(const rig *r, kind k, uint64_t random) {
    const int64_t count = k == ALL ? 6 : 40;
    const texts queries = random_texts(&random, count, 40);
    const texts targets = random_texts(&random, k == ONE_TARGET ? 1 : count, 30);
    problem p = make_problem(match_scoring(r->inputs, 2, -3, 7, 2), queries, targets);
    choose_options(&p, &random);
    if (k == ALL) pair_all(&p);
    if (k >= LISTED) pair_at_random(&p, &random, 35, k == TIGHT_BUDGET ? 150 : 35);
    for (int i = 0; k >= LISTED && i < UNUSED_QUERIES; i++) add_text(&p.queries, strdup(""));

    char **last = &p.queries.items[p.pairs[p.count - 1].query];
    if (k == LOPSIDED) **last = 0;
    if (k == STRANGE) **last = '-';
    if (k == LONG_PAIR) {
        free(*last);
        *last = random_text(&random, "ACGT", 1300);
        p.tuning.small_cells = 1200;
        p.options.band = WM_NO_BAND;
    }
    if (k != TIGHT_BUDGET) p.tuning.batch_pairs = random_between(&random, 12, 34);
    return p;
}

typedef struct gauge {
    wm_context *ctx;
    int64_t held; /* on the host, at the last report */
} gauge;

static bool read_gauge(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    gauge *g = user;
    g->held = wm_memory_used(g->ctx);
    return true;
}

static void check_fetching(call *c, bool expected_to_fetch) {
    expected e = expect(c->problem);
    gauge g = {c->ctx, 0};
    wm_context_set_progress(c->ctx, read_gauge, &g);
    check_call(c, &e);
    wm_context_set_progress(c->ctx, NULL, NULL);
    const bool fetched = g.held - wm_memory_used(c->ctx) >= UNUSED_QUERIES * (int64_t)sizeof(int32_t);
    if (c->home.kind == WM_CUDA) CHECK_EQUAL(fetched, expected_to_fetch);
    free_expected(&e);
}

static void check_blame(const call *c) {
    char words[80];
    snprintf(words, sizeof words, "query %" PRId64 ", index 0: '-' is not a letter",
             c->problem->pairs[c->problem->count - 1].query);
    wm_hits *hits = NULL;
    CHECK_FAILS(c->ctx, align(c, &hits), WM_EFORMAT, words);
}

void resident_case(const rig *r, uint64_t number) {
    const kind k = (kind)(number % RESIDENT_CASES);
    problem p = resident_problem(r, k, number);
    if (k == ONE_TARGET) p.options.detail = WM_DETAIL_SPAN;
    call c = open_resident_call(r, &p, number);
    if (k == TIGHT_BUDGET && c.home.kind == WM_CUDA) CHECK_OK(c.ctx, wm_context_set_memory(c.ctx, 640 << 10));
    if (k == STRANGE)
        check_blame(&c);
    else
        check_fetching(&c, k == LONG_PAIR || k == LOPSIDED);
    close_call(&c);
    free_problem(&p);
}
