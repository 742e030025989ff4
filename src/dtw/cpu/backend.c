#include "dtw/backend.h"

#include "dtw/cpu/compare.h"
#include "dtw/cpu/locate/locate.h"
#include "dtw/cpu/paths/paths.h"

const wm_dtw_backend wm_dtw_cpu = {
    .compare = wm_cpu_compare,
    .sift = wm_cpu_sift,
    .profile = wm_cpu_profile,
    .follow = wm_cpu_follow,
    .fill_grid = wm_cpu_fill_grid,
    .trace = wm_cpu_trace,
    .traceable = wm_cpu_traceable,
    .traces_by_band = true,
};
