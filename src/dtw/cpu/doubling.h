/* The moments of moments.h for consecutive blocks of a signal, a vector of blocks at a time. The arrays have
 * a vector of slack at their ends. */
#ifndef WM_DTW_CPU_DOUBLING_H
#define WM_DTW_CPU_DOUBLING_H

#include "dtw/moments.h"
#include "simd/real.h"

/* Entry i is that of the block that starts at sample i. */
typedef struct blocks {
    double *means, *scatters;
    int64_t length;
} blocks;

static blocks blocks_from(blocks all, int64_t start) {
    return (blocks){all.means + start, all.scatters + start, all.length};
}

/* Each block of `out` becomes one of `first` and then one of `second`, which may be empty. Neither may begin
 * before `out` in the same array. */
static void merge_blocks(blocks *out, blocks first, blocks second, int64_t count) {
    double *means = out->means, *scatters = out->scatters;
    out->length = first.length + second.length;
    if (second.length == 0) {
        memcpy(means, first.means, (size_t)count * sizeof *means);
        memcpy(scatters, first.scatters, (size_t)count * sizeof *scatters);
        return;
    }
    const wm_merger merger = wm_merger_of((double)first.length, (double)second.length);
    const vf64 share = vf64_splat(merger.share), weight = vf64_splat(merger.weight);
    for (int64_t i = 0; i < count; i += VF64_LANES) {
        const vf64 mean = vf64_load(first.means + i), step = vf64_sub(vf64_load(second.means + i), mean);
        const vf64 scatter = vf64_add(vf64_load(first.scatters + i), vf64_load(second.scatters + i));
        vf64_store(means + i, vf64_fma(step, share, mean));
        vf64_store(scatters + i, vf64_fma(vf64_mul(step, step), weight, scatter));
    }
}

/* Replaces each scatter by the inverse of its deviation, or by 0 if that is below `least`. */
static void invert_deviations(blocks all, int64_t count, double least) {
    const vf64 length = vf64_splat((double)all.length);
    for (int64_t i = 0; i < count; i += VF64_LANES) {
        const vf64 deviation = vf64_sqrt(vf64_div(vf64_load(all.scatters + i), length));
        const vf64 inverse = vf64_div(vf64_splat(1), deviation);
        vf64_store(all.scatters + i,
                   vf64_select(vf64_less(deviation, vf64_splat(least)), vf64_splat(0), inverse));
    }
}

#endif
