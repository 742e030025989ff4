/* A matrix, or a part of one, whose rows may be the letters of either sequence. */
#ifndef WM_ALIGN_LONG_AREA_H
#define WM_ALIGN_LONG_AREA_H

#include "align/block.h"
#include "align/scoring.h"
#include "runtime/arithmetic.h"

typedef struct wm_area {
    const uint8_t *row_codes, *column_codes;
    int32_t rows, columns;
    bool transposed; /* the rows are the target's letters */
    wm_diagonals diagonals;
} wm_area;

typedef struct wm_point {
    int32_t row, column;
} wm_point;

/* The longer sequence goes down the rows, so that what is kept of a row is short. */
static inline wm_area wm_area_of(wm_seq query, wm_seq target, int64_t band) {
    const bool transposed = target.length >= query.length;
    const wm_seq down = transposed ? target : query, across = transposed ? query : target;
    return (wm_area){down.codes,           across.codes,
                     (int32_t)down.length, (int32_t)across.length,
                     transposed,           wm_diagonals_of_band(band, down.length, across.length)};
}

static inline wm_area wm_area_between(wm_area whole, wm_point first, wm_point last) {
    const int64_t shift = (int64_t)first.column - first.row;
    wm_area part = {.row_codes = whole.row_codes + first.row,
                    .column_codes = whole.column_codes + first.column,
                    .rows = last.row - first.row,
                    .columns = last.column - first.column,
                    .transposed = whole.transposed};
    part.diagonals = wm_diagonals_within(whole.diagonals.lowest - shift, whole.diagonals.highest - shift,
                                         part.rows, part.columns);
    return part;
}

/* Rows become columns. */
static inline wm_area wm_area_turned(wm_area area) {
    const wm_diagonals diagonals = {-area.diagonals.highest, -area.diagonals.lowest};
    return (wm_area){area.column_codes, area.row_codes, area.columns, area.rows, !area.transposed, diagonals};
}

static inline double wm_area_cells(wm_area area) { return (double)area.rows * area.columns; }

static inline bool wm_area_allows(wm_area area, wm_point point) {
    const int64_t diagonal = (int64_t)point.column - point.row;
    return diagonal >= area.diagonals.lowest && diagonal <= area.diagonals.highest;
}

/* The operations of a gap down a column, and of one along a row. */
static inline uint8_t wm_gap_down(wm_area area) {
    return area.transposed ? WM_CIGAR_DELETION : WM_CIGAR_INSERTION;
}
static inline uint8_t wm_gap_across(wm_area area) {
    return area.transposed ? WM_CIGAR_INSERTION : WM_CIGAR_DELETION;
}

/* Whether rows, and columns, may be left out at an end of the alignment for nothing. */
typedef struct wm_freedom {
    bool rows, columns;
} wm_freedom;

static inline wm_freedom wm_freedom_of(wm_align_mode mode, wm_area area) {
    const bool query = mode == WM_LOCAL || mode == WM_OVERLAP, target = mode != WM_GLOBAL;
    return area.transposed ? (wm_freedom){target, query} : (wm_freedom){query, target};
}

#endif
