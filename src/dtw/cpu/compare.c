/* The series of one rack take the lanes, a *bundle* of neighbours at a time. A task packs a bundle once, and
 * flies it against a run of the other rack's series. A sum is the same whichever series runs down the rows.
 * Pairs that would leave lanes too empty, or are too long for them, go solo. */
#include "dtw/cpu/compare.h"

#include <stdatomic.h>

#include "dtw/cpu/kernel.h"
#include "dtw/cpu/paths/paths.h"
#include "runtime/memory.h"
#include "runtime/threads.h"

/* A thread holds up to five vectors for each value of a series. */
enum { MOST_VALUES = 1 << 17 };

enum { TASKS_PER_THREAD = 16, LEAST_RUN = 8 };
static const double SECONDS_PER_TASK = 1e-3;

typedef struct job {
    wm_context *ctx;
    const wm_warp_rules *rules;
    const wm_comparison *comparison;
    const wm_flight_kernel *kernel;
    const wm_rack *down, *across; /* the second takes the lanes */
    bool swapped;                 /* they are b and a */
    bool zipped;                  /* each lane has its own series of both */
    int32_t lanes;                /* series in a bundle: 1 when every pair goes solo */
    int32_t longest;              /* that a flight has room for, or 0 */
    int64_t bundles, meetings;    /* a bundle has a meeting with each series of `down`, or one if zipped */
    int64_t bundles_per_task, meetings_per_task;
    int threads, solo_threads; /* the second for each of the first */
    char *scratch;
    int64_t scratch_bytes; /* of each thread */
    _Atomic bool overflowed;
} job;

/* One thread's bundle, and the series that it meets. */
typedef struct party {
    wm_flight flight;
    int32_t first;                                            /* the bundle's place in its rack */
    int32_t down[WM_WIDEST_FLIGHT], across[WM_WIDEST_FLIGHT]; /* the series' numbers */
    bool packed;
} party;

static void board(const job *j, const wm_rack *rack, int64_t first, int64_t count, wm_wing *wing,
                  int32_t *numbers) {
    wm_wing_clear(wing);
    for (int lane = 0; lane < count; lane++) {
        const wm_span span = wm_rack_span(rack, (int32_t)(first + lane));
        wm_wing_add(wing, wm_span_samples(j->rules, rack, span), span.length);
        numbers[lane] = span.number;
    }
}

typedef struct address {
    int64_t x, y;
} address;

static address address_of(const job *j, const party *p, int lane) {
    const int64_t down = p->down[wm_wing_place(&p->flight.a, lane)], across = p->across[lane];
    if (j->comparison->meeting == WM_ZIPPED) return (address){0, across};
    return j->swapped ? (address){across, down} : (address){down, across};
}

/* Gives a bit for each lane whose result is asked for. */
static unsigned wanted_lanes(const job *j, const party *p, int64_t meeting) {
    const wm_comparison *c = j->comparison;
    unsigned wanted = (1U << p->flight.b.count) - 1;
    if (c->meeting == WM_TRIANGLE && meeting > p->first) wanted &= ~0U << (meeting - p->first);
    for (int lane = 0; c->only_infinite && lane < p->flight.b.count; lane++) {
        const address at = address_of(j, p, lane);
        if (wanted >> lane & 1 && isfinite(c->out[at.x * c->pitch + at.y])) wanted ^= 1U << lane;
    }
    return wanted;
}

static bool flight_pays(const job *j, const wm_flight *flight, unsigned wanted) {
    const wm_wing *a = &flight->a, *b = &flight->b;
    if (a->longest > j->longest || b->longest > j->longest) return false;
    if (wanted == (1U << j->lanes) - 1 && wm_flight_is_even(flight)) return true;
    double left = wm_flight_seconds(j->rules, j->lanes, a->longest, b->longest);
    for (int lane = 0; lane < b->count && left > 0; lane++)
        if (wanted >> lane & 1)
            left -= wm_solo_seconds(j->rules, j->lanes, wm_wing_length(a, lane), b->lengths[lane]);
    return left <= 0;
}

static wm_status fly(const job *j, party *p, double *sums) {
    if (!p->packed) j->kernel->pack(&p->flight.b, j->rules->channels);
    if (p->flight.a.count > 1) j->kernel->pack(&p->flight.a, j->rules->channels);
    p->packed = true;
    return j->kernel->warp(&p->flight, INFINITY, sums);
}

static wm_status go_solo(const job *j, const wm_flight *flight, unsigned wanted, double *sums) {
    const wm_wing *a = &flight->a, *b = &flight->b;
    wm_status status = WM_OK;
    for (int lane = 0; lane < b->count && status == WM_OK; lane++)
        if (wanted >> lane & 1)
            status =
                wm_cpu_sum_pair(j->ctx, j->rules, a->series[wm_wing_place(a, lane)], wm_wing_length(a, lane),
                                b->series[lane], b->lengths[lane], j->solo_threads, &sums[lane]);
    return status;
}

static void report(job *j, const party *p, unsigned wanted, const double *sums) {
    const wm_comparison *c = j->comparison;
    for (; wanted; wanted &= wanted - 1) {
        const int lane = __builtin_ctz(wanted);
        const address at = address_of(j, p, lane);
        const double result = c->sums ? sums[lane] : wm_distance_of(j->rules, sums[lane]);
        c->out[at.x * c->pitch + at.y] = result;
        if (c->mirror) c->mirror[at.y * c->pitch + at.x] = result;
        if (isinf(result)) j->overflowed = true;
    }
}

static wm_status meet(job *j, party *p, int64_t meeting) {
    if (j->zipped)
        board(j, j->down, p->first, p->flight.b.count, &p->flight.a, p->down);
    else
        board(j, j->down, meeting, 1, &p->flight.a, p->down);
    const unsigned wanted = wanted_lanes(j, p, meeting);
    if (!wanted) return WM_OK;
    double sums[WM_WIDEST_FLIGHT];
    const wm_status status =
        flight_pays(j, &p->flight, wanted) ? fly(j, p, sums) : go_solo(j, &p->flight, wanted, sums);
    if (status == WM_OK) report(j, p, wanted, sums);
    return status;
}

/* Gives the bytes that the flight takes. */
static int64_t carve(const job *j, wm_carver carver, wm_flight *flight) {
    *flight = (wm_flight){.ctx = j->ctx, .rules = j->rules};
    if (j->longest > 0)
        wm_flight_carve(flight, &carver, j->lanes, wm_min(j->down->longest, j->longest),
                        wm_min(j->across->longest, j->longest), !j->zipped);
    return carver.used;
}

/* The last bundles come first, since in a triangle they have the most meetings. */
static wm_status compare_item(void *user, int64_t item, int thread) {
    job *j = user;
    party p;
    carve(j, (wm_carver){j->scratch + thread * j->scratch_bytes, 0}, &p.flight);
    const int64_t runs = wm_divide_up(j->meetings, j->meetings_per_task);
    const int64_t begin = item % runs * j->meetings_per_task,
                  top = j->bundles - item / runs * j->bundles_per_task;
    wm_status status = WM_OK;
    for (int64_t bundle = wm_max(top - j->bundles_per_task, 0); bundle < top && status == WM_OK; bundle++) {
        p.first = (int32_t)(bundle * j->lanes);
        p.packed = false;
        board(j, j->across, p.first, wm_min(j->lanes, j->across->count - p.first), &p.flight.b, p.across);
        int64_t end = wm_min(begin + j->meetings_per_task, j->meetings);
        if (j->comparison->meeting == WM_TRIANGLE) end = wm_min(end, p.first + p.flight.b.count);
        for (int64_t meeting = begin; meeting < end && status == WM_OK; meeting++)
            status = meet(j, &p, meeting);
    }
    return status;
}

static bool is_one_series(const wm_rack *rack) { return !rack->spans && rack->stride == 0; }

/* The lanes go to the rack that fills them better, and else to b, whose results are side by side. */
static void choose_sides(job *j) {
    const wm_comparison *c = j->comparison;
    const int lanes = j->kernel->lanes;
    if (c->meeting == WM_ZIPPED) {
        j->swapped = is_one_series(&c->b);
        j->zipped = !j->swapped && !is_one_series(&c->a);
    } else {
        j->swapped = (double)wm_round_up(c->a.count, lanes) * c->b.count * 1.125 <
                     (double)wm_round_up(c->b.count, lanes) * c->a.count;
    }
    j->down = j->swapped ? &c->b : &c->a;
    j->across = j->swapped ? &c->a : &c->b;
    j->meetings = c->meeting == WM_ZIPPED ? 1 : j->down->count;
}

static int32_t mean_length(const wm_rack *rack) {
    if (rack->shortest == rack->longest) return rack->longest;
    double total = 0;
    for (int32_t i = 0; i < rack->count; i++) total += rack->spans[i].length;
    return (int32_t)(total / rack->count);
}

/* Finds the longest series that flights have the memory for. */
static void make_room(job *j, int64_t room) {
    wm_flight flight;
    j->longest =
        (int32_t)wm_min(wm_max(j->down->longest, j->across->longest), MOST_VALUES / j->rules->channels);
    while (carve(j, (wm_carver){0}, &flight) > room) j->longest /= 2;
    j->scratch_bytes = carve(j, (wm_carver){0}, &flight);
}

/* A task has about this many meetings, which take `seconds` each: of one bundle, or all those of several. */
static void cut_tasks(job *j, double meetings, double seconds) {
    j->bundles = wm_divide_up(j->across->count, j->lanes);
    const double share = meetings / (j->threads * TASKS_PER_THREAD);
    const int64_t size = wm_max((int64_t)fmin(share, fmax(SECONDS_PER_TASK / seconds, LEAST_RUN)), 1);
    j->meetings_per_task = wm_min(size, j->meetings);
    j->bundles_per_task = wm_max(size / j->meetings, 1);
}

/* Flights are taken if they would finish sooner than solos, each of which can use several threads. */
static void plan(job *j) {
    const int lanes = j->kernel->lanes;
    const int32_t rows = mean_length(j->down), columns = mean_length(j->across);
    const double meetings =
        (double)(j->comparison->meeting == WM_TRIANGLE ? j->meetings / 2 + 1 : j->meetings);
    const double pairs = meetings * j->across->count, solo = wm_solo_seconds(j->rules, lanes, rows, columns);
    const double flights = meetings * (double)wm_divide_up(j->across->count, lanes);
    const double flight = wm_flight_seconds(j->rules, lanes, rows, columns);
    const int threads = wm_threads_for(j->ctx, flights * flight);
    const int64_t room = wm_memory_left(j->ctx) / 2;
    if (ceil(flights / threads) * flight < pairs * solo / wm_threads_for(j->ctx, pairs * solo)) {
        j->lanes = lanes;
        make_room(j, room);
    }
    if (j->scratch_bytes > 0 && j->longest >= wm_max(j->down->shortest, j->across->shortest)) {
        j->threads = (int)wm_clamp(room / j->scratch_bytes, 1, threads);
        j->solo_threads = 1;
        cut_tasks(j, flights, flight);
        return;
    }
    const wm_solo_teams teams = wm_solo_teams_for(j->ctx, j->rules, pairs, solo,
                                                  (int32_t)wm_max(j->down->longest, j->across->longest), 0);
    j->lanes = 1;
    j->scratch_bytes = j->longest = 0;
    j->threads = teams.count;
    j->solo_threads = teams.size;
    cut_tasks(j, pairs, solo);
}

wm_status wm_cpu_compare(wm_worker *worker, const wm_warp_rules *rules, const wm_comparison *comparison,
                         bool *overflowed) {
    job j = {.ctx = worker->ctx, .rules = rules, .comparison = comparison};
    wm_status status = wm_flight_kernel_choose(j.ctx, rules, &j.kernel);
    if (status != WM_OK) return status;
    choose_sides(&j);
    plan(&j);
    const int64_t tasks =
        wm_divide_up(j.bundles, j.bundles_per_task) * wm_divide_up(j.meetings, j.meetings_per_task);
    status = wm_alloc(j.ctx, j.threads * j.scratch_bytes, 1, &j.scratch);
    if (status == WM_OK) status = wm_parallel_for(j.ctx, j.threads, tasks, compare_item, &j);
    wm_free(j.scratch);
    if (j.overflowed) *overflowed = true;
    return status;
}
