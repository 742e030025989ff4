#include "align/cuda/small/staging.h"

#include "align/cuda/small/listing.h"
#include "runtime/arithmetic.h"

enum { PAIRS_AT_A_TIME = 256 };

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

/* ---- The survey ---- */

/* One side of the pairs so far. */
typedef struct extent {
    wm_seq latest;
    int64_t longest, letters, bytes;
    const uint8_t *lowest;
    uintptr_t highest;
} extent;

static inline void extend(extent *e, wm_seq seq) {
    e->letters += seq.length;
    if (seq.codes == e->latest.codes && seq.length == e->latest.length) return;
    e->latest = seq;
    if (seq.length == 0) return;
    e->longest = wm_max(e->longest, seq.length);
    e->bytes += seq.length;
    if (!e->lowest || (uintptr_t)seq.codes < (uintptr_t)e->lowest) e->lowest = seq.codes;
    if ((uintptr_t)(seq.codes + seq.length) > e->highest) e->highest = (uintptr_t)(seq.codes + seq.length);
}

static wm_side_survey survey_side(extent e, wm_holding holding, bool on_card) {
    const int64_t stretch = (int64_t)(e.highest - (uintptr_t)e.lowest);
    if (on_card) return (wm_side_survey){.longest = (int32_t)e.longest};
    if (holding.one_array && stretch <= e.bytes + e.bytes / 8)
        return (wm_side_survey){(int32_t)e.longest, stretch, e.lowest};
    return (wm_side_survey){(int32_t)e.longest, e.bytes, NULL};
}

/* Gives the letters of all the pairs. */
static int64_t survey_sides(const wm_small_batch *batch, wm_small_survey *survey) {
    if (!batch->pairs) {
        survey->queries.longest = batch->range.longest_query;
        survey->targets.longest = batch->range.longest_target;
        return batch->range.letters;
    }
    extent queries = {0}, targets = {0};
    for (const wm_small_pair *pair = batch->pairs; pair < batch->pairs + batch->count; pair++) {
        extend(&queries, side_of(pair, QUERIES));
        extend(&targets, side_of(pair, TARGETS));
    }
    survey->queries = survey_side(queries, batch->queries, batch->letters_on_card);
    survey->targets = survey_side(targets, batch->targets, batch->letters_on_card);
    return queries.letters + targets.letters;
}

static int64_t trace_bytes(int32_t m, int32_t n, wm_diagonals band) {
    return wm_trace_bytes(m, wm_stripe_width(n, wm_diagonals_within(band.lowest, band.highest, m, n)));
}

/* With short queries and no band, the longest sides give a bound that is nearly met. */
static int64_t most_trace_bytes(const wm_small_batch *batch, int32_t longest_query, int32_t longest_target) {
    const bool unbanded = !batch->pieces && batch->rules.band == WM_NO_BAND;
    if (!batch->pairs || (unbanded && longest_query < 2 * WM_MOST_GROUP_ROWS))
        return trace_bytes(longest_query, longest_target, (wm_diagonals){-longest_query, longest_target});
    int64_t most = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        const int32_t m = batch->pairs[i].query_length, n = batch->pairs[i].target_length;
        const wm_diagonals band =
            batch->pieces ? batch->pieces[i].diagonals : wm_diagonals_of_band(batch->rules.band, m, n);
        most = wm_max(most, trace_bytes(m, n, band));
    }
    return most;
}

wm_small_survey wm_survey_small(const wm_small_batch *batch, bool with_paths) {
    wm_small_survey survey = {0};
    const int64_t letters = survey_sides(batch, &survey);
    const int32_t m = survey.queries.longest, n = survey.targets.longest;
    int64_t borrowed = m < WM_MOST_GROUP_ROWS ? 0 : wm_locate_bytes(n);
    if (with_paths) {
        borrowed = wm_max(borrowed, most_trace_bytes(batch, m, n));
        survey.path_words = letters / WM_PATH_WORD_STEPS + batch->count;
    }
    survey.largest_lease = WM_WARP_GROUPS * borrowed;
    return survey;
}

/* ---- Sending ---- */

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
            path_at += wm_path_words((uint32_t)(pair->query_length + pair->target_length));
        }
        status = wm_upload(worker, pairs + first, some, count * (int64_t)sizeof *some);
    }
    return status;
}
