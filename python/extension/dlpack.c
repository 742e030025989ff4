/* The structs here follow the ABI at https://dmlc.github.io/dlpack/, in which wm_array is DLTensor. */
#include "dlpack.h"

#include <stdlib.h>

static const char VERSIONED[] = "dltensor_versioned", UNVERSIONED[] = "dltensor";

/* 1.1 has the small floats, which may pass through as values. */
enum { MAJOR_VERSION = 1, MINOR_VERSION = 1 };
enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2, FLAG_PADDED = 4 };
enum { PINNED_BY_CUDA = 3, PINNED_BY_ROCM = 11, MANAGED_MEMORY = 13 }; /* kinds of device */

typedef struct versioned_tensor {
    uint32_t major, minor;
    void *owner;
    void (*release)(struct versioned_tensor *self);
    uint64_t flags;
    wm_array array;
} versioned_tensor;

typedef struct unversioned_tensor {
    wm_array array;
    void *owner;
    void (*release)(struct unversioned_tensor *self);
} unversioned_tensor;

static bool settle_device(wm_device *device) {
    switch (device->kind) {
    case WM_CPU:
    case PINNED_BY_CUDA:
    case PINNED_BY_ROCM: *device = (wm_device){WM_CPU, 0}; return true;
    case WM_CUDA:
    case MANAGED_MEMORY: device->kind = WM_CUDA; return true;
    default:
        PyErr_Format(PyExc_ValueError, "the array is on a device of DLPack type %d; move it to cpu or cuda",
                     device->kind);
        return false;
    }
}

static bool check_items(wm_type type, uint64_t flags) {
    const bool padded = flags & FLAG_PADDED && type.bits < 8;
    if (item_bytes(type) > 0 && type.bits * type.lanes % 8 == 0 && !padded) return true;
    PyErr_SetString(PyExc_TypeError, "the array's items are not whole bytes");
    return false;
}

bool dlpack_read(PyObject *capsule, wm_array *array, bool *read_only) {
    uint64_t flags = 0;
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        const versioned_tensor *tensor = PyCapsule_GetPointer(capsule, VERSIONED);
        if (tensor->major != MAJOR_VERSION) {
            PyErr_Format(PyExc_BufferError, "the array is exported as DLPack %u, not 1", tensor->major);
            return false;
        }
        *array = tensor->array;
        flags = tensor->flags;
    } else if (PyCapsule_IsValid(capsule, UNVERSIONED)) {
        *array = ((const unversioned_tensor *)PyCapsule_GetPointer(capsule, UNVERSIONED))->array;
    } else {
        PyErr_Format(PyExc_TypeError, "%R is not an unused DLPack capsule", capsule);
        return false;
    }
    *read_only = flags & FLAG_READ_ONLY;
    if (array->data) array->data = (char *)array->data + array->byte_offset;
    array->byte_offset = 0;
    return settle_device(&array->device) && check_items(array->type, flags);
}

/* A consumer may let go on any thread, and even after Python has shut down. */
static void release_owner(void *owner) {
    if (!Py_IsInitialized()) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(owner);
    PyGILState_Release(state);
}

static void release_versioned(versioned_tensor *tensor) {
    release_owner(tensor->owner);
    free(tensor);
}

static void release_unversioned(unversioned_tensor *tensor) {
    release_owner(tensor->owner);
    free(tensor);
}

/* A consumer renames the capsule, and from then on releases the tensor itself. */
static void release_if_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, VERSIONED))
        release_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
    else if (PyCapsule_IsValid(capsule, UNVERSIONED))
        release_unversioned(PyCapsule_GetPointer(capsule, UNVERSIONED));
}

PyObject *dlpack_write(view *source, bool versioned, bool copied) {
    if (source->read_only && !versioned)
        return PyErr_Format(PyExc_BufferError, "a read-only array needs a consumer of DLPack 1.0 or later");
    void *tensor = malloc(versioned ? sizeof(versioned_tensor) : sizeof(unversioned_tensor));
    if (!tensor) return PyErr_NoMemory();
    const uint64_t flags = (source->read_only ? FLAG_READ_ONLY : 0) | (copied ? FLAG_COPIED : 0);
    wm_array array = source->array;
    for (int axis = 0; axis < array.axes; axis++)
        if (array.shape[axis] == 0) array.data = NULL;
    if (versioned)
        *(versioned_tensor *)tensor =
            (versioned_tensor){MAJOR_VERSION, MINOR_VERSION, source, release_versioned, flags, array};
    else
        *(unversioned_tensor *)tensor = (unversioned_tensor){array, source, release_unversioned};

    PyObject *capsule = PyCapsule_New(tensor, versioned ? VERSIONED : UNVERSIONED, release_if_unused);
    if (capsule)
        Py_INCREF(&source->ob_base);
    else
        free(tensor);
    return capsule;
}
