/* The calls of warpmatch/dtw.h, with their arguments in the same order. Paths and matches come back as copies
 * in bytearrays, so what a caller keeps takes nothing from a memory budget. */
#include "handles.h"

#include <warpmatch/dtw.h>

/* A converter for "O&", from the tuple (values, offsets, name). None leaves the set without values. */
static int as_series(PyObject *tuple, void *out) {
    wm_series *set = out;
    *set = (wm_series){0};
    return tuple == Py_None ||
           PyArg_ParseTuple(tuple, "O&O&s", as_input, &set->values, as_input, &set->offsets, &set->name);
}

static const wm_series *if_given(const wm_series *set) { return set->values ? set : NULL; }

/* A converter for "O&", from the tuple (cost, scaling, overlap, radius, max_distance, stream). */
static int as_options(PyObject *tuple, void *out) {
    wm_dtw_options options = WM_DTW_OPTIONS;
    long long radius = 0;
    PyObject *stream = NULL;
    if (!PyArg_ParseTuple(tuple, "iiiLdO", &options.cost, &options.scaling, &options.overlap, &radius,
                          &options.max_distance, &stream))
        return 0;
    options.radius = radius;
    options.stream = PyLong_AsVoidPtr(stream);
    *(wm_dtw_options *)out = options;
    return !PyErr_Occurred();
}

/* Copies items of 8 bytes. NULL stands for none. */
static PyObject *copy_words(const void *items, int64_t count) {
    return PyByteArray_FromStringAndSize(items, items ? 8 * count : 0);
}

/* ---- Distances and paths ---- */

typedef wm_status distances_call(wm_context *ctx, const wm_series *a, const wm_series *b,
                                 const wm_dtw_options *options, const wm_array *distances);

static PyObject *fill_distances(distances_call *call, PyObject *arguments) {
    context *c = NULL;
    wm_series a, b;
    wm_dtw_options options;
    const wm_array *distances = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&", context_type, &c, as_series, &a, as_series, &b, as_options,
                          &options, as_output, &distances) ||
        !call_end(c, call(call_begin(c), &a, if_given(&b), &options, distances)))
        return NULL;
    return none();
}

static PyObject *dtw(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return fill_distances(wm_dtw, arguments);
}

static PyObject *dtw_matrix(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return fill_distances(wm_dtw_matrix, arguments);
}

static PyObject *copy_paths(const wm_paths *paths) {
    const int64_t steps = paths->count ? paths->offsets[paths->count] : 0;
    return Py_BuildValue("NNN", copy_words(paths->distance, paths->count),
                         copy_words(paths->offsets, paths->count + 1), copy_words(paths->steps, 2 * steps));
}

static PyObject *dtw_path(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_series a, b;
    wm_dtw_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&", context_type, &c, as_series, &a, as_series, &b, as_options,
                          &options))
        return NULL;
    wm_paths *paths = NULL;
    const bool ok = call_end(c, wm_dtw_paths(call_begin(c), &a, &b, &options, &paths));
    PyObject *result = ok ? copy_paths(paths) : NULL;
    wm_paths_free(paths);
    return result;
}

/* ---- Matches ---- */

/* Takes over the result of a call. */
static PyObject *matches_of(bool ok, wm_matches *found) {
    PyObject *result = NULL;
    if (ok)
        result =
            Py_BuildValue("NNNNN", copy_words(found->query, found->count),
                          copy_words(found->index, found->count), copy_words(found->begin, found->count),
                          copy_words(found->end, found->count), copy_words(found->distance, found->count));
    wm_matches_free(found);
    return result;
}

static PyObject *dtw_nearest(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_series queries, series;
    long long k = 0;
    wm_dtw_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&LO&", context_type, &c, as_series, &queries, as_series, &series,
                          &k, as_options, &options))
        return NULL;
    wm_matches *found = NULL;
    const bool ok =
        call_end(c, wm_dtw_nearest(call_begin(c), &queries, if_given(&series), k, &options, &found));
    return matches_of(ok, found);
}

/* ---- Signals ---- */

static PyObject *make_signal(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_series subjects;
    wm_dtw_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&", context_type, &c, as_series, &subjects, as_options, &options))
        return NULL;
    wm_signal *signal = NULL;
    const bool ok = call_end(c, wm_signal_create(call_begin(c), &subjects, &options, &signal));
    return handle_for(ok, SIGNAL, signal, &c->ob_base);
}

static PyObject *describe_signal(PyObject *Py_UNUSED(module), PyObject *handle) {
    const wm_signal *signal = NULL;
    if (!as_signal(handle, &signal)) return NULL;
    const wm_signal_info *info = wm_signal_describe(signal);
    return Py_BuildValue("LLL(ii)sN(NNNN)", (long long)info->length, (long long)info->gaps,
                         (long long)info->channels, info->device.kind, info->device.index,
                         wm_type_name(info->type), copy_words(info->offsets, info->subjects + 1),
                         copy_words(info->mean, info->channels), copy_words(info->deviation, info->channels),
                         copy_words(info->minimum, info->channels),
                         copy_words(info->maximum, info->channels));
}

static PyObject *read_signal(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_signal *signal = NULL;
    const wm_array *values = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&O&", context_type, &c, as_signal, &signal, as_output, &values) ||
        !call_end(c, wm_signal_export(call_begin(c), signal, values)))
        return NULL;
    return none();
}

static PyObject *scale(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_signal *signal = NULL;
    wm_series queries;
    wm_dtw_options options;
    const wm_array *scaled = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&", context_type, &c, as_signal, &signal, as_series, &queries,
                          as_options, &options, as_output, &scaled) ||
        !call_end(c, wm_signal_scale(call_begin(c), signal, &queries, &options, scaled)))
        return NULL;
    return none();
}

typedef wm_status search_call(wm_context *ctx, wm_signal *signal, const wm_series *queries, int64_t k,
                              const wm_dtw_options *options, wm_matches **out);

static PyObject *search_signal(search_call *call, PyObject *arguments) {
    context *c = NULL;
    wm_signal *signal = NULL;
    wm_series queries;
    long long k = 0;
    wm_dtw_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&LO&", context_type, &c, as_signal, &signal, as_series, &queries,
                          &k, as_options, &options))
        return NULL;
    wm_matches *found = NULL;
    const bool ok = call_end(c, call(call_begin(c), signal, &queries, k, &options, &found));
    return matches_of(ok, found);
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return search_signal(wm_signal_scan, arguments);
}

static PyObject *locate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return search_signal(wm_signal_locate, arguments);
}

PyMethodDef dtw_functions[] = {
    {"dtw", dtw, METH_VARARGS, NULL},
    {"dtw_matrix", dtw_matrix, METH_VARARGS, NULL},
    {"dtw_path", dtw_path, METH_VARARGS, NULL},
    {"dtw_nearest", dtw_nearest, METH_VARARGS, NULL},
    {"make_signal", make_signal, METH_VARARGS, NULL},
    {"describe_signal", describe_signal, METH_O, NULL},
    {"read_signal", read_signal, METH_VARARGS, NULL},
    {"scale", scale, METH_VARARGS, NULL},
    {"scan", scan, METH_VARARGS, NULL},
    {"locate", locate, METH_VARARGS, NULL},
    {0},
};
