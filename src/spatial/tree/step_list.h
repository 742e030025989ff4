/* This directory's part of ../step_list.h. */
#ifndef WM_SPATIAL_TREE_STEP_LIST_H
#define WM_SPATIAL_TREE_STEP_LIST_H

#define WM_TREE_STEPS(STEP)                                                                                  \
    STEP(sample_frame, 30)                                                                                   \
    STEP(survey_keys, 10)                                                                                    \
    STEP(frame_crowds, 100)                                                                                  \
    STEP(spread_crowds, 100)                                                                                 \
    STEP(gather_entries, 15)                                                                                 \
    STEP(widen_ids, 2) STEP(sum_up_tree, 40) STEP(label_entries, 3) STEP(unpack_rows, 5)

#endif
