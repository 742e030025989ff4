/* Filling a strip, by the recurrence of rules.h.
 *
 * The rows are dealt to the vectors in turn, as in Farrar's striped Smith-Waterman (2007). With four lanes,
 * an anti-diagonal is
 *
 *   vector 0    -1   3   7  11      vector 4 again, moved up a lane to let in the row above the strip
 *   vector 1     0   4   8  12
 *   vector 2     1   5   9  13
 *   vector 3     2   6  10  14
 *   vector 4     3   7  11  15
 *
 * So a cell's upper neighbour is in the same lane of the vector before, and a step shuffles only one vector
 * of cells and one of samples. Each row is a column behind the one above.
 *
 * Rows and columns beyond the patch are filled too, from samples of 0. No cell of the patch depends on them.
 */
#include "dtw/cpu/paths/strip.h"
#include "simd/real.h"

enum { VECTORS = 4 }; /* enough to hide a step's latency, and few enough for 16 registers */

/* With one channel a step computes its costs. With more they are summed beforehand. */
typedef enum costing { SQUARED, ABSOLUTE, WEIGHTED, SUMMED } costing;

static wm_range overlap(wm_range a, wm_range b) {
    const int64_t begin = wm_clamp(b.begin, a.begin, a.end);
    return (wm_range){begin, wm_clamp(b.end, begin, a.end)};
}

static wm_range shifted(wm_range range, int64_t by) { return (wm_range){range.begin + by, range.end + by}; }

/* The anti-diagonals on which every row has begun, and none has left the band for a column of the patch. */
static wm_range clear_part(const wm_strip *strip) {
    const int64_t end = wm_columns_in_band(strip->patch, strip->first).end;
    return (wm_range){strip->last + wm_columns_in_band(strip->patch, strip->last).begin,
                      end < strip->patch->columns ? strip->first + end : strip->course.end};
}

#define HEIGHT ((int)VECTORS * VREAL_LANES)

#define REAL_BITS 32
#include "dtw/cpu/paths/kernel.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "dtw/cpu/paths/kernel.inc"
#undef REAL_BITS
