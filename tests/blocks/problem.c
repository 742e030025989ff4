#include "blocks/problem.h"

#include "runtime/arithmetic.h"
#include "scoring/samples.h"

/* The matrix that the block is cut from begins up to this far above it and to its left. */
enum { MOST_LEAD = 40 };

typedef struct maker {
    const wm_scoring *scoring;
    recipe recipe;
    uint64_t *random;
    int32_t floor;
    int32_t lead_rows, lead_columns;
    int64_t origin; /* the score with which paths begin */
    bool free_top, free_left;
} maker;

static int32_t between(const maker *m, int64_t low, int64_t high) {
    return (int32_t)random_between(m->random, low, high);
}

static int64_t worst_step(const wm_scoring *scoring) {
    return scoring->gap_open + wm_max(scoring->highest, -scoring->lowest);
}

int32_t floor_of(const wm_scoring *scoring) {
    return (int32_t)(INT32_MIN + WM_MARGIN_STEPS * worst_step(scoring));
}

static int64_t highest_allowed(const maker *m) {
    return INT32_MAX - WM_MARGIN_STEPS * worst_step(m->scoring) - 1;
}

static int32_t in_range(const maker *m, int64_t score) {
    return (int32_t)wm_clamp(score, m->floor, highest_allowed(m));
}

/* ---- Edges ---- */

static wm_edge new_edge(int32_t length, bool labelled) {
    const wm_edge edge = {allocate(length, sizeof(wm_edge_cell)),
                          labelled ? allocate(length, sizeof(wm_edge_labels)) : NULL, 0, length};
    for (int32_t k = 0; k < length; k++) edge.cells[k] = (wm_edge_cell){POISON, POISON};
    for (int32_t k = 0; k < length && labelled; k++) edge.labels[k] = (wm_edge_labels){POISON, POISON};
    return edge;
}

static void free_edge(wm_edge edge) {
    free(edge.cells);
    free(edge.labels);
}

static wm_edge copy_of(wm_edge edge, int32_t length) {
    wm_edge copy = new_edge(length, edge.labels);
    copy.begin = edge.begin;
    copy.end = edge.end;
    for (int32_t k = edge.begin; k < edge.end; k++) copy.cells[k] = edge.cells[k];
    for (int32_t k = edge.begin; k < edge.end && edge.labels; k++) copy.labels[k] = edge.labels[k];
    return copy;
}

/* Row 0 or column 0 of the matrix. */
static wm_edge border(const maker *m, const wm_block *matrix, bool top) {
    const int32_t length = top ? matrix->columns : matrix->rows;
    const int64_t open = m->scoring->gap_open;
    const wm_edge edge = new_edge(length, false);
    for (int64_t k = 0; k < length; k++) {
        int64_t h = m->origin - ((top ? m->free_top : m->free_left) ? 0 : open + k * m->scoring->gap_extend);
        if (matrix->local) h = wm_max(h, 0);
        if (!on_diagonals(matrix, top ? 0 : k + 1, top ? k + 1 : 0)) h = m->floor;
        edge.cells[k] = (wm_edge_cell){in_range(m, h), in_range(m, h - open)};
    }
    return edge;
}

/* Fills the matrix as far as the block's top or left edge, and gives that. It also sets the corner. */
static wm_edge inner_edge(const maker *m, wm_block *block, bool top) {
    const int32_t skipped = top ? m->lead_columns : m->lead_rows, length = top ? block->columns : block->rows;
    wm_block matrix = *block;
    matrix.row_codes -= m->lead_rows;
    matrix.column_codes -= m->lead_columns;
    matrix.rows = m->lead_rows + (top ? 0 : length);
    matrix.columns = m->lead_columns + (top ? length : 0);
    matrix.diagonals.lowest += m->lead_columns - m->lead_rows;
    matrix.diagonals.highest += m->lead_columns - m->lead_rows;
    matrix.labelled = false;
    matrix.corner = in_range(m, m->origin);
    matrix.top = border(m, &matrix, true);
    matrix.left = border(m, &matrix, false);

    expected e = expect(m->scoring, m->floor, &matrix);
    const entry *entries = (top ? e.bottom : e.right) + skipped;
    block->corner = in_range(m, skipped ? entries[-1].h.score : m->origin);
    const wm_edge edge = new_edge(length, block->labelled);
    for (int32_t k = 0; k < length; k++) {
        edge.cells[k] = (wm_edge_cell){in_range(m, entries[k].h.score), in_range(m, entries[k].gap.score)};
        if (edge.labels) edge.labels[k] = (wm_edge_labels){between(m, INT32_MIN, INT32_MAX), top ? k : ~k};
    }
    free_expected(&e);
    free_edge(matrix.top);
    free_edge(matrix.left);
    return edge;
}

/* Lowers some stretches of an edge, by a little or by a lot, and narrows its window. */
static void roughen(const maker *m, wm_edge *edge, bool local) {
    static const int64_t drops[] = {3, 100, 20000, 40000, 65536, 1000000, UINT32_MAX};
    for (int32_t holes = between(m, 0, 4); holes > 0; holes--) {
        const int64_t drop = PICK(m->random, drops), begin = between(m, 0, edge->end);
        for (int64_t k = begin, end = between(m, begin, edge->end); k < end; k++) {
            wm_edge_cell *cell = &edge->cells[k];
            const int64_t cut = local ? wm_clamp(cell->h, 0, drop) : drop;
            *cell = (wm_edge_cell){in_range(m, cell->h - cut), in_range(m, cell->gap - cut)};
        }
    }
    if (one_in(m->random, 2)) edge->begin = between(m, 0, edge->end);
    if (one_in(m->random, 2))
        edge->end = one_in(m->random, 3) ? edge->begin : between(m, edge->begin, edge->end);
}

static bool is_dead(const wm_block *block, bool top, int32_t k) {
    const int32_t i = top ? 0 : k + 1, j = top ? k + 1 : 0;
    return (top ? block->top : block->left).cells[k].h + prospect_of(block, i, j) < block->goal;
}

static void trim(wm_block *block, bool top) {
    wm_edge *edge = top ? &block->top : &block->left;
    while (edge->begin < edge->end && is_dead(block, top, edge->begin)) edge->begin++;
    while (edge->begin < edge->end && is_dead(block, top, edge->end - 1)) edge->end--;
}

/* ---- The rest of a block ---- */

/* A copy of `model` with a substitution or a short gap here and there. */
static char *close_relative(const maker *m, const char *letters, const char *model, int32_t length) {
    char *text = random_text(m->random, letters, length);
    const int64_t model_length = (int64_t)strlen(model);
    for (int64_t from = 0, to = 0; from < model_length && to < length; from++, to++) {
        if (!one_in(m->random, 100)) text[to] = model[from];
        if (one_in(m->random, 300)) *(one_in(m->random, 2) ? &from : &to) += between(m, 1, 20);
    }
    return text;
}

static void choose_letters(const maker *m, problem *p) {
    const char *letters = random_letters(m->random, m->scoring->alphabet);
    const int32_t columns = m->lead_columns + m->recipe.columns;
    p->row_text = random_text(m->random, letters, m->lead_rows + m->recipe.rows);
    p->column_text = m->recipe.corridor || one_in(m->random, 4)
                         ? close_relative(m, letters, p->row_text, columns)
                         : random_relative(m->random, letters, p->row_text, columns);
    p->given.row_codes = encode(p->row_text).codes + m->lead_rows;
    p->given.column_codes = encode(p->column_text).codes + m->lead_columns;
}

static void choose_band(const maker *m, wm_block *block) {
    static const int32_t radii[] = {0, 1, 5, 40, 300, 1000};
    const int32_t rows = block->rows, columns = block->columns;
    const int32_t middle =
        one_in(m->random, 3) ? between(m, -rows - 2, columns + 2) : m->lead_rows - m->lead_columns;
    const int32_t below = PICK(m->random, radii), above = PICK(m->random, radii);
    block->diagonals.lowest = middle - between(m, 0, below);
    block->diagonals.highest = middle + between(m, 0, above);
    block->banded = block->diagonals.lowest > -rows || block->diagonals.highest < columns;
}

static void choose_kind(const maker *m, wm_block *block) {
    const int32_t kind = m->recipe.from_zero ? 5 : between(m, 0, 5);
    block->transposed = one_in(m->random, 2);
    block->labelled = kind <= 1;
    block->local = kind >= 4;
    block->ends_anywhere = kind == 3 || (block->local && !one_in(m->random, 8));
    if (one_in(m->random, 4)) choose_band(m, block);

    const bool free_end = block->local || block->ends_anywhere, last = one_in(m->random, 2);
    block->outlook.rows = block->rows + (last ? 0 : between(m, 0, 300));
    block->outlook.columns = block->columns + (last ? 0 : between(m, 0, 300));
    block->outlook.gain = (int32_t)wm_max(m->scoring->highest, 0);
    block->outlook.row_cost = free_end || one_in(m->random, 4) ? 0 : m->scoring->gap_extend;
    block->outlook.column_cost = free_end || one_in(m->random, 4) ? 0 : m->scoring->gap_extend;
}

static int64_t choose_origin(const maker *m, const wm_block *block) {
    const int64_t letters = wm_min(block->outlook.rows, block->outlook.columns) + MOST_LEAD;
    const int64_t most_gain = letters * block->outlook.gain;
    if (m->recipe.from_zero) return one_in(m->random, 4) ? between(m, 0, 255) : 0;
    if (m->recipe.extreme && (block->local || one_in(m->random, 2))) return highest_allowed(m) - most_gain;
    if (m->recipe.extreme) return m->floor + most_gain + between(m, 1, 300 * worst_step(m->scoring) + 1);
    return one_in(m->random, 2) ? 0
                                : between(m, block->local ? 0 : -100000, one_in(m->random, 2) ? 500 : 100000);
}

/* The highest goal that leaves something alive on the far edges, or the best score if paths end anywhere. */
static int64_t highest_goal(const wm_block *block, const expected *e) {
    int64_t goal = e->best.score;
    if (block->ends_anywhere) return goal;
    goal = INT32_MIN;
    for (int32_t k = 0; k < block->columns; k++)
        goal = wm_max(goal, e->bottom[k].h.score + prospect_of(block, block->rows, k + 1));
    for (int32_t k = 0; k < block->rows; k++)
        goal = wm_max(goal, e->right[k].h.score + prospect_of(block, k + 1, block->columns));
    return goal;
}

/* They let each stripe keep what is within a few steps of its peak. */
static void choose_ceilings(const maker *m, problem *p, const expected *e) {
    const int32_t stripes = (p->given.rows - 1) / WM_STRIPE + 1;
    p->given.ceilings = p->ceilings = allocate(stripes, sizeof *p->ceilings);
    for (int32_t s = 0; s < stripes; s++) {
        const int64_t start = s ? wm_min(e->peaks[s - 1].of_all, e->peaks[s].of_all) : p->given.corner;
        const int64_t ceiling = p->given.goal - start + between(m, 0, 30) * worst_step(m->scoring);
        p->ceilings[s] = (int32_t)wm_clamp(ceiling, p->given.ends_anywhere ? 0 : INT32_MIN, INT32_MAX);
    }
}

static void choose_goal(const maker *m, problem *p) {
    static const int64_t slacks[] = {0, 0, 1, 10, 10, 100, 1000, INT32_MAX, -1};
    wm_block *block = &p->given;
    expected e = expect(m->scoring, m->floor, block);
    const int64_t slack = m->recipe.corridor ? between(m, 0, 10) : PICK(m->random, slacks);
    const int64_t goal = highest_goal(block, &e) - slack * wm_max(worst_step(m->scoring) / 4, 1);
    block->goal = (int32_t)wm_clamp(goal, block->local ? 1 : e.from_floor + 1, highest_allowed(m));
    if (one_in(m->random, m->recipe.corridor ? 2 : 5) && !block->ends_anywhere) choose_ceilings(m, p, &e);
    free_expected(&e);
}

/* An edge of results is in the place of the given one, or in its own, or not wanted. */
static wm_edge result_edge(const maker *m, wm_edge given, int32_t length) {
    const int32_t way = between(m, 0, 6);
    wm_edge edge = way == 0 ? (wm_edge){0} : way <= 3 ? given : new_edge(length, given.labels);
    edge.begin = edge.end = POISON;
    return edge;
}

static void prepare_for_back_end(const maker *m, problem *p) {
    wm_block *block = &p->block;
    *block = p->given;
    block->top = copy_of(p->given.top, block->columns);
    block->left = copy_of(p->given.left, block->rows);
    block->bottom = result_edge(m, block->top, block->columns);
    block->right = result_edge(m, block->left, block->rows);
    block->best = (wm_cell){POISON, POISON, POISON};
    if (one_in(m->random, 2)) return;
    const int32_t stripes = (block->rows - 1) / WM_STRIPE + 1;
    p->given.peaks = allocate(stripes, sizeof *block->peaks);
    block->peaks = allocate(stripes, sizeof *block->peaks);
    for (int32_t s = 0; s < stripes; s++) {
        const int64_t near = p->expected.peaks[s].of_all + between(m, -2, 2);
        block->peaks[s] = p->given.peaks[s] = one_in(m->random, 4) ? in_range(m, near) : INT32_MIN;
    }
}

problem make_problem(const wm_scoring *scoring, recipe r, uint64_t *random) {
    maker m = {.scoring = scoring, .recipe = r, .random = random, .floor = floor_of(scoring)};
    problem p = {.given = {.rows = r.rows, .columns = r.columns}, .floor = m.floor};
    wm_block *block = &p.given;
    if (!one_in(random, 3)) {
        m.lead_rows = between(&m, 1, MOST_LEAD);
        m.lead_columns = between(&m, 1, MOST_LEAD);
    }
    m.free_top = one_in(random, 3);
    m.free_left = one_in(random, 3);
    choose_letters(&m, &p);
    choose_kind(&m, block);
    m.origin = choose_origin(&m, block);
    block->top = inner_edge(&m, block, true);
    block->left = inner_edge(&m, block, false);
    if (!on_diagonals(block, 0, 0)) block->corner = m.floor;
    block->corner_label = between(&m, INT32_MIN, INT32_MAX);
    if (r.rough) {
        roughen(&m, &block->top, block->local);
        roughen(&m, &block->left, block->local);
    }
    choose_goal(&m, &p);
    if (!one_in(random, 3)) trim(block, true);
    if (!one_in(random, 3)) trim(block, false);

    /* What must come out is judged by the highest goal that a back end may take. */
    wm_block judged = *block;
    p.expected = expect(scoring, m.floor, &judged);
    if (block->ends_anywhere && p.expected.best.score > judged.goal) {
        judged.goal = p.expected.best.score;
        free_expected(&p.expected);
        p.expected = expect(scoring, m.floor, &judged);
    }
    prepare_for_back_end(&m, &p);
    return p;
}

void free_problem(problem *p) {
    if (p->block.bottom.cells != p->block.top.cells) free_edge(p->block.bottom);
    if (p->block.right.cells != p->block.left.cells) free_edge(p->block.right);
    free_edge(p->block.top);
    free_edge(p->block.left);
    free_edge(p->given.top);
    free_edge(p->given.left);
    free(p->block.peaks);
    free(p->given.peaks);
    free(p->ceilings);
    free(p->row_text);
    free(p->column_text);
    free_expected(&p->expected);
}
