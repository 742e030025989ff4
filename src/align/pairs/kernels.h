/* The chores of a job whose letters and columns are on a card. Each launcher gives a cudaError_t. */
#ifndef WM_ALIGN_PAIRS_KERNELS_H
#define WM_ALIGN_PAIRS_KERNELS_H

#include "runtime/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Numbers the queries and targets of rows that pair them in order, or all against all. */
typedef struct wm_numbering {
    int64_t *query, *target;
    int64_t rows;
    int64_t targets; /* that each query meets in turn, or 0 if query i meets target i */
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
