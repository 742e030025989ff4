/* The pairs of a job. Each is worked out from its row's number, so no list of them all is ever made.
 * Kernels include this too. */
#ifndef WM_ALIGN_PAIRS_SOURCE_H
#define WM_ALIGN_PAIRS_SOURCE_H

#include "align/small.h"
#include "formats/sequences.h"

/* Integers of 32 or 64 bits, `step` bytes apart. */
typedef struct wm_integers {
    const char *first;
    int64_t step;
    bool wide;
} wm_integers;

static inline wm_integers wm_integers_of(const int64_t *items) {
    const wm_integers integers = {(const char *)items, sizeof *items, true};
    return integers;
}

WM_ANYWHERE int64_t wm_integer_at(wm_integers integers, int64_t i) {
    const void *item = integers.first + i * integers.step;
    return integers.wide ? *(const int64_t *)item : *(const int32_t *)item;
}

enum { WM_QUERIES, WM_TARGETS, WM_SIDES };

static inline const char *wm_side_name(int side) { return side == WM_QUERIES ? "query" : "target"; }

typedef struct wm_side {
    wm_holding holding;
    const uint8_t *letters;
    wm_integers offsets; /* count + 1 places in `letters` */
    int64_t count;
    wm_integers listed; /* for WM_PAIR_LISTED, the number of each row's sequence */
} wm_side;

static inline wm_side wm_side_of_set(const wm_sequences *set) {
    const wm_side side = {
        {false, true}, set->codes, wm_integers_of(set->offsets), set->count, {NULL, 0, false}};
    return side;
}

typedef struct wm_source {
    int64_t count;
    wm_pairing pairing;
    wm_side sides[WM_SIDES];
    struct wm_card *card;  /* that holds the letters, or NULL */
    bool integers_on_card; /* the offsets and the list are there too, so only kernels may look at a row */

    /* NULL, or the pairs themselves. Then all that counts of the sides is their holdings. */
    const struct wm_long_pair *given;
} wm_source;

/* The number of a row's query or target. */
WM_ANYWHERE int64_t wm_source_number(const wm_source *source, int side, int64_t row) {
    const int64_t targets = source->sides[WM_TARGETS].count;
    switch (source->pairing) {
    case WM_PAIR_LISTED: return wm_integer_at(source->sides[side].listed, row);
    case WM_PAIR_ALL: return side == WM_QUERIES ? row / targets : row % targets;
    default: return side == WM_TARGETS && targets == 1 ? 0 : row;
    }
}

/* A row's letters as its side holds them, which may be as text and on a card. */
WM_ANYWHERE wm_seq wm_side_letters(const wm_source *source, int side, int64_t row) {
    const wm_side *held = &source->sides[side];
    const int64_t number = wm_source_number(source, side, row), begin = wm_integer_at(held->offsets, number);
    const wm_seq letters = {held->letters + begin, wm_integer_at(held->offsets, number + 1) - begin};
    return letters;
}

#endif
