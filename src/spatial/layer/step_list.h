/* This directory's part of ../step_list.h. */
#ifndef WM_SPATIAL_LAYER_STEP_LIST_H
#define WM_SPATIAL_LAYER_STEP_LIST_H

#define WM_LAYER_STEPS(STEP)                                                                                 \
    STEP(measure_slice, 100)                                                                                 \
    STEP(check_offsets, 1)                                                                                   \
    STEP(copy_offsets, 1)                                                                                    \
    STEP(copy_dimensions, 1)                                                                                 \
    STEP(copy_vertices, 3)                                                                                   \
    STEP(find_throngs, 3)                                                                                    \
    STEP(link_edges, 60)                                                                                     \
    STEP(raise_chain, 15)                                                                                    \
    STEP(bound_rows, 25)

#endif
