#include "dtw/backend.h"

#include "dtw/cpu/locate/locate.h"

const wm_dtw_backend wm_dtw_cpu = {
    .compare = NULL,
    .sift = NULL,
    .profile = wm_cpu_profile,
    .follow = wm_cpu_follow,
};
