/* Loading layers: on the CPU, from the host to a card, and on a card. */
#include "rtree/expected.h"
#include "runtime/memory.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

static wm_worker *worker;
static wm_context *ctx;
static wm_device home; /* of the arrays */
static uint64_t state;

static wm_input checked(const wm_shapes *shapes) {
    wm_input input;
    CHECK_OK(ctx, wm_input_check(ctx, shapes, "roads", &input));
    return input;
}

static wm_status try_load(const wm_shapes *shapes, int64_t first, int64_t count) {
    const wm_input input = checked(shapes);
    wm_loaded loaded;
    const wm_status status = wm_input_load(worker, &input, first, count, INT64_MAX, &loaded);
    CHECK(status == WM_OK || (!loaded.outline_block.data && !loaded.box_block.data));
    wm_loaded_release(&loaded);
    return status;
}

static wm_box loaded_box(wm_row_boxes boxes, int64_t row) {
    wm_strided *arrays[] = {&boxes.column[0], &boxes.column[1], &boxes.column[2], &boxes.column[3],
                            &boxes.valid};
    double items[COUNT_OF(arrays)] = {0};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        wm_strided *a = arrays[i];
        if (!a->first) continue;
        CHECK_OK(ctx, wm_worker_read(worker, &items[i], a->first + row * a->step, a->item_bytes));
        a->first = (const char *)&items[i];
    }
    return wm_row_box(&boxes, 0);
}

/* Gives how many rows were loaded. */
static int64_t check_slice(const wm_input *input, const sample *s, int64_t first, int64_t count,
                           int64_t most_bytes) {
    wm_loaded loaded;
    CHECK_OK(ctx, wm_input_load(worker, input, first, count, most_bytes, &loaded));
    if (worker->card) CHECK_OK(ctx, wm_worker_finish(worker));
    const int64_t rows = loaded.boxes.count;
    CHECK(rows <= count && (rows > 0 || count == 0) && (rows == count || most_bytes < INT64_MAX));
    CHECK(loaded.bytes <= most_bytes || rows <= 1);
    for (int64_t i = 0; i < rows; i++)
        CHECK(same_box(loaded_box(loaded.boxes, i), expected_box(s, first + i)));
    if (s->depth > 0) {
        CHECK_EQUAL(loaded.outlines.counts.rows, rows);
        check_outlines(ctx, &loaded.outlines, wm_worker_device(worker), s, first);
    }
    wm_loaded_release(&loaded);
    return rows;
}

static void check_sample(wm_shape_kind kind, int64_t rows, int64_t most) {
    sample s = random_sample(&state, kind, rows, most);
    given g;
    give(ctx, &s, home, &state, &g);
    const wm_input input = checked(&g.shapes);
    CHECK_EQUAL(input.rows, rows);
    check_slice(&input, &s, 0, rows, INT64_MAX);
    const int64_t first = random_between(&state, 0, rows);
    check_slice(&input, &s, first, random_between(&state, 0, rows - first), INT64_MAX);
    for (int64_t done = first, slices = 0; done < rows && slices < 3; slices++)
        done += check_slice(&input, &s, done, rows - done,
                            random_between(&state, 0, 1 << random_between(&state, 6, 14)));
    free_given(&g);
    free_sample(&s);
}

static void slices_of_every_kind_and_layout_load(void) {
    for (int n = 0; n < 12 * KINDS; n++)
        check_sample((wm_shape_kind)(n % KINDS), n < 2 * KINDS ? n / KINDS : random_between(&state, 0, 30),
                     random_between(&state, 0, 20));
}

static void long_rows_are_bounded_through_the_chain(void) {
    check_sample(WM_LINESTRING, 4, 3000);
    check_sample(WM_MULTIPOLYGON, 5, 700);
    check_sample(WM_COLLECTION, 5, 50); /* more points would make a throng, and be reordered */
}

static void a_slice_is_about_as_long_as_fits(void) {
    sample s = random_sample(&state, WM_POLYGON, 400, 20);
    given g;
    give(ctx, &s, home, &state, &g);
    const wm_input input = checked(&g.shapes);
    wm_loaded loaded;
    CHECK_OK(ctx, wm_input_load(worker, &input, 100, 300, 50000, &loaded));
    CHECK(loaded.bytes > 35000 && loaded.bytes <= 50000);
    wm_loaded_release(&loaded);
    free_given(&g);
    free_sample(&s);
}

/* One vertex stands for two thousand million, so the slice must cost no more than its own rows. */
static void a_stride_may_be_zero(void) {
    for (wm_shape_kind kind = WM_POINT; kind <= WM_LINESTRING; kind++) {
        double offsets[] = {7, 10, 12}, xy[25]; /* the last may serve as a z */
        for (int i = 0; i < COUNT_OF(xy); i++) xy[i] = 3;
        const sample s = {kind, kind == WM_LINESTRING, 2, {2, 12}, {offsets}, xy, NULL, NULL, NULL};
        given g;
        give(ctx, &s, home, &state, &g);
        for (int c = 0; c < 2 && g.shapes.coordinates[c]; c++) {
            g.views[c].shape[0] = WM_MAX_SHAPES;
            g.views[c].strides[0] = 0;
        }
        const wm_input input = checked(&g.shapes);
        check_slice(&input, &s, 0, 2, INT64_MAX);
        free_given(&g);
    }
}

static void check_refused(const sample *s, int64_t first, const char *words) {
    given g;
    give(ctx, s, home, &state, &g);
    CHECK_FAILS(ctx, try_load(&g.shapes, first, s->lengths[0] - first), WM_EINVAL, words);
    free_given(&g);
}

static void the_first_bad_offset_is_named(void) {
    double members[] = {0, 1, 3}, paths[] = {0, 2, 2, 3}, vertices[] = {1, 4, 5, 8}, xy[17] = {0},
           dimensions[] = {0, 1, 2};
    const sample s = {WM_COLLECTION, 3,    2,   {2, 3, 3, 8}, {members, paths, vertices}, xy,
                      dimensions,    NULL, NULL};
    const struct {
        double *place, value;
        int64_t first;
        const char *words;
    } faults[] = {
        {&members[0], -1, 0, "roads: offsets[0][0] is -1, and no offset may be negative"},
        {&members[1], INT32_MAX, 0, "offsets[0][1] is 2147483647, past the end of the 3 members"},
        {&members[2], 0, 1, "offsets[0][2] is 0, after 1, and offsets may not fall"},
        {&paths[1], INT32_MIN, 0, "offsets[1][1] is -2147483648, and no offset"},
        {&paths[2], 1, 1, "offsets[1][2] is 1, after 2"},
        {&paths[3], 4, 0, "offsets[1][3] is 4, past the end of the 3 paths"},
        {&vertices[0], 9, 0, "offsets[2][0] is 9, past the end of the 8 vertices"},
        {&vertices[3], 4, 1, "offsets[2][3] is 4, after 5"},
        {&dimensions[2], 3, 1, "roads: dimensions[2] is 3"},
        {&dimensions[0], -1, 0, "dimensions[0] is -1"},
    };
    for (int i = 0; i < COUNT_OF(faults); i++) {
        const double sound = *faults[i].place;
        *faults[i].place = faults[i].value;
        check_refused(&s, faults[i].first, faults[i].words);
        *faults[i].place = sound;
    }
    vertices[1] = vertices[2] = -5;
    check_refused(&s, 0, "offsets[2][1] is -5");
    paths[3] = 1;
    check_refused(&s, 0, "offsets[1][3] is 1");
}

static void boxes_are_read_where_they_lie(void) {
    sample s = random_sample(&state, WM_BOX, 9, 0);
    given g;
    give(ctx, &s, wm_worker_device(worker), &state, &g);
    const wm_input input = checked(&g.shapes);
    wm_loaded loaded;
#ifdef WM_EMULATOR
    const int64_t calls = emulator_count().calls;
#endif
    CHECK_OK(ctx, wm_input_load(worker, &input, 0, 9, 0, &loaded));
#ifdef WM_EMULATOR
    CHECK_EQUAL(emulator_count().calls, calls);
#endif
    CHECK(loaded.boxes.count == 9 && loaded.bytes == 0 &&
          loaded.boxes.column[0].first == input.coordinates[0].first);
    free_given(&g);
    free_sample(&s);
}

static wm_status run_tests(void *user, int64_t batch, wm_worker *on) {
    (void)user, (void)batch;
    worker = on;
    RUN(slices_of_every_kind_and_layout_load);
    RUN(long_rows_are_bounded_through_the_chain);
    RUN(a_slice_is_about_as_long_as_fits);
    RUN(a_stride_may_be_zero);
    RUN(the_first_bad_offset_is_named);
    RUN(boxes_are_read_where_they_lie);
    return WM_OK;
}

static void run_on(const char *device, wm_device arrays) {
    printf("on %s, from %s\n", device, arrays.kind == WM_CPU ? "the host" : "the card");
    ctx = context_on(device);
    home = arrays;
    CHECK_OK(ctx, wm_crew_run(crew_for(ctx, LARGE_JOB), 1, run_tests, NULL));
    CHECK_EQUAL(worker->card ? worker->card->ledger.used : wm_memory_used(ctx), 0);
    wm_context_free(ctx);
}

int main(void) {
    skip_without_card();
    run_on("cpu", HOST);
    run_on("cuda:0", HOST);
    run_on("cuda:0", CARD(0));
}
