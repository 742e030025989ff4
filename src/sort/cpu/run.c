/* Shares out a job. A sequence that would keep one thread busy after the others had finished is sorted by the
 * whole gang. The rest go in batches, each to one thread. */
#include "sort/cpu/run.h"

#include "runtime/memory.h"
#include "sort/cpu/sequence.h"
#include "sort/cpu/tile.h"

enum {
    LEAST_SHARED = 1 << 15, /* keys that repay a gang's waiting for each other */
    MOST_ALONE = 1 << 22,   /* keys that a thread sorts soon enough to notice a cancellation */
    BATCH_KEYS = 1 << 16,
    TILE_WIDTH_BYTES = 128, /* two cache lines, so most are used whole wherever the rows begin */
    LEAST_TILE_KEYS = 1 << 12,
    MOST_TILE_KEYS = 1 << 21
};

typedef struct plan {
    const wm_sort_job *job;
    wm_sorter sorter;
    int threads;
    int64_t most_alone; /* the longest sequence that is not shared */
    int64_t batches;
    int64_t batch_size;                       /* in rows, or with offsets in keys */
    int64_t tile_rows;                        /* 0 for no tiles */
    int64_t key_tile_bytes, index_tile_bytes; /* of each thread; the keys' tile serves the sorted keys too */
    int64_t thread_bytes;
    char *scratch; /* for the whole gang, and later in a piece for each thread */
    wm_gang *gang;
} plan;

/* Neighbouring rows of a job's three arrays. */
typedef struct sheets {
    wm_sheet keys, sorted, indices;
} sheets;

static int64_t segment_length(const wm_sort_job *job, int64_t i) {
    return job->offsets[i + 1] - job->offsets[i];
}

static wm_sheet sheet_at(const wm_rows *rows, int bytes, int64_t a, int64_t b) {
    char *first = rows->first ? rows->first + a * rows->row_steps[0] + b * rows->row_steps[1] : NULL;
    return (wm_sheet){{first, rows->step, bytes}, rows->row_steps[1]};
}

static sheets sheets_at(const wm_sort_job *job, int64_t row) {
    const int64_t a = row / job->row_counts[1], b = row % job->row_counts[1];
    const int key_bytes = job->order.type.bits / 8;
    return (sheets){sheet_at(&job->keys, key_bytes, a, b), sheet_at(&job->sorted, key_bytes, a, b),
                    sheet_at(&job->indices, job->index_bytes, a, b)};
}

static wm_sort_sequence row_of(const plan *p, const sheets *rows, int64_t row) {
    return (wm_sort_sequence){.sorter = &p->sorter,
                              .keys = wm_sheet_row(rows->keys, row),
                              .sorted = wm_sheet_row(rows->sorted, row),
                              .indices = wm_sheet_row(rows->indices, row),
                              .count = p->job->length,
                              .keep = p->job->keep};
}

static wm_sort_sequence piece_of(wm_sort_sequence s, int64_t begin, int64_t count) {
    s.keys = wm_line_from(s.keys, begin);
    if (s.sorted.first) s.sorted = wm_line_from(s.sorted, begin);
    if (s.indices.first) s.indices = wm_line_from(s.indices, begin);
    s.count = s.keep = count;
    return s;
}

static wm_sort_sequence whole_row(const plan *p, int64_t row) {
    const sheets rows = sheets_at(p->job, row);
    return row_of(p, &rows, 0);
}

/* Replaces the arrays that gain by it with tiles in `memory`. */
static sheets tiles_for(const plan *p, sheets rows, char *memory) {
    const wm_sort_job *job = p->job;
    const int key_bytes = rows.keys.first_row.bytes;
    char *next = memory;
    if (wm_tile_helps(rows.keys)) {
        rows.keys = (wm_sheet){wm_line_of(next, key_bytes), wm_tile_row_step(job->length, key_bytes)};
        if (job->keep < job->length) next += p->tile_rows * rows.keys.row_step;
    }
    if (wm_tile_helps(rows.sorted))
        rows.sorted = (wm_sheet){wm_line_of(next, key_bytes), wm_tile_row_step(job->keep, key_bytes)};
    if (wm_tile_helps(rows.indices))
        rows.indices = (wm_sheet){wm_line_of(memory + p->key_tile_bytes, job->index_bytes),
                                  wm_tile_row_step(job->keep, job->index_bytes)};
    return rows;
}

static void sort_rows(const plan *p, const sheets *rows, int64_t count, char *scratch) {
    wm_sort_sequence s = row_of(p, rows, 0);
    s.scratch = scratch;
    for (int64_t row = 0; row < count; row++) {
        s.keys = wm_sheet_row(rows->keys, row);
        s.sorted = wm_sheet_row(rows->sorted, row);
        s.indices = wm_sheet_row(rows->indices, row);
        wm_sequence_sort(&s);
    }
}

static void sort_in_tiles(const plan *p, const sheets *rows, int64_t count, char *memory) {
    const sheets tiles = tiles_for(p, *rows, memory);
    if (wm_tile_helps(rows->keys)) wm_tile_load(tiles.keys, rows->keys, count, p->job->length);
    sort_rows(p, &tiles, count, memory + p->key_tile_bytes + p->index_tile_bytes);
    if (wm_tile_helps(rows->sorted)) wm_tile_store(rows->sorted, tiles.sorted, count, p->job->keep);
    if (wm_tile_helps(rows->indices)) wm_tile_store(rows->indices, tiles.indices, count, p->job->keep);
}

static void sort_batch_of_rows(void *user, int64_t batch, int thread) {
    const plan *p = user;
    const int64_t begin = batch * p->batch_size, end = wm_min(begin + p->batch_size, wm_row_count(p->job));
    const int64_t width = p->job->row_counts[1];
    char *memory = p->scratch + thread * p->thread_bytes;
    if (!wm_gang_advance(p->gang, 0)) return;
    for (int64_t row = begin, count = 0; row < end; row += count) {
        const sheets rows = sheets_at(p->job, row);
        count = wm_min(end - row, width - row % width);
        if (p->tile_rows) {
            count = wm_min(count, p->tile_rows);
            sort_in_tiles(p, &rows, count, memory);
        } else {
            sort_rows(p, &rows, count, memory);
        }
    }
    wm_gang_advance(p->gang, (end - begin) * p->job->length);
}

/* A batch has the segments that begin among its keys. */
static void sort_batch_of_segments(void *user, int64_t batch, int thread) {
    const plan *p = user;
    const wm_sort_job *job = p->job;
    const wm_line offsets = wm_line_of((void *)job->offsets, sizeof *job->offsets);
    const int64_t begin = wm_line_search(offsets, job->segments, batch * p->batch_size);
    const int64_t end = wm_line_search(offsets, job->segments, (batch + 1) * p->batch_size);
    if (!wm_gang_advance(p->gang, 0)) return;
    wm_sort_sequence row = whole_row(p, 0);
    row.scratch = p->scratch + thread * p->thread_bytes;
    int64_t keys = 0;
    for (int64_t i = begin; i < end; i++) {
        const int64_t count = segment_length(job, i);
        if (count == 0 || count > p->most_alone) continue;
        const wm_sort_sequence s = piece_of(row, job->offsets[i], count);
        wm_sequence_sort(&s);
        keys += count;
    }
    wm_gang_advance(p->gang, keys);
}

static void sort_shared(const plan *p, wm_sort_sequence s) {
    if (!wm_gang_advance(p->gang, 0)) return;
    s.gang = p->gang;
    s.scratch = p->scratch;
    wm_gang_expect(p->gang, p->job->uncounted ? 0 : s.count);
    wm_sequence_sort(&s);
    wm_gang_advance(p->gang, s.count); /* what the method left uncounted */
}

static void lead(wm_gang *gang, void *user) {
    plan *p = user;
    const wm_sort_job *job = p->job;
    p->gang = gang;
    if (job->length > p->most_alone && job->offsets) {
        for (int64_t i = 0; i < job->segments; i++)
            if (segment_length(job, i) > p->most_alone)
                sort_shared(p, piece_of(whole_row(p, 0), job->offsets[i], segment_length(job, i)));
    } else if (job->length > p->most_alone) {
        for (int64_t row = 0; row < wm_row_count(job); row++) sort_shared(p, whole_row(p, row));
    }
    wm_gang_expect(gang, job->uncounted ? 0 : wm_row_count(job) * job->length);
    wm_gang_run(gang, p->batches, job->offsets ? sort_batch_of_segments : sort_batch_of_rows, p);
}

/* Enough batches that the threads end together. */
static int64_t keys_per_batch(const plan *p) {
    const int64_t keys = wm_row_count(p->job) * p->job->length;
    return p->threads == 1 ? BATCH_KEYS : wm_clamp(keys / (8 * (int64_t)p->threads), 1, BATCH_KEYS);
}

/* Each of these two gives the bytes of scratch that shared sequences need. */

static int64_t plan_segments(plan *p) {
    const wm_sort_job *job = p->job;
    p->most_alone = p->threads == 1
                        ? MOST_ALONE
                        : wm_clamp(job->length / (4 * (int64_t)p->threads), LEAST_SHARED, MOST_ALONE);
    p->batch_size = keys_per_batch(p);
    p->batches = wm_divide_up(job->length, p->batch_size);
    int64_t longest = 1, longest_alone = 1;
    for (int64_t i = 0; i < job->segments; i++) {
        const int64_t count = segment_length(job, i);
        longest = wm_max(longest, count);
        if (count <= p->most_alone) longest_alone = wm_max(longest_alone, count);
    }
    const wm_sort_sequence alone = piece_of(whole_row(p, 0), 0, longest_alone),
                           shared = piece_of(alone, 0, longest);
    p->thread_bytes = wm_sequence_scratch(&alone, 1);
    return longest > longest_alone ? wm_sequence_scratch(&shared, p->threads) : 0;
}

/* The tiles of all the threads are no larger than the arrays, but for their padding. */
static void plan_tiles(plan *p, const sheets *rows) {
    const wm_sort_job *job = p->job;
    const bool keys = wm_tile_helps(rows->keys), sorted = wm_tile_helps(rows->sorted),
               indices = wm_tile_helps(rows->indices);
    const int key_bytes = rows->keys.first_row.bytes;
    const int64_t wanted = wm_max(TILE_WIDTH_BYTES / key_bytes, LEAST_TILE_KEYS / wm_max(job->length, 64));
    const int64_t most = wm_min(wm_min(job->row_counts[1], wm_row_count(job) / (2 * (int64_t)p->threads)),
                                MOST_TILE_KEYS / job->length);
    if (!(keys || sorted || indices) || most < 2) return;
    p->tile_rows = wm_min(wanted, most);
    const int64_t key_step = keys ? wm_tile_row_step(job->length, key_bytes) : 0;
    const int64_t sorted_step = sorted ? wm_tile_row_step(job->keep, key_bytes) : 0;
    p->key_tile_bytes =
        p->tile_rows * (job->keep < job->length ? key_step + sorted_step : wm_max(key_step, sorted_step));
    p->index_tile_bytes = indices ? p->tile_rows * wm_tile_row_step(job->keep, job->index_bytes) : 0;
}

static int64_t plan_rows(plan *p) {
    const wm_sort_job *job = p->job;
    const int64_t count = wm_row_count(job);
    const sheets rows = sheets_at(job, 0);
    wm_sort_sequence s = row_of(p, &rows, 0);

    /* Rows are dealt out whole if that keeps the threads busy for three quarters of the time. */
    const bool even = 4 * count >= 3 * wm_round_up(count, p->threads);
    p->most_alone = even ? MOST_ALONE : LEAST_SHARED;
    if (job->length > p->most_alone) return wm_sequence_scratch(&s, p->threads);

    p->threads = (int)wm_min(p->threads, count);
    plan_tiles(p, &rows);
    p->batch_size = wm_round_up(wm_divide_up(keys_per_batch(p), job->length), wm_max(p->tile_rows, 1));
    p->batches = wm_divide_up(count, p->batch_size);
    if (p->tile_rows && s.sorted.first && job->keep == job->length)
        s.sorted.first = s.keys.first; /* as in a tile */
    p->thread_bytes = wm_sequence_scratch(&s, 1);
    return 0;
}

wm_status wm_sort_run(wm_context *ctx, const wm_sort_job *job, const wm_sort_kernels *kernels, int threads) {
    plan p = {.job = job, .sorter = wm_sorter_for(kernels, job->order), .threads = threads};
    const int64_t shared_bytes = job->offsets ? plan_segments(&p) : plan_rows(&p);
    p.thread_bytes = wm_round_up(p.key_tile_bytes + p.index_tile_bytes + p.thread_bytes, WM_ALIGNMENT);
    wm_status status = wm_alloc(ctx, wm_max(shared_bytes, p.threads * p.thread_bytes), 1, &p.scratch);
    if (status == WM_OK) status = wm_gang_gather(ctx, p.threads, lead, &p);
    wm_free(p.scratch);
    return status;
}
