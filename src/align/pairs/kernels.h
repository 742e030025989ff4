/* The chores of a job whose letters and columns are on a card. Each launcher gives a cudaError_t. */
#ifndef WM_ALIGN_PAIRS_KERNELS_H
#define WM_ALIGN_PAIRS_KERNELS_H

#include "align/pairs/measures.h"
#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Finds whether any integer of some lists is out of bounds. */
typedef struct wm_bounds_check {
    wm_bounded_list lists[WM_BOUNDED_LISTS];
    uint32_t *wrong; /* 0, to be raised if so */
} wm_bounds_check;

int wm_bounds_check_launch(const wm_bounds_check *check, wm_stream stream);

/* Measures one chunk or more of a source that has passed that check. */
typedef struct wm_measuring {
    wm_source source;
    int64_t band;
    wm_chunk *chunks;
    int64_t chunk_count, chunk_rows;
} wm_measuring;

int wm_measuring_launch(const wm_measuring *measuring, wm_stream stream);

/* Numbers the query and target of each row. A list of pairs must be on the card. */
typedef struct wm_numbering {
    wm_source source;
    int64_t *query, *target;
} wm_numbering;

int wm_numbering_launch(const wm_numbering *numbering, wm_stream stream);

/* Copies a batch's runs to `cigar` from `start` on, and adds that to the ends of its rows. */
typedef struct wm_splice {
    uint32_t *cigar;
    int64_t start;
    const uint32_t *runs;
    int64_t run_count;
    int64_t *ends;
    int64_t rows;
} wm_splice;

int wm_splice_launch(const wm_splice *splice, wm_stream stream);

/* Finds the first character that is outside an alphabet. */
typedef struct wm_text_scan {
    const uint8_t *text;
    int64_t length;
    uint32_t allowed;             /* a bit for each code */
    unsigned long long *from_end; /* 0, to be raised to `length` less the character's place */
} wm_text_scan;

int wm_text_scan_launch(const wm_text_scan *scan, wm_stream stream);

#ifdef __cplusplus
}
#endif
#endif
