/* Tours of files: those that are read, those that are written, and those that take what outgrows the budget.
 */
#include "faults/tour.h"

static void see_sequences(tour *t, wm_sequences *set) {
    for (int64_t i = 0; i < wm_sequences_count(set); i += 1 + i / 8) {
        char letters[GENOME];
        wm_sequences_letters(set, i, 0, wm_sequences_length(set, i), letters);
        SEE(t, letters, wm_sequences_length(set, i));
        SEE(t, wm_sequences_name(set, i), strlen(wm_sequences_name(set, i)));
    }
    wm_sequences_free(set);
}

static void read_sequences(tour *t, const char *path) {
    wm_sequences *set = NULL, *part = NULL;
    MAKE(t, set, wm_sequences_read(t->ctx, path, &set));
    MAKE(t, part, wm_sequences_part(t->ctx, set, 1, 2, &part));
    see_sequences(t, part);
    see_sequences(t, set);
    MAKE(t, part, wm_sequences_read_part(t->ctx, path, 1, 2, &part));
    see_sequences(t, part);
}

static void index_sequences(tour *t, const char *path) {
    wm_sequences *set = NULL;
    MAKE(t, set, wm_sequences_read(t->ctx, path, &set));
    SAVE(t, wm_sequences_save(t->ctx, set, "out"));
    wm_sequences_free(set);
    read_sequences(t, "out");
}

static wm_status read_in_batches(tour *t, const char *path, uint32_t seen_before) {
    t->seen = seen_before;
    wm_sequence_reader_options options = WM_SEQUENCE_READER_OPTIONS;
    options.qualities = true;
    wm_sequence_reader *reader = NULL;
    wm_status status = CALL(t, wm_sequence_reader_open(t->ctx, path, &options, &reader));
    while (status == WM_OK && !wm_sequence_reader_ended(reader)) {
        wm_sequences *batch = NULL;
        status = CALL(t, wm_sequence_reader_next(t->ctx, reader, 2, 1000, &batch));
        if (batch) see_sequences(t, batch);
    }
    wm_sequence_reader_free(reader);
    return status;
}

static void read_series(tour *t, const char *path) {
    wm_series_file *file = NULL;
    MAKE(t, file, wm_series_file_read(t->ctx, path, NULL, &file));
    see_array(t, file->series.values);
    wm_series_file_free(file);
}

static void read_npy(tour *t, const char *path) {
    wm_npy *npy = NULL;
    MAKE(t, npy, wm_npy_read(t->ctx, path, &npy));
    see_array(t, wm_npy_array(npy));
    wm_npy_free(npy);
}

static wm_status draft_npy(tour *t, int64_t count) {
    wm_npy_draft *draft = NULL;
    wm_status status = CALL(t, wm_npy_draft_open(t->ctx, "out", FLOAT64, 1, &count, &draft));
    if (status != WM_OK) return status;
    memcpy(wm_npy_draft_items(draft), noise, (size_t)count * sizeof *noise);
    status = CALL(t, wm_npy_draft_commit(t->ctx, draft));
    wm_npy_draft_free(draft);
    return status;
}

void file_route(tour *t) {
    read_sequences(t, "small.fa.gz");
    read_sequences(t, "small.fa.zst");
    index_sequences(t, "small.fa");
    const uint32_t seen = t->seen;
    TRY(t, read_in_batches(t, "small.fq", seen));
    wm_array *pairs = NULL;
    MAKE(t, pairs, wm_pair_list_read(t->ctx, "pairs", 4, 4, &pairs));
    see_array(t, pairs);
    wm_array_free(pairs);
    read_series(t, "series.csv");
    read_series(t, "series.ts");
    SAVE(t, draft_npy(t, 10));
    read_npy(t, "out");
    read_series(t, "out");
}

/* ---- Shards ---- */

static wm_status write_shard(tour *t, const char *path, int64_t part) {
    wm_shard_options options = WM_SHARD_OPTIONS;
    options.command = "tour";
    options.part = part;
    options.parts = 2;
    const wm_shard_piece text = {.role = WM_PIECE_TEXT}, p = {1, 0, WM_PIECE_P_VALUE},
                         rate = {1, 0, WM_PIECE_RATE};
    wm_output *output = NULL;
    wm_shard *shard = NULL;
    wm_status status = CALL(t, wm_output_open(t->ctx, path, &output));
    if (status == WM_OK) status = CALL(t, wm_shard_create(t->ctx, output, &options, &shard));
    if (status == WM_OK) status = CALL(t, wm_shard_add_fact(t->ctx, shard, "name", "value"));
    if (status == WM_OK) status = CALL(t, wm_shard_write(t->ctx, shard, &text, noise, 70000));
    if (status == WM_OK) status = CALL(t, wm_shard_write(t->ctx, shard, &p, &(double){0.25}, sizeof(double)));
    if (status == WM_OK) status = CALL(t, wm_shard_write(t->ctx, shard, &rate, " ", 1));
    if (status == WM_OK) status = CALL(t, wm_shard_finish(t->ctx, shard));
    if (status == WM_OK) status = CALL(t, wm_output_commit(t->ctx, output));
    wm_shard_free(shard);
    wm_output_free(output);
    return status;
}

static wm_status merge_shards(tour *t) {
    static const char *const paths[] = {"shard.1", "shard.0"};
    wm_merge *merge = NULL;
    wm_output *output = NULL;
    wm_status status = CALL(t, wm_merge_open(t->ctx, paths, COUNT_OF(paths), &merge));
    if (status == WM_OK) status = CALL(t, wm_output_open(t->ctx, "out", &output));
    if (status == WM_OK) status = CALL(t, wm_output_write(t->ctx, output, noise, 70000));
    if (status == WM_OK) status = CALL(t, wm_merge_write(t->ctx, merge, output));
    if (status == WM_OK) status = CALL(t, wm_output_commit(t->ctx, output));
    wm_output_free(output);
    wm_merge_free(merge);
    return status;
}

void shard_route(tour *t) {
    TRY(t, write_shard(t, "shard.0", 0));
    TRY(t, write_shard(t, "shard.1", 1));
    SAVE(t, merge_shards(t));
    see_file(t, "out");
}

/* ---- Beyond the budget ---- */

void long_file_route(tour *t) {
    TRY(t, wm_context_set_memory(t->ctx, SMALL_BUDGET));
    index_sequences(t, "long.fa");
    read_npy(t, "long.npy.gz");
    read_series(t, "long.npy.gz");
    SAVE(t, draft_npy(t, LONG_RUN));
    see_file(t, "out");
}

void long_subject_route(tour *t) {
    enum { ITEMS = 3000 };
    TRY(t, wm_context_set_memory(t->ctx, 100000));
    const wm_array xy = {noise, HOST, 2, FLOAT64, (int64_t[]){ITEMS, 2}, NULL, 0},
                   run = {noise, HOST, 1, FLOAT64, &(int64_t){4 * ITEMS}, NULL, 0};
    wm_signal *signal = NULL;
    MAKE(t, signal, wm_signal_create(t->ctx, &(wm_series){.values = &run}, NULL, &signal));
    SEE(t, wm_signal_describe(signal)->mean, 1);
    wm_signal_free(signal);

    wm_shapes points = WM_SHAPES;
    points.kind = WM_POINT;
    points.coordinates[0] = &xy;
    wm_rtree *tree = NULL;
    MAKE(t, tree, wm_rtree_create(t->ctx, &points, NULL, NULL, &tree));
    static int32_t order[4 * ITEMS];
    TRY(t, wm_rtree_export_part(t->ctx, tree, WM_RTREE_ROWS,
                                &(wm_array){order, HOST, 1, INT32, xy.shape, NULL, 0}));
    SEE(t, order, ITEMS);
    wm_rtree_free(tree);

    TRY(t, wm_argsort(t->ctx, &run, NULL, NULL, &(wm_array){order, HOST, 1, INT32, run.shape, NULL, 0}));
    SEE(t, order, 4 * ITEMS);
}
