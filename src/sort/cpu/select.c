/* The first k of many keys. A pool collects the keys that rank below the kth best so far. When it fills, it
 * is sorted and cut back to k, which lowers the bar. Of n random keys, about k log(n / k) ever enter.
 *
 * Equal keys lie in a pool in the order of their indices, so a stable sort of its keys keeps the right ones.
 * With a gang, each thread selects from a part, and the winners meet in one more pool. */
#include "sort/cpu/sequence.h"

enum {
    LEAST_RATIO = 16, /* of a part's keys to those kept; nearer than this, sorting them all is as quick */
    LEAST_PART = 256,
    LEAST_INTAKE = 32, /* between two cuts */
    KEYS_BETWEEN_POLLS = 1 << 20
};

typedef struct pool {
    const wm_sort_sequence *s;
    int64_t count;
    wm_line keys, best_keys;
    int64_t *indices, *best_indices;
    char *scratch;
} pool;

static int64_t full_pool(const wm_sort_sequence *s) { return s->keep + wm_max(s->keep, LEAST_INTAKE); }
static int64_t pool_capacity(const wm_sort_sequence *s) { return full_pool(s) + WM_BLOCK_KEYS; }

/* The sort that cuts a pool. It keeps everything, so it is never a selection itself. */
static wm_sort_sequence sort_of(const pool *p, wm_gang *gang) {
    return (wm_sort_sequence){.sorter = p->s->sorter,
                              .keys = p->keys,
                              .sorted = p->best_keys,
                              .indices = wm_line_of(p->best_indices, sizeof(int64_t)),
                              .count = p->count,
                              .keep = p->count,
                              .gang = gang,
                              .scratch = p->scratch};
}

/* A pool is four arrays, of at most 8 bytes an item, and the scratch for sorting them. */
static pool pool_at(const wm_sort_sequence *s, char *memory, int64_t capacity) {
    int64_t *words = (int64_t *)memory;
    const int64_t key_words = wm_divide_up(capacity * s->keys.bytes, sizeof *words);
    return (pool){.s = s,
                  .indices = words,
                  .best_indices = words + capacity,
                  .keys = wm_line_of(words + 2 * capacity, s->keys.bytes),
                  .best_keys = wm_line_of(words + 2 * capacity + key_words, s->keys.bytes),
                  .scratch = (char *)(words + 2 * capacity + 2 * key_words)};
}

static int64_t pool_bytes(const wm_sort_sequence *s, int64_t capacity, int threads) {
    int64_t places[3] = {0}; /* three different addresses */
    const pool model = {.s = s,
                        .count = capacity,
                        .keys = wm_line_of(&places[0], s->keys.bytes),
                        .best_keys = wm_line_of(&places[1], s->keys.bytes),
                        .best_indices = &places[2]};
    const wm_sort_sequence sort = sort_of(&model, NULL);
    return 2 * capacity * (int64_t)sizeof(int64_t) +
           2 * wm_round_up(capacity * s->keys.bytes, sizeof(int64_t)) + wm_sequence_scratch(&sort, threads);
}

bool wm_select_pays(const wm_sort_sequence *s, int threads) {
    return s->keep < s->count && s->count / threads >= wm_max(LEAST_RATIO * s->keep, LEAST_PART);
}

int64_t wm_select_scratch(const wm_sort_sequence *s, int threads) {
    return threads * pool_bytes(s, pool_capacity(s), 1) +
           (threads > 1 ? pool_bytes(s, threads * s->keep, threads) : 0);
}

/* Sorts the pool and leaves it the first k, unless that is canceled. */
static bool cut(pool *p, wm_gang *gang) {
    const wm_sort_sequence sort = sort_of(p, gang);
    wm_sequence_sort(&sort);
    if (!wm_gang_advance(gang, 0)) return false;
    for (int64_t i = 0; i < p->s->keep; i++) p->best_indices[i] = p->indices[p->best_indices[i]];
    *p = (pool){.s = p->s,
                .count = p->s->keep,
                .keys = p->best_keys,
                .best_keys = p->keys,
                .indices = p->best_indices,
                .best_indices = p->indices,
                .scratch = p->scratch};
    return true;
}

/* Adds the keys of a block that rank below the bar. */
static void take_in(pool *p, int64_t begin, int64_t count, int64_t bar) {
    const wm_sorter *sorter = p->s->sorter;
    wm_key_block block;
    int64_t *places = p->indices + p->count;
    const int64_t found = sorter->kernels->sift(&sorter->code, wm_sequence_words(p->s, begin, count, &block),
                                                count, bar, places);
    if (found == 0) return;
    for (int64_t i = 0; i < found; i++) places[i] += begin;
    wm_line_gather(wm_line_from(p->keys, p->count), p->s->keys, places, INT64_MAX, found);
    p->count += found;
}

static bool select_from(pool *p, int64_t begin, int64_t end) {
    const wm_sort_sequence *s = p->s;
    p->count = full_pool(s);
    wm_line_copy(p->keys, wm_line_from(s->keys, begin), p->count);
    for (int64_t i = 0; i < p->count; i++) p->indices[i] = begin + i;
    int64_t bar = 0, reported = begin;
    for (int64_t i = begin + p->count; i < end;) {
        if (p->count >= full_pool(s)) {
            cut(p, NULL);
            bar = wm_rank_of_first(s->sorter, wm_line_from(p->keys, p->count - 1));
        }
        /* Less than a block while the bar falls fast. */
        const int64_t count = wm_min(wm_block_size(i, end), 2 * (i - begin));
        take_in(p, i, count, bar);
        i += count;
        if (i - reported < KEYS_BETWEEN_POLLS) continue;
        if (!wm_gang_advance(s->gang, i - reported)) return false;
        reported = i;
    }
    return cut(p, NULL);
}

typedef struct selecting {
    const wm_sort_sequence *s;
    int64_t pool_bytes;
    pool winners;
} selecting;

static void select_part(void *user, int part, int64_t begin, int64_t end) {
    const selecting *work = user;
    const wm_sort_sequence *s = work->s;
    pool p = pool_at(s, s->scratch + part * work->pool_bytes, pool_capacity(s));
    if (!select_from(&p, begin, end)) return;
    wm_line_copy(wm_line_from(work->winners.keys, part * s->keep), p.keys, s->keep);
    memcpy(work->winners.indices + part * s->keep, p.indices, (size_t)s->keep * sizeof *p.indices);
}

static bool select_together(const wm_sort_sequence *s, int threads, pool *winners) {
    selecting work = {.s = s, .pool_bytes = pool_bytes(s, pool_capacity(s), 1)};
    work.winners = pool_at(s, s->scratch + threads * work.pool_bytes, threads * s->keep);
    wm_gang_share(s->gang, threads, s->count, select_part, &work);
    *winners = work.winners;
    winners->count = threads * s->keep;
    return wm_gang_advance(s->gang, 0) && cut(winners, s->gang);
}

void wm_select(const wm_sort_sequence *s) {
    const int threads = wm_gang_size(s->gang);
    pool p = pool_at(s, s->scratch, pool_capacity(s));
    if (!(threads == 1 ? select_from(&p, 0, s->count) : select_together(s, threads, &p))) return;
    if (s->sorted.first) wm_line_copy(s->sorted, p.keys, s->keep);
    if (s->indices.first) wm_line_put_places(s->indices, p.indices, INT64_MAX, s->keep);
}
