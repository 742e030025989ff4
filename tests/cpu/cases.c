#include "cpu/cases.h"

#include "runtime/arithmetic.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "support/faults.h"

test_case *new_case(uint64_t seed) {
    test_case *c = calloc(1, sizeof *c);
    CHECK(c);
    c->seed = c->random = seed;
    c->ctx = test_context();
    CHECK_OK(c->ctx, wm_context_set_threads(c->ctx, 3));
    c->scoring = matrix_scoring(c->ctx, "BLOSUM62", 12, 1);
    c->letters = "ACDEFGHIKLMNPQRSTVWY";
    c->set = (wm_sequences){.codes = c->codes, .offsets = c->offsets};
    return c;
}

void free_case(test_case *c) {
    wm_scoring_free(c->scoring);
    CHECK_EQUAL(wm_memory_used(c->ctx), 0);
    wm_context_free(c->ctx);
    free(c);
}

void use_scoring(test_case *c, wm_scoring *scoring) {
    wm_scoring_free(c->scoring);
    c->scoring = scoring;
    c->letters = random_letters(&c->random, scoring->alphabet);
}

static wm_seq add_text(test_case *c, char *text) {
    const wm_seq seq = encode(text);
    const int64_t begin = c->offsets[c->set.count];
    CHECK(c->set.count < MOST_SEQUENCES && begin + seq.length <= MOST_CODES);
    memcpy(c->codes + begin, seq.codes, (size_t)seq.length);
    c->offsets[++c->set.count] = begin + seq.length;
    free(text);
    return wm_sequences_at(&c->set, c->set.count - 1);
}

wm_seq add_random(test_case *c, int64_t length) {
    return add_text(c, random_text(&c->random, c->letters, length));
}

wm_seq add_relative(test_case *c, wm_seq model, int64_t length) {
    char *text = calloc((size_t)model.length + 1, 1);
    CHECK(text);
    for (int64_t i = 0; i < model.length; i++) text[i] = wm_code_letter(model.codes[i]);
    const wm_seq seq = add_text(c, random_relative(&c->random, c->letters, text, length));
    free(text);
    return seq;
}

wm_seq add_pattern(test_case *c, const char *pattern) { return add_text(c, expand(pattern)); }

int64_t edgy_length(test_case *c, int64_t most) {
    const int64_t length = random_between(&c->random, 1, most), lanes = 1 << random_between(&c->random, 0, 6);
    return wm_clamp(length - length % lanes + random_between(&c->random, -1, 1), 1, most);
}

static bool answer(void *go_on, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return *(const bool *)go_on;
}

void check_conduct(test_case *c, trial call, const void *arguments, double cells) {
    bool go_on = true;
    wm_context_set_progress(c->ctx, answer, &go_on);
    wm_progress_begin(c->ctx, "testing", cells);
    CHECK_OK(c->ctx, call(c, arguments));
    CHECK_EQUAL(c->ctx->progress.done + 0.5, cells);
    CHECK_OK(c->ctx, wm_progress_end(c->ctx, WM_OK));

    const int64_t used = wm_memory_used(c->ctx);
    go_on = false;
    wm_progress_begin(c->ctx, "testing", cells);
    CHECK_EQUAL(call(c, arguments), WM_ECANCELED);
    CHECK_EQUAL(wm_progress_end(c->ctx, WM_OK), WM_ECANCELED);
    wm_context_set_progress(c->ctx, NULL, NULL);

    for (fault f = {.kind = FAULT_ALLOCATION}; !f.passed; f.step++) {
        begin_fault(&f, c->ctx);
        end_fault(&f, call(c, arguments));
        CHECK(f.step > 0 || !f.passed);
        CHECK_EQUAL(wm_memory_used(c->ctx), used);
    }
}
