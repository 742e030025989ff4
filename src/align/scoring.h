/* A scoring as the kernels read it. */
#ifndef WM_ALIGN_SCORING_H
#define WM_ALIGN_SCORING_H

#include <warpmatch/align.h>

#include "formats/sequences.h"

struct wm_scoring {
    /* By query code, then target code; not always symmetric. Codes outside the alphabet score `lowest`. */
    int16_t substitution[WM_CODES][WM_CODES];
    uint32_t identical[WM_CODES]; /* bit t of entry q is set if the pair is '=' in a CIGAR */
    int32_t lowest, highest;      /* of the substitutions */
    int32_t gap_open, gap_extend;
    wm_alphabet alphabet;
    char description[320]; /* room for a file name and the gap costs */
    char gaps_with_statistics[160];
    wm_scoring_info info;
};

#endif
