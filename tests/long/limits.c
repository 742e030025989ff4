/* What no comparison with the reference shows: how near the lower bound is, and the largest numbers. */
#include "align/long/group.h"
#include "long/suites.h"
#include "runtime/memory.h"

/* A copy with a change in 25 letters, a tenth of which are deletions. */
static char *near_copy(uint64_t *random, const char *text) {
    char *copy = allocate((int64_t)strlen(text) + 1, 1);
    for (char *to = copy; *text; text++) {
        if (!one_in(random, 25))
            *to++ = *text;
        else if (!one_in(random, 10))
            *to++ = "ACGT"[random_between(random, 0, 3)];
    }
    return copy;
}

void bound_case(const rig *r, uint64_t number) {
    enum { LENGTH = 1500 };
    uint64_t random = number;
    trial t = make_trial(match_scoring(r->inputs, 2, -3, 7, 2), &random);
    t.rules.mode = (wm_align_mode)(number % 4);
    t.rules.detail = WM_DETAIL_SCORE;
    t.rules.band = number % 3 == 0 ? 20 : WM_NO_BAND;
    t.tuning.anchored_cells = 1;
    char *text = allocate(LENGTH + 1, 1);
    for (int i = 0; i < LENGTH; i++) text[i] = "ACGT"[random_between(&random, 0, 3)];
    add_pair_somehow(&t, &random, text, near_copy(&random, text));

    wm_context *ctx = open_context(r, t.threads);
    wm_long_job job = {.rules = t.rules, .pairs = t.pairs, .count = 1, .tuning = t.tuning};
    CHECK_OK(ctx, wm_crew_choose(ctx, 0, &job.crew));
    wm_group group = {.job = &job};
    CHECK_OK(ctx, wm_group_take(&group, 1));
    CHECK_OK(ctx, wm_find_bounds(&group));
    CHECK(group.pairs[0].bound <= t.expected[0].score);
    CHECK(group.pairs[0].bound >= t.expected[0].score * (t.rules.mode == WM_LOCAL ? 80 : 98) / 100);
    wm_group_clear(&group);
    close_context(ctx);
    free_trial(&t);
}

static char *run_of(char letter, int64_t length) {
    return memset(allocate(length + 1, 1), letter, (size_t)length);
}

/* The longest gap that the check lets through has its exact score, and a band narrows what passes. */
void range_case(const rig *r, uint64_t number) {
    enum { HUGE = WM_MAX_SCORING_VALUE, SHORT = 3 };
    uint64_t random = number;
    trial t = make_trial(match_scoring(r->inputs, HUGE, -HUGE, HUGE, HUGE), &random);
    t.rules.mode = WM_GLOBAL;
    t.rules.band = WM_NO_BAND;
    t.tuning = (wm_long_tuning){0};
    int64_t length = 63000;
    while (wm_check_score_range(r->inputs, t.rules, SHORT, length + 1) == WM_OK) length++;
    CHECK(length > 63400 && strstr(wm_context_error(r->inputs), "could pass 32 bits"));
    add_pair_somehow(&t, &random, run_of('A', SHORT), run_of('C', length));
    check_trial(r, &t);
    free_trial(&t);

    const wm_scoring *harsh = match_scoring(r->inputs, 1, -HUGE, 1, 1);
    wm_rules rules = {.scoring = harsh, .mode = WM_GLOBAL, .band = WM_NO_BAND};
    CHECK_OK(r->inputs, wm_check_score_range(r->inputs, rules, 250000000, 250000000));
    rules.band = 0;
    CHECK_FAILS(r->inputs, wm_check_score_range(r->inputs, rules, 70000, 70000), WM_ELIMIT, "32 bits");
    wm_scoring_free((wm_scoring *)harsh);
}

/* A chromosome against 100 kbp is within the range, either way round and with any band. */
void chromosome_case(const rig *r, uint64_t number) {
    enum { CHROMOSOME = 250000000, CONTIG = 100000 };
    wm_scoring *scorings[] = {match_scoring(r->inputs, 1, -3, 5, 2), match_scoring(r->inputs, 2, -3, 7, 2)};
    for (int k = 0; k < COUNT_OF(scorings); k++) {
        const wm_rules rules = {.scoring = scorings[k],
                                .mode = (wm_align_mode)(number % 4),
                                .band = number / 4 % 2 ? 0 : WM_NO_BAND};
        CHECK_OK(r->inputs, wm_check_score_range(r->inputs, rules, CHROMOSOME, CONTIG));
        CHECK_OK(r->inputs, wm_check_score_range(r->inputs, rules, CONTIG, CHROMOSOME));
        wm_scoring_free(scorings[k]);
    }
}

/* A gap too long for one run of a CIGAR. No letter is read, so the pair is given only its path. */
void long_run_case(const rig *r, uint64_t number) {
    enum { LONGEST_RUN = (1 << 28) - 1, LENGTH = LONGEST_RUN + 5 };
    uint64_t random = number;
    trial t = make_trial(match_scoring(r->inputs, 1, -1, 1, 0), &random);
    wm_context *ctx = open_context(r, t.threads);
    wm_long_job job = {.rules = t.rules};
    CHECK_OK(ctx, wm_crew_choose(ctx, 0, &job.crew));
    const uint8_t letter = 0;
    wm_waypoint path[] = {{.score = 0}, {{LENGTH, 0}, -1, 0}};
    wm_findings pair = {.plus = wm_area_of((wm_seq){&letter, 0}, (wm_seq){&letter, LENGTH}, WM_NO_BAND),
                        .path = path,
                        .waypoints = COUNT_OF(path)};
    wm_long_result result = {0};
    CHECK_OK(ctx, wm_trace_pieces(&(wm_group){.job = &job, .count = 1, .pairs = &pair}, &result));
    CHECK(result.cigar_runs == 2 && result.gap_opens == 1 && result.gap_letters == LENGTH);
    CHECK_EQUAL(result.cigar[0], (uint32_t)LONGEST_RUN << 4 | WM_CIGAR_DELETION);
    CHECK_EQUAL(result.cigar[1], 5 << 4 | WM_CIGAR_DELETION);
    wm_free(result.cigar);
    close_context(ctx);
    free_trial(&t);
}
