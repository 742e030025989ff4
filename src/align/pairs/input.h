/* From the arguments of wm_align to a checked source. */
#ifndef WM_ALIGN_PAIRS_INPUT_H
#define WM_ALIGN_PAIRS_INPUT_H

#include "align/pairs/call.h"

/* Checks the arrays' descriptions, and finds the device that holds the letters. */
WM_MUST_CHECK wm_status wm_input_locate(const wm_align_call *call, wm_device *home);

typedef struct wm_input {
    wm_source source;
    wm_crew crew;                    /* of the card that holds the letters, if one does */
    wm_array *fetched[WM_SIDES + 1]; /* copies of the offsets and the pairs that are on that card */
} wm_input;

/* Checks all but the letters. Release *out even after a failure. */
WM_MUST_CHECK wm_status wm_input_read(const wm_align_call *call, wm_input *out);
void wm_input_release(const wm_input *input);

#endif
