/* The solo kernel for one width, given VECTOR, LANE and LOAD_SCORES. */

#define LANES ((int)(sizeof(VECTOR) / sizeof(LANE)))
#define V(operation) WM_JOIN(VECTOR, operation)

static int32_t WM_JOIN(fill, VECTOR)(const wm_column *column) {
    const int32_t gap_open = column->scoring->gap_open, gap_extend = column->scoring->gap_extend;
    const VECTOR open = V(splat)((LANE)gap_open), extend = V(splat)((LANE)gap_extend);
    const VECTOR floor = V(splat)((LANE)column->range.floor), ramp = V(load)(column->ramp);
    const VECTOR descent = V(add)(ramp, V(sub)(open, extend)), step = V(splat)((LANE)(LANES * gap_extend));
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
            best = V(max)(best, (VECTOR)vu8_select(within, (vu8)x, (vu8)floor));
            return V(running_max)(best)[LANES - 1];
        }
        V(store)(out + i, h);
        V(store)(next_e + i, right);
        best = V(max)(best, x);
        carry = V(sub)(V(max)(carry, V(last)(p)), step);
    }
}

#undef V
#undef LANES
#undef LOAD_SCORES
#undef LANE
#undef VECTOR
