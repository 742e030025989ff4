/* What the kernels for tiles share. Their rows are striped: with S vectors to a column, lane l of vector k is
 * row l * S + k + 1. */
#ifndef WM_ALIGN_CPU_BLOCK_LANES_H
#define WM_ALIGN_CPU_BLOCK_LANES_H

#include "align/cpu/block_kernel.h"
#include "runtime/arithmetic.h"
#include "simd/simd.h"

/* `from` has `rows` rows of `columns` items, each of `size` bytes. */
WM_INLINE void wm_transpose(void *restrict to, const void *restrict from, int64_t rows, int64_t columns,
                            size_t size) {
    for (size_t i = 0; i < (size_t)rows; i++)
        for (size_t j = 0; j < (size_t)columns; j++)
            memcpy((char *)to + (j * (size_t)rows + i) * size,
                   (const char *)from + (i * (size_t)columns + j) * size, size);
}

WM_INLINE void wm_add_to_profile(wm_stripe_profile *profile, const wm_tile *t, int letter, size_t lane_bytes,
                                 int32_t bonus) {
    int32_t by_code[WM_CODES];
    for (int code = 0; code < WM_CODES; code++)
        by_code[code] =
            bonus + t->scoring->substitution[t->transposed ? letter : code][t->transposed ? code : letter];
    uint8_t *scores = profile->scores + (size_t)letter * WM_STRIPE * lane_bytes;
    for (size_t i = 0; i < WM_STRIPE; i++) {
        const int32_t score = by_code[profile->codes[i]];
        if (lane_bytes == sizeof(int8_t)) scores[i] = (uint8_t)score;
        if (lane_bytes == sizeof(int16_t))
            memcpy(scores + i * lane_bytes, &(int16_t){(int16_t)score}, lane_bytes);
        if (lane_bytes == sizeof(int32_t)) memcpy(scores + i * lane_bytes, &score, lane_bytes);
    }
    profile->letters |= 1U << letter;
}

/* Gives WM_STRIPE lanes for each letter. Those of the tile's columns hold their scores plus `bonus`. */
WM_INLINE const void *wm_profile_for(const wm_tile *t, size_t lane_bytes, int vectors, int32_t bonus) {
    wm_stripe_profile *profile = &t->profiles[lane_bytes / 2];
    if (!profile->letters) {
        uint8_t codes[WM_STRIPE];
        memset(codes, WM_CODE_PAD, WM_STRIPE);
        memcpy(codes, t->row_codes, (size_t)t->rows);
        memset(profile->codes, WM_CODE_PAD, WM_STRIPE);
        wm_transpose(profile->codes, codes, (int64_t)(VECTOR_BYTES / lane_bytes), vectors, 1);
    }
    const uint32_t letters = wm_letters_in((wm_seq){t->column_codes, t->columns}, profile->letters);
    for (uint32_t missing = letters & ~profile->letters; missing; missing &= missing - 1)
        wm_add_to_profile(profile, t, __builtin_ctz(missing), lane_bytes, bonus);
    return profile->scores;
}

/* Fills a local tile in bytes, given the highest score on its edges. It gives false, and changes no edge, if
 * the tile is not that simple, or its scores rise too high, or one of its cells may be the best. */
bool WM_SIMD_NAME(wm_fill_low_tile)(wm_tile *tile, int32_t highest);

#endif
