#include "align/cpu/small/bench.h"
#include "runtime/arithmetic.h"

/* The keys of letters that match nothing. */
enum { NO_QUERY_KEY = WM_CODES, NO_TARGET_KEY };

static void add_letter(wm_tables *tables, int code) {
    const uint32_t identical = tables->scoring->identical[code];
    tables->query_key[code] = (uint8_t)(identical ? __builtin_ctz(identical) : NO_QUERY_KEY);
    tables->target_key[code] = (uint8_t)(identical ? __builtin_ctz(identical) : NO_TARGET_KEY);
    tables->strange[code] = !(wm_alphabet_letters(tables->scoring->alphabet) >> code & 1U);
}

static void add_substitution(wm_tables *tables, int q, int t) {
    const bool is_padding = q >= WM_LETTERS || t >= WM_LETTERS;
    const int32_t score = is_padding ? tables->lowest : tables->scoring->substitution[q][t];
    tables->query_gain[q] = (int16_t)wm_max(tables->query_gain[q], score);
    tables->target_gain[t] = (int16_t)wm_max(tables->target_gain[t], score);
    tables->by_query[q][t] = tables->by_target[t][q] = (uint8_t)wm_group_score(tables, score);
    tables->plain &=
        score == (tables->query_key[q] == tables->target_key[t] ? tables->highest : tables->lowest);
    if (t >= WM_LETTERS) return;
    tables->low[t][q] = (uint8_t)score;
    tables->high[t][q] = (uint8_t)((uint16_t)score >> 8);
}

void wm_tables_fill(const wm_scoring *scoring, int32_t scale, wm_tables *tables) {
    *tables = (wm_tables){.scoring = scoring,
                          .lowest = (int32_t)wm_min(scoring->lowest, 0),
                          .highest = (int32_t)wm_max(scoring->highest, 0),
                          .scale = scale,
                          .lifts = scale > 1,
                          .plain = true};
    tables->fits_bytes =
        tables->lowest * scale >= INT8_MIN && wm_group_score(tables, tables->highest) <= INT8_MAX;
    for (int code = 0; code < WM_CODES; code++) add_letter(tables, code);
    for (int q = 0; q < WM_CODES; q++)
        for (int t = 0; t < WM_CODES; t++) add_substitution(tables, q, t);
}
