/* Fails each CUDA call in turn, and then each allocation. A job must fail or be right, leak nothing, and
 * leave its context usable. */
#include <cuda_runtime_api.h>

#include <warpmatch/array.h>

#include "emulator/control.h"
#include "runtime/reversal.h"
#include "support/faults.h"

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

static void fail_each_step(job run, fault_kind kind) {
    fault f = {.kind = kind};
    for (; !f.passed; f.step++) {
        wm_context *ctx = fresh_context();
        begin_fault(&f, ctx);
        const wm_status status = run(ctx);
        end_fault(&f, status);
        CHECK_EQUAL(cudaGetLastError(), cudaSuccess); /* or the user's next launch would be blamed */
        if (status != WM_OK && strcmp(f.call, "cudaGetDeviceCount") != 0)
            CHECK_OK(ctx, run(ctx)); /* that one is final */
        check_released(ctx);
    }
    CHECK(f.step > 5);
}

static wm_status reverse_on(wm_context *ctx, const char *devices, int64_t batches) {
    const wm_status status = wm_context_set_devices(ctx, devices);
    return status == WM_OK ? try_reversal(ctx, batches, 9000) : status;
}

static wm_status one_batch(wm_context *ctx) { return reverse_on(ctx, "cuda:1", 1); }
static wm_status many_batches(wm_context *ctx) { return reverse_on(ctx, "cuda", 6); }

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
    fail_each_step(one_batch, FAULT_DEVICE);
    fail_each_step(many_batches, FAULT_DEVICE);
}

static void any_cuda_call_for_an_array_may_fail(void) { fail_each_step(moving_arrays, FAULT_DEVICE); }
static void any_allocation_for_an_array_may_fail(void) { fail_each_step(moving_arrays, FAULT_ALLOCATION); }

static void a_fault_in_a_kernel_says_that_the_card_is_lost(void) {
    wm_context *ctx = fresh_context();
    CHECK_FAILS(ctx, wm_gpu_check(ctx, cudaErrorIllegalAddress, "computing"), WM_EDEVICE,
                "cannot use the card again");
    CHECK_FAILS(ctx, wm_gpu_check(ctx, cudaErrorInvalidValue, "copying"), WM_EDEVICE, "while copying");
    CHECK(!strstr(wm_context_error(ctx), "again"));
    check_released(ctx);
}

int main(void) {
    RUN(any_cuda_call_of_a_job_may_fail);
    RUN(any_cuda_call_for_an_array_may_fail);
    RUN(any_allocation_for_an_array_may_fail);
    RUN(a_fault_in_a_kernel_says_that_the_card_is_lost);
    emulator_reset(NULL);
    return 0;
}
