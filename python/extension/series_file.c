/* The reader of warpmatch/series_file.h. */
#include "handles.h"

#include <warpmatch/series_file.h>

/* A converter for "O&", from the tuple (role, format, layout, type, header, delimiter, decimal, skip,
 * channels, length, columns, label). */
static int as_options(PyObject *tuple, void *out) {
    wm_series_file_options *options = out;
    long long skip = 0, channels = 0, length = 0;
    if (!PyArg_ParseTuple(tuple, "iii(BBH)iiiLLLzz", &options->role, &options->format, &options->layout,
                          &options->type.kind, &options->type.bits, &options->type.lanes, &options->header,
                          &options->delimiter, &options->decimal, &skip, &channels, &length,
                          &options->columns, &options->label))
        return 0;
    options->skip = skip;
    options->channels = channels;
    options->length = length;
    return 1;
}

static PyObject *label_of(const void *file, int64_t i) {
    return text_or_none(((const wm_series_file *)file)->labels[i]);
}

static PyObject *read_series(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const char *path = NULL;
    wm_series_file_options options = WM_SERIES_FILE_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!yO&", context_type, &c, &path, as_options, &options)) return NULL;
    wm_series_file *file = NULL;
    const bool ok = call_end(c, wm_series_file_read(call_begin(c), path, &options, &file));
    PyObject *handle = handle_for(ok, SERIES_FILE, file, &c->ob_base);
    if (!handle) return NULL;
    PyObject *result = Py_BuildValue(
        "NNNN", view_of(file->series.values, handle, true), view_of(file->series.offsets, handle, true),
        file->labels ? list_of(file, file->count, label_of) : none(), text_or_none(file->description));
    Py_DECREF(handle);
    return result;
}

PyMethodDef series_file_functions[] = {{"read_series", read_series, METH_VARARGS, NULL}, {0}};
