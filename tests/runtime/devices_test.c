/* Listing devices, checking a user's list, and the rules of "auto". */
#include <cuda_runtime_api.h>

#include "emulator/control.h"
#include "runtime/support.h"
#include "support/injection.h"

static emulator_machine machine_with(int cards) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = cards;
    return machine;
}

static wm_context *context_in(emulator_machine machine) {
    emulator_reset(&machine);
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_threads(ctx, 2));
    CHECK_OK(ctx, wm_context_set_isa(ctx, "portable"));
    return ctx;
}

static const char *placement_of(wm_context *ctx, double core_seconds) {
    crew_for(ctx, core_seconds);
    return wm_context_placement(ctx);
}

static void the_list_has_the_cpu_and_every_card(void) {
    emulator_machine machine = machine_with(3);
    machine.card[0].memory = 12345678;
    machine.card[0].multiprocessors = 7;
    machine.card[1].major = 6;
    machine.card[2].prohibited = true;
    wm_context *ctx = context_in(machine);
    const wm_device_info *const *devices = NULL;
    int64_t count = 0;
    const char *why_no_gpu = "unset";
    CHECK_OK(ctx, wm_devices_list(ctx, &devices, &count, &why_no_gpu));
    CHECK(count == 4 && !why_no_gpu);

    CHECK_TEXT(devices[0]->id, "cpu");
    CHECK_TEXT(devices[0]->isa, "portable");
    CHECK(devices[0]->device.kind == WM_CPU && devices[0]->model[0] && !devices[0]->unusable);
    CHECK(devices[0]->memory > 0 && devices[0]->units > 0);
    CHECK_TEXT(devices[1]->id, "cuda:0");
    CHECK_TEXT(devices[1]->model, "Emulated GPU");
    CHECK_TEXT(devices[1]->isa, "sm_90");
    CHECK(devices[1]->memory == 12345678 && devices[1]->units == 7 && !devices[1]->unusable);
    CHECK_CONTAINS(devices[2]->unusable, "no code for sm_60");
    CHECK_CONTAINS(devices[3]->unusable, "unavailable");
    CHECK(devices[3]->device.kind == WM_CUDA && devices[3]->device.index == 2);

    const wm_device_info *kept = devices[1];
    CHECK_OK(ctx, wm_devices_list(ctx, &devices, &count, NULL));
    CHECK(devices[1] == kept);
    wm_context_free(ctx);
}

/* "auto" warns only where the user might have expected a GPU to be used. */
static void check_without_gpu(emulator_machine machine, const char *reason, int64_t listed, int warned) {
    wm_context *ctx = context_in(machine);
    warnings heard = {0};
    wm_context_set_warning(ctx, keep_warning, &heard);
    const wm_device_info *const *devices = NULL;
    int64_t count = 0;
    const char *why_no_gpu = NULL;
    CHECK_OK(ctx, wm_devices_list(ctx, &devices, &count, &why_no_gpu));
    CHECK_EQUAL(count, 1 + listed);
    CHECK_CONTAINS(listed ? devices[1]->unusable : why_no_gpu, reason);
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cuda"), WM_EDEVICE, reason);
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cpu,cuda:0"), WM_EDEVICE, reason);

    CHECK(!crew_for(ctx, SMALL_JOB).workers[0].card);
    CHECK_EQUAL(heard.count, 0);
    for (int job = 0; job < 3; job++) {
        CHECK(!crew_for(ctx, LARGE_JOB).workers[0].card);
        CHECK_CONTAINS(wm_context_placement(ctx), reason);
        CHECK_EQUAL(heard.count, warned);
    }
    if (warned) CHECK_CONTAINS(heard.latest, reason);
    wm_context_free(ctx);
}

static void a_missing_gpu_is_explained_and_an_unusable_one_warned_of_once(void) {
    emulator_machine machine = machine_with(0);
    check_without_gpu(machine, "sees no GPU", 0, 0);
    machine.driver_version = 0;
    check_without_gpu(machine, "no NVIDIA driver", 0, 0);
    machine = machine_with(1);
    machine.driver_version = 11080;
    check_without_gpu(machine, "supports CUDA 11.8", 0, 1);
    machine = machine_with(1);
    machine.card[0].major = 5;
    check_without_gpu(machine, "no code for sm_50", 1, 1);
    machine = machine_with(1);
    machine.card[0].prohibited = true;
    check_without_gpu(machine, "unavailable", 1, 1);
}

static void a_malformed_list_is_refused_before_cuda_starts(void) {
    static const char *const lists[] = {
        "",        "gpu",       "CPU",         "cuda:",     "cuda:-1",         "cuda:1x",
        "cuda: 1", "cpu:0",     "cuda:0,",     ",cpu",      "cuda:0,,cuda:1",  "auto,cpu",
        "cuda0",   "cuda:0,tp", "cuda:0;cuda", "cuda cuda", "cuda:99999999999"};
    wm_context *ctx = context_in(machine_with(2));
    for (int i = 0; i < COUNT_OF(lists); i++)
        CHECK_FAILS(ctx, wm_context_set_devices(ctx, lists[i]), WM_EINVAL, "unknown device");
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cuda:0, tpu ,cpu"), WM_EINVAL, "'tpu'");
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cpu,cuda,cpu"), WM_EINVAL, "cpu twice");
    CHECK_EQUAL(emulator_count().calls, 0);
    wm_context_free(ctx);
}

static wm_status name_many(wm_context *ctx, const char *device, int times) {
    char list[1000];
    int at = 0;
    for (int i = 0; i < times; i++)
        at += snprintf(list + at, sizeof list - (size_t)at, "%s%s", i ? "," : "", device);
    return wm_context_set_devices(ctx, list);
}

static void a_list_has_a_longest_length(void) {
    wm_context *ctx = context_in(machine_with(2));
    CHECK_OK(ctx, name_many(ctx, "cuda:1", WM_MAX_DEVICES));
    CHECK_EQUAL(crew_for(ctx, SMALL_JOB).count, WM_MAX_DEVICES * WM_WORKERS_PER_CARD);
    CHECK_FAILS(ctx, name_many(ctx, "cuda:1", WM_MAX_DEVICES + 1), WM_EINVAL, "more than 64");
    CHECK_FAILS(ctx, name_many(ctx, "cuda", WM_MAX_DEVICES / 2 + 1), WM_EINVAL, "more than 64");
    wm_context_free(ctx);
}

static void named_devices_take_any_job_and_outlast_a_bad_list(void) {
    emulator_machine machine = machine_with(3);
    machine.card[1].major = 6;
    wm_context *ctx = context_in(machine);
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cuda"));
    CHECK_TEXT(placement_of(ctx, SMALL_JOB), "cuda:0 (Emulated GPU), cuda:2 (Emulated GPU): as asked");

    CHECK_OK(ctx, wm_context_set_devices(ctx, " cuda:2 , cpu"));
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cuda:0,cuda:1"), WM_EDEVICE, "cannot use cuda:1: this");
    CHECK_FAILS(ctx, wm_context_set_devices(ctx, "cuda:3"), WM_EDEVICE, "no cuda:3; this machine has 3 GPUs");
    CHECK_TEXT(placement_of(ctx, SMALL_JOB), "cuda:2 (Emulated GPU), cpu (portable, 2 threads): as asked");

    CHECK_OK(ctx, wm_context_set_devices(ctx, "auto"));
    CHECK_CONTAINS(placement_of(ctx, SMALL_JOB), "too small");
    wm_context_free(ctx);
}

static void small_jobs_and_cpu_jobs_never_start_cuda(void) {
    wm_context *ctx = context_in(machine_with(2));
    CHECK_TEXT(placement_of(ctx, 0.1), "cpu (portable, 2 threads): the job is too small to repay a GPU");
    CHECK_OK(ctx, wm_context_set_threads(ctx, 200)); /* the more threads, the larger a small job */
    CHECK_CONTAINS(placement_of(ctx, 10), "too small");
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cpu"));
    CHECK_TEXT(placement_of(ctx, LARGE_JOB), "cpu (portable, 200 threads): as asked");
    wm_context_free(ctx);
    CHECK_EQUAL(emulator_count().calls, 0);
}

static void auto_takes_the_usable_cards_and_more_readily_once_they_run(void) {
    emulator_machine machine = machine_with(2);
    machine.card[0].major = 6;
    wm_context *ctx = context_in(machine);
    CHECK_TEXT(placement_of(ctx, 10), "cuda:1 (Emulated GPU): the job is large enough for a GPU");
    CHECK_CONTAINS(placement_of(ctx, 0.1), "cuda:1");
    CHECK_CONTAINS(placement_of(ctx, SMALL_JOB), "too small");
    wm_context_free(ctx);
}

static void auto_adds_up_the_jobs_that_a_running_card_would_take(void) {
    wm_context *ctx = context_in(machine_with(1));
    for (int job = 0; job < 1000; job++) CHECK_CONTAINS(placement_of(ctx, 0.003), "too small");
    for (int job = 0; job < 3; job++) CHECK_CONTAINS(placement_of(ctx, 0.3), "too small");
    CHECK_EQUAL(emulator_count().calls, 0);
    CHECK_CONTAINS(placement_of(ctx, 0.3), "cuda:0");
    wm_context_free(ctx);
}

static void auto_takes_a_card_that_was_busy_before(void) {
    wm_context *ctx = context_in(machine_with(2));
    wm_card *card = NULL;
    CHECK_OK(ctx, wm_card_find(ctx, 0, &card));
    inject_fault(FAULT_DEVICE, 0, 0);
    CHECK_EQUAL(crew_for(ctx, LARGE_JOB).count, WM_WORKERS_PER_CARD);
    CHECK_EQUAL(crew_for(ctx, LARGE_JOB).count, 2 * WM_WORKERS_PER_CARD);
    CHECK_CONTAINS(wm_context_placement(ctx), "cuda:1");
    wm_context_free(ctx);
}

static void the_survey_leaves_the_current_card_alone(void) {
    wm_context *ctx = context_in(machine_with(3));
    int current = 1;
    CHECK_EQUAL(cudaSetDevice(current), cudaSuccess);
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cuda"));
    CHECK_EQUAL(cudaGetDevice(&current), cudaSuccess);
    CHECK_EQUAL(current, 1);
    wm_context_free(ctx);
}

int main(void) {
    RUN(the_list_has_the_cpu_and_every_card);
    RUN(a_missing_gpu_is_explained_and_an_unusable_one_warned_of_once);
    RUN(a_malformed_list_is_refused_before_cuda_starts);
    RUN(a_list_has_a_longest_length);
    RUN(named_devices_take_any_job_and_outlast_a_bad_list);
    RUN(small_jobs_and_cpu_jobs_never_start_cuda);
    RUN(auto_takes_the_usable_cards_and_more_readily_once_they_run);
    RUN(auto_adds_up_the_jobs_that_a_running_card_would_take);
    RUN(auto_takes_a_card_that_was_busy_before);
    RUN(the_survey_leaves_the_current_card_alone);
    return 0;
}
