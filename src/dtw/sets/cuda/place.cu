// Converting and scaling.
//
// The tree of moments.h is built from its leaves. A lane joins 8 neighbouring blocks, and shuffles join those
// of its team; so one round serves series of up to 256 samples, and four serve the longest.
#include "dtw/sets/cuda/pieces.cuh"

using namespace pieces;

namespace {

// ---- Moments ----

// The lane has `left` samples, more than 0, from its first block to the end of the part.
__device__ __forceinline__ void read_blocks(const wm_summing &summing, const Piece &piece, int channel,
                                            int lane, int64_t left, wm_moments (&blocks)[HAND]) {
    const int first = lane * HAND;
    const Hand hand = {first, 1, first + int(min(((left - 1) >> summing.shift) + 1, int64_t{HAND}))};
    if (!summing.blocks) {
        double values[HAND];
        read_hand(summing.parts, piece, channel, hand, values);
#pragma unroll
        for (int i = 0; i < HAND; i++) blocks[i] = {values[i], 0};
        return;
    }
    const int64_t slot =
        wm_first_slot(&summing.parts, piece.part, summing.shift) + (piece.begin >> summing.shift);
#pragma unroll
    for (int i = 0; i < HAND; i++)
        blocks[i] = hand.has(i)
                        ? summing.blocks[(slot + hand.sample(i)) * summing.parts.source.channels + channel]
                        : wm_moments{};
}

__device__ __forceinline__ wm_moments join_hand(wm_moments (&blocks)[HAND], int64_t size, int64_t left) {
#pragma unroll
    for (int level = 0; level < WM_LANE_SHIFT; level++) {
#pragma unroll
        for (int i = 0; i < HAND; i += 2 << level)
            blocks[i] = wm_join_blocks(blocks[i], blocks[i + (1 << level)], size << level, left - i * size);
    }
    return blocks[0];
}

__device__ wm_scaler64 scaler_of(wm_moments moments, int64_t samples, bool wide) {
    if (wide) return wm_scaler64_of(moments, double(samples));
    const wm_scaler32 scaler = wm_scaler32_of(moments, double(samples));
    return {scaler.center, scaler.scale, scaler.shift};
}

// A team for each channel of each slot.
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    sum_pieces(const __grid_constant__ wm_summing summing, const Cut cut) {
    const int channels = summing.parts.source.channels, lane = own_lane(cut);
    const int64_t team = own_team(cut), slot = channels == 1 ? team : team / channels;
    const int channel = int(team - slot * channels);
    const Piece piece = piece_at(summing.parts, cut, slot);
    const int64_t size = int64_t{HAND} << summing.shift, left = piece.left - lane * size;

    wm_moments moments = {};
    if (left > 0) {
        wm_moments blocks[HAND];
        read_blocks(summing, piece, channel, lane, left, blocks);
        moments = join_hand(blocks, size / HAND, left);
    }
    for (int apart = 1; apart < cut.team(); apart *= 2) {
        const wm_moments next = {__shfl_down_sync(WM_ALL_LANES, moments.mean, unsigned(apart)),
                                 __shfl_down_sync(WM_ALL_LANES, moments.scatter, unsigned(apart))};
        if ((lane & (2 * apart - 1)) == 0) moments = wm_join_blocks(moments, next, apart * size, left);
    }
    if (lane > 0 || left <= 0) return;
    if (summing.pieces)
        summing.pieces[team] = moments;
    else
        summing.scalers[piece.part * channels + channel] = scaler_of(moments, left, summing.wide);
}

// ---- Values ----

__device__ float scaled(const wm_scaler64 &scaler, float value) {
    return wm_scale32({float(scaler.center), float(scaler.scale), float(scaler.shift)}, value);
}
__device__ double scaled(const wm_scaler64 &scaler, double value) { return wm_scale64(scaler, value); }

__device__ float rescaled(float z, float deviation, float mean) { return fmaf(z, deviation, mean); }
__device__ double rescaled(double z, double deviation, double mean) { return fma(z, deviation, mean); }

template <class Real>
__device__ __forceinline__ void scale_hand(const wm_form &form, wm_scaler64 scaler, int channel,
                                           Real (&values)[HAND]) {
#pragma unroll
    for (Real &value : values) value = scaled(scaler, value);
    if (form.scaling != WM_RESCALED) return;
    const auto mean = Real(form.mean[channel]), deviation = Real(form.deviation[channel]);
#pragma unroll
    for (Real &value : values) value = rescaled(value, deviation, mean);
}

template <class Real>
__device__ void write_gap(Real *sample, int channels) {
    for (int channel = 0; channel < channels; channel++) sample[channel] = Real(INFINITY);
}

// Gives a bit for each sample of the hand whose value is not finite. Each value is read before its place is
// written, and by the same lane, so a rack can be scaled where it lies.
template <class Real>
__device__ __forceinline__ unsigned place_channel(const wm_placing &placing, const wm_scaler64 *scalers,
                                                  const Piece &piece, const Hand &hand, int channel,
                                                  Real *to) {
    const int channels = placing.from.source.channels;
    double given[HAND];
    read_hand(placing.from, piece, channel, hand, given);
    Real values[HAND];
    unsigned gaps = 0;
#pragma unroll
    for (int i = 0; i < HAND; i++) {
        values[i] = Real(given[i]);
        if (wm_magnitude_bits(given[i]) >= wm_magnitude_bits(INFINITY)) gaps |= 1U << i;
    }
    if (scalers) scale_hand(placing.form, scalers[piece.part * channels + channel], channel, values);
#pragma unroll
    for (int i = 0; i < HAND; i++)
        if (hand.has(i)) to[hand.sample(i) * channels + channel] = values[i];
    return gaps;
}

struct Job {
    wm_placing placing;
    const wm_scaler64 *scalers;
};

template <class Real>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    place_pieces(const __grid_constant__ Job job, const Cut cut) {
    const wm_placing &placing = job.placing;
    const int channels = placing.from.source.channels;
    const Piece piece = piece_at(placing.from, cut, own_team(cut));
    if (piece.left < 0) return;
    const Hand hand = {own_lane(cut), cut.team(), piece.samples(cut)};
    Real *to = reinterpret_cast<Real *>(wm_placed_part(&placing, piece.part)) + piece.begin * channels;
    if (placing.apart && piece.begin == 0 && hand.first == 0) write_gap(to + piece.left * channels, channels);

    unsigned gaps = 0;
    for (int channel = 0; channel < channels && hand.has(0); channel++)
        gaps |= place_channel(placing, job.scalers, piece, hand, channel, to);
    for (; gaps; gaps &= gaps - 1) write_gap(to + hand.sample(__ffs(int(gaps)) - 1) * channels, channels);
}

} // namespace

int wm_summing_launch(const wm_summing *summing, wm_stream stream) {
    const wm_parts &parts = summing->parts;
    const int shift = summing->shift + WM_WARP_SHIFT;
    const Cut cut = summing->blocks ? Cut{WM_WARP_SHIFT - WM_LANE_SHIFT, shift, wm_slot_count(&parts, shift)}
                                    : cut_of(parts, shift);
    const auto blocks = unsigned(blocks_for(cut, cut.slots * parts.source.channels));
    WM_LAUNCH(sum_pieces, blocks, THREADS, 0, stream, *summing, cut);
    return cudaGetLastError();
}

int wm_place_launch(const wm_placing *placing, const wm_scaler64 *scalers, wm_stream stream) {
    const Cut cut = cut_of(placing->from, WM_WARP_SHIFT);
    const auto kernel = placing->form.wide ? place_pieces<double> : place_pieces<float>;
    const Job job = {*placing, scalers};
    WM_LAUNCH(kernel, unsigned(blocks_for(cut, cut.slots)), THREADS, 0, stream, job, cut);
    return cudaGetLastError();
}
