/* warpmatch._native: the library's calls, for the package around it.
 *
 * This layer moves arrays, releases the GIL and turns a status into an exception. Defaults and names belong
 * to the Python code, and _native.pyi describes what it sees of this. Only Python 3.11's stable ABI and the
 * library's public headers are used. */
#ifndef WM_PYTHON_NATIVE_H
#define WM_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <warpmatch/array.h>

/* Made when the module is imported, and never freed. */
extern PyTypeObject *context_type, *view_type;
extern PyObject *device_error;

/* What each file adds to the module. */
extern PyType_Spec context_spec, view_spec;
extern PyMethodDef align_functions[], context_functions[], dtw_functions[], hits_functions[],
    nanopore_functions[], output_functions[], sequence_functions[], series_file_functions[], sort_functions[],
    spatial_functions[], view_functions[];

/* In Python 3.12's headers Py_RETURN_NONE takes no reference, which 3.11 needs. */
static inline PyObject *none(void) { return Py_NewRef(Py_None); }

/* The last step of a type's deallocation. */
void free_instance(PyObject *self);

/* Text from files and drivers need not be UTF-8. NULL gives None. */
PyObject *text_or_none(const char *text);

/* Raises IndexError unless 0 <= begin <= end <= length. */
bool check_range(long long begin, long long end, long long length);

/* Makes a list of item(source, 0) to item(source, count - 1). */
PyObject *list_of(const void *source, int64_t count, PyObject *(*item)(const void *source, int64_t i));

/* ---- context.c ---- */

typedef struct context {
    PyObject ob_base;
    wm_context *ctx;

    /* The rest is about the call in progress. */
    PyThreadState *thread; /* NULL between calls */
    PyObject *report;      /* NULL if nobody watches */
    double report_delay, began_at;
    bool interrupted;  /* an exception is set, by `report` or a signal's handler */
    char *warnings[8]; /* a call's first, up to a NULL */
} context;

/* Every call of the library that takes a context goes between these two, without the GIL:
 *
 *     if (!call_end(c, wm_sort(call_begin(c), ...))) return NULL;
 *
 * The other arguments must not touch Python. After false an exception is set. That can happen although the
 * library succeeded, so free its result. */
wm_context *call_begin(context *c);
bool call_end(context *c, wm_status status);

/* ---- view.c ---- */

typedef struct view {
    PyObject ob_base;
    wm_array array; /* its strides are always filled in, and its byte offset is 0 */
    bool read_only;
    PyObject *owner;     /* a capsule, another view, or the context of `allocated` */
    wm_array *allocated; /* or NULL */
    int64_t shape[WM_MAX_AXES], strides[WM_MAX_AXES];
} view;

/* Copies a description whose axes are checked. */
view *view_of(const wm_array *array, PyObject *owner, bool read_only);

/* Converters for "O&" that give a `wm_array *`, or NULL for None. The array lasts as long as its view. */
int as_input(PyObject *object, void *array);
int as_output(PyObject *object, void *array);

static inline int64_t item_bytes(wm_type type) { return (int64_t)type.bits * type.lanes / 8; }

static inline void *first_item(const view *v) { return v->array.data; }

/* Freeing waits for a card, whose work may include another library's callback into Python. So it goes between
 * these two, which release the GIL. */
static inline PyThreadState *before_freeing(bool on_card) { return on_card ? PyEval_SaveThread() : NULL; }
static inline void after_freeing(PyThreadState *thread) {
    if (thread) PyEval_RestoreThread(thread);
}

#endif
