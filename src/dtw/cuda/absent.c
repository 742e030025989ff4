#include "dtw/backend.h"

/* A build without CUDA has no worker with a card, so nothing calls through this. */
const wm_dtw_backend wm_dtw_cuda = {0};
