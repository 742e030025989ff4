/* Plain loops, which the compiler turns into vector code for each instruction set. */
#include "dtw/sets/cpu/loops.h"

#include "simd/simd.h"

static uint64_t largest(const void *values, int64_t count, bool wide) {
    int32_t narrow = 0;
    int64_t most = 0;
    for (int64_t i = 0; i < count && !wide; i++) {
        int32_t bits = 0;
        memcpy(&bits, (const float *)values + i, sizeof bits);
        narrow = narrow > (bits & INT32_MAX) ? narrow : bits & INT32_MAX;
    }
    for (int64_t i = 0; i < count && wide; i++) {
        const int64_t bits = (int64_t)wm_magnitude_bits(((const double *)values)[i]);
        most = most > bits ? most : bits;
    }
    return wide ? (uint64_t)most : wm_magnitude_bits(wm_float_of((uint32_t)narrow));
}

/* One channel of a series. */
typedef struct line {
    void *values;
    int64_t stride;
    bool wide;
} line;

enum { BLOCK = 256 };

/* Makes a level of the tree from the one below, whose blocks have `size` of the samples. */
static void join_level(const double *restrict mean, const double *restrict scatter, int64_t size,
                       int64_t samples, int64_t blocks, double *restrict joint_mean,
                       double *restrict joint_scatter) {
    const wm_merger equals = {0.5, 0.5 * (double)size};
    const int64_t last = (blocks - 1) / 2;
    for (int64_t i = 0; i < last; i++) {
        const wm_moments both = wm_merge_moments(equals, (wm_moments){mean[2 * i], scatter[2 * i]},
                                                 (wm_moments){mean[2 * i + 1], scatter[2 * i + 1]});
        joint_mean[i] = both.mean;
        joint_scatter[i] = both.scatter;
    }
    const wm_moments both =
        wm_join_blocks((wm_moments){mean[2 * last], scatter[2 * last]},
                       (wm_moments){mean[blocks - 1], scatter[blocks - 1]}, size, samples - 2 * last * size);
    joint_mean[last] = both.mean;
    joint_scatter[last] = both.scatter;
}

static wm_moments block_moments(line from, int64_t begin, int64_t samples) {
    if (samples < 1 || samples > BLOCK) __builtin_unreachable();
    double mean[2 * BLOCK], scatter[2 * BLOCK]; /* the levels, one after another */
    if (from.wide)
        for (int64_t i = 0; i < samples; i++)
            mean[i] = ((const double *)from.values)[(begin + i) * from.stride];
    else
        for (int64_t i = 0; i < samples; i++)
            mean[i] = ((const float *)from.values)[(begin + i) * from.stride];
    memset(scatter, 0, (size_t)samples * sizeof *scatter);
    int64_t at = 0;
    for (int64_t size = 1, blocks = samples; blocks > 1; size *= 2, at += blocks, blocks = (blocks + 1) / 2)
        join_level(mean + at, scatter + at, size, samples, blocks, mean + at + blocks, scatter + at + blocks);
    return (wm_moments){mean[at], scatter[at]};
}

/* The blocks are counted in binary: a carry joins two equal subtrees. */
static wm_moments line_moments(line from, int64_t samples) {
    wm_moments waiting[32];
    int depth = 0;
    const int64_t last = (samples - 1) / BLOCK;
    for (int64_t block = 0; block < last; block++) {
        wm_moments moments = block_moments(from, block * BLOCK, BLOCK);
        for (int64_t bit = 1; block & bit; bit *= 2)
            moments = wm_join_blocks(waiting[--depth], moments, bit * BLOCK, 2 * bit * BLOCK);
        waiting[depth++] = moments;
    }
    int64_t left = samples - last * BLOCK;
    wm_moments moments = block_moments(from, last * BLOCK, left);
    for (int64_t bit = 1; depth > 0; bit *= 2) {
        if (!(last & bit)) continue;
        left += bit * BLOCK;
        moments = wm_join_blocks(waiting[--depth], moments, bit * BLOCK, left);
    }
    return moments;
}

static void normalize(line on, int64_t samples) {
    const wm_moments moments = line_moments(on, samples);
    if (on.wide) {
        const wm_scaler64 scaler = wm_scaler64_of(moments, (double)samples);
        double *values = on.values;
        for (int64_t i = 0; i < samples; i++)
            values[i * on.stride] = wm_scale64(scaler, values[i * on.stride]);
    } else {
        const wm_scaler32 scaler = wm_scaler32_of(moments, (double)samples);
        float *values = on.values;
        for (int64_t i = 0; i < samples; i++)
            values[i * on.stride] = wm_scale32(scaler, values[i * on.stride]);
    }
}

static void rescale(line on, int64_t samples, double mean, double deviation) {
    double *wide = on.values;
    float *narrow = on.values;
    for (int64_t i = 0; i < samples * on.stride; i += on.stride) {
        if (on.wide)
            wide[i] = fma(wide[i], deviation, mean);
        else
            narrow[i] = fmaf(narrow[i], (float)deviation, (float)mean);
    }
}

static void scale(void *samples, int64_t length, int32_t channels, const wm_form *form) {
    for (int64_t channel = 0; channel < channels; channel++) {
        const line on = {(char *)samples + channel * (form->wide ? 8 : 4), channels, form->wide};
        normalize(on, length);
        if (form->scaling == WM_RESCALED) rescale(on, length, form->mean[channel], form->deviation[channel]);
    }
}

const wm_set_loops WM_SIMD_NAME(wm_set_loops) = {largest, scale};
