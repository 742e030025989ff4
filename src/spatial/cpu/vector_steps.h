/* The steps whose loops are compiled once for each instruction set. */
#ifndef WM_SPATIAL_CPU_VECTOR_STEPS_H
#define WM_SPATIAL_CPU_VECTOR_STEPS_H

#include <stdint.h>

#include "spatial/step_list.h"

/* Runs a step's items from `begin` to `end`. */
typedef void (*wm_step_loop)(const void *step, int64_t begin, int64_t end);

#define WM_LOOP_FIELD(name, nanoseconds) wm_step_loop name;

typedef struct wm_vector_steps {
    WM_VECTOR_STEPS(WM_LOOP_FIELD)
} wm_vector_steps;

#endif
