/* Copying arrays. Items are rearranged only within one device, and travel between devices only as one
 * contiguous block. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/array.h"
#include "runtime/array_walk.h"
#include "runtime/card.h"
#include "runtime/error.h"

/* An axis that continues the one inside it, in both arrays, joins its loop. */
static void plan_walk(const wm_layout *to, const wm_layout *from, wm_walk *walk) {
    *walk = (wm_walk){.to = to->first, .from = from->first, .items = to->items, .item_bytes = to->item_bytes};
    wm_walk_loop loop = {1, to->item_bytes, to->item_bytes};
    for (int axis = to->array.axes - 1; axis >= 0; axis--) {
        const wm_walk_loop outer = {to->array.shape[axis], to->steps[axis], from->steps[axis]};
        if (outer.length == 1) continue;
        if (outer.to_step - loop.to_step * (loop.length - 1) == loop.to_step &&
            outer.from_step - loop.from_step * (loop.length - 1) == loop.from_step) {
            loop.length *= outer.length;
        } else {
            if (loop.length > 1) walk->loops[walk->depth++] = loop;
            loop = outer;
        }
    }
    walk->loops[walk->depth++] = loop;
}

static bool is_run(wm_walk_loop loop, int64_t item_bytes) {
    return loop.to_step == item_bytes && loop.from_step == item_bytes;
}

static inline void copy_each(char *to, const char *from, wm_walk_loop loop, size_t item_bytes) {
    for (int64_t i = 0; i < loop.length; i++)
        memcpy(to + i * loop.to_step, from + i * loop.from_step, item_bytes);
}

/* A constant size turns each item's memcpy into one move. */
static void copy_row(char *to, const char *from, wm_walk_loop loop, int64_t item_bytes) {
    if (is_run(loop, item_bytes)) {
        memcpy(to, from, (size_t)(loop.length * item_bytes));
        return;
    }
    switch (item_bytes) {
    case 1: copy_each(to, from, loop, 1); break;
    case 2: copy_each(to, from, loop, 2); break;
    case 4: copy_each(to, from, loop, 4); break;
    default: copy_each(to, from, loop, 8);
    }
}

static void walk_on_host(const wm_walk *walk) {
    for (int64_t row = 0; row < walk->items / walk->loops[0].length; row++) {
        int64_t rest = row, to = 0, from = 0;
        for (int level = 1; level < walk->depth; level++) {
            const wm_walk_loop *loop = &walk->loops[level];
            const int64_t index = rest % loop->length;
            rest /= loop->length;
            to += index * loop->to_step;
            from += index * loop->from_step;
        }
        copy_row(walk->to + to, walk->from + from, walk->loops[0], walk->item_bytes);
    }
}

/* No address is written twice if each loop's step clears all that the loops with smaller steps reach. */
static bool may_write_twice(const wm_walk *walk) {
    for (int i = 0; i < walk->depth; i++) {
        const int64_t step = llabs(walk->loops[i].to_step);
        int64_t reach = 0;
        for (int j = 0; j < walk->depth; j++) {
            const int64_t other = llabs(walk->loops[j].to_step);
            if (j != i && other <= step) reach += other * (walk->loops[j].length - 1);
        }
        if (step <= reach) return true;
    }
    return false;
}

static wm_status queue_walk(wm_context *ctx, wm_device to, wm_device from, const wm_walk *walk,
                            wm_stream stream) {
    const int64_t bytes = walk->items * walk->item_bytes;
    if (to.kind == from.kind && to.index != from.index)
        return wm_stream_copy_across(ctx, stream, walk->to, to.index, walk->from, from.index, bytes);
    if (walk->depth == 1 && is_run(walk->loops[0], walk->item_bytes))
        return wm_stream_copy(ctx, stream, walk->to, walk->from, bytes);
    return wm_gpu_check(ctx, wm_walk_launch(walk, may_write_twice(walk), stream), "rearranging an array");
}

static wm_status walk_on_card(wm_context *ctx, wm_device to, wm_device from, const wm_walk *walk) {
    wm_gpu_state previous;
    wm_status status = wm_gpu_select(ctx, (from.kind == WM_CUDA ? from : to).index, &previous);
    if (status != WM_OK) return status;
    wm_stream stream = NULL;
    status = wm_stream_create(ctx, &stream);
    if (status == WM_OK) status = queue_walk(ctx, to, from, walk, stream);
    if (status == WM_OK) status = wm_stream_wait(ctx, stream);
    wm_stream_free(stream);
    wm_gpu_restore(previous);
    return status;
}

/* For arrays that are apart on one device, or both contiguous. */
static wm_status copy_directly(wm_context *ctx, const wm_layout *to, const wm_layout *from) {
    wm_walk walk;
    plan_walk(to, from, &walk);
    if (to->array.device.kind == WM_CUDA || from->array.device.kind == WM_CUDA)
        return walk_on_card(ctx, to->array.device, from->array.device, &walk);
    walk_on_host(&walk);
    return WM_OK;
}

/* Moves the items of *source to a contiguous array, *held, on `device`. *source then describes that. */
static wm_status stage(wm_context *ctx, wm_device device, wm_layout *source, wm_array **held) {
    wm_layout staged;
    wm_status status =
        wm_array_create(ctx, device, source->array.type, source->array.axes, source->array.shape, held);
    if (status == WM_OK) status = wm_array_layout(ctx, *held, &staged);
    if (status == WM_OK) status = copy_directly(ctx, &staged, source);
    if (status == WM_OK) *source = staged;
    return status;
}

static wm_status check_alike(wm_context *ctx, const wm_array *to, const wm_array *from) {
    if (to->type.kind != from->type.kind || to->type.bits != from->type.bits)
        return wm_fail(ctx, WM_EINVAL, "cannot copy %s to %s; the types must be the same",
                       wm_type_name(from->type), wm_type_name(to->type));
    if (to->axes != from->axes)
        return wm_fail(ctx, WM_EINVAL, "cannot copy an array with %" PRId32 " axes to one with %" PRId32,
                       from->axes, to->axes);
    for (int axis = 0; axis < to->axes; axis++)
        if (to->shape[axis] != from->shape[axis])
            return wm_fail(ctx, WM_EINVAL,
                           "cannot copy axis %d of length %" PRId64 " to one of length %" PRId64, axis,
                           from->shape[axis], to->shape[axis]);
    return WM_OK;
}

static wm_status check_reachable(wm_context *ctx, const wm_array *array, wm_layout *layout) {
    const wm_status status = wm_array_layout(ctx, array, layout);
    wm_card *card = NULL;
    return status == WM_OK && array->device.kind == WM_CUDA ? wm_card_find(ctx, array->device.index, &card)
                                                            : status;
}

wm_status wm_array_copy(wm_context *ctx, const wm_array *from, const wm_array *to) {
    wm_layout target, source;
    wm_status status = check_reachable(ctx, to, &target);
    if (status == WM_OK) status = check_reachable(ctx, from, &source);
    if (status == WM_OK) status = check_alike(ctx, to, from);
    if (status != WM_OK || source.items == 0) return status;

    const bool travels = to->device.kind != from->device.kind || to->device.index != from->device.index;
    const bool overlaps = target.begin < source.end && source.begin < target.end;
    wm_array *departing = NULL, *arrived = NULL;
    if (travels ? !source.contiguous : overlaps) status = stage(ctx, from->device, &source, &departing);
    if (status == WM_OK && travels && !target.contiguous) status = stage(ctx, to->device, &source, &arrived);
    if (status == WM_OK) status = copy_directly(ctx, &target, &source);
    wm_array_free(departing);
    wm_array_free(arrived);
    return status;
}
