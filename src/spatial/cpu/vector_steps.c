/* The search for the nearest here is that of join/neighbours.h, but for how it chooses a child. A card's
 * thread has no room to keep gauges, and works them out for each choice. A core works out all those of a
 * box's children at once, and keeps them. */
#include "spatial/cpu/vector_steps.h"

#include "simd/real.h"
#include "spatial/join/neighbours.h"
#include "spatial/tree/curve.h"

/* Within so many metres, a gauge falls short by too little to repay a second look. */
static const double NEARBY = 100e3;

/* ---- wm_gauge_of_box and wm_tiebreak, for a vector of boxes ---- */

typedef struct boxes {
    vf64 xmin, ymin, xmax, ymax;
} boxes;

/* As wm_greater, it gives `a` if either is NaN. */
WM_INLINE vf64 greater(vf64 a, vf64 b) { return vf64_select(vf64_less(a, b), b, a); }

WM_INLINE vf64 rough_gap(vf64 below, vf64 above) {
    return greater(greater(vf64_splat(WM_LEAST_GAP), below), above);
}

WM_INLINE vf64 gauge_in_plane(wm_box own, boxes b) {
    const vf64 dx = rough_gap(own.xmin - b.xmax, b.xmin - own.xmax);
    const vf64 dy = rough_gap(own.ymin - b.ymax, b.ymin - own.ymax);
    return dx * dx + dy * dy;
}

/* Each series ends on a negative term, and so falls short. */
WM_INLINE vf64 rough_haversine(vf64 degrees) {
    const vf64 x = degrees * (WM_DEGREE / 2), sine = x * (1 - x * x * (1 / 6.0));
    return sine * sine;
}

WM_INLINE vf64 rough_cosine(vf64 degrees) {
    const vf64 x = (90 - degrees) * WM_DEGREE, square = x * x;
    return x * ((1 - square * (1 / 6.0)) + square * square * (1 / 120.0 - square * (1 / 5040.0)));
}

WM_INLINE vf64 gauge_on_sphere(const wm_sphere_point *p, boxes b) {
    const vf64 least = vf64_splat(WM_LEAST_GAP), half_width = (b.xmax - b.xmin) * 0.5;
    const vf64 wound = vf64_abs(p->at.x - (b.xmin + half_width));
    const vf64 to_middle = vf64_min(wound, vf64_min(vf64_abs(wound - 360), vf64_abs(wound - 720)));
    const vf64 across = vf64_max(least, to_middle - half_width - WM_ANGLE_ERROR);
    const vf64 dy = vf64_max(least, vf64_max(p->at.y - b.ymax, b.ymin - p->at.y));
    return rough_haversine(dy) +
           p->cosine * rough_cosine(vf64_max(-b.ymin, b.ymax)) * rough_haversine(across);
}

WM_INLINE vf64 tiebreak(boxes b) {
    const vf64 half_perimeter = (b.xmax - b.xmin) + (b.ymax - b.ymin), most = vf64_splat(0x1p200);
    return 0x1p-900 * vf64_select(vf64_less(half_perimeter, most), half_perimeter, most);
}

/* ---- The search ---- */

/* The children of one box. A rank is a double that is not negative, whose bits sort as it does. */
typedef struct brood {
    double gauges[WM_FANOUT];
    uint64_t ranks[WM_FANOUT];
    uint32_t waiting;
} brood;

WM_INLINE void gauge_children(const wm_seeker *s, const wm_boxes *level, int64_t parent, wm_terrain terrain,
                              brood *restrict children) {
    for (int i = 0; i < WM_FANOUT; i += VF64_LANES) {
        const int64_t at = parent * WM_FANOUT + i;
        const boxes b = {vf64_load(level->xmin + at), vf64_load(level->ymin + at),
                         vf64_load(level->xmax + at), vf64_load(level->ymax + at)};
        const vf64 gauge =
            terrain == WM_ON_THE_SPHERE ? gauge_on_sphere(&s->point, b) : gauge_in_plane(s->figure.box, b);
        const vf64 rank = gauge + tiebreak(b);
        vf64_store(children->gauges + i, gauge);
        memcpy(children->ranks + i, &rank, sizeof rank);
    }
    children->waiting = wm_children_of(level, parent);
}

/* Strikes off the children that are out of reach, and takes the nearest of the rest, or gives -1. */
WM_INLINE int take_nearest(brood *b, double limit) {
    uint32_t in_reach = 0;
    WM_UNROLL for (int i = 0; i < WM_FANOUT; i += VF64_LANES) {
        in_reach |= vf64_bits(vf64_at_most(vf64_load(b->gauges + i), vf64_splat(limit))) << i;
    }
    in_reach &= b->waiting;
    if (!in_reach) return -1;
    uint64_t least = UINT64_MAX;
    for (uint32_t rest = in_reach; rest; rest &= rest - 1) {
        const uint64_t child = (uint64_t)wm_lowest_bit(rest),
                       rank = b->ranks[child] / WM_FANOUT * WM_FANOUT + child;
        least = rank < least ? rank : least;
    }
    const int nearest = (int)(least % WM_FANOUT);
    b->waiting = in_reach & ~(UINT32_C(1) << nearest);
    return nearest;
}

WM_INLINE bool is_worth_opening(const wm_sides *sides, const wm_seeker *s, wm_box box, wm_terrain terrain) {
    return s->reach < NEARBY ? !wm_is_all_excluded(sides, s, box) : wm_may_reach(sides, s, box, terrain);
}

WM_INLINE void seek(const wm_sides *sides, wm_seeker *s, wm_terrain terrain) {
    const wm_pack *tree = &sides->right.pack;
    brood broods[WM_TREE_LEVELS]; /* of `parent`, and of its ancestors */
    int64_t parent = 0;
    int level = tree->levels - 2;
    gauge_children(s, &tree->level[level], parent, terrain, &broods[level]);
    while (level < tree->levels - 1) {
        const int nearest = take_nearest(&broods[level], s->gauge);
        const int64_t child = parent * WM_FANOUT + nearest;
        if (nearest < 0) {
            level++;
            parent /= WM_FANOUT;
        } else if (level == 0) {
            wm_try_entry(sides, s, child, terrain);
        } else if (is_worth_opening(sides, s, wm_box_at(&tree->level[level], child), terrain)) {
            level--;
            parent = child;
            gauge_children(s, &tree->level[level], parent, terrain, &broods[level]);
        }
    }
}

WM_INLINE void find_neighbours(wm_neighbourhood n, int64_t begin, int64_t end, wm_terrain terrain) {
    for (int64_t position = begin; position < end; position++) {
        wm_seeker s = {0};
        if (!wm_start_seeking(&n, position, terrain, &s)) continue;
        seek(&n.sides, &s, terrain);
        wm_finish_seeking(&n, position, &s);
    }
}

static void seek_boxes(const void *step, int64_t begin, int64_t end) {
    find_neighbours(((const wm_seek_boxes_step *)step)->neighbourhood, begin, end, WM_AMONG_BOXES);
}

static void seek_on_sphere(const void *step, int64_t begin, int64_t end) {
    find_neighbours(((const wm_seek_on_sphere_step *)step)->neighbourhood, begin, end, WM_ON_THE_SPHERE);
}

static void find_keys(const void *given, int64_t begin, int64_t end) {
    const wm_find_keys_step step = *(const wm_find_keys_step *)given;
    for (int64_t item = begin; item < end; item++) wm_find_keys_item(&step, item);
}

#define LOOP_FIELD(name, nanoseconds) .name = (name),

const wm_vector_steps WM_SIMD_NAME(wm_vector_steps) = {WM_VECTOR_STEPS(LOOP_FIELD)};
