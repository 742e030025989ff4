/* Filling one grid on its own, column by column. */
#ifndef WM_ALIGN_CPU_SMALL_SOLO_H
#define WM_ALIGN_CPU_SMALL_SOLO_H

#include "align/cpu/small/kernel.h"
#include "runtime/arithmetic.h"

/* A column of H or E is held in a *slot*, from its first row on the diagonals below row 0. The cell above
 * that comes just before. */
typedef struct wm_solo {
    _Alignas(WM_ALIGNMENT) char ramp[WM_ALIGNMENT]; /* for `column` */
    wm_bench *bench;
    wm_grid grid;
    wm_align_mode begins;
    uint8_t begin_gap;
    const wm_grid *forward; /* when searching back */
    wm_diagonals *bands;    /* NULL, or column j is kept in slot j, in 16 bits and for bands[j] */

    int lane_bytes;
    int64_t slot_bytes;
    wm_column column;

    /* In the bench's scratch memory. */
    char *e, *old_e; /* of the column after the latest, and of the latest */
    char *slots;
    int16_t *profile; /* the rows' scores against each letter, made as the letters turn up */
    int64_t profile_stride;
    uint32_t profiled_letters;
} wm_solo;

/* Chooses lanes for scores up to `peak`. */
void wm_solo_plan(wm_solo *solo, wm_bench *bench, const wm_grid *grid, wm_align_mode begins, int64_t peak);

/* Takes memory for E and `slots` columns of H, and puts column 0 in slot 0. `begin_gap` is as in wm_piece. */
WM_MUST_CHECK wm_status wm_solo_begin(wm_solo *solo, int64_t slots, uint8_t begin_gap);

/* Fills column j from the one before it, and gives its highest H below row 0. */
int32_t wm_solo_fill(wm_solo *solo, int64_t j, const char *before, char *slot);

/* Once the diagonals have left row 0, columns are alike, and one call can fill many. This goes on from column
 * *j, which is in slot *slot, round the first `slots` slots, and updates both. It stops short of `to`
 * wherever a column needs wm_solo_fill, or a closer look from a search back. */
WM_MUST_CHECK wm_status wm_solo_glide(wm_solo *solo, int64_t *j, int64_t to, int64_t *slot, int64_t slots);

/* Sets the grid's best cell. */
WM_MUST_CHECK wm_status wm_solo_search(wm_bench *bench, wm_modes modes, wm_grid *grid);

/* Does the same for the reversed prefixes of a local alignment, given the forward grid with its peaks. It
 * also narrows the diagonals, to some that hold every best path. If it is `for_path` and the columns are
 * few and short enough, `solo` keeps them until the bench's scratch memory is next used. */
WM_MUST_CHECK wm_status wm_solo_search_back(wm_solo *solo, wm_bench *bench, const wm_grid *forward,
                                            wm_grid *grid, bool for_path);

static inline char *wm_solo_slot(const wm_solo *solo, int64_t number) {
    return solo->slots + number * solo->slot_bytes;
}

static inline int64_t wm_solo_first_row(const wm_solo *solo, int64_t j) {
    return wm_max(j - solo->grid.diagonals.highest, 1);
}

static inline bool wm_solo_has(const wm_solo *solo, int64_t i, int64_t j) {
    return j - i >= solo->grid.diagonals.lowest && j - i <= solo->grid.diagonals.highest;
}

/* When searching back, no cell of column j that is on a best path scores less. */
static inline int32_t wm_solo_least(const wm_solo *solo, int64_t j) {
    const int64_t rest = solo->forward->best.column - j;
    return solo->grid.goal - (rest > 0 ? solo->forward->peaks[(rest - 1) / WM_STRIP] : 0);
}

/* A slot starts with a vector's worth of room for the cell above. */
static inline int64_t wm_solo_offset(const wm_solo *solo, int64_t entry) {
    return solo->bench->kernel->vector_bytes + entry * solo->lane_bytes;
}

/* The score in row i of the slot that holds column j. */
static inline int32_t wm_solo_score(const wm_solo *solo, const char *slot, int64_t i, int64_t j) {
    const void *lane = slot + wm_solo_offset(solo, i - wm_solo_first_row(solo, j));
    return (solo->lane_bytes == 2 ? *(const int16_t *)lane : *(const int32_t *)lane) -
           solo->column.range.zero;
}

#endif
