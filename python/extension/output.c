/* Writing a file whole or not at all, as the executable does. */
#include "native.h"

#include <warpmatch/output.h>

static wm_status write_whole(wm_context *ctx, const char *path, const char *content, int64_t size) {
    wm_output *output = NULL;
    wm_status status = wm_output_open(ctx, path, &output);
    if (status == WM_OK) status = wm_output_write(ctx, output, content, size);
    if (status == WM_OK) status = wm_output_commit(ctx, output);
    wm_output_free(output);
    return status;
}

static PyObject *write_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const char *path = NULL, *content = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "O!yy#", context_type, &c, &path, &content, &size) ||
        !call_end(c, write_whole(call_begin(c), path, content, size)))
        return NULL;
    return none();
}

PyMethodDef output_functions[] = {{"write_file", write_file, METH_VARARGS, NULL}, {0}};
