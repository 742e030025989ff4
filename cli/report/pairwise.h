/* Alignments laid out for reading, in the manner of BLAST's default report. */
#ifndef WM_CLI_REPORT_PAIRWISE_H
#define WM_CLI_REPORT_PAIRWISE_H

#include "report/hit.h"

/* Writes every query of the results, with its hits or a line saying that it has none. Needs
 * WM_DETAIL_CIGAR. */
void pairwise_write(writer *w, const results *r);

/* Writes one pair, with its length, identity, similarity and gaps. Needs WM_DETAIL_CIGAR. */
void pairwise_write_pair(writer *w, const results *r, int64_t row);

#endif
