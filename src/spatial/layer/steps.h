/* The definitions of the steps in step_list.h. */
#ifndef WM_SPATIAL_LAYER_STEPS_H
#define WM_SPATIAL_LAYER_STEPS_H

#include "spatial/layer/list_steps.h"
#include "spatial/layer/throng_step.h"
#include "spatial/layer/vertex_steps.h"

#endif
