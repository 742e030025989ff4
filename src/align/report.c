/* Turning rankings into the table of hits. */
#include <math.h>
#include <string.h>

#include "align/pairs/table.h"
#include "align/search.h"
#include "align/trace.h"
#include "runtime/arithmetic.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

enum { MOST_TRACE_BYTES = 128 << 20 }; /* for all threads together */
static const double SECONDS_PER_ROW = 20e-9, SECONDS_PER_TRACED_CELL = 1e-9;

/* A wm_hits that is still being written. */
typedef struct table {
    const wm_search *search;
    int64_t count;
    int64_t *first_rows; /* of each query */
    wm_table *out;
    uint32_t **row_cigars; /* before they are joined; cigar_offsets[row + 1] then counts the row's runs */
    int64_t trace_bytes;   /* for each thread */
} table;

static wm_status copy_ranking(void *user, int64_t query, int thread) {
    (void)thread;
    const table *t = user;
    const wm_search *search = t->search;
    wm_ranking *ranking = &search->rankings[query];
    const double space = search->has_statistics && ranking->count ? wm_search_space_of(search, query) : 0;
    double evalue = NAN, bit_score = NAN;
    for (int64_t i = 0, row = t->first_rows[query]; i < ranking->count; i++, row++) {
        const wm_candidate hit = ranking->items[i];
        if (search->has_statistics && (i == 0 || hit.score != ranking->items[i - 1].score)) {
            evalue = wm_evalue(&search->karlin, space, hit.score);
            bit_score = wm_bit_score(&search->karlin, hit.score);
        }
        t->out->query[row] = query;
        t->out->target[row] = wm_candidate_target(hit);
        t->out->columns.score[row] = hit.score;
        t->out->columns.strand[row] = wm_candidate_minus(hit) ? -1 : +1;
        t->out->evalue[row] = evalue;
        t->out->bit_score[row] = bit_score;
    }
    wm_free(ranking->items);
    *ranking = (wm_ranking){0};
    return WM_OK;
}

static wm_status copy_rankings(table *t) {
    const wm_search *search = t->search;
    const int64_t queries = search->queries->count;
    wm_status status = wm_alloc(search->ctx, queries, sizeof *t->first_rows, &t->first_rows);
    if (status != WM_OK) return status;
    for (int64_t query = 0; query < queries; query++) {
        t->first_rows[query] = t->count;
        t->count += search->rankings[query].count;
    }
    const int threads = wm_threads_for(search->ctx, (double)t->count * SECONDS_PER_ROW);
    status = wm_table_create(search->ctx, NULL, t->count, search->detail, true, &t->out);
    if (status == WM_OK) status = wm_parallel_for(search->ctx, threads, queries, copy_ranking, t);
    wm_free(t->first_rows);
    return status;
}

/* Aligns the query's reverse complement, and turns the coordinates back. Its end is then where that begins.
 */
static wm_status trace_minus(const table *t, wm_seq query, wm_seq target, int32_t score, wm_alignment *out) {
    const wm_search *search = t->search;
    uint8_t *codes = NULL;
    wm_status status = wm_alloc(search->ctx, query.length, 1, &codes);
    if (status != WM_OK) return status;
    wm_reverse_complement(query, codes);
    const wm_detail detail = search->detail == WM_DETAIL_END ? WM_DETAIL_SPAN : search->detail;
    status = wm_trace(search->ctx, search->scoring, search->mode, (wm_seq){codes, query.length}, target,
                      score, detail, t->trace_bytes, out);
    wm_free(codes);
    const int64_t begin = out->query_begin;
    out->query_begin = query.length - out->query_end;
    out->query_end = query.length - begin;
    return status;
}

static void store_alignment(const table *t, int64_t row, const wm_alignment *alignment) {
    t->out->columns.query_end[row] = alignment->query_end;
    t->out->columns.target_end[row] = alignment->target_end;
    if (t->search->detail < WM_DETAIL_SPAN) return;
    t->out->columns.query_begin[row] = alignment->query_begin;
    t->out->columns.target_begin[row] = alignment->target_begin;
    if (t->search->detail < WM_DETAIL_CIGAR) return;
    t->out->columns.matches[row] = alignment->matches;
    t->out->columns.mismatches[row] = alignment->mismatches;
    t->out->columns.gap_opens[row] = alignment->gap_opens;
    t->out->columns.gap_letters[row] = alignment->gap_letters;
    t->out->cigar_offsets[row + 1] = alignment->cigar_runs;
    t->row_cigars[row] = alignment->cigar;
}

static double row_cells(const table *t, int64_t row) {
    return (double)wm_sequences_at(t->search->queries, t->out->query[row]).length *
           (double)wm_sequences_at(t->search->targets, t->out->target[row]).length;
}

static wm_status align_row(void *user, int64_t row, int thread) {
    (void)thread;
    const table *t = user;
    const wm_search *search = t->search;
    const wm_seq query = wm_sequences_at(search->queries, t->out->query[row]);
    const wm_seq target = wm_sequences_at(search->targets, t->out->target[row]);
    wm_alignment alignment = {0};
    const wm_status status =
        t->out->columns.strand[row] < 0
            ? trace_minus(t, query, target, t->out->columns.score[row], &alignment)
            : wm_trace(search->ctx, search->scoring, search->mode, query, target, t->out->columns.score[row],
                       search->detail, t->trace_bytes, &alignment);
    if (status != WM_OK) return status;
    store_alignment(t, row, &alignment);
    return wm_progress_add(search->ctx, row_cells(t, row));
}

static wm_status align_rows(table *t) {
    wm_context *ctx = t->search->ctx;
    double cells = 0;
    for (int64_t row = 0; row < t->count; row++) cells += row_cells(t, row);
    const int threads = (int)wm_clamp(t->count, 1, wm_threads_for(ctx, cells * SECONDS_PER_TRACED_CELL));
    t->trace_bytes = wm_min(MOST_TRACE_BYTES, wm_memory_left(ctx) / 2) / threads;
    wm_progress_begin(ctx, "aligning", cells);
    return wm_progress_end(ctx, wm_parallel_for(ctx, threads, t->count, align_row, t));
}

static wm_status join_cigars(table *t) {
    int64_t *offsets = t->out->cigar_offsets;
    offsets[0] = 0;
    for (int64_t row = 0; row < t->count; row++) offsets[row + 1] += offsets[row];
    uint32_t *cigar = NULL;
    const wm_status status = wm_alloc(t->search->ctx, offsets[t->count], sizeof *cigar, &cigar);
    for (int64_t row = 0; row < t->count && status == WM_OK; row++) {
        const int64_t runs = offsets[row + 1] - offsets[row];
        if (runs > 0) memcpy(cigar + offsets[row], t->row_cigars[row], (size_t)runs * sizeof *cigar);
    }
    wm_table_adopt_cigar(t->out, &(wm_store){.on_host = cigar}, offsets[t->count]);
    return status;
}

static wm_status align_rows_with_cigars(table *t) {
    wm_context *ctx = t->search->ctx;
    wm_status status = wm_alloc_zeroed(ctx, t->count, sizeof *t->row_cigars, &t->row_cigars);
    if (status != WM_OK) return status;
    status = align_rows(t);
    if (status == WM_OK) status = join_cigars(t);
    for (int64_t row = 0; row < t->count; row++) wm_free(t->row_cigars[row]);
    wm_free(t->row_cigars);
    return status;
}

wm_status wm_report_hits(const wm_search *search, wm_hits **out) {
    table t = {.search = search};
    wm_status status = copy_rankings(&t);
    if (status == WM_OK && search->detail > WM_DETAIL_SCORE)
        status = search->detail == WM_DETAIL_CIGAR ? align_rows_with_cigars(&t) : align_rows(&t);
    if (status == WM_OK)
        *out = &t.out->hits;
    else
        wm_table_free(t.out);
    return status;
}
