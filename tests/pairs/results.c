/* What the public call gives, however its input is held and its work divided. */
#include "align/knowns.h"
#include "pairs/call.h"
#include "pairs/kinds.h"
#include "pairs/suites.h"

/* The CIGAR and one lower detail, each with its own layout and tuning. */
static void check_problem(const rig *r, problem p, uint64_t random, bool tuned) {
    expected e = expect(&p);
    for (int round = 0; round < 2; round++) {
        if (tuned) choose_tuning(&p, &random);
        call c = open_call(r, &p, (uint64_t)random_between(&random, 0, INT32_MAX));
        check_call(&c, &e);
        close_call(&c);
        p.options.detail = (int32_t)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_SPAN);
    }
    free_expected(&e);
    free_problem(&p);
}

void random_case(const rig *r, uint64_t number) {
    check_problem(r, random_problem(r, number, false), number, true);
}

void width_case(const rig *r, uint64_t number) {
    check_problem(r, width_problem(r, number, false), number, true);
}

void score_case(const rig *r, uint64_t number) {
    check_problem(r, score_problem(r, number, false), number, true);
}

void tie_case(const rig *r, uint64_t number) {
    check_problem(r, tie_problem(r, number, false), number, true);
}

void lopsided_case(const rig *r, uint64_t number) {
    check_problem(r, lopsided_problem(r, number), number, false);
}

void crowd_case(const rig *r, uint64_t number) {
    check_problem(r, crowd_problem(r, number, false), number, false);
}

/* One context serves calls of different sizes and details, with what the earlier ones left in its buffers. */
void reuse_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = random_problem(r, number, false);
    expected e = expect(&p);
    call c = open_call(r, &p, number);
    for (int round = 0; round < 4; round++) {
        p.options.detail = (int32_t)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_CIGAR);
        choose_tuning(&p, &random);
        CHECK_OK(c.ctx, wm_context_set_isa(c.ctx, one_in(&random, 3) ? "portable" : r->isa));
        check_call(&c, &e);
    }
    close_call(&c);
    free_expected(&e);
    free_problem(&p);
}

/* The larger of these are beyond the reference, so they are held to their known scores. */
void known_case(const rig *r, uint64_t number) {
    const known_pair *k = &known_pairs[number % KNOWN_CASES];
    problem p = single_problem(known_scoring(r->inputs, k), k->query, k->target);
    p.options.mode = (int32_t)k->mode;
    call c = open_call(r, &p, number);
    wm_hits *hits = NULL;
    CHECK_OK(c.ctx, wm_align(c.ctx, &c.queries, &c.targets, p.scoring, &p.options, &hits));
    const wm_hits h = fetch_hits(&c.store, hits);
    wm_hits_free(hits);
    CHECK_EQUAL(h.count, 1);
    if (h.score[0] != k->score) FAIL("%s: the score is %d, not %d", k->name, h.score[0], k->score);
    check_cigar(&p, &h, 0);
    close_call(&c);
    if (strlen(p.queries.items[0]) * strlen(p.targets.items[0]) <= MOST_REFERENCE_CELLS)
        check_problem(r, p, number, false);
    else
        free_problem(&p);
}

/* Every device blames the same character, in the same words. */
void strange_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    problem p = random_problem(r, number, true);
    p.options.detail = (int32_t)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_CIGAR);
    choose_tuning(&p, &random);
    const index_pair pair = p.pairs[random_between(&random, 0, p.count - 1)];
    const bool in_query = one_in(&random, 2);
    char **text = in_query ? &p.queries.items[pair.query] : &p.targets.items[pair.target];
    if (!**text) {
        free(*text);
        *text = strdup("A");
    }
    char words[80];
    snprintf(words, sizeof words, "%s %" PRId64 ", index %" PRId64 ": ", in_query ? "query" : "target",
             in_query ? pair.query : pair.target, spoil(*text, p.scoring->alphabet, &random));
    call c = open_text_call(r, &p, number);
    wm_hits *hits = NULL;
    CHECK_FAILS(c.ctx, align(&c, &hits), WM_EFORMAT, words);
    CHECK(!hits);
    close_call(&c);
    free_problem(&p);
}
