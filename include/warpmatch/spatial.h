/* Spatial joins: a packed R-tree, exact predicates and nearest neighbours.
 *
 * The right side of a join is a tree, and the left side is streamed through it. Geometry is planar and exact
 * in float64, with GEOS's rules for boundaries. Boxes are closed, and rings follow the even-odd rule. A row
 * that is null, empty or has a NaN matches nothing, and keeps its number. So does one with an infinite
 * coordinate, unless it is a box.
 *
 * Every call is complete on return. docs/spatial.md defines each result to the bit. */
#ifndef WARPMATCH_SPATIAL_H
#define WARPMATCH_SPATIAL_H

#include <warpmatch/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most rows of a layer, and the most members, paths and vertices in one. More is WM_ELIMIT. */
enum { WM_MAX_SHAPES = 2000000000 };

/* ---- Layers ---- */

/* The numbers are those of well-known binary. Beside each kind are the lists that its offsets cut. */
typedef enum wm_shape_kind {
    WM_BOX = 0,
    WM_POINT = 1,
    WM_LINESTRING = 2,      /* vertices */
    WM_POLYGON = 3,         /* rings, vertices */
    WM_MULTIPOINT = 4,      /* vertices */
    WM_MULTILINESTRING = 5, /* lines, vertices */
    WM_MULTIPOLYGON = 6,    /* polygons, rings, vertices */
    WM_COLLECTION = 7       /* members, paths, vertices */
} wm_shape_kind;

/* A layer of shapes, laid out as in GeoArrow. The arrays may have any strides, and are all in one place: on
 * the host or on one card. */
typedef struct wm_shapes {
    uint32_t size; /* set by WM_SHAPES */
    int32_t kind;  /* a wm_shape_kind */

    /* All float32 or all float64. Boxes are one array of rows (xmin, ymin, xmax, ymax), or those four
     * columns; a minimum above its maximum is WM_EINVAL. Vertices are one array of rows (x, y[, z[, m]]), of
     * which z and m are ignored, or the columns x and y. Unused entries are NULL. */
    const wm_array *coordinates[4];

    /* int32 or int64, the outermost first. Item i of a list owns the items from offsets[i] to offsets[i + 1]
     * of the next. They never fall, and need not start at 0. A ring counts as closed even if it is not. */
    const wm_array *offsets[3];

    /* Only for WM_COLLECTION, which serves for layers of mixed kinds too: an int8 for each member. It is 0 if
     * the member's vertices are points, 1 if its paths are lines, and 2 if they are the rings of a polygon or
     * multipolygon. A row is the union of its members. */
    const wm_array *dimensions;

    const wm_array *valid; /* NULL, or a bool for each row, which is false for a null */
    const char *name;      /* what messages call the layer; may be NULL */
} wm_shapes;
#define WM_SHAPES                                                                                            \
    { sizeof(wm_shapes), WM_BOX, {NULL, NULL, NULL, NULL}, {NULL, NULL, NULL}, NULL, NULL, NULL }

/* ---- Options ---- */

/* A pair matches if predicate(left, right) holds. A box is the polygon with its four corners. */
typedef enum wm_predicate {
    /* Between any two kinds. */
    WM_INTERSECTS = 0,
    WM_BOXES_INTERSECT = 1, /* the shapes' bounding boxes do */
    WM_DWITHIN = 2,         /* their distance is at most the one given */

    /* Between points or multipoints on one side, and boxes, polygons or multipolygons on the other. */
    WM_WITHIN = 3,
    WM_CONTAINS = 4,
    WM_CONTAINS_PROPERLY = 5,
    WM_COVERED_BY = 6,
    WM_COVERS = 7,
    WM_TOUCHES = 8,
    WM_CROSSES = 9,
    WM_OVERLAPS = 10,
    WM_EQUALS = 11
} wm_predicate;

typedef enum wm_metric {
    WM_PLANAR = 0, /* in the units of the coordinates */

    /* In metres on a sphere of WM_EARTH_RADIUS, for WM_DWITHIN and wm_nearest between layers of WM_POINT. x
     * is a longitude from -360 to 360 degrees, and y a latitude from -90 to 90. */
    WM_SPHERICAL = 1
} wm_metric;
#define WM_EARTH_RADIUS 6371008.8

typedef enum wm_exclusion {
    WM_EXCLUDE_NOTHING = 0,
    WM_EXCLUDE_SAME_ROW = 1,  /* left row i does not match right row i + diagonal */
    WM_EXCLUDE_SAME_POINT = 2 /* between layers of WM_POINT: a point matches none with its coordinates */
} wm_exclusion;

typedef struct wm_join_options {
    uint32_t size;      /* set by WM_JOIN_OPTIONS */
    int32_t predicate;  /* a wm_predicate; wm_nearest takes none */
    int32_t metric;     /* a wm_metric */
    int32_t exclude;    /* a wm_exclusion */
    int32_t unordered;  /* not 0 promises only the set of pairs, which is quicker */
    int32_t index_bits; /* 32 or 64, of the pairs' numbers */

    /* For WM_DWITHIN, and the cut-off of wm_nearest: 0 or more, or else WM_ANY_DISTANCE. */
    double max_distance;

    /* NULL, or in place of `max_distance` a float32 or float64 for each left row, with that layer's arrays. A
     * row whose distance is negative or NaN matches nothing. */
    const wm_array *max_distances;

    /* For WM_EXCLUDE_SAME_ROW. If the left layer is a piece of the right one, the row at which it starts. */
    int64_t diagonal;

    void *stream; /* a cudaStream_t whose work so far comes before arrays on a card are read or written */
} wm_join_options;
#define WM_JOIN_OPTIONS                                                                                      \
    {                                                                                                        \
        sizeof(wm_join_options), WM_INTERSECTS, WM_PLANAR, WM_EXCLUDE_NOTHING, 0, 64, WM_ANY_DISTANCE, NULL, \
            0, NULL                                                                                          \
    }

/* ---- Trees ---- */

/* A copy of a layer, sorted along a Hilbert curve under a packed R-tree. It is the same on every device,
 * stays on each that has used it, and serves only the context that made it. */
typedef struct wm_rtree wm_rtree;

/* `ids` is NULL, or an int32 or int64 for each row, with the layer's arrays. Pairs then show ids in place of
 * the tree's row numbers, and keep their order. Of the options only `stream` is used. */
WM_API WM_MUST_CHECK wm_status wm_rtree_create(wm_context *ctx, const wm_shapes *shapes, const wm_array *ids,
                                               const wm_join_options *options, wm_rtree **out);
WM_API void wm_rtree_free(wm_rtree *tree);

/* The tree owns this, and later versions may add fields at the end. */
typedef struct wm_rtree_info {
    int32_t kind;    /* a wm_shape_kind */
    int32_t has_ids; /* not 0 if it was given them */
    int64_t rows;

    /* Level 0 has a box for each row that can match. Box i of a higher level encloses the `fanout` boxes from
     * i * fanout on of the one below, and the last level has one box. A tree with no boxes has no levels. */
    int32_t levels, fanout;
    const int64_t *counts; /* of each level's boxes */
    double bounds[4];      /* the last level's box, or NaNs */

    wm_device device; /* where its shapes were, or where it was copied to; the host, if it was read */
    int64_t bytes;    /* that it takes on each device */
} wm_rtree_info;

WM_API const wm_rtree_info *wm_rtree_describe(const wm_rtree *tree);

/* Copies out a level. `boxes` is float64 with the shape (count, 4). For level 0, `rows` is int64 and gets
 * each box's row or id; for the others it is NULL. Either may be NULL, or anywhere. */
WM_API WM_MUST_CHECK wm_status wm_rtree_export_level(wm_context *ctx, wm_rtree *tree, int32_t level,
                                                     const wm_array *boxes, const wm_array *rows);

/* With the boxes of level 0, these give a tree's layer back. Shapes other than boxes and points are kept as a
 * WM_COLLECTION, whose offsets start at 0. So the last of each is the length of the next list. */
typedef enum wm_rtree_part {
    WM_RTREE_ROWS = 0,           /* int32: the row of each box of level 0 */
    WM_RTREE_IDS = 1,            /* int64: the id of each row */
    WM_RTREE_MEMBER_OFFSETS = 2, /* int32: one more than there are rows */
    WM_RTREE_PATH_OFFSETS = 3,   /* int32: one more than there are members */
    WM_RTREE_VERTEX_OFFSETS = 4, /* int32: one more than there are paths */
    WM_RTREE_DIMENSIONS = 5,     /* int8: one for each member */
    WM_RTREE_COORDINATES = 6     /* float64: x and y of each vertex in turn */
} wm_rtree_part;

/* Copies out a part. `items` has one axis, and may be anywhere. A part that the tree lacks has no items. */
WM_API WM_MUST_CHECK wm_status wm_rtree_export_part(wm_context *ctx, wm_rtree *tree, wm_rtree_part part,
                                                    const wm_array *items);

/* Makes an equal tree on `device`. */
WM_API WM_MUST_CHECK wm_status wm_rtree_copy(wm_context *ctx, wm_rtree *tree, wm_device device,
                                             wm_rtree **out);

/* The file is written whole or not at all, and docs/formats.md specifies it. Reading checks every byte. */
WM_API WM_MUST_CHECK wm_status wm_rtree_save(wm_context *ctx, wm_rtree *tree, const char *path);
WM_API WM_MUST_CHECK wm_status wm_rtree_read(wm_context *ctx, const char *path, wm_rtree **out);

/* ---- Joins ----
 *
 * A NULL `left` stands for the tree's own layer, with its ids if it has any. Results are where the left layer
 * is, and sorted by left row and then by right row. */

/* The library owns this, and later versions may add fields at the end. The arrays are contiguous. */
typedef struct wm_joined {
    int64_t count;
    const wm_array *left, *right; /* int32 or int64 */
    const wm_array *distance;     /* float64 from wm_nearest, and otherwise NULL */
} wm_joined;

/* On a card, this first waits for the work that may be reading the arrays. */
WM_API void wm_joined_free(wm_joined *joined);

/* Gives every pair that matches, or WM_ENOMEM if they do not fit. A window query is a join with boxes. */
WM_API WM_MUST_CHECK wm_status wm_join(wm_context *ctx, const wm_shapes *left, wm_rtree *right,
                                       const wm_join_options *options, wm_joined **out);

/* Counts each left row's pairs, however many. `counts` is contiguous int64, where the left layer is. */
WM_API WM_MUST_CHECK wm_status wm_join_count(wm_context *ctx, const wm_shapes *left, wm_rtree *right,
                                             const wm_join_options *options, const wm_array *counts);

/* Pairs each left row with its k nearest right rows, and with all that tie with the last of them. k is 1 or
 * more, or WM_ALL_MATCHES. Shapes that intersect are at distance 0. */
WM_API WM_MUST_CHECK wm_status wm_nearest(wm_context *ctx, const wm_shapes *left, wm_rtree *right, int64_t k,
                                          const wm_join_options *options, wm_joined **out);

/* The pairs of wm_join, a chunk at a time. A chunk has all the pairs of some consecutive left rows: at least
 * one pair, and at most `max_pairs` unless they are of a single row. Where chunks end depends on the device
 * and the memory budget. The tree, and the memory that the arrays describe, must outlast the cursor. */
typedef struct wm_join_cursor wm_join_cursor;

WM_API WM_MUST_CHECK wm_status wm_join_cursor_create(wm_context *ctx, const wm_shapes *left, wm_rtree *right,
                                                     int64_t max_pairs, const wm_join_options *options,
                                                     wm_join_cursor **out);

/* *out is NULL after the last chunk. After a failure the same chunk can be asked for again. */
WM_API WM_MUST_CHECK wm_status wm_join_cursor_next(wm_context *ctx, wm_join_cursor *cursor, wm_joined **out);
WM_API void wm_join_cursor_free(wm_join_cursor *cursor);

#ifdef __cplusplus
}
#endif
#endif
