/* The *steps*: loops whose items are independent, written once for all back ends. A step called NAME is
 *
 *     typedef struct wm_NAME_step { ... } wm_NAME_step;
 *     WM_ANYWHERE void wm_NAME_item(const wm_NAME_step *step, int64_t item);
 *
 * and backend->NAME(worker, &step, count) runs it on the CPU's threads, or with a card's thread for each
 * item. The list gives about how many nanoseconds an item takes on one core. steps.h includes the
 * definitions. */
#ifndef WM_SPATIAL_STEP_LIST_H
#define WM_SPATIAL_STEP_LIST_H

#include "spatial/join/step_list.h"
#include "spatial/layer/step_list.h"
#include "spatial/tree/step_list.h"

#define WM_SCALAR_STEPS(STEP) WM_LAYER_STEPS(STEP) WM_TREE_STEPS(STEP) WM_JOIN_STEPS(STEP)

/* For these the CPU has loops of its own, in cpu/vector_steps.c. */
#define WM_VECTOR_STEPS(STEP) STEP(find_keys, 300) STEP(seek_boxes, 1000) STEP(seek_on_sphere, 3000)

#define WM_SPATIAL_STEPS(STEP) WM_SCALAR_STEPS(STEP) WM_VECTOR_STEPS(STEP)

#endif
