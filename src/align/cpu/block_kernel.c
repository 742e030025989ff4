/* The recurrence of block.h, a cell at a time. */
#include "align/cpu/block_kernel.h"

#include "runtime/arithmetic.h"
#include "simd/simd.h"

typedef struct state {
    int32_t score, label;
} state;

static state better(state preferred, state other) {
    return other.score > preferred.score ? other : preferred;
}

static state after(const wm_tile *t, state s, int32_t step) {
    return (state){(int32_t)wm_max(s.score + step, t->floor), s.label};
}

static void fill_tile(wm_tile *t) {
    const int32_t open = t->scoring->gap_open, extend = t->scoring->gap_extend;
    state corner = {t->corner, t->corner_label};
    for (int32_t j = 0; j < t->columns; j++) {
        const wm_edge_labels top = t->row_labels ? t->row_labels[j] : (wm_edge_labels){0};
        state diagonal = corner, h = corner, f = {t->row[j].gap, top.gap};
        corner = (state){t->row[j].h, top.h};
        for (int32_t i = 0; i < t->rows; i++) {
            const wm_edge_labels left = t->row_labels ? t->column_labels[i] : (wm_edge_labels){0};
            const int a = t->row_codes[i], b = t->column_codes[j];
            state e = {t->column[i].gap, left.gap};
            h = after(t, diagonal, t->scoring->substitution[t->transposed ? b : a][t->transposed ? a : b]);
            h = better(h, t->transposed ? better(f, e) : better(e, f));
            if (t->local && h.score < 0) h.score = 0;
            if (!wm_on_diagonals(t->diagonals, i, j)) h.score = e.score = f.score = t->floor;
            e = better(after(t, h, -open), after(t, e, -extend));
            f = better(after(t, h, -open), after(t, f, -extend));
            diagonal = (state){t->column[i].h, left.h};
            t->column[i] = (wm_edge_cell){h.score, e.score};
            if (t->row_labels) t->column_labels[i] = (wm_edge_labels){h.label, e.label};
            const wm_cell cell = {h.score, i + 1, j + 1};
            if (h.score > t->peak) t->peak = h.score;
            if (wm_cell_ranks_before(cell, t->best, t->transposed)) t->best = cell;
        }
        t->row[j] = (wm_edge_cell){h.score, f.score};
        if (t->row_labels) t->row_labels[j] = (wm_edge_labels){h.label, f.label};
    }
}

const wm_block_kernel WM_SIMD_NAME(wm_block_kernel) = {fill_tile};
