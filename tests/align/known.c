/* Searches whose scores are known from other tools. */
#include "align/suites.h"

/* The score of the first hit's CIGAR, which must cover its spans exactly. */
static int64_t rescore(const wm_scoring *scoring, const char *query, const char *target,
                       const wm_hits *hits) {
    int64_t i = hits->query_begin[0], j = hits->target_begin[0], score = 0;
    for (int64_t run = 0; run < hits->cigar_offsets[1]; run++) {
        const int64_t length = WM_CIGAR_LENGTH(hits->cigar[run]);
        const uint32_t op = WM_CIGAR_OP(hits->cigar[run]);
        if (op == WM_CIGAR_INSERTION || op == WM_CIGAR_DELETION) {
            score -= scoring->gap_open + (length - 1) * scoring->gap_extend;
            *(op == WM_CIGAR_INSERTION ? &i : &j) += length;
        } else {
            for (int64_t k = 0; k < length; k++)
                score += wm_scoring_substitution(scoring, query[i++], target[j++]);
        }
    }
    CHECK_EQUAL(i, hits->query_end[0]);
    CHECK_EQUAL(j, hits->target_end[0]);
    return score;
}

void known_case(const rig *r, uint64_t number) {
    const known_pair *k = &known_pairs[number % KNOWN_CASES];
    char *query = expand(k->query), *target = expand(k->target);
    texts queries = {0}, targets = {0};
    add_text(&queries, strdup(query));
    add_text(&targets, strdup(target));
    wm_scoring *scoring = known_scoring(r->inputs, k);
    problem p = make_problem(r, scoring, queries, targets);
    p.options.mode = (int32_t)k->mode;
    p.options.strands = WM_STRANDS_PLUS;

    const searcher s = open_searcher(r, &p);
    wm_hits *hits = NULL;
    CHECK_OK(s.ctx, search(s, &p, &hits));
    CHECK_EQUAL(hits->count, 1);
    if (hits->score[0] != k->score) FAIL("%s: the score is %d, not %d", k->name, hits->score[0], k->score);
    CHECK_EQUAL(rescore(scoring, query, target, hits), k->score);
    wm_hits_free(hits);
    close_searcher(s);

    if (p.queries->longest * p.targets->longest <= MOST_REFERENCE_CELLS) check_problem(r, &p);
    free_problem(&p);
    free(query);
    free(target);
}
