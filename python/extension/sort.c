/* The calls of warpmatch/sort.h, with their arguments in the same order. */
#include "native.h"

#include <warpmatch/sort.h>

/* A converter for "O&", from the tuple (axes, descending, NaN order, offsets, check, stream). */
static int as_options(PyObject *tuple, void *out) {
    wm_sort_options options = WM_SORT_OPTIONS;
    unsigned long long axes = 0;
    int descending = 0, check = 0;
    PyObject *stream = NULL;
    if (!PyArg_ParseTuple(tuple, "KpiO&pO", &axes, &descending, &options.nan, as_input, &options.offsets,
                          &check, &stream))
        return 0;
    options.axes = axes;
    options.direction = descending ? WM_DESCENDING : WM_ASCENDING;
    options.trust_offsets = !check;
    options.stream = PyLong_AsVoidPtr(stream);
    *(wm_sort_options *)out = options;
    return !PyErr_Occurred();
}

static PyObject *sort(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *keys = NULL, *sorted = NULL;
    wm_sort_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&", context_type, &c, as_input, &keys, as_options, &options,
                          as_output, &sorted) ||
        !call_end(c, wm_sort(call_begin(c), keys, &options, sorted)))
        return NULL;
    return none();
}

static PyObject *argsort(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *keys = NULL, *sorted = NULL, *indices = NULL;
    wm_sort_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&", context_type, &c, as_input, &keys, as_options, &options,
                          as_output, &sorted, as_output, &indices) ||
        !call_end(c, wm_argsort(call_begin(c), keys, &options, sorted, indices)))
        return NULL;
    return none();
}

static PyObject *topk(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *keys = NULL, *sorted = NULL, *indices = NULL;
    long long k = 0;
    wm_sort_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&LO&O&O&", context_type, &c, as_input, &keys, &k, as_options,
                          &options, as_output, &sorted, as_output, &indices) ||
        !call_end(c, wm_topk(call_begin(c), keys, k, &options, sorted, indices)))
        return NULL;
    return none();
}

typedef struct payload {
    wm_array array;
    int64_t shape[WM_MAX_AXES + 1], strides[WM_MAX_AXES + 1];
} payload;

/* The widest word, of up to 8 bytes, that an array's items are aligned runs of. */
static int64_t word_bytes(const wm_array *array) {
    const uint64_t sizes = (uint64_t)item_bytes(array->type) | (uintptr_t)array->data | 8;
    return (int64_t)1 << __builtin_ctzll(sizes);
}

static const wm_array *split_items(const wm_array *array, int64_t word, payload *out) {
    const int64_t words = item_bytes(array->type) / word;
    for (int axis = 0; axis < array->axes; axis++) {
        out->shape[axis] = array->shape[axis];
        out->strides[axis] = array->strides[axis] * words;
    }
    out->shape[array->axes] = words;
    out->strides[array->axes] = 1;
    const wm_type type = {WM_UINT, (uint8_t)(8 * word), 1};
    out->array = (wm_array){array->data, array->device, array->axes + 1, type, out->shape, out->strides, 0};
    return &out->array;
}

static PyObject *sort_by_key(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *keys = NULL, *values = NULL, *sorted_keys = NULL, *sorted_values = NULL;
    wm_sort_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&O&", context_type, &c, as_input, &keys, as_input, &values,
                          as_options, &options, as_output, &sorted_keys, as_output, &sorted_values))
        return NULL;

    /* Items of a type that the library lacks, such as complex numbers, become a last axis of words. */
    payload from, to;
    if (values && sorted_values && !wm_type_name(values->type)) {
        const int64_t word = Py_MIN(word_bytes(values), word_bytes(sorted_values));
        values = split_items(values, word, &from);
        sorted_values = split_items(sorted_values, word, &to);
    }
    if (!call_end(c, wm_sort_by_key(call_begin(c), keys, values, &options, sorted_keys, sorted_values)))
        return NULL;
    return none();
}

static PyObject *lexsort(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *tuple = NULL;
    const wm_array *indices = NULL;
    wm_sort_options options;
    if (!PyArg_ParseTuple(arguments, "O!O!O&O&", context_type, &c, &PyTuple_Type, &tuple, as_options,
                          &options, as_output, &indices))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > INT32_MAX) return PyErr_Format(PyExc_ValueError, "%zd columns are too many", count);
    const wm_array **columns = PyMem_Calloc((size_t)count, sizeof(wm_array *));
    if (!columns) return PyErr_NoMemory();
    bool ok = true;
    for (Py_ssize_t i = 0; i < count && ok; i++) ok = as_input(PyTuple_GetItem(tuple, i), &columns[i]);
    ok = ok && call_end(c, wm_argsort_columns(call_begin(c), columns, (int32_t)count, &options, indices));
    PyMem_Free(columns);
    return ok ? none() : NULL;
}

PyMethodDef sort_functions[] = {
    {"sort", sort, METH_VARARGS, NULL},       {"argsort", argsort, METH_VARARGS, NULL},
    {"topk", topk, METH_VARARGS, NULL},       {"sort_by_key", sort_by_key, METH_VARARGS, NULL},
    {"lexsort", lexsort, METH_VARARGS, NULL}, {0},
};
