/* The columns that say which query and target a row has. */
#ifndef WM_ALIGN_PAIRS_NUMBERS_H
#define WM_ALIGN_PAIRS_NUMBERS_H

#include "align/pairs/source.h"
#include "align/pairs/table.h"

/* Call it before any other column is written. The crew is that of the table's card, if it is on one. */
WM_MUST_CHECK wm_status wm_number_rows(wm_crew crew, const wm_source *source, const wm_table *table);

#endif
