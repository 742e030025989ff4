#include "dtw/cpu/paths/strip.h"

#include "simd/dispatch.h"

extern const wm_strip_kernel WM_SIMD_NAMES(wm_strip_kernel32), WM_SIMD_NAMES(wm_strip_kernel64);

wm_status wm_strip_kernel_choose(wm_context *ctx, const wm_warp_rules *rules,
                                 const wm_strip_kernel **kernel) {
    static const wm_strip_kernel *const narrow[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_strip_kernel32);
    static const wm_strip_kernel *const wide[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_strip_kernel64);
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(ctx, &isa);
    *kernel = (rules->wide ? wide : narrow)[isa];
    return status;
}
