/* The kernel for one type. */

#include "dtw/cpu/warp.inc"

#include "dtw/cpu/bounds.inc"
#include "dtw/cpu/tile.inc"
#include "dtw/cpu/windows.inc"

static const wm_flight_kernel REAL_NAME(kernel) = {.lanes = VREAL_LANES,
                                                   .pack = REAL_NAME(pack),
                                                   .warp = REAL_NAME(warp),
                                                   .measure = REAL_NAME(measure),
                                                   .normalize = REAL_NAME(normalize),
                                                   .envelop = REAL_NAME(envelop),
                                                   .screen_windows = REAL_NAME(screen_windows),
                                                   .screen_series = REAL_NAME(screen_series),
                                                   .screen_flight = REAL_NAME(screen_flight)};
