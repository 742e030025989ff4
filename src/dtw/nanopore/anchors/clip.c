/* Tracing courses, and clipping their paths.
 *
 * Along a path, each event earns the allowance and each cell pays its cost. What is kept is the part around
 * the core that earns most. */
#include <string.h>

#include "dtw/nanopore/anchors/course.h"
#include "dtw/nanopore/route.h"
#include "runtime/arithmetic.h"

/* No cell pays more than so many allowances, so that a spike in the current does not end a match. */
enum { MOST_PAID = 8 };

typedef struct path {
    const wm_read_terrain *terrain;
    const float *levels;  /* the read's, on the host */
    const uint8_t *moves; /* from the last cell back */
} path;

/* A cell of a path. */
typedef struct mark {
    int64_t row;
    int32_t event;
    int64_t move; /* the number of that which leads back from it */
} mark;

static float difference_at(const path *p, mark m) {
    const float *row = wm_host_row(p->terrain, m.row);
    const float difference = row[0] - p->levels[m.event];
    return p->terrain->atlas->rules.weighted ? difference * row[1] : difference;
}

static mark before(const path *p, mark m) {
    const uint8_t move = p->moves[m.move];
    return (mark){m.row - (move != WM_BACK_IN_B), m.event - (move != WM_BACK_IN_A), m.move + 1};
}

static mark after(const path *p, mark m) {
    const uint8_t move = p->moves[m.move - 1];
    return (mark){m.row + (move != WM_BACK_IN_B), m.event + (move != WM_BACK_IN_A), m.move - 1};
}

/* Finds the first and the last cell to keep. A tie keeps more. */
static void clip(const path *p, const wm_course *course, mark *first, mark *last) {
    const wm_corner begin = course->corners[0], end = course->corners[course->count - 1];
    const int64_t core_first = wm_clamp(course->core_begin, begin.event, end.event - 1),
                  core_last = wm_clamp(course->core_end - 1, core_first, end.event - 1);
    const double most_paid = MOST_PAID * course->allowance;
    double earned = 0, least = INFINITY, most = -INFINITY; /* by the cells after the one in hand */
    *first = *last = (mark){end.row - 1, end.event - 1, 0};
    for (mark m = *last; m.event >= begin.event; m = before(p, m)) {
        if (m.event >= core_last && earned < least) least = earned, *last = m, most = -INFINITY;
        const double difference = difference_at(p, m), cost = difference * difference;
        earned += (p->moves[m.move] != WM_BACK_IN_A ? course->allowance : 0) -
                  (cost < most_paid ? cost : most_paid);
        if (m.event <= core_first && earned >= most) most = earned, *first = m;
    }
}

/* As rules.h adds them. */
static float sum_along(const path *p, mark first, mark last) {
    float sum = 0;
    for (mark m = first;; m = after(p, m)) {
        const float difference = difference_at(p, m);
        sum = fmaf(difference, difference, sum);
        if (m.move == last.move) return sum;
    }
}

static wm_status settle(const path *p, const wm_course *course, bool trail, wm_placement *placement) {
    mark first, last;
    clip(p, course, &first, &last);
    placement->begin_row = first.row;
    placement->end_row = last.row + 1;
    placement->first_event = first.event;
    placement->end_event = last.event + 1;
    placement->sum = sum_along(p, first, last);
    if (!trail) return WM_OK;
    placement->steps = (int32_t)(first.move - last.move + 1);
    const wm_status status = wm_alloc(p->terrain->atlas->worker->ctx, placement->steps, 1, &placement->moves);
    if (status == WM_OK) memcpy(placement->moves, p->moves + last.move, (size_t)placement->steps);
    return status;
}

/* ---- A batch ---- */

/* Each course's pieces are listed from the last, as its moves are. */
static wm_status trace_pieces(const wm_read_terrain *terrain, const wm_course *courses, wm_tracing *tracing) {
    const wm_event_batch *events = terrain->events;
    int64_t pieces = 0;
    for (int32_t read = 0; read < events->count; read++) pieces += wm_max(courses[read].count - 1, 0);
    const wm_status status = wm_tracing_open(terrain->atlas, pieces, tracing);
    if (status != WM_OK) return status;
    for (int32_t read = 0; read < events->count; read++)
        for (int32_t i = courses[read].count - 1; i > 0; i--) {
            const wm_corner from = courses[read].corners[i - 1], to = courses[read].corners[i];
            wm_tracing_add(tracing, from.row, to.row, events->levels + events->reads[read].start + from.event,
                           to.event - from.event);
        }
    return wm_tracing_run(tracing);
}

/* Closes up the moves of some trails behind those of the first. */
static const uint8_t *join(const wm_trail *trails, int32_t count) {
    uint8_t *end = trails[0].moves;
    for (int32_t i = 0; i < count; end += trails[i++].count)
        memmove(end, trails[i].moves, (size_t)trails[i].count);
    return trails[0].moves;
}

wm_status wm_trace_courses(const wm_read_terrain *terrain, const wm_course *courses, bool trails,
                           wm_placement *placements) {
    const wm_event_batch *events = terrain->events;
    int64_t total = 0;
    for (int32_t read = 0; read < events->count; read++) total += events->reads[read].count;
    wm_tracing tracing;
    float *levels = NULL;
    wm_status status = trace_pieces(terrain, courses, &tracing);
    if (status == WM_OK) status = wm_alloc(terrain->atlas->worker->ctx, total, sizeof *levels, &levels);
    if (status == WM_OK) status = wm_fetch_events(events, levels, NULL, NULL);
    for (int64_t read = 0, event = 0, piece = 0; read < events->count && status == WM_OK;
         event += events->reads[read++].count) {
        const int32_t pieces = courses[read].count - 1;
        if (pieces < 1) continue;
        const path p = {terrain, levels + event, join(tracing.trails + piece, pieces)};
        status = settle(&p, &courses[read], trails, &placements[read]);
        piece += pieces;
    }
    wm_free(levels);
    wm_tracing_close(&tracing);
    return status;
}
