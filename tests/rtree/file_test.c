/* The tree's file: what is written, and what is refused. */
#include <unistd.h>

#include "formats/support.h"
#include "promises/stored/tree.h"
#include "rtree/levels.h"
#include "spatial/tree/file.h"

#define FIXTURE BLOB(TREE_VERSION_1)

/* Places in the fixture. */
enum {
    BODY = 64,
    XMIN = BODY,
    VERTICES = 128,
    ROWS = 264,
    MEMBERS = 272,
    PATHS = 288,
    RINGS = 308,
    DIMENSIONS = 328
};

static wm_context *ctx;
static uint64_t state;

static wm_rtree *opened(blob file) {
    wm_rtree *tree = NULL;
    put_file("in", file);
    CHECK_OK(ctx, wm_rtree_read(ctx, "in", &tree));
    return tree;
}

/* Frees the tree. */
static blob saved(wm_rtree *tree) {
    CHECK_OK(ctx, wm_rtree_save(ctx, tree, "out"));
    wm_rtree_free(tree);
    return get_file("out");
}

static void check_refused(blob file, const char *words) {
    wm_rtree *tree = NULL;
    put_file("in", file);
    CHECK_FAILS(ctx, wm_rtree_read(ctx, "in", &tree), WM_EFORMAT, words);
    CHECK(!tree && strncmp(wm_context_error(ctx), "in: ", 4) == 0);
}

static void version_1_is_read_and_written(void) {
    double members[] = {0, 2, 3, 4}, paths[] = {0, 1, 2, 3, 4}, vertices[] = {0, 3, 4, 5, 7};
    double xy[] = {0, 0, 2, 0, 0, 2, 4, 1, 8, 8, -1, 3, 1, 4}, dimensions[] = {2, 0, 0, 1};
    double valid[] = {1, 0, 1}, ids[] = {7, 8, -9};
    const sample s = {WM_COLLECTION, 3,     2,  {3, 4, 4, 7}, {members, paths, vertices}, xy,
                      dimensions,    valid, ids};
    wm_rtree *tree = opened(FIXTURE);
    check_tree(ctx, tree, &s, HOST);
    CHECK(same_bytes(saved(tree), FIXTURE));
}

static void check_round_trip(wm_shape_kind kind, int64_t rows, bool compressed) {
    sample s = random_sample(&state, kind, rows, 9);
    const blob file = saved(tree_of(ctx, &s, HOST, &state));
    wm_rtree *tree = opened(compressed ? zstd_frame(file) : file);
    CHECK_EQUAL(wm_rtree_describe(tree)->device.kind, WM_CPU);
    check_tree(ctx, tree, &s, HOST);
    CHECK(same_bytes(saved(tree), file));
    free_sample(&s);
}

static void every_kind_survives_a_round_trip(void) {
    static const int64_t sizes[] = {0, 1, 2, 32, 70, 1200};
    for (int n = 0; n < COUNT_OF(sizes) * KINDS; n++)
        check_round_trip((wm_shape_kind)(n % KINDS), sizes[n / KINDS], n % 3 == 0);
    check_round_trip(WM_BOX, 80000, true); /* of several blocks */
}

static void other_files_are_named(void) {
    wm_rtree *tree = NULL;
    wm_sequences *set = NULL;
    check_refused(BLOB(""), "this is empty, not a spatial tree");
    check_refused(BLOB("x,y\n1,2\n"), "this is some other file");
    check_refused(BLOB("\x89WMX\r\n\x1a\n"), "this is an index of sequences");
    CHECK_FAILS(ctx, read_blob(ctx, FIXTURE, &set), WM_EFORMAT, "seems to be a spatial tree");
    CHECK_FAILS(ctx, wm_rtree_read(ctx, "missing", &tree), WM_EIO, "missing: cannot open");
    CHECK_FAILS(ctx, wm_rtree_read(ctx, NULL, &tree), WM_EINVAL, "is empty");
}

static void every_other_length_is_refused(void) {
    for (size_t size = 1; size < FIXTURE.size; size++)
        check_refused(blob_of(TREE_VERSION_1, size), "the tree is truncated");
    check_refused(joined(FIXTURE, BLOB("\0")), "something follows");
}

static void every_changed_byte_is_refused(void) {
    for (size_t at = 0; at < FIXTURE.size; at++) {
        const blob file = FIXTURE;
        ((uint8_t *)file.data)[at] ^= (uint8_t)(1U << at % 8);
        check_refused(file, at < 4 ? "not a spatial tree" : "the tree is damaged");
    }
}

/* A copy with `size` bytes at `at` replaced, and checksums to match. */
static blob altered(blob original, size_t at, int64_t value, size_t size) {
    const blob file = blob_of(original.data, original.size);
    memcpy(file.data + at, &value, size);
    const uint32_t sums[] = {wm_checksum(0, file.data, BODY - 4),
                             wm_checksum(0, file.data + BODY, (int64_t)file.size - BODY - 4)};
    memcpy(file.data + BODY - 4, &sums[0], 4);
    memcpy(file.data + file.size - 4, &sums[1], 4);
    return file;
}

static blob with_real(blob original, size_t at, double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return altered(original, at, bits, sizeof bits);
}

#define WITH(file, name, value)                                                                              \
    altered(file, offsetof(wm_tree_header, name), value, sizeof((wm_tree_header *)0)->name)

/* A file of two rows. */
static blob file_of(wm_shape_kind kind) {
    double coordinates[] = {0, 0, 1, 1, 2, 2, 3, 3, 0}, offsets[] = {0, 1, 2};
    const sample s = {
        kind, kind == WM_LINESTRING, kind == WM_BOX ? 4 : 2, {2, 2}, {offsets}, coordinates, NULL, NULL,
        NULL};
    return saved(tree_of(ctx, &s, HOST, &state));
}

static void impossible_headers_are_refused(void) {
    check_refused(WITH(FIXTURE, version, 2), "format version 2, and this warpmatch reads up to 1; upgrade");
    const blob files[] = {WITH(FIXTURE, version, 0),
                          WITH(FIXTURE, kind, 8),
                          WITH(FIXTURE, kind, WM_POLYGON),
                          WITH(FIXTURE, has_ids, 2),
                          WITH(FIXTURE, zero, 1),
                          WITH(FIXTURE, entries, 4),
                          WITH(FIXTURE, entries, -1),
                          WITH(FIXTURE, rows, WM_MAX_SHAPES + 1),
                          WITH(FIXTURE, vertices, INT64_MAX),
                          WITH(FIXTURE, paths, INT64_MIN),
                          WITH(file_of(WM_POINT), vertices, 2),
                          WITH(file_of(WM_LINESTRING), paths, 3)};
    for (int i = 0; i < COUNT_OF(files); i++) check_refused(files[i], "its header is impossible");
}

static void huge_counts_take_no_memory(void) {
    const blob huge = WITH(FIXTURE, vertices, WM_MAX_SHAPES),
               mostly_null = WITH(file_of(WM_BOX), rows, WM_MAX_SHAPES);
    wm_context *roomy = ctx;
    ctx = test_context();
    CHECK_OK(ctx, wm_context_set_memory(ctx, 4 << 20));
    check_refused(huge, "truncated after 336 bytes");
    check_refused(gzipped(huge), "truncated after 336 bytes");
    wm_rtree_free(opened(mostly_null));
    wm_context_free(ctx);
    ctx = roomy;
}

static void right_checksums_do_not_excuse_wrong_contents(void) {
    check_refused(altered(FIXTURE, ROWS + 4, 3, 4), "entry 1 has a row that is out of range");
    check_refused(altered(FIXTURE, ROWS, -1, 4), "entry 0 has a row that is out of range");
    check_refused(altered(FIXTURE, ROWS, 1, 4), "entry 0 is not the box of its shape");
    for (size_t column = 0; column < 4; column++)
        check_refused(with_real(FIXTURE, XMIN + 16 * column + 8, 0.5), "entry 1 is not the box of its shape");
    check_refused(with_real(FIXTURE, VERTICES, -3), "entry 0 is not the box");
    check_refused(with_real(FIXTURE, VERTICES, NAN), "entry 0 is not the box");
    check_refused(altered(FIXTURE, MEMBERS, 1, 4), "its offsets do not match its header");
    check_refused(altered(FIXTURE, RINGS + 16, 6, 4), "its offsets do not match its header");
    check_refused(altered(FIXTURE, MEMBERS + 4, INT32_MAX, 4), "offsets[0][1] is 2147483647");
    check_refused(altered(FIXTURE, PATHS + 8, 0, 4), "offsets[1][2] is 0, after 1");
    check_refused(altered(FIXTURE, RINGS + 4, -1, 4), "offsets[2][1] is -1");
    check_refused(altered(FIXTURE, DIMENSIONS + 3, 3, 1), "dimensions[3] is 3");

    const blob boxes = file_of(WM_BOX), points = file_of(WM_POINT);
    check_refused(with_real(boxes, XMIN, 9), "entry 0 is not a box");
    check_refused(with_real(boxes, XMIN + 56, NAN), "entry 1 is not a box");
    check_refused(with_real(points, XMIN + 16, INFINITY), "entry 0 is not a point");
    check_refused(altered(points, XMIN + 32, INT64_C(1) << 32 | 1, 8), "row 1 has two entries");
}

static wm_status open_and_save(wm_context *context, void *user) {
    (void)user;
    wm_rtree *tree = NULL;
    wm_status status = wm_rtree_read(context, "in", &tree);
    CHECK_EQUAL(tree != NULL, status == WM_OK);
    if (status == WM_OK) status = wm_rtree_save(context, tree, "copy");
    wm_rtree_free(tree);
    CHECK_EQUAL(unlink("copy") == 0, status == WM_OK);
    return status;
}

static void failed_allocations_leave_nothing(void) {
    const blob files[] = {FIXTURE, gzipped(FIXTURE), file_of(WM_POINT)};
    for (int i = 0; i < COUNT_OF(files); i++) {
        put_file("in", files[i]);
        fail_each_allocation(ctx, open_and_save, NULL);
    }
}

static bool cancel_at_the_end(void *of_stage, const char *stage, double fraction) {
    return strcmp(stage, of_stage) != 0 || fraction < 1;
}

static void a_canceled_call_leaves_nothing(void) {
    char stages[][8] = {"reading", "writing"};
    put_file("in", FIXTURE);
    for (int i = 0; i < COUNT_OF(stages); i++) {
        wm_context_set_progress(ctx, cancel_at_the_end, stages[i]);
        CHECK_EQUAL(open_and_save(ctx, NULL), WM_ECANCELED);
    }
    wm_context_set_progress(ctx, NULL, NULL);
}

int main(void) {
    ctx = enter_test();
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cpu"));
    RUN(version_1_is_read_and_written);
    RUN(every_kind_survives_a_round_trip);
    RUN(other_files_are_named);
    RUN(every_other_length_is_refused);
    RUN(every_changed_byte_is_refused);
    RUN(impossible_headers_are_refused);
    RUN(huge_counts_take_no_memory);
    RUN(right_checksums_do_not_excuse_wrong_contents);
    RUN(failed_allocations_leave_nothing);
    RUN(a_canceled_call_leaves_nothing);
    leave_test(ctx);
}
