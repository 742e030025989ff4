/* Pairs in minimap2's PAF: 0-based, half-open, and with both sequences' coordinates as they were given. */
#ifndef WM_CLI_REPORT_PAF_H
#define WM_CLI_REPORT_PAF_H

#include "report/hit.h"

/* Takes any detail. A place that was not worked out is *, such a count is 0, and a tag is left out. */
void paf_write_row(writer *w, const results *r, int64_t row);

#endif
