/* Picks the kernels of the instruction set that this file is compiled for. */
#include "cpu/cases.h"
#include "simd/main.h"
#include "simd/simd.h"

extern const wm_sweep_kernel WM_SIMD_NAME(wm_sweep_kernel);
extern const wm_small_kernel WM_SIMD_NAME(wm_small_kernel);

void run_checks(void) {
    check_sweeps(&WM_SIMD_NAME(wm_sweep_kernel));
    check_small(&WM_SIMD_NAME(wm_small_kernel));
}
