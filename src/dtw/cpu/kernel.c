#include "dtw/cpu/kernel.h"

#include <float.h>

#include "simd/real.h"

#include "dtw/cpu/doubling.h"
#include "dtw/cpu/strips.h"

#define REAL_BITS 32
#include "dtw/cpu/kernel.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "dtw/cpu/kernel.inc"
#undef REAL_BITS

const wm_flight_kernels WM_SIMD_NAME(wm_flight_kernels) = {&kernel32, &kernel64};
