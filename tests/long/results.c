/* Pairs that lean on the seams between blocks, windows and pieces. */
#include "long/suites.h"

/* With its CIGAR, and then at one of the lower details. */
static void check_and_free(const rig *r, trial *t, uint64_t *random) {
    check_trial(r, t);
    t->rules.detail = (wm_detail)random_between(random, WM_DETAIL_SCORE, WM_DETAIL_SPAN);
    choose_blocks(t, random);
    check_trial(r, t);
    free_trial(t);
}

static int64_t random_length(uint64_t *random) {
    static const int64_t edges[] = {0, 1, 255, 256, 257, 511, 512, 513, 768, 769};
    return one_in(random, 4) ? PICK(random, edges) : random_between(random, 0, 1100);
}

static void add_relatives(trial *t, uint64_t *random, int64_t length, int64_t other_length) {
    const char *letters = random_letters(random, t->rules.scoring->alphabet);
    char *model = random_text(random, letters, length);
    add_pair_somehow(t, random, model, random_relative(random, letters, model, other_length));
}

void random_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    trial t = make_trial(random_scoring(r->inputs, &random), &random);
    for (int64_t k = random_between(&random, 1, 2); k > 0; k--) {
        const int64_t length = random_length(&random);
        add_relatives(&t, &random, length, random_length(&random));
    }
    check_and_free(r, &t, &random);
}

/* Copies of a unit, with a few letters changed. */
static char *tandem_repeat(uint64_t *random, const char *unit, int64_t length) {
    char *text = allocate(length + 1, 1);
    for (int64_t i = 0; i < length; i++) text[i] = unit[i % (int64_t)strlen(unit)];
    for (int64_t k = random_between(random, 0, 5); k > 0 && length > 0; k--)
        text[random_between(random, 0, length - 1)] = "ACGT"[random_between(random, 0, 3)];
    return text;
}

void tie_case(const rig *r, uint64_t number) {
    static const char *const units[] = {"A", "AT", "AC", "ACGT", "AAC", "GATTACAGATCCA"};
    uint64_t random = number;
    trial t = make_trial(tied_scoring(r, &random), &random);
    const char *unit = PICK(&random, units);
    char *a = tandem_repeat(&random, unit, random_length(&random));
    if (one_in(&random, 4)) unit = PICK(&random, units);
    add_pair_somehow(&t, &random, a, tandem_repeat(&random, unit, random_length(&random)));
    check_and_free(r, &t, &random);
}

static void append_random(uint64_t *random, char *text, const char *letters, int64_t length) {
    char *more = random_text(random, letters, length);
    memcpy(text + strlen(text), more, (size_t)length);
    free(more);
}

/* Shared stretches, between which one side or both have letters that match nothing. Gaps then run across
 * cuts, and follow each other. */
void gap_case(const rig *r, uint64_t number) {
    enum {
        STRETCHES = 3,
        MOST_SHARED = 250,
        MOST_GAP = 330,
        ROOM = STRETCHES * (MOST_SHARED + MOST_GAP) + 1
    };
    uint64_t random = number;
    const int32_t extend = (int32_t)random_between(&random, 0, 1);
    const int32_t open = extend + (int32_t)random_between(&random, 0, 2) * 6;
    trial t = make_trial(match_scoring(r->inputs, 5, one_in(&random, 2) ? -1 : -30, open, extend), &random);
    char *a = allocate(ROOM, 1), *b = allocate(ROOM, 1);
    for (int k = 0; k < STRETCHES; k++) {
        const int64_t shared = one_in(&random, 4) ? 0 : random_between(&random, 1, MOST_SHARED);
        const char *fresh = a + strlen(a);
        append_random(&random, a, "ACGT", shared);
        memcpy(b + strlen(b), fresh, (size_t)shared);
        if (one_in(&random, 2)) append_random(&random, a, "N", random_between(&random, 1, MOST_GAP));
        if (one_in(&random, 2)) append_random(&random, b, "N", random_between(&random, 1, MOST_GAP));
    }
    add_pair_somehow(&t, &random, a, b);
    check_and_free(r, &t, &random);
}

/* A read that lies in several windows of a long sequence, equally well. */
void thin_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    trial t = make_trial(any_scoring(r, &random), &random);
    const char *letters = random_letters(&random, t.rules.scoring->alphabet);
    const int64_t length = random_between(&random, 1, 40), long_length = random_between(&random, 1000, 5000);
    char *read = random_text(&random, letters, length), *genome = random_text(&random, letters, long_length);
    const int64_t copy_length = random_between(&random, length, 2 * length);
    char *copy = random_relative(&random, letters, read, copy_length);
    for (int64_t k = random_between(&random, 0, 4); k > 0; k--)
        memcpy(genome + random_between(&random, 0, long_length - copy_length), copy, (size_t)copy_length);
    free(copy);
    add_pair_somehow(&t, &random, read, genome);
    check_and_free(r, &t, &random);
}

/* Cut down to single letters. */
void tiny_case(const rig *r, uint64_t number) {
    uint64_t random = number;
    trial t = make_trial(any_scoring(r, &random), &random);
    t.tuning.piece_cells = 1;
    t.tuning.block_columns = (int32_t)random_between(&random, 1, 8);
    while (t.count < MOST_PAIRS) {
        const int64_t length = random_between(&random, 0, 1 << t.count);
        add_relatives(&t, &random, length, random_between(&random, 0, 40));
    }
    check_and_free(r, &t, &random);
}
