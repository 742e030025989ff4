/* The passes on the host. Threads take equal shares of the parts laid end to end. */
#include <pthread.h>

#include "dtw/sets/cpu/convert.h"
#include "dtw/sets/cpu/loops.h"
#include "dtw/sets/devices.h"
#include "runtime/arithmetic.h"
#include "runtime/threads.h"
#include "simd/dispatch.h"

enum { VALUES_IN_SHARE = 1 << 16 };

/* Roughly, on one thread, for each value. */
static const double SECONDS_TO_READ = 1e-10, SECONDS_TO_COPY = 4e-10, SECONDS_TO_SCALE = 1e-9;

extern const wm_set_loops WM_SIMD_NAMES(wm_set_loops);

typedef struct pass pass;
struct pass {
    const wm_parts *parts;
    void (*visit)(pass *p, int64_t part, int64_t begin, int64_t end);
    bool whole; /* a part is not cut, but goes to the share in which it starts */

    const wm_placing *placing;
    wm_verdict *verdicts;
    _Atomic int64_t negated_largest;

    const wm_set_loops *loops;
    int64_t share;
    pthread_mutex_t lock; /* over the verdicts on parts that are cut */
};

/* Each part takes one place more than its samples, so that an empty one is visited too. */
static int64_t place_of(const wm_parts *parts, int64_t part) { return wm_part_offset(parts, part) + part; }

static int64_t part_at(const wm_parts *parts, int64_t place) {
    int64_t part = 0;
    for (int64_t beyond = parts->count; part + 1 < beyond;) {
        const int64_t middle = part + (beyond - part) / 2;
        if (place_of(parts, middle) <= place)
            part = middle;
        else
            beyond = middle;
    }
    return part;
}

static wm_status visit_share(void *user, int64_t share, int thread) {
    (void)thread;
    pass *p = user;
    const wm_parts *parts = p->parts;
    const int64_t low = share * p->share, high = low + p->share;
    for (int64_t part = part_at(parts, low); part < parts->count && place_of(parts, part) < high; part++) {
        const int64_t place = place_of(parts, part), length = wm_part_length(parts, part);
        const int64_t begin = wm_max(low - place, 0);
        if (begin == 0 || (begin < length && !p->whole))
            p->visit(p, part, begin, p->whole ? length : wm_min(high - place, length));
    }
    return WM_OK;
}

static wm_status run_pass(wm_context *ctx, pass *p, double seconds_each) {
    static const wm_set_loops *const by_isa[WM_ISA_COUNT] = WM_SIMD_TABLE(wm_set_loops);
    wm_isa isa = WM_ISA_PORTABLE;
    wm_status status = wm_isa_choose(ctx, &isa);
    if (status != WM_OK) return status;
    const int32_t channels = p->parts->source.channels;
    const int64_t places = place_of(p->parts, p->parts->count);
    p->loops = by_isa[isa];
    p->share = wm_divide_up(VALUES_IN_SHARE, channels);
    pthread_mutex_init(&p->lock, NULL);
    status = wm_parallel_for(ctx, wm_threads_for(ctx, (double)places * channels * seconds_each),
                             wm_divide_up(places, p->share), visit_share, p);
    pthread_mutex_destroy(&p->lock);
    return status;
}

/* ---- Glancing ---- */

static uint64_t largest_in(const pass *p, int64_t part, int64_t begin, int64_t end) {
    const wm_source *source = &p->parts->source;
    const char *from = wm_part_start(p->parts, part);
    const bool wide = source->type.bits == 64;
    if (wm_source_is_ready(source, wide))
        return p->loops->largest(from + begin * source->sample_step, (end - begin) * source->channels, wide);
    unsigned long long largest = 0;
    double run[WM_RUN];
    for (int64_t at = begin; at < end; at += WM_RUN)
        for (int32_t channel = 0; channel < source->channels; channel++) {
            const int64_t count = wm_min(WM_RUN, end - at);
            wm_read_run(source->type, from + at * source->sample_step + channel * source->channel_step,
                        source->sample_step, count, run);
            wm_raise(&largest, p->loops->largest(run, count, true));
        }
    return largest;
}

static void glance_at(pass *p, int64_t part, int64_t begin, int64_t end) {
    wm_lower(&p->negated_largest, -(int64_t)largest_in(p, part, begin, end));
}

static wm_status glance(wm_worker *worker, const wm_parts *parts, int count, double *largest) {
    wm_status status = WM_OK;
    for (int i = 0; i < count && status == WM_OK; i++) {
        pass p = {.parts = &parts[i], .visit = glance_at};
        status = run_pass(worker->ctx, &p, SECONDS_TO_READ);
        largest[i] = wm_double_of((uint64_t)-p.negated_largest);
    }
    return status;
}

/* ---- Inspecting ---- */

/* Judges one channel of up to WM_RUN samples. Of the NaNs at its end only the first matters, and the values
 * before them are taken one by one only if some are in doubt. */
static void judge_run(const pass *p, int64_t part, int64_t begin, int64_t count, int32_t channel,
                      wm_verdict *verdict) {
    const wm_source *source = &p->parts->source;
    const char *from =
        wm_part_start(p->parts, part) + begin * source->sample_step + channel * source->channel_step;
    double run[WM_RUN];
    wm_read_run(source->type, from, source->sample_step, count, run);
    int64_t unpadded = count, first = 0;
    while (unpadded > 0 && isnan(run[unpadded - 1])) unpadded--;
    const uint64_t largest = p->loops->largest(run, unpadded, true);
    if (unpadded > 0 && largest <= wm_magnitude_bits(WM_MAX_MAGNITUDE)) {
        wm_raise(&verdict->magnitude, largest);
        first = unpadded - 1;
    }
    for (int64_t i = first; i <= unpadded && i < count; i++)
        wm_judge(verdict, run[i], begin + i, (begin + i) * source->channels + channel);
}

static void inspect_stretch(pass *p, int64_t part, int64_t begin, int64_t end) {
    wm_verdict found = {0}, *verdict = &p->verdicts[part];
    for (int64_t at = begin; at < end; at += WM_RUN)
        for (int32_t channel = 0; channel < p->parts->source.channels; channel++)
            judge_run(p, part, at, wm_min(WM_RUN, end - at), channel, &found);
    const bool cut = end - begin < wm_part_length(p->parts, part);
    if (cut) pthread_mutex_lock(&p->lock);
    wm_raise(&verdict->length, found.length);
    wm_raise(&verdict->magnitude, found.magnitude);
    wm_raise(&verdict->not_finite, found.not_finite);
    wm_raise(&verdict->too_large, found.too_large);
    if (cut) pthread_mutex_unlock(&p->lock);
}

static wm_status inspect(wm_worker *worker, const wm_parts *parts, wm_verdict *verdicts) {
    memset(verdicts, 0, (size_t)parts->count * sizeof *verdicts);
    pass p = {.parts = parts, .visit = inspect_stretch, .verdicts = verdicts};
    return run_pass(worker->ctx, &p, SECONDS_TO_COPY);
}

/* ---- Placing ---- */

static void place_stretch(pass *p, int64_t part, int64_t begin, int64_t end) {
    const wm_placing *placing = p->placing;
    char *to = wm_placed_part(placing, part);
    wm_convert_stretch(placing, part, begin, end, to + wm_placed_bytes(placing, begin));
    if (placing->form.scaling != WM_RAW)
        p->loops->scale(to, end, placing->from.source.channels, &placing->form);
    if (placing->apart && end == wm_part_length(p->parts, part))
        wm_write_gap(placing, to + wm_placed_bytes(placing, end));
}

static wm_status place(wm_worker *worker, const wm_placing *placing) {
    const bool scaled = placing->form.scaling != WM_RAW;
    pass p = {.parts = &placing->from, .visit = place_stretch, .whole = scaled, .placing = placing};
    return run_pass(worker->ctx, &p, scaled ? SECONDS_TO_SCALE : SECONDS_TO_COPY);
}

const wm_passes wm_passes_cpu = {glance, inspect, place};
