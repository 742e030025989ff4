/* Trees on the host and on cards: copies, replicas, and the files that they make. */
#include <unistd.h>

#include "rtree/levels.h"
#include "runtime/memory.h"
#include "spatial/tree/replica.h"
#include "support/faults.h"

#ifdef WM_EMULATOR
#include "emulator/control.h"
#endif

enum { MOST_FILE_BYTES = 1 << 18 };

static int cards;
static uint64_t state;
static char path[] = "tree-XXXXXX";

static wm_device any_device(void) {
    const int32_t index = (int32_t)random_between(&state, -1, cards - 1);
    return index < 0 ? HOST : CARD(index);
}

typedef struct file {
    char bytes[MOST_FILE_BYTES];
    size_t size;
} file;

static void save(wm_context *ctx, wm_rtree *tree, file *out) {
    CHECK_OK(ctx, wm_rtree_save(ctx, tree, path));
    FILE *stream = fopen(path, "rb");
    CHECK(stream);
    out->size = fread(out->bytes, 1, sizeof out->bytes, stream);
    CHECK(out->size < sizeof out->bytes && fclose(stream) == 0);
}

static void check_saves_as(wm_context *ctx, wm_rtree *tree, const file *expected) {
    static file saved;
    save(ctx, tree, &saved);
    CHECK(saved.size == expected->size && memcmp(saved.bytes, expected->bytes, saved.size) == 0);
}

static int64_t held_on_card(wm_context *ctx, int index) {
    wm_card *card = NULL;
    CHECK_OK(ctx, wm_card_find(ctx, index, &card));
    return card->ledger.used + card->in_arrays;
}

static void finish(wm_context *ctx) {
    for (int index = 0; index < cards; index++) CHECK_EQUAL(held_on_card(ctx, index), 0);
    wm_context_free(ctx);
}

static void a_tree_is_the_same_wherever_it_is_built_or_copied(void) {
    static file first;
    static const int64_t sizes[] = {0, 1, 33, 150, 1100};
    wm_context *ctx = test_context();
    for (int n = 0; n < 4 * KINDS + 2; n++) {
        sample s = random_sample(&state, (wm_shape_kind)(n % KINDS), sizes[n / KINDS], 9);
        wm_rtree *tree = tree_of(ctx, &s, HOST, &state);
        save(ctx, tree, &first);
        wm_rtree_free(tree);
        tree = tree_of(ctx, &s, CARD(0), &state);
        for (int hop = 0; hop < 3; hop++) {
            check_saves_as(ctx, tree, &first);
            wm_rtree *copy = NULL;
            const wm_device device = any_device();
            CHECK_OK(ctx, wm_rtree_copy(ctx, tree, device, &copy));
            const wm_rtree_info *info = wm_rtree_describe(copy);
            CHECK(info->device.kind == device.kind && info->device.index == device.index);
            CHECK_EQUAL(info->bytes, wm_rtree_describe(tree)->bytes);
            wm_rtree_free(tree);
            tree = copy;
        }
        check_tree(ctx, tree, &s, any_device());
        wm_rtree_free(tree);
        free_sample(&s);
    }
    finish(ctx);
}

/* Each worker reads the replica's last part at once, on its own stream. */
static wm_status use_replica(void *tree, int64_t batch, wm_worker *worker) {
    (void)batch;
    const wm_replica *replica = NULL;
    wm_box box = {0};
    wm_status status = wm_tree_replica(tree, worker, &replica);
    if (status == WM_OK) status = wm_worker_read(worker, &box, replica->outlines.chain, sizeof box);
    CHECK(status != WM_OK || (replica->card == worker->card && box.xmin >= -999 && box.xmin < box.xmax));
    return status;
}

static void workers_share_one_replica_on_each_device(void) {
    wm_context *ctx = test_context();
    sample s = random_sample(&state, WM_COLLECTION, 60, 9);
    wm_rtree *tree = tree_of(ctx, &s, CARD(0), &state);
    const char *const devices[] = {cards > 1 ? "cuda:1" : "cuda:0", "cpu", "cuda:0"};
    for (int i = 0; i < COUNT_OF(devices); i++) {
        CHECK_OK(ctx, wm_context_set_devices(ctx, devices[i]));
        CHECK_OK(ctx, wm_crew_run(crew_for(ctx, LARGE_JOB), 8, use_replica, tree));
    }
    int replicas = 0;
    for (const wm_replica *replica = tree->replicas; replica; replica = replica->next) replicas++;
    CHECK_EQUAL(replicas, cards + 1);
    check_tree(ctx, tree, &s, HOST);
    wm_rtree_free(tree);
    free_sample(&s);
    finish(ctx);
}

static void a_card_is_read_in_pieces_under_a_budget(void) {
    static file whole;
    wm_context *ctx = test_context();
    sample s = random_sample(&state, WM_LINESTRING, 20, 500);
    wm_rtree *tree = tree_of(ctx, &s, CARD(0), &state);
    save(ctx, tree, &whole);
    CHECK_OK(ctx, wm_context_set_memory(ctx, 400000));
    check_saves_as(ctx, tree, &whole);
    wm_rtree *copy = NULL;
    CHECK_OK(ctx, wm_rtree_copy(ctx, tree, CARD(cards - 1), &copy));
    check_tree(ctx, copy, &s, HOST);
    wm_rtree_free(copy);
    wm_rtree_free(tree);
    free_sample(&s);
    finish(ctx);
}

static void levels_are_read_into_any_strides(void) {
    wm_context *ctx = test_context();
    double corners[] = {1, 2, 3, 4, 1, 2, 3, 4, 0}, read[8] = {0};
    const sample s = {.kind = WM_BOX, .width = 4, .lengths = {2}, .coordinates = corners};
    wm_rtree *tree = tree_of(ctx, &s, CARD(0), &state);
    const wm_array boxes = {
        read, HOST, 2, {WM_FLOAT, 64, 1}, (int64_t[]){2, 4}, (int64_t[]){1, -2}, 6 * sizeof *read};
    CHECK_OK(ctx, wm_rtree_export_level(ctx, tree, 0, &boxes, NULL));
    for (int i = 0; i < 8; i++) CHECK_EQUAL(read[i], 4 - i / 2);

    CHECK_FAILS(ctx, wm_rtree_export_level(ctx, tree, 1, &boxes, NULL), WM_EINVAL,
                "float64 with the shape (1, 4)");
    CHECK_FAILS(ctx, wm_rtree_export_level(ctx, tree, 0, NULL, &boxes), WM_EINVAL,
                "int64 with the shape (2,)");
    CHECK_FAILS(ctx, wm_rtree_export_level(ctx, tree, 1, NULL, &boxes), WM_EINVAL, "level 1 has no rows");
    CHECK_FAILS(ctx, wm_rtree_export_level(ctx, tree, 2, NULL, NULL), WM_EINVAL,
                "no level 2; the tree has 2");
    CHECK_FAILS(ctx, wm_rtree_export_level(ctx, tree, -1, NULL, NULL), WM_EINVAL, "no level -1");
    wm_rtree_free(tree);
    finish(ctx);
}

static void wrong_trees_and_devices_are_refused(void) {
    wm_context *ctx = test_context(), *other = test_context();
    sample s = random_sample(&state, WM_POINT, 3, 0);
    wm_rtree *tree = tree_of(ctx, &s, HOST, &state), *copy = tree;
    CHECK_FAILS(ctx, wm_rtree_copy(ctx, tree, CARD(99), &copy), WM_EDEVICE, "there is no cuda:99");
    CHECK_FAILS(ctx, wm_rtree_copy(ctx, tree, (wm_device){77, 0}, &copy), WM_EINVAL, "unknown device");
    CHECK_FAILS(other, wm_rtree_copy(other, tree, HOST, &copy), WM_EINVAL, "another context");
    CHECK_FAILS(ctx, wm_rtree_save(ctx, NULL, path), WM_EINVAL, "the tree is NULL");
    CHECK(!copy);
    wm_rtree_free(tree);
    free_sample(&s);
    wm_context_free(other);
    finish(ctx);
}

/* Builds a tree, and takes it by way of every card to the host. */
static wm_status tour(wm_context *ctx, const given *g) {
    wm_rtree *tree = NULL, *copy = NULL, *back = NULL;
    wm_status status = wm_rtree_create(ctx, &g->shapes, g->ids, NULL, &tree);
    if (status == WM_OK) status = wm_rtree_copy(ctx, tree, CARD(cards - 1), &copy);
    if (status == WM_OK) status = wm_rtree_save(ctx, copy, path);
    int64_t labels[8], count = copy ? copy->counts[0] : 0;
    const wm_array rows = {labels, HOST, 1, {WM_INT, 64, 1}, &count, NULL, 0};
    if (status == WM_OK) status = wm_rtree_export_level(ctx, copy, 0, NULL, &rows);
    if (status == WM_OK) status = wm_rtree_copy(ctx, copy, HOST, &back);
    wm_crew crew;
    if (status == WM_OK) status = wm_crew_choose(ctx, LARGE_JOB, &crew);
    if (status == WM_OK) status = wm_crew_run(crew, 1, use_replica, back);
    wm_rtree_free(tree);
    wm_rtree_free(copy);
    wm_rtree_free(back);
    return status;
}

static void fail_each_in_turn(fault_kind kind, wm_device home) {
    wm_context *ctx = context_on("cuda:0");
    double members[] = {0, 1, 2}, paths[] = {0, 1, 2}, vertices[] = {0, 2, 5}, ones[] = {1, 1};
    double xy[] = {0, 0, 1, 1, 2, 0, 3, 5, 4, 4, 0};
    const sample s = {WM_COLLECTION, 3, 2, {2, 2, 2, 5}, {members, paths, vertices}, xy, ones, ones, ones};
    given g;
    give(ctx, &s, home, &state, &g);
    CHECK_OK(ctx, tour(ctx, &g));
    const int64_t on_host = wm_memory_used(ctx), on_card = held_on_card(ctx, 0);
    fault f = {.kind = kind};
    for (; !f.passed; f.step++) {
        begin_fault(&f, ctx);
        end_fault(&f, tour(ctx, &g));
        CHECK_EQUAL(held_on_card(ctx, 0), on_card);
    }
    CHECK(f.step > 5);
    CHECK_EQUAL(wm_memory_used(ctx), on_host);
    free_given(&g);
    finish(ctx);
}

static void failed_allocations_leave_nothing(void) { fail_each_in_turn(FAULT_ALLOCATION, HOST); }

#ifdef WM_EMULATOR
static void failed_cuda_calls_leave_nothing(void) {
    fail_each_in_turn(FAULT_DEVICE, HOST);
    fail_each_in_turn(FAULT_DEVICE, CARD(0));
    emulator_reset(NULL);
}
#endif

int main(void) {
    cards = count_cards();
    CHECK(close(mkstemp(path)) == 0);
    RUN(a_tree_is_the_same_wherever_it_is_built_or_copied);
    RUN(workers_share_one_replica_on_each_device);
    RUN(a_card_is_read_in_pieces_under_a_budget);
    RUN(levels_are_read_into_any_strides);
    RUN(wrong_trees_and_devices_are_refused);
    RUN(failed_allocations_leave_nothing);
#ifdef WM_EMULATOR
    RUN(failed_cuda_calls_leave_nothing);
#endif
    CHECK(unlink(path) == 0);
}
