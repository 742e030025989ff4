#include "pairs/kinds.h"

#include <ctype.h>

#include "align/small.h"
#include "runtime/arithmetic.h"

/* A problem in the making. */
typedef struct draft {
    uint64_t random;
    wm_scoring *scoring;
    const char *letters;
    texts queries, targets;
} draft;

static draft random_draft(const rig *r, uint64_t number) {
    draft d = {.random = number};
    d.scoring = random_scoring(r->inputs, &d.random);
    d.letters = random_letters(&d.random, d.scoring->alphabet);
    return d;
}

/* Adds the query, and a target that is usually kin to one of its strands. */
static void add_pair(draft *d, char *query, int64_t target_length) {
    const bool minus = d->scoring->alphabet == WM_NUCLEOTIDE && one_in(&d->random, 3);
    char *model = minus ? reverse_complement(query) : strdup(query);
    add_text(&d->queries, query);
    add_text(&d->targets, one_in(&d->random, 4)
                              ? random_text(&d->random, d->letters, target_length)
                              : random_relative(&d->random, d->letters, model, target_length));
    free(model);
}

static void add_random_pair(draft *d, int64_t query_length, int64_t target_length) {
    add_pair(d, random_text(&d->random, d->letters, query_length), target_length);
}

/* Cuts the texts down to `most` letters, and puts stretches of some in lower case. */
static void finish_texts(texts list, uint64_t *random, int64_t most) {
    for (int64_t i = 0; i < list.count; i++) {
        char *text = list.items[i];
        const int64_t length = wm_min((int64_t)strlen(text), most);
        text[length] = 0;
        for (int64_t k = one_in(random, 4) ? random_between(random, 0, length) : length; k < length; k++)
            text[k] = (char)tolower(text[k]);
    }
}

static problem finish(draft *d, bool small) {
    const int64_t worst_step = d->scoring->gap_open + wm_max(d->scoring->highest, -d->scoring->lowest);
    const int64_t most = small ? (WM_SMALL_SCORE_RANGE - 1) / wm_max(worst_step, 1) / 2 : INT64_MAX;
    finish_texts(d->queries, &d->random, most);
    finish_texts(d->targets, &d->random, most);
    problem p = make_problem(d->scoring, d->queries, d->targets);
    choose_options(&p, &d->random);
    return p;
}

problem random_problem(const rig *r, uint64_t number, bool small) {
    static const struct shape {
        int64_t pairs, query_length, target_length;
    } shapes[] = {{6, 6, 6},     {300, 12, 12}, {70, 50, 50},  {20, 150, 300}, {8, 400, 400},
                  {5, 3000, 30}, {5, 30, 3000}, {2, 900, 900}, {140, 40, 70},  {30, 200, 60}};
    const struct shape most = shapes[number % COUNT_OF(shapes)];
    draft d = random_draft(r, number);
    const int64_t count = !small && one_in(&d.random, 40) ? 0 : random_between(&d.random, 1, most.pairs);
    const bool equal = one_in(&d.random, 6); /* all the pairs have the same lengths */
    for (int64_t i = 0, rows = 0, columns = 0; i < count; i++) {
        if (!equal || i == 0) {
            rows = random_size(&d.random, most.query_length);
            columns = random_size(&d.random, most.target_length);
        }
        if (!equal && one_in(&d.random, 3 * count)) add_random_pair(&d, 520, 600);
        add_random_pair(&d, rows, columns);
    }
    const int64_t pairing = count ? random_between(&d.random, 0, 5) : 0;
    const int64_t kept_targets = pairing == 1 ? 1 : pairing == 2 ? 3 : INT64_MAX;
    while (d.targets.count > kept_targets) free(d.targets.items[--d.targets.count]);
    problem p = finish(&d, small);
    if (pairing == 2) pair_all(&p);
    if (pairing == 3) pair_at_random(&p, &d.random, count + 2, count + 2);
    return p;
}

problem width_problem(const rig *r, uint64_t number, bool small) {
    draft d = random_draft(r, number);
    const int64_t width = 8 * (int64_t)(1 + number * 17 % WIDTH_CASES); /* so that a few cases spread out */
    const int64_t longest = width + random_between(&d.random, 0, 1);
    for (int64_t length = width - 1; length <= longest; length++) {
        add_random_pair(&d, length, random_between(&d.random, 1, 40));
        add_random_pair(&d, length, width + random_between(&d.random, -1, 1));
        add_text(&d.queries, random_text(&d.random, d.letters, length)); /* its path ends in the last row */
        add_text(&d.targets, strdup(d.queries.items[d.queries.count - 1]));
    }
    return finish(&d, small);
}

problem lopsided_problem(const rig *r, uint64_t number) {
    draft d = {.random = number, .letters = "ACGT"};
    d.scoring = match_scoring(r->inputs, 2, -3, 7, (int32_t)random_between(&d.random, 0, 2));
    for (int i = 0; i < 4; i++) {
        const int64_t length = WM_SMALL_LENGTH + i / 2, other = random_size(&d.random, 10);
        add_random_pair(&d, random_size(&d.random, 20), random_size(&d.random, 20));
        add_random_pair(&d, i % 2 ? length : other, i % 2 ? other : length);
    }
    return finish(&d, false);
}

/* ---- The limits of lanes ---- */

/* A text whose letters score `score` against themselves, where A gives `step`, G gives 16 and C gives 1. */
static char *text_that_scores(uint64_t *random, int64_t score, int64_t step) {
    char pattern[80];
    snprintf(pattern, sizeof pattern, "A*%" PRId64 " G*%" PRId64 " C*%" PRId64, score / step,
             score % step / 16, score % step % 16);
    char *text = expand(pattern);
    for (int64_t i = (int64_t)strlen(text) - 1; i > 0; i--) {
        const int64_t k = random_between(random, 0, i);
        const char letter = text[i];
        text[i] = text[k];
        text[k] = letter;
    }
    return text;
}

static void add_twins(draft *d, char *text) {
    add_text(&d->queries, text);
    add_text(&d->targets, strdup(text));
}

/* The usual scorings reach 2047 with a run of their best letter. */
static problem usual_score_problem(const rig *r, uint64_t number, bool small) {
    const bool protein = number % 16 < 8;
    draft d = {.random = number, .letters = protein ? "W" : "ACGT"};
    d.scoring =
        protein ? matrix_scoring(r->inputs, "BLOSUM62", 12, 1) : match_scoring(r->inputs, 5, -4, 7, 2);
    for (int64_t more = -2; more <= 1; more++)
        add_twins(&d, random_text(&d.random, d.letters, 2047 / d.scoring->highest + more));
    return finish(&d, small);
}

problem score_problem(const rig *r, uint64_t number, bool small) {
    static const int64_t limits[] = {2047, 255, 2047, 32767, 127, 2047, 65535};
    if (number % 8 == COUNT_OF(limits)) return usual_score_problem(r, number, small);
    const int64_t limit = limits[number % 8];
    draft d = {.random = number, .letters = "AAAACGT"};
    const int step = (int)wm_max(limit / random_between(&d.random, 15, 110), 2);
    const int miss = -(int)random_between(&d.random, 0, step),
              extend = (int)random_between(&d.random, 1, step);
    char matrix[200];
    snprintf(matrix, sizeof matrix, "A C G T\n%d %d %d %d\n%d 1 %d %d\n%d %d 16 %d\n%d %d %d 1\n", step, miss,
             miss, miss, miss, miss, miss, miss, miss, miss, miss, miss, miss);
    d.scoring = text_scoring(r->inputs, matrix, extend + (int)random_between(&d.random, 0, step), extend);
    for (int64_t score = limit - 2; score <= limit + 2; score++)
        add_twins(&d, text_that_scores(&d.random, score, step));
    for (int i = 0; i < 4; i++) {
        const int64_t score = limit + random_between(&d.random, -3 * step, 3 * step);
        const int64_t gap = wm_min(score / extend, 3000); /* as long as costs that much */
        add_twins(&d, text_that_scores(&d.random, score, step));
        add_pair(&d, text_that_scores(&d.random, score + limit / 4, step), 2 * limit / step);
        add_random_pair(&d, i % 2 ? gap + 2 : 2, i % 2 ? 2 : gap + 2);
    }
    return finish(&d, small);
}

/* ---- Ties ---- */

static char *random_repeats(uint64_t *random) {
    static const char *const units[] = {"A", "A", "T", "AT", "TA", "ACGT", "AAC", "GC", "N"};
    char pattern[120];
    int size = 0;
    for (int64_t parts = random_between(random, 1, 4); parts > 0; parts--) {
        const char *unit = PICK(random, units);
        const int times = (int)random_between(random, 0, one_in(random, 5) ? 70 : 9);
        size += sprintf(pattern + size, "%s*%d ", unit, times);
    }
    return expand(pattern);
}

problem tie_problem(const rig *r, uint64_t number, bool small) {
    static const int32_t costs[][4] = {{1, -1, 1, 1}, {1, 0, 0, 0},  {2, -2, 1, 1}, {1, -1, 1, 0},
                                       {2, -4, 2, 1}, {2, -3, 7, 2}, {1, -9, 2, 0}, {1, 0, 1, 1}};
    const int32_t *c = costs[number % COUNT_OF(costs)];
    draft d = {.random = number, .scoring = match_scoring(r->inputs, c[0], c[1], c[2], c[3])};
    for (int i = 0; i < 40; i++) {
        add_text(&d.queries, random_repeats(&d.random));
        add_text(&d.targets, random_repeats(&d.random));
    }
    return finish(&d, small);
}

/* ---- Crowds ---- */

problem crowd_problem(const rig *r, uint64_t number, bool small) {
    const bool protein = number % 2;
    draft d = {.random = number, .letters = protein ? "AAARNDCQEEGGHIILLLKKMFPSSTWYVV" : "ACGT"};
    d.scoring =
        protein ? matrix_scoring(r->inputs, "BLOSUM62", 12, 1) : match_scoring(r->inputs, 2, -3, 7, 2);
    add_random_pair(&d, 1100, 1300);
    for (int i = 0; i < 300; i++) {
        const int64_t length = protein ? random_between(&d.random, 20, 400) : 150;
        add_random_pair(&d, length, protein ? random_between(&d.random, 20, 400) : 300);
    }
    problem p = finish(&d, small);
    pair_at_random(&p, &d.random, 601, random_between(&d.random, 20000, small ? 60000 : 300000));
    return p;
}

/* ---- Strange letters ---- */

/* The neighbours of letters, bytes that differ from one by a bit, and letters of proteins alone. */
int64_t spoil(char *text, wm_alphabet alphabet, uint64_t *random) {
    static const char strange[] = "@[`{-1 \n\x01\xc1\xe1\xff*ELz";
    const int64_t last = (int64_t)strlen(text) - 1;
    const int64_t at = one_in(random, 3) ? last : random_between(random, 0, last);
    text[at] = strange[random_between(random, 0, alphabet == WM_PROTEIN ? 11 : 15)];
    return at;
}
