#include "hits.h"

#include "handles.h"

/* ---- Columns ---- */

typedef struct column {
    const char *name;
    const void *items;
    int64_t length;
    wm_type type;
    bool present;
} column;

static bool put_column(PyObject *dict, column from, wm_device device, PyObject *table) {
    const wm_array array = {(void *)from.items, device, 1, from.type, &from.length, NULL, 0};
    PyObject *made = (PyObject *)view_of(&array, table, false);
    const bool ok = made && PyDict_SetItemString(dict, from.name, made) == 0;
    Py_XDECREF(made);
    return ok;
}

static bool put_columns(PyObject *dict, const wm_hits *hits, int32_t detail, bool with_statistics,
                        PyObject *table) {
    const int64_t rows = hits->count;
    const bool ends = detail >= WM_DETAIL_END, begins = detail >= WM_DETAIL_SPAN,
               cigars = detail >= WM_DETAIL_CIGAR;
#define COLUMN(name, kind, length, present)                                                                  \
    { #name, hits->name, length, {kind, 8 * sizeof *hits->name, 1 }, present }
    const column columns[] = {
        COLUMN(query, WM_INT, rows, true),
        COLUMN(target, WM_INT, rows, true),
        COLUMN(score, WM_INT, rows, true),
        COLUMN(strand, WM_INT, rows, true),
        COLUMN(evalue, WM_FLOAT, rows, with_statistics),
        COLUMN(bit_score, WM_FLOAT, rows, with_statistics),
        COLUMN(query_end, WM_INT, rows, ends),
        COLUMN(target_end, WM_INT, rows, ends),
        COLUMN(query_begin, WM_INT, rows, begins),
        COLUMN(target_begin, WM_INT, rows, begins),
        COLUMN(matches, WM_INT, rows, cigars),
        COLUMN(mismatches, WM_INT, rows, cigars),
        COLUMN(gap_opens, WM_INT, rows, cigars),
        COLUMN(gap_letters, WM_INT, rows, cigars),
        COLUMN(cigar_offsets, WM_INT, rows + 1, cigars),
        COLUMN(cigar, WM_UINT, hits->cigar_runs, cigars),
    };
#undef COLUMN
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        if (columns[i].present && !put_column(dict, columns[i], hits->device, table)) return false;
    return true;
}

PyObject *columns_of(bool ok, wm_hits *hits, int32_t detail, bool with_statistics, context *c) {
    PyObject *table = handle_for(ok, HITS, hits, &c->ob_base);
    if (!table) return NULL;
    PyObject *dict = PyDict_New();
    if (dict && !put_columns(dict, hits, detail, with_statistics, table)) Py_CLEAR(dict);
    Py_DECREF(table);
    return dict;
}

/* ---- CIGAR strings ---- */

enum { MOST_BYTES_IN_RUN = 10 }; /* 28 bits of length, and a letter */

/* Writes a run so that it ends at `end`, and gives its start. */
static char *put_run_before(char *end, uint32_t run) {
    static const char letters[16] = {[WM_CIGAR_INSERTION] = 'I',
                                     [WM_CIGAR_DELETION] = 'D',
                                     [WM_CIGAR_MATCH] = '=',
                                     [WM_CIGAR_MISMATCH] = 'X'};
    *--end = letters[WM_CIGAR_OP(run)];
    for (uint32_t length = WM_CIGAR_LENGTH(run); length > 0; length /= 10) *--end = (char)('0' + length % 10);
    return end;
}

typedef struct cigars {
    const view *runs, *begins, *ends;
} cigars;

static PyObject *cigar_string(const void *source, int64_t row) {
    const cigars *from = source;
    const uint32_t *runs = first_item(from->runs);
    const int64_t *begins = first_item(from->begins), *ends = first_item(from->ends);
    if (!check_range(begins[row], ends[row], from->runs->shape[0])) return NULL;
    const size_t capacity = (size_t)(ends[row] - begins[row]) * MOST_BYTES_IN_RUN;
    char *room = PyMem_Malloc(capacity);
    if (!room) return PyErr_NoMemory();
    char *text = room + capacity;
    for (int64_t i = ends[row]; i > begins[row]; i--) text = put_run_before(text, runs[i - 1]);
    PyObject *string = PyUnicode_FromStringAndSize(text, room + capacity - text);
    PyMem_Free(room);
    return string;
}

/* The views are contiguous and on the host: uint32 runs, and an int64 begin and end among them for each row.
 */
static PyObject *cigar_strings(PyObject *Py_UNUSED(module), PyObject *arguments) {
    cigars from = {0};
    if (!PyArg_ParseTuple(arguments, "O!O!O!", view_type, &from.runs, view_type, &from.begins, view_type,
                          &from.ends))
        return NULL;
    return list_of(&from, from.begins->shape[0], cigar_string);
}

PyMethodDef hits_functions[] = {{"cigar_strings", cigar_strings, METH_VARARGS, NULL}, {0}};
