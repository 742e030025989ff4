/* What the kernels for tiles share. Their rows are striped: with S vectors to a column, lane l of vector k is
 * row l * S + k + 1. */
#ifndef WM_ALIGN_CPU_BLOCK_LANES_H
#define WM_ALIGN_CPU_BLOCK_LANES_H

#include "align/cpu/block_kernel.h"
#include "runtime/arithmetic.h"
#include "simd/simd.h"

/* Whether a cell with this score would change the tile's peak, or could be its best. */
WM_INLINE bool wm_is_notable(const wm_tile *t, int64_t score) {
    return score > t->peak || score >= t->best.score;
}

/* These copy a column from the order of its rows to that of its lanes, and back. */
WM_INLINE void wm_stripe(void *restrict lanes, const void *restrict rows, size_t lane_bytes, int vectors) {
    for (size_t k = 0; k < (size_t)vectors; k++)
        for (size_t at = 0; at < VECTOR_BYTES; at += lane_bytes)
            memcpy((char *)lanes + k * VECTOR_BYTES + at,
                   (const char *)rows + at * (size_t)vectors + k * lane_bytes, lane_bytes);
}

WM_INLINE void wm_unstripe(void *restrict rows, const void *restrict lanes, size_t lane_bytes, int vectors) {
    for (size_t k = 0; k < (size_t)vectors; k++)
        for (size_t at = 0; at < VECTOR_BYTES; at += lane_bytes)
            memcpy((char *)rows + at * (size_t)vectors + k * lane_bytes,
                   (const char *)lanes + k * VECTOR_BYTES + at, lane_bytes);
}

/* Sets the lanes to the scores of the striped `codes` against a letter, plus `bonus`. */
WM_INLINE void wm_score_letter(const wm_tile *t, const uint8_t *codes, int letter, int32_t bonus,
                               size_t lane_bytes, uint8_t *restrict lanes) {
    int32_t by_code[WM_CODES];
    for (int code = 0; code < WM_CODES; code++)
        by_code[code] =
            bonus + t->scoring->substitution[t->transposed ? letter : code][t->transposed ? code : letter];
    for (size_t i = 0; i < WM_STRIPE; i++) {
        const int32_t score = by_code[codes[i]];
        if (lane_bytes == sizeof(int8_t)) lanes[i] = (uint8_t)score;
        if (lane_bytes == sizeof(int16_t))
            memcpy(lanes + i * lane_bytes, &(int16_t){(int16_t)score}, sizeof(int16_t));
        if (lane_bytes == sizeof(int32_t)) memcpy(lanes + i * lane_bytes, &score, lane_bytes);
    }
}

/* Gives WM_STRIPE lanes for each letter. Those of the tile's columns hold their scores plus `bonus`. */
WM_INLINE const void *wm_profile_for(const wm_tile *t, size_t lane_bytes, int vectors, int32_t bonus) {
    uint8_t *scores = (uint8_t *)t->profile->scores + (lane_bytes - 1) * sizeof t->profile->scores[0];
    uint32_t *letters = &t->profile->letters[lane_bytes / 2];
    uint32_t missing = wm_letters_in((wm_seq){t->column_codes, t->columns}, *letters) & ~*letters;
    if (!missing) return scores;

    uint8_t padded[WM_STRIPE], codes[WM_STRIPE] = {0};
    memset(padded, WM_CODE_PAD, WM_STRIPE);
    memcpy(padded, t->row_codes, (size_t)t->rows);
    const int lanes = VECTOR_BYTES / (int)lane_bytes;
    for (int k = 0; k < vectors; k++)
        for (int lane = 0; lane < lanes; lane++) codes[k * lanes + lane] = padded[lane * vectors + k];
    for (*letters |= missing; missing; missing &= missing - 1) {
        const int letter = __builtin_ctz(missing);
        wm_score_letter(t, codes, letter, bonus, lane_bytes,
                        scores + (size_t)letter * WM_STRIPE * lane_bytes);
    }
    return scores;
}

/* Fills a local tile in bytes, given the highest score on its edges. It gives false, and changes no edge, if
 * the tile is not that simple, or its scores rise too high, or one of its cells may be the best. */
bool WM_SIMD_NAME(wm_fill_low_tile)(wm_tile *tile, int32_t highest);

#endif
