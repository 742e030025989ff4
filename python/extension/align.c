/* The calls of warpmatch/align.h. */
#include "handles.h"
#include "hits.h"

/* ---- Scorings ---- */

static PyObject *make_scoring(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    PyObject *matrix = NULL;
    wm_scoring_options options = WM_SCORING_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!iOiiii", context_type, &c, &options.alphabet, &matrix, &options.match,
                          &options.mismatch, &options.gap_open, &options.gap_extend) ||
        (matrix != Py_None && !PyArg_Parse(matrix, "y", &options.matrix)))
        return NULL;
    wm_scoring *scoring = NULL;
    const bool ok = call_end(c, wm_scoring_create(call_begin(c), &options, &scoring));
    return handle_for(ok, SCORING, scoring, &c->ob_base);
}

static PyObject *scoring_alphabet(PyObject *Py_UNUSED(module), PyObject *handle) {
    const wm_scoring *scoring = NULL;
    return as_scoring(handle, &scoring) ? PyLong_FromLong(wm_scoring_describe(scoring)->alphabet) : NULL;
}

static PyObject *substitution(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const wm_scoring *scoring = NULL;
    unsigned char query = 0, target = 0;
    if (!PyArg_ParseTuple(arguments, "O&bb", as_scoring, &scoring, &query, &target)) return NULL;
    return PyLong_FromLong(wm_scoring_substitution(scoring, (char)query, (char)target));
}

/* ---- Pairs ---- */

/* A converter for "O&", from a set or the tuple (letters, offsets). */
static int as_strings(PyObject *object, void *out) {
    wm_strings *strings = out;
    if (!PyTuple_Check(object)) return as_sequences(object, &strings->set);
    return PyArg_ParseTuple(object, "O&O&", as_input, &strings->letters, as_input, &strings->offsets);
}

/* A converter for "O&", from the tuple (mode, detail, strands, band, pairing, pairs, checkpoint, stream). */
static int as_options(PyObject *tuple, void *out) {
    wm_align_options *options = out;
    long long band = 0;
    PyObject *checkpoint = NULL, *stream = NULL;
    if (!PyArg_ParseTuple(tuple, "iiiLiO&OO", &options->mode, &options->detail, &options->strands, &band,
                          &options->pairing, as_input, &options->pairs, &checkpoint, &stream) ||
        (checkpoint != Py_None && !PyArg_Parse(checkpoint, "y", &options->checkpoint)))
        return 0;
    options->band = band;
    options->stream = PyLong_AsVoidPtr(stream);
    return !PyErr_Occurred();
}

static PyObject *align(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_strings queries = {0}, targets = {0};
    const wm_scoring *scoring = NULL;
    wm_align_options options = WM_ALIGN_OPTIONS;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&", context_type, &c, as_strings, &queries, as_strings,
                          &targets, as_scoring, &scoring, as_options, &options))
        return NULL;
    wm_hits *hits = NULL;
    const bool ok = call_end(c, wm_align(call_begin(c), &queries, &targets, scoring, &options, &hits));
    return columns_of(ok, hits, options.detail, false, c);
}

/* ---- Database search ---- */

static PyObject *make_database(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    const wm_sequences *targets = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O&", context_type, &c, as_sequences, &targets)) return NULL;
    wm_database *database = NULL;
    const bool ok = call_end(c, wm_database_create(call_begin(c), targets, &database));
    return handle_for(ok, DATABASE, database, arguments);
}

static PyObject *search(PyObject *Py_UNUSED(module), PyObject *arguments) {
    context *c = NULL;
    wm_database *database = NULL;
    const wm_sequences *queries = NULL;
    const wm_scoring *scoring = NULL;
    wm_search_options options = WM_SEARCH_OPTIONS;
    long long top = 0;
    if (!PyArg_ParseTuple(arguments, "O!O&O&O&iiiLd", context_type, &c, as_database, &database, as_sequences,
                          &queries, as_scoring, &scoring, &options.mode, &options.detail, &options.strands,
                          &top, &options.evalue))
        return NULL;
    options.top = top;
    wm_hits *hits = NULL;
    const bool ok =
        call_end(c, wm_database_search(call_begin(c), database, queries, scoring, &options, &hits));
    return columns_of(ok, hits, options.detail, true, c);
}

PyMethodDef align_functions[] = {
    {"make_scoring", make_scoring, METH_VARARGS, NULL},
    {"scoring_alphabet", scoring_alphabet, METH_O, NULL},
    {"substitution", substitution, METH_VARARGS, NULL},
    {"align", align, METH_VARARGS, NULL},
    {"make_database", make_database, METH_VARARGS, NULL},
    {"search", search, METH_VARARGS, NULL},
    {0},
};
