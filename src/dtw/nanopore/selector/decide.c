/* From what is known of a read to what is done with it. */
#include "dtw/nanopore/selector/selector.h"
#include "runtime/arithmetic.h"

/* Whether a match of so many rows, which ends with the row `last`, shares a base with a target. */
static bool is_on_target(const wm_selector *s, int64_t last, int64_t rows) {
    const wm_reference *reference = s->reference;
    if (s->targets.count == 0) return true;
    if (last >= reference->decoy_row) return false;
    const int64_t first = wm_first_row_of(reference->signal, wm_subject_at(reference->signal, last));
    const wm_locus locus = wm_locus_of(reference, wm_max(last + 1 - rows, first), last + 1);
    return wm_intervals_overlap(&s->targets, (wm_interval){locus.target, locus.begin, locus.end});
}

typedef enum verdict { IN_DOUBT, ON_TARGET, OFF_TARGET } verdict;

/* Which copy of a repeat a read comes from does not matter when both are on target, or both off. */
static verdict judge(const wm_selector *s, const wm_placement *match) {
    if (!wm_is_placed(match) || match->p_value > s->options.max_p_value) return IN_DOUBT;
    const int64_t rows = match->end_row - match->begin_row;
    const bool on_target = is_on_target(s, match->end_row - 1, rows);
    const bool has_rival = match->mapq < s->options.min_mapq && match->runner_up >= 0;
    if (has_rival && is_on_target(s, match->runner_up, rows) != on_target) return IN_DOUBT;
    return on_target ? ON_TARGET : OFF_TARGET;
}

wm_decision wm_decide(const wm_selector *selector, const wm_live_read *read) {
    const verdict found = judge(selector, &read->placement);
    const bool may_grow =
        read->length < selector->most_samples && read->events < selector->event_rules.max_events;
    if (found == IN_DOUBT && may_grow) return WM_WAIT;
    return (found == ON_TARGET) == (selector->options.goal == WM_ENRICH) ? WM_KEEP : WM_EJECT;
}
