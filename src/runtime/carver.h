/* Cutting a worker's scratch memory into arrays. Carve once without memory, to learn the size, and then again
 * with it. */
#ifndef WM_RUNTIME_CARVER_H
#define WM_RUNTIME_CARVER_H

#include <stddef.h>

#include "runtime/arithmetic.h"

enum { WM_CARVED_ALIGNMENT = 128 };

typedef struct wm_carver {
    char *memory; /* or NULL */
    int64_t used;
} wm_carver;

static inline void *wm_carve(wm_carver *carver, int64_t bytes) {
    char *start = carver->memory ? carver->memory + carver->used : NULL;
    carver->used += wm_round_up(bytes, WM_CARVED_ALIGNMENT);
    return start;
}

#define WM_CARVE(carver, array, count) ((array) = wm_carve(carver, (count) * (int64_t)sizeof *(array)))

#endif
