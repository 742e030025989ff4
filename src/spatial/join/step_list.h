/* This directory's part of ../step_list.h. */
#ifndef WM_SPATIAL_JOIN_STEP_LIST_H
#define WM_SPATIAL_JOIN_STEP_LIST_H

#define WM_JOIN_STEPS(STEP)                                                                                  \
    STEP(shift_rows, 1)                                                                                      \
    STEP(check_degrees, 1)                                                                                   \
    STEP(mark_edges, 30)                                                                                     \
    STEP(settle_tiles, 500)                                                                                  \
    STEP(sift_points, 5)                                                                                     \
    STEP(open_windows, 10)                                                                                   \
    STEP(test_boxes, 5)                                                                                      \
    STEP(test_points, 150)                                                                                   \
    STEP(test_shapes, 2000)                                                                                  \
    STEP(seek_shapes, 10000)                                                                                 \
    STEP(collect_neighbours, 20)                                                                             \
    STEP(name_rows, 2)                                                                                       \
    STEP(count_pairs, 5)                                                                                     \
    STEP(report_pairs, 3)

#endif
