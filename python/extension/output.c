/* The calls that write a file whole or not at all, and a shard in one, as the executable does. */
#include "handles.h"

#include <warpmatch/shards.h>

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

static PyObject *begin_shard(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *handle = NULL;
    wm_output *file = NULL;
    wm_shard_options o = WM_SHARD_OPTIONS;
    long long number = 0, count = 0;
    if (!PyArg_ParseTuple(arguments, "O!OsLLd", context_type, &c, &handle, &o.command, &number, &count,
                          &o.max_rate) ||
        !as_output_file(handle, &file))
        return NULL;
    o.part = number - 1;
    o.parts = count;
    wm_shard *shard = NULL;
    const bool ok = call_end(c, wm_shard_create(call_begin(c), file, &o, &shard));
    return handle_for(ok, SHARD, shard, handle);
}

static PyObject *write_shard(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_shard *shard = NULL;
    long long key = 0;
    int role = 0;
    const char *content = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "O!O&Liy#", context_type, &c, as_shard, &shard, &key, &role, &content,
                          &size) ||
        !call_end(c, wm_shard_write(call_begin(c), shard, &(wm_shard_piece){key, 0, role}, content, size)))
        return NULL;
    return none();
}

static PyObject *state_shard(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_shard *shard = NULL;
    const char *name = NULL, *value = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&ss", context_type, &c, as_shard, &shard, &name, &value) ||
        !call_end(c, wm_shard_add_fact(call_begin(c), shard, name, value)))
        return NULL;
    return none();
}

static PyObject *end_shard(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_shard *shard = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&", context_type, &c, as_shard, &shard) ||
        !call_end(c, wm_shard_finish(call_begin(c), shard)))
        return NULL;
    return none();
}

PyMethodDef output_functions[] = {
    {"open_file", open_file, METH_VARARGS, NULL},     {"write_file", write_file, METH_VARARGS, NULL},
    {"commit_file", commit_file, METH_VARARGS, NULL}, {"begin_shard", begin_shard, METH_VARARGS, NULL},
    {"write_shard", write_shard, METH_VARARGS, NULL}, {"state_shard", state_shard, METH_VARARGS, NULL},
    {"end_shard", end_shard, METH_VARARGS, NULL},     {0},
};
