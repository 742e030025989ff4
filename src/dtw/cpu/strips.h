/* A flight's matrices are filled in strips of a few rows, which stay in registers. Each row runs one column
 * behind the row above, so that the cells of a step do not wait for one another:
 *
 *                step t
 *   row i      . . . X      column t
 *   row i + 1  . . X        column t - 1
 *   row i + 2  . X          column t - 2
 *
 * A step that has a cell outside some lane's band is *walled*: it adds 0 or infinity to each cell. Steps that
 * overhang the matrix do no harm: cells on its left are infinite, and those on its right feed none of it.
 *
 * Under a limit, a cell is *dead* if it and the rest of its path pass the limit in every lane. Dead cells at
 * the ends of a row count as infinite (Herrmann and Webb, 2021), and a row that is all dead ends the work. */
#ifndef WM_DTW_CPU_STRIPS_H
#define WM_DTW_CPU_STRIPS_H

#include "dtw/cpu/flight.h"
#include "simd/simd.h"

/* Four rows hide the latency of a cell. Eight halve the traffic with the cache, but overhang a band more. */
enum {
    STRIP = 4,
    TALL_STRIP = VECTOR_REGISTERS >= 32 ? WM_TALLEST_STRIP : STRIP,
    LEAST_TALL_WIDTH = 256,
    WALL_MARGIN = 2 * WM_TALLEST_STRIP,
    STEPS_BETWEEN_LOOKS = 8 /* for life, once past the living cells of the row above */
};

/* How far a flight has come. */
typedef struct course {
    wm_band any, all; /* the diagonals that any lane uses, and those that need no wall */
    bool pruned;
    double limit;
    int64_t row;        /* the next to fill */
    int64_t begin, end; /* the columns of the row above that count */
} course;

static course course_of(const wm_flight *flight, double limit) {
    course c = {.any = wm_flight_band(flight),
                .all = {INT32_MIN, INT32_MAX},
                .pruned = limit < INFINITY,
                .limit = limit};
    if (flight->rules->radius >= wm_min(flight->a.longest, flight->b.longest) - 1) return c;
    c.all = c.any;
    for (int lane = 0; !wm_flight_is_even(flight) && lane < flight->b.count; lane++) {
        const wm_band band = wm_lane_band(flight, lane);
        c.all = (wm_band){(int32_t)wm_max(c.all.lowest, band.lowest),
                          (int32_t)wm_min(c.all.highest, band.highest)};
    }
    return c;
}

/* Whether walls must be raised: not without a band, nor for another even flight of the same shape. */
static bool needs_new_walls(wm_flight *flight, const course *c) {
    if (c->all.lowest == INT32_MIN) return false;
    const bool even = wm_flight_is_even(flight);
    if (even && flight->walled_rows == flight->a.longest && flight->walled_columns == flight->b.longest)
        return false;
    flight->walled_rows = even ? flight->a.longest : 0;
    flight->walled_columns = flight->b.longest;
    return true;
}

/* The next number of rows at which a lane's matrix ends. */
static int64_t next_landing(const wm_wing *a, int64_t row) {
    int64_t next = a->longest;
    for (int lane = 0; lane < a->count; lane++)
        if (a->lengths[lane] > row) next = wm_min(next, a->lengths[lane]);
    return next;
}

static int strip_height(const wm_flight *flight, const course *c, int64_t rows_left) {
    const bool wide = wm_min(c->any.highest - c->any.lowest, flight->b.longest) >= LEAST_TALL_WIDTH;
    if (rows_left >= TALL_STRIP && wide && flight->rules->channels == 1) return TALL_STRIP;
    return rows_left >= STRIP ? STRIP : 1;
}

#endif
