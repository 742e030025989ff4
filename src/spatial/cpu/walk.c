/* A visit has up to 32 windows and 32 children, and tests one box against all those of the other side at
 * once. It goes through whichever side has fewer that can still meet anything: near the root that is the one
 * or two children that meet the run's hull, and among sparse windows it is the one or two that are active. */
#include "spatial/cpu/walk.h"

#include "runtime/arithmetic.h"
#include "simd/real.h"

enum { TEST_NANOSECONDS = 10, LISTED_AT_ONCE = 4 };

/* WM_FANOUT consecutive boxes. */
typedef struct group {
    const double *xmin, *ymin, *xmax, *ymax;
    int64_t first;
} group;

WM_INLINE group group_at(const wm_boxes *boxes, int64_t number) {
    const int64_t first = number * WM_FANOUT;
    return (group){boxes->xmin + first, boxes->ymin + first, boxes->xmax + first, boxes->ymax + first, first};
}

WM_INLINE wm_box member(const group *g, int i) {
    return wm_make_box(g->xmin[i], g->ymin[i], g->xmax[i], g->ymax[i]);
}

WM_INLINE int count_bits(uint32_t bits) { return __builtin_popcount(bits); }
WM_INLINE int first_bit(uint32_t bits) { return __builtin_ctz(bits); }

/* A bit for each box that starts at or before `start`, and ends at or after `end`. */
WM_INLINE uint32_t spanning(const group *g, wm_xy start, wm_xy end) {
    uint32_t bits = 0;
    WM_UNROLL for (int i = 0; i < WM_FANOUT; i += VF64_LANES) {
        const vf64_mask starts = vf64_at_most(vf64_load(g->xmin + i), vf64_splat(start.x)) &
                                 vf64_at_most(vf64_load(g->ymin + i), vf64_splat(start.y));
        const vf64_mask ends = vf64_at_most(vf64_splat(end.x), vf64_load(g->xmax + i)) &
                               vf64_at_most(vf64_splat(end.y), vf64_load(g->ymax + i));
        bits |= vf64_bits(starts & ends) << i;
    }
    return bits;
}

WM_INLINE uint32_t meeting(const group *g, wm_box box) {
    return spanning(g, (wm_xy){box.xmax, box.ymax}, (wm_xy){box.xmin, box.ymin});
}

WM_INLINE uint32_t covering(const group *g, wm_box box) {
    return spanning(g, (wm_xy){box.xmin, box.ymin}, (wm_xy){box.xmax, box.ymax});
}

WM_INLINE wm_box hull_of(const group *g) {
    vf64 xmin = vf64_splat(INFINITY), ymin = xmin, xmax = vf64_splat(-INFINITY), ymax = xmax;
    WM_UNROLL for (int i = 0; i < WM_FANOUT; i += VF64_LANES) {
        const vf64 x = vf64_load(g->xmin + i);
        const vf64_mask present = vf64_equal(x, x);
        xmin = vf64_select(present, vf64_min(xmin, x), xmin);
        ymin = vf64_select(present, vf64_min(ymin, vf64_load(g->ymin + i)), ymin);
        xmax = vf64_select(present, vf64_max(xmax, vf64_load(g->xmax + i)), xmax);
        ymax = vf64_select(present, vf64_max(ymax, vf64_load(g->ymax + i)), ymax);
    }
    wm_box hull = wm_empty_box();
    WM_UNROLL for (int i = 0; i < VF64_LANES; i++) {
        hull = wm_enclose(hull, wm_make_box(xmin[i], ymin[i], xmax[i], ymax[i]));
    }
    return hull;
}

/* The two sides of a visit, with a bit for each box that may meet one of the other side. */
typedef struct sides {
    group windows, children;
    uint32_t active, near;
} sides;

WM_INLINE bool goes_by_window(const sides *s) { return count_bits(s->active) <= count_bits(s->near); }

/* Lists word + i * step for each bit i. Writing a few too many saves mispredicted branches. */
WM_INLINE uint64_t *list_bits(uint64_t *to, uint32_t bits, uint64_t word, uint64_t step) {
    uint64_t *const end = to + count_bits(bits);
    if (bits == UINT32_MAX) {
        for (uint64_t i = 0; i < WM_FANOUT; i++) to[i] = word + i * step;
        return end;
    }
    uint64_t rest = bits | (uint64_t)UINT32_MAX << 32;
    do {
        WM_UNROLL for (int i = 0; i < LISTED_AT_ONCE; i++) {
            *to++ = word + (uint64_t)__builtin_ctzll(rest) * step;
            rest &= rest - 1;
        }
    } while (to < end);
    return end;
}

WM_INLINE void list_entries(const sides *s, wm_descent *walk) {
    const uint64_t first = wm_word((uint32_t)s->windows.first, (uint32_t)s->children.first);
    uint64_t *const start = walk->words + walk->listed, *to = start;
    if (goes_by_window(s)) {
        for (uint32_t rest = s->active; rest; rest &= rest - 1) {
            const int w = first_bit(rest);
            const uint32_t met = meeting(&s->children, member(&s->windows, w));
            to = list_bits(to, met, first + wm_word((uint32_t)w, 0), wm_word(0, 1));
        }
    } else {
        for (uint32_t rest = s->near; rest; rest &= rest - 1) {
            const int c = first_bit(rest);
            const uint32_t met = meeting(&s->windows, member(&s->children, c)) & s->active;
            to = list_bits(to, met, first + wm_word(0, (uint32_t)c), wm_word(1, 0));
        }
    }
    walk->listed += to - start;
    walk->effort += to - start;
}

WM_INLINE void tally_entries(const sides *s, wm_descent *walk) {
    for (uint32_t rest = s->near ? s->active : 0; rest; rest &= rest - 1) {
        const int w = first_bit(rest);
        walk->tallies[w] += count_bits(meeting(&s->children, member(&s->windows, w)));
    }
}

/* Gives a bit for each child that any active window meets. */
WM_INLINE uint32_t children_met(const sides *s) {
    uint32_t met = 0;
    for (uint32_t rest = s->active; rest; rest &= rest - 1)
        met |= meeting(&s->children, member(&s->windows, first_bit(rest)));
    return met;
}

/* Credits the windows that cover a box with all the entries below it, and gives the others. */
WM_INLINE uint32_t tally_covering(const wm_pack *tree, const group *windows, wm_visit v, wm_descent *walk) {
    const uint32_t whole = covering(windows, wm_box_at(&tree->level[v.level], v.box)) & v.active;
    const int64_t full = INT64_C(1) << (WM_FANOUT_BITS * v.level);
    const int64_t entries = wm_min(full, tree->level[0].count - v.box * full);
    for (uint32_t rest = whole; rest; rest &= rest - 1) walk->tallies[first_bit(rest)] += entries;
    return v.active & ~whole;
}

/* The first child ends up on top. */
WM_INLINE void push_children(const wm_pack *tree, const sides *s, wm_visit parent, wm_descent *walk,
                             bool tallying) {
    uint32_t rest = 2 * count_bits(s->active) < count_bits(s->near) ? children_met(s) : s->near;
    walk->effort += (int64_t)TEST_NANOSECONDS * count_bits(rest);
    while (rest) {
        const int c = WM_FANOUT - 1 - __builtin_clz(rest);
        rest ^= 1U << c;
        wm_visit child = {parent.run, parent.level - 1, (int32_t)s->children.first + c,
                          meeting(&s->windows, member(&s->children, c)) & s->active};
        if (tallying && child.active) child.active = tally_covering(tree, &s->windows, child, walk);
        walk->stack[walk->depth] = child;
        walk->depth += child.active != 0;
    }
}

WM_INLINE void make_visits(const wm_box_query *query, wm_descent *walk, int64_t most_effort, bool tallying) {
    const group windows = group_at(&query->windows, walk->stack[0].run);
    const wm_box hull = hull_of(&windows);
    while (walk->depth > 0 && walk->effort < most_effort && walk->listed < WM_WALK_WORDS) {
        const wm_visit v = walk->stack[--walk->depth];
        const group children = group_at(&query->tree->level[v.level - 1], v.box);
        const sides s = {windows, children, v.active, meeting(&children, hull)};
        walk->effort += TEST_NANOSECONDS * (1 + wm_min(count_bits(s.active), count_bits(s.near)));
        if (v.level > 1)
            push_children(query->tree, &s, v, walk, tallying);
        else if (tallying)
            tally_entries(&s, walk);
        else
            list_entries(&s, walk);
    }
}

static void list(const wm_box_query *query, wm_descent *walk, int64_t most_effort) {
    make_visits(query, walk, most_effort, false);
}

static void tally(const wm_box_query *query, wm_descent *walk, int64_t most_effort) {
    make_visits(query, walk, most_effort, true);
}

static void enclose(const wm_boxes *children, const wm_boxes *parents, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) {
        const group g = group_at(children, i);
        wm_set_box(parents, i, wm_settle_box(hull_of(&g)));
    }
}

const wm_box_kernels WM_SIMD_NAME(wm_box_kernels) = {.list = list, .tally = tally, .enclose = enclose};
