#include "dtw/sets/devices.h"

/* A build without CUDA has no worker with a card, so nothing calls through this. */
const wm_passes wm_passes_cuda = {0};
