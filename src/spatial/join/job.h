/* A join that has been checked, and its batches.
 *
 * A batch is some consecutive left rows, which one worker takes from loading to results. Their order and
 * number change no result. */
#ifndef WM_SPATIAL_JOIN_JOB_H
#define WM_SPATIAL_JOIN_JOB_H

#include "spatial/backend.h"
#include "spatial/join/mosaic.h"
#include "spatial/join/results.h"
#include "spatial/tree/tree.h"

typedef struct wm_join_job {
    wm_context *ctx;
    wm_rtree *tree;
    bool self;
    wm_input left; /* of a self-join, it has no arrays */
    wm_join_options options;
    bool has_distances;
    wm_strided distances;
    int64_t k;       /* 0 unless it seeks the nearest */
    bool counting;   /* or else it lists */
    int64_t *counts; /* where the left layer is */
} wm_join_job;

/* One worker's way through the left rows from `next` to `end`. */
typedef struct wm_stint {
    const wm_join_job *job;
    wm_worker *worker;
    int64_t next, end;
    int shares;        /* of its card's scratch memory that it may take */
    bool in_chunks;    /* it stops after a batch with pairs */
    int64_t max_pairs; /* in a batch of several rows */
    int64_t pace;      /* the rows to try next, or 0 for as many as fit */
    wm_pair_list *pairs;
    wm_mosaic mosaic; /* if it has tiles, they are in `tiles` */
    wm_loan tiles;
} wm_stint;

/* Some consecutive rows of a tree that is too large for a card, as a small tree there. */
typedef struct wm_section {
    wm_input layer; /* the whole tree's */
    int64_t bytes;  /* that its rows may take, before they are packed */
    int64_t end;    /* of its rows */
    wm_loaded loaded;
    wm_loan pack;
} wm_section;

typedef struct wm_join_batch {
    wm_stint *stint;
    const wm_join_job *job;
    wm_worker *worker;
    const wm_spatial_backend *backend;
    const wm_replica *tree; /* on the worker's device, or on the host if it is streamed */
    wm_section section;
    wm_loaded loaded; /* from the row sides.first_row on */
    wm_sides sides;
    wm_loan distances, entries;
    int64_t room; /* in bytes, beside what is loaded */

    /* The share of its room, or of `max_pairs`, that the batch's pairs take. Above 1, it delivered none. */
    double load;
} wm_join_batch;

static inline wm_box wm_tree_extent(const wm_rtree *tree) {
    const double *bounds = tree->info.bounds;
    return wm_make_box(bounds[0], bounds[1], bounds[2], bounds[3]);
}

/* ---- stint.c ---- */

/* Runs the next batch, with as many rows as it can. */
WM_MUST_CHECK wm_status wm_stint_advance(wm_stint *stint);
void wm_stint_release(wm_stint *stint);

/* ---- right.c ---- */

/* Finds the tree. If it is streamed, its sections take some of the batch's room. */
WM_MUST_CHECK wm_status wm_batch_find_tree(wm_join_batch *batch);

static inline bool wm_batch_streams(const wm_join_batch *batch) {
    return batch->tree->card != batch->worker->card;
}

/* Makes each section of the tree in turn the right side, and visits it, until the batch's load is above 1. A
 * tree that is not streamed is one section. A section may have no entries. */
WM_MUST_CHECK wm_status wm_batch_each_section(wm_join_batch *batch, wm_status (*visit)(void *user),
                                              void *user);

/* ---- batch.c ---- */

/* Loads up to `count` rows, and takes what they need from the batch's room. */
WM_MUST_CHECK wm_status wm_batch_load(wm_join_batch *batch, int64_t first, int64_t count);

/* Sorts the loaded rows into the left side's entries: all of them, or those `chosen`. */
WM_MUST_CHECK wm_status wm_batch_pack(wm_join_batch *batch, wm_words *chosen);

/* The most pairs of so many bytes that the batch may have. A single row cannot be split, and has no limit. */
int64_t wm_batch_most_pairs(const wm_join_batch *batch, int64_t pair_bytes);

/* Adds `count` pairs to the stint's list. The step needs only the pairs. */
WM_MUST_CHECK wm_status wm_batch_report(wm_join_batch *batch, wm_report_pairs_step step, int64_t count);
void wm_batch_release(wm_join_batch *batch);

/* ---- pairs.c and nearest.c: a loaded batch's work, and the bytes that it needs for each row ---- */

WM_MUST_CHECK wm_status wm_batch_join(wm_join_batch *batch);
int64_t wm_join_row_bytes(const wm_join_job *job);

WM_MUST_CHECK wm_status wm_batch_seek(wm_join_batch *batch);
int64_t wm_seek_row_bytes(const wm_join_job *job);

/* ---- sift.c ---- */

/* Lays the stint's mosaic, if that would repay and is not done yet. */
WM_MUST_CHECK wm_status wm_mosaic_prepare(wm_join_batch *batch);

/* Lists the pairs that the mosaic settles, coded by rows, and the rows that it does not. */
WM_MUST_CHECK wm_status wm_mosaic_sift(const wm_join_batch *batch, int32_t shift, wm_words *pairs,
                                       wm_words *unsettled);

#endif
