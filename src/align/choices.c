#include "align/choices.h"

#include <inttypes.h>

#include "runtime/error.h"

wm_status wm_check_choices(wm_context *ctx, int32_t mode, int32_t detail, int32_t strands) {
    if (mode < WM_LOCAL || mode > WM_OVERLAP)
        return wm_fail(ctx, WM_EINVAL, "%" PRId32 " is not an alignment mode", mode);
    if (detail < WM_DETAIL_SCORE || detail > WM_DETAIL_CIGAR)
        return wm_fail(ctx, WM_EINVAL, "%" PRId32 " is not a level of detail", detail);
    if (strands < WM_STRANDS_AUTO || strands > WM_STRANDS_BOTH)
        return wm_fail(ctx, WM_EINVAL, "%" PRId32 " is not a choice of strands", strands);
    return WM_OK;
}

wm_status wm_check_strands(wm_context *ctx, const wm_scoring *scoring, int32_t strands) {
    if (strands != WM_STRANDS_BOTH || wm_scoring_describe(scoring)->alphabet == WM_NUCLEOTIDE) return WM_OK;
    return wm_fail(ctx, WM_EINVAL, "both strands were asked for, but proteins have only one");
}

wm_status wm_default_scoring(wm_context *ctx, wm_alphabet alphabet, wm_scoring **out) {
    wm_scoring_options options = WM_SCORING_OPTIONS;
    options.alphabet = (int32_t)alphabet;
    return wm_scoring_create(ctx, &options, out);
}
