/* Karlin-Altschul statistics of local scores, with BLAST's adjustment for edge effects. */
#ifndef WM_ALIGN_STATISTICS_H
#define WM_ALIGN_STATISTICS_H

#include "align/scoring.h"

typedef struct wm_karlin {
    double lambda, k, alpha, beta;
    bool even_scores; /* the constants hold for even scores, so E-values round an odd one down */
} wm_karlin;

/* Finds the published constants of a scoring. Gives false if there are none. */
bool wm_karlin_find(const wm_scoring *scoring, wm_karlin *out);

/* Writes the gap costs that have constants of their own with the scoring's substitutions, between commas. */
void wm_karlin_list_gaps(const wm_scoring *scoring, char *text, size_t size);

/* The effective number of cells when one query meets a database of `count` sequences. */
double wm_search_space(const wm_karlin *karlin, int64_t query_length, int64_t database_length, int64_t count);

double wm_evalue(const wm_karlin *karlin, double space, int32_t score);
double wm_bit_score(const wm_karlin *karlin, int32_t score);

/* The least score, 1 or more, whose wm_evalue is at most `evalue`; that is 0 or more, and may be infinite.
 * Every E-value is 0 long before scores run out, so there always is one. */
int32_t wm_score_for_evalue(const wm_karlin *karlin, double space, double evalue);

#endif
