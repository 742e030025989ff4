/* Writing a .npy file. Version 1 has room for every header of ours. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/npy.h"
#include "formats/output.h"
#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/spill.h"

enum {
    ITEMS_ALIGNMENT = 64,
    TEXT_START = WM_NPY_MAGIC_SIZE + 4,
    MAX_START = 128 + WM_MAX_AXES * sizeof "9223372036854775807, "
};

/* Writes all that comes before the items to `out`, and gives its size. */
static int64_t format_start(const wm_array *array, char *out) {
    const int item_bytes = array->type.bits / 8;
    char *at = out + TEXT_START;
    at += sprintf(at, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", item_bytes == 1 ? '|' : '<',
                  wm_npy_letter(array->type.kind), item_bytes);
    for (int axis = 0; axis < array->axes; axis++)
        at += sprintf(at, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    at += sprintf(at, "%s), }", array->axes == 1 ? "," : "");

    const int64_t size = wm_round_up(at + 1 - out, ITEMS_ALIGNMENT);
    memset(at, ' ', (size_t)(out + size - at));
    out[size - 1] = '\n';

    const uint16_t text_size = (uint16_t)(size - TEXT_START);
    memcpy(out, WM_NPY_MAGIC "\1\0", WM_NPY_MAGIC_SIZE + 2);
    memcpy(out + WM_NPY_MAGIC_SIZE + 2, &text_size, sizeof text_size);
    return size;
}

static wm_status write_items(wm_context *ctx, wm_output *output, const char *items, int64_t bytes) {
    enum { PIECE = 4 << 20 };
    wm_status status = WM_OK;
    wm_progress_begin(ctx, "writing", (double)bytes);
    for (int64_t done = 0; status == WM_OK && done < bytes; done += PIECE) {
        const int64_t piece = wm_min(PIECE, bytes - done);
        status = wm_output_write(ctx, output, items + done, piece);
        if (status == WM_OK) status = wm_progress_add(ctx, (double)piece);
    }
    return wm_progress_end(ctx, status);
}

static wm_status write_file(wm_context *ctx, const wm_layout *layout, const char *items, const char *path) {
    char start[MAX_START];
    wm_output *output = NULL;
    wm_status status = wm_output_open(ctx, path, &output);
    if (status == WM_OK) status = wm_output_write(ctx, output, start, format_start(&layout->array, start));
    if (status == WM_OK) status = write_items(ctx, output, items, layout->items * layout->item_bytes);
    if (status == WM_OK) status = wm_output_commit(ctx, output);
    wm_output_free(output);
    return status;
}

static wm_status check_array(wm_context *ctx, const wm_array *array, wm_layout *layout) {
    const wm_status status = wm_array_layout(ctx, array, layout);
    if (status != WM_OK || wm_npy_letter(array->type.kind)) return status;
    return wm_fail(ctx, WM_EINVAL, "a .npy file cannot hold %s; convert the array to float32",
                   wm_type_name(array->type));
}

wm_status wm_npy_save(wm_context *ctx, const wm_array *array, const char *path) {
    wm_layout layout;
    wm_status status = check_array(ctx, array, &layout);
    if (status != WM_OK) return status;
    if (layout.contiguous && array->device.kind == WM_CPU)
        return write_file(ctx, &layout, layout.first, path);

    wm_array *copy = NULL;
    status = wm_array_create(ctx, (wm_device){WM_CPU, 0}, array->type, array->axes, array->shape, &copy);
    if (status == WM_OK) status = wm_array_copy(ctx, array, copy);
    if (status == WM_OK) status = write_file(ctx, &layout, copy->data, path);
    wm_array_free(copy);
    return status;
}

/* ---- Drafts ---- */

struct wm_npy_draft {
    wm_output *output;
    char *items;
    char *unwritten; /* the items, unless they are mapped from the output */
    int64_t bytes, start_size;
    char start[MAX_START];
};

static wm_status place_items(wm_context *ctx, wm_npy_draft *draft) {
    const bool large = wm_should_spill(ctx, 0, draft->bytes);
    char *file = NULL;
    wm_status status =
        large ? wm_output_map(ctx, draft->output, draft->start_size + draft->bytes, &file) : WM_OK;
    if (file) {
        memcpy(file, draft->start, (size_t)draft->start_size);
        draft->items = file + draft->start_size;
    } else if (status == WM_OK) {
        status = (large ? wm_spill : wm_alloc)(ctx, draft->bytes, 1, &draft->unwritten);
        draft->items = draft->unwritten;
    }
    return status;
}

wm_status wm_npy_draft_open(wm_context *ctx, const char *path, wm_type type, int32_t axes,
                            const int64_t *shape, wm_npy_draft **out) {
    *out = NULL;
    int64_t anywhere = 0; /* only the shape is checked */
    const wm_array array = {&anywhere, {WM_CPU, 0}, axes, type, .shape = (int64_t *)shape};
    wm_layout layout;
    wm_npy_draft *draft = NULL;
    wm_status status = check_array(ctx, &array, &layout);
    if (status == WM_OK) status = wm_alloc_zeroed(ctx, 1, sizeof *draft, &draft);
    if (status != WM_OK) return status;
    draft->start_size = format_start(&array, draft->start);
    draft->bytes = layout.items * layout.item_bytes;
    if (draft->bytes > INT64_MAX - draft->start_size)
        status = wm_fail(ctx, WM_ELIMIT, "the file would have 2^63 bytes or more");
    if (status == WM_OK) status = wm_output_open(ctx, path, &draft->output);
    if (status == WM_OK) status = place_items(ctx, draft);
    if (status == WM_OK)
        *out = draft;
    else
        wm_npy_draft_free(draft);
    return status;
}

void *wm_npy_draft_items(const wm_npy_draft *draft) { return draft->items; }

wm_status wm_npy_draft_commit(wm_context *ctx, wm_npy_draft *draft) {
    wm_status status = WM_OK;
    if (draft->unwritten) {
        status = wm_output_write(ctx, draft->output, draft->start, draft->start_size);
        if (status == WM_OK) status = write_items(ctx, draft->output, draft->items, draft->bytes);
    }
    return status == WM_OK ? wm_output_commit(ctx, draft->output) : status;
}

void wm_npy_draft_free(wm_npy_draft *draft) {
    if (!draft) return;
    wm_output_free(draft->output);
    wm_free(draft->unwritten);
    wm_free(draft);
}
