/* Blocks of rows are walked twice, in threads: to count their pieces, and then to write those in place. */
#include <warpmatch/wkb.h>

#include <inttypes.h>

#include "formats/wkb/walk.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

enum { BLOCK = 4096, MOST_LISTS = 3 };
static const double SECONDS_A_BYTE = 3e-10;

/* For each kind: the levels that its lists cut one another into, from the rows down to the vertices. */
static const wm_wkb_level NESTING[][MOST_LISTS] = {
    [WM_LINESTRING] = {WM_WKB_VERTEX},
    [WM_POLYGON] = {WM_WKB_PATH, WM_WKB_VERTEX},
    [WM_MULTIPOINT] = {WM_WKB_VERTEX},
    [WM_MULTILINESTRING] = {WM_WKB_PATH, WM_WKB_VERTEX},
    [WM_MULTIPOLYGON] = {WM_WKB_POLYGON, WM_WKB_PATH, WM_WKB_VERTEX},
    [WM_COLLECTION] = {WM_WKB_MEMBER, WM_WKB_PATH, WM_WKB_VERTEX},
};

typedef struct layer {
    wm_shapes shapes;
    wm_array *xy, *offsets[MOST_LISTS], *dimensions;
} layer;

typedef struct job {
    wm_context *ctx;
    const uint8_t *bytes;
    const int64_t *offsets;
    int64_t rows, blocks;
    wm_wkb_walk *walks; /* one for each block */
    wm_wkb_sheet sheet;
} job;

static wm_status check_offsets(const job *j, int64_t size) {
    for (int64_t i = 0; i <= j->rows; i++)
        if (j->offsets[i] < (i ? j->offsets[i - 1] : 0) || j->offsets[i] > size)
            return wm_fail(j->ctx, WM_EINVAL,
                           "offset %" PRId64 " is %" PRId64 "; offsets must rise from 0 or more to %" PRId64
                           " or less",
                           i, j->offsets[i], size);
    return WM_OK;
}

static wm_status walk_block(void *user, int64_t block, int thread) {
    (void)thread;
    const job *j = user;
    const int64_t begin = block * BLOCK, end = block + 1 < j->blocks ? begin + BLOCK : j->rows;
    j->walks[block].counts[WM_WKB_ROW] = begin;
    wm_wkb_walk_rows(j->bytes, j->offsets, end, &j->sheet, &j->walks[block]);
    return wm_progress_add(j->ctx, (double)(end - begin));
}

static wm_status walk_blocks(job *j) {
    const int threads =
        wm_threads_for(j->ctx, SECONDS_A_BYTE * (double)(j->offsets[j->rows] - j->offsets[0]));
    return wm_parallel_for(j->ctx, threads, j->blocks, walk_block, j);
}

/* Leaves each block's walk at the counts that it is to start from. */
static wm_status add_up(job *j, wm_wkb_walk *total) {
    for (wm_wkb_walk *walk = j->walks; walk < j->walks + j->blocks; walk++) {
        if (walk->fault)
            return wm_fail(j->ctx, WM_EFORMAT, "row %" PRId64 " %s", walk->counts[WM_WKB_ROW], walk->fault);
        const wm_wkb_walk start = *total;
        for (int level = WM_WKB_MEMBER; level < WM_WKB_LEVELS; level++)
            total->counts[level] += walk->counts[level];
        total->kinds |= walk->kinds;
        *walk = start;
    }
    total->counts[WM_WKB_ROW] = j->rows;
    return WM_OK;
}

static wm_shape_kind simplest_kind(unsigned kinds) {
    for (int single = WM_POINT, several = WM_MULTIPOINT; several < WM_COLLECTION; single++, several++) {
        const unsigned others = kinds & ~(1U << single);
        if (others == 0) return (wm_shape_kind)single;
        if (others == 1U << several) return (wm_shape_kind)several;
    }
    return WM_COLLECTION;
}

static wm_status make_array(wm_context *ctx, wm_type type, int64_t rows, int64_t width, wm_array **out) {
    const int64_t shape[] = {rows, width};
    return wm_array_create(ctx, (wm_device){WM_CPU, 0}, type, width > 1 ? 2 : 1, shape, out);
}

static wm_status make_lists(job *j, const int64_t *counts, layer *made) {
    wm_wkb_level level = WM_WKB_ROW;
    for (int i = 0; i < MOST_LISTS && level != WM_WKB_VERTEX; i++) {
        const wm_status status =
            make_array(j->ctx, (wm_type){WM_INT, 64, 1}, counts[level] + 1, 1, &made->offsets[i]);
        if (status != WM_OK) return status;
        made->shapes.offsets[i] = made->offsets[i];
        j->sheet.offsets[level] = made->offsets[i]->data;
        j->sheet.offsets[level][0] = 0;
        j->sheet.cuts[level] = NESTING[made->shapes.kind][i];
        level = j->sheet.cuts[level];
    }
    return WM_OK;
}

/* Makes the layer's arrays, and points the sheet at them. */
static wm_status make_room(job *j, wm_wkb_walk total, layer *made) {
    const wm_shape_kind kind = simplest_kind(total.kinds);
    made->shapes = (wm_shapes)WM_SHAPES;
    made->shapes.kind = (int32_t)kind;
    wm_status status = WM_OK;
    if (kind == WM_POINT) {
        j->sheet.has_vertex_per_row = true;
        total.counts[WM_WKB_VERTEX] = j->rows;
        for (int64_t block = 0; block < j->blocks; block++)
            j->walks[block].counts[WM_WKB_VERTEX] = block * BLOCK;
    } else {
        status = make_lists(j, total.counts, made);
    }
    if (status == WM_OK)
        status = make_array(j->ctx, (wm_type){WM_FLOAT, 64, 1}, total.counts[WM_WKB_VERTEX], 2, &made->xy);
    if (status == WM_OK && kind == WM_COLLECTION)
        status =
            make_array(j->ctx, (wm_type){WM_INT, 8, 1}, total.counts[WM_WKB_MEMBER], 1, &made->dimensions);
    made->shapes.coordinates[0] = made->xy;
    made->shapes.dimensions = made->dimensions;
    j->sheet.xy = made->xy ? made->xy->data : NULL;
    j->sheet.dimensions = made->dimensions ? made->dimensions->data : NULL;
    return status;
}

static wm_status read_layer(job *j, layer *made) {
    wm_wkb_walk total = {0};
    wm_progress_begin(j->ctx, "reading", 2 * (double)j->rows);
    wm_status status = walk_blocks(j);
    if (status == WM_OK) status = add_up(j, &total);
    if (status == WM_OK) status = make_room(j, total, made);
    if (status == WM_OK) status = walk_blocks(j);
    return wm_progress_end(j->ctx, status);
}

wm_status wm_wkb_parse(wm_context *ctx, const void *bytes, int64_t size, const int64_t *offsets, int64_t rows,
                       wm_shapes **out) {
    *out = NULL;
    if (rows < 0 || rows > WM_MAX_SHAPES)
        return wm_fail(ctx, rows < 0 ? WM_EINVAL : WM_ELIMIT,
                       "there are %" PRId64 " rows; a layer has 0 to %d", rows, WM_MAX_SHAPES);
    job j = {
        .ctx = ctx, .bytes = bytes, .offsets = offsets, .rows = rows, .blocks = (rows + BLOCK - 1) / BLOCK};
    layer *made = NULL;
    wm_status status = check_offsets(&j, size);
    if (status == WM_OK) status = wm_alloc_zeroed(ctx, j.blocks, sizeof *j.walks, &j.walks);
    if (status == WM_OK) status = wm_alloc_zeroed(ctx, 1, sizeof *made, &made);
    if (status == WM_OK) status = read_layer(&j, made);
    wm_free(j.walks);
    if (status == WM_OK)
        *out = &made->shapes;
    else
        wm_wkb_free((wm_shapes *)made);
    return status;
}

void wm_wkb_free(wm_shapes *shapes) {
    layer *made = (layer *)shapes;
    if (!made) return;
    wm_array_free(made->xy);
    for (int i = 0; i < MOST_LISTS; i++) wm_array_free(made->offsets[i]);
    wm_array_free(made->dimensions);
    wm_free(made);
}
