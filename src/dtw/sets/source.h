/* Series as the caller keeps them: of any type, with any strides. Kernels include this too. */
#ifndef WM_DTW_SETS_SOURCE_H
#define WM_DTW_SETS_SOURCE_H

#include <warpmatch/dtw.h>

/* Channel c of sample t lies t * sample_step + c * channel_step bytes from the start of its series. */
typedef struct wm_source {
    const char *first; /* the start of series 0 */
    int64_t series_step, sample_step, channel_step;
    int32_t channels;
    wm_type type;
} wm_source;

#endif
