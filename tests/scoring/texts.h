/* Lists of sequences as text, from which the harnesses make their input. */
#ifndef WM_TESTS_SCORING_TEXTS_H
#define WM_TESTS_SCORING_TEXTS_H

#include "scoring/samples.h"

typedef struct texts {
    char **items;
    int64_t count;
} texts;

/* The list takes the text over. */
void add_text(texts *list, char *text);
void free_texts(texts list);

typedef struct joined_texts {
    char *letters;
    int64_t size, *offsets;
} joined_texts;

/* End to end, with `margin` zero bytes before the first and after the last. */
joined_texts join_texts(texts list, int64_t margin);
void free_joined(joined_texts joined);

wm_sequences *make_set(wm_context *ctx, texts list);

/* Half of the numbers are within one of a multiple of a power of two, where lanes and tiles end. */
int64_t random_size(uint64_t *random, int64_t most);

/* In upper case. The caller frees it. */
char *reverse_complement(const char *text);

const char *any_of(uint64_t *random, texts list);

#endif
