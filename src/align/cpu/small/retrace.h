/* Finding a local alignment's path in the columns that the search for its begin has left. */
#ifndef WM_ALIGN_CPU_SMALL_RETRACE_H
#define WM_ALIGN_CPU_SMALL_RETRACE_H

#include "align/cpu/small/solo.h"

enum { WM_MOST_LEGS = 1024 };

/* Writes the path whose begin is cell (i, j) there as *legs*, from its last to its first. They are packed
 * like the runs of a CIGAR, with WM_CIGAR_MATCH for any stretch of a diagonal. Gives their number, or 0 if
 * too many paths tie. */
int wm_retrace(const wm_solo *back, int32_t i, int32_t j, uint32_t legs[WM_MOST_LEGS]);

#endif
