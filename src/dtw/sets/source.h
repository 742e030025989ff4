/* Series as the caller keeps them: of any type, with any strides. Kernels include this too. */
#ifndef WM_DTW_SETS_SOURCE_H
#define WM_DTW_SETS_SOURCE_H

#include <string.h>
#include <warpmatch/dtw.h>

#include "runtime/anywhere.h"

/* Channel c of sample t lies t * sample_step + c * channel_step bytes from the start of its series. */
typedef struct wm_source {
    const char *first; /* the start of series 0 */
    int64_t series_step, sample_step, channel_step;
    int32_t channels;
    wm_type type;
} wm_source;

/* Whether a series is laid out as in a rack of floats or doubles. */
WM_ANYWHERE bool wm_source_is_ready(const wm_source *source, bool wide) {
    const int64_t bytes = wide ? 8 : 4;
    return source->type.kind == WM_FLOAT && source->type.bits == 8 * bytes && source->channel_step == bytes &&
           source->sample_step == source->channels * bytes;
}

WM_ANYWHERE float wm_float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

WM_ANYWHERE double wm_double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* As integers these order the magnitudes, then infinity, and then the NaNs. */
WM_ANYWHERE uint64_t wm_magnitude_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & INT64_MAX;
}

/* In a float's fields, a half's give a number 2^112 times too small, subnormals included. */
WM_ANYWHERE float wm_half_of(uint32_t bits) {
    const uint32_t fields = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    const uint32_t unbounded = (bits & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
    return wm_float_of(fields | unbounded) * 0x1p112F;
}

/* The value of the item in the low bits. Only a 64-bit integer can be rounded. */
WM_ANYWHERE double wm_value_of(wm_type type, uint64_t bits) {
    const uint32_t low = (uint32_t)bits;
    if (type.kind == WM_FLOAT && type.bits == 32) return wm_float_of(low);
    if (type.kind == WM_FLOAT) return type.bits == 64 ? wm_double_of(bits) : wm_half_of(low);
    if (type.kind == WM_BFLOAT) return wm_float_of(low << 16);
    if (type.kind == WM_BOOL) return low != 0;
    if (type.bits == 64) return type.kind == WM_INT ? (double)(int64_t)bits : (double)bits;
    if (type.kind == WM_UINT) return low;
    return (int32_t)(low << (32 - type.bits)) >> (32 - type.bits);
}

#endif
