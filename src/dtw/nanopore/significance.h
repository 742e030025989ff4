/* What a query's profile says of its best match.
 *
 * The null model is that the query comes from nowhere in the reference. Its best matches at separate places
 * are then independent, and the lower tail of the logarithms of their sums falls exponentially or faster, at
 * a rate of the query's own. The spacings of the ranks from CONTENDERS on estimate that rate, and a repeat
 * with fewer copies does not disturb them. The p-value is the chance that one of the places before that rank
 * lies so far below it. */
#ifndef WM_DTW_NANOPORE_SIGNIFICANCE_H
#define WM_DTW_NANOPORE_SIGNIFICANCE_H

#include "dtw/operations.h"

enum { WM_CONTENDERS = 8, WM_RANKED_LOWS = 40 };

typedef struct wm_low_ranks {
    wm_low lows[WM_RANKED_LOWS]; /* from the best; a tie goes to the earlier row */
    int count;
    int32_t events; /* of the query */
} wm_low_ranks;

/* The best finite lows of the profile of so many events, in bins of so many rows. It leaves out the
 * *shoulders*: lows that merely end a better match a little early or late. */
void wm_rank_lows(const wm_low *lows, int64_t bins, int32_t bin_rows, int32_t events, wm_low_ranks *ranks);

/* How far those of the best match reach, on either side of its end. */
int64_t wm_shoulder_rows(int32_t events);

/* Adds a low that the profile lacked, if it beats the runner-up. There are two or more ranks. */
void wm_rank_rival(wm_low_ranks *ranks, wm_low low);

typedef struct wm_significance {
    double p_value;
    int32_t mapq;
} wm_significance;

wm_significance wm_significance_of(const wm_low_ranks *ranks);

/* Gives each ranked low its *surprise*: minus the logarithm of how many as good a profile has by chance. */
void wm_surprises_of(const wm_low_ranks *ranks, double *surprises);

/* The mapping quality of a match with a surprise of 0 or more, which leads the best elsewhere by so many
 * nats. */
int32_t wm_mapq_of(double surprise, double lead);

#endif
