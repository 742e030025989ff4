#include "dtw/sets/cpu/convert.h"

#include "runtime/arithmetic.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t read_bits(const char *from, int bits) {
    if (bits == 8) return *(const uint8_t *)from;
    if (bits == 16) return *(const uint16_t *)from;
    uint32_t word = 0;
    uint64_t long_word = 0;
    memcpy(bits == 32 ? (void *)&word : (void *)&long_word, from, (size_t)bits / 8);
    return word | long_word;
}

/* With a constant type, the first loop becomes vector code. */
ALWAYS_INLINE void read_as(wm_type_kind kind, int bits, const char *from, int64_t step, int64_t count,
                           double *restrict to) {
    const wm_type type = {(uint8_t)kind, (uint8_t)bits, 1};
    if (step == bits / 8)
        for (int64_t i = 0; i < count; i++) to[i] = wm_value_of(type, read_bits(from + i * (bits / 8), bits));
    else
        for (int64_t i = 0; i < count; i++) to[i] = wm_value_of(type, read_bits(from + i * step, bits));
}

ALWAYS_INLINE void read_of_kind(wm_type_kind kind, int bits, const char *from, int64_t step, int64_t count,
                                double *to) {
    switch (bits) {
    case 8: read_as(kind, 8, from, step, count, to); break;
    case 16: read_as(kind, 16, from, step, count, to); break;
    case 32: read_as(kind, 32, from, step, count, to); break;
    default: read_as(kind, 64, from, step, count, to);
    }
}

void wm_read_run(wm_type type, const char *from, int64_t step, int64_t count, double *to) {
    switch (type.kind) {
    case WM_INT: read_of_kind(WM_INT, type.bits, from, step, count, to); break;
    case WM_UINT: read_of_kind(WM_UINT, type.bits, from, step, count, to); break;
    case WM_FLOAT: read_of_kind(WM_FLOAT, type.bits, from, step, count, to); break;
    case WM_BFLOAT: read_as(WM_BFLOAT, 16, from, step, count, to); break;
    default: read_as(WM_BOOL, 8, from, step, count, to);
    }
}

/* Writes to every `stride`th item of `to` from `at`. */
static void convert_line(const wm_placing *placing, const char *from, int64_t step, int64_t count, void *to,
                         int64_t at, int64_t stride) {
    double run[WM_RUN];
    for (int64_t done = 0; done < count; done += WM_RUN, at += WM_RUN * stride) {
        const int64_t items = wm_min(WM_RUN, count - done);
        wm_read_run(placing->from.source.type, from + done * step, step, items, run);
        if (placing->form.wide)
            for (int64_t i = 0; i < items; i++) ((double *)to)[at + i * stride] = run[i];
        else
            for (int64_t i = 0; i < items; i++) ((float *)to)[at + i * stride] = (float)run[i];
    }
}

void wm_write_gap(const wm_placing *placing, void *to) {
    for (int32_t channel = 0; channel < placing->from.source.channels; channel++) {
        if (placing->form.wide)
            ((double *)to)[channel] = INFINITY;
        else
            ((float *)to)[channel] = INFINITY;
    }
}

static void mark_gaps(const wm_placing *placing, int64_t samples, void *to) {
    const int64_t channels = placing->from.source.channels;
    for (int64_t i = 0; i < samples * channels; i++) {
        if (placing->form.wide ? isfinite(((double *)to)[i]) : isfinite(((float *)to)[i])) continue;
        const int64_t sample = i / channels;
        wm_write_gap(placing, (char *)to + wm_placed_bytes(placing, sample));
        i = (sample + 1) * channels - 1;
    }
}

void wm_convert_stretch(const wm_placing *placing, int64_t part, int64_t begin, int64_t end, void *to) {
    if (begin == end) return;
    const wm_source *source = &placing->from.source;
    const char *from = wm_part_start(&placing->from, part) + begin * source->sample_step;
    const int64_t samples = end - begin, channels = source->channels;
    if (wm_source_is_ready(source, placing->form.wide))
        memcpy(to, from, (size_t)wm_placed_bytes(placing, samples));
    else if (source->sample_step == channels * source->channel_step)
        convert_line(placing, from, source->channel_step, samples * channels, to, 0, 1);
    else
        for (int64_t channel = 0; channel < channels; channel++)
            convert_line(placing, from + channel * source->channel_step, source->sample_step, samples, to,
                         channel, channels);
    if (placing->gaps) mark_gaps(placing, samples, to);
}
