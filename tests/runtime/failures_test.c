/* Fails each CUDA call in turn, and then each allocation. A job must fail or be right, leak nothing, and
 * leave its context usable. */
#include <cuda_runtime_api.h>

#include <warpmatch/array.h>

#include "emulator/control.h"
#include "runtime/reversal.h"

typedef wm_status (*job)(wm_context *ctx);

static wm_context *fresh_context(void) {
    emulator_machine machine = emulator_default_machine();
    machine.cards = 2;
    emulator_reset(&machine); /* which aborts if the last job leaked */
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_memory(ctx, 1 << 20));
    return ctx;
}

static void check_released(wm_context *ctx) {
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cpu"));
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    for (int index = 0; index < 2; index++) {
        wm_card *card = NULL;
        if (wm_card_find(ctx, index, &card) == WM_OK) CHECK_EQUAL(card->ledger.used, 0);
    }
    wm_context_free(ctx);
}

static void fail_each_cuda_call(job run) {
    int failures = 0;
    for (int64_t successes = 0;; successes++) {
        wm_context *ctx = fresh_context();
        emulator_fail_after(successes);
        const wm_status status = run(ctx);
        const char *call = emulator_failed_call();
        emulator_fail_after(-1);
        CHECK_EQUAL(cudaGetLastError(), cudaSuccess); /* or the user's next launch would be blamed */
        if (status != WM_OK) {
            CHECK(call != NULL);
            const bool allocating = strcmp(call, "cudaMalloc") == 0 || strcmp(call, "cudaHostAlloc") == 0;
            CHECK_FAILS(ctx, status, allocating ? WM_ENOMEM : WM_EDEVICE, "cuda");
            if (strcmp(call, "cudaGetDeviceCount") != 0) CHECK_OK(ctx, run(ctx)); /* that one is final */
            failures++;
        }
        check_released(ctx);
        if (!call) break;
    }
    CHECK(failures >= 5);
}

static wm_status reverse_on(wm_context *ctx, const char *devices, int64_t batches) {
    const wm_status status = wm_context_set_devices(ctx, devices);
    return status == WM_OK ? try_reversal(ctx, batches, 9000) : status;
}

static wm_status one_batch(wm_context *ctx) { return reverse_on(ctx, "cuda:1", 1); }
static wm_status many_batches(wm_context *ctx) { return reverse_on(ctx, "cuda", 6); }

static wm_status do_nothing(void *user, wm_device device, int64_t item) {
    (void)user, (void)device, (void)item;
    return WM_OK;
}

static wm_status dealing(wm_context *ctx) {
    const wm_status status = wm_context_set_devices(ctx, "cuda:1,cuda:0");
    return status == WM_OK ? wm_devices_deal(ctx, 6, do_nothing, NULL) : status;
}

/* Takes the longest way, with a view that needs staging on both sides of each copy. */
static wm_status moving_arrays(wm_context *ctx) {
    int32_t items[] = {1, 2, 3, 4, 5, 6};
    int64_t shape[] = {2, 3}, transposed[] = {1, 2};
    const wm_array source = {items, HOST, 2, {WM_INT, 32, 1}, shape, transposed, 0};
    wm_array *first = NULL, *second = NULL;
    char text[40];
    wm_status status = wm_array_create(ctx, CARD(0), source.type, 2, shape, &first);
    if (status == WM_OK) status = wm_array_create(ctx, CARD(1), source.type, 2, shape, &second);
    if (status == WM_OK) first->strides = second->strides = transposed;
    if (status == WM_OK) status = wm_array_copy(ctx, &source, first);
    if (status == WM_OK) status = wm_array_copy(ctx, first, second);
    if (status == WM_OK) status = wm_array_print(ctx, second, text, sizeof text, NULL);
    if (status == WM_OK) CHECK_TEXT(text, "[[1 3 5]\n [2 4 6]]");
    wm_array_free(first);
    wm_array_free(second);
    return status;
}

static void any_cuda_call_of_a_job_may_fail(void) {
    fail_each_cuda_call(one_batch);
    fail_each_cuda_call(many_batches);
    fail_each_cuda_call(dealing);
}

static void any_cuda_call_for_an_array_may_fail(void) { fail_each_cuda_call(moving_arrays); }

static void any_allocation_for_an_array_may_fail(void) {
    int64_t successes = 0;
    for (wm_status status = WM_ENOMEM; status != WM_OK; successes++) {
        wm_context *ctx = fresh_context();
        wm_memory_fail_after(ctx, successes);
        status = moving_arrays(ctx);
        if (status != WM_OK) CHECK_FAILS(ctx, status, WM_ENOMEM, "out of memory");
        check_released(ctx);
    }
    CHECK(successes > 5);
}

int main(void) {
    RUN(any_cuda_call_of_a_job_may_fail);
    RUN(any_cuda_call_for_an_array_may_fail);
    RUN(any_allocation_for_an_array_may_fail);
    emulator_reset(NULL);
    return 0;
}
