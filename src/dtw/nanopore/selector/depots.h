/* Where a selector's columns lie. Each device has a *depot*: one block, cut into a column for each of the
 * device's channels or into as many as it can spare, which are lent to reads until they are decided. */
#ifndef WM_DTW_NANOPORE_SELECTOR_DEPOTS_H
#define WM_DTW_NANOPORE_SELECTOR_DEPOTS_H

#include "runtime/scheduler.h"

typedef struct wm_depot {
    wm_card *card; /* NULL on the CPU */
    double speed;
    int32_t channels; /* that are tied to it */

    void **idle; /* the columns that are not lent */
    int32_t idle_count;
    wm_card_block on_card;
    char *on_host;
} wm_depot;

typedef struct wm_depots {
    wm_depot items[WM_MAX_DEVICES];
    int count;
} wm_depots;

/* A depot for each device of a crew, with no channels or columns yet. */
wm_depots wm_depots_for(wm_crew crew);
bool wm_depots_suit(const wm_depots *depots, wm_crew crew);

/* Gives the depot of one more channel. Each device gets a share to match its speed. */
wm_depot *wm_depots_tie(wm_depots *depots);

/* Allocates the columns. It is a task of one of the depot's workers. */
WM_MUST_CHECK wm_status wm_depot_stock(wm_depot *depot, wm_worker *worker, int64_t column_bytes);

/* Frees all the columns, lent or not, and leaves no depots. */
void wm_depots_clear(wm_depots *depots);

/* NULL if all are lent. */
static inline void *wm_depot_lend(wm_depot *depot) {
    return depot->idle_count ? depot->idle[--depot->idle_count] : NULL;
}

/* `column` may be NULL. */
static inline void wm_depot_take_back(wm_depot *depot, void *column) {
    if (column) depot->idle[depot->idle_count++] = column;
}

#endif
