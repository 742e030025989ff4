#include "dtw/matches.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "dtw/signal/signal.h"
#include "runtime/error.h"
#include "runtime/memory.h"

enum { WORD = 8 }; /* the bytes of an item in any column */

typedef struct wm_sheaf {
    int64_t first, count;
} wm_sheaf;

wm_status wm_check_k(wm_context *ctx, int64_t k) {
    return k >= 1 ? WM_OK : wm_fail(ctx, WM_EINVAL, "k is %" PRId64 "; ask for 1 match or more", k);
}

/* Several sums share a square root, and the square of a root need not be among them. */
double wm_cutoff_of(const wm_warp_rules *rules, double max_distance) {
    if (max_distance < 0 || isinf(max_distance)) return INFINITY;
    if (rules->absolute) return max_distance;
    double sum = max_distance * max_distance;
    while (sqrt(sum) > max_distance) sum = nextafter(sum, 0);
    while (sqrt(nextafter(sum, INFINITY)) <= max_distance) sum = nextafter(sum, INFINITY);
    return sum;
}

/* ---- One query's candidates ---- */

wm_status wm_match_list_add(wm_context *ctx, wm_match_list *list, wm_match match) {
    const wm_status status = wm_reserve(ctx, list->count + 1, sizeof match, &list->items, &list->capacity);
    if (status == WM_OK) list->items[list->count++] = match;
    return status;
}

static int best_first(const void *a, const void *b) {
    const wm_match *x = a, *y = b;
    return wm_ranks_before(*x, *y) ? -1 : wm_ranks_before(*y, *x);
}

void wm_match_list_rank(wm_match_list *list) {
    if (list->count > 1) qsort(list->items, (size_t)list->count, sizeof *list->items, best_first);
}

/* ---- The matches of all queries ---- */

wm_status wm_harvest_open(wm_context *ctx, int64_t queries, wm_harvest *out) {
    *out = (wm_harvest){.ctx = ctx, .lock = PTHREAD_MUTEX_INITIALIZER, .queries = queries};
    return wm_alloc_zeroed(ctx, queries, sizeof *out->sheaves, &out->sheaves);
}

static void drop(wm_column *column) {
    wm_free(column->words);
    *column = (wm_column){0};
}

void wm_harvest_close(wm_harvest *harvest) {
    drop(&harvest->sums);
    drop(&harvest->begins);
    drop(&harvest->ends);
    wm_free(harvest->sheaves);
    pthread_mutex_destroy(&harvest->lock);
}

static wm_status make_room(const wm_harvest *harvest, wm_column *column, int64_t more) {
    return wm_reserve(harvest->ctx, harvest->count + more, WORD, &column->words, &column->capacity);
}

wm_status wm_harvest_add(wm_harvest *harvest, int64_t query, const wm_match *matches, int64_t count) {
    if (count == 0) return WM_OK;
    pthread_mutex_lock(&harvest->lock);
    wm_status status = make_room(harvest, &harvest->sums, count);
    if (status == WM_OK) status = make_room(harvest, &harvest->begins, count);
    if (status == WM_OK) status = make_room(harvest, &harvest->ends, count);
    if (status == WM_OK) {
        harvest->sheaves[query] = (wm_sheaf){harvest->count, count};
        double *sums = harvest->sums.words;
        int64_t *begins = harvest->begins.words, *ends = harvest->ends.words;
        for (int64_t i = 0, row = harvest->count; i < count; i++, row++) {
            sums[row] = matches[i].sum;
            begins[row] = matches[i].begin;
            ends[row] = matches[i].end;
        }
        harvest->count += count;
    }
    pthread_mutex_unlock(&harvest->lock);
    return status;
}

/* ---- The table ---- */

/* Moves a column to a new block, whose pointer goes to `out`, in the order of the queries. */
static wm_status arrange(const wm_harvest *harvest, wm_column *column, void *out) {
    char *words = NULL;
    const wm_status status = wm_alloc(harvest->ctx, harvest->count, WORD, &words);
    memcpy(out, (void *)&words, sizeof words);
    if (status != WM_OK) return status;
    for (const wm_sheaf *sheaf = harvest->sheaves; sheaf < harvest->sheaves + harvest->queries; sheaf++) {
        if (sheaf->count == 0) continue;
        memcpy(words, (const char *)column->words + sheaf->first * WORD, (size_t)sheaf->count * WORD);
        words += sheaf->count * WORD;
    }
    drop(column);
    return WM_OK;
}

static wm_status add_distances(wm_harvest *harvest, const wm_warp_rules *rules, wm_matches *table) {
    double *distance = NULL;
    const wm_status status = arrange(harvest, &harvest->sums, &distance);
    table->distance = distance;
    if (status != WM_OK) return status;
    for (int64_t row = 0; row < table->count; row++) distance[row] = wm_distance_of(rules, distance[row]);
    return WM_OK;
}

static wm_status add_series(wm_harvest *harvest, wm_matches *table) {
    drop(&harvest->ends);
    return arrange(harvest, &harvest->begins, &table->index);
}

static wm_status add_places(wm_harvest *harvest, const wm_signal *signal, wm_matches *table) {
    int64_t *index = NULL, *begin = NULL, *end = NULL;
    wm_status status = arrange(harvest, &harvest->begins, &begin);
    if (status == WM_OK) status = arrange(harvest, &harvest->ends, &end);
    if (status == WM_OK) status = wm_alloc(harvest->ctx, table->count, sizeof *index, &index);
    table->index = index;
    table->begin = begin;
    table->end = end;
    for (int64_t row = 0; row < table->count && status == WM_OK; row++) {
        index[row] = wm_subject_at(signal, begin[row]);
        begin[row] -= wm_first_row_of(signal, index[row]);
        end[row] -= wm_first_row_of(signal, index[row]);
    }
    return status;
}

static wm_status add_queries(const wm_harvest *harvest, wm_matches *table) {
    int64_t *query = NULL;
    const wm_status status = wm_alloc(harvest->ctx, table->count, sizeof *query, &query);
    table->query = query;
    for (int64_t q = 0; q < harvest->queries && status == WM_OK; q++)
        for (int64_t i = 0; i < harvest->sheaves[q].count; i++) *query++ = q;
    return status;
}

wm_status wm_harvest_finish(wm_harvest *harvest, const wm_warp_rules *rules, const wm_signal *signal,
                            wm_matches **out) {
    *out = NULL;
    wm_matches *table = NULL;
    wm_status status = wm_alloc(harvest->ctx, 1, sizeof *table, &table);
    if (status != WM_OK) return status;
    *table = (wm_matches){.count = harvest->count};
    status = signal ? add_places(harvest, signal, table) : add_series(harvest, table);
    if (status == WM_OK) status = add_distances(harvest, rules, table);
    if (status == WM_OK) status = add_queries(harvest, table);
    if (status == WM_OK)
        *out = table;
    else
        wm_matches_free(table);
    return status;
}

void wm_matches_free(wm_matches *matches) {
    if (!matches) return;
    wm_free(matches->query);
    wm_free(matches->index);
    wm_free(matches->begin);
    wm_free(matches->end);
    wm_free(matches->distance);
    wm_free(matches);
}
