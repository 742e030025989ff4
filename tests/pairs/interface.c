/* What wm_align refuses, and what its defaults are. It runs on the emulator, to have arrays on cards. */
#include <math.h>

#include "pairs/call.h"

static rig r = {.devices = "cpu"};

static const wm_type BYTE = {WM_UINT, 8, 1}, INT32 = {WM_INT, 32, 1}, INT64 = {WM_INT, 64, 1};

/* The arguments of a call that is right until a test spoils it: three texts, each against itself. */
typedef struct arguments {
    char text[11];
    int64_t bounds[4], list[4];
    int64_t text_shape, bounds_shape[2], list_shape[2];
    wm_array letters, offsets, pairs, good_letters, good_offsets;
    wm_strings side, good;
    wm_align_options options;
} arguments;

static arguments a;

static void reset(void) {
    a = (arguments){
        "ACGTACGTAC", {0, 4, 4, 10}, {0, 1, 2, 2}, 10, {4, 1}, {2, 2}, .options = WM_ALIGN_OPTIONS};
    static int64_t good_bounds[] = {0, 4, 4, 10}, good_shapes[] = {10, 4};
    static char good_text[] = "ACGTACGTAC";
    a.letters = (wm_array){a.text, HOST, 1, BYTE, &a.text_shape, NULL, 0};
    a.offsets = (wm_array){a.bounds, HOST, 1, INT64, a.bounds_shape, NULL, 0};
    a.pairs = (wm_array){a.list, HOST, 2, INT64, a.list_shape, NULL, 0};
    a.good_letters = (wm_array){good_text, HOST, 1, BYTE, &good_shapes[0], NULL, 0};
    a.good_offsets = (wm_array){good_bounds, HOST, 1, INT64, &good_shapes[1], NULL, 0};
    a.side = (wm_strings){NULL, &a.letters, &a.offsets};
    a.good = (wm_strings){NULL, &a.good_letters, &a.good_offsets};
}

static void list_pairs(void) {
    a.options.pairing = WM_PAIR_LISTED;
    a.options.pairs = &a.pairs;
}

/* A job refuses as the call does, when it is submitted or when it is collected. */
static void check_call_refused(const wm_strings *queries, const wm_strings *targets,
                               const wm_scoring *scoring, wm_status status, const char *words) {
    wm_context *ctx = test_context();
    wm_hits stale, *hits = &stale;
    CHECK_FAILS(ctx, wm_align(ctx, queries, targets, scoring, &a.options, &hits), status, words);
    CHECK(!hits);
    wm_align_job *job = NULL;
    const wm_status submitted = wm_align_submit(ctx, queries, targets, scoring, &a.options, &job);
    CHECK_FAILS(ctx, submitted == WM_OK ? wm_align_collect(job, &hits) : submitted, status, words);
    CHECK(!hits);
    close_context(ctx);
}

/* The arrays must have one axis, or two by rows. */
static wm_array copy_to_card(store *s, wm_array array) {
    const int64_t items = array.shape[0] * (array.axes == 2 ? array.shape[1] : 1);
    array.device = (wm_device){WM_CUDA, 0};
    array.data = place(s, array.device, array.data, items * array.type.bits / 8);
    return array;
}

/* Tries the spoiled side as the queries and as the targets. A "%s" in the words stands for which. */
static void check_refused(wm_status status, const char *words) {
    const char *mark = strstr(words, "%s");
    for (int side = 0; side < 2; side++) {
        char filled[200];
        snprintf(filled, sizeof filled, "%.*s%s%s", mark ? (int)(mark - words) : 0, words,
                 mark ? (side ? "target" : "query") : "", mark ? mark + 2 : words);
        check_call_refused(side ? &a.good : &a.side, side ? &a.side : &a.good, NULL, status, filled);
    }
    reset();
}

/* With every array on a card, the message is the host's to the letter. */
static void check_refused_anywhere(const char *words) {
    wm_context *host = test_context(), *card = test_context();
    store s = open_store();
    wm_hits *hits = NULL;
    const wm_array letters = copy_to_card(&s, a.letters), pairs = copy_to_card(&s, a.pairs);
    const wm_array offsets = copy_to_card(&s, a.offsets), good_offsets = copy_to_card(&s, a.good_offsets);
    const wm_strings on_host[] = {a.side, a.good},
                     on_card[] = {{NULL, &letters, &offsets}, {NULL, &letters, &good_offsets}};
    wm_align_options options = a.options;
    if (options.pairs) options.pairs = &pairs;
    for (int i = 0; i < 2; i++) {
        CHECK_EQUAL(wm_align(host, &on_host[i], &on_host[1 - i], NULL, &a.options, &hits), WM_EINVAL);
        CHECK_FAILS(card, wm_align(card, &on_card[i], &on_card[1 - i], NULL, &options, &hits), WM_EINVAL,
                    wm_context_error(host));
    }
    close_store(&s);
    close_context(card);
    close_context(host);
    check_refused(WM_EINVAL, words);
}

#define REFUSES(spoiling, words) ((void)(spoiling), check_refused(WM_EINVAL, words))
#define REFUSES_ANYWHERE(spoiling, words) ((void)(spoiling), check_refused_anywhere(words))

static void refuses_bad_options(void) {
    REFUSES(a.options.mode = 4, "4 is not an alignment mode");
    REFUSES(a.options.mode = -1, "-1 is not an alignment mode");
    REFUSES(a.options.detail = 4, "4 is not a level of detail");
    REFUSES(a.options.strands = 3, "3 is not a choice of strands");
    REFUSES(a.options.pairing = 3, "3 is not a way of pairing");
    REFUSES(a.options.pairing = -1, "-1 is not a way of pairing");
    REFUSES(a.options.pairing = WM_PAIR_LISTED, "needs a list of pairs");
    REFUSES(a.options.pairs = &a.pairs, "the pairing is not WM_PAIR_LISTED");
    REFUSES(a.options.band = -1, "a band of -1 admits no alignment");
    REFUSES(a.options.checkpoint_seconds = -1, "between checkpoints is -1 seconds");
    REFUSES(a.options.checkpoint_seconds = NAN, "between checkpoints is nan seconds");
    REFUSES(a.options.checkpoint = "", "checkpoint directory is empty");
    REFUSES(a.options.size = 0, "initialise them with their macro");
    REFUSES(a.options.size += 8, "later version");
}

_Static_assert(sizeof(wm_align_options) == offsetof(wm_align_options, stream) + sizeof(void *),
               "tail padding");

static void refuses_two_strands_of_a_protein(void) {
    wm_scoring *scoring = matrix_scoring(r.inputs, "BLOSUM62", 12, 1);
    CHECK_OK(r.inputs, wm_align_check(r.inputs, scoring, NULL));
    CHECK_FAILS(r.inputs, wm_align_check(r.inputs, NULL, NULL), WM_EINVAL, "not NULL");
    a.options.strands = WM_STRANDS_BOTH;
    CHECK_FAILS(r.inputs, wm_align_check(r.inputs, scoring, &a.options), WM_EINVAL, "proteins have only one");
    check_call_refused(&a.good, &a.good, scoring, WM_EINVAL, "proteins have only one");
    wm_scoring_free(scoring);
    reset();
}

static void refuses_bad_arrays(void) {
    int64_t backwards = -1;
    check_call_refused(NULL, &a.good, NULL, WM_EINVAL, "needs queries and targets");
    check_call_refused(&a.good, NULL, NULL, WM_EINVAL, "needs queries and targets");
    REFUSES(a.side.letters = NULL, "give the %s sequences either as a set");
    REFUSES(a.side.offsets = NULL, "give the %s sequences either as a set");
    wm_sequences *set = make_set(r.inputs, (texts){0});
    REFUSES(a.side.set = set, "give the %s sequences either as a set");
    wm_sequences_free(set);
    REFUSES(a.text_shape = -1, "the %s letters: ");
    REFUSES(a.letters.type = ((wm_type){WM_BOOL, 8, 1}), "the %s letters must be uint8 or int8, not bool");
    REFUSES(a.letters.axes = 0, "the %s letters must have 1 axis, not 0");
    REFUSES(a.letters.strides = &backwards, "the %s letters must be contiguous");
    REFUSES(a.offsets.type.kind = WM_FLOAT, "the %s offsets must be int32 or int64, not float64");
    REFUSES(a.offsets.type.bits = 16, "the %s offsets must be int32 or int64, not int16");
    REFUSES(a.offsets.axes = 2, "the %s offsets must have 1 axis, not 2");
    REFUSES(a.offsets.strides = &backwards, "the %s offsets must be contiguous");
    REFUSES(a.bounds_shape[0] = 0, "the %s offsets are empty");
    REFUSES(a.offsets.device.kind = WM_CUDA, "the %s offsets are on cuda:0, but must be on the host or with");
    REFUSES(a.letters.device.kind = WM_CUDA, "must be on the same device");
}

static void refuses_bad_offsets(void) {
    REFUSES_ANYWHERE(a.bounds[2] = 3, "the %s offsets must not fall, but offset 2 is 3 after 4");
    REFUSES_ANYWHERE(a.bounds[0] = -1, "%s offset 0 is -1, outside the 10 letters");
    REFUSES_ANYWHERE(a.bounds[3] = 11, "%s offset 3 is 11, outside the 10 letters");
    REFUSES_ANYWHERE(a.offsets.type = INT32, "must not fall, but offset 3 is 0 after 4");
    REFUSES(a.bounds_shape[0] = 3, "targets in order; give as many of each or one target");
}

/* The lengths are refused before a letter is read. */
static void refuses_what_passes_a_limit(void) {
    a.bounds[3] = a.text_shape = INT64_C(5) + WM_MAX_SEQUENCE_LENGTH;
    check_refused(WM_ELIMIT, "%s 2 is longer than the limit of 2000000000 letters");
    a.bounds_shape[0] = INT64_C(2) + WM_MAX_SEQUENCES;
    check_refused(WM_ELIMIT, "2000000001 %s sequences are more than the limit");

    problem p = single_problem(match_scoring(r.inputs, 32767, -1, 7, 2), "A*66000", "A*66000");
    call c = open_call(&r, &p, 0);
    check_call_refused(&c.queries, &c.targets, p.scoring, WM_ELIMIT, "pair 0: ");
    close_call(&c);
    free_problem(&p);

    /* Here only the band forces so low a score. */
    p = single_problem(match_scoring(r.inputs, 1, -32767, 1, 1), "A*66000", "C*66000");
    p.options.mode = WM_GLOBAL;
    p.options.band = 0;
    c = open_call(&r, &p, 0);
    wm_hits *hits = NULL;
    CHECK_FAILS(c.ctx, align(&c, &hits), WM_ELIMIT, "pair 0: scores could pass 32 bits");
    close_call(&c);
    free_problem(&p);
}

static void refuses_bad_lists(void) {
    REFUSES((list_pairs(), a.pairs.axes = 1), "must have the shape (count, 2)");
    REFUSES((list_pairs(), a.list_shape[1] = 1), "must have the shape (count, 2)");
    REFUSES((list_pairs(), a.pairs.type = BYTE), "the listed pairs must be int32 or int64, not uint8");
    REFUSES((list_pairs(), a.pairs.device.kind = WM_CUDA), "the listed pairs are on cuda:0");
    REFUSES_ANYWHERE((list_pairs(), a.list[2] = 3), "pair 1 names query 3, but the query sequences number 3");
    REFUSES_ANYWHERE((list_pairs(), a.list[1] = -1), "pair 0 names target -1");
}

static void refuses_letters_outside_the_alphabet(void) {
    a.text[6] = '-';
    check_refused(WM_EFORMAT, "%s 2, index 2: '-' is not a letter");
    problem p = single_problem(match_scoring(r.inputs, 2, -3, 7, 2), "ACGT", "ACEGT");
    for (uint64_t seed = 0; seed < 8; seed++) { /* as text, or in a set */
        call c = open_call(&r, &p, seed);
        check_call_refused(&c.queries, &c.targets, p.scoring, WM_EFORMAT, "'E' is not a nucleotide code");
        close_call(&c);
    }
    free_problem(&p);
}

/* With no scoring and no options: the local score, by the targets' alphabet, on the plus strand. */
static void check_default(const char *query, const char *target, int32_t score) {
    static const char *const devices[] = {"cpu", "cuda:1"};
    problem p = single_problem(NULL, query, target);
    for (uint64_t seed = 0; seed < 8; seed++) {
        call c =
            (seed < 4 ? open_call : open_resident_call)(&(rig){devices[seed % 2], NULL, r.inputs}, &p, seed);
        wm_hits *hits = NULL;
        CHECK_OK(c.ctx, wm_align(c.ctx, &c.queries, &c.targets, NULL, NULL, &hits));
        const wm_hits h = fetch_hits(&c.store, hits);
        CHECK(h.count == 1 && h.strand[0] == +1 && !h.query_end);
        CHECK_EQUAL(h.score[0], score);
        wm_hits_free(hits);
        close_call(&c);
    }
    free_problem(&p);
}

static void has_defaults(void) {
    check_default("AAAAACC", "ggtttttaaa", 6);
    check_default("WW", "MKWWV", 22);
}

int main(void) {
    r.inputs = test_context();
    reset();
    RUN(refuses_bad_options);
    RUN(refuses_two_strands_of_a_protein);
    RUN(refuses_bad_arrays);
    RUN(refuses_bad_offsets);
    RUN(refuses_what_passes_a_limit);
    RUN(refuses_bad_lists);
    RUN(refuses_letters_outside_the_alphabet);
    RUN(has_defaults);
    close_context(r.inputs);
    return 0;
}
