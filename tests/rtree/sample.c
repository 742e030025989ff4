#include "rtree/sample.h"

static double *numbers(int64_t count) {
    double *made = calloc((size_t)count + 1, sizeof *made);
    CHECK(made);
    return made;
}

static bool one_in(uint64_t *state, int64_t n) { return random_between(state, 1, n) == 1; }

static double *random_numbers(uint64_t *state, int64_t count, int64_t low, int64_t high) {
    double *made = numbers(count);
    for (int64_t i = 0; i < count; i++) made[i] = (double)random_between(state, low, high);
    return made;
}

static void make_coordinates(uint64_t *state, sample *s) {
    static const double odd[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0, 0.0};
    const int64_t count = s->lengths[s->depth] * s->width;
    double *c = s->coordinates = random_numbers(state, count, -999, 999);
    for (int n = 0; n < 4 && count > 0; n++)
        if (one_in(state, 2)) c[random_between(state, 0, count - 1)] = odd[random_between(state, 0, 5)];
    for (int64_t i = 0; i < count && s->kind == WM_BOX; i++)
        if (i % 4 >= 2 && c[i] < c[i - 2]) c[i] = c[i - 2];
}

sample random_sample(uint64_t *state, wm_shape_kind kind, int64_t rows, int64_t most) {
    static const int depths[KINDS] = {0, 0, 1, 2, 1, 2, 3, 3};
    sample s = {.kind = kind, .depth = depths[kind], .width = kind == WM_BOX ? 4 : 2, .lengths = {rows}};
    for (int list = 0; list < s.depth; list++) {
        const int64_t owners = s.lengths[list];
        double *offsets = s.offsets[list] =
            random_numbers(state, owners + 1, 0, list == s.depth - 1 ? most : 3);
        for (int64_t i = 1; i <= owners; i++) offsets[i] += offsets[i - 1];
        s.lengths[list + 1] = (int64_t)offsets[owners] + random_between(state, 0, 2);
    }
    make_coordinates(state, &s);
    if (kind == WM_COLLECTION) s.dimensions = random_numbers(state, s.lengths[1], 0, 2);
    if (one_in(state, 2)) s.valid = random_numbers(state, rows, 0, 7);
    if (one_in(state, 2)) s.ids = random_numbers(state, rows, -99999, 99999);
    return s;
}

void free_sample(sample *s) {
    for (int list = 0; list < 3; list++) free(s->offsets[list]);
    free(s->coordinates);
    free(s->dimensions);
    free(s->valid);
    free(s->ids);
}

static void store(char *to, wm_type type, double value) {
    if (type.kind == WM_FLOAT && type.bits == 32)
        *(float *)to = (float)value;
    else if (type.kind == WM_FLOAT)
        *(double *)to = value;
    else if (type.bits == 64)
        *(int64_t *)to = (int64_t)value;
    else if (type.bits == 32)
        *(int32_t *)to = (int32_t)value;
    else
        *to = (char)(type.kind == WM_BOOL ? value != 0 : value);
}

typedef struct giving {
    wm_context *ctx;
    wm_device device;
    uint64_t *state;
    given *out;
} giving;

/* Number c of row i is values[i * step + c]. A `width` of 0 makes an array of one axis. */
static const wm_array *place(const giving *g, wm_type type, const double *values, int64_t step, int64_t rows,
                             int64_t width) {
    const int64_t columns = width ? width : 1, item_bytes = type.bits / 8;
    const int64_t ways[][2] = {{columns, 1}, {columns, 1},  {columns + 1, 1},
                               {1, rows},    {-columns, 1}, {-2, -2 * rows}};
    const int64_t *strides = ways[random_between(g->state, 0, COUNT_OF(ways) - 1)];
    const int64_t middle = 2 * rows * (columns + 1);
    int64_t room = 2 * middle + 1;
    char *bytes = calloc((size_t)room, (size_t)item_bytes);
    CHECK(bytes);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t c = 0; c < columns; c++)
            store(bytes + (middle + i * strides[0] + c * strides[1]) * item_bytes, type,
                  values[i * step + c]);

    view *v = &g->out->views[g->out->count++];
    *v = (view){.shape = {rows, width}, .strides = {strides[0], strides[1]}};
    CHECK_OK(g->ctx, wm_array_create(g->ctx, g->device, type, 1, &room, &v->owner));
    CHECK_OK(g->ctx, wm_array_copy(g->ctx, &(wm_array){bytes, HOST, 1, type, &room, NULL, 0}, v->owner));
    free(bytes);
    v->array = (wm_array){v->owner->data,
                          g->device,
                          width ? 2 : 1,
                          type,
                          v->shape,
                          v->strides,
                          (uint64_t)(middle * item_bytes)};
    return &v->array;
}

static wm_type any_width(uint64_t *state, wm_type_kind kind) {
    return (wm_type){(uint8_t)kind, one_in(state, 2) ? 32 : 64, 1};
}

void give(wm_context *ctx, const sample *s, wm_device device, uint64_t *state, given *out) {
    *out = (given){.shapes = WM_SHAPES};
    const giving g = {ctx, device, state, out};
    wm_shapes *shapes = &out->shapes;
    shapes->kind = (int32_t)s->kind;
    const wm_type real = any_width(state, WM_FLOAT);
    const int64_t rows = s->lengths[0], vertices = s->lengths[s->depth];
    const bool as_rows = one_in(state, 2);
    const int with_z = s->width == 2 && one_in(state, 3); /* which is whatever comes next */
    for (int c = 0; c < (as_rows ? 1 : s->width); c++)
        shapes->coordinates[c] =
            place(&g, real, s->coordinates + c, s->width, vertices, as_rows ? s->width + with_z : 0);
    for (int list = 0; list < s->depth; list++) {
        const int64_t count = s->lengths[list] == 0 && one_in(state, 2) ? 0 : s->lengths[list] + 1;
        shapes->offsets[list] = place(&g, any_width(state, WM_INT), s->offsets[list], 1, count, 0);
    }
    if (s->dimensions)
        shapes->dimensions = place(&g, (wm_type){WM_INT, 8, 1}, s->dimensions, 1, s->lengths[1], 0);
    if (s->valid) shapes->valid = place(&g, (wm_type){WM_BOOL, 8, 1}, s->valid, 1, rows, 0);
    if (s->ids) out->ids = place(&g, any_width(state, WM_INT), s->ids, 1, rows, 0);
}

void free_given(given *g) {
    for (int i = 0; i < g->count; i++) wm_array_free(g->views[i].owner);
}

wm_rtree *tree_of(wm_context *ctx, const sample *s, wm_device device, uint64_t *state) {
    given g;
    wm_rtree *tree = NULL;
    give(ctx, s, device, state, &g);
    CHECK_OK(ctx, wm_rtree_create(ctx, &g.shapes, g.ids, NULL, &tree));
    free_given(&g);
    return tree;
}

int count_cards(void) {
    skip_without_card();
    wm_context *ctx = test_context();
    const int cards = wm_context_set_devices(ctx, "cuda:1") == WM_OK ? 2 : 1;
    wm_context_free(ctx);
    return cards;
}

void fetch(wm_context *ctx, void *to, wm_device device, const void *from, int64_t bytes) {
    const wm_type byte = {WM_UINT, 8, 1};
    const wm_array target = {to, HOST, 1, byte, &bytes, NULL, 0},
                   source = {(void *)from, device, 1, byte, &bytes, NULL, 0};
    CHECK_OK(ctx, wm_array_copy(ctx, &source, &target));
}
