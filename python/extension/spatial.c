/* The calls of warpmatch/spatial.h and wkb.h, with their arguments in the same order. Pairs come back as
 * views of the library's arrays. */
#include "handles.h"

#include <warpmatch/spatial.h>
#include <warpmatch/wkb.h>

/* A converter for "O&", from the tuple (kind, coordinates, offsets, dimensions, valid, name). None leaves the
 * layer without coordinates. */
static int as_shapes(PyObject *tuple, void *out) {
    wm_shapes *shapes = out;
    *shapes = (wm_shapes)WM_SHAPES;
    const wm_array **xy = shapes->coordinates, **offsets = shapes->offsets;
    return tuple == Py_None ||
           PyArg_ParseTuple(tuple, "i(O&O&O&O&)(O&O&O&)O&O&s", &shapes->kind, as_input, &xy[0], as_input,
                            &xy[1], as_input, &xy[2], as_input, &xy[3], as_input, &offsets[0], as_input,
                            &offsets[1], as_input, &offsets[2], as_input, &shapes->dimensions, as_input,
                            &shapes->valid, &shapes->name);
}

static const wm_shapes *if_given(const wm_shapes *shapes) { return shapes->coordinates[0] ? shapes : NULL; }

static int as_stream(PyObject *number, void *out) {
    *(void **)out = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

/* From the tuple (predicate, metric, exclude, unordered, index_bits, distance, distances, stream, diagonal).
 */
static int as_join_options(PyObject *tuple, void *out) {
    wm_join_options *options = out;
    *options = (wm_join_options)WM_JOIN_OPTIONS;
    return PyArg_ParseTuple(tuple, "iiipidO&O&L", &options->predicate, &options->metric, &options->exclude,
                            &options->unordered, &options->index_bits, &options->max_distance, as_input,
                            &options->max_distances, as_stream, &options->stream, &options->diagonal);
}

/* ---- Well-known binary ---- */

static PyObject *layer_array_at(const void *handle, int64_t i) {
    PyObject *owner = (PyObject *)handle;
    const wm_shapes *shapes = PyCapsule_GetPointer(owner, PyCapsule_GetName(owner));
    const wm_array *const arrays[] = {shapes->coordinates[0], shapes->dimensions, shapes->offsets[0],
                                      shapes->offsets[1], shapes->offsets[2]};
    return arrays[i] ? (PyObject *)view_of(arrays[i], owner, false) : none();
}

/* Both arrays are contiguous and on the host. */
static PyObject *read_wkb(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    view *bytes = NULL, *offsets = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O!O!", context_type, &c, view_type, &bytes, view_type, &offsets))
        return NULL;
    wm_shapes *shapes = NULL;
    const bool ok = call_end(c, wm_wkb_parse(call_begin(c), first_item(bytes), bytes->shape[0],
                                             first_item(offsets), offsets->shape[0] - 1, &shapes));
    PyObject *handle = handle_for(ok, WKB_LAYER, shapes, &c->ob_base);
    if (!ok || !handle) return NULL;
    PyObject *layer = Py_BuildValue("iN", shapes->kind, list_of(handle, 5, layer_array_at));
    Py_DECREF(handle);
    return layer;
}

/* ---- Trees ---- */

static PyObject *make_tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_shapes shapes;
    const wm_array *ids = NULL;
    wm_join_options options = WM_JOIN_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&", context_type, &c, as_shapes, &shapes, as_input, &ids,
                          as_stream, &options.stream))
        return NULL;
    wm_rtree *tree = NULL;
    const bool ok = call_end(c, wm_rtree_create(call_begin(c), &shapes, ids, &options, &tree));
    return handle_for(ok, TREE, tree, &c->ob_base);
}

static PyObject *count_at(const void *counts, int64_t i) {
    return PyLong_FromLongLong(((const int64_t *)counts)[i]);
}

static PyObject *describe_tree(PyObject *Py_UNUSED(module), PyObject *handle) {
    const wm_rtree *tree = NULL;
    if (!as_tree(handle, &tree)) return NULL;
    const wm_rtree_info *info = wm_rtree_describe(tree);
    return Py_BuildValue("iNLiN(dddd)(ii)L", info->kind, PyBool_FromLong(info->has_ids),
                         (long long)info->rows, info->fanout, list_of(info->counts, info->levels, count_at),
                         info->bounds[0], info->bounds[1], info->bounds[2], info->bounds[3],
                         info->device.kind, info->device.index, (long long)info->bytes);
}

static PyObject *read_level(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_rtree *tree = NULL;
    int level = 0;
    const wm_array *boxes = NULL, *rows = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&iO&O&", context_type, &c, as_tree, &tree, &level, as_output, &boxes,
                          as_output, &rows) ||
        !call_end(c, wm_rtree_export_level(call_begin(c), tree, level, boxes, rows)))
        return NULL;
    return none();
}

static PyObject *read_part(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_rtree *tree = NULL;
    int part = 0;
    const wm_array *items = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&iO&", context_type, &c, as_tree, &tree, &part, as_output, &items) ||
        !call_end(c, wm_rtree_export_part(call_begin(c), tree, (wm_rtree_part)part, items)))
        return NULL;
    return none();
}

static PyObject *copy_tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_rtree *tree = NULL, *copy = NULL;
    wm_device device;
    if (!PyArg_ParseTuple(arguments, "O!O&(ii)", context_type, &c, as_tree, &tree, &device.kind,
                          &device.index))
        return NULL;
    const bool ok = call_end(c, wm_rtree_copy(call_begin(c), tree, device, &copy));
    return handle_for(ok, TREE, copy, &c->ob_base);
}

static PyObject *save_tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_rtree *tree = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&y", context_type, &c, as_tree, &tree, &path) ||
        !call_end(c, wm_rtree_save(call_begin(c), tree, path)))
        return NULL;
    return none();
}

static PyObject *open_tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O!y", context_type, &c, &path)) return NULL;
    wm_rtree *tree = NULL;
    const bool ok = call_end(c, wm_rtree_read(call_begin(c), path, &tree));
    return handle_for(ok, TREE, tree, &c->ob_base);
}

/* ---- Joins ---- */

/* What each call starts with. */
typedef struct job {
    context *c;
    wm_shapes left;
    wm_rtree *right;
    wm_join_options options;
} job;

/* Reads (context, left, right, options), and gives the argument after them, or None. */
static PyObject *read_job(PyObject *arguments, job *j) {
    PyObject *last = Py_None;
    return PyArg_ParseTuple(arguments, "O!O&O&O&|O", context_type, &j->c, as_shapes, &j->left, as_tree,
                            &j->right, as_join_options, &j->options, &last)
               ? last
               : NULL;
}

static bool read_job_and_count(PyObject *arguments, job *j, int64_t *count) {
    PyObject *last = read_job(arguments, j);
    if (last) *count = PyLong_AsLongLong(last);
    return last && !PyErr_Occurred();
}

static PyObject *column_at(const void *handle, int64_t i) {
    PyObject *owner = (PyObject *)handle;
    const wm_joined *joined = PyCapsule_GetPointer(owner, PyCapsule_GetName(owner));
    const wm_array *const columns[] = {joined->left, joined->right, joined->distance};
    return (PyObject *)view_of(columns[i], owner, false);
}

/* Takes over the result of a call, which lasts as long as any of the views. */
static PyObject *pairs_of(bool ok, wm_joined *joined, context *c) {
    if (ok && !joined) return none();
    PyObject *handle = handle_for(ok, JOINED, joined, &c->ob_base);
    if (!ok || !handle) return NULL;
    PyObject *columns = list_of(handle, joined->distance ? 3 : 2, column_at);
    Py_DECREF(handle);
    return columns;
}

static PyObject *join(PyObject *Py_UNUSED(module), PyObject *arguments) {
    job j;
    if (!read_job(arguments, &j)) return NULL;
    wm_joined *joined = NULL;
    const bool ok = call_end(j.c, wm_join(call_begin(j.c), if_given(&j.left), j.right, &j.options, &joined));
    return pairs_of(ok, joined, j.c);
}

static PyObject *join_count(PyObject *Py_UNUSED(module), PyObject *arguments) {
    job j;
    const wm_array *counts = NULL;
    PyObject *last = read_job(arguments, &j);
    if (!last || !as_output(last, &counts) ||
        !call_end(j.c, wm_join_count(call_begin(j.c), if_given(&j.left), j.right, &j.options, counts)))
        return NULL;
    return none();
}

static PyObject *nearest(PyObject *Py_UNUSED(module), PyObject *arguments) {
    job j;
    int64_t k = 0;
    if (!read_job_and_count(arguments, &j, &k)) return NULL;
    wm_joined *joined = NULL;
    const bool ok =
        call_end(j.c, wm_nearest(call_begin(j.c), if_given(&j.left), j.right, k, &j.options, &joined));
    return pairs_of(ok, joined, j.c);
}

/* The cursor keeps all its arguments alive. */
static PyObject *make_cursor(PyObject *Py_UNUSED(module), PyObject *arguments) {
    job j;
    int64_t most = 0;
    if (!read_job_and_count(arguments, &j, &most)) return NULL;
    wm_join_cursor *cursor = NULL;
    const bool ok = call_end(
        j.c, wm_join_cursor_create(call_begin(j.c), if_given(&j.left), j.right, most, &j.options, &cursor));
    return handle_for(ok, CURSOR, cursor, arguments);
}

static PyObject *join_chunk(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_join_cursor *cursor = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&", context_type, &c, as_cursor, &cursor)) return NULL;
    wm_joined *joined = NULL;
    const bool ok = call_end(c, wm_join_cursor_next(call_begin(c), cursor, &joined));
    return pairs_of(ok, joined, c);
}

PyMethodDef spatial_functions[] = {
    {"read_wkb", read_wkb, METH_VARARGS, NULL},
    {"make_tree", make_tree, METH_VARARGS, NULL},
    {"describe_tree", describe_tree, METH_O, NULL},
    {"read_level", read_level, METH_VARARGS, NULL},
    {"read_part", read_part, METH_VARARGS, NULL},
    {"copy_tree", copy_tree, METH_VARARGS, NULL},
    {"save_tree", save_tree, METH_VARARGS, NULL},
    {"open_tree", open_tree, METH_VARARGS, NULL},
    {"join", join, METH_VARARGS, NULL},
    {"join_count", join_count, METH_VARARGS, NULL},
    {"nearest", nearest, METH_VARARGS, NULL},
    {"make_cursor", make_cursor, METH_VARARGS, NULL},
    {"join_chunk", join_chunk, METH_VARARGS, NULL},
    {0},
};
