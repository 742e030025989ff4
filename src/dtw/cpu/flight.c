#include "dtw/cpu/flight.h"

#include "dtw/call.h"
#include "dtw/cpu/kernel.h"
#include "runtime/memory.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"

/* A flight whose band is wider than this waits for memory. */
static const double CACHED_BYTES = 4 << 20;

static const double SECONDS_PER_VECTOR = 0.6e-9, SOLO_SECONDS_PER_VECTOR = 0.9e-9;
static const double SOLO_SECONDS_PER_SAMPLE = 5e-9, SOLO_SECONDS = 200e-9;

enum { SOLO_BYTES = 100 << 10 };

extern const wm_flight_kernels WM_SIMD_NAMES(wm_flight_kernels);

wm_status wm_flight_kernel_choose(wm_context *ctx, const wm_warp_rules *rules, const wm_flight_kernel **out) {
    static const wm_flight_kernels *const by_isa[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_flight_kernels);
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(ctx, &isa);
    if (status == WM_OK) *out = rules->wide ? by_isa[isa]->wide : by_isa[isa]->narrow;
    return status;
}

void wm_flight_carve(wm_flight *flight, wm_carver *carver, int lanes, int64_t rows, int64_t columns,
                     bool one_a) {
    const int64_t vector = lanes * wm_cell_bytes(flight->rules), channels = flight->rules->channels;
    const int64_t margins = 2 * WM_TALLEST_STRIP;
    flight->a.packed = wm_carve(carver, (((one_a ? 0 : rows) + margins) * channels + lanes) * vector);
    flight->b.packed = wm_carve(carver, ((columns + margins) * channels + lanes) * vector);
    flight->row = wm_carve(carver, (columns + margins) * vector);
    flight->walls = wm_carve(carver, (rows + columns + 2 * margins) * vector);
}

void wm_flight_carve_rests(wm_flight *flight, wm_carver *carver, int lanes, int64_t rows, int64_t columns) {
    const int64_t vector = lanes * wm_cell_bytes(flight->rules);
    flight->row_rests = wm_carve(carver, rows * vector);
    flight->column_rests = wm_carve(carver, columns * vector);
    flight->projection = wm_carve(carver, wm_max(rows, columns) * vector);
    flight->lows = wm_carve(carver, wm_max(rows, columns) * vector);
    flight->highs = wm_carve(carver, wm_max(rows, columns) * vector);
}

double wm_flight_seconds(const wm_warp_rules *rules, int lanes, int32_t rows, int32_t columns) {
    const double cells = (double)wm_band_cells(rules->radius, rows, columns);
    const double bytes = cells / rows * lanes * (double)(wm_sample_bytes(rules) + wm_cell_bytes(rules));
    return (cells + 6.0 * rows) * rules->channels * SECONDS_PER_VECTOR * (bytes > CACHED_BYTES ? 2 : 1);
}

double wm_solo_seconds(const wm_warp_rules *rules, int lanes, int32_t rows, int32_t columns) {
    const double vectors = (double)wm_band_cells(rules->radius, rows, columns) / lanes;
    const double samples = (double)rows + columns;
    return SOLO_SECONDS +
           (vectors * SOLO_SECONDS_PER_VECTOR + samples * SOLO_SECONDS_PER_SAMPLE) * rules->channels;
}

wm_solo_teams wm_solo_teams_for(wm_context *ctx, const wm_warp_rules *rules, double pairs, double seconds,
                                int32_t longest, int64_t bytes) {
    const int threads = wm_threads_for(ctx, pairs * seconds);
    const int64_t affordable =
        wm_memory_left(ctx) / 2 / (bytes + SOLO_BYTES + longest * wm_cell_bytes(rules));
    const int count = (int)wm_clamp(affordable, 1, pairs < threads ? (int64_t)ceil(pairs) : threads);
    return (wm_solo_teams){count, affordable < threads && count > 1 ? 1 : threads / count};
}
