/* One thread takes a read through the steps of steps.h. The compiler turns the loops over a word into vector
 * code for each instruction set. */
#include "dtw/nanopore/events/kernels.h"
#include "runtime/progress.h"
#include "simd/simd.h"

enum { WORDS_BETWEEN_POLLS = 1 << 18 };

static wm_status find_cuts(wm_context *ctx, const wm_event_rules *rules, const wm_cutting *read,
                           int32_t *found) {
    const int16_t *points = wm_points_of(rules, read);
    const int32_t words = wm_settled_words(read), most = read->most_cuts;
    wm_status status = WM_OK;
    int32_t count = 0;
    for (int32_t word = 0; word < words && count < most && status == WM_OK; word++) {
        uint32_t cuts = wm_cuts_of_word(points, read->points, word, rules->threshold);
        for (; cuts && count < most; cuts &= cuts - 1)
            read->cuts[count++] = word * WM_WORD_POINTS + __builtin_ctz(cuts);
        if ((word + 1) % WORDS_BETWEEN_POLLS == 0) status = wm_progress_add(ctx, 0);
    }
    *found = count;
    return status;
}

static void add_up_levels(const wm_event_rules *rules, const wm_cutting *read, int32_t events) {
    const int16_t *points = wm_points_of(rules, read);
    wm_level_sums sums = read->sums[0] = (wm_level_sums){0, 0};
    for (int32_t event = 0; event < events; event++) {
        const int64_t level = wm_raw_level(points, read->cuts, event);
        sums.sum += level;
        sums.squares += level * level;
        read->sums[event + 1] = sums;
    }
}

static wm_status segment(wm_context *ctx, const wm_event_rules *shared_rules, const wm_cutting *shared_read,
                         wm_read_events *outcome) {
    const wm_event_rules rules = *shared_rules; /* copies, which no store can change */
    const wm_cutting read = *shared_read;
    for (int32_t i = 0; i < read.points && rules.stride > 1; i++) wm_pool_point(&rules, &read, i);
    int32_t cuts = 0;
    const wm_status status = find_cuts(ctx, &rules, &read, &cuts);
    if (status != WM_OK) return status;
    const int32_t events = wm_greater(cuts - 1, 0);
    add_up_levels(&rules, &read, events);
    const wm_used_events used = wm_choose_events(&rules, &read, events);
    for (int32_t i = 0; i <= used.count; i++) wm_write_event(&rules, &read, used, i);
    *outcome = wm_outcome_of(&rules, &read, used);
    return WM_OK;
}

const wm_event_kernel WM_SIMD_NAME(wm_event_kernel) = {segment};
