#include "runtime/isa.h"

#include <stdlib.h>
#include <strings.h>

#include "runtime/context.h"
#include "runtime/error.h"

const char *wm_isa_name(wm_isa isa) {
    static const char *const names[WM_ISA_COUNT] = {"portable", "avx2", "avx512", "neon"};
    return names[isa];
}

bool wm_isa_supported(wm_isa isa) {
#if defined(__x86_64__)
    /* These also ask whether the operating system saves the wide registers. */
    if (isa == WM_ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == WM_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__)
    if (isa == WM_ISA_NEON) return true;
#endif
    return isa == WM_ISA_PORTABLE;
}

static wm_isa best_isa(void) {
    wm_isa best = WM_ISA_PORTABLE;
    for (wm_isa isa = 0; isa < WM_ISA_COUNT; isa++)
        if (wm_isa_supported(isa)) best = isa;
    return best;
}

/* `origin` opens a message. */
static wm_status parse_isa(wm_context *ctx, const char *origin, const char *name, wm_isa *out) {
    for (wm_isa isa = 0; isa < WM_ISA_COUNT; isa++) {
        if (strcasecmp(name, wm_isa_name(isa)) != 0) continue;
        if (!wm_isa_supported(isa))
            return wm_fail(ctx, WM_EDEVICE, "%sthis CPU cannot run %s; the best it can is %s", origin,
                           wm_isa_name(isa), wm_isa_name(best_isa()));
        *out = isa;
        return WM_OK;
    }
    return wm_fail(ctx, WM_EINVAL,
                   "%sunknown instruction set '%.40s'; there are portable, avx2, avx512 and neon", origin,
                   name);
}

wm_status wm_context_set_isa(wm_context *ctx, const char *isa) {
    const wm_status status = isa ? parse_isa(ctx, "", isa, &ctx->isa) : WM_OK;
    if (status == WM_OK) ctx->isa_forced = isa != NULL;
    return status;
}

wm_status wm_isa_choose(wm_context *ctx, wm_isa *isa) {
    *isa = ctx->isa_forced ? ctx->isa : best_isa();
    const char *name = ctx->isa_forced ? NULL : getenv("WARPMATCH_ISA");
    return name && *name ? parse_isa(ctx, "WARPMATCH_ISA: ", name, isa) : WM_OK;
}
