/* Pairs in minimap2's PAF: 0-based, half-open, and with both sequences' coordinates as they were given. */
#ifndef WM_CLI_REPORT_PAF_H
#define WM_CLI_REPORT_PAF_H

#include "report/hit.h"

/* Needs WM_DETAIL_SPAN. At that detail the count of matches is 0, and NM and cg are left out. */
void paf_write_row(writer *w, const results *r, int64_t row);

#endif
