#include "blocks/expected.h"

#include "runtime/arithmetic.h"
#include "scoring/samples.h"

typedef struct filling {
    const wm_scoring *scoring;
    int32_t floor;
    const wm_block *block;
} filling;

int64_t prospect_of(const wm_block *block, int64_t i, int64_t j) {
    const int64_t prospect = wm_prospect(block->outlook, i, i, j, j), last = (block->rows - 1) / WM_STRIPE;
    if (!block->ceilings) return prospect;
    const int64_t own = wm_clamp((i - 1) / WM_STRIPE, 0, last), below = wm_min(i / WM_STRIPE, last);
    return wm_min(prospect, wm_min(block->ceilings[own], block->ceilings[below]));
}

bool on_diagonals(const wm_block *block, int64_t i, int64_t j) {
    return !block->banded || (block->diagonals.lowest <= j - i && j - i <= block->diagonals.highest);
}

static fact better(fact preferred, fact other) { return other.score > preferred.score ? other : preferred; }

static fact plus(fact s, int64_t step) { return (fact){s.score + step, s.label, s.firm}; }

/* What becomes of a state in cell (i, j). */
static fact in_cell(const filling *f, fact s, int64_t i, int64_t j) {
    const wm_block *block = f->block;
    if (s.score <= f->floor || !on_diagonals(block, i, j)) return (fact){f->floor, 0, false};
    s.firm = s.firm && i <= block->outlook.rows && j <= block->outlook.columns &&
             s.score + prospect_of(block, i, j) >= block->goal;
    return s;
}

static entry given(const filling *f, wm_edge edge, int64_t i, int64_t j) {
    const int64_t k = i + j - 1;
    const bool present = edge.begin <= k && k < edge.end;
    const wm_edge_cell cell =
        present ? edge.cells[k] : (wm_edge_cell){f->block->local ? 0 : f->floor, f->floor};
    const wm_edge_labels labels = present && f->block->labelled ? edge.labels[k] : (wm_edge_labels){0, 0};
    const fact h = in_cell(f, (fact){cell.h, labels.h, true}, i, j);
    return (entry){h, {cell.gap, labels.gap, h.firm}};
}

static int64_t substitution(const filling *f, int64_t i, int64_t j) {
    const int row = f->block->row_codes[i - 1], column = f->block->column_codes[j - 1];
    return f->block->transposed ? f->scoring->substitution[column][row]
                                : f->scoring->substitution[row][column];
}

/* A gap closes as soon as it can. */
static fact next_gap(const filling *f, fact h, fact gap) {
    return better(plus(h, -f->scoring->gap_open), plus(gap, -f->scoring->gap_extend));
}

/* Turns the entries above and to the left of cell (i, j) into its own. */
static void fill_cell(const filling *f, int64_t i, int64_t j, fact diagonal, entry *above, entry *left) {
    const fact along = in_cell(f, left->gap, i, j), down = in_cell(f, above->gap, i, j);
    fact h = better(plus(diagonal, substitution(f, i, j)),
                    f->block->transposed ? better(down, along) : better(along, down));
    if (f->block->local) h = better(h, (fact){0, 0, true});
    h = in_cell(f, h, i, j);
    *left = (entry){h, next_gap(f, h, along)};
    *above = (entry){h, next_gap(f, h, down)};
}

/* Cells come row by row. */
static void note_cell(expected *e, const wm_block *block, fact h, int32_t i, int32_t j) {
    peak *p = &e->peaks[(i - 1) / WM_STRIPE];
    p->of_all = wm_max(p->of_all, h.score);
    if (h.firm) p->of_firm = wm_max(p->of_firm, h.score);
    if (h.score > e->best.score || (h.score == e->best.score && !block->transposed && j < e->best.column))
        e->best = (wm_cell){(int32_t)h.score, i, j};
}

expected expect(const wm_scoring *scoring, int32_t floor, const wm_block *block) {
    const filling f = {scoring, floor, block};
    const int32_t rows = block->rows, columns = block->columns, stripes = (rows - 1) / WM_STRIPE + 1;
    expected e = {allocate(columns, sizeof(entry)),
                  allocate(rows, sizeof(entry)),
                  allocate(stripes, sizeof(peak)),
                  {INT32_MIN, 0, 0},
                  floor + wm_min(block->outlook.rows, block->outlook.columns) * block->outlook.gain};
    for (int32_t s = 0; s < stripes; s++) e.peaks[s] = (peak){INT32_MIN, INT32_MIN};
    for (int32_t j = 1; j <= columns; j++) e.bottom[j - 1] = given(&f, block->top, 0, j);

    fact corner = in_cell(&f, (fact){block->corner, block->corner_label, true}, 0, 0);
    for (int32_t i = 1; i <= rows; i++) {
        entry left = given(&f, block->left, i, 0);
        fact diagonal = corner;
        corner = left.h;
        for (int32_t j = 1; j <= columns; j++) {
            const fact above = e.bottom[j - 1].h;
            fill_cell(&f, i, j, diagonal, &e.bottom[j - 1], &left);
            note_cell(&e, block, left.h, i, j);
            diagonal = above;
        }
        e.right[i - 1] = left;
        e.right[i - 1].gap.firm = in_cell(&f, left.gap, i, columns + 1).firm;
    }
    for (int32_t j = 1; j <= columns; j++)
        e.bottom[j - 1].gap.firm = in_cell(&f, e.bottom[j - 1].gap, rows + 1, j).firm;
    return e;
}

void free_expected(expected *e) {
    free(e->bottom);
    free(e->right);
    free(e->peaks);
}
