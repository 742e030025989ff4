#include "align/cuda/small/tables.h"

#include <assert.h>
#include <string.h>

#include "align/cuda/sweep_kernel.h"
#include "align/scoring.h"

static_assert((int)WM_LETTERS == WM_SMALL_CODES, "the kernels' table has every letter");

static int base_of(int code) {
    switch (wm_code_letter((uint8_t)code)) {
    case 'A': return 0;
    case 'C': return 1;
    case 'G': return 2;
    case 'T':
    case 'U': return 3;
    default: return WM_OTHER_BASE;
    }
}

bool wm_scoring_is_packable(const wm_scoring *scoring) {
    if (scoring->alphabet != WM_NUCLEOTIDE || scoring->highest < 0 || scoring->lowest > 0) return false;
    if (scoring->highest > WM_HALF_LIMIT || -scoring->lowest > WM_HALF_LIMIT ||
        scoring->gap_open > WM_HALF_LIMIT)
        return false;
    for (int q = 0; q < WM_LETTERS; q++)
        for (int t = 0; t < WM_LETTERS; t++) {
            const bool equal = base_of(q) == base_of(t) && base_of(q) != WM_OTHER_BASE;
            if (scoring->substitution[q][t] != (equal ? scoring->highest : scoring->lowest)) return false;
        }
    return true;
}

/* A strange byte reads as some letter, so that nothing goes out of bounds. */
static void fill_symbols(wm_small_tables *tables, wm_reading reading, bool text, uint32_t alphabet) {
    uint8_t *codes = tables->symbols[WM_WIDE_LANES][reading],
            *bases = tables->symbols[WM_PACKED_LANES][reading];
    const bool target = reading == WM_READ_TARGET;
    for (int byte = 0; byte < WM_NO_LETTER; byte++) {
        const int read = text ? wm_letter_code((char)byte) : byte;
        const bool known = read >= 0 && read < WM_LETTERS && alphabet >> read & 1U;
        uint8_t code = known ? (uint8_t)read : 0;
        if (reading == WM_READ_COMPLEMENT) wm_reverse_complement((wm_seq){&(uint8_t){code}, 1}, &code);
        const int base = base_of(code), mark = known ? 0 : WM_STRANGE;
        codes[byte] = (uint8_t)(code | mark);
        bases[byte] = (uint8_t)((target && base != WM_OTHER_BASE ? WM_MATCHING_SUM - base : base) | mark);
    }
    codes[WM_NO_LETTER] = WM_FILLER_CODE;
    bases[WM_NO_LETTER] = target ? WM_OTHER_BASE : WM_FILLER_BASE;
}

void wm_small_tables_fill(const wm_small_batch *batch, wm_small_tables *tables) {
    const wm_scoring *scoring = batch->rules.scoring;
    const uint32_t alphabet = wm_alphabet_letters(scoring->alphabet);
    memset(tables, 0, sizeof *tables);
    fill_symbols(tables, WM_READ_QUERY, batch->queries.text, alphabet);
    fill_symbols(tables, WM_READ_COMPLEMENT, batch->queries.text, alphabet);
    fill_symbols(tables, WM_READ_TARGET, batch->targets.text, alphabet);
    memcpy(tables->substitution, scoring->substitution, sizeof tables->substitution);
    memcpy(tables->identical, scoring->identical, sizeof tables->identical);
}
