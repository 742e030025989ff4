/* Subsequence DTW as a wavefront across the lanes of a vector.
 *
 *   D(i, j) = cost(i, j) + min(D(i-1, j-1), D(i, j-1), D(i-1, j)),   D(i, -1) = 0
 *
 * The query is cut into a *segment* for each lane, and the signal into *strips* of a few rows. In one step
 * each lane fills a strip of its segment, column by column, and it works one strip behind the lane before it:
 *
 *             lane 0   lane 1   lane 2
 *   strip 0   step 0   step 1   step 2
 *   strip 1   step 1   step 2   step 3
 *
 * So between steps the strips' samples and right edges move up by one lane, and only the row above each strip
 * is kept in memory. A single matrix fills the vectors, whatever the lengths of the others.
 *
 * A traced descent carries a label with each cell: the row at which its trace reaches column 0. */
#include "dtw/cpu/locate/descent.h"

#include <assert.h>

#include "runtime/arithmetic.h"
#include "runtime/carver.h"
#include "simd/real.h"

/* The rows of a strip. Each takes two registers, and a third for its labels. */
enum { PLAIN_STRIP = 6, TRACED_STRIP = 4 };

_Static_assert(WM_DESCENT_ROWS % PLAIN_STRIP == 0 && WM_DESCENT_ROWS % TRACED_STRIP == 0, "whole strips");

/* What a copy of the loops is compiled for. */
typedef struct variant {
    bool traced, absolute, one_channel, weighted, resumed;
} variant;

WM_INLINE int strip_rows(variant v) { return v.traced ? TRACED_STRIP : PLAIN_STRIP; }

/* The values in a row of the signal. */
WM_INLINE int64_t row_values(bool weighted, int64_t channels) { return weighted ? 2 : channels; }

#define REAL_BITS 32
#include "dtw/cpu/locate/descent.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "dtw/cpu/locate/descent.inc"
#undef REAL_BITS

static int64_t bytes(const wm_warp_rules *rules, int32_t columns) {
    wm_carver carver = {0};
    if (rules->wide)
        carve64(&carver, rules, columns);
    else
        carve32(&carver, rules, columns);
    return carver.used;
}

static void advance(wm_descent *descent, wm_ending endings[WM_DESCENT_ROWS]) {
    (descent->rules->wide ? advance64 : advance32)(descent, endings);
}

const wm_descent_kernel WM_SIMD_NAME(wm_descent_kernel) = {bytes, advance};
