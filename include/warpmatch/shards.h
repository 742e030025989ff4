/* The outputs of a job's shards, and merging them into the output of the whole job.
 *
 * A shard is a list of pieces of that output, each with its place, and some facts that tell its job from any
 * other. docs/formats.md specifies the file. */
#ifndef WARPMATCH_SHARDS_H
#define WARPMATCH_SHARDS_H

#include <warpmatch/output.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WM_MAX_SHARDS = 1000000 };

/* What a merge does with a piece. */
typedef enum wm_shard_piece_role {
    WM_PIECE_TEXT = 0,      /* copies it */
    WM_PIECE_MORE = 1,      /* what it did with the piece before, which has the same key and rank */
    WM_PIECE_HIT = 2,       /* copies it if fewer than `max_hits` with its key came before */
    WM_PIECE_NO_HITS = 3,   /* copies it if none did */
    WM_PIECE_SEPARATOR = 4, /* copies all but the first */

    /* A double from 0 to 1. Its false discovery rate among those of all the shards is "the rate" below. */
    WM_PIECE_P_VALUE = 5,
    WM_PIECE_ACCEPTED = 6, /* copies it if the rate is `max_rate` or less */
    WM_PIECE_REJECTED = 7, /* copies it otherwise */
    WM_PIECE_RATE = 8      /* copies it, and then prints the rate */
} wm_shard_piece_role;

/* Pieces are merged by key, then by rank, then by the number of their shard. */
typedef struct wm_shard_piece {
    int64_t key, rank;
    int32_t role; /* a wm_shard_piece_role */
} wm_shard_piece;

/* ---- Writing ---- */

typedef struct wm_shard_options {
    uint32_t size;       /* set by WM_SHARD_OPTIONS */
    const char *command; /* 1 to 11 small letters */
    int64_t part, parts; /* which shard this is, from 0. Messages count from 1, as --shard does */
    int64_t max_hits;    /* for WM_PIECE_HIT, or WM_ALL_MATCHES */
    double max_rate;     /* for WM_PIECE_ACCEPTED and WM_PIECE_REJECTED */
} wm_shard_options;
#define WM_SHARD_OPTIONS                                                                                     \
    { sizeof(wm_shard_options), NULL, 0, 1, WM_ALL_MATCHES, 1 }

typedef struct wm_shard wm_shard;

/* Starts a shard in `output`, which must outlive it. Its first fact is the library's version. */
WM_API WM_MUST_CHECK wm_status wm_shard_create(wm_context *ctx, wm_output *output,
                                               const wm_shard_options *options, wm_shard **out);

/* Adds a piece of any size. Its place may not come before that of the last. Threads may take turns at this,
 * each with a context of its own. */
WM_API WM_MUST_CHECK wm_status wm_shard_write(wm_context *ctx, wm_shard *shard, const wm_shard_piece *piece,
                                              const void *bytes, int64_t size);

/* Adds a fact that all the job's shards must state alike, and in the same order, such as an option or the
 * fingerprint of an input. Both strings are printable ASCII. Facts may take 4,096 bytes in all. */
WM_API WM_MUST_CHECK wm_status wm_shard_add_fact(wm_context *ctx, wm_shard *shard, const char *name,
                                                 const char *value);

/* Completes the shard. The caller then commits the output. */
WM_API WM_MUST_CHECK wm_status wm_shard_finish(wm_context *ctx, wm_shard *shard);
WM_API void wm_shard_free(wm_shard *shard);

/* ---- Merging ---- */

typedef struct wm_merge wm_merge;

/* Reads and checks the shards, which may come in any order. Anything but each shard of one job, once and
 * intact, is WM_EFORMAT. One file is open at a time. Those that are compressed or piped, as "-" may be, are
 * copied to TMPDIR. `paths` must outlive the merge. */
WM_API WM_MUST_CHECK wm_status wm_merge_open(wm_context *ctx, const char *const *paths, int64_t count,
                                             wm_merge **out);

WM_API const char *wm_merge_command(const wm_merge *merge);

/* Whether the shards state this fact. */
WM_API bool wm_merge_has_fact(const wm_merge *merge, const char *name, const char *value);

/* Reads the shards again, and writes the job's output. Only freeing may follow. */
WM_API WM_MUST_CHECK wm_status wm_merge_write(wm_context *ctx, wm_merge *merge, wm_output *output);
WM_API void wm_merge_free(wm_merge *merge);

#ifdef __cplusplus
}
#endif
#endif
