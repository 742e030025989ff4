/* A query of length m and N targets of total length n have, by chance, about
 *
 *     E = K (m - l) (n - N l) exp(-lambda S)
 *
 * local alignments of score S or more. An alignment cannot start within its own length of a sequence's end,
 * and l allows for that (Altschul, Bundschuh, Olsen and Hwa 2001). */
#include "align/statistics.h"

#include "runtime/elementary.h"

typedef struct lengths {
    double m, n, count;
} lengths;

static double space_left(lengths size, int64_t l) {
    return (size.m - (double)l) * (size.n - size.count * (double)l);
}

/* Whether l, which is below m, is at most the length expected of a chance alignment in the space that it
 * leaves. As in BLAST, it must also leave max(m, n) / K. What holds for one l holds for all below it. */
static bool may_adjust_by(const wm_karlin *karlin, lengths size, int64_t l) {
    const double chances = karlin->k * space_left(size, l);
    if (chances < size.m || chances < size.n) return false;
    return (double)l <= karlin->alpha / karlin->lambda * wm_log(chances) + karlin->beta;
}

double wm_search_space(const wm_karlin *karlin, int64_t query_length, int64_t database_length,
                       int64_t count) {
    const lengths size = {(double)query_length, (double)database_length, (double)count};
    int64_t allowed = 0, refused = query_length;
    while (refused - allowed > 1) {
        const int64_t l = allowed + (refused - allowed) / 2;
        *(may_adjust_by(karlin, size, l) ? &allowed : &refused) = l;
    }
    return space_left(size, allowed);
}

double wm_evalue(const wm_karlin *karlin, double space, int32_t score) {
    if (karlin->even_scores && score % 2 != 0) score--;
    return wm_exp(wm_log(karlin->k * space) - karlin->lambda * score);
}

double wm_bit_score(const wm_karlin *karlin, int32_t score) {
    return (karlin->lambda * score - wm_log(karlin->k)) / WM_LN2;
}

/* Searching with wm_evalue itself, not solving for S, keeps the cut true to the E-values that are printed. */
int32_t wm_score_for_evalue(const wm_karlin *karlin, double space, double evalue) {
    int32_t too_low = 0, enough = INT32_MAX;
    while (enough - too_low > 1) {
        const int32_t score = too_low + (enough - too_low) / 2;
        *(wm_evalue(karlin, space, score) <= evalue ? &enough : &too_low) = score;
    }
    return enough;
}
