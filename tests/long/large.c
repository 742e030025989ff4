/* Pairs too large for the reference, built as genomes are. The CPU's code for small pairs judges them, as it
 * shares nothing with that for long ones. */
#include "align/backend.h"
#include "align/long/range.h"
#include "long/suites.h"
#include "scoring/texts.h"

enum { LONGEST = 20000, SEGMENTS = 6 };

/* Random letters, a tandem repeat, or a run of one letter or of an ambiguity code. */
static char *random_segment(uint64_t *random, const char *letters, int64_t length) {
    static const int64_t periods[] = {1, 2, 7, 171, 256, LONGEST, LONGEST, LONGEST, LONGEST};
    char *text = random_text(random, one_in(random, 10) ? "N" : letters, length);
    const int64_t period = PICK(random, periods);
    for (int64_t i = period; i < length; i++) text[i] = text[i - period];
    return text;
}

/* Appends some of a segment, with one letter in `spacing` changed, dropped or doubled. Gives the new end. */
static char *append_copy(uint64_t *random, char *to, const char *segment, const char *letters) {
    static const int64_t spacings[] = {4, 30, 1000, INT32_MAX, INT32_MAX};
    const int64_t spacing = PICK(random, spacings), whole = (int64_t)strlen(segment);
    const int64_t length = one_in(random, 3) ? random_between(random, 0, whole) : whole;
    for (int64_t i = 0; i < length; i++) {
        const int64_t change = one_in(random, spacing) ? random_between(random, 1, 4) : 0;
        if (change > 1) *to++ = letters[random_between(random, 0, (int64_t)strlen(letters) - 1)];
        if (change == 0 || change == 2) *to++ = segment[i];
    }
    return to;
}

/* Segments mostly keep their order, but some are lost, moved or repeated. */
static char *arrange(uint64_t *random, texts segments, const char *letters) {
    char *text = allocate(2 * LONGEST + 1, 1), *end = text;
    const int64_t losses = one_in(random, 5) ? 2 : 10;
    for (int64_t k = 0; k < segments.count; k++)
        if (!one_in(random, losses))
            end = append_copy(random, end, one_in(random, 6) ? any_of(random, segments) : segments.items[k],
                              letters);
    return text;
}

static reference_alignment align_as_small(wm_context *ctx, wm_rules rules, wm_long_pair pair) {
    const wm_small_pair small = {pair.query.codes, pair.target.codes, (int32_t)pair.query.length,
                                 (int32_t)pair.target.length};
    reference_alignment a = {0};
    int32_t score = 0;
    int8_t strand = 0;
    const wm_small_batch batch = {.rules = rules,
                                  .pairs = &small,
                                  .count = 1,
                                  .columns = {&score, &strand, &a.query_end, &a.target_end, &a.query_begin,
                                              &a.target_begin, &a.matches, &a.mismatches, &a.gap_opens,
                                              &a.gap_letters, &a.cigar_runs}};
    wm_small_outcome outcome;
    CHECK_OK(ctx, wm_align_cpu.align_small(&(wm_worker){.ctx = ctx}, &batch, &outcome));
    a.score = score;
    a.strand = strand < 0 ? -1 : 1;
    a.cigar = allocate(a.cigar_runs, sizeof *a.cigar);
    for (int64_t k = 0; k < a.cigar_runs; k++) a.cigar[k] = outcome.runs[k];
    wm_free(outcome.runs);
    return a;
}

/* Any scoring under which the pair counts as small. */
static wm_scoring *modest_scoring(const rig *r, uint64_t *random) {
    for (;;) {
        wm_scoring *scoring = any_scoring(r, random);
        if (wm_worst_step(scoring) < WM_SMALL_SCORE_RANGE / (4 * LONGEST)) return scoring;
        wm_scoring_free(scoring);
    }
}

static trial large_trial(const rig *r, uint64_t *random) {
    trial t = make_trial(modest_scoring(r, random), random);
    const char *letters = random_letters(random, t.rules.scoring->alphabet);
    texts segments = {0};
    while (segments.count < SEGMENTS)
        add_text(&segments, random_segment(random, letters, random_size(random, LONGEST / SEGMENTS)));
    char *a = arrange(random, segments, letters), *b = arrange(random, segments, letters);
    free_texts(segments);
    t.pairs[t.count++] = pair_somehow(&t, random, a, b);
    t.expected[0] = align_as_small(r->inputs, t.rules, t.pairs[0]);
    return t;
}

/* With the library's own choices, with small blocks and pieces, and at a lower detail. */
void large_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    trial t = large_trial(r, &random), untuned = t;
    untuned.tuning = (wm_long_tuning){0};
    check_trial(r, &untuned);
    t.tuning.block_columns *= 4;
    check_trial(r, &t);
    untuned.rules.detail = (wm_detail)random_between(&random, WM_DETAIL_SCORE, WM_DETAIL_SPAN);
    check_trial(r, &untuned);
    free_trial(&t);
}
