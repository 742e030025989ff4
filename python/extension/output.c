/* The calls of warpmatch/output.h, which write a file whole or not at all, as the executable does. */
#include "handles.h"

#include <warpmatch/output.h>

static PyObject *open_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O!y", context_type, &c, &path)) return NULL;
    wm_output *file = NULL;
    const bool ok = call_end(c, wm_output_open(call_begin(c), path, &file));
    return handle_for(ok, OUTPUT_FILE, file, &c->ob_base);
}

static PyObject *write_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_output *file = NULL;
    const char *content = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "O!O&y#", context_type, &c, as_output_file, &file, &content, &size) ||
        !call_end(c, wm_output_write(call_begin(c), file, content, size)))
        return NULL;
    return none();
}

static PyObject *commit_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_output *file = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&", context_type, &c, as_output_file, &file) ||
        !call_end(c, wm_output_commit(call_begin(c), file)))
        return NULL;
    return none();
}

PyMethodDef output_functions[] = {
    {"open_file", open_file, METH_VARARGS, NULL},
    {"write_file", write_file, METH_VARARGS, NULL},
    {"commit_file", commit_file, METH_VARARGS, NULL},
    {0},
};
