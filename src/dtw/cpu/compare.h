#ifndef WM_DTW_CPU_COMPARE_H
#define WM_DTW_CPU_COMPARE_H

#include "dtw/backend.h"

/* As backend.h says. */
WM_MUST_CHECK wm_status wm_cpu_compare(wm_worker *worker, const wm_warp_rules *rules,
                                       const wm_comparison *comparison, bool *overflowed);
WM_MUST_CHECK wm_status wm_cpu_sift(wm_worker *worker, const wm_warp_rules *rules, const wm_sieve *sieve,
                                    wm_finds *finds);

#endif
