#include "scoring/texts.h"

#include "runtime/arithmetic.h"

void add_text(texts *list, char *text) {
    const bool full = (list->count & (list->count - 1)) == 0; /* the room doubles at each power of two */
    char **items = full ? realloc(list->items, (size_t)(2 * list->count + 1) * sizeof *items) : list->items;
    CHECK(items && text);
    items[list->count++] = text;
    list->items = items;
}

void free_texts(texts list) {
    for (int64_t i = 0; i < list.count; i++) free(list.items[i]);
    free(list.items);
}

joined_texts join_texts(texts list, int64_t margin) {
    joined_texts joined = {.offsets = allocate(list.count + 1, sizeof *joined.offsets)};
    int64_t *offsets = joined.offsets;
    offsets[0] = margin;
    for (int64_t i = 0; i < list.count; i++) offsets[i + 1] = offsets[i] + (int64_t)strlen(list.items[i]);
    joined.size = offsets[list.count] + margin;
    joined.letters = allocate(joined.size, 1);
    for (int64_t i = 0; i < list.count; i++)
        memcpy(joined.letters + offsets[i], list.items[i], (size_t)(offsets[i + 1] - offsets[i]));
    return joined;
}

void free_joined(joined_texts joined) {
    free(joined.letters);
    free(joined.offsets);
}

wm_sequences *make_set(wm_context *ctx, texts list) {
    const joined_texts joined = join_texts(list, 0);
    wm_sequences *set = NULL;
    CHECK_OK(ctx, wm_sequences_create(ctx, joined.letters, joined.offsets, NULL, list.count, &set));
    free_joined(joined);
    return set;
}

int64_t random_size(uint64_t *random, int64_t most) {
    if (one_in(random, 12)) return wm_min(random_between(random, 0, 1), most);
    const int64_t size = random_between(random, 0, most), unit = INT64_C(4) << random_between(random, 0, 8);
    if (one_in(random, 2) || size < unit) return size;
    return wm_min(size - size % unit + random_between(random, -1, 1), most);
}

char *reverse_complement(const char *text) {
    char *codes = strdup(text), *minus = strdup(text);
    CHECK(codes && minus);
    const wm_seq plus = encode(codes);
    wm_reverse_complement(plus, (uint8_t *)minus);
    for (int64_t i = 0; i < plus.length; i++) minus[i] = wm_code_letter((uint8_t)minus[i]);
    free(codes);
    return minus;
}

const char *any_of(uint64_t *random, texts list) {
    return list.items[random_between(random, 0, list.count - 1)];
}
