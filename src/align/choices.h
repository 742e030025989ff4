/* The options that a search and a job of pairs have in common. */
#ifndef WM_ALIGN_CHOICES_H
#define WM_ALIGN_CHOICES_H

#include <warpmatch/align.h>

/* Fails unless each is a member of its enum. */
WM_MUST_CHECK wm_status wm_check_choices(wm_context *ctx, int32_t mode, int32_t detail, int32_t strands);

WM_MUST_CHECK wm_status wm_check_strands(wm_context *ctx, const wm_scoring *scoring, int32_t strands);

WM_MUST_CHECK wm_status wm_default_scoring(wm_context *ctx, wm_alphabet alphabet, wm_scoring **out);

#endif
