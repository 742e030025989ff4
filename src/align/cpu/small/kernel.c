/* The solo kernel: one column at a time, with neighbouring rows in neighbouring lanes, so that it can begin
 * and end at any row. A gap down the column is a running maximum, as in Khajeh-Saeed, Poole and Perot,
 * J. Comput. Phys. 229:4247 (2010):
 *
 *     X[i] = max(H[i-1][j-1] + s(i, j), E[i][j], floor)
 *     P[i] = max over k <= i of X[k] + k * extend
 *     H[i] = max(X[i], P[i] - i * extend - (open - extend))
 *
 * Here i and k count from the first lane of a vector, and `carry` brings P from the vectors above. */
#include "align/cpu/small/kernel.h"

#include "align/cpu/small/group.h"
#include "align/cpu/small/solo.h"
#include "runtime/arithmetic.h"
#include "simd/simd.h"

_Static_assert((int)VECTOR_BYTES <= (int)WM_SLACK, "a load may begin at a sequence's end");

static bool is_strange(const wm_tables *tables, const uint8_t *codes, int64_t length) {
    const vu8_table table = vu8_table_load(tables->strange);
    vu8 seen = vu8_splat(0);
    for (int64_t at = 0; at < length; at += VU8_LANES) {
        const vu8_mask within = vu8_first(wm_min(length - at, VU8_LANES));
        seen =
            vu8_max(seen, vu8_lookup(table, vu8_select(within, vu8_load(codes + at), vu8_splat(codes[0]))));
    }
    return vi32_running_max((vi32)seen)[VI32_LANES - 1] != 0;
}

static void score_rows(const wm_tables *tables, const wm_grid *grid, int letter, int16_t *scores) {
    const vu8_table low = vu8_table_load(tables->low[letter]), high = vu8_table_load(tables->high[letter]);
    if (tables->fits_bytes) {
        for (int64_t i = 0; i < grid->rows; i += VU8_LANES) {
            const vu8 bytes = vu8_lookup(low, vu8_load(grid->query + i) & (WM_CODES - 1));
            vi16_store(scores + i, vi16_load_i8((const int8_t *)&bytes));
            vi16_store(scores + i + VI16_LANES, vi16_load_i8((const int8_t *)&bytes + VI16_LANES));
        }
        return;
    }
    const vu8_mask is_low = vu8_equal((vu8)vi16_splat(1), vu8_splat(1));
    for (int64_t i = 0; i < grid->rows; i += VI16_LANES) {
        const vi16 codes = vi16_load_i8((const int8_t *)grid->query + i) & (WM_CODES - 1);
        const vu8 doubled = (vu8)(codes | codes << 8);
        vi16_store(scores + i, (vi16)vu8_select(is_low, vu8_lookup(low, doubled), vu8_lookup(high, doubled)));
    }
}

#define VECTOR vi16
#define LANE int16_t
#define LOAD_SCORES vi16_load
#include "align/cpu/small/kernel.inc"

#define VECTOR vi32
#define LANE int32_t
#define LOAD_SCORES vi32_load_i16
#include "align/cpu/small/kernel.inc"

const wm_small_kernel WM_SIMD_NAME(wm_small_kernel) = {
    VECTOR_BYTES, is_strange, WM_SIMD_NAME(wm_search_group), score_rows, fill_vi16, fill_vi32,
    glide_vi16,   glide_vi32};
