#include "spatial/given.h"

#include "runtime/arithmetic.h"

wm_device any_home(trial *t) {
    wm_device home = HOST;
    int64_t seen = 1;
    for (const char *card = t->rig->rig.devices; (card = strstr(card, "cuda")); card++)
        if (rarely(t, ++seen))
            home = (wm_device){WM_CUDA, card[4] == ':' ? (int32_t)strtol(card + 5, NULL, 10) : 0};
    return home;
}

const wm_array *give_vector(trial *t, wm_type type, const double *values, int64_t count, wm_device home) {
    return fill_array(t, describe_array(t, home, type, 1, &count), values);
}

void *read_items(trial *t, const wm_array *array) {
    const int64_t count = items_of(array);
    wm_array copy = *array;
    copy.data = allocate(count, array->type.bits / 8);
    copy.device = HOST;
#ifdef WM_EMULATOR
    /* An emulated card's memory can be read without CUDA, which may be set to fail. Work that is only queued
     * has not been done. */
    (void)t;
    if (count) memcpy(copy.data, array->data, (size_t)count * array->type.bits / 8);
#else
    CHECK_OK(t->store.ctx, wm_array_copy(t->store.ctx, array, &copy));
#endif
    return copy.data;
}

/* As in a slice of a longer layer, a list may have items before and after those that are used. */
typedef struct margins {
    int64_t before, after;
} margins;

/* ---- Coordinates ---- */

static double coordinate_of(const sketch *s, int64_t item, int64_t axis) {
    const bool boxes = s->layer.kind == WM_BOX;
    if (!boxes && axis >= 2) return item % 2 ? NAN : (double)item;
    const reference_xy v = s->layer.xy[boxes ? 4 * item + (axis < 2 ? 0 : 2) : item];
    return axis % 2 ? v.y : v.x;
}

/* `width` axes, from `first` on. */
static const wm_array *give_axes(trial *t, const sketch *s, margins m, int64_t first, int64_t width,
                                 wm_device home) {
    const int64_t count = s->layer.kind == WM_BOX ? s->layer.rows : s->vertices;
    const int64_t shape[] = {m.before + count + m.after, width};
    double *values = allocate(shape[0] * width, sizeof *values);
    for (int64_t i = -m.before; i < count + m.after; i++)
        for (int64_t k = 0; k < width; k++)
            values[(m.before + i) * width + k] = i < 0 || i >= count ? NAN : coordinate_of(s, i, first + k);
    const wm_type type = s->narrow ? FLOAT32 : FLOAT64;
    const wm_array *array = fill_array(t, describe_array(t, home, type, width > 1 ? 2 : 1, shape), values);
    free(values);
    return array;
}

static void give_coordinates(trial *t, const sketch *s, margins m, wm_device home, wm_shapes *out) {
    const int64_t axes = s->layer.kind == WM_BOX ? 4 : 2;
    if (rarely(t, 3)) {
        tell(t, " in columns");
        for (int64_t k = 0; k < axes; k++) out->coordinates[k] = give_axes(t, s, m, k, 1, home);
    } else {
        out->coordinates[0] = give_axes(t, s, m, 0, rarely(t, 3) ? between(t, axes, 4) : axes, home);
    }
}

/* ---- Offsets ---- */

typedef struct list {
    const int64_t *offsets;
    int64_t count;
} list;

/* Deals each row's rings to polygons at random. Under the even-odd rule it does not matter how. */
static void cut_polygons(trial *t, const reference_layer *l, list lists[2]) {
    int64_t *rows = scrap(t, l->rows + 1, sizeof *rows), count = 0;
    int64_t *polygons = scrap(t, l->rows + l->member_paths[l->rows] + 1, sizeof *polygons);
    for (int64_t row = 0; row < l->rows; rows[++row] = count) {
        const int64_t end = l->member_paths[row + 1];
        if (rarely(t, 10)) polygons[count + 1] = polygons[count], count++;
        for (; polygons[count] < end; count++) polygons[count + 1] = between(t, polygons[count] + 1, end);
    }
    lists[0] = (list){rows, l->rows};
    lists[1] = (list){polygons, count};
}

/* Gives how many lists of the kind own offsets. */
static int lists_of(trial *t, const sketch *s, list lists[3]) {
    static const int depths[KINDS] = {0, 0, 1, 2, 1, 2, 3, 3};
    const reference_layer *l = &s->layer;
    const list all[] = {
        {l->row_members, l->rows}, {l->member_paths, s->members}, {l->path_vertices, s->paths}};
    const int depth = depths[l->kind];
    for (int i = 0; i < depth; i++) lists[i] = all[3 - depth + i];
    if (l->kind == WM_MULTIPOLYGON) cut_polygons(t, l, lists);
    return depth;
}

static const wm_array *give_offsets(trial *t, list l, margins own, margins next, wm_device home) {
    const int64_t count = own.before + l.count + own.after + 1;
    double *values = scrap(t, count, sizeof *values);
    for (int64_t i = 0; i <= l.count + own.after; i++)
        values[own.before + i] =
            (double)(next.before + l.offsets[wm_min(i, l.count)] + (i > l.count) * next.after);
    return give_vector(t, rarely(t, 2) ? INT32 : INT64, values, count, home);
}

static const wm_array *give_dimensions(trial *t, const sketch *s, margins m, wm_device home) {
    double *values = scrap(t, m.before + s->members + m.after, sizeof *values);
    for (int64_t i = 0; i < s->members; i++) values[m.before + i] = s->layer.dimensions[i];
    return give_vector(t, (wm_type){WM_INT, 8, 1}, values, m.before + s->members + m.after, home);
}

static const wm_array *give_validity(trial *t, const reference_layer *l, wm_device home) {
    double *values = scrap(t, l->rows, sizeof *values);
    bool needed = rarely(t, 10);
    for (int64_t row = 0; row < l->rows; row++) {
        values[row] = l->valid[row];
        needed |= !l->valid[row];
    }
    return needed ? give_vector(t, (wm_type){WM_BOOL, 8, 1}, values, l->rows, home) : NULL;
}

wm_shapes give_layer(trial *t, const sketch *s, wm_device home) {
    wm_shapes out = WM_SHAPES;
    out.kind = (int32_t)s->layer.kind;
    tell(t, ", %" PRId64 " of kind %d with %" PRId64 " vertices%s", s->layer.rows, out.kind, s->vertices,
         s->narrow ? " in float32" : "");
    if (home.kind == WM_CUDA) tell(t, " on cuda:%d", home.index);

    list lists[3];
    margins m[4] = {{0, 0}};
    const int depth = lists_of(t, s, lists);
    const bool sliced = rarely(t, 3);
    for (int i = 0; i < depth; i++) {
        if (sliced) m[i + 1].before = between(t, 0, 40), m[i + 1].after = between(t, 0, 3);
        out.offsets[i] = give_offsets(t, lists[i], m[i], m[i + 1], home);
    }
    give_coordinates(t, s, m[depth], home, &out);
    if (out.kind == WM_COLLECTION) out.dimensions = give_dimensions(t, s, m[1], home);
    out.valid = give_validity(t, &s->layer, home);
    return out;
}
