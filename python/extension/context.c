/* Contexts, and what happens around a call: the GIL, progress, signals, warnings and errors. */
#include "native.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Taking the GIL from a busy thread costs 5 ms, so a shorter call than this does not look for signals. */
static const double SECONDS_BEFORE_SIGNALS = 0.04;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool report(context *c, const char *stage, double fraction) {
    PyObject *result = fraction < 0 ? PyObject_CallFunction(c->report, "sO", stage, Py_None)
                                    : PyObject_CallFunction(c->report, "sd", stage, fraction);
    Py_XDECREF(result);
    return result != NULL;
}

/* It runs on the calling thread, whose state keeps an exception until the call returns. */
static bool on_progress(void *user, const char *stage, double fraction) {
    context *c = user;
    const double elapsed = now() - c->began_at;
    const bool watched = c->report && elapsed >= c->report_delay;
    if (!c->interrupted && (watched || elapsed >= SECONDS_BEFORE_SIGNALS)) {
        PyEval_RestoreThread(c->thread);
        c->interrupted = PyErr_CheckSignals() < 0 || (watched && !report(c, stage, fraction));
        PyEval_SaveThread();
    }
    return !c->interrupted;
}

static void on_warning(void *user, const char *message) {
    context *c = user;
    size_t i = 0;
    while (c->warnings[i]) i++;
    if (i + 1 < sizeof c->warnings / sizeof *c->warnings) c->warnings[i] = strdup(message);
}

wm_context *call_begin(context *c) {
    c->began_at = now();
    c->interrupted = false;
    c->thread = PyEval_SaveThread();
    return c->ctx;
}

static PyObject *exception_for(wm_status status) {
    switch (status) {
    case WM_EINVAL:
    case WM_EFORMAT:
    case WM_ELIMIT: return PyExc_ValueError;
    case WM_ENOMEM: return PyExc_MemoryError;
    case WM_EIO: return PyExc_OSError;
    case WM_EDEVICE: return device_error;
    default: return PyExc_RuntimeError;
    }
}

bool call_end(context *c, wm_status status) {
    PyEval_RestoreThread(c->thread);
    c->thread = NULL;
    bool ok = !c->interrupted;
    for (char **warning = c->warnings; *warning; *warning++ = NULL) {
        ok = ok && PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", *warning) == 0;
        free(*warning);
    }
    if (ok && status != WM_OK) PyErr_Format(exception_for(status), "%s", wm_context_error(c->ctx));
    return ok && status == WM_OK;
}

/* ---- The type ---- */

static wm_status configure(wm_context *ctx, const char *devices, int32_t threads, int64_t memory) {
    wm_status status = wm_context_set_threads(ctx, threads);
    if (status == WM_OK) status = wm_context_set_memory(ctx, memory);
    if (status == WM_OK) status = wm_context_set_devices(ctx, devices);
    return status;
}

static bool configure_with(context *c, PyObject *arguments) {
    const char *devices = NULL;
    int threads = 0;
    long long memory = 0;
    return PyArg_ParseTuple(arguments, "siL", &devices, &threads, &memory) &&
           call_end(c, configure(call_begin(c), devices, threads, memory));
}

static PyObject *context_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    context *c = (context *)PyType_GenericAlloc(type, 0);
    if (!c) return NULL;
    if (wm_context_create(&c->ctx) != WM_OK) {
        Py_DECREF(c);
        return PyErr_NoMemory();
    }
    wm_context_set_progress(c->ctx, on_progress, c);
    wm_context_set_warning(c->ctx, on_warning, c);
    if (!configure_with(c, arguments)) Py_CLEAR(c);
    return (PyObject *)c;
}

static void context_dealloc(PyObject *self) {
    context *c = (context *)self;
    PyThreadState *thread = before_freeing(true);
    wm_context_free(c->ctx);
    after_freeing(thread);
    Py_XDECREF(c->report);
    free_instance(self);
}

static PyObject *context_configure(PyObject *self, PyObject *arguments) {
    return configure_with((context *)self, arguments) ? none() : NULL;
}

static PyObject *context_watch(PyObject *self, PyObject *arguments) {
    context *c = (context *)self;
    PyObject *watcher = NULL, *previous = c->report;
    if (!PyArg_ParseTuple(arguments, "Od", &watcher, &c->report_delay)) return NULL;
    c->report = watcher == Py_None ? NULL : Py_NewRef(watcher);
    Py_XDECREF(previous);
    return none();
}

static PyObject *context_placement(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return text_or_none(wm_context_placement(((context *)self)->ctx));
}

static PyMethodDef methods[] = {
    {"configure", context_configure, METH_VARARGS, NULL},
    {"watch", context_watch, METH_VARARGS, NULL},
    {"placement", context_placement, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, context_new},
    {Py_tp_dealloc, context_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec context_spec = {"warpmatch._native.Context", sizeof(context), 0, Py_TPFLAGS_DEFAULT, slots};

/* ---- Devices ---- */

static PyObject *describe_device(const void *devices, int64_t i) {
    const wm_device_info *d = ((const wm_device_info *const *)devices)[i];
    return Py_BuildValue("sNsLLN", d->id, text_or_none(d->model), d->isa, (long long)d->memory,
                         (long long)d->units, text_or_none(d->unusable));
}

static PyObject *devices(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_device_info *const *found = NULL;
    int64_t count = 0;
    if (!PyArg_ParseTuple(arguments, "O!", context_type, &c) ||
        !call_end(c, wm_devices_list(call_begin(c), &found, &count, NULL)))
        return NULL;
    return list_of(found, count, describe_device);
}

PyMethodDef context_functions[] = {{"devices", devices, METH_VARARGS, NULL}, {0}};
