/* The search back fills R, the best score from each cell to the alignment's end, which is its cell (0, 0).
 * The ties are settled from that end, but R can be followed only towards it. So every best path is followed
 * from the begin. Where they meet, the cell keeps the leg that a traceback would leave it by: the diagonal,
 * then the shortest D, then the shortest I. Best paths part seldom and soon meet again, so this takes about
 * as long as one traceback, and saves filling the matrix forward. */
#include "align/cpu/small/retrace.h"

enum { MOST_WAITING = 32, OFF_BAND = INT32_MIN };

/* A cell of a best path, which `leg` leads to from stop number `from`. */
typedef struct stop {
    int32_t i, j;
    uint32_t leg;
    int from;
} stop;

/* R as its lanes hold it. Only differences matter here. */
typedef struct matrix {
    const int16_t *entries;
    int64_t stride;
    const wm_diagonals *bands;
} matrix;

typedef struct survey {
    matrix r;
    const wm_scoring *scoring;
    const uint8_t *query, *target;
    stop stops[WM_MOST_LEGS];
    int count;
    int waiting[MOST_WAITING]; /* the stops yet to be left, by rising distance from the end */
    int waiting_count;
    bool overflowed;
} survey;

static inline int32_t r_at(matrix r, int64_t i, int64_t j) {
    const wm_diagonals band = r.bands[j];
    if (j - i < band.lowest || j - i > band.highest) return OFF_BAND;
    return r.entries[j * r.stride + i - wm_max(j - band.highest, 1)];
}

static uint64_t rank_of(uint32_t leg) {
    const uint64_t kind = WM_CIGAR_OP(leg) == WM_CIGAR_MATCH      ? 0
                          : WM_CIGAR_OP(leg) == WM_CIGAR_DELETION ? 1
                                                                  : 2;
    return kind << 32 | WM_CIGAR_LENGTH(leg);
}

/* Notes the cell that a leg leads to, or offers the leg to the stop that is there already. */
static void take_leg(survey *s, int from, uint32_t op, int32_t length) {
    const stop next = {s->stops[from].i - (op == WM_CIGAR_DELETION ? 0 : length),
                       s->stops[from].j - (op == WM_CIGAR_INSERTION ? 0 : length), (uint32_t)length << 4 | op,
                       from};
    int place = 0;
    for (; place < s->waiting_count; place++) {
        stop *other = &s->stops[s->waiting[place]];
        if (other->i + other->j > next.i + next.j) break;
        if (other->i != next.i || other->j != next.j) continue;
        if (rank_of(next.leg) < rank_of(other->leg)) *other = next;
        return;
    }
    s->overflowed |= s->count == WM_MOST_LEGS || s->waiting_count == MOST_WAITING;
    if (s->overflowed) return;
    for (int k = s->waiting_count++; k > place; k--) s->waiting[k] = s->waiting[k - 1];
    s->waiting[place] = s->count;
    s->stops[s->count++] = next;
}

/* A gap cannot pass a cell whose R is below what the gap's own score would be there. */
static void take_gaps(survey *s, int from, uint32_t op) {
    const int32_t i = s->stops[from].i, j = s->stops[from].j;
    const bool along_row = op == WM_CIGAR_DELETION;
    int64_t score = r_at(s->r, i, j);
    for (int32_t length = 1; length < (along_row ? j : i); length++) {
        const int64_t r = along_row ? r_at(s->r, i, j - length) : r_at(s->r, i - length, j);
        if (r - s->scoring->gap_open == score) take_leg(s, from, op, length);
        score += s->scoring->gap_extend;
        if (r < score) break;
    }
}

/* How far a best path from (i, j) has no choice but the diagonal. */
static int32_t forced_steps(const survey *s, int32_t i, int32_t j) {
    int32_t steps = 0;
    for (; steps < i; steps++) {
        const int32_t row = i - steps, column = j - steps;
        const int32_t least = r_at(s->r, row, column) + s->scoring->gap_extend;
        if (r_at(s->r, row - 1, column) >= least || r_at(s->r, row, column - 1) >= least) break;
    }
    return steps;
}

static void leave(survey *s, int from) {
    const int32_t i = s->stops[from].i, j = s->stops[from].j;
    const int32_t forced = s->waiting_count == 0 ? forced_steps(s, i, j) : 0;
    if (forced > 0) {
        take_leg(s, from, WM_CIGAR_MATCH, forced);
        return;
    }
    const int64_t gain = s->scoring->substitution[s->query[i - 1]][s->target[j - 1]];
    if (r_at(s->r, i - 1, j - 1) + gain == r_at(s->r, i, j)) take_leg(s, from, WM_CIGAR_MATCH, 1);
    take_gaps(s, from, WM_CIGAR_DELETION);
    take_gaps(s, from, WM_CIGAR_INSERTION);
}

int wm_retrace(const wm_solo *back, int32_t i, int32_t j, uint32_t legs[WM_MOST_LEGS]) {
    survey s; /* not zeroed: its stops are many, and few are used */
    s.r = (matrix){(const int16_t *)(back->slots + wm_solo_offset(back, 0)),
                   back->slot_bytes / (int64_t)sizeof(int16_t), back->bands};
    s.scoring = back->bench->tables->scoring;
    s.query = back->grid.query;
    s.target = back->grid.target;
    s.stops[0] = (stop){i, j, 0, 0};
    s.count = 1;
    s.waiting_count = 0;
    s.overflowed = false;
    int at = 0;
    for (; s.stops[at].i > 0; at = s.waiting[--s.waiting_count]) {
        leave(&s, at);
        if (s.overflowed) return 0;
    }
    int count = 0;
    for (; at > 0; at = s.stops[at].from) legs[count++] = s.stops[at].leg;
    return count;
}
