/* Copies between random views on every pair of devices, held to an item-by-item model. */
#include <warpmatch/array.h>

#include "runtime/support.h"

enum { MOST_AXES = 4, POOL_ITEMS = 2048, POOL_BYTES = 8 * POOL_ITEMS };

#define BYTE ((wm_type){WM_UINT, 8, 1})

/* Memory on a device, and what it should hold. */
typedef struct pool {
    wm_array *bytes;
    uint8_t model[POOL_BYTES];
} pool;

static wm_array on_host(void *items, const wm_array *like) {
    return (wm_array){items, HOST, like->axes, like->type, like->shape, NULL, 0};
}

static void make_pool(wm_context *ctx, wm_device device, uint64_t *seed, pool *p) {
    for (int i = 0; i < POOL_BYTES; i++) p->model[i] = (uint8_t)random_between(seed, 0, UINT8_MAX);
    CHECK_OK(ctx, wm_array_create(ctx, device, BYTE, 1, (int64_t[]){POOL_BYTES}, &p->bytes));
    const wm_array model = on_host(p->model, p->bytes);
    CHECK_OK(ctx, wm_array_copy(ctx, &model, p->bytes));
}

static bool matches_model(wm_context *ctx, const pool *p) {
    uint8_t held[POOL_BYTES];
    const wm_array copy = on_host(held, p->bytes);
    CHECK_OK(ctx, wm_array_copy(ctx, p->bytes, &copy));
    return memcmp(held, p->model, POOL_BYTES) == 0;
}

/* Each stride either continues the axes inside it, or is anything small: negative, zero or colliding. */
static void place_randomly(uint64_t *seed, wm_array *view) {
    const int64_t odds_of_order = random_between(seed, 0, 3);
    int64_t packed = 1, below = 0, above = 0;
    for (int axis = view->axes - 1; axis >= 0; axis--) {
        const int64_t stride =
            random_between(seed, 0, 2) < odds_of_order ? packed : random_between(seed, -7, 7);
        const int64_t reach = view->shape[axis] ? stride * (view->shape[axis] - 1) : 0;
        *(reach < 0 ? &below : &above) += llabs(reach);
        view->strides[axis] = stride;
        packed = stride * view->shape[axis];
    }
    const int64_t first = below + random_between(seed, 0, 30);
    CHECK(first + above < POOL_ITEMS);
    view->byte_offset = (uint64_t)first * view->type.bits / 8;
}

/* The place of the item that comes `item`th in row-major order. */
static int64_t byte_of(const wm_array *view, int64_t item) {
    int64_t at = 0;
    for (int axis = view->axes - 1; axis >= 0; item /= view->shape[axis--])
        at += item % view->shape[axis] * view->strides[axis];
    return (int64_t)view->byte_offset + at * (view->type.bits / 8);
}

static void check_random_copy(wm_context *ctx, uint64_t seed, pool *target, const pool *source) {
    uint64_t state = seed;
    const wm_type type = {WM_UINT, (uint8_t)(8 << random_between(&state, 0, 3)), 1};
    const int32_t axes = (int32_t)random_between(&state, 0, MOST_AXES);
    int64_t shape[MOST_AXES], to_strides[MOST_AXES], from_strides[MOST_AXES], items = 1;
    for (int axis = 0; axis < axes; axis++) {
        shape[axis] = random_between(&state, 0, 30) ? random_between(&state, 1, 4) : 0;
        items *= shape[axis];
    }
    wm_array to = {target->bytes->data, target->bytes->device, axes, type, shape, to_strides, 0};
    wm_array from = {source->bytes->data, source->bytes->device, axes, type, shape, from_strides, 0};
    place_randomly(&state, &to);
    place_randomly(&state, &from);

    uint8_t before[POOL_BYTES];
    memcpy(before, source->model, POOL_BYTES);
    for (int64_t i = 0; i < items; i++)
        memcpy(target->model + byte_of(&to, i), before + byte_of(&from, i), type.bits / 8);
    CHECK_OK(ctx, wm_array_copy(ctx, &from, &to));
    if (!matches_model(ctx, target) || !matches_model(ctx, source)) FAIL("wrong for seed %" PRIu64, seed);
}

/* Two pools lie on each device, and a pool also copies onto itself. */
static void any_view_copies_to_any_other(void) {
    wm_context *ctx = test_context();
    const int count = wm_context_set_devices(ctx, "cuda:1") == WM_OK ? 6 : 4;
    static pool pools[6];
    uint64_t seed = 0;
    for (int i = 0; i < count; i++) make_pool(ctx, i < 2 ? HOST : CARD(i / 2 - 1), &seed, &pools[i]);
    for (int to = 0; to < count; to++)
        for (int from = 0; from < count; from++)
            for (int round = 0; round < 60; round++) check_random_copy(ctx, ++seed, &pools[to], &pools[from]);
    for (int i = 0; i < count; i++) wm_array_free(pools[i].bytes);
    CHECK_EQUAL(wm_memory_used(ctx), 0);
    wm_context_free(ctx);
}

/* There are more items than a launch has threads. */
static void a_large_matrix_is_transposed_on_a_card(void) {
    enum { ROWS = 1021, COLUMNS = 1031 };
    wm_context *ctx = test_context();
    const wm_type type = {WM_INT, 32, 1};
    int64_t shape[] = {ROWS, COLUMNS};
    wm_array *host = NULL, *card = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, HOST, type, 2, shape, &host));
    CHECK_OK(ctx, wm_array_create(ctx, CARD(0), type, 2, shape, &card));
    int32_t *items = host->data;
    for (int32_t i = 0; i < ROWS * COLUMNS; i++) items[i] = i;

    wm_array by_column = *card;
    by_column.strides = (int64_t[]){1, ROWS};
    CHECK_OK(ctx, wm_array_copy(ctx, host, &by_column));
    CHECK_OK(ctx, wm_array_copy(ctx, card, host));
    for (int32_t i = 0; i < ROWS * COLUMNS; i++) CHECK_EQUAL(items[i], i % ROWS * COLUMNS + i / ROWS);
    wm_array_free(host);
    wm_array_free(card);
    wm_context_free(ctx);
}

static void only_a_strided_journey_needs_room(void) {
    enum { BYTES = 10000 };
    static uint8_t items[BYTES];
    wm_context *ctx = test_context();
    CHECK_OK(ctx, wm_context_set_memory(ctx, BYTES));
    wm_array *card = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, CARD(0), BYTE, 1, (int64_t[]){BYTES}, &card));
    const wm_array host = on_host(items, card);
    CHECK_OK(ctx, wm_array_copy(ctx, &host, card));
    card->strides[0] = -1;
    card->byte_offset = BYTES - 1;
    CHECK_FAILS(ctx, wm_array_copy(ctx, &host, card), WM_ENOMEM, "cuda:0 holds 10000");
    wm_array_free(card);
    wm_context_free(ctx);
}

int main(void) {
    skip_without_card();
    RUN(any_view_copies_to_any_other);
    RUN(a_large_matrix_is_transposed_on_a_card);
    RUN(only_a_strided_journey_needs_room);
    return 0;
}
