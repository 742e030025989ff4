/* The steps of a search for the nearest: depth first, the nearest child first (Roussopoulos, Kelley and
 * Vincent, 1995), with an item for each left entry.
 *
 * The first pass keeps a row's k nearest in a heap, and only counts those that tie with the farthest of them.
 * Once the counts have been summed, a row with such ties searches again, now knowing how far. Each pass can
 * go on from where it stopped, with another section of the tree. */
#ifndef WM_SPATIAL_JOIN_NEIGHBOURS_H
#define WM_SPATIAL_JOIN_NEIGHBOURS_H

#include "spatial/join/report.h"
#include "spatial/join/sides.h"
#include "spatial/shapes/distance.h"
#include "spatial/shapes/sphere.h"

typedef struct wm_neighbourhood {
    wm_sides sides;
    int64_t k;           /* or 0 when every row within reach is wanted */
    wm_neighbour *heaps; /* k for each position */
    int64_t *offsets;    /* by left row; in the first pass they are counts, from 0 */
    uint64_t *tied;      /* becomes 1 if the second pass may be needed */
    wm_neighbour *found; /* NULL in the first pass */
    int64_t *filled;     /* by position: how many the second pass has found, from 0 */
} wm_neighbourhood;

/* ---- A heap with the greatest on top: by distance, or else by right row ---- */

WM_ANYWHERE bool wm_comes_before(wm_neighbour a, wm_neighbour b, bool by_distance) {
    return by_distance ? a.distance < b.distance : a.right < b.right;
}

/* Puts `item` at `hole` or below it. */
WM_ANYWHERE void wm_sift_down(wm_neighbour *heap, int64_t count, int64_t hole, wm_neighbour item,
                              bool by_distance) {
    for (int64_t child = 2 * hole + 1; child < count; hole = child, child = 2 * child + 1) {
        if (child + 1 < count && wm_comes_before(heap[child], heap[child + 1], by_distance)) child++;
        if (!wm_comes_before(item, heap[child], by_distance)) break;
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

WM_ANYWHERE void wm_make_heap(wm_neighbour *items, int64_t count, bool by_distance) {
    for (int64_t i = count / 2; i-- > 0;) wm_sift_down(items, count, i, items[i], by_distance);
}

WM_ANYWHERE void wm_sort_by_right_row(wm_neighbour *items, int64_t count) {
    wm_make_heap(items, count, false);
    for (int64_t last = count - 1; last > 0; last--) {
        const wm_neighbour item = items[last];
        items[last] = items[0];
        wm_sift_down(items, last, 0, item, false);
    }
}

/* ---- One row's search ---- */

/* Each step is compiled for one of these. */
typedef enum wm_terrain { WM_AMONG_BOXES, WM_ON_THE_SPHERE, WM_AMONG_SHAPES } wm_terrain;

typedef struct wm_seeker {
    wm_figure figure;
    wm_sphere_point point;
    double reach, gauge; /* the same limit in two measures */
    wm_neighbour *held;  /* up to `room` of them, which are a heap once there are so many */
    int64_t room, count;
} wm_seeker;

/* Takes a neighbour that is within reach. */
WM_ANYWHERE void wm_offer(wm_seeker *s, wm_neighbour neighbour) {
    if (s->count++ < s->room) {
        s->held[s->count - 1] = neighbour;
        if (s->count < s->room) return;
        wm_make_heap(s->held, s->room, true);
    } else if (s->room > 0 && neighbour.distance < s->reach) {
        wm_sift_down(s->held, s->room, 0, neighbour, true);
        if (s->held[0].distance < s->reach) s->count = s->room; /* those that tied are out */
    }
    if (s->room > 0) s->reach = s->held[0].distance;
}

/* It stands for a gap of 0, with which GCC would branch where it can take a maximum. */
#define WM_LEAST_GAP 0x1p-480

WM_ANYWHERE double wm_rough_gap(double below, double above) {
    return wm_greater(wm_greater(WM_LEAST_GAP, below), above);
}

/* Boxes are ranked and struck off by a *gauge* that rises with distance, and needs no root or arcsine: the
 * square in the plane, and the haversine on the sphere. This is at most that of anything in the box. */
WM_ANYWHERE_INLINE double wm_gauge_of_box(const wm_seeker *s, wm_box box, wm_terrain terrain) {
    const wm_box own = s->figure.box;
    if (terrain == WM_AMONG_SHAPES) return wm_distance_bound(own, box);
    const double dy = wm_rough_gap(own.ymin - box.ymax, box.ymin - own.ymax);
    if (terrain == WM_AMONG_BOXES) {
        const double dx = wm_rough_gap(own.xmin - box.xmax, box.xmin - own.xmax);
        return dx * dx + dy * dy;
    }
    const double across = wm_greater(WM_LEAST_GAP, wm_least_across(&s->point, box));
    const double cosines = s->point.cosine * wm_cosine(wm_greater(-box.ymin, box.ymax), 2);
    return wm_haversine(dy, 1) + cosines * wm_haversine(across, 1);
}

/* At least the gauge of anything within reach, whatever its rounding and underflow. */
WM_ANYWHERE_INLINE double wm_gauge_of_reach(double reach, wm_terrain terrain) {
    if (terrain == WM_AMONG_SHAPES || !(reach >= 0)) return reach;
    const double degrees = wm_lesser(180, reach * (1 / (WM_EARTH_RADIUS * WM_DEGREE)));
    const double gauge = terrain == WM_ON_THE_SPHERE ? wm_haversine(degrees, WM_FULL_SERIES) : reach * reach;
    return gauge * (1 + 0x1p-44) + 4 * WM_LEAST_GAP * WM_LEAST_GAP;
}

WM_ANYWHERE_INLINE void wm_try_entry(const wm_sides *sides, wm_seeker *s, int64_t position,
                                     wm_terrain terrain) {
    const wm_figure other = wm_figure_at(&sides->right, position);
    if (wm_is_excluded(sides, &s->figure, &other)) return;
    const double distance = terrain == WM_ON_THE_SPHERE
                                ? wm_sphere_distance(&s->point, wm_low_corner(other.box))
                            : terrain == WM_AMONG_BOXES ? wm_box_distance(s->figure.box, other.box)
                                                        : wm_figure_distance(&s->figure, &other, s->reach);
    const wm_neighbour neighbour = {distance, s->figure.row, sides->right.outlined_from + other.row};
    if (!(distance <= s->reach)) return;
    wm_offer(s, neighbour);
    s->gauge = wm_gauge_of_reach(s->reach, terrain);
}

/* Where distances are cheap, a leaf's entries are not worth putting in order. */
WM_ANYWHERE_INLINE void wm_scan_leaf(const wm_sides *sides, wm_seeker *s, int64_t leaf, wm_terrain terrain) {
    const wm_boxes *entries = &sides->right.pack.level[0];
    for (int64_t i = leaf * WM_FANOUT; i < (leaf + 1) * WM_FANOUT && i < entries->count; i++)
        if (wm_gauge_of_box(s, wm_box_at(entries, i), terrain) <= s->gauge)
            wm_try_entry(sides, s, i, terrain);
}

/* Of the boxes that a row lies in, the smallest is the likeliest to hold a neighbour. This is never NaN. */
WM_ANYWHERE double wm_tiebreak(wm_box box) { return 0x1p-900 * wm_lesser(0x1p200, wm_half_perimeter(box)); }

/* Takes the nearest of the `waiting` boxes from `first` on, and strikes off those out of reach. Gives -1 when
 * none is left. */
WM_ANYWHERE_INLINE int64_t wm_take_nearest(const wm_seeker *s, const wm_boxes *level, int64_t first,
                                           uint32_t *waiting, wm_terrain terrain) {
    int nearest = 0;
    double least = INFINITY;
    uint32_t in_reach = 0;
    for (uint32_t rest = *waiting; rest; rest &= rest - 1) {
        const int child = wm_lowest_bit(rest);
        const wm_box box = wm_box_at(level, first + child);
        const double gauge = wm_gauge_of_box(s, box, terrain), rank = gauge + wm_tiebreak(box);
        in_reach |= (uint32_t)(gauge <= s->gauge) << child;
        nearest = rank <= least ? child : nearest;
        least = wm_lesser(least, rank);
    }
    if (!in_reach) return -1;
    *waiting = in_reach & ~(UINT32_C(1) << nearest);
    return first + nearest;
}

/* Whether a box holds only copies of an excluded point, of which geocoded layers have thousands. */
WM_ANYWHERE_INLINE bool wm_is_all_excluded(const wm_sides *sides, const wm_seeker *s, wm_box box) {
    return sides->exclude == WM_EXCLUDE_SAME_POINT && wm_is_point(box) && wm_boxes_meet(box, s->figure.box);
}

/* A second look at a box that the gauge lets through. Far away on the sphere a gauge falls well short. */
WM_ANYWHERE_INLINE bool wm_may_reach(const wm_sides *sides, const wm_seeker *s, wm_box box,
                                     wm_terrain terrain) {
    if (wm_is_all_excluded(sides, s, box)) return false;
    return terrain != WM_ON_THE_SPHERE || isinf(s->reach) || wm_sphere_bound(&s->point, box) <= s->reach;
}

WM_ANYWHERE_INLINE void wm_seek(const wm_sides *sides, wm_seeker *s, wm_terrain terrain) {
    const wm_pack *tree = &sides->right.pack;
    uint32_t waiting[WM_TREE_LEVELS]; /* the children yet to come of `parent`, and of its ancestors */
    int64_t parent = 0;
    int level = tree->levels - 2;
    waiting[level] = wm_children_of(&tree->level[level], parent);
    while (level < tree->levels - 1) {
        const int64_t child =
            wm_take_nearest(s, &tree->level[level], parent * WM_FANOUT, &waiting[level], terrain);
        if (child < 0) {
            level++;
            parent /= WM_FANOUT;
        } else if (level == 0) {
            wm_try_entry(sides, s, child, terrain);
        } else if (!wm_may_reach(sides, s, wm_box_at(&tree->level[level], child), terrain)) {
            continue;
        } else if (level == 1 && terrain != WM_AMONG_SHAPES) {
            wm_scan_leaf(sides, s, child, terrain);
        } else {
            level--;
            parent = child;
            waiting[level] = wm_children_of(&tree->level[level], parent);
        }
    }
}

/* ---- Either pass, for one left entry ---- */

WM_ANYWHERE_INLINE int64_t *wm_count_of(const wm_neighbourhood *n, int64_t position, const wm_seeker *s) {
    return n->found ? &n->filled[position] : &n->offsets[s->figure.row];
}

/* Tells whether the entry needs this pass. */
WM_ANYWHERE_INLINE bool wm_start_seeking(const wm_neighbourhood *n, int64_t position, wm_terrain terrain,
                                         wm_seeker *s) {
    s->figure = wm_figure_at(&n->sides.left, position);
    const int64_t *offset = &n->offsets[s->figure.row];
    wm_neighbour *heap = n->heaps + position * n->k;
    s->held = n->found ? n->found + offset[0] : heap;
    s->room = n->found ? offset[1] - offset[0] : n->k;
    s->count = *wm_count_of(n, position, s);
    if (n->found && s->room <= n->k) return false;
    const bool heap_is_full = n->k > 0 && (n->found || s->count >= n->k);
    s->reach = heap_is_full ? heap[0].distance : wm_reach_of(&n->sides, s->figure.row);
    if (terrain == WM_ON_THE_SPHERE) s->point = wm_on_sphere(wm_low_corner(s->figure.box));
    s->gauge = wm_gauge_of_reach(s->reach, terrain);
    return true;
}

WM_ANYWHERE_INLINE void wm_finish_seeking(const wm_neighbourhood *n, int64_t position, const wm_seeker *s) {
    *wm_count_of(n, position, s) = s->count;
    if (s->count > s->room) wm_atomic_raise(n->tied, 1);
}

WM_ANYWHERE_INLINE void wm_find_neighbours(const wm_neighbourhood *n, int64_t position, wm_terrain terrain) {
    wm_seeker s;
    if (!wm_start_seeking(n, position, terrain, &s)) return;
    wm_seek(&n->sides, &s, terrain);
    wm_finish_seeking(n, position, &s);
}

typedef struct wm_seek_boxes_step {
    wm_neighbourhood neighbourhood;
} wm_seek_boxes_step;

WM_ANYWHERE void wm_seek_boxes_item(const wm_seek_boxes_step *step, int64_t position) {
    wm_find_neighbours(&step->neighbourhood, position, WM_AMONG_BOXES);
}

typedef struct wm_seek_on_sphere_step {
    wm_neighbourhood neighbourhood;
} wm_seek_on_sphere_step;

WM_ANYWHERE void wm_seek_on_sphere_item(const wm_seek_on_sphere_step *step, int64_t position) {
    wm_find_neighbours(&step->neighbourhood, position, WM_ON_THE_SPHERE);
}

typedef struct wm_seek_shapes_step {
    wm_neighbourhood neighbourhood;
} wm_seek_shapes_step;

WM_ANYWHERE void wm_seek_shapes_item(const wm_seek_shapes_step *step, int64_t position) {
    wm_find_neighbours(&step->neighbourhood, position, WM_AMONG_SHAPES);
}

/* After both passes, this puts a row's neighbours in their place and order. */
typedef struct wm_collect_neighbours_step {
    wm_neighbourhood neighbourhood;
} wm_collect_neighbours_step;

WM_ANYWHERE void wm_collect_neighbours_item(const wm_collect_neighbours_step *step, int64_t position) {
    const wm_neighbourhood *n = &step->neighbourhood;
    const int64_t *offset = &n->offsets[n->sides.left.pack.rows[position]];
    const int64_t count = offset[1] - offset[0];
    for (int64_t i = 0; count <= n->k && i < count; i++)
        n->found[offset[0] + i] = n->heaps[position * n->k + i];
    wm_sort_by_right_row(n->found + offset[0], count);
}

#endif
