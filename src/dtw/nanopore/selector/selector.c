/* Making a selector, and preparing its devices. */
#include "dtw/nanopore/selector/selector.h"

#include <inttypes.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"

enum { USUAL_CHANNELS = 512, USUAL_MIN_MAPQ = 20, LEAST_EVENTS = 100 };

/* What passes the pore before a read counts as off target. RNA's slow adapter takes a part of this. */
enum { USUAL_DNA_BASES = 800, USUAL_RNA_BASES = 1200 };

/* A DNA read from elsewhere gets under ten looks at the usual chunks of 0.4 s, so under 1% are placed. */
static const double USUAL_MAX_P_VALUE = 0.001;

/* ---- Options ---- */

static wm_status check_options(wm_context *ctx, const wm_selector_options *options) {
    if (options->goal != WM_ENRICH && options->goal != WM_DEPLETE)
        return wm_fail(ctx, WM_EINVAL, "unknown goal %" PRId32 "; give WM_ENRICH or WM_DEPLETE",
                       options->goal);
    if (options->channels < 0)
        return wm_fail(ctx, WM_EINVAL, "channels is %" PRId32 "; give 1 or more, or 0 for the default",
                       options->channels);
    if (options->channels > WM_MAX_PORE_CHANNELS)
        return wm_fail(ctx, WM_ELIMIT, "a selector follows at most %d channels, not %" PRId32,
                       WM_MAX_PORE_CHANNELS, options->channels);
    if (options->min_mapq < 0 || options->min_mapq > WM_MAX_MAPQ)
        return wm_fail(ctx, WM_EINVAL, "min_mapq is %" PRId32 "; give 1 to %d, or 0 for the default",
                       options->min_mapq, WM_MAX_MAPQ);
    if (!(options->max_p_value >= 0 && options->max_p_value <= 1))
        return wm_fail(ctx, WM_EINVAL, "max_p_value is %g; give a chance of up to 1, or 0 for the default",
                       options->max_p_value);
    if (!(options->max_seconds >= 0) || isinf(options->max_seconds))
        return wm_fail(ctx, WM_EINVAL, "max_seconds is %g; give a finite time, or 0 for the default",
                       options->max_seconds);
    return WM_OK;
}

static void fill_in_defaults(wm_selector_options *options, const wm_event_rules *rules) {
    if (options->channels == 0) options->channels = USUAL_CHANNELS;
    if (options->min_mapq == 0) options->min_mapq = USUAL_MIN_MAPQ;
    if (options->max_p_value == 0) options->max_p_value = USUAL_MAX_P_VALUE;
    if (options->max_seconds == 0)
        options->max_seconds = (rules->rna ? USUAL_RNA_BASES : USUAL_DNA_BASES) / rules->bases_per_second;
}

/* All of a read's looks share one run-up, which suits the bases that pass the pore before the last. One that
 * passes the whole reference would only lengthen the columns. */
static void set_limits(wm_selector *s) {
    const wm_event_rules *rules = &s->event_rules;
    const double samples = fmin(round(s->options.max_seconds * rules->sample_rate), WM_MAX_READ_SAMPLES);
    s->most_samples = wm_max(wm_samples_needed(rules, (int64_t)samples), 1);
    s->least_events = (int32_t)wm_min(LEAST_EVENTS, rules->max_events);
    const int64_t most = wm_min(wm_most_events(rules, s->most_samples), s->reference->signal->rows / 2);
    s->run_up = wm_run_up_for((int64_t)fmin(s->options.max_seconds * rules->bases_per_second, (double)most));
}

static wm_status read_options(wm_selector *s, const wm_event_options *event_options,
                              const wm_selector_options *given) {
    s->options = (wm_selector_options)WM_SELECTOR_OPTIONS;
    wm_status status = WM_READ_OPTIONS(s->ctx, given, &s->options, max_seconds);
    if (status == WM_OK) status = check_options(s->ctx, &s->options);
    if (status == WM_OK)
        status =
            wm_event_rules_resolve(s->ctx, s->reference, event_options, WM_EVENTS_TO_SELECT, &s->event_rules);
    if (status != WM_OK) return status;
    fill_in_defaults(&s->options, &s->event_rules);
    set_limits(s);
    const char *targets = s->options.targets;
    s->options.targets = NULL;
    return targets ? wm_bed_read(s->ctx, targets, s->reference->sequences, &s->targets) : WM_OK;
}

/* ---- Devices ---- */

/* The crew has started the worker by now. A depot's first worker stocks it, once the reference has its room.
 */
static wm_status prepare_worker(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    wm_selector *s = user;
    wm_depot *depot = s->depots.items;
    while (depot->card != worker->card) depot++;
    wm_atlas atlas;
    const wm_status status = wm_atlas_open(worker, s->reference, &atlas);
    if (status != WM_OK || depot->idle) return status;
    return wm_depot_stock(depot, worker, wm_column_bytes(s->reference, s->run_up));
}

/* A selector has no end in sight, so any GPU repays starting. */
wm_status wm_selector_settle(wm_selector *selector, wm_crew *crew) {
    wm_status status = wm_crew_choose(selector->ctx, INFINITY, crew);
    if (status != WM_OK || wm_depots_suit(&selector->depots, *crew)) return status;
    wm_depots_clear(&selector->depots);
    selector->depots = wm_depots_for(*crew);
    for (int32_t i = 0; i < selector->options.channels; i++) {
        selector->channels[i].depot = wm_depots_tie(&selector->depots);
        selector->channels[i].memo = (wm_memo){NULL, 0};
    }
    for (int i = 0; i < crew->count && status == WM_OK; i++)
        status = wm_crew_run((wm_crew){&crew->workers[i], 1}, 1, prepare_worker, selector);
    if (status != WM_OK) wm_depots_clear(&selector->depots);
    return status;
}

/* ---- The public calls ---- */

static wm_status open_channels(wm_selector *s) {
    const wm_status status = wm_alloc(s->ctx, s->options.channels, sizeof *s->channels, &s->channels);
    if (status != WM_OK) return status;
    for (int32_t i = 0; i < s->options.channels; i++)
        s->channels[i] = (wm_pore_channel){.read = wm_new_read(0)};
    wm_crew crew;
    return wm_selector_settle(s, &crew);
}

wm_status wm_selector_create(wm_context *ctx, wm_reference *reference, const wm_event_options *event_options,
                             const wm_selector_options *options, wm_selector **out) {
    *out = NULL;
    wm_selector *selector = NULL;
    wm_status status = wm_reference_check(ctx, reference);
    if (status == WM_OK) status = wm_signal_trim(reference->signal);
    if (status == WM_OK) status = wm_alloc(ctx, 1, sizeof *selector, &selector);
    if (status != WM_OK) return status;
    *selector = (wm_selector){.ctx = ctx, .reference = reference};
    status = read_options(selector, event_options, options);
    if (status == WM_OK) status = open_channels(selector);
    if (status == WM_OK)
        *out = selector;
    else
        wm_selector_free(selector);
    return status;
}

void wm_selector_free(wm_selector *selector) {
    if (!selector) return;
    for (int32_t i = 0; selector->channels && i < selector->options.channels; i++)
        wm_free(selector->channels[i].samples);
    wm_free(selector->channels);
    wm_depots_clear(&selector->depots);
    wm_free(selector->targets.items);
    wm_free(selector);
}
