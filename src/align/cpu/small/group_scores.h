/* For group.c: the substitution scores of a strip, one byte for each lane.
 *
 *   shared    the strip's letters are looked up once for each letter of the query
 *   compare   the keys of each row's letters are compared with those of the strip's
 *   profiles  each lane has its query's scores against every letter, with the rows side by side. A column
 * picks one such line from each lane, and a transposition turns them into rows
 *
 * Beyond its end a sequence is WM_CODE_PAD. */
#ifndef WM_ALIGN_CPU_SMALL_GROUP_SCORES_H
#define WM_ALIGN_CPU_SMALL_GROUP_SCORES_H

#include "align/cpu/small/kernel.h"
#include "runtime/arithmetic.h"
#include "simd/simd.h"

/* A chunk is as many letters of one sequence as a vector holds. */
enum { LANES = VI16_LANES, CHUNK = VU8_LANES, PROFILE_LINES = WM_CODE_PAD + 1 };
_Static_assert((int)LANES <= (int)WM_LARGEST_GROUP, "a group has a grid for each lane");

/* One row of a strip. A vector holds two columns. */
typedef union strip_row {
    int8_t column[WM_STRIP][LANES];
    vu8 vectors[WM_STRIP / 2];
} strip_row;

typedef struct score_source {
    strip_row targets[CHUNK / WM_STRIP];       /* the codes of a chunk of columns */
    strip_row scores[CHUNK > 32 ? CHUNK : 32]; /* by the query's code if shared, else by row within a chunk */
    uint8_t counting[CHUNK];                   /* 0, 1, 2 and so on */
    uint32_t shared_letters;
} score_source;

/* Byte k of the line at offset picks[lane] goes to out[k * stride + lane]. Each round of interleaving turns
 * one bit of the lane's number into a bit of the place within a block of 16 bytes. */
WM_INLINE void transpose(const vu8 *lines, const int32_t *picks, int8_t *out, int64_t stride) {
    enum { SIDE = LANES < 16 ? LANES : 16, PER_BLOCK = 16 / SIDE };
    for (int first = 0; first < LANES; first += SIDE) {
        vu8 v[SIDE], next[SIDE];
        WM_UNROLL for (int k = 0; k < SIDE; k++) v[k] = vu8_load((const uint8_t *)lines + picks[first + k]);
        WM_UNROLL for (int round = 0; round < __builtin_ctz(SIDE); round++) {
            WM_UNROLL for (int k = 0; k < SIDE; k++) {
                next[k] = vu8_interleave(v[k / 2], v[k / 2 + SIDE / 2], k % 2);
            }
            WM_UNROLL for (int k = 0; k < SIDE; k++) v[k] = next[k];
        }
        WM_UNROLL for (int k = 0; k < SIDE; k++) {
            WM_UNROLL for (int piece = 0; piece < CHUNK / SIDE; piece++) {
                const int place = piece / PER_BLOCK * 16 + k * PER_BLOCK + piece % PER_BLOCK;
                memcpy(out + place * stride + first, (const uint8_t *)&v[k] + piece * SIDE, SIDE);
            }
        }
    }
}

WM_INLINE vu8 load_chunk(const uint8_t *codes, int64_t length, int64_t from) {
    const vu8_mask within = vu8_first(wm_clamp(length - from, 0, CHUNK));
    return vu8_select(within, vu8_load(codes + wm_min(from, length)), vu8_splat(WM_CODE_PAD));
}

/* Spare lanes repeat the first grid. */
WM_INLINE const wm_grid *grid_in(const wm_group *group, int lane) {
    return group->grids[lane < group->count ? lane : 0];
}

/* Writes a chunk of the queries or of the targets, a row or a column at a time. */
static void gather_chunk(const wm_group *group, bool of_queries, int64_t from, int8_t *out) {
    vu8 lines[LANES];
    int32_t picks[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const wm_grid *grid = grid_in(group, lane);
        lines[lane] = of_queries ? load_chunk(grid->query, grid->rows, from)
                                 : load_chunk(grid->target, grid->columns, from);
        picks[lane] = lane * CHUNK;
    }
    transpose(lines, picks, out, LANES);
}

/* ---- Once for a group ---- */

/* Each row gets its keys twice, to meet two columns. */
static void prepare_keys(const wm_tables *tables, const wm_group *group) {
    const vu8_table keys = vu8_table_load(tables->query_key);
    uint8_t *out = group->queries;
    for (int64_t from = 0; from < group->hull.rows; from += CHUNK) {
        uint8_t chunk[CHUNK * LANES];
        gather_chunk(group, true, from, (int8_t *)chunk);
        for (int at = 0; at < CHUNK * LANES; at += VU8_LANES)
            vu8_store(chunk + at, vu8_lookup(keys, vu8_load(chunk + at)));
        for (int half = 0; half < 2 * CHUNK; half++, out += LANES)
            memcpy(out, chunk + half / 2 * LANES, LANES);
    }
}

static void prepare_profiles(const wm_tables *tables, const wm_group *group) {
    vu8 *line = group->queries;
    for (int64_t from = 0; from < group->hull.rows; from += CHUNK) {
        for (int lane = 0; lane < LANES; lane++) {
            const vu8 codes = load_chunk(grid_in(group, lane)->query, grid_in(group, lane)->rows, from);
            for (int t = 0; t < PROFILE_LINES; t++)
                *line++ = vu8_lookup(vu8_table_load(tables->by_target[t]), codes);
        }
    }
}

static void prepare_scores(const wm_tables *tables, const wm_group *group, score_source *source) {
    for (int k = 0; k < CHUNK; k++) source->counting[k] = (uint8_t)k;
    switch (group->lookup) {
    case WM_LOOKUP_SHARED:
        source->shared_letters = wm_letters_in((wm_seq){group->hull.query, group->hull.rows}, 0);
        break;
    case WM_LOOKUP_COMPARE: prepare_keys(tables, group); break;
    default: prepare_profiles(tables, group);
    }
}

/* ---- For each strip ---- */

static void look_up_letters(const wm_tables *tables, const strip_row *codes, score_source *source) {
    const strip_row own = *codes;
    for (uint32_t letters = source->shared_letters; letters; letters &= letters - 1) {
        const int q = __builtin_ctz(letters);
        const vu8_table table = vu8_table_load(tables->by_query[q]);
        WM_UNROLL for (int k = 0; k < WM_STRIP / 2; k++) {
            source->scores[q].vectors[k] = vu8_lookup(table, own.vectors[k]);
        }
    }
}

static void compare_keys(const wm_tables *tables, const strip_row *codes, const vu8 *rows, int64_t count,
                         strip_row *scores) {
    const vu8 match = vu8_splat((uint8_t)wm_group_score(tables, tables->highest));
    const vu8 mismatch = vu8_splat((uint8_t)wm_group_score(tables, tables->lowest));
    vu8 keys[WM_STRIP / 2];
    WM_UNROLL for (int k = 0; k < WM_STRIP / 2; k++) {
        keys[k] = vu8_lookup(vu8_table_load(tables->target_key), codes->vectors[k]);
    }
    for (int64_t i = 0; i < count; i++) {
        const vu8 row = rows[i];
        WM_UNROLL for (int k = 0; k < WM_STRIP / 2; k++) {
            scores[i].vectors[k] = vu8_select(vu8_equal(row, keys[k]), match, mismatch);
        }
    }
}

static void pick_from_profiles(const vu8 *lines, const int32_t *picks, strip_row *scores) {
    for (int j = 0; j < WM_STRIP; j++)
        transpose(lines, picks + j * LANES, (int8_t *)scores + j * LANES, sizeof *scores);
}

#endif
