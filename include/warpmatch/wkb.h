/* Layers from well-known binary, which is how GeoParquet and spatial databases store shapes. */
#ifndef WARPMATCH_WKB_H
#define WARPMATCH_WKB_H

#include <warpmatch/spatial.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Row i is what lies from offsets[i] to offsets[i + 1] of the `size` bytes, and is null if that is nothing.
 * Both byte orders are read, and ISO's and PostGIS's types. Z, M and SRIDs are dropped.
 *
 * The layer is on the host, and of the simplest kind that holds all the rows that are not empty. Damage, a
 * curve, or a line or ring with too few vertices is WM_EFORMAT, and the message names the first such row.
 * The caller frees *out with wm_wkb_free. */
WM_API WM_MUST_CHECK wm_status wm_wkb_parse(wm_context *ctx, const void *bytes, int64_t size,
                                            const int64_t *offsets, int64_t rows, wm_shapes **out);
WM_API void wm_wkb_free(wm_shapes *shapes);

#ifdef __cplusplus
}
#endif
#endif
