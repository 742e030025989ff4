/* Taking windows down a tree: the loops that are compiled once for each instruction set.
 *
 * A *run* is WM_FANOUT consecutive windows. They go down together, depth first, with a bit for each that has
 * met all the boxes on the way. */
#ifndef WM_SPATIAL_CPU_WALK_H
#define WM_SPATIAL_CPU_WALK_H

#include "runtime/memory.h"
#include "spatial/backend.h"

enum {
    WM_MOST_VISITS = WM_TREE_LEVELS * WM_FANOUT,
    WM_WALK_WORDS = WM_FANOUT * WM_FANOUT /* the most pairs that one visit finds */
};

/* The children of a box, to be tested against the active windows of a run. */
typedef struct wm_visit {
    int32_t run, level, box;
    uint32_t active;
} wm_visit;

/* What one thread has yet to visit, all for the same run, and what it has found. */
typedef struct wm_descent {
    _Alignas(WM_ALIGNMENT) wm_visit stack[WM_MOST_VISITS];
    int depth;
    int64_t effort; /* roughly in nanoseconds */

    int64_t listed;
    uint64_t words[2 * WM_WALK_WORDS + WM_FANOUT]; /* with room for some that are written in vain */
    int64_t tallies[WM_FANOUT];                    /* by window of the run */
} wm_descent;

/* It makes visits until none is left, the effort reaches `most_effort`, or WM_WALK_WORDS are listed. */
typedef void (*wm_walker)(const wm_box_query *query, wm_descent *walk, int64_t most_effort);

typedef struct wm_box_kernels {
    wm_walker list, tally;

    /* Sets the parents from `begin` to `end`. */
    void (*enclose)(const wm_boxes *children, const wm_boxes *parents, int64_t begin, int64_t end);
} wm_box_kernels;

#endif
