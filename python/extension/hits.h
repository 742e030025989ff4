/* The library's tables of alignments. */
#ifndef WM_PYTHON_HITS_H
#define WM_PYTHON_HITS_H

#include "native.h"

#include <warpmatch/align.h>

/* Takes over the result of a call, which is freed unless `ok`, and gives a dict of views: the columns that
 * `detail` includes, by their names in wm_hits. The table and its context last as long as any of them. */
PyObject *columns_of(bool ok, wm_hits *hits, int32_t detail, bool with_statistics, context *c);

#endif
