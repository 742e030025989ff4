/* The .npy format, as numpy.lib.format specifies it:
 *
 *     \x93NUMPY  major  minor  length  header  items
 *
 * The length is the header's, little-endian, in 2 bytes for version 1 and in 4 for versions 2 and 3. The
 * header is a Python literal, padded with spaces and a line feed:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#ifndef WM_FORMATS_NPY_H
#define WM_FORMATS_NPY_H

#include <warpmatch/npy.h>

#include "formats/source.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "'<' is taken for the machine's byte order");

#define WM_NPY_MAGIC "\x93NUMPY"
enum { WM_NPY_MAGIC_SIZE = sizeof WM_NPY_MAGIC - 1 };

/* What stands for a kind of type in 'descr', or 0 for none. */
static inline char wm_npy_letter(int kind) {
    switch (kind) {
    case WM_INT: return 'i';
    case WM_UINT: return 'u';
    case WM_FLOAT: return 'f';
    case WM_BOOL: return 'b';
    default: return 0;
    }
}

typedef struct wm_npy_header {
    wm_type type;
    bool big_endian; /* never for items of one byte */
    bool fortran_order;
    int32_t axes;
    int64_t shape[WM_MAX_AXES];
} wm_npy_header;

/* `text` ends with a NUL after its `size` bytes. */
WM_MUST_CHECK wm_status wm_npy_parse(wm_context *ctx, const char *path, const char *text, int64_t size,
                                     wm_npy_header *out);

/* Reads a file from its start. The caller frees *out after a failure too. */
WM_MUST_CHECK wm_status wm_npy_take(wm_source *source, wm_npy **out);

#endif
