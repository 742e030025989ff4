/* A view describes an array to the library, and keeps its memory alive. */
#include "dlpack.h"

#include <stdlib.h>

static bool check_axes(Py_ssize_t axes) {
    if (axes >= 0 && axes <= WM_MAX_AXES) return true;
    PyErr_Format(PyExc_ValueError, "an array has 0 to %d axes, not %zd", WM_MAX_AXES, axes);
    return false;
}

/* CuPy 14.2 divides a stride in bytes by the item's size as an unsigned number, which turns a negative stride
 * into a huge one. Going back to bytes undoes that, and changes no other stride. */
static int64_t unwrap(int64_t stride, int64_t bytes) {
    return (int64_t)((uint64_t)stride * (uint64_t)bytes) / bytes;
}

view *view_of(const wm_array *array, PyObject *owner, bool read_only) {
    view *v = PyObject_New(view, view_type);
    if (!v) return NULL;
    v->array = *array;
    v->array.shape = v->shape;
    v->array.strides = v->strides;
    v->read_only = read_only;
    v->owner = Py_NewRef(owner);
    v->allocated = NULL;
    uint64_t packed = 1;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        v->shape[axis] = array->shape[axis];
        v->strides[axis] =
            array->strides ? unwrap(array->strides[axis], item_bytes(array->type)) : (int64_t)packed;
        packed *= (uint64_t)array->shape[axis];
    }
    return v;
}

static PyObject *view_new(PyTypeObject *Py_UNUSED(type), PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *capsule = NULL;
    int bfloat = 0;
    wm_array array;
    bool read_only = false;
    if (!PyArg_ParseTuple(arguments, "O|p", &capsule, &bfloat) || !dlpack_read(capsule, &array, &read_only) ||
        !check_axes(array.axes))
        return NULL;
    if (bfloat) array.type.kind = WM_BFLOAT;
    return (PyObject *)view_of(&array, capsule, read_only);
}

static void view_dealloc(PyObject *self) {
    view *v = (view *)self;
    PyThreadState *thread = before_freeing(v->allocated && v->array.device.kind == WM_CUDA);
    wm_array_free(v->allocated);
    after_freeing(thread);
    Py_DECREF(v->owner);
    free_instance(self);
}

int as_input(PyObject *object, void *array) {
    if (object != Py_None && !PyObject_TypeCheck(object, view_type)) {
        PyErr_Format(PyExc_TypeError, "%R is not a view", object);
        return 0;
    }
    *(wm_array **)array = object == Py_None ? NULL : &((view *)object)->array;
    return 1;
}

int as_output(PyObject *object, void *array) {
    if (!as_input(object, array)) return 0;
    if (object == Py_None || !((view *)object)->read_only) return 1;
    PyErr_SetString(PyExc_ValueError, "out is read-only");
    return 0;
}

/* Reads a tuple of lengths into `array`, which has room for any shape, and counts its bytes. */
static bool read_shape(PyObject *tuple, wm_array *array, int64_t *bytes) {
    if (!check_axes(PyTuple_Size(tuple))) return false;
    array->axes = (int32_t)PyTuple_Size(tuple);
    *bytes = item_bytes(array->type);
    for (int axis = 0; axis < array->axes; axis++) {
        array->shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(tuple, axis));
        if (PyErr_Occurred()) return false;
        if (array->shape[axis] < 0 || __builtin_mul_overflow(*bytes, array->shape[axis], bytes)) {
            PyErr_Format(PyExc_ValueError, "no array can have the shape %R", tuple);
            return false;
        }
    }
    return true;
}

/* The bytes of a contiguous array, or -1 for another. */
static int64_t contiguous_bytes(const wm_array *array) {
    int64_t packed = 1;
    bool contiguous = true;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        if (array->shape[axis] > 1 && array->strides[axis] != packed) contiguous = false;
        if (__builtin_mul_overflow(packed, array->shape[axis], &packed)) return -1;
    }
    return contiguous || packed == 0 ? packed * item_bytes(array->type) : -1;
}

static PyObject *view_reshape(PyObject *self, PyObject *arguments) {
    const view *v = (view *)self;
    PyObject *tuple = NULL;
    int64_t shape[WM_MAX_AXES], bytes = 0;
    wm_array array = v->array;
    array.shape = shape;
    array.strides = NULL;
    if (!PyArg_ParseTuple(arguments, "O!", &PyTuple_Type, &tuple) || !read_shape(tuple, &array, &bytes))
        return NULL;
    if (bytes != contiguous_bytes(&v->array))
        return PyErr_Format(PyExc_ValueError, "only a contiguous array of that size can take the shape %R",
                            tuple);
    return (PyObject *)view_of(&array, self, v->read_only);
}

static PyObject *view_part(PyObject *self, PyObject *arguments) {
    const view *v = (view *)self;
    long long begin = 0, end = 0;
    if (v->array.axes != 1) return PyErr_Format(PyExc_ValueError, "only an array of one axis has parts");
    if (!PyArg_ParseTuple(arguments, "LL", &begin, &end) || !check_range(begin, end, v->shape[0]))
        return NULL;
    view *part = view_of(&v->array, self, v->read_only);
    if (!part) return NULL;
    part->shape[0] = end - begin;
    if (begin < end)
        part->array.data = (char *)v->array.data + begin * v->strides[0] * item_bytes(v->array.type);
    return (PyObject *)part;
}

static PyObject *view_export(PyObject *self, PyObject *arguments) {
    int versioned = 0, copied = 0;
    if (!PyArg_ParseTuple(arguments, "pp", &versioned, &copied)) return NULL;
    return dlpack_write((view *)self, versioned, copied);
}

static PyObject *view_shape(PyObject *self, void *Py_UNUSED(closure)) {
    const wm_array *array = &((view *)self)->array;
    PyObject *tuple = PyTuple_New(array->axes);
    for (int axis = 0; tuple && axis < array->axes; axis++) {
        PyObject *length = PyLong_FromLongLong(array->shape[axis]);
        if (!length || PyTuple_SetItem(tuple, axis, length) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *view_device(PyObject *self, void *Py_UNUSED(closure)) {
    const wm_device device = ((view *)self)->array.device;
    return Py_BuildValue("ii", device.kind, device.index);
}

static PyObject *view_item_type(PyObject *self, void *Py_UNUSED(closure)) {
    const wm_type type = ((view *)self)->array.type;
    return Py_BuildValue("BBH", type.kind, type.bits, type.lanes);
}

static PyObject *view_type_name(PyObject *self, void *Py_UNUSED(closure)) {
    return text_or_none(wm_type_name(((view *)self)->array.type));
}

static PyMethodDef methods[] = {
    {"reshape", view_reshape, METH_VARARGS, NULL},
    {"part", view_part, METH_VARARGS, NULL},
    {"export", view_export, METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "shape", .get = view_shape},
    {.name = "device", .get = view_device},
    {.name = "item_type", .get = view_item_type},
    {.name = "type_name", .get = view_type_name},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, view_new},
    {Py_tp_dealloc, view_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {0},
};

PyType_Spec view_spec = {"warpmatch._native.View", sizeof(view), 0, Py_TPFLAGS_DEFAULT, slots};

/* ---- Calls ---- */

/* The block is made of bytes, since a payload may have a type that the library does not know. */
static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *tuple = NULL;
    int64_t shape[WM_MAX_AXES], bytes = 0;
    wm_array array = {.shape = shape}, *block = NULL;
    if (!PyArg_ParseTuple(arguments, "O!(ii)(BBH)O!", context_type, &c, &array.device.kind,
                          &array.device.index, &array.type.kind, &array.type.bits, &array.type.lanes,
                          &PyTuple_Type, &tuple) ||
        !read_shape(tuple, &array, &bytes))
        return NULL;
    view *v = NULL;
    if (call_end(c,
                 wm_array_create(call_begin(c), array.device, (wm_type){WM_UINT, 8, 1}, 1, &bytes, &block))) {
        array.data = block->data;
        v = view_of(&array, &c->ob_base, false);
    }
    if (v)
        v->allocated = block;
    else
        wm_array_free(block);
    return (PyObject *)v;
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *from = NULL, *to = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&O&", context_type, &c, as_input, &from, as_output, &to) ||
        !call_end(c, wm_array_copy(call_begin(c), from, to)))
        return NULL;
    return none();
}

static PyObject *text_of(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_array *array = NULL;
    int64_t length = 0;
    if (!PyArg_ParseTuple(arguments, "O!O&", context_type, &c, as_input, &array) ||
        !call_end(c, wm_array_print(call_begin(c), array, NULL, 0, &length)))
        return NULL;
    char *text = malloc((size_t)length + 1);
    if (!text) return PyErr_NoMemory();
    const bool ok = call_end(c, wm_array_print(call_begin(c), array, text, length + 1, NULL));
    PyObject *result = ok ? text_or_none(text) : NULL;
    free(text);
    return result;
}

PyMethodDef view_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"text_of", text_of, METH_VARARGS, NULL},
    {0},
};
