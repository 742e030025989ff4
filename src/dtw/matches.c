/* Gathering the matches of all queries into the caller's table. */
#include "dtw/matches.h"

#include <inttypes.h>
#include <string.h>

#include "dtw/signal/signal.h"
#include "runtime/error.h"
#include "runtime/memory.h"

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

wm_status wm_harvest_open(wm_context *ctx, int64_t queries, wm_harvest *out) {
    *out = (wm_harvest){.ctx = ctx, .lock = PTHREAD_MUTEX_INITIALIZER, .queries = queries};
    return wm_alloc_zeroed(ctx, queries, sizeof *out->sheaves, &out->sheaves);
}

void wm_harvest_close(wm_harvest *harvest) {
    wm_free(harvest->matches);
    wm_free(harvest->sheaves);
    pthread_mutex_destroy(&harvest->lock);
}

wm_status wm_harvest_add(wm_harvest *harvest, int64_t query, const wm_match *matches, int64_t count) {
    if (count == 0) return WM_OK;
    pthread_mutex_lock(&harvest->lock);
    const wm_status status = wm_reserve(harvest->ctx, harvest->count + count, sizeof *matches,
                                        &harvest->matches, &harvest->capacity);
    if (status == WM_OK) {
        memcpy(harvest->matches + harvest->count, matches, (size_t)count * sizeof *matches);
        harvest->sheaves[query] = (wm_sheaf){harvest->count, count};
        harvest->count += count;
    }
    pthread_mutex_unlock(&harvest->lock);
    return status;
}

/* The columns follow the table, in one block. */
typedef struct table {
    wm_matches matches;
    int64_t cells[];
} table;

wm_status wm_harvest_finish(const wm_harvest *harvest, const wm_warp_rules *rules, const wm_signal *signal,
                            wm_matches **out) {
    *out = NULL;
    const int64_t count = harvest->count, columns = signal ? 5 : 3;
    table *t = NULL;
    const wm_status status =
        wm_alloc(harvest->ctx, 1, sizeof *t + (size_t)(columns * count) * sizeof *t->cells, &t);
    if (status != WM_OK) return status;
    double *distance = (double *)t->cells;
    int64_t *query = t->cells + count, *index = query + count;
    int64_t *begin = signal ? index + count : NULL, *end = signal ? begin + count : NULL;
    for (int64_t q = 0, row = 0; q < harvest->queries; q++)
        for (int64_t i = 0; i < harvest->sheaves[q].count; i++, row++) {
            const wm_match match = harvest->matches[harvest->sheaves[q].first + i];
            query[row] = q;
            distance[row] = wm_distance_of(rules, match.sum);
            index[row] = signal ? wm_subject_at(signal, match.begin) : match.begin;
            if (!signal) continue;
            begin[row] = match.begin - wm_first_row_of(signal, index[row]);
            end[row] = match.end - wm_first_row_of(signal, index[row]);
        }
    t->matches = (wm_matches){count, query, index, begin, end, distance};
    *out = &t->matches;
    return WM_OK;
}

void wm_matches_free(wm_matches *matches) { wm_free(matches); }
