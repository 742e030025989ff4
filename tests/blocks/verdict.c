/* The promises of align/block.h. */
#include "blocks/problem.h"
#include "runtime/arithmetic.h"
#include "support/check.h"

static void describe(const problem *p) {
    const wm_block *b = &p->given;
    fprintf(stderr, "%d x %d%s%s%s%s%s, goal %d, floor %d, corner %d, top %d to %d, left %d to %d\n", b->rows,
            b->columns, b->transposed ? ", transposed" : "", b->local ? ", local" : "",
            b->ends_anywhere ? ", ends anywhere" : "", b->labelled ? ", labelled" : "",
            b->ceilings ? ", ceilings" : "", b->goal, p->floor, b->corner, b->top.begin, b->top.end,
            b->left.begin, b->left.end);
    if (b->banded) fprintf(stderr, "diagonals %d to %d\n", b->diagonals.lowest, b->diagonals.highest);
}

#define REQUIRE(p, condition, ...) ((condition) ? (void)0 : (describe(p), FAIL(__VA_ARGS__)))

typedef struct place {
    const char *edge, *state;
    int32_t entry;
} place;

static void check_state(const problem *p, place at, fact wanted, int32_t score, int32_t label) {
    const int64_t least = wanted.firm ? wanted.score : p->floor;
    const int64_t most = wm_max(wanted.score, p->expected.from_floor);
    REQUIRE(p, least <= score && score <= most, "%s[%d].%s is %d, not %s%" PRId64, at.edge, at.entry,
            at.state, score, wanted.firm ? "" : "from the floor up to ", wanted.score);
    REQUIRE(p, !p->given.labelled || !wanted.firm || label == wanted.label, "%s[%d].%s has label %d, not %d",
            at.edge, at.entry, at.state, label, wanted.label);
}

/* Whether an entry holds what it did before the call, when the window of `old` was all that had been set. */
static bool is_untouched(wm_edge now, wm_edge old, int32_t k) {
    const bool was_set = old.begin <= k && k < old.end;
    const wm_edge_cell cell = was_set ? old.cells[k] : (wm_edge_cell){POISON, POISON};
    if (now.cells[k].h != cell.h || now.cells[k].gap != cell.gap) return false;
    if (!now.labels) return true;
    const wm_edge_labels labels = was_set ? old.labels[k] : (wm_edge_labels){POISON, POISON};
    return now.labels[k].h == labels.h && now.labels[k].gap == labels.gap;
}

static void check_edge(const problem *p, const wm_block *filled, bool bottom) {
    const char *name = bottom ? "bottom" : "right";
    const wm_edge in = bottom ? filled->top : filled->left, out = bottom ? filled->bottom : filled->right;
    const wm_edge given = bottom ? p->given.top : p->given.left;
    const entry *wanted = bottom ? p->expected.bottom : p->expected.right;
    const int32_t length = bottom ? filled->columns : filled->rows;
    const bool in_place = in.cells == out.cells;
    for (int32_t k = 0; k < length && !in_place; k++)
        REQUIRE(p, is_untouched(in, given, k), "entry %d of the edge across from %s has changed", k, name);
    if (!out.cells) return;

    REQUIRE(p, 0 <= out.begin && out.begin <= out.end && out.end <= length, "%s runs from %d to %d", name,
            out.begin, out.end);
    for (int32_t k = 0; k < length; k++) {
        if (k < out.begin || k >= out.end) {
            REQUIRE(p, !wanted[k].h.firm, "%s runs from %d to %d, but %d is alive", name, out.begin, out.end,
                    k);
            REQUIRE(p, is_untouched(out, in_place ? given : (wm_edge){0}, k),
                    "%s runs from %d to %d, but %d was written", name, out.begin, out.end, k);
            continue;
        }
        const wm_edge_labels labels = out.labels ? out.labels[k] : (wm_edge_labels){0, 0};
        fact h = wanted[k].h;
        if (filled->local) h.score = wm_max(h.score, 0); /* off the diagonals, as good as the floor */
        check_state(p, (place){name, "h", k}, h, out.cells[k].h, labels.h);
        check_state(p, (place){name, "gap", k}, wanted[k].gap, out.cells[k].gap, labels.gap);
    }
}

static void check_peaks(const problem *p, const wm_block *filled) {
    for (int32_t s = 0; filled->peaks && s * WM_STRIPE < filled->rows; s++) {
        const peak wanted = p->expected.peaks[s];
        const int64_t old = p->given.peaks[s], unreal = filled->local ? 0 : p->expected.from_floor;
        const int64_t least = wm_max(old, wanted.of_firm), most = wm_max(old, wm_max(wanted.of_all, unreal));
        REQUIRE(p, least <= filled->peaks[s] && filled->peaks[s] <= most,
                "peak %d is %d, not from %" PRId64 " to %" PRId64, s, filled->peaks[s], least, most);
    }
}

static void check_best(const problem *p, wm_cell best) {
    const wm_cell wanted = p->expected.best;
    if (wanted.score < p->given.goal)
        REQUIRE(p, best.score == INT32_MIN, "the best is %d, but nothing reaches the goal", best.score);
    else
        REQUIRE(p, best.score == wanted.score && best.row == wanted.row && best.column == wanted.column,
                "the best is %d at (%d, %d), not %d at (%d, %d)", best.score, best.row, best.column,
                wanted.score, wanted.row, wanted.column);
}

void check_problem(const problem *p, const wm_block *filled) {
    check_edge(p, filled, true);
    check_edge(p, filled, false);
    check_peaks(p, filled);
    if (filled->ends_anywhere) check_best(p, filled->best);
}
