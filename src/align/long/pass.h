/* One pass over a matrix, a block at a time, that keeps only the edge between what is done and what is not.
 *
 * The edge is a staircase. Each step is a *tier* of rows, done up to its own column:
 *
 *     +-----------------------+-------+
 *     |                       | tier 0      Each tier has the upright edge at its column.
 *     |           +-----------+             The level edges lie over different columns,
 *     |   done    | tier 1                  so they share one array, `across`.
 *     +-----------+
 *     | tier 2                              The last tier has no rows. It gathers the bottom edge.
 *
 * Every tier that is behind the one above has a block ready, and those blocks are independent. A staircase
 * can go on with blocks of any shape, so it does not depend on the devices. Only the live stretch of an edge
 * is kept, and a tier passes over dead columns at no cost.
 *
 * A pass with *cuts* goes a section of rows at a time, and finds where the traceback leaves each. */
#ifndef WM_ALIGN_LONG_PASS_H
#define WM_ALIGN_LONG_PASS_H

#include "align/long/range.h"

/* What a pass is to do. Its paths begin at cell (0, 0), or wherever `local` and `free_begin` allow. */
typedef struct wm_course {
    wm_area area;  /* its diagonals include the corner that the pass starts from */
    bool reversed; /* it starts from the far corner, and counts rows and columns from there */
    bool local, ends_anywhere;
    wm_freedom free_begin, free_end;
    uint8_t begin_gap, end_gap; /* as in wm_piece */

    int32_t goal; /* paths that score less are of no interest */
    bool wants_peaks;

    /* NULL, or the peaks of a pass the other way, in which this one's row 0 was `opposite_row`. */
    const int32_t *opposite_peaks;
    int32_t opposite_row;

    int32_t section_rows; /* 0 for no cuts; whole stripes if there are opposite peaks */
    int64_t cut_bytes;    /* cuts after the first are left out if they would take more */
} wm_course;

/* The largest block, and the most cells for a worker's call. */
typedef struct wm_shape {
    int32_t rows, columns;
    int64_t cells;
} wm_shape;

/* The entries from `begin` to `end` of a level edge. */
typedef struct wm_window {
    int32_t begin, end;
} wm_window;

typedef struct wm_tier {
    int32_t row, column; /* of the corner of its next block; it ends at the next tier's row */
    int32_t corner, corner_label;
    wm_window top; /* what is live in `across` from its column to that of the tier above */
    wm_edge left;  /* at column 0 it is the border, and is made when a block needs it */

    bool ready, filled; /* `block` is planned, and a back end has filled it */
    wm_block block;
    int32_t next_corner, next_corner_label; /* from the top edge, which the block overwrites */
} wm_tier;

/* The live stretch of a row, with labels that refer to the cut before. */
typedef struct wm_cut {
    int32_t row;
    wm_window window;
    wm_edge_cell *cells;
    wm_edge_labels *labels;
} wm_cut;

enum { WM_MOST_SECTIONS = 64 };

typedef struct wm_pass {
    wm_context *ctx;
    const wm_scoring *scoring;
    wm_course course;

    int32_t goal;      /* it rises with `best`, and the caller may raise it between rounds */
    wm_cell best;      /* the best end so far that reaches the goal, or a score of INT32_MIN */
    int32_t end_label; /* of its state */
    int32_t *peaks;    /* for each stripe, no less than the H of any cell on a path that attains the goal */
    wm_cut *cuts;
    int32_t cut_count;

    wm_area area; /* as the blocks see it */
    wm_outlook outlook;
    int32_t floor;
    int32_t live_rows, live_columns; /* how far the borders are alive */
    uint8_t *reversed_codes;
    int32_t *ceilings;
    wm_edge across;
    wm_tier *tiers;
    int64_t tier_count, tier_capacity;
} wm_pass;

/* A cell on the traceback, with the state in which it arrives there and the score of that state. */
typedef struct wm_waypoint {
    wm_point at;
    int32_t score;
    int32_t gap; /* 0, WM_CIGAR_INSERTION or WM_CIGAR_DELETION */
} wm_waypoint;

/* ---- pass.c ---- */

/* Starts a pass of which only the first three fields are set. Close it even after a failure. */
WM_MUST_CHECK wm_status wm_pass_open(wm_pass *pass);
void wm_pass_close(wm_pass *pass);

static inline bool wm_pass_is_done(const wm_pass *pass) { return pass->tier_count == 0; }

/* Frees all but the results. */
void wm_pass_retire(wm_pass *pass);

/* Fails because a pass did not find the score that it was known to have. */
WM_MUST_CHECK wm_status wm_pass_lost(const wm_pass *pass);

/* H at cell (row, 0), which is alive. */
int32_t wm_pass_border(const wm_pass *pass, int64_t row);

/* A cell of an edge that no path of interest crosses, and one of a border. */
wm_edge_cell wm_pass_dead_cell(const wm_pass *pass);
wm_edge_cell wm_pass_border_cell(const wm_pass *pass, int32_t h);

/* Whether a path through a cell with this H could attain the goal. */
bool wm_pass_is_alive(const wm_pass *pass, int64_t row, int64_t column, int64_t h);

/* The diagonals that such a path can use. */
wm_diagonals wm_pass_reach(const wm_pass *pass);

/* Notes a cell in which a path may end. */
void wm_pass_offer(wm_pass *pass, wm_cell end);

/* ---- tiers.c ---- */

/* Adds a tier at the foot of the staircase, on the border. */
WM_MUST_CHECK wm_status wm_pass_add_tier(wm_pass *pass, int32_t row);

/* Gives an edge room for `count` entries, with labels once the pass has a cut. */
WM_MUST_CHECK wm_status wm_pass_alloc_edge(const wm_pass *pass, int64_t count, wm_edge *edge);
void wm_edge_free(wm_edge *edge);

/* Plans every block that is ready. Unless the pass is then done, there is at least one. */
WM_MUST_CHECK wm_status wm_pass_plan(wm_pass *pass, wm_shape shape);

/* Moves the staircase past the blocks that were filled. */
void wm_pass_absorb(wm_pass *pass);

/* How much of the pass is done, from 0 to 1. */
double wm_pass_fraction(const wm_pass *pass);

/* ---- cuts.c ---- */

/* A label names a column of the latest cut, and whether the traceback arrives there within a gap. */
static inline int32_t wm_label(int32_t column, bool in_gap) { return in_gap ? ~column : column; }

/* Makes the bottom edge of a finished section a cut, if memory allows. */
WM_MUST_CHECK wm_status wm_pass_cut(wm_pass *pass);

/* Adds a cut with room for its window. */
WM_MUST_CHECK wm_status wm_pass_add_cut(wm_pass *pass, int32_t row, wm_window window);

/* Gives the place where the traceback crosses each cut of a finished pass. */
WM_MUST_CHECK wm_status wm_pass_follow(const wm_pass *pass, wm_waypoint *crossings);

#endif
