/* Checking the values of a call's offsets and listed pairs, on the host or on the card where they lie. */
#include <inttypes.h>

#include "align/pairs/input.h"
#include "align/pairs/kernels.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/threads.h"

enum { STRETCH = 1 << 15 };
static const double SECONDS_PER_INTEGER = 1e-9;

static wm_bounded_list bounded_list(const wm_source *source, const wm_layout *letters, int which) {
    const int side = which % WM_SIDES;
    const wm_side *held = &source->sides[side];
    if (which < WM_SIDES)
        return (wm_bounded_list){held->offsets, held->holding.text ? held->count + 1 : 0, letters[side].items,
                                 true};
    return (wm_bounded_list){held->listed, held->listed.first ? source->count : 0, held->count - 1, false};
}

typedef struct list_check {
    wm_bounded_list list;
    _Atomic int64_t first_wrong; /* or the list's count */
} list_check;

static wm_status check_stretch(void *user, int64_t stretch, int thread) {
    (void)thread;
    list_check *check = user;
    while (stretch * STRETCH >= check->list.count) stretch -= wm_divide_up(check++->list.count, STRETCH);
    const wm_bounded_list *list = &check->list;
    const int64_t begin = stretch * STRETCH, end = wm_min(begin + STRETCH, list->count);
    int64_t previous = wm_integer_at(list->integers, wm_max(begin - 1, 0));
    for (int64_t i = begin; i < end; i++) {
        const int64_t value = wm_integer_at(list->integers, i);
        if (wm_is_out_of_bounds(list, previous, value)) {
            wm_lower(&check->first_wrong, i);
            break;
        }
        previous = value;
    }
    return WM_OK;
}

static wm_status blame(wm_context *ctx, const wm_bounded_list *list, const char *side, int64_t at) {
    const int64_t value = wm_integer_at(list->integers, at);
    const int64_t previous = wm_integer_at(list->integers, wm_max(at - 1, 0));
    if (!list->offsets)
        return wm_fail(ctx, WM_EINVAL,
                       "pair %" PRId64 " names %s %" PRId64 ", but the %s sequences number %" PRId64, at,
                       side, value, side, list->most + 1);
    if (value < previous)
        return wm_fail(ctx, WM_EINVAL,
                       "the %s offsets must not fall, but offset %" PRId64 " is %" PRId64 " after %" PRId64,
                       side, at, value, previous);
    if (value < 0 || value > list->most)
        return wm_fail(ctx, WM_EINVAL,
                       "%s offset %" PRId64 " is %" PRId64 ", outside the %" PRId64 " letters", side, at,
                       value, list->most);
    return wm_fail(ctx, WM_ELIMIT, "%s %" PRId64 " is longer than the limit of %d letters", side, at - 1,
                   WM_MAX_SEQUENCE_LENGTH);
}

static wm_status check_on_host(wm_context *ctx, const wm_source *source, const wm_layout *letters) {
    list_check checks[WM_BOUNDED_LISTS];
    int64_t integers = 0, stretches = 0;
    for (int i = 0; i < WM_BOUNDED_LISTS; i++) {
        const wm_bounded_list list = bounded_list(source, letters, i);
        checks[i] = (list_check){list, list.count};
        integers += list.count;
        stretches += wm_divide_up(list.count, STRETCH);
    }
    const int threads = wm_threads_for(ctx, (double)integers * SECONDS_PER_INTEGER);
    wm_status status = wm_parallel_for(ctx, threads, stretches, check_stretch, checks);
    for (int i = 0; i < WM_BOUNDED_LISTS && status == WM_OK; i++)
        if (checks[i].first_wrong < checks[i].list.count)
            status = blame(ctx, &checks[i].list, wm_side_name(i % WM_SIDES), checks[i].first_wrong);
    return status;
}

typedef struct card_check {
    wm_bounds_check launch;
    uint32_t wrong;
} card_check;

static wm_status check_on_card(void *user, int64_t batch, wm_worker *worker) {
    (void)batch;
    card_check *check = user;
    char *verdict = NULL;
    wm_status status = wm_worker_scratch(worker, sizeof check->wrong, &verdict);
    check->launch.wrong = (void *)verdict;
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, verdict, sizeof check->wrong);
    if (status == WM_OK)
        status = wm_gpu_check(worker->ctx, wm_bounds_check_launch(&check->launch, worker->stream),
                              "checking offsets");
    return status == WM_OK ? wm_download_to(worker, &check->wrong, verdict, sizeof check->wrong) : status;
}

/* A card says only whether something is wrong, and leaves the words to the host. */
wm_status wm_input_check_values(wm_context *ctx, wm_input *input, const wm_layout *letters) {
    wm_status status = WM_OK;
    if (input->source.integers_on_card) {
        card_check check = {0};
        for (int i = 0; i < WM_BOUNDED_LISTS; i++)
            check.launch.lists[i] = bounded_list(&input->source, letters, i);
        status = wm_crew_run(input->crew, 1, check_on_card, &check);
        if (status != WM_OK || !check.wrong) return status;
        status = wm_input_fetch(input);
    }
    return status == WM_OK ? check_on_host(ctx, &input->source, letters) : status;
}
