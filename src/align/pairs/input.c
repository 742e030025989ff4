#include "align/pairs/input.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/arithmetic.h"
#include "runtime/error.h"

enum { PAIR_LIST = WM_SIDES }; /* its place in wm_input.fetched */

/* ---- The arrays' descriptions ---- */

typedef struct arrays {
    wm_layout letters[WM_SIDES];
    wm_layout integers[WM_SIDES + 1]; /* the offsets, and the pairs */
    wm_device home;                   /* of the letters */
} arrays;

static bool same_device(wm_device a, wm_device b) { return a.kind == b.kind && a.index == b.index; }

static wm_status read_layout(wm_context *ctx, const wm_array *array, const char *side, const char *what,
                             wm_layout *out) {
    const wm_status status = wm_array_layout(ctx, array, out);
    return status == WM_OK ? WM_OK : wm_fail(ctx, status, "the %s %s: %s", side, what, wm_context_error(ctx));
}

static wm_status check_integers(wm_context *ctx, const wm_array *array, const char *side, const char *what,
                                wm_device home) {
    if (array->type.kind != WM_INT || array->type.bits < 32)
        return wm_fail(ctx, WM_EINVAL, "the %s %s must be int32 or int64, not %s", side, what,
                       wm_type_name(array->type));
    if (array->device.kind != WM_CPU && !same_device(array->device, home))
        return wm_fail(ctx, WM_EINVAL,
                       "the %s %s are on cuda:%" PRId32 ", but must be on the host or with the letters", side,
                       what, array->device.index);
    return WM_OK;
}

static wm_status check_vector(wm_context *ctx, const wm_layout *layout, const char *side, const char *what) {
    if (layout->array.axes != 1)
        return wm_fail(ctx, WM_EINVAL, "the %s %s must have 1 axis, not %" PRId32, side, what,
                       layout->array.axes);
    return layout->contiguous ? WM_OK : wm_fail(ctx, WM_EINVAL, "the %s %s must be contiguous", side, what);
}

static wm_status describe_letters(wm_context *ctx, const wm_array *array, const char *side, wm_layout *out) {
    const wm_status status = read_layout(ctx, array, side, "letters", out);
    if (status != WM_OK) return status;
    if (array->type.bits != 8 || array->type.kind == WM_BOOL)
        return wm_fail(ctx, WM_EINVAL, "the %s letters must be uint8 or int8, not %s", side,
                       wm_type_name(array->type));
    return check_vector(ctx, out, side, "letters");
}

static wm_status describe_offsets(wm_context *ctx, const wm_strings *strings, const char *side,
                                  wm_layout *out) {
    wm_status status = read_layout(ctx, strings->offsets, side, "offsets", out);
    if (status == WM_OK)
        status = check_integers(ctx, strings->offsets, side, "offsets", strings->letters->device);
    if (status == WM_OK) status = check_vector(ctx, out, side, "offsets");
    if (status != WM_OK) return status;
    if (out->items == 0)
        return wm_fail(ctx, WM_EINVAL, "the %s offsets are empty; there is one more than there are sequences",
                       side);
    if (out->items - 1 > WM_MAX_SEQUENCES)
        return wm_fail(ctx, WM_ELIMIT, "%" PRId64 " %s sequences are more than the limit of %d",
                       out->items - 1, side, WM_MAX_SEQUENCES);
    return WM_OK;
}

static wm_status describe_side(const wm_align_call *call, int side, arrays *out) {
    const wm_strings *strings = &call->strings[side];
    const char *name = wm_side_name(side);
    if (strings->set ? strings->letters || strings->offsets : !strings->letters || !strings->offsets)
        return wm_fail(call->ctx, WM_EINVAL,
                       "give the %s sequences either as a set, or as letters and offsets", name);
    out->letters[side].array.device = (wm_device){WM_CPU, 0};
    if (strings->set) return WM_OK;
    const wm_status status = describe_letters(call->ctx, strings->letters, name, &out->letters[side]);
    return status == WM_OK ? describe_offsets(call->ctx, strings, name, &out->integers[side]) : status;
}

static wm_status describe_pairs(wm_context *ctx, const wm_array *pairs, arrays *out) {
    wm_status status = read_layout(ctx, pairs, "listed", "pairs", &out->integers[PAIR_LIST]);
    if (status == WM_OK) status = check_integers(ctx, pairs, "listed", "pairs", out->home);
    if (status != WM_OK || (pairs->axes == 2 && pairs->shape[1] == 2)) return status;
    return wm_fail(ctx, WM_EINVAL, "the listed pairs must have the shape (count, 2)");
}

static wm_status describe(const wm_align_call *call, arrays *out) {
    wm_status status = describe_side(call, WM_QUERIES, out);
    if (status == WM_OK) status = describe_side(call, WM_TARGETS, out);
    if (status != WM_OK) return status;
    out->home = out->letters[WM_QUERIES].array.device;
    if (!same_device(out->home, out->letters[WM_TARGETS].array.device))
        return wm_fail(call->ctx, WM_EINVAL,
                       "the letters of the queries and of the targets must be on the same device");
    return call->options.pairing == WM_PAIR_LISTED ? describe_pairs(call->ctx, call->options.pairs, out)
                                                   : WM_OK;
}

wm_status wm_input_locate(const wm_align_call *call, wm_device *home) {
    arrays given = {0};
    const wm_status status = describe(call, &given);
    *home = given.home;
    return status;
}

/* ---- Bringing integers to the host ---- */

/* A piece is a huge page, so that no two workers wait for the same one to be cleared. */
enum { PIECE_BYTES = 2 << 20 };

typedef struct download {
    char *to[WM_SIDES + 1];
    const char *from[WM_SIDES + 1];
    int64_t bytes[WM_SIDES + 1];
} download;

static wm_status download_piece(void *user, int64_t piece, wm_worker *worker) {
    const download *d = user;
    int i = 0;
    while (piece * PIECE_BYTES >= d->bytes[i]) piece -= wm_divide_up(d->bytes[i++], PIECE_BYTES);
    const int64_t at = piece * PIECE_BYTES;
    return wm_download_to(worker, d->to[i] + at, d->from[i] + at, wm_min(d->bytes[i] - at, PIECE_BYTES));
}

static wm_integers column_of(const wm_layout *layout, int column) {
    if (!layout->first) return (wm_integers){0};
    return (wm_integers){layout->first + column * layout->steps[1], layout->steps[0],
                         layout->item_bytes == 8};
}

static void point_at_integers(wm_input *input) {
    for (int side = 0; side < WM_SIDES; side++) {
        wm_side *held = &input->source.sides[side];
        if (held->holding.text) held->offsets = column_of(&input->integers[side], 0);
        held->listed = column_of(&input->integers[PAIR_LIST], side);
    }
}

wm_status wm_input_fetch(wm_input *input) {
    wm_context *ctx = input->crew.workers[0].ctx;
    wm_layout *layouts = input->integers;
    download d = {0};
    int64_t pieces = 0;
    for (int i = 0; i <= PAIR_LIST; i++) {
        const wm_array *array = &layouts[i].array;
        if (array->device.kind != WM_CUDA) continue;
        wm_array **copy = &input->fetched[i];
        wm_status status =
            wm_array_create(ctx, (wm_device){WM_CPU, 0}, array->type, array->axes, array->shape, copy);
        if (status == WM_OK && layouts[i].contiguous) {
            d.to[i] = (*copy)->data;
            d.from[i] = layouts[i].first;
            d.bytes[i] = layouts[i].items * layouts[i].item_bytes;
            pieces += wm_divide_up(d.bytes[i], PIECE_BYTES);
        } else if (status == WM_OK) {
            status = wm_array_copy(ctx, array, *copy);
        }
        if (status == WM_OK) status = wm_array_layout(ctx, *copy, &layouts[i]);
        if (status != WM_OK) return status;
    }
    point_at_integers(input);
    input->source.integers_on_card = false;
    return wm_crew_run(input->crew, pieces, download_piece, &d);
}

static wm_status await_mark(const wm_align_call *call) {
    wm_gpu_state previous;
    wm_status status = wm_gpu_select(call->ctx, call->card, &previous);
    if (status == WM_OK) status = wm_event_wait(call->ctx, call->ready);
    wm_gpu_restore(previous);
    return status;
}

static wm_status visit_card(const wm_align_call *call, wm_device home, wm_input *input) {
    wm_status status = wm_crew_of_card(call->ctx, home, &input->crew);
    if (status != WM_OK) return status;
    wm_source *source = &input->source;
    source->card = input->crew.workers[0].card;
    source->integers_on_card = true;
    for (int i = 0; i < WM_SIDES + (source->pairing == WM_PAIR_LISTED); i++)
        source->integers_on_card &= input->integers[i].array.device.kind == WM_CUDA;
    status = await_mark(call);
    return status == WM_OK && !source->integers_on_card ? wm_input_fetch(input) : status;
}

/* ---- The source ---- */

static wm_side side_of_text(const wm_layout *letters, const wm_layout *offsets) {
    return (wm_side){.holding = {.text = true, .one_array = true},
                     .letters = (const uint8_t *)(letters->first ? letters->first : ""),
                     .count = offsets->items - 1};
}

static wm_status count_pairs(wm_context *ctx, const wm_layout *list, wm_source *source) {
    const int64_t queries = source->sides[WM_QUERIES].count, targets = source->sides[WM_TARGETS].count;
    source->count = queries;
    if (source->pairing == WM_PAIR_LISTED)
        source->count = list->items / 2;
    else if (source->pairing == WM_PAIR_ALL)
        source->count = queries * targets;
    else if (queries != targets && targets != 1)
        return wm_fail(ctx, WM_EINVAL,
                       "cannot pair %" PRId64 " %s with %" PRId64
                       " targets in order; give as many of each or one target, or align all against all",
                       queries, queries == 1 ? "query" : "queries", targets);
    return WM_OK;
}

wm_status wm_input_read(const wm_align_call *call, wm_input *out) {
    *out = (wm_input){.source.pairing = (wm_pairing)call->options.pairing};
    arrays given = {0};
    wm_status status = describe(call, &given);
    if (status != WM_OK) return status;
    for (int side = 0; side < WM_SIDES; side++) {
        const wm_sequences *set = call->strings[side].set;
        out->source.sides[side] =
            set ? wm_side_of_set(set) : side_of_text(&given.letters[side], &given.integers[side]);
    }
    memcpy(out->integers, given.integers, sizeof out->integers);
    point_at_integers(out);
    if (given.home.kind == WM_CUDA) status = visit_card(call, given.home, out);
    if (status == WM_OK) status = count_pairs(call->ctx, &given.integers[PAIR_LIST], &out->source);
    return status == WM_OK ? wm_input_check_values(call->ctx, out, given.letters) : status;
}

void wm_input_release(const wm_input *input) {
    for (int i = 0; i <= PAIR_LIST; i++) wm_array_free(input->fetched[i]);
}
