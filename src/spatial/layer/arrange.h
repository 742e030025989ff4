/* Putting the parts of a shape in an order that keeps neighbours together.
 *
 * The chain relies on consecutive edges being near each other, which does not hold from one part of a shape
 * to the next. Two shapes whose parts came in no order would take time in proportion to the product. So a
 * *throng*, a row of very many parts, has its members, paths and points sorted along the Hilbert curve. No
 * result depends on their order. */
#ifndef WM_SPATIAL_LAYER_ARRANGE_H
#define WM_SPATIAL_LAYER_ARRANGE_H

#include "spatial/layer/layer.h"

/* For outlines that have their offsets, dimensions and vertices, and nothing derived from those yet. */
WM_MUST_CHECK wm_status wm_outlines_arrange(wm_worker *worker, wm_shape_kind kind,
                                            const wm_outlines *outlines);

#endif
