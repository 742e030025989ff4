/* From the arguments of wm_align to a checked source. */
#ifndef WM_ALIGN_PAIRS_INPUT_H
#define WM_ALIGN_PAIRS_INPUT_H

#include "align/pairs/call.h"
#include "runtime/array.h"

/* Checks the arrays' descriptions, and finds the device that holds the letters. */
WM_MUST_CHECK wm_status wm_input_locate(const wm_align_call *call, wm_device *home);

typedef struct wm_input {
    wm_source source;
    wm_crew crew;                     /* of the card that holds the letters, if one does */
    wm_layout integers[WM_SIDES + 1]; /* the offsets and the pairs, as the source has them */
    wm_array *fetched[WM_SIDES + 1];  /* copies of those that were on that card */
} wm_input;

/* Checks all but the letters. Integers that are all on the card stay there. Release *out even after a
 * failure. */
WM_MUST_CHECK wm_status wm_input_read(const wm_align_call *call, wm_input *out);
void wm_input_release(const wm_input *input);

/* Copies the integers that are on the card to the host, and points the source at the copies. */
WM_MUST_CHECK wm_status wm_input_fetch(wm_input *input);

/* The last step of wm_input_read. `letters` has the layout of each side's. */
WM_MUST_CHECK wm_status wm_input_check_values(wm_context *ctx, wm_input *input, const wm_layout *letters);

#endif
