/* The solo kernel for one width, given VECTOR, LANE and LOAD_SCORES. */

#define LANES ((int)(sizeof(VECTOR) / sizeof(LANE)))
#define V(operation) WM_JOIN(VECTOR, operation)

/* The column's highest H is in some lane of the result. */
WM_INLINE VECTOR WM_JOIN(fill_column, VECTOR)(const wm_column *column, VECTOR ramp) {
    const VECTOR open = V(splat)((LANE)column->gap_open), extend = V(splat)((LANE)column->gap_extend);
    const VECTOR floor = V(splat)((LANE)column->range.floor), descent = V(add)(ramp, V(sub)(open, extend));
    const VECTOR step = V(splat)((LANE)(LANES * column->gap_extend));
    const LANE *const diagonal = column->diagonal, *const e = column->e;
    LANE *const out = column->h, *const next_e = column->next_e;
    const int16_t *const scores = column->scores;
    const int64_t count = column->count;

    VECTOR carry = V(sub)(V(splat)((LANE)column->above), extend), best = floor;
    for (int64_t i = 0;; i += LANES) {
        const VECTOR left = V(load)(e + i);
        const VECTOR x = V(max)(V(add)(V(load)(diagonal + i), LOAD_SCORES(scores + i)), V(max)(left, floor));
        const VECTOR p = V(running_max)(V(add)(x, ramp));
        const VECTOR h = V(max)(x, V(sub)(V(max)(p, carry), descent));
        const VECTOR right = V(max)(V(sub)(left, extend), V(sub)(h, open));
        if (count - i < LANES) {
            const vu8_mask within = vu8_first((count - i) * (int64_t)sizeof(LANE));
            V(store)(out + i, h);
            V(store)(next_e + i, (VECTOR)vu8_select(within, (vu8)right, (vu8)floor));
            return V(max)(best, (VECTOR)vu8_select(within, (vu8)x, (vu8)floor));
        }
        V(store)(out + i, h);
        V(store)(next_e + i, right);
        best = V(max)(best, x);
        carry = V(sub)(V(max)(carry, V(last)(p)), step);
    }
}

static int32_t WM_JOIN(fill, VECTOR)(const wm_column *column) {
    return V(running_max)(WM_JOIN(fill_column, VECTOR)(column, V(load)(column->ramp)))[LANES - 1];
}

static int64_t WM_JOIN(glide, VECTOR)(wm_solo *shared, int64_t j, int64_t to, int64_t slot, int64_t slots) {
    const wm_solo solo = *shared;
    wm_column column = solo.column;
    const VECTOR ramp = V(load)(column.ramp);
    const int64_t height = wm_grid_height(&solo.grid);
    const int32_t surcharge = column.gap_open - column.gap_extend, zero = column.range.zero;
    const VECTOR goal = V(splat)((LANE)(solo.forward ? zero + solo.grid.goal : 0));
    LANE *h = (LANE *)wm_solo_slot(&solo, slot) + LANES, *e = (LANE *)solo.e, *next_e = (LANE *)solo.old_e;
    column.above = column.range.floor;
    for (; j < to && solo.profiled_letters >> solo.grid.target[j] & 1U; j++) {
        const int64_t skipped = j - solo.grid.diagonals.highest;
        slot = slot + 1 < slots ? slot + 1 : 0;
        column.count = wm_min(height, solo.grid.rows - skipped);
        column.scores = solo.profile + solo.grid.target[j] * solo.profile_stride + skipped;
        column.diagonal = h;
        column.h = h = (LANE *)wm_solo_slot(&solo, slot) + LANES;
        column.e = e + LANES + 1;
        column.next_e = next_e + LANES;
        const VECTOR best = WM_JOIN(fill_column, VECTOR)(&column, ramp);
        if (solo.forward) {
            const int32_t least = wm_solo_least(&solo, j + 1);
            if (h[0] - zero >= least - surcharge || h[column.count - 1] - zero >= least) break;
            if (vi64_any((vi64)(best == goal))) break;
        }
        LANE *const spare = e;
        e = next_e;
        next_e = spare;
    }
    shared->e = (char *)e;
    shared->old_e = (char *)next_e;
    return j;
}

#undef V
#undef LANES
#undef LOAD_SCORES
#undef LANE
#undef VECTOR
