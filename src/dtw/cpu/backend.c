#include "dtw/backend.h"

const wm_dtw_backend wm_dtw_cpu = {
    .compare = NULL,
    .sift = NULL,
};
