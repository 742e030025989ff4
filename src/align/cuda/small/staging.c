#include "align/cuda/small/staging.h"

#include "formats/sequences.h"
#include "runtime/arithmetic.h"

enum { PATH_WORD_STEPS = 32, PAIRS_AT_A_TIME = 256 };

typedef enum side { QUERIES, TARGETS } side;

static inline wm_seq side_of(const wm_small_pair *pair, side which) {
    return which == QUERIES ? (wm_seq){pair->query, pair->query_length}
                            : (wm_seq){pair->target, pair->target_length};
}

/* A sequence travels once for all the neighbouring pairs that share it. */
static inline bool repeats(const wm_small_pair *pairs, int64_t i, side which) {
    if (i == 0) return false;
    const wm_seq now = side_of(&pairs[i], which), before = side_of(&pairs[i - 1], which);
    return now.codes == before.codes && now.length == before.length;
}

static int64_t path_words(const wm_small_pair *pair) {
    return wm_divide_up(pair->query_length + pair->target_length, PATH_WORD_STEPS);
}

static inline wm_side_survey survey_side(const wm_small_batch *batch, side which) {
    wm_side_survey survey = {0};
    const uint8_t *lowest = NULL;
    uintptr_t highest = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        const wm_seq seq = side_of(&batch->pairs[i], which);
        if (seq.length > survey.longest) survey.longest = (int32_t)seq.length;
        if (batch->letters_on_card || seq.length == 0 || repeats(batch->pairs, i, which)) continue;
        survey.bytes += seq.length;
        if (!lowest || (uintptr_t)seq.codes < (uintptr_t)lowest) lowest = seq.codes;
        if ((uintptr_t)(seq.codes + seq.length) > highest) highest = (uintptr_t)(seq.codes + seq.length);
    }
    const int64_t stretch = (int64_t)(highest - (uintptr_t)lowest);
    const wm_holding holding = which == QUERIES ? batch->queries : batch->targets;
    if (holding.one_array && stretch <= survey.bytes + survey.bytes / 8) {
        survey.whole = lowest;
        survey.bytes = stretch;
    }
    return survey;
}

wm_small_survey wm_survey_small(const wm_small_batch *batch, bool with_paths) {
    wm_small_survey survey = {.queries = survey_side(batch, QUERIES), .targets = survey_side(batch, TARGETS)};
    int64_t borrowed =
        survey.queries.longest < WM_MOST_GROUP_ROWS ? 0 : wm_locate_bytes(survey.targets.longest);
    for (int64_t i = 0; with_paths && i < batch->count; i++) {
        const int32_t m = batch->pairs[i].query_length, n = batch->pairs[i].target_length;
        const wm_diagonals band =
            batch->pieces ? batch->pieces[i].diagonals : wm_diagonals_of_band(batch->rules.band, m, n);
        borrowed = wm_max(
            borrowed,
            wm_trace_bytes(m, wm_stripe_width(n, wm_diagonals_within(band.lowest, band.highest, m, n))));
        survey.path_words += path_words(&batch->pairs[i]);
    }
    survey.largest_lease = WM_WARP_GROUPS * borrowed;
    return survey;
}

static wm_status send_letters(wm_worker *worker, const wm_small_batch *batch, side which,
                              const wm_side_survey *survey, uint8_t *to) {
    if (survey->whole || survey->bytes == 0) return wm_upload(worker, to, survey->whole, survey->bytes);
    wm_status status = WM_OK;
    for (int64_t i = 0; i < batch->count && status == WM_OK; i++) {
        if (repeats(batch->pairs, i, which)) continue;
        const wm_seq seq = side_of(&batch->pairs[i], which);
        status = wm_upload(worker, to, seq.codes, seq.length);
        to += seq.length;
    }
    return status;
}

/* Follows send_letters through one side, pair by pair. */
typedef struct cursor {
    const uint8_t *whole;
    const uint8_t *start, *latest, *next; /* on the card */
} cursor;

static inline const uint8_t *place_on_card(const wm_small_batch *batch, int64_t i, side which, cursor *at) {
    const wm_seq seq = side_of(&batch->pairs[i], which);
    if (batch->letters_on_card) return seq.codes;
    if (at->whole) return seq.length ? at->start + (seq.codes - at->whole) : at->start;
    if (!repeats(batch->pairs, i, which)) {
        at->latest = at->next;
        at->next += seq.length;
    }
    return at->latest;
}

wm_status wm_stage_small(wm_worker *worker, const wm_small_batch *batch, const wm_small_survey *survey,
                         uint8_t *letters, wm_card_pair *pairs) {
    uint8_t *target_letters = letters + survey->queries.bytes;
    wm_status status = send_letters(worker, batch, QUERIES, &survey->queries, letters);
    if (status == WM_OK) status = send_letters(worker, batch, TARGETS, &survey->targets, target_letters);

    cursor queries = {.whole = survey->queries.whole, .start = letters, .next = letters};
    cursor targets = {.whole = survey->targets.whole, .start = target_letters, .next = target_letters};
    uint32_t path_at = 0;
    for (int64_t first = 0; first < batch->count && status == WM_OK; first += PAIRS_AT_A_TIME) {
        wm_card_pair some[PAIRS_AT_A_TIME];
        const int64_t count = wm_min(batch->count - first, PAIRS_AT_A_TIME);
        for (int64_t i = first; i < first + count; i++) {
            const wm_small_pair *pair = &batch->pairs[i];
            some[i - first] = (wm_card_pair){
                place_on_card(batch, i, QUERIES, &queries), place_on_card(batch, i, TARGETS, &targets),
                (uint16_t)pair->query_length, (uint16_t)pair->target_length, path_at};
            path_at += (uint32_t)path_words(pair);
        }
        status = wm_upload(worker, pairs + first, some, count * (int64_t)sizeof *some);
    }
    return status;
}
