#include "align/pairs/input.h"

#include <inttypes.h>

#include "runtime/arithmetic.h"
#include "runtime/array.h"
#include "runtime/error.h"
#include "runtime/threads.h"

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

/* Makes the layouts of those that are on the card describe copies on the host. */
static wm_status fetch_integers(wm_context *ctx, wm_layout *layouts, wm_input *input) {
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
            status = wm_array_copy(ctx, *copy, array);
        }
        if (status == WM_OK) status = wm_array_layout(ctx, *copy, &layouts[i]);
        if (status != WM_OK) return status;
    }
    return wm_crew_run(input->crew, pieces, download_piece, &d);
}

static wm_status visit_card(const wm_align_call *call, arrays *given, wm_input *input) {
    wm_status status = wm_crew_of_card(call->ctx, given->home, &input->crew);
    if (status != WM_OK) return status;
    input->source.card = input->crew.workers[0].card;
    status = wm_event_wait(call->ctx, call->ready);
    return status == WM_OK ? fetch_integers(call->ctx, given->integers, input) : status;
}

/* ---- The integers' values ---- */

enum { STRETCH = 1 << 15, MOST_LISTS = 2 * WM_SIDES };
static const double SECONDS_PER_INTEGER = 1e-9;

/* Integers that must lie from 0 to `most`, as must the steps between them if they are offsets. */
typedef struct bounded_list {
    wm_integers integers;
    int64_t count, most;
    int side;
    bool offsets;
    _Atomic int64_t first_wrong; /* or `count` */
} bounded_list;

static bool is_wrong(const bounded_list *list, int64_t previous, int64_t value) {
    return value < 0 || value > list->most ||
           (list->offsets &&
            (value < previous || (uint64_t)value - (uint64_t)previous > WM_MAX_SEQUENCE_LENGTH));
}

static wm_status check_stretch(void *user, int64_t stretch, int thread) {
    (void)thread;
    bounded_list *list = user;
    while (stretch * STRETCH >= list->count) stretch -= wm_divide_up(list++->count, STRETCH);
    const int64_t begin = stretch * STRETCH, end = wm_min(begin + STRETCH, list->count);
    int64_t previous = wm_integer_at(list->integers, wm_max(begin - 1, 0));
    for (int64_t i = begin; i < end; i++) {
        const int64_t value = wm_integer_at(list->integers, i);
        if (is_wrong(list, previous, value)) {
            wm_lower(&list->first_wrong, i);
            break;
        }
        previous = value;
    }
    return WM_OK;
}

static wm_status blame(wm_context *ctx, const bounded_list *list) {
    const char *side = wm_side_name(list->side);
    const int64_t at = list->first_wrong, value = wm_integer_at(list->integers, at);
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

static wm_status check_values(wm_context *ctx, const wm_source *source, const arrays *given) {
    bounded_list lists[MOST_LISTS];
    int64_t integers = 0, stretches = 0;
    for (int i = 0; i < MOST_LISTS; i++) {
        const int side = i % WM_SIDES;
        const wm_side *held = &source->sides[side];
        const bool offsets = i < WM_SIDES,
                   present = offsets ? held->holding.text : held->listed.first != NULL;
        const int64_t count = present ? (offsets ? held->count + 1 : source->count) : 0;
        lists[i] = (bounded_list){.integers = offsets ? held->offsets : held->listed,
                                  .count = count,
                                  .most = offsets ? given->letters[side].items : held->count - 1,
                                  .side = side,
                                  .offsets = offsets,
                                  .first_wrong = count};
        integers += count;
        stretches += wm_divide_up(count, STRETCH);
    }
    const int threads = wm_threads_for(ctx, (double)integers * SECONDS_PER_INTEGER);
    wm_status status = wm_parallel_for(ctx, threads, stretches, check_stretch, lists);
    for (int i = 0; i < MOST_LISTS && status == WM_OK; i++)
        if (lists[i].first_wrong < lists[i].count) status = blame(ctx, &lists[i]);
    return status;
}

/* ---- The source ---- */

static wm_integers column_of(const wm_layout *layout, int column) {
    if (!layout->first) return (wm_integers){0};
    return (wm_integers){layout->first + column * layout->steps[1], layout->steps[0],
                         layout->item_bytes == 8};
}

static wm_side side_of_text(const wm_layout *letters, const wm_layout *offsets) {
    return (wm_side){.holding = {.text = true, .one_array = true},
                     .letters = (const uint8_t *)(letters->first ? letters->first : ""),
                     .offsets = column_of(offsets, 0),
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
    if (status == WM_OK && given.home.kind == WM_CUDA) status = visit_card(call, &given, out);
    if (status != WM_OK) return status;
    for (int side = 0; side < WM_SIDES; side++) {
        const wm_sequences *set = call->strings[side].set;
        out->source.sides[side] =
            set ? wm_side_of_set(set) : side_of_text(&given.letters[side], &given.integers[side]);
        out->source.sides[side].listed = column_of(&given.integers[PAIR_LIST], side);
    }
    status = count_pairs(call->ctx, &given.integers[PAIR_LIST], &out->source);
    return status == WM_OK ? check_values(call->ctx, &out->source, &given) : status;
}

void wm_input_release(const wm_input *input) {
    for (int i = 0; i <= PAIR_LIST; i++) wm_array_free(input->fetched[i]);
}
