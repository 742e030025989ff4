/* The traceback reads only H. It carries the score of its state, and a step is right if it accounts for that
 * score exactly. So filling for a traceback costs no more than filling for a score.
 *
 * Only a *leaf* of columns is held at a time. A grid with more is filled again from checkpoints, which form a
 * stack: those of a stretch are dropped as the path passes them, and finer ones are made for the next. */
#include "align/cpu/small/path.h"

#include <assert.h>
#include <string.h>

#include "align/cpu/small/retrace.h"
#include "runtime/error.h"

/* With fewer columns in a leaf or checkpoints in a stretch, filling again would take too long. */
enum { LEAST_LEAF = 8, LEAST_PARTS = 2, MOST_PARTS = 32, MOST_CHECKPOINTS = 4 * MOST_PARTS };

/* Unless the scoring is plain, confining a grid reads all its letters, which does not pay with these few. */
enum { FEW_DIAGONALS = 64 };

/* Where the traceback is, and what it has written. */
typedef struct walker {
    const wm_scoring *scoring;
    const uint8_t *query, *target;
    int64_t i, j;
    uint32_t gap; /* the kind that it is in, or 0 */
    int64_t score;
    uint32_t run; /* the latest, or 0 */
    uint32_t *end;
    bool lost; /* no path has the score, which can be only if that came from a checkpoint */
} walker;

/* Matches and mismatches alternate too wildly for a branch. */
static inline void emit(walker *w, uint32_t op, int64_t length) {
    const uint32_t goes_on = WM_CIGAR_OP(w->run) == op;
    w->run = (w->run & -goes_on) | op;
    w->run += (uint32_t)length << 4;
    w->end += !goes_on;
    w->end[-1] = w->run;
}

static inline int32_t substitution(const walker *w, int64_t i, int64_t j) {
    return w->scoring->substitution[w->query[i - 1]][w->target[j - 1]];
}

static inline void step_diagonally(walker *w) {
    w->score -= substitution(w, w->i, w->j);
    const bool same = w->scoring->identical[w->query[--w->i]] >> w->target[--w->j] & 1U;
    emit(w, same ? WM_CIGAR_MATCH : WM_CIGAR_MISMATCH, 1);
}

/* If the main diagonal has the best score, each of its cells has too, and the traceback never leaves it. */
static bool walk_diagonal(walker *w) {
    if (w->i != w->j || w->gap) return false;
    walker trial = *w;
    while (trial.i > 0) step_diagonally(&trial);
    if (trial.score == 0) *w = trial;
    return trial.score == 0;
}

/* ---- Within a leaf ---- */

/* The solo's slots hold H from column `first` on. */
typedef struct leaf {
    const wm_solo *solo;
    int64_t first;
    const char *e; /* of the column after `first` */
} leaf;

static inline int64_t h_at(const leaf *l, int64_t i, int64_t j) {
    return wm_solo_score(l->solo, wm_solo_slot(l->solo, j - l->first), i, j);
}

/* Whether E has the walker's score. The gap cannot pass a cell whose H is below what E would be there. */
static bool is_deletion(const leaf *l, const walker *w) {
    int64_t e = w->score;
    for (int64_t j = w->j - 1; wm_solo_has(l->solo, w->i, j); j--) {
        if (j == l->first) return wm_solo_score(l->solo, l->e, w->i, j) == e;
        const int64_t h = h_at(l, w->i, j);
        if (h - w->scoring->gap_open == e) return true;
        e += w->scoring->gap_extend;
        if (h < e) break;
    }
    return false;
}

static inline void step_in_gap(const leaf *l, walker *w) {
    emit(w, w->gap, 1);
    if (w->gap == WM_CIGAR_DELETION)
        w->j--;
    else
        w->i--;
    w->lost = !wm_solo_has(l->solo, w->i, w->j);
    if (w->lost) return;
    const bool closes = h_at(l, w->i, w->j) - w->scoring->gap_open == w->score;
    w->score += closes ? w->scoring->gap_open : w->scoring->gap_extend;
    if (closes) w->gap = 0;
}

static void walk_leaf(const leaf *l, walker *shared) {
    walker w = *shared;
    while (w.i > 0 && w.j > l->first && !w.lost) {
        if (w.gap)
            step_in_gap(l, &w);
        else if (h_at(l, w.i - 1, w.j - 1) + substitution(&w, w.i, w.j) == w.score)
            step_diagonally(&w);
        else
            w.gap = is_deletion(l, &w) ? WM_CIGAR_DELETION : WM_CIGAR_INSERTION;
    }
    *shared = w;
}

/* ---- Checkpoints ---- */

/* Each has a slot of H and one of E. */
typedef struct checkpoints {
    int64_t count, columns[MOST_CHECKPOINTS];
    char *slots;
    int64_t capacity;
} checkpoints;

static char *top_of(const checkpoints *stack, const wm_solo *solo) {
    return stack->slots + (stack->count - 1) * 2 * solo->slot_bytes;
}

/* Saves column j, which is in slot 0. */
static wm_status push(checkpoints *stack, const wm_solo *solo, int64_t j) {
    const size_t size = (size_t)solo->slot_bytes;
    const wm_status status =
        wm_reserve(solo->bench->ctx, stack->count + 1, 2 * size, &stack->slots, &stack->capacity);
    if (status != WM_OK) return status;
    assert(stack->count < MOST_CHECKPOINTS);
    stack->columns[stack->count++] = j;
    memcpy(top_of(stack, solo), solo->slots, size);
    memcpy(top_of(stack, solo) + size, solo->e, size);
    return WM_OK;
}

/* Fills the columns after `from`, which is in slot 0, up to `to`. They go round the first `slots` slots. */
static wm_status advance(wm_solo *solo, int64_t from, int64_t to, int64_t slots) {
    wm_status status = WM_OK;
    for (int64_t j = from, before = 0; j < to && status == WM_OK;) {
        const int64_t slot = before + 1 < slots ? before + 1 : 0;
        wm_solo_fill(solo, ++j, wm_solo_slot(solo, before), wm_solo_slot(solo, slot));
        before = slot;
        status = wm_bench_poll(solo->bench, solo->column.count);
        if (status == WM_OK) status = wm_solo_glide(solo, &j, to, &before, slots);
    }
    return status;
}

/* Cuts the stretch between two columns into leaves, or into as many parts as the allowance has room for.
 * Steps are even, and so end in slot 0. */
static wm_status subdivide(checkpoints *stack, wm_solo *solo, int64_t from, int64_t to,
                           int64_t leaf_columns) {
    const int64_t parts = wm_clamp(solo->bench->allowance / 4 / solo->slot_bytes, LEAST_PARTS, MOST_PARTS);
    const int64_t step = wm_max(wm_round_up(wm_divide_up(to - from, parts), 2), leaf_columns / 2 * 2);
    wm_status status = WM_OK;
    for (; from + step < to && status == WM_OK; from += step) {
        status = advance(solo, from, from + step, 2);
        if (status == WM_OK) status = push(stack, solo, from + step);
    }
    return status;
}

/* Rows below the walker are of no more use, and so are left out. */
static wm_status walk_stretch(checkpoints *stack, wm_solo *solo, int64_t leaf_columns, walker *w) {
    const int64_t from = stack->columns[stack->count - 1];
    const char *saved = top_of(stack, solo);
    memcpy(solo->slots, saved, (size_t)solo->slot_bytes);
    memcpy(solo->e, saved + solo->slot_bytes, (size_t)solo->slot_bytes);
    solo->grid.rows = (int32_t)w->i;
    if (w->j - from > leaf_columns) return subdivide(stack, solo, from, w->j, leaf_columns);
    const wm_status status = advance(solo, from, w->j, leaf_columns + 1);
    if (status == WM_OK) walk_leaf(&(leaf){solo, from, saved + solo->slot_bytes}, w);
    stack->count--;
    if (!w->lost) return status;
    return wm_fail(solo->bench->ctx, WM_EINVAL, "internal error: no path has the score that was given");
}

/* Walks as far as row 0 or column 0. */
static wm_status walk_grid(wm_bench *bench, wm_grid grid, uint8_t begin_gap, walker *w) {
    if (bench->tables->plain || wm_grid_height(&grid) > FEW_DIAGONALS)
        wm_grid_confine_to_corner(bench->tables, &grid, begin_gap != 0);
    wm_solo solo;
    wm_solo_plan(&solo, bench, &grid, WM_GLOBAL, wm_grid_peak(bench->tables, &grid));
    const int64_t leaf_columns =
        wm_min(wm_max(bench->allowance / 2 / solo.slot_bytes, LEAST_LEAF), grid.columns);
    checkpoints stack;
    stack.count = stack.capacity = 0;
    stack.slots = NULL;
    wm_status status = wm_solo_begin(&solo, leaf_columns + 1, begin_gap);
    if (status == WM_OK) status = push(&stack, &solo, 0);
    while (status == WM_OK && w->i > 0 && w->j > 0) status = walk_stretch(&stack, &solo, leaf_columns, w);
    wm_free(stack.slots);
    return status;
}

/* ---- Whole paths ---- */

/* Puts a walker at the grid's last corner, with room in the list for all that it may write. */
static wm_status start_walk(const wm_bench *bench, const wm_grid *grid, wm_run_list *list, walker *w) {
    const int64_t most_runs = 2 * wm_min(grid->rows, grid->columns) + 1;
    const wm_status status =
        wm_reserve(bench->ctx, list->count + most_runs, sizeof(uint32_t), &list->runs, &list->capacity);
    if (status != WM_OK) return status;
    *w = (walker){bench->tables->scoring,
                  grid->query,
                  grid->target,
                  grid->rows,
                  grid->columns,
                  .score = grid->goal,
                  .end = list->runs + list->count};
    return WM_OK;
}

wm_status wm_trace_grid(wm_bench *bench, wm_grid grid, uint8_t begin_gap, uint8_t end_gap,
                        wm_run_list *list) {
    walker w;
    wm_status status = start_walk(bench, &grid, list, &w);
    if (status != WM_OK) return status;
    w.gap = end_gap;
    if (w.i > 0 && w.j > 0 && !walk_diagonal(&w)) status = walk_grid(bench, grid, begin_gap, &w);
    if (status != WM_OK) return status;
    if (w.j > 0) emit(&w, WM_CIGAR_DELETION, w.j);
    if (w.i > 0) emit(&w, WM_CIGAR_INSERTION, w.i);
    list->count = w.end - list->runs;
    return WM_OK;
}

static void walk_leg(walker *w, uint32_t op, int64_t length) {
    if (op == WM_CIGAR_MATCH) {
        for (; length > 0; length--) step_diagonally(w);
        return;
    }
    emit(w, op, length);
    if (op == WM_CIGAR_DELETION)
        w->j -= length;
    else
        w->i -= length;
}

wm_status wm_trace_after(const wm_solo *back, wm_grid box, wm_run_list *list) {
    uint32_t legs[WM_MOST_LEGS];
    const int count = back->bands ? wm_retrace(back, box.rows, box.columns, legs) : 0;
    if (count == 0) return wm_trace_grid(back->bench, box, 0, 0, list);
    walker w;
    const wm_status status = start_walk(back->bench, &box, list, &w);
    if (status != WM_OK) return status;
    for (int k = 0; k < count; k++) walk_leg(&w, WM_CIGAR_OP(legs[k]), WM_CIGAR_LENGTH(legs[k]));
    list->count = w.end - list->runs;
    return WM_OK;
}
