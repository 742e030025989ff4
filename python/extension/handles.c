#include "handles.h"

#include <warpmatch/nanopore.h>
#include <warpmatch/shards.h>
#include <warpmatch/spatial.h>
#include <warpmatch/wkb.h>

static const char *const NAMES[] = {
    [SEQUENCES] = "warpmatch.sequences",     [SCORING] = "warpmatch.scoring",
    [DATABASE] = "warpmatch.database",       [HITS] = "warpmatch.hits",
    [SIGNAL] = "warpmatch.signal",           [SERIES_FILE] = "warpmatch.series_file",
    [OUTPUT_FILE] = "warpmatch.output_file", [SHARD] = "warpmatch.shard",
    [PORE_MODEL] = "warpmatch.pore_model",   [REFERENCE] = "warpmatch.reference",
    [SELECTOR] = "warpmatch.selector",       [TREE] = "warpmatch.tree",
    [JOINED] = "warpmatch.joined",           [CURSOR] = "warpmatch.cursor",
    [WKB_LAYER] = "warpmatch.wkb_layer"};

static void free_object(handle_kind kind, void *pointer) {
    switch (kind) {
    case SEQUENCES: wm_sequences_free(pointer); break;
    case SCORING: wm_scoring_free(pointer); break;
    case DATABASE: wm_database_free(pointer); break;
    case HITS: wm_hits_free(pointer); break;
    case SIGNAL: wm_signal_free(pointer); break;
    case SERIES_FILE: wm_series_file_free(pointer); break;
    case OUTPUT_FILE: wm_output_free(pointer); break;
    case SHARD: wm_shard_free(pointer); break;
    case PORE_MODEL: wm_pore_model_free(pointer); break;
    case REFERENCE: wm_reference_free(pointer); break;
    case SELECTOR: wm_selector_free(pointer); break;
    case TREE: wm_rtree_free(pointer); break;
    case JOINED: wm_joined_free(pointer); break;
    case CURSOR: wm_join_cursor_free(pointer); break;
    case WKB_LAYER: wm_wkb_free(pointer); break;
    }
}

static bool may_be_on_card(handle_kind kind, const void *pointer) {
    if (kind == HITS) return pointer && ((const wm_hits *)pointer)->device.kind == WM_CUDA;
    return kind == DATABASE || kind == SIGNAL || kind == REFERENCE || kind == SELECTOR || kind == TREE ||
           kind == JOINED || kind == CURSOR;
}

static void free_pointer(handle_kind kind, void *pointer) {
    PyThreadState *thread = before_freeing(may_be_on_card(kind, pointer));
    free_object(kind, pointer);
    after_freeing(thread);
}

static void free_handle(PyObject *handle) {
    const char *name = PyCapsule_GetName(handle);
    handle_kind kind = 0;
    while (NAMES[kind] != name) kind++;
    free_pointer(kind, PyCapsule_GetPointer(handle, name));
    Py_XDECREF(PyCapsule_GetContext(handle));
}

PyObject *handle_for(bool ok, handle_kind kind, void *pointer, PyObject *needs) {
    PyObject *handle = ok ? PyCapsule_New(pointer, NAMES[kind], free_handle) : NULL;
    if (handle)
        PyCapsule_SetContext(handle, Py_NewRef(needs));
    else
        free_pointer(kind, pointer);
    return handle;
}

int as_sequences(PyObject *handle, void *out) {
    return (*(wm_sequences **)out = PyCapsule_GetPointer(handle, NAMES[SEQUENCES])) != NULL;
}

int as_scoring(PyObject *handle, void *out) {
    return (*(wm_scoring **)out = PyCapsule_GetPointer(handle, NAMES[SCORING])) != NULL;
}

int as_database(PyObject *handle, void *out) {
    return (*(wm_database **)out = PyCapsule_GetPointer(handle, NAMES[DATABASE])) != NULL;
}

int as_signal(PyObject *handle, void *out) {
    return (*(wm_signal **)out = PyCapsule_GetPointer(handle, NAMES[SIGNAL])) != NULL;
}

int as_output_file(PyObject *handle, void *out) {
    return (*(wm_output **)out = PyCapsule_GetPointer(handle, NAMES[OUTPUT_FILE])) != NULL;
}

int as_shard(PyObject *handle, void *out) {
    return (*(wm_shard **)out = PyCapsule_GetPointer(handle, NAMES[SHARD])) != NULL;
}

int as_pore_model(PyObject *handle, void *out) {
    return (*(wm_pore_model **)out = PyCapsule_GetPointer(handle, NAMES[PORE_MODEL])) != NULL;
}

int as_reference(PyObject *handle, void *out) {
    return (*(wm_reference **)out = PyCapsule_GetPointer(handle, NAMES[REFERENCE])) != NULL;
}

int as_selector(PyObject *handle, void *out) {
    return (*(wm_selector **)out = PyCapsule_GetPointer(handle, NAMES[SELECTOR])) != NULL;
}

int as_tree(PyObject *handle, void *out) {
    return (*(wm_rtree **)out = PyCapsule_GetPointer(handle, NAMES[TREE])) != NULL;
}

int as_cursor(PyObject *handle, void *out) {
    return (*(wm_join_cursor **)out = PyCapsule_GetPointer(handle, NAMES[CURSOR])) != NULL;
}
