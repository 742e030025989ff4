/* Dealing batches to several cards and the CPU. */
#include <cuda_runtime_api.h>

#include <warpmatch/array.h>

#include "emulator/control.h"
#include "runtime/reversal.h"

enum { CARDS = 3, CARD_BYTES = 6 << 20 };

static wm_context *fresh_context_on(const char *devices) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = CARDS;
    for (int i = 0; i < CARDS; i++) machine.card[i].memory = CARD_BYTES;
    emulator_reset(&machine); /* which checks that the last test released everything */
    return context_on(devices);
}

static int current_card(void) {
    int card = -1;
    CHECK_EQUAL(cudaGetDevice(&card), cudaSuccess);
    return card;
}

static void results_are_in_input_order_on_any_devices(void) {
    static const char *const lists[] = {"cpu",           "auto",     "cuda:2",
                                        "cuda:2,cuda:0", "cpu,cuda", "cuda:0,cuda:0,cpu"};
    static const int64_t counts[] = {1, 2, 61};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        wm_context *ctx = fresh_context_on(lists[i]);
        CHECK_EQUAL(cudaSetDevice(1), cudaSuccess);
        for (int k = 0; k < COUNT_OF(counts); k++) CHECK_OK(ctx, try_reversal(ctx, counts[k], 1000));
        CHECK_EQUAL(current_card(), 1);
        wm_context_free(ctx);
    }
}

typedef struct gathering {
    reversal job;
    _Atomic int arrived, on_cpu;
} gathering;

/* No batch ends before all have begun, so each worker takes exactly one. */
static wm_status reverse_together(void *user, int64_t batch, wm_worker *worker) {
    gathering *g = user;
    meet(&g->arrived, (int)g->job.batches);
    if (worker->card)
        CHECK_EQUAL(current_card(), worker->card->index);
    else
        g->on_cpu++;
    return reverse_batch(&g->job, batch, worker);
}

static void check_spread(int batches, int on_each_card) {
    wm_context *ctx = fresh_context_on("cuda,cpu");
    gathering g = {.job = make_reversal(batches, 100)};
    CHECK_OK(ctx, wm_crew_run(crew_for(ctx, SMALL_JOB), batches, reverse_together, &g));
    check_reversed(&g.job);
    const emulator_counts counts = emulator_count();
    for (int card = 0; card < CARDS; card++) CHECK_EQUAL(counts.launches_on[card], on_each_card);
    CHECK_EQUAL(counts.streams, CARDS * on_each_card);
    CHECK_EQUAL(g.on_cpu, 1);
    free_reversal(&g.job);
    wm_context_free(ctx);
}

static void batches_spread_over_the_devices_and_then_their_streams(void) {
    check_spread(CARDS + 1, 1);
    check_spread(CARDS * WM_WORKERS_PER_CARD + 1, WM_WORKERS_PER_CARD);
}

static void a_job_on_one_card_gets_only_its_workers(void) {
    wm_context *ctx = fresh_context_on("cuda:0,cpu,cuda:2");
    CHECK_OK(ctx, try_reversal(ctx, 20, 100));
    wm_crew crew;
    CHECK_OK(ctx, wm_crew_of_card(ctx, CARD(2), &crew));
    CHECK_EQUAL(crew.count, WM_WORKERS_PER_CARD);
    for (int i = 0; i < crew.count; i++) CHECK_EQUAL(crew.workers[i].card->index, 2);
    CHECK_FAILS(ctx, wm_crew_of_card(ctx, CARD(1), &crew), WM_EINVAL, "not among the devices");
    CHECK_EQUAL(crew_for(ctx, SMALL_JOB).count, 2 * WM_WORKERS_PER_CARD + 1);
    CHECK_OK(ctx, try_reversal(ctx, 20, 100));
    wm_context_free(ctx);
}

static int wide_crew_size(const char *devices, int32_t threads, int64_t budget) {
    wm_context *ctx = fresh_context_on(devices);
    CHECK_OK(ctx, wm_context_set_threads(ctx, threads));
    CHECK_OK(ctx, wm_context_set_memory(ctx, budget));
    wm_crew crew;
    CHECK_OK(ctx, wm_crew_choose_wide(ctx, SMALL_JOB, &crew));
    CHECK_OK(ctx, try_reversal(ctx, 20, 100));
    wm_context_free(ctx);
    return crew.count;
}

static void a_wide_crew_grows_with_the_threads(void) {
    CHECK_EQUAL(wide_crew_size("cuda:0", 2, 0), WM_WORKERS_PER_CARD);
    CHECK_EQUAL(wide_crew_size("cuda:0", 9, 0), 2 * WM_WORKERS_PER_CARD);
    CHECK_EQUAL(wide_crew_size("cuda:0", 64, 0), 4 * WM_WORKERS_PER_CARD);
    CHECK_EQUAL(wide_crew_size("cuda:0", 64, 1 << 24), WM_WORKERS_PER_CARD);
    CHECK_EQUAL(wide_crew_size("cpu,cuda:0", 16, 0), 2 * WM_WORKERS_PER_CARD + 1);
    CHECK_EQUAL(wide_crew_size("cpu", 16, 0), 1);
}

enum { SHARED_BATCHES = 40 };

typedef struct sharing {
    int batches;
    bool awaits_cpu;
    _Atomic int runs[SHARED_BATCHES], on_cpu;
} sharing;

static wm_status note_share(void *user, int64_t batch, wm_worker *worker) {
    sharing *s = user;
    s->runs[batch]++;
    if (worker->card && s->awaits_cpu) await(&s->on_cpu, 1);
    if (!worker->card) CHECK(s->batches - batch > 16);
    s->on_cpu += !worker->card;
    return WM_OK;
}

/* The card is worth 264 cores, and so does over 16 batches while the CPU does one. */
static void a_slow_worker_leaves_the_last_batches_to_the_fast(void) {
    emulator_machine machine = emulator_default_machine();
    machine.card[0].multiprocessors = 132;
    emulator_reset(&machine);
    wm_context *ctx = context_on("cpu,cuda:0");
    CHECK_OK(ctx, wm_context_set_threads(ctx, 16));
    for (int batches = 0; batches <= SHARED_BATCHES; batches++) {
        sharing s = {.batches = batches, .awaits_cpu = batches > 16 + WM_WORKERS_PER_CARD};
        CHECK_OK(ctx, wm_crew_share(crew_for(ctx, SMALL_JOB), batches, note_share, &s));
        for (int i = 0; i < SHARED_BATCHES; i++) CHECK_EQUAL(s.runs[i], i < batches);
    }
    wm_context_free(ctx);
}

static void workers_keep_their_buffers_until_a_setting_changes(void) {
    wm_context *ctx = fresh_context_on("cuda:0");
    CHECK_OK(ctx, try_reversal(ctx, 1, 100));
    const int64_t held = emulator_count().allocations, pinned = wm_memory_used(ctx);
    CHECK(held > 0 && pinned > 0);
    CHECK_OK(ctx, try_reversal(ctx, 1, 200));
    CHECK(emulator_count().allocations == held && wm_memory_used(ctx) == pinned);

    CHECK_OK(ctx, wm_context_set_memory(ctx, 1 << 20));
    CHECK(emulator_count().allocations == 0 && wm_memory_used(ctx) == 0);
    CHECK_OK(ctx, try_reversal(ctx, 1, 100));
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cpu"));
    CHECK(emulator_count().allocations == 0 && wm_memory_used(ctx) == 0);
    wm_context_free(ctx);
}

static void the_budget_caps_each_memory_separately(void) {
    enum { BUDGET = 1 << 20 };
    wm_context *ctx = fresh_context_on("cuda");
    CHECK_OK(ctx, wm_context_set_memory(ctx, BUDGET));
    wm_card_block blocks[CARDS], extra;
    void *on_host = NULL;
    CHECK_OK(ctx, wm_alloc(ctx, BUDGET, 1, &on_host));
    for (int i = 0; i < CARDS; i++) {
        wm_card *card = NULL;
        int64_t left = 0;
        CHECK_OK(ctx, wm_card_find(ctx, i, &card));
        CHECK_OK(ctx, wm_gpu_select(ctx, i, NULL));
        CHECK_OK(ctx, wm_card_alloc(ctx, card, BUDGET - 10, &blocks[i]));
        CHECK_OK(ctx, wm_card_memory_left(ctx, card, &left));
        CHECK_EQUAL(left, 10);
        CHECK_FAILS(ctx, wm_card_alloc(ctx, card, 11, &extra), WM_ENOMEM, card->id);
    }
    CHECK_FAILS(ctx, try_reversal(ctx, 1, 100), WM_ENOMEM, "the host holds"); /* pinned memory counts */
    wm_free(on_host);
    CHECK_FAILS(ctx, try_reversal(ctx, 1, 100), WM_ENOMEM, "cuda:0 holds");
    for (int i = 0; i < CARDS; i++) wm_card_free(&blocks[i]);
    CHECK_OK(ctx, try_reversal(ctx, 40, 20000));
    wm_context_free(ctx);
}

/* What was on the card when it was measured counts once, like what comes later. */
static void a_subject_may_keep_half_of_what_others_leave(void) {
    enum { HELD = 1 << 20 };
    wm_context *ctx = fresh_context_on("cuda:0");
    wm_array *before = NULL, *after = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, CARD(0), (wm_type){WM_INT, 8, 1}, 1, (int64_t[]){HELD}, &before));
    const wm_worker *worker = crew_for(ctx, SMALL_JOB).workers;
    CHECK_OK(ctx, wm_array_create(ctx, CARD(0), before->type, 1, before->shape, &after));
    const int64_t half = (CARD_BYTES - 2 * HELD) / 2;
    CHECK(wm_worker_can_keep(worker, half - 1) && !wm_worker_can_keep(worker, half + 1));
    CHECK_OK(ctx, wm_context_set_memory(ctx, (int64_t)3 * HELD));
    worker = crew_for(ctx, SMALL_JOB).workers;
    CHECK(wm_worker_can_keep(worker, HELD / 2) && !wm_worker_can_keep(worker, HELD / 2 + 1));
    wm_array_free(before);
    wm_array_free(after);
    wm_context_free(ctx);
}

static void a_full_card_is_a_lack_of_memory(void) {
    wm_context *ctx = fresh_context_on("cuda:1");
    CHECK_FAILS(ctx, try_reversal(ctx, 1, CARD_BYTES / 2 + 1), WM_ENOMEM, "cuda:1 failed while allocating");
    CHECK_EQUAL(crew_for(ctx, SMALL_JOB).workers[0].card->ledger.used, 0);
    CHECK_OK(ctx, try_reversal(ctx, 5, 100));
    wm_context_free(ctx);
}

typedef struct filling {
    int workers;
    _Atomic int arrived;
} filling;

static wm_status take_allowance(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    filling *f = user;
    char *scratch = NULL;
    meet(&f->arrived, f->workers);
    return wm_worker_scratch(worker, wm_scratch_allowance(worker), &scratch);
}

static void allowances_fit_beside_an_array_that_takes_most_of_the_budget(void) {
    wm_context *ctx = fresh_context_on("cuda:0");
    const int64_t budget = CARD_BYTES / 4, bytes = budget - budget / 8;
    CHECK_OK(ctx, wm_context_set_memory(ctx, budget));
    const wm_crew crew = crew_for(ctx, SMALL_JOB);
    const int64_t before = wm_scratch_allowance(crew.workers);
    wm_array *array = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, (wm_device){WM_CUDA, 0}, (wm_type){WM_UINT, 8, 1}, 1, &bytes, &array));
    filling f = {.workers = crew.count};
    CHECK_OK(ctx, wm_crew_run(crew, crew.count, take_allowance, &f));
    wm_array_free(array);
    CHECK_EQUAL(wm_scratch_allowance(crew.workers), before);
    wm_context_free(ctx);
}

static void spare_memory_leaves_every_worker_its_allowance(void) {
    static const char *const lists[] = {"cuda:0", "cuda:0,cuda:0,cuda:0"};
    for (int i = 0; i < 2 * COUNT_OF(lists); i++) {
        wm_context *ctx = fresh_context_on(lists[i / 2]);
        CHECK_OK(ctx, wm_context_set_memory(ctx, i % 2 ? CARD_BYTES / 4 : 0));
        const wm_crew crew = crew_for(ctx, SMALL_JOB);
        int64_t spare = 0;
        wm_card_block resident;
        CHECK_OK(ctx, wm_worker_spare_memory(crew.workers, 0, &spare));
        CHECK(spare >= (i % 2 ? CARD_BYTES / 8 : CARD_BYTES / 2));
        CHECK_OK(ctx, wm_card_alloc(ctx, crew.workers[0].card, spare, &resident));
        filling f = {.workers = crew.count};
        CHECK_OK(ctx, wm_crew_run(crew, crew.count, take_allowance, &f));
        wm_card_free(&resident);
        wm_context_free(ctx);
    }
}

/* ---- The public way to deal ---- */

enum { ITEMS = 100 };

typedef struct dealt {
    int devices;
    int64_t failing;
    _Atomic int arrived, runs[ITEMS], on_card[CARDS], on_cpu;
} dealt;

static wm_status note_item(void *user, wm_device device, int64_t item) {
    dealt *d = user;
    if (item < d->devices) meet(&d->arrived, d->devices);
    d->runs[item]++;
    if (device.kind == WM_CPU) {
        d->on_cpu++;
    } else {
        CHECK_EQUAL(current_card(), device.index);
        d->on_card[device.index]++;
    }
    return item == d->failing ? WM_EIO : WM_OK;
}

static void every_named_device_is_dealt_items(void) {
    wm_context *ctx = fresh_context_on("cuda:2,cpu,cuda:1");
    dealt d = {.devices = 3, .failing = -1};
    CHECK_OK(ctx, wm_devices_deal(ctx, ITEMS, note_item, &d));
    for (int i = 0; i < ITEMS; i++) CHECK_EQUAL(d.runs[i], 1);
    CHECK(d.on_card[0] == 0 && d.on_card[1] > 0 && d.on_card[2] > 0 && d.on_cpu > 0);
    CHECK_EQUAL(current_card(), 0);

    CHECK_OK(ctx, wm_context_set_devices(ctx, "auto"));
    dealt automatic = {.devices = CARDS, .failing = -1};
    CHECK_OK(ctx, wm_devices_deal(ctx, CARDS, note_item, &automatic));
    for (int card = 0; card < CARDS; card++) CHECK_EQUAL(automatic.on_card[card], 1);
    wm_context_free(ctx);
}

static bool refuse(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return false;
}

static void dealing_stops_at_a_failure_or_a_cancellation(void) {
    wm_context *ctx = fresh_context_on("cuda:1");
    dealt d = {.devices = 1, .failing = 7};
    CHECK_FAILS(ctx, wm_devices_deal(ctx, -1, note_item, &d), WM_EINVAL, "count");
    CHECK_FAILS(ctx, wm_devices_deal(ctx, 1, NULL, &d), WM_EINVAL, "task");
    CHECK_OK(ctx, wm_devices_deal(ctx, 0, note_item, &d));
    CHECK_FAILS(ctx, wm_devices_deal(ctx, ITEMS, note_item, &d), WM_EIO, "item 7 failed");
    CHECK_EQUAL(d.on_card[1], 8);
    wm_context_set_progress(ctx, refuse, NULL);
    CHECK_FAILS(ctx, wm_devices_deal(ctx, ITEMS, note_item, &d), WM_ECANCELED, "canceled");
    CHECK_EQUAL(d.on_card[1], 8);
    CHECK_EQUAL(current_card(), 0);
    wm_context_free(ctx);
}

int main(void) {
    RUN(results_are_in_input_order_on_any_devices);
    RUN(batches_spread_over_the_devices_and_then_their_streams);
    RUN(a_job_on_one_card_gets_only_its_workers);
    RUN(a_wide_crew_grows_with_the_threads);
    RUN(a_slow_worker_leaves_the_last_batches_to_the_fast);
    RUN(workers_keep_their_buffers_until_a_setting_changes);
    RUN(the_budget_caps_each_memory_separately);
    RUN(a_subject_may_keep_half_of_what_others_leave);
    RUN(a_full_card_is_a_lack_of_memory);
    RUN(allowances_fit_beside_an_array_that_takes_most_of_the_budget);
    RUN(spare_memory_leaves_every_worker_its_allowance);
    RUN(every_named_device_is_dealt_items);
    RUN(dealing_stops_at_a_failure_or_a_cancellation);
    emulator_reset(NULL);
    return 0;
}
