/* The calls of warpmatch/nanopore.h, with their arguments in the same order. Views are contiguous, on the
 * host, and of the types and lengths that the calls take. A table comes back as a dictionary of copies. */
#include "handles.h"

#include <warpmatch/nanopore.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* A converter for "O&", from the tuple (samples, offsets). */
static int as_reads(PyObject *tuple, void *out) {
    const view *samples = NULL, *offsets = NULL;
    if (!PyArg_ParseTuple(tuple, "O!O!", view_type, &samples, view_type, &offsets)) return 0;
    *(wm_reads *)out = (wm_reads){first_item(samples), first_item(offsets), offsets->shape[0] - 1};
    return 1;
}

/* Likewise from (normalization, window, skip, max_events, sample_rate, bases_per_second). */
static int as_event_options(PyObject *tuple, void *out) {
    wm_event_options options = WM_EVENT_OPTIONS;
    long long window = 0, skip = 0, max_events = 0;
    if (!PyArg_ParseTuple(tuple, "iLLLdd", &options.normalization, &window, &skip, &max_events,
                          &options.sample_rate, &options.bases_per_second))
        return 0;
    options.window = window;
    options.skip = skip;
    options.max_events = max_events;
    *(wm_event_options *)out = options;
    return 1;
}

/* Likewise from a path in bytes, or None for NULL. */
static int as_path(PyObject *path, void *out) {
    *(char **)out = NULL;
    return path == Py_None || PyBytes_AsStringAndSize(path, out, NULL) == 0;
}

/* ---- Tables ---- */

typedef struct column {
    const char *name;
    const char *type; /* as NumPy spells it: a letter for the kind, and a digit for the bytes */
    const void *items;
    int64_t count;
} column;

/* Gives each name the pair of its type and a bytearray, which is empty if the items are NULL. */
static PyObject *copy_columns(const column *columns, int count) {
    PyObject *table = PyDict_New();
    for (const column *c = columns; table && c < columns + count; c++) {
        const int64_t bytes = c->items ? c->count * (c->type[1] - '0') : 0;
        PyObject *pair = Py_BuildValue("sN", c->type, PyByteArray_FromStringAndSize(c->items, bytes));
        if (!pair || PyDict_SetItemString(table, c->name, pair) < 0) Py_CLEAR(table);
        Py_XDECREF(pair);
    }
    return table;
}

static PyObject *copy_events(const wm_events *e) {
    const int64_t rows = e->offsets[e->count];
    const column columns[] = {{"offsets", "i8", e->offsets, e->count + 1},
                              {"begin", "i4", e->begin, rows},
                              {"end", "i4", e->end, rows},
                              {"level", "f4", e->level, rows}};
    return copy_columns(columns, COUNT_OF(columns));
}

static PyObject *copy_mappings(const wm_mappings *m) {
    const int64_t rows = m->count, steps = m->path_offsets ? m->path_offsets[rows] : 0;
    const column columns[] = {{"target", "i8", m->target, rows},
                              {"strand", "i1", m->strand, rows},
                              {"target_begin", "i8", m->target_begin, rows},
                              {"target_end", "i8", m->target_end, rows},
                              {"sample_begin", "i8", m->sample_begin, rows},
                              {"sample_end", "i8", m->sample_end, rows},
                              {"events", "i8", m->events, rows},
                              {"distance", "f8", m->distance, rows},
                              {"p_value", "f8", m->p_value, rows},
                              {"mapq", "i4", m->mapq, rows},
                              {"path_offsets", "i8", m->path_offsets, rows + 1},
                              {"path_sample", "i4", m->path_sample, steps},
                              {"path_level", "f4", m->path_level, steps},
                              {"path_position", "i8", m->path_position, steps}};
    return copy_columns(columns, COUNT_OF(columns));
}

/* Takes over the result of a call. One that was not asked for has no columns. */
static PyObject *mappings_of(bool ok, wm_mappings *found) {
    PyObject *table = !ok ? NULL : found ? copy_mappings(found) : PyDict_New();
    wm_mappings_free(found);
    return table;
}

/* ---- Models and references ---- */

static PyObject *read_pore_model(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O!y", context_type, &c, &path)) return NULL;
    wm_pore_model *model = NULL;
    const bool ok = call_end(c, wm_pore_model_read(call_begin(c), path, &model));
    return handle_for(ok, PORE_MODEL, model, &c->ob_base);
}

static PyObject *describe_pore_model(PyObject *Py_UNUSED(module), PyObject *handle) {
    const wm_pore_model *model = NULL;
    if (!as_pore_model(handle, &model)) return NULL;
    const wm_pore_model_info *info = wm_pore_model_describe(model);
    const Py_ssize_t bytes = (Py_ssize_t)sizeof(float) << 2 * info->k;
    return Py_BuildValue("iiNy#y#", info->k, info->molecule, text_or_none(info->kit),
                         (const char *)info->levels, bytes, (const char *)info->deviations, bytes);
}

/* The sequences' handle keeps its context alive, which must be this one. */
static PyObject *make_reference(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *handle = NULL;
    const wm_sequences *sequences = NULL;
    const wm_pore_model *model = NULL;
    wm_reference_options options = WM_REFERENCE_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!OO&iO&p", context_type, &c, &handle, as_pore_model, &model,
                          &options.molecule, as_path, &options.bed, &options.weighted) ||
        !as_sequences(handle, &sequences))
        return NULL;
    wm_reference *reference = NULL;
    const bool ok = call_end(c, wm_reference_create(call_begin(c), sequences, model, &options, &reference));
    return handle_for(ok, REFERENCE, reference, handle);
}

static PyObject *describe_reference(PyObject *Py_UNUSED(module), PyObject *handle) {
    const wm_reference *reference = NULL;
    if (!as_reference(handle, &reference)) return NULL;
    const wm_reference_info *info = wm_reference_describe(reference);
    return Py_BuildValue("Lii", (long long)info->levels, info->k, info->molecule);
}

static PyObject *reference_levels(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_reference *reference = NULL;
    long long target = 0, begin = 0;
    int strand = 0;
    const view *levels = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&LiLO!", context_type, &c, as_reference, &reference, &target,
                          &strand, &begin, view_type, &levels) ||
        !call_end(c, wm_reference_levels(call_begin(c), reference, target, (int8_t)strand, begin,
                                         begin + levels->shape[0], first_item(levels))))
        return NULL;
    return none();
}

/* ---- Whole reads ---- */

static PyObject *find_events(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_reference *reference = NULL;
    wm_reads reads;
    wm_event_options options;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&", context_type, &c, as_reference, &reference, as_reads, &reads,
                          as_event_options, &options))
        return NULL;
    wm_events *events = NULL;
    const bool ok = call_end(c, wm_events_find(call_begin(c), reference, &reads, &options, &events));
    PyObject *table = ok ? copy_events(events) : NULL;
    wm_events_free(events);
    return table;
}

static PyObject *map_reads(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_reference *reference = NULL;
    wm_reads reads;
    wm_event_options events;
    wm_map_options options = WM_MAP_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&(iipiid)", context_type, &c, as_reference, &reference, as_reads,
                          &reads, as_event_options, &events, &options.search, &options.min_events,
                          &options.paths, &options.block_events, &options.blocks, &options.warp_limit))
        return NULL;
    wm_mappings *found = NULL;
    const bool ok = call_end(c, wm_map(call_begin(c), reference, &reads, &events, &options, &found));
    return mappings_of(ok, found);
}

/* It turns p-values into false discovery rates, in place. */
static PyObject *adjust_p_values(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const view *values = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O!", context_type, &c, view_type, &values) ||
        !call_end(c, wm_false_discovery_rates(call_begin(c), first_item(values), values->shape[0],
                                              first_item(values))))
        return NULL;
    return none();
}

/* ---- Selective sequencing ---- */

static PyObject *make_selector(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *handle = NULL;
    wm_reference *reference = NULL;
    wm_event_options events;
    wm_selector_options options = WM_SELECTOR_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!OO&(iiiO&dd)", context_type, &c, &handle, as_event_options, &events,
                          &options.goal, &options.channels, &options.min_mapq, as_path, &options.targets,
                          &options.max_p_value, &options.max_seconds) ||
        !as_reference(handle, &reference))
        return NULL;
    wm_selector *selector = NULL;
    const bool ok = call_end(c, wm_selector_create(call_begin(c), reference, &events, &options, &selector));
    return handle_for(ok, SELECTOR, selector, handle);
}

static PyObject *feed(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_selector *selector = NULL;
    wm_chunks chunks;
    const view *channels = NULL, *reads = NULL, *decisions = NULL;
    int matches = 0;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O!O!O!p", context_type, &c, as_selector, &selector, as_reads,
                          &chunks.signal, view_type, &channels, view_type, &reads, view_type, &decisions,
                          &matches))
        return NULL;
    chunks.channels = first_item(channels);
    chunks.reads = first_item(reads);
    wm_mappings *found = NULL;
    const bool ok = call_end(c, wm_selector_feed(call_begin(c), selector, &chunks, first_item(decisions),
                                                 matches ? &found : NULL));
    return mappings_of(ok, found);
}

PyMethodDef nanopore_functions[] = {
    {"read_pore_model", read_pore_model, METH_VARARGS, NULL},
    {"describe_pore_model", describe_pore_model, METH_O, NULL},
    {"make_reference", make_reference, METH_VARARGS, NULL},
    {"describe_reference", describe_reference, METH_O, NULL},
    {"reference_levels", reference_levels, METH_VARARGS, NULL},
    {"find_events", find_events, METH_VARARGS, NULL},
    {"map_reads", map_reads, METH_VARARGS, NULL},
    {"adjust_p_values", adjust_p_values, METH_VARARGS, NULL},
    {"make_selector", make_selector, METH_VARARGS, NULL},
    {"feed", feed, METH_VARARGS, NULL},
    {0},
};
