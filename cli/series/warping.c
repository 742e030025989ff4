#include "series/warping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sharding.h"

const char COST_HELP[] = "squared, the default, gives the root of the least sum of squared differences, and "
                         "absolute the least sum of absolute ones.";

const habit WARPING_HABITS[] = {
    {"k", "use --top"},
    {"r", "use --radius"},
    {"window", "use --radius, in samples or as in 10%"},
    {"band", "use --radius"},
    {"threshold", "use --max-distance"},
    {"normalize", "use --scaling z"},
    {"normalise", "use --scaling z"},
    {"znorm", "use --scaling z"},
    {"raw", "use --scaling raw"},
    {"type", "use --dtype"},
    {"sep", "use --delimiter"},
    {"header", "results always have one; for an input, use --has-header"},
    {0},
};

exit_code read_radius(const option *o, const char *text, void *field) {
    char *end = NULL;
    const double amount = strtod(text, &end);
    const bool relative = strcmp(end, "%") == 0;
    const size_t length = strspn(text, relative ? "0123456789." : "0123456789");
    if (length == 0 || end != text + length || (relative ? amount > 100 : *end != '\0'))
        return fail(EXIT_USAGE,
                    "--%s takes a whole number of samples, or a percentage such as 10%%, not '%s'", o->name,
                    text);
    *(radius *)field = (radius){true, relative, amount};
    return EXIT_OK;
}

static int64_t radius_in_samples(radius r, int64_t length) {
    if (!r.stated) return WM_NO_RADIUS;
    /* The nudge keeps 0.7% of 1000 from being 6.999... */
    const double samples = r.relative ? r.amount * (double)length / 100 * (1 + 0x1p-50) : r.amount;
    return samples < WM_MAX_SERIES_LENGTH ? (int64_t)samples : WM_MAX_SERIES_LENGTH;
}

wm_dtw_options warping_options(const warping *w, int64_t length) {
    wm_dtw_options options = WM_DTW_OPTIONS;
    options.cost = w->cost;
    options.scaling = w->scaling;
    options.radius = radius_in_samples(w->radius, length);
    options.max_distance = isinf(w->max_distance) ? WM_ANY_DISTANCE : w->max_distance;
    return options;
}

void state_radius(job *j, radius r) {
    if (r.stated)
        state_fact(j, "--radius", "%.17g%s", r.amount, r.relative ? "%" : "");
    else
        state_fact(j, "--radius", "not given");
}

int64_t most_matches(const warping *w) {
    if (w->top > 0) return w->top;
    return w->max_distance >= 0 ? WM_ALL_MATCHES : 1;
}
