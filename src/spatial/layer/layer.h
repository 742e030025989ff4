/* A caller's layer: checking its description, and loading its rows where a worker computes. */
#ifndef WM_SPATIAL_LAYER_LAYER_H
#define WM_SPATIAL_LAYER_LAYER_H

#include <warpmatch/spatial.h>

#include "runtime/carver.h"
#include "runtime/loan.h"
#include "spatial/layer/rows.h"
#include "spatial/shapes/outlines.h"

/* A checked wm_shapes. It points to the caller's items, and to nothing else of the caller's. */
typedef struct wm_input {
    wm_shape_kind kind;
    wm_device device;
    int64_t rows, vertices; /* a box counts as one vertex */
    wm_strided coordinates[4], offsets[3], dimensions, valid;
    int64_t lengths[3]; /* of the lists that own offsets, which have one item more */
    bool is_arranged;   /* it is a tree's, whose parts keep their order */
    char name[WM_TEXT_SIZE];
} wm_input;

static inline bool wm_has_outlines(wm_shape_kind kind) { return kind > WM_POINT; }

/* As in GeoArrow: "box", "point", "multipolygon". */
const char *wm_shape_kind_name(wm_shape_kind kind);

/* Checks all that needs no item to be read. `role` names a layer that has no name. */
WM_MUST_CHECK wm_status wm_input_check(wm_context *ctx, const wm_shapes *shapes, const char *role,
                                       wm_input *out);

/* Checks an array, called `what`, that has an item for each of `rows` rows and lies on `device`. Its items
 * are of 32 or 64 bits and of `kind`: WM_INT or WM_FLOAT. */
WM_MUST_CHECK wm_status wm_row_numbers_check(wm_context *ctx, const wm_array *array, const char *what,
                                             wm_type_kind kind, int64_t rows, wm_device device,
                                             wm_strided *out);

/* Gives the `count` items from `first` on of numbers that are on `home`, as the worker can read them: where
 * they lie, or from the host in a loan on its card. */
WM_MUST_CHECK wm_status wm_strided_load(wm_worker *worker, wm_strided numbers, wm_device home, int64_t first,
                                        int64_t count, wm_loan *loan, wm_strided *out);

/* Some consecutive rows of a layer, numbered from 0. */
typedef struct wm_loaded {
    wm_row_boxes boxes;
    wm_outlines outlines;  /* all zeros for boxes and points */
    wm_loan outline_block; /* which wm_outlines_carve laid out */
    wm_loan box_block;     /* empty if the boxes are read where they lie */
    int64_t bytes;         /* of both */
} wm_loaded;

/* Loads up to `count` rows from `first` on: fewer if they would take over `most_bytes`, but at least one if
 * `count` is not 0. The layer is on the host or on the worker's card. Bad offsets and dimensions fail here,
 * before anything is read through them. A failure leaves *out empty. */
WM_MUST_CHECK wm_status wm_input_load(wm_worker *worker, const wm_input *input, int64_t first, int64_t count,
                                      int64_t most_bytes, wm_loaded *out);
void wm_loaded_release(wm_loaded *loaded);

/* Lays out the arrays of outlines, in a way that depends only on their counts. */
void wm_outlines_carve(wm_carver *carver, wm_outline_counts counts, wm_outlines *out);

#endif
