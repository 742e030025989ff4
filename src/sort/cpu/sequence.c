#include "sort/cpu/sequence.h"

/* For wide keys. With more, the counts and their lines leave the nearest caches. */
enum { MOST_COUNTED_BITS = 11 };

static int fraction_bits(wm_type type) {
    if (type.kind == WM_BFLOAT) return 7;
    if (type.bits == 16) return 10;
    return type.bits == 32 ? 23 : 52;
}

wm_sorter wm_sorter_for(const wm_sort_kernels *kernels, wm_key_order order) {
    const wm_type type = order.type;
    wm_sorter sorter = {.code.flip = order.descending ? -1 : 0,
                        .kernels = type.bits == 64 ? kernels->of_64 : kernels->of_32,
                        .entry_kernels = kernels->of_64};
    const int word_bits = 8 * sorter.kernels->word_bytes;
    const int64_t greatest = INT64_MAX >> (64 - word_bits);
    if (type.kind == WM_FLOAT || type.kind == WM_BFLOAT) {
        const int64_t exponent_unit = INT64_C(1) << (word_bits - type.bits + fraction_bits(type));
        sorter.code.infinity = greatest & -exponent_unit;
        sorter.code.nan_rank = (sorter.code.infinity + exponent_unit / 2) * (order.nan_first ? -1 : 1);
    } else if (type.kind != WM_INT) {
        sorter.code.flip ^= ~greatest;
    }
    return sorter;
}

int64_t wm_rank_of_first(const wm_sorter *sorter, wm_line keys) {
    wm_key_block block;
    const wm_line word = wm_line_of(&block, sorter->kernels->word_bytes);
    wm_line_copy(word, keys, 1);
    sorter->kernels->encode(&sorter->code, &block, 1, &block);
    return wm_line_get(word, 0);
}

typedef struct copying {
    wm_line to, from;
} copying;

static void copy_part(void *user, int part, int64_t begin, int64_t end) {
    (void)part;
    const copying *c = user;
    wm_line_copy(wm_line_from(c->to, begin), wm_line_from(c->from, begin), end - begin);
}

void wm_sequence_copy(const wm_sort_sequence *s, wm_line to, wm_line from, int64_t count) {
    wm_gang_share(s->gang, wm_gang_parts(s->gang), count, copy_part, &(copying){to, from});
}

typedef struct surveying {
    const wm_sort_sequence *s;
    wm_rank_survey *parts;
} surveying;

static void survey_part(void *user, int part, int64_t begin, int64_t end) {
    const surveying *work = user;
    const wm_sorter *sorter = work->s->sorter;
    wm_rank_survey survey = work->parts[part];
    wm_key_block block;
    for (int64_t i = begin; i < end; i += WM_BLOCK_KEYS) {
        const int64_t count = wm_block_size(i, end);
        sorter->kernels->survey(&sorter->code, wm_sequence_words(work->s, i, count, &block), count, &survey);
    }
    work->parts[part] = survey;
}

static wm_rank_range ranks_present(const wm_sort_sequence *s) {
    wm_rank_survey all = {.least = INT64_MAX, .greatest = INT64_MIN}, parts[WM_MOST_PARTS];
    const int count = wm_gang_parts(s->gang);
    for (int i = 0; i < count; i++) parts[i] = all;
    wm_gang_share(s->gang, count, s->count, survey_part, &(surveying){s, parts});
    for (int i = 0; i < count; i++)
        all = (wm_rank_survey){wm_min(all.least, parts[i].least), wm_max(all.greatest, parts[i].greatest),
                               all.ones | parts[i].ones, all.zeros | parts[i].zeros};
    if (all.least == all.greatest) return (wm_rank_range){.least = all.least};
    const int shift = __builtin_ctzll(all.ones & all.zeros);
    const int top = 64 - __builtin_clzll((uint64_t)all.greatest - (uint64_t)all.least);
    return (wm_rank_range){.least = all.least, .bits = top - shift, .shift = shift};
}

/* A key's place is the number of lower keys, plus that of the equal ones before it. */
static void sort_few(const wm_sort_sequence *s) {
    const wm_word_kernels *kernels = s->sorter->kernels;
    wm_key_block block, below;
    kernels->count_below(&s->sorter->code, wm_sequence_words(s, 0, s->count, &block), s->count, &below);
    int64_t places[WM_MOST_FEW];
    uint8_t equal[WM_MOST_FEW] = {0};
    for (int64_t i = 0; i < s->count; i++) {
        const int64_t lower = kernels->word_bytes == 4 ? below.of_32[i] : below.of_64[i];
        places[i] = lower + equal[lower]++;
    }
    wm_line keys = s->keys;
    if (wm_sequence_in_place(s)) {
        keys = wm_line_of(&block, keys.bytes);
        wm_line_copy(keys, s->keys, s->count);
    }
    wm_line_scatter(s->sorted, s->indices, keys, 0, places, s->keep, s->count);
}

/* It may decline, so the scratch is sized without it. */
static bool try_one_network(const wm_sort_sequence *s) {
    const wm_word_kernels *kernels = s->sorter->kernels;
    return s->count <= kernels->most_short && !s->indices.first && s->keep == s->count &&
           wm_line_is_array(s->keys, kernels->word_bytes) &&
           wm_line_is_array(s->sorted, kernels->word_bytes) &&
           kernels->sort_short(&s->sorter->code, s->keys.first, s->count, s->sorted.first);
}

static bool is_few(const wm_sort_sequence *s) { return s->count <= s->sorter->kernels->most_few; }
static bool counting_pays(const wm_sort_sequence *s, int bits) {
    return s->count >= (INT64_C(1) << bits) / 2;
}
static bool is_counted_by_type(const wm_sort_sequence *s) {
    return s->keys.bytes <= 2 && counting_pays(s, 8 * s->keys.bytes);
}

static int64_t quicksort_scratch(const wm_sort_sequence *s, int threads) {
    if (!s->indices.first) return wm_rank_scratch(s);
    return wm_max(wm_entry_scratch(s), wm_count_scratch(s, threads, MOST_COUNTED_BITS));
}

int64_t wm_sequence_scratch(const wm_sort_sequence *s, int threads) {
    if (is_few(s)) return 0;
    if (wm_select_pays(s, threads)) return wm_select_scratch(s, threads);
    if (!is_counted_by_type(s)) return wm_round_up(quicksort_scratch(s, threads), 8);
    const int bits = 8 * s->keys.bytes;
    wm_sort_sequence shorter = *s;
    shorter.count = (INT64_C(1) << bits) / 2;
    shorter.keep = wm_min(s->keep, shorter.count);
    return wm_round_up(wm_max(wm_count_scratch(s, threads, bits), quicksort_scratch(&shorter, threads)), 8);
}

void wm_sequence_sort(const wm_sort_sequence *s) {
    if (try_one_network(s)) return;
    if (is_few(s)) {
        sort_few(s);
    } else if (wm_select_pays(s, wm_gang_size(s->gang))) {
        wm_select(s);
    } else if (is_counted_by_type(s)) {
        const int bits = 8 * s->keys.bytes;
        wm_sort_by_count(s, (wm_rank_range){.least = INT32_MIN, .bits = bits, .shift = 32 - bits});
    } else if (!s->indices.first) {
        wm_sort_by_rank(s);
    } else {
        const wm_rank_range ranks = ranks_present(s);
        if (ranks.bits <= MOST_COUNTED_BITS && counting_pays(s, ranks.bits))
            wm_sort_by_count(s, ranks);
        else
            wm_sort_by_entry(s, ranks);
    }
}
