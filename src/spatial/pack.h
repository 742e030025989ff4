/* Boxes in the order of a Hilbert curve, and the packed R-tree over them (Kamel and Faloutsos, 1993).
 *
 * There are no pointers: the children of box i are the WM_FANOUT boxes from i * WM_FANOUT on of the level
 * below. Level 0 holds the *entries*, one for each row that is not absent, and an entry's number there is its
 * *position*. */
#ifndef WM_SPATIAL_PACK_H
#define WM_SPATIAL_PACK_H

#include "spatial/box.h"

enum {
    WM_FANOUT_BITS = 5,
    WM_FANOUT = 1 << WM_FANOUT_BITS, /* a warp, and the bits of a mask */
    WM_TREE_LEVELS = 8               /* enough for WM_MAX_SHAPES */
};

/* Aligned columns, filled up to a multiple of WM_FANOUT with absent boxes. Points have only two: xmax is
 * xmin, and ymax is ymin. */
typedef struct wm_boxes {
    double *xmin, *ymin, *xmax, *ymax;
    int64_t count;
} wm_boxes;

typedef struct wm_pack {
    wm_boxes level[WM_TREE_LEVELS];
    int32_t *rows; /* of the entries */

    /* 0 without entries. A tree has 2 or more, of which the last is one box. A join's left side has 1. */
    int32_t levels;
} wm_pack;

WM_ANYWHERE wm_box wm_box_at(const wm_boxes *boxes, int64_t i) {
    return wm_make_box(boxes->xmin[i], boxes->ymin[i], boxes->xmax[i], boxes->ymax[i]);
}

WM_ANYWHERE void wm_set_box(const wm_boxes *boxes, int64_t i, wm_box box) {
    boxes->xmin[i] = box.xmin;
    boxes->ymin[i] = box.ymin;
    if (boxes->xmax == boxes->xmin) return;
    boxes->xmax[i] = box.xmax;
    boxes->ymax[i] = box.ymax;
}

/* A bit for each child that `parent` has in this level. */
WM_ANYWHERE uint32_t wm_children_of(const wm_boxes *level, int64_t parent) {
    const int64_t count = level->count - parent * WM_FANOUT;
    return count >= WM_FANOUT ? UINT32_MAX : (UINT32_C(1) << count) - 1;
}

WM_ANYWHERE int wm_lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/* Two numbers in a word, which sorts by the first. */
WM_ANYWHERE uint64_t wm_word(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
WM_ANYWHERE uint32_t wm_high(uint64_t word) { return (uint32_t)(word >> 32); }
WM_ANYWHERE uint32_t wm_low(uint64_t word) { return (uint32_t)word; }

#define WM_DROPPED UINT64_MAX /* in place of a word that is no longer wanted */

#endif
