#include "scoring/samples.h"

#include <unistd.h>

#include "runtime/arithmetic.h"

void *allocate(int64_t count, size_t item_size) {
    void *block = calloc(count > 0 ? (size_t)count : 1, item_size);
    CHECK(block);
    return block;
}

temporary_file write_temporary(const void *bytes, size_t size) {
    const char *directory = getenv("TMPDIR");
    temporary_file file;
    snprintf(file.path, sizeof file.path, "%s/matrix-XXXXXX", directory && *directory ? directory : "/tmp");
    const int descriptor = mkstemp(file.path);
    CHECK(descriptor >= 0);
    CHECK_EQUAL(write(descriptor, bytes, size), size);
    CHECK_EQUAL(close(descriptor), 0);
    return file;
}

/* ---- Scorings ---- */

static wm_scoring *create(wm_context *ctx, const char *matrix, int32_t match, int32_t mismatch,
                          int32_t gap_open, int32_t gap_extend) {
    const wm_scoring_options options = {sizeof options, WM_ALPHABET_AUTO, matrix,    match,
                                        mismatch,       gap_open,         gap_extend};
    wm_scoring *scoring = NULL;
    CHECK_OK(ctx, wm_scoring_create(ctx, &options, &scoring));
    return scoring;
}

wm_scoring *matrix_scoring(wm_context *ctx, const char *matrix, int32_t gap_open, int32_t gap_extend) {
    return create(ctx, matrix, WM_DEFAULT_SCORE, WM_DEFAULT_SCORE, gap_open, gap_extend);
}

wm_scoring *text_scoring(wm_context *ctx, const char *text, int32_t gap_open, int32_t gap_extend) {
    const temporary_file file = write_temporary(text, strlen(text));
    wm_scoring *scoring = matrix_scoring(ctx, file.path, gap_open, gap_extend);
    CHECK_EQUAL(remove(file.path), 0);
    return scoring;
}

wm_scoring *match_scoring(wm_context *ctx, int32_t match, int32_t mismatch, int32_t gap_open,
                          int32_t gap_extend) {
    return create(ctx, NULL, match, mismatch, gap_open, gap_extend);
}

/* Usually small, and otherwise at the edge of a kind of lane. */
static int32_t random_magnitude(uint64_t *random) {
    static const int32_t edges[] = {31,  60,  100,  126,  127,  128,   129,  254,
                                    255, 256, 1000, 2047, 2048, 16384, 32767};
    return random_between(random, 0, 3) ? (int32_t)random_between(random, 0, 6) : PICK(random, edges);
}

/* It has no symmetry, and now and then no score above zero or none below. */
static wm_scoring *random_matrix(wm_context *ctx, uint64_t *random, int32_t gap_open, int32_t gap_extend) {
    const char *letters = random_between(random, 0, 1) ? "ACGTN" : "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
    const int32_t high = random_magnitude(random);
    const int32_t low = random_between(random, 0, 9) ? -random_magnitude(random) : high / 2;
    char text[WM_CODES * WM_CODES * 8];
    int size = 0;
    for (const char *letter = letters; *letter; letter++) size += sprintf(text + size, " %c", *letter);
    for (const char *row = letters; *row; row++) {
        text[size++] = '\n';
        for (const char *column = letters; *column; column++) {
            const int64_t a = random_between(random, low, high), b = random_between(random, low, high);
            size += sprintf(text + size, " %d", (int)(row == column ? wm_max(a, b) : wm_min(a, b)));
        }
    }
    return text_scoring(ctx, text, gap_open, gap_extend);
}

wm_scoring *random_scoring(wm_context *ctx, uint64_t *random) {
    static const struct usual {
        const char *matrix;
        int32_t match, mismatch, gap_open, gap_extend;
    } usuals[] = {{"BLOSUM62", 0, 0, 12, 1}, {"BLOSUM62", 0, 0, 11, 1}, {"BLOSUM45", 0, 0, 17, 2},
                  {"BLOSUM90", 0, 0, 11, 1}, {"PAM30", 0, 0, 10, 1},    {"PAM250", 0, 0, 16, 2},
                  {"NUC.4.4", 0, 0, 10, 1},  {"NUC.4.4", 0, 0, 16, 6},  {NULL, 2, -3, 7, 2},
                  {NULL, 2, -3, 7, 2},       {NULL, 1, -3, 7, 2},       {NULL, 1, -1, 2, 2}};
    struct usual s = PICK(random, usuals);
    const int64_t oddity = random_between(random, 0, 5);
    if (oddity >= 3) {
        const int32_t a = random_magnitude(random), b = random_magnitude(random);
        s.gap_open = a > b ? a : b;
        s.gap_extend = a > b ? b : a;
    }
    if (oddity == 5) return random_matrix(ctx, random, s.gap_open, s.gap_extend);
    if (oddity == 4) {
        s.matrix = NULL;
        s.match = (int32_t)wm_max(random_magnitude(random), 1);
        s.mismatch = -random_magnitude(random);
    }
    return s.matrix ? matrix_scoring(ctx, s.matrix, s.gap_open, s.gap_extend)
                    : match_scoring(ctx, s.match, s.mismatch, s.gap_open, s.gap_extend);
}

/* ---- Sequences ---- */

const char *random_letters(uint64_t *random, wm_alphabet alphabet) {
    static const char *const protein[] = {"ARNDCQEGHILKMFPSTWYV",
                                          "ARNDCQEGHILKMFPSTWYV",
                                          "ARNDCQEGHILKMFPSTWYV",
                                          "ABCDEFGHIJKLMNOPQRSTUVWXYZ*",
                                          "ILV",
                                          "WC",
                                          "W"};
    static const char *const nucleotide[] = {"ACGT", "ACGT", "ACGTACGTACGTUN", "ACGTURYSWKMBDHVNX", "AT",
                                             "AAAC", "G"};
    return alphabet == WM_PROTEIN ? PICK(random, protein) : PICK(random, nucleotide);
}

static char random_letter(uint64_t *random, const char *letters) {
    return letters[random_between(random, 0, (int64_t)strlen(letters) - 1)];
}

char *random_text(uint64_t *random, const char *letters, int64_t length) {
    char *text = allocate(length + 1, 1);
    for (int64_t i = 0; i < length; i++) text[i] = random_letter(random, letters);
    if (random_between(random, 0, 3) == 0) { /* a tandem repeat */
        const int64_t period = random_between(random, 1, 4), begin = random_between(random, 0, length);
        const int64_t end = random_between(random, begin, length);
        for (int64_t i = begin + period; i < end; i++) text[i] = text[i - period];
    }
    return text;
}

static int64_t often_zero(uint64_t *random, int64_t most) {
    return random_between(random, 0, 1) ? random_between(random, 0, most) : 0;
}

char *random_relative(uint64_t *random, const char *letters, const char *model, int64_t length) {
    static const int percentages[] = {0, 1, 5, 15, 40};
    const int changed = PICK(random, percentages);
    const int64_t model_length = (int64_t)strlen(model);
    char *text = random_text(random, letters, length);
    int64_t from = often_zero(random, model_length), to = often_zero(random, length);
    const int64_t end = model_length - often_zero(random, model_length - from);
    for (; from < end && to < length; from++, to++) {
        if (random_between(random, 0, 99) >= changed) {
            text[to] = model[from];
        } else if (random_between(random, 0, 4) == 0) {
            const int64_t longest = random_between(random, 0, 9) ? 3 : 70,
                          gap = random_between(random, 1, longest);
            *(random_between(random, 0, 1) ? &from : &to) += gap;
        }
    }
    return text;
}

char *expand(const char *pattern) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    CHECK(stream);
    while (*pattern) {
        const size_t word = strcspn(pattern, " "), digit = strcspn(pattern, " 0123456789");
        const bool repeated = digit < word;
        for (long i = repeated ? strtol(pattern + digit, NULL, 10) : 1; i > 0; i--)
            fwrite(pattern, 1, repeated ? digit - 1 : word, stream);
        pattern += word + (pattern[word] == ' ');
    }
    CHECK_EQUAL(fclose(stream), 0);
    return text;
}

wm_seq encode(char *text) {
    const int64_t length = (int64_t)strlen(text);
    for (int64_t i = 0; i < length; i++) text[i] = (char)wm_letter_code(text[i]);
    return (wm_seq){(const uint8_t *)text, length};
}
