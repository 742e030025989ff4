/* A lot is some pairs of like lengths, which one thread takes from their letters to their CIGARs. */
#ifndef WM_ALIGN_CPU_SMALL_LOT_H
#define WM_ALIGN_CPU_SMALL_LOT_H

#include "align/cpu/small/path.h"
#include "align/small.h"
#include "runtime/isa.h"

enum { WM_LOT_PAIRS = 512 };

/* Where a pair's CIGAR lies until the batch's are put together. */
typedef struct wm_cigar_place {
    int64_t begin;
    int32_t count, thread;
} wm_cigar_place;

/* What a thread keeps between lots, on cache lines of its own. */
typedef struct wm_lot_worker {
    _Alignas(WM_ALIGNMENT) wm_bench bench;
    const wm_small_batch *batch;
    wm_isa isa;
    int thread;
    wm_cigar_place *cigar_places; /* the batch's, if CIGARs are wanted */

    wm_run_list cigars;
    bool strange_letters;
    char *memory;
    int64_t memory_bytes;
} wm_lot_worker;

/* Fills these rows of the batch's columns, except for what comes from CIGARs. */
WM_MUST_CHECK wm_status wm_align_lot(wm_lot_worker *worker, const int32_t *rows, int64_t count);

#endif
