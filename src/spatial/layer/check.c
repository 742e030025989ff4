/* Checking the description of a layer. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/array.h"
#include "runtime/error.h"
#include "spatial/layer/kinds.h"
#include "spatial/layer/layer.h"

enum { LABEL_SIZE = WM_TEXT_SIZE + 32, ANY_LENGTH = -1 };

/* What an array must be. */
typedef struct demand {
    const char *label; /* what messages call it */
    wm_type_kind kind;
    wm_device device;
    int64_t length;    /* or ANY_LENGTH */
    const char *items; /* that the length counts */
    bool bytes;        /* its items have 8 bits, rather than 32 or 64 */
} demand;

static const char *types_wanted(const demand *wanted) {
    if (wanted->bytes) return wanted->kind == WM_BOOL ? "bool" : "int8";
    return wanted->kind == WM_INT ? "int32 or int64" : "float32 or float64";
}

static const char *place_name(wm_device device, char text[LABEL_SIZE]) {
    if (device.kind == WM_CPU) return "the host";
    snprintf(text, LABEL_SIZE, "cuda:%" PRId32, device.index);
    return text;
}

static wm_status check_array(wm_context *ctx, const wm_array *array, const demand *wanted,
                             wm_layout *layout) {
    const wm_status status = wm_array_layout(ctx, array, layout);
    if (status != WM_OK) return wm_fail(ctx, status, "%s: %s", wanted->label, wm_context_error(ctx));
    if (array->type.kind != wanted->kind || (wanted->bytes ? array->type.bits != 8 : array->type.bits < 32))
        return wm_fail(ctx, WM_EINVAL, "%s must be %s, not %s", wanted->label, types_wanted(wanted),
                       wm_type_name(array->type));
    char here[LABEL_SIZE], there[LABEL_SIZE];
    if (array->device.kind != wanted->device.kind || array->device.index != wanted->device.index)
        return wm_fail(ctx, WM_EINVAL, "%s must be on %s with the layer's coordinates, not on %s",
                       wanted->label, place_name(wanted->device, there), place_name(array->device, here));
    return WM_OK;
}

static wm_status check_column(wm_context *ctx, const wm_array *array, const demand *wanted, wm_strided *out) {
    wm_layout layout;
    const wm_status status = check_array(ctx, array, wanted, &layout);
    if (status != WM_OK) return status;
    if (array->axes != 1)
        return wm_fail(ctx, WM_EINVAL, "%s must have one axis, not %" PRId32, wanted->label, array->axes);
    if (wanted->length != ANY_LENGTH && layout.items != wanted->length)
        return wm_fail(ctx, WM_EINVAL, "%s must have an item for each of the %" PRId64 " %s, not %" PRId64,
                       wanted->label, wanted->length, wanted->items, layout.items);
    *out = (wm_strided){layout.first, layout.steps[0], layout.item_bytes};
    return WM_OK;
}

wm_status wm_row_numbers_check(wm_context *ctx, const wm_array *array, const char *what, wm_type_kind kind,
                               int64_t rows, wm_device device, wm_strided *out) {
    return check_column(ctx, array, &(demand){what, kind, device, rows, "rows", false}, out);
}

/* `index` is negative for a field that is a single array. */
static const char *label_of(const wm_input *input, const char *field, int index, char text[LABEL_SIZE]) {
    snprintf(text, LABEL_SIZE, index < 0 ? "%s: %s" : "%s: %s[%d]", input->name, field, index);
    return text;
}

static wm_status check_rows_of_coordinates(wm_context *ctx, const wm_array *array, wm_input *input) {
    char label[LABEL_SIZE];
    const bool boxes = input->kind == WM_BOX;
    const demand wanted = {
        .label = label_of(input, "the coordinates", -1, label), .kind = WM_FLOAT, .device = input->device};
    wm_layout layout;
    const wm_status status = check_array(ctx, array, &wanted, &layout);
    if (status != WM_OK) return status;
    const char *row = boxes ? "(xmin, ymin, xmax, ymax)" : "(x, y[, z[, m]])";
    if (array->axes != 2)
        return wm_fail(ctx, WM_EINVAL,
                       "%s must be rows %s with 2 axes, not %" PRId32 ", or else separate columns", label,
                       row, array->axes);
    if (array->shape[1] < (boxes ? 4 : 2) || array->shape[1] > 4)
        return wm_fail(ctx, WM_EINVAL, "%s must be rows %s, but have %" PRId64 " numbers to a row", label,
                       row, array->shape[1]);
    for (int c = 0; c < (boxes ? 4 : 2); c++)
        input->coordinates[c] = (wm_strided){layout.first ? layout.first + c * layout.steps[1] : NULL,
                                             layout.steps[0], layout.item_bytes};
    input->vertices = array->shape[0];
    return WM_OK;
}

static wm_status check_columns_of_coordinates(wm_context *ctx, const wm_array *const arrays[4],
                                              wm_input *input) {
    const int columns = input->kind == WM_BOX ? 4 : 2;
    char label[LABEL_SIZE];
    demand wanted = {label, WM_FLOAT, input->device, ANY_LENGTH, "in coordinates[0]", false};
    for (int c = 0; c < 4; c++) {
        label_of(input, "coordinates", c, label);
        if ((arrays[c] != NULL) != (c < columns))
            return wm_fail(ctx, WM_EINVAL, "%s is %s, but the columns of a %s layer are %s", label,
                           arrays[c] ? "given" : "NULL", wm_shape_kind_name(input->kind),
                           columns == 4 ? "xmin, ymin, xmax and ymax" : "x and y");
        if (c >= columns) continue;
        const wm_status status = check_column(ctx, arrays[c], &wanted, &input->coordinates[c]);
        if (status != WM_OK) return status;
        if (arrays[c]->type.bits != arrays[0]->type.bits)
            return wm_fail(ctx, WM_EINVAL, "%s is %s and coordinates[0] is %s; they must have one type",
                           label, wm_type_name(arrays[c]->type), wm_type_name(arrays[0]->type));
        wanted.length = input->vertices = arrays[c]->shape[0];
    }
    return WM_OK;
}

static wm_status check_coordinates(wm_context *ctx, const wm_array *const arrays[4], wm_input *input) {
    if (!arrays[0]) return wm_fail(ctx, WM_EINVAL, "%s: the coordinates are NULL", input->name);
    input->device = arrays[0]->device;
    return arrays[1] || arrays[2] || arrays[3] ? check_columns_of_coordinates(ctx, arrays, input)
                                               : check_rows_of_coordinates(ctx, arrays[0], input);
}

static wm_status check_offsets(wm_context *ctx, const wm_array *const arrays[3], wm_input *input) {
    const int depth = wm_nestings[input->kind].depth;
    char label[LABEL_SIZE];
    const demand wanted = {.label = label, .kind = WM_INT, .device = input->device, .length = ANY_LENGTH};
    for (int level = 0; level < 3; level++) {
        label_of(input, "offsets", level, label);
        if ((arrays[level] != NULL) != (level < depth))
            return wm_fail(ctx, WM_EINVAL, "%s is %s, but a %s layer has %d array%s of offsets", label,
                           arrays[level] ? "given" : "NULL", wm_shape_kind_name(input->kind), depth,
                           depth == 1 ? "" : "s");
        if (level >= depth) continue;
        const wm_status status = check_column(ctx, arrays[level], &wanted, &input->offsets[level]);
        if (status != WM_OK) return status;
        input->lengths[level] = wm_max(arrays[level]->shape[0] - 1, 0);
    }
    input->rows = depth ? input->lengths[0] : input->vertices;
    return WM_OK;
}

static wm_status check_limits(wm_context *ctx, const wm_input *input) {
    const wm_nesting *nesting = &wm_nestings[input->kind];
    for (int list = 0; list <= nesting->depth; list++) {
        const int64_t length = wm_list_length(input, list);
        if (length > WM_MAX_SHAPES)
            return wm_fail(ctx, WM_ELIMIT, "%s has %" PRId64 " %s, and a layer may have %d; split it",
                           input->name, length, list ? nesting->cut[list - 1] : "rows", WM_MAX_SHAPES);
    }
    return WM_OK;
}

static wm_status check_flags(wm_context *ctx, const wm_shapes *shapes, wm_input *input) {
    char label[LABEL_SIZE];
    wm_status status = WM_OK;
    if ((shapes->dimensions != NULL) != (input->kind == WM_COLLECTION))
        return wm_fail(ctx, WM_EINVAL, "%s: a %s layer %s dimensions", input->name,
                       wm_shape_kind_name(input->kind),
                       shapes->dimensions ? "takes no" : "needs its members'");
    if (shapes->dimensions) {
        const demand wanted = {label_of(input, "dimensions", -1, label),
                               WM_INT,
                               input->device,
                               input->lengths[1],
                               "members",
                               true};
        status = check_column(ctx, shapes->dimensions, &wanted, &input->dimensions);
    }
    if (status != WM_OK || !shapes->valid) return status;
    const demand wanted = {
        label_of(input, "valid", -1, label), WM_BOOL, input->device, input->rows, "rows", true};
    return check_column(ctx, shapes->valid, &wanted, &input->valid);
}

wm_status wm_input_check(wm_context *ctx, const wm_shapes *shapes, const char *role, wm_input *out) {
    *out = (wm_input){0};
    if (!shapes) return wm_fail(ctx, WM_EINVAL, "%s is NULL", role);
    wm_shapes read = WM_SHAPES;
    wm_status status = WM_READ_OPTIONS(ctx, shapes, &read, name);
    if (status != WM_OK) return wm_fail(ctx, status, "%s: %s", role, wm_context_error(ctx));
    snprintf(out->name, sizeof out->name, "%s", read.name && *read.name ? read.name : role);
    if (read.kind < WM_BOX || read.kind > WM_COLLECTION)
        return wm_fail(ctx, WM_EINVAL, "%s: unknown kind of shape %" PRId32, out->name, read.kind);
    out->kind = (wm_shape_kind)read.kind;
    status = check_coordinates(ctx, read.coordinates, out);
    if (status == WM_OK) status = check_offsets(ctx, read.offsets, out);
    if (status == WM_OK) status = check_limits(ctx, out);
    return status == WM_OK ? check_flags(ctx, &read, out) : status;
}
