#include "runtime/scheduler.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/threads.h"

/* The CPU time above which a GPU is quicker: starting and stopping CUDA, or only launching and copying. */
static const double COLD_GPU_SECONDS = 0.5, WARM_GPU_SECONDS = 0.002;

void wm_dismiss_workers(wm_context *ctx) {
    for (int i = 0; i < ctx->worker_count; i++) wm_worker_release(&ctx->workers[i]);
    free(ctx->workers);
    ctx->workers = NULL;
    ctx->worker_count = 0;
}

static wm_status measure_card(wm_context *ctx, wm_card *card) {
    wm_gpu_state previous;
    int64_t bytes = 0;
    wm_status status = wm_gpu_select(ctx, card->index, &previous);
    if (status != WM_OK) return status;
    status = wm_gpu_free_bytes(ctx, &bytes);
    wm_gpu_restore(previous);
    if (status != WM_OK) return status;
    card->found_free = bytes;
    card->capacity = bytes + card->in_arrays;
    return WM_OK;
}

wm_status wm_crew_refresh(wm_crew crew) {
    wm_status status = WM_OK;
    for (int i = 0; i < crew.count; i++) wm_worker_release(&crew.workers[i]);
    for (int i = 0; i < crew.count && status == WM_OK; i++)
        if (crew.workers[i].card) status = measure_card(crew.workers[i].ctx, crew.workers[i].card);
    return status;
}

static bool are_hired(const wm_context *ctx, const wm_device_list *list) {
    return ctx->workers && ctx->hired.count == list->count &&
           memcmp(ctx->hired.devices, list->devices, (size_t)list->count * sizeof *list->devices) == 0;
}

/* Workers come in rounds over the list, so that a job of few batches still spreads over the devices. */
static wm_status hire_workers(wm_context *ctx, const wm_device_list *list) {
    if (are_hired(ctx, list)) return WM_OK;
    wm_dismiss_workers(ctx);
    ctx->hired = *list;
    ctx->workers = calloc((size_t)WM_MAX_DEVICES * WM_WORKERS_PER_CARD, sizeof *ctx->workers);
    if (!ctx->workers) return wm_fail(ctx, WM_ENOMEM, "out of memory while preparing the devices");
    for (int round = 0; round < WM_WORKERS_PER_CARD; round++)
        for (int i = 0; i < list->count; i++) {
            const wm_device device = list->devices[i];
            wm_card *card = device.kind == WM_CUDA ? &ctx->survey.cards[device.index] : NULL;
            if (card || round == 0) ctx->workers[ctx->worker_count++] = (wm_worker){.ctx = ctx, .card = card};
        }
    const wm_status status = wm_crew_refresh((wm_crew){ctx->workers, list->count}); /* one for each device */
    if (status != WM_OK) wm_dismiss_workers(ctx);
    return status;
}

/* Jobs that are each too small to start a GPU for start it once they have together taken as long. */
static bool repays_gpu(wm_context *ctx, double seconds) {
    if (seconds < WARM_GPU_SECONDS) return false;
    ctx->forgone_seconds += seconds;
    if (!ctx->workers && ctx->forgone_seconds < COLD_GPU_SECONDS) return false;
    ctx->forgone_seconds = 0;
    return true;
}

/* Fills `list` with the GPUs that "auto" takes, if any, and says why. */
static wm_status choose_automatically(wm_context *ctx, double core_seconds, wm_device_list *list,
                                      const char **reason) {
    list->count = 0;
    *reason = "the job is too small to repay a GPU";
    if (!repays_gpu(ctx, core_seconds / ctx->threads)) return WM_OK;
    const wm_status status = wm_survey_usable(ctx, list, reason);
    if (status != WM_OK) return status;
    if (list->count > 0) {
        *reason = "the job is large enough for a GPU";
    } else if (ctx->survey.census.present && !ctx->warned_of_gpu) {
        ctx->warned_of_gpu = true;
        wm_warn(ctx, "using the CPU, although there is a GPU: %s", *reason);
    }
    return WM_OK;
}

static wm_status record_placement(wm_context *ctx, const wm_device_list *list, const char *reason) {
    wm_isa isa = WM_ISA_PORTABLE;
    const wm_status status = wm_isa_choose(ctx, &isa);
    if (status != WM_OK) return status;
    char *text = ctx->placement;
    const int size = (int)sizeof ctx->placement;
    int at = 0;
    for (int i = 0; i < list->count && at < size; i++) {
        const wm_device device = list->devices[i];
        const char *comma = i ? ", " : "";
        if (device.kind == WM_CPU)
            at += snprintf(text + at, (size_t)(size - at), "%scpu (%s, %d thread%s)", comma, wm_isa_name(isa),
                           ctx->threads, ctx->threads == 1 ? "" : "s");
        else
            at += snprintf(text + at, (size_t)(size - at), "%scuda:%d (%s)", comma, device.index,
                           ctx->survey.cards[device.index].properties.model);
    }
    if (at < size) snprintf(text + at, (size_t)(size - at), ": %s", reason);
    return WM_OK;
}

const char *wm_context_placement(const wm_context *ctx) { return ctx->placement; }

static wm_status choose_devices(wm_context *ctx, double core_seconds, wm_device_list *list) {
    wm_status status = WM_OK;
    const char *reason = "as asked";
    *list = ctx->named;
    if (list->count == 0) status = choose_automatically(ctx, core_seconds, list, &reason);
    if (list->count == 0) list->devices[list->count++] = (wm_device){WM_CPU, 0};
    for (int i = 0; i < list->count && status == WM_OK; i++) {
        wm_card *card = NULL; /* looked up again, since the process may have forked */
        if (list->devices[i].kind == WM_CUDA) status = wm_card_find(ctx, list->devices[i].index, &card);
    }
    return status == WM_OK ? record_placement(ctx, list, reason) : status;
}

/* Lists the cards again, as often as there are threads for their workers. Each adds to the pinned memory. */
static void widen(const wm_context *ctx, wm_device_list *list) {
    enum { MOST_LISTINGS = 4, LEAST_BUDGET = 1 << 30 };
    const int listed = list->count;
    const int listings = ctx->budget < LEAST_BUDGET
                             ? 1
                             : (int)wm_min(ctx->threads / (listed * WM_WORKERS_PER_CARD), MOST_LISTINGS);
    for (int i = listed; i < listings * listed && list->count < WM_MAX_DEVICES; i++)
        if (list->devices[i % listed].kind == WM_CUDA)
            list->devices[list->count++] = list->devices[i % listed];
}

static wm_status choose_crew(wm_context *ctx, double core_seconds, bool wide, wm_crew *crew) {
    *crew = (wm_crew){&ctx->cpu_worker, 1};
    wm_device_list list;
    wm_status status = choose_devices(ctx, core_seconds, &list);
    if (status != WM_OK || (list.count == 1 && list.devices[0].kind == WM_CPU)) return status;
    if (wide) widen(ctx, &list);
    status = hire_workers(ctx, &list);
    if (status == WM_OK) *crew = (wm_crew){ctx->workers, ctx->worker_count};
    return status;
}

/* The first card of a list that can work on arrays at `home`, or else the CPU. */
static wm_device first_card_for(const wm_device_list *list, wm_device home) {
    for (int i = 0; i < list->count; i++) {
        const wm_device device = list->devices[i];
        if (device.kind == WM_CUDA && (home.kind == WM_CPU || home.index == device.index)) return device;
    }
    return (wm_device){WM_CPU, 0};
}

wm_status wm_device_choose(wm_context *ctx, wm_device home, wm_device *device) {
    const bool named = ctx->named.count > 0;
    *device = named ? first_card_for(&ctx->named, home) : home;
    if (home.kind == WM_CUDA && device->kind == WM_CPU)
        return wm_fail(ctx, WM_EINVAL,
                       "the arrays are on cuda:%" PRId32
                       ", which is not among the devices asked for; name it, or use auto",
                       home.index);
    wm_card *card = NULL;
    const wm_status status = device->kind == WM_CUDA ? wm_card_find(ctx, device->index, &card) : WM_OK;
    const wm_device_list list = {1, {*device}};
    return status == WM_OK ? record_placement(ctx, &list, named ? "as asked" : "the arrays are there")
                           : status;
}

wm_status wm_crew_choose(wm_context *ctx, double core_seconds, wm_crew *crew) {
    return choose_crew(ctx, core_seconds, false, crew);
}

wm_status wm_crew_choose_wide(wm_context *ctx, double core_seconds, wm_crew *crew) {
    return choose_crew(ctx, core_seconds, true, crew);
}

wm_status wm_crew_of_card(wm_context *ctx, wm_device home, wm_crew *crew) {
    wm_device_list list = {.count = 1};
    wm_status status = wm_device_choose(ctx, home, &list.devices[0]);
    if (status == WM_OK) status = hire_workers(ctx, &list);
    if (status == WM_OK) *crew = (wm_crew){ctx->workers, ctx->worker_count};
    return status;
}

bool wm_worker_can_keep(const wm_worker *worker, int64_t bytes) {
    const wm_card *card = worker->card;
    if (!card || bytes == 0) return true;
    return bytes <= (wm_min(worker->ctx->budget, card->capacity) - card->in_arrays) / WM_SUBJECT_SHARE;
}

wm_status wm_crew_near(wm_context *ctx, wm_device home, wm_stay_test can_stay, void *subject,
                       double core_seconds, wm_crew *crew) {
    const bool automatic = ctx->named.count == 0;
    if (automatic && home.kind == WM_CUDA) return wm_crew_of_card(ctx, home, crew);
    const wm_status status = wm_crew_choose(ctx, core_seconds, crew);
    for (int i = 0; automatic && status == WM_OK && i < crew->count; i++) {
        if (!crew->workers[i].card || can_stay(subject, &crew->workers[i])) continue;
        *crew = (wm_crew){&ctx->cpu_worker, 1};
        return record_placement(ctx, &(wm_device_list){1, {{WM_CPU, 0}}},
                                "the subject does not fit on a GPU");
    }
    return status;
}

/* As wm_parallel_for. The calling thread works on the device `first`, and then gets its current card back. */
static wm_status run_on_devices(wm_context *ctx, wm_device first, int threads, int64_t count, wm_task task,
                                void *user) {
    if (first.kind == WM_CPU) return wm_parallel_for(ctx, threads, count, task, user);
    wm_gpu_state previous;
    wm_status status = wm_gpu_select(ctx, first.index, &previous);
    if (status != WM_OK) return status;
    status = wm_parallel_for(ctx, threads, count, task, user);
    wm_gpu_restore(previous);
    return status;
}

typedef struct crew_job {
    wm_crew crew;
    wm_batch_task task;
    void *user;
} crew_job;

static wm_status run_batch(void *user, int64_t batch, int thread) {
    const crew_job *job = user;
    wm_worker *worker = &job->crew.workers[thread];
    wm_status status = wm_worker_start(worker);
    if (status == WM_OK) status = job->task(job->user, batch, worker);
    if (status == WM_OK && worker->card) status = wm_worker_finish(worker);
    if (status != WM_OK) wm_worker_release(worker); /* with whatever it had half staged */
    return status;
}

wm_status wm_crew_run(wm_crew crew, int64_t count, wm_batch_task task, void *user) {
    const wm_card *card = crew.workers[0].card;
    const wm_device first = card ? (wm_device){WM_CUDA, card->index} : (wm_device){WM_CPU, 0};
    crew_job job = {crew, task, user};
    return run_on_devices(crew.workers[0].ctx, first, crew.count, count, run_batch, &job);
}

/* ---- Workers of unequal speeds ---- */

/* A card's workers share its multiprocessors, each worth about two. */
double wm_worker_speed(const wm_worker *worker) {
    return worker->card ? 2.0 * worker->card->properties.multiprocessors / WM_WORKERS_PER_CARD
                        : worker->ctx->threads;
}

/* How many batches the workers that are over twice as fast finish while this one does one. */
static double handicap_of(wm_crew crew, const wm_worker *worker) {
    double faster = 0;
    for (int i = 0; i < crew.count; i++)
        if (wm_worker_speed(&crew.workers[i]) > 2 * wm_worker_speed(worker))
            faster += wm_worker_speed(&crew.workers[i]);
    return faster / wm_worker_speed(worker);
}

static bool is_uneven(wm_crew crew) {
    for (int i = 0; i < crew.count; i++)
        if (handicap_of(crew, &crew.workers[i]) > 0) return true;
    return false;
}

int wm_crew_appetite(wm_crew crew) {
    enum { BATCHES_PER_UNEVEN_WORKER = 4 }; /* so that some are small enough for the slow ones */
    return is_uneven(crew) ? BATCHES_PER_UNEVEN_WORKER * crew.count : crew.count;
}

typedef struct shared_job {
    crew_job job;
    int64_t count;
    _Atomic int64_t next;
} shared_job;

/* One worker's part. The fastest have no handicap, and so leave no batch undone. */
static wm_status run_shift(void *user, int64_t worker, int thread) {
    (void)thread;
    shared_job *shared = user;
    const wm_crew crew = shared->job.crew;
    const double handicap = handicap_of(crew, &crew.workers[worker]);
    wm_status status = WM_OK;
    for (int64_t batch = shared->next; status == WM_OK && (double)(shared->count - batch) > handicap;) {
        if (!atomic_compare_exchange_weak(&shared->next, &batch, batch + 1)) continue;
        status = run_batch(&shared->job, batch, (int)worker);
        if (status == WM_OK) status = wm_progress_add(crew.workers[0].ctx, 0);
    }
    return status;
}

wm_status wm_crew_share(wm_crew crew, int64_t count, wm_batch_task task, void *user) {
    if (!is_uneven(crew)) return wm_crew_run(crew, count, task, user);
    const wm_card *card = crew.workers[crew.count - 1].card; /* the CPU is never last */
    shared_job shared = {{crew, task, user}, count, 0};
    return run_on_devices(crew.workers[0].ctx, (wm_device){WM_CUDA, card->index}, crew.count, crew.count,
                          run_shift, &shared);
}

/* ---- The public way to deal ---- */

typedef struct deal {
    wm_context *ctx;
    wm_device_list list;
    wm_device_task task;
    void *user;
} deal;

static wm_status deal_item(void *user, int64_t item, int thread) {
    const deal *d = user;
    const wm_device device = d->list.devices[thread];
    wm_status status = device.kind == WM_CUDA ? wm_gpu_select(d->ctx, device.index, NULL) : WM_OK;
    if (status != WM_OK) return status;
    status = d->task(d->user, device, item);
    if (status != WM_OK)
        return wm_fail(d->ctx, status, "item %" PRId64 " failed: %s", item, wm_status_text(status));
    return wm_progress_add(d->ctx, 1);
}

wm_status wm_devices_deal(wm_context *ctx, int64_t count, wm_device_task task, void *user) {
    if (count < 0 || !task) return wm_fail(ctx, WM_EINVAL, "dealing needs a task, and a count of 0 or more");
    deal d = {.ctx = ctx, .task = task, .user = user};
    const wm_status status = choose_devices(ctx, INFINITY, &d.list);
    if (status != WM_OK) return status;
    wm_progress_begin(ctx, "working", (double)count);
    return wm_progress_end(ctx, run_on_devices(ctx, d.list.devices[0], d.list.count, count, deal_item, &d));
}
