/* Checking reads and event options, and the defaults of those. */
#include <inttypes.h>
#include <math.h>

#include "dtw/nanopore/events/events.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"

/* The noise in the mean of fewer events than this window begins to cost matches. */
enum { USUAL_WINDOW = 256, EVENTS_TO_MAP = 512 };

enum { FEWEST_SAMPLES_PER_BASE = 3, MOST_SAMPLES_PER_BASE = 10000, USUAL_POINTS_PER_BASE = 9 };

/* The more points a base has, the more chances noise has to cut it. With nine, t must pass 2.5. */
static const double THRESHOLD_PER_POINT = 0.7;
static const double USUAL_EVENTS_PER_BASE = 1.25;

static wm_status check_counts(wm_context *ctx, const wm_event_options *options, wm_event_use use) {
    const int32_t normalization = options->normalization;
    if (normalization < WM_NORMALIZATION_AUTO || normalization > WM_RUNNING_EVENTS)
        return wm_fail(ctx, WM_EINVAL, "there is no normalization number %" PRId32, normalization);
    if (use == WM_EVENTS_TO_SELECT && normalization != WM_NORMALIZATION_AUTO &&
        normalization != WM_RUNNING_EVENTS)
        return wm_fail(ctx, WM_EINVAL,
                       "a selector cannot wait for later events, so it takes only running normalization");
    if (options->window < 0 || options->window == 1)
        return wm_fail(ctx, WM_EINVAL, "window is %" PRId64 "; give 2 events or more, or 0 for the default",
                       options->window);
    if (options->skip < WM_SKIP_ADAPTER)
        return wm_fail(ctx, WM_EINVAL, "skip is %" PRId64 "; give 0 samples or more, or -1 for the adapter",
                       options->skip);
    if (options->max_events < 0)
        return wm_fail(ctx, WM_EINVAL, "max_events is %" PRId64 "; give 1 or more, or 0 for the default",
                       options->max_events);
    return WM_OK;
}

static wm_status resolve_rate(wm_context *ctx, const char *name, double given, double usual, double *out) {
    *out = given == 0 ? usual : given;
    if (given >= 0 && isfinite(given)) return WM_OK;
    return wm_fail(ctx, WM_EINVAL, "%s is %g; give a positive number, or 0 for the default", name, given);
}

static wm_status resolve_pace(wm_context *ctx, const wm_reference *reference, const wm_event_options *options,
                              wm_event_rules *rules) {
    wm_status status =
        resolve_rate(ctx, "sample_rate", options->sample_rate, reference->sample_rate, &rules->sample_rate);
    if (status == WM_OK)
        status = resolve_rate(ctx, "bases_per_second", options->bases_per_second, reference->bases_per_second,
                              &rules->bases_per_second);
    if (status != WM_OK) return status;
    const double samples = rules->sample_rate / rules->bases_per_second;
    if (!(samples >= FEWEST_SAMPLES_PER_BASE && samples <= MOST_SAMPLES_PER_BASE))
        return wm_fail(
            ctx, WM_EINVAL,
            "a sample rate of %g Hz at %g bases a second gives a base %g samples; it needs %d to %d",
            rules->sample_rate, rules->bases_per_second, samples, FEWEST_SAMPLES_PER_BASE,
            MOST_SAMPLES_PER_BASE);
    rules->stride = (int32_t)wm_max(llround(samples / USUAL_POINTS_PER_BASE), 1);
    rules->threshold = (float)(THRESHOLD_PER_POINT * samples / rules->stride);
    rules->events_per_base = USUAL_EVENTS_PER_BASE;
    return WM_OK;
}

/* No read has more samples or events than this leaves. */
static int32_t within_a_read(int64_t count) { return (int32_t)wm_min(count, WM_MAX_READ_SAMPLES); }

wm_status wm_event_rules_resolve(wm_context *ctx, const wm_reference *reference,
                                 const wm_event_options *options, wm_event_use use, wm_event_rules *out) {
    static const int64_t usual_events[] = {[WM_EVENTS_TO_MAP] = EVENTS_TO_MAP,
                                           [WM_EVENTS_TO_ANCHOR] = WM_WHOLE_READ,
                                           [WM_EVENTS_TO_SELECT] = WM_WHOLE_READ};
    wm_event_options given = WM_EVENT_OPTIONS;
    wm_status status = WM_READ_OPTIONS(ctx, options, &given, bases_per_second);
    if (status == WM_OK) status = check_counts(ctx, &given, use);
    if (status != WM_OK) return status;
    if (given.normalization == WM_NORMALIZATION_AUTO)
        given.normalization = use == WM_EVENTS_TO_SELECT ? WM_RUNNING_EVENTS : WM_ALL_EVENTS;
    if (given.normalization == WM_ALL_EVENTS && given.window)
        return wm_fail(ctx, WM_EINVAL, "a window is only for windowed or running normalization");
    *out =
        (wm_event_rules){.normalization = (wm_normalization)given.normalization,
                         .window = within_a_read(given.window ? given.window : USUAL_WINDOW),
                         .skip = within_a_read(given.skip),
                         .max_events = within_a_read(given.max_events ? given.max_events : usual_events[use]),
                         .rna = reference->info.molecule == WM_RNA};
    return resolve_pace(ctx, reference, &given, out);
}

wm_status wm_reads_check(wm_context *ctx, const wm_reads *reads) {
    if (!reads) return wm_fail(ctx, WM_EINVAL, "the reads are NULL");
    if (reads->count < 0) return wm_fail(ctx, WM_EINVAL, "the count of reads is %" PRId64, reads->count);
    if (reads->count == 0) return WM_OK;
    const int64_t *offsets = reads->offsets;
    if (!offsets) return wm_fail(ctx, WM_EINVAL, "the reads' offsets are NULL");
    if (offsets[0] < 0) return wm_fail(ctx, WM_EINVAL, "the reads' first offset is %" PRId64, offsets[0]);
    for (int64_t i = 0; i < reads->count; i++) {
        if (offsets[i + 1] < offsets[i])
            return wm_fail(ctx, WM_EINVAL,
                           "the offsets of read %" PRId64 " fall from %" PRId64 " to %" PRId64, i, offsets[i],
                           offsets[i + 1]);
        if (offsets[i + 1] - offsets[i] > WM_MAX_READ_SAMPLES)
            return wm_fail(ctx, WM_ELIMIT, "read %" PRId64 " has %" PRId64 " samples; the most is %d", i,
                           offsets[i + 1] - offsets[i], WM_MAX_READ_SAMPLES);
    }
    if (!reads->samples && offsets[reads->count] > offsets[0])
        return wm_fail(ctx, WM_EINVAL, "the reads' samples are NULL");
    return WM_OK;
}
