/* One query on its way down a stretch of a signal, on one thread. operations.h defines the matrix. */
#ifndef WM_DTW_CPU_LOCATE_DESCENT_H
#define WM_DTW_CPU_LOCATE_DESCENT_H

#include "dtw/backend.h"

/* The rows that a descent gives at a time. */
enum { WM_DESCENT_ROWS = 240 };

typedef struct wm_descent {
    const wm_warp_rules *rules;
    const void *query, *signal; /* the samples of the first column and the first row */
    const float *left; /* NULL, or a tile's part of a memo: the left border, under an infinite corner */
    int64_t rows;
    int32_t columns;
    bool fresh;
    bool traced;   /* find begins too, counted from the first row */
    void *memory;  /* as much as the kernel asks for, aligned for vectors */
    int64_t steps; /* 0 at first */
} wm_descent;

typedef struct wm_descent_kernel {
    int64_t (*bytes)(const wm_warp_rules *rules, int32_t columns);

    /* Gives the endings of the next rows. Any past the last row mean nothing. */
    void (*advance)(wm_descent *descent, wm_ending endings[WM_DESCENT_ROWS]);
} wm_descent_kernel;

#endif
